//! A geometry with its domain and regulariser, and the measures that are defined once for all of them.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use super::product::Product;
use super::{Domain, Geometry, Kernels, Level, Number, Reading, Regulariser, Selection, SettingError};
use crate::number::vector;

/// ω, X and r together. Cloning is cheap.
///
/// The generic methods are textbook definitions. Their vectors must have one length, and their points must
/// lie exactly in the domain: see [`Domain::settle`].
#[derive(Clone, Debug)]
pub struct Setting {
    geometry: Arc<dyn Geometry>,
    /// The same geometry, if it is a product.
    product: Option<Arc<Product>>,
}

impl Setting {
    /// The setting of a geometry of your own.
    pub fn new(geometry: impl Geometry + 'static) -> Result<Self, SettingError> {
        geometry.space().domain.validate()?;
        Ok(Self { geometry: Arc::new(geometry), product: None })
    }

    /// Each of one or more settings on the next so many coordinates. Only the first may have a regulariser.
    pub(crate) fn product(parts: Vec<(Self, usize)>) -> Result<Self, SettingError> {
        parts.iter().try_for_each(|(part, dim)| part.domain().check_dim(*dim))?;
        let product = Arc::new(Product::new(parts));
        Ok(Self { geometry: product.clone(), product: Some(product) })
    }

    /// This setting on `weights` coordinates, and after them one that is Euclidean, free and not penalised.
    pub fn with_intercept(&self, weights: usize) -> Result<Self, SettingError> {
        Self::product(vec![(self.clone(), weights), (Self::parse("euclidean", None, None)?, 1)])
    }

    /// The coordinates and the setting of each factor of a product; for any other setting, all `dim` and itself.
    pub fn blocks(&self, dim: usize) -> impl Iterator<Item = (Range<usize>, &Self)> + Clone {
        let factors = self.product.iter().flat_map(|product| &product.blocks);
        factors.map(|(at, part)| (at.clone(), part)).chain(self.product.is_none().then_some((0..dim, self)))
    }

    /// Raises each weight to [`Kernels::WEIGHT_FLOOR`], where ω needs positive points.
    pub(crate) fn floor(&self, x: &mut [f64]) {
        for (at, _) in self.blocks(x.len()).filter(|(_, part)| part.geometry.needs_positive_points()) {
            x[at].iter_mut().for_each(|weight| *weight = weight.max(Kernels::WEIGHT_FLOOR));
        }
    }

    /// A built-in setting, spelled as on the command line, with each parameter rounded to the nearest `f64`.
    /// The defaults are the geometry's natural domain and no regulariser.
    pub fn parse(
        geometry: &str,
        domain: Option<&str>,
        regulariser: Option<&str>,
    ) -> Result<Self, SettingError> {
        let selection = Selection {
            geometry: Some(geometry.to_owned()),
            domain: domain.map(str::to_owned),
            regulariser: regulariser.map(str::to_owned),
        };
        selection.natural(Reading::Nearest)
    }

    /// The geometry, for its name, its norm and its properties.
    pub fn geometry(&self) -> &dyn Geometry {
        &*self.geometry
    }

    /// X.
    #[inline]
    pub fn domain(&self) -> &Domain {
        &self.geometry.space().domain
    }

    /// r.
    pub fn regulariser(&self) -> &Regulariser {
        &self.geometry.space().regulariser
    }

    /// The tuned `f64` kernels, on the best vector instructions of this processor.
    pub fn kernels(&self) -> Kernels {
        Kernels::new(self.clone(), Level::best())
    }

    /// A neutral point: the centre of a simplex, or else the point nearest to the origin (to all ones, where ω
    /// needs positive points).
    pub fn center(&self, dim: usize) -> Vec<f64> {
        let level = |part: &Self| if part.geometry.needs_positive_points() { 1.0 } else { 0.0 };
        self.blocks(dim).flat_map(|(at, part)| part.domain().project(vec![level(part); at.len()])).collect()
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
        // A point that feels no pull stays exactly where it is, which a round trip through ∇ω would blur.
        let stays = g.iter().all(|g| (g.clone() * eta).is_zero())
            && self.regulariser().is_none()
            && vector::difference(&self.domain().settle(x), x).iter().all(R::is_zero)
            && !self.step_is_undefined(x, g, eta);
        if stays { x.to_vec() } else { R::definition(self.geometry()).step(x, g, eta) }
    }

    /// Whether the [`step`](Self::step) certainly does not exist, and so neither do the measures at ρ = 1/η.
    pub fn step_is_undefined<R: Number>(&self, x: &[R], g: &[R], eta: &R) -> bool {
        R::definition(self.geometry()).step_is_undefined(x, g, eta)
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
        let next = self.step(x, g, &eta);
        definition.symmetric_divergence_of_step(x, g, &eta, &next) * rho.square()
    }
}

/// Writes the flags that select this setting.
impl fmt::Display for Setting {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            formatter,
            "--geometry {} --domain {} --reg {}",
            self.geometry.name(),
            self.domain(),
            self.regulariser()
        )
    }
}
