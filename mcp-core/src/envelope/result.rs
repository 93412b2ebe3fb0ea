//! Writes a successful reply straight into its buffer.

use std::time::Duration;

use serde::Serialize;

use super::{Reply, RequestId};
use crate::Revision;
use crate::output::write_str;

/// The JSON of one of our own values.
pub(crate) fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("our own values have string keys, and cannot fail")
}

/// How long a client may reuse a result, and whether for other users. By default it may not.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Freshness {
    pub(crate) ttl: Duration,
    pub(crate) public: bool,
}

/// A reply whose `result` object is open.
pub(crate) struct ResultWriter<'a> {
    out: Vec<u8>,
    revision: Revision,
    /// The JSON of the server's name and version.
    pub(crate) server_info: &'a str,
    /// One more entry of `_meta`: its key, and the JSON of its value.
    pub(crate) meta: Option<(&'static str, &'a str)>,
    pub(crate) result_type: &'static str,
}

impl<'a> ResultWriter<'a> {
    /// `size` is about how much will be written, so that the buffer need not grow.
    pub(crate) fn new(id: &RequestId, revision: Revision, server_info: &'a str, size: usize) -> Self {
        let mut out = Vec::with_capacity(size + 512);
        out.extend_from_slice(br#"{"jsonrpc":"2.0","id":"#);
        out.extend_from_slice(id.as_json().as_bytes());
        out.extend_from_slice(br#","result":{"#);
        Self { out, revision, server_info, meta: None, result_type: "complete" }
    }

    /// Starts a field, and returns the buffer to write its value to.
    #[inline]
    pub(crate) fn field(&mut self, name: &'static str) -> &mut Vec<u8> {
        if !self.out.ends_with(b"{") {
            self.out.push(b',');
        }
        self.out.push(b'"');
        self.out.extend_from_slice(name.as_bytes());
        self.out.extend_from_slice(b"\":");
        &mut self.out
    }

    #[inline]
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

    pub(crate) fn cache_hints(&mut self, Freshness { ttl, public }: Freshness) -> &mut Self {
        if !self.revision.has_handshake() {
            self.raw("ttlMs", itoa::Buffer::new().format(ttl.as_millis().min(1 << 53)))
                .raw("cacheScope", if public { r#""public""# } else { r#""private""# });
        }
        self
    }

    pub(crate) fn finish(mut self) -> Reply {
        let identified = !self.revision.has_handshake();
        if identified {
            self.text("resultType", self.result_type);
        }
        if identified || self.meta.is_some() {
            self.field("_meta").push(b'{');
            let server = identified.then_some(("io.modelcontextprotocol/serverInfo", self.server_info));
            for (key, json) in server.into_iter().chain(self.meta) {
                self.raw(key, json);
            }
            self.out.push(b'}');
        }
        self.out.extend_from_slice(b"}}");
        Reply::message(self.out)
    }
}
