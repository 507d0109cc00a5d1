//! Cases: exact values for the variables and the objective, and their JSON form.

use std::collections::BTreeMap;

use serde_json::Value as Json;

use super::language::nearest;
use super::{Error, Kind};
use crate::geometry::Reading;
use crate::number::Constant;

/// What a case binds besides variables.
const OTHER_NAMES: [&str; 7] = ["A", "b", "c", "hinge", "ell", "mu", "d"];

/// The names that make up the objective.
pub(crate) const OBJECTIVE_NAMES: [&str; 4] = ["A", "b", "c", "hinge"];

/// Exact values, by name: variables, the objective's `A`, `b`, `c` and `hinge`, and `ell`, `mu` and `d`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Case(BTreeMap<String, Datum>);

/// A number or nested lists of numbers.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Datum {
    Number(Constant),
    List(Vec<Datum>),
}

impl Case {
    /// Reads a JSON object. `reading` says what a JSON number means; a string is always exact.
    pub fn from_json(json: &Json, reading: Reading) -> Result<Self, Error> {
        let mut case = Self::default();
        for (name, value) in json.as_object().ok_or(Error::NotACase)? {
            case.set(name, value, reading)?;
        }
        Ok(case)
    }

    /// Reads assignments of the form `NAME=JSON`. A later one replaces an earlier one.
    pub fn from_assignments(assignments: &[String], reading: Reading) -> Result<Self, Error> {
        let mut case = Self::default();
        for assignment in assignments {
            let (name, text) =
                assignment.split_once('=').ok_or_else(|| Error::NotAnAssignment(assignment.clone()))?;
            // A shell has usually eaten the quotes of a lone "1/3".
            let json = match serde_json::from_str(text) {
                Err(_) if text.parse::<Constant>().is_ok() => Json::from(text),
                other => other.map_err(|source| Error::Json { text: text.to_owned(), source })?,
            };
            case.set(name.trim(), &json, reading)?;
        }
        Ok(case)
    }

    /// Binds `name` to a JSON value of the form that the name needs.
    pub fn set(&mut self, name: &str, value: &Json, reading: Reading) -> Result<(), Error> {
        self.set_checked(name, Datum::from_json(name, value, reading)?)
    }

    /// Binds a scalar to exactly `value`.
    pub fn set_scalar(&mut self, name: &str, value: impl Into<Constant>) -> Result<(), Error> {
        self.set_checked(name, Datum::Number(value.into()))
    }

    /// Binds a scalar to exactly the `f64` `value`.
    pub fn set_f64(&mut self, name: &str, value: f64) -> Result<(), Error> {
        self.set_checked(name, Datum::from_f64(name, value)?)
    }

    /// Binds a vector to exactly the `f64` `values`.
    pub fn set_f64s(&mut self, name: &str, values: &[f64]) -> Result<(), Error> {
        let entries = values.iter().map(|&value| Datum::from_f64(name, value));
        self.set_checked(name, Datum::List(entries.collect::<Result<_, _>>()?))
    }

    /// Adds the values of `other`, which win over those here.
    pub fn extend(&mut self, other: &Self) {
        self.0.extend(other.0.clone());
    }

