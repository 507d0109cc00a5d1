//! Rounds the solver's multipliers to an exact contradiction.
//!
//! The values must cancel exactly, and the remainder must be positive semidefinite. With slack, any rounding that
//! keeps the first will keep the second. A sharp bound has no slack: its remainder vanishes at the worst case. So
//! that null space is recognised as rational, and the multipliers are made to keep it exactly too.

use std::collections::BTreeMap;

use rug::Rational;

use super::frame::Frame;
use super::interior::{Conic, Path, follow};
use super::margin::{FINE, MAX_FINE_ROWS, support};
use super::matrix::{axpy, dot, largest};
use super::rational::Row;
use super::{Echelon, Float, Matrix, Product, Quad, Relaxation, Sense, Sparse, System, recognise, rounded};

/// A recognised fraction with more doubt than this is not worth an exact check.
const DOUBT: f64 = 1e-3;

/// Looks for multipliers, one for each constraint that is used, under which the forms add up to minus a sum of
/// squares and a constant. Those of inequalities are positive, and one of them is strict or the constant is positive.
///
/// The candidates go to `accept`, which is to check them exactly, until it takes one.
pub(crate) fn contradiction<R>(
    system: &System<Rational>,
    mut accept: impl FnMut(&Sparse<Rational>) -> Option<R>,
) -> Option<R> {
    let approximate = system.map(Rational::to_f64);
    let mut relaxation = Relaxation::new(&approximate)?;
    // Constraints that only 106 bits show to be missing call for another round.
    for _ in 0..4 {
        let margin = relaxation.margin(&approximate, 1e-4);
        if margin.is_positive() {
            return None;
        }
        let used = margin.support;
        let Relaxation { frame, rows, .. } = &relaxation;
        let found = (Face::<f64>::new(system, frame, &used, 1e-11).round(&mut accept))
            .or_else(|| Face::<Quad>::within_reach(system, frame, &used)?.round(&mut accept))
            .or_else(|| {
                Face::<Quad>::within_reach(system, frame, rows).filter(|_| *rows != used)?.round(&mut accept)
            });
        if found.is_some() || rows.len() == system.constraints.len() {
            return found;
        }
        let margin = relaxation.fine_margin(system, Quad::from_rational)?;
        if !margin.is_positive() || !relaxation.tighten(&approximate, &margin) {
            return None;
        }
    }
    None
}

/// The multipliers that are best, near the centre of them.
struct Face<'a, T> {
    system: &'a System<Rational>,
    frame: &'a Frame,
    rows: &'a [usize],
    conic: Conic<T>,
    path: Path<T>,
}

impl<'a> Face<'a, Quad> {
    fn within_reach(system: &'a System<Rational>, frame: &'a Frame, rows: &'a [usize]) -> Option<Self> {
        (rows.len() <= MAX_FINE_ROWS).then(|| Self::new(system, frame, rows, FINE))
    }
}

impl<'a, T: Float> Face<'a, T> {
    fn new(system: &'a System<Rational>, frame: &'a Frame, rows: &'a [usize], error: f64) -> Self {
        let conic = frame.pose(system, rows, T::from_rational);
        Self { system, frame, rows, path: follow(&conic, error, 0.0), conic }
    }

    fn round<R>(&self, accept: &mut impl FnMut(&Sparse<Rational>) -> Option<R>) -> Option<R> {
        let (margin, error) = (self.path.last.margin().nearest(), self.path.error);
        if margin > 10.0 * error {
            return None;
        }
        // Indices of `rows`. The constant's own multiplier is left out, and so stays in the remainder.
        let used: Vec<usize> = support(&self.conic, &self.path).filter(|&i| i < self.rows.len()).collect();
        let size =
            |&i: &usize| (self.conic.senses[i] == Sense::Positive, self.path.last.y[i].nearest().abs());
        let anchor = used.iter().copied().max_by(|a, b| size(a).partial_cmp(&size(b)).unwrap_or(a.cmp(b)))?;
        let unscaled = |i: usize| self.path.last.y[i] * self.conic.scales[i].into();
        let mut guess = vec![T::ZERO; self.rows.len()];
        let unit = T::from(unscaled(anchor).nearest().signum()) / unscaled(anchor);
        used.iter().for_each(|&i| guess[i] = unscaled(i) * unit);
        let mut accept = |multipliers: Vec<Rational>| {
            let used = self.rows.iter().copied().zip(multipliers).filter(|(_, multiplier)| *multiplier != 0);
            accept(&used.collect())
        };

        let range = if margin < -10.0 * error { (0..self.frame.side()).collect() } else { self.range(&used) };
        let recognised =
            guess.iter().map(|&value| Some(recognise(value)).filter(|(_, doubt)| *doubt < DOUBT));
        if let Some(multipliers) = recognised.map(|found| Some(found?.0)).collect::<Option<Vec<_>>>()
            && self.is_plausible(&multipliers, &range)
            && let Some(accepted) = accept(multipliers)
        {
            return Some(accepted);
        }

        let mut echelon = Echelon::default();
        let size = |i: usize| if i == anchor { 0.0 } else { guess[i].nearest().abs() };
        for equation in self.equations(&used, &self.null_space(&used, &range)?) {
            echelon.add(equation, size);
        }
        let candidate = |digits: i32| {
            let mut multipliers: Vec<_> =
                guess.iter().map(|value| rounded(&value.to_rational(), digits)).collect();
            echelon.complete(&mut multipliers);
            Some(multipliers).filter(|multipliers| self.is_plausible(multipliers, &range))
        };
        let ladder = [1, 2, 3, 4, 6, 8, 10, 12, 15, 20, 25].into_iter().filter(|_| echelon.is_free(anchor));
        ladder.filter_map(candidate).take(2).find_map(accept)
    }

