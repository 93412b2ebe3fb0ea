//! The messages of a prompt.

use serde_json::Value;

use super::Content;
use crate::Revision;

/// One turn of a conversation. A prompt returns one, or a `Vec` of them; bare text or content is the user's.
///
/// ```
/// use mcp_core::{Content, Message};
///
/// fn critique(png: Vec<u8>) -> Vec<Message> {
///     vec![Message::user(Content::image(png, "image/png")), Message::user("What would you change?")]
/// }
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Message {
    role: &'static str,
    pub(super) content: Content,
}

impl Message {
    /// What the user says.
    pub fn user(content: impl Into<Content>) -> Self {
        Self { role: "user", content: content.into() }
    }

    /// What the model is to have said.
    pub fn assistant(content: impl Into<Content>) -> Self {
        Self { role: "assistant", content: content.into() }
    }

    pub(crate) fn write(&self, out: &mut Vec<u8>, revision: Revision) {
        out.extend_from_slice(br#"{"role":""#);
        out.extend_from_slice(self.role.as_bytes());
        out.extend_from_slice(br#"","content":"#);
        self.content.write(out, revision);
        out.push(b'}');
    }

    /// As sampling has it, which takes no resources or links.
    pub(crate) fn for_sampling(&self, revision: Revision) -> Option<Value> {
        let mut json = Vec::new();
        self.write(&mut json, revision);
        serde_json::from_slice(&json).ok().filter(|_| !self.content.is_resource())
    }
}

impl From<String> for Content {
    fn from(text: String) -> Self {
        Self::text(text)
    }
}

impl From<&str> for Content {
    fn from(text: &str) -> Self {
        Self::text(text)
    }
}
