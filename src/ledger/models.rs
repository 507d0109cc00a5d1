//! The ℓ of each model of `run`, tested against A.1 in every setting that the model fits.

use rand::{RngExt, SeedableRng};
use serde_json::json;

use super::{Check, Finding, Sampling};
use crate::certify::check_smoothness;
use crate::claim::{Expectation, Tally};
use crate::data::Matrix;
use crate::geometry::{Reading, Selection};
use crate::number::Constant;
use crate::problem::{Autoencoder, CertifiableModel, Declared, Error, Linear, Random};

const COLUMNS: usize = 4;

pub(super) static PORTFOLIO: Check =
    row("ell-portfolio", "The portfolio's ell is valid", |options| portfolio(options, 1.0));

pub(super) static LEAST_SQUARES: Check =
    row("ell-least-squares", "The ell of least squares is valid", |options| {
        search(options, 1.0, f64::sinh, Linear::least_squares)
    });

pub(super) static LOGISTIC: Check = row("ell-logistic", "The logistic loss's ell is valid", |options| {
    search(options, 1.0, f64::sinh, Linear::logistic)
});

pub(super) static SIGMOID: Check = row("ell-sigmoid", "The sigmoid loss's ell is valid", |options| {
    search(options, 1.0, f64::sinh, Linear::sigmoid)
});

pub(super) static AUTOENCODER: Check =
    row("ell-autoencoder", "The autoencoder's ell is valid", |options| autoencoder(options, 1.0));

fn portfolio(options: Sampling, share: f64) -> Finding {
    search(options, share, f64::exp, |relatives, _| Linear::portfolio(relatives))
}

fn autoencoder(options: Sampling, share: f64) -> Finding {
    search(options, share, f64::sinh, |records, _| Autoencoder::new(records, 1))
}

const fn row(id: &'static str, title: &'static str, run: fn(Sampling) -> Finding) -> Check {
    Check { id, title, source: "Fatkhullin & He 2024, assumption A.1", expect: Expectation::NotRefuted, run }
}

/// Tests this `share` of ℓ for the models that `build` makes of random data, whose entries are `entry` of a
/// number in (−2, 2).
fn search<M: CertifiableModel>(
    Sampling { seed, long }: Sampling,
    share: f64,
    entry: fn(f64) -> f64,
    build: fn(Matrix, Vec<f64>) -> Result<M, Error>,
) -> Finding {
    let unregularised = Selection { regulariser: Some("none".to_owned()), ..Selection::default() };
    let settings = unregularised.searched(Reading::Nearest).unwrap_or_default();
    let mut random = Random::seed_from_u64(seed);
    let (mut tally, mut sharpest) = (Tally::default(), 0.0_f64);
    for setting in settings.iter().cycle().take(settings.len() * if long { 20 } else { 1 }) {
        // The fewer the rows, the sharper the constants.
        let rows = random.random_range(1..=5);
        let values: Vec<f64> = (0..rows * COLUMNS).map(|_| entry(random.random_range(-2.0..2.0))).collect();
        let targets: Vec<f64> = (0..rows).map(|_| if random.random() { 1.0 } else { -1.0 }).collect();
        let model =
            Matrix::dense(COLUMNS, values.clone()).ok().and_then(|data| build(data, targets.clone()).ok());
        let check = model.and_then(|model| {
            let (dim, ell) = (model.dim(), model.smoothness(setting).ok()?);
            check_smoothness(&Declared::new(model, dim, share * ell), setting, random.random()).ok()
        });
        let Some(check) = check else { continue };
        tally += check.tally;
        sharpest = sharpest.max(check.needed / check.ell);
        if let Some([x, y]) = &check.witness {
            let exact = |values: &[f64]| -> Vec<String> {
                values.iter().filter_map(|&value| Some(Constant::from_f64(value)?.to_string())).collect()
            };
            let witness = json!({
                "rows": values.chunks(COLUMNS).map(exact).collect::<Vec<_>>(),
                "targets": exact(&targets),
                "x": exact(x),
                "y": exact(y),
                "ell": exact(&[check.ell]).pop(),
            });
            return Finding { witness: Some(witness), setting: Some(setting.clone()), ..tally.into() };
        }
    }
    Finding {
        details: vec![format!("the sharpest pair needs {:.1} % of ell", 100.0 * sharpest)],
        ..tally.into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::claim::Verdict;

    #[test]
    fn an_understated_ell_is_refuted_for_each_model() {
        let options = Sampling::default();
        let findings = [
            portfolio(options, 0.25),
            search(options, 0.99, f64::sinh, Linear::least_squares),
            search(options, 0.95, f64::sinh, Linear::logistic),
            search(options, 0.9, f64::sinh, Linear::sigmoid),
            autoencoder(options, 0.5),
        ];
        assert_eq!(findings.map(|finding| finding.verdict), [Verdict::Refuted; 5]);
    }
}
