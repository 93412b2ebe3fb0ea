//! The revisions of MCP, and all that differs between them.

mod capabilities;
mod negotiate;
mod session;

use std::fmt;

pub(crate) use capabilities::Capabilities;
pub(crate) use negotiate::{Terms, agree, may_shake_hands, shake_hands};

/// A revision of the Model Context Protocol. A server speaks all of them on one endpoint.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Revision {
    /// 2024-11-05.
    V2024_11_05,
    /// 2025-03-26, which is assumed of a request that names none.
    V2025_03_26,
    /// 2025-06-18.
    V2025_06_18,
    /// 2025-11-25, the last with a handshake.
    V2025_11_25,
    /// 2026-07-28, in which each request stands alone.
    V2026_07_28,
}

impl Revision {
    /// Every revision, newest first.
    pub const ALL: &[Self] =
        &[Self::V2026_07_28, Self::V2025_11_25, Self::V2025_06_18, Self::V2025_03_26, Self::V2024_11_05];

    /// The revision's name on the wire.
    pub const fn as_str(self) -> &'static str {
        match self {
            Self::V2024_11_05 => "2024-11-05",
            Self::V2025_03_26 => "2025-03-26",
            Self::V2025_06_18 => "2025-06-18",
            Self::V2025_11_25 => "2025-11-25",
            Self::V2026_07_28 => "2026-07-28",
        }
    }

    pub(crate) fn parse(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|revision| revision.as_str() == name)
    }

    /// Clients start with `initialize`, and may have a session. Otherwise each request carries its terms in
    /// `_meta` and mirrored headers, and each result its type and cache hints.
    pub(crate) fn has_handshake(self) -> bool {
        self < Self::V2026_07_28
    }

    pub(crate) fn has_batches(self) -> bool {
        self == Self::V2025_03_26
    }

    pub(crate) fn has_tool_annotations(self) -> bool {
        self >= Self::V2025_03_26
    }

    pub(crate) fn has_audio(self) -> bool {
        self >= Self::V2025_03_26
    }

    pub(crate) fn has_titles(self) -> bool {
        self >= Self::V2025_06_18
    }

    pub(crate) fn has_structured_content(self) -> bool {
        self >= Self::V2025_06_18
    }

    fn has_forms(self) -> bool {
        self >= Self::V2025_06_18
    }

    fn has_url_questions(self) -> bool {
        self >= Self::V2025_11_25
    }

    /// A form's options may have titles, and a list may be chosen from them.
    pub(crate) fn has_titled_options(self) -> bool {
        self >= Self::V2025_11_25
    }

    pub(crate) fn has_icons(self) -> bool {
        self >= Self::V2025_11_25
    }

    pub(crate) fn resource_not_found_code(self) -> i32 {
        if self.has_handshake() { -32002 } else { -32602 }
    }

    pub(crate) fn has_resource_links(self) -> bool {
        self >= Self::V2025_06_18
    }
}

impl fmt::Display for Revision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

impl serde::Serialize for Revision {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

/// JSON that is written once for each revision, at build time. Revisions that agree share it.
#[derive(Debug)]
pub(crate) struct Prepared([std::sync::Arc<str>; Revision::ALL.len()]);

impl Prepared {
    pub(crate) fn new(mut write: impl FnMut(Revision) -> String) -> Self {
        let mut previous = std::sync::Arc::<str>::from("");
        Self(std::array::from_fn(|index| {
            let json = write(Revision::ALL[Revision::ALL.len() - 1 - index]);
            if *previous != json {
                previous = json.into();
            }
            previous.clone()
        }))
    }

    pub(crate) fn get(&self, revision: Revision) -> &str {
        &self.0[revision as usize]
    }
}
