//! A candidate's F: its genes, and what holds of it by construction.
//!
//! F has the given ℓ and μ, or else these follow it. Where the claim speaks of `argmin(Phi)`, F is convex and that
//! point is stationary.

use super::candidate::{Candidate, Role};
use super::feasibility::Solve;
use super::simpler::simplest;
use super::sorts::Dice;
use super::space::SearchSpace;
use crate::claim::inputs::Inputs;
use crate::claim::{Objectives, Part, Sort};
use crate::geometry::{Domain, RidgeProfile};
use crate::language::Op;
use crate::number::{Constant, Enclosure, Interval64, Real, vector};
use crate::problem::{Hinge, Objective, Quadratic, Random, Ridge};

/// Past this dimension a searched objective has neither a matrix nor a hinge.
const MATRIX_DIM: usize = 64;

/// The multiplications that go into finding the minimiser of a given F.
const DESCENT_WORK: usize = 2_000_000;

/// The most ridges of a searched objective.
const RIDGES: usize = 2;

/// What a block of genes gives to F, ℓ or μ.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Piece {
    /// A = diag(`Diagonal`) + `Coupling`·uuᵀ with u = `Direction`.
    Diagonal,
    Coupling,
    Direction,
    /// b, or the gradient at one of the points: see [`Candidate::is_anchored`].
    Linear,
    OmegaWeight,
    /// The hinge: its normal, the curvature along it past the first kink, that kink's offset from the point, and
    /// the distances to two more kinks.
    Normal,
    FarCurvature,
    Kink,
    Bands,
    RidgeWeight(usize),
    RidgeNormal(usize),
    /// How far ℓ and μ are from their closed forms.
    EllExcess,
    MuDeficit,
}
use Piece::*;

impl Piece {
    pub(super) fn has_columns(self) -> bool {
        matches!(self, Diagonal | Direction | Linear | Normal | RidgeNormal(_))
    }

    /// Whether it is a second derivative of F.
    pub(super) fn is_curvature(self) -> bool {
        matches!(
            self,
            Diagonal | Coupling | OmegaWeight | FarCurvature | RidgeWeight(_) | EllExcess | MuDeficit
        )
    }
}

