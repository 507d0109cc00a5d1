//! The linear autoencoder, whose gradient is not Lipschitz.

use std::num::NonZeroUsize;
use std::sync::OnceLock;

use ndarray::{Array2, ArrayView2, Axis, s};
use rand::RngExt;

use super::inverse::Inverse;
use super::linear::{Enclosed, EnclosedMoment, Loss, Moments, Pass, Records, Weighted, units};
use super::model::typical_size;
use super::{Error, Evaluation, Model, Objective, Preconditioner, Random};
use crate::data::{Layout, Matrix};
use crate::geometry::{Domain, Norm, Setting};
use crate::linalg;
use crate::number::{Constant, Enclosure, Interval64, Real, vector};

/// Below this share of tr S, the expansion of F has lost too many digits, and F is taken from the residuals.
const CANCELLATION: f64 = 1e-4;

/// The most multiplications spent on a root of S, and the most entries in one.
const MAX_ROOT: (f64, usize) = (1e11, 1 << 22);

/// ½ mean ‖W₂W₁aᵢ − aᵢ‖² over the rows aᵢ of a matrix with d columns.
///
/// x holds the encoder W₁ and then the transposed decoder W₂ᵀ, each as `rank` rows of length d.
#[derive(Clone, Debug)]
pub struct Autoencoder {
    matrix: Matrix,
    rank: usize,
    moments: Moments,
    /// The inverse of S, the mean of aᵢaᵢᵀ, through which alone F depends on the data.
    inverse: OnceLock<Option<Inverse>>,
    enclosed: OnceLock<Option<EnclosedMoment>>,
    /// An L with L·Lᵀ = S and a row for each column, found without forming S.
    root: OnceLock<Option<Array2<f64>>>,
    projection: OnceLock<Option<Vec<f64>>>,
    trace: f64,
}

impl Autoencoder {
    /// The most weights, 2 × rank × columns. A run holds some forty vectors of them, which is then under 3 GB.
    pub const MAX_WEIGHTS: usize = 1 << 23;

    /// The autoencoder with `rank` hidden units, at least one and at most as many as there are columns.
    pub fn new(matrix: Matrix, rank: usize) -> Result<Self, Error> {
        let columns = matrix.columns();
        if !(1..=columns).contains(&rank) {
            return Err(Error::Rank { rank, columns });
        }
        if rank.saturating_mul(columns) > Self::MAX_WEIGHTS / 2 {
            return Err(Error::TooManyWeights { rank, columns });
        }
        let moments = Moments::new(&matrix, 1000)?;
        let trace = Interval64::pass(records(&matrix), Pass::Trace, &[])[0].to_f64();
        Ok(Self {
            matrix,
            rank,
            moments,
            inverse: OnceLock::new(),
            enclosed: OnceLock::new(),
            root: OnceLock::new(),
            projection: OnceLock::new(),
            trace,
        })
    }

    fn root(&self) -> Option<&Array2<f64>> {
        let (rows, columns) = (self.matrix.rows(), self.matrix.columns());
        let entries = columns * rows.min(columns);
        let build = || {
            let (all, units): (Vec<usize>, _) =
                ((0..columns).collect(), units(self.moments.scales.iter().copied()));
            let ones = vec![1.0; rows];
            let data = Weighted::new(&self.matrix, &all, &units, &ones);
            let root = if columns <= rows { data.root() } else { data.block(0..rows).reversed_axes() };
            root * linalg::view(&units, 1) / (rows as f64).sqrt()
        };
        let is_affordable = entries <= MAX_ROOT.1 && entries as f64 * rows as f64 <= MAX_ROOT.0;
        self.root.get_or_init(|| is_affordable.then(build)).as_ref()
    }

    /// The codes W₁L and the errors E = W₂W₁L − L, for a root L of S.
    fn reconstruct(&self, root: &Array2<f64>, x: &[f64]) -> (Array2<f64>, Array2<f64>) {
        let (encoder, decoder) = linalg::view(x, self.matrix.columns()).split_at(Axis(0), self.rank);
        let codes = linalg::product(encoder, root.view());
        let errors = linalg::product(decoder.t(), codes.view()) - root;
        (codes, errors)
    }

    /// F = ‖E‖²/2, in which a small column keeps its digits beside a huge one.
    fn evaluate_residuals(&self, root: &Array2<f64>, x: &[f64], gradient: &mut [f64]) -> Evaluation {
        let scales = ndarray::aview1(&self.moments.scales);
        let (encoder, decoder) = linalg::view(x, scales.len()).split_at(Axis(0), self.rank);
        let (codes, errors) = self.reconstruct(root, x);
        let encoding = linalg::product(linalg::product(decoder, errors.view()).view(), root.t());
        let slopes = encoding.into_iter().chain(linalg::product(codes.view(), errors.t()));
        gradient.iter_mut().zip(slopes).for_each(|(entry, slope)| *entry = slope);
        let squares = errors.pow2().sum_axis(Axis(1));
        let sizes = encoder.abs().dot(&scales).dot(&decoder.abs()) + scales;
        Evaluation { value: squares.sum() / 2.0, magnitude: squares.sqrt().dot(&sizes) }
    }

