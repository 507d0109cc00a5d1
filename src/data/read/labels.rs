//! Two labels of any spelling, as ±1.

use std::str::FromStr;

use crate::data::error::excerpt;
use crate::data::table::{absence, finite, truth};
use crate::data::{Error, Fault};

/// What a label means: `1`, `+1`, `1.0` and `True` are one label, and so are `Yes` and `yes`.
#[derive(Clone, Debug, PartialEq, PartialOrd)]
pub(super) enum Meaning {
    Number(f64),
    Word(String),
}

impl Meaning {
    fn of(text: &[u8], value: Option<f64>) -> Result<Self, Fault> {
        absence(text).map_or(Ok(()), Err)?;
        Ok(match (value.or_else(|| truth(text)), str::from_utf8(text).map_err(|_| Fault::Encoding)?) {
            (Some(value), _) => Self::Number(value),
            // By code point, + would come first.
            (None, "+") => Self::Number(1.0),
            (None, "-") => Self::Number(-1.0),
            (None, word) => Self::Word(word.to_lowercase()),
        })
    }
}

/// The labels that count as −1 and as +1. It parses from `NEG,POS`.
#[derive(Clone, Debug, PartialEq)]
pub struct LabelPair([Meaning; 2]);

impl FromStr for LabelPair {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let meaning =
            |label: &str| Meaning::of(label.trim().as_bytes(), finite(label.trim().as_bytes())).ok();
        let pair = text
            .split(',')
            .map(meaning)
            .collect::<Option<Vec<_>>>()
            .and_then(|all| <[Meaning; 2]>::try_from(all).ok());
        pair.filter(|[negative, positive]| negative != positive)
            .map(Self)
            .ok_or_else(|| Error::LabelPair(text.to_owned()))
    }
}

/// Turns labels into targets.
#[derive(Debug)]
pub(super) enum Labels {
    /// The sign of each label is known beforehand.
    Fixed(Vec<(Meaning, f64)>),
    /// Any two will do, and their signs are known only at the end.
    Open(Met),
}

impl Labels {
    pub fn named(LabelPair([negative, positive]): &LabelPair) -> Self {
        Self::Fixed(vec![(negative.clone(), -1.0), (positive.clone(), 1.0)])
    }

    /// −1/0/no/false and 1/yes/true.
    pub fn conventional() -> Self {
        let numbers =
            [(-1.0, -1.0), (0.0, -1.0), (1.0, 1.0)].map(|(label, sign)| (Meaning::Number(label), sign));
        let words = [("no", -1.0), ("yes", 1.0)].map(|(label, sign)| (Meaning::Word(label.to_owned()), sign));
        Self::Fixed(numbers.into_iter().chain(words).collect())
    }

    /// The target for a label, which is provisional until [`finish`](Self::finish).
    #[inline]
    pub fn code(&mut self, text: &[u8], value_of: impl FnOnce(&[u8]) -> Option<f64>) -> Result<f64, Fault> {
        match self {
            Self::Open(met) => {
                let known = met.0.iter().position(|(spelling, _)| spelling == text);
                Ok(known.map_or_else(|| met.learn(text, value_of(text)), Ok)? as f64)
            }
            Self::Fixed(signs) => {
                let meaning = Meaning::of(text, value_of(text))?;
                let sign = signs.iter().find(|(known, _)| *known == meaning).map(|&(_, sign)| sign);
                sign.ok_or_else(|| Fault::UnknownLabel(excerpt(text)))
            }
        }
    }

    /// Makes the targets ±1, and gives each label whose sign was inferred with that sign, −1 first.
    pub fn finish(self, targets: &mut [f64]) -> Result<Vec<(String, f64)>, Fault> {
        match self {
            Self::Open(met) => met.finish(targets),
            Self::Fixed(_) => Ok(Vec::new()),
        }
    }
}

/// The labels met so far, as first spelled. A label's position is its provisional target.
#[derive(Debug, Default)]
pub(super) struct Met(Vec<(Vec<u8>, Meaning)>);

impl Met {
    fn learn(&mut self, text: &[u8], value: Option<f64>) -> Result<usize, Fault> {
        let meaning = Meaning::of(text, value)?;
        if let Some(known) = self.0.iter().position(|(_, known)| *known == meaning) {
            return Ok(known);
        }
        if let [(first, _), (second, _)] = &self.0[..] {
            return Err(Fault::ThirdLabel {
                third: excerpt(text),
                known: Box::new([excerpt(first), excerpt(second)]),
            });
        }
        self.0.push((text.to_vec(), meaning));
        Ok(self.0.len() - 1)
    }

    /// A lone label must say its own sign.
    fn finish(self, targets: &mut [f64]) -> Result<Vec<(String, f64)>, Fault> {
        let signs = match &self.0[..] {
            [] => return Ok(Vec::new()),
            [(_, Meaning::Number(1.0))] => [1.0; 2],
            [(_, Meaning::Number(0.0 | -1.0))] => [-1.0; 2],
            [(only, _)] => return Err(Fault::OneLabel(excerpt(only))),
            [(_, first), (_, second), ..] if first < second => [-1.0, 1.0],
            _ => [1.0, -1.0],
        };
        targets.iter_mut().for_each(|target| *target = signs[*target as usize]);
        let mut labels: Vec<_> = self.0.iter().map(|(text, _)| excerpt(text)).zip(signs).collect();
        labels.sort_by(|a, b| a.1.total_cmp(&b.1));
        Ok(labels)
    }
}
