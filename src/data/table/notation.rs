//! Numbers as spreadsheets write them: `1,234.5`, `1.234,5`, `−2`, `(2)`, `$3`, `1.5%`.

use super::Separator;
use super::digits::short_decimal;
use crate::data::Fault;
use crate::data::error::excerpt;

/// The mark before the decimals.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Decimal {
    /// 1,234.5
    Point,
    /// 1.234,5
    Comma,
}

impl Decimal {
    fn other(self) -> Self {
        if self == Self::Point { Self::Comma } else { Self::Point }
    }

    fn mark(self) -> char {
        if self == Self::Point { '.' } else { ',' }
    }

    /// Whether the other mark stands in `cell`, where it can only separate thousands.
    fn sees_thousands(self, cell: &[u8]) -> bool {
        cell.contains(&(self.other().mark() as u8))
    }

    /// The value of a cell with this decimal mark, if it has one.
    fn parse(self, cell: &[u8]) -> Option<f64> {
        let is_ornament = |c: char| c.is_whitespace() || "$€£¥₹".contains(c);
        let text = str::from_utf8(cell).ok()?.trim_matches(is_ornament);
        let bracketed = text.strip_prefix('(').and_then(|text| text.strip_suffix(')'));
        let (sign, text) = match bracketed.or_else(|| text.strip_prefix(['-', '−'])) {
            Some(magnitude) => (-1.0, magnitude),
            None => (1.0, text.strip_prefix('+').unwrap_or(text)),
        };
        // As an exponent, a percentage is rounded once only.
        let (text, percent) = text.strip_suffix('%').map_or((text, ""), |text| (text, "e-2"));
        let text = text.trim_matches(is_ornament);
        if !text.starts_with(|c: char| c.is_ascii_digit() || c == self.mark()) {
            return None;
        }
        let (whole, rest) = text.split_at(text.find([self.mark(), 'e', 'E']).unwrap_or(text.len()));
        if rest.contains(self.other().mark()) {
            return None;
        }
        let plain = self.ungrouped(whole)? + &rest.replace(self.mark(), ".").replace('−', "-") + percent;
        Some(sign * fast_float2::parse::<f64, _>(plain).ok()?)
    }

    /// The digits of a whole number, if any separators in it stand between thousands.
    fn ungrouped(self, whole: &str) -> Option<String> {
        let Some(separator) = whole.chars().find(|c| !c.is_ascii_digit()) else {
            return Some(whole.to_owned());
        };
        let mut groups = whole.split(separator);
        let is_valid = (separator == self.other().mark() || " \u{a0}\u{202f}'’".contains(separator))
            && groups.next().is_some_and(|first| (1..=3).contains(&first.len()) && !first.starts_with('0'))
            && groups.all(|group| group.len() == 3);
        is_valid.then(|| whole.replace(separator, ""))
    }
}

/// How one file writes its numbers.
#[derive(Clone, Copy, Debug)]
pub(super) struct Notation {
    decimal: Decimal,
    /// Whether the other mark is known to separate thousands, so that `1.234` or `1,234` is not in doubt.
    thousands: bool,
}

impl Notation {
    /// The notation that the user states.
    pub fn given(decimal: Decimal) -> Self {
        Self { decimal, thousands: true }
    }

    /// The notation shown by most of the `cells` that have only one reading, or else the usual one for the
    /// table's separator.
    pub fn infer<'a>(cells: impl Iterator<Item = &'a [u8]> + Clone, separator: Separator) -> Self {
        let marked = cells.filter(|cell| cell.iter().any(|byte| b".,".contains(byte))).take(256);
        let proofs = |decimal: Decimal| {
            marked
                .clone()
                .filter(move |cell| decimal.parse(cell).is_some() && decimal.other().parse(cell).is_none())
        };
        let usual = if separator == Separator::Semicolon { Decimal::Comma } else { Decimal::Point };
        let decimal =
            if proofs(usual.other()).count() > proofs(usual).count() { usual.other() } else { usual };
        let is_english = separator == Separator::Comma && decimal == Decimal::Point;
        Self { decimal, thousands: proofs(decimal).any(|cell| is_english || decimal.sees_thousands(cell)) }
    }

    /// The mark before the decimals.
    pub fn mark(self) -> char {
        self.decimal.mark()
    }

    /// [`plain`](Self::plain) on the first `length` bytes of a padded `window`, at full speed.
    #[inline(always)]
    pub fn plain_in(self, window: &[u8], length: usize) -> Option<f64> {
        // No branch on the sign, which is as good as random.
        let minus = usize::from(*window.first()? == b'-');
        let (window, length) = (&window[minus..], length.checked_sub(minus)?);
        let magnitude = match short_decimal(window.first_chunk()?, length, self.decimal.mark() as u8) {
            Some(magnitude) => magnitude,
            None if window[0].is_ascii_digit() => self.plain(&window[..length])?,
            None => return None,
        };
        Some(f64::from_bits(magnitude.to_bits() | (minus as u64) << 63))
    }

    /// The value of a cell that holds a finite number and nothing else, as nearly all do.
    #[inline(always)]
    fn plain(self, cell: &[u8]) -> Option<f64> {
        if self.decimal == Decimal::Point {
            return finite(cell);
        }
        let mut buffer = [0; 32];
        let swapped = buffer.get_mut(..cell.len())?;
        for (to, &byte) in swapped.iter_mut().zip(cell) {
            *to = match byte {
                b',' => b'.',
                b'.' => b',',
                _ => byte,
            };
        }
        finite(swapped)
    }

    /// The finite value of any cell.
    pub fn read(self, cell: &[u8]) -> Result<f64, Fault> {
        if let Some(value) = self.plain(cell).or_else(|| truth(cell)) {
            return Ok(value);
        }
        match (self.decimal.parse(cell), self.decimal.other().parse(cell)) {
            (Some(value), _) if !value.is_finite() => Err(Fault::NotFinite(excerpt(cell))),
            (Some(_), Some(_)) if !self.thousands && self.decimal.sees_thousands(cell) => {
                Err(Fault::DecimalOrThousands(excerpt(cell)))
            }
            (Some(value), _) => Ok(value),
            (None, Some(_)) => Err(Fault::OtherDecimal(excerpt(cell))),
            (None, None) => Err(not_a_number(cell)),
        }
    }
}

