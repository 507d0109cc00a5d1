//! The `mirrorcheck` command.

fn main() -> std::process::ExitCode {
    mirrorcheck::cli::main(std::env::args_os()).into()
}
