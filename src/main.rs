//! The `scivia` command. Each subcommand is a file with its `Args` and a `run`.

mod boards;
mod cc;
mod check;
mod cli;
mod completions;
mod generate;
mod init;
mod protocols;
mod routes;
mod run;
mod scale;
mod schema;
mod self_test;
mod sharing;
mod sim;
mod sweep;
mod synth;
mod verify;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use cli::{Failure, Report};

/// Turns a YAML file into verified Verilog for a cluster interconnect.
#[derive(Parser)]
#[command(name = "scivia", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Print one JSON object on standard output
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    Init(init::Args),
    Check(check::Args),
    Schema(schema::Args),
    Gen(generate::Args),
    Sim(Box<sim::Args>),
    Sweep(sweep::Args),
    Scale(Box<scale::Args>),
    Protocols(protocols::Args),
    Sharing(sharing::Args),
    Verify(Box<verify::Args>),
    Synth(synth::Args),
    Boards(boards::Args),
    SelfTest(self_test::Args),
    Routes(routes::Args),
    Cc(cc::Args),
    Run(Box<run::Args>),
    Completions(completions::Args),
}

impl Command {
    fn run(self, json: bool) -> Result<Report, Failure> {
        match self {
            Self::Init(args) => init::run(args),
            Self::Check(args) => check::run(args),
            Self::Schema(args) => Ok(schema::run(args)),
            Self::Gen(args) => generate::run(args),
            Self::Sim(args) => sim::run(*args),
            Self::Sweep(args) => {
                cli::ranks::refuse_several("sweep").and_then(|()| sweep::run(args))
            }
            Self::Scale(args) => {
                cli::ranks::refuse_several("scale").and_then(|()| scale::run(*args))
            }
            Self::Protocols(args) => {
                cli::ranks::refuse_several("protocols").and_then(|()| protocols::run(args))
            }
            Self::Sharing(args) => {
                cli::ranks::refuse_several("sharing").and_then(|()| sharing::run(args))
            }
            Self::Verify(args) => verify::run(*args),
            Self::Synth(args) => synth::run(args),
            Self::Boards(args) => boards::run(args),
            Self::SelfTest(args) => self_test::run(args),
            Self::Routes(args) => routes::run(args, json),
            Self::Cc(args) => cc::run(args),
            Self::Run(args) => run::run(*args, json),
            Self::Completions(args) => Ok(completions::run(args)),
        }
    }
}

fn main() -> ExitCode {
    match Cli::try_parse() {
        Ok(Cli { command, json }) => cli::finish(command.run(json), json),
        Err(usage) => cli::refuse_usage(&usage),
    }
}
