//! A strict reader of JSON.

use std::collections::BTreeMap;

use crate::json::plain_length;
use crate::{Json, Result};

/// How deeply the host lets a message nest.
const MAX_DEPTH: usize = 128;

impl Json {
    /// Reads one value. Invalid UTF-8, half a surrogate pair, a duplicate key
    /// and nesting beyond 128 levels are errors.
    pub fn parse(bytes: impl AsRef<[u8]>) -> Result<Json> {
        let text = std::str::from_utf8(bytes.as_ref())?;
        let mut reader = Reader { rest: text };
        let value = reader.value(0).filter(|_| reader.rest.is_empty());
        value.ok_or_else(|| format!("invalid JSON at byte {}", text.len() - reader.rest.len()).into())
    }
}

/// Each method gives `None` at a mistake, and leaves `rest` there.
struct Reader<'a> {
    rest: &'a str,
}

impl<'a> Reader<'a> {
    fn advance(&mut self, length: usize) -> Option<&'a str> {
        let passed;
        (passed, self.rest) = self.rest.split_at_checked(length)?;
        Some(passed)
    }

    fn eat(&mut self, token: &str) -> bool {
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, token: &str) -> Option<()> {
        self.eat(token).then_some(())
    }

    fn space(&mut self) {
        self.rest = self.rest.trim_start_matches([' ', '\t', '\n', '\r']);
    }

    /// Reads a value and the white space around it.
    fn value(&mut self, depth: usize) -> Option<Json> {
        self.space();
        let value = match self.rest.bytes().next()? {
            b'n' => self.expect("null").map(|_| Json::Null),
            b't' => self.expect("true").map(|_| Json::Bool(true)),
            b'f' => self.expect("false").map(|_| Json::Bool(false)),
            b'"' => self.string().map(Json::String),
            b'[' if depth < MAX_DEPTH => self.array(depth + 1),
            b'{' if depth < MAX_DEPTH => self.object(depth + 1),
            _ => self.number(),
        }?;
        self.space();
        Some(value)
    }

    fn list(&mut self, close: &str, mut entry: impl FnMut(&mut Self) -> Option<()>) -> Option<()> {
        self.advance(1)?;
        self.space();
        if self.eat(close) {
            return Some(());
        }
        entry(self)?;
        while self.eat(",") {
            entry(self)?;
        }
        self.expect(close)
    }

    fn array(&mut self, depth: usize) -> Option<Json> {
        let mut items = Vec::new();
        self.list("]", |reader| reader.value(depth).map(|item| items.push(item)))?;
        Some(Json::Array(items))
    }

    fn object(&mut self, depth: usize) -> Option<Json> {
        let mut members = BTreeMap::new();
        self.list("}", |reader| {
            reader.space();
            let key = reader.string()?;
            reader.space();
            reader.expect(":")?;
            members.insert(key, reader.value(depth)?).is_none().then_some(())
        })?;
        Some(Json::Object(members))
    }

    fn digits(&mut self) -> Option<()> {
        let digits = self.advance(self.rest.bytes().take_while(u8::is_ascii_digit).count())?;
        (!digits.is_empty()).then_some(())
    }

    fn number(&mut self) -> Option<Json> {
        let start = self.rest;
        self.eat("-");
        if !self.eat("0") {
            self.digits()?;
        }
        if self.eat(".") {
            self.digits()?;
        }
        if self.eat("e") || self.eat("E") {
            let _signed = self.eat("+") || self.eat("-");
            self.digits()?;
        }
        Some(Json::Number(start[..start.len() - self.rest.len()].into()))
    }

    fn string(&mut self) -> Option<String> {
        self.expect("\"")?;
        let mut text = String::new();
        loop {
            text += self.advance(plain_length(self.rest))?;
            if self.eat("\"") {
                return Some(text);
            }
            self.expect("\\")?;
            text.push(match self.advance(1)?.as_bytes()[0] {
                byte @ (b'"' | b'\\' | b'/') => byte as char,
                b'b' => '\x08',
                b'f' => '\x0c',
                b'n' => '\n',
                b'r' => '\r',
                b't' => '\t',
                b'u' => self.code_point()?,
                _ => return None,
            });
        }
    }

    fn code_point(&mut self) -> Option<char> {
        let first = self.hex()?;
        char::from_u32(first.into()).or_else(|| {
            self.expect("\\u")?;
            char::decode_utf16([first, self.hex()?]).next()?.ok()
        })
    }

    fn hex(&mut self) -> Option<u16> {
        self.advance(4)?.chars().try_fold(0, |unit, digit| Some(unit << 4 | digit.to_digit(16)? as u16))
    }
}
