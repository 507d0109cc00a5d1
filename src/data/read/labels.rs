//! Two labels of any spelling, as ±1.

use crate::data::Fault;
use crate::data::error::excerpt;
use crate::data::table::absence;

/// What a label means: `1`, `+1` and `1.0` are one label, and so are `Yes` and `yes`.
#[derive(Debug, PartialEq, PartialOrd)]
enum Meaning {
    Number(f64),
    Word(String),
}

/// The labels met so far, as first spelled.
#[derive(Debug, Default)]
pub(super) struct Labels(Vec<(Vec<u8>, Meaning)>);

impl Labels {
    /// A provisional target for a label: 0 for the first one met, 1 for the second.
    #[inline]
    pub fn code(&mut self, text: &[u8], value_of: impl FnOnce(&[u8]) -> Option<f64>) -> Result<f64, Fault> {
        let known = self.0.iter().position(|(spelling, _)| spelling == text);
        Ok(known.map_or_else(|| self.learn(text, value_of(text)), Ok)? as f64)
    }

    fn learn(&mut self, text: &[u8], value: Option<f64>) -> Result<usize, Fault> {
        absence(text).map_or(Ok(()), Err)?;
        let meaning = match (value, str::from_utf8(text).map_err(|_| Fault::Encoding)?) {
            (Some(value), _) => Meaning::Number(value),
            // By code point, + would come first.
            (None, "+") => Meaning::Number(1.0),
            (None, "-") => Meaning::Number(-1.0),
            (None, word) => Meaning::Word(word.to_lowercase()),
        };
        if let Some(known) = self.0.iter().position(|(_, known)| *known == meaning) {
            return Ok(known);
        }
        if let [(first, _), (second, _)] = &self.0[..] {
            return Err(Fault::ThirdLabel {
                first: excerpt(first),
                second: excerpt(second),
                third: excerpt(text),
            });
        }
        self.0.push((text.to_vec(), meaning));
        Ok(self.0.len() - 1)
    }

    /// Turns provisional targets into ±1, and gives each label with its target, −1 first. A lone label
    /// must say its own sign.
    pub fn finish(self, targets: &mut [f64]) -> Result<Vec<(String, f64)>, Fault> {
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
