//! What was certified about a run, in numbers and in words.

use std::fmt;

use super::Inequality;
use super::answer::Answer;
use super::step::{Checked, Measured};
use crate::claim;

/// How a check ended, from the best to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    /// It certainly holds, or its two sides agree to 2⁻²⁰⁰ of their terms.
    Held,
    /// The precision cap did not settle it, which does not count as holding.
    Undecided,
    /// It is certainly false.
    Failed,
}

impl From<claim::Outcome> for Outcome {
    fn from(outcome: claim::Outcome) -> Self {
        match outcome {
            claim::Outcome::Held | claim::Outcome::Tied => Self::Held,
            claim::Outcome::Failed => Self::Failed,
            claim::Outcome::Undecided | claim::Outcome::Undefined | claim::Outcome::Excluded => {
                Self::Undecided
            }
        }
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Held => "held",
            Self::Undecided => "undecided",
            Self::Failed => "failed",
        })
    }
}

/// One kind of check, over all the steps to which it applied.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Statement {
    /// What was checked, and at how many steps it held.
    pub text: String,
    /// The worst outcome among them.
    pub outcome: Outcome,
}

/// The certificate of a run. Its enclosures are of the result moved exactly into the domain.
#[derive(Clone, Debug, PartialEq)]
pub struct Certificate {
    /// The number of steps that were checked.
    pub steps: usize,
    /// The number of those at which every check held.
    pub held: usize,
    /// An enclosure of Φ.
    pub objective: Option<(f64, f64)>,
    /// An enclosure of bfbe at ρ = 3ℓ.
    pub envelope: Option<(f64, f64)>,
    /// An upper bound on Φ − Φ*, where there is a rigorous one.
    pub gap: Option<f64>,
    statements: Vec<Statement>,
}

impl Certificate {
    pub(super) fn new(steps: &[Checked], Answer { objective, envelope, gap }: Answer) -> Self {
        let mut statements = Vec::new();
        statements.extend(measured(
            steps,
            |step| Some(step.iterate),
            |ulps| format!("the iterate is within its budget of the exact step (worst {ulps:.2} ULP)"),
        ));
        statements.extend(measured(
            steps,
            |step| step.gradient,
            |error| format!("the full gradient agrees with the exact one (to {})", upward(error)),
        ));
        statements.extend(
            [Inequality::Lemma1a, Inequality::Lyapunov, Inequality::Descent]
                .iter()
                .filter_map(|&wanted| judged(steps, wanted)),
        );
        for (name, ends) in [("the objective", objective), ("bfbe", envelope)] {
            statements.push(match ends {
                Some((low, high)) => Statement {
                    text: format!("{name} at the result is in [{:?}, {:?}]", low + 0.0, high + 0.0),
                    outcome: Outcome::Held,
                },
                None => Statement {
                    text: format!("{name} at the result is not enclosed"),
                    outcome: Outcome::Undecided,
                },
            });
        }
        statements.extend(gap.map(|gap| Statement {
            text: format!("the objective is within {} of its minimum", upward(gap)),
            outcome: Outcome::Held,
        }));
        let held = steps.iter().filter(|step| step.outcome() == Outcome::Held).count();
        Self { steps: steps.len(), held, objective, envelope, gap, statements }
    }

    /// The worst outcome of any check, of a step or of the result.
    pub fn outcome(&self) -> Outcome {
        self.statements.iter().map(|statement| statement.outcome).fold(Outcome::Held, Outcome::max)
    }

    /// [`gap`](Self::gap) to two digits, rounded up.
    pub fn gap_text(&self) -> Option<String> {
        self.gap.map(upward)
    }

    /// What was certified, for people.
    pub fn statements(&self) -> &[Statement] {
        &self.statements
    }
}

impl fmt::Display for Certificate {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "certified  {} of {} checked steps", self.held, self.steps)?;
        for Statement { text, outcome } in &self.statements {
            write!(formatter, "\n  {outcome:<9} {text}")?;
        }
        if self.gap.is_none() {
            write!(
                formatter,
                "\n  there is no rigorous bound on the distance from the minimum in this setting"
            )?;
        }
        Ok(())
    }
}

fn measured(
    steps: &[Checked],
    pick: fn(&Checked) -> Option<Measured>,
    describe: fn(f64) -> String,
) -> Option<Statement> {
    let worst = steps.iter().filter_map(pick).map(|measured| measured.error).fold(0.0, f64::max);
    over_steps(
        describe(worst),
        steps.iter().filter_map(|step| Some((step.index, pick(step)?.outcome))).collect(),
    )
}

fn judged(steps: &[Checked], wanted: Inequality) -> Option<Statement> {
    let of_step =
        |step: &Checked| Some((step.index, step.inequalities.iter().find(|judged| judged.0 == wanted)?.1));
    let outcomes = || steps.iter().filter_map(of_step);
    let name = match wanted {
        Inequality::Lemma1a => "Lemma 1a",
        Inequality::Lyapunov => "the Lyapunov descent (L)",
        Inequality::Descent => "the descent inequality",
        Inequality::Smoothness => "A.1",
    };
    let text = match outcomes().filter(|&(_, outcome)| outcome == claim::Outcome::Tied).count() {
        0 => name.to_owned(),
        ties => format!("{name} ({ties} tied to 200 bits)"),
    };
    over_steps(text, outcomes().map(|(index, outcome)| (index, outcome.into())).collect())
}

fn over_steps(text: String, outcomes: Vec<(u64, Outcome)>) -> Option<Statement> {
    let &(index, outcome) = outcomes.iter().rev().max_by_key(|&(_, outcome)| outcome)?;
    let held = outcomes.iter().filter(|&&(_, outcome)| outcome == Outcome::Held).count();
    let exception =
        if outcome == Outcome::Held { String::new() } else { format!("; first {outcome} at step {index}") };
    Some(Statement { text: format!("{text} at {held} of {} steps{exception}", outcomes.len()), outcome })
}

/// Two digits that are not below `bound`.
fn upward(bound: f64) -> String {
    let is_above = |text: &String| text.parse().is_ok_and(|shown: f64| shown > bound);
    let mut candidates = [1.0, 1.01, 1.05, 1.1].into_iter().map(|factor| format!("{:.1e}", bound * factor));
    candidates.find(is_above).unwrap_or_else(|| format!("{bound:?}"))
}

#[cfg(test)]
mod tests {
    use super::upward;

    #[test]
    fn a_printed_bound_is_never_rounded_down() {
        assert_eq!([1.24e-9, 9.91, 4.96e3, 0.0].map(upward), ["1.3e-9", "1.0e1", "5.0e3", "0.0"]);
    }
}
