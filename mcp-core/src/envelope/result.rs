//! Writes a successful reply straight into its buffer.

use serde::Serialize;

use super::{Reply, RequestId};
use crate::Revision;
use crate::output::write_str;
use crate::server::Settings;

/// The JSON of one of our own values.
pub(crate) fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("our own values have string keys, and cannot fail")
}

/// A reply whose `result` object is open.
pub(crate) struct ResultWriter<'a> {
    out: Vec<u8>,
    settings: &'a Settings,
    pub(crate) revision: Revision,
}

impl<'a> ResultWriter<'a> {
    /// `size` is about how much will be written, so that the buffer need not grow.
    pub(crate) fn new(id: &RequestId, revision: Revision, settings: &'a Settings, size: usize) -> Self {
        let mut out = Vec::with_capacity(size + 512);
        out.extend_from_slice(br#"{"jsonrpc":"2.0","id":"#);
        out.extend_from_slice(id.as_json().as_bytes());
        out.extend_from_slice(br#","result":{"#);
        Self { out, settings, revision }
    }

    /// Starts a field, and returns the buffer to write its value to.
    pub(crate) fn field(&mut self, name: &'static str) -> &mut Vec<u8> {
        if !self.out.ends_with(b"{") {
            self.out.push(b',');
        }
        self.out.push(b'"');
        self.out.extend_from_slice(name.as_bytes());
        self.out.extend_from_slice(b"\":");
        &mut self.out
    }

    pub(crate) fn raw(&mut self, name: &'static str, json: &str) -> &mut Self {
        self.field(name).extend_from_slice(json.as_bytes());
        self
    }

    pub(crate) fn text(&mut self, name: &'static str, text: &str) -> &mut Self {
        write_str(self.field(name), text);
        self
    }

    pub(crate) fn value(&mut self, name: &'static str, value: &impl Serialize) -> &mut Self {
        self.raw(name, &to_json(value))
    }

    /// A list of which `write` writes each item.
    pub(crate) fn list<T>(
        &mut self,
        name: &'static str,
        items: impl IntoIterator<Item = T>,
        mut write: impl FnMut(&mut Vec<u8>, T),
    ) -> &mut Self {
        let out = self.field(name);
        out.push(b'[');
        for (index, item) in items.into_iter().enumerate() {
            if index > 0 {
                out.push(b',');
            }
            write(out, item);
        }
        out.push(b']');
        self
    }

    /// Tells the client not to share or reuse the result, since it depends on who asks.
    pub(crate) fn cache_hints(&mut self) -> &mut Self {
        if !self.revision.has_handshake() {
            self.raw("ttlMs", "0").raw("cacheScope", r#""private""#);
        }
        self
    }

    pub(crate) fn finish(mut self) -> Reply {
        if !self.revision.has_handshake() {
            let settings = self.settings;
            self.raw("resultType", r#""complete""#).raw("_meta", &settings.result_meta);
        }
        self.out.extend_from_slice(b"}}");
        Reply::message(self.out)
    }
}
