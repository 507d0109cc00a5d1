//! A case as a paper would state it: F as a formula, a sequence on one line, and a table row by row.

use indexmap::IndexMap;

use super::{Case, Datum, Part, split_member};
use crate::geometry::Setting;
use crate::language::{Program, Sort};
use crate::number::Constant;

/// A longer run of equal items is written once, with its length.
const SHORT_RUN: usize = 5;

/// A longer sum is written with the names of its coefficients.
const MAX_MONOMIALS: usize = 6;

/// The lines that give each value of the case, exactly.
pub(super) fn lines(program: &Program, setting: &Setting, case: &Case) -> Vec<String> {
    let mut noises: Vec<_> =
        program.variables.iter().filter(|variable| variable.sort == Sort::Noise).collect();
    noises.sort_by_key(|noise| noise.stage);
    let outcomes = |stage: usize| {
        let noise = noises.iter().find(|noise| noise.stage == stage);
        noise.and_then(|noise| case.get(&noise.name)).map_or(1, |datum| datum.items().len())
    };
    let (mut plain, mut others) = (Vec::new(), Vec::new());
    for (name, datum) in case.entries().filter(|(name, _)| noises.iter().all(|noise| noise.name != *name)) {
        if name == Part::Table.key(program) || program.functions.iter().any(|function| function.name == name)
        {
            others.extend(table(name.trim_start_matches("F."), datum));
        } else if [Part::Ell, Part::Mu].iter().any(|part| part.key(program) == name) {
            others.push(format!("{name} = {}", exact(datum)));
        } else if Part::FORMULA.iter().all(|part| part.key(program) != name) {
            plain.push((name, exact(datum)));
        }
    }
    let noises =
        noises.iter().filter_map(|own| Some(noise(&own.name, case.get(&own.name)?, outcomes(own.stage - 1))));
    let formula = formula(program, setting, case).into_iter().flatten();
    by_sequence(plain, usize::MAX).into_iter().chain(noises.flatten()).chain(formula).chain(others).collect()
}

/// A line for each name, but one for all the members of a sequence, of which at most `limit` runs are shown.
pub(super) fn by_sequence(values: Vec<(&str, String)>, limit: usize) -> Vec<String> {
    let mut sequences: IndexMap<&str, Vec<_>> = IndexMap::new();
    for (name, text) in values {
        let (sequence, indices) = split_member(name);
        sequences.entry(sequence).or_default().push((indices, name, text));
    }
    let mut lines = Vec::new();
    for (sequence, mut members) in sequences {
        members.sort();
        let follows = |earlier: &[i64], later: &[i64]| match (earlier.split_last(), later.split_last()) {
            (Some((last, outer)), Some((next, same))) => outer == same && last + 1 == *next,
            _ => false,
        };
        for run in members.chunk_by(|earlier, later| follows(&earlier.0, &later.0)) {
            let texts = joined(run.iter().map(|(.., text)| text.clone()).collect(), limit);
            lines.push(match (run[0].0.split_last(), run.len()) {
                (Some((first, outer)), count @ 2..) => {
                    let outer: String = outer.iter().map(|index| format!("{index},")).collect();
                    format!("{sequence}({outer}{first}..{}) = {texts}", first + count as i64 - 1)
                }
                _ => format!("{} = {texts}", run[0].1),
            });
        }
    }
    lines
}

/// The items with commas between, a long run as `0.1 (10 times)`, and past `limit` only the first and last few.
pub(super) fn joined(items: Vec<String>, limit: usize) -> String {
    let run = |run: &[String]| match run.len() {
        ..=SHORT_RUN => run.to_vec(),
        count => vec![format!("{} ({count} times)", run[0])],
    };
    let mut runs: Vec<String> = items.chunk_by(|a, b| a == b).flat_map(run).collect();
    if runs.len() > limit {
        runs.splice(limit / 2..runs.len() - limit / 4, ["...".to_owned()]);
    }
    runs.join(", ")
}

/// Exact, but shorter than JSON: a weight near one is `1 - 1e-60`.
fn exact(datum: &Datum) -> String {
    let Some(value) = datum.number() else {
        return format!("[{}]", joined(datum.items().iter().map(exact).collect(), usize::MAX));
    };
    let (text, rest) = (value.to_string(), Constant::from(Constant::from(1).exact() - value.exact()));
    let from_one = format!("1 - {rest}");
    if rest.is_positive() && from_one.len() + 3 < text.len() { from_one } else { text }
}

/// The law of a noise after each of the `parents` earlier outcomes, or once if it is always the same.
fn noise(name: &str, datum: &Datum, parents: usize) -> Vec<String> {
    let outcome = |outcome: &Datum| match outcome.items() {
        [probability, vector] => format!("{} w.p. {}", exact(vector), exact(probability)),
        _ => exact(outcome),
    };
    let law = |branch: &[Datum]| match branch {
        [_] => "0".to_owned(),
        _ => joined(branch.iter().map(outcome).collect(), usize::MAX),
    };
    let mut laws: IndexMap<String, Vec<String>> = IndexMap::new();
    for (parent, branch) in datum.items().chunks((datum.items().len() / parents).max(1)).enumerate() {
        laws.entry(law(branch)).or_default().push(parent.to_string());
    }
    let line = |(law, after): (&String, &Vec<String>)| match laws.len() {
        1 => format!("{name} = {law}"),
        _ => format!("{name} = {law}, after outcome {} of the noise before", after.join(", ")),
    };
    laws.iter().map(line).collect()
}

