//! A case as a program reads it: checked, in one number type, and by position instead of by name.

use super::case::Datum;
use super::language::{Op, Program};
use super::{Case, Error, Kind, MAX_DIM};
use crate::geometry::{Domain, Number, Setting};
use crate::number::{Constant, Enclosure, Exact, vector};
use crate::problem::{Hinge, Quadratic};

#[derive(Clone, Debug)]
pub(super) struct Inputs<R> {
    pub dim: usize,
    /// One entry for each of [`Program::variables`]. Noise lists its outcomes one after another.
    pub variables: Vec<Vec<R>>,
    /// Of the outcomes of the noise; empty without noise.
    pub probabilities: Vec<R>,
    pub objective: Quadratic<R>,
    pub ell: R,
    pub mu: R,
    /// One, at the working precision.
    pub unit: R,
}

impl<R: Number + Enclosure> Inputs<R> {
    /// Reads a case that has passed [`check`], at the precision of `unit`. An ℓ or μ that it leaves out
    /// takes the objective's closed form.
    pub(super) fn read(program: &Program, setting: &Setting, case: &Case, dim: usize, unit: R) -> Self {
        let convert = |value: &Constant| unit.constant(value);
        let numbers = |name: &str| case.get(name).map(|datum| datum.flatten(&convert));
        let scalar = |name: &str| case.get(name).and_then(Datum::number).map(convert);
        let mut probabilities = Vec::new();
        let variables = (program.variables.iter())
            .map(|variable| {
                let numbers = numbers(&variable.name).unwrap_or_default();
                if variable.kind != Kind::Noise || numbers.is_empty() {
                    return numbers;
                }
                probabilities = numbers.iter().step_by(dim + 1).cloned().collect();
                numbers.chunks(dim + 1).flat_map(|outcome| &outcome[1..]).cloned().collect()
            })
            .collect();
        let objective = Quadratic {
            setting: setting.clone(),
            matrix: numbers("A").unwrap_or_default(),
            linear: numbers("b").unwrap_or_else(|| vec![unit.clone() * 0.0; dim]),
            omega_weight: scalar("c").unwrap_or_else(R::zero),
            hinge: numbers("hinge").map(|parts| Hinge {
                weight: parts[0].clone(),
                normal: parts[1..=dim].to_vec(),
                offset: parts[dim + 1].clone(),
            }),
        };
        let ell = scalar("ell").unwrap_or_else(|| {
            let least = if program.uses_ell() { objective.smoothness() * &unit } else { R::zero() };
            if least.is_zero() { unit.clone() } else { least }
        });
        let uses_mu = program.uses(|op| op == Op::Mu);
        let mu =
            scalar("mu").unwrap_or_else(|| if uses_mu { objective.convexity() * &unit } else { R::zero() });
        Self { dim, variables, probabilities, objective, ell, mu, unit }
    }

    /// The name of a constant that the case gives and the objective does not certainly have.
    pub(super) fn uncertified(&self, case: &Case) -> Option<&'static str> {
        if case.binds("ell") && !self.objective.certifies_smoothness(&self.ell) {
            return Some("ell");
        }
        (case.binds("mu") && !self.objective.certifies_convexity(&self.mu)).then_some("mu")
    }
}

impl<R: Number> Inputs<R> {
    /// Moves the points exactly into the domain.
    pub(super) fn settle_points(&mut self, program: &Program) {
        let domain = self.objective.setting.domain();
        for (values, variable) in self.variables.iter_mut().zip(&program.variables) {
            if variable.kind == Kind::Point && *domain != Domain::Free {
                *values = domain.settle(values);
            }
        }
    }

    /// Makes the probabilities sum to exactly one, and the noise exactly centred.
    pub(super) fn settle_noise(&mut self, program: &Program) {
        if self.probabilities.is_empty() {
            return;
        }
        self.probabilities = Domain::SIMPLEX.settle(&self.probabilities);
        for (values, variable) in self.variables.iter_mut().zip(&program.variables) {
            if variable.kind == Kind::Noise {
                let mean = expectation(&self.probabilities, values);
                *values =
                    values.chunks(self.dim).flat_map(|outcome| vector::difference(outcome, &mean)).collect();
            }
        }
    }

    pub(super) fn settled(mut self, program: &Program) -> Self {
        self.settle_points(program);
        self.settle_noise(program);
        self
    }
}

impl<R> Inputs<R> {
    pub(super) fn map<S>(&self, convert: impl Fn(&R) -> S) -> Inputs<S> {
        Inputs {
            dim: self.dim,
            variables: self.variables.iter().map(|values| values.iter().map(&convert).collect()).collect(),
            probabilities: self.probabilities.iter().map(&convert).collect(),
            objective: self.objective.map(&convert),
            ell: convert(&self.ell),
            mu: convert(&self.mu),
            unit: convert(&self.unit),
        }
    }

    /// Every number of the case.
    pub(super) fn numbers(&self) -> impl Iterator<Item = &R> {
        let Quadratic { matrix, linear, omega_weight, hinge, .. } = &self.objective;
        let hinge = hinge.iter().flat_map(|hinge| hinge.normal.iter().chain([&hinge.weight, &hinge.offset]));
        let lists = self.variables.iter().chain([&self.probabilities, matrix, linear]);
        lists.flatten().chain(hinge).chain([omega_weight, &self.ell, &self.mu])
    }
}