    /// The eigenvectors of S as columns, from the greatest eigenvalue down.
    fn principal_axes(&self) -> Option<Array2<f64>> {
        let eigen =
            self.moments.second(&self.matrix).and_then(|second| linalg::symmetric_eigen(second.view()));
        match eigen {
            Some((values, axes))
                if values.iter().rev().skip(self.rank).sum::<f64>() > CANCELLATION * self.trace =>
            {
                Some(axes.slice_move(s![.., ..;-1]))
            }
            _ => linalg::left_singular_vectors(self.root()?.view()),
        }
    }

    /// S times each row of `x`.
    fn images(&self, x: &[f64]) -> Vec<f64> {
        let columns = self.matrix.columns();
        if let Some(moment) = self.moments.second(&self.matrix) {
            return linalg::product(linalg::view(x, columns), moment.view()).into_iter().collect();
        }
        let mut images = vec![0.0; x.len()];
        for (row, image) in x.chunks(columns).zip(images.chunks_mut(columns)) {
            records(&self.matrix).evaluate(row, image);
        }
        images
    }

    fn enclosed_images<R: Enclosed>(&self, rows: &[R]) -> Vec<R> {
        let image = |row| R::pass(records(&self.matrix), Pass::Moment, row);
        let kept = self.enclosed_moment().and_then(|moment| R::images(moment, rows));
        kept.unwrap_or_else(|| rows.chunks(self.matrix.columns()).flat_map(image).collect())
    }

    /// S costs about as much as a pass for each column, and a certificate makes a hundred for each hidden unit.
    fn enclosed_moment(&self) -> Option<&EnclosedMoment> {
        let is_worthwhile =
            || self.matrix.columns() <= 100 * self.rank && self.moments.second(&self.matrix).is_some();
        self.enclosed.get_or_init(|| is_worthwhile().then(|| EnclosedMoment::new(&self.matrix))).as_ref()
    }

    fn expand<'a, R: Real>(&self, x: &'a [R], images: &'a [R]) -> Expansion<'a, R> {
        let (columns, (encoder, decoder)) = (self.matrix.columns(), x.split_at(x.len() / 2));
        let products = |left: &[R], right: &[R]| -> Vec<R> {
            let row = |left| right.chunks(columns).map(move |right| vector::dot(left, right));
            left.chunks(columns).flat_map(row).collect()
        };
        let overlaps = products(decoder, decoder);
        Expansion {
            rank: self.rank,
            decoder,
            images,
            overlaps,
            covariance: products(encoder, &images[..x.len() / 2]),
        }
    }

    /// A bound on ‖x‖₂² over the domain.
    fn squared_radius(&self, domain: &Domain) -> Option<Interval64> {
        let square = |constant: &Constant| Interval64::zero().constant(constant).square();
        match domain {
            Domain::Free | Domain::Orthant | Domain::Product(_) => None,
            Domain::Box(low, high) => Some(square(low).max(&square(high)) * self.dim() as f64),
            Domain::Simplices(rows) => Some(Interval64::from_f64(*rows as f64)),
            Domain::Ball(radius) | Domain::L1Ball(radius) => Some(square(radius)),
        }
    }
}

/// The data as a least-squares problem with zero targets, whose gradient at v is S·v.
fn records(matrix: &Matrix) -> Records<'_> {
    Records { loss: Loss::Square, matrix, targets: &[] }
}

/// F = ½ tr S − ⟨W₁S, W₂ᵀ⟩ + ½⟨W₂ᵀW₂, W₁SW₁ᵀ⟩, in which no matrix is d × d.
struct Expansion<'a, R> {
    rank: usize,
    /// W₂ᵀ.
    decoder: &'a [R],
    /// W₁S and then, for the gradient, W₂ᵀS.
    images: &'a [R],
    /// W₂ᵀW₂.
    overlaps: Vec<R>,
    /// W₁SW₁ᵀ.
    covariance: Vec<R>,
}

