//! Tokens that were verified before, so that a signature is checked once and not on every request.

use std::collections::HashMap;
use std::sync::{PoisonError, RwLock};

use aws_lc_rs::digest::{SHA256, digest};
use mcp_core::CallerContext;

use super::JwtClaims;

const CAPACITY: usize = 10_000;

/// A token's SHA-256: the token itself is not kept.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Fingerprint([u8; 32]);

impl Fingerprint {
    /// Tokens are long, so this uses the processor's SHA instructions, which `hmac_sha256` does not.
    pub(super) fn of(token: &str) -> Self {
        Self(digest(&SHA256, token.as_bytes()).as_ref().try_into().expect("SHA-256 has 32 bytes"))
    }
}

/// What a token says.
pub(super) type Identity = (CallerContext, JwtClaims);

/// Times are in seconds since 1970.
#[derive(Default)]
pub(super) struct TokenCache(RwLock<HashMap<Fingerprint, (Identity, u64)>>);

impl TokenCache {
    pub(super) fn get(&self, token: Fingerprint, now: u64) -> Option<Identity> {
        let entries = self.0.read().unwrap_or_else(PoisonError::into_inner);
        entries.get(&token).filter(|(_, expiry)| now < *expiry).map(|(identity, _)| identity.clone())
    }

    pub(super) fn insert(&self, token: Fingerprint, identity: Identity, expiry: u64, now: u64) {
        let mut entries = self.0.write().unwrap_or_else(PoisonError::into_inner);
        if entries.len() >= CAPACITY {
            // Freeing a quarter at once keeps sweeps rare. A token that is dropped is only verified again.
            let mut kept = 0;
            entries.retain(|_, (_, expiry)| {
                kept += usize::from(now < *expiry);
                now < *expiry && kept <= CAPACITY / 4 * 3
            });
        }
        entries.insert(token, (identity, expiry));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fill(cache: &TokenCache, tokens: std::ops::Range<usize>, expiry: u64, now: u64) {
        let identity = (CallerContext::authenticated("a"), JwtClaims::new(&serde_json::json!({})));
        for token in tokens {
            cache.insert(Fingerprint::of(&token.to_string()), identity.clone(), expiry, now);
            assert!(cache.0.read().unwrap().len() <= CAPACITY);
        }
    }

    #[test]
    fn a_token_is_forgotten_when_it_expires() {
        let cache = TokenCache::default();
        fill(&cache, 0..1, 100, 0);
        assert!(cache.get(Fingerprint::of("0"), 99).is_some());
        assert!(cache.get(Fingerprint::of("0"), 100).is_none());
        assert!(cache.get(Fingerprint::of("1"), 99).is_none());
    }

    #[test]
    fn a_full_cache_drops_expired_tokens_first_and_stays_bounded() {
        let cache = TokenCache::default();
        fill(&cache, 0..100, 900, 0);
        fill(&cache, 100..CAPACITY, 100, 0);
        fill(&cache, CAPACITY..CAPACITY + 1, 900, 200);
        assert_eq!(cache.0.read().unwrap().len(), 101);

        fill(&cache, CAPACITY..3 * CAPACITY, 900, 200);
        assert!(cache.get(Fingerprint::of(&(3 * CAPACITY - 1).to_string()), 200).is_some());
    }
}
