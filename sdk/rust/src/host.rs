//! Config, vars, logs and HTTP.

use std::collections::BTreeMap;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::Result;
use crate::imports::{self, give, take};

/// Returns a value from the plugin's config. As in Extism, an empty one counts as unset.
pub fn config(key: &str) -> Option<String> {
    String::from_utf8(take(imports::config_get(give(key.as_bytes())))?).ok()
}

/// Returns what [`set_var`] stored.
pub fn var(key: &str) -> Option<Vec<u8>> {
    take(imports::var_get(give(key.as_bytes())))
}

/// Stores a value with the host; an empty one removes it. In spanseal it lasts
/// until the call ends, and on stock Extism as long as the instance.
pub fn set_var(key: &str, value: &[u8]) {
    imports::var_set(give(key.as_bytes()), give(value))
}

/// How much a logged line matters.
#[derive(Clone, Copy, Debug)]
pub enum Level {
    Debug,
    Info,
    Warn,
    Error,
}

/// Logs a line into the run's record.
pub fn log(level: Level, text: &str) {
    let line = give(text.as_bytes());
    match level {
        Level::Debug => imports::log_debug(line),
        Level::Info => imports::log_info(line),
        Level::Warn => imports::log_warn(line),
        Level::Error => imports::log_error(line),
    }
}

/// Returns what to write in a header, query or body where the named secret
/// belongs. The host fills it in, and the plugin never sees the value.
pub fn secret(name: &str) -> String {
    format!("{{{{secret:{name}}}}}")
}

/// An HTTP request, which the host records with its reply.
#[derive(Clone, Debug, Serialize)]
pub struct Request {
    method: String,
    url: String,
    headers: BTreeMap<String, String>,
    #[serde(skip)]
    body: Vec<u8>,
}

impl Request {
    pub fn new(method: &str, url: &str) -> Self {
        Self { method: method.into(), url: url.into(), headers: BTreeMap::new(), body: Vec::new() }
    }

    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.headers.insert(name.into(), value.into());
        self
    }

    pub fn body(mut self, body: impl Into<Vec<u8>>) -> Self {
        self.body = body.into();
        self
    }

    /// Makes a value the body, as JSON.
    pub fn json(self, value: &impl Serialize) -> Result<Self> {
        Ok(self.header("Content-Type", "application/json").body(serde_json::to_vec(value)?))
    }

    /// Sends the request. Any status comes back. If the request is not granted
    /// or gets no reply, the host ends the call and this does not return.
    pub fn send(self) -> Result<Response> {
        let body = take(imports::http_request(give(&serde_json::to_vec(&self)?), give(&self.body)));
        let headers = take(imports::http_headers()).map(|text| serde_json::from_slice(&text)).transpose()?;
        Ok(Response {
            status: imports::http_status_code() as u16,
            headers: headers.unwrap_or_default(),
            body: body.unwrap_or_default(),
        })
    }
}

/// The reply to a [`Request`].
#[derive(Clone, Debug)]
pub struct Response {
    pub status: u16,
    pub body: Vec<u8>,
    headers: BTreeMap<String, String>,
}

impl Response {
    /// Returns a header, whose name may be in any case.
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(&name.to_ascii_lowercase()).map(String::as_str)
    }

    /// Reads the body as JSON.
    pub fn json<T: DeserializeOwned>(&self) -> Result<T> {
        serde_json::from_slice(&self.body).map_err(|error| format!("reading the reply: {error}").into())
    }
}
