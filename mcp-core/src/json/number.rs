//! Reads a JSON number. A float is the nearest to its digits.

use std::sync::LazyLock;

use super::{Json, ParseError};

/// Whether the host has turned on serde_json's `arbitrary_precision`, and so has types that take any digits.
pub(super) static KEEPS_DIGITS: LazyLock<bool> =
    LazyLock::new(|| serde_json::Number::from_i128(i128::MAX).is_some());

/// The number at `start`, and where it ends.
#[inline(always)]
pub(super) fn read(text: &str, start: usize) -> Result<(Json<'static>, usize), ParseError> {
    let bytes = text.as_bytes();
    let negative = bytes[start] == b'-';
    let first = start + usize::from(negative);
    let (mut value, point) = digits(bytes, first, 0)?;
    if bytes[first] == b'0' && point > first + 1 {
        return Err(ParseError::Expected("a number without a leading zero", start));
    }
    let (mut end, mut decimals) = (point, 0);
    if bytes.get(point) == Some(&b'.') {
        (value, end) = digits(bytes, point + 1, value)?;
        decimals = end - point - 1;
    }
    let count = point - first - usize::from(bytes[first] == b'0') + decimals;
    if let Some(b'e' | b'E') = bytes.get(end) {
        let signed = matches!(bytes.get(end + 1), Some(b'+' | b'-'));
        (_, end) = digits(bytes, end + 1 + usize::from(signed), 0)?;
    } else if decimals == 0 && count <= 18 && !(negative && value == 0) {
        return Ok((Json::Integer(if negative { -i128::from(value) } else { value.into() }), end));
    } else if decimals > 0 && count <= 19 && (count <= f64::DIGITS as usize || !*KEEPS_DIGITS) {
        let magnitude = quotient(value, POWERS_OF_TEN[decimals]);
        return Ok((Json::Float(if negative { -magnitude } else { magnitude }, None), end));
    }
    let number =
        unusual(&text[start..end]).ok_or(ParseError::Expected("a number in the range of a float", start));
    Ok((number?, end))
}

/// Appends one digit or more to `value`, which is right for up to 19 in all, and tells where they end.
#[inline(always)]
fn digits(bytes: &[u8], start: usize, mut value: u64) -> Result<(u64, usize), ParseError> {
    let mut at = start;
    while let Some(four) =
        bytes[at..].first_chunk().map(|four: &[u8; 4]| four.map(|byte| byte.wrapping_sub(b'0')))
        && four.iter().all(|digit| *digit < 10)
    {
        let four = four.iter().fold(0, |four, digit| four * 10 + u64::from(*digit));
        (value, at) = (value.wrapping_mul(10_000).wrapping_add(four), at + 4);
    }
    while let Some(digit @ b'0'..=b'9') = bytes.get(at) {
        (value, at) = (value.wrapping_mul(10).wrapping_add((digit - b'0').into()), at + 1);
    }
    if at > start { Ok((value, at)) } else { Err(ParseError::Expected("a digit", start)) }
}

const POWERS_OF_TEN: [u64; 20] = {
    let (mut powers, mut n) = ([1; 20], 1);
    while n < powers.len() {
        powers[n] = powers[n - 1] * 10;
        n += 1;
    }
    powers
};

/// The float that is nearest to `dividend / divisor`.
#[inline(always)]
fn quotient(dividend: u64, divisor: u64) -> f64 {
    // Any power of ten here is exact as a float, and so is a dividend this small.
    if dividend < 1 << f64::MANTISSA_DIGITS {
        return dividend as f64 / divisor as f64;
    }
    // The integer quotient has over 61 bits. Its last stands for any remainder, so that it rounds rightly.
    let shift = 62 + dividend.leading_zeros() - divisor.leading_zeros();
    let (dividend, divisor) = (u128::from(dividend) << shift, u128::from(divisor));
    let whole = dividend / divisor;
    let scale = f64::from_bits(u64::from(1023 - shift) << 52);
    (whole as i64 | i64::from(whole * divisor != dividend)) as f64 * scale
}

/// A number with an exponent or very many digits, as exact as the host's `Value` can hold it.
fn unusual(digits: &str) -> Option<Json<'static>> {
    if let Ok(integer) = digits.parse()
        && integer != 0
        && serde_json::Number::from_i128(integer).is_some()
    {
        return Some(Json::Integer(integer));
    }
    let float = digits.parse().ok().filter(|float: &f64| float.is_finite())?;
    let lossless = || {
        let padded = digits.contains('.') && !digits.contains(['e', 'E']);
        let significant = if padded { digits.trim_end_matches('0') } else { digits };
        significant.len() <= f64::DIGITS as usize || float.to_string() == significant
    };
    Some(Json::Float(float, (*KEEPS_DIGITS && !lossless()).then(|| digits.into())))
}
