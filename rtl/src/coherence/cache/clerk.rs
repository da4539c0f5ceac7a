//! Keeps the entry of a visit, and applies the table to it.

use scivia_hdl::prelude::*;
use scivia_spec::coherence::{CacheState, Verdict};

use super::rulebook::{ASKED, CacheRulebook, HEARD, RECALLED};
use crate::coherence::records::{
    Answer, Asked, Ending, Entry, Errand, Line, Links, Offset, Sizes, Want,
};

const INVALID: u64 = CacheState::Invalid as u64;

states! {
    /// Why a slot is visited.
    pub(super) enum Cause { Access, Heard, Asked }
}

#[derive(LogicBlock, Default)]
pub(super) struct CacheClerk {
    pub clock: Signal<In, Domain>,
    /// These six are steady through a visit.
    pub cause: Signal<In, Cause>,
    pub tag: Signal<In, Line>,
    pub want: Signal<In, Want>,
    pub heard: Signal<In, Ending>,
    pub asked: Signal<In, Asked>,
    pub is_held: Signal<In, bool>,
    /// A visit's second cycle, with what the slot holds; and its third.
    pub fetches: Signal<In, bool>,
    pub fetched: Signal<In, Entry>,
    pub rules: Signal<In, bool>,
    /// With `fetches`: the slot has the line, as a load or a store wants it.
    pub serves: Signal<Out, bool>,
    /// The rest counts from the fourth cycle.
    pub entry: Signal<Out, Entry>,
    pub has_changed: Signal<Out, bool>,
    pub has_given_up: Signal<Out, bool>,
    pub is_own_line: Signal<Out, bool>,
    pub answer: Signal<Out, Answer>,
    pub has_step: Signal<Out, bool>,
    pub errand: Signal<Out, Errand>,
    rulebook: CacheRulebook,
    links: DataReg<Links>,
    held_tag: DataReg<Line>,
    matches: DataReg<bool>,
    is_empty: DataReg<bool>,
    /// The column of a visit that finds its own line.
    event: DataReg<Bits<5>>,
    from_forw: DataReg<bool>,
    from_back: DataReg<bool>,
    is_barred: DataReg<bool>,
    changed: DataReg<bool>,
    gave_up: DataReg<bool>,
    verdict: DataReg<Bits<3>>,
    _id_mask: u64,
    _line_mask: u64,
}

impl CacheClerk {
    pub fn new(sizes: Sizes) -> Self {
        Self { _id_mask: sizes.id_mask, _line_mask: sizes.line_mask, ..Self::default() }
    }
}

/// To another node's step, a slot that has some other line is invalid. To the node's own access,
/// it is one to evict. A step that has failed leaves its slot invalid.
#[hdl]
impl Logic for CacheClerk {
    fn update(&mut self) {
        dff_setup!(self, clock, links, held_tag, matches, is_empty, event, from_forw, from_back);
        dff_setup!(self, clock, is_barred, changed, gave_up, verdict);
        clock!(self, clock, rulebook);
        let cause = self.cause.val();
        let want = self.want.val();
        let heard = self.heard.val();
        let asked = self.asked.val();
        let fetched = self.fetched.val();
        let tag = Line {
            home: self.tag.val().home & self._id_mask,
            line: self.tag.val().line & self._line_mask,
        };
        let found = Line {
            home: fetched.tag.home & self._id_mask,
            line: fetched.tag.line & self._line_mask,
        };
        let found_forw = fetched.links.forw & self._id_mask;
        let found_back = fetched.links.back & self._id_mask;
        self.serves.next = (found == tag)
            & (((want == Want::Load) & fetched.is_readable)
                | ((want == Want::Store) & fetched.is_writable));
        if self.fetches.val() {
            self.links.d.next =
                Links { state: fetched.links.state, back: found_back, forw: found_forw };
            self.held_tag.d.next = found;
            self.matches.d.next = found == tag;
            self.is_empty.d.next = fetched.links.state == INVALID;
            self.from_forw.d.next = found_forw == asked.sender;
            self.from_back.d.next = found_back == asked.sender;
            self.is_barred.d.next = match cause {
                Cause::Access => false,
                Cause::Heard => heard.status.any(),
                Cause::Asked => self.is_held.val() & (found == tag),
            };
            self.event.d.next = match cause {
                Cause::Access => want.resize::<5>(),
                Cause::Heard => heard.answer.verdict.resize::<5>() | HEARD,
                Cause::Asked => {
                    if asked.is_recall {
                        RECALLED.into()
                    } else {
                        asked.offset.step.resize::<5>() | ASKED
                    }
                }
            };
        }

        let links = self.links.q.val();
        let matches = self.matches.q.val();
        let is_empty = self.is_empty.q.val();
        let evicts = (cause == Cause::Access) & !matches & !is_empty;
        let is_absent = (cause == Cause::Asked) & !matches;
        self.rulebook.state.next = if is_absent { INVALID.into() } else { links.state };
        self.rulebook.event.next =
            if evicts { (Want::Evict as u64).into() } else { self.event.q.val() };
        let ruling = self.rulebook.ruling.val();
        let follows = ruling.exists
            & !self.is_barred.q.val()
            & (self.from_forw.q.val() | !ruling.needs_forw)
            & (self.from_back.q.val() | !ruling.needs_back);
        let gives_up = (cause == Cause::Heard) & self.is_barred.q.val() & !is_empty;
        let pointer =
            if cause == Cause::Asked { asked.offset.pointer } else { heard.answer.pointer };
        self.rulebook.is_followed.next = self.rules.val() & follows;
        if self.rules.val() {
            self.changed.d.next = (follows & !is_absent) | gives_up;
            self.gave_up.d.next = gives_up;
            self.verdict.d.next =
                if follows { ruling.verdict } else { (Verdict::Busy as u64).into() };
            if gives_up {
                self.links.d.next.state = INVALID.into();
            } else if follows {
                self.links.d.next.state = ruling.next_state;
            }
            if follows & ruling.forw_to_pointer {
                self.links.d.next.forw = pointer;
            }
            if follows & (ruling.back_to_sender | ruling.back_to_pointer) {
                self.links.d.next.back = if ruling.back_to_sender { asked.sender } else { pointer };
            }
            if is_empty {
                self.held_tag.d.next = tag;
            }
        }

        let held_tag = self.held_tag.q.val();
        self.rulebook.new_state.next = links.state;
        let duty = self.rulebook.duty.val();
        self.entry.next = Entry {
            is_readable: duty.is_readable,
            is_writable: duty.is_writable,
            links,
            tag: held_tag,
        };
        self.has_changed.next = self.changed.q.val();
        self.has_given_up.next = self.gave_up.q.val();
        self.is_own_line.next = matches;
        self.answer.next = Answer { pointer: links.forw, verdict: self.verdict.q.val() };
        self.has_step.next = duty.has_step;
        self.errand.next = Errand {
            target: if duty.to_forw {
                links.forw
            } else if duty.to_back {
                links.back
            } else {
                held_tag.home
            },
            offset: Offset {
                step: duty.step,
                pointer: if duty.carries_back { links.back } else { links.forw },
                home: held_tag.home,
                line: held_tag.line,
            },
            is_retry: !self.changed.q.val(),
        };
    }

    fn check(&mut self) {
        if self.rules.val() & (cause == Cause::Asked) & ruling.exists {
            cover("coherent_step_from_a_stranger", !follows & !self.is_barred.q.val());
            cover("coherent_step_held_off", self.is_barred.q.val());
        }
    }
}
