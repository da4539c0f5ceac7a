//! Each of the driver's ways to withdraw an export, on a whole cluster and under traffic.

use scivia_host::{Driver, ExportAttributes, Rights};
use scivia_sim::pcie::Settings;
use scivia_sim::{Buffer, Cluster, Error, Event, Exported, Window};
use scivia_spec::page_table::PAGE_BYTES;
use scivia_spec::window::Fault;

use crate::prelude::*;

const PAGE: usize = PAGE_BYTES as usize;

/// A page of node 1, and a window on it for node 0.
fn share(cluster: &mut Cluster) -> Result<(Buffer, Exported, Window), Error> {
    let page = cluster.buffer(1, PAGE)?;
    let exported = cluster.export(page, true)?;
    Ok((page, exported, cluster.import(0, exported)?))
}

/// Calls `withdraw` in the middle of a long stream of stores, and checks that the rest fail.
fn assert_cuts_a_stream(
    cluster: &mut Cluster,
    (page, window): (Buffer, Window),
    fault: Fault,
    withdraw: impl FnOnce(&mut Cluster) -> Result<(), Error>,
) -> Verdict {
    let before = cluster.read(page);
    (1..=32).try_for_each(|round| cluster.store(window, 0, &[before[0] + round; PAGE]))?;
    cluster.until("the first store", |cluster| cluster.read(page.slice(0..1))[0] != before[0])?;
    withdraw(cluster)?;
    cluster.take_writes().for_each(drop);
    assert_eq!(cluster.barrier(window)?, Err(fault));
    assert!(cluster.take_writes().all(|write| write.node != page.node), "a store landed late");
    Ok(())
}

fn new_rights_and_tags_act_on_exports_at_once(rig: &Rig, host: Settings) -> Verdict {
    let cluster = &mut rig.cluster(host)?;
    let (page, _, window) = share(cluster)?;
    let (tag, other) = (cluster.tag(1)?, cluster.driver(1, |driver, _| driver.create_tag())?);
    let set = |cluster: &mut Cluster, tag, rights| {
        cluster.driver(1, |driver, device| driver.set_access(device, page.handle, tag, rights))
    };
    let read_only = Rights { remote_write: false, ..Rights::ALL };
    assert_cuts_a_stream(cluster, (page, window), Fault::Forbidden, |c| set(c, tag, read_only))?;
    assert_eq!(cluster.load(window, 0, 8)?, cluster.read(page.slice(0..8)));
    set(cluster, tag, Rights::LOCAL)?;
    assert_eq!(cluster.load(window, 0, 8)?, [0xff; 8]);
    assert_eq!(cluster.barrier(window)?, Err(Fault::Forbidden));
    set(cluster, tag, Rights::ALL)?;
    assert_cuts_a_stream(cluster, (page, window), Fault::Forbidden, |c| set(c, other, Rights::ALL))
}

fn export_ends_with_its_region_its_process_or_its_driver(rig: &Rig, host: Settings) -> Verdict {
    for ending in ["region", "process", "driver"] {
        let cluster = &mut rig.cluster(host)?;
        let ((page, _, window), tag) = (share(cluster)?, cluster.tag(1)?);
        assert_cuts_a_stream(cluster, (page, window), Fault::NoSuchAddress, |cluster| {
            cluster.driver(1, |driver, device| match ending {
                "region" => driver.deregister(device, page.handle),
                "process" => driver.reclaim(device, tag),
                _ => Driver::open(device).map(|new| *driver = new),
            })
        })?;
    }
    Ok(())
}

fn export_to_one_node_refuses_the_other(rig: &Rig, host: Settings) -> Verdict {
    let cluster = &mut rig.cluster(host)?;
    let page = cluster.buffer(1, PAGE)?;
    for invited in 0..2 {
        let terms = ExportAttributes::new(true).with_node(invited as u16);
        let span = cluster.driver(1, |driver, device| {
            driver.export(device, page.handle, page.address, PAGE_BYTES, terms)
        })?;
        let exported = Exported { node: 1, span };
        for node in 0..2 {
            let window = cluster.import(node, exported)?;
            cluster.store(window, (2 * invited + node) as u64, &[1])?;
            assert_eq!(
                cluster.barrier(window)?.err(),
                (node != invited).then_some(Fault::Forbidden)
            );
            cluster.unimport(window)?;
        }
        cluster.revoke(exported)?;
    }
    assert_eq!(cluster.read(page.slice(0..4)), [1, 0, 0, 1]);
    Ok(())
}

/// The answers to the loads that have arrived can no longer be sent.
fn cut_cable_does_not_keep_a_revocation_waiting(rig: &Rig, delay: u64) -> Verdict {
    let cluster = &mut rig.cluster(Settings::default())?;
    let (_, exported, window) = share(cluster)?;
    cluster.start_load(window, 0, PAGE)?;
    cluster.run(delay)?;
    on_rings_of(rig.design(), 1, Event::Cut).into_iter().try_for_each(|cut| cluster.inject(cut))?;
    let start = cluster.cycle();
    cluster.revoke(exported)?;
    let params = rig.design().params();
    assert!(
        cluster.cycle() - start
            < params.transport_timing().silence + 20 * rig.design().host_latency()
    );
    Ok(())
}

properties! {
    design: "topology: {ring: 2}";
    needs: has_hosts_0_and_1;
    new_rights_and_tags_act_on_exports_at_once(design): 2 cases of any_host(design);
    export_ends_with_its_region_its_process_or_its_driver(design): 1 cases of any_host(design);
    export_to_one_node_refuses_the_other(design): 1 cases of any_host(design);
    cut_cable_does_not_keep_a_revocation_waiting: 3 cases of 60..600u64;
}