impl Inputs<Exact> {
    /// Refuses an ℓ or μ of the case that the objective does not have.
    pub(super) fn certify(&self, case: &Case) -> Result<(), Error> {
        let Some(name) = self.uncertified(case) else { return Ok(()) };
        let valid = if name == "ell" { self.objective.smoothness() } else { self.objective.convexity() };
        Err(Error::Uncertified {
            name,
            valid: valid.as_rational().map(|value| Constant::from(value).to_string()),
        })
    }
}

/// Σ pₖ·valuesₖ, where `values` lists one scalar or vector for each outcome.
pub(super) fn expectation<R: Number>(probabilities: &[R], values: &[R]) -> Vec<R> {
    let width = values.len() / probabilities.len();
    let entry = |i: usize| {
        vector::sum(values[i..].iter().step_by(width).zip(probabilities).map(|(v, p)| v.clone() * p))
    };
    (0..width).map(entry).collect()
}

/// The least dimension in which every index of the program exists.
pub(super) fn least_dim(program: &Program) -> usize {
    let needs = |op: Op| if let Op::Index(index) = op { index + 1 } else { 1 };
    program.nodes.iter().map(|node| needs(node.op)).max().unwrap_or(1)
}

/// Checks that the case binds every variable and fits the setting, and gives its dimension.
pub(super) fn check(program: &Program, setting: &Setting, case: &Case) -> Result<usize, Error> {
    if let Some(missing) = program.variables.iter().find(|variable| !case.binds(&variable.name)) {
        return Err(Error::Unbound(missing.name.clone()));
    }
    match check_given(program, setting, case)? {
        None if program.uses(|op| op == Op::Dimension) => Err(Error::Unbound("d".to_owned())),
        dim => Ok(dim.unwrap_or(setting.domain().rows())),
    }
}

/// Checks that what the case binds fits the setting, and gives its dimension if it shows one.
pub(super) fn check_given(program: &Program, setting: &Setting, case: &Case) -> Result<Option<usize>, Error> {
    let Some((dim, _)) = case.dim()? else { return Ok(None) };
    check_dim(program, setting, dim)?;
    let mut sample_space = None;
    for variable in &program.variables {
        let (name, Some(datum)) = (&variable.name, case.get(&variable.name)) else { continue };
        let approximate = || datum.flatten(&|value| value.nearest().clamp(f64::MIN, f64::MAX));
        let fault = |expected| Err(Error::Form { name: name.clone(), expected });
        match variable.kind {
            Kind::Point => {
                setting
                    .domain()
                    .check(&approximate())
                    .map_err(|source| Error::Point { name: name.clone(), source })?;
            }
            Kind::Noise => {
                let probabilities: Vec<&Datum> =
                    datum.items().iter().map(|outcome| &outcome.items()[0]).collect();
                if *sample_space.get_or_insert_with(|| probabilities.clone()) != probabilities {
                    return fault("on the sample space of the other noise, with the same probabilities");
                }
                if !is_nearly_centred(&approximate(), dim) {
                    return fault("centred, with probabilities that sum to 1");
                }
            }
            Kind::Vector | Kind::Positive => {}
        }
    }
    Ok(Some(dim))
}

pub(super) fn check_dim(program: &Program, setting: &Setting, dim: usize) -> Result<(), Error> {
    if dim > MAX_DIM {
        return Err(Error::TooManyDimensions { dim, limit: MAX_DIM });
    }
    if dim < least_dim(program) {
        return Err(Error::Index { index: least_dim(program) - 1, dim });
    }
    Ok(setting.domain().check_dim(dim)?)
}

/// Checks that ω is differentiable at every point that the case binds.
pub(super) fn check_differentiable(program: &Program, setting: &Setting, case: &Case) -> Result<(), Error> {
    let has_zero = |name: &str| {
        case.get(name)
            .is_some_and(|point| point.items().iter().filter_map(Datum::number).any(|x| !x.is_positive()))
    };
    let mut points = program.variables.iter().filter(|variable| variable.kind == Kind::Point);
    match points.find(|point| setting.geometry().needs_positive_points() && has_zero(&point.name)) {
        Some(point) => Err(Error::Form {
            name: point.name.clone(),
            expected: "positive in every entry, where this geometry's omega is differentiable",
        }),
        None => Ok(()),
    }
}

/// Whether rounding explains how far rows of a probability and a vector are from a centred distribution.
fn is_nearly_centred(rows: &[f64], dim: usize) -> bool {
    let outcomes = || rows.chunks(dim + 1);
    let is_centred = |i: usize| {
        let (mean, size) =
            outcomes().map(|row| row[0] * row[i]).fold((0.0, 0.0), |(m, s), v| (m + v, s + v.abs()));
        f64::abs(mean) <= Domain::ROUNDING_SLACK * size
    };
    (outcomes().map(|row| row[0]).sum::<f64>() - 1.0).abs() <= Domain::ROUNDING_SLACK
        && (1..=dim).all(is_centred)
}
