//! The target between a transport's two lanes and a memory.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::error::Error;
use std::rc::Rc;

use rand_xoshiro::Xoshiro256PlusPlus;
use scivia_sim::Port;
use scivia_sim::axi::{Pace, Ram, Touch};
use scivia_spec::axi::Export;
use scivia_spec::export::status;

use super::oracle::{Oracle, Outcome};
use crate::prelude::*;
use crate::properties::export::packets::{LOADS, Operation, Packet, STORES, scramble};

const TICKETS: u64 = 1 << 31;

pub struct Lane {
    /// Packets that have yet to be given room.
    pub waiting: VecDeque<Packet>,
    pub results: Receiver<2>,
    pub room: Port,
    deliveries: Sender<5>,
    payloads: Sender<2>,
    /// Whether the block offers to take a delivery, and a payload's words.
    takes: [Port; 2],
    answers: Receiver<2>,
    launched: usize,
}

impl Lane {
    fn new(bench: &mut Bench, name: &str, stall: u8) -> Self {
        let port = |part| format!("{name}_{part}");
        let fields = ["source", "command", "offset", "extended", "ticket"];
        Self {
            waiting: VecDeque::new(),
            results: bench.receiver(&port("result"), ["ticket", "status"]).stalling(stall),
            room: bench.port(&port("room")),
            deliveries: bench.sender(&port("delivery"), fields).stalling(stall),
            payloads: bench.sender(&port("delivery_data"), ["data", "last"]).stalling(stall),
            takes: ["delivery_ready", "delivery_data_ready"].map(|part| bench.port(&port(part))),
            answers: bench.receiver(&port("result_data"), ["data", "last"]).stalling(stall),
            launched: 0,
        }
    }

    pub fn is_done(&self) -> bool {
        self.waiting.is_empty() && self.results.len() == self.launched
    }

    fn launch(&mut self, packet: &Packet) {
        let Packet { source, command, offset, extended, .. } = *packet;
        let ticket = scramble(self.launched as u64) % TICKETS;
        self.deliveries.send([source.into(), command, offset, extended.into(), ticket]);
        let beats = (1..).zip(&packet.payload);
        self.payloads.send_all(beats.map(|(n, &word)| [word, (n == packet.payload.len()).into()]));
        self.launched += 1;
    }

    fn take_outcomes(&self, has_answers: bool) -> VecDeque<Outcome> {
        let outcome = |(number, (cycle, [ticket, given])): (u64, (u64, [u64; 2]))| {
            assert_eq!(ticket, scramble(number) % TICKETS, "result {number} is out of order");
            let mut answer = Vec::new();
            let mut has_more = has_answers && given == status::DONE;
            while has_more {
                let (cycle, [word, last]) = self.answers.take_timed().expect("an answer follows");
                answer.push((cycle, word));
                has_more = last == 0;
            }
            Outcome { cycle, status: given, answer }
        };
        let results = std::iter::from_fn(|| self.results.take_timed());
        let outcomes = (0..).zip(results).map(outcome).collect();
        assert!(self.answers.is_empty(), "some words belong to no result");
        outcomes
    }
}

pub struct Harness {
    pub bench: Bench,
    pub lanes: [Lane; 2],
    pub ram: Rc<RefCell<Ram>>,
    exports: Vec<Export>,
    /// The packets of both lanes, in the order of their deliveries.
    delivered: Vec<Packet>,
    write_responses: Receiver<1>,
    read_beats: Receiver<1>,
    counters: Port,
    counted: [usize; 4],
    rng: Xoshiro256PlusPlus,
}

