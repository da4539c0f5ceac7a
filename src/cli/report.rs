//! A command's result, as text or as one JSON object.

use std::{
    env,
    fmt::Display,
    io::{self, BufWriter, ErrorKind, Write},
    process::ExitCode,
};

use serde::Serialize;
use serde_json::{Map, Value, json};

use super::failure::{Failure, Status};

type Printer = Box<dyn FnOnce(&mut dyn Write) -> io::Result<()>>;

pub struct Report {
    status: Status,
    json: Value,
    text: String,
    is_aside: bool,
    printer: Option<Printer>,
}

impl Report {
    /// A verdict: exit status 1 unless `ok`. The JSON is `ok` followed by the fields of `fields`.
    pub fn verdict(ok: bool, fields: &impl Serialize, text: impl Display) -> Self {
        let Value::Object(fields) = json!(fields) else { panic!("a report is a JSON object") };
        let mut object = Map::from_iter([("ok".to_owned(), ok.into())]);
        object.extend(fields);
        let status = if ok { Status::Done } else { Status::Failed };
        Self { status, json: object.into(), text: text.to_string(), is_aside: false, printer: None }
    }

    pub fn done(fields: &impl Serialize, text: impl Display) -> Self {
        Self::verdict(true, fields, text)
    }

    /// For a command whose result is a JSON document, with or without `--json`.
    pub fn document(json: Value) -> Self {
        Self {
            status: Status::Done,
            text: format!("{json:#}"),
            json,
            is_aside: false,
            printer: None,
        }
    }

    /// A verdict that is too large to build in memory. `print` writes all of it, text or JSON.
    pub fn streamed(
        ok: bool,
        print: impl FnOnce(&mut dyn Write) -> io::Result<()> + 'static,
    ) -> Self {
        Self { printer: Some(Box::new(print)), ..Self::verdict(ok, &json!({}), "") }
    }

    /// For a command whose standard output belongs to other programs.
    pub fn on_standard_error(self) -> Self {
        Self { is_aside: true, ..self }
    }
}

/// Prints the outcome of a command, and gives its exit status.
pub fn finish(outcome: Result<Report, Failure>, json: bool) -> ExitCode {
    let (status, output) = match outcome {
        Ok(Report { status, printer: Some(printer), .. }) => return print(status, printer),
        Ok(report) if json => (report.status, format!("{:#}", report.json)),
        Ok(report) if report.is_aside => {
            let _ = write!(io::stderr(), "{}", report.text);
            return ExitCode::from(report.status as u8);
        }
        Ok(report) => (report.status, report.text),
        Err(Failure { status, message }) if json => {
            (status, format!("{:#}", json!({ "ok": false, "error": message })))
        }
        Err(failure) => return complain(&failure),
    };
    print(status, |stdout| writeln!(stdout, "{}", output.trim_end()))
}

fn print(status: Status, printer: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> ExitCode {
    let mut stdout = BufWriter::new(io::stdout());
    match printer(&mut stdout).and_then(|()| stdout.flush()) {
        // A reader such as `head` may stop early.
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            complain(&Failure::bad_input(format_args!("cannot write to standard output: {error}")))
        }
        _ => ExitCode::from(status as u8),
    }
}

/// Prints help, the version, or what is wrong with the arguments.
pub fn refuse_usage(usage: &clap::Error) -> ExitCode {
    let json = env::args_os().take_while(|word| word != "--").any(|word| word == "--json");
    if !(json && usage.use_stderr()) {
        usage.exit();
    }
    let message = usage.to_string();
    finish(Err(Failure::bad_input(message.trim_start_matches("error: ").trim_end())), true)
}

fn complain(failure: &Failure) -> ExitCode {
    // With standard error gone too, the status is all that can be said.
    let _ = writeln!(io::stderr(), "error: {}", failure.message);
    ExitCode::from(failure.status as u8)
}
