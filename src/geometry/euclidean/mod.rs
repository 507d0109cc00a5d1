//! The Euclidean geometry, ω = ‖x‖₂²/2, in which mirror descent is projected proximal gradient descent.

mod kernels;
mod lagrangian;
mod measure;
mod region;
mod step;
mod threshold;

use self::region::Region;
use super::registry::Family;
use super::{Definition, Domain, Geometry, Setting, Space};
use crate::number::{Elementary, vector};

pub(super) const FAMILY: Family = Family {
    usage: "euclidean",
    examples: &["euclidean"],
    domains: &["free", "orthant", "box:-1:1", "simplex", "simplices:2", "ball:1", "l1ball:1"],
    regularisers: &["none", "l1:0.5", "elastic:0.5:2"],
    build: |_, space| Setting::new(Euclidean { region: Region::new(&space), space }),
};

#[derive(Debug)]
struct Euclidean {
    space: Space,
    /// The space as the kernels take it; without one they decline.
    region: Option<Region>,
}

impl Geometry for Euclidean {
    fn name(&self) -> String {
        "euclidean".to_owned()
    }

    fn space(&self) -> &Space {
        &self.space
    }

    fn is_half_squared_distance(&self) -> bool {
        true
    }
}

impl<R: Elementary> Definition<R> for Euclidean {
    fn omega(&self, x: &[R]) -> R {
        vector::squared_length(x) / 2.0
    }

    fn grad_omega(&self, x: &[R]) -> Vec<R> {
        x.to_vec()
    }

    fn divergence(&self, x: &[R], anchor: &[R]) -> R {
        self.omega(&vector::difference(x, anchor))
    }

    /// The projection of r's prox at x − ηg. On a simplex ‖y‖₁ is constant, so it drops out.
    fn step(&self, x: &[R], g: &[R], eta: &R) -> Vec<R> {
        let Space { domain, regulariser } = &self.space;
        let mut moved = vector::add_scaled(x, &-eta.clone(), g);
        if !matches!(domain, Domain::Simplices(_)) {
            moved = regulariser.shrink(moved, eta);
        }
        domain.project(regulariser.damp(moved, eta))
    }
}
