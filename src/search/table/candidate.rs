//! Unknowns on their way to a case: floats at first, and short exact numbers one kind after another.

use std::collections::BTreeMap;
use std::ops::Range;

use rand::RngExt;
use rug::Rational;

use super::conditions::{Aim, Conditions};
use super::space::{Ask, Run, Sheet, Space};
use crate::claim::class::Row;
use crate::claim::{Case, Datum, Part};
use crate::language::{Function, Sort};
use crate::number::{Constant, Enclosure, Exact, Real};
use crate::problem::Random;
use crate::sdp::{Echelon, Float, Matrix, Sense, recognise, rounded};

/// The precision of a point that is irrational, and the digits to which a table gives it.
const IRRATIONAL: (u32, i32) = (192, 30);

/// The kinds of unknown, in the order in which they are rounded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    /// Each is a kind of its own.
    Scalar(usize),
    Variable,
    Slope,
    Value,
}

pub(super) struct Candidate<'a> {
    run: Run<'a, f64>,
    aim: Aim,
    /// How many it has.
    conditions: usize,
    unknowns: Vec<f64>,
    /// The size of a large change of each.
    units: Vec<f64>,
    /// Those that are rounded, and move no more.
    exact: Vec<Option<Rational>>,
    /// The unknowns of each scalar, vector and value.
    blocks: Vec<(Kind, Range<usize>)>,
    /// The operations spent, roughly.
    pub work: f64,
}

/// Hands out `unknowns` in their order.
fn in_turn<R: Clone>(mut unknowns: &[R], dim: usize) -> impl FnMut(Ask<R>) -> Vec<R> {
    move |ask| unknowns.split_off(..ask.width(dim)).unwrap_or_default().to_vec()
}

fn magnitude(values: &[f64]) -> f64 {
    values.iter().fold(0.0, |most, value| f64::max(most, value.abs()))
}

impl<'a> Candidate<'a> {
    /// Takes its first values from `start`, which may give fewer entries than a vector has. A vector that starts as
    /// exactly zero stays so.
    pub(super) fn new(
        space: &Space<'a>,
        aim: Aim,
        random: &mut Random,
        start: &mut dyn FnMut(Ask<f64>, &mut Random) -> Vec<f64>,
    ) -> Option<Self> {
        let (mut run, dim) = (space.run(Exact::to_f64), space.dim);
        let mut generic = |ask: Ask<f64>| match ask {
            Ask::Scalar(_) => vec![start(ask, random)[0] * (1.0 + 1e-6 * random.random::<f64>())],
            _ => (0..ask.width(dim)).map(|_| random.random_range(0.1..1.0)).collect(),
        };
        // The plan stands as far as this run gets; an undefined value leaves the rest to the next.
        run.conditions(aim, &mut generic);
        let (mut unknowns, mut blocks) = (Vec::new(), Vec::new());
        let conditions = run.conditions(aim, &mut |ask| {
            let mut values = start(ask, random);
            values.resize(ask.width(dim), 0.0);
            let kind = match ask {
                Ask::Scalar(_) | Ask::Factor(_) => Kind::Scalar(blocks.len()),
                Ask::Vector(_) | Ask::Minimiser(_) => Kind::Variable,
                Ask::Slope { .. } | Ask::Offset => Kind::Slope,
                Ask::Value { .. } => Kind::Value,
            };
            blocks.push((kind, unknowns.len()..unknowns.len() + values.len()));
            unknowns.extend(&values);
            values
        })?;
        let (units, exact) = (vec![1.0; unknowns.len()], vec![None; unknowns.len()]);
        let mut candidate =
            Self { run, aim, conditions: conditions.len(), unknowns, units, exact, blocks, work: 0.0 };
        for (kind, block) in candidate.blocks.clone() {
            let (own, greatest) = (magnitude(&candidate.unknowns[block.clone()]), candidate.greatest(kind));
            candidate.units[block.clone()].fill(if greatest > 0.0 { own.max(1e-2 * greatest) } else { 1.0 });
            if kind == Kind::Variable && own == 0.0 {
                candidate.exact[block].fill(Some(Rational::new()));
            }
        }
        Some(candidate)
    }

    /// The most rows in the table of an operator of several classes.
    pub(super) fn doubtful_rows(&self) -> usize {
        let sheets = self.run.space.program.functions.iter().zip(&self.run.sheets);
        sheets
            .filter(|(function, _)| function.is_of_several_classes())
            .map(|(_, sheet)| sheet.table.0.len())
            .max()
            .unwrap_or(0)
    }

    pub(super) fn size(&self) -> usize {
        self.unknowns.len()
    }

    fn of_kind(&self, kind: Kind) -> impl Iterator<Item = Range<usize>> {
        self.blocks.iter().filter(move |(own, _)| *own == kind).map(|(_, block)| block.clone())
    }

    fn greatest(&self, kind: Kind) -> f64 {
        self.of_kind(kind).map(|block| magnitude(&self.unknowns[block])).fold(0.0, f64::max)
    }

    pub(super) fn free(&self) -> Vec<usize> {
        (0..self.size()).filter(|&unknown| self.exact[unknown].is_none()).collect()
    }