impl SearchSpace<'_> {
    fn family(&self) -> Objectives {
        self.brief.claim.spec().objective
    }

    /// Whether F may have a matrix. Where ω is not strongly convex, no ℓ covers one.
    pub(super) fn has_matrix(&self) -> bool {
        let needs_ell = self.family() == Objectives::Any || self.free.ell || self.is_given(Part::Ell);
        self.family() >= Objectives::Quadratic && (self.setting.geometry().is_strongly_convex() || !needs_ell)
    }

    /// The profile of the ridges that F may have. A minimiser needs a rational gradient, which ⟨a,x⟩·ln⟨a,x⟩ lacks.
    pub(super) fn ridge_profile(&self) -> Option<RidgeProfile> {
        let profile = self.setting.geometry().ridge_profile().filter(|_| self.family() == Objectives::Any);
        profile.filter(|&profile| self.minimiser.is_none() || profile != RidgeProfile::Entropy)
    }

    pub(super) fn is_given(&self, part: Part) -> bool {
        part.is_in(&self.program, &self.brief.given)
    }

    /// Each piece that the search chooses, with the chance that it is not zero.
    pub(super) fn pieces(&self, random: &mut Random) -> Vec<(Piece, f64)> {
        let mut pieces = Vec::new();
        let mut together = |chance: f64| f64::from(random.chance(chance));
        if self.free.objective {
            let (family, coupled, hinged) = (self.family(), together(0.25), together(0.35));
            pieces.push((Linear, 0.85));
            pieces.extend((family >= Objectives::Relative).then_some((OmegaWeight, 0.35)));
            if self.has_matrix() {
                pieces.extend([(Diagonal, 0.5), (Coupling, coupled), (Direction, coupled)]);
                let hinge = [(Normal, hinged), (FarCurvature, 0.8 * hinged), (Kink, 0.8 * hinged)];
                pieces.extend(hinge.into_iter().filter(|_| family >= Objectives::Hinged));
                pieces.extend((family == Objectives::Any).then_some((Bands, 0.3 * hinged)));
            }
            let mut ridged = 1.0;
            for ridge in (0..RIDGES).filter(|_| self.ridge_profile().is_some()) {
                ridged *= together(if self.has_matrix() { 0.25 } else { 0.6 });
                pieces.extend([(RidgeWeight(ridge), ridged), (RidgeNormal(ridge), ridged)]);
            }
        }
        pieces.extend(self.free.ell.then_some((EllExcess, 0.1)));
        pieces.extend(self.free.mu.then_some((MuDeficit, 0.1)));
        pieces
    }

    /// Brings the curvature of a free F within the given ℓ and μ: by scaling it down until its range is short
    /// enough, and then adding a multiple of ω, or where the family has none by scaling alone.
    pub(super) fn fit_curvature<R: Solve>(&self, Inputs { objective, ell, mu, .. }: &mut Inputs<R>) {
        let (has_ell, has_mu) = (self.is_given(Part::Ell), self.is_given(Part::Mu));
        if !self.free.objective || !(has_ell || has_mu) {
            return;
        }
        let (least, most) = R::curvature(objective);
        let floor = match (has_ell, has_mu) {
            (true, true) => mu.max(&-ell.clone()),
            (true, false) => -ell.clone(),
            (false, _) => mu.clone(),
        };
        let ceiling =
            if has_ell { ell.clone() } else { most.clone() + (floor.clone() - &least).positive_part() };
        let part =
            |room: R, size: R| if (size.clone() - &room).is_positive() { room / size } else { R::one() };
        let is_euclidean = self.setting.geometry().is_half_squared_distance();
        if self.family() < if is_euclidean { Objectives::Quadratic } else { Objectives::Relative } {
            return scale_curvature(objective, &part(ceiling, most).min(&part(-floor, -least)));
        }
        let factor = part(ceiling.clone() - &floor, most.clone() - &least);
        let shift = (floor - least * &factor).positive_part() - (most * &factor - ceiling).positive_part();
        scale_curvature(objective, &factor);
        let dim = objective.linear.len();
        if shift.is_zero() {
        } else if is_euclidean && (!objective.matrix.is_empty() || self.family() == Objectives::Quadratic) {
            add_to_diagonal(objective, vec![shift; dim]);
        } else {
            objective.omega_weight = shift + &objective.omega_weight;
        }
    }

    /// Chooses b so that `argmin(Phi)` is stationary, with a gradient there as near to the present one as may
    /// be. If F is given, it moves the point instead.
    pub(super) fn make_stationary<R: Solve>(
        &self,
        Inputs { objective, variables, unit, .. }: &mut Inputs<R>,
    ) {
        let Some(slot) = self.minimiser else { return };
        if !self.free.objective {
            if self.is_free(slot)
                && self.widths.start() == self.widths.end()
                && self.rounded_given.table.is_none()
            {
                let point = self.given_minimiser.get_or_init(|| self.descend());
                variables[slot] = point.iter().map(|entry| unit.constant(entry)).collect();
            }
            return;
        }
        let (setting, point) = (self.setting, &mut variables[slot]);
        let is_euclidean = setting.geometry().is_half_squared_distance();
        objective.centre = (!is_euclidean && !objective.omega_weight.is_zero()).then(|| point.clone());
        let gradient = objective.gradient_at(point);
        let may_lean = is_euclidean && self.is_free(slot) && *setting.domain() != Domain::Free;
        // A step onto the sphere of a ball is rational only in a few directions, such as along an axis.
        let next = may_lean.then(|| setting.step(point, &gradient, unit));
        let wanted = if let Some(next) = next.filter(|next| next.iter().all(R::is_definite)) {
            // The step's own optimality condition says that its end p is stationary for the gradient g + p − x.
            let wanted = vector::difference(&gradient, &vector::difference(point, &next));
            *point = next;
            wanted
        } else {
            let [l1, l2] =
                [setting.regulariser().l1(), setting.regulariser().l2()].map(|weight| unit.constant(weight));
            let opposed = |(x, g): (&R, &R)| match x {
                _ if x.is_zero() => g.min(&l1).max(&-l1.clone()),
                _ if x.is_positive() => -(l2.clone() * x + &l1),
                _ => -(l2.clone() * x - &l1),
            };
            point.iter().zip(&gradient).map(opposed).collect()
        };
        let excess = vector::difference(&objective.gradient_at(point), &wanted);
        objective.linear = vector::difference(&objective.linear, &excess);
    }

    /// The simple point at which mirror descent on the given F ends. The judge sees whether it is a minimiser.
    fn descend(&self) -> Vec<Constant> {
        let Inputs { objective, dim, .. } = &self.rounded_given;
        let ell = self.exact_given.objective.smoothness().to_f64();
        let (eta, mut point) = (if ell > 0.0 { ell.recip() } else { 1.0 }, self.setting.center(*dim));
        for _ in 0..DESCENT_WORK / (dim + objective.matrix.len() + 100) {
            point = self.setting.step(&point, &objective.gradient_at(&point), &eta);
        }
        let simple = |&entry: &f64| simplest(if entry.abs() < 1e-100 { 0.0 } else { entry }, 1e-10);
        point.iter().map(|entry| simple(entry).unwrap_or(0.into())).collect()
    }

    /// The work of bounding the curvature of F, as often as decoding does.
    pub(super) fn curvature_work<R>(&self, Inputs { objective, dim, .. }: &Inputs<R>) -> u64 {
        let bounds = u64::from(self.program.uses_ell()) + u64::from(self.program.uses(|op| op == Op::Mu));
        let entries = if objective.hinge.is_some() { 8 + 3 * dim.pow(2) } else { objective.matrix.len() };
        bounds * (200 + 40 * (entries + objective.ridges.len() * dim) as u64)
    }
}