impl<R: Real> Expansion<'_, R> {
    fn value(&self, trace: R) -> R {
        (trace + vector::dot(&self.overlaps, &self.covariance)) / 2.0 - vector::dot(self.decoder, self.images)
    }

    /// W₂ᵀW₂·W₁S − W₂ᵀS, and then W₁SW₁ᵀ·W₂ᵀ − W₁S.
    fn gradient(&self, gradient: &mut [R]) {
        let (encoded, decoded) = self.images.split_at(self.decoder.len());
        let columns = self.decoder.len() / self.rank;
        let halves = [(&self.overlaps, encoded, decoded), (&self.covariance, self.decoder, encoded)];
        for (half, (weights, rows, offsets)) in gradient.chunks_mut(self.decoder.len()).zip(halves) {
            half.iter_mut().zip(offsets).for_each(|(entry, offset)| *entry = -offset.clone());
            for (sum, weights) in half.chunks_mut(columns).zip(weights.chunks(self.rank)) {
                for (row, weight) in rows.chunks(columns).zip(weights) {
                    sum.iter_mut().zip(row).for_each(|(sum, entry)| *sum = entry.clone() * weight + &*sum);
                }
            }
        }
    }
}

impl Objective for Autoencoder {
    /// On dense data, from the residuals: the expansion cancels, and loses digits of a value far below tr S.
    fn value(&self, x: &[f64]) -> f64 {
        let (columns, Layout::Dense(values)) = (self.matrix.columns(), self.matrix.layout()) else {
            return self.evaluate(x, &mut []).value;
        };
        let Ok(weights) = ArrayView2::from_shape((2 * self.rank, columns), x) else { return f64::NAN };
        let (encoder, decoder) = weights.split_at(Axis(0), self.rank);
        let blocks = values
            .chunks(256 * columns)
            .flat_map(|block| ArrayView2::from_shape((block.len() / columns, columns), block));
        let squares = blocks.map(|block| (block.dot(&encoder.t()).dot(&decoder) - block).pow2().sum());
        squares.sum::<f64>() / (2 * self.matrix.rows()) as f64
    }

    fn gradient(&self, x: &[f64], gradient: &mut [f64]) {
        self.evaluate(x, gradient);
    }
}

impl<R: Enclosed> Objective<R> for Autoencoder {
    fn value(&self, x: &[R]) -> R {
        let encoder = &x[..x.len() / 2];
        let kept = self
            .enclosed_moment()
            .and_then(|moment| Some((R::images(moment, encoder)?, moment.trace(&x[0]))));
        let (images, trace) = kept.unwrap_or_else(|| {
            (self.enclosed_images(encoder), R::pass(records(&self.matrix), Pass::Trace, x).swap_remove(0))
        });
        self.expand(x, &images).value(trace)
    }

    fn gradient(&self, x: &[R], gradient: &mut [R]) {
        self.expand(x, &self.enclosed_images(x)).gradient(gradient);
    }
}

impl Model for Autoencoder {
    fn dim(&self) -> usize {
        2 * self.rank * self.matrix.columns()
    }

    /// The Hessian is at most λ_max(S)·(1 + 1.5‖x‖²) in magnitude, and that of the polynomial ω at least
    /// 1 + ‖x‖^q.
    fn smoothness(&self, setting: &Setting) -> Result<f64, Error> {
        let geometry = setting.geometry();
        let degree = geometry.name().strip_prefix("polynomial:").and_then(|q| q.parse::<Constant>().ok());
        let factor = match (degree, self.squared_radius(setting.domain())) {
            (Some(q), _) if q == 2.into() => Interval64::from_f64(1.5),
            (Some(q), _) if q > 2.into() => Interval64::from_f64(2.5),
            (_, Some(square)) if geometry.is_strongly_convex() => square * 1.5 + 1.0,
            _ => {
                return Err(Error::unfit(
                    "autoencoder",
                    setting,
                    "polynomial:Q with Q >= 2, or a bounded domain",
                ));
            }
        };
        Ok((factor * self.moments.curvature(&self.matrix, &Norm::Euclidean)).bounds().1)
    }

    /// Small random weights, since the origin is a saddle point, with the decoder equal to the encoder.
    fn start(&self, setting: &Setting, random: &mut Random) -> Vec<f64> {
        let size = (self.dim() as f64).sqrt().recip();
        let encoder: Vec<f64> = (0..self.dim() / 2).map(|_| random.random_range(-size..size)).collect();
        let weights = encoder.repeat(2);
        match setting.domain() {
            Domain::Simplices(_) => {
                setting.domain().settle(&weights.iter().map(|w| w + 2.0 * size).collect::<Vec<_>>())
            }
            domain => domain.project(weights),
        }
    }

