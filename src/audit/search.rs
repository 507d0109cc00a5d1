//! The course of an audit: sample each family, climb towards the largest error, shrink what failed.
//!
//! The kernel gets its cases in a few large batches, because each may cost it the start of a process.

use std::collections::BTreeMap;

use rand::{RngExt, SeedableRng};
use rayon::prelude::*;

use super::oracle::{Certified, Mark, Oracle};
use super::report::{GradedCase, Group, Source, Ungraded};
use super::{AuditReport, Case, Defect, Inputs, Value, value};
use crate::claim::Doubt;
use crate::problem::Random;

/// A batch holds about this many numbers at most, which bounds the memory.
const BATCH_ENTRIES: usize = 1 << 18;

/// A climb has this many rounds, which together take a quarter of the cases.
const CLIMB_ROUNDS: usize = 3;

/// The cases that each thread works on between two checkpoints.
const STRETCH: usize = 16;

const SHRINK_ROUNDS: usize = 8;

/// For each case, the answers of the implementations under test; none declines it.
pub(super) type Kernel<'a, E> = dyn FnMut(&[Case]) -> Result<Vec<Vec<Value>>, E> + 'a;

/// A graded case.
#[derive(Clone)]
struct Trial {
    case: Case,
    exact: Certified,
    answer: Value,
    mark: Mark,
}

enum Outcome {
    Graded(Box<Trial>),
    Declined,
    Undefined,
    Unresolved,
}

#[derive(Default)]
struct Tally {
    errors: Vec<f64>,
    faults: BTreeMap<Defect, usize>,
    worst: Option<Trial>,
    ungraded: Ungraded,
}

pub(super) struct Search<'a, E> {
    oracle: Oracle<'a>,
    kernel: &'a mut Kernel<'a, E>,
    checkpoint: &'a dyn Fn() -> Result<(), E>,
    tallies: BTreeMap<Source, Tally>,
    /// The worst case of each fault.
    failures: BTreeMap<Defect, Trial>,
}

impl<'a, E> Search<'a, E> {
    pub fn new(
        oracle: Oracle<'a>,
        kernel: &'a mut Kernel<'a, E>,
        checkpoint: &'a dyn Fn() -> Result<(), E>,
    ) -> Self {
        Self { oracle, kernel, checkpoint, tallies: BTreeMap::new(), failures: BTreeMap::new() }
    }

    /// Grades the given cases, rounded to the format, and no others.
    pub fn replay(&mut self, cases: &[Case]) -> Result<(), E> {
        let Oracle { subject, setting, dtype, .. } = self.oracle;
        let rounded = cases.iter().map(|case| subject.rounded(case, dtype).unwrap_or_else(|_| case.clone()));
        self.grade_all(rounded.map(|case| (Source::Given, subject.admits(setting, &case).then_some(case))))
    }

    /// Grades `count` cases in all, before shrinking.
    pub fn explore(&mut self, inputs: &Inputs, count: usize, seed: u64) -> Result<(), E> {
        let mut random = Random::seed_from_u64(seed);
        let per_round = count / 4 / CLIMB_ROUNDS;
        let families = inputs.families.iter().cycle().take(count - per_round * CLIMB_ROUNDS);
        self.grade_all(families.map(|&family| (Source::Drawn(family), inputs.draw(family, &mut random))))?;
        for _ in 0..CLIMB_ROUNDS {
            let peaks: Vec<Case> = self.peaks().into_iter().map(|trial| trial.case.clone()).collect();
            let climb = |_| {
                // The least of two draws favours the highest peaks without dropping the others.
                let rank = random.random_range(0..peaks.len()).min(random.random_range(0..peaks.len()));
                (Source::Climbed, inputs.mutation(&peaks[rank], &mut random))
            };
            self.grade_all((0..if peaks.is_empty() { 0 } else { per_round }).map(climb))?;
        }
        self.shrink(inputs)
    }

