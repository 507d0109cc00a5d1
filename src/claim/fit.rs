//! Whether a case and a setting fit a program. What passes here can be evaluated without a panic.

use super::{Case, ClaimError, Datum, Part};
use crate::geometry::{Domain, Norm, Setting};
use crate::language::{Bounds, MAX_DIM, Need, Op, Program, Shape, Sort, Variable, nearest};
use crate::number::Constant;

/// The rows of a table, of which each pair is checked.
const MAX_ROWS: usize = 2000;

/// Checks that the program has a meaning in the setting.
pub(crate) fn check_setting(program: &Program, setting: &Setting) -> Result<(), ClaimError> {
    let geometry = setting.geometry();
    program.needs.iter().try_for_each(|need| {
        let (is_met, reason) = match need {
            Need::EuclideanGeometry => (
                geometry.is_half_squared_distance(),
                "a declared function or operator needs --geometry euclidean",
            ),
            Need::EuclideanNorm => (
                geometry.norm() == Norm::Euclidean,
                "the derivative of a norm needs a geometry with the Euclidean norm",
            ),
            Need::NoRegulariser => {
                (is_unregularised(setting), "argmin(F) needs --reg none; otherwise write argmin(Phi)")
            }
        };
        if is_met { Ok(()) } else { Err(ClaimError::Unsuited(reason)) }
    })
}

pub(super) fn is_unregularised(setting: &Setting) -> bool {
    setting.regulariser().l1().is_zero() && setting.regulariser().l2().is_zero()
}

/// Checks that the case binds all that the program reads and fits the setting, and gives its dimension.
pub(crate) fn check(program: &Program, setting: &Setting, case: &Case) -> Result<usize, ClaimError> {
    let variables = program.variables.iter().map(|variable| variable.name.as_str());
    let functions = program.functions.iter().map(|function| function.name.as_str());
    let ell = Part::Table.is_in(program, case).then(|| Part::Ell.key(program));
    if let Some(missing) = variables.chain(functions).chain(ell).find(|name| !case.binds(name)) {
        return Err(ClaimError::Unbound(missing.to_owned()));
    }
    match check_given(program, setting, case)? {
        None if program.uses(|op| op == Op::Dimension) => Err(ClaimError::Unbound("d".to_owned())),
        None => {
            let rows = setting.domain().rows();
            Ok(program.least_dim().next_multiple_of(rows))
        }
        Some(dim) => Ok(dim),
    }
}

/// Checks that what the case binds fits the setting, and gives its dimension if it shows one.
pub(crate) fn check_given(
    program: &Program,
    setting: &Setting,
    case: &Case,
) -> Result<Option<usize>, ClaimError> {
    check_setting(program, setting)?;
    let Some((dim, _)) = dimension(program, case)? else { return Ok(None) };
    check_dim(program, setting, dim)?;
    check_formula(program, setting, case)?;
    if Part::Table.is_in(program, case) && !setting.geometry().is_half_squared_distance() {
        return Err(ClaimError::Unsuited("a table of F needs --geometry euclidean"));
    }
    for Variable { name, .. } in program.variables.iter().filter(|variable| variable.sort == Sort::Point) {
        let Some(point) = case.get(name) else { continue };
        setting
            .domain()
            .check(&approximate(point))
            .map_err(|source| ClaimError::Point { name: name.clone(), source })?;
    }
    check_size(program, dim, &check_noise(program, case, dim)?)?;
    Ok(Some(dim))
}

pub(crate) fn check_dim(program: &Program, setting: &Setting, dim: usize) -> Result<(), ClaimError> {
    if dim > MAX_DIM {
        return Err(ClaimError::TooManyDimensions { dim, limit: MAX_DIM });
    }
    if dim < program.least_dim() {
        return Err(ClaimError::Index { index: program.least_dim() - 1, dim });
    }
    Ok(setting.domain().check_dim(dim)?)
}

/// Checks that ω is differentiable at every point that the case binds.
pub(crate) fn check_differentiable(
    program: &Program,
    setting: &Setting,
    case: &Case,
) -> Result<(), ClaimError> {
    let has_zero = |name: &str| {
        case.get(name)
            .is_some_and(|point| point.items().iter().filter_map(Datum::number).any(|x| !x.is_positive()))
    };
    let mut points = program.variables.iter().filter(|variable| variable.sort == Sort::Point);
    match points.find(|point| setting.geometry().needs_positive_points() && has_zero(&point.name)) {
        Some(point) => Err(ClaimError::form(
            &point.name,
            "positive in every entry, where this geometry's omega is differentiable",
        )),
        None => Ok(()),
    }
}

