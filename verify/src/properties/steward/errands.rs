//! Sound errands do what they say.

use scivia_host::Device;
use scivia_host::steward::{Answer, Errand};
use scivia_spec::packet::header;
use scivia_spec::registers::{COUNTERS, IDENTITY};
use scivia_spec::steward::LONG_DWORDS;

use super::station::Access;
use super::testbed::Testbed;
use crate::prelude::*;

const HOSTS: usize = 3;

properties! {
    design: "topology: {torus: [3, 3]}";
    needs: has_fabric;
    several_hosts_errands_run_whole_at_each_node if has_three_hosts: 24 cases of
        (prop::array::uniform3(vec(step(), 0..70)), 0u8..60);
    a_route_of_any_length_is_followed(design): 2 cases of any_pair(design);
    the_host_reaches_the_fabrics_registers_and_no_others(design): 4 cases of any_node(design);
}

#[derive(Clone, Copy, Debug)]
enum Step {
    Hop(usize),
    Read(u64),
    Write(u64, u32),
    Carry(u32),
}

fn step() -> impl Strategy<Value = Step> {
    prop_oneof![
        1 => (0..HOSTS).prop_map(Step::Hop),
        3 => (0..2u64).prop_map(Step::Read),
        3 => (0..2u64, any::<u32>()).prop_map(|(register, value)| Step::Write(register, value)),
        1 => any::<u32>().prop_map(Step::Carry),
    ]
}

fn has_three_hosts(design: &Design) -> bool {
    hosts(design).len() >= HOSTS
}

/// The first host, the last, and one between.
fn ids(rig: &Rig) -> [usize; HOSTS] {
    let hosts = hosts(rig.design());
    [0, hosts.len() / 2, hosts.len() - 1].map(|place| hosts[place])
}

/// Each host's errand has registers of its own, which tells its accesses apart.
fn offset(host: usize, register: u64) -> u64 {
    0x600 + 0x10 * host as u64 + 4 * register
}

/// An errand that comes home, and the steps that fit in it.
fn plan(rig: &Rig, host: usize, steps: &[Step]) -> (Errand, Vec<Step>) {
    let (ids, mut at) = (ids(rig), host);
    let links = |at: usize| rig.design().topology().links(ids[at]).len();
    let (mut errand, mut taken) = (Errand::new(0xFF00 + host as u16), Vec::new());
    for &step in steps {
        if errand.room() < 3 {
            break;
        }
        taken.push(step);
        match step {
            Step::Hop(to) => errand.hop(to % links(std::mem::replace(&mut at, to)), ids[to]),
            Step::Read(register) => errand.read(offset(host, register)),
            Step::Write(register, value) => errand.write(offset(host, register), value),
            Step::Carry(value) => errand.carry(value),
        };
    }
    errand.hop(links(at) - 1, ids[host]);
    (errand, taken)
}

/// Finds an errand's accesses in the stations' logs, and gives the answer that they make.
fn trace(testbed: &Testbed, host: usize, steps: &[Step]) -> Answer {
    let is_ours = |access: &Access| access.offset & !0xF == offset(host, 0);
    let mut logs =
        Vec::from_iter(testbed.stations.iter().map(|station| {
            station.accesses.iter().enumerate().filter(|(_, access)| is_ours(access))
        }));
    let (mut at, mut latest, mut carried, mut read) = (host, None, Vec::new(), Vec::new());
    for &step in steps {
        let (register, written) = match step {
            Step::Hop(to) => {
                (at, latest) = (to, None);
                continue;
            }
            Step::Carry(value) => {
                carried.push(value);
                continue;
            }
            Step::Read(register) => (register, None),
            Step::Write(register, value) => (register, Some(value)),
        };
        let (place, access) = logs[at].next().expect("an access is missing");
        assert_eq!(access.offset, offset(host, register));
        assert_eq!(access.writes.then_some(access.value), written);
        assert!(latest.replace(place).is_none_or(|last| last + 1 == place), "an access cut in");
        read.extend(written.is_none().then_some(access.value));
    }
    assert!(logs.iter_mut().all(|log| log.next().is_none()), "an access too many");
    Answer::new(0xFF00 + host as u16, [carried, read].concat())
}

/// Meanwhile each host keeps writing to its own fabric.
fn several_hosts_errands_run_whole_at_each_node(
    rig: &Rig,
    (programs, stall): ([Vec<Step>; HOSTS], u8),
) -> Verdict {
    let mut testbed = Testbed::new(rig, &ids(rig))?;
    let plans = [0, 1, 2].map(|host| plan(rig, host, &programs[host]));
    let own_writes = (0..100).map(|value| Access { writes: true, offset: 0x7FC, value });
    for (host, (errand, _)) in plans.iter().enumerate() {
        testbed.stations[host].incoming.set_stall(stall);
        testbed.stations[host].outgoing.set_stall(stall);
        testbed.send(host, errand)?;
        testbed.stations[host].to_do.extend(own_writes.clone());
    }
    testbed.settle()?;
    for (host, (_, steps)) in plans.iter().enumerate() {
        assert_eq!(testbed.answers(host)?, [trace(&testbed, host, steps)]);
        let accesses = testbed.stations[host].accesses.iter().copied();
        assert!(accesses.filter(|access| access.offset == 0x7FC).eq(own_writes.clone()));
        assert_eq!(testbed.stations[host].dropped, 0);
    }
    Ok(())
}

fn a_route_of_any_length_is_followed(rig: &Rig, ids: [usize; 2]) -> Verdict {
    let links = ids.map(|id| rig.design().topology().links(id).len());
    let mut testbed = Testbed::new(rig, &ids)?;
    for length in 0..=LONG_DWORDS - 2 {
        let mut hop =
            |index: usize| (testbed.rng.random_range(0..links[index % 2]), ids[(index + 1) % 2]);
        let route = Vec::from_iter((0..length).map(&mut hop));
        let mut errand = Errand::new(length as u16);
        for &(link, node) in &route {
            errand.hop(link, node);
        }
        testbed.send(0, &errand)?;
        testbed.settle()?;
        let hops = testbed.sent.drain(..);
        assert!(hops.map(|hop| (hop.link, header::TARGET.get(hop.words[0]) as usize)).eq(route));
        assert_eq!(testbed.answers(length % 2)?, [Answer::new(length as u16, vec![])]);
    }
    let mut too_long = Errand::new(0);
    for _ in 0..LONG_DWORDS - 1 {
        too_long.hop(0, 0);
    }
    assert!(testbed.send(0, &too_long).is_err() && testbed.stations[0].is_idle());
    Ok(())
}

fn the_host_reaches_the_fabrics_registers_and_no_others(rig: &Rig, node: usize) -> Verdict {
    let mut testbed = Testbed::new(rig, &[node])?;
    let fabrics = [COUNTERS, COUNTERS + 0x3C, 0x600, 0x67C, 0x700, 0x7FC];
    let others = [IDENTITY, COUNTERS - 4, COUNTERS + 0x40, 0x5FC, 0x800, 0x900, 0xE00];
    for offset in fabrics.into_iter().chain(others) {
        testbed.host(0).write_register(offset, 7);
        let value = testbed.host(0).read_register(offset).map_err(|error| error.to_string())?;
        let accesses = std::mem::take(&mut testbed.stations[0].accesses);
        if fabrics.contains(&offset) {
            let write = Access { writes: true, offset, value: 7 };
            assert_eq!(accesses, [write, Access { writes: false, offset, value }]);
        } else {
            assert_eq!((accesses, value), (vec![], 0), "{offset:#x} is not the fabric's");
        }
    }
    Ok(())
}