    /// The worst case from each source, the worst first.
    fn peaks(&self) -> Vec<&Trial> {
        let mut peaks: Vec<&Trial> = self.tallies.values().filter_map(|tally| tally.worst.as_ref()).collect();
        peaks.sort_by(|a, b| b.mark.by_badness(&a.mark));
        peaks
    }

    /// `None` stands for a case that the assumptions excluded.
    fn grade_all(&mut self, cases: impl Iterator<Item = (Source, Option<Case>)>) -> Result<(), E> {
        let mut cases = cases.peekable();
        while cases.peek().is_some() {
            let (mut sources, mut batch, mut entries) = (Vec::new(), Vec::new(), 0);
            while let Some((source, case)) = cases.next_if(|_| entries < BATCH_ENTRIES) {
                (self.checkpoint)()?;
                let Some(case) = case else {
                    self.ungraded(source).excluded += 1;
                    continue;
                };
                entries += value::size(&case);
                sources.push(source);
                batch.push(case);
            }
            for (source, outcome) in sources.into_iter().zip(self.grade(&batch)?) {
                match outcome {
                    Outcome::Graded(trial) => self.record(source, &trial),
                    Outcome::Declined => self.ungraded(source).declined += 1,
                    Outcome::Undefined => self.ungraded(source).undefined += 1,
                    Outcome::Unresolved => self.ungraded(source).unresolved += 1,
                }
            }
        }
        Ok(())
    }

    fn ungraded(&mut self, source: Source) -> &mut Ungraded {
        &mut self.tallies.entry(source).or_default().ungraded
    }

    /// The kernel sees only cases that have a certified value.
    fn grade(&mut self, cases: &[Case]) -> Result<Vec<Outcome>, E> {
        let oracle = &self.oracle;
        let exact = in_stretches(cases, self.checkpoint, |case| oracle.certify(case))?;
        let asked: Vec<Case> = cases
            .iter()
            .zip(&exact)
            .filter(|(_, exact)| exact.is_ok())
            .map(|(case, _)| case.clone())
            .collect();
        let mut answers = if asked.is_empty() { Vec::new() } else { (self.kernel)(&asked)? }.into_iter();
        let answered = exact.into_iter().map(|exact| Ok((exact?, answers.next().unwrap_or_default())));
        let answered: Vec<_> = cases.iter().zip(answered).collect();
        in_stretches(&answered, self.checkpoint, |(case, answered)| match answered {
            Ok((exact, answers)) => judge(oracle, case, exact, answers),
            Err(Doubt::Undefined | Doubt::Infinite) => Outcome::Undefined,
            Err(Doubt::Undecided) => Outcome::Unresolved,
        })
    }

    fn record(&mut self, source: Source, trial: &Trial) {
        let is_worse = |than: Option<&Trial>| than.is_none_or(|old| trial.mark.by_badness(&old.mark).is_gt());
        let tally = self.tallies.entry(source).or_default();
        tally.errors.push(trial.mark.ulps);
        if is_worse(tally.worst.as_ref()) {
            tally.worst = Some(trial.clone());
        }
        if let Some(fault) = trial.mark.fault {
            *tally.faults.entry(fault).or_default() += 1;
            if is_worse(self.failures.get(&fault)) {
                self.failures.insert(fault, trial.clone());
            }
        }
    }

