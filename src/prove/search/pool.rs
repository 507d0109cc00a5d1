//! Finds multipliers: a linear program at one value of the symbols chooses the facts, and elimination over the
//! rational functions then gives their multipliers at every value.

use std::collections::{BTreeMap, BTreeSet};

use microlp::{ComparisonOp, OptimizationDirection, Problem, Solution, Variable};

use rand::RngExt;
use rand::rngs::Xoshiro256PlusPlus;

use super::candidates::{self, is_slack, tally};
use super::rules::Rules;
use super::work::Work;
use crate::prove::algebra::{Linear, Ratio};
use crate::prove::fact::{Fact, Pairing};
use crate::prove::model::{Atom, Form, Model, Premise, Sense};

/// A multiplier below this share of the largest is taken for zero.
const NEGLIGIBLE: f64 = 1e-12;

/// The rounds of cuts by which a linear program closes in on the cones, and of fixing their weights.
const MAX_CUTS: usize = 40;
const MAX_ROUNDS: usize = 8;

/// A coefficient of this size has no place in a readable proof.
const MAX_SIZE: usize = 600;

/// A fact, whether it is averaged, and its multiplier.
pub(super) type Terms = BTreeMap<(Fact, bool), Ratio>;

/// Why there are no multipliers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Miss {
    /// There are none at the sample.
    Infeasible,
    /// Those at the sample did not carry over to the symbols.
    Unlifted,
}

#[derive(Clone)]
struct Column {
    fact: Fact,
    is_averaged: bool,
    form: Form,
    sense: Sense,
    /// What the linear program pays for it.
    cost: f64,
}

impl Column {
    fn new(fact: Fact, is_averaged: bool, form: Form, sense: Sense) -> Self {
        Self { cost: if is_slack(&fact) { 0.1 } else { 1.0 }, fact, is_averaged, form, sense }
    }
}

/// βA + γB − αC is a fact whenever β, γ ≥ 0 and α² ≤ 4βγ.
#[derive(Clone)]
struct Cone {
    pairing: Pairing,
    is_averaged: bool,
    /// A, B and −C.
    forms: [Form; 3],
}

/// The facts and the cones from which a goal may be made.
#[derive(Clone)]
pub(super) struct Pool<'a> {
    model: &'a Model,
    columns: Vec<Column>,
    cones: Vec<Cone>,
    work: &'a Work<'a>,
}

/// The columns and the cones that a linear program used.
struct Support {
    columns: Vec<usize>,
    cones: Vec<usize>,
}

impl<'a> Pool<'a> {
    /// For a goal that is not random, only the expectations of facts are of use.
    pub(super) fn new(
        model: &'a Model,
        premises: &[Premise],
        is_random: bool,
        work: &'a Work<'a>,
    ) -> Option<Self> {
        let mut pool = Self { model, columns: Vec::new(), cones: Vec::new(), work };
        let (pairings, mut seen) = (candidates::pairings(model), BTreeSet::new());
        let versions = |is_certain: bool| match (is_certain, is_random) {
            (true, _) => vec![false],
            (false, true) => vec![false, true],
            (false, false) => vec![true],
        };
        let averaged = |form: &Form, is_averaged| if is_averaged { model.mean(form) } else { form.clone() };
        for fact in candidates::linear(model, premises, &pairings) {
            work.spend(1)?;
            let Some((form, sense)) = fact.statement(model, premises) else { continue };
            work.spend(10 * form.terms().len())?;
            for is_averaged in versions(model.is_certain(&form)) {
                let form = averaged(&form, is_averaged);
                if !form.is_zero() && sense != Sense::Nonzero && seen.insert((form.clone(), sense as u8)) {
                    pool.columns.push(Column::new(fact.clone(), is_averaged, form, sense));
                }
            }
        }
        for pairing in pairings {
            let [a, b, c] = pairing.forms(model);
            work.spend(10 * (a.size() + b.size() + c.size()))?;
            for is_averaged in versions([&a, &b].iter().all(|form| model.is_certain(form))) {
                let forms = [&a, &b, &-c.clone()].map(|form| averaged(form, is_averaged));
                if !forms[2].is_zero() {
                    pool.cones.push(Cone { pairing: pairing.clone(), is_averaged, forms });
                }
            }
        }
        Some(pool)
    }

    /// With only the facts that pass `test`, unless all do.
    pub(super) fn narrowed(&self, test: impl Fn(&Fact, &Form) -> bool) -> Option<Self> {
        let columns = self.columns.iter().filter(|column| test(&column.fact, &column.form));
        (columns.clone().count() < self.columns.len()).then(|| Self {
            columns: columns.cloned().collect(),
            cones: self.cones.clone(),
            ..*self
        })
    }

