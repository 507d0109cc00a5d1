//! The page that `audit --report` writes.

use super::Audited;
use crate::audit::{AuditReport, AuditVerdict, GradedCase, Group, format_ulps};
use crate::task::report::{Axis, Block, Cell, Chart, Page, Section, Series, Stroke, Table, Tone};

/// Errors are drawn between these: the least is as good as none, and at the most no digit of an `f64` is right.
const DRAWN_ULPS: (f64, f64) = (1e-2, 1e16);

impl Audited {
    /// The result as a page, whose `Display` is the HTML.
    pub fn page(&self) -> Page {
        let report = &self.report;
        let mut sections =
            vec![Section::new("Verdict", report.summary().lines().map(|line| Block::Text(line.to_owned())))];
        if report.cases() > 0 {
            let legend = "The sensitivity is the most that the exact value of a family's worst case moves when one \
                      input moves by one ULP. An error far above it is a bug; one below it is no worse than \
                      the rounding of the inputs.";
            let headings =
                ["Inputs", "Grade", "Cases", "Median ULP", "Worst ULP", "", "Sensitivity", "Faults"];
            let table = Table::new(headings, Vec::from_iter(report.tried()).into_iter().map(row));
            sections.push(Section::new(
                "Errors by family",
                [Block::Table(table), Block::Text(legend.to_owned())],
            ));
            sections.push(Section::new("All errors", [Block::Charts(vec![distribution(report)])]));
        }
        if !report.failures.is_empty() {
            let example = |failure: &GradedCase| Block::Code(failure.to_string());
            sections.push(Section::new("An example of each fault", report.failures.iter().map(example)));
        }
        sections.extend(
            self.replay
                .clone()
                .map(|command| Section::new("The exact value of the worst case", [Block::Code(command)])),
        );
        let figures = [
            ("Grade", report.grade().map_or("-".to_owned(), |grade| grade.to_string())),
            ("Cases graded", report.cases().to_string()),
            ("Worst error, ULP", format_ulps(report.worst_ulps())),
            ("Budget, ULP", report.budget.ulps.to_string()),
            ("Format", report.dtype.to_string()),
        ];
        Page {
            title: format!("Audit of {}", self.expression),
            subtitle: self.subtitle.clone(),
            verdicts: vec![Cell::Badge(tone(report.verdict()), report.verdict().to_string())],
            figures: figures.map(|(label, value)| (label.to_owned(), value)).into(),
            sections,
        }
    }
}

fn tone(verdict: AuditVerdict) -> Tone {
    match verdict {
        AuditVerdict::Passed => Tone::Good,
        AuditVerdict::Failed => Tone::Bad,
        AuditVerdict::Inconclusive => Tone::Doubtful,
    }
}

fn row(group: &Group) -> Vec<Cell> {
    let (least, most) = DRAWN_ULPS;
    let share = (group.worst_ulps().unwrap_or(least).clamp(least, most) / least).log(most / least);
    vec![
        Cell::Text(group.source.to_string()),
        Cell::Text(group.grade().map_or("-".to_owned(), |grade| grade.to_string())),
        Cell::Number(group.errors.len().to_string()),
        Cell::Number(format_ulps(group.median_ulps())),
        Cell::Number(format_ulps(group.worst_ulps())),
        Cell::Bar(tone(group.verdict()), share),
        Cell::Number(format_ulps(group.sensitivity())),
        Cell::Text(group.describe_faults()),
    ]
}

fn distribution(report: &AuditReport) -> Chart {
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
