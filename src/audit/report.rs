//! What an audit found, as data, as text and as JSON.

use std::collections::BTreeMap;
use std::fmt;

use serde_json::{Value as Json, json};

use super::{Case, Dtype, Family, Fault, Value, json_float};
use crate::geometry::{Budget, Scale};

/// The result of an audit. It prints as a table, followed by an example of each fault.
#[derive(Clone, Debug, PartialEq)]
#[must_use = "an audit checks nothing until its verdict is looked at: see `Report::assert_passed`"]
#[non_exhaustive]
pub struct Report {
    /// The format of the inputs, the answers and the ULP.
    pub dtype: Dtype,
    /// The largest error that passes.
    pub budget: Budget,
    /// The graded cases, by where they came from.
    pub groups: Vec<Group>,
    /// An example of each fault that occurred, the worst first; shrunk unless the cases were given.
    pub failures: Vec<Finding>,
    /// The cases that the kernel declined.
    pub declined: usize,
    /// The cases that did not meet the assumptions.
    pub excluded: usize,
    /// The cases whose exact value is undefined or beyond the precision cap. They count for nothing.
    pub unresolved: usize,
}

/// Whether a kernel met its budget.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// Every graded answer is certainly within the contract.
    Passed,
    /// An answer certainly breaks it.
    Failed,
    /// No case was graded.
    Inconclusive,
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

/// The graded cases from one source; there is at least one.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Group {
    /// The source.
    pub source: Source,
    /// The error of each case in ULP, the least first.
    pub errors: Vec<f64>,
    /// The number of cases with each fault.
    pub faults: BTreeMap<Fault, usize>,
    /// The worst case: the one with the largest error, among those with a fault if there are any.
    pub worst: Finding,
}

/// One graded case.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Finding {
    /// The input.
    pub case: Case,
    /// What the kernel gave.
    pub answer: Value,
    /// The exact value, to the nearest `f64`.
    pub exact: Value,
    /// The error in ULP, which is infinite for a NaN or a wrong infinity.
    pub ulps: f64,
    /// How the answer breaks the contract, if it does.
    pub fault: Option<Fault>,
    /// The most ULP by which the exact value moves when one input moves by one ULP. An error below this is
    /// no worse than the rounding of the inputs.
    pub sensitivity: Option<f64>,
}

impl Group {
    /// The median error in ULP.
    pub fn median_ulps(&self) -> f64 {
        self.errors.get(self.errors.len() / 2).copied().unwrap_or_default()
    }

    /// The largest error in ULP.
    pub fn worst_ulps(&self) -> f64 {
        self.errors.last().copied().unwrap_or_default()
    }

    /// The counts of the faults, in words.
    pub fn describe_faults(&self) -> String {
        self.faults
            .iter()
            .rev()
            .map(|(fault, count)| format!("{count} {fault}"))
            .collect::<Vec<_>>()
            .join(", ")
    }
}

impl Report {
    /// The verdict.
    pub fn verdict(&self) -> Verdict {
        match (self.failures.is_empty(), self.groups.is_empty()) {
            (false, _) => Verdict::Failed,
            (true, true) => Verdict::Inconclusive,
            (true, false) => Verdict::Passed,
        }
    }

    /// Ends a test with the whole report unless the kernel passed.
    ///
    /// # Panics
    /// If the audit failed or is inconclusive.
    #[track_caller]
    pub fn assert_passed(&self) {
        assert!(self.verdict() == Verdict::Passed, "\n{self}");
    }

    /// The number of graded cases.
    pub fn cases(&self) -> usize {
        self.groups.iter().map(|group| group.errors.len()).sum()
    }

    /// The largest error in ULP, if any case was graded.
    pub fn worst_ulps(&self) -> Option<f64> {
        self.groups.iter().map(Group::worst_ulps).reduce(f64::max)
    }

    /// The worst failure or, if there is none, the case with the largest error.
    pub fn worst(&self) -> Option<&Finding> {
        let largest =
            || self.groups.iter().map(|group| &group.worst).max_by(|a, b| a.ulps.total_cmp(&b.ulps));
        self.failures.first().or_else(largest)
    }

