//! The `mirrorcheck` command.

fn main() {}
