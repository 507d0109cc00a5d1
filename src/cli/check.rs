//! `mirrorcheck check`.

use std::io::Write;

use super::options::Common;
use super::{Result, Status};

#[derive(clap::Args)]
pub struct Args {}

pub fn execute(_args: &Args, _common: &Common, _out: &mut dyn Write) -> Result<Status> {
    Err("`check` is not built yet".into())
}
