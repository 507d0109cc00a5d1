//! The course of an audit: sample each family, climb towards the largest error, shrink what failed.
//!
//! The kernel gets its cases in a few large batches, because each may cost it the start of a process.

use std::collections::BTreeMap;

use rand::{RngExt, SeedableRng};
use rayon::prelude::*;

use super::oracle::{Certified, Grade, Oracle};
use super::report::{Finding, Group, Source};
use super::{Case, Fault, Inputs, Report, Value};
use crate::problem::Random;

/// A batch holds about this many numbers at most, which bounds the memory.
const BATCH_ENTRIES: usize = 1 << 18;

/// A climb has this many rounds, which together take a quarter of the cases.
const CLIMB_ROUNDS: usize = 3;

const SHRINK_ROUNDS: usize = 8;

/// For each case, the answers of the implementations under test; none declines it.
pub(super) type Kernel<'a, E> = dyn FnMut(&[Case]) -> Result<Vec<Vec<Value>>, E> + 'a;

/// A graded case.
#[derive(Clone)]
struct Trial {
    case: Case,
    exact: Certified,
    answer: Value,
    grade: Grade,
}

enum Outcome {
    Graded(Box<Trial>),
    Declined,
    Unresolved,
}

#[derive(Default)]
struct Tally {
    errors: Vec<f64>,
    faults: BTreeMap<Fault, usize>,
    worst: Option<Trial>,
}

pub(super) struct Search<'a, E> {
    oracle: Oracle<'a>,
    kernel: &'a mut Kernel<'a, E>,
    tallies: BTreeMap<Source, Tally>,
    /// The worst case of each fault.
    failures: BTreeMap<Fault, Trial>,
    declined: usize,
    excluded: usize,
    unresolved: usize,
}

impl<'a, E> Search<'a, E> {
    pub fn new(oracle: Oracle<'a>, kernel: &'a mut Kernel<'a, E>) -> Self {
        Self {
            oracle,
            kernel,
            tallies: BTreeMap::new(),
            failures: BTreeMap::new(),
            declined: 0,
            excluded: 0,
            unresolved: 0,
        }
    }

    /// Grades the given cases, rounded to the format, and no others.
    pub fn replay(&mut self, cases: &[Case]) -> Result<(), E> {
        let Oracle { subject, setting, dtype, .. } = self.oracle;
        let rounded = cases
            .iter()
            .map(|case| case.to_exact().map_or_else(|_| case.clone(), |exact| Case::rounded(&exact, dtype)));
        self.grade_all(rounded.map(|case| subject.admits(setting, &case).then_some((Source::Given, case))))
    }

    /// Grades `count` cases in all, before shrinking.
    pub fn explore(&mut self, inputs: &Inputs, count: usize, seed: u64) -> Result<(), E> {
        let mut random = Random::seed_from_u64(seed);
        let per_round = count / 4 / CLIMB_ROUNDS;
        let families = inputs.families.iter().cycle().take(count - per_round * CLIMB_ROUNDS);
        self.grade_all(
            families.map(|&family| Some((Source::Drawn(family), inputs.draw(family, &mut random)?))),
        )?;
        for _ in 0..CLIMB_ROUNDS {
            let peaks: Vec<Case> = self.peaks().into_iter().map(|trial| trial.case.clone()).collect();
            let climb = |_| {
                // The least of two draws favours the highest peaks without dropping the others.
                let rank = random.random_range(0..peaks.len()).min(random.random_range(0..peaks.len()));
                Some((Source::Climbed, inputs.mutation(&peaks[rank], &mut random)?))
            };
            self.grade_all((0..if peaks.is_empty() { 0 } else { per_round }).map(climb))?;
        }
        self.shrink(inputs)
    }

    /// The worst case from each source, the worst first.
    fn peaks(&self) -> Vec<&Trial> {
        let mut peaks: Vec<&Trial> = self.tallies.values().filter_map(|tally| tally.worst.as_ref()).collect();
        peaks.sort_by(|a, b| b.grade.by_badness(&a.grade));
        peaks
    }

    /// `None` stands for a case that the assumptions excluded.
    fn grade_all(&mut self, cases: impl Iterator<Item = Option<(Source, Case)>>) -> Result<(), E> {
        let mut excluded = 0;
        let mut cases = cases.inspect(|case| excluded += usize::from(case.is_none())).flatten().peekable();
        while cases.peek().is_some() {
            let (mut sources, mut batch, mut entries) = (Vec::new(), Vec::new(), 0);
            while let Some((source, case)) = cases.next_if(|_| entries < BATCH_ENTRIES) {
                entries += case.values().map(|value| value.entries().len()).sum::<usize>();
                sources.push(source);
                batch.push(case);
            }
            for (source, outcome) in sources.into_iter().zip(self.grade(batch)?) {
                match outcome {
                    Outcome::Graded(trial) => self.record(source, &trial),
                    Outcome::Declined => self.declined += 1,
                    Outcome::Unresolved => self.unresolved += 1,
                }
            }
        }
        self.excluded += excluded;
        Ok(())
    }

