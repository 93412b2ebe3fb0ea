//! The names of keys. Later releases read them, so a change of layout needs a new [`FORMAT`].

use std::sync::Arc;

use hmac_sha256::Hash;

use crate::caller::Account;
use crate::store::Owner;

const FORMAT: &str = "v1";

#[derive(Clone)]
pub(super) struct Keys {
    root: Arc<str>,
}

impl Keys {
    pub(super) fn new(prefix: &str) -> Self {
        Self { root: format!("{prefix}:{FORMAT}").into() }
    }

    pub(super) fn value(&self, table: &str, member: &str) -> String {
        [&self.root, ":", table, ":value:", member].concat()
    }

    /// A sorted set of some of a table's members, by when they expire.
    pub(super) fn index(&self, table: &str, whose: &str) -> String {
        [&self.root, ":", table, ":index:", whose].concat()
    }

    /// Channels ignore database numbers, so this one names its own.
    pub(super) fn channel(&self, database: i64) -> String {
        format!("{}:events:{database}", self.root)
    }
}

/// Stands for a caller's text, which may be long, private, or spelt like a part of another key.
pub(super) fn digest(text: &str) -> String {
    let hash = Hash::hash(text.as_bytes());
    format!("{:032x}", u128::from_be_bytes(std::array::from_fn(|at| hash[at])))
}

pub(super) fn owner(owner: Owner<'_>) -> String {
    match owner.0 {
        Account::Principal(principal) => format!("principal:{}", digest(principal)),
        Account::Visitor(key) => format!("visitor:{}", digest(key)),
        Account::Anonymous => "anonymous".to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_layout_is_that_of_format_1() {
        let keys = Keys::new("site");
        assert_eq!(
            keys.value("tasks", &digest("abc")),
            "site:v1:tasks:value:ba7816bf8f01cfea414140de5dae2223"
        );
        assert_eq!(
            keys.index("sessions", &owner(Owner(&Account::Visitor("".into())))),
            "site:v1:sessions:index:visitor:e3b0c44298fc1c149afbf4c8996fb924"
        );
        assert_eq!(keys.channel(3), "site:v1:events:3");
    }
}
