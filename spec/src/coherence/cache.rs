//! The transitions of a cache. The hardware and the model are both built from them.

use super::CacheState::{self, *};
use super::Step::{self, *};
use super::Verdict::{self, *};
use Event::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Event {
    Load,
    Store,
    Evict,
    /// The answer to the cache's own step.
    Heard(Verdict),
    /// Another cache's step.
    Asked(Step),
    /// A step that was answered with the line has come again, because that answer was lost.
    Recalled,
}

/// What an event does to an entry's pointers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relink {
    Neither,
    BackToSender,
    BackToPointer,
    ForwToPointer,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rule {
    pub state: CacheState,
    pub event: Event,
    pub next: CacheState,
    /// The answer, if the event is a step. Its pointer is the entry's successor.
    pub verdict: Verdict,
}

const fn moves(state: CacheState, event: Event, next: CacheState) -> Rule {
    Rule { state, event, next, verdict: Done }
}

const fn answers(state: CacheState, event: Event, next: CacheState, verdict: Verdict) -> Rule {
    Rule { state, event, next, verdict }
}

/// Where there is no rule, nothing changes: an access hits, a step is refused, and the cache's own
/// is made again. Besides these, a cache whose step fails, or hears `Lost`, drops the line.
pub const RULES: &[Rule] = &[
    // Joining a list.
    moves(Invalid, Load, Sharing),
    moves(Invalid, Store, Owning),
    moves(Sharing, Heard(Line), OnlyFresh),
    moves(Sharing, Heard(Fresh), AttachingFresh),
    moves(Sharing, Heard(Gone), AttachingGone),
    moves(Owning, Heard(Line), OnlyDirty),
    moves(Owning, Heard(Fresh), AttachingOwned),
    moves(Owning, Heard(Gone), AttachingGone),
    moves(AttachingFresh, Heard(Line), HeadFresh),
    moves(AttachingOwned, Heard(Line), HeadDirty),
    moves(AttachingGone, Heard(Line), HeadDirty),
    moves(AttachingFresh, Heard(Next), AttachingFresh),
    moves(AttachingOwned, Heard(Next), AttachingOwned),
    moves(AttachingGone, Heard(Next), AttachingGone),
    answers(OnlyFresh, Asked(AttachFresh), TailValid, Line),
    answers(HeadFresh, Asked(AttachFresh), MidValid, Line),
    answers(OnlyDirty, Asked(AttachGone), TailValid, Line),
    answers(HeadDirty, Asked(AttachGone), MidValid, Line),
    answers(MidValid, Recalled, MidValid, Line),
    answers(TailValid, Recalled, TailValid, Line),
    answers(MidLeaving, Recalled, MidLeaving, Line),
    answers(MidUnlinking, Recalled, MidUnlinking, Line),
    answers(TailLeaving, Recalled, TailLeaving, Line),
    // A newcomer has reached the home first, so the home will refuse what these ask.
    answers(OnlyClaiming, Asked(AttachFresh), TailLeaving, Line),
    answers(HeadClaiming, Asked(AttachFresh), MidLeaving, Line),
    answers(Releasing, Asked(AttachFresh), TailLeaving, Line),
    answers(WritingBack, Asked(AttachGone), TailLeaving, Line),
    answers(Passing, Asked(AttachFresh), Invalid, Next),
    answers(Passing, Asked(AttachGone), Invalid, Next),
    // Writing. A purging head refuses its successor's leaving, since the purge may be on its way.
    moves(OnlyFresh, Store, OnlyClaiming),
    moves(HeadFresh, Store, HeadClaiming),
    moves(HeadDirty, Store, Purging),
    moves(MidValid, Store, MidLeaving),
    moves(TailValid, Store, TailLeaving),
    moves(OnlyClaiming, Heard(Done), OnlyDirty),
    moves(HeadClaiming, Heard(Done), HeadDirty),
    moves(Purging, Heard(Next), Purging),
    moves(Purging, Heard(Done), OnlyDirty),
    answers(MidValid, Asked(Purge), Invalid, Next),
    answers(MidLeaving, Asked(Purge), Invalid, Next),
    answers(MidUnlinking, Asked(Purge), Invalid, Next),
    answers(TailValid, Asked(Purge), Invalid, Done),
    answers(TailLeaving, Asked(Purge), Invalid, Done),
    // Leaving.
    moves(OnlyFresh, Evict, Releasing),
    moves(OnlyDirty, Evict, WritingBack),
    moves(HeadFresh, Evict, FreshLeaving),
    moves(HeadDirty, Evict, DirtyLeaving),
    moves(MidValid, Evict, MidLeaving),
    moves(TailValid, Evict, TailLeaving),
    moves(Releasing, Heard(Done), Invalid),
    moves(WritingBack, Heard(Done), Invalid),
    moves(FreshLeaving, Heard(Done), Passing),
    moves(DirtyLeaving, Heard(Done), Passing),
    moves(Passing, Heard(Done), Invalid),
    moves(MidLeaving, Heard(Done), MidUnlinking),
    moves(MidUnlinking, Heard(Done), Invalid),
    moves(TailLeaving, Heard(Done), Invalid),
    // The predecessor leaves. An entry that is leaving too refuses, so it goes first.
    moves(MidValid, Asked(SetBack), MidValid),
    moves(TailValid, Asked(SetBack), TailValid),
    moves(MidValid, Asked(PromoteFresh), HeadFresh),
    moves(TailValid, Asked(PromoteFresh), OnlyFresh),
    moves(MidValid, Asked(PromoteDirty), HeadDirty),
    moves(TailValid, Asked(PromoteDirty), OnlyDirty),
    // The successor leaves.
    moves(HeadFresh, Asked(SetForw), HeadFresh),
    moves(HeadDirty, Asked(SetForw), HeadDirty),
    moves(MidValid, Asked(SetForw), MidValid),
    moves(FreshLeaving, Asked(SetForw), FreshLeaving),
    moves(DirtyLeaving, Asked(SetForw), DirtyLeaving),
    moves(MidLeaving, Asked(SetForw), MidLeaving),
    moves(HeadFresh, Asked(DropTail), OnlyFresh),
    moves(HeadDirty, Asked(DropTail), OnlyDirty),
    moves(MidValid, Asked(DropTail), TailValid),
    moves(FreshLeaving, Asked(DropTail), Releasing),
    moves(DirtyLeaving, Asked(DropTail), WritingBack),
    moves(MidLeaving, Asked(DropTail), TailLeaving),
    // The list leads to a cache that was reset, or gave the line up.
    answers(Invalid, Asked(AttachFresh), Invalid, Lost),
    answers(Invalid, Asked(AttachGone), Invalid, Lost),
    answers(Invalid, Asked(Purge), Invalid, Lost),
];

