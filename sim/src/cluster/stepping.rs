//! One tick of the cables and the boards: on one clock, or each on its own.

use rand::Rng;
use scivia_gen::Design;
use scivia_spec::packet::Word;

use super::Cluster;
use super::board::Board;
use crate::phy::{self, CYCLE, Carried, Clock, Sockets};
use crate::watcher::Crossing;
use crate::{Error, Model, ModelError, Wave};

/// Samples of the waves in a tick, if nodes have clocks of their own. `ddr16` needs as many.
const SLICES: u64 = 8;

/// Sees each word as it leaves a cable, after the node and link at each end, and may change it.
pub type Tap<'a> = &'a mut dyn FnMut((usize, usize), (usize, usize), &mut Word);

/// What only a cluster has whose nodes have clocks of their own.
#[derive(Default)]
pub(super) struct OwnClocks {
    /// Ticks that the boards have run.
    ticks: u64,
    carried: Carried,
}

/// A node's clock and plugs, if its PHY has any.
pub(super) fn sockets(
    design: &Design,
    model: &Model,
    links: usize,
    ppm: f64,
    random: &mut impl Rng,
) -> Result<Option<Sockets>, ModelError> {
    let plugs = (0..links).map(|link| phy::plug(design, model, &format!("link{link}_")));
    let plugs: Option<Vec<_>> = plugs.collect::<Result<_, _>>()?;
    Ok(plugs.map(|plugs| Sockets::new(Clock::new(ppm, random.random()), plugs)))
}

fn sockets_of(board: &mut Board) -> &mut Sockets {
    board.sockets.as_mut().expect("all nodes have the same PHY")
}

impl Cluster {
    pub(super) fn step_on_one_clock(&mut self, mut tap: Option<Tap>) -> Result<(), Error> {
        let cycle = self.cycle();
        for (index, wire) in self.wires.iter_mut().enumerate() {
            let sent = self.boards[wire.from.node].transmitted(wire.from.link);
            let mut word = wire.cable.carry(sent);
            if let Some(tap) = &mut tap {
                tap((wire.from.node, wire.from.link), (wire.to.node, wire.to.link), &mut word);
            }
            self.boards[wire.to.node].receive(wire.to.link, word);
            if let Some(sent) = sent.filter(|_| !wire.cable.cut) {
                wire.meter.see(sent);
                self.trace.iter_mut().try_for_each(|trace| trace.word(cycle, index, word))?;
            }
            if let Some(watcher) = &mut self.watcher {
                let crossing = wire.entering(&self.boards[wire.from.node]);
                let is_heeded = || self.boards[wire.to.node].link_up(wire.to.link);
                watcher
                    .see([index, wire.from.node], crossing, is_heeded)
                    .map_err(wire.blame(cycle))?;
            }
        }
        if self.wave.is_some() {
            self.boards.iter_mut().for_each(Board::settle);
            self.sample()?;
        }
        match self.ahead {
            None => self.boards.step(),
            Some(_) => self.follow_nodes(),
        }
        self.sample()
    }

    /// Lets the nodes run ahead unless they have, and takes the boards through one cycle of that.
    fn follow_nodes(&mut self) {
        let next_event = self.schedule.front().map(|(cycle, _)| cycle - self.cycle());
        let Self { ahead, boards, wires, design, horizon, age, .. } = self;
        let ahead = ahead.as_mut().expect("the nodes run ahead");
        if ahead.is_caught_up() {
            let limits = [horizon.saturating_sub(*age).max(1), next_event.unwrap_or(u64::MAX)];
            let limits = limits.into_iter().chain(boards.iter().map(Board::foresight));
            ahead.run(limits.fold(design.cable() as u64 + 1, u64::min), boards, wires);
        }
        ahead.show_next(boards, Board::tick);
    }

    pub(super) fn step_on_own_clocks(&mut self) -> Result<(), Error> {
        let slices = if self.wave.is_some() { SLICES } else { 1 };
        for _ in 0..slices {
            self.boards.iter_mut().for_each(|board| sockets_of(board).allow(CYCLE / slices));
            self.boards.step();
            self.sample()?;
        }

        let (cycle, flight) = (self.cycle(), self.design.cable() as u64);
        let OwnClocks { ticks, carried } = self.own_clocks.as_mut().expect("it has them");
        for (index, wire) in self.wires.iter_mut().enumerate() {
            let sender = &mut self.boards[wire.from.node];
            let is_driven = !sender.is_killed() && !wire.cable.cut;
            let sent = sockets_of(sender).sent(wire.from.link);
            let line = wire.line.as_mut().expect("a PHY with plugs has lines");
            line.carry(*ticks * CYCLE, is_driven.then_some(&sent[..]), &mut wire.cable, carried);
            sent.clear();
            let receiver = sockets_of(&mut self.boards[wire.to.node]);
            receiver.deliver(wire.to.link, carried.changes.drain(..));

            for [sent, damaged] in carried.words.drain(..) {
                wire.meter.see(sent);
                if let Some(watcher) = &mut self.watcher {
                    let crossing = Crossing { sent: Some(sent), arrived: damaged };
                    watcher
                        .see([index, wire.from.node], crossing, || true)
                        .map_err(wire.blame(cycle))?;
                }
                wire.crossing.extend(self.trace.is_some().then_some((*ticks + flight, damaged)));
            }
            while let Some((_, word)) = wire.crossing.pop_front_if(|(tick, _)| *tick <= *ticks) {
                self.trace.iter_mut().try_for_each(|trace| trace.word(cycle, index, word))?;
            }
        }
        *ticks += 1;
        Ok(())
    }

    /// The time of cycle 0 in the waves.
    pub(crate) fn wave_origin(&self) -> Option<u64> {
        let samples = if self.own_clocks.is_some() { SLICES } else { 2 };
        self.wave.as_ref().map(|_| samples * self.origin)
    }

    fn sample(&self) -> Result<(), Error> {
        let sampled = self.wave.as_ref().map_or(Ok(()), Wave::sample);
        sampled.map_err(|fault| Error::Input(format!("cannot record the waves: {fault}")))
    }
}
