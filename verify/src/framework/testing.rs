//! Runs properties under `cargo test`.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::str::FromStr;
use std::sync::{Mutex, PoisonError};
use std::{env, thread};

use scivia_gen::Design;
use scivia_sim::Rtl;

use super::{Outcome, Property, Replay, Suite};

/// [`Suite::assert_holds`] on the design that `yaml` describes.
pub fn assert_holds(properties: &[Property], yaml: &str) {
    let design = expect(Design::parse(yaml));
    Suite::new(&design, &generated(yaml, &design)).assert_holds(properties);
}

/// Likewise, with so many cases of each.
#[cfg(test)]
pub(crate) fn assert_cases_hold(properties: &[Property], yaml: &str, cases: u32) {
    let design = expect(Design::parse(yaml));
    let rtl = generated(yaml, &design);
    Suite { cases: cases.try_into().ok(), ..Suite::new(&design, &rtl) }.assert_holds(properties);
}

impl Suite<'_> {
    /// Panics unless `properties` hold, with a command that replays each failure.
    ///
    /// Obeys the variables `SCIVIA_SEED`, `SCIVIA_CASES` and `SCIVIA_REPLAY`; a replay writes its
    /// waves to the temporary folder.
    pub fn assert_holds(mut self, properties: &[Property]) {
        let applies = |property: &Property| property.applies_to(self.design);
        assert!(properties.iter().any(applies), "there is no property to check on this design");
        self.seed = variable("SCIVIA_SEED").unwrap_or(self.seed);
        self.cases = variable("SCIVIA_CASES").or(self.cases);
        let outcomes = match variable::<Replay>("SCIVIA_REPLAY") {
            Some(replay) => {
                let wave = env::temp_dir().join(replay.wave_name());
                vec![expect(self.replay(properties, &replay, Some(&wave)))]
            }
            None => expect(self.run(properties, |_| ())),
        };
        for wave in outcomes.iter().flat_map(|outcome| &outcome.waves) {
            println!("wrote {}", wave.display());
        }
        let failures: Vec<_> = outcomes.iter().filter_map(describe_failure).collect();
        assert!(failures.is_empty(), "{}", failures.join("\n\n"));
    }
}

fn describe_failure(outcome: &Outcome) -> Option<String> {
    let failure = outcome.failure.as_ref()?;
    // The test harness names each thread for its test.
    let test = thread::current().name().unwrap_or_default().to_owned();
    let package = env::var("CARGO_PKG_NAME").map_or(String::new(), |name| format!(" -p {name}"));
    let command = format!("SCIVIA_REPLAY={} cargo test{package} -- --exact {test}", failure.replay);
    Some(format!("{} failed: {failure}\nreplay with a wave: {command}", outcome.name))
}

/// The tests of one process share each design's Verilog.
fn generated(yaml: &str, design: &Design) -> Rtl {
    static KNOWN: Mutex<BTreeMap<String, Rtl>> = Mutex::new(BTreeMap::new());
    let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
    known.entry(yaml.to_owned()).or_insert_with(|| expect(Rtl::generate(design))).clone()
}

fn variable<T: FromStr<Err: Display>>(name: &str) -> Option<T> {
    let text = env::var(name).ok()?;
    Some(expect(text.parse().map_err(|error| format!("{name}: {error}"))))
}

fn expect<T>(result: Result<T, impl Display>) -> T {
    result.unwrap_or_else(|error| panic!("{error}"))
}
