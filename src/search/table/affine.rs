//! An operator that is, say, both monotone and Lipschitz. A table may meet both inequalities and lie on no such
//! operator, so the search keeps to affine maps, of which the judge can be sure.

use super::space::{Ask, Supply};
use crate::claim::class::{Row, Table};
use crate::claim::scalar::Scalar;
use crate::language::FunctionId;
use crate::number::vector;

/// u ↦ (a + ib)·u + c, where each two coordinates are a complex number, and an odd last one is real.
pub(super) struct Spiral<R> {
    a: R,
    b: R,
    offset: Vec<R>,
}

/// (a + ib)·v, with `real` in the place of a for an odd last coordinate.
fn turned<R: Scalar>(v: &[R], [a, b, real]: [&R; 3]) -> Vec<R> {
    let (pairs, last) = v.as_chunks::<2>();
    let pairs =
        pairs.iter().flat_map(|[x, y]| [x.clone() * a - y.clone() * b, x.clone() * b + y.clone() * a]);
    pairs.chain(vector::scaled(last, real)).collect()
}

/// The factor a + ib that stretches as much as the table does at most, and is as monotone as it is at least. Those
/// are the pairs of rows that hold a worst case back.
pub(super) fn fitted_factor(Table(rows): &Table<f64>) -> Vec<f64> {
    let (mut a, mut stretch, mut turn) = (f64::INFINITY, 0.0_f64, 0.0);
    for (u, v) in rows.iter().enumerate().flat_map(|(i, u)| rows[..i].iter().map(move |v| (u, v))) {
        let (dx, dg) = (vector::difference(&u.point, &v.point), vector::difference(&u.slope, &v.slope));
        let xx = vector::squared_length(&dx);
        (a, stretch) = (a.min(vector::dot(&dx, &dg) / xx), stretch.max(vector::squared_length(&dg) / xx));
        turn += vector::dot(&turned(&dx, [&0.0, &1.0, &0.0]), &dg);
    }
    vec![a, (stretch - a * a).max(0.0).sqrt().copysign(turn)]
}

impl<R: Scalar> Spiral<R> {
    pub(super) fn new(operator: FunctionId, supply: &mut Supply<R>) -> Self {
        let factor = supply(Ask::Factor(operator));
        Self { a: factor[0].clone(), b: factor[1].clone(), offset: supply(Ask::Offset) }
    }

    /// Its value at `anchor`, or with `eta` at the resolvent of that, which is (1 + η(a + ib))⁻¹ times as much.
    pub(super) fn slope(&self, anchor: &[R], eta: Option<&R>) -> Vec<R> {
        let value = vector::add_scaled(&self.offset, &R::one(), &turned(anchor, [&self.a, &self.b, &self.a]));
        let Some(eta) = eta else { return value };
        let (real, imaginary) = (self.a.clone() * eta + 1.0, self.b.clone() * eta);
        let modulus = real.square() + imaginary.square();
        turned(&value, [&(real.clone() / &modulus), &(-imaginary / modulus), &real.recip()])
    }

    /// Its rows at the origin and at the unit vectors, which show the whole map. If the first two meet an
    /// inequality, so does every pair.
    pub(super) fn frame(&self) -> Table<R> {
        let row = |index: usize| {
            let point: Vec<R> = (1..=self.offset.len()).map(|i| R::from_f64(f64::from(i == index))).collect();
            Row { slope: self.slope(&point, None), value: R::zero(), point }
        };
        Table((0..=self.offset.len()).map(row).collect())
    }
}
