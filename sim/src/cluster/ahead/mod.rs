//! Runs the nodes' Verilog on other threads and ranks, a stretch of cycles ahead of all else.
//!
//! A word that enters a cable of *n* cycles cannot matter for *n* more, nor can anything that a
//! host does before its latency is over. So the nodes get their inputs for a whole stretch, and
//! run it with no word between them. The cables, the hosts and their programs then go through
//! those cycles one by one, with stand-ins that show what the nodes did. No result can differ.

mod pinout;
mod ranks;
mod share;
mod stand_in;

use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::HeadStart;
use super::board::Board;
use super::crew::Crew;
use super::wiring::Wire;
use crate::{Build, Error, Model, ModelError, Rtl};
use pinout::Pinout;
use ranks::{Assignment, Started};
pub use ranks::{Ranks, dismiss_ranks, serve_as_rank};
use share::{Frames, Orders, Share};
pub(super) use stand_in::StandIn;

/// What it takes to make a node's instance.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Seat {
    pub module: String,
    pub links: usize,
    pub seed: u64,
    pub head_start: HeadStart,
}

/// Each kind of node that has been met.
pub(super) struct Kinds<'a> {
    rtl: &'a Rtl,
    build: Build,
    known: HashMap<String, (Model, Arc<Pinout>)>,
}

impl<'a> Kinds<'a> {
    pub fn new(rtl: &'a Rtl, build: Build) -> Self {
        Self { rtl, build, known: HashMap::new() }
    }

    pub fn stand_in(&mut self, seat: &Seat) -> Result<StandIn, ModelError> {
        Ok(StandIn::new(self.of(seat)?.1.clone()))
    }

    fn of(
        &mut self,
        Seat { module, links, .. }: &Seat,
    ) -> Result<&(Model, Arc<Pinout>), ModelError> {
        if !self.known.contains_key(module) {
            let model = self.rtl.build(module, self.build)?;
            let pinout = Pinout::of(&model, *links)?.into();
            self.known.insert(module.clone(), (model, pinout));
        }
        Ok(&self.known[module])
    }

    fn crew(&mut self, shares: &[Vec<Seat>]) -> Result<Crew<Share>, ModelError> {
        let mut made = Vec::from_iter(shares.iter().map(|_| Share::default()));
        for (share, seats) in made.iter_mut().zip(shares) {
            for seat in seats {
                let (model, pinout) = self.of(seat)?;
                share.add(model.instance(seat.seed), pinout.clone(), seat.head_start);
            }
        }
        Ok(Crew::new(made, shares.len(), Share::run))
    }
}

pub(super) struct Ahead {
    /// The nodes of each share: first those of this process, and then of each further rank.
    nodes: Vec<Range<usize>>,
    own: Crew<Share>,
    ranks: Option<Rc<dyn Ranks>>,
    /// For the shares of the other ranks.
    orders: Vec<Orders>,
    frames: Vec<Frames>,
    /// The wire that ends at each link of each node.
    incoming: Vec<Vec<usize>>,
    /// The cycles of the present stretch that the boards have yet to see.
    unseen: Range<u64>,
    /// How often the shares have met.
    pub meetings: u64,
}

impl Ahead {
    /// Every board has a stand-in, which then shows its node's first state.
    pub fn new(
        mut kinds: Kinds,
        seats: &[Seat],
        threads: usize,
        ranks: Option<Rc<dyn Ranks>>,
        boards: &mut Crew<Board>,
        wires: &[Wire],
    ) -> Result<Self, Error> {
        let processes = ranks.as_ref().map_or(1, |ranks| ranks.count());
        let threads = threads.min(seats.len().div_ceil(processes));
        let edge = |share: usize| share * seats.len() / (processes * threads);
        let nodes = Vec::from_iter((0..processes * threads).map(|at| edge(at)..edge(at + 1)));
        let shares = Vec::from_iter(nodes.iter().map(|nodes| seats[nodes.clone()].to_vec()));
        let own = kinds.crew(&shares[..threads])?;
        let frames = match &ranks {
            Some(ranks) => assign(&**ranks, kinds.rtl, &shares[threads..])?,
            None => Vec::new(),
        };
        let mut incoming = Vec::from_iter(seats.iter().map(|seat| vec![0; seat.links]));
        wires.iter().enumerate().for_each(|(at, wire)| incoming[wire.to.node][wire.to.link] = at);
        let orders = frames.iter().map(|_| Orders::default()).collect();
        let mut ahead =
            Self { nodes, own, ranks, orders, frames, incoming, unseen: 0..1, meetings: 0 };
        ahead.show_next(boards, |_| {});
        Ok(ahead)
    }

