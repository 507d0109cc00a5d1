//! The comparisons that a check makes, and the verdict that they come to.

use serde_json::Value as Json;

use super::ensemble::{Arrival, exceeds};
use crate::claim::{Outcome, Tally, Verdict};
use crate::ledger::Finding;
use crate::number::Enclosure;

/// Certain comparisons or statistical tests, with the first that failed.
#[derive(Debug, Default)]
pub(super) struct Evidence {
    tally: Tally,
    is_statistical: bool,
    witness: Option<Json>,
    details: Vec<String>,
    /// The largest share of its bound that a left side took, since that was last noted.
    pub tightest: f64,
}

impl Evidence {
    /// Judges `left <= right`, with no tolerance.
    pub fn at_most<R: Enclosure>(&mut self, left: &R, right: &R, case: impl FnOnce() -> Json) {
        if left.is_at_most(right) {
            self.tightest = self.tightest.max(left.to_f64() / right.to_f64());
            self.tally.record(Outcome::Held);
        } else if (left.clone() - right).is_positive() {
            self.fail(case);
        } else {
            self.leave_undecided();
        }
    }

    /// Counts a statistical test against `bound`. Nothing rejects a bound that is unknown, so that is no test.
    pub fn test(&mut self, bound: f64, is_rejected: bool, case: impl FnOnce() -> Json) {
        self.is_statistical = true;
        match (bound.is_finite(), is_rejected) {
            (false, _) => self.leave_undecided(),
            (true, true) => self.fail(case),
            (true, false) => self.tally.record(Outcome::Held),
        }
    }

    /// Tests that a sample is above `bound` with a probability of at most `beta`.
    pub fn test_tail(&mut self, samples: &[f64], bound: f64, beta: f64, case: impl FnOnce() -> Json) {
        let failures: Vec<f64> =
            samples.iter().map(|&sample| f64::from(sample > bound || sample.is_nan())).collect();
        self.test(bound, exceeds(&failures, beta), case);
    }

    /// Counts a search for a mean of at most `target`. One that missed it has shown nothing.
    pub fn test_arrival(&mut self, arrival: Arrival, target: f64, case: impl FnOnce() -> Json) {
        match arrival {
            Arrival::At(_) => self.test(target, false, case),
            Arrival::Rejected => self.test(target, true, case),
            Arrival::Missed => self.leave_undecided(),
        }
    }

    pub fn leave_undecided(&mut self) {
        self.tally.record(Outcome::Undecided);
    }

    pub fn note(&mut self, line: String) {
        self.details.push(line);
    }

    /// Notes how near to their bounds the comparisons since the last such note came.
    pub fn note_tightest(&mut self, subject: &str) {
        let tightest = std::mem::take(&mut self.tightest);
        self.note(format!("{subject}: at most {tightest:.3} of the bound"));
    }

    /// These checks choose their own cases, so one that is left undecided is a gap in the evidence.
    pub fn verdict(&self) -> Verdict {
        match self.tally.verdict() {
            Verdict::Refuted if self.is_statistical => Verdict::Rejected,
            Verdict::NotRefuted if self.tally.undecided > 0 => Verdict::Inconclusive,
            Verdict::NotRefuted if self.is_statistical => Verdict::Consistent,
            verdict => verdict,
        }
    }

    fn fail(&mut self, case: impl FnOnce() -> Json) {
        self.tally.record(Outcome::Failed);
        self.witness.get_or_insert_with(case);
    }
}

impl From<Evidence> for Finding {
    fn from(mut evidence: Evidence) -> Self {
        if evidence.is_statistical {
            evidence.note(
                "the chance of a false alarm, in all statistical rows together, is below 1e-9".to_owned(),
            );
        }
        let verdict = evidence.verdict();
        Self { verdict, witness: evidence.witness, details: evidence.details, ..evidence.tally.into() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::number::{Interval64, Real};

    #[test]
    fn only_certain_comparisons_decide() {
        let (one, wide) = (Interval64::one(), Interval64::one().widen(&Real::from_f64(1e-9)));
        let mut evidence = Evidence::default();
        let mut verdict_after = |left: Interval64, right: Interval64| {
            evidence.at_most(&left, &right, Json::default);
            evidence.verdict()
        };
        assert_eq!(verdict_after(one, one), Verdict::NotRefuted);
        assert_eq!(verdict_after(wide, one), Verdict::Inconclusive);
        assert_eq!(verdict_after(Interval64::unknown(), one), Verdict::Inconclusive);
        assert_eq!(verdict_after(one + f64::EPSILON, one), Verdict::Refuted);
    }

    #[test]
    fn a_missed_target_is_no_evidence() {
        let verdicts = [Arrival::At(3), Arrival::Missed, Arrival::Rejected].map(|arrival| {
            let mut evidence = Evidence::default();
            evidence.test_arrival(Arrival::At(0), 1.0, || Json::Null);
            evidence.test_arrival(arrival, 1.0, || Json::Null);
            evidence.verdict()
        });
        assert_eq!(verdicts, [Verdict::Consistent, Verdict::Inconclusive, Verdict::Rejected]);
    }

    #[test]
    fn an_unknown_bound_is_not_consistent_with_anything() {
        let verdicts = [2.0, 0.5, f64::NAN].map(|bound| {
            let mut evidence = Evidence::default();
            evidence.test_tail(&[1.0; 64], bound, 0.05, || Json::Null);
            evidence.verdict()
        });
        assert_eq!(verdicts, [Verdict::Consistent, Verdict::Rejected, Verdict::Inconclusive]);
    }
}
