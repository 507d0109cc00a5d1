//! Keywords, read by the command line's own parser, so that both have the same names, defaults and messages.

use clap::{ArgAction, Args, Command, FromArgMatches};
use mirrorcheck::cli::Common;
use pyo3::PyResult;

use crate::refused;

/// Each flag's name with its values, of which a switch has none.
pub type Flags = Vec<(String, Vec<String>)>;

/// Several values repeat a flag that can be repeated, and are joined by commas for any other.
pub fn parse<A: Args>(flags: &Flags, positionals: &[String]) -> PyResult<(A, Common)> {
    let command = Command::new("mirrorcheck").no_binary_name(true).disable_help_flag(true);
    let command = Common::augment_args(A::augment_args(command));
    // Or else a misspelt keyword would be taken for the expression.
    let command = command.mut_args(|argument| argument.allow_hyphen_values(false));
    let mut words = Vec::new();
    for (name, values) in flags {
        let argument = command.get_arguments().find(|argument| argument.get_long() == Some(name));
        if values.is_empty() {
            words.push(format!("--{name}"));
        } else if argument.is_some_and(|argument| matches!(argument.get_action(), ArgAction::Append)) {
            words.extend(values.iter().map(|value| format!("--{name}={value}")));
        } else {
            words.push(format!("--{name}={}", values.join(",")));
        }
    }
    words.push("--".to_owned());
    let parsed = (command.try_get_matches_from(words.iter().chain(positionals)))
        .and_then(|matches| Ok((A::from_arg_matches(&matches)?, Common::from_arg_matches(&matches)?)));
    parsed.map_err(|error| {
        // The usage line would be a shell's.
        let text = error.to_string();
        refused(text.split("\nUsage:").next().unwrap_or_default().trim_start_matches("error: ").trim_end())
    })
}
