//! Cases: exact values by name, and their JSON form. What a name has to be is up to a claim.

use std::ops::Index;
use std::sync::OnceLock;

use indexmap::IndexMap;
use serde::{Serialize, Serializer};
use serde_json::Value as Json;
use serde_json::value::RawValue;

use super::ClaimError;
use crate::geometry::Reading;
use crate::number::Constant;

/// No value has lists within more lists than this.
const MAX_NESTING: usize = 4;

/// Exact values, by name: variables, integers, tables of functions, the parts of F, and `ell`, `mu` and `d`.
///
/// It serialises with every number as an exact string. Indexing gives a name's numbers as the nearest floats, as in
/// `case["x"]` or `case["eta"][0]`, and panics if the name has no value.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Case(IndexMap<String, Binding>);

#[derive(Clone, Debug)]
struct Binding {
    datum: Datum,
    /// Filled in when the case is first indexed.
    floats: OnceLock<Vec<f64>>,
}

impl PartialEq for Binding {
    fn eq(&self, other: &Self) -> bool {
        self.datum == other.datum
    }
}

/// A number or nested lists of numbers.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Datum {
    Number(Constant),
    List(Vec<Datum>),
}

impl Case {
    /// Reads the text of a JSON object. `reading` says what a JSON number means; a string is always exact.
    pub fn parse(text: &str, reading: Reading) -> Result<Self, ClaimError> {
        let entries: IndexMap<String, &RawValue> =
            serde_json::from_str(text).map_err(ClaimError::NotACase)?;
        let mut case = Self::default();
        for (name, value) in entries {
            case.insert(&name, Datum::parse(&name, value.get(), reading, 0)?);
        }
        Ok(case)
    }

    /// Reads a JSON object. Read exactly, an `f64` in it is its shortest decimal.
    pub fn from_json(json: &Json, reading: Reading) -> Result<Self, ClaimError> {
        Self::parse(&json.to_string(), reading)
    }

    /// Reads assignments of the form `NAME=JSON`. A later one replaces an earlier one.
    pub fn from_assignments(assignments: &[String], reading: Reading) -> Result<Self, ClaimError> {
        let mut case = Self::default();
        for assignment in assignments {
            let (name, text) =
                assignment.split_once('=').ok_or_else(|| ClaimError::NotAnAssignment(assignment.clone()))?;
            // A shell has usually eaten the quotes of a lone "1/3".
            let datum = match (serde_json::from_str::<&RawValue>(text), text.parse()) {
                (Ok(value), _) => Datum::parse(name.trim(), value.get(), reading, 0)?,
                (Err(_), Ok(value)) => Datum::Number(value),
                (Err(source), Err(_)) => return Err(ClaimError::Json { text: text.to_owned(), source }),
            };
            case.insert(name, datum);
        }
        Ok(case)
    }

    /// Binds `name` to a number, or to lists of them.
    pub fn set(&mut self, name: &str, value: &Json, reading: Reading) -> Result<(), ClaimError> {
        self.insert(name, Datum::parse(name, &value.to_string(), reading, 0)?);
        Ok(())
    }

    /// Binds a scalar to exactly `value`.
    pub fn set_scalar(&mut self, name: &str, value: impl Into<Constant>) -> Result<(), ClaimError> {
        self.insert(name, Datum::Number(value.into()));
        Ok(())
    }

    /// Binds a scalar to exactly the `f64` `value`.
    pub fn set_f64(&mut self, name: &str, value: f64) -> Result<(), ClaimError> {
        self.insert(name, Datum::from_f64(name, value)?);
        Ok(())
    }

    /// Binds a vector to exactly the `f64` `values`.
    pub fn set_f64s(&mut self, name: &str, values: &[f64]) -> Result<(), ClaimError> {
        let mut entries = Vec::with_capacity(values.len());
        for &value in values {
            entries.push(Datum::from_f64(name, value)?);
        }
        self.insert(name, Datum::List(entries));
        Ok(())
    }

    /// Adds the values of `other`, which win over those here.
    pub fn extend(&mut self, other: &Self) {
        self.0.extend(other.0.clone());
    }

    /// Whether `name` has a value.
    pub fn binds(&self, name: &str) -> bool {
        self.get(name).is_some()
    }

    /// The numbers of `name`, in the order in which JSON writes them.
    pub fn numbers(&self, name: &str) -> Option<Vec<&Constant>> {
        let mut numbers = Vec::new();
        self.get(name)?.collect_numbers(&mut numbers);
        Some(numbers)
    }

