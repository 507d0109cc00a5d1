//! The inputs and answers of a kernel, as plain floats.

use std::slice;

use super::Dtype;
use crate::claim::{Case, Datum};
use crate::number::Constant;

/// A scalar or a vector.
#[derive(Clone, Debug, PartialEq)]
pub enum Value<T = f64> {
    /// One number.
    Scalar(T),
    /// A vector of any length.
    Vector(Vec<T>),
}

impl<T> Value<T> {
    /// The entries, of which a scalar has one.
    pub fn entries(&self) -> &[T] {
        match self {
            Self::Scalar(value) => slice::from_ref(value),
            Self::Vector(entries) => entries,
        }
    }

    pub(super) fn entries_mut(&mut self) -> &mut [T] {
        match self {
            Self::Scalar(value) => slice::from_mut(value),
            Self::Vector(entries) => entries,
        }
    }

    /// The length of a vector; `None` for a scalar.
    pub fn dim(&self) -> Option<usize> {
        matches!(self, Self::Vector(_)).then(|| self.entries().len())
    }

    /// The value of the same shape with `f` of each entry.
    pub fn map<U>(&self, mut f: impl FnMut(&T) -> U) -> Value<U> {
        match self {
            Self::Scalar(value) => Value::Scalar(f(value)),
            Self::Vector(entries) => Value::Vector(entries.iter().map(f).collect()),
        }
    }

    pub(super) fn try_map<U>(&self, mut f: impl FnMut(&T) -> Option<U>) -> Option<Value<U>> {
        match self {
            Self::Scalar(value) => f(value).map(Value::Scalar),
            Self::Vector(entries) => entries.iter().map(f).collect::<Option<_>>().map(Value::Vector),
        }
    }
}

impl Value {
    /// The nearest floats, unless there are lists within lists, as in noise or a matrix.
    pub(super) fn of(datum: &Datum) -> Option<Self> {
        match datum {
            Datum::Number(number) => Some(Self::Scalar(number.nearest())),
            Datum::List(_) => datum.vector_length().map(|_| Self::Vector(datum.flatten(&Constant::nearest))),
        }
    }
}

impl From<&Value> for Datum {
    fn from(value: &Value) -> Self {
        match value {
            Value::Scalar(entry) => number(*entry),
            Value::Vector(entries) => Self::List(entries.iter().copied().map(number).collect()),
        }
    }
}

/// What is not finite becomes an empty list, which fits no variable.
fn number(value: f64) -> Datum {
    Constant::from_f64(value).map_or(Datum::List(Vec::new()), Datum::Number)
}

impl<Name: AsRef<str>> FromIterator<(Name, Value)> for Case {
    fn from_iter<I: IntoIterator<Item = (Name, Value)>>(bindings: I) -> Self {
        let mut case = Self::default();
        bindings.into_iter().for_each(|(name, value)| case.insert(name.as_ref(), (&value).into()));
        case
    }
}

/// The nearest numbers of the format, unless one of them is past its range.
pub(super) fn rounded(datum: &Datum, dtype: Dtype) -> Option<Datum> {
    match datum {
        Datum::Number(value) => Constant::from_f64(dtype.rounded(value.nearest())).map(Datum::Number),
        Datum::List(items) => {
            items.iter().map(|item| rounded(item, dtype)).collect::<Option<_>>().map(Datum::List)
        }
    }
}

/// Where each number stands among `values`: its value and its entry.
pub(super) fn positions(values: &[Value]) -> Vec<(usize, usize)> {
    let of = |(index, value): (usize, &Value)| (0..value.entries().len()).map(move |entry| (index, entry));
    values.iter().enumerate().flat_map(of).collect()
}

/// A copy of `values` with the numbers at these [`positions`] changed.
pub(super) fn changed(
    values: &[Value],
    positions: &[(usize, usize)],
    mut change: impl FnMut(f64) -> f64,
) -> Vec<Value> {
    let mut copy = values.to_vec();
    for &(index, entry) in positions {
        let slot = &mut copy[index].entries_mut()[entry];
        *slot = change(*slot);
    }
    copy
}

/// How many numbers a case has.
pub(super) fn size(case: &Case) -> usize {
    case.entries().map(|(name, _)| case[name].len()).sum()
}
