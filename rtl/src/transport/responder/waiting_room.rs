//! A waiting line for each lane.

use scivia_hdl::prelude::*;
use scivia_spec::transport::{LANES, lane};

use super::flow::Line;
use super::waiting_line::WaitingLine;
use crate::Params;
use crate::transport::format::{Lane, LanesInUse};

#[derive(LogicBlock, Default)]
pub(super) struct WaitingRoom {
    pub clock: Signal<In, Domain>,
    pub lanes: Signal<In, LanesInUse>,
    pub ticks: Signal<In, bool>,
    pub stalled_lanes: Signal<In, Bits<LANES>>,
    /// The lane of the present visit.
    pub lane: Signal<In, Lane>,
    /// Its line, a cycle later.
    pub line: Signal<Out, Line>,
    pub joins: Signal<In, bool>,
    pub advances: Signal<In, bool>,
    lines: Vec<WaitingLine>,
    shown: DataReg<Line>,
    /// These two act a cycle late, while `lane` still holds.
    joined: Reg<bool>,
    advanced: Reg<bool>,
}

impl WaitingRoom {
    pub(super) fn new(params: &Params) -> Self {
        Self { lines: (0..LANES).map(|_| WaitingLine::new(params)).collect(), ..Self::default() }
    }
}

/// Shows each visit the line of its lane, and passes on what the visit did to it.
#[hdl]
impl Logic for WaitingRoom {
    fn update(&mut self) {
        dff_setup!(self, clock, shown, joined, advanced);
        self.joined.d.next = self.joins.val();
        self.advanced.d.next = self.advances.val();
        let shown = self.shown.q.val();
        let next_front = shown.front + 1;
        let next_back = shown.back + 1;
        self.line.next = shown;
        self.shown.d.next = self.lines[0].line.val();
        for i in 0..self.lines.len() {
            self.lines[i].clock.next = self.clock.val();
            self.lines[i].ticks.next = self.ticks.val();
            self.lines[i].stalled.next = self.stalled_lanes.val().get_bit(i);
            let is_used = (self.lanes.val() == LanesInUse::All)
                | (i as u64 == lane::STORES)
                | (i as u64 == lane::LOADS);
            let is_visited = is_used & (self.lane.val() == i as u64);
            self.lines[i].joins.next = self.joined.q.val() & is_visited;
            self.lines[i].advances.next = self.advanced.q.val() & is_visited;
            self.lines[i].next_front.next = next_front;
            self.lines[i].next_back.next = next_back;
            if is_visited {
                self.shown.d.next = self.lines[i].line.val();
            }
        }
    }

    fn prove(&mut self) {
        for i in 0..self.lines.len() {
            let line = self.lines[i].line.val();
            let is_shown = (self.lanes.val() == LanesInUse::All) & (self.lane.val() == i as u64);
            if past(is_shown) {
                assert("shows_the_lanes_line", self.line.val() == past(line));
                assert("shows_a_stall", shown.stalled == past(self.stalled_lanes.val().get_bit(i)));
            }
            if past(self.lane.val() != i as u64) {
                assert("lengthens_no_other_line", line.back == past(line.back));
            }
            assert(
                "advances_no_other_line",
                !self.lines[i].advances.val() | (self.lane.val() == i as u64),
            );
        }
        cover("shows_a_queue", shown.back != shown.front);
    }
}
