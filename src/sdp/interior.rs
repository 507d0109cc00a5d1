//! A primal-dual interior-point method: Mehrotra's predictor and corrector on the direction of Helmberg, Kojima and
//! Monteiro.
//!
//! Over X ⪰ 0 with the trace of the identity, and free u, it maximises the margin t by which the strict constraints
//! hold. With a row for the trace and one for a cap on t, that is: maximise t = cᵀu under A(X) + B·u − s = b, s ≥ 0. The
//! dual has y ≥ 0 with Bᵀy = −c and Z = −A*(y) ⪰ 0.

use super::matrix::{Float, Matrix, axpy, dot, largest};
use super::{Product, Sense};

const MAX_ITERATIONS: usize = 100;

/// Homogeneous constraints on a Gram matrix and on free values.
#[derive(Clone, Debug)]
pub(super) struct Conic<T> {
    /// The rows of which the products speak.
    pub vectors: Matrix<T>,
    pub products: Vec<Vec<Product<T>>>,
    /// For each constraint, the coefficient of each value.
    pub linear: Matrix<T>,
    pub senses: Vec<Sense>,
    /// What each constraint of the system was multiplied by.
    pub scales: Vec<f64>,
}

impl<T: Float> Conic<T> {
    pub(super) fn new(vectors: Matrix<T>, constraints: usize, values: usize) -> Self {
        let linear = Matrix::zeros(constraints, values);
        Self { vectors, products: Vec::new(), linear, senses: Vec::new(), scales: Vec::new() }
    }

    pub(super) fn push(&mut self, products: Vec<Product<T>>, sense: Sense, scale: f64) {
        self.products.push(products);
        self.senses.push(sense);
        self.scales.push(scale);
    }

    /// The products of each constraint, at a symmetric matrix.
    pub(super) fn quadratic(&self, gram: &Matrix<T>) -> Vec<T> {
        let images = self.vectors.times(gram);
        let value = |products: &Vec<Product<T>>| {
            let term = |p: &Product<T>| p.weight * dot(self.vectors.row(p.left), images.row(p.right));
            products.iter().fold(T::ZERO, |sum, product| sum + term(product))
        };
        self.products.iter().map(value).collect()
    }

    /// −Σ yᵢ·Aᵢ: what must be a sum of squares for the multipliers to prove anything.
    pub(super) fn remainder(&self, multipliers: &[T]) -> Matrix<T> {
        let mut partners = Matrix::zeros(self.vectors.rows, self.vectors.columns);
        for (products, &multiplier) in self.products.iter().zip(multipliers) {
            for &Product { weight, left, right } in products {
                axpy(-(multiplier * weight), self.vectors.row(right), partners.row_mut(left));
            }
        }
        self.vectors.transposed().times(&partners).symmetrised()
    }
}

/// Primal and dual variables, or a change of them.
#[derive(Clone, Debug)]
pub(super) struct Iterate<T> {
    pub x: Matrix<T>,
    /// The values, and last the margin.
    pub u: Vec<T>,
    s: Vec<T>,
    /// The multipliers of the constraints, then those of the cap and of the trace.
    pub y: Vec<T>,
    pub z: Matrix<T>,
}

impl<T: Float> Iterate<T> {
    pub(super) fn margin(&self) -> T {
        self.u.last().copied().unwrap_or(T::ZERO)
    }

    fn moved(&self, change: &Self, [primal, dual]: [f64; 2]) -> Self {
        let along = |from: &[T], length: f64, change: &[T]| {
            let mut to = from.to_vec();
            axpy(length.into(), change, &mut to);
            to
        };
        Self {
            x: self.x.plus(primal.into(), &change.x),
            u: along(&self.u, primal, &change.u),
            s: along(&self.s, primal, &change.s),
            y: along(&self.y, dual, &change.y),
            z: self.z.plus(dual.into(), &change.z),
        }
    }

    fn gap(&self) -> f64 {
        (dot(&self.x.entries, &self.z.entries) + dot(&self.s, &self.y)).nearest()
    }
}

/// The end of the central path, as far as it was followed.
pub(super) struct Path<T> {
    pub last: Iterate<T>,
    /// A bound on the duality gap and on the residuals at `last`.
    pub error: f64,
    /// An iterate whose error is some 10⁴ times greater. What vanishes in the limit has shrunk since.
    pub earlier: Iterate<T>,
}

