//! The JSON of cases, answers and reports.

use std::collections::BTreeMap;

use serde::{Serialize, Serializer};

use super::{AuditReport, AuditVerdict, Case, Defect, Dtype, Grade, GradedCase, Group, Ungraded, Value};
use crate::claim::Datum;

/// A float literal, or a string where JSON has no number.
pub(super) struct Number(pub f64);

impl Serialize for Number {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if self.0.is_finite() {
            serializer.serialize_f64(self.0)
        } else {
            serializer.serialize_str(&self.0.to_string().to_lowercase())
        }
    }
}

/// A scalar, or a list.
pub(super) fn shaped<T: Serialize, S: Serializer>(
    value: &Value<T>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    match value {
        Value::Scalar(entry) => entry.serialize(serializer),
        Value::Vector(entries) => entries.serialize(serializer),
    }
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        shaped(&self.map(|&entry| Number(entry)), serializer)
    }
}

impl Serialize for Value<String> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        shaped(self, serializer)
    }
}

/// A case or one of its values as a kernel gets it, in float literals.
pub(crate) struct Floats<'a, T>(pub &'a T);

impl Serialize for Floats<'_, Case> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.entries().map(|(name, datum)| (name, Floats(datum))))
    }
}

impl Serialize for Floats<'_, Datum> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Datum::Number(value) => Number(value.nearest()).serialize(serializer),
            Datum::List(items) => serializer.collect_seq(items.iter().map(Floats)),
        }
    }
}

/// The line that an audited command reads for a case: a JSON object of float literals.
pub fn case_line(case: &Case) -> String {
    text(&Floats(case))
}

/// The compact JSON of a value that has string keys, and so cannot fail.
pub(crate) fn text(value: &impl Serialize) -> String {
    serde_json::to_string(value).unwrap_or_default()
}

#[derive(Serialize)]
struct ReportJson<'a> {
    passed: bool,
    verdict: AuditVerdict,
    grade: Option<Grade>,
    accept: Grade,
    cases: usize,
    #[serde(flatten)]
    ungraded: Ungraded,
    dtype: Dtype,
    max_ulp: Number,
    worst_ulp: Option<Number>,
    worst_case: Option<Floats<'a, Case>>,
    failures: Vec<FindingJson<'a>>,
    families: Vec<GroupJson>,
}

#[derive(Serialize)]
struct GroupJson {
    name: String,
    verdict: AuditVerdict,
    grade: Option<Grade>,
    cases: usize,
    #[serde(flatten)]
    ungraded: Ungraded,
    median_ulp: Option<Number>,
    worst_ulp: Option<Number>,
    sensitivity: Option<Number>,
    faults: BTreeMap<String, usize>,
}

#[derive(Serialize)]
struct FindingJson<'a> {
    case: Floats<'a, Case>,
    answer: &'a Value,
    exact: &'a Value,
    ulp: Number,
    sensitivity: Option<Number>,
    fault: Option<String>,
    grade: Grade,
}

impl Serialize for AuditReport {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let json = ReportJson {
            passed: self.verdict() == AuditVerdict::Passed,
            verdict: self.verdict(),
            grade: self.grade(),
            accept: self.accept,
            cases: self.cases(),
            ungraded: self.ungraded(),
            dtype: self.dtype,
            max_ulp: Number(self.budget.ulps),
            worst_ulp: self.worst_ulps().map(Number),
            worst_case: self.worst().map(|finding| Floats(&finding.case)),
            failures: self.failures.iter().map(finding).collect(),
            families: self.tried().map(group).collect(),
        };
        json.serialize(serializer)
    }
}

fn group(group: &Group) -> GroupJson {
    GroupJson {
        name: group.source.to_string(),
        verdict: group.verdict(),
        grade: group.grade(),
        cases: group.errors.len(),
        ungraded: group.ungraded,
        median_ulp: group.median_ulps().map(Number),
        worst_ulp: group.worst_ulps().map(Number),
        sensitivity: group.sensitivity().map(Number),
        faults: group.faults.iter().map(|(fault, &count)| (fault.to_string(), count)).collect(),
    }
}

fn finding(finding: &GradedCase) -> FindingJson<'_> {
    FindingJson {
        case: Floats(&finding.case),
        answer: &finding.answer,
        exact: &finding.exact,
        ulp: Number(finding.ulps),
        sensitivity: finding.sensitivity.map(Number),
        fault: finding.fault.as_ref().map(Defect::to_string),
        grade: finding.grade,
    }
}