    /// Moves some unknowns, each by so many of its units.
    pub(super) fn shift(&mut self, moves: &[(usize, f64)]) {
        moves.iter().for_each(|&(unknown, step)| self.unknowns[unknown] += step * self.units[unknown]);
    }

    /// The conditions as they would be after a [`shift`](Self::shift).
    pub(super) fn conditions_after(&mut self, moves: &[(usize, f64)]) -> Option<Conditions<f64>> {
        let (mut moved, dim) = (self.unknowns.clone(), self.run.space.dim);
        moves.iter().for_each(|&(unknown, step)| moved[unknown] += step * self.units[unknown]);
        let conditions = self.run.conditions(self.aim, &mut in_turn(&moved, dim));
        // A class has other inequalities where L = m.
        let conditions = conditions.filter(|conditions| conditions.len() == self.conditions);
        let nodes = if self.aim == Aim::Scalars { 10 } else { self.run.space.program.nodes.len() };
        let outcomes = self.run.inputs.probabilities.last().map_or(1, Vec::len).max(1);
        self.work += (nodes * outcomes * (150 + 5 * dim)
            + conditions.as_ref().map_or(0, Vec::len) * (20 + 5 * dim)) as f64;
        conditions
    }

    /// Free unknowns in which the equalities are linear all together, one for each equality if there are enough.
    fn pivots(&mut self) -> Option<Vec<usize>> {
        let (here, free) = (self.conditions_after(&[])?, self.free());
        if here.iter().all(|(_, sense)| *sense != Sense::Zero) {
            return Some(Vec::new());
        }
        let linear = self.linearise(&free, &here)?;
        let equalities: Vec<usize> =
            (0..linear.rows.len()).filter(|&i| linear.rows[i].1 == Sense::Zero).collect();
        let columns = Matrix::from_fn(free.len(), equalities.len(), |j, i| linear.slopes[(equalities[i], j)]);
        let (mut rest, mut chosen) = (columns.times(&columns.transposed()), Vec::new());
        for column in (0..free.len()).rev() {
            // Unequal steps, so that no two curvatures cancel.
            let steps: Vec<(usize, f64)> =
                chosen.iter().chain([&column]).map(|&j: &usize| (j, 0.1 / (2.0 + j as f64).ln())).collect();
            let is_linear = |there: Conditions<f64>| {
                equalities.iter().enumerate().all(|(i, &row)| {
                    let (index, _, weight) = linear.rows[row];
                    let expected: f64 = steps.iter().map(|&(j, step)| columns[(j, i)] * step).sum();
                    ((there[index].0 - here[index].0) * weight - expected).abs() < 1e-7
                })
            };
            let moves: Vec<(usize, f64)> = steps.iter().map(|&(j, step)| (free[j], step)).collect();
            if rest[(column, column)] > 1e-6 && self.conditions_after(&moves).is_some_and(is_linear) {
                rest.eliminate(column);
                chosen.push(column);
            }
        }
        Some(chosen.into_iter().map(|column| free[column]).collect())
    }

    /// Fixes the unknowns of one kind, but for `pivots`, at so many digits.
    fn round(&mut self, kind: Kind, digits: i32, pivots: &[usize]) {
        for block in self.of_kind(kind).collect::<Vec<_>>() {
            let size = magnitude(&self.unknowns[block.clone()]).max(1e-2 * self.greatest(kind));
            for unknown in block.filter(|unknown| !pivots.contains(unknown)) {
                let value = self.unknowns[unknown];
                let lost = (size.log10().floor() - value.abs().log10().floor()).min(99.0) as i32;
                let short = match (recognise(value), kind) {
                    _ if self.exact[unknown].is_some() => continue,
                    ((fraction, doubt), Kind::Scalar(_)) if doubt < 1e-6 && *fraction.denom() < 100 => {
                        fraction
                    }
                    _ if lost > digits => Rational::new(),
                    _ => rounded(&value.to_rational(), digits - lost),
                };
                self.unknowns[unknown] = short.to_f64();
                self.exact[unknown] = Some(short);
            }
        }
    }

    /// Rounds a candidate that meets its conditions to a case, with the fewest of `digits` that keep it so. After each
    /// kind is rounded, the later ones get up to `iterations` steps to make up for it.
    pub(super) fn shortened(&mut self, digits: &[i32], iterations: usize) -> Option<Case> {
        let (pivots, start) = (self.pivots()?, (self.unknowns.clone(), self.exact.clone()));
        let iterations = if pivots.is_empty() { iterations } else { iterations.max(3) };
        let mut kinds: Vec<Kind> = self.blocks.iter().map(|(kind, _)| *kind).collect();
        kinds.sort_unstable();
        kinds.dedup();
        for kind in kinds {
            let before = (self.unknowns.clone(), self.exact.clone());
            for &digits in digits.iter().chain(&[17]) {
                (self.unknowns, self.exact) = before.clone();
                self.round(kind, digits, &pivots);
                if self.descend(1e-2 * 0.03_f64.powi(digits), iterations) {
                    break;
                }
            }
        }
        let unknowns = self.unknowns.iter().zip(&self.exact);
        let unknowns = unknowns
            .map(|(value, exact)| exact.clone().unwrap_or_else(|| rounded(&value.to_rational(), 15)))
            .collect();
        (self.unknowns, self.exact) = start;
        self.case(unknowns, &pivots)
    }