    /// The JSON object, with every number as an exact string.
    pub fn to_json(&self) -> Json {
        self.entries().map(|(name, datum)| (name, datum.to_json())).collect()
    }

    /// The entries, in the order in which they were first bound.
    pub(crate) fn entries(&self) -> impl ExactSizeIterator<Item = (&str, &Datum)> {
        self.0.iter().map(|(name, binding)| (name.as_str(), &binding.datum))
    }

    pub(crate) fn get(&self, name: &str) -> Option<&Datum> {
        // Most cases are so small that comparing with each name is quicker than hashing one.
        if self.0.len() <= 8 {
            return self.entries().find(|(own, _)| *own == name).map(|(_, datum)| datum);
        }
        self.0.get(name).map(|binding| &binding.datum)
    }

    /// Blanks in the name do not count, so that `a(1, 2)` is `a(1,2)`.
    pub(crate) fn insert(&mut self, name: &str, datum: Datum) {
        self.0.insert(name.split_whitespace().collect(), Binding { datum, floats: OnceLock::new() });
    }
}

impl Index<&str> for Case {
    type Output = [f64];

    fn index(&self, name: &str) -> &[f64] {
        let binding = self.0.get(name).unwrap_or_else(|| panic!("the case has no value for `{name}`"));
        binding.floats.get_or_init(|| binding.datum.flatten(&Constant::nearest))
    }
}

/// The sequence and the indices of a member such as `a(1,2)`. Any other name has no indices.
pub(crate) fn split_member(name: &str) -> (&str, Vec<i64>) {
    let (sequence, indices) = name.split_once('(').unwrap_or((name, ""));
    (sequence, indices.split([',', ')']).filter_map(|index| index.trim().parse().ok()).collect())
}

impl Serialize for Case {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.entries().map(|(name, datum)| (name, datum.to_json())))
    }
}

impl Datum {
    /// `json` is valid JSON, whose numbers still have all their digits.
    fn parse(name: &str, json: &str, reading: Reading, depth: usize) -> Result<Self, ClaimError> {
        let exactly = |text: &str| {
            text.parse()
                .map(Self::Number)
                .map_err(|source| ClaimError::Number { name: name.to_owned(), source })
        };
        let invalid = |source| ClaimError::Json { text: json.to_owned(), source };
        match json.as_bytes()[0] {
            b'[' if depth < MAX_NESTING => {
                let items: Vec<&RawValue> = serde_json::from_str(json).map_err(invalid)?;
                let items = items.iter().map(|item| Self::parse(name, item.get(), reading, depth + 1));
                items.collect::<Result<_, _>>().map(Self::List)
            }
            b'"' => exactly(&serde_json::from_str::<String>(json).map_err(invalid)?),
            b'-' | b'0'..=b'9' if reading == Reading::Exact => exactly(json),
            b'-' | b'0'..=b'9' => Self::from_f64(name, json.parse().unwrap_or(f64::NAN)),
            _ => Err(ClaimError::form(name, "made of numbers")),
        }
    }

    fn from_f64(name: &str, value: f64) -> Result<Self, ClaimError> {
        Constant::from_f64(value)
            .map(Self::Number)
            .ok_or_else(|| ClaimError::form(name, "in floating-point range"))
    }

    pub(crate) fn to_json(&self) -> Json {
        match self {
            Self::Number(value) => value.to_string().into(),
            Self::List(items) => items.iter().map(Self::to_json).collect(),
        }
    }

    pub(crate) fn number(&self) -> Option<&Constant> {
        if let Self::Number(value) = self { Some(value) } else { None }
    }

    pub(crate) fn items(&self) -> &[Self] {
        if let Self::List(items) = self { items } else { &[] }
    }

    /// Its length, if it is a list of numbers that is not empty.
    pub(crate) fn vector_length(&self) -> Option<usize> {
        let items = self.items();
        (!items.is_empty() && items.iter().all(|item| item.number().is_some())).then_some(items.len())
    }

    /// Each number within, converted.
    pub(crate) fn flatten<R>(&self, convert: &impl Fn(&Constant) -> R) -> Vec<R> {
        match self {
            Self::Number(value) => vec![convert(value)],
            Self::List(items) if self.vector_length().is_some() => {
                items.iter().filter_map(Self::number).map(convert).collect()
            }
            Self::List(items) => items.iter().flat_map(|item| item.flatten(convert)).collect(),
        }
    }

    fn collect_numbers<'a>(&'a self, numbers: &mut Vec<&'a Constant>) {
        numbers.extend(self.number());
        self.items().iter().for_each(|item| item.collect_numbers(numbers));
    }
}
