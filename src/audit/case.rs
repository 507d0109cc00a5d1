//! The inputs and answers of a kernel, as plain floats.

use std::ops::Index;
use std::slice;

use serde_json::Value as Json;

use super::Dtype;
use crate::claim::{self, Datum};
use crate::geometry::Reading;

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

/// One input to a kernel: a value for each variable, by name.
///
/// Indexing gives a variable's entries, as in `case["x"]` or `case["eta"][0]`, and panics on an unknown name.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Case {
    pub(super) variables: Vec<(String, Value)>,
    /// What is neither a scalar nor a vector: `A`, `hinge` and noise. A search leaves it as it is.
    pub(super) nested: Vec<(String, Json)>,
}

impl Case {
    /// The case with the nearest numbers of the format.
    pub fn rounded(exact: &claim::Case, dtype: Dtype) -> Self {
        fn nested(datum: &Datum, dtype: Dtype) -> Json {
            match datum {
                Datum::Number(number) => json_float(dtype.rounded(number.nearest())),
                Datum::List(items) => items.iter().map(|item| nested(item, dtype)).collect(),
            }
        }
        let mut case = Self::default();
        for (name, datum) in exact.entries() {
            let number = |datum: &Datum| datum.number().map(|number| dtype.rounded(number.nearest()));
            let vector = || datum.items().iter().map(number).collect::<Option<_>>().map(Value::Vector);
            match number(datum).map(Value::Scalar).or_else(vector) {
                Some(value) => case.variables.push((name.to_owned(), value)),
                None => case.nested.push((name.to_owned(), nested(datum, dtype))),
            }
        }
        case
    }

    pub(super) fn to_exact(&self) -> Result<claim::Case, claim::Error> {
        let mut exact = claim::Case::default();
        for (name, value) in &self.variables {
            match value {
                Value::Scalar(value) => exact.set_f64(name, *value)?,
                Value::Vector(entries) => exact.set_f64s(name, entries)?,
            }
        }
        self.nested.iter().try_for_each(|(name, json)| exact.set(name, json, Reading::Nearest))?;
        Ok(exact)
    }

    /// Adds the values of `other`, which win over those here.
    pub(super) fn extend(&mut self, other: &Self) {
        fn merge<T: Clone>(own: &mut Vec<(String, T)>, others: &[(String, T)]) {
            for (name, value) in others {
                match own.iter_mut().find(|(own, _)| own == name) {
                    Some((_, slot)) => *slot = value.clone(),
                    None => own.push((name.clone(), value.clone())),
                }
            }
        }
        merge(&mut self.variables, &other.variables);
        merge(&mut self.nested, &other.nested);
    }

    /// The value of a variable.
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.variables.iter().find_map(|(own, value)| (own == name).then_some(value))
    }

    /// The length of the vectors; `None` if there are only scalars.
    pub fn dim(&self) -> Option<usize> {
        self.values().find_map(Value::dim)
    }

    /// Each name with its value, in the order of first use.
    pub(crate) fn entries(&self) -> impl Iterator<Item = (&str, Json)> {
        let variables = self.variables.iter().map(|(name, value)| (name.as_str(), serde_json::json!(value)));
        variables.chain(self.nested.iter().map(|(name, value)| (name.as_str(), value.clone())))
    }

    pub(super) fn values(&self) -> impl Iterator<Item = &Value> {
        self.variables.iter().map(|(_, value)| value)
    }

    /// A copy with each value changed by `f`, which also gets its position.
    pub(super) fn map(&self, mut f: impl FnMut(usize, &Value) -> Value) -> Self {
        let changed = |(index, (name, value)): (usize, &(String, Value))| (name.clone(), f(index, value));
        Self {
            variables: self.variables.iter().enumerate().map(changed).collect(),
            nested: self.nested.clone(),
        }
    }

    /// A copy with one entry of the value at `variable` changed by `f`.
    pub(super) fn with_entry(&self, variable: usize, entry: usize, f: impl FnOnce(f64) -> f64) -> Self {
        let mut copy = self.clone();
        let slot = &mut copy.variables[variable].1.entries_mut()[entry];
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
        let variables = bindings.into_iter().map(|(name, value)| (name.into(), value)).collect();
        Self { variables, nested: Vec::new() }
    }
}

impl Index<&str> for Case {
    type Output = [f64];

    fn index(&self, name: &str) -> &[f64] {
        self.get(name).unwrap_or_else(|| panic!("the case has no variable `{name}`")).entries()
    }
}

/// A float in JSON: always a float literal, and a string where JSON has no number.
fn json_float(value: f64) -> Json {
    serde_json::Number::from_f64(value).map_or_else(|| value.to_string().to_lowercase().into(), Into::into)
}
