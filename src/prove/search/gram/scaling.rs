//! Dimensional analysis. If a symbol such as ℓ only sets the units, a proof in which it is 1 serves for all of its
//! values, once each multiplier gets the right power of it.

use std::collections::{BTreeMap, BTreeSet};

use rug::Rational;

use crate::prove::algebra::{Polynomial, Ratio};
use crate::prove::model::{Atom, Basis, Form};
use crate::sdp::Echelon;

/// What has a dimension. The symbols come first, so that they are the last to be solved for.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Quantity {
    Symbol(usize),
    Vector(Basis),
    Value(Atom),
}

/// A product of powers of quantities.
type Dimension = Vec<(Quantity, i32)>;

fn of_monomial(monomial: &[u32], sign: i32) -> impl Iterator<Item = (Quantity, i32)> {
    monomial.iter().enumerate().map(move |(symbol, &power)| (Quantity::Symbol(symbol), sign * power as i32))
}

/// The dimensions of the terms of a form, which must all be equal. Each monomial of a coefficient gives one.
fn of_terms(form: &Form) -> Vec<Dimension> {
    let mut all = Vec::new();
    for (atom, value) in form.terms() {
        let own: Dimension = match atom {
            Atom::One => Vec::new(),
            Atom::Dot(u, v) => vec![(Quantity::Vector(*u), 1), (Quantity::Vector(*v), 1)],
            Atom::Value(..) | Atom::SquaredNorm(..) | Atom::Node(_) | Atom::Mean(_) => {
                vec![(Quantity::Value(atom.clone()), 1)]
            }
        };
        let [above, below] = [value.numerator(), value.denominator()];
        for (i, (top, _)) in above.terms().enumerate() {
            for (bottom, _) in below.terms().take(if i == 0 { usize::MAX } else { 1 }) {
                all.push(
                    own.iter().cloned().chain(of_monomial(top, 1)).chain(of_monomial(bottom, -1)).collect(),
                );
            }
        }
    }
    all
}

/// The symbols that set the units, each with the power of it that every quantity carries.
#[derive(Default)]
pub(super) struct Scaling(Vec<(usize, BTreeMap<Quantity, Rational>)>);

impl Scaling {
    /// The units are taken from `positive`, the earlier the rather.
    pub(super) fn new(forms: impl Iterator<Item = Form>, symbols: usize, positive: &BTreeSet<usize>) -> Self {
        let mut quantities: Vec<Quantity> = (0..symbols).map(Quantity::Symbol).collect();
        let mut places: BTreeMap<Quantity, usize> = quantities.iter().cloned().zip(0..).collect();
        let (mut echelon, mut seen) = (Echelon::default(), BTreeSet::new());
        for terms in forms.map(|form| of_terms(&form)) {
            for term in terms.iter().skip(1) {
                let mut equation = BTreeMap::<usize, i32>::new();
                let quotient =
                    term.iter().cloned().chain(terms[0].iter().map(|(own, power)| (own.clone(), -power)));
                for (quantity, power) in quotient.filter(|(_, power)| *power != 0) {
                    let place = *places.entry(quantity.clone()).or_insert_with(|| {
                        quantities.push(quantity);
                        quantities.len() - 1
                    });
                    *equation.entry(place).or_default() += power;
                }
                if seen.insert(equation.clone()) {
                    let rank = |place: usize| match quantities[place] {
                        Quantity::Symbol(symbol) => 64_f64.powi(if positive.contains(&symbol) {
                            symbol.min(50) as i32 - 60
                        } else {
                            0
                        }),
                        Quantity::Vector(_) => 1e3,
                        Quantity::Value(_) => 1e6,
                    };
                    echelon.add(
                        equation.into_iter().map(|(place, power)| (place, power.into())).collect(),
                        rank,
                    );
                }
            }
        }
        let scaling = |&unit: &usize| {
            let mut powers = vec![Rational::new(); quantities.len()];
            powers[unit] = 1.into();
            echelon.complete(&mut powers);
            powers[..symbols]
                .iter()
                .all(Rational::is_integer)
                .then(|| (unit, quantities.iter().cloned().zip(powers).collect()))
        };
        Self(positive.iter().filter(|&&unit| echelon.is_free(unit)).filter_map(scaling).collect())
    }

    pub(super) fn is_unit(&self, symbol: usize) -> bool {
        self.0.iter().any(|(unit, _)| *unit == symbol)
    }

    /// The product of powers of the units that has the dimension of `form`, over that of `other`.
    pub(super) fn quotient(&self, form: &Form, other: &Form) -> Option<Ratio> {
        let first = |form: &Form| {
            of_terms(&form.terms().take(1).map(|(atom, value)| (atom.clone(), value.clone())).collect()).pop()
        };
        let (above, below) = (first(form).unwrap_or_default(), first(other).unwrap_or_default());
        self.0.iter().try_fold(Ratio::from(1), |product, (unit, powers)| {
            let degree = |dimension: &Dimension| -> Rational {
                dimension
                    .iter()
                    .filter_map(|(quantity, power)| Some(powers.get(quantity)?.clone() * *power))
                    .sum()
            };
            let degree =
                Some(degree(&above) - degree(&below)).filter(Rational::is_integer)?.numer().to_i32()?;
            let power = Ratio::from(Polynomial::symbol(*unit).pow(degree.unsigned_abs() as usize));
            if degree < 0 { product.over(&power) } else { Some(product * power) }
        })
    }

    /// A symbol, made a pure number by the units.
    pub(super) fn pure(&self, symbol: usize) -> Option<Ratio> {
        let own = Ratio::symbol(symbol);
        own.over(&self.quotient(&own.clone().into(), &Form::of(Atom::One))?)
    }
}
