//! The kit for writing a spanseal plugin in Rust.
//!
//! ```
//! use serde::Deserialize;
//! use serde_json::{Value, json};
//!
//! #[derive(Deserialize)]
//! struct Request {
//!     text: String,
//! }
//!
//! spanseal::export!(count);
//!
//! fn count(input: Request) -> spanseal::Result<Value> {
//!     Ok(json!({ "words": input.text.split_whitespace().count() }))
//! }
//! ```
//!
//! Build a `cdylib` for `wasm32-unknown-unknown`. With the feature `portable`
//! the kit uses only Extism's imports, which leaves out the use of blobs.

pub mod abi;
#[cfg(not(feature = "portable"))]
mod blob;
mod host;
mod imports;
mod message;

pub use abi::Blob;
#[cfg(not(feature = "portable"))]
pub use blob::{Part, Shard};
pub use host::{Level, Request, Response, config, log, secret, set_var, var};
pub use message::{Bytes, Input, Output, Text};

/// Any error, or a string: `Err("no such currency".into())`.
pub type Error = Box<dyn std::error::Error>;

/// What a handler returns. An error fails the call as `plugin_error`, with its text.
pub type Result<T> = std::result::Result<T, Error>;

/// Exports each handler under its own name. A handler takes an [`Input`] and
/// returns a [`Result`] of an [`Output`].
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

/// Runs a handler as the body of an export, and returns the call's status.
#[doc(hidden)]
pub fn serve<In: Input, Out: Output>(handler: impl FnOnce(In) -> Result<Out>) -> i32 {
    // A panic cannot be caught on this target. It traps, and the log says why.
    std::panic::set_hook(Box::new(|panic| log(Level::Error, &panic.to_string())));
    match In::decode(imports::input()).and_then(handler).and_then(Out::encode) {
        Ok(output) => {
            imports::output(&output);
            0
        }
        Err(error) => {
            imports::error_set(imports::give(error.to_string().as_bytes()));
            1
        }
    }
}