    /// The verdict in a sentence or two.
    pub fn summary(&self) -> String {
        let scale = if self.budget.scale == Scale::Largest { " of the largest magnitude" } else { "" };
        let budget = format!("the budget is {} {} ULP{scale}", self.budget.ulps, self.dtype);
        let (cases, worst) = (self.cases(), format_ulps(self.worst_ulps()));
        let failed: usize = self.groups.iter().flat_map(|group| group.faults.values()).sum();
        let mut summary = match self.verdict() {
            Verdict::Passed => format!("passed: the worst error in {cases} cases is {worst} ULP; {budget}"),
            Verdict::Failed => format!("failed: {failed} of {cases} cases, by up to {worst} ULP; {budget}"),
            Verdict::Inconclusive => "inconclusive: no case was graded".to_owned(),
        };
        for (count, reason) in [
            (self.declined, "declined"),
            (self.excluded, "outside the assumptions"),
            (self.unresolved, "without a certified exact value"),
        ] {
            if count > 0 {
                summary += &format!("\nnot graded: {count} {reason}");
            }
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

impl fmt::Display for Verdict {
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

impl fmt::Display for Finding {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(formatter, "  case    {}", Json::from(&self.case))?;
        writeln!(formatter, "  answer  {}", Json::from(&self.answer))?;
        writeln!(formatter, "  exact   {}", Json::from(&self.exact))?;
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

impl fmt::Display for Report {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.groups.is_empty() {
            writeln!(formatter, "inputs     cases  median ULP  worst ULP  sensitivity  faults")?;
            for group in &self.groups {
                let [median, worst, sensitivity] =
                    [Some(group.median_ulps()), Some(group.worst_ulps()), group.worst.sensitivity]
                        .map(format_ulps);
                let (source, cases, faults) = (group.source, group.errors.len(), group.describe_faults());
                let row =
                    format!("{source:<8} {cases:>7} {median:>11} {worst:>10} {sensitivity:>12}  {faults}");
                writeln!(formatter, "{}", row.trim_end())?;
            }
            writeln!(formatter)?;
        }
        for failure in &self.failures {
            if let Some(fault) = failure.fault {
                writeln!(formatter, "{fault}:\n{failure}\n")?;
            }
        }
        formatter.write_str(&self.summary())
    }
}

impl From<&Finding> for Json {
    fn from(finding: &Finding) -> Self {
        json!({
            "case": Self::from(&finding.case),
            "answer": Self::from(&finding.answer),
            "exact": Self::from(&finding.exact),
            "ulp": json_float(finding.ulps),
            "sensitivity": finding.sensitivity.map(json_float),
            "fault": finding.fault.map(|fault| fault.to_string()),
        })
    }
}

impl From<&Group> for Json {
    fn from(group: &Group) -> Self {
        json!({
            "name": group.source.to_string(),
            "cases": group.errors.len(),
            "median_ulp": json_float(group.median_ulps()),
            "worst_ulp": json_float(group.worst_ulps()),
            "sensitivity": group.worst.sensitivity.map(json_float),
            "faults": group.faults.iter().map(|(fault, &count)| (fault.to_string(), count)).collect::<Self>(),
        })
    }
}

impl From<&Report> for Json {
    fn from(report: &Report) -> Self {
        json!({
            "passed": report.verdict() == Verdict::Passed,
            "verdict": report.verdict().to_string(),
            "cases": report.cases(),
            "declined": report.declined,
            "excluded": report.excluded,
            "unresolved": report.unresolved,
            "dtype": report.dtype.to_string(),
            "max_ulp": json_float(report.budget.ulps),
            "worst_ulp": report.worst_ulps().map(json_float),
            "worst_case": report.worst().map(|finding| Self::from(&finding.case)),
            "failures": report.failures.iter().map(Self::from).collect::<Self>(),
            "families": report.groups.iter().map(Self::from).collect::<Self>(),
        })
    }
}