/// Multiplies all of F but its linear term.
pub(super) fn scale_curvature<R: Real>(objective: &mut Quadratic<R>, factor: &R) {
    let Quadratic { matrix, omega_weight, hinge, ridges, .. } = objective;
    let weights = hinge
        .iter_mut()
        .map(|hinge| &mut hinge.weight)
        .chain(ridges.iter_mut().map(|ridge| &mut ridge.weight));
    for value in matrix.iter_mut().chain([omega_weight]).chain(weights) {
        *value = value.clone() * factor;
    }
}

fn add_to_diagonal<R: Real>(objective: &mut Quadratic<R>, diagonal: Vec<R>) {
    let dim = diagonal.len();
    objective.matrix.resize(dim * dim, R::zero());
    objective
        .matrix
        .iter_mut()
        .step_by(dim + 1)
        .zip(diagonal)
        .for_each(|(entry, more)| *entry = more + &*entry);
}

/// The genes of F, as the numbers that they stand for.
struct Pieces<'a> {
    candidate: &'a Candidate,
    /// What a curvature of one stands for.
    unit: f64,
    is_convex: bool,
}

impl Pieces<'_> {
    fn genes(&self, piece: Piece) -> Option<Vec<f64>> {
        let block = self.candidate.block(Role::Objective(piece)).filter(|block| block.size() > 0.0)?;
        let value = |&gene: &f64| match piece.is_curvature() {
            true => self.unit * if self.is_convex { gene.abs() } else { gene },
            false => gene,
        };
        Some(block.genes.iter().map(value).collect())
    }

    fn scalar(&self, piece: Piece) -> f64 {
        self.genes(piece).map_or(0.0, |genes| genes[0])
    }

    /// The piece as a vector, unless it is zero.
    fn vector(&self, piece: Piece) -> Option<Vec<f64>> {
        self.genes(piece).map(|genes| self.candidate.expand(&genes))
    }

    fn set_matrix(&self, objective: &mut Quadratic<f64>) {
        let coupling = self.scalar(Coupling);
        if let Some(u) = self.vector(Direction).filter(|_| coupling != 0.0) {
            objective.matrix = u.iter().flat_map(|a| u.iter().map(move |b| a * b * coupling)).collect();
            // Rounding would leave a matrix of rank one slightly indefinite.
            let margin = if self.is_convex { 1e-12 * coupling } else { 0.0 };
            add_to_diagonal(objective, u.iter().map(|a| a * a * margin).collect());
        }
        if let Some(diagonal) = self.vector(Diagonal) {
            add_to_diagonal(objective, diagonal);
        }
    }

    fn hinge(&self, matrix: &[f64], anchor: Option<&[f64]>) -> Option<Hinge<f64>> {
        let normal = self.vector(Normal)?;
        let square = vector::squared_length(&normal);
        let rows = matrix.chunks(normal.len()).zip(&normal);
        let near_curvature = rows.map(|(row, a)| vector::dot(row, &normal) * a).sum::<f64>() / square;
        let weight = (self.scalar(FarCurvature) - if self.is_convex { 0.0 } else { near_curvature }) / square;
        let mut kinks =
            vec![anchor.map_or(0.0, |x| vector::dot(&normal, x)) + self.scalar(Kink) * square.sqrt()];
        for band in self.genes(Bands).into_iter().flatten().filter(|&band| band != 0.0) {
            kinks.push(kinks[kinks.len() - 1] + band.abs() * square.sqrt());
        }
        Some(Hinge { weight, normal, kinks })
    }

    fn ridge(&self, index: usize, profile: RidgeProfile) -> Option<Ridge<f64>> {
        let (weight, mut normal) = (self.genes(RidgeWeight(index))?[0], self.vector(RidgeNormal(index))?);
        if profile.needs_positive_argument() {
            normal.iter_mut().for_each(|entry| *entry = entry.abs());
        }
        Some(Ridge { weight, normal })
    }
}

