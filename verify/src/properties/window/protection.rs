//! An access reaches only what its import and export grant, and a fault only its own process.

use scivia_sim::pcie::Settings;
use scivia_sim::{Cluster, Error, Exported, Window};
use scivia_spec::export::Span;
use scivia_spec::pci::WINDOW_BAR;
use scivia_spec::window::{Fault, control};

use super::shared::{PAGE, Shared, add, has_room_for_two, wait};
use crate::prelude::*;

type Case = (Settings, [usize; 2]);

/// A store, a load and a lock at `at` all fail, and each failure is reported once.
fn assert_all_fail(cluster: &mut Cluster, window: Window, at: u64, fault: Fault) -> Verdict {
    cluster.store(window, at, &[1; 8])?;
    assert_eq!(cluster.barrier(window)?, Err(fault), "a store");
    assert_eq!(cluster.load(window, at, 100)?, [0xff; 100]);
    assert_eq!(cluster.barrier(window)?, Err(fault), "a load");
    assert_eq!(cluster.atomic(window, add(at, 1))?, Err(fault), "a lock");
    assert_eq!(cluster.barrier(window)?, Ok(()));
    Ok(())
}

/// Loads from the window BAR, as a process that has that page mapped.
fn load(cluster: &mut Cluster, node: usize, offset: u64, length: usize) -> Result<Vec<u8>, Error> {
    let ticket = cluster.host(node).load(WINDOW_BAR, offset, length);
    wait(cluster, "a load", |cluster| Ok(cluster.host(node).reply(ticket).map(|reply| reply.bytes)))
}

fn a_revoked_export_faults(rig: &Rig, (host, nodes): Case) -> Verdict {
    let cluster = &mut rig.cluster(host)?;
    let mut shared = Shared::page(rig, cluster, nodes)?;
    shared.store(cluster, 0, b"in time")?;
    assert_eq!(cluster.barrier(shared.window)?, Ok(()));
    cluster.revoke(shared.exported)?;
    assert_all_fail(cluster, shared.window, 0, Fault::NoSuchAddress)?;
    // Nor does the import reach a later export of the same memory.
    cluster.export(shared.pages, true)?;
    cluster.store(shared.window, 0, b"too late")?;
    assert!(cluster.barrier(shared.window)?.is_err());
    shared.assert_memory(cluster);
    Ok(())
}

fn a_read_only_export_takes_only_loads(rig: &Rig, (host, nodes): Case) -> Verdict {
    let cluster = &mut rig.cluster(host)?;
    let mut shared = Shared::new(rig, cluster, nodes, (1, 0), false)?;
    cluster.store(shared.window, 0, &[1; 300])?;
    assert_eq!(cluster.barrier(shared.window)?, Err(Fault::Forbidden));
    assert_eq!(cluster.atomic(shared.window, add(8, 1))?, Err(Fault::Forbidden));
    assert_eq!(cluster.load(shared.window, 3, 50)?, shared.expected(3, 50));
    shared.assert_memory(cluster);
    Ok(())
}

/// The import is a part of the export, so only the importer can refuse the store.
fn nothing_follows_a_store_outside_its_import(
    rig: &Rig,
    ((host, nodes), stray, pause): (Case, usize, u64),
) -> Verdict {
    const PART: std::ops::Range<usize> = 104..304;
    let cluster = &mut rig.cluster(host)?;
    let mut shared = Shared::page(rig, cluster, nodes)?;
    cluster.unimport(shared.window)?;
    let offset = shared.exported.span.offset + PART.start as u64;
    let span = Span { offset, length: PART.len() as u64 };
    let window = cluster.import(nodes[0], Exported { span, ..shared.exported })?;
    for stray in [PART.start - 1, PART.end, stray] {
        cluster.host(nodes[0]).write(WINDOW_BAR, window.import.window() + stray as u64, &[1]);
        cluster.run(pause)?;
        cluster.store(window, 64, b"flag")?;
        assert_eq!(cluster.atomic(window, add(0, 1))?, Err(Fault::Unmapped));
        assert_eq!(cluster.load(window, 64, 4)?, [0xff; 4]);
        assert_eq!(cluster.barrier(window)?, Err(Fault::Unmapped));
        shared.assert_memory(cluster);
    }
    assert_all_fail(cluster, window, PAGE as u64, Fault::Unmapped)?;
    shared.expected(PART.start, PART.len()).fill(7);
    cluster.store(window, 0, &[7; PART.end - PART.start])?;
    assert_eq!(cluster.barrier(window)?, Ok(()));
    shared.assert_memory(cluster);
    Ok(())
}

