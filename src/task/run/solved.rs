//! The result of a run that is not private.

use std::fmt;

use serde::{Serialize, Serializer};

use super::model::Description;
use super::{Ending, RunRequest, Weights};
use crate::certify::{Certificate, Ruling};
use crate::data::Scaling;
use crate::geometry::Setting;
use crate::solver::{Solution, TracePoint};
use crate::task::terminal::printable;

/// A run that has ended. It serialises to the object of `--json`, and displays as the command's text.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Solved {
    /// The model's name.
    pub model: String,
    /// The setting, as flags take it.
    pub setting: String,
    /// The objective, the steps and why they ended.
    #[serde(flatten)]
    pub ending: Ending,
    /// What was checked.
    pub certified: Certified,
    /// What the reader left out or changed.
    pub notes: Vec<String>,
    /// How `scale` changed the columns.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scaling: Option<Scaling>,
    /// The solution.
    #[serde(flatten)]
    pub weights: Weights,
    /// The path of the run, if the request has `trace` or `report`.
    #[serde(skip)]
    pub trace: Vec<TracePoint>,
    /// What the data is called, and its size.
    #[serde(skip)]
    pub(super) data: Option<String>,
    #[serde(skip)]
    pub(super) size: String,
}

/// The certificate of a run, or why it has none.
#[derive(Clone, Debug)]
pub enum Certified {
    /// The request has no `certify`.
    NotAsked,
    /// The run was ended first.
    Interrupted,
    /// The checks were made, whatever their outcome.
    Checked(Certificate),
}

impl Certified {
    /// The certificate, or why there is none.
    pub fn certificate(&self) -> Result<&Certificate, &'static str> {
        match self {
            Self::NotAsked => Err("--certify N checks N steps and the result"),
            Self::Interrupted => Err("the run was interrupted"),
            Self::Checked(certificate) => Ok(certificate),
        }
    }
}

impl Serialize for Certified {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Default, Serialize)]
        struct Nothing {
            steps: usize,
            held: usize,
            outcome: (),
        }
        match self.certificate() {
            Ok(certificate) => certificate.serialize(serializer),
            Err(_) => Nothing::default().serialize(serializer),
        }
    }
}

impl Solved {
    /// `x` is the solution by the description's coordinates.
    pub(super) fn new(
        Description { model, data, size, notes, scaling, coordinates, is_policy }: Description,
        setting: &Setting,
        request: &RunRequest,
        solution: &Solution,
        x: Vec<f64>,
    ) -> Self {
        Self {
            model,
            setting: request.flags_of(setting),
            ending: Ending::new(solution, request),
            certified: Certified::NotAsked,
            notes,
            scaling,
            weights: Weights { names: coordinates, x, is_policy },
            trace: solution.trace.clone(),
            data,
            size,
        }
    }

    /// Failed if a certificate failed; undecided if the run stopped short or a check was not settled; else held.
    pub fn outcome(&self) -> Ruling {
        let checks = match &self.certified {
            Certified::NotAsked => Ruling::Held,
            Certified::Interrupted => Ruling::Undecided,
            Certified::Checked(certificate) => certificate.outcome(),
        };
        checks.max(if self.ending.stop.is_short() { Ruling::Undecided } else { Ruling::Held })
    }
}

impl fmt::Display for Solved {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let data = self.data.as_ref().map(|name| format!(" on {}", printable(name))).unwrap_or_default();
        writeln!(out, "model      {}{data}: {}", self.model, self.size)?;
        for note in &self.notes {
            writeln!(out, "note       {note}")?;
        }
        writeln!(out, "setting    {}", printable(&self.setting))?;
        write!(out, "{}{}", self.ending, self.weights)?;
        match self.certified.certificate() {
            Ok(certificate) => writeln!(out, "{certificate}"),
            Err(reason) => writeln!(out, "certified  nothing: {reason}"),
        }
    }
}
