//! The coordinates in which a system is solved: without its symmetries, and with every unknown near 1.

use std::collections::BTreeMap;

use super::interior::Conic;
use super::matrix::{Float, Matrix, axpy};
use super::{Form, Product, Sense, System};

/// An unknown whose squared sine to the earlier ones is below this moves nothing that they cannot move.
const DEPENDENT: f64 = 1e-12;

/// The unknowns that are kept, each with its unit, a power of two. The others are zero, which loses nothing: a
/// translation of all points, say, changes no form.
#[derive(Clone, Debug)]
pub(crate) struct Frame {
    pub basis: Vec<(usize, f64)>,
    pub values: Vec<(usize, f64)>,
    /// Whether any form has a constant. It then multiplies the squared length of one more vector, the last.
    pub has_constant: bool,
}

/// The coefficient of each inner product of the basis, as a symmetric matrix.
fn expanded(system: &System<f64>, form: &Form<f64>) -> Matrix<f64> {
    let (mut sum, mut sizes): (Matrix<f64>, Matrix<f64>) =
        (Matrix::zeros(system.basis, system.basis), Matrix::zeros(system.basis, system.basis));
    for &Product { weight, left, right } in &form.products {
        for &(i, a) in &system.vectors[left] {
            for &(j, b) in &system.vectors[right] {
                for place in [(i, j), (j, i)] {
                    sum[place] += weight * a * b / 2.0;
                    sizes[place] += (weight * a * b).abs();
                }
            }
        }
    }
    for (entry, size) in sum.entries.iter_mut().zip(sizes.entries) {
        if f64::abs(*entry) < 1e-13 * size {
            *entry = 0.0;
        }
    }
    sum
}

/// A coefficient times some unknowns, with its weight among the terms of its form.
struct Term {
    coefficient: f64,
    unknowns: [Option<usize>; 2],
    weight: f64,
}

/// The terms of a form that matter when the unknowns have these units. Each product has the weight 1 in all.
fn leading_terms(system: &System<f64>, form: &Form<f64>, units: &[f64]) -> Vec<Term> {
    let leading = |vector: usize| {
        let size = |&(i, entry): &(usize, f64)| entry.abs() * units[i];
        let greatest = system.vectors[vector].iter().map(size).fold(0.0, f64::max);
        system.vectors[vector].iter().filter(|own| size(own) > greatest / 16.0).collect::<Vec<_>>()
    };
    let values = form.values.iter().map(|&(value, coefficient)| (coefficient, Some(system.basis + value)));
    let linear = values.chain([(form.constant, None)]);
    let mut terms: Vec<Term> =
        linear.map(|(coefficient, own)| Term { coefficient, unknowns: [own, None], weight: 1.0 }).collect();
    for product in &form.products {
        let [left, right] = [product.left, product.right].map(leading);
        let weight = 1.0 / (left.len() * right.len()) as f64;
        for &&(i, a) in &left {
            let term = |&&(j, b): &&(usize, f64)| Term {
                coefficient: product.weight * a * b,
                unknowns: [Some(i), Some(j)],
                weight,
            };
            terms.extend(right.iter().map(term));
        }
    }
    terms.retain(|term| term.coefficient != 0.0);
    terms
}

/// Units under which the terms of each form are as alike as can be: they minimise the variances of the logarithms.
fn balanced(unknowns: usize, forms: impl Iterator<Item = Vec<Term>>) -> Option<Vec<f64>> {
    let (mut normal, mut right) =
        (Matrix::zeros(unknowns, unknowns).plus(1e-7, &Matrix::identity(unknowns)), vec![0.0; unknowns]);
    for terms in forms {
        let total: f64 = terms.iter().map(|term| term.weight).sum();
        let (mut mean, mut mean_size) = (vec![0.0; unknowns], 0.0);
        for Term { coefficient, unknowns, weight } in &terms {
            let (size, share) = (coefficient.abs().log2(), weight / total);
            mean_size += share * size;
            for &i in unknowns.iter().flatten() {
                mean[i] += share;
                right[i] -= share * size;
                unknowns.iter().flatten().for_each(|&j| normal[(i, j)] += share);
            }
        }
        for i in (0..unknowns).filter(|&i| mean[i] != 0.0) {
            axpy(-mean[i], &mean, normal.row_mut(i));
            right[i] += mean[i] * mean_size;
        }
    }
    normal.regularised_root()?.solve(&mut right);
    Some(right.iter().map(|logarithm| logarithm.round().exp2()).collect())
}

