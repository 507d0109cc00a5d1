//! Between the cases of an audit and the calls of our own kernels.

use mirrorcheck::audit::{Case, Value};
use mirrorcheck::geometry::{Kernels, Level, Quantity, Setting, SettingError};
use ndarray::Array1;

/// The case for `quantity` at `x`, with the anchor or gradient `other` and the step size or ρ `scalar`.
pub fn case(quantity: Quantity, x: &[f64], other: &[f64], scalar: f64) -> Case {
    let (vector_name, scalar_name) = match quantity {
        Quantity::Divergence => ("y", None),
        Quantity::Step => ("g", Some("eta")),
        Quantity::Envelope | Quantity::GradientMapping => ("b", Some("rho")),
    };
    let vectors = [("x", x), (vector_name, other)].map(|(name, v)| (name, Value::Vector(v.to_vec())));
    vectors.into_iter().chain(scalar_name.map(|name| (name, Value::Scalar(scalar)))).collect()
}

/// The kernels of `setting` on the portable path, and on every SIMD level of this machine.
pub fn on_every_level(setting: &Setting) -> Vec<Kernels> {
    Level::available().into_iter().map(|level| Kernels::new(setting.clone(), level)).collect()
}

/// A case as the arguments of a kernel: the point, the anchor or gradient, and the step size or ρ.
#[derive(Clone, Debug)]
pub struct Operands {
    pub x: Array1<f64>,
    pub other: Array1<f64>,
    pub scalar: f64,
}

impl Operands {
    pub fn new(case: &Case) -> Self {
        let first = |names: &[&str]| names.iter().find(|name| case.binds(name)).map(|&name| &case[name]);
        let other = first(&["y", "g", "b"]).unwrap();
        let scalar = first(&["eta", "rho"]).map_or(1.0, |entries| entries[0]);
        Self { x: case["x"].to_vec().into(), other: other.to_vec().into(), scalar }
    }

    /// Calls the kernel without allocating; a step is left in `x`.
    pub fn call(&mut self, kernels: &mut Kernels, quantity: Quantity) -> Result<Option<f64>, SettingError> {
        let Self { x, other, scalar } = self;
        match quantity {
            Quantity::Divergence => kernels.divergence(x.view(), other.view()).map(Some),
            Quantity::Step => kernels.step(x.view_mut(), other.view(), *scalar).map(|()| None),
            Quantity::Envelope => kernels.envelope(x.view(), other.view(), *scalar).map(Some),
            Quantity::GradientMapping => kernels.gradient_mapping(x.view(), other.view(), *scalar).map(Some),
        }
    }

    pub fn answer(mut self, kernels: &mut Kernels, quantity: Quantity) -> Result<Value, SettingError> {
        Ok(self.call(kernels, quantity)?.map_or_else(|| Value::Vector(self.x.to_vec()), Value::Scalar))
    }
}