    /// Makes these facts dearer, so that the next program looks for others.
    pub(super) fn avoid<'f>(&mut self, facts: impl Iterator<Item = &'f Fact>) {
        for fact in facts {
            self.columns
                .iter_mut()
                .filter(|column| column.fact == *fact)
                .for_each(|column| column.cost *= 4.0);
        }
    }

    /// Multipliers whose sum is zero, with a positive one for a positive fact.
    pub(super) fn contradict(&self, rules: &Rules, sample: &[f64]) -> Result<Terms, Miss> {
        let mut pool = self.clone();
        for column in pool.columns.iter_mut().filter(|column| column.sense == Sense::Positive) {
            column.form.add_term(tally(), 1.into());
        }
        pool.solve(&Form::of(tally()), rules, sample)
    }

    /// Multipliers whose sum is `target` modulo the rules, and whose signs are right at the sample.
    pub(super) fn solve(&mut self, target: &Form, rules: &Rules, sample: &[f64]) -> Result<Terms, Miss> {
        let mut open: Vec<usize> = (0..self.cones.len()).collect();
        for round in 0..MAX_ROUNDS {
            if let Some(Support { columns, .. }) = self.program(target, &[], &[], sample) {
                return self.lift(columns, target, rules, sample);
            }
            let support = (!open.is_empty()).then(|| self.program(target, &open, &[], sample)).flatten();
            let support = support.ok_or(if round == 0 { Miss::Infeasible } else { Miss::Unlifted })?;
            let fixed = self.fix_weights(&support, target, rules);
            if fixed.is_empty() {
                break;
            }
            open.retain(|cone| !fixed.contains(cone));
        }
        Err(Miss::Unlifted)
    }

    /// The multipliers of these columns as rational functions. If the program met `target` only within its
    /// tolerance, a second one makes up the exact difference.
    fn lift(
        &self,
        mut columns: Vec<usize>,
        target: &Form,
        rules: &Rules,
        sample: &[f64],
    ) -> Result<Terms, Miss> {
        for _ in 0..2 {
            let forms: Vec<&Form> = columns.iter().map(|&column| &self.columns[column].form).collect();
            let (solved, is_exact) = self.eliminate(&forms, target, rules).ok_or(Miss::Unlifted)?;
            let used = columns
                .iter()
                .zip(&solved)
                .filter_map(|(&column, value)| Some((&self.columns[column], value.get(&CONSTANT)?)));
            if is_exact {
                return Ok(used
                    .map(|(column, value)| {
                        ((oriented(&column.fact, sample), column.is_averaged), value.clone())
                    })
                    .collect());
            }
            let rest = used.fold(target.clone(), |rest, (column, value)| rest - column.form.clone() * value);
            let rest: Form =
                rest.terms().map(|(atom, value)| (atom.clone(), rules.reduce(value.clone()))).collect();
            let is_large = |(_, value): &(&usize, &Linear<usize>)| {
                value.get(&CONSTANT).is_some_and(|value| value.estimate(sample) > 1e-6)
            };
            let large: Vec<usize> =
                columns.iter().zip(&solved).filter(is_large).map(|(&column, _)| column).collect();
            let is_small = largest(&estimate(&rest, sample)) < 1e-5 * largest(&estimate(target, sample));
            let more = self.program(&rest, &[], &large, sample).ok_or(if is_small {
                Miss::Infeasible
            } else {
                Miss::Unlifted
            })?;
            columns = large.into_iter().chain(more.columns).collect::<BTreeSet<_>>().into_iter().collect();
        }
        Err(Miss::Unlifted)
    }

    /// Multipliers for fewer than `count` facts, if a program with random costs finds such.
    pub(super) fn shorten(
        &mut self,
        count: usize,
        target: &Form,
        rules: &Rules,
        sample: &[f64],
        random: &mut Xoshiro256PlusPlus,
    ) -> Option<Terms> {
        self.columns.iter_mut().for_each(|column| column.cost = random.random_range(-1.5_f64..1.5).exp());
        let columns = self.program(target, &[], &[], sample)?.columns;
        (columns.len() <= count)
            .then(|| self.lift(columns, target, rules, sample).ok())?
            .filter(|terms| terms.len() < count)
    }

    /// Where the identity determines α and one of β and γ, the weight that wastes nothing is 2β/α or α/(2γ).
    /// Adds Young's inequality with that weight, and gives the cones for which it did.
    fn fix_weights(&mut self, support: &Support, target: &Form, rules: &Rules) -> Vec<usize> {
        let cones = support.cones.iter().flat_map(|&cone| &self.cones[cone].forms);
        let forms: Vec<&Form> =
            cones.chain(support.columns.iter().map(|&column| &self.columns[column].form)).collect();
        let (solved, _) = self.eliminate(&forms, target, rules).unwrap_or_default();
        let mut fixed = Vec::new();
        for (&cone, parts) in support.cones.iter().zip(solved.as_chunks::<3>().0) {
            // A quotient may be determined although its parts are not.
            let quotient = |above: &Linear<usize>, below: &Linear<usize>| {
                let (key, first) = below.terms().next()?;
                above.get(key)?.over(first).filter(|quotient| below.clone() * quotient == *above)
            };
            let [beta, gamma, alpha] = parts;
            let weights = [
                quotient(&(beta.clone() * &2.into()), alpha),
                quotient(&(alpha.clone() * &Ratio::half()), gamma),
                balanced(beta, gamma).and_then(|beta| quotient(&(beta * &2.into()), alpha)),
            ];
            for weight in weights.into_iter().flatten() {
                let Cone { pairing, is_averaged, .. } = self.cones[cone].clone();
                let fact = Fact::Young { pairing, weight: rules.reduce(weight) };
                let Some((form, sense)) = fact.statement(self.model, &[]) else { continue };
                let form = if is_averaged { self.model.mean(&form) } else { form };
                self.columns.push(Column::new(fact, is_averaged, form, sense));
                fixed.push(cone);
            }
        }
        fixed
    }

    /// Minimises the sum of the multipliers, which favours few facts. A cone is relaxed to β/t + γt ≥ |α| for
    /// some values of t, and more are added while the solution lies outside it. The `free` columns may have
    /// either sign.
    fn program(&self, target: &Form, cones: &[usize], free: &[usize], sample: &[f64]) -> Option<Support> {
        let mut problem = Problem::new(OptimizationDirection::Minimize);
        let mut rows: BTreeMap<&Atom, Vec<(Variable, f64)>> =
            target.keys().map(|atom| (atom, Vec::new())).collect();
        let mut add = |form, cost: f64, sign: f64, is_scaled: bool| {
            let entries = estimate(form, sample);
            let scale = if is_scaled { largest(&entries) } else { 1.0 };
            let variable = problem.add_var(cost, (0.0, f64::INFINITY));
            entries.into_iter().for_each(|(atom, value)| {
                rows.entry(atom).or_default().push((variable, sign * value / scale))
            });
            variable
        };
        let mut variables = Vec::new();
        for (index, Column { form, sense, cost, .. }) in self.columns.iter().enumerate() {
            let cost = if free.contains(&index) { 0.0 } else { *cost };
            let signs =
                if *sense == Sense::Zero || free.contains(&index) { &[1.0, -1.0][..] } else { &[1.0] };
            variables.extend(signs.iter().map(|&sign| (index, add(form, cost, sign, true))));
        }
        let parts = |&cone: &usize| {
            let [a, b, c] = &self.cones[cone].forms;
            [
                add(a, 0.05, 1.0, false),
                add(b, 0.05, 1.0, false),
                add(c, 1.0, 1.0, false),
                add(c, 1.0, -1.0, false),
            ]
        };
        let parts: Vec<[Variable; 4]> = cones.iter().map(parts).collect();
        let cut = |[beta, gamma, up, down]: [Variable; 4], t: f64| {
            [(beta, 1.0 / t), (gamma, t), (up, -1.0), (down, -1.0)]
        };
        for (&own, t) in parts.iter().flat_map(|own| [1e-3, 0.3, 3.0, 1e3].map(|t| (own, t))) {
            problem.add_constraint(cut(own, t), ComparisonOp::Ge, 0.0);
        }
        let wanted: BTreeMap<&Atom, f64> = estimate(target, sample).into_iter().collect();
        let scale = wanted.values().fold(f64::MIN_POSITIVE, |scale, value| scale.max(value.abs()));
        let size = rows.values().map(Vec::len).sum::<usize>() + 16 * parts.len();
        self.work.spend(size * (100 + rows.len()) / 30)?;
        for (atom, row) in rows {
            problem.add_constraint(
                row,
                ComparisonOp::Eq,
                wanted.get(atom).map_or(0.0, |value| value / scale),
            );
        }

        let mut solution: Solution = problem.solve().ok()?.into_solution().ok()?;
        let values = |solution: &Solution, own: &[Variable; 4]| {
            own.map(|variable| solution.var_value(variable).max(0.0))
        };
        for _ in 0..MAX_CUTS {
            let excess = |own: &[Variable; 4]| {
                let [beta, gamma, up, down] = values(&solution, own);
                (up + down - 2.0 * (beta * gamma).sqrt(), ((beta + 1e-9) / (gamma + 1e-9)).sqrt(), *own)
            };
            let worst = parts.iter().map(excess).max_by(|a, b| a.0.total_cmp(&b.0));
            let Some((_, t, own)) = worst.filter(|(excess, ..)| *excess > 1e-6) else { break };
            self.work.spend(size / 2)?;
            solution =
                solution.add_constraint(cut(own, t), ComparisonOp::Ge, 0.0).ok()?.0.into_solution().ok()?;
        }
        let is_used = |own: &[Variable; 4]| values(&solution, own)[2..].iter().sum::<f64>() > 1e-5;
        let floor = if cones.is_empty() { NEGLIGIBLE } else { 1e-7 };
        let used = variables.iter().filter(|(_, variable)| solution.var_value(*variable) > floor);
        Some(Support {
            columns: used.map(|&(index, _)| index).collect(),
            cones: cones.iter().zip(&parts).filter(|(_, own)| is_used(own)).map(|(&cone, _)| cone).collect(),
        })
    }

    /// Solves Σ xᵢ·formᵢ = `target` by Gauss–Jordan elimination, sparsest row first. Each unknown comes back as a
    /// combination of [`CONSTANT`] and of those that remain free. The flag tells whether every row could be met.
    fn eliminate(&self, forms: &[&Form], target: &Form, rules: &Rules) -> Option<(Vec<Linear<usize>>, bool)> {
        let mut rows: BTreeMap<&Atom, Linear<usize>> = BTreeMap::new();
        let opposite = -target.clone();
        for (unknown, form) in forms.iter().copied().enumerate().chain([(CONSTANT, &opposite)]) {
            form.terms().for_each(|(atom, value)| {
                rows.entry(atom).or_default().add_term(unknown, rules.reduce(value.clone()))
            });
        }
        let mut rows: Vec<Linear<usize>> = rows.into_values().collect();
        let mut solved: Vec<Linear<usize>> = (0..forms.len()).map(Linear::of).collect();
        let mut is_exact = true;
        loop {
            rows.retain(|row| !row.is_zero());
            is_exact &= rows.extract_if(.., |row| row.keys().eq([&CONSTANT])).count() == 0;
            let Some(sparsest) = (0..rows.len()).min_by_key(|&row| rows[row].terms().len()) else {
                return Some((solved, is_exact));
            };
            let row = rows.swap_remove(sparsest);
            let unknowns = row.terms().filter(|(unknown, _)| **unknown != CONSTANT);
            let (unknown, pivot) = unknowns.min_by_key(|(_, value)| value.size())?;
            for other in rows.iter_mut().chain(&mut solved) {
                let Some(factor) = other.get(unknown).and_then(|value| (-value).over(pivot)) else {
                    continue;
                };
                self.work.spend(row.terms().len()).filter(|()| factor.size() <= MAX_SIZE)?;
                other.add_multiple(&factor, &row);
                if !rules.0.is_empty() {
                    *other = other.terms().map(|(&key, value)| (key, rules.reduce(value.clone()))).collect();
                }
            }
        }
    }
}

