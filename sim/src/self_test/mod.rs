//! Boards that run the self-test, each on its own oscillator, with their pins cabled together.
//!
//! Only the pins are driven and watched: all that is reported comes from the UARTs and the LEDs.

mod bench_board;
mod line;
mod terminal;

use std::fmt;

use scivia_gen::{Board, Design};
use scivia_routes::Hop;
use serde::Serialize;

use crate::{Error, Event, Rtl};
use bench_board::{BenchBoard, Cable};
pub use line::Line;

/// Time counts millionths of a cycle of the design's clock.
const CYCLE: u64 = 1_000_000;

/// How the boards are run.
pub struct Trial {
    /// It ends when each board has printed this many lines, and every event has come.
    pub lines: usize,
    /// Boards with an odd id run faster by this much.
    pub ppm: i32,
    /// Cuts and mends, each after its cycle.
    pub events: Vec<(u64, Event)>,
    /// Decides what registers and RAMs hold at power-up.
    pub seed: u64,
}

#[derive(Serialize)]
pub struct Outcome {
    pub lines: Vec<Line>,
    /// Why each board that did not pass did not.
    pub complaints: Vec<String>,
}

impl Trial {
    /// `rtl` has the self-test for this design and board.
    pub fn run(&self, design: &Design, board: &Board, rtl: &Rtl) -> Result<Outcome, Error> {
        self.events.iter().try_for_each(|(_, event)| event.check(design))?;
        let settings = board.fit(design).map_err(|error| Error::Input(error.to_string()))?;
        let model = rtl.model(Board::TOP)?;
        let wiring = bench_board::Wiring::new(&model, design, &settings)?;
        let boards = (0..design.nodes()).map(|id| BenchBoard::new(&model, &wiring, id, self));
        let mut boards = Vec::from_iter(boards);
        let cable = |Hop { ring, from, to }| Cable { ring, from, to, is_plugged: true };
        let mut cables = Vec::from_iter(design.topology().hops().map(cable));
        let mut events = self.events.clone();
        events.sort_by_key(|&(cycle, _)| std::cmp::Reverse(cycle));

        // A line has under 200 letters, even with the longest numbers.
        let patience = settings.interval_cycles + 200 * 12 * settings.bit_cycles;
        let mut lines = Vec::new();
        let is_awaited =
            |board: &BenchBoard| board.lines < self.lines && board.silence() < patience;
        while !events.is_empty() || boards.iter().any(is_awaited) {
            let id = (0..boards.len()).min_by_key(|&id| boards[id].next_edge).unwrap_or(0);
            let now = boards[id].next_edge / CYCLE;
            while let Some((_, event)) = events.pop_if(|(cycle, _)| *cycle <= now) {
                plug(&mut cables, design, &event);
            }
            lines.extend(boards[id].step()?);
            for cable in cables.iter().filter(|cable| cable.from.0 == id) {
                let levels = boards[id].sent(cable);
                boards[cable.to.0].receive(cable, &levels);
            }
        }
        let complaints = (0..boards.len()).filter_map(|id| self.complaint(id, &lines)).collect();
        Ok(Outcome { lines, complaints })
    }

    fn complaint(&self, board: usize, lines: &[Line]) -> Option<String> {
        let own = Vec::from_iter(lines.iter().filter(|line| line.board == board));
        let complaint = match own[..] {
            [.., before, last] if own.len() >= self.lines => last.complaint(before)?,
            _ => "its UART fell silent",
        };
        Some(format!("board {board}: {complaint}"))
    }
}

fn plug(cables: &mut [Cable], design: &Design, event: &Event) {
    let (Event::Cut(name) | Event::Mend(name)) = event else { return };
    let ring = design.topology().ring_named(name);
    if let Some(cable) = cables.iter_mut().find(|cable| Some(cable.ring) == ring) {
        cable.is_plugged = event.heals();
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        writeln!(formatter, "    cycle  board  LEDs      UART")?;
        self.lines.iter().try_for_each(|line| writeln!(formatter, "{line}"))?;
        match &self.complaints[..] {
            [] => writeln!(formatter, "\nEvery board passes."),
            complaints => writeln!(formatter, "\nFAILED\n{}", complaints.join("\n")),
        }
    }
}
