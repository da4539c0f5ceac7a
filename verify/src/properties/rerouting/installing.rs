//! The registers with which a driver or the manager replaces the tables.

use scivia_spec::registers::routing_control::{BARRED, FROZEN, GUARDED, INSTALLED};
use scivia_spec::registers::{
    ROUTE, ROUTE_SELECT, ROUTING_CONTROL, ROUTING_EPOCH, ROUTING_HEARTBEAT, ROUTING_KEY,
    ROUTING_LINKS, ROUTING_RULES, ROUTING_STATUS, routing_status as status,
};
use scivia_spec::routing::Route;

use super::block::Block;
use crate::designs::any_place;
use crate::prelude::*;

fn random_routes(rig: &Rig, block: &Block) -> Vec<Route> {
    let mut rng = rig.rng();
    let route = |destination| Route {
        destination,
        output: (rng.random_range(0..=block.links) as u8).checked_sub(1),
        taken: rng.random::<u8>() & block.all_links() as u8,
    };
    (0..block.nodes as u16).map(route).collect()
}

fn load(block: &mut Block, routes: &[Route]) -> Verdict {
    routes.iter().try_for_each(|route| block.write(ROUTE, route.encode().into()))
}

/// The writes begin `delay` cycles into the sweeps that follow reset.
fn installed_tables_stay_until_they_are_handed_back(
    rig: &Rig,
    (node, delay): (usize, u64),
) -> Verdict {
    let presets = Block::running(rig, node)?.look_up_all()?;
    let mut block = Block::new(rig, node)?;
    block.bench.set("link_up", block.all_links());
    block.bench.run(delay)?;
    let mut routes = random_routes(rig, &block);
    routes.reverse();
    block.write(ROUTING_CONTROL, INSTALLED.mask())?;
    load(&mut block, &routes)?;
    routes.reverse();
    block.bench.set("neighbour_down", 1);
    block.set_links(0)?;
    assert_eq!(block.look_up_all()?, routes);
    assert_eq!(block.read_all()?, routes);
    assert_eq!(block.bench.get("forwarding"), block.all_links(), "there is no guard");

    block.bench.set("neighbour_down", 0);
    block.set_links(block.all_links())?;
    block.write(ROUTING_CONTROL, 0)?;
    assert_eq!(block.status(status::SWEEPING)?, 1);
    block.bench.run(block.reaction())?;
    assert_eq!(block.read_all()?, presets);
    Ok(())
}

fn writes_that_make_no_sense_change_nothing(rig: &Rig, node: usize) -> Verdict {
    let mut block = Block::running(rig, node)?;
    let mut presets = block.look_up_all()?;
    let routes = random_routes(rig, &block);
    load(&mut block, &routes)?;
    block.write(ROUTING_CONTROL, INSTALLED.mask())?;
    let absent = [block.nodes, block.nodes.next_power_of_two(), 4095].into_iter();
    for destination in absent.filter(|id| (rig.design().nodes()..4096).contains(id)) {
        load(&mut block, &[Route { destination: destination as u16, ..Route::default() }])?;
    }
    assert_eq!(block.look_up_all()?, presets);

    let last = block.links as u8 - 1;
    load(&mut block, &[Route { destination: 1, output: Some(7), taken: 0xFF }])?;
    presets[1].output = (last == 7).then_some(last);
    presets[1].taken = block.all_links() as u8;
    assert_eq!(block.look_up_all()?, presets);
    block.write(ROUTE_SELECT, 1)?;
    assert_eq!(Route::decode(block.read(ROUTE)? as u32), presets[1]);
    assert_eq!(block.read(ROUTING_LINKS)?, block.links as u64);
    Ok(())
}