fn an_unmapped_address_harms_nobody(rig: &Rig, (host, nodes): Case) -> Verdict {
    let cluster = &mut rig.cluster(host)?;
    let mut shared = Shared::page(rig, cluster, nodes)?;
    let (layout, import) = (rig.design().params().window_layout(), shared.window.import);
    let past_control_pages = layout.control(layout.slots()) + import.control();
    let unmapped = (1..layout.slots()).filter(|&slot| slot != u64::from(import.index()));
    let others = unmapped.rev().take(2).flat_map(|n| [layout.window(n), layout.control(n)]);
    let pages = others
        .chain([0])
        .chain((past_control_pages < layout.slot_bytes).then_some(past_control_pages));
    for page in pages {
        cluster.host(nodes[0]).write(WINDOW_BAR, page, &[0x11; 256]);
        for offset in [0, control::RESULT] {
            assert_eq!(load(cluster, nodes[0], page + offset, 8)?, [0xff; 8], "{page:#x}");
        }
        assert_eq!(cluster.atomic(shared.window, add(0, 1))?, Ok(shared.apply(add(0, 1))));
    }
    cluster.driver(nodes[0], |driver, device| driver.sever_import(device, import))?;
    for _ in 0..2 {
        cluster.store(shared.window, 0, b"severed")?;
        assert_eq!(cluster.barrier(shared.window)?, Err(Fault::Unmapped));
    }
    shared.assert_memory(cluster);
    Ok(())
}

/// The two processes' stores to their control pages mingle, a doubleword at a time.
fn two_processes_share_no_lock_and_no_fault(rig: &Rig, (host, nodes): Case) -> Verdict {
    if !has_room_for_two(rig) {
        return Ok(());
    }
    let cluster = &mut rig.cluster(host)?;
    let mut both = [Shared::page(rig, cluster, nodes)?, Shared::page(rig, cluster, nodes)?];
    let atomics = [add(8, rig.seed()), add(40, rig.seed())];
    for at in (0..20).step_by(4) {
        for (shared, atomic) in both.iter().zip(atomics) {
            let offset = shared.window.import.control() + at as u64;
            cluster.host(nodes[0]).write(WINDOW_BAR, offset, &atomic.request()?[at..at + 4]);
        }
    }
    for (shared, atomic) in both.iter_mut().zip(atomics) {
        let result = shared.window.import.control() + control::RESULT;
        assert_eq!(load(cluster, nodes[0], result, 8)?, shared.apply(atomic).to_le_bytes());
        assert_eq!(load(cluster, nodes[0], result, 8)?, [0xff; 8], "the lock ran again");
    }

    let [failing, sound] = &mut both;
    cluster.revoke(failing.exported)?;
    for at in [0, 512, 1024] {
        cluster.store(failing.window, at as u64, &[1; 64])?;
        sound.store(cluster, at + 64, &[2; 64])?;
    }
    assert_eq!(cluster.barrier(sound.window)?, Ok(()));
    assert_eq!(cluster.barrier(failing.window)?, Err(Fault::NoSuchAddress));
    both.iter().for_each(|shared| shared.assert_memory(cluster));
    Ok(())
}

fn a_slot_keeps_nothing_of_its_last_owner(rig: &Rig, nodes: [usize; 2]) -> Verdict {
    let cluster = &mut rig.cluster(Settings { latency: 1, ..Settings::default() })?;
    let mut shared = Shared::page(rig, cluster, nodes)?;
    let (old, control_page) = (shared.window, shared.window.import.control());
    cluster.host(nodes[0]).write(WINDOW_BAR, control_page, &add(0, 0x5ec2e7).request()?);
    cluster.revoke(shared.exported)?;
    shared.exported = cluster.export(shared.pages, true)?;
    let others: Result<Vec<_>, _> = (1..rig.design().params().imports)
        .map(|_| cluster.import(nodes[0], shared.exported))
        .collect();
    others?;
    let refusal = cluster.import(nodes[0], shared.exported).expect_err("an import too many");
    assert!(refusal.to_string().contains("out of imports"), "{refusal}");

    // This store fails only after the call has begun.
    cluster.store(old, 0, &[1; 1024])?;
    cluster.unimport(old)?;
    shared.window = cluster.import(nodes[0], shared.exported)?;
    assert_eq!(shared.window.import.index(), old.import.index());
    assert!(cluster.unimport(old).is_err(), "a stale import freed its successor");
    assert_eq!(load(cluster, nodes[0], control_page + control::RESULT, 8)?, [0xff; 8]);
    // A command alone adds whatever operand the page holds.
    let command = &add(0, 0).request()?[control::COMMAND as usize..];
    cluster.host(nodes[0]).write(WINDOW_BAR, control_page + control::COMMAND, command);
    assert_eq!(load(cluster, nodes[0], control_page + control::RESULT, 8)?, shared.expected(0, 8));
    assert_eq!(cluster.barrier(shared.window)?, Ok(()));
    shared.assert_memory(cluster);
    Ok(())
}

fn any_case(design: &Design) -> impl Strategy<Value = Case> + use<> {
    (any_host(design), any_pair(design))
}

properties! {
    design: "topology: {ring: 2}";
    a_revoked_export_faults(design): 2 cases of any_case(design);
    a_read_only_export_takes_only_loads(design): 1 cases of any_case(design);
    nothing_follows_a_store_outside_its_import(design): 3 cases of
        (any_case(design), 400..2 * PAGE, 0..8u64);
    an_unmapped_address_harms_nobody(design): 1 cases of any_case(design);
    two_processes_share_no_lock_and_no_fault(design): 2 cases of any_case(design);
    a_slot_keeps_nothing_of_its_last_owner(design): 1 cases of any_pair(design);
}
