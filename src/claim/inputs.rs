//! A case as a program reads it: in one number type, and by position instead of by name.

use super::class::Table;
use super::oracle::Oracle;
use super::scalar::Scalar;
use super::{Case, ClaimError, Datum, Part};
use crate::geometry::{Domain, Number, Setting};
use crate::language::{Op, Program, Sort};
use crate::number::{Constant, Enclosure, Exact, vector};
use crate::problem::{Hinge, Quadratic, Ridge};

#[derive(Clone, Debug)]
pub(crate) struct Inputs<R> {
    pub dim: usize,
    /// One entry for each of [`Program::variables`]. Noise lists its outcomes one after another.
    pub variables: Vec<Vec<R>>,
    /// For each stage of the noise, the probability of each outcome given the one before it. The outcomes that
    /// follow one outcome stand together, and are equally many after each.
    pub probabilities: Vec<Vec<R>>,
    /// F, unless there is a table of it.
    pub objective: Quadratic<R>,
    pub table: Option<Table<R>>,
    /// One for each of [`Program::functions`].
    pub functions: Vec<Table<R>>,
    pub ell: R,
    pub mu: R,
    /// One, at the working precision.
    pub unit: R,
}

impl<R: Scalar + Enclosure> Inputs<R> {
    /// Reads a case that has passed [`check_given`](super::fit::check_given), at the precision of `unit`. What it
    /// leaves out is empty, but for ℓ and μ, which take the objective's closed form.
    pub(crate) fn read(program: &Program, setting: &Setting, case: &Case, dim: usize, unit: R) -> Self {
        let convert = |value: &Constant| unit.constant(value);
        let numbers = |part: Part| part.of(program, case).map(|datum| datum.flatten(&convert));
        let scalar = |part: Part| part.of(program, case).and_then(Datum::number).map(convert);
        let mut probabilities = vec![Vec::new(); program.stages()];
        let variables = (program.variables.iter())
            .map(|variable| {
                let numbers =
                    case.get(&variable.name).map(|datum| datum.flatten(&convert)).unwrap_or_default();
                if variable.sort != Sort::Noise || numbers.is_empty() {
                    return numbers;
                }
                probabilities[variable.stage - 1] = numbers.iter().step_by(dim + 1).cloned().collect();
                numbers.chunks(dim + 1).flat_map(|outcome| &outcome[1..]).cloned().collect()
            })
            .collect();
        let objective = Quadratic {
            setting: setting.clone(),
            matrix: numbers(Part::Matrix).unwrap_or_default(),
            linear: numbers(Part::Linear).unwrap_or_else(|| vec![unit.clone() * 0.0; dim]),
            omega_weight: scalar(Part::OmegaWeight).unwrap_or_else(R::zero),
            hinge: numbers(Part::Hinge).map(|parts| Hinge {
                weight: parts[0].clone(),
                normal: parts[1..=dim].to_vec(),
                kinks: parts[dim + 1..].to_vec(),
            }),
            centre: numbers(Part::Centre),
            ridges: (numbers(Part::Ridges).unwrap_or_default().chunks(dim + 1))
                .map(|parts| Ridge { weight: parts[0].clone(), normal: parts[1..].to_vec() })
                .collect(),
        };
        let table = Part::Table.of(program, case).map(|rows| Table::read(rows.items(), &convert));
        let functions = (program.functions.iter())
            .map(|function| Table::read(case.get(&function.name).map_or(&[], Datum::items), &convert))
            .collect();
        let ell = scalar(Part::Ell).unwrap_or_else(|| {
            let least = if program.uses_ell() { objective.smoothness() * &unit } else { R::zero() };
            if least.is_zero() { unit.clone() } else { least }
        });
        let mu = scalar(Part::Mu).unwrap_or_else(|| match table {
            Some(_) => -ell.clone(),
            None if program.uses(|op| op == Op::Mu) => objective.convexity() * &unit,
            None => R::zero(),
        });
        Self { dim, variables, probabilities, objective, table, functions, ell, mu, unit }
    }

    /// What the case gives and the objective does not certainly bear out.
    pub(crate) fn uncertified(&self, program: &Program, case: &Case) -> Option<Part> {
        if let Some(table) = &self.table {
            return (self.interpolant(table).exists() != Some(true)).then_some(Part::Table);
        }
        if Part::Ell.is_in(program, case) && !self.objective.certifies_smoothness(&self.ell) {
            return Some(Part::Ell);
        }
        (Part::Mu.is_in(program, case) && !self.objective.certifies_convexity(&self.mu)).then_some(Part::Mu)
    }
}

