//! The transport's end of a lane.

use std::collections::VecDeque;

use scivia_sim::Port;
use scivia_spec::export::status;

use super::grants::Grants;
use super::oracle::Oracle;
use super::packets::{LOADS, Packet, scramble};
use crate::prelude::*;

const TICKETS: u64 = 1 << 31;

pub struct Lane {
    /// Packets that have yet to be given room.
    pub waiting: VecDeque<Packet>,
    /// When each packet was delivered.
    pub delivery_times: Vec<u64>,
    index: usize,
    room: Port,
    deliveries: Sender<5>,
    delivered: Receiver<1>,
    payloads: Sender<2>,
    /// Whether the block offers to take a payload's words.
    takes_words: Port,
    on_the_way: VecDeque<Packet>,
    results: Receiver<2>,
    answers: Receiver<2>,
    launched: u64,
    finished: u64,
    /// A result whose answer is still coming, and its words so far.
    answering: Option<(u64, Vec<u64>)>,
}

impl Lane {
    pub fn new(export: &mut Bench, index: usize, stall: u8) -> Self {
        let port = |part| format!("{}_{part}", ["stores", "loads"][index]);
        let fields = ["source", "command", "offset", "extended", "ticket"];
        Self {
            waiting: VecDeque::new(),
            delivery_times: Vec::new(),
            index,
            room: export.port(&port("room")),
            deliveries: export.sender(&port("delivery"), fields).stalling(stall),
            delivered: export.monitor(&port("delivery"), ["ticket"]),
            payloads: export.sender(&port("delivery_data"), ["data", "last"]).stalling(stall),
            takes_words: export.port(&port("delivery_data_ready")),
            on_the_way: VecDeque::new(),
            results: export.receiver(&port("result"), ["ticket", "status"]).stalling(stall),
            answers: export.receiver(&port("result_data"), ["data", "last"]).stalling(stall),
            launched: 0,
            finished: 0,
            answering: None,
        }
    }

    pub fn is_idle(&self) -> bool {
        let has_sent_all = self.waiting.is_empty() && self.payloads.pending() == 0;
        has_sent_all && self.finished == self.launched && self.answers.is_empty()
    }

    /// As in the transport, a packet may be given room before the last has been counted.
    pub fn launch(&mut self, export: &Bench) {
        let words = self.payloads.pending();
        assert!(words == 0 || export.get(self.takes_words) == 1, "a packet with room must wait");
        let may_go = export.get(self.room) == 1 && self.on_the_way.is_empty() && words <= 2;
        let Some(packet) = self.waiting.pop_front_if(|_| may_go) else { return };
        let Packet { source, command, offset, extended, .. } = packet;
        let ticket = scramble(self.launched) % TICKETS;
        self.deliveries.send([source.into(), command, offset, extended.into(), ticket]);
        let beats = (1..).zip(&packet.payload);
        self.payloads.send_all(beats.map(|(n, &word)| [word, (n == packet.payload.len()).into()]));
        self.on_the_way.push_back(packet);
        self.launched += 1;
    }

    pub fn collect(&mut self, grants: &Grants, oracle: &mut Oracle) {
        if let Some((cycle, _)) = self.delivered.take_timed() {
            let packet = self.on_the_way.pop_front().expect("it was launched");
            let place = grants.judge(&packet);
            oracle.deliver(packet, place, cycle);
            self.delivery_times.push(cycle);
        }
        if self.answering.is_none()
            && let Some([ticket, given]) = self.results.take()
        {
            assert_eq!(ticket, scramble(self.finished) % TICKETS);
            self.answering = Some((given, Vec::new()));
        }
        let Some((given, words)) = &mut self.answering else { return };
        if self.index == LOADS && *given == status::DONE {
            let Some([word, last]) = self.answers.take() else { return };
            words.push(word);
            if last == 0 {
                return;
            }
        }
        oracle.finish(self.index, *given, std::mem::take(words));
        self.answering = None;
        self.finished += 1;
    }
}
