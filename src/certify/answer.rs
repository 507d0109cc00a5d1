//! The certificate of a run's result.

use super::MAX_BITS;
use super::outward::ends;
use super::points::settled;
use crate::geometry::Setting;
use crate::measure::centred;
use crate::number::{Enclosure, Exact, Real, precisions};
use crate::problem::{CertifiableModel, FLOATING_BITS, convex_gap};
use crate::solver::Solution;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Answer {
    pub objective: Option<(f64, f64)>,
    pub envelope: Option<(f64, f64)>,
    pub gap: Option<f64>,
}

pub(super) fn certify(model: &dyn CertifiableModel, setting: &Setting, solution: &Solution) -> Answer {
    let is_complete = |answer: &Answer| answer.objective.is_some() && answer.envelope.is_some();
    let at = |pass_bits: u32| {
        // The measures cancel, and take no pass over the data.
        let bits = pass_bits.max(192);
        let [x, coarse] = [bits, pass_bits].map(|bits| settled::<Exact>(setting, &solution.x, bits));
        let (value, gradient) = (model.value(&coarse), model.gradient_at(&coarse));
        let objective = value + setting.regulariser().value(&x);
        let rho = Exact::from_f64(solution.ell).with_precision(bits) * 3.0;
        let excess = model.lower_bound().map(|bound| objective.clone() - bound);
        let tangent = model
            .is_convex()
            .then(|| convex_gap::<Exact>(model, setting, &coarse, &gradient, excess.clone()))
            .flatten();
        let gaps = [model.certified_gap(&x), tangent, excess];
        Answer {
            objective: ends(&objective),
            envelope: ends(&centred::envelope(setting, &x, &gradient, &rho).positive_part()),
            gap: gaps.iter().flatten().filter_map(ends).map(|(_, high)| high).reduce(f64::min),
        }
    };
    // Floating point serves if it leaves no more doubt in Φ than printing does.
    let is_sharp = |(low, high): (f64, f64)| high - low <= 4.0 * f64::EPSILON * high.abs();
    let quick = Some(at(FLOATING_BITS)).filter(|answer| answer.objective.is_some_and(is_sharp));
    let precise = precisions().take_while(|&bits| bits <= MAX_BITS).map(at);
    quick.into_iter().chain(precise).find(is_complete).unwrap_or_default()
}
