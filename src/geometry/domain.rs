//! The closed convex sets X on which the geometries work.

use std::fmt;

use super::SettingError;
use super::norm::parameter;
use crate::number::{Constant, Elementary, vector};

/// A closed convex set, in any dimension that it fits.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Domain {
    /// All of ℝᵈ.
    #[default]
    Free,
    /// x ≥ 0.
    Orthant,
    /// Every coordinate between a lower and an upper bound.
    Box(Constant, Constant),
    /// This many consecutive rows of equal length, each a probability vector.
    Simplices(usize),
    /// ‖x‖₂ at most a radius.
    Ball(Constant),
    /// ‖x‖₁ at most a radius.
    L1Ball(Constant),
    /// Each of these domains on the next so many coordinates. No flag names it: it comes from an intercept, or from
    /// an MDP whose states offer different numbers of actions.
    Product(Vec<(Domain, usize)>),
}

impl Domain {
    /// The probability simplex.
    pub const SIMPLEX: Self = Self::Simplices(1);

    /// The relative distance by which a point may miss a sum, a radius or a side of a box and still count as
    /// a rounded point of the domain. It leaves room for `f32`; no verdict rests on it.
    pub const ROUNDING_SLACK: f64 = 1e-6;

    /// Checks the parameters.
    pub(super) fn validate(&self) -> Result<(), SettingError> {
        let requirement = match self {
            Self::Box(low, high) if low >= high => "a lower bound below its upper bound",
            Self::Simplices(0) => "at least one row",
            Self::Ball(radius) | Self::L1Ball(radius) if !radius.is_positive() => "a positive radius",
            _ => return Ok(()),
        };
        Err(SettingError::OutOfRange { text: self.to_string(), requirement })
    }

    /// The number of simplices, which divides every dimension; 1 for any other domain.
    pub fn rows(&self) -> usize {
        if let Self::Simplices(rows) = self { *rows } else { 1 }
    }

    /// Checks that the domain has points of dimension `dim`.
    #[inline]
    pub fn check_dim(&self, dim: usize) -> Result<(), SettingError> {
        let fits = match self {
            Self::Product(parts) => parts.iter().map(|part| part.1).sum::<usize>() == dim,
            _ => self.rows() == 1 || dim.is_multiple_of(self.rows()),
        };
        if dim > 0 && fits {
            return Ok(());
        }
        Err(SettingError::Dimension { domain: self.to_string(), dim })
    }

    /// Checks that `x` is finite and in the domain, or outside it by no more than rounding explains.
    pub fn check(&self, x: &[f64]) -> Result<(), SettingError> {
        self.check_dim(x.len())?;
        check_finite("point", x)?;
        let exceeds = |value: f64, bound: f64| value - bound > Self::ROUNDING_SLACK * bound.abs();
        let stray_entry = |is_stray: &dyn Fn(f64) -> bool| {
            x.iter()
                .position(|&entry| is_stray(entry))
                .map(|index| format!("entry {index} is {:?}", x[index]))
        };
        let too_long = |length: f64, radius: &Constant| {
            exceeds(length, radius.nearest()).then(|| format!("its norm is {length:?}"))
        };
        let reason = match self {
            Self::Free => None,
            Self::Orthant => stray_entry(&|entry| entry < 0.0),
            Self::Box(low, high) => {
                stray_entry(&|entry| exceeds(entry, high.nearest()) || exceeds(-entry, -low.nearest()))
            }
            Self::Simplices(rows) => stray_entry(&|entry| entry < 0.0).or_else(|| {
                let mut sums = x.chunks(x.len() / rows).map(|row| row.iter().sum::<f64>()).enumerate();
                let (row, sum) = sums.find(|(_, sum)| (sum - 1.0).abs() > Self::ROUNDING_SLACK)?;
                Some(if *rows == 1 {
                    format!("it sums to {sum:?}")
                } else {
                    format!("row {row} sums to {sum:?}")
                })
            }),
            Self::Ball(radius) => too_long(x.iter().fold(0.0, |length, entry| entry.hypot(length)), radius),
            Self::L1Ball(radius) => too_long(vector::absolute_sum(x), radius),
            Self::Product(parts) => return split(parts, x).try_for_each(|(part, x)| part.check(x)),
        };
        reason.map_or(Ok(()), |reason| Err(SettingError::Outside { domain: self.to_string(), reason }))
    }

