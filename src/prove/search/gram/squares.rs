//! A positive semidefinite form as a sum of squares, by symmetric elimination.

use std::collections::BTreeMap;

use crate::prove::algebra::Ratio;
use crate::prove::fact::Fact;
use crate::prove::model::{Atom, Basis, Form, Side, Vector};

/// Terms that add up to `form`. Their multipliers are not negative wherever it is positive semidefinite, which the
/// checker will want shown. `None` if it certainly is not.
pub(super) fn squares(form: &Form, reduce: impl Fn(&Ratio) -> Ratio) -> Option<Vec<(Fact, Ratio)>> {
    let mut terms = Vec::new();
    // The upper triangle, with the entries beside the diagonal doubled, as the form has them.
    let mut entries = BTreeMap::<(Basis, Basis), Ratio>::new();
    for (atom, value) in
        form.terms().map(|(atom, value)| (atom, reduce(value))).filter(|(_, value)| !value.is_zero())
    {
        match atom {
            Atom::One => terms.push((Fact::One, value)),
            Atom::Dot(u, v) => drop(entries.insert((*u, *v), value)),
            Atom::Value(..) | Atom::SquaredNorm(..) | Atom::Node(_) | Atom::Mean(_) => return None,
        }
    }
    while !entries.is_empty() {
        // The shortest row fills in least, and the simplest pivot is the easiest to show positive.
        let mut lengths = BTreeMap::<Basis, usize>::new();
        entries.keys().flat_map(|&(u, v)| [u, v]).for_each(|basis| *lengths.entry(basis).or_default() += 1);
        let pivots = lengths.iter().filter_map(|(&basis, &length)| {
            let value = entries.get(&(basis, basis))?;
            Some((value.symbols().len().min(2), length, value.size(), basis))
        });
        let (.., pivot) = pivots.min()?;
        let weight = entries.remove(&(pivot, pivot))?;
        let row = entries.extract_if(.., |&(u, v), _| u == pivot || v == pivot);
        let row: Vec<(Basis, Ratio)> =
            row.map(|((u, v), value)| (if u == pivot { v } else { u }, value)).collect();
        let halved = Ratio::half().over(&weight)?;
        let shares: Vec<Ratio> = row.iter().map(|(_, value)| reduce(&(value * &halved))).collect();
        for (i, ((u, value), own)) in row.iter().zip(&shares).enumerate() {
            let others = row[..i].iter().zip(&shares).map(|((v, _), share)| (*v, value * share));
            for (v, taken) in others.chain([(*u, &(value * own) * &Ratio::half())]) {
                let place = (v.min(*u), v.max(*u));
                let rest = reduce(&(entries.remove(&place).unwrap_or_default() - taken));
                entries.extend((!rest.is_zero()).then_some((place, rest)));
            }
        }
        let vector: Vector =
            row.iter().map(|(basis, _)| *basis).zip(shares).chain([(pivot, 1.into())]).collect();
        terms.push((Fact::Square(Side::Primal, vector), weight));
    }
    terms.iter().all(|(_, weight)| weight.as_number().is_none_or(|number| *number > 0)).then_some(terms)
}
