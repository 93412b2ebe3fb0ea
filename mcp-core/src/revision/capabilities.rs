//! What a client says that it can do.

use serde_json::{Value, json};

use super::Revision;
use crate::json::Json;
use crate::task;

/// The capabilities that the server ever relies on, small enough to travel in a session id.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Capabilities(pub(super) u8);

impl Capabilities {
    pub(crate) const FORMS: Self = Self(1);
    pub(crate) const URLS: Self = Self(2);
    pub(crate) const SAMPLING: Self = Self(4);
    pub(crate) const ROOTS: Self = Self(8);
    pub(crate) const TASKS: Self = Self(16);

    pub(crate) fn has(self, capability: Self) -> bool {
        self.0 & capability.0 == capability.0
    }

    /// How a client would declare this one capability.
    pub(crate) fn declaration(self) -> Value {
        match self {
            Self::FORMS => json!({ "elicitation": { "form": {} } }),
            Self::URLS => json!({ "elicitation": { "url": {} } }),
            Self::SAMPLING => json!({ "sampling": {} }),
            Self::TASKS => json!({ "extensions": { task::EXTENSION: {} } }),
            _ => json!({ "roots": {} }),
        }
    }

    /// A client may declare more than the agreed revision has.
    pub(crate) fn read(declared: &Json<'_>, revision: Revision) -> Self {
        let elicitation = declared.get("elicitation");
        let mode = |mode| elicitation.is_some_and(|modes| modes.get(mode).is_some());
        let found = [
            // Forms were the only mode before modes had names.
            (Self::FORMS, revision.has_forms() && (mode("form") || (elicitation.is_some() && !mode("url")))),
            (Self::URLS, revision.has_url_questions() && mode("url")),
            (Self::SAMPLING, declared.get("sampling").is_some()),
            (Self::ROOTS, declared.get("roots").is_some()),
            (Self::TASKS, declared.get("extensions").and_then(|all| all.get(task::EXTENSION)).is_some()),
        ];
        Self(found.iter().filter(|(_, found)| *found).map(|(capability, _)| capability.0).sum())
    }
}
