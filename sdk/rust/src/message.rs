//! What handlers take and give.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::Result;

/// What a handler takes: JSON as any type that serde can read, or [`Text`] or [`Bytes`].
pub trait Input: Sized {
    fn decode(bytes: Vec<u8>) -> Result<Self>;
}

/// What a handler gives: JSON as any type that serde can write, or [`Text`] or [`Bytes`].
pub trait Output {
    fn encode(self) -> Result<Vec<u8>>;
}

impl<T: DeserializeOwned> Input for T {
    fn decode(bytes: Vec<u8>) -> Result<Self> {
        serde_json::from_slice(&bytes).map_err(|error| format!("reading the input: {error}").into())
    }
}

impl<T: Serialize> Output for T {
    fn encode(self) -> Result<Vec<u8>> {
        serde_json::to_vec(&self).map_err(|error| format!("writing the output: {error}").into())
    }
}

/// Plain text, for a tool whose format is `text`. A bare `String` is a JSON string.
#[derive(Clone, Debug, PartialEq)]
pub struct Text(pub String);

impl Input for Text {
    fn decode(bytes: Vec<u8>) -> Result<Self> {
        Ok(Self(String::from_utf8(bytes)?))
    }
}

impl Output for Text {
    fn encode(self) -> Result<Vec<u8>> {
        Ok(self.0.into_bytes())
    }
}

/// A message as it is, for a handler that reads or writes its own.
#[derive(Clone, Debug, PartialEq)]
pub struct Bytes(pub Vec<u8>);

impl Input for Bytes {
    fn decode(bytes: Vec<u8>) -> Result<Self> {
        Ok(Self(bytes))
    }
}

impl Output for Bytes {
    fn encode(self) -> Result<Vec<u8>> {
        Ok(self.0)
    }
}
