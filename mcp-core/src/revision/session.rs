//! Session ids that describe themselves.

use std::fmt;

use super::{Capabilities, Revision};
use crate::random;

/// All that `initialize` agreed, so that any replica can serve the client with nothing stored.
///
/// It reads `REVISION.CAPABILITIES.RANDOM`. It is not signed, as it grants nothing: a client could have
/// asked for any revision and declared any capability.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct SessionId {
    pub(crate) revision: Revision,
    pub(crate) capabilities: Capabilities,
    random: u128,
}

impl SessionId {
    pub(crate) fn issue(revision: Revision, capabilities: Capabilities) -> Self {
        Self { revision, capabilities, random: random::bits() }
    }

    /// Lengths are checked since the text becomes a stored key, which leading zeros could make any size.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let (revision, rest) = text.split_once('.')?;
        let (capabilities, random) = rest.split_once('.')?;
        Some(Self {
            revision: Revision::parse(revision).filter(|revision| revision.has_handshake())?,
            capabilities: Capabilities(
                u8::from_str_radix(capabilities, 16).ok().filter(|_| capabilities.len() <= 2)?,
            ),
            random: u128::from_str_radix(random, 16).ok().filter(|_| random.len() == 32)?,
        })
    }
}

impl fmt::Display for SessionId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{:x}.{:032x}", self.revision, self.capabilities.0, self.random)
    }
}