/// Follows the central path until the error is at most `absolute` + `relative`·|t|, or rounding stops it.
pub(super) fn follow<T: Float>(conic: &Conic<T>, absolute: f64, relative: f64) -> Path<T> {
    let method = Method::new(conic);
    let mut visited = vec![method.visit(method.start())];
    let mut best = 0;
    // Two steps towards the path at the end, since off it the limit is approached only as the root of the gap.
    let mut centrings = if relative == 0.0 { 2 } else { 0 };
    while visited.len() < MAX_ITERATIONS && visited.len() <= best + 4 {
        let here = &visited[visited.len() - 1];
        let margin = here.iterate.margin().nearest();
        // A negative margin leads to a proof, which must tell the multipliers that vanish from those that do not.
        let is_near =
            here.error <= absolute + margin.abs() * if margin > 0.0 { relative } else { relative.min(1e-7) };
        if is_near && centrings == 0 {
            break;
        }
        centrings -= usize::from(is_near);
        let Some(next) = method.step(here, is_near, absolute).map(|next| method.visit(next)) else { break };
        if next.error < visited[best].error * if is_near { 1.5 } else { 1.0 } {
            best = visited.len();
        }
        visited.push(next);
    }
    let error = visited[best].error;
    let earlier = visited[..best].iter().rposition(|visit| visit.error > 3e3 * error).unwrap_or(0);
    Path { earlier: visited[earlier].iterate.clone(), last: visited.swap_remove(best).iterate, error }
}

/// An iterate with its residuals.
struct Visit<T> {
    iterate: Iterate<T>,
    /// b − A(X) − B·u + s.
    primal: Vec<T>,
    /// −A*(y) − Z.
    dual: Matrix<T>,
    /// −c − Bᵀy.
    free: Vec<T>,
    error: f64,
}

struct Method<'a, T> {
    conic: &'a Conic<T>,
    /// B, with the two further rows and the column of the margin.
    linear: Matrix<T>,
    is_inequality: Vec<bool>,
    /// The gap of a point of the central path, over its μ.
    degree: f64,
}

/// The Newton equations M·Δy + B·Δu = h and Bᵀ·Δy = k, factored.
struct Newton<T> {
    inverse_z: Matrix<T>,
    /// The Cholesky factor L of M.
    schur: Matrix<T>,
    /// (L⁻¹·B)ᵀ.
    reduced: Matrix<T>,
    /// The Cholesky factor of Bᵀ·M⁻¹·B.
    free: Matrix<T>,
}

impl<'a, T: Float> Method<'a, T> {
    fn new(conic: &'a Conic<T>) -> Self {
        let (count, values) = (conic.senses.len(), conic.linear.columns);
        // Only values that nothing bounds reach the cap, since the forms have a size near 1.
        let cap = 16.0 * (conic.vectors.columns as f64).log2().ceil().exp2();
        let linear = Matrix::from_fn(count + 2, values + 1, |i, j| match conic.senses.get(i) {
            Some(_) if j < values => conic.linear[(i, j)],
            Some(Sense::Positive) => (-1.0).into(),
            None if i == count && j == values => (-1.0 / cap).into(),
            Some(Sense::Zero | Sense::Nonnegative) | None => T::ZERO,
        });
        let is_inequality: Vec<bool> =
            conic.senses.iter().map(|sense| *sense != Sense::Zero).chain([true, false]).collect();
        let degree = is_inequality.iter().filter(|is| **is).count() + conic.vectors.columns;
        Self { conic, linear, is_inequality, degree: degree as f64 }
    }

    fn side(&self) -> usize {
        self.conic.vectors.columns
    }

    fn start(&self) -> Iterate<T> {
        let ones: Vec<T> = self.is_inequality.iter().map(|&is| f64::from(is).into()).collect();
        let identity = Matrix::identity(self.side());
        let u = vec![T::ZERO; self.linear.columns];
        Iterate { x: identity.clone(), u, s: ones.clone(), y: ones, z: identity }
    }

    /// A(X).
    fn forward(&self, x: &Matrix<T>) -> Vec<T> {
        let mut values = self.conic.quadratic(x);
        values.extend([T::ZERO, (0..x.rows).fold(T::ZERO, |trace, i| trace + x[(i, i)])]);
        values
    }

    /// −A*(y).
    fn backward(&self, y: &[T]) -> Matrix<T> {
        let mut remainder = self.conic.remainder(y);
        (0..self.side()).for_each(|i| remainder[(i, i)] -= y[y.len() - 1]);
        remainder
    }

