//! Predicts each protocol's figures from the design and the CPU's costs, with no simulation.
//!
//! A figure is a sum of the steps on a message's way, or the slowest stage of a pipeline. The steps
//! inside the nodes are constants, taken from single operations on a ring of 2.

use scivia_gen::Design;
use scivia_spec::link::PASS_CYCLES;
use scivia_spec::mailbox::{CELL_BYTES, SLOTS};

use super::cpu::{Costs, LINE};
use super::flags::{FLAGS_IN_A_WORD, Layout};
use super::{Figures, Protocol, Trial, mail, ring, sends};

/// Cycles inside both nodes, for 8 bytes. Loads and locks go there and back.
const STORE: f64 = 30.0;
const LOAD: f64 = 88.0;
const LOCK: f64 = 127.0;
const MAIL: f64 = 37.0;
const SEND: f64 = 57.0;
/// From a packet's write to its completion queue's entry, or to the end of its acknowledgement.
const NOTICE: f64 = 30.0;
/// Each further word is copied at five places.
const WORD: f64 = 5.0;
/// What a message takes of its receiving node, apart from its words.
const PACKET: f64 = 13.0;
const MAIL_PACKET: f64 = 17.0;
const SEND_PACKET: f64 = 21.0;

impl Trial {
    pub fn predict(&self, design: &Design, protocol: Protocol) -> Figures {
        let Costs { cached, missed, uncached, combined, work } =
            self.costs.in_cycles(design.clock_hz());
        let (nodes, size) = (design.nodes(), self.size);
        let (senders, words, lines) =
            (nodes as f64 - 1.0, size.div_ceil(8) as f64, size.div_ceil(LINE) as f64);
        let hosts = 2.0 * design.host_latency() as f64;
        // A message and its answer go round the ring once between them.
        let lap = (nodes * design.cable() + (nodes - 2) * PASS_CYCLES as usize) as f64;
        let (way, data) = (hosts + lap / 2.0, WORD * (words - 1.0));
        let figures =
            |[send, latency, receive]: [f64; 3], gap: f64, least: f64, memory: usize| Figures {
                round_trip: 2.0 * (send + latency + receive),
                latency,
                send_overhead: send,
                receive_overhead: receive,
                gap: gap.max(least).max(send),
                fan_in: 1000.0 / (gap.max(send) / senders).max(least).max(receive + work),
                fairness: 1.0,
                memory: memory as f64,
            };
        match protocol {
            Protocol::Slots | Protocol::Packed => {
                let is_packed = protocol == Protocol::Packed;
                let scan =
                    cached * nodes.div_ceil(if is_packed { FLAGS_IN_A_WORD } else { 1 }) as f64;
                let send = missed + lines * combined + uncached;
                // The flag leaves a store after the data, and arrives a packet after them.
                let latency = way + STORE + (data + PACKET - uncached).max(0.0) + scan / 2.0;
                let receive = missed + lines * missed + uncached;
                let gap = send + latency + receive + way + STORE;
                // The flag that goes back takes the node's other direction.
                let least = receive.max(2.0 * PACKET + words);
                figures(
                    [send, latency, receive],
                    gap,
                    least,
                    Layout::new(nodes, size, is_packed).bytes(),
                )
            }
            Protocol::Ring => {
                let send = missed + (1.0 + lines) * cached + combined + 2.0 * way + LOCK + uncached;
                let receive = missed + cached + 2.0 * way + LOAD + data + uncached;
                figures([send, way + STORE, receive], 0.0, receive, ring::bytes(size))
            }
            Protocol::Mailbox => {
                let lines = mail::lines(size) as f64;
                let (send, latency) =
                    (lines * combined + missed / f64::from(SLOTS), way + MAIL + data);
                let gap = (send + latency + lap / 2.0 + 2.0 * NOTICE + missed) / f64::from(SLOTS);
                let least = (lines * missed).max(MAIL_PACKET + words);
                figures(
                    [send, latency, lines * missed],
                    gap,
                    least,
                    (mail::CELLS * CELL_BYTES) as usize,
                )
            }
            Protocol::Send => {
                let post = cached + combined;
                let send = cached + lines * cached + post + missed;
                // The node reads all but the shortest messages from memory.
                let fetch = if size as u64 > scivia_spec::descriptor::INLINE_SEND_BYTES {
                    hosts + NOTICE
                } else {
                    0.0
                };
                let latency = way + SEND + fetch + data + NOTICE;
                let receive = (2.0 + lines) * missed + post;
                let batch = sends::BATCH as f64;
                let circuit = send + latency + batch * receive + post + way + SEND;
                let least = (receive + (post + missed + uncached) / batch).max(SEND_PACKET + words);
                figures(
                    [send, latency, receive],
                    circuit / sends::CREDITS as f64,
                    least,
                    sends::bytes(nodes, size),
                )
            }
        }
    }
}
