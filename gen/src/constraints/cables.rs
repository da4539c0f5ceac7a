//! The page that says how to cable the boards.

use std::fmt::Write as _;

use crate::board::{Placement, Role};
use crate::{Board, Design};

pub(super) fn page(design: &Design, board: &Board, pins: &[Placement]) -> String {
    let mut page = format!(
        "# Cables for {} on {}\n\n\
         Join each pin under \"Out\" to the pin under \"In\", in the row of the same signal, on the\n\
         next board of its ring. Join the boards' grounds too, and none of their supplies.\n",
        design.name(),
        board.name()
    );
    let topology = design.topology();
    for link in 0..topology.links(0).len() {
        let is_here =
            move |pin: &&Placement| [Role::Clock(link), Role::Data(link)].contains(&pin.role);
        let way =
            |is_input| pins.iter().filter(is_here).filter(move |pin| pin.is_input == is_input);
        let _ = writeln!(page, "\n## Link {link}\n\n| Signal | Out | In |\n|---|---|---|");
        for out in way(false) {
            let far = out.port.replace("_tx_", "_rx_");
            let into = way(true).find(|pin| pin.port == far).expect("a link's two ways are alike");
            let signal = out.port.split_once("_tx_").map_or("", |(_, signal)| signal);
            let _ = writeln!(page, "| `{signal}` | {} | {} |", place(out), place(into));
        }
    }
    page += "\n## Rings\n\n| Ring | From | To |\n|---|---|---|\n";
    let end = |(node, link)| format!("node {node}, link {link}");
    for hop in topology.hops() {
        let ring = &design.rings()[hop.ring].name;
        let _ = writeln!(page, "| {ring} | {} | {} |", end(hop.from), end(hop.to));
    }
    page
}

fn place(Placement { pin, ball, .. }: &Placement) -> String {
    if pin == ball { ball.clone() } else { format!("{pin} ({ball})") }
}
