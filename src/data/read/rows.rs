//! What the numbers of a price table are said to be, and whether they look it.

use super::{Loaded, Reader};
use crate::data::{DataError, Dataset, Layout, Matrix};

/// What the numbers of a price file are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Rows {
    /// Price levels, such as 101.5
    Prices,
    /// Each price divided by the one before, such as 1.015
    Relatives,
    /// Simple returns, such as 0.015 or 1.5%
    Returns,
    /// Simple returns in per cent, such as 1.5
    Percent,
}

impl Reader {
    /// The price relatives of a matrix with such `rows`, oldest first. Relatives are not copied.
    pub fn relatives(&self, mut data: Dataset, rows: Rows) -> Result<Loaded<Dataset>, DataError> {
        let (mut notes, width) = (Vec::new(), data.features.columns());
        match (data.features.layout(), rows) {
            (Layout::Sparse { .. }, Rows::Relatives) => {}
            (Layout::Sparse { .. }, _) => {
                return Err(DataError::Inapplicable {
                    option: "any --rows but relatives",
                    file: "sparse data",
                });
            }
            (Layout::Dense(values), Rows::Relatives) => rows.check(values, width, false, self, &mut notes)?,
            (Layout::Dense(values), _) => {
                let levels = values.iter().map(|&value| rows.level(value).map_err(DataError::Shape));
                data.features =
                    rows.finish(levels.collect::<Result<_, _>>()?, width, false, self, &mut notes)?;
            }
        }
        Ok(Loaded { data, notes })
    }
}

impl Rows {
    /// A number as a price or a price relative, or else what it must be.
    pub(super) fn level(self, value: f64) -> Result<f64, &'static str> {
        let (level, requirement) = match self {
            Self::Prices => return if value > 0.0 { Ok(value) } else { Err("a price must be positive") },
            Self::Relatives => (value, "a price relative must not be negative"),
            Self::Returns => (1.0 + value, "a return must be at least -1; for per cent, pass --rows percent"),
            Self::Percent => (1.0 + value / 100.0, "a return must be at least -100 per cent"),
        };
        if level >= 0.0 { Ok(level) } else { Err(requirement) }
    }

    /// The number that has this [level](Self::level).
    fn number(self, level: f64) -> f64 {
        match self {
            Self::Prices | Self::Relatives => level,
            Self::Returns => level - 1.0,
            Self::Percent => (level - 1.0) * 100.0,
        }
    }

    /// Turns rows of [levels](Self::level) into price relatives.
    pub(super) fn finish(
        self,
        mut levels: Vec<f64>,
        width: usize,
        is_dated: bool,
        reader: &Reader,
        notes: &mut Vec<String>,
    ) -> Result<Matrix, DataError> {
        self.check(&levels, width, is_dated, reader, notes)?;
        if self == Self::Prices {
            divide_by_previous(&mut levels, width)?;
        }
        Matrix::dense(width, levels)
    }

    /// Refuses levels whose first rows are plainly of another kind. Undated relatives may be likelihoods, of any size.
    fn check(
        self,
        levels: &[f64],
        width: usize,
        is_dated: bool,
        reader: &Reader,
        notes: &mut Vec<String>,
    ) -> Result<(), DataError> {
        let levels = &levels[..levels.len().min(500 * width)];
        let numbers: Vec<f64> = levels.iter().map(|&level| self.number(level)).collect();
        let only_soars =
            levels.iter().all(|&level| level >= 1.0) && mostly(levels.iter().map(|&level| level > 1.5));
        let is_wild = self == Self::Returns && mostly(numbers.iter().map(|number| number.abs() > 0.2));
        let (sign, likely) = match self {
            _ if reader.as_given => return Ok(()),
            Self::Prices | Self::Returns | Self::Percent if scatter_around_one(&numbers, width) => {
                ("the numbers scatter around 1, each without regard to the one before", "relatives")
            }
            Self::Prices => return Ok(()),
            _ if only_soars && (is_dated || self != Self::Relatives) => {
                ("no asset would ever lose, and most would gain over 50 % in each period", "prices")
            }
            _ if wander(&numbers, width) => ("the numbers wander, each close to the one before", "prices"),
            _ if is_wild && is_dated && numbers.len() >= 20 * width => {
                ("most returns would be beyond 20 %", "percent")
            }
            _ => {
                let note = "most returns are beyond 20 %; if they are in per cent, pass --rows percent";
                notes.extend(is_wild.then(|| note.to_owned()));
                return Ok(());
            }
        };
        Err(DataError::Implausible { sign, likely })
    }
}

fn mostly(facts: impl Iterator<Item = bool>) -> bool {
    facts.map(|fact| if fact { 1_i64 } else { -1 }).sum::<i64>() > 0
}

fn sum_of_squares(values: impl Iterator<Item = f64>) -> f64 {
    values.map(|value| value * value).sum()
}

/// Whether rows look like relatives: on both sides of 1, and nearer to it than to the row before. A short run of prices
/// that begin at 1 can look the same.
fn scatter_around_one(numbers: &[f64], width: usize) -> bool {
    let least_rows = if numbers[..width].iter().all(|&number| number == 1.0) { 30 } else { 8 };
    let moves = || numbers.iter().map(|number| number - 1.0).filter(|&change| change != 0.0);
    let steps = numbers.iter().zip(&numbers[width..]).map(|(before, after)| after - before);
    numbers.len() >= least_rows * width
        && moves().any(|change| change < 0.0)
        && moves().any(|change| change > 0.0)
        && mostly(moves().map(|change| change.abs() < 0.25))
        && sum_of_squares(steps) > sum_of_squares(moves())
}

/// Whether most columns look like prices: positive random walks. The steps of independent draws have twice their
/// variance, not under half of it. Interest rates are smaller or calmer, and sorted likelihoods seldom turn.
fn wander(numbers: &[f64], width: usize) -> bool {
    let is_walk = |column| {
        let values: Vec<f64> = numbers[column..].iter().step_by(width).copied().collect();
        let mean = values.iter().sum::<f64>() / values.len() as f64;
        let peaks = values.windows(3).filter(|three| 0.999 * three[1] > three[0].max(three[2])).count();
        let steps = sum_of_squares(values.windows(2).map(|pair| pair[1] - pair[0]));
        mean > 0.2
            && 10 * peaks > values.len()
            && 2.0 * steps < sum_of_squares(values.iter().map(|value| value - mean))
    };
    numbers.len() >= 20 * width
        && numbers.iter().all(|&number| number > 0.0)
        && mostly((0..width).map(is_walk))
}

/// Turns rows of prices into one row fewer of price relatives.
fn divide_by_previous(values: &mut Vec<f64>, width: usize) -> Result<(), DataError> {
    let length = values.len().saturating_sub(width);
    for index in 0..length {
        values[index] = values[index + width] / values[index];
    }
    values.truncate(length);
    if length == 0 {
        Err(DataError::Shape("at least two rows of prices"))
    } else if values.iter().all(|ratio| ratio.is_normal()) {
        Ok(())
    } else {
        Err(DataError::Shape("prices whose ratios fit an f64"))
    }
}
