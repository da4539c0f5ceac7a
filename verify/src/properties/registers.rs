//! What a node's registers say of a cluster that has done nothing.

use scivia_host::{Device, Error};
use scivia_sim::Cluster;
use scivia_spec::registers::*;

use super::link::Checked;
use crate::designs::has_registers;
use crate::prelude::*;

fn read(cluster: &mut Cluster, id: usize, offset: u64) -> Checked<u64> {
    Ok(cluster.registers(id, |device| device.read_register(offset).map_err(Error::Device))?.into())
}

fn they_describe_the_build(rig: &Rig, id: usize) -> Verdict {
    let (design, params) = (rig.design(), rig.design().params());
    let mut due = vec![
        (IDENTITY, MAGIC),
        (VERSION, INTERFACE_VERSION),
        (NODE, node::NODES.put(design.nodes() as u64) | node::ID.put(id as u64)),
        (TIMEOUT, params.timeout),
    ];
    if is_pcie(design) {
        let ways = tlb_size::WAYS.put(params.tlb_ways as u64);
        let slot_bits = import_layout::SLOT_BITS.put(params.import_bytes.ilog2().into());
        let pages = export_limits::PAGES.put(params.export_pages as u64);
        due.extend([
            (CONTEXTS, params.contexts as u64),
            (MAILBOXES, params.mailboxes as u64),
            (TLB_SIZE, ways | tlb_size::ENTRIES.put(params.tlb_entries as u64)),
            (IMPORT_LAYOUT, slot_bits | import_layout::COUNT.put(params.imports as u64)),
            (EXPORT_LIMITS, pages | export_limits::EXPORTS.put(params.exports as u64)),
        ]);
    }
    let mut cluster = rig.cluster(rig.setup().host)?;
    for (offset, value) in due {
        assert_eq!(read(&mut cluster, id, offset)?, value, "at {offset:#x}");
    }
    Ok(())
}

fn no_counter_moves_at_rest(rig: &Rig, id: usize) -> Verdict {
    let bus = if is_pcie(rig.design()) { Bus::Pcie } else { Bus::Axi4 };
    let mut cluster = rig.cluster(rig.setup().host)?;
    let mut look = || {
        cluster.run(rig.design().params().link_timing().longest_lap)?;
        let counts = bus.counters().map(|(name, at)| Ok((name, read(&mut cluster, id, at)?)));
        counts.collect::<Checked<Vec<_>>>()
    };
    assert_eq!(look()?, look()?);
    Ok(())
}

properties! {
    design: "topology: {ring: 4}";
    needs: has_registers;
    they_describe_the_build(design): 2 cases of any_node(design);
    no_counter_moves_at_rest(design): 1 cases of any_node(design);
}
