//! What an audit found, as data and as text.

use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;

use super::{Case, Defect, Dtype, Family, Grade, Value, json};
use crate::geometry::{Budget, Scale};

/// The result of an audit. It prints as a table, followed by an example of each fault.
#[derive(Clone, Debug, PartialEq)]
#[must_use = "an audit checks nothing until its verdict is looked at: see `AuditReport::assert_passed`"]
#[non_exhaustive]
pub struct AuditReport {
    /// The format of the inputs, the answers and the ULP.
    pub dtype: Dtype,
    /// The largest error that is accurate.
    pub budget: Budget,
    /// The worst grade that passes.
    pub accept: Grade,
    /// The cases, by where they came from.
    pub groups: Vec<Group>,
    /// An example of each fault that occurred, the worst first; shrunk unless the cases were given.
    pub failures: Vec<GradedCase>,
}

/// Whether a kernel earned the grade that was asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum AuditVerdict {
    /// Every case that the kernel owes an answer to was graded, and certainly has that grade.
    Passed,
    /// An answer falls short of it.
    Failed,
    /// No answer falls short, but some case was declined or unresolved, or none was graded.
    Inconclusive,
}

/// The cases that got no grade, by cause.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Ungraded {
    /// The kernel declined them, which keeps it from passing.
    pub declined: usize,
    /// They do not meet the assumptions, so the kernel owes nothing.
    pub excluded: usize,
    /// The expression certainly has no value there, so the kernel owes nothing.
    pub undefined: usize,
    /// The precision cap did not resolve their value, which keeps the kernel from passing.
    pub unresolved: usize,
}

impl Ungraded {
    fn leaves_doubt(self) -> bool {
        self.declined + self.unresolved > 0
    }

    /// The grade of a kernel whose worst graded answer has `worst`: an ungraded one might be worse.
    fn grade(self, worst: Option<Grade>) -> Option<Grade> {
        worst.filter(|&grade| grade == Grade::Faulty || !self.leaves_doubt())
    }
}

/// Where a case came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Source {
    /// A family of inputs.
    Drawn(Family),
    /// The climb from the worst cases of the families.
    Climbed,
    /// The shrinking of a failure.
    Shrunk,
    /// The caller.
    Given,
}

/// The cases from one source.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Group {
    /// The source.
    pub source: Source,
    /// The error of each graded case in ULP, the least first.
    pub errors: Vec<f64>,
    /// The number of cases with each fault.
    pub faults: BTreeMap<Defect, usize>,
    /// The case with the largest error among those of the worst grade.
    pub worst: Option<GradedCase>,
    /// The other cases.
    pub ungraded: Ungraded,
}

/// One graded case.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct GradedCase {
    /// The input.
    pub case: Case,
    /// What the kernel gave.
    pub answer: Value,
    /// The exact value, to the nearest `f64`.
    pub exact: Value,
    /// The error in ULP, which is infinite for a NaN or a wrong infinity.
    pub ulps: f64,
    /// How good the answer is.
    pub grade: Grade,
    /// Why the answer does not pass, if it does not.
    pub fault: Option<Defect>,
    /// The most ULP by which the exact value moves when one input moves by one ULP. An error below this is
    /// no worse than the rounding of the inputs.
    pub sensitivity: Option<f64>,
}

fn verdict(has_failed: bool, grade: Option<Grade>) -> AuditVerdict {
    match (has_failed, grade) {
        (true, _) => AuditVerdict::Failed,
        (false, None) => AuditVerdict::Inconclusive,
        (false, Some(_)) => AuditVerdict::Passed,
    }
}

impl Group {
    /// The verdict on these cases alone.
    pub fn verdict(&self) -> AuditVerdict {
        verdict(!self.faults.is_empty(), self.grade())
    }

    /// The grade on these cases alone, unless ungraded ones leave it open.
    pub fn grade(&self) -> Option<Grade> {
        self.ungraded.grade(self.worst.as_ref().map(|finding| finding.grade))
    }

