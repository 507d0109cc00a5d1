//! The progress bar, which shows only on a terminal.

use std::ops::ControlFlow;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use mirrorcheck::task::report::rounded;
use mirrorcheck::task::run::RunEvent;

use super::interrupt;

/// Draws a run, and ends it on a signal. Unless the run `has_length`, its limit on steps bounds the time left.
pub fn watcher(has_length: bool) -> impl FnMut(RunEvent) -> ControlFlow<()> {
    let (bar, mut shown) = (ProgressBar::new(0).with_finish(ProgressFinish::AndClear), "");
    move |event| {
        let (template, position, length) = match event {
            RunEvent::Reading { bytes, length: 0 } => ("{spinner} read {bytes}", bytes, 0),
            RunEvent::Reading { bytes, length } => {
                ("{wide_bar} read {bytes} of {total_bytes}", bytes, length)
            }
            RunEvent::Ready => {
                // Without the handlers a signal ends the program, as it does while the data is read.
                let _ = interrupt::catch();
                return ControlFlow::Continue(());
            }
            RunEvent::Solving(progress) if has_length => {
                ("{wide_bar} step {human_pos}, objective {msg}, {eta} left", progress.steps, progress.limit)
            }
            RunEvent::Solving(progress) => (
                "{wide_bar} step {human_pos}, objective {msg}, at most {eta} left",
                progress.steps,
                progress.limit,
            ),
            // Not even a time, which would tell of the data.
            RunEvent::Training { steps, limit } => {
                ("{wide_bar} step {human_pos} of {human_len}", steps, limit)
            }
            RunEvent::Certifying => ("{spinner} certifying, {elapsed}", 0, 0),
        };
        if std::mem::replace(&mut shown, template) != template {
            bar.set_style(
                ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar()),
            );
            bar.reset();
        }
        bar.update(|state| {
            state.set_len(length);
            state.set_pos(position);
        });
        if let RunEvent::Solving(progress) = event {
            bar.set_message(rounded(progress.objective, 10));
        }
        interrupt::flow()
    }
}
