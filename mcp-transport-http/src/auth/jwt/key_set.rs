//! An issuer's signing keys at one time.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use jsonwebtoken::jwk::{AlgorithmParameters, EllipticCurve, Jwk, KeyOperations, PublicKeyUse};
use jsonwebtoken::{AlgorithmFamily, DecodingKey, Header};
use serde_json::Value;

use super::cache::TokenCache;

pub(super) struct KeySet {
    keys: Vec<(Jwk, DecodingKey)>,
    /// What these keys have verified. It goes when they do, so a withdrawn key's tokens are not remembered.
    pub(super) verified: TokenCache,
}

impl KeySet {
    /// Skips the keys that are not public signing keys of a known kind, which many sets also hold.
    pub(super) fn new(published: Vec<Value>) -> Self {
        let usable = |published| {
            let mut jwk: Jwk = serde_json::from_value(published).ok()?;
            fix_leading_zeros(&mut jwk)?;
            let key = DecodingKey::from_jwk(&jwk).ok()?;
            let signs = jwk.common.public_key_use.as_ref().is_none_or(|to| *to == PublicKeyUse::Signature)
                && jwk.common.key_operations.as_ref().is_none_or(|to| to.contains(&KeyOperations::Verify));
            (signs && key.family() != AlgorithmFamily::Hmac).then_some((jwk, key))
        };
        Self { keys: published.into_iter().filter_map(usable).collect(), verified: TokenCache::default() }
    }

    /// The keys that may have signed a token. A key, not the token, decides which algorithm it is used with.
    pub(super) fn candidates(&self, header: &Header) -> impl Iterator<Item = &DecodingKey> {
        let fits = |(jwk, key): &&(Jwk, DecodingKey)| {
            (header.kid.is_none() || jwk.common.key_id.is_none() || header.kid == jwk.common.key_id)
                && key.family() == header.alg.family()
                && jwk.common.key_algorithm.is_none_or(|algorithm| algorithm == header.alg.into())
        };
        self.keys.iter().filter(fits).map(|(_, key)| key)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.keys.is_empty()
    }

    pub(super) fn same_as(&self, other: &Self) -> bool {
        self.keys.iter().map(|(jwk, _)| jwk).eq(other.keys.iter().map(|(jwk, _)| jwk))
    }
}

/// Issuers that encode a big integer as it is add a zero for its sign, or drop those that a coordinate needs.
/// aws-lc refuses both.
fn fix_leading_zeros(jwk: &mut Jwk) -> Option<()> {
    let (numbers, width): (_, usize) = match &mut jwk.algorithm {
        AlgorithmParameters::RSA(key) => ([&mut key.n, &mut key.e], 0),
        AlgorithmParameters::EllipticCurve(key) => {
            ([&mut key.x, &mut key.y], if key.curve == EllipticCurve::P384 { 48 } else { 32 })
        }
        _ => return Some(()),
    };
    for number in numbers {
        let bytes = URL_SAFE_NO_PAD.decode(&number).ok()?;
        let digits = &bytes[bytes.iter().position(|byte| *byte != 0)?..];
        *number = URL_SAFE_NO_PAD.encode([&vec![0; width.saturating_sub(digits.len())], digits].concat());
    }
    Some(())
}
