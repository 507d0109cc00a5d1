//! Short decimals, eight digits at a time.
//!
//! Most cells are a few digits of a length that cannot be predicted, where a general parser spends its time
//! on wrong branches. Up to 15 digits and their power of ten are exact in `f64`, so one division rounds
//! correctly.

/// The bytes that [`short_decimal`] may look at.
const WINDOW: usize = 17;

const POWERS_OF_TEN: [u32; 9] = [1, 10, 100, 1_000, 10_000, 100_000, 1_000_000, 10_000_000, 100_000_000];

/// The value of the first `length` bytes, if they are 1 to 8 digits, perhaps followed by `mark` and 1 to 8 more.
#[inline(always)]
pub(super) fn short_decimal(window: &[u8; WINDOW], length: usize, mark: u8) -> Option<f64> {
    if length >= WINDOW {
        return None;
    }
    let (whole, value) = leading_digits(window.first_chunk()?, length)?;
    if whole == length {
        return Some(f64::from(value));
    }
    let rest = length - whole - 1;
    let (decimals, fraction) = leading_digits(window[whole + 1..].first_chunk()?, rest)?;
    let scale = f64::from(POWERS_OF_TEN[decimals]);
    (window[whole] == mark && decimals == rest && whole + decimals <= 15)
        .then(|| (f64::from(value) * scale + f64::from(fraction)) / scale)
}

/// The number of leading digits, from 1 to `most`, and their value.
#[inline(always)]
fn leading_digits(bytes: &[u8; 8], most: usize) -> Option<(usize, u32)> {
    const EACH: u64 = 0x0101_0101_0101_0101;
    let digits = u64::from_le_bytes(*bytes) ^ (EACH * u64::from(b'0'));
    // A byte above 9 gets its top bit set. Its carry spoils only the bytes after it.
    let others = (digits.wrapping_add(EACH * (0x80 - 10)) | digits) & (EACH * 0x80);
    let count = (others.trailing_zeros() as usize / 8).min(most);
    let aligned = digits.checked_shl(64 - 8 * count as u32)?;
    // Join neighbours into pairs, fours and eights; the first byte is the most significant digit.
    let pairs = (aligned.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    Some((count, (fours.wrapping_mul(10_000 << 32 | 1) >> 32) as u32))
}
