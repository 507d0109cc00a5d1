//! The margin of a system, found from few of its constraints.
//!
//! A proof about N steps uses some 2N of the N² inequalities between its points, and the solver's work grows with
//! the cube of their number. So it starts from those that are not lazy, and adds what its solutions break.

use ndarray::s;

use super::frame::Frame;
use super::interior::{Conic, Path, follow};
use super::matrix::dot;
use super::{Float, Matrix, Quad, Sense, System};
use crate::linalg;

/// A system with no more constraints is solved whole.
const FEW: usize = 60;

/// With more, a round takes a good part of a second.
const MANY: usize = 350;

/// The solver takes no more constraints, nor a larger Gram matrix.
const MAX_ROWS: usize = 1200;
const MAX_SIDE: usize = 160;

/// 106 bits are too slow for more constraints.
pub(super) const MAX_FINE_ROWS: usize = 400;

/// The error that `f64` reaches on most problems, and that 106 bits do.
const COARSE: f64 = 1e-10;
pub(super) const FINE: f64 = 1e-22;

/// Some of the constraints of a system. They serve every system of the same shape, as at other scalars.
#[derive(Clone, Debug)]
pub(crate) struct Relaxation {
    pub(super) rows: Vec<usize>,
    pub(super) frame: Frame,
    shape: [usize; 3],
    /// The operations spent so far, roughly.
    pub(crate) work: f64,
}

/// The solution, of a given size, at which the strict constraints hold by most.
#[derive(Clone, Debug)]
pub(crate) struct Margin {
    /// By how much, relative to their size. It is positive only if the system can be met.
    pub value: f64,
    pub error: f64,
    /// In the frame's coordinates, as are the values.
    pub gram: Matrix<f64>,
    pub values: Vec<f64>,
    /// Each constraint that was solved with, and the rate at which the margin grows with its form.
    multipliers: Vec<(usize, f64)>,
    /// Those that hold it back.
    pub(super) support: Vec<usize>,
}

impl Margin {
    /// Whether it is positive beyond doubt.
    pub(crate) fn is_positive(&self) -> bool {
        self.value > 3.0 * self.error
    }

    fn new<T: Float>(rows: &[usize], conic: &Conic<T>, path: &Path<T>) -> Self {
        let Path { last, error, .. } = path;
        let multiplier = |i: usize| (rows[i], last.y[i].nearest() * conic.scales[i]);
        Self {
            value: last.margin().nearest(),
            error: *error,
            gram: Matrix::from_fn(last.x.rows, last.x.rows, |i, j| last.x[(i, j)].nearest()),
            values: last.u[..last.u.len() - 1].iter().map(|value| value.nearest()).collect(),
            multipliers: (0..rows.len()).map(multiplier).collect(),
            support: support(conic, path).filter_map(|i| rows.get(i).copied()).collect(),
        }
    }
}

/// The constraints whose multipliers do not vanish at the end of the path, by Tapia's indicator.
pub(super) fn support<T: Float>(conic: &Conic<T>, path: &Path<T>) -> impl Iterator<Item = usize> {
    let lasts = |&i: &usize| path.last.y[i].nearest() > 0.2 * path.earlier.y[i].nearest();
    (0..conic.senses.len()).filter(move |i| conic.senses[*i] == Sense::Zero || lasts(i))
}

fn shape<T>(system: &System<T>) -> [usize; 3] {
    [system.basis, system.values, system.constraints.len()]
}

impl Relaxation {
    /// `None` if the system is too large, or has a number beyond the range of `f64`.
    pub(crate) fn new(system: &System<f64>) -> Option<Self> {
        let all = 0..system.constraints.len();
        let rows: Vec<usize> =
            all.clone().filter(|&row| all.end <= FEW || !system.constraints[row].is_lazy).collect();
        if rows.len() > MAX_ROWS || system.basis > MAX_SIDE || system.values > MAX_ROWS {
            return None;
        }
        let frame = Frame::new(system, &rows).filter(|frame| frame.side() > 0)?;
        Some(Self { frame, rows, shape: shape(system), work: 0.0 })
    }

    /// How many constraints it has.
    pub(crate) fn size(&self) -> usize {
        self.rows.len()
    }

    /// The same constraints of a system of the same shape, in the frame that suits it.
    pub(crate) fn transferred(&self, system: &System<f64>) -> Option<Self> {
        let frame =
            self.fits(system).then(|| Frame::new(system, &self.rows))?.filter(|frame| frame.side() > 0)?;
        Some(Self { frame, ..self.clone() })
    }

    pub(crate) fn fits<T>(&self, system: &System<T>) -> bool {
        self.shape == shape(system)
    }

