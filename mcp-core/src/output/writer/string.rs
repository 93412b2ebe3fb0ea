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
    if is_dense(piece) && extend_dense(out, piece) {
        return;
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

/// As [`extend_str`], without a branch for each byte. It declines a piece with one of the rare control
/// characters, whose escapes are longer than two bytes.
fn extend_dense(out: &mut Vec<u8>, piece: &str) -> bool {
    /// For each byte, the two bytes to write, and how many of them count.
    const ESCAPED: [([u8; 2], u16); 256] = {
        let (mut table, mut byte) = ([([0; 2], 0); 256], 0);
        while byte < 256 {
            table[byte] = match byte as u8 {
                special @ (b'"' | b'\\') => ([b'\\', special], 2),
                b'\n' => (*b"\\n", 2),
                b'\r' => (*b"\\r", 2),
                b'\t' => (*b"\\t", 2),
                plain => ([plain, 0], 1),
            };
            byte += 1;
        }
        table
    };

    let is_rare = |byte: u8| (byte < b' ') & (byte != b'\n') & (byte != b'\r') & (byte != b'\t');
    if piece.bytes().fold(false, |found, byte| found | is_rare(byte)) {
        return false;
    }
    out.pop();
    // A chunk's output is shorter than 256 bytes, so an index of one byte needs no bounds check.
    let mut buffer = [0; 257];
    for chunk in piece.as_bytes().chunks(120) {
        let mut end = 0_u8;
        for &byte in chunk {
            let (pair, length) = ESCAPED[usize::from(byte)];
            buffer[usize::from(end)..][..2].copy_from_slice(&pair);
            end += length as u8;
        }
        out.extend_from_slice(&buffer[..end.into()]);
    }
    out.push(b'"');
    true
}
