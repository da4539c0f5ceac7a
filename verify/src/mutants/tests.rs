//! A campaign on the bypass FIFO alone. All the tests share one draw, and so one model.

use std::fs;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use scivia_gen::Design;
use scivia_sim::{Bench, Trial};

use super::*;
use crate::{Rig, Search, Verdict, built_in, formal};

const BLOCK: &str = "bypass_fifo";

static SOUND: LazyLock<(Design, Rtl)> = LazyLock::new(|| {
    let design = Design::parse("topology: {ring: 4}").unwrap();
    let rtl = Rtl::generate(&design).unwrap();
    (design, rtl)
});

fn campaign(seed: u64, journal: Option<PathBuf>) -> Result<Campaign<'static>, Error> {
    let plan = Plan { tops: [BLOCK.into()].into(), count: 16, journal, ..Plan::default() };
    Campaign::new(Suite { seed, ..Suite::new(&SOUND.0, &SOUND.1) }, &plan)
}

fn fates(campaign: &Campaign, properties: &[Property]) -> Result<Vec<Fate>, Error> {
    let fates = campaign.run(properties, (&[], 0), &|_, _, _| ())?;
    Ok(fates.into_iter().map(|(_, fate)| fate).collect())
}

/// A suite of one property with one case.
macro_rules! suite_of {
    ($check:expr) => {
        [Property::new("tests::specimen", 1, |search: Search| search.run(0..1, $check))]
    };
}

static RESETS: AtomicUsize = AtomicUsize::new(0);

fn only_resets(rig: &Rig, _: i32) -> Verdict {
    RESETS.fetch_add(1, Ordering::Relaxed);
    Ok(rig.bench(BLOCK)?.reset()?)
}

#[test]
fn what_survives_a_weak_suite_is_killed_by_a_good_one_unless_it_is_equivalent() {
    let folder = tempfile::tempdir().unwrap();
    let journal = folder.path().join("journal");
    let weak =
        fates(&campaign(1, Some(journal.clone())).unwrap(), &suite_of!(only_resets)).unwrap();

    let mut properties = built_in();
    properties.retain(|property| property.name().contains("leaves::bypass_fifo"));
    let good = fates(&campaign(1, None).unwrap(), &properties).unwrap();
    let killed = good.iter().filter(|fate| matches!(fate, Fate::Killed(_))).count();
    assert!(killed >= good.len() / 2 && good.contains(&Fate::Equivalent), "{good:?}");
    // So the prover has tried every mutant that is killed, and has proved none of them.
    for pair in weak.iter().zip(&good) {
        let is_sound = matches!(
            pair,
            (Fate::Survived { .. }, Fate::Killed(_) | Fate::Survived { .. })
                | (Fate::Equivalent, Fate::Equivalent)
        );
        assert!(is_sound, "{pair:?}");
    }

    let runs = RESETS.load(Ordering::Relaxed);
    assert_eq!(runs, 2, "the survivors share one run, after one with no mutant");
    let resumed = campaign(1, Some(journal.clone())).unwrap();
    assert_eq!(fates(&resumed, &suite_of!(only_resets)).unwrap(), weak);
    assert_eq!(RESETS.load(Ordering::Relaxed), runs);

    let written = fs::read(&journal).unwrap();
    assert!(matches!(campaign(2, Some(journal.clone())), Err(Error::OtherJournal(_))));
    assert_eq!(fs::read(journal).unwrap(), written);
}

#[test]
fn a_proof_kills_only_what_it_spans_and_only_if_it_is_asked_for() {
    let folder = tempfile::tempdir().unwrap();
    let campaign = campaign(1, Some(folder.path().join("journal"))).unwrap();
    let mut goals = formal::goals(&SOUND.0, &formal::built_in()).unwrap();
    // Those of the FIFO's parts. Its own is the whole link's, which is slow.
    goals.retain(|goal| goal.spans.len() == 1);
    let mut kills = 0;
    for (mutant, fate) in campaign.run(&[], (&goals, 300), &|_, _, _| ()).unwrap() {
        if let Fate::Killed(proof) | Fate::KilledInStep(proof) = fate {
            let killer = goals.iter().find(|goal| goal.name == proof).unwrap();
            assert!(killer.spans.contains(&mutant.module), "{mutant:?}");
            kills += 1;
        }
    }
    assert!(kills > 0, "{:?}", campaign.mutants);
    let is_killed = |fate: &Fate| matches!(fate, Fate::Killed(_) | Fate::KilledInStep(_));
    assert!(!fates(&campaign, &[]).unwrap().iter().any(is_killed));
}

#[test]
fn failure_that_no_mutant_causes_kills_none() {
    let campaign = campaign(1, None).unwrap();
    let broken = suite_of!(|_: &Rig, _| Err("the check is wrong".into()));
    assert!(matches!(fates(&campaign, &broken), Err(Error::Unmutated { .. })));
    let unbuilt = suite_of!(|rig: &Rig, _| Ok(rig.bench("absent")?.reset()?));
    assert!(matches!(fates(&campaign, &unbuilt), Err(Error::Suite(_))));

    let has_checks = |text: &String| text.contains("SCIVIA_CHECKS");
    let checked =
        |rtl: &Rtl| rtl.sources_of("node").unwrap().into_iter().filter(has_checks).count();
    assert_eq!(checked(&campaign.rtl), checked(&SOUND.1));

    let endless = || Bench::new(&campaign.rtl, BLOCK, 1).unwrap().run(u64::MAX);
    let (ending, trial) = Trial::run(&[1], 1000, endless);
    assert!(ending.is_err() && trial.was_stopped && trial.held.contains(&1));
}