impl Candidate {
    pub(super) fn decode_objective(&self, space: &SearchSpace, inputs: &mut Inputs<f64>) {
        let unit = if space.is_given(Part::Ell) { inputs.ell } else { 1.0 };
        let pieces = Pieces { candidate: self, unit, is_convex: space.minimiser.is_some() };
        inputs.objective.linear.resize(inputs.dim, 0.0);
        if space.free.objective {
            let variables = &space.program.variables;
            let points = || (0..variables.len()).filter(|&slot| variables[slot].sort == Sort::Point);
            let anchor = points().nth(self.anchor % points().count().max(1));
            let objective = &mut inputs.objective;
            objective.omega_weight = pieces.scalar(OmegaWeight);
            if inputs.dim <= MATRIX_DIM {
                pieces.set_matrix(objective);
                objective.hinge =
                    pieces.hinge(&objective.matrix, anchor.map(|slot| &inputs.variables[slot][..]));
            }
            if let Some(profile) = space.ridge_profile() {
                objective.ridges = (0..RIDGES).filter_map(|index| pieces.ridge(index, profile)).collect();
            }
            space.fit_curvature(inputs);
            let linear = pieces.vector(Linear).unwrap_or_else(|| vec![0.0; inputs.dim]);
            inputs.objective.linear = match anchor.filter(|_| self.is_anchored) {
                Some(slot) => {
                    vector::difference(&linear, &inputs.objective.gradient_at(&inputs.variables[slot]))
                }
                None => linear,
            };
        }
        space.make_stationary(inputs);
        if space.free.ell || space.free.mu {
            let objective = inputs.objective.map(|&value| Interval64::from_f64(value));
            if space.free.ell {
                let ell = objective.smoothness().bounds().1 + pieces.scalar(EllExcess).abs();
                inputs.ell = if ell == 0.0 { 1.0 } else { ell };
            }
            if space.free.mu {
                inputs.mu = objective.convexity().bounds().0 - pieces.scalar(MuDeficit).abs();
            }
        }
    }
}
