//! What every kernel does when it declines: the textbook definition on big floats, at rising precision.

use super::domain::check_finite;
use super::{Domain, Measure, Setting, SettingError};
use crate::number::{BigInterval, Enclosure, Real, precisions, vector};

#[cold]
pub(super) fn divergence(setting: &Setting, x: &[f64], anchor: &[f64]) -> Result<f64, SettingError> {
    for point in [x, anchor] {
        check_finite("point", point)?;
        if setting.geometry().needs_positive_points() {
            Domain::Orthant.check(point)?;
        }
    }
    if setting.divergence_is_infinite(x, anchor) {
        return Ok(f64::INFINITY);
    }
    if x == anchor {
        return Ok(0.0);
    }
    check_omega_is_finite(setting, x)?;
    resolve("divergence", |bits| {
        let [x, anchor] = [x, anchor].map(|point| vector::with_precision::<BigInterval>(point, bits));
        rounded(&setting.divergence(&x, &anchor).positive_part())
    })
}

#[cold]
pub(super) fn step(setting: &Setting, x: &mut [f64], g: &[f64], eta: f64) -> Result<(), SettingError> {
    let next: Vec<f64> = at_settled_point("step", setting, x, g, eta, |x, g, eta| {
        setting.step(x, g, eta).iter().map(rounded).collect()
    })?;
    x.copy_from_slice(&next);
    Ok(())
}

#[cold]
pub(super) fn measure(
    setting: &Setting,
    measure: Measure,
    x: &[f64],
    g: &[f64],
    rho: f64,
) -> Result<f64, SettingError> {
    at_settled_point("measure", setting, x, g, rho, |x, g, rho| {
        let value = match measure {
            Measure::Envelope => setting.envelope(x, g, rho),
            Measure::GradientMapping => setting.gradient_mapping(x, g, rho),
        };
        rounded(&value.positive_part())
    })
}

fn at_settled_point<T>(
    name: &'static str,
    setting: &Setting,
    x: &[f64],
    g: &[f64],
    scalar: f64,
    attempt: impl Fn(&[BigInterval], &[BigInterval], &BigInterval) -> Option<T>,
) -> Result<T, SettingError> {
    setting.domain().check(x)?;
    check_finite("gradient", g)?;
    check_omega_is_finite(setting, x)?;
    resolve(name, |bits| {
        let scalar = BigInterval::from_f64(scalar).with_precision(bits);
        let [x, g] = [x, g].map(|values| vector::with_precision(values, bits));
        attempt(&setting.domain().settle(&x), &g, &scalar)
    })
}

/// Refuses a zero entry where ω is a barrier, which no precision would resolve.
fn check_omega_is_finite(setting: &Setting, x: &[f64]) -> Result<(), SettingError> {
    let barred = setting.blocks(x.len()).find_map(|(mut at, block)| {
        at.find(|&index| x[index] == 0.0).filter(|_| !block.omega(&[BigInterval::zero()]).is_known())
    });
    match barred {
        Some(index) => Err(SettingError::Outside {
            domain: setting.domain().to_string(),
            reason: format!(
                "entry {index} is zero, where the geometry {} is infinite",
                setting.geometry().name()
            ),
        }),
        None => Ok(()),
    }
}

fn resolve<T>(name: &'static str, attempt: impl Fn(u32) -> Option<T>) -> Result<T, SettingError> {
    precisions().find_map(attempt).ok_or(SettingError::Undefined(name))
}

/// An `f64` within one unit of the value, once the enclosure is narrow enough to name one.
fn rounded(value: &BigInterval) -> Option<f64> {
    let (low, high) = value.bounds();
    (high <= low.next_up().next_up()).then(|| value.to_f64() + 0.0)
}
