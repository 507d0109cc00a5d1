//! The result of a run, as one line of JSON.

use std::io::{self, Write};

use mirrorcheck::audit::json_float;
use mirrorcheck::data::Coordinates;
use mirrorcheck::solver::Stop;
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::Run;

/// The vectors are written straight from their memory, since they may have millions of entries.
#[derive(Serialize)]
struct Line<'a> {
    model: String,
    setting: String,
    objective: f64,
    bfbe: Value,
    ell: f64,
    steps: u64,
    converged: bool,
    status: String,
    step: String,
    leaps: u64,
    fallbacks: u64,
    certified: Value,
    notes: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    scaling: Option<Scaling<'a>>,
    #[serde(serialize_with = "names")]
    names: &'a Coordinates,
    x: &'a [f64],
}

#[derive(Serialize)]
struct Scaling<'a> {
    shift: &'a [f64],
    divisor: &'a [f64],
}

pub fn write(run: &Run, out: &mut dyn Write) -> io::Result<()> {
    let (task, solution) = (&run.task, &run.solution);
    let line = Line {
        model: run.args.model.to_string(),
        setting: run.setting(),
        objective: solution.objective,
        bfbe: json_float(solution.envelope),
        ell: solution.ell,
        steps: solution.steps,
        converged: solution.stop == Stop::Converged,
        status: solution.stop.to_string(),
        step: solution.schedule.map_or("backtracking".to_owned(), |schedule| schedule.to_string()),
        leaps: solution.leaps,
        fallbacks: solution.fallbacks,
        certified: certified(run),
        notes: run.notes(),
        scaling: task.input.scaling.as_ref().map(|s| Scaling { shift: &s.shift, divisor: &s.divisor }),
        names: &task.coordinates,
        x: &run.values,
    };
    serde_json::to_writer(&mut *out, &line)?;
    writeln!(out)
}

fn certified(run: &Run) -> Value {
    let Some(certificate) = &run.certificate else {
        return json!({ "steps": 0, "held": 0, "outcome": null });
    };
    let enclosure = |ends: Option<(f64, f64)>| ends.map(|(low, high)| [json_float(low), json_float(high)]);
    let statements = certificate.statements().iter();
    json!({
        "steps": certificate.steps,
        "held": certificate.held,
        "outcome": certificate.outcome().to_string(),
        "objective": enclosure(certificate.objective),
        "bfbe": enclosure(certificate.envelope),
        "gap": certificate.gap.map(json_float),
        "statements": statements.map(|s| json!({ "text": s.text, "outcome": s.outcome.to_string() })).collect::<Value>(),
    })
}

/// A string for each coordinate, or a list of strings where its name has several parts.
fn names<S: Serializer>(coordinates: &Coordinates, serializer: S) -> Result<S::Ok, S::Error> {
    let all = 0..coordinates.count();
    if coordinates.headings().count() == 2 {
        serializer.collect_seq(all.flat_map(|coordinate| coordinates.name(coordinate)))
    } else {
        serializer.collect_seq(all.map(|coordinate| coordinates.name(coordinate).collect::<Vec<_>>()))
    }
}