    /// The remainder under the multipliers of `used` alone.
    fn remainder(&self, multipliers: &[T], used: &[usize]) -> Matrix<T> {
        let mut kept = vec![T::ZERO; self.rows.len()];
        used.iter().for_each(|&i| kept[i] = multipliers[i]);
        self.conic.remainder(&kept)
    }

    /// Coordinates on which the remainder stays positive definite in the limit, as many as its rank.
    fn range(&self, used: &[usize]) -> Vec<usize> {
        let (mut last, mut earlier) = (self.path.last.z.clone(), self.path.earlier.z.clone());
        let mut rest = self.remainder(&self.path.last.y, used);
        let (mut open, mut range): (Vec<usize>, _) = ((0..last.rows).collect(), Vec::new());
        loop {
            // A pivot of the solver's Z that shrinks along the path vanishes in the limit. The constant's corner of
            // the remainder also holds that constraint's multiplier, which Z does not.
            let lasts = |&i: &usize| {
                last[(i, i)].nearest().max(rest[(i, i)].nearest()) > 0.2 * earlier[(i, i)].nearest()
            };
            let size = |i: &usize| rest[(*i, *i)].nearest();
            let pivot = open.iter().copied().filter(lasts).max_by(|a, b| size(a).total_cmp(&size(b)));
            let Some(pivot) = pivot.filter(|pivot| size(pivot) > self.path.error) else { return range };
            [&mut last, &mut earlier, &mut rest].into_iter().for_each(|matrix| matrix.eliminate(pivot));
            open.retain(|&i| i != pivot);
            range.push(pivot);
        }
    }

    /// The null space of the remainder: for each of the frame's coordinates, its exact entry in each null vector.
    ///
    /// These rows are the vectors of the worst case. Each is recognised as a combination of those just before it, or
    /// else of the first ones: a method's recurrence has short coefficients even where its iterates do not.
    fn null_space(&self, used: &[usize], range: &[usize]) -> Option<Vec<Row>> {
        let remainder = self.remainder(&self.path.last.y, used);
        let side = remainder.rows;
        let null: Vec<usize> = (0..side).filter(|i| !range.contains(i)).collect();
        if null.is_empty() {
            return Some(vec![Row::new(); side]);
        }
        let mut vectors = Matrix::zeros(side, null.len());
        let root =
            if range.is_empty() { Matrix::zeros(0, 0) } else { T::cholesky(&remainder.principal(range))? };
        for (column, &free) in null.iter().enumerate() {
            let mut entries: Vec<T> = range.iter().map(|&i| -remainder[(i, free)]).collect();
            root.solve(&mut entries);
            range.iter().zip(entries).for_each(|(&i, entry)| vectors[(i, column)] = entry);
            vectors[(free, column)] = 1.0.into();
        }
        let gram = vectors.times(&vectors.transposed());
        let unit = |i: usize| T::from(self.frame.basis.get(i).map_or(1.0, |(_, unit)| *unit));

        // What is below the noise is zero. How much noise there is depends on how degenerate the problem is.
        [0.75, 0.5, 0.25].into_iter().find_map(|power| {
            let noise = self.path.error.max(T::EPSILON).powf(power);
            let is_visible = |&i: &usize| gram[(i, i)].nearest() > noise * noise;
            let (mut rows, mut pivots) = (Vec::<Row>::new(), 0);
            for i in 0..side {
                let combination = |order: Vec<usize>| {
                    let (others, weights) = combination(&vectors, order, i, noise)?;
                    let recognised = others.into_iter().zip(weights).map(|(j, weight)| {
                        let weight = if weight.nearest().abs() < noise { T::ZERO } else { weight };
                        (j, recognise(weight * unit(i) / unit(j)))
                    });
                    Some(recognised.collect::<Vec<_>>())
                };
                let doubt = |terms: &Vec<(usize, (Rational, f64))>| {
                    terms.iter().map(|term| term.1.1).fold(0.0, f64::max)
                };
                let before = || (0..i).filter(is_visible);
                let mut row = Row::new();
                match combination(before().rev().collect()) {
                    _ if !is_visible(&i) => {}
                    None => {
                        row.insert(pivots, 1.into());
                        pivots += 1;
                    }
                    Some(recent) => {
                        let both = [recent].into_iter().chain(combination(before().collect()));
                        let terms = both.min_by(|a, b| doubt(a).total_cmp(&doubt(b)));
                        for (j, (weight, _)) in terms.filter(|terms| doubt(terms) < DOUBT)? {
                            add_multiple(&mut row, &weight, &rows[j]);
                        }
                    }
                }
                rows.push(row);
            }
            (pivots == null.len()).then_some(rows)
        })
    }

