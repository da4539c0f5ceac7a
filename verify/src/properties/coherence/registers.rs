//! The registers describe the range, show the lists and count the steps.

use scivia_spec::coherence::{COUNTERS, HomeState};
use scivia_spec::registers::{
    Bus, CACHE_LINES, COHERENCE_STATUS, COHERENT_BASE_HIGH, COHERENT_BASE_LOW, COHERENT_BYTES,
    coherence_status,
};

use super::arena::{Plot, any_plot, brisk_cluster, config, players};
use super::lists;
use crate::designs::has_registers;
use crate::prelude::*;

fn describe_the_range_and_the_cache(rig: &Rig, node: usize) -> Verdict {
    let (mut cluster, config) = (brisk_cluster(rig)?, config(rig.design()));
    for (offset, value) in [
        (COHERENT_BASE_LOW, config.base % (1 << 32)),
        (COHERENT_BASE_HIGH, config.base >> 32),
        (COHERENT_BYTES, config.size),
        (CACHE_LINES, config.cache_lines as u64),
        (COHERENCE_STATUS, coherence_status::READY.mask()),
    ] {
        assert_eq!(cluster.axi_register(node, offset)?, value, "at {offset:#x}");
    }
    Ok(())
}

/// All read one line, and then the head writes it, and it is flushed.
fn show_the_list_and_count_its_steps(rig: &Rig, plot: Plot) -> Verdict {
    let (cluster, mut nodes) = (&mut brisk_cluster(rig)?, players(rig.design()));
    let line = plot.lines(&config(rig.design())).start;
    let (count, names) = (nodes.len() as u64, COUNTERS.try_into()?);
    for &node in &nodes {
        cluster.axi_read(node, plot.address, 8)?;
    }
    nodes.reverse();
    assert_eq!(lists::walk(cluster, plot.home, line)?, (HomeState::Fresh, nodes.clone()));
    assert_eq!(cluster.counters(names)?, [count, 2 * count - 1, 0, 0, 0]);

    let delivered = cluster.counters(["requests_delivered"])?;
    for &node in &nodes {
        cluster.axi_read(node, plot.address, 64)?;
    }
    assert_eq!(cluster.counters(["requests_delivered"])?, delivered, "a hit sends nothing");

    cluster.axi_write(nodes[0], plot.address, &[1])?;
    assert_eq!(lists::walk(cluster, plot.home, line)?, (HomeState::Gone, vec![nodes[0]]));
    assert_eq!(cluster.ram(plot.home).read(plot.offset, 1), [0]);
    cluster.flush_caches()?;
    assert_eq!(lists::walk(cluster, plot.home, line)?, (HomeState::Home, Vec::new()));
    assert_eq!(cluster.ram(plot.home).read(plot.offset, 1), [1]);
    assert_eq!(cluster.counters(names)?, [count + 1, 3 * count, 0, 1, 0]);
    Ok(())
}

/// While the registers show a line that two nodes share, so that few of them are 0.
fn other_offsets_read_zero_and_ignore_writes(rig: &Rig, plot: Plot) -> Verdict {
    let (cluster, nodes) = (&mut brisk_cluster(rig)?, players(rig.design()));
    let line = plot.lines(&config(rig.design())).start;
    for &node in &nodes {
        cluster.axi_read(node, plot.address, 8)?;
    }
    let list = lists::walk(cluster, plot.home, line)?;
    let registers = Bus::Axi4.registers().map(|register| register.offset);
    let known = Vec::from_iter(registers.chain(Bus::Axi4.counters().map(|(_, offset)| offset)));
    let own = known.iter().filter(|&&offset| offset >= COHERENT_BASE_LOW);
    let near = own.flat_map(|offset| (2..12).map(move |bit| offset ^ 1 << bit));
    for offset in near.filter(|offset| !known.contains(offset)) {
        cluster.set_axi_register(plot.home, offset, u32::MAX.into())?;
        assert_eq!(cluster.axi_register(plot.home, offset)?, 0, "at {offset:#x}");
    }
    assert_eq!(lists::walk(cluster, plot.home, line)?, list);
    Ok(())
}

properties! {
    design: super::RING;
    needs: super::is_coherent;
    describe_the_range_and_the_cache(design) if has_registers: 1 cases of any_node(design);
    show_the_list_and_count_its_steps(design) if has_registers: 3 cases of any_plot(design);
    other_offsets_read_zero_and_ignore_writes(design) if has_registers: 2 cases of any_plot(design);
}