impl Harness {
    /// The transport's streams pause in `stall` percent of all cycles.
    pub fn new(rig: &Rig, pace: Pace, stall: u8) -> Result<Self, Box<dyn Error>> {
        let mut bench = rig.bench("axi_target")?;
        let ram = bench.axi_ram("m_axi");
        ram.borrow_mut().pace = pace;
        let mut harness = Self {
            lanes: ["stores", "loads"].map(|name| Lane::new(&mut bench, name, stall)),
            ram,
            exports: super::exports(rig.design()),
            delivered: Vec::new(),
            write_responses: bench.monitor("m_axi_b*", ["resp"]),
            read_beats: bench.monitor("m_axi_r*", ["last"]),
            counters: bench.port("counted"),
            counted: [0; 4],
            rng: rig.rng(),
            bench,
        };
        harness.bench.reset()?;
        harness.bench.tick()?;
        Ok(harness)
    }

    pub fn send(&mut self, packet: Packet) {
        self.lanes[packet.lane].waiting.push_back(packet);
    }

    /// Sends a sound packet from node 0.
    pub fn ask(&mut self, operation: Operation, offset: u64) {
        let noise = self.rng.random();
        self.send(Packet::new(operation, offset, 0, noise));
    }

    /// Delivers as hastily as a transport may: in the cycle that shows room, right after the last.
    pub fn tick(&mut self) -> Verdict {
        let first = self.rng.random_range(STORES..=LOADS);
        for index in [first, 1 - first] {
            let is_delivering = self.lanes.iter().any(|lane| lane.deliveries.pending() > 0);
            let is_in_turn = !is_delivering && self.lanes[1 - index].payloads.pending() == 0;
            let lane = &mut self.lanes[index];
            let may_go = is_in_turn && self.bench.get(lane.room) == 1;
            if let Some(packet) = lane.waiting.pop_front_if(|_| may_go) {
                lane.launch(&packet);
                self.delivered.push(packet);
            }
        }
        for lane in &self.lanes {
            let pending = [lane.deliveries.pending(), lane.payloads.pending()];
            for (count, port) in pending.into_iter().zip(lane.takes) {
                assert!(count == 0 || self.bench.get(port) == 1, "a packet with room must wait");
            }
        }
        let pulses = self.bench.get(self.counters) as usize;
        self.counted.iter_mut().enumerate().for_each(|(bit, count)| *count += pulses >> bit & 1);
        Ok(self.bench.tick()?)
    }

    pub fn run(&mut self, cycles: u64) -> Verdict {
        (0..cycles).try_for_each(|_| self.tick())
    }

    pub fn until(&mut self, what: &str, done: impl Fn(&Self) -> bool) -> Verdict {
        for _ in 0..100_000 {
            if done(self) {
                return Ok(());
            }
            self.tick()?;
        }
        Err(format!("gave up waiting for {what}").into())
    }

    /// Runs until the block holds no work, and has the oracle judge all that has happened.
    pub fn finish(mut self) -> Result<[VecDeque<Outcome>; 2], Box<dyn Error>> {
        self.until("every result", |harness| harness.lanes.iter().all(Lane::is_done))?;
        // `occupied` does not show the last answer for the few cycles that it spends in a block RAM.
        self.run(8)?;
        self.until("the block to empty", |harness| harness.bench.get("occupied") == 0)?;
        self.run(8)?;
        assert!(self.ram.borrow().is_idle(), "a transaction belongs to no request");
        let outcomes = [STORES, LOADS].map(|lane| self.lanes[lane].take_outcomes(lane == LOADS));
        let touches: Vec<Touch> = self.ram.borrow_mut().take_log().collect();
        let write_ends = std::iter::from_fn(|| self.write_responses.take_timed());
        let read_ends = std::iter::from_fn(|| self.read_beats.take_timed());
        let ends = [
            write_ends.map(|(cycle, _)| cycle).collect(),
            read_ends.filter(|(_, [last])| *last == 1).map(|(cycle, _)| cycle).collect(),
        ];
        let counted = Oracle::new(self.exports, &touches, ends).judge(&self.delivered, &outcomes);
        assert_eq!(self.counted, counted, "the counters");
        Ok(outcomes)
    }
}