    /// The kernel sees only cases that have a certified value: it owes nothing on the others.
    fn grade(&mut self, cases: Vec<Case>) -> Result<Vec<Outcome>, E> {
        let oracle = &self.oracle;
        let exact: Vec<Option<Certified>> = cases.par_iter().map(|case| oracle.certify(case)).collect();
        let asked: Vec<Case> =
            cases.iter().zip(&exact).filter(|(_, e)| e.is_some()).map(|(c, _)| c.clone()).collect();
        let mut answers = if asked.is_empty() { Vec::new() } else { (self.kernel)(&asked)? }.into_iter();
        let answered: Vec<_> =
            exact.into_iter().map(|e| Some((e?, answers.next().unwrap_or_default()))).collect();
        let judge = |(case, answered): (Case, Option<(Certified, Vec<Value>)>)| {
            answered.map_or(Outcome::Unresolved, |(exact, answers)| judge(oracle, case, exact, answers))
        };
        Ok(cases.into_par_iter().zip(answered).map(judge).collect())
    }

    fn record(&mut self, source: Source, trial: &Trial) {
        let is_worse =
            |than: Option<&Trial>| than.is_none_or(|old| trial.grade.by_badness(&old.grade).is_gt());
        let tally = self.tallies.entry(source).or_default();
        tally.errors.push(trial.grade.ulps);
        if is_worse(tally.worst.as_ref()) {
            tally.worst = Some(trial.clone());
        }
        if let Some(fault) = trial.grade.fault {
            *tally.faults.entry(fault).or_default() += 1;
            if is_worse(self.failures.get(&fault)) {
                self.failures.insert(fault, trial.clone());
            }
        }
    }

    /// Simplifies the example of each fault, as long as it keeps that fault and half its error, or has no
    /// digit right.
    fn shrink(&mut self, inputs: &Inputs) -> Result<(), E> {
        let no_digit = self.oracle.dtype.epsilon().recip();
        let floor = |trial: &Trial| {
            if trial.grade.ulps.is_finite() { (trial.grade.ulps / 2.0).min(no_digit) } else { no_digit }
        };
        let mut active: BTreeMap<Fault, f64> =
            self.failures.iter().map(|(&fault, trial)| (fault, floor(trial))).collect();
        for _ in 0..SHRINK_ROUNDS {
            let simpler = |&fault: &Fault| {
                inputs.simplifications(&self.failures[&fault].case).into_iter().map(move |case| (fault, case))
            };
            let (faults, candidates): (Vec<Fault>, Vec<Case>) = active.keys().flat_map(simpler).unzip();
            let mut waiting = std::mem::take(&mut active);
            for (fault, outcome) in faults.into_iter().zip(self.grade(candidates)?) {
                if let Outcome::Graded(trial) = outcome
                    && trial.grade.fault == Some(fault)
                    && waiting.get(&fault).is_some_and(|&floor| trial.grade.ulps >= floor)
                {
                    active.extend(waiting.remove_entry(&fault));
                    self.record(Source::Shrunk, &trial);
                    self.failures.insert(fault, *trial);
                }
            }
        }
        Ok(())
    }

    pub fn report(self, explains_passes: bool) -> Report {
        let finding = |trial: &Trial| Finding {
            case: trial.case.clone(),
            answer: trial.answer.clone(),
            exact: trial.exact.nearest(),
            ulps: trial.grade.ulps,
            fault: trial.grade.fault,
            sensitivity: (explains_passes || trial.grade.fault.is_some())
                .then(|| self.oracle.sensitivity(&trial.case, &trial.exact))
                .flatten(),
        };
        let mut failures: Vec<&Trial> = self.failures.values().collect();
        failures.sort_by(|a, b| b.grade.by_badness(&a.grade));
        let group = |(&source, tally): (&Source, &Tally)| {
            let mut errors = tally.errors.clone();
            errors.sort_by(f64::total_cmp);
            Some(Group {
                source,
                errors,
                faults: tally.faults.clone(),
                worst: finding(tally.worst.as_ref()?),
            })
        };
        Report {
            dtype: self.oracle.dtype,
            budget: self.oracle.budget,
            groups: self.tallies.iter().filter_map(group).collect(),
            failures: failures.into_iter().map(finding).collect(),
            declined: self.declined,
            excluded: self.excluded,
            unresolved: self.unresolved,
        }
    }
}

/// The worst of the answers to one case.
fn judge(oracle: &Oracle, case: Case, exact: Certified, mut answers: Vec<Value>) -> Outcome {
    if answers.is_empty() {
        return Outcome::Declined;
    }
    answers.dedup();
    let graded = |answer: &Value| {
        let answer = answer.map(|&entry| oracle.dtype.rounded(entry));
        Some((oracle.grade(&case, &exact, &answer)?, answer))
    };
    let grades: Vec<_> = answers.iter().map(graded).collect();
    // An answer that cannot be graded keeps the case from passing, but hides no other's fault.
    let is_complete = grades.iter().all(Option::is_some);
    let worst = grades.into_iter().flatten().max_by(|(a, _), (b, _)| a.by_badness(b));
    let worst = worst.filter(|(grade, _)| is_complete || grade.fault.is_some());
    worst.map_or(Outcome::Unresolved, |(grade, answer)| {
        Outcome::Graded(Box::new(Trial { case, exact, answer, grade }))
    })
}
