//! Unguessable numbers.

use std::cell::RefCell;

/// Bytes from the operating system.
pub(crate) fn bytes<const N: usize>() -> [u8; N] {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).expect("the operating system has no source of randomness");
    bytes
}

/// 128 bits, in hexadecimal.
pub(crate) fn id() -> String {
    hexadecimal(bytes())
}

/// As [`id`], for what each call needs: one system call serves many. A fork would repeat those in stock, so it
/// is not for secrets.
pub(crate) fn reference() -> String {
    thread_local!(static STOCK: RefCell<Vec<[u8; 16]>> = const { RefCell::new(Vec::new()) });
    STOCK.with_borrow_mut(|stock| {
        if stock.is_empty() {
            stock.extend(bytes::<512>().as_chunks().0);
        }
        stock.pop().map_or_else(id, hexadecimal)
    })
}

fn hexadecimal(bytes: [u8; 16]) -> String {
    let digits =
        bytes.map(|byte| [byte >> 4, byte & 15].map(|digit| b"0123456789abcdef"[usize::from(digit)]));
    String::from_utf8(digits.as_flattened().to_vec()).expect("digits are ASCII")
}
