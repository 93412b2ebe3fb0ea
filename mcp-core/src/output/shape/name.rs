//! The field names that any mixin knows, numbered, so that a key is looked up once for all of them.

/// Stands for every spelling of one name: `internal_notes`, `internalNotes`, `INTERNAL-NOTES`.
/// That is what carries a mixin through `rename_all`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Name(pub(super) usize);

pub(super) struct Names {
    spellings: Vec<String>,
    /// Most keys are unknown, and their bucket is empty.
    buckets: Vec<Vec<Name>>,
}

const BUCKETS: usize = 1024;

impl Default for Names {
    fn default() -> Self {
        Self { spellings: Vec::new(), buckets: vec![Vec::new(); BUCKETS] }
    }
}

impl Names {
    pub(super) fn add(&mut self, spelling: &str) -> Name {
        self.find(spelling).unwrap_or_else(|| {
            let name = Name(self.spellings.len());
            self.spellings.push(spelling.to_owned());
            self.buckets[bucket(spelling.as_bytes())].push(name);
            name
        })
    }

    #[inline]
    pub(super) fn find(&self, key: &str) -> Option<Name> {
        let key = key.as_bytes();
        self.buckets[bucket(key)].iter().copied().find(|&name| same(self.spelling(name).as_bytes(), key))
    }

    pub(super) fn spelling(&self, name: Name) -> &str {
        &self.spellings[name.0]
    }
}

/// Mixes the first and last letter, which no case convention moves.
#[inline]
fn bucket(key: &[u8]) -> usize {
    let letter = |byte: Option<&u8>| usize::from(byte.map_or(0, |byte| byte & 31));
    let last = key.iter().rfind(|byte| !is_separator(byte));
    letter(key.first()) * 32 + letter(last)
}

fn same(one: &[u8], other: &[u8]) -> bool {
    one == other || letters(one).eq(letters(other))
}

/// A leading underscore counts, since `_id` and `id` are often two fields.
fn letters(key: &[u8]) -> impl Iterator<Item = u8> {
    let significant = |(at, byte): (usize, u8)| (at == 0 || !is_separator(&byte)).then_some(byte);
    key.iter().copied().enumerate().filter_map(significant).map(|byte| byte.to_ascii_lowercase())
}

fn is_separator(byte: &u8) -> bool {
    matches!(byte, b'_' | b'-')
}
