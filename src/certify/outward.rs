//! Bounds that are still bounds once they are printed.

use std::cmp::Ordering;

use crate::number::{Constant, Enclosure};

/// The ends of `value`, unless it is unknown or too large. They enclose it both as floats and as the short decimals
/// that text and JSON show for them.
pub(super) fn ends(value: &impl Enclosure) -> Option<(f64, f64)> {
    let (low, high) = value.bounds();
    // A float's decimal is nearer to it than to the next one, so one step outwards is always enough.
    let low = if prints_beyond(low, Ordering::Greater) { low.next_down() } else { low };
    let high = if prints_beyond(high, Ordering::Less) { high.next_up() } else { high };
    (low.is_finite() && high.is_finite()).then_some((low + 0.0, high + 0.0))
}

/// Whether a decimal that is shown for `value` may lie on this `side` of it.
fn prints_beyond(value: f64, side: Ordering) -> bool {
    [format!("{value:?}"), serde_json::Value::from(value).to_string()].iter().any(|text| {
        let shown = text.parse::<Constant>().ok().zip(Constant::from_f64(value));
        shown.is_none_or(|(shown, value)| shown.partial_cmp(&value) == Some(side))
    })
}

/// Two digits that are not below `bound`.
pub(super) fn upward(bound: f64) -> String {
    let is_above = |text: &String| text.parse().is_ok_and(|shown: f64| shown > bound);
    let mut candidates = [1.0, 1.01, 1.05, 1.1].into_iter().map(|factor| format!("{:.1e}", bound * factor));
    let shown = if bound == 0.0 || !prints_beyond(bound, Ordering::Less) { bound } else { bound.next_up() };
    candidates.find(is_above).unwrap_or_else(|| format!("{shown:?}"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::number::{Exact, Real};

    #[test]
    fn a_printed_bound_is_never_rounded_down() {
        assert_eq!([1.24e-9, 9.91, 4.96e3, 0.0].map(upward), ["1.3e-9", "1.0e1", "5.0e3", "0.0"]);
    }

    #[test]
    fn printed_ends_enclose_the_value() {
        let scales = [1.0, -1.0, 1e-310, 3e-45, 7e22, -1e300];
        for (numerator, scale) in (0..400).map(f64::from).flat_map(|n| scales.map(|scale| (n, scale))) {
            let value = Exact::from_f64(numerator) * scale / 9.0;
            let (low, high) = ends(&value).unwrap();
            let [low, high] = [low, high].map(|end| value.constant(&format!("{end:?}").parse().unwrap()));
            assert!(low.is_at_most(&value) && value.is_at_most(&high), "{value:?}");
        }
        assert_eq!(ends(&Exact::from_f64(0.375)), Some((0.375, 0.375)));
        assert_eq!(ends(&Exact::unknown()), None);
    }
}