fn table(name: &str, rows: &Datum) -> Vec<String> {
    let row = |row: &Datum| match row.items().iter().map(exact).collect::<Vec<_>>().as_slice() {
        [point, value, slope] => format!("  at {point}: value {value}, gradient {slope}"),
        [point, value] => format!("  at {point}: {value}"),
        _ => format!("  {}", exact(row)),
    };
    [format!("{name} is any member of its class with")]
        .into_iter()
        .chain(rows.items().iter().map(row))
        .collect()
}

/// F in the language of claims, if the case gives a formula; then the coefficients that are too many for it.
pub(crate) fn formula(program: &Program, setting: &Setting, case: &Case) -> Option<Vec<String>> {
    Part::FORMULA.iter().find(|part| part.is_in(program, case))?;
    let numbers =
        |part: Part| part.of(program, case).map(|datum| datum.flatten(&Constant::clone)).unwrap_or_default();
    let half = |value: &Constant| Constant::from(value.exact() / Constant::from(2).exact());
    let (mut terms, mut named) = (Vec::new(), Vec::new());
    let (mut matrix, linear, mut omega_weight) =
        (numbers(Part::Matrix), numbers(Part::Linear), numbers(Part::OmegaWeight));
    let is_plain = setting.geometry().is_half_squared_distance() && !Part::Centre.is_in(program, case);
    if let Some(weight) = omega_weight.pop_if(|_| is_plain && (1..=MAX_MONOMIALS).contains(&linear.len())) {
        matrix.resize(linear.len().pow(2), 0.into());
        matrix
            .iter_mut()
            .step_by(linear.len() + 1)
            .for_each(|entry| *entry = (entry.exact() + weight.exact()).into());
    }
    let dim = matrix.len().isqrt();
    let square = |(i, j): (usize, usize)| match i == j {
        true => (half(&matrix[i * dim + i]), format!("{}^2", entry(i, dim))),
        false => (matrix[i * dim + j].clone(), format!("{}*{}", entry(i, dim), entry(j, dim))),
    };
    let squares =
        (0..dim).flat_map(|i| (i..dim).map(move |j| (i, j))).filter(|&(i, j)| !matrix[i * dim + j].is_zero());
    if squares.clone().count() <= MAX_MONOMIALS {
        terms.extend(squares.map(square));
    } else if squares.clone().all(|(i, j)| i == j) {
        let diagonal = matrix.iter().step_by(dim + 1).map(|entry| Datum::Number(half(entry))).collect();
        terms.push((1.into(), format!("dot({}, u^2)", exact(&Datum::List(diagonal)))));
    } else {
        terms.push((1.into(), "dot(u, A u)/2".to_owned()));
        named.push(format!("  with A = {}", exact(&Datum::List(matrix.chunks(dim).map(list).collect()))));
    }
    terms.extend(monomials(&linear));
    let omega = Part::Centre
        .of(program, case)
        .map_or("omega(u)".to_owned(), |centre| format!("D(u, {})", exact(centre)));
    terms.extend(omega_weight.pop().map(|weight| (weight, omega)));
    if let Some([Datum::Number(weight), normal, kinks @ ..]) = Part::Hinge.of(program, case).map(Datum::items)
    {
        let mut weight = half(weight);
        for kink in kinks.iter().filter_map(Datum::number) {
            let mut excess = monomials(&normal.flatten(&Constant::clone));
            excess.push((negated(kink), String::new()));
            terms.push((weight.clone(), format!("max(0, {})^2", sum(excess))));
            weight = negated(&weight);
        }
    }
    for ridge in Part::Ridges.of(program, case).map_or(&[][..], Datum::items) {
        let (numbers, profile) = (ridge.flatten(&Constant::clone), setting.geometry().ridge_profile()?);
        let term = profile.written(&format!("({})", sum(monomials(&numbers[1..]))));
        terms.push(match term.strip_prefix('-') {
            Some(term) => (negated(&numbers[0]), term.to_owned()),
            None => (numbers[0].clone(), term),
        });
    }
    Some([format!("F(u) = {}", sum(terms))].into_iter().chain(named).collect())
}

/// A coefficient and what it multiplies, which is empty for one.
type Monomial = (Constant, String);

fn entry(index: usize, dim: usize) -> String {
    if dim == 1 { "u".to_owned() } else { format!("u[{index}]") }
}

/// ⟨coefficients, u⟩.
fn monomials(coefficients: &[Constant]) -> Vec<Monomial> {
    let present = coefficients.iter().enumerate().filter(|(_, own)| !own.is_zero());
    if present.clone().count() > MAX_MONOMIALS {
        return vec![(1.into(), format!("dot({}, u)", exact(&list(coefficients))))];
    }
    present.map(|(index, own)| (own.clone(), entry(index, coefficients.len()))).collect()
}

fn list(values: &[Constant]) -> Datum {
    Datum::List(values.iter().cloned().map(Datum::Number).collect())
}

fn negated(value: &Constant) -> Constant {
    (-value.exact()).into()
}

fn sum(terms: Vec<Monomial>) -> String {
    let mut text = String::new();
    for (coefficient, factor) in terms.into_iter().filter(|(coefficient, _)| !coefficient.is_zero()) {
        text += match (text.is_empty(), coefficient.is_negative()) {
            (true, false) => "",
            (true, true) => "-",
            (false, false) => " + ",
            (false, true) => " - ",
        };
        let size = if coefficient.is_negative() { negated(&coefficient) } else { coefficient };
        text += &match factor {
            _ if factor.is_empty() => size.to_string(),
            _ if size == 1.into() => factor,
            _ => format!("{size}*{factor}"),
        };
    }
    if text.is_empty() { "0".to_owned() } else { text }
}
