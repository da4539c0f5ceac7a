//! The transitions of a home. The hardware and the model are both built from them.

use super::HomeState::{self, *};
use super::Step::{self, *};
use super::Verdict;
use Sender::*;

/// To a line that has no list, everybody is `Other`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sender {
    Other,
    Head,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rule {
    pub state: HomeState,
    pub step: Step,
    pub sender: Sender,
    pub next: HomeState,
    /// The answer. Its pointer is the old head.
    pub verdict: Verdict,
}

const fn answers(
    state: HomeState,
    (step, sender): (Step, Sender),
    next: HomeState,
    verdict: Verdict,
) -> Rule {
    Rule { state, step, sender, next, verdict }
}

/// A rule makes its sender the head, or for a `Pass` the pointer.
pub const RULES: &[Rule] = &[
    answers(Home, (Share, Other), Fresh, Verdict::Line),
    answers(Home, (Own, Other), Gone, Verdict::Line),
    answers(Fresh, (Share, Other), Fresh, Verdict::Fresh),
    answers(Fresh, (Own, Other), Gone, Verdict::Fresh),
    answers(Gone, (Share, Other), Gone, Verdict::Gone),
    answers(Gone, (Own, Other), Gone, Verdict::Gone),
    answers(Fresh, (Claim, Head), Gone, Verdict::Done),
    answers(Fresh, (Pass, Head), Fresh, Verdict::Done),
    answers(Gone, (Pass, Head), Gone, Verdict::Done),
    answers(Fresh, (Release, Head), Home, Verdict::Done),
    answers(Gone, (WriteBack, Head), Home, Verdict::Done),
    // A head that asks to join was reset, or gave the line up.
    answers(Fresh, (Share, Head), Lost, Verdict::Lost),
    answers(Fresh, (Own, Head), Lost, Verdict::Lost),
    answers(Gone, (Share, Head), Lost, Verdict::Lost),
    answers(Gone, (Own, Head), Lost, Verdict::Lost),
];

pub fn rule(state: HomeState, step: Step, sender: Sender) -> Option<&'static Rule> {
    RULES.iter().find(|rule| (rule.state, rule.step, rule.sender) == (state, step, sender))
}

/// The answer to a step that has no rule, and changes nothing.
pub fn refusal(state: HomeState) -> Verdict {
    if state == Lost { Verdict::Lost } else { Verdict::Busy }
}
