//! The result of a run, as the page of `--report`.

use mirrorcheck::certify::{Certificate, Outcome};
use mirrorcheck::solver::{Stop, TracePoint};

use super::{Run, files};
use crate::cli::Result;
use mirrorcheck::task::report::{
    Axis, Block, Cell, Chart, Page, Section, Series, Stroke, Table, Tone, rounded,
};

pub fn of(run: &Run) -> Result<Page> {
    let (task, solution) = (&run.task, &run.solution);
    let gap = run.certificate.as_ref().and_then(Certificate::gap_text);
    let figures = [
        Some(("Objective Φ", rounded(solution.objective, 12))),
        gap.map(|gap| ("Above the optimum by at most", gap)),
        Some(("bfbe at ρ = 3ℓ", rounded(solution.envelope, 3))),
        Some(("Smoothness ℓ", rounded(solution.ell, 4))),
        Some(("Steps", solution.steps.to_string())),
    ];
    let file = files::name(run.args.data.file_name().unwrap_or_default().as_ref());
    let notes = run.notes();
    let notes =
        (!notes.is_empty()).then(|| Section::new("Notes on the data", notes.into_iter().map(Block::Text)));
    let sections = [convergence(run)?, certificates(run), entries(run)];
    Ok(Page {
        title: format!("{} on {file}", run.args.model),
        subtitle: format!("{} · {} · {}", task.input.size, run.method(), run.setting()),
        verdicts: verdicts(run),
        figures: figures.into_iter().flatten().map(|(label, value)| (label.to_owned(), value)).collect(),
        sections: sections.into_iter().chain(notes).collect(),
    })
}

fn verdicts(run: &Run) -> Vec<Cell> {
    let stop = run.solution.stop;
    let stop_tone = match stop {
        Stop::Converged => Tone::Good,
        Stop::Finished => Tone::Plain,
        _ => Tone::Doubtful,
    };
    let certified =
        run.certificate.as_ref().map_or(Cell::Badge(Tone::Plain, "not certified".into()), |certificate| {
            let (outcome, held, steps) = (certificate.outcome(), certificate.held, certificate.steps);
            Cell::Badge(tone(outcome), format!("certificate {outcome} · {held} of {steps} checked steps"))
        });
    vec![Cell::Badge(stop_tone, stop.to_string()), certified]
}

fn tone(outcome: Outcome) -> Tone {
    match outcome {
        Outcome::Held => Tone::Good,
        Outcome::Undecided => Tone::Doubtful,
        Outcome::Failed => Tone::Bad,
    }
}

fn convergence(run: &Run) -> Result<Section> {
    let trace = &run.solution.trace;
    // A long run does most of its work early, which only a logarithmic axis shows.
    let (steps, first) =
        if run.solution.steps > 200 { (Axis::Log("step t + 1"), 1.0) } else { (Axis::Linear("step t"), 0.0) };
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
    Ok(Section::new("Convergence", [Block::Charts(charts), Block::Text(bound.to_owned())]))
}

fn certificates(run: &Run) -> Section {
    let block = match &run.certificate {
        None => Block::Text(format!("Nothing was certified: {}.", run.why_uncertified())),
        Some(certificate) => {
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

fn entries(run: &Run) -> Section {
    let (coordinates, (description, order)) = (&run.task.coordinates, run.task.highlights(&run.values));
    let largest = run.values.iter().fold(f64::MIN_POSITIVE, |largest, value| value.abs().max(largest));
    let rows = order.iter().map(|&coordinate| {
        let value = run.values[coordinate];
        let bar = Cell::Bar(if value < 0.0 { Tone::Doubtful } else { Tone::Plain }, value.abs() / largest);
        let name = coordinates.name(coordinate).map(|part| Cell::Text(part.to_owned()));
        name.chain([Cell::Number(rounded(value, 6)), bar]).collect()
    });
    let table = Table::new(coordinates.headings().chain(["size"]), rows);
    Section::new(&format!("Solution: {description}"), [Block::Table(table)])
}
