//! The options of `sim`, kept as words, so that each point is parsed exactly as `sim` would be.

use std::ffi::{OsStr, OsString};

use clap::parser::ValueSource;
use clap::{Arg, ArgMatches, Args, Command, FromArgMatches};

use crate::cli::Failure;
use crate::sim::Options;

/// Each names one file, which every point would overwrite.
const ONE_RUN_ONLY: [&str; 2] = ["trace", "wave"];
/// As a varied value, this leaves the option out.
const ABSENT: &str = "none";

/// The name and value of each option that was typed.
pub struct SimWords(Vec<(String, OsString)>);

impl SimWords {
    /// The names of the options that can vary.
    pub fn names() -> Vec<String> {
        let command = command();
        let names = command.get_arguments().filter_map(Arg::get_long);
        names.filter(|name| !ONE_RUN_ONLY.contains(name)).map(str::to_owned).collect()
    }

    /// A varied value replaces the typed one, or joins them if the option may be repeated.
    pub fn with(&self, varied: &[(&str, &str)]) -> Result<Options, Failure> {
        let command = command();
        let is_absent = |name: &str, value: &str| {
            let option = command.get_arguments().find(|option| option.get_long() == Some(name));
            let mut choices = option.into_iter().flat_map(Arg::get_possible_values);
            value == ABSENT && choices.all(|choice| choice.get_name() != ABSENT)
        };
        let is_replaced = |name: &str| {
            let option = command.get_arguments().find(|option| option.get_long() == Some(name));
            varied.iter().any(|(key, _)| *key == name)
                && option
                    .is_some_and(|option| !matches!(option.get_action(), clap::ArgAction::Append))
        };
        let typed = self
            .0
            .iter()
            .filter(|(name, _)| !is_replaced(name))
            .map(|(name, value)| (name.as_str(), value.as_os_str()));
        let varied = varied
            .iter()
            .filter(|(name, value)| !is_absent(name, value))
            .map(|&(name, value)| (name, OsStr::new(value)));
        let words = Vec::from_iter(typed.chain(varied).map(|(name, value)| word(name, value)));
        let options = command
            .try_get_matches_from(words)
            .and_then(|matches| Options::from_arg_matches(&matches));
        options.map_err(|usage| {
            let text = usage.to_string();
            Failure::bad_input(
                text.trim_start_matches("error: ")
                    .split("\n\nUsage")
                    .next()
                    .unwrap_or_default()
                    .trim_end(),
            )
        })
    }

    /// Refuses what only a single run can do.
    pub fn check(&self) -> Result<(), Failure> {
        match self.0.iter().find(|(name, value)| {
            ONE_RUN_ONLY.contains(&name.as_str()) || name == "script" && value == "-"
        }) {
            Some((name, _)) if name == "script" => Err(Failure::bad_input(
                "every point reads the script, so it cannot be standard input; name a file",
            )),
            Some((name, _)) => Err(Failure::bad_input(format!(
                "--{name} records one run; repeat the point that you want with `scivia sim`"
            ))),
            None => Ok(()),
        }
    }
}

fn command() -> Command {
    Options::augment_args(Command::new("sim").no_binary_name(true).disable_help_flag(true))
}

fn word(name: &str, value: &OsStr) -> OsString {
    OsString::from_iter([OsStr::new(&format!("--{name}=")), value])
}

impl FromArgMatches for SimWords {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut words = Vec::new();
        for option in command().get_arguments() {
            let (id, name) =
                (option.get_id().as_str(), option.get_long().expect("it is an option"));
            if matches.value_source(id) == Some(ValueSource::CommandLine) {
                let values = matches.get_raw(id).into_iter().flatten();
                words.extend(values.map(|value| (name.to_owned(), value.to_owned())));
            }
        }
        Ok(Self(words))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|words| *self = words)
    }
}

impl Args for SimWords {
    fn augment_args(command: Command) -> Command {
        let is_hidden = |option: &Arg| ONE_RUN_ONLY.contains(&option.get_id().as_str());
        Options::augment_args(command)
            .mut_args(|option| if is_hidden(&option) { option.hide(true) } else { option })
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}
