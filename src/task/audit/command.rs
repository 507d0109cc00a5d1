//! A kernel in another process: one case a line in, one answer a line out.
//!
//! Each batch gets a new process whose input is then closed, so a command that buffers its output, or reads
//! all its input first, works like one that answers line by line.

use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{ChildStdin, ChildStdout, ExitStatus};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::thread;
use std::time::{Duration, Instant};

use super::AuditError;
use super::process::Process;
use crate::audit::{Case, Value, case_line};

/// How long a command that has given every answer may take to exit.
const GRACE: Duration = Duration::from_secs(2);

/// The longest wait between two checkpoints.
const POLL: Duration = Duration::from_millis(2);

/// A line of output may take this many bytes, and this many more for each byte of the longest case.
const LINE_LIMIT: (u64, u64) = (1 << 20, 1 << 8);

/// How a command broke the protocol.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum CommandError {
    #[error("cannot run `{program}`: {source}")]
    Start { program: String, source: io::Error },
    #[error("cannot read the command's output: {0}")]
    Read(#[from] io::Error),
    #[error("the command crashed ({status}) after {progress}")]
    Crashed { status: ExitStatus, progress: Shortfall },
    #[error("the command printed too few lines: it stopped after {0}")]
    TooFew(Shortfall),
    #[error("the command printed too many lines: more than one for each of {0} cases")]
    TooMany(usize),
    #[error("the command hangs: it timed out, silent for {seconds} s (see --timeout), after {progress}")]
    Hung { seconds: f64, progress: Shortfall },
    #[error(
        "line {number} of the command's output is not a JSON number, a list of numbers or null: {line:?}\n\
         Print anything else to standard error."
    )]
    Rubbish { number: usize, line: String },
}

/// How far a batch got.
#[derive(Debug)]
pub struct Shortfall {
    answered: usize,
    asked: usize,
    next: Option<String>,
}

impl std::fmt::Display for Shortfall {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "answering {} of {} cases", self.answered, self.asked)?;
        self.next.iter().try_for_each(|case| write!(formatter, "; the first without an answer is\n  {case}"))
    }
}

enum Event {
    /// The command has room for more input, so it is alive.
    Fed,
    Line(io::Result<Vec<u8>>),
    Closed,
}

pub struct Command<'a> {
    pub words: &'a [OsString],
    /// The longest that it may neither read nor answer.
    pub timeout: Duration,
}

impl Command<'_> {
    /// The answer to each case; none where the command declines. An error of `checkpoint` ends the command.
    pub fn answer<E: From<AuditError>>(
        &self,
        cases: &[Case],
        checkpoint: &dyn Fn() -> Result<(), E>,
    ) -> Result<Vec<Option<Value>>, E> {
        checkpoint()?;
        let (mut process, input, output) = Process::start(self.words).map_err(|source| {
            let program = self.words.first().map(|word| word.display().to_string()).unwrap_or_default();
            broken::<E>(CommandError::Start { program, source })
        })?;
        let lines: Vec<String> = cases.iter().map(|case| case_line(case) + "\n").collect();
        let longest = lines.iter().map(String::len).max().unwrap_or(0) as u64;
        // Both threads end when their pipe closes, at the latest when `process` is dropped.
        let (sender, events) = mpsc::sync_channel(1024);
        let feeder = sender.clone();
        thread::spawn(move || feed(input, &lines, &feeder));
        thread::spawn(move || listen(output, LINE_LIMIT.0 + LINE_LIMIT.1 * longest, &sender));

        let (answers, is_closed) = self.collect(&events, cases.len(), checkpoint)?;
        let closed_at = Instant::now();
        let status = loop {
            match process.status().map_err(|cause| broken::<E>(cause.into()))? {
                None if is_closed && closed_at.elapsed() < GRACE => thread::sleep(POLL),
                status => break status,
            }
            checkpoint()?;
        };
        let next = cases.get(answers.len()).map(|case| shortened(&case_line(case), 4000));
        let progress = Shortfall { answered: answers.len(), asked: cases.len(), next };
        Err(broken(match status {
            Some(status) if !status.success() => CommandError::Crashed { status, progress },
            _ if answers.len() == cases.len() => return Ok(answers),
            None if !is_closed => CommandError::Hung { seconds: self.timeout.as_secs_f64(), progress },
            _ => CommandError::TooFew(progress),
        }))
    }

    /// The answers until the output closes or falls silent, and whether it closed.
    fn collect<E: From<AuditError>>(
        &self,
        events: &Receiver<Event>,
        expected: usize,
        checkpoint: &dyn Fn() -> Result<(), E>,
    ) -> Result<(Vec<Option<Value>>, bool), E> {
        let (mut answers, mut number, mut last_sign) = (Vec::new(), 0, Instant::now());
        while last_sign.elapsed() < if answers.len() == expected { GRACE } else { self.timeout } {
            checkpoint()?;
            match events.recv_timeout(POLL) {
                Ok(Event::Fed) => {}
                Ok(Event::Line(bytes)) => {
                    number += 1;
                    let bytes = bytes.map_err(|cause| broken::<E>(cause.into()))?;
                    let line = String::from_utf8_lossy(&bytes);
                    if line.trim().is_empty() {
                        continue;
                    }
                    let rubbish = || CommandError::Rubbish { number, line: shortened(line.trim(), 100) };
                    answers.push(parse(line.trim()).ok_or_else(|| broken::<E>(rubbish()))?);
                    if answers.len() > expected {
                        return Err(broken(CommandError::TooMany(expected)));
                    }
                }
                Ok(Event::Closed) | Err(RecvTimeoutError::Disconnected) => return Ok((answers, true)),
                Err(RecvTimeoutError::Timeout) => continue,
            }
            last_sign = Instant::now();
        }
        Ok((answers, false))
    }
}

fn broken<E: From<AuditError>>(error: CommandError) -> E {
    AuditError::Command(error).into()
}

/// A command that stops reading is found out by its answers, so a failed write needs no report.
fn feed(mut input: ChildStdin, lines: &[String], events: &SyncSender<Event>) {
    for line in lines {
        if input.write_all(line.as_bytes()).is_err() || events.send(Event::Fed).is_err() {
            return;
        }
    }
}

fn listen(output: ChildStdout, limit: u64, events: &SyncSender<Event>) {
    let mut output = BufReader::new(output);
    loop {
        let mut line = Vec::new();
        let event = match output.by_ref().take(limit).read_until(b'\n', &mut line) {
            Ok(0) => Event::Closed,
            Ok(length) if length as u64 == limit => {
                Event::Line(Err(io::Error::other(format!("a line is longer than {limit} bytes"))))
            }
            result => Event::Line(result.map(|_| line)),
        };
        let is_last = !matches!(event, Event::Line(Ok(_)));
        if events.send(event).is_err() || is_last {
            return;
        }
    }
}

/// One answer, or none for `null`. A JSON parser would refuse `NaN` and `Infinity`, which Rust's own takes.
fn parse(line: &str) -> Option<Option<Value>> {
    let number = |text: &str| text.trim().trim_matches('"').parse::<f64>().ok();
    Some(match line.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
        _ if line == "null" => None,
        Some(entries) => Some(Value::Vector(entries.split(',').map(number).collect::<Option<_>>()?)),
        None => Some(Value::Scalar(number(line)?)),
    })
}

fn shortened(text: &str, characters: usize) -> String {
    text.char_indices()
        .nth(characters)
        .map_or_else(|| text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}
