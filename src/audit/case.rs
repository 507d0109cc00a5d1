//! The inputs and answers of a kernel, as plain floats.

use std::ops::Index;
use std::slice;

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
}

/// One input to a kernel: a value for each variable, by name.
///
/// Indexing gives a variable's entries, as in `case["x"]` or `case["eta"][0]`, and panics on an unknown name.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Case(pub(super) Vec<(String, Value)>);

impl Case {
    /// The value of a variable.
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.0.iter().find_map(|(own, value)| (own == name).then_some(value))
    }

    /// The length of the vectors; `None` if there are only scalars.
    pub fn dim(&self) -> Option<usize> {
        self.values().find_map(Value::dim)
    }

    pub(super) fn values(&self) -> impl Iterator<Item = &Value> {
        self.0.iter().map(|(_, value)| value)
    }

    /// A copy with each value changed by `f`, which also gets its position.
    pub(super) fn map(&self, mut f: impl FnMut(usize, &Value) -> Value) -> Self {
        Self(
            self.0.iter().enumerate().map(|(index, (name, value))| (name.clone(), f(index, value))).collect(),
        )
    }

    /// A copy with one entry of the value at `variable` changed by `f`.
    pub(super) fn with_entry(&self, variable: usize, entry: usize, f: impl FnOnce(f64) -> f64) -> Self {
        let mut copy = self.clone();
        let slot = &mut copy.0[variable].1.entries_mut()[entry];
        *slot = f(*slot);
        copy
    }

    /// The position of every number, as [`with_entry`](Self::with_entry) takes it.
    pub(super) fn positions(&self) -> Vec<(usize, usize)> {
        let of = |(variable, value): (usize, &Value)| (0..value.entries().len()).map(move |i| (variable, i));
        self.values().enumerate().flat_map(of).collect()
    }
}

impl<Name: Into<String>> FromIterator<(Name, Value)> for Case {
    fn from_iter<I: IntoIterator<Item = (Name, Value)>>(bindings: I) -> Self {
        Self(bindings.into_iter().map(|(name, value)| (name.into(), value)).collect())
    }
}

impl Index<&str> for Case {
    type Output = [f64];

    fn index(&self, name: &str) -> &[f64] {
        self.get(name).unwrap_or_else(|| panic!("the case has no variable `{name}`")).entries()
    }
}

/// A float in JSON: always a float literal, and a string where JSON has no number.
pub fn json_float(value: f64) -> serde_json::Value {
    serde_json::Number::from_f64(value).map_or_else(|| value.to_string().to_lowercase().into(), Into::into)
}

impl From<&Value> for serde_json::Value {
    fn from(value: &Value) -> Self {
        match value {
            Value::Scalar(value) => json_float(*value),
            Value::Vector(entries) => entries.iter().copied().map(json_float).collect(),
        }
    }
}

impl From<&Case> for serde_json::Value {
    fn from(case: &Case) -> Self {
        case.0.iter().map(|(name, value)| (name.as_str(), Self::from(value))).collect()
    }
}
