//! Unguessable numbers.

/// 128 bits from the operating system.
pub(crate) fn bits() -> u128 {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).expect("the operating system has no source of randomness");
    u128::from_le_bytes(bytes)
}

/// [`bits`], in hexadecimal.
pub(crate) fn id() -> String {
    format!("{:032x}", bits())
}