pub fn rule(state: CacheState, event: Event) -> Option<&'static Rule> {
    RULES.iter().find(|rule| (rule.state, rule.event) == (state, event))
}

impl Event {
    /// If it has a rule.
    pub fn relink(self) -> Relink {
        match self {
            Asked(AttachFresh | AttachGone) => Relink::BackToSender,
            Asked(SetBack) => Relink::BackToPointer,
            Asked(SetForw) | Heard(Fresh | Gone | Next) => Relink::ForwToPointer,
            _ => Relink::Neither,
        }
    }
}

/// The step that a cache makes in this state, until an answer or another's step moves it on.
pub fn step(state: CacheState) -> Option<Step> {
    match state {
        Invalid | OnlyFresh | HeadFresh | OnlyDirty | HeadDirty | MidValid | TailValid => None,
        Sharing => Some(Share),
        Owning => Some(Own),
        AttachingFresh | AttachingOwned => Some(AttachFresh),
        AttachingGone => Some(AttachGone),
        OnlyClaiming | HeadClaiming => Some(Claim),
        Purging => Some(Purge),
        TailLeaving => Some(DropTail),
        MidLeaving => Some(SetBack),
        MidUnlinking => Some(SetForw),
        FreshLeaving => Some(PromoteFresh),
        DirtyLeaving => Some(PromoteDirty),
        Passing => Some(Pass),
        Releasing => Some(Release),
        WritingBack => Some(WriteBack),
    }
}

/// Whether a `Load`, a `Store` or an `Evict` needs no step.
pub fn hits(state: CacheState, access: Event) -> bool {
    step(state).is_none() && rule(state, access).is_none()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_event_has_two_rules() {
        assert!(RULES.iter().all(|it| rule(it.state, it.event) == Some(it)));
    }

    #[test]
    fn only_an_only_dirty_line_can_be_written() {
        assert!(CacheState::ALL.iter().filter(|&&state| hits(state, Store)).eq([&OnlyDirty]));
    }
}