/// If β = b + b′z and γ = c + c′z for one free z, the β at which their product is greatest.
fn balanced(beta: &Linear<usize>, gamma: &Linear<usize>) -> Option<Linear<usize>> {
    let (free, slope) = beta.terms().next().filter(|(free, _)| **free != CONSTANT)?;
    let fixed = beta.clone() - gamma.clone() * &slope.over(gamma.get(free)?)?;
    fixed.keys().eq([&CONSTANT]).then(|| fixed * &Ratio::half())
}

/// The same fact, with a weight that is positive at the sample.
fn oriented(fact: &Fact, sample: &[f64]) -> Fact {
    match fact {
        Fact::Young { pairing: Pairing::Dual { w, v }, weight } if weight.estimate(sample) < 0.0 => {
            Fact::Young { pairing: Pairing::Dual { w: w.clone(), v: -v.clone() }, weight: -weight }
        }
        _ => fact.clone(),
    }
}

/// Among the unknowns of an elimination, the number 1.
const CONSTANT: usize = usize::MAX;

/// The coefficients at a sample, without those that are zero but for rounding.
fn estimate<'f>(form: &'f Form, sample: &[f64]) -> Vec<(&'f Atom, f64)> {
    form.terms()
        .map(|(atom, value)| (atom, value.estimate(sample)))
        .filter(|(_, value)| *value != 0.0)
        .collect()
}

fn largest(entries: &[(&Atom, f64)]) -> f64 {
    entries.iter().fold(0.0, |largest, (_, value)| value.abs().max(largest))
}
