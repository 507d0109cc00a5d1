//! A claim as its file states it.

use std::fmt;
use std::num::NonZeroUsize;

use serde::de::IgnoredAny;
use serde::{Deserialize, Deserializer};
use serde_json::Value as Json;
use toml::de::{DeTable, DeValue};

use super::{Case, ClaimError, Verdict};
use crate::geometry::Reading;

/// The keys of a claim file, not yet checked against each other: see [`Claim::new`](super::Claim::new).
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Spec {
    /// The file's name without `.toml`.
    #[serde(skip)]
    pub id: String,
    /// What the claim says, in words.
    #[serde(default)]
    pub title: String,
    /// Where it comes from.
    #[serde(default)]
    pub source: String,
    /// Declarations of variables, sequences, integers and functions.
    #[serde(default, deserialize_with = "one_or_more")]
    pub vars: Vec<String>,
    /// The key `let`: named values, functions and recurrences.
    #[serde(default, rename = "let", deserialize_with = "one_or_more")]
    pub bindings: Vec<String>,
    /// Conditions that a case must meet.
    #[serde(default, deserialize_with = "one_or_more")]
    pub assume: Vec<String>,
    /// The chain of comparisons.
    pub claim: String,
    /// Values that every case has.
    #[serde(default, deserialize_with = "read_apart")]
    pub set: Case,
    /// The geometries to which it applies, as `--geometry` takes them; empty for all.
    #[serde(default, deserialize_with = "one_or_more")]
    pub geometry: Vec<String>,
    /// The domains, likewise.
    #[serde(default, deserialize_with = "one_or_more")]
    pub domain: Vec<String>,
    /// The regularisers, likewise.
    #[serde(default, deserialize_with = "one_or_more")]
    pub reg: Vec<String>,
    /// The one dimension to which it applies.
    pub dim: Option<NonZeroUsize>,
    /// The objectives over which F ranges.
    #[serde(default)]
    pub objective: Objectives,
    /// The verdict that counts as success.
    #[serde(default)]
    pub expect: Expectation,
    /// The Coq theorem that proves a shipped claim. In any other file it earns nothing.
    pub proof: Option<String>,
}

/// The objectives over which a claim ranges: all, or those of the form
/// F(x) = ½xᵀAx + ⟨b, x⟩ + c·ω(x) + ½w·max(0, ⟨a, x⟩ − k)².
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum Objectives {
    /// b alone
    Linear,
    /// A and b
    Quadratic,
    /// A, b and c
    Relative,
    /// A, b, c and a hinge
    Hinged,
    /// every objective that satisfies A.1
    #[default]
    Any,
}

impl fmt::Display for Objectives {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Linear => "F linear",
            Self::Quadratic => "F quadratic",
            Self::Relative => "F = quadratic + c*omega",
            Self::Hinged | Self::Any => "F = quadratic + c*omega + squared hinge",
        })
    }
}

/// The verdict that a claim's author expects.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Expectation {
    /// A proof is found.
    Proved,
    /// No counterexample is found.
    #[default]
    NotRefuted,
    /// A counterexample is found.
    Refuted,
}

impl Expectation {
    /// Whether `verdict` is the expected one.
    pub fn is_met_by(self, verdict: Verdict) -> bool {
        match self {
            Self::Proved => verdict == Verdict::Proved,
            Self::NotRefuted => {
                matches!(verdict, Verdict::Proved | Verdict::NotRefuted | Verdict::Consistent)
            }
            Self::Refuted => matches!(verdict, Verdict::Refuted | Verdict::Rejected),
        }
    }
}

impl Spec {
    /// Reads the text of a claim file.
    pub fn from_toml(id: &str, text: &str) -> Result<Self, ClaimError> {
        let malformed = |error| ClaimError::Toml(Box::new(error));
        let mut spec: Self = toml::from_str(text).map_err(malformed)?;
        id.clone_into(&mut spec.id);
        // Serde would round each decimal of `set` to an f64.
        if let Some(set) = DeTable::parse(text).map_err(malformed)?.get_ref().get("set") {
            let not_a_table = ClaimError::form("set", "a table such as { rho = 2 }");
            for (name, value) in set.get_ref().as_table().ok_or(not_a_table)? {
                spec.set.set(name.get_ref(), &exact_json(value.get_ref()), Reading::Exact)?;
            }
        }
        Ok(spec)
    }
}

fn exact_json(value: &DeValue) -> Json {
    match value {
        DeValue::String(text) => text.as_ref().into(),
        DeValue::Float(number) => number.as_str().into(),
        DeValue::Integer(number) if number.radix() == 10 => number.as_str().into(),
        DeValue::Array(items) => items.iter().map(|item| exact_json(item.get_ref())).collect(),
        _ => Json::Null,
    }
}

fn read_apart<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Case, D::Error> {
    IgnoredAny::deserialize(deserializer).map(|_| Case::default())
}

fn one_or_more<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected a string or a list of strings")]
    enum Strings {
        One(String),
        More(Vec<String>),
    }
    Ok(match Strings::deserialize(deserializer)? {
        Strings::One(text) => vec![text],
        Strings::More(texts) => texts,
    })
}
