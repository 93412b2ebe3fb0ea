//! Reads the inside of a JSON string, a block at a time.

use super::ParseError;

/// A copy of a whole block is two instructions, where one of any other size is a call. So text is always
/// copied by the block, and what follows it overwrites the excess.
pub(super) const BLOCK: usize = 32;

/// The block at `at`. Past the end come zeros, which no string may hold, so every scan stops there.
#[inline(always)]
fn block<'a>(bytes: &'a [u8], at: usize, spare: &'a mut [u8; BLOCK]) -> &'a [u8; BLOCK] {
    #[cold]
    fn padded<'a>(rest: &[u8], spare: &'a mut [u8; BLOCK]) -> &'a [u8; BLOCK] {
        spare.fill(0);
        spare[..rest.len()].copy_from_slice(rest);
        spare
    }
    bytes[at..].first_chunk().unwrap_or_else(|| padded(&bytes[at..], spare))
}

/// A bit for each quote, backslash and control character. This form compiles to vector instructions.
#[inline(always)]
fn stops(block: &[u8; BLOCK]) -> u64 {
    let mut flags = [0; BLOCK];
    for (flag, &byte) in flags.iter_mut().zip(block) {
        *flag = u8::from((byte == b'"') | (byte == b'\\') | (byte < b' '));
    }
    // The product has the low bit of each of eight bytes in its top byte.
    let gather = |eight: &[u8; 8]| u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    flags.as_chunks().0.iter().rfold(0, |stops, eight| stops << 8 | gather(eight))
}

/// Where the text that needs no unescaping ends. Most strings are keys, for which a word at a time is quicker.
#[inline(always)]
pub(super) fn plain_end(bytes: &[u8], mut at: usize) -> usize {
    let each = |byte| u64::from_le_bytes([byte; 8]);
    for word in bytes[at..].as_chunks().0.iter().take(6).copied().map(u64::from_le_bytes) {
        // A byte that is below what is taken from it gains its top bit. Its borrow only affects later bytes.
        let below = |word: u64, least| word.wrapping_sub(each(least));
        let found = below(word, b' ') | below(word ^ each(b'"'), 1) | below(word ^ each(b'\\'), 1);
        match found & !word & each(0x80) {
            0 => at += 8,
            found => return at + found.trailing_zeros() as usize / 8,
        }
    }
    long_plain_end(bytes, at)
}

#[inline(never)]
fn long_plain_end(bytes: &[u8], mut at: usize) -> usize {
    loop {
        match stops(block(bytes, at, &mut [0; BLOCK])) {
            0 => at += BLOCK,
            stops => return at + stops.trailing_zeros() as usize,
        }
    }
}

/// Reads from `at` to the closing quote. Tells where the string ends, and how much of `out` its text takes.
/// `out` must be a block longer than what is left of `bytes`.
pub(super) fn unescape(bytes: &[u8], mut at: usize, out: &mut [u8]) -> Result<(usize, usize), ParseError> {
    let (mut end, spare) = (0, &mut [0; BLOCK]);
    'blocks: loop {
        let (start, mut stops) = (at, stops(block(bytes, at, spare)));
        while stops != 0 {
            let stop = start + stops.trailing_zeros() as usize;
            out[end..][..BLOCK].copy_from_slice(block(bytes, at, spare));
            end += stop - at;
            match bytes[stop..] {
                [b'\\', letter, ..] if SHORT[usize::from(letter)] != 0 => {
                    out[end] = SHORT[usize::from(letter)]
                }
                [b'\\', b'u', ..] => {
                    (at, end) = unescape_units(bytes, stop, out, end)?;
                    continue 'blocks;
                }
                [b'"', ..] => return Ok((stop + 1, end)),
                [b'\\', ..] => return Err(ParseError::Expected("a valid escape", stop)),
                [_, ..] => return Err(ParseError::Expected("an escape for a control character", stop)),
                [] => return Err(ParseError::Expected("a closing quote", stop)),
            }
            (at, end) = (stop + 2, end + 1);
            // The escaped letter is no stop either.
            stops &= !((stops & stops.wrapping_neg()) * 0b11);
        }
        let rest = (start + BLOCK).saturating_sub(at);
        out[end..][..BLOCK].copy_from_slice(block(bytes, at, spare));
        (at, end) = (at + rest, end + rest);
    }
}

/// A run of `\uXXXX` and spaces, which is how Python sends any text that is not ASCII.
#[inline(always)]
fn unescape_units(
    bytes: &[u8],
    start: usize,
    out: &mut [u8],
    mut end: usize,
) -> Result<(usize, usize), ParseError> {
    let mut rest = &bytes[start..];
    let at = |rest: &[u8]| bytes.len() - rest.len();
    loop {
        let (code, after) = match (unit(rest), rest) {
            (Some((high @ 0xD800..0xDC00, after)), _) => match unit(after) {
                Some((low @ 0xDC00..0xE000, after)) => {
                    (0x10000 + ((high - 0xD800) << 10) + (low - 0xDC00), after)
                }
                _ => (high, after),
            },
            (Some(unit), _) => unit,
            (None, [b' ', after @ ..]) => (b' '.into(), after),
            (None, [b'\\', b'u', digits @ ..]) => {
                return Err(ParseError::Expected("four hexadecimal digits", at(digits)));
            }
            (None, _) => return Ok((at(rest), end)),
        };
        let Some(character) = char::from_u32(code) else {
            return Err(ParseError::Expected("both halves of a surrogate pair", at(rest)));
        };
        end += character.encode_utf8(&mut out[end..][..4]).len();
        rest = after;
    }
}

/// The `\uXXXX` that `bytes` start with, and what follows it.
#[inline(always)]
fn unit(bytes: &[u8]) -> Option<(u32, &[u8])> {
    let ([b'\\', b'u', digits @ ..], after) = bytes.split_first_chunk::<6>()? else { return None };
    let unit = digits.iter().fold(0, |unit, digit| unit << 4 | i32::from(HEX[usize::from(*digit)]));
    Some((unit.try_into().ok()?, after))
}

/// What the letter after a backslash stands for, or zero.
const SHORT: [u8; 256] = {
    let (letters, meanings) = (br#""\/bfnrt"#, b"\"\\/\x08\x0c\n\r\t");
    let (mut table, mut n) = ([0; 256], 0);
    while n < letters.len() {
        table[letters[n] as usize] = meanings[n];
        n += 1;
    }
    table
};

/// The value of each hexadecimal digit. Any other byte makes its whole unit negative.
const HEX: [i8; 256] = {
    let (mut table, mut byte) = ([-1; 256], 0);
    while byte < 256 {
        if let Some(value) = (byte as u8 as char).to_digit(16) {
            table[byte] = value as i8;
        }
        byte += 1;
    }
    table
};
