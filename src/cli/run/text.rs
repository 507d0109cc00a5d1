//! The result of a run, for a person.

use std::io::{self, Write};

use mirrorcheck::data::Coordinates;
use mirrorcheck::solver::Stop;

use super::{Run, files};
use mirrorcheck::task::report::rounded;

/// The most entries of the solution that are printed.
const ENTRIES: usize = 20;

pub fn write(run: &Run, out: &mut dyn Write) -> io::Result<()> {
    let (task, solution) = (&run.task, &run.solution);
    writeln!(out, "model      {} on {}: {}", run.args.model, files::name(&run.args.data), task.input.size)?;
    for note in run.notes() {
        writeln!(out, "note       {note}")?;
    }
    writeln!(out, "setting    {}", run.setting())?;
    writeln!(out, "steps      {} ({})", solution.steps, run.method())?;
    let caveat = if solution.stop == Stop::Finished { "; it may not have converged" } else { "" };
    writeln!(out, "status     {}{caveat}", solution.stop)?;
    writeln!(out, "objective  {:?}", solution.objective)?;
    writeln!(out, "bfbe       {} (at rho = 3 ell)", rounded(solution.envelope, 3))?;
    writeln!(out, "ell        {}", rounded(solution.ell, 6))?;
    write_solution(&task.coordinates, &run.values, task.highlights(&run.values), out)?;
    match &run.certificate {
        Some(certificate) => writeln!(out, "{certificate}"),
        None => writeln!(out, "certified  nothing: {}", run.why_uncertified()),
    }
}

pub fn write_solution(
    coordinates: &Coordinates,
    values: &[f64],
    (description, order): (&str, Vec<usize>),
    out: &mut dyn Write,
) -> io::Result<()> {
    writeln!(out, "solution   {description}")?;
    let name = |&coordinate: &usize| {
        // A name from a file must not steer the terminal.
        coordinates.name(coordinate).collect::<Vec<_>>().join("  ").replace(char::is_control, " ")
    };
    let names: Vec<String> = order.iter().take(ENTRIES).map(name).collect();
    let width = names.iter().map(|name| name.chars().count()).max().unwrap_or(0).min(40);
    for (name, &coordinate) in names.iter().zip(&order) {
        let value = values[coordinate];
        writeln!(
            out,
            "  {name:width$}  {}{}",
            if value.is_sign_negative() { "" } else { " " },
            rounded(value, 6)
        )?;
    }
    match order.len() - names.len() {
        0 => Ok(()),
        more => writeln!(out, "  and {more} more; --out and --json give them all"),
    }
}