    fn visit(&self, iterate: Iterate<T>) -> Visit<T> {
        let minus = T::from(-1.0);
        let mut primal = iterate.s.clone();
        primal[self.linear.rows - 2] += minus;
        primal[self.linear.rows - 1] += (self.side() as f64).into();
        axpy(minus, &self.forward(&iterate.x), &mut primal);
        axpy(minus, &self.linear.apply(&iterate.u), &mut primal);
        let dual = self.backward(&iterate.y).plus(minus, &iterate.z);
        let mut free = vec![T::ZERO; self.linear.columns];
        free[self.linear.columns - 1] = minus;
        axpy(minus, &self.linear.apply_transposed(&iterate.y), &mut free);
        let errors = [iterate.gap(), largest(&primal), largest(&dual.entries), largest(&free)];
        Visit { error: largest(&errors), iterate, primal, dual, free }
    }

    /// The lower triangle of Mᵢⱼ = tr(Aᵢ·X·Aⱼ·Z⁻¹), from the inner products of the vectors under X and Z⁻¹.
    fn schur_complement(&self, iterate: &Iterate<T>, inverse_z: &Matrix<T>) -> Matrix<T> {
        let Conic { vectors, products, .. } = self.conic;
        let under = |metric: &Matrix<T>| vectors.times(&vectors.times(metric).transposed());
        let (under_x, under_z) = (under(&iterate.x), under(inverse_z));
        let mut schur = Matrix::zeros(self.linear.rows, self.linear.rows);
        for (i, own) in products.iter().enumerate() {
            for &Product { weight, left: a, right: b } in own {
                let [xa, xb, za, zb] = [under_x.row(a), under_x.row(b), under_z.row(a), under_z.row(b)];
                let pair =
                    |c: usize, d: usize| if a == b { xa[c] * za[d] } else { xa[c] * zb[d] + xb[c] * za[d] };
                let weight = weight * if a == b { 0.5 } else { 0.25 }.into();
                for (entry, others) in schur.row_mut(i).iter_mut().zip(&products[..=i]) {
                    let term = |&Product { weight, left: c, right: d }: &Product<T>| {
                        let one_way = pair(c, d);
                        weight * (one_way + if c == d { one_way } else { pair(d, c) })
                    };
                    *entry += weight * others.iter().fold(T::ZERO, |sum, other| sum + term(other));
                }
            }
            if self.is_inequality[i] {
                schur[(i, i)] += iterate.s[i] / iterate.y[i];
            }
        }
        let (cap, trace) = (products.len(), products.len() + 1);
        schur[(cap, cap)] = iterate.s[cap] / iterate.y[cap];
        schur.row_mut(trace).copy_from_slice(&self.forward(&iterate.x.times(inverse_z).symmetrised()));
        schur
    }

    fn factor(&self, iterate: &Iterate<T>) -> Option<Newton<T>> {
        let solved = |root: &Matrix<T>, mut rows: Matrix<T>| {
            (0..rows.rows).for_each(|i| root.solve_lower(rows.row_mut(i)));
            rows
        };
        let inverse_root = solved(&T::cholesky(&iterate.z)?, Matrix::identity(self.side()));
        let inverse_z = inverse_root.times(&inverse_root.transposed());
        let mut schur = self.schur_complement(iterate, &inverse_z);
        // An equality that speaks of values alone has no entry of its own in M.
        for i in (0..schur.rows - 1).filter(|&i| !self.is_inequality[i]) {
            schur[(i, i)] += T::EPSILON.powf(0.75).into();
        }
        let schur = schur.regularised_root()?;
        let reduced = solved(&schur, self.linear.transposed());
        let free = reduced.times(&reduced.transposed()).regularised_root()?;
        Some(Newton { inverse_z, schur, reduced, free })
    }

