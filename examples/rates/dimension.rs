//! What the dimension costs a private run: ln d in the entropic geometry, against d in the Euclidean one.

use mirrorcheck::ledger::{PrivateRate, Sampling};

use crate::Result;
use crate::plot::Plot;

pub fn plot() -> Result<Plot> {
    let mut pairs = Vec::new();
    for (geometry, method) in [("entropy", "DP-MD"), ("euclidean", "DP-GD")] {
        let rate = PrivateRate::measure(geometry, Sampling { seed: 0, long: true })?;
        let (means, bounds) = rate.points.iter().map(|&(d, mean, bound)| ((d, mean), (d, bound))).unzip();
        pairs.push([
            (format!("{method}, slope {:.2}", rate.exponent()), means),
            ("its bound".to_owned(), bounds),
        ]);
    }
    Ok(Plot {
        title: "Private logistic regression on the simplex, n = 2000, ε = 1, δ = 1e-6",
        x_label: "dimension d",
        y_label: "mean of bfbe(x, 5ℓ) over the run",
        pairs,
    })
}
