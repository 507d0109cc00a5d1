//! The result of a run, as the page of `--report`.

use std::path::Path;

use super::Solved;
use super::weights::{Highlights, Weights};
use crate::certify::{Certificate, Ruling};
use crate::solver::TracePoint;
use crate::task::report::{Axis, Block, Cell, Chart, Page, Section, Series, Stroke, Table, Tone, rounded};

impl Solved {
    /// The page of `--report`. It has charts if the request has `trace` or `report`.
    pub fn page(&self) -> Page {
        let (ending, certificate) = (&self.ending, self.certified.certificate());
        let gap = certificate.ok().and_then(Certificate::gap_text);
        let figures = [
            Some(("Objective Φ", rounded(ending.objective, 12))),
            gap.map(|gap| ("Above the optimum by at most", gap)),
            Some(("bfbe at ρ = 3ℓ", rounded(ending.bfbe, 3))),
            Some(("Smoothness ℓ", rounded(ending.ell, 4))),
            Some(("Steps", ending.steps.to_string())),
        ];
        let sections = [
            self.trace.last().map(|last| convergence(&self.trace, last.step)),
            Some(certificates(certificate)),
            Some(entries(&self.weights)),
            self.notes
                .first()
                .map(|_| Section::new("Notes on the data", self.notes.iter().cloned().map(Block::Text))),
        ];
        let file = self.data.as_ref().and_then(|name| Path::new(name).file_name());
        Page {
            title: file.map_or(self.model.clone(), |file| format!("{} on {}", self.model, file.display())),
            subtitle: format!("{} · {} · {}", self.size, ending.method, self.setting),
            verdicts: vec![ending.badge(), badge(certificate.ok())],
            figures: figures.into_iter().flatten().map(|(label, value)| (label.to_owned(), value)).collect(),
            sections: sections.into_iter().flatten().collect(),
        }
    }
}

fn badge(certificate: Option<&Certificate>) -> Cell {
    certificate.map_or(Cell::Badge(Tone::Plain, "not certified".into()), |certificate| {
        let (outcome, held, steps) = (certificate.outcome(), certificate.held, certificate.steps);
        Cell::Badge(tone(outcome), format!("certificate {outcome} · {held} of {steps} checked steps"))
    })
}

fn tone(outcome: Ruling) -> Tone {
    match outcome {
        Ruling::Held => Tone::Good,
        Ruling::Undecided => Tone::Doubtful,
        Ruling::Failed => Tone::Bad,
    }
}

fn convergence(trace: &[TracePoint], length: u64) -> Section {
    // A long run does most of its work early, which only a logarithmic axis shows.
    let (steps, first) =
        if length > 200 { (Axis::Log("step t + 1"), 1.0) } else { (Axis::Linear("step t"), 0.0) };
    let series = |name: &str, stroke, value: fn(&TracePoint) -> Option<f64>| Series {
        name: name.to_owned(),
        stroke,
        points: trace.iter().filter_map(|point| Some((point.step as f64 + first, value(point)?))).collect(),
    };
    let objective = vec![series("Φ(xₜ)", Stroke::Solid, |point| Some(point.objective))];
    let measures = vec![
        series("bfbe", Stroke::Solid, |point| Some(point.envelope)),
        series("bgm", Stroke::Dashed, |point| Some(point.gradient_mapping)),
        series("Theorem 1's bound", Stroke::Dashed, |point| point.bound),
    ];
    let charts = vec![
        Chart::new("Objective", steps, Axis::Linear("Φ"), objective),
        Chart::new("Stationarity", steps, Axis::Log("measure at ρ = 3ℓ"), measures),
    ];
    let bound = if trace.iter().any(|point| point.bound.is_some()) {
        "Theorem 1 bounds the mean of the expected bfbe up to step t, weighted by the step sizes; one value may exceed it."
    } else {
        "Theorem 1's bound is not drawn: it needs steps of at most 1/(2ℓ), and known bounds on the objective and the noise."
    };
    Section::new("Convergence", [Block::Charts(charts), Block::Text(bound.to_owned())])
}

fn certificates(certificate: Result<&Certificate, &str>) -> Section {
    let block = match certificate {
        Err(reason) => Block::Text(format!("Nothing was certified: {reason}.")),
        Ok(certificate) => {
            let rows = certificate.statements().iter().map(|statement| {
                vec![
                    Cell::Badge(tone(statement.outcome), statement.outcome.to_string()),
                    Cell::Text(statement.text.clone()),
                ]
            });
            Block::Table(Table::new(["outcome", "statement"], rows))
        }
    };
    Section::new("Certificates", [block])
}

fn entries(weights: &Weights) -> Section {
    let Highlights { description, first, count } = weights.highlights(Table::MAX_ROWS);
    let largest = first.iter().fold(f64::MIN_POSITIVE, |largest, &entry| weights.x[entry].abs().max(largest));
    // The table asks for its first rows only, and counts the others.
    let rows = (0..count).map(|rank| {
        let value = weights.x[first[rank]];
        let bar = Cell::Bar(if value < 0.0 { Tone::Doubtful } else { Tone::Plain }, value.abs() / largest);
        let name = weights.names.name(first[rank]).map(|part| Cell::Text(part.into_owned()));
        name.chain([Cell::Number(rounded(value, 6)), bar]).collect()
    });
    let table = Table::new(weights.names.headings().chain(["size"]), rows);
    Section::new(&format!("Solution: {description}"), [Block::Table(table)])
}