/// The value of a finite number written as a program writes it.
#[inline(always)]
pub(in crate::data) fn finite(text: &[u8]) -> Option<f64> {
    fast_float2::parse(text).ok().filter(|value: &f64| value.is_finite())
}

/// 1 for `True` and 0 for `False`, in any letter case.
pub(in crate::data) fn truth(cell: &[u8]) -> Option<f64> {
    [("false", 0.0), ("true", 1.0)]
        .iter()
        .find(|(word, _)| cell.eq_ignore_ascii_case(word.as_bytes()))
        .map(|pair| pair.1)
}

/// Whether a cell is a number in any notation.
pub(in crate::data) fn is_number(cell: &[u8]) -> bool {
    finite(cell).is_some() || [Decimal::Point, Decimal::Comma].iter().any(|d| d.parse(cell).is_some())
}

/// The value of a cell of digits alone.
pub(in crate::data) fn whole_number(cell: &[u8]) -> Option<u64> {
    cell.first().filter(|first| first.is_ascii_digit()).and_then(|_| str::from_utf8(cell).ok()?.parse().ok())
}

/// The fault of a cell that stands for no value: empty, `NaN`, `inf`, `n/a` or a spreadsheet's error.
pub(in crate::data) fn absence(cell: &[u8]) -> Option<Fault> {
    const MARKS: [&str; 13] = [
        "nan", "-nan", "na", ".", "n/a", "<na>", "null", "?", "#n/a", "#div/0!", "#value!", "#ref!", "#num!",
    ];
    if cell.is_empty() {
        Some(Fault::Missing)
    } else if MARKS.iter().any(|mark| cell.eq_ignore_ascii_case(mark.as_bytes())) {
        Some(Fault::MissingMark(excerpt(cell)))
    } else {
        fast_float2::parse::<f64, _>(cell)
            .ok()
            .filter(|v| !v.is_finite())
            .map(|_| Fault::NotFinite(excerpt(cell)))
    }
}

/// Whether a cell is empty, or marks a missing value.
pub(in crate::data) fn is_missing(cell: &[u8]) -> bool {
    matches!(absence(cell), Some(Fault::Missing | Fault::MissingMark(_)))
}

/// Why `text` has no finite value.
pub(in crate::data) fn not_a_number(text: &[u8]) -> Fault {
    absence(text).unwrap_or_else(|| Fault::NotANumber(excerpt(text)))
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::Decimal::{Comma, Point};
    use super::Notation;

    #[test]
    fn the_fast_path_agrees_with_the_standard_library() {
        const BYTES: &[u8] = b"012345678901234567890123456789012345678999990000....--/:e\xb5";
        let (mut random, mut answered) = (rand::rngs::Xoshiro256PlusPlus::seed_from_u64(1), 0);
        for _ in 0..300_000 {
            let window: [u8; 48] = std::array::from_fn(|_| BYTES[random.random_range(0..BYTES.len())]);
            let text = &window[..random.random_range(0..22)];
            let Some(value) = Notation::given(Point).plain_in(&window, text.len()) else { continue };
            let expected = str::from_utf8(text).unwrap().parse().map(f64::to_bits);
            assert_eq!(Ok(value.to_bits()), expected, "{}", text.escape_ascii());
            answered += 1;
        }
        assert!(answered > 50_000);
    }

    #[test]
    fn spreadsheet_spellings_have_their_values() {
        for (decimal, text, value) in [
            (Point, "1,234,567.5", 1_234_567.5),
            (Point, "-$1,200", -1200.0),
            (Point, "(45.5)", -45.5),
            (Point, "−1e−3", -1e-3),
            (Point, "0.07%", 0.0007),
            (Point, "1'234.5", 1234.5),
            (Comma, "1.234,5 €", 1234.5),
            (Comma, "1\u{a0}234,5", 1234.5),
            (Comma, "1,5E+03", 1500.0),
            (Comma, "-1,5 %", -0.015),
        ] {
            assert_eq!(decimal.parse(text.as_bytes()), Some(value), "{text}");
        }
    }

    #[test]
    fn near_misses_have_none() {
        for text in
            ["1,23", "0,123", "1234,567", "1,234 567", "1 2", "--1", "(-1)", "1-", "1.2.3", "1.5,5", ".", "$"]
        {
            assert_eq!(Point.parse(text.as_bytes()), None, "{text}");
        }
    }
}