    /// The case of these unknowns, once `pivots` have solved the equalities exactly.
    fn case(&self, mut unknowns: Vec<Rational>, pivots: &[usize]) -> Option<Case> {
        let mut run = self.run.space.run(|value| value.with_precision(IRRATIONAL.0));
        run.plan.clone_from(&self.run.plan);
        let (aim, dim) = (self.aim, self.run.space.dim);
        let exactly = |values: &[Rational]| {
            values.iter().map(|value| Exact::new(value.clone(), IRRATIONAL.0)).collect::<Vec<_>>()
        };
        if !pivots.is_empty() {
            let mut equalities = |unknowns: &[Rational]| -> Option<Vec<Rational>> {
                let conditions = run.conditions(aim, &mut in_turn(&exactly(unknowns), dim))?.into_iter();
                conditions
                    .filter(|(_, sense)| *sense == Sense::Zero)
                    .map(|(value, _)| value.as_rational().cloned())
                    .collect()
            };
            // The last unknown of these equations is 1, and the others are the changes of the pivots.
            let here = equalities(&unknowns)?;
            let mut equations: Vec<_> =
                here.iter().map(|value| BTreeMap::from([(pivots.len(), value.clone())])).collect();
            for (column, &pivot) in pivots.iter().enumerate() {
                let (mut moved, step) = (unknowns.clone(), (1e-3 * self.units[pivot]).to_rational());
                moved[pivot] += &step;
                for ((equation, there), here) in equations.iter_mut().zip(equalities(&moved)?).zip(&here) {
                    equation.insert(column, (there - here) / &step);
                }
            }
            let (mut echelon, mut changes) = (Echelon::default(), vec![Rational::new(); pivots.len()]);
            equations
                .into_iter()
                .for_each(|equation| echelon.add(equation, |column| f64::from(column < pivots.len())));
            changes.push(1.into());
            echelon.complete(&mut changes);
            pivots.iter().zip(changes).for_each(|(&pivot, change)| unknowns[pivot] += change);
        }
        let unknowns = exactly(&unknowns);
        if aim == Aim::Scalars {
            run.bind_scalars(&mut in_turn(&unknowns, dim));
        } else {
            run.complete(&mut in_turn(&unknowns, dim))?;
        }
        written(&run)
    }
}

fn number(value: &Exact) -> Option<Datum> {
    let nearby = || Some(rounded(&value.nearby_rational()?, IRRATIONAL.1));
    Some(Datum::Number(Constant::from(&value.as_rational().cloned().or_else(nearby)?)))
}

fn list(values: &[Exact]) -> Option<Datum> {
    values.iter().map(number).collect::<Option<_>>().map(Datum::List)
}

/// The given values, and all that the run has bound.
fn written(run: &Run<Exact>) -> Option<Case> {
    let (Space { program, given, dim, .. }, inputs) = (&run.space, &run.inputs);
    let mut case = Case::default();
    program
        .horizon
        .iter()
        .for_each(|(name, value)| case.insert(name, Datum::Number((&Rational::from(*value)).into())));
    for (variable, values) in
        program.variables.iter().zip(&inputs.variables).filter(|(_, values)| !values.is_empty())
    {
        let datum = match variable.sort {
            Sort::Scalar => number(&values[0])?,
            Sort::Point | Sort::Vector => list(values)?,
            Sort::Noise => {
                let outcomes = inputs.probabilities[variable.stage - 1].iter().zip(values.chunks(*dim));
                let outcome =
                    |(probability, value)| Some(Datum::List(vec![number(probability)?, list(value)?]));
                Datum::List(outcomes.map(outcome).collect::<Option<_>>()?)
            }
        };
        case.insert(&variable.name, datum);
    }
    for part in run.space.constants() {
        case.insert(part.key(program), number(if part == Part::Mu { &inputs.mu } else { &inputs.ell })?);
    }
    for (index, Sheet { table, is_tied, .. }) in run.sheets.iter().enumerate() {
        let function = program.functions.get(index);
        let row = |Row { point, value, slope }: &Row<Exact>| {
            let value = if function.is_some_and(Function::is_operator) { None } else { Some(number(value)?) };
            Some(Datum::List([list(point)?].into_iter().chain(value).chain([list(slope)?]).collect()))
        };
        // Of two slopes at one point, `grad` takes the first.
        let mut rows: Vec<_> = is_tied.iter().zip(&table.0).collect();
        rows.sort_by_key(|(is_tied, _)| **is_tied);
        let rows: Vec<Datum> = rows.into_iter().map(|(_, own)| row(own)).collect::<Option<_>>()?;
        if !rows.is_empty() {
            case.insert(
                function.map_or(Part::Table.key(program), |function| &function.name),
                Datum::List(rows),
            );
        }
    }
    case.extend(given);
    Some(case)
}