    /// The sum of the forms at a solution, each times its multiplier. It changes with the system as the margin does.
    pub(crate) fn lagrangian(&self, system: &System<Quad>, margin: &Margin) -> Quad {
        let (rows, multipliers): (Vec<usize>, Vec<f64>) = margin.multipliers.iter().copied().unzip();
        let conic = self.frame.pose(system, &rows, |entry| *entry);
        let gram = Matrix::from_fn(margin.gram.rows, margin.gram.rows, |i, j| margin.gram[(i, j)].into());
        let values: Vec<Quad> = margin.values.iter().map(|&value| value.into()).collect();
        let weights: Vec<Quad> =
            multipliers.iter().zip(&conic.scales).map(|(own, scale)| (own / scale).into()).collect();
        dot(&weights, &conic.quadratic(&gram)) + dot(&weights, &conic.linear.apply(&values))
    }

    /// A solution in the system's own terms: a row of coordinates for each vector of the basis, the most important
    /// coordinate first; the values; and how many coordinates matter.
    pub(crate) fn vectors(&self, margin: &Margin) -> Option<(Matrix<f64>, Vec<f64>, usize)> {
        let (Frame { basis, values, has_constant }, gram) = (&self.frame, &margin.gram);
        let side = basis.len();
        let (squares, axes) =
            linalg::symmetric_eigen(linalg::view(&gram.entries, gram.rows).slice(s![..side, ..side]))?;
        // Without a constant any size will do, so the first vector gets the length 1, unless it all but vanishes.
        let first =
            (0..side).find(|&i| gram[(i, i)] > 1e-3).map_or(1.0, |i| gram[(i, i)] * basis[i].1.powi(2));
        let size = if *has_constant { gram[(side, side)] } else { first };
        let mut coordinates = Matrix::zeros(self.shape[0], side);
        for (i, &(vector, unit)) in basis.iter().enumerate() {
            for (coordinate, k) in coordinates.row_mut(vector).iter_mut().zip((0..side).rev()) {
                *coordinate = unit * (squares[k].max(0.0) / size).sqrt() * axes[(i, k)];
            }
        }
        let mut all = vec![0.0; self.shape[1]];
        values.iter().zip(&margin.values).for_each(|(&(value, unit), own)| all[value] = own * unit / size);
        let floor = squares.last()? * (10.0 * margin.error / margin.value.abs()).clamp(1e-7, 1e-2);
        Some((coordinates, all, squares.iter().filter(|&&square| square > floor).count()))
    }

    /// The margin, to a `relative` accuracy or as well as `f64` allows. Constraints are added while it is positive, but
    /// once they are many, only while they lower it.
    pub(crate) fn margin(&mut self, system: &System<f64>, relative: f64) -> Margin {
        let mut before = f64::INFINITY;
        loop {
            let conic = self.frame.pose(system, &self.rows, |entry| *entry);
            let margin = Margin::new(&self.rows, &conic, &follow(&conic, COARSE, relative));
            let (rows, side) = (self.rows.len() as f64, self.frame.side() as f64);
            self.work += 1e5 + 5.0 * rows.powi(3) + 300.0 * rows * rows * side + 2e3 * side.powi(3);
            let is_steady = self.rows.len() > MANY && margin.value > 0.8 * before;
            if !margin.is_positive() || is_steady || !self.tighten(system, &margin) {
                return margin;
            }
            before = margin.value;
        }
    }

    /// The margin under the present constraints, in 106 bits, of a system in more precise numbers.
    pub(crate) fn fine_margin<S>(&self, system: &System<S>, convert: impl Fn(&S) -> Quad) -> Option<Margin> {
        let conic =
            (self.rows.len() <= MAX_FINE_ROWS).then(|| self.frame.pose(system, &self.rows, convert))?;
        Some(Margin::new(&self.rows, &conic, &follow(&conic, FINE, 1e-12)))
    }

    /// Adds the constraints that `margin` breaks most, and says whether there were any.
    pub(super) fn tighten(&mut self, system: &System<f64>, margin: &Margin) -> bool {
        let absent: Vec<usize> =
            (0..system.constraints.len()).filter(|row| self.rows.binary_search(row).is_err()).collect();
        let conic = self.frame.pose(system, &absent, |entry| *entry);
        let slacks = conic.quadratic(&margin.gram).into_iter().zip(conic.linear.apply(&margin.values));
        let mut broken: Vec<(f64, usize)> = (slacks.map(|(products, values)| products + values).zip(absent))
            .filter(|(slack, _)| *slack < -(10.0 * margin.error).max(1e-13))
            .collect();
        broken.sort_by(|a, b| a.0.total_cmp(&b.0));
        broken.truncate((self.rows.len() / 2).max(FEW / 2).min(MAX_ROWS - self.rows.len()));
        self.rows.extend(broken.iter().map(|(_, row)| row));
        self.rows.sort_unstable();
        !broken.is_empty()
    }
}
