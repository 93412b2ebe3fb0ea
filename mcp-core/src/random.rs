//! Unguessable numbers.

/// 128 bits from the operating system.
pub(crate) fn bits() -> u128 {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).expect("the operating system has no source of randomness");
    u128::from_le_bytes(bytes)
}

/// [`bits`], in hexadecimal.
pub(crate) fn id() -> String {
    let bits = bits();
    (0..32).map(|digit| char::from(b"0123456789abcdef"[(bits >> (4 * digit)) as usize & 15])).collect()
}
