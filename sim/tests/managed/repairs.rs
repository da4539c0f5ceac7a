//! What the managers repair, and what they leave alone.

use scivia_sim::run::Machine;
use scivia_sim::{Event, Op, Reroute};

use crate::rig::{SWITCHED, TORUS, all_to_all, await_installations, cut, is_installed, mend};

const SENDS: (Op, u64) = (Op::Send, 8);

fn none_apart(_: usize, _: usize) -> bool {
    false
}

#[test]
fn the_others_finish_when_the_leaders_node_is_killed_and_it_rejoins_after_a_reset() {
    let cluster = &mut TORUS.start(Reroute::Both);
    all_to_all(cluster, SENDS, &[(300, Event::Kill(0))], |from, to| from == 0 || to == 0);
    assert_eq!((cluster.leaders(), cluster.installations()), (vec![1], 1));
    assert!(is_installed(cluster, 8));

    cluster.inject(Event::Reset(0)).unwrap();
    await_installations(cluster, 2);
    cluster.run(cluster.design().params().transport_timing().rest).unwrap();
    all_to_all(cluster, (Op::Send, 1), &[], none_apart);
    assert_eq!(cluster.leaders(), [0]);
    assert!(!is_installed(cluster, 8));
}

#[test]
fn two_cut_rings_are_a_pause_and_the_hand_back_fails_no_store() {
    let cluster = &mut TORUS.start(Reroute::Both);
    let report = all_to_all(cluster, SENDS, &[(1500, cut("y0")), (1500, cut("y1"))], none_apart);
    assert!(report.longest_stall_cycles < cluster.design().params().timeout / 2, "{report}");
    await_installations(cluster, 1);
    assert!(is_installed(cluster, 4));

    // Enough stores to fill every host's port while the fabric is frozen.
    all_to_all(cluster, (Op::Store, 24), &[(0, mend("y0"))], none_apart);
    assert_eq!(cluster.installations(), 2);
    assert!(!is_installed(cluster, 4));
}

#[test]
fn two_cuts_that_isolate_a_node_fail_only_its_pairs() {
    let cluster = &mut TORUS.start(Reroute::Both);
    let cuts = [(300, cut("x1")), (300, cut("y1"))];
    all_to_all(cluster, SENDS, &cuts, |from, to| from == 4 || to == 4);
    assert_eq!(cluster.leaders(), [0, 4]);
}

#[test]
fn the_managers_alone_repair_one_cut_ring() {
    let cluster = &mut TORUS.start(Reroute::Manager);
    all_to_all(cluster, SENDS, &[(1500, cut("x0"))], none_apart);
    await_installations(cluster, 1);
    assert_eq!(cluster.installations(), 1);
}

#[test]
fn the_far_side_of_a_switch_gets_a_leader_of_its_own_until_the_ring_is_mended() {
    let cluster = &mut SWITCHED.start(Reroute::Both);
    all_to_all(cluster, SENDS, &[(300, cut("a"))], |from, to| from < 2 || to < 2);
    assert_eq!((cluster.leaders(), cluster.installations()), (vec![0, 1, 2], 1));

    cluster.inject(mend("a")).unwrap();
    await_installations(cluster, 2);
    cluster.run(cluster.design().params().transport_timing().rest).unwrap();
    all_to_all(cluster, SENDS, &[], none_apart);
    assert_eq!(cluster.leaders(), [0]);
}

#[test]
fn the_next_host_leads_while_the_first_is_stalled() {
    let cluster = &mut SWITCHED.start(Reroute::Both);
    for (event, leader) in [(Event::Stall(0), 1), (Event::Resume(0), 0)] {
        cluster.inject(event).unwrap();
        cluster.until("one leader", |cluster| cluster.leaders() == [leader]).unwrap();
    }
    assert_eq!(cluster.installations(), 0);
}

#[test]
fn a_flapping_ring_is_left_out_once_and_stays_out() {
    let cluster = &mut SWITCHED.start(Reroute::Both);
    for _ in 0..6 {
        for event in [cut("b"), mend("b")] {
            cluster.inject(event).unwrap();
            cluster.run(3_000).unwrap();
        }
    }
    // Only the one that left the ring out.
    assert_eq!(cluster.installations(), 1);
    assert!(is_installed(cluster, 0));
}

#[test]
fn an_idle_machine_leaps_but_not_before_the_repair() {
    const AN_HOUR: u64 = 450_000_000_000;
    let mut machine = Machine::new(SWITCHED.start(Reroute::Both)).unwrap();
    machine.run(AN_HOUR).unwrap();
    machine.cluster().inject(Event::Kill(0)).unwrap();
    machine.run(AN_HOUR).unwrap();
    assert!(machine.is_idle());
    let cluster = machine.cluster();
    assert_eq!((cluster.leaders(), cluster.installations()), (vec![1, 2], 1));
}
