//! The page that `audit --report` writes.

use mirrorcheck::audit::{Finding, Group, Report, Verdict, format_ulps};
use mirrorcheck::geometry::Setting;

use super::Args;
use mirrorcheck::task::report::{Axis, Block, Cell, Chart, Page, Section, Series, Stroke, Table, Tone};

/// Errors are drawn between these: the least is as good as none, and at the most no digit of an `f64` is right.
const DRAWN_ULPS: (f64, f64) = (1e-2, 1e16);

pub fn page(args: &Args, setting: &Setting, report: &Report, replay: Option<String>) -> Page {
    let tone = match report.verdict() {
        Verdict::Passed => Tone::Good,
        Verdict::Failed => Tone::Bad,
        Verdict::Inconclusive => Tone::Doubtful,
    };
    let mut sections =
        vec![Section::new("Verdict", report.summary().lines().map(|line| Block::Text(line.to_owned())))];
    if !report.groups.is_empty() {
        let legend = "The sensitivity is the most that the exact value of a family's worst case moves when one \
                      input moves by one ULP. An error far above it is a bug; one below it is no worse than \
                      the rounding of the inputs.";
        let headings = ["Inputs", "Cases", "Median ULP", "Worst ULP", "", "Sensitivity", "Faults"];
        let table = Table::new(headings, report.groups.iter().map(row));
        sections
            .push(Section::new("Errors by family", [Block::Table(table), Block::Text(legend.to_owned())]));
        sections.push(Section::new("All errors", [Block::Charts(vec![distribution(report)])]));
    }
    if !report.failures.is_empty() {
        let example = |failure: &Finding| {
            let fault = failure.fault.map(|fault| fault.to_string()).unwrap_or_default();
            Block::Code(format!("{fault}:\n{failure}"))
        };
        sections.push(Section::new("An example of each fault", report.failures.iter().map(example)));
    }
    sections.extend(
        replay.map(|command| Section::new("The exact value of the worst case", [Block::Code(command)])),
    );
    let command: Vec<_> = args.command.iter().map(|word| word.to_string_lossy()).collect();
    let assumptions: String = args.assume.iter().map(|condition| format!(", assuming {condition}")).collect();
    let figures = [
        ("Cases graded", report.cases().to_string()),
        ("Worst error, ULP", format_ulps(report.worst_ulps())),
        ("Budget, ULP", report.budget.ulps.to_string()),
        ("Format", report.dtype.to_string()),
    ];
    Page {
        title: format!("Audit of {}", args.expr),
        subtitle: format!("{} with {setting}{assumptions}", command.join(" ")),
        verdicts: vec![Cell::Badge(tone, report.verdict().to_string())],
        figures: figures.map(|(label, value)| (label.to_owned(), value)).into(),
        sections,
    }
}

fn row(group: &Group) -> Vec<Cell> {
    let (least, most) = DRAWN_ULPS;
    let share = (group.worst_ulps().clamp(least, most) / least).log(most / least);
    vec![
        Cell::Text(group.source.to_string()),
        Cell::Number(group.errors.len().to_string()),
        Cell::Number(format_ulps(Some(group.median_ulps()))),
        Cell::Number(format_ulps(Some(group.worst_ulps()))),
        Cell::Bar(if group.faults.is_empty() { Tone::Good } else { Tone::Bad }, share),
        Cell::Number(format_ulps(group.worst.sensitivity)),
        Cell::Text(group.describe_faults()),
    ]
}

fn distribution(report: &Report) -> Chart {
    let drawn = |ulps: f64| ulps.clamp(DRAWN_ULPS.0, DRAWN_ULPS.1);
    let mut errors: Vec<f64> =
        report.groups.iter().flat_map(|group| group.errors.iter().copied().map(drawn)).collect();
    errors.sort_by(f64::total_cmp);
    let percent = |rank: usize| 100.0 * (rank + 1) as f64 / errors.len() as f64;
    let points = errors.iter().enumerate().map(|(rank, &error)| (percent(rank), error)).collect();
    let budget = [0.0, 100.0].map(|percent| (percent, drawn(report.budget.ulps))).into();
    let series = vec![
        Series { name: "error".to_owned(), stroke: Stroke::Solid, points },
        Series { name: "budget".to_owned(), stroke: Stroke::Dashed, points: budget },
    ];
    Chart::new(
        "Errors in rising order, clipped at 0.01 and 1e16",
        Axis::Linear("% of cases"),
        Axis::Log("ULP"),
        series,
    )
}