    /// Simplifies the example of each fault, as long as it keeps that fault, its grade, and half its error or
    /// no right digit.
    fn shrink(&mut self, inputs: &Inputs) -> Result<(), E> {
        let no_digit = self.oracle.dtype.epsilon().recip();
        let floor = |trial: &Trial| {
            if trial.mark.ulps.is_finite() { (trial.mark.ulps / 2.0).min(no_digit) } else { no_digit }
        };
        let mut active: BTreeMap<Defect, f64> =
            self.failures.iter().map(|(&fault, trial)| (fault, floor(trial))).collect();
        for _ in 0..SHRINK_ROUNDS {
            let simpler = |&fault: &Defect| {
                inputs.simplifications(&self.failures[&fault].case).into_iter().map(move |case| (fault, case))
            };
            let (faults, candidates): (Vec<Defect>, Vec<Case>) = active.keys().flat_map(simpler).unzip();
            let mut waiting = std::mem::take(&mut active);
            for (fault, outcome) in faults.into_iter().zip(self.grade(&candidates)?) {
                if let Outcome::Graded(trial) = outcome
                    && trial.mark.fault == Some(fault)
                    && trial.mark.grade == self.failures[&fault].mark.grade
                    && waiting.get(&fault).is_some_and(|&floor| trial.mark.ulps >= floor)
                {
                    active.extend(waiting.remove_entry(&fault));
                    self.record(Source::Shrunk, &trial);
                    self.failures.insert(fault, *trial);
                }
            }
        }
        Ok(())
    }

    pub fn report(self, explains_passes: bool) -> Result<AuditReport, E> {
        let finding = |Trial { case, exact, answer, mark }: &Trial| {
            (self.checkpoint)()?;
            let is_explained = explains_passes || mark.fault.is_some();
            Ok(GradedCase {
                case: case.clone(),
                answer: answer.clone(),
                exact: exact.nearest(),
                ulps: mark.ulps,
                grade: mark.grade,
                fault: mark.fault,
                sensitivity: is_explained.then(|| self.oracle.sensitivity(case, exact)).flatten(),
            })
        };
        let mut failures: Vec<&Trial> = self.failures.values().collect();
        failures.sort_by(|a, b| b.mark.by_badness(&a.mark));
        let group = |(&source, tally): (&Source, &Tally)| {
            let mut errors = tally.errors.clone();
            errors.sort_by(f64::total_cmp);
            let worst = tally.worst.as_ref().map(finding).transpose()?;
            Ok(Group { source, errors, faults: tally.faults.clone(), worst, ungraded: tally.ungraded })
        };
        Ok(AuditReport {
            dtype: self.oracle.dtype,
            budget: self.oracle.budget,
            accept: self.oracle.accept,
            groups: self.tallies.iter().map(group).collect::<Result<_, E>>()?,
            failures: failures.into_iter().map(finding).collect::<Result<_, E>>()?,
        })
    }
}

/// `work` on every item in parallel, with checkpoints on this thread.
fn in_stretches<T: Sync, U: Send, E>(
    items: &[T],
    checkpoint: &dyn Fn() -> Result<(), E>,
    work: impl Fn(&T) -> U + Sync,
) -> Result<Vec<U>, E> {
    let mut results = Vec::with_capacity(items.len());
    for stretch in items.chunks(STRETCH * rayon::current_num_threads()) {
        checkpoint()?;
        results.par_extend(stretch.par_iter().map(&work));
    }
    Ok(results)
}

/// The worst of the answers to one case.
fn judge(oracle: &Oracle, case: &Case, exact: &Certified, answers: &[Value]) -> Outcome {
    if answers.is_empty() {
        return Outcome::Declined;
    }
    let marked = |same: &[Value]| {
        let answer = same[0].map(|&entry| oracle.dtype.rounded(entry));
        Some((oracle.mark(case, exact, &answer)?, answer))
    };
    let marks: Vec<_> = answers.chunk_by(PartialEq::eq).map(marked).collect();
    // An answer that cannot be graded keeps the case from passing, but hides no other's fault.
    let is_complete = marks.iter().all(Option::is_some);
    let worst = marks.into_iter().flatten().max_by(|(a, _), (b, _)| a.by_badness(b));
    let worst = worst.filter(|(mark, _)| is_complete || mark.fault.is_some());
    worst.map_or(Outcome::Unresolved, |(mark, answer)| {
        Outcome::Graded(Box::new(Trial { case: case.clone(), exact: exact.clone(), answer, mark }))
    })
}