    pub fn is_caught_up(&self) -> bool {
        self.unseen.is_empty()
    }

    /// Runs the nodes for so many cycles. The boards have the first one's words.
    pub fn run(&mut self, cycles: u64, boards: &mut Crew<Board>, wires: &[Wire]) {
        let (own, others) = self.nodes.split_at(self.nodes.len() - self.orders.len());
        let mut fill = |nodes: &Range<usize>, orders: &mut Orders| {
            orders.cycles = cycles;
            orders.words.clear();
            for node in nodes.clone() {
                let (board, incoming) = (&mut boards[node], &self.incoming[node]);
                board.settle();
                let host = (!board.is_killed()).then_some(&board.host);
                let in_flight = |link: usize| wires[incoming[link]].cable.in_flight();
                board.node.stand_in().order(cycles, host, in_flight, &mut orders.words);
            }
        };
        others.iter().zip(&mut self.orders).for_each(|(nodes, orders)| fill(nodes, orders));
        if let Some(ranks) = &self.ranks {
            for (rank, orders) in (1..).zip(self.orders.chunks(own.len())) {
                ranks::send(&**ranks, rank, &Some(orders));
            }
        }
        own.iter()
            .zip(self.own.iter_mut())
            .for_each(|(nodes, share)| fill(nodes, &mut share.orders));
        self.own.step();
        if let Some(ranks) = &self.ranks {
            let answer = |rank| ranks::receive::<Vec<Frames>>(&**ranks, rank);
            self.frames = (1..ranks.count()).flat_map(answer).collect();
        }
        (self.unseen, self.meetings) = (0..cycles, self.meetings + 1);
    }

    /// Gives each board its node's next frame, and then to `each`.
    pub fn show_next(&mut self, boards: &mut Crew<Board>, each: impl Fn(&mut Board)) {
        let cycle = self.unseen.next().expect("the nodes have run");
        let (cycles, mut boards) = (self.unseen.end as usize, boards.iter_mut());
        let all = self.own.iter().map(|share| &share.frames).chain(&self.frames);
        for (Frames { words, faults }, nodes) in all.zip(&self.nodes) {
            let mut start = 0;
            for (place, board) in boards.by_ref().take(nodes.len()).enumerate() {
                let stand_in = board.node.stand_in_mut();
                let length = stand_in.frame_words();
                stand_in.show(&words[start + cycle as usize * length..][..length]);
                let fault = faults.iter().find(|fault| (fault.0, fault.1) == (place, cycle));
                stand_in.fault = fault.map(|(.., why)| why.clone());
                start += cycles * length;
                each(board);
            }
        }
    }
}

/// Deals the shares to the other ranks, and gives their first frames.
fn assign(ranks: &dyn Ranks, rtl: &Rtl, shares: &[Vec<Seat>]) -> Result<Vec<Frames>, Error> {
    let others = 1..ranks.count();
    for (rank, shares) in others.clone().zip(shares.chunks(shares.len() / others.len())) {
        let files = rtl.files().map(|(name, text)| (name.to_owned(), text.to_owned())).collect();
        let assignment = Assignment { name: rtl.name().to_owned(), files, shares: shares.to_vec() };
        ranks::send(ranks, rank, &Some(assignment));
    }
    // Every answer is taken, so that each rank is free to be dismissed.
    let answers = Vec::from_iter(others.map(|rank| (rank, ranks::receive::<Started>(ranks, rank))));
    let mut frames = Vec::new();
    for (rank, answer) in answers {
        frames.extend(answer.map_err(|why| Error::Input(format!("rank {rank}: {why}")))?);
    }
    Ok(frames)
}
