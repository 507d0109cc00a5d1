//! Performance estimation. In the Euclidean geometry the inner products form a Gram matrix, so what a sum of facts
//! leaves of a goal may be any sum of squares, and a semidefinite program finds the multipliers.
//!
//! That program is in numbers. A symbol is removed by an equation, or by widening a class, or as a unit. For the few
//! that remain, the multipliers are found at many values and interpolated. The checker then has the last word on all.

mod equations;
mod fit;
mod pose;
mod scaling;
mod squares;
mod worst;

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, Ordering};

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rug::Rational;
pub(crate) use worst::{Instance, Outline, Worst};

use self::fit::{interpolant, monomials, substituted};
use self::pose::{Problem, Row};
use self::scaling::Scaling;
use self::squares::squares;
use super::region::Region;
use super::rules::Rules;
use crate::claim::class::Class;
use crate::language::Property;
use crate::prove::algebra::Ratio;
use crate::prove::fact::Fact;
use crate::prove::model::{Atom, Basis, Form, Goal, Map, Model, Premise, Sense, Side};
use crate::sdp::{Float, Sparse, System, contradiction, rounded, simplest_between};

/// For one, two and three symbols, the highest degree of an interpolated multiplier.
const MAX_DEGREES: [u32; 3] = [8, 4, 3];

/// Interpolation solves hundreds of programs, so it keeps to this many vectors.
const MAX_INTERPOLATED: usize = 8;

type Terms = Vec<(Fact, Ratio)>;

/// Multiples of facts that add up to the goal, modulo the scalar equations.
pub(super) fn search(
    model: &Model,
    premises: &[Premise],
    goal: &Goal,
    region: &Region,
    cancel: &AtomicBool,
) -> Option<Terms> {
    let Region { rules, samples, .. } = region;
    let typical = samples.first()?;
    let size = |value: &Ratio| rules.reduce(value.clone()).estimate(typical);
    let problem = Problem::new(model, premises, goal, widened(model, premises, goal, size), size);
    let symbols = problem.symbols(|value| rules.reduce(value.clone()));
    let mut lift = Lift { problem, rules, scaling: Scaling::default(), free: Vec::new(), cancel };
    if rules.0.iter().any(|rule| symbols.contains(&rule.symbol)) {
        return None;
    }
    if !symbols.is_empty() {
        let is_positive = |symbol: &usize| samples.iter().all(|sample| sample[*symbol] > 0.0);
        let positive = symbols.iter().copied().filter(is_positive).collect();
        lift.scaling = Scaling::new(lift.chain().into_iter(), model.symbols.len(), &positive);
        lift.free = symbols.into_iter().filter(|&symbol| !lift.scaling.is_unit(symbol)).collect();
    }
    if lift.free.is_empty() {
        let numbers =
            |multipliers: Sparse<Rational>| multipliers.into_iter().map(|(row, value)| (row, value.into()));
        contradiction(&lift.system(&[])?, |found| lift.terms(numbers(per_goal(found)?)))
    } else {
        lift.interpolated(samples)
    }
}

/// The model's classes, where a modulus of convexity that is a symbol of no other use becomes its lower bound. This is
/// what `mu >= 0` asks for.
fn widened(
    model: &Model,
    premises: &[Premise],
    goal: &Goal,
    size: impl Fn(&Ratio) -> f64,
) -> Vec<(Map, Class<Ratio>)> {
    let forms = premises
        .iter()
        .map(|known| &known.form)
        .filter(|form| form.as_scalar().is_none())
        .chain([&goal.form]);
    let used: BTreeSet<usize> = (forms.flat_map(|form| form.terms().map(|(_, value)| value)))
        .chain(model.points.iter().flat_map(|point| point.vector.terms().map(|(_, value)| value)))
        .flat_map(Ratio::symbols)
        .collect();
    let lower_bound = |modulus: &Ratio| {
        let symbol = modulus
            .symbols()
            .pop_first()
            .filter(|&own| *modulus == Ratio::symbol(own) && !used.contains(&own))?;
        let bound = |known: &Premise| {
            let value =
                known.form.as_scalar().filter(|value| !value.denominator().symbols().contains(&symbol))?;
            let [rest, slope] =
                <[_; 2]>::try_from(value.numerator().coefficients(symbol)).ok()?.map(Ratio::from);
            let rises = size(&slope.over(&value.denominator().into())?) > 0.0;
            (-rest).over(&slope).filter(|_| rises && known.sense != Sense::Nonzero)
        };
        premises.iter().filter_map(bound).max_by(|a, b| size(a).total_cmp(&size(b)))
    };
    let mut classes = model.classes.clone();
    for (property, parameter) in classes.iter_mut().flat_map(|(_, class)| &mut class.properties) {
        if let Some(bound) =
            lower_bound(parameter).filter(|_| matches!(property, Property::Convex | Property::Monotone))
        {
            *parameter = bound;
        }
    }
    classes
}

