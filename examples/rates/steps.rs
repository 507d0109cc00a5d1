//! Theorem 1's rate in T, on a nonconvex problem in each of the poster's geometries.

use mirrorcheck::ledger::{Rate, Sampling};

use crate::Result;
use crate::plot::Plot;

pub fn plot() -> Result<Plot> {
    let mut pairs = Vec::new();
    for problem in ["saddle", "potts", "ring"] {
        let rate = Rate::measure(problem, Sampling { seed: 0, long: true })?;
        let (means, bounds) = rate.points.iter().map(|&(t, mean, bound)| ((t, mean), (t, bound))).unzip();
        let label = format!("{}, slope {:.2}", rate.problem, rate.exponent());
        pairs.push([(label, means), ("its bound".to_owned(), bounds)]);
    }
    Ok(Plot {
        title: "Theorem 1 on the fast solver, over 256 seeds",
        x_label: "steps T",
        y_label: "mean of bfbe(x, 3ℓ) over the run",
        pairs,
    })
}
