//! JSON values, and how they are written.

use std::collections::BTreeMap;
use std::fmt::{self, Write};
use std::ops::Index;
use std::str::FromStr;

use crate::{Error, Result};

/// A JSON value. Indexing gives `Null` for what is absent, and `to_string`
/// gives compact JSON with sorted keys.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Json {
    #[default]
    Null,
    Bool(bool),
    /// A number as it is written, so that `19.90` keeps its digits.
    Number(String),
    String(String),
    Array(Vec<Json>),
    Object(BTreeMap<String, Json>),
}

/// Makes a [`Json`] object from keys and whatever converts into values.
#[macro_export]
macro_rules! object {
    ($($key:literal : $value:expr),* $(,)?) => {
        $crate::Json::Object([$((String::from($key), $crate::Json::from($value))),*].into())
    };
}

impl Json {
    /// Reads a member, and names its key in any error: `input.get("text", Json::text)`.
    pub fn get<'a, T>(&'a self, key: &str, read: impl FnOnce(&'a Json) -> Result<T>) -> Result<T> {
        read(&self[key]).map_err(|error| format!("{key:?}: {error}").into())
    }

    pub fn is_null(&self) -> bool {
        matches!(self, Json::Null)
    }

    pub fn boolean(&self) -> Result<bool> {
        let Json::Bool(value) = self else { return Err(self.is_not("true or false")) };
        Ok(*value)
    }

    /// Reads a number as any type that can hold it, such as `usize` or `f64`.
    pub fn number<T: FromStr>(&self) -> Result<T> {
        let Json::Number(digits) = self else { return Err(self.is_not("a number")) };
        digits.parse().map_err(|_| format!("{digits} is not a {}", std::any::type_name::<T>()).into())
    }

    pub fn text(&self) -> Result<&str> {
        let Json::String(text) = self else { return Err(self.is_not("a string")) };
        Ok(text)
    }

    /// Returns the items of an array. Messages leave out empty lists, so `Null` has none.
    pub fn items(&self) -> Result<&[Json]> {
        match self {
            Json::Array(items) => Ok(items),
            Json::Null => Ok(&[]),
            _ => Err(self.is_not("an array")),
        }
    }

    fn is_not(&self, wanted: &str) -> Error {
        let found = match self {
            Json::Null => "nothing",
            Json::Bool(_) => "a boolean",
            Json::Number(_) => "a number",
            Json::String(_) => "a string",
            Json::Array(_) => "an array",
            Json::Object(_) => "an object",
        };
        format!("expected {wanted}, found {found}").into()
    }
}

static NULL: Json = Json::Null;

impl Index<&str> for Json {
    type Output = Json;
    fn index(&self, key: &str) -> &Json {
        let Json::Object(members) = self else { return &NULL };
        members.get(key).unwrap_or(&NULL)
    }
}

impl Index<usize> for Json {
    type Output = Json;
    fn index(&self, i: usize) -> &Json {
        let Json::Array(items) = self else { return &NULL };
        items.get(i).unwrap_or(&NULL)
    }
}

macro_rules! conversions {
    ($($($type:ty),+ => |$value:ident| $json:expr;)*) => {$($(
        impl From<$type> for Json {
            fn from($value: $type) -> Json {
                $json
            }
        }
    )+)*};
}

conversions! {
    bool => |value| Json::Bool(value);
    i8, i16, i32, i64, isize, u8, u16, u32, u64, usize => |value| Json::Number(value.to_string());
    // JSON has no NaN or infinity.
    f32, f64 => |value| if value.is_finite() { Json::Number(value.to_string()) } else { Json::Null };
    &str, &String => |value| Json::String(value.into());
    String => |value| Json::String(value);
    &Json => |value| value.clone();
}

impl<T: Into<Json>> From<Option<T>> for Json {
    fn from(value: Option<T>) -> Json {
        value.map_or(Json::Null, T::into)
    }
}

impl<T: Into<Json>> FromIterator<T> for Json {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Json {
        Json::Array(items.into_iter().map(T::into).collect())
    }
}

impl<T: Into<Json>> From<Vec<T>> for Json {
    fn from(items: Vec<T>) -> Json {
        Json::from_iter(items)
    }
}

impl<T: Into<Json>, const N: usize> From<[T; N]> for Json {
    fn from(items: [T; N]) -> Json {
        Json::from_iter(items)
    }
}

impl fmt::Display for Json {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Json::Null => out.write_str("null"),
            Json::Bool(value) => write!(out, "{value}"),
            Json::Number(digits) => out.write_str(digits),
            Json::String(text) => quote(out, text),
            Json::Array(items) => {
                out.write_char('[')?;
                for (i, item) in items.iter().enumerate() {
                    out.write_str(if i > 0 { "," } else { "" })?;
                    item.fmt(out)?;
                }
                out.write_char(']')
            }
            Json::Object(members) => {
                out.write_char('{')?;
                for (i, (key, value)) in members.iter().enumerate() {
                    out.write_str(if i > 0 { "," } else { "" })?;
                    quote(out, key)?;
                    out.write_char(':')?;
                    value.fmt(out)?;
                }
                out.write_char('}')
            }
        }
    }
}

/// Returns how many bytes at the start of `text` stand for themselves in a JSON string.
pub(crate) fn plain_length(text: &str) -> usize {
    text.bytes().position(|byte| byte < b' ' || byte == b'"' || byte == b'\\').unwrap_or(text.len())
}

fn quote(out: &mut fmt::Formatter, mut text: &str) -> fmt::Result {
    out.write_char('"')?;
    loop {
        let (plain, rest) = text.split_at(plain_length(text));
        out.write_str(plain)?;
        match rest.bytes().next() {
            None => return out.write_char('"'),
            Some(b'\n') => out.write_str("\\n")?,
            Some(byte @ (b'"' | b'\\')) => write!(out, "\\{}", byte as char)?,
            Some(byte) => write!(out, "\\u{byte:04x}")?,
        }
        text = &rest[1..];
    }
}
