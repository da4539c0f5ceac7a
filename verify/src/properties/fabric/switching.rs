//! Switches.

use scivia_spec::fabric::CHANGE_CYCLES;
use scivia_spec::registers::{
    LINK_SELECT, ROUTING_EPOCH, ROUTING_HEARTBEAT, ROUTING_RULES, routing_rules,
};

use super::is_small_fabric;
use super::network::Network;
use crate::prelude::*;
use crate::properties::link::Shape;

fn has_small_switch(design: &Design) -> bool {
    is_small_fabric(design) && has_switch(design)
}

fn a_switch_drops_packets_for_itself(rig: &Rig, (): ()) -> Verdict {
    let mut network = Network::running(rig)?;
    let topology = rig.design().topology();
    let switch = topology.switches()[0];
    network.send(topology.hosts().next().expect("a host"), switch, Shape::SHORT);
    network.drain()?;
    assert_eq!(network.missing(), 1);
    assert!(network.outlets[switch].iter().all(|outlet| outlet.sends.is_empty()));
    assert_eq!(network.total(&["requests_dropped", "requests_unroutable"])?, 1);
    assert_eq!(network.counter(switch, "requests_unroutable")?, 1);
    Ok(())
}

fn a_switch_starts_with_its_own_rules_and_no_manager(rig: &Rig, (): ()) -> Verdict {
    let mut network = Network::running(rig)?;
    let switch = rig.design().topology().switches()[0];
    for (offset, value) in [
        (ROUTING_RULES, routing_rules::LOCAL.mask()),
        (ROUTING_EPOCH, 0),
        (ROUTING_HEARTBEAT, 0),
        (LINK_SELECT, 0),
    ] {
        assert_eq!(network.read(switch, offset)?, value, "at {offset:#x}");
    }
    Ok(())
}

/// Each of the first switch's rings leads straight to a host that is on no other.
fn is_a_star(design: &Design) -> bool {
    let topology = design.topology();
    topology.links(topology.switches()[0]).len() == topology.rings().len()
        && topology.rings().iter().all(|ring| ring.members.len() == 2)
        && topology.hosts().count() == topology.rings().len()
}

fn a_switch_serves_all_its_links_at_once(rig: &Rig, (): ()) -> Verdict {
    let mut network = Network::running(rig)?;
    let topology = rig.design().topology();
    let hosts = Vec::from_iter(topology.hosts());
    for (&from, &to) in hosts.iter().zip(hosts.iter().cycle().skip(1)) {
        network.send(from, to, Shape::SHORT);
    }
    network.drain()?;
    assert_eq!(network.missing(), 0);
    let entered = network.outlets[hosts[0]][0].sends[0].0 + rig.design().params().cable as u64;
    for outlet in &network.outlets[topology.switches()[0]] {
        assert_eq!(outlet.sends[0].0 - entered, CHANGE_CYCLES);
    }
    Ok(())
}

properties! {
    design: "topology:\n  rings: {a: [0, 8], b: [1, 8], c: [2, 8], d: [3, 8], e: [4, 8], f: [5, 8], g: [6, 8], h: [7, 8]}\n  switches: [8]";
    needs: has_small_switch;
    a_switch_drops_packets_for_itself: 1 cases of Just(());
    a_switch_starts_with_its_own_rules_and_no_manager: 1 cases of Just(());
    a_switch_serves_all_its_links_at_once if is_a_star: 1 cases of Just(());
}
