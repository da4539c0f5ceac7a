//! Every point of a sweep, checked before any runs. The points share nothing.

use scivia_gen::Design;
use scivia_gen::yaml::Document;

use super::options::SimWords;
use super::vary::Vary;
use crate::cli::{ConfigArgs, Failure};
use crate::sim::Simulation;

const MOST_POINTS: usize = 1024;

pub struct Planned {
    /// One for each varied key.
    pub values: Vec<String>,
    pub label: String,
    pub fingerprint: u64,
    pub simulation: Simulation,
}

/// The last key changes fastest.
pub fn points(config: &ConfigArgs, vary: &[Vary], sim: &SimWords) -> Result<Vec<Planned>, Failure> {
    sim.check()?;
    let options = SimWords::names();
    check_keys(vary, &options)?;
    let document = Document::load(&config.path)?;
    let plan = |values: Vec<&str>| {
        let settings =
            Vec::from_iter(vary.iter().map(|vary| vary.key.as_str()).zip(values.iter().copied()));
        let assign = |(key, value): &(&str, &str)| format!("{key}={value}");
        let label = Vec::from_iter(settings.iter().map(assign)).join(", ");
        let (varied, keys): (Vec<_>, Vec<_>) =
            settings.into_iter().partition(|(key, _)| options.iter().any(|name| name == key));
        let keys = Vec::from_iter(keys.iter().map(assign));
        let overrides = Vec::from_iter(config.overrides.iter().chain(&keys).map(String::as_str));
        let check = || {
            sim.with(&varied)?.check(Design::from_document(document.clone(), &overrides)?, true, 1)
        };
        let simulation = check().map_err(|failure| failure.within(&format!("at {label}")))?;
        let values = values.into_iter().map(str::to_owned).collect();
        Ok(Planned { values, label, fingerprint: simulation.fingerprint()?, simulation })
    };
    combinations(vary)?.into_iter().map(plan).collect()
}

fn check_keys(vary: &[Vary], options: &[String]) -> Result<(), Failure> {
    let schema = scivia_gen::schema();
    for (index, Vary { key, .. }) in vary.iter().enumerate() {
        if vary[..index].iter().any(|earlier| earlier.key == *key) {
            return Err(Failure::bad_input(format!(
                "`{key}` is varied twice; give all its values at once"
            )));
        }
        // The configuration's own errors explain a dotted key best.
        if !(key.contains('.') || options.contains(key) || schema["properties"].get(key).is_some())
        {
            return Err(Failure::bad_input(format!(
                "`{key}` cannot be varied; use a configuration key such as link.cable, or one of {}",
                options.join(", ")
            )));
        }
    }
    Ok(())
}

fn combinations(vary: &[Vary]) -> Result<Vec<Vec<&str>>, Failure> {
    let lengths = || vary.iter().map(|vary| vary.values.len());
    if lengths().fold(1, usize::saturating_mul) > MOST_POINTS {
        let lengths = Vec::from_iter(lengths().map(|length| length.to_string())).join(" × ");
        return Err(Failure::bad_input(format!(
            "{lengths} points are more than the limit of {MOST_POINTS}; split the sweep"
        )));
    }
    Ok(vary.iter().fold(vec![Vec::new()], |points, vary| {
        let longer = points.iter().flat_map(|point| {
            vary.values.iter().map(|value| [&point[..], &[value.as_str()]].concat())
        });
        longer.collect()
    }))
}
