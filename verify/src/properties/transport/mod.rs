//! Properties of the transport, on several instances joined by a network written in Rust.

mod beats;
mod bridge;
mod cut_through;
mod delivery;
mod initiator;
mod ledger;
mod network;
mod outages;
mod pace;
mod resets;
mod ring;
mod sharing;
mod target;
mod testbed;

use crate::Property;

pub fn properties() -> Vec<Property> {
    let groups = [
        delivery::properties,
        resets::properties,
        outages::properties,
        pace::properties,
        cut_through::properties,
        sharing::properties,
    ];
    groups.into_iter().flat_map(|group| group()).collect()
}

#[cfg(test)]
mod tests {
    use scivia_gen::Design;
    use scivia_spec::transport::Timing;

    use super::*;
    use crate::assert_holds;

    #[test]
    fn they_hold_with_three_nodes_one_slot_and_a_short_timeout() {
        let config = "topology: {ring: 3}\nlink: {input_slots: 1, output_slots: 1}\n\
                      transport: {timeout: 30000 cycles}";
        assert_holds(&properties(), config);
    }

    #[test]
    fn the_manual_gives_the_times_of_the_default_rings() {
        let manual = include_str!("../../../../docs/transport.md");
        let table = manual
            .split_once("| Ring of 4 | Ring of 8 | 3x3 torus |\n|---|---|---|---|\n")
            .unwrap()
            .1;
        let rows = table.lines().take_while(|line| line.starts_with('|'));
        for (column, topology) in [(2, "ring: 4"), (3, "ring: 8"), (4, "torus: [3, 3]")] {
            let design = Design::parse(&format!("topology: {{{topology}}}")).unwrap();
            let Timing { tick, room_wait, lifetime, silence, rest, longest_probe_wait, .. } =
                design.params().transport_timing();
            let cells = rows.clone().map(|row| row.split('|').nth(column).unwrap());
            let stated: Vec<u64> =
                cells.map(|cell| cell.trim().replace(',', "").parse().unwrap()).collect();
            assert_eq!(stated, [tick, room_wait, lifetime, silence, rest, longest_probe_wait]);
        }
    }
}