    /// The median error in ULP, if any case was graded.
    pub fn median_ulps(&self) -> Option<f64> {
        self.errors.get(self.errors.len() / 2).copied()
    }

    /// The largest error in ULP, if any case was graded.
    pub fn worst_ulps(&self) -> Option<f64> {
        self.errors.last().copied()
    }

    pub(crate) fn sensitivity(&self) -> Option<f64> {
        self.worst.as_ref()?.sensitivity
    }

    /// The counts of all that keeps these cases from passing, in words.
    pub(crate) fn describe_faults(&self) -> String {
        let faults = self.faults.iter().rev().map(|(fault, &count)| (count, fault.to_string()));
        let doubts = [(self.ungraded.declined, "declined"), (self.ungraded.unresolved, "unresolved")];
        let counts = faults.chain(doubts.map(|(count, cause)| (count, cause.to_owned())));
        let words = counts.filter(|(count, _)| *count > 0).map(|(count, cause)| format!("{count} {cause}"));
        words.collect::<Vec<_>>().join(", ")
    }

    /// Whether the kernel owed an answer to any case.
    fn was_tried(&self) -> bool {
        self.worst.is_some() || self.ungraded.leaves_doubt()
    }
}

impl AuditReport {
    /// The verdict.
    pub fn verdict(&self) -> AuditVerdict {
        verdict(!self.failures.is_empty(), self.grade())
    }

    /// The grade of the kernel's worst answer, unless ungraded cases leave it open.
    pub fn grade(&self) -> Option<Grade> {
        self.ungraded().grade(self.worst_of_each().map(|finding| finding.grade).max())
    }

    /// The cases that got no grade.
    pub fn ungraded(&self) -> Ungraded {
        let total =
            |count: fn(Ungraded) -> usize| self.groups.iter().map(|group| count(group.ungraded)).sum();
        Ungraded {
            declined: total(|cases| cases.declined),
            excluded: total(|cases| cases.excluded),
            undefined: total(|cases| cases.undefined),
            unresolved: total(|cases| cases.unresolved),
        }
    }

    /// The groups in which the kernel owed an answer.
    pub(crate) fn tried(&self) -> impl Iterator<Item = &Group> {
        self.groups.iter().filter(|group| group.was_tried())
    }

    fn worst_of_each(&self) -> impl Iterator<Item = &GradedCase> {
        self.groups.iter().filter_map(|group| group.worst.as_ref())
    }

    /// Ends a test with the whole report unless the kernel passed.
    ///
    /// # Panics
    /// If the audit failed or is inconclusive.
    #[track_caller]
    pub fn assert_passed(&self) {
        assert!(self.verdict() == AuditVerdict::Passed, "\n{self}");
    }

    /// The number of graded cases.
    pub fn cases(&self) -> usize {
        self.groups.iter().map(|group| group.errors.len()).sum()
    }

    /// The largest error in ULP, if any case was graded.
    pub fn worst_ulps(&self) -> Option<f64> {
        self.groups.iter().filter_map(Group::worst_ulps).reduce(f64::max)
    }

    /// The worst failure or, if there is none, the case with the largest error.
    pub fn worst(&self) -> Option<&GradedCase> {
        let largest = || self.worst_of_each().max_by(|a, b| a.ulps.total_cmp(&b.ulps));
        self.failures.first().or_else(largest)
    }