    fn evaluate(&self, x: &[f64], gradient: &mut [f64]) -> Evaluation {
        let images = self.images(x);
        let expansion = self.expand(x, &images);
        let value = expansion.value(self.trace);
        if let Some(root) = (value < CANCELLATION * self.trace).then(|| self.root()).flatten() {
            return self.evaluate_residuals(root, x, gradient);
        }
        expansion.gradient(gradient);
        let terms = expansion.overlaps.iter().zip(&expansion.covariance).map(|(a, b)| (a * b).abs());
        Evaluation { value: value.max(0.0), magnitude: self.trace + terms.sum::<f64>() }
    }

    fn sample_gradient(&self, x: &[f64], batch: NonZeroUsize, random: &mut Random, gradient: &mut [f64]) {
        let (columns, mut images) = (self.matrix.columns(), vec![0.0; x.len()]);
        for _ in 0..batch.get() {
            let entries = self.matrix.row(random.random_range(0..self.matrix.rows())).entries();
            for (row, image) in x.chunks(columns).zip(images.chunks_mut(columns)) {
                let score: f64 = entries.clone().map(|(column, entry)| entry * row[column]).sum();
                let weight = score / batch.get() as f64;
                entries.clone().for_each(|(column, entry)| image[column] += weight * entry);
            }
        }
        self.expand(x, &images).gradient(gradient);
    }

    fn records(&self) -> usize {
        self.matrix.rows()
    }

    fn draw_curvature(&self) -> Option<f64> {
        Some(self.trace)
    }

    fn fits_every_part(&self, x: &[f64], share: f64) -> bool {
        let (scales, typical) = (&self.moments.scales, typical_size(&self.moments.scales));
        self.root().is_some_and(|root| {
            let squares = self.reconstruct(root, x).1.pow2().sum_axis(Axis(1));
            squares.iter().zip(scales).all(|(square, scale)| square.sqrt() <= share * (scale + typical))
        })
    }

    fn lower_bound(&self) -> Option<f64> {
        Some(0.0)
    }

    /// A component whose variance is far below the others' grows from its saddle point too slowly to be seen.
    fn blind_spot(&self) -> f64 {
        1e-9 * self.trace
    }

    /// With no constraint and no regulariser, the projection on the principal components is optimal (Eckart and Young).
    fn proposal(&self, setting: &Setting, x: &[f64]) -> Option<Vec<f64>> {
        let is_plain = *setting.domain() == Domain::Free && setting.regulariser().is_none();
        let projection = || {
            let mut encoder: Vec<f64> =
                self.principal_axes()?.t().iter().copied().take(self.dim() / 2).collect();
            encoder.resize(self.dim() / 2, 0.0);
            Some(encoder.repeat(2))
        };
        // Without S that takes a singular value decomposition, which only a small or a cancelling problem repays.
        let (rows, columns) = (self.matrix.rows() as f64, self.matrix.columns() as f64);
        let is_worthwhile = || {
            self.moments.second(&self.matrix).is_some()
                || rows * columns * rows.min(columns) <= 1e8
                || self.evaluate(x, &mut []).value < CANCELLATION * self.trace
        };
        (is_plain && is_worthwhile()).then(|| self.projection.get_or_init(projection).clone())?
    }

    /// With the decoder fixed, F is quadratic in the encoder with the Hessian W₂ᵀW₂ ⊗ S; the other way round it is
    /// W₁SW₁ᵀ ⊗ I. This inverts the two, with the diagonal of S where S itself is too large.
    fn preconditioner(&self, x: &[f64], _free: &[usize], _stiffness: f64) -> Option<Preconditioner<'_>> {
        let (rank, columns, scales) = (self.rank, self.matrix.columns(), &self.moments.scales);
        let images = self.images(&x[..x.len() / 2]);
        let Expansion { overlaps, covariance, .. } = self.expand(x, &images);
        let [encoding, decoding] = [overlaps, covariance].map(|matrix| {
            Inverse::new(matrix.iter().step_by(rank + 1).map(|entry| entry.sqrt()), |i, j| {
                matrix[i * rank + j]
            })
        });
        let across_units = [encoding?, decoding?];
        let across_columns = self.inverse.get_or_init(|| {
            let second = self.moments.second(&self.matrix)?;
            Inverse::new(scales.iter().copied(), |i, j| second[(i, j)])
        });
        Some(Box::new(move |v| {
            for (half, inverse) in v.chunks_mut(rank * columns).zip(&across_units) {
                (0..columns).for_each(|column| inverse.apply(half, (column..).step_by(columns)));
            }
            for row in v.chunks_mut(columns).take(rank) {
                match across_columns {
                    Some(inverse) => inverse.apply(row, 0..columns),
                    None => row
                        .iter_mut()
                        .zip(scales)
                        .for_each(|(entry, scale)| *entry /= (scale * scale).max(f64::MIN_POSITIVE)),
                }
            }
        }))
    }
}
