//! Random input to whole nodes: they must not hang, must keep to their grants, and must work again.
//!
//! Each case plays a `scene` on a cluster. `words`, `packets`, `errands`, `tlps`, `registers` and `posts`
//! feed one node, the victim. `grants` judges its every access to memory, a `bystander` shares it
//! meanwhile, and `health` uses all of it afterwards.

mod bystander;
mod descriptors;
mod dice;
mod errands;
mod estate;
mod forger;
mod grants;
mod health;
mod mail;
mod messages;
mod packets;
mod posts;
mod registers;
mod rogue;
mod scene;
mod tally;
mod tlps;
mod trader;
mod words;

use proptest::sample::select;
use scivia_gen::PhyKind;
use scivia_sim::pcie::Settings;

use crate::designs::has_registers;
use crate::prelude::*;
use crate::{Error, Outcome, Search};
use scene::Scene;
use tally::Tally;

type Checked<T> = Result<T, Box<dyn std::error::Error>>;

const CASES: u32 = 2;

/// `play` gets a scene, and at most `inputs` as the number of inputs to make.
macro_rules! property {
    ($module:ident::$play:ident, $inputs:literal) => {
        Property::new(concat!(module_path!(), "::", stringify!($play)), CASES, |search| {
            explore(search, $inputs, $module::$play)
        })
    };
}

pub(super) fn properties() -> Vec<Property> {
    let errands = property!(errands::forged_errands_reach_no_memory_and_can_be_undone, 150);
    vec![
        property!(words::noise_on_a_link_only_delays_traffic, 120).only_if(has_bare_cables),
        property!(packets::forged_packets_keep_to_their_grants, 264).only_if(has_bare_cables),
        errands.only_if(has_bare_cables).only_if(has_fabric).only_if(has_registers),
        property!(tlps::any_tlp_gets_one_answer_or_none, 300).only_if(is_pcie),
        property!(registers::a_new_driver_takes_over_from_random_register_writes, 600)
            .only_if(is_pcie),
        property!(posts::doorbells_and_descriptors_keep_to_their_grants, 200).only_if(is_pcie),
        property!(posts::forged_completions_widen_no_grant, 120).only_if(is_pcie),
    ]
}

/// Cables that carry a link's own words, with no PHY between.
fn has_bare_cables(design: &Design) -> bool {
    design.params().phy == PhyKind::None
}

#[derive(Clone, Copy, Debug)]
struct Case {
    host: Settings,
    victim: usize,
    /// Another host, on one of the victim's rings if those have any.
    peer: usize,
    inputs: usize,
}

fn any_case(design: &Design, most: usize) -> impl Strategy<Value = Case> + use<> {
    let topology = design.topology().clone();
    let pair = any_node(design).prop_flat_map(move |victim| {
        let others = || topology.hosts().filter(move |&host| host != victim);
        let is_near = |host: &usize| {
            topology.links(victim).iter().any(|&ring| topology.link_on(*host, ring).is_some())
        };
        let near = Vec::from_iter(others().filter(is_near));
        (Just(victim), select(if near.is_empty() { others().collect() } else { near }))
    });
    // Nearly every case is of full length, and a failure shrinks to its first few inputs.
    let inputs = (1..50 * most).prop_map(move |inputs| inputs.min(most));
    (inputs, any_host(design), pair).prop_map(|(inputs, host, (victim, peer))| Case {
        host,
        victim,
        peer,
        inputs,
    })
}

/// A full run notes each depth that its input never reached.
fn explore(
    search: Search,
    most: usize,
    play: fn(&mut Scene, usize) -> Verdict,
) -> Result<Outcome, Error> {
    let (cases, tally) = (any_case(search.design(), most), Tally::default());
    let mut outcome =
        search.run(cases, |rig, case| play(&mut Scene::new(rig, case, &tally)?, case.inputs))?;
    if outcome.cases >= CASES && outcome.failure.is_none() {
        outcome.notes.extend(tally.missed().iter().map(|what| format!("no case had {what}")));
    }
    if cfg!(test) {
        println!("{}, in {} cases:\n{tally}", outcome.name, outcome.cases);
        assert!(outcome.failure.is_some() || outcome.notes.is_empty(), "{:?}", outcome.notes);
    }
    Ok(outcome)
}

/// Here a note is a failure, so each also shows that the input gets deep.
#[cfg(test)]
mod holds {
    use super::*;
    use crate::properties::axi_cluster::{RING, WINDOWED_TORUS};

    #[test]
    fn on_pci_express_nodes() {
        assert_holds(&properties(), "topology: {ring: 2}");
    }

    #[test]
    fn on_axi4_nodes() {
        assert_holds(&properties(), RING);
    }

    #[test]
    fn on_caches_and_directories() {
        let mut packets = properties();
        packets.retain(|property| property.name().contains("packets"));
        assert_holds(&packets, crate::properties::coherence::RING);
    }

    #[test]
    fn on_stewards() {
        let mut errands = properties();
        errands.retain(|property| property.name().contains("errands"));
        assert_holds(&errands, WINDOWED_TORUS);
    }
}
