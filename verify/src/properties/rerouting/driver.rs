//! What a host sees of its links and tables, and can do to them, in a whole cluster.

use scivia_host::{Error, Event, Route};
use scivia_routes::local;
use scivia_sim::{Cluster, Event as Fault, Reroute, Setup};
use scivia_spec::routing::hold_down;

use super::block::{Fallible, has_rules, routes_of};
use crate::hosts::MOST_EVENTS;
use crate::prelude::*;

/// For a cut to reach every member and every probe, or a ring to start.
const NOTICE_LAPS: u64 = 16;

fn unmanaged(rig: &Rig) -> Fallible<Cluster> {
    let setup = Setup { reroute: Reroute::Hardware, ..rig.setup() };
    Ok(Cluster::new(rig.design(), rig.rtl(), setup)?)
}

fn events(cluster: &mut Cluster, node: usize) -> Fallible<Vec<Event>> {
    Ok(cluster.driver(node, |driver, device| driver.take_events(device, MOST_EVENTS))?)
}

fn routes(cluster: &mut Cluster, node: usize) -> Fallible<Vec<Route>> {
    Ok(cluster.driver(node, |driver, device| driver.routes(device))?)
}

fn notice(rig: &Rig) -> u64 {
    NOTICE_LAPS * rig.design().params().link_timing().longest_lap
}

/// The probe, the links and the tables work together.
fn members_hear_of_a_cut_and_a_mend_and_all_tables_follow(rig: &Rig, dead: usize) -> Verdict {
    let topology = rig.design().topology();
    let name = &topology.rings()[dead].name;
    let mut cluster = unmanaged(rig)?;
    for node in topology.hosts() {
        assert_eq!(events(&mut cluster, node)?, [], "starting is no news");
    }
    let cut = (Fault::Cut(name.clone()), &[dead][..], 0);
    for (fault, failed, hold) in [cut, (Fault::Mend(name.clone()), &[], hold_down(0)[1])] {
        cluster.inject(fault)?;
        cluster.run(notice(rig) + hold)?;
        let tables = local(topology, failed);
        for node in topology.hosts() {
            let all = u8::MAX >> (8 - topology.links(node).len());
            let told = Vec::from_iter(topology.link_on(node, dead).map(|link| {
                let usable = if failed.is_empty() { all } else { all ^ 1 << link };
                Event::LinksChanged { changed: 1 << link, usable }
            }));
            assert_eq!(cluster.host(node).take_interrupt(), !told.is_empty(), "node {node}");
            assert_eq!(events(&mut cluster, node)?, told, "node {node}");
            assert_eq!(routes(&mut cluster, node)?, routes_of(topology, &tables, node));
        }
    }
    Ok(())
}

fn flapping_cable_interrupts_once(rig: &Rig, (): ()) -> Verdict {
    let ring = &rig.design().topology().rings()[0];
    let (node, lap) = (ring.members[0], rig.design().params().link_timing().longest_lap);
    let mut cluster = unmanaged(rig)?;
    assert_eq!(events(&mut cluster, node)?, []);
    let mut told = Vec::new();
    for _ in 0..6 {
        cluster.inject(Fault::Cut(ring.name.clone()))?;
        cluster.until("the ring to go down", |cluster| !cluster.link_up(node))?;
        cluster.run(lap)?;
        told.extend(events(&mut cluster, node)?);
        cluster.inject(Fault::Mend(ring.name.clone()))?;
        cluster.until("the ring to come up", |cluster| cluster.link_up(node))?;
    }
    assert_eq!((told.len(), cluster.host(node).interrupts()), (1, 1));
    let status = cluster.driver(node, |driver, device| driver.routing_status(device))?;
    assert_eq!(status.up ^ status.usable, 1, "{status:?}");
    Ok(())
}

/// Whether a datagram from one node reaches another within `cycles`.
fn arrives(cluster: &mut Cluster, [from, to]: [usize; 2], cycles: u64) -> Fallible<bool> {
    cluster.driver(from, |driver, device| driver.send_datagram(device, to as u16, 0, b"?"))?;
    cluster.run(cycles)?;
    Ok(events(cluster, to)?.iter().any(|event| matches!(event, Event::Datagram { .. })))
}

fn drivers_routes_steer_packets_and_bad_ones_are_refused(rig: &Rig, (): ()) -> Verdict {
    let topology = rig.design().topology();
    let (nodes, links) = (topology.nodes() as u16, topology.links(0).len() as u8);
    let mut cluster = unmanaged(rig)?;
    let presets = routes(&mut cluster, 0)?;
    let far = presets[topology.nodes() - 1];
    let install = |cluster: &mut Cluster, route| {
        let both = [Route { output: None, ..presets[1] }, route];
        cluster.driver(0, |driver, device| Ok(driver.install_routes(device, &both)))
    };
    for bad in [
        Route { destination: nodes, ..far },
        Route { output: Some(links), ..far },
        Route { taken: 1 << links, ..far },
    ] {
        assert!(matches!(install(&mut cluster, bad)?, Err(Error::OutOfRange { .. })), "{bad:?}");
    }
    assert_eq!(routes(&mut cluster, 0)?, presets);

    // The presets send it along X first, and X is dead.
    cluster.driver(0, |driver, device| driver.set_local_rules(device, false))?;
    cluster.inject(Fault::Cut(topology.rings()[0].name.clone()))?;
    let pair = [0, topology.nodes() - 1];
    let patience = notice(rig) + rig.design().params().transport_timing().longest_probe_wait;
    assert!(!arrives(&mut cluster, pair, notice(rig))?);
    install(&mut cluster, Route { output: Some(1), ..far })??;
    assert!(arrives(&mut cluster, pair, patience)?);

    let status = cluster.driver(0, |driver, device| driver.routing_status(device))?;
    assert!(status.installed && !status.local_rules && status.up & 1 == 0, "{status:?}");
    cluster.driver(0, |driver, device| driver.restore_routes(device))?;
    assert_eq!(routes(&mut cluster, 0)?, presets);
    Ok(())
}

properties! {
    design: "topology: {torus: [3, 3]}";
    needs: has_fabric;
    members_hear_of_a_cut_and_a_mend_and_all_tables_follow(design):
        1 cases of design.rings().len() - 1..design.rings().len();
    flapping_cable_interrupts_once if has_rules: 1 cases of Just(());
    drivers_routes_steer_packets_and_bad_ones_are_refused if has_rules: 1 cases of Just(());
}