impl<R: Scalar> Inputs<R> {
    /// F.
    pub(crate) fn oracle(&self) -> &dyn Oracle<R> {
        match &self.table {
            Some(table) => table,
            None => &self.objective,
        }
    }
}

impl<R: Number> Inputs<R> {
    /// Moves the points exactly into the domain.
    pub(crate) fn settle_points(&mut self, program: &Program) {
        let domain = self.objective.setting.domain();
        for (values, variable) in self.variables.iter_mut().zip(&program.variables) {
            if variable.sort == Sort::Point && *domain != Domain::Free {
                *values = domain.settle(values);
            }
        }
    }

    /// Makes the probabilities after each outcome sum to exactly one, and the noise exactly centred there.
    pub(crate) fn settle_noise(&mut self, program: &Program) {
        for stage in 1..=self.probabilities.len() {
            let branches = self.probabilities[stage - 1].chunks(self.branching(stage));
            self.probabilities[stage - 1] =
                branches.flat_map(|branch| Domain::SIMPLEX.settle(branch)).collect();
        }
        for (slot, variable) in
            program.variables.iter().enumerate().filter(|(_, own)| own.sort == Sort::Noise)
        {
            let (means, branching) =
                (self.mean_before(variable.stage, &self.variables[slot]), self.branching(variable.stage));
            let outcomes = self.variables[slot].chunks(self.dim).enumerate();
            self.variables[slot] = outcomes
                .flat_map(|(outcome, value)| {
                    vector::difference(value, &means[outcome / branching * self.dim..][..self.dim])
                })
                .collect();
        }
    }

    pub(crate) fn settled(mut self, program: &Program) -> Self {
        self.settle_points(program);
        self.settle_noise(program);
        self
    }

    /// Given numbers for each outcome of `stage`, their means after each outcome of the stage before.
    pub(crate) fn mean_before(&self, stage: usize, values: &[R]) -> Vec<R> {
        let (branching, width) = (self.branching(stage), values.len() / self.outcomes(stage));
        let branches = values.chunks(branching * width).zip(self.probabilities[stage - 1].chunks(branching));
        let means = branches.flat_map(|(values, probabilities)| {
            (0..width).map(move |i| {
                vector::sum(values[i..].iter().step_by(width).zip(probabilities).map(|(v, p)| v.clone() * p))
            })
        });
        means.collect()
    }
}

impl<R> Inputs<R> {
    pub(crate) fn setting(&self) -> &Setting {
        &self.objective.setting
    }

    /// How many outcomes the noise up to `stage` has; one at stage 0.
    #[inline]
    pub(crate) fn outcomes(&self, stage: usize) -> usize {
        if stage == 0 { 1 } else { self.probabilities[stage - 1].len() }
    }

    /// How many outcomes of `stage` follow each one of the stage before.
    pub(crate) fn branching(&self, stage: usize) -> usize {
        self.outcomes(stage) / self.outcomes(stage - 1)
    }

    pub(crate) fn map<S>(&self, convert: impl Fn(&R) -> S) -> Inputs<S> {
        let lists =
            |lists: &[Vec<R>]| lists.iter().map(|values| values.iter().map(&convert).collect()).collect();
        Inputs {
            dim: self.dim,
            variables: lists(&self.variables),
            probabilities: lists(&self.probabilities),
            objective: self.objective.map(&convert),
            table: self.table.as_ref().map(|table| table.map(&convert)),
            functions: self.functions.iter().map(|table| table.map(&convert)).collect(),
            ell: convert(&self.ell),
            mu: convert(&self.mu),
            unit: convert(&self.unit),
        }
    }

    /// Every number of the case outside its tables.
    pub(crate) fn numbers(&self) -> impl Iterator<Item = &R> {
        let lists = self.variables.iter().chain(&self.probabilities);
        lists.flatten().chain(self.objective.numbers()).chain([&self.ell, &self.mu])
    }
}

impl Inputs<Exact> {
    /// Refuses an ℓ or μ of the case that the objective does not have.
    pub(crate) fn certify(&self, program: &Program, case: &Case) -> Result<(), ClaimError> {
        let valid = match self.uncertified(program, case) {
            None => return Ok(()),
            Some(Part::Table) => return Err(ClaimError::NotInterpolable),
            Some(Part::Ell) => (Part::Ell, self.objective.smoothness()),
            Some(part) => (part, self.objective.convexity()),
        };
        Err(ClaimError::Uncertified {
            name: valid.0.key(program),
            valid: valid.1.as_rational().map(|value| Constant::from(value).to_string()),
        })
    }
}