    /// Moves a point that may miss the domain exactly into it, by rational operations alone, and leaves a
    /// point of the domain where it is.
    ///
    /// Each row of a simplex is divided by its sum. A ball of radius R scales by min(1, 2R²/(R² + ‖x‖²)),
    /// which lands inside because 2R‖x‖ ≤ R² + ‖x‖².
    pub fn settle<R: Elementary>(&self, x: &[R]) -> Vec<R> {
        match self {
            Self::Free | Self::Orthant | Self::Box(..) => self.project(x.to_vec()),
            Self::Simplices(_) => self.by_rows(x, |row| {
                let weights: Vec<R> = row.iter().map(R::positive_part).collect();
                let total = vector::sum(weights.iter().cloned());
                weights.into_iter().map(|weight| weight / &total).collect()
            }),
            Self::Ball(radius) => {
                let square = parameter(x, radius).square();
                let factor = square.clone() * 2.0 / (vector::squared_length(x) + square);
                vector::scaled(x, &factor.min(&R::one()))
            }
            Self::L1Ball(radius) => within_radius(x, &vector::absolute_sum(x), radius),
            Self::Product(parts) => split(parts, x).flat_map(|(part, x)| part.settle(x)).collect(),
        }
    }

    /// The point of the domain nearest to `v` in ℓ₂.
    pub fn project<R: Elementary>(&self, v: Vec<R>) -> Vec<R> {
        match self {
            Self::Free => v,
            Self::Orthant => v.iter().map(R::positive_part).collect(),
            Self::Box(low, high) => {
                let (low, high) = (parameter(&v, low), parameter(&v, high));
                v.iter().map(|v| v.max(&low).min(&high)).collect()
            }
            Self::Simplices(_) => self.by_rows(&v, |row| {
                let level = water_level(row.to_vec(), &R::one());
                row.iter().map(|v| (v.clone() - &level).positive_part()).collect()
            }),
            Self::Ball(radius) => within_radius(&v, &vector::squared_length(&v).sqrt(), radius),
            Self::L1Ball(radius) => {
                let level = water_level(v.iter().map(R::abs).collect(), &parameter(&v, radius));
                vector::soft_threshold(&v, &level.positive_part())
            }
            Self::Product(parts) => split(parts, &v).flat_map(|(part, v)| part.project(v.to_vec())).collect(),
        }
    }

    /// The length of one simplex in dimension `dim`; `dim` itself for any other domain.
    pub fn row_length(&self, dim: usize) -> usize {
        (dim / self.rows()).max(1)
    }

    fn by_rows<R: Elementary>(&self, v: &[R], f: impl Fn(&[R]) -> Vec<R>) -> Vec<R> {
        if self.rows() == 1 { f(v) } else { v.chunks(self.row_length(v.len())).flat_map(f).collect() }
    }

    /// The name without the parameters.
    pub(super) fn kind(&self) -> &'static str {
        match self {
            Self::Free => "free",
            Self::Orthant => "orthant",
            Self::Box(..) => "box",
            Self::Simplices(1) => "simplex",
            Self::Simplices(_) => "simplices",
            Self::Ball(_) => "ball",
            Self::L1Ball(_) => "l1ball",
            Self::Product(_) => "product",
        }
    }
}

/// Each part of a product with its entries of `v`.
fn split<'a, R>(parts: &'a [(Domain, usize)], mut v: &'a [R]) -> impl Iterator<Item = (&'a Domain, &'a [R])> {
    parts.iter().map_while(move |(part, dim)| Some((part, v.split_off(..*dim)?)))
}

pub(super) fn check_finite(name: &'static str, values: &[f64]) -> Result<(), SettingError> {
    match values.iter().position(|value| !value.is_finite()) {
        Some(index) => Err(SettingError::NotFinite { name, index, value: values[index] }),
        None => Ok(()),
    }
}

/// `v`, of the given `length`, scaled down to the radius if it is longer.
fn within_radius<R: Elementary>(v: &[R], length: &R, radius: &Constant) -> Vec<R> {
    let radius = parameter(v, radius);
    vector::scaled(v, &(radius.clone() / radius.max(length)))
}

/// The τ with Σ max(vᵢ − τ, 0) = `mass`: the greatest over k of (the k largest entries' sum − mass)/k.
fn water_level<R: Elementary>(mut v: Vec<R>, mass: &R) -> R {
    R::sort(&mut v);
    let mut excess = -mass.clone();
    vector::max(v.iter().rev().zip(1_u32..).map(|(entry, count)| {
        excess = excess.clone() + entry;
        excess.clone() / f64::from(count)
    }))
}

/// Writes the value of `--domain`. For a product that is the flag of the run which made it.
impl fmt::Display for Domain {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = self.kind();
        match self {
            Self::Free | Self::Orthant | Self::Simplices(1) => formatter.write_str(kind),
            Self::Box(low, high) => write!(formatter, "{kind}:{low}:{high}"),
            Self::Simplices(rows) => write!(formatter, "{kind}:{rows}"),
            Self::Ball(radius) | Self::L1Ball(radius) => write!(formatter, "{kind}:{radius}"),
            Self::Product(parts) => match parts.as_slice() {
                [(weights, _), (Self::Free, _)] => weights.fmt(formatter),
                _ => Self::Simplices(parts.iter().map(|part| part.0.rows()).sum()).fmt(formatter),
            },
        }
    }
}