    /// Newton's step towards X·Z = `target`·I, with the second-order terms of a `predicted` step.
    fn direction(
        &self,
        at: &Visit<T>,
        newton: &Newton<T>,
        target: f64,
        predicted: Option<&Iterate<T>>,
    ) -> Iterate<T> {
        let (Iterate { x, s, y, .. }, minus) = (&at.iterate, T::from(-1.0));
        let mut drag = x.times(&at.dual);
        if let Some(predicted) = predicted {
            drag = drag.plus(1.0.into(), &predicted.x.times(&predicted.z));
        }
        let aim = Matrix::zeros(x.rows, x.rows).plus(target.into(), &newton.inverse_z).plus(minus, x);
        let per_y = |i: usize, value: T| if self.is_inequality[i] { value / y[i] } else { T::ZERO };
        let second_order = |i: usize| predicted.map_or(T::ZERO, |step| step.s[i] * step.y[i]);
        let mut change = Iterate {
            x: aim.plus(minus, &drag.times(&newton.inverse_z).symmetrised()),
            u: vec![T::ZERO; self.linear.columns],
            s: (0..s.len()).map(|i| per_y(i, T::from(target) - second_order(i)) - s[i]).collect(),
            y: vec![T::ZERO; y.len()],
            z: at.dual.clone(),
        };
        // That meets all but the linear equations. Each pass solves for what is left of those, so later ones refine.
        for pass in 0..3 {
            let (mut h, mut k) = (at.primal.clone(), at.free.clone());
            axpy(minus, &self.forward(&change.x), &mut h);
            axpy(minus, &self.linear.apply(&change.u), &mut h);
            axpy(1.0.into(), &change.s, &mut h);
            axpy(minus, &self.linear.apply_transposed(&change.y), &mut k);
            if pass > 0 && largest(&h).max(largest(&k)) < 1e-4 * at.error {
                break;
            }
            newton.schur.solve_lower(&mut h);
            let mut du = newton.reduced.apply(&h);
            axpy(minus, &k, &mut du);
            newton.free.solve(&mut du);
            axpy(minus, &newton.reduced.apply_transposed(&du), &mut h);
            newton.schur.solve_upper(&mut h);
            let dz = self.backward(&h);
            let dx = x.times(&dz).times(&newton.inverse_z).symmetrised();
            let ds = (0..s.len()).map(|i| per_y(i, s[i] * h[i])).collect();
            du.iter_mut().for_each(|entry| *entry = -*entry);
            change = change.moved(&Iterate { x: dx, u: du, s: ds, y: h, z: dz }, [-1.0, 1.0]);
        }
        change
    }

    /// The longest primal and dual steps that keep to the cones, up to `most` and to a few per cent.
    fn reach(&self, from: &Iterate<T>, change: &Iterate<T>, most: f64) -> [f64; 2] {
        [(&from.x, &change.x, &from.s, &change.s), (&from.z, &change.z, &from.y, &change.y)].map(
            |(matrix, matrix_change, vector, vector_change)| {
                let falling =
                    (0..vector.len()).filter(|&i| self.is_inequality[i] && vector_change[i] < T::ZERO);
                let mut high =
                    falling.map(|i| -vector[i].nearest() / vector_change[i].nearest()).fold(most, f64::min);
                let is_inside =
                    |length: f64| T::cholesky(&matrix.plus(length.into(), matrix_change)).is_some();
                let mut low = high;
                for factor in [0.97, 0.9, 0.8, 0.7].into_iter().chain([0.5; 20]) {
                    if is_inside(low) {
                        let middle = f64::midpoint(low, high);
                        return if low < high && is_inside(middle) { middle } else { low };
                    }
                    (low, high) = (low * factor, low);
                }
                0.0
            },
        )
    }

    /// The next iterate. It aims at no gap below a third of `least_gap`, where rounding would only lead it astray.
    fn step(&self, at: &Visit<T>, only_centres: bool, least_gap: f64) -> Option<Iterate<T>> {
        let (from, newton) = (&at.iterate, self.factor(&at.iterate)?);
        let gap = from.gap();
        let change = if only_centres {
            self.direction(at, &newton, gap / self.degree, None)
        } else {
            let predicted = self.direction(at, &newton, 0.0, None);
            let reach = self.reach(from, &predicted, 1.0);
            let progress = (from.moved(&predicted, reach).gap() / gap).clamp(0.0, 1.0);
            let centring = progress.powf((3.0 * reach[0].min(reach[1]).powi(2)).max(1.0)).max(0.01);
            self.direction(at, &newton, (centring * gap).max(least_gap / 3.0) / self.degree, Some(&predicted))
        };
        let reach = self.reach(from, &change, 1.05);
        let caution = 0.9 + 0.06 * reach[0].min(reach[1]);
        Some(from.moved(&change, reach.map(|length| (caution * length).min(1.0))))
    }
}
