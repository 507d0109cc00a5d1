//! `mirrorcheck check`.

use std::io::Write;
use std::path::Path;

use indicatif::{ProgressBar, ProgressStyle};
use mirrorcheck::claim::{self, Case, Claim, Objectives, Search, Spec, Verdict};
use mirrorcheck::geometry::{Reading, Selection};
use mirrorcheck::ledger::proof::Proof;
use mirrorcheck::ledger::{self, Check, Entry, Options, Row};
use rayon::prelude::*;

use super::options::Common;
use super::{Result, Status};

const EXAMPLES: &str = "\
Examples:
  mirrorcheck check
  mirrorcheck check lemma-1a --effort 10
  mirrorcheck check my-claims/
  mirrorcheck check --geometry entropy --claim 'D(x,y) >= 0.501*norm(x-y)^2'
  mirrorcheck check --claim 'Phi(next) <= Phi(x)' --let 'next = step(x,grad(x),eta)' --assume 'eta <= 1/ell'

Names: points x y z; vectors g h; positive reals rho eta s t; noise, sigma2, E(); d, ell, mu;
F grad r Phi omega grad_omega D step bfbe bgm prox moreau norm dual_norm dot sum min max abs sqrt exp log.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Entries of the ledger, claim files, or folders of them [default: the whole ledger]
    #[arg(value_name = "ID|FILE")]
    targets: Vec<String>,
    /// A claim of your own, such as 'D(x,y) >= norm(x-y)^2/2'
    #[arg(long, value_name = "A >= B", allow_hyphen_values = true)]
    claim: Option<String>,
    /// A condition that every case must meet
    #[arg(long, value_name = "COND", allow_hyphen_values = true)]
    assume: Vec<String>,
    /// Declare names, as in 'beta in [0, 1)', 'a(k) in positive' or 'N in 1..10'
    #[arg(long = "var", value_name = "NAME in SET")]
    vars: Vec<String>,
    /// Name a value or a function
    #[arg(long = "let", value_name = "NAME = EXPR")]
    bindings: Vec<String>,
    /// Fix a variable, or the objective's A, b, c or hinge; numbers are exact decimals
    #[arg(long, value_name = "NAME=JSON")]
    set: Vec<String>,
    /// The objectives F to search [default: hinged]
    #[arg(long, value_name = "FAMILY")]
    objective: Option<Objectives>,
    /// The work of each search, as a multiple of the default
    #[arg(long, value_name = "X", default_value = "1", value_parser = effort)]
    effort: f64,
    /// Run the long versions of the statistical checks
    #[arg(long)]
    long: bool,
}

fn effort(text: &str) -> std::result::Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|effort| (1e-3..=1e6).contains(effort))
        .ok_or("expected a number from 0.001 to 1e6")
}

enum Job {
    Own(Claim),
    Shipped(Claim),
    Check(&'static Check),
}

pub fn execute(args: &Args, common: &Common, out: &mut dyn Write) -> Result<Status> {
    let search = Search {
        selection: common.selection(),
        dim: common.dim,
        seed: common.seed.unwrap_or(0),
        effort: args.effort,
    };
    let jobs = args.jobs(&search)?;
    let progress = ProgressBar::new(jobs.len() as u64)
        .with_style(ProgressStyle::with_template("checking {pos}/{len} {bar:30} {elapsed}")?);
    progress.enable_steady_tick(std::time::Duration::from_millis(500));
    let run = |job: &Job| {
        let row = job.run(&search, args.long);
        progress.inc(1);
        row
    };
    let results: Vec<_> = jobs.par_iter().with_max_len(1).map(run).collect();
    progress.finish_and_clear();
    // Flags that narrow the whole ledger leave out the claims that they do not fit.
    let skips_misfits =
        args.is_whole_ledger() && is_narrowed(&search) && results.iter().any(|row| row.is_ok());
    let rows: Vec<Row> = results
        .into_iter()
        .filter(|row| row.is_ok() || !skips_misfits)
        .collect::<std::result::Result<_, _>>()?;
    if common.json {
        rows.iter().try_for_each(|row| writeln!(out, "{}", row.to_json()))?;
    } else if args.is_whole_ledger() {
        print_ledger(&rows, out)?;
    } else {
        write!(out, "{}", rows.iter().map(Row::to_string).collect::<Vec<_>>().join("\n"))?;
    }
    Ok(status(&rows))
}

impl Args {
    fn is_whole_ledger(&self) -> bool {
        self.targets.is_empty() && self.claim.is_none()
    }

    fn changes_claims(&self) -> bool {
        !(self.assume.is_empty()
            && self.bindings.is_empty()
            && self.set.is_empty()
            && self.objective.is_none())
    }

