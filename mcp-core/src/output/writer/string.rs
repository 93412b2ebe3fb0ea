//! JSON strings.

use json_escape_simd::escape_into;

/// The escaper reserves six times its input, so long text reaches it in pieces of this size.
pub(super) const PIECE: usize = 2048;

/// Escapes are counted in samples of this size, and the first one rules out most text.
const SAMPLE: usize = 128;

/// Appends `text` as one quoted, escaped JSON string.
#[inline]
pub(crate) fn write_str(out: &mut Vec<u8>, text: &str) {
    if text.len() < SAMPLE { escape_into(text, out) } else { write_long(out, text) }
}

fn write_long(out: &mut Vec<u8>, text: &str) {
    out.reserve(text.len());
    out.extend_from_slice(b"\"\"");
    pieces(text).for_each(|piece| extend_str(out, piece));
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
    if is_dense(piece) {
        return extend_dense(out, piece);
    }
    // The escaper always opens with a quote. Let that land on the last byte before our closing quote,
    // and put the byte back, so that nothing has to move.
    let seam = out.len() - 2;
    let covered = out[seam];
    out.truncate(seam);
    escape_into(piece, out);
    out[seam] = covered;
}

/// The SIMD escaper starts over at each escape. That loses to a plain loop from about one escape in ten
/// bytes, which source code has, and so does the text copy of small rows.
fn is_dense(piece: &str) -> bool {
    let is_escaped = |&byte: &u8| u8::from((byte == b'"') | (byte == b'\\') | (byte < b' '));
    let escapes = |sample: &[u8]| usize::from(sample.iter().map(is_escaped).sum::<u8>());
    let mut samples = piece.as_bytes().chunks_exact(SAMPLE).map(escapes).peekable();
    samples.peek().is_some_and(|first| first * 10 > SAMPLE) && samples.sum::<usize>() * 10 > piece.len()
}

/// As [`extend_str`], without a branch for each byte.
fn extend_dense(out: &mut Vec<u8>, piece: &str) {
    /// For each byte, what to write, and last how much of that counts.
    const ESCAPED: [[u8; 8]; 256] = {
        let (mut table, mut index) = ([[0; 8]; 256], 0);
        while index < 256 {
            const fn short(letter: u8) -> [u8; 8] {
                [b'\\', letter, 0, 0, 0, 0, 0, 2]
            }
            table[index] = match index as u8 {
                special @ (b'"' | b'\\') => short(special),
                control @ (8..=10 | 12 | 13) => short(b"btn fr"[control as usize - 8]),
                ..b' ' => [b'\\', b'u', b'0', b'0', b"01"[index / 16], b"0123456789abcdef"[index % 16], 0, 6],
                plain => [plain, 0, 0, 0, 0, 0, 0, 1],
            };
            index += 1;
        }
        table
    };
    /// A chunk's output is shorter than this, so an index that is taken modulo it needs no bounds check.
    const ROOM: usize = 2048;

    out.pop();
    let mut buffer = [0; ROOM + 8];
    for chunk in piece.as_bytes().chunks(ROOM / 6) {
        let mut end = 0;
        for &byte in chunk {
            let escaped = &ESCAPED[usize::from(byte)];
            buffer[end % ROOM..][..8].copy_from_slice(escaped);
            end += usize::from(escaped[7]);
        }
        out.extend_from_slice(&buffer[..end]);
    }
    out.push(b'"');
}
