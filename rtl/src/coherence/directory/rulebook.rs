//! The home's table, as hardware.

use scivia_hdl::prelude::*;
use scivia_spec::coherence::home::{self, RULES, Rule, Sender};
use scivia_spec::coherence::{HomeState, Step, Verdict};

record! {
    pub(super) struct HomeRuling {
        exists: bool,
        next_state: Bits<2>,
        verdict: Bits<3>,
        /// The pointer becomes the head, and not the sender.
        passes: bool,
        reads: bool,
        writes: bool,
    }
}

#[derive(LogicBlock)]
pub(super) struct HomeRulebook {
    pub clock: Signal<In, Domain>,
    pub state: Signal<In, Bits<2>>,
    pub step: Signal<In, Bits<3>>,
    pub is_from_head: Signal<In, bool>,
    pub ruling: Signal<Out, HomeRuling>,
    /// The ruling takes effect.
    pub is_followed: Signal<In, bool>,
    rules: Rom<HomeRuling, 4>,
    refusals: Rom<Bits<3>, 2>,
    numbers: Ghost<Rom<Bits<5>, 4>>,
}

fn place(rule: &Rule) -> [usize; 2] {
    [rule.state as usize, rule.step as usize * 2 + usize::from(rule.sender == Sender::Head)]
}

fn ruling(rule: &Rule) -> HomeRuling {
    HomeRuling {
        exists: true,
        next_state: bits(rule.next as u64),
        verdict: bits(rule.verdict as u64),
        passes: rule.step == Step::Pass,
        reads: rule.verdict == Verdict::Line,
        writes: rule.step == Step::WriteBack,
    }
}

impl Default for HomeRulebook {
    fn default() -> Self {
        let refusal = |&state: &HomeState| ([0, state as usize], bits(home::refusal(state) as u64));
        Self {
            clock: Signal::default(),
            state: Signal::default(),
            step: Signal::default(),
            is_from_head: Signal::default(),
            ruling: Signal::default(),
            is_followed: Signal::default(),
            rules: Rom::new(RULES.iter().map(|rule| (place(rule), ruling(rule)))),
            refusals: Rom::new(HomeState::ALL.iter().map(refusal)),
            numbers: Ghost::new(Rom::new(RULES.iter().map(place).zip((0..).map(bits)))),
        }
    }
}

/// Looks up the rule for a state and a step. The table is that of `scivia_spec::coherence::home`, in
/// which a rule has the number of its cover.
#[hdl]
impl Logic for HomeRulebook {
    fn update(&mut self) {
        let row = self.state.val().resize::<4>();
        let column = concat::<4>((self.step.val(), self.is_from_head.val()));
        self.rules.row.next = row;
        self.rules.column.next = column;
        self.refusals.row.next = 0.into();
        self.refusals.column.next = self.state.val();
        let rule = self.rules.word.val();
        self.ruling.next = HomeRuling {
            verdict: if rule.exists { rule.verdict } else { self.refusals.word.val() },
            ..rule
        };
    }

    fn check(&mut self) {
        self.numbers.row.next = row;
        self.numbers.column.next = column;
        for i in 0..RULES.len() {
            cover(
                "coherent_home_rule",
                self.is_followed.val() & (self.numbers.word.val() == i as u64),
            );
        }
    }
}
