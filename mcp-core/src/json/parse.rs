//! Builds the tree from text, within a depth limit.
//!
//! It takes what serde_json takes, which a property test checks. It exists for speed: serde_json's way with
//! escapes cost more than all the rest of a call whose text has many, as source code does.

use std::borrow::Cow;

use super::{Json, RESERVED, number, string};

#[derive(Debug, PartialEq, thiserror::Error)]
pub(crate) enum ParseError {
    #[error("expected {0} at byte {1}")]
    Expected(&'static str, usize),
    #[error("the JSON is nested deeper than the limit")]
    TooDeep,
    /// `Value` parses the text under such a key afresh, so layers of it could overflow the stack.
    #[error("keys that start with `{RESERVED}` are reserved")]
    ReservedKey,
}

/// Parses `text`, in which lists and objects may nest `depth` deep.
pub(crate) fn parse(text: &str, depth: usize) -> Result<Json<'_>, ParseError> {
    let mut parser = Parser { text, at: 0, scratch: Vec::new(), error: None };
    match parser.value(depth) {
        Some(value) if parser.peek().is_none() => Ok(value),
        _ => Err(parser.error.unwrap_or(ParseError::Expected("the end", parser.at))),
    }
}

struct Parser<'a> {
    text: &'a str,
    at: usize,
    scratch: Vec<u8>,
    /// Why a step gave `None`. It is kept here so that each step returns no more than its value.
    error: Option<ParseError>,
}

impl<'a> Parser<'a> {
    #[cold]
    fn fail<T>(&mut self, error: ParseError) -> Option<T> {
        self.error = Some(error);
        None
    }

    fn expected<T>(&mut self, what: &'static str) -> Option<T> {
        self.fail(ParseError::Expected(what, self.at))
    }

    fn byte(&self) -> Option<u8> {
        self.text.as_bytes().get(self.at).copied()
    }

    /// Skips space, and looks at the byte after it.
    fn peek(&mut self) -> Option<u8> {
        while let Some(b' ' | b'\n' | b'\r' | b'\t') = self.byte() {
            self.at += 1;
        }
        self.byte()
    }

    /// Passes over `mark`, if it comes next.
    fn eat(&mut self, mark: u8) -> bool {
        let found = self.byte() == Some(mark) || self.peek() == Some(mark);
        self.at += usize::from(found);
        found
    }

    #[inline(always)]
    fn value(&mut self, depth: usize) -> Option<Json<'a>> {
        match self.peek() {
            Some(b'"') => self.string().map(Json::Text),
            Some(b'-' | b'0'..=b'9') => self.number(),
            Some(b'{' | b'[') if depth == 0 => self.fail(ParseError::TooDeep),
            Some(b'{') => self.object(depth - 1),
            Some(b'[') => self.list(depth - 1),
            _ => self.word(),
        }
    }

    fn word(&mut self) -> Option<Json<'a>> {
        let (value, length) = match self.text.as_bytes()[self.at..] {
            [b't', b'r', b'u', b'e', ..] => (Json::Bool(true), 4),
            [b'f', b'a', b'l', b's', b'e', ..] => (Json::Bool(false), 5),
            [b'n', b'u', b'l', b'l', ..] => (Json::Null, 4),
            _ => return self.expected("a value"),
        };
        self.at += length;
        Some(value)
    }

    fn list(&mut self, depth: usize) -> Option<Json<'a>> {
        self.members(b']', "`,` or `]`", |this| this.value(depth)).map(Json::List)
    }

    fn object(&mut self, depth: usize) -> Option<Json<'a>> {
        let entries = self.members(b'}', "`,` or `}`", |this| {
            let key = if this.peek() == Some(b'"') { this.string() } else { this.expected("a key") }?;
            if key.starts_with(RESERVED) {
                return this.fail(ParseError::ReservedKey);
            }
            let value = if this.eat(b':') { this.value(depth) } else { this.expected("`:`") }?;
            Some((key, value))
        });
        entries.map(Json::Object)
    }

    /// What is between the bracket that is next and `close`.
    #[inline(always)]
    fn members<T>(
        &mut self,
        close: u8,
        separator: &'static str,
        mut member: impl FnMut(&mut Self) -> Option<T>,
    ) -> Option<Vec<T>> {
        self.at += 1;
        let mut members = Vec::new();
        if self.eat(close) {
            return Some(members);
        }
        loop {
            let next = member(self)?;
            let more = self.eat(b',');
            if members.is_empty() {
                // With room for four in each, `[[[1]]]` would take over 70 times the bytes that it came in.
                members = Vec::with_capacity(if more { 4 } else { 1 });
            }
            members.push(next);
            if !more {
                return if self.eat(close) { Some(members) } else { self.expected(separator) };
            }
        }
    }

    #[inline(always)]
    fn string(&mut self) -> Option<Cow<'a, str>> {
        let (bytes, start) = (self.text.as_bytes(), self.at + 1);
        self.at = string::plain_end(bytes, start);
        if self.byte() != Some(b'"') {
            return self.escaped_string(start).map(Cow::Owned);
        }
        self.at += 1;
        Some(self.text[start..self.at - 1].into())
    }

    fn escaped_string(&mut self, start: usize) -> Option<String> {
        // No later string can be longer than what is left now.
        if self.scratch.is_empty() {
            self.scratch = vec![0; self.text.len() - self.at + string::BLOCK];
        }
        let plain = &self.text[start..self.at];
        let length;
        (self.at, length) = match string::unescape(self.text.as_bytes(), self.at, &mut self.scratch) {
            Ok(ends) => ends,
            Err(error) => return self.fail(error),
        };
        simdutf8::basic::from_utf8(&self.scratch[..length]).ok().map(|rest| [plain, rest].concat())
    }

    fn number(&mut self) -> Option<Json<'a>> {
        match number::read(self.text, self.at) {
            Ok((number, end)) => {
                self.at = end;
                Some(number)
            }
            Err(error) => self.fail(error),
        }
    }
}
