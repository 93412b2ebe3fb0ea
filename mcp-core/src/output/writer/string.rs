//! JSON strings.

use json_escape_simd::escape_into;

/// The escaper reserves six times its input, so long text reaches it in pieces of this size.
pub(super) const PIECE: usize = 2048;

/// Appends `text` as one quoted, escaped JSON string.
#[inline]
pub(crate) fn write_str(out: &mut Vec<u8>, text: &str) {
    if text.len() <= PIECE {
        escape_into(text, out);
    } else {
        out.reserve(text.len());
        out.extend_from_slice(b"\"\"");
        pieces(text).for_each(|piece| extend_str(out, piece));
    }
}

/// Cuts `text` at character boundaries into pieces that suit [`extend_str`].
pub(super) fn pieces(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let (piece, rest) = (1..=text.len().min(PIECE)).rev().find_map(|end| text.split_at_checked(end))?;
        text = rest;
        Some(piece)
    })
}

/// Adds `piece` to the finished JSON string that `out` ends with.
pub(super) fn extend_str(out: &mut Vec<u8>, piece: &str) {
    // The escaper always opens with a quote. Let that land on the last byte before our closing quote,
    // and put the byte back, so that nothing has to move.
    let seam = out.len() - 2;
    let covered = out[seam];
    out.truncate(seam);
    escape_into(piece, out);
    out[seam] = covered;
}