/// Checks the form of every value, and gives the dimension that they agree on, with the name of one that shows it.
pub(crate) fn dimension<'a>(
    program: &Program,
    case: &'a Case,
) -> Result<Option<(usize, &'a str)>, ClaimError> {
    let (mut agreed, mut next) = (None, 0);
    for (name, datum) in case.entries() {
        // A case mostly has the program's order, so the search starts after the last variable found.
        let mut slots = (next..program.variables.len()).chain(0..next);
        let shown = match slots.find(|&slot| program.variables[slot].name == name) {
            Some(slot) => {
                next = slot + 1;
                of_variable(&program.variables[slot], datum)?
            }
            None => of_other(program, case, name, datum)?,
        };
        match (agreed, shown) {
            (Some((expected, other)), Some(found)) if found != expected => {
                return Err(ClaimError::Dimension {
                    name: name.into(),
                    found,
                    other: format!("`{other}`"),
                    expected,
                });
            }
            (None, Some(dim)) => agreed = Some((dim, name)),
            _ => {}
        }
    }
    Ok(agreed)
}

/// The dimension that a variable's value shows.
fn of_variable(
    Variable { name, sort, bounds, .. }: &Variable,
    datum: &Datum,
) -> Result<Option<usize>, ClaimError> {
    let outcome = |outcome: &Datum| match outcome.items() {
        [Datum::Number(probability), vector] if probability.is_positive() => vector.vector_length(),
        _ => None,
    };
    let (shown, expected) = match sort {
        Sort::Point | Sort::Vector => (datum.vector_length(), "a list of numbers"),
        Sort::Noise => (
            common(datum, outcome),
            "a list of [probability, vector], with positive probabilities and equal lengths",
        ),
        Sort::Scalar => return of_scalar(name, bounds, datum),
    };
    shown.map(Some).ok_or_else(|| ClaimError::form(name, expected))
}

fn of_scalar(name: &str, bounds: &Bounds, datum: &Datum) -> Result<Option<usize>, ClaimError> {
    match datum.number() {
        Some(value) if bounds.contains(value.exact()) => Ok(None),
        _ if *bounds == Bounds::default() => Err(ClaimError::form(name, "a number")),
        _ if *bounds == Bounds::positive() => Err(ClaimError::form(name, "a positive number")),
        _ => Err(ClaimError::form(name, &format!("a number in {bounds}"))),
    }
}

/// The dimension that the value of any name but a variable of the program shows.
fn of_other(program: &Program, case: &Case, name: &str, datum: &Datum) -> Result<Option<usize>, ClaimError> {
    if let Some(function) = program.functions.iter().find(|function| function.name == name) {
        return of_table(name, datum, function.is_operator());
    }
    let stem = name.split('(').next().unwrap_or_default();
    // It is an integer, or belongs to another horizon.
    if program.declared.contains(stem) {
        return Ok(None);
    }
    let (shown, expected) = match Part::all().find(|part| part.key(program) == name) {
        Some(Part::Matrix) => (symmetric_size(datum), "a symmetric matrix, as a list of rows"),
        Some(Part::Linear | Part::Centre) => (datum.vector_length(), "a list of numbers"),
        Some(Part::Hinge) => match datum.items() {
            [Datum::Number(_), normal, kinks @ ..] if are_kinks(kinks) => (normal.vector_length(), HINGE),
            _ => (None, HINGE),
        },
        Some(Part::Ridges) => {
            let ridge = |ridge: &Datum| match ridge.items() {
                [Datum::Number(_), normal] => normal.vector_length(),
                _ => None,
            };
            (common(datum, ridge), "a list of [w, a], with lists of numbers of one length for a")
        }
        Some(Part::Dimension) => {
            let whole = datum.number().filter(|d| d.exact().is_integer() && d.is_positive());
            (whole.map(|d| d.nearest() as usize), "a positive integer")
        }
        Some(Part::Table) if Part::FORMULA.iter().any(|part| part.is_in(program, case)) => {
            (None, "given as a table or by the terms of a formula, not both")
        }
        Some(Part::Table) => return of_table(name, datum, false),
        Some(Part::Ell) => return of_scalar(name, &Bounds::positive(), datum),
        Some(Part::OmegaWeight | Part::Mu) => return of_scalar(name, &Bounds::default(), datum),
        None => {
            return of_variable(&Variable::by_default(name).ok_or_else(|| unknown(program, name))?, datum);
        }
    };
    shown.map(Some).ok_or_else(|| ClaimError::form(name, expected))
}

const HINGE: &str = "[w, a, k], with a list of numbers for a; further kinks may follow k in rising order";

fn are_kinks(kinks: &[Datum]) -> bool {
    !kinks.is_empty()
        && kinks.iter().all(|kink| kink.number().is_some())
        && kinks.iter().map(Datum::number).is_sorted()
}

