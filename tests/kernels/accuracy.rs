//! Each kernel against its textbook definition, through the public audit interface.

use mirrorcheck::audit::{Audit, AuditReport, Dtype, Family, Inputs, Value, format_ulps};
use mirrorcheck::geometry::{Kernels, Measure, Quantity, Setting};

use crate::{Operands, from_environment, name, on_every_level, operands, samples, seed, settings};

/// For each setting, unless `MIRRORCHECK_CASES` asks for a sweep.
const QUICK_CASES: usize = 48;
const QUICK_DIMS: [usize; 6] = [1, 2, 2, 3, 4, 9];

pub fn meets_its_budget(setting: &Setting, quantity: Quantity) {
    let sweep = from_environment("MIRRORCHECK_CASES");
    let kind = |setting: &Setting| setting.geometry().name().split(':').next().map(str::to_owned);
    let siblings = settings().iter().filter(|other| kind(other) == kind(setting)).count();
    let count = sweep.map_or(QUICK_CASES, |cases| (cases as usize).div_ceil(siblings));
    // Settings that share a kernel should not also share their cases.
    let place = settings().iter().position(|other| name(other) == name(setting)).unwrap();
    let audit = Audit::new(setting).cases(count).seed(seed() << 8 | place as u64);
    let audit = if sweep.is_some() {
        audit.dims(from_environment("MIRRORCHECK_DIM").map(|dim| dim as usize))
    } else {
        audit.dims(QUICK_DIMS)
    };
    let report = audited(&audit, setting, quantity);
    if sweep.is_some() {
        let (worst, cases, unresolved) =
            (format_ulps(report.worst_ulps()), report.cases(), report.ungraded().unresolved);
        println!("worst: {} {quantity} {worst} ULP in {cases} cases, {unresolved} unresolved", name(setting));
    }
    report.assert_passed();
}

/// Long enough for whole batches on any register, with some left over. The second vector runs from along the first,
/// where the sums are worst conditioned, to unrelated.
pub fn meets_its_budget_on_long_vectors(setting: &Setting, quantity: Quantity) {
    let inputs =
        Inputs::new(setting, Quantity::Divergence, Dtype::F64).families([Family::Ordinary]).dims([150]);
    let sweep = from_environment("MIRRORCHECK_CASES").map_or(4, |cases| cases as usize / 100);
    let cases = samples(inputs, sweep).enumerate().map(|(index, case)| {
        let (x, y) = (case["x"].to_vec(), case["y"].to_vec());
        let (along, across) = [(0.0, 1.0), (0.999, 1e-5), (1.3, 0.01), (-0.2, 1e-3)][index % 4];
        let mixed = x.iter().zip(&y).map(|(x, y)| f64::abs(along) * x + across * y);
        match quantity {
            Quantity::Divergence => {
                operands::case(quantity, &x, &setting.domain().settle(&Vec::from_iter(mixed)), 1.0)
            }
            _ => {
                let g = Vec::from_iter(mixed.map(|entry| entry * f64::signum(along)));
                operands::case(quantity, &x, &g, [0.03, 0.7, 9.0][index % 3])
            }
        }
    });
    let report = audited(&Audit::new(setting).given(cases), setting, quantity);
    if sweep > 4 {
        println!(
            "worst: {} {quantity} {} ULP on long vectors",
            name(setting),
            format_ulps(report.worst_ulps())
        );
    }
    report.assert_passed();
}

/// The entropic step skips its range reduction while ηg stays within about ½ ln 2 of a row's first entry.
pub fn meets_its_budget_when_gentle(setting: &Setting, quantity: Quantity) {
    let count = from_environment("MIRRORCHECK_CASES").map_or(24, |cases| cases as usize / 10);
    let points = samples(Inputs::new(setting, Quantity::Divergence, Dtype::F64).dims([3, 6, 36]), count);
    let cases = points.enumerate().map(|(index, case)| {
        let (x, offset) = (case["x"].to_vec(), [0.0, -1.0, 1e9][index % 3]);
        let reach = [0.3466, -0.3466, 0.35, -0.6][index % 4] / 0.7;
        let share = |i: usize| if i + 1 == x.len() { 1.0 } else { 0.99 * ((i * index) as f64).sin() };
        operands::case(quantity, &x, &Vec::from_iter((0..x.len()).map(|i| offset + reach * share(i))), 0.7)
    });
    audited(&Audit::new(setting).given(cases), setting, quantity).assert_passed();
}

/// Iterates miss the domain by rounding, and converge, as no drawn point does.
pub fn meets_its_budget_along_a_run(setting: &Setting, quantity: Quantity) {
    let starts =
        Inputs::new(setting, Quantity::Divergence, Dtype::F64).families([Family::Ordinary]).dims([6]);
    let start = samples(starts, 1).next().unwrap();
    let mut kernels = setting.kernels();
    let (mut x, mut cases) = (start["x"].to_vec(), Vec::new());
    // Relative to ω this objective has ℓ = μ = 1. Its minimiser is not in the domain.
    let pull = setting.grad_omega(&start["y"].iter().map(|y| 1.5 * y).collect::<Vec<_>>());
    for iteration in 0..80 {
        let g: Vec<f64> = setting.grad_omega(&x).iter().zip(&pull).map(|(own, pull)| own - pull).collect();
        let mut next = x.clone();
        kernels.step(next.as_mut_slice().into(), g.as_slice().into(), 0.45).unwrap();
        let (other, scalar) = match quantity {
            Quantity::Divergence => (&next, 1.0),
            Quantity::Step => (&g, 0.45),
            _ => (&g, 3.0),
        };
        if iteration % 13 == 1 {
            cases.push(operands::case(quantity, &x, other, scalar));
        }
        x = next;
    }
    audited(&Audit::new(setting).given(cases), setting, quantity).assert_passed();
}

/// An error from a kernel counts as NaN, since the audit asks only where the exact value exists.
pub fn audited(audit: &Audit, setting: &Setting, quantity: Quantity) -> AuditReport {
    let mut levels = on_every_level(setting);
    audit.clone().terse().run(quantity, Dtype::F64, |case| {
        let operands = Operands::new(case);
        // The fallback is slow, and the same on every level.
        let (tuned, declining): (Vec<_>, Vec<_>) =
            levels.iter_mut().partition(|kernels| operands.is_tuned(kernels, quantity));
        let answer = |kernels| operands.clone().answer(kernels, quantity).unwrap_or(Value::Scalar(f64::NAN));
        tuned.into_iter().chain(declining.into_iter().take(1)).map(answer).collect::<Vec<_>>()
    })
}

impl Operands {
    /// Whether the tuned kernel takes these operands, which is found out without running the fallback.
    fn is_tuned(&self, kernels: &Kernels, quantity: Quantity) -> bool {
        let (geometry, level, scratch) = (kernels.setting().geometry(), kernels.level(), &mut Vec::new());
        let (x, other, scalar) = (&mut self.x.to_vec(), &self.other.to_vec(), self.scalar);
        match quantity {
            Quantity::Divergence => geometry.tuned_divergence(level, x, other).is_some(),
            Quantity::Step => geometry.tuned_step(level, x, other, scalar, scratch).is_some(),
            Quantity::Envelope => {
                geometry.tuned_measure(level, Measure::Envelope, x, other, scalar, scratch).is_some()
            }
            Quantity::GradientMapping => {
                geometry.tuned_measure(level, Measure::GradientMapping, x, other, scalar, scratch).is_some()
            }
        }
    }
}
