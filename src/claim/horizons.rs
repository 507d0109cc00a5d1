//! The values of a claim's declared integers. A *horizon* gives each of them one value.

use std::ops::RangeInclusive;

use super::{Case, ClaimError, Datum};

type Integer = (String, RangeInclusive<i64>);

/// A range for each declared integer, none of them empty. Without integers there is one horizon, the empty one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Horizons(pub Vec<Integer>);

impl Horizons {
    /// The declared ranges, narrowed to the values that `set` gives.
    pub(super) fn new(declared: &[Integer], set: &Case) -> Result<Self, ClaimError> {
        let narrowed = |integer: &Integer| {
            let fixed = set.get(&integer.0).map(|datum| value(integer, datum)).transpose()?;
            Ok((integer.0.clone(), fixed.map_or(integer.1.clone(), |value| value..=value)))
        };
        declared.iter().map(narrowed).collect::<Result<_, _>>().map(Self)
    }

    /// The horizon of a case.
    pub(super) fn given(declared: &[Integer], case: &Case) -> Result<Vec<i64>, ClaimError> {
        let given = |integer: &Integer| {
            value(integer, case.get(&integer.0).ok_or_else(|| ClaimError::Unbound(integer.0.clone()))?)
        };
        declared.iter().map(given).collect()
    }

    pub(crate) fn first(&self) -> Vec<i64> {
        self.0.iter().map(|(_, range)| *range.start()).collect()
    }

    pub(crate) fn last(&self) -> Vec<i64> {
        self.0.iter().map(|(_, range)| *range.end()).collect()
    }

    /// How many there are, or `u64::MAX`.
    pub(crate) fn count(&self) -> u64 {
        self.0
            .iter()
            .fold(1, |count, (_, range)| count.saturating_mul(range.end().abs_diff(*range.start()) + 1))
    }

    /// Each of them, with the last integer changing the fastest.
    pub(crate) fn all(&self) -> impl Iterator<Item = Vec<i64>> {
        std::iter::successors(Some(self.first()), |horizon| {
            let place = self.0.iter().zip(horizon).rposition(|((_, range), value)| value < range.end())?;
            Some([&horizon[..place], &[horizon[place] + 1], &self.first()[place + 1..]].concat())
        })
    }
}

fn value((name, range): &Integer, datum: &Datum) -> Result<i64, ClaimError> {
    let whole = datum.number().filter(|value| value.exact().is_integer()).map(|value| value.nearest() as i64);
    let expected = || ClaimError::form(name, &format!("an integer in {}..{}", range.start(), range.end()));
    whole.filter(|value| range.contains(value)).ok_or_else(expected)
}
