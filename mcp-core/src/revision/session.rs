//! Session ids that describe themselves.
//!
//! One reads `REVISION.CAPABILITIES.RANDOM`, so any replica can serve its client with nothing stored. It is not
//! signed, as it grants nothing: a client could have asked for any revision and declared any capability.

use super::{Capabilities, Revision, Terms};
use crate::random;

impl Terms {
    pub(crate) fn new_session(self) -> String {
        format!("{}.{:x}.{}", self.revision, self.capabilities.0, random::id())
    }

    /// Lengths are checked since the id becomes a stored key, which leading zeros could make any size.
    pub(crate) fn of_session(id: &str) -> Option<Self> {
        let (revision, rest) = id.split_once('.')?;
        let (capabilities, random) = rest.split_once('.')?;
        let is_random =
            random.len() == 32 && random.bytes().fold(true, |all, byte| all & byte.is_ascii_hexdigit());
        let capabilities = u8::from_str_radix(capabilities, 16).ok().filter(|_| capabilities.len() <= 2)?;
        let revision = Revision::parse(revision).filter(|revision| revision.has_handshake() && is_random)?;
        Some(Self { revision, capabilities: Capabilities(capabilities) })
    }
}