/// The multipliers of the facts, when that of the goal's denial is 1.
fn per_goal(multipliers: &Sparse<Rational>) -> Option<Sparse<Rational>> {
    let ((_, unit), facts) = multipliers.split_first().filter(|((row, _), _)| *row == 0)?;
    Some(facts.iter().map(|(row, value)| (*row, value.clone() / unit)).collect())
}

/// Turns multipliers at numbers into multipliers for all values of the symbols.
struct Lift<'a> {
    problem: Problem<'a>,
    rules: &'a Rules,
    scaling: Scaling,
    /// The symbols that are not units.
    free: Vec<usize>,
    cancel: &'a AtomicBool,
}

impl Lift<'_> {
    /// The program at these values of the free symbols, with 1 for each unit.
    fn system(&self, point: &[Rational]) -> Option<System<Rational>> {
        let count = self.problem.model.symbols.len();
        let mut values: Vec<_> =
            (0..count).map(|symbol| self.scaling.is_unit(symbol).then(|| 1.into())).collect();
        self.free.iter().zip(point).for_each(|(&symbol, value)| values[symbol] = Some(value.clone().into()));
        let at = |value: &Ratio| match value.as_number() {
            Some(number) => Some(number.clone()),
            None => substituted(&self.rules.reduce(value.clone()), &values)?.as_number().cloned(),
        };
        self.problem.system(at).filter(|_| !self.cancel.load(Ordering::Relaxed))
    }

    /// The facts that add up to a row. An inequality of a widened class is the model's plus a multiple of another.
    fn facts(&self, row: &Row) -> Terms {
        let Row::Fact(fact) = row else { return Vec::new() };
        let (model, mut terms) = (self.problem.model, vec![(fact.clone(), Ratio::from(1))]);
        if let Fact::Class { inequality, u, v } = *fact
            && let Some(index) = model.classes.iter().position(|(map, _)| *map == model.samples[u].map)
            && let [own, wide] = [&model.classes, &self.problem.classes].map(|classes| &classes[index].1)
            && own.properties != wide.properties
        {
            let [before, after] = [own, wide].map(|class| class.inequalities().swap_remove(inequality));
            let smooth = own.properties.iter().position(|(property, _)| *property == Property::Smooth);
            terms.push(match smooth.filter(|_| after.remainder != before.remainder) {
                Some(property) => {
                    (Fact::Descent { property, u: v, v: u }, after.remainder - before.remainder)
                }
                None => {
                    let dx = model.difference(model.samples[u].point, model.samples[v].point);
                    (Fact::Square(Side::Primal, dx), after.xx - before.xx)
                }
            });
        }
        terms.retain(|(_, multiplier)| !multiplier.is_zero());
        terms
    }

    fn form(&self, row: &Row) -> Option<Form> {
        let mut sum = if let Row::Fact(_) = row { Form::default() } else { self.problem.statement(row)?.0 };
        for (fact, multiplier) in self.facts(row) {
            sum.add_multiple(&multiplier, &self.problem.statement(&Row::Fact(fact))?.0);
        }
        let plain = self.problem.plain(sum);
        let reduced =
            || plain.terms().map(|(atom, value)| (atom.clone(), self.rules.reduce(value.clone()))).collect();
        Some(if self.rules.0.is_empty() { plain } else { reduced() })
    }

    /// Enough forms to show the dimension of every unknown.
    fn chain(&self) -> Vec<Form> {
        let samples = &self.problem.model.samples;
        let links = |row: &&Row| match **row {
            Row::Fact(Fact::Class { u, v, .. }) => {
                u < v && samples[u + 1..v].iter().all(|own| own.map != samples[u].map)
            }
            Row::Fact(_) | Row::Denial | Row::Centred(..) => true,
        };
        let rows = self.problem.rows.iter().filter(|(_, is_lazy)| !is_lazy).map(|(row, _)| row);
        let equations = self.problem.model.equations.iter().map(|(_, zero)| zero.dot(zero));
        rows.filter(links).filter_map(|row| self.form(row)).chain(equations).collect()
    }

    /// The whole sum, from multipliers that still lack their units.
    fn terms(&self, multipliers: impl Iterator<Item = (usize, Ratio)>) -> Option<Terms> {
        let goal = -self.form(&Row::Denial)?;
        let (mut rest, mut terms) = (goal.clone(), Terms::new());
        for (row, multiplier) in multipliers.map(|(row, multiplier)| (&self.problem.rows[row].0, multiplier))
        {
            let form = self.form(row)?;
            let multiplier = multiplier * self.scaling.quotient(&goal, &form)?;
            rest.add_multiple(&-&multiplier, &form);
            terms.extend(self.facts(row).into_iter().map(|(fact, share)| (fact, &share * &multiplier)));
        }
        terms.extend(self.absorb_errors(&goal, &mut rest)?);
        let (rest, orthogonal) = self.problem.equations.reduce(rest);
        terms.extend(orthogonal.into_iter().chain(squares(&rest, |value| self.rules.reduce(value.clone()))?));
        Some(terms)
    }

    /// Pays for the errors of enclosures in `rest` with their bounds, which costs about as much slack as they are small.
    fn absorb_errors(&self, goal: &Form, rest: &mut Form) -> Option<Terms> {
        let (mut terms, ones) = (Terms::new(), vec![1.0; self.problem.model.symbols.len()]);
        for (index, premise @ Premise { form, .. }) in self.problem.premises.iter().enumerate().rev() {
            let Some(node) = self.problem.model.error_of(premise) else { continue };
            let multiplier = if let Some(share) = form.get(&Atom::Node(node)) {
                // Of the two bounds of a scalar, the one with the right sign cancels it.
                rest.get(&Atom::Node(node))
                    .map(|value| value * share)
                    .filter(|value| value.estimate(&ones) > 0.0)
            } else {
                let error = Basis::Node(node);
                let products = rest
                    .terms()
                    .filter(|(atom, _)| matches!(atom, Atom::Dot(u, v) if *u == error || *v == error));
                let size = products.map(|(_, value)| value.estimate(&ones).abs()).fold(0.0, f64::max);
                let units = self.scaling.quotient(goal, form)?;
                (size > 0.0).then(|| Ratio::from(rounded(&(2.0 * size).to_rational(), 1)) * units)
            };
            if let Some(multiplier) = multiplier {
                rest.add_multiple(&-&multiplier, &self.problem.plain(form.clone()));
                terms.push((Fact::Premise(index), multiplier));
            }
        }
        Some(terms)
    }

    /// Short values of the free symbols, as pure numbers, that lie strictly inside the region.
    fn points(&self, samples: &[Vec<f64>], pure: &[Ratio]) -> Vec<Vec<Rational>> {
        let conditions = self
            .problem
            .premises
            .iter()
            .filter(|known| matches!(known.sense, Sense::Nonnegative | Sense::Positive));
        let conditions: Vec<Ratio> =
            conditions.filter_map(|known| Some(self.rules.reduce(known.form.as_scalar()?))).collect();
        let (mut random, mut points) = (Xoshiro256PlusPlus::seed_from_u64(0), Vec::new());
        for (attempt, sample) in samples.iter().take(16).cycle().take(600).enumerate() {
            let (mut moved, mut point) = (sample.clone(), Vec::new());
            let (spread, tolerance) =
                (random.random_range(-3.0..0.0_f64).exp(), 0.2 / (1.0 + attempt as f64 / 10.0));
            for (&symbol, pure) in self.free.iter().zip(pure) {
                let near = pure.estimate(sample) * (spread * random.random_range(-1.0..1.0)).exp();
                let [low, high] =
                    [-tolerance, tolerance].map(|offset| (near + offset * near.abs()).to_rational());
                point.push(simplest_between(&low, &high));
                moved[symbol] *= point[point.len() - 1].to_f64() / pure.estimate(sample);
            }
            let is_inside = |value: &Ratio| {
                value.as_number().is_some() || value.estimate(&moved) > 1e-9 * value.estimate(sample).abs()
            };
            if conditions.iter().all(is_inside) && !points.contains(&point) {
                points.push(point);
            }
        }
        points
    }

    /// With the fewest facts the multipliers are often unique, and then rational functions of the free symbols.
    fn interpolated(&self, samples: &[Vec<f64>]) -> Option<Terms> {
        let most =
            *MAX_DEGREES.get(self.free.len() - 1).filter(|_| self.problem.basis.len() <= MAX_INTERPOLATED)?;
        let pure: Vec<Ratio> =
            self.free.iter().map(|&symbol| self.scaling.pure(symbol)).collect::<Option<_>>()?;
        let points = self.points(samples, &pure);
        let solve = |system: &System<Rational>, rows: &[usize]| {
            let found = contradiction(&system.select(rows), per_goal)?;
            Some(found.into_iter().map(|(place, value)| (rows[place], value)).collect::<Sparse<Rational>>())
        };
        let probes: Vec<System<Rational>> =
            points.iter().take(3).map(|point| self.system(point)).collect::<Option<_>>()?;
        let all: Vec<usize> = (0..self.problem.rows.len()).collect();
        let used = |rows: &[usize]| {
            let found: Vec<_> = probes.iter().map(|system| solve(system, rows)).collect::<Option<_>>()?;
            let used: BTreeSet<usize> = found.into_iter().flatten().map(|(row, _)| row).chain([0]).collect();
            Some(Vec::from_iter(used))
        };
        let mut rows = used(&all)?;
        let mut trials = rows[1..].to_vec();
        trials.sort_by_key(|&row| !self.problem.rows[row].1);
        for row in trials {
            let fewer: Vec<usize> = rows.iter().copied().filter(|&own| own != row).collect();
            rows = (fewer.len() < rows.len()).then(|| used(&fewer)).flatten().unwrap_or(rows);
        }

        let pure: Vec<Option<Ratio>> = pure.into_iter().map(Some).collect();
        let (mut found, mut fitted) = (Vec::<Sparse<Rational>>::new(), vec![None; rows.len() - 1]);
        for degree in 0..=most {
            let points = points.get(..2 * monomials(self.free.len(), degree).len() + 3)?;
            for point in &points[found.len()..] {
                found.push(solve(&self.system(point)?, &rows)?);
            }
            for (row, multiplier) in rows[1..].iter().zip(&mut fitted).filter(|(_, own)| own.is_none()) {
                let value =
                    |at: &Sparse<Rational>| at.iter().find(|(own, _)| own == row).map(|own| own.1.clone());
                let values: Vec<Rational> = found.iter().map(|at| value(at).unwrap_or_default()).collect();
                *multiplier = interpolant(points, &values, degree).and_then(|own| substituted(&own, &pure));
                if multiplier.is_none() {
                    break;
                }
            }
            if let Some(multipliers) = fitted.iter().cloned().collect::<Option<Vec<Ratio>>>() {
                return self.terms(rows[1..].iter().copied().zip(multipliers));
            }
        }
        None
    }
}