    /// That the values cancel, and that the remainder vanishes on the null space, as equations in the multipliers.
    fn equations(&self, used: &[usize], null_space: &[Row]) -> impl Iterator<Item = Row> {
        let mut place = vec![None; self.system.basis];
        self.frame.basis.iter().enumerate().for_each(|(i, (vector, _))| place[*vector] = Some(i));
        let entries = |vector: usize| {
            self.system.vectors[vector].iter().filter_map(|(index, entry)| Some((place[*index]?, entry)))
        };
        let mut images = BTreeMap::<usize, Row>::new();
        let (mut of_values, mut of_products) = (BTreeMap::<_, Row>::new(), BTreeMap::<_, Row>::new());
        for &i in used {
            let form = &self.system.constraints[self.rows[i]].form;
            let add = |equation: &mut Row, term: Rational| *equation.entry(i).or_default() += term;
            form.values
                .iter()
                .for_each(|(value, entry)| add(of_values.entry(*value).or_default(), entry.clone()));
            for Product { weight, left, right } in &form.products {
                for (one, other) in [(*left, *right), (*right, *left)] {
                    let image = images.entry(other).or_insert_with(|| {
                        let mut image = Row::new();
                        entries(other).for_each(|(j, entry)| add_multiple(&mut image, entry, &null_space[j]));
                        image
                    });
                    for (&column, factor) in &*image {
                        let factor = factor.clone() * weight;
                        for (j, entry) in entries(one) {
                            add(of_products.entry((j, column)).or_default(), factor.clone() * entry);
                        }
                    }
                }
            }
            let one = self.frame.basis.len();
            for (&column, factor) in null_space.get(one).into_iter().flatten() {
                add(of_products.entry((one, column)).or_default(), factor.clone() * &form.constant);
            }
        }
        of_values.into_values().chain(of_products.into_values())
    }

    /// Whether the multipliers have their signs, and the remainder is positive definite on `range` and zero beside.
    fn is_plausible(&self, multipliers: &[Rational], range: &[usize]) -> bool {
        let Conic { senses, scales, linear, .. } = &self.conic;
        let scaled: Vec<T> = multipliers
            .iter()
            .zip(scales)
            .map(|(value, scale)| T::from_rational(value) / T::from(*scale))
            .collect();
        let noise = 1e3 * T::EPSILON * largest(&scaled);
        let mut remainder = self.conic.remainder(&scaled);
        (0..remainder.rows)
            .filter(|i| !range.contains(i))
            .for_each(|i| remainder[(i, i)] += (1e3 * noise).into());
        multipliers.iter().zip(senses).all(|(multiplier, sense)| *sense == Sense::Zero || *multiplier >= 0)
            && largest(&linear.apply_transposed(&scaled)) <= noise
            && (remainder.rows == 0 || T::cholesky(&remainder).is_some())
    }
}

fn add_multiple(sum: &mut Row, factor: &Rational, row: &Row) {
    row.iter().for_each(|(&index, entry)| *sum.entry(index).or_default() += factor.clone() * entry);
    sum.retain(|_, entry| *entry != 0);
}

/// The row `target` as a combination of the first rows of `order` that span it up to `noise`, if they do.
fn combination<T: Float>(
    rows: &Matrix<T>,
    order: Vec<usize>,
    target: usize,
    noise: f64,
) -> Option<(Vec<usize>, Vec<T>)> {
    // Gram-Schmidt, which keeps each orthonormal direction as a combination of the rows taken.
    let mut directions: Vec<(Vec<T>, Vec<T>)> = Vec::new();
    let split = |directions: &[(Vec<T>, Vec<T>)], row: usize| {
        let (mut rest, mut weights) = (rows.row(row).to_vec(), vec![T::ZERO; directions.len()]);
        for (direction, parts) in directions {
            let share = dot(direction, &rest);
            axpy(-share, direction, &mut rest);
            axpy(share, parts, &mut weights);
        }
        (dot(&rest, &rest).root(), rest, weights)
    };
    let mut taken = Vec::new();
    for row in order {
        let (length, rest, weights) = split(&directions, row);
        if length.nearest() > noise {
            let parts = weights.iter().map(|&weight| -weight).chain([1.0.into()]).map(|part| part / length);
            directions.push((rest.iter().map(|&entry| entry / length).collect(), parts.collect()));
            taken.push(row);
            let (length, _, weights) = split(&directions, target);
            if length.nearest() <= noise {
                return Some((taken, weights));
            }
        }
    }
    None
}
