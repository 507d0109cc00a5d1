//! The certificate of a run's result.

use super::MAX_BITS;
use super::outward::ends;
use super::points::settled;
use crate::geometry::Setting;
use crate::number::{Enclosure, Exact, Interval64, Real, precisions};
use crate::problem::{CertifiableModel, tangent_gap};
use crate::solver::Solution;

/// On more records than this, F and ∇F are enclosed on `f64` intervals: to 13 digits or so, fifty times faster.
const MANY_RECORDS: usize = 20_000;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Answer {
    pub objective: Option<(f64, f64)>,
    pub envelope: Option<(f64, f64)>,
    pub gap: Option<f64>,
}

pub(super) fn certify(model: &dyn CertifiableModel, setting: &Setting, solution: &Solution) -> Answer {
    let is_complete = |answer: &Answer| answer.objective.is_some() && answer.envelope.is_some();
    let at = |bits, is_quick| {
        let x: Vec<Exact> = settled(setting, &solution.x, bits);
        let (value, gradient) = if is_quick {
            let x: Vec<Interval64> = settled(setting, &solution.x, bits);
            let lift = |value: &Interval64| {
                let (low, high) = value.bounds();
                Exact::from_f64(low).hull(&Exact::from_f64(high)).with_precision(bits)
            };
            (lift(&model.value(&x)), model.gradient_at(&x).iter().map(lift).collect())
        } else {
            (model.value(&x), model.gradient_at(&x))
        };
        let objective = value + setting.regulariser().value(&x);
        let rho = Exact::from_f64(solution.ell).with_precision(bits) * 3.0;
        let excess = model.lower_bound().map(|bound| objective.clone() - bound);
        let tangent =
            model.is_convex().then(|| tangent_gap(setting, &x, &gradient, excess.clone())).flatten();
        let gaps = [model.certified_gap(&x), tangent, excess];
        Answer {
            objective: ends(&objective),
            envelope: ends(&setting.envelope(&x, &gradient, &rho).positive_part()),
            gap: gaps.iter().flatten().filter_map(ends).map(|(_, high)| high).reduce(f64::min),
        }
    };
    let quick = (model.records() > MANY_RECORDS).then_some((128, true));
    let attempts =
        quick.into_iter().chain(precisions().take_while(|&bits| bits <= MAX_BITS).map(|bits| (bits, false)));
    attempts.map(|(bits, is_quick)| at(bits, is_quick)).find(is_complete).unwrap_or_default()
}