fn only_the_holder_of_the_epoch_is_obeyed(
    rig: &Rig,
    (node, epoch, bit): (usize, u32, u32),
) -> Verdict {
    let (epoch, rival) = (u64::from(epoch), u64::from(epoch ^ 1 << bit));
    let mut block = Block::running(rig, node)?;
    let (presets, routes) = (block.look_up_all()?, random_routes(rig, &block));
    block.write(ROUTING_KEY, 0)?;
    block.write(ROUTING_EPOCH, epoch)?;
    block.write(ROUTING_CONTROL, INSTALLED.mask() | FROZEN.mask())?;

    block.write(ROUTING_KEY, rival)?;
    block.write(ROUTING_EPOCH, rival)?;
    load(&mut block, &routes)?;
    block.write(ROUTING_CONTROL, 0)?;
    assert_eq!([block.read(ROUTING_EPOCH)?, block.status(status::LOCKED)?], [epoch, 1]);
    assert_eq!((block.bench.get("forwarding"), block.look_up_all()?), (0, presets));
    for beat in [1, 0] {
        block.write(ROUTING_HEARTBEAT, beat)?;
        assert_eq!(block.read(ROUTING_HEARTBEAT)?, beat, "the heartbeat needs no key");
    }

    block.write(ROUTING_KEY, epoch)?;
    load(&mut block, &routes)?;
    block.write(ROUTING_CONTROL, INSTALLED.mask())?;
    assert_eq!((block.bench.get("forwarding"), block.look_up_all()?), (block.all_links(), routes));
    Ok(())
}

fn registers_read_back_and_other_offsets_read_zero(
    rig: &Rig,
    (node, epoch, rules, beat): (usize, u32, u32, u32),
) -> Verdict {
    let mut block = Block::running(rig, node)?;
    for (offset, value) in
        [(ROUTING_RULES, rules), (ROUTING_HEARTBEAT, beat), (ROUTING_EPOCH, epoch)]
    {
        block.write(offset, value.into())?;
    }
    block.bench.run(block.reaction())?;
    let links = status::UP.put(block.all_links()) | status::USABLE.put(block.all_links());
    for offset in (0..0x1000).step_by(4).filter(|&offset| offset != ROUTE) {
        let expected = match offset {
            ROUTING_STATUS => links | status::LOCAL_RULES.put(u64::from(rules & 1)),
            ROUTING_EPOCH => epoch.into(),
            ROUTING_RULES => u64::from(rules & 1),
            ROUTING_HEARTBEAT => u64::from(beat & 1),
            ROUTING_LINKS => block.links as u64,
            _ => 0,
        };
        let ignored = if offset == ROUTING_STATUS { status::BARRED.mask() } else { 0 };
        assert_eq!(block.read(offset)? & !ignored, expected, "at {offset:#x}");
    }
    Ok(())
}

/// A node on that ring may have been reset, and so have its presets again.
fn guard_shuns_a_ring_that_has_been_down_since_the_freeze(
    rig: &Rig,
    (node, link): (usize, usize),
) -> Verdict {
    let mut block = Block::running(rig, node)?;
    let (all, link) = (block.all_links(), link % block.links);
    let routes = random_routes(rig, &block);
    let guarded = INSTALLED.mask() | GUARDED.mask();
    block.write(ROUTING_CONTROL, guarded | FROZEN.mask())?;
    load(&mut block, &routes)?;
    block.bench.set("link_up", all ^ 1 << link);
    block.bench.tick()?;
    block.set_links(all)?;
    assert_eq!(block.bench.get("forwarding"), 0);
    assert!(block.look_up_all()?.iter().all(|route| route.output.is_none()));
    block.write(ROUTING_CONTROL, guarded)?;
    assert_eq!(block.status(status::BARRED)?, 1 << link);
    assert_eq!(block.bench.get("forwarding"), all ^ 1 << link);
    let shun =
        |&route: &Route| Route { output: route.output.filter(|&l| l != link as u8), ..route };
    assert_eq!(block.look_up_all()?, Vec::from_iter(routes.iter().map(shun)));

    for barred in [all, 0] {
        block.write(ROUTING_CONTROL, guarded | FROZEN.mask() | BARRED.put(barred))?;
        block.write(ROUTING_CONTROL, guarded)?;
        assert_eq!(block.bench.get("forwarding"), all ^ barred);
    }
    assert_eq!(block.look_up_all()?, routes);
    Ok(())
}

properties! {
    design: "topology: {torus: [3, 3]}";
    needs: has_fabric;
    installed_tables_stay_until_they_are_handed_back(design):
        24 cases of (any_place(design), 0..4 * design.nodes() as u64);
    writes_that_make_no_sense_change_nothing(design): 16 cases of any_place(design);
    only_the_holder_of_the_epoch_is_obeyed(design):
        16 cases of (any_place(design), any::<u32>(), 0..32u32);
    registers_read_back_and_other_offsets_read_zero(design):
        24 cases of (any_place(design), any::<u32>(), any::<u32>(), any::<u32>());
    guard_shuns_a_ring_that_has_been_down_since_the_freeze(design):
        16 cases of (any_place(design), 0..8usize);
}
