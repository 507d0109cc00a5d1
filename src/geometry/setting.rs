//! A geometry with its domain and regulariser, and the measures that are defined once for all of them.

use std::fmt;
use std::sync::Arc;

use super::{Domain, Error, Geometry, Kernels, Level, Number, Reading, Regulariser, Selection};
use crate::number::vector;

/// ω, X and r together. Cloning is cheap.
///
/// The generic methods are textbook definitions. Their vectors must have one length, and their points must
/// lie exactly in the domain: see [`Domain::settle`].
#[derive(Clone, Debug)]
pub struct Setting(Arc<dyn Geometry>);

impl Setting {
    /// The setting of a geometry of your own.
    pub fn new(geometry: impl Geometry + 'static) -> Result<Self, Error> {
        geometry.space().domain.validate()?;
        Ok(Self(Arc::new(geometry)))
    }

    /// A built-in setting, spelled as on the command line, with each parameter rounded to the nearest `f64`.
    /// The defaults are the geometry's natural domain and no regulariser.
    pub fn parse(geometry: &str, domain: Option<&str>, regulariser: Option<&str>) -> Result<Self, Error> {
        let selection = Selection {
            geometry: Some(geometry.to_owned()),
            domain: domain.map(str::to_owned),
            regulariser: regulariser.map(str::to_owned),
        };
        selection.natural(Reading::Nearest)
    }

    /// The geometry, for its name, its norm and its properties.
    pub fn geometry(&self) -> &dyn Geometry {
        &*self.0
    }

    /// X.
    #[inline]
    pub fn domain(&self) -> &Domain {
        &self.0.space().domain
    }

    /// r.
    pub fn regulariser(&self) -> &Regulariser {
        &self.0.space().regulariser
    }

    /// The tuned `f64` kernels, on the best vector instructions of this processor.
    pub fn kernels(&self) -> Kernels {
        Kernels::new(self.clone(), Level::best())
    }

    /// A neutral point: the centre of a simplex, or else the point nearest to the origin (to all ones, where ω
    /// needs positive points).
    pub fn center(&self, dim: usize) -> Vec<f64> {
        self.domain().project(vec![if self.0.needs_positive_points() { 1.0 } else { 0.0 }; dim])
    }

    /// ω(x).
    pub fn omega<R: Number>(&self, x: &[R]) -> R {
        R::definition(self.geometry()).omega(x)
    }

    /// ∇ω(x).
    pub fn grad_omega<R: Number>(&self, x: &[R]) -> Vec<R> {
        R::definition(self.geometry()).grad_omega(x)
    }

    /// The Bregman divergence D(x, anchor) = ω(x) − ω(anchor) − ⟨∇ω(anchor), x − anchor⟩.
    pub fn divergence<R: Number>(&self, x: &[R], anchor: &[R]) -> R {
        R::definition(self.geometry()).divergence(x, anchor)
    }

    /// Whether D(x, anchor) is certainly +∞, where [`divergence`](Self::divergence) is unknown.
    pub fn divergence_is_infinite<R: Number>(&self, x: &[R], anchor: &[R]) -> bool {
        R::definition(self.geometry()).divergence_is_infinite(x, anchor)
    }

    /// The mirror step: the minimiser over y in X of η⟨g, y⟩ + η·r(y) + D(y, x).
    pub fn step<R: Number>(&self, x: &[R], g: &[R], eta: &R) -> Vec<R> {
        R::definition(self.geometry()).step(x, g, eta)
    }

    /// The Bregman forward-backward envelope `bfbe`, the poster's 𝒟_ρ, at a point with gradient `g`:
    /// −2ρ[⟨g, x⁺ − x⟩ + ρD(x⁺, x) + r(x⁺) − r(x)] with x⁺ = step(x, g, 1/ρ).
    pub fn envelope<R: Number>(&self, x: &[R], g: &[R], rho: &R) -> R {
        let next = self.step(x, g, &rho.recip());
        let r = self.regulariser();
        let model = vector::dot(g, &vector::difference(&next, x))
            + self.divergence(&next, x) * rho
            + (r.value(&next) - r.value(x));
        model * rho * -2.0
    }

    /// The Bregman gradient mapping `bgm`, the poster's Δ⁺_ρ, at a point with gradient `g`:
    /// ρ²[D(x⁺, x) + D(x, x⁺)] with x⁺ = step(x, g, 1/ρ).
    pub fn gradient_mapping<R: Number>(&self, x: &[R], g: &[R], rho: &R) -> R {
        let (definition, eta) = (R::definition(self.geometry()), rho.recip());
        let next = definition.step(x, g, &eta);
        (definition.divergence(&next, x) + definition.divergence_from_step(x, g, &eta, &next)) * rho.square()
    }
}

/// Writes the flags that select this setting.
impl fmt::Display for Setting {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            formatter,
            "--geometry {} --domain {} --reg {}",
            self.0.name(),
            self.domain(),
            self.regulariser()
        )
    }
}
