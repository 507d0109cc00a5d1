//! Two labels of any spelling, as ±1.

use std::str::FromStr;

use crate::data::error::excerpt;
use crate::data::table::{absence, finite, truth};
use crate::data::{DataError, Fault};

/// What a label means: `1`, `+1`, `1.0` and `True` are one label, and so are `Yes` and `yes`.
#[derive(Clone, Debug, PartialEq, PartialOrd)]
enum Meaning {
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
    type Err = DataError;

    fn from_str(text: &str) -> Result<Self, DataError> {
        let meaning =
            |label: &str| Meaning::of(label.trim().as_bytes(), finite(label.trim().as_bytes())).ok();
        let pair = text
            .split(',')
            .map(meaning)
            .collect::<Option<Vec<_>>>()
            .and_then(|all| <[Meaning; 2]>::try_from(all).ok());
        pair.filter(|[negative, positive]| negative != positive)
            .map(Self)
            .ok_or_else(|| DataError::LabelPair(text.to_owned()))
    }
}

/// Turns labels into targets.
pub(super) struct Labels {
    known: Vec<Label>,
    /// Whether any two will do. Their targets are then 0 and 1 until the end shows their signs.
    is_open: bool,
}

struct Label {
    /// As first met, or else empty.
    spelling: Vec<u8>,
    meaning: Meaning,
    target: f64,
}

impl Labels {
    /// Those of `pair`; without one, −1/0/no/false and 1/yes/true if `is_private`, and otherwise any two.
    pub fn new(pair: Option<&LabelPair>, is_private: bool) -> Self {
        let (number, word) = (Meaning::Number, |word: &str| Meaning::Word(word.to_owned()));
        let signs = match pair {
            Some(LabelPair([negative, positive])) => vec![(negative.clone(), -1.0), (positive.clone(), 1.0)],
            None if is_private => {
                let negatives = [number(-1.0), number(0.0), word("no")].map(|label| (label, -1.0));
                [&negatives[..], &[(number(1.0), 1.0), (word("yes"), 1.0)]].concat()
            }
            None => Vec::new(),
        };
        let label = |(meaning, target)| Label { spelling: Vec::new(), meaning, target };
        Self { is_open: signs.is_empty(), known: signs.into_iter().map(label).collect() }
    }

    /// The target for a label, which is provisional until [`finish`](Self::finish).
    #[inline]
    pub fn code(&mut self, text: &[u8], value_of: impl FnOnce(&[u8]) -> Option<f64>) -> Result<f64, Fault> {
        let met = self.known.iter().find(|label| self.is_open && label.spelling == text);
        met.map(|label| label.target).map_or_else(|| self.learn(text, value_of(text)), Ok)
    }

    fn learn(&mut self, text: &[u8], value: Option<f64>) -> Result<f64, Fault> {
        let (meaning, target) = (Meaning::of(text, value)?, self.known.len() as f64);
        if let Some(label) = self.known.iter().find(|label| label.meaning == meaning) {
            return Ok(label.target);
        } else if !self.is_open {
            return Err(Fault::UnknownLabel(excerpt(text)));
        } else if let Some(two) = self.known.first_chunk::<2>() {
            let known = Box::new(two.each_ref().map(|label| excerpt(&label.spelling)));
            return Err(Fault::ThirdLabel { third: excerpt(text), known });
        }
        self.known.push(Label { spelling: text.to_vec(), meaning, target });
        Ok(target)
    }

    /// Makes the targets ±1, and gives each label whose sign was inferred with that sign, −1 first. A lone label must
    /// say its own sign.
    pub fn finish(self, targets: &mut [f64]) -> Result<Vec<(String, f64)>, Fault> {
        let signs = match &self.known[..] {
            [first, second] if self.is_open => {
                if first.meaning < second.meaning {
                    [-1.0, 1.0]
                } else {
                    [1.0, -1.0]
                }
            }
            [Label { meaning: Meaning::Number(1.0), .. }] => [1.0; 2],
            [Label { meaning: Meaning::Number(0.0 | -1.0), .. }] => [-1.0; 2],
            [only] => return Err(Fault::OneLabel(excerpt(&only.spelling))),
            _ => return Ok(Vec::new()),
        };
        targets.iter_mut().for_each(|target| *target = signs[*target as usize]);
        let mut labels: Vec<_> = self.known.iter().map(|label| excerpt(&label.spelling)).zip(signs).collect();
        labels.sort_by(|a, b| a.1.total_cmp(&b.1));
        Ok(labels)
    }
}
