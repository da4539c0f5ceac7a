//! The cache's table, as hardware.

use scivia_hdl::prelude::*;
use scivia_spec::coherence::cache::{self, Event, RULES, Relink, Rule};
use scivia_spec::coherence::{CacheState, Party};

use crate::coherence::records::Want;

/// The columns that follow the three of [`Want`].
pub(super) const RECALLED: u64 = 3;
pub(super) const HEARD: u64 = 8;
pub(super) const ASKED: u64 = 16;

record! {
    pub(super) struct Ruling {
        exists: bool,
        next_state: Bits<5>,
        verdict: Bits<3>,
        /// The sender must be this neighbour.
        needs_forw: bool,
        needs_back: bool,
        back_to_sender: bool,
        back_to_pointer: bool,
        forw_to_pointer: bool,
    }

    /// What a cache does in a state.
    pub(super) struct Duty {
        is_readable: bool,
        is_writable: bool,
        has_step: bool,
        step: Bits<4>,
        to_forw: bool,
        to_back: bool,
        carries_back: bool,
    }
}

#[derive(LogicBlock)]
pub(super) struct CacheRulebook {
    pub clock: Signal<In, Domain>,
    pub state: Signal<In, Bits<5>>,
    pub event: Signal<In, Bits<5>>,
    pub ruling: Signal<Out, Ruling>,
    /// The ruling takes effect.
    pub is_followed: Signal<In, bool>,
    pub new_state: Signal<In, Bits<5>>,
    pub duty: Signal<Out, Duty>,
    rules: Rom<Ruling, 5>,
    duties: Rom<Duty, 5>,
    numbers: Ghost<Rom<Bits<7>, 5>>,
}

fn place(rule: &Rule) -> [usize; 2] {
    let column = match rule.event {
        Event::Load => Want::Load as u64,
        Event::Store => Want::Store as u64,
        Event::Evict => Want::Evict as u64,
        Event::Recalled => RECALLED,
        Event::Heard(verdict) => HEARD + verdict as u64,
        Event::Asked(step) => ASKED + step as u64,
    };
    [rule.state as usize, column as usize]
}

fn ruling(rule: &Rule) -> Ruling {
    let sender = if let Event::Asked(step) = rule.event { step.sender() } else { None };
    let relink = rule.event.relink();
    Ruling {
        exists: true,
        next_state: bits(rule.next as u64),
        verdict: bits(rule.verdict as u64),
        needs_forw: sender == Some(Party::Forw),
        needs_back: sender == Some(Party::Back),
        back_to_sender: relink == Relink::BackToSender,
        back_to_pointer: relink == Relink::BackToPointer,
        forw_to_pointer: relink == Relink::ForwToPointer,
    }
}

fn duty(state: CacheState) -> Duty {
    let step = cache::step(state);
    Duty {
        is_readable: cache::hits(state, Event::Load),
        is_writable: cache::hits(state, Event::Store),
        has_step: step.is_some(),
        step: bits(step.map_or(0, |step| step as u64)),
        to_forw: step.is_some_and(|step| step.target() == Party::Forw),
        to_back: step.is_some_and(|step| step.target() == Party::Back),
        carries_back: step.is_some_and(|step| step.pointer() == Party::Back),
    }
}

impl Default for CacheRulebook {
    fn default() -> Self {
        Self {
            clock: Signal::default(),
            state: Signal::default(),
            event: Signal::default(),
            ruling: Signal::default(),
            is_followed: Signal::default(),
            new_state: Signal::default(),
            duty: Signal::default(),
            rules: Rom::new(RULES.iter().map(|rule| (place(rule), ruling(rule)))),
            duties: Rom::new(CacheState::ALL.iter().map(|&it| ([0, it as usize], duty(it)))),
            numbers: Ghost::new(Rom::new(RULES.iter().map(place).zip((0..).map(bits)))),
        }
    }
}

/// Looks up the rule for a state and an event, and the step of a state. Both tables are those of
/// `scivia_spec::coherence::cache`, in which a rule has the number of its cover.
#[hdl]
impl Logic for CacheRulebook {
    fn update(&mut self) {
        self.rules.row.next = self.state.val();
        self.rules.column.next = self.event.val();
        self.ruling.next = self.rules.word.val();
        self.duties.row.next = 0.into();
        self.duties.column.next = self.new_state.val();
        self.duty.next = self.duties.word.val();
    }

    fn check(&mut self) {
        self.numbers.row.next = self.state.val();
        self.numbers.column.next = self.event.val();
        for i in 0..RULES.len() {
            cover(
                "coherent_cache_rule",
                self.is_followed.val() & (self.numbers.word.val() == i as u64),
            );
        }
    }
}
