//! A property of the configuration space itself: each configuration is refused with a clear message,
//! or lints clean, builds and delivers.
//!
//! `SCIVIA_SEED` and `SCIVIA_CASES` choose the cases. `SCIVIA_LINT_ONLY` stops each before its
//! build, which takes long.

mod address_maps;
mod advice;
mod keys;
mod space;
mod stages;
mod topologies;

use std::cell::Cell;
use std::collections::BTreeSet;
use std::env;
use std::str::FromStr;

use proptest::strategy::ValueTree;
use proptest::test_runner::{Config, RngSeed, TestCaseError, TestError, TestRunner};

use crate::prelude::*;
use space::{Draft, any_draft};

const SHRINK_MILLISECONDS: u32 = 600_000;

fn runner(cases: u32) -> TestRunner {
    TestRunner::new(Config {
        cases: variable("SCIVIA_CASES").unwrap_or(cases),
        rng_seed: RngSeed::Fixed(variable("SCIVIA_SEED").unwrap_or(1)),
        max_shrink_time: SHRINK_MILLISECONDS,
        max_shrink_iters: u32::MAX - 1,
        failure_persistence: None,
        ..Config::default()
    })
}

fn variable<T: FromStr>(name: &str) -> Option<T> {
    let text = env::var(name).ok()?;
    Some(text.parse().unwrap_or_else(|_| panic!("{name} is no number")))
}

/// A failure's text holds its YAML.
fn hold(
    cases: u32,
    drafts: impl Strategy<Value = Draft>,
    check: impl Fn(&Draft) -> Result<(), String>,
) {
    match runner(cases).run(&drafts, |draft| check(&draft).map_err(TestCaseError::fail)) {
        Err(TestError::Fail(reason, _)) => panic!("the smallest failure found:\n{reason}"),
        result => result.unwrap(),
    }
}

#[test]
fn each_refusal_is_clear_and_its_help_leads_on() {
    hold(20, any_draft(), |draft| advice::follow(draft).map(drop));
}

#[test]
fn each_accepted_one_works() {
    let delivers = env::var_os("SCIVIA_LINT_ONLY").is_none();
    // Unless it is asked for more, the test keeps to what is quick to build.
    let is_affordable = |draft: &Draft| {
        let is_small = draft.keys["topology"]["ring"] == 2 && draft.keys["host"]["bus"] == "axi4";
        is_small || env::var_os("SCIVIA_CASES").is_some()
    };
    let has_delivered = Cell::new(false);
    hold(1, any_draft().prop_filter("it is too large", is_affordable), |draft| {
        let (last, design) = advice::follow(draft)?;
        let stage = design.map_or(Ok("refused"), |design| stages::check(&design, delivers));
        let stage = stage.map_err(|cause| format!("{cause}\nwith:\n{last}"))?;
        println!("configuration {stage}: {}", last.keys);
        has_delivered.set(has_delivered.get() || stage == "delivered");
        Ok(())
    });
    let is_chosen = env::vars_os().any(|(name, _)| name == "SCIVIA_SEED" || name == "SCIVIA_CASES");
    assert!(has_delivered.get() || is_chosen || !delivers, "the usual case must reach every stage");
}

/// So a key that is added later cannot be left out.
#[test]
fn every_key_choice_and_extreme_of_the_schema_is_in_an_accepted_one() {
    const ANY_VALUE: &str = "";
    let mut unseen = BTreeSet::new();
    for key in keys::all() {
        let values = key.landmarks().into_iter().map(|value| value.to_string());
        unseen.extend(values.chain([ANY_VALUE.into()]).map(|value| (key.path.clone(), value)));
    }
    let shown = |draft: &Draft| {
        let values = keys::values(&draft.keys, "").into_iter();
        Vec::from_iter(values.flat_map(|(path, value)| {
            [(path.clone(), ANY_VALUE.to_owned()), (path, value.to_string())]
        }))
    };
    let (mut runner, drafts) = (runner(0), any_draft());
    for _ in 0..10_000 {
        let draft = drafts.new_tree(&mut runner).unwrap().current();
        if shown(&draft).iter().any(|setting| unseen.contains(setting))
            && let (last, Some(_)) = advice::follow(&draft).unwrap_or_else(|flaw| panic!("{flaw}"))
        {
            shown(&last).iter().for_each(|setting| _ = unseen.remove(setting));
        }
        if unseen.is_empty() {
            return;
        }
    }
    panic!("never accepted: {unseen:?}");
}