impl Frame {
    /// The frame that suits these of the system's constraints.
    pub(super) fn new(system: &System<f64>, rows: &[usize]) -> Option<Self> {
        let (n, unknowns) = (system.basis, system.basis + system.values);
        let forms = || rows.iter().map(|&row| &system.constraints[row].form);
        let rebalanced =
            |units: &[f64]| balanced(unknowns, forms().map(|form| leading_terms(system, form, units)));
        let units = rebalanced(&rebalanced(&vec![1.0; unknowns])?)?;

        // The Gram matrix of what each unknown does to the forms. Its null space holds the symmetries.
        let mut effects = Matrix::<f64>::zeros(unknowns, unknowns);
        for form in forms() {
            let matrix = expanded(system, form);
            let row = |i: usize| (0..n).map(|j| (j, matrix[(i, j)] * units[i] * units[j])).collect();
            let values = form.values.iter().map(|&(value, entry)| (n + value, entry * units[n + value]));
            for mut row in (0..n).map(row).chain([values.collect::<Vec<_>>()]) {
                row.retain(|(_, entry)| *entry != 0.0);
                let length: f64 = row.iter().map(|(_, entry)| entry * entry).sum();
                for &(i, a) in &row {
                    row.iter().for_each(|&(j, b)| effects[(i, j)] += a * b / length);
                }
            }
        }
        let kept = effects.independent(0..unknowns, DEPENDENT);
        let (basis, values) = kept.split_at(kept.partition_point(|&unknown| unknown < n));
        Some(Self {
            basis: basis.iter().map(|&i| (i, units[i])).collect(),
            values: values.iter().map(|&i| (i - n, units[i])).collect(),
            has_constant: system.constraints.iter().any(|constraint| constraint.form.constant != 0.0),
        })
    }

    /// The side of the Gram matrix.
    pub(crate) fn side(&self) -> usize {
        self.basis.len() + usize::from(self.has_constant)
    }

    /// These constraints in this frame, each divided by a power of two near its size.
    pub(super) fn pose<S, T: Float>(
        &self,
        system: &System<S>,
        rows: &[usize],
        convert: impl Fn(&S) -> T,
    ) -> Conic<T> {
        let places = |kept: &[(usize, f64)], count: usize| {
            let mut places = vec![None; count];
            kept.iter().enumerate().for_each(|(place, &(index, unit))| places[index] = Some((place, unit)));
            places
        };
        let (basis, values) = (places(&self.basis, system.basis), places(&self.values, system.values));
        let scatter = |entries: &[(usize, S)], places: &[Option<(usize, f64)>], row: &mut [T]| {
            for (index, entry) in entries {
                if let Some((place, unit)) = places[*index] {
                    row[place] += convert(entry) * unit.into();
                }
            }
        };

        let mut used = BTreeMap::new();
        for product in rows.iter().flat_map(|&row| &system.constraints[row].form.products) {
            used.extend([(product.left, 0), (product.right, 0)]);
        }
        let one = used.len();
        let mut vectors = Matrix::zeros(one + 1, self.side());
        for (place, (&vector, slot)) in used.iter_mut().enumerate() {
            scatter(&system.vectors[vector], &basis, vectors.row_mut(place));
            *slot = place;
        }
        if self.has_constant {
            vectors[(one, self.basis.len())] = 1.0.into();
        }
        let length = |i| vectors.row(i).iter().map(|entry: &T| entry.nearest().powi(2)).sum::<f64>().sqrt();
        let lengths: Vec<f64> = (0..=one).map(length).collect();

        let count = rows.len() + usize::from(self.has_constant);
        let mut conic = Conic::new(vectors, count, self.values.len());
        for (i, &row) in rows.iter().enumerate() {
            let (form, sense) = (&system.constraints[row].form, system.constraints[row].sense);
            let mut products: Vec<Product<T>> = (form.products.iter())
                .map(|Product { weight, left, right }| Product {
                    weight: convert(weight),
                    left: used[left],
                    right: used[right],
                })
                .chain([Product { weight: convert(&form.constant), left: one, right: one }])
                .filter(|product| product.weight != T::ZERO)
                .collect();
            let linear = conic.linear.row_mut(i);
            scatter(&form.values, &values, linear);
            let size = (products.iter())
                .map(|product| product.weight.nearest() * lengths[product.left] * lengths[product.right])
                .chain(linear.iter().map(|entry| entry.nearest()))
                .map(f64::abs)
                .sum::<f64>();
            let scale = if size.is_normal() { (-size.log2().round()).exp2() } else { 1.0 };
            (products.iter_mut().map(|product| &mut product.weight).chain(linear))
                .for_each(|entry| *entry = *entry * scale.into());
            conic.push(products, sense, scale);
        }
        if self.has_constant {
            conic.push(vec![Product { weight: 1.0.into(), left: one, right: one }], Sense::Positive, 1.0);
        }
        conic
    }
}