/// Checks that the centre and the ridges of F are defined, and bounded by ω, all over the domain.
fn check_formula(program: &Program, setting: &Setting, case: &Case) -> Result<(), ClaimError> {
    let geometry = setting.geometry();
    let entries = |vector: &Datum| vector.flatten(&Constant::clone);
    let centre = Part::Centre.of(program, case).filter(|_| geometry.needs_positive_points());
    if centre.is_some_and(|centre| !entries(centre).iter().all(Constant::is_positive)) {
        return Err(ClaimError::form(Part::Centre.key(program), "positive in every entry"));
    }
    for ridge in Part::Ridges.of(program, case).map_or(&[][..], Datum::items) {
        let profile = geometry
            .ridge_profile()
            .ok_or(ClaimError::Unsuited("`ridges` need --geometry entropy, burg or polynomial:2"))?;
        let normal = entries(&ridge.items()[1]);
        let is_positive =
            normal.iter().any(Constant::is_positive) && !normal.iter().any(Constant::is_negative);
        if profile.needs_positive_argument() && !is_positive {
            return Err(ClaimError::form(
                Part::Ridges.key(program),
                "made of [w, a] with a >= 0 and not all zero",
            ));
        }
    }
    Ok(())
}

fn of_table(name: &str, datum: &Datum, is_operator: bool) -> Result<Option<usize>, ClaimError> {
    let row = |row: &Datum| match (row.items(), is_operator) {
        ([point, slope], true) | ([point, Datum::Number(_), slope], false) => {
            point.vector_length().filter(|&dim| slope.vector_length() == Some(dim))
        }
        _ => None,
    };
    let form = if is_operator { "[point, value]" } else { "[point, value, gradient]" };
    let dim = common(datum, row).filter(|_| datum.items().len() <= MAX_ROWS);
    dim.map(Some).ok_or_else(|| {
        ClaimError::form(name, &format!("a list of 1 to {MAX_ROWS} rows {form}, of one dimension"))
    })
}

fn unknown(program: &Program, name: &str) -> ClaimError {
    let own = program.variables.iter().map(|variable| variable.name.as_str());
    let names = own
        .chain(program.declared.iter().map(String::as_str))
        .chain(Part::all().map(|part| part.key(program)));
    ClaimError::UnknownName {
        name: name.to_owned(),
        nearest: nearest(name, names).unwrap_or_default().to_owned(),
    }
}

/// The length that every item of a list shows.
fn common(list: &Datum, length: impl Fn(&Datum) -> Option<usize>) -> Option<usize> {
    let first = length(list.items().first()?)?;
    list.items().iter().all(|item| length(item) == Some(first)).then_some(first)
}

fn symmetric_size(matrix: &Datum) -> Option<usize> {
    let rows = matrix.items();
    let is_symmetric = || (0..rows.len()).all(|i| (0..i).all(|j| rows[i].items()[j] == rows[j].items()[i]));
    common(matrix, Datum::vector_length).filter(|&size| size == rows.len() && is_symmetric())
}

fn approximate(datum: &Datum) -> Vec<f64> {
    datum.flatten(&|value: &Constant| value.nearest().clamp(f64::MIN, f64::MAX))
}

/// Checks that the given noises form a tree, and gives the number of outcomes of each stage, from stage 0.
fn check_noise(program: &Program, case: &Case, dim: usize) -> Result<Vec<usize>, ClaimError> {
    let mut stages: Vec<Option<Vec<&Datum>>> = vec![None; program.stages()];
    let mut noises: Vec<&Variable> = program.variables.iter().filter(|variable| variable.stage > 0).collect();
    noises.sort_by_key(|noise| noise.stage);
    for Variable { name, stage, .. } in noises {
        let Some(datum) = case.get(name) else { continue };
        let probabilities: Vec<&Datum> = datum.items().iter().map(|outcome| &outcome.items()[0]).collect();
        let earlier = if *stage == 1 { Some(1) } else { stages[stage - 2].as_ref().map(Vec::len) };
        let Some(earlier) = earlier.filter(|earlier| probabilities.len().is_multiple_of(*earlier)) else {
            let expected =
                "given with the noise before it, and have equally many outcomes after each of those";
            return Err(ClaimError::form(name, expected));
        };
        let branch = probabilities.len() / earlier * (dim + 1);
        if *stages[stage - 1].get_or_insert_with(|| probabilities.clone()) != probabilities {
            return Err(ClaimError::form(
                name,
                "on the sample space of the other noise, with the same probabilities",
            ));
        }
        if !approximate(datum).chunks(branch).all(|rows| is_nearly_centred(rows, dim)) {
            return Err(ClaimError::form(
                name,
                "centred, with probabilities that sum to 1, after each earlier outcome",
            ));
        }
    }
    Ok([1].into_iter().chain(stages.iter().map(|stage| stage.as_ref().map_or(1, Vec::len))).collect())
}

/// Checks that no random value has more numbers than the longest vector.
fn check_size(program: &Program, dim: usize, outcomes: &[usize]) -> Result<(), ClaimError> {
    let is_too_large = program.nodes.iter().filter(|node| !node.randomness.is_certain()).any(|node| {
        let axes = node.randomness.draws.count_ones() + u32::from(node.shape == Shape::Vector);
        dim.saturating_pow(axes).saturating_mul(outcomes[node.randomness.stage]) > MAX_DIM
    });
    if is_too_large { Err(ClaimError::TooManyOutcomes { dim, limit: MAX_DIM }) } else { Ok(()) }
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
