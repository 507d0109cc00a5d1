//! What was certified about a run, in numbers and in words.

use std::fmt;

use serde::Serialize;

use super::Ruling;
use super::answer::Answer;
use super::outward::upward;
use super::step::{Checked, Measured, Promise};

/// One kind of check, over all the steps to which it applied.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Statement {
    /// What was checked, and at how many steps it held.
    pub text: String,
    /// The worst outcome among them.
    pub outcome: Ruling,
}

/// The certificate of a run. Its enclosures are of the result moved exactly into the domain, and stay
/// enclosures when their ends are printed in full.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Certificate {
    /// The number of steps that were checked.
    pub steps: usize,
    /// The number of those at which every check held.
    pub held: usize,
    outcome: Ruling,
    /// An enclosure of Φ.
    pub objective: Option<(f64, f64)>,
    /// An enclosure of bfbe at ρ = 3ℓ.
    #[serde(rename = "bfbe")]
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
            |ulps| {
                let ulps = (ulps * 100.0).ceil() / 100.0;
                format!("the iterate is within its budget of the exact step (worst {ulps:.2} ULP)")
            },
        ));
        statements.extend(measured(
            steps,
            |step| step.gradient,
            |error| format!("the full gradient agrees with the exact one (to {})", upward(error)),
        ));
        statements.extend(judged(steps, |step| Some(step.lemma_1a), "Lemma 1a"));
        for (promise, name) in [
            (Promise::Lyapunov, "the Lyapunov descent (L)"),
            (Promise::Descent, "the descent inequality"),
            (Promise::Smoothness, "A.1 between the iterates"),
        ] {
            statements.extend(judged(
                steps,
                |step| (step.promise.0 == promise).then_some(step.promise.1),
                name,
            ));
        }
        for (name, ends) in [("the objective", objective), ("bfbe", envelope)] {
            statements.push(match ends {
                Some((low, high)) => Statement {
                    text: format!("{name} at the result is in [{low:?}, {high:?}]"),
                    outcome: Ruling::Held,
                },
                None => Statement {
                    text: format!("{name} at the result is not enclosed"),
                    outcome: Ruling::Undecided,
                },
            });
        }
        statements.extend(gap.map(|gap| Statement {
            text: format!("the objective is within {} of its minimum", upward(gap)),
            outcome: Ruling::Held,
        }));
        let held = steps.iter().filter(|step| step.outcome() == Ruling::Held).count();
        let outcome = statements.iter().map(|statement| statement.outcome).fold(Ruling::Held, Ruling::max);
        Self { steps: steps.len(), held, outcome, objective, envelope, gap, statements }
    }

    /// The worst outcome of any check, of a step or of the result.
    pub fn outcome(&self) -> Ruling {
        self.outcome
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
    let rulings = steps.iter().filter_map(|step| Some((step.index, pick(step)?.outcome)));
    over_steps(describe(worst), rulings.collect())
}

fn judged(steps: &[Checked], pick: impl Fn(&Checked) -> Option<Ruling>, name: &str) -> Option<Statement> {
    over_steps(name.to_owned(), steps.iter().filter_map(|step| Some((step.index, pick(step)?))).collect())
}

fn over_steps(text: String, outcomes: Vec<(u64, Ruling)>) -> Option<Statement> {
    let &(index, outcome) = outcomes.iter().rev().max_by_key(|&(_, outcome)| outcome)?;
    let held = outcomes.iter().filter(|&&(_, outcome)| outcome == Ruling::Held).count();
    let exception =
        if outcome == Ruling::Held { String::new() } else { format!("; first {outcome} at step {index}") };
    Some(Statement { text: format!("{text} at {held} of {} steps{exception}", outcomes.len()), outcome })
}