    /// Whether `name` has a value.
    pub fn binds(&self, name: &str) -> bool {
        self.0.contains_key(name)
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

    /// The entries as a reader expects them: variables by kind, then the objective.
    pub(crate) fn entries(&self) -> impl Iterator<Item = (&str, &Datum)> {
        let mut entries: Vec<_> = self.0.iter().map(|(name, datum)| (name.as_str(), datum)).collect();
        entries.sort_by_key(|(name, _)| (OTHER_NAMES.iter().position(|other| other == name), Kind::of(name)));
        entries.into_iter()
    }

    pub(super) fn get(&self, name: &str) -> Option<&Datum> {
        self.0.get(name)
    }

    /// The datum must have the form that the name needs.
    pub(super) fn insert(&mut self, name: &str, datum: Datum) {
        self.0.insert(name.to_owned(), datum);
    }

    pub(super) fn remove(&mut self, name: &str) -> Option<Datum> {
        self.0.remove(name)
    }

    pub(super) fn binds_objective(&self) -> bool {
        OBJECTIVE_NAMES.iter().any(|name| self.binds(name))
    }

    /// The dimension that the values agree on, with the name of one that shows it.
    pub(crate) fn dim(&self) -> Result<Option<(usize, &str)>, Error> {
        let mut dims = self.0.iter().filter_map(|(name, datum)| Some((datum.dim(name)?, name.as_str())));
        let Some((expected, other)) = dims.next() else { return Ok(None) };
        match dims.find(|(found, _)| *found != expected) {
            Some((found, name)) => {
                Err(Error::Dimension { name: name.into(), found, other: format!("`{other}`"), expected })
            }
            None => Ok(Some((expected, other))),
        }
    }

    fn set_checked(&mut self, name: &str, datum: Datum) -> Result<(), Error> {
        let (fits, expected) = match (name, Kind::of(name)) {
            ("b", _) | (_, Some(Kind::Point | Kind::Vector)) => (datum.is_vector(), "a list of numbers"),
            ("ell", _) | (_, Some(Kind::Positive)) => (datum.is_positive(), "a positive number"),
            ("c" | "mu", _) => (datum.number().is_some(), "a number"),
            ("d", _) => {
                let is_integer = datum.number().is_some_and(|d| d.exact().is_integer());
                (is_integer && datum.is_positive(), "a positive integer")
            }
            ("A", _) => (datum.is_symmetric_matrix(), "a symmetric matrix, as a list of rows"),
            ("hinge", _) => (
                matches!(datum.items(), [Datum::Number(_), normal, Datum::Number(_)] if normal.is_vector()),
                "[w, a, k], with a list of numbers for a",
            ),
            (_, Some(Kind::Noise)) => (
                datum.is_noise(),
                "a list of [probability, vector], with positive probabilities and equal lengths",
            ),
            _ => {
                let names = Kind::stems().into_iter().chain(OTHER_NAMES);
                let nearest = nearest(name, names).unwrap_or_default().to_owned();
                return Err(Error::UnknownName { name: name.to_owned(), nearest });
            }
        };
        if !fits {
            return Err(Error::Form { name: name.to_owned(), expected });
        }
        self.insert(name, datum);
        Ok(())
    }
}

impl Datum {
    fn from_json(name: &str, json: &Json, reading: Reading) -> Result<Self, Error> {
        let exactly = |text: &str| {
            text.parse().map(Self::Number).map_err(|source| Error::Number { name: name.to_owned(), source })
        };
        match json {
            Json::Array(items) => items
                .iter()
                .map(|item| Self::from_json(name, item, reading))
                .collect::<Result<_, _>>()
                .map(Self::List),
            Json::String(text) => exactly(text),
            Json::Number(number) if reading == Reading::Exact => exactly(number.as_str()),
            Json::Number(number) => Self::from_f64(name, number.as_f64().unwrap_or(f64::NAN)),
            _ => Err(Error::Form { name: name.to_owned(), expected: "made of numbers" }),
        }
    }

    fn from_f64(name: &str, value: f64) -> Result<Self, Error> {
        let infinite = || Error::Form { name: name.to_owned(), expected: "in floating-point range" };
        Constant::from_f64(value).map(Self::Number).ok_or_else(infinite)
    }

    pub(super) fn to_json(&self) -> Json {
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

    /// Each number within, converted.
    pub(super) fn flatten<R>(&self, convert: &impl Fn(&Constant) -> R) -> Vec<R> {
        match self {
            Self::Number(value) => vec![convert(value)],
            Self::List(items) if self.is_vector() => {
                items.iter().filter_map(Self::number).map(convert).collect()
            }
            Self::List(items) => items.iter().flat_map(|item| item.flatten(convert)).collect(),
        }
    }

    fn collect_numbers<'a>(&'a self, numbers: &mut Vec<&'a Constant>) {
        numbers.extend(self.number());
        self.items().iter().for_each(|item| item.collect_numbers(numbers));
    }

    fn dim(&self, name: &str) -> Option<usize> {
        match (name, self) {
            ("d", Self::Number(d)) => Some(d.nearest() as usize),
            (_, Self::Number(_)) => None,
            ("hinge", Self::List(parts)) => Some(parts[1].items().len()),
            (_, Self::List(outcomes)) if name.starts_with("noise") => {
                Some(outcomes[0].items()[1].items().len())
            }
            (_, Self::List(items)) => Some(items.len()),
        }
    }

    fn is_positive(&self) -> bool {
        self.number().is_some_and(Constant::is_positive)
    }

    fn is_vector(&self) -> bool {
        !self.items().is_empty() && self.items().iter().all(|item| item.number().is_some())
    }

    fn is_symmetric_matrix(&self) -> bool {
        let rows = self.items();
        !rows.is_empty()
            && rows.iter().all(|row| row.is_vector() && row.items().len() == rows.len())
            && (0..rows.len()).all(|i| (0..i).all(|j| rows[i].items()[j] == rows[j].items()[i]))
    }

    fn is_noise(&self) -> bool {
        let length = |outcome: &Self| match outcome.items() {
            [probability, vector] if probability.is_positive() && vector.is_vector() => {
                Some(vector.items().len())
            }
            _ => None,
        };
        let first = self.items().first().and_then(length);
        first.is_some() && self.items().iter().all(|outcome| length(outcome) == first)
    }
}
