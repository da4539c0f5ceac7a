//! How the driver makes and withdraws imports.

use scivia_host::Driver;
use scivia_sim::{Cluster, Error, Event, Exported};
use scivia_spec::export::Span;
use scivia_spec::pci::WINDOW_BAR;
use scivia_spec::window::Fault;

use super::shared::{Shared, add, wait};
use crate::prelude::*;

#[track_caller]
fn assert_refused<T>(result: Result<T, Error>, reason: &str) {
    let refusal = result.err().expect("it was accepted").to_string();
    assert!(refusal.contains(reason), "expected `{reason}` in: {refusal}");
}

fn an_impossible_import_is_refused(rig: &Rig, nodes: [usize; 2]) -> Verdict {
    let cluster = &mut rig.cluster(rig.setup().host)?;
    let shared = Shared::page(rig, cluster, nodes)?;
    let (exported, window) = (shared.exported, shared.window);
    let (Span { offset, length }, slot) = (exported.span, rig.design().params().import_bytes);
    assert_refused(cluster.store(window, slot - 1, &[0; 2]), "leave the window");
    assert_eq!(cluster.atomic(window, add(4, 1))?, Err(Fault::Unsupported));
    cluster.unimport(window)?;
    for (node, span, reason) in [
        (rig.design().nodes(), exported.span, "the node"),
        (nodes[1], Span { offset: 1 << 48, length }, "offset"),
        (nodes[1], Span { offset, length: 0 }, "length"),
        (nodes[1], Span { offset: offset + 1, length: slot }, "length"),
    ] {
        assert_refused(cluster.import(nodes[0], Exported { node, span }), reason);
    }
    Ok(())
}

/// Each end of the largest import that the design allows.
fn an_import_reaches_its_last_byte(rig: &Rig, nodes: [usize; 2]) -> Verdict {
    let cluster = &mut rig.cluster(rig.setup().host)?;
    let mut shared = Shared::new(rig, cluster, nodes, (usize::MAX, 0), true)?;
    for at in [0, shared.length() - 8] {
        shared.store(cluster, at, &rig.seed().to_le_bytes())?;
        let atomic = add(at as u64, 5);
        assert_eq!(cluster.atomic(shared.window, atomic)?, Ok(shared.apply(atomic)));
        assert_eq!(cluster.load(shared.window, at as u64, 8)?, shared.expected(at, 8));
    }
    let barrier = cluster.start_barrier(shared.window)?;
    assert_eq!(wait(cluster, "a barrier", |cluster| cluster.poll_barrier(&barrier))?, Ok(()));
    shared.assert_memory(cluster);
    Ok(())
}

fn an_import_ends_with_its_tag_its_driver_or_its_node(rig: &Rig, nodes: [usize; 2]) -> Verdict {
    let ([own, peer], cluster) = (nodes, &mut rig.cluster(rig.setup().host)?);
    let shared = Shared::page(rig, cluster, nodes)?;
    let assert_gone = |cluster: &mut Cluster, import: scivia_host::Import| {
        cluster.host(own).write(WINDOW_BAR, import.window(), b"stale");
        assert_refused(cluster.driver(own, |_, device| import.barrier(device)), "not mapped");
        shared.assert_memory(cluster);
    };
    let import = shared.window.import;
    while !cluster.driver(own, |driver, device| driver.try_unimport(device, import))? {}
    assert_gone(cluster, import);

    let span = shared.exported.span;
    let tag = cluster.driver(own, |driver, _| driver.create_tag())?;
    let import =
        cluster.driver(own, |driver, device| driver.import(device, tag, peer as u16, span))?;
    assert_refused(cluster.driver(own, |driver, _| driver.destroy_tag(tag)), "imports");
    cluster.driver(own, |driver, device| driver.reclaim(device, tag))?;
    assert_gone(cluster, import);

    let window = cluster.import(own, shared.exported)?;
    cluster.inject(Event::Reset(own))?;
    cluster.tag(own)?;
    assert_refused(cluster.store(window, 0, b"stale"), "reset");
    assert_gone(cluster, window.import);

    let window = cluster.import(own, shared.exported)?;
    cluster.driver(own, |driver, device| Driver::open(device).map(|new| *driver = new))?;
    assert_gone(cluster, window.import);
    Ok(())
}

properties! {
    design: "topology: {ring: 2}";
    an_impossible_import_is_refused(design): 1 cases of any_pair(design);
    an_import_reaches_its_last_byte(design): 1 cases of any_pair(design);
    an_import_ends_with_its_tag_its_driver_or_its_node(design): 1 cases of any_pair(design);
}
