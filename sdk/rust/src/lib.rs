//! The kit for writing a spanseal plugin in Rust.
//!
//! ```
//! use spanseal::{Json, Result, object};
//!
//! spanseal::export!(count);
//!
//! fn count(input: Json) -> Result<Json> {
//!     Ok(object! { "words": input.get("text", Json::text)?.split_whitespace().count() })
//! }
//! ```
//!
//! Build a `cdylib` for `wasm32-unknown-unknown`. With the feature `portable`
//! the kit uses only Extism's imports, which leaves out blobs.

#[cfg(not(feature = "portable"))]
mod blob;
mod host;
mod imports;
mod json;
mod parse;

#[cfg(not(feature = "portable"))]
pub use blob::{Blob, Part, Shard};
pub use host::{Level, Request, Response, config, log, secret, set_var, var};
pub use json::Json;

/// Any error, or a string: `Err("no such currency".into())`.
pub type Error = Box<dyn std::error::Error>;

/// What a handler returns. An error fails the call as `plugin_error`, with its text.
pub type Result<T> = std::result::Result<T, Error>;

/// Exports each handler under its own name. A handler takes a [`Message`] and
/// returns a [`Result`] of one.
#[macro_export]
macro_rules! export {
    ($($handler:ident),+ $(,)?) => {$(
        const _: () = {
            assert!(
                !$crate::is_reserved(stringify!($handler)),
                concat!("rename the handler `", stringify!($handler), "`: the standard library links to that name"),
            );

            #[cfg_attr(target_arch = "wasm32", unsafe(export_name = stringify!($handler)))]
            #[allow(dead_code)]
            extern "C" fn spanseal_export() -> i32 {
                $crate::serve($handler)
            }
        };
    )+};
}

/// An export of one of these names would stand in for the symbol behind
/// `f64::round`, say, and the linker would not complain.
#[doc(hidden)]
#[rustfmt::skip]
pub const fn is_reserved(name: &str) -> bool {
    matches!(
        name.as_bytes(),
        b"acos" | b"acosh" | b"asin" | b"asinh" | b"atan" | b"atan2" | b"cbrt" | b"cos" | b"cosh" | b"exp" | b"exp2"
            | b"expm1" | b"fma" | b"fmax" | b"fmin" | b"fmod" | b"hypot" | b"log" | b"log10" | b"log1p" | b"log2"
            | b"pow" | b"round" | b"sin" | b"sinh" | b"tan" | b"tanh"
            | b"memcmp" | b"memcpy" | b"memmove" | b"memory" | b"memset" | b"strlen"
    )
}

/// What a handler takes or gives: [`Json`], `String` or `Vec<u8>`.
pub trait Message: Sized {
    fn decode(bytes: Vec<u8>) -> Result<Self>;
    fn encode(self) -> Vec<u8>;
}

impl Message for Vec<u8> {
    fn decode(bytes: Vec<u8>) -> Result<Self> {
        Ok(bytes)
    }
    fn encode(self) -> Vec<u8> {
        self
    }
}

impl Message for String {
    fn decode(bytes: Vec<u8>) -> Result<Self> {
        Ok(String::from_utf8(bytes)?)
    }
    fn encode(self) -> Vec<u8> {
        self.into_bytes()
    }
}

impl Message for Json {
    fn decode(bytes: Vec<u8>) -> Result<Self> {
        Json::parse(bytes)
    }
    fn encode(self) -> Vec<u8> {
        self.to_string().into_bytes()
    }
}

/// Runs a handler as the body of an export, and returns the call's status.
#[doc(hidden)]
pub fn serve<In: Message, Out: Message>(handler: impl FnOnce(In) -> Result<Out>) -> i32 {
    // A panic cannot be caught on this target. It traps, and the log says why.
    std::panic::set_hook(Box::new(|panic| log(Level::Error, &panic.to_string())));
    match In::decode(imports::input()).and_then(handler) {
        Ok(output) => {
            imports::output(&output.encode());
            0
        }
        Err(error) => {
            imports::error_set(imports::give(error.to_string().as_bytes()));
            1
        }
    }
}