    /// Reads everything before anything runs, so that a mistake costs no wait.
    fn jobs(&self, search: &Search) -> Result<Vec<Job>> {
        search.selection.all(Reading::Exact)?;
        let is_narrowed = is_narrowed(search);
        if self.is_whole_ledger() {
            if self.changes_claims() {
                return Err("--assume, --let, --set and --objective need --claim, an ID or a file".into());
            }
            let applies = |entry: &&Entry| !is_narrowed || matches!(entry, Entry::File { .. });
            return ledger::ENTRIES.iter().filter(applies).map(|entry| self.shipped(entry)).collect();
        }
        let mut jobs = Vec::new();
        for target in &self.targets {
            let is_path =
                target.contains(['/', '\\']) || target.ends_with(".toml") || Path::new(target).exists();
            match Entry::find(target) {
                Ok(Entry::Check(_)) if is_narrowed || self.changes_claims() => {
                    return Err(format!("`{target}` chooses its own settings and values").into());
                }
                Ok(entry) => jobs.push(self.shipped(entry)?),
                Err(_) if is_path => {
                    for claim in Claim::load_all(target)? {
                        jobs.push(Job::Own(self.amend(claim.spec().clone())?));
                    }
                }
                Err(unknown) => return Err(unknown.into()),
            }
        }
        if let Some(claim) = &self.claim {
            jobs.push(Job::Own(self.amend(Spec {
                id: "claim".to_owned(),
                claim: claim.clone(),
                ..Spec::default()
            })?));
        }
        Ok(jobs)
    }

    fn shipped(&self, entry: &Entry) -> Result<Job> {
        Ok(match entry {
            Entry::File { id, .. } => Job::Shipped(self.amend(ledger::claim(id)?.spec().clone())?),
            Entry::Check(check) => Job::Check(check),
        })
    }

    fn amend(&self, mut spec: Spec) -> Result<Claim> {
        spec.vars.extend_from_slice(&self.vars);
        spec.bindings.extend_from_slice(&self.bindings);
        spec.assume.extend_from_slice(&self.assume);
        spec.set.extend(&Case::from_assignments(&self.set, Reading::Exact)?);
        spec.objective = self.objective.unwrap_or(spec.objective);
        Ok(Claim::new(spec)?)
    }
}

impl Job {
    fn run(&self, search: &Search, long: bool) -> std::result::Result<Row, claim::Error> {
        match self {
            Self::Own(claim) => Row::of_claim(claim, search),
            Self::Shipped(claim) => Row::of_shipped(claim, search),
            Self::Check(check) => Ok(Row::of_check(check, Options { seed: search.seed, long })),
        }
    }
}

/// Whether a flag fixes a part of the setting, or the dimension.
fn is_narrowed(search: &Search) -> bool {
    search.selection != Selection::default() || search.dim.is_some()
}

fn status(rows: &[Row]) -> Status {
    let surprises = || rows.iter().filter(|row| !row.is_as_expected());
    if surprises().any(|row| row.finding.verdict != Verdict::Inconclusive) {
        Status::Failed
    } else if surprises().next().is_some() {
        Status::Inconclusive
    } else {
        Status::AsExpected
    }
}

/// A line for each row, then the evidence for each surprise.
fn print_ledger(rows: &[Row], out: &mut dyn Write) -> Result<()> {
    let cells = |row: &Row| {
        let (verdict, tally) = (format!("{}{}", row.finding.verdict, row.remark()), row.finding.tally);
        let proof = row.proof.as_ref().map_or("-".to_owned(), Proof::share);
        [row.id.clone(), verdict, tally.held.to_string(), tally.tied.to_string(), proof, row.title.clone()]
    };
    let header = ["id", "verdict", "held", "tied", "proof", "statement"].map(str::to_owned);
    let table: Vec<_> = [header].into_iter().chain(rows.iter().map(cells)).collect();
    let [a, b, c, d, e] =
        std::array::from_fn(|column| table.iter().map(|line| line[column].len()).max().unwrap_or(0));
    for [id, verdict, held, tied, proof, title] in &table {
        writeln!(out, "{id:a$}  {verdict:b$}  {held:>c$}  {tied:>d$}  {proof:>e$}  {title}")?;
    }
    let surprises: Vec<&Row> = rows.iter().filter(|row| !row.is_as_expected()).collect();
    writeln!(out, "\n{} of {} as expected.", rows.len() - surprises.len(), rows.len())?;
    writeln!(
        out,
        "not-refuted means searched, not proved; `proof` counts the settings in which Coq proves the verdict."
    )?;
    writeln!(out, "`mirrorcheck check ID` shows the evidence.")?;
    Ok(surprises.iter().try_for_each(|row| write!(out, "\n{row}"))?)
}