    /// The verdict in a sentence or two.
    pub fn summary(&self) -> String {
        let scale = if self.budget.scale == Scale::Largest { " of the largest magnitude" } else { "" };
        let budget = format!("the budget is {} {} ULP{scale}", self.budget.ulps, self.dtype);
        let (cases, worst) = (self.cases(), format_ulps(self.worst_ulps()));
        let failed: usize = self.groups.iter().flat_map(|group| group.faults.values()).sum();
        let grade = self.grade().map_or(String::new(), |grade| format!("; the kernel is {grade}"));
        let mut summary = match self.verdict() {
            AuditVerdict::Passed => {
                format!("passed: the worst error in {cases} cases is {worst} ULP; {budget}{grade}")
            }
            AuditVerdict::Failed => {
                format!("failed: {failed} of {cases} cases, by up to {worst} ULP; {budget}{grade}")
            }
            AuditVerdict::Inconclusive if cases == 0 => "inconclusive: no case was graded".to_owned(),
            AuditVerdict::Inconclusive => format!(
                "inconclusive: {cases} cases passed, but others were not graded; an assumption can leave them out"
            ),
        };
        if self.grade() == Some(Grade::Stable) && self.accept == Grade::Accurate {
            summary +=
                "\nno error is worse than rounding the inputs would cause: --accept stable passes that";
        }
        let Ungraded { declined, excluded, undefined, unresolved } = self.ungraded();
        for (count, reason) in [
            (declined, "declined"),
            (unresolved, "without a certified exact value"),
            (excluded, "outside the assumptions"),
            (undefined, "where the expression is undefined"),
        ] {
            if count > 0 {
                summary += &format!("\nnot graded: {count} {reason}");
            }
        }
        let untried = self.groups.iter().filter(|group| !group.was_tried());
        let untried: Vec<String> = untried.map(|group| group.source.to_string()).collect();
        if cases > 0 && !untried.is_empty() {
            summary += &format!("\nnot tried at all: {}", untried.join(", "));
        }
        summary
    }
}

/// A number of ULP to about three digits, or a dash.
pub fn format_ulps(ulps: Option<f64>) -> String {
    match ulps {
        None => "-".to_owned(),
        Some(ulps) if ulps < 100.0 => format!("{ulps:.2}"),
        Some(ulps) if ulps < 1e5 => format!("{ulps:.0}"),
        Some(ulps) => format!("{ulps:.1e}"),
    }
}

impl fmt::Display for AuditVerdict {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Passed => "passed",
            Self::Failed => "failed",
            Self::Inconclusive => "inconclusive",
        })
    }
}

impl fmt::Display for Source {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Drawn(family) => family.fmt(formatter),
            Self::Climbed => formatter.pad("climbed"),
            Self::Shrunk => formatter.pad("shrunk"),
            Self::Given => formatter.pad("given"),
        }
    }
}

impl fmt::Display for GradedCase {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(fault) = self.fault {
            writeln!(formatter, "{fault}{}:", if self.grade == Grade::Stable { ", but stable" } else { "" })?;
        }
        writeln!(formatter, "  case    {}", json::case_line(&self.case))?;
        writeln!(formatter, "  answer  {}", json::text(&self.answer))?;
        writeln!(formatter, "  exact   {}", json::text(&self.exact))?;
        write!(formatter, "  error   {} ULP", format_ulps(Some(self.ulps)))?;
        if self.sensitivity.is_some() {
            write!(
                formatter,
                "; a one-ULP change of one input causes up to {}",
                format_ulps(self.sensitivity)
            )?;
        }
        Ok(())
    }
}

impl fmt::Display for AuditReport {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.cases() > 0 {
            writeln!(formatter, "inputs     cases  median ULP  worst ULP  sensitivity  grade     faults")?;
            for group in self.tried() {
                let [median, worst, sensitivity] =
                    [group.median_ulps(), group.worst_ulps(), group.sensitivity()].map(format_ulps);
                let (source, cases, faults) = (group.source, group.errors.len(), group.describe_faults());
                let grade = group.grade().map_or("-".to_owned(), |grade| grade.to_string());
                let row = format!(
                    "{source:<8} {cases:>7} {median:>11} {worst:>10} {sensitivity:>12}  {grade:<8}  {faults}"
                );
                writeln!(formatter, "{}", row.trim_end())?;
            }
            writeln!(formatter)?;
        }
        self.failures.iter().try_for_each(|failure| writeln!(formatter, "{failure}\n"))?;
        formatter.write_str(&self.summary())
    }
}
