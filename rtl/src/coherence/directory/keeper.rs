//! Serves one step at the home.

use scivia_hdl::prelude::*;
use scivia_spec::coherence::{HomeState, Step, Verdict};
use scivia_spec::export::status;

use super::rulebook::HomeRulebook;
use crate::coherence::records::{Answer, Asked, Ending, Headship, Sizes};

states! { enum Turn { Idle, Fetching, Ruling, Moving, Ending } }

#[derive(LogicBlock, Default)]
pub(super) struct HomeKeeper {
    pub clock: Signal<In, Domain>,
    /// Until this node's roll call is over, steps about lines are refused.
    pub is_open: Signal<In, bool>,
    pub was_reset: Signal<In, bool>,
    pub may_start: Signal<In, bool>,
    pub is_idle: Signal<Out, bool>,
    pub asks: Signal<In, bool>,
    pub asked: Signal<In, Asked>,
    pub ends: Signal<Out, bool>,
    pub ending: Signal<Out, Ending>,
    pub looks_up: Signal<Out, bool>,
    pub fetched: Signal<In, Headship>,
    pub stores: Signal<Out, bool>,
    pub stored: Signal<Out, Headship>,
    pub knows_sender: Signal<In, bool>,
    pub greets: Signal<Out, bool>,
    /// These four are those of `MemoryClient`.
    pub reads: Signal<Out, bool>,
    pub writes: Signal<Out, bool>,
    pub memory_ends: Signal<In, bool>,
    pub memory_status: Signal<In, Bits<3>>,
    rulebook: HomeRulebook,
    turn: Reg<Turn>,
    entry: DataReg<Headship>,
    step: DataReg<Bits<3>>,
    is_from_head: DataReg<bool>,
    is_roll_call: DataReg<bool>,
    is_outside: DataReg<bool>,
    is_recall: DataReg<bool>,
    /// It is none of those three, and the directory is open.
    goes_by_table: DataReg<bool>,
    changes: DataReg<bool>,
    ended: DataReg<Ending>,
    storing: Reg<bool>,
    _lines: u64,
    _id_mask: u64,
}

impl HomeKeeper {
    pub fn new(sizes: Sizes) -> Self {
        Self { _lines: sizes.config.lines() as u64, _id_mask: sizes.id_mask, ..Self::default() }
    }
}

/// Changes a line's entry only once memory has answered, so a step that memory fails has no effect.
#[hdl]
impl Logic for HomeKeeper {
    fn update(&mut self) {
        dff_setup!(self, clock, turn, entry, step, is_from_head, is_roll_call, is_outside);
        dff_setup!(self, clock, is_recall, goes_by_table, changes, ended, storing);
        clock!(self, clock, rulebook);
        let turn = self.turn.q.val();
        let asked = self.asked.val();
        let entry = self.entry.q.val();
        let ended = self.ended.q.val();
        self.rulebook.state.next = entry.state;
        self.rulebook.step.next = self.step.q.val();
        self.rulebook.is_from_head.next = self.is_from_head.q.val();
        let ruling = self.rulebook.ruling.val();
        let rules = turn == Turn::Ruling;
        let follows = self.goes_by_table.q.val() & ruling.exists;
        let reads = rules & (self.is_recall.q.val() | (follows & ruling.reads));
        let writes = rules & follows & ruling.writes;
        let starts = (turn == Turn::Idle) & self.asks.val() & self.may_start.val();
        let memory_ends = (turn == Turn::Moving) & self.memory_ends.val();
        self.rulebook.is_followed.next = rules & follows;
        self.is_idle.next = (turn == Turn::Idle) & !self.storing.q.val();
        self.looks_up.next = starts;
        self.greets.next = rules & self.is_roll_call.q.val();
        self.reads.next = reads;
        self.writes.next = writes;
        self.ends.next = memory_ends | (turn == Turn::Ending);
        self.ending.next = Ending {
            status: if turn == Turn::Moving {
                self.memory_status.val().resize::<4>()
            } else {
                ended.status
            },
            answer: ended.answer,
        };
        self.storing.d.next =
            self.ends.val() & self.changes.q.val() & !self.ending.val().status.any();
        self.stores.next = self.storing.q.val();
        self.stored.next = entry;

        match turn {
            Turn::Idle => {
                if starts {
                    self.turn.d.next = Turn::Fetching;
                }
            }
            Turn::Fetching => {
                let fetched = self.fetched.val();
                let head = fetched.head & self._id_mask;
                let is_roll_call = asked.offset.step == Step::RollCall as u64;
                let is_outside = asked.offset.line.resize::<17>() >= self._lines;
                let state: Bits<2> = if self.was_reset.val() {
                    (HomeState::Lost as u64).into()
                } else {
                    fetched.state
                };
                self.entry.d.next = Headship { state, head };
                self.step.d.next = asked.offset.step.resize::<3>();
                self.is_from_head.d.next =
                    (fetched.state != HomeState::Home as u64) & (head == asked.sender);
                self.is_roll_call.d.next = is_roll_call;
                self.is_outside.d.next = is_outside;
                self.is_recall.d.next = asked.is_recall & !is_outside;
                self.goes_by_table.d.next =
                    self.is_open.val() & !is_roll_call & !is_outside & !asked.is_recall;
                self.turn.d.next = Turn::Ruling;
            }
            Turn::Ruling => {
                let verdict: Bits<3> = if self.goes_by_table.q.val() {
                    ruling.verdict
                } else if self.is_recall.q.val() {
                    (Verdict::Line as u64).into()
                } else if !self.is_roll_call.q.val() {
                    (Verdict::Busy as u64).into()
                } else if self.knows_sender.val() {
                    (Verdict::Lost as u64).into()
                } else if self.is_open.val() {
                    (Verdict::Done as u64).into()
                } else {
                    (Verdict::Fresh as u64).into()
                };
                self.ended.d.next = Ending {
                    status: if self.is_outside.q.val() {
                        status::NO_SUCH_ADDRESS.into()
                    } else {
                        0.into()
                    },
                    answer: Answer { pointer: entry.head, verdict },
                };
                self.changes.d.next = follows;
                self.entry.d.next = Headship {
                    state: ruling.next_state,
                    head: if ruling.passes { asked.offset.pointer } else { asked.sender },
                };
                self.turn.d.next = if reads | writes { Turn::Moving } else { Turn::Ending };
            }
            Turn::Moving => {
                if memory_ends {
                    self.turn.d.next = Turn::Idle;
                }
            }
            Turn::Ending => self.turn.d.next = Turn::Idle,
        }
    }

    fn check(&mut self) {
        cover("error_home_memory", memory_ends & self.memory_status.val().any());
        cover("error_line_outside", rules & self.is_outside.q.val());
    }
}
