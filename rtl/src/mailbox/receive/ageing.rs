//! Shares a full ring fairly, with no record of who waits.

use scivia_hdl::prelude::*;

record! {
    /// The senders that a mailbox has deferred. There are younger ones only while there are older.
    pub(super) struct Waiters {
        older: Bits<10>,
        younger: Bits<10>,
        /// That of the older.
        group: bool,
        /// The era in which one of the older last asked.
        heard: Bits<3>,
    }
}

#[derive(LogicBlock, Default)]
pub(super) struct Ageing {
    pub clock: Signal<In, Domain>,
    pub era: Signal<In, Bits<3>>,
    /// Looks at a mailbox's waiters, and a message's label.
    pub looks: Signal<In, bool>,
    pub waiters: Signal<In, Waiters>,
    pub waits: Signal<In, bool>,
    pub group: Signal<In, bool>,
    /// From the next cycle on: nobody has waited longer.
    pub has_turn: Signal<Out, bool>,
    /// The group that it is in if it is deferred.
    pub given: Signal<Out, bool>,
    /// The waiters, once it has been served, or deferred.
    pub served: Signal<Out, Waiters>,
    pub deferred: Signal<Out, Waiters>,
    known: DataReg<Waiters>,
    is_alone: DataReg<bool>,
    is_older: DataReg<bool>,
    is_younger: DataReg<bool>,
}

/// Ages in two groups, as a link does its busy retries: all of the older are served before any of
/// the younger. A sender may never come back, so a group that has long been silent is forgotten.
#[hdl]
impl Logic for Ageing {
    fn update(&mut self) {
        dff_setup!(self, clock, known, is_alone, is_older, is_younger);
        let waiters = self.waiters.val();
        let era = self.era.val();
        let has_lapsed = ((era - waiters.heard) >> 1).any();
        let is_counted = self.waits.val() & !has_lapsed;
        let is_in_older = self.group.val() == waiters.group;
        if self.looks.val() {
            self.known.d.next = waiters;
            self.is_alone.d.next = has_lapsed | !waiters.older.any();
            self.is_older.d.next = is_counted & is_in_older & waiters.older.any();
            self.is_younger.d.next = is_counted & !is_in_older & waiters.younger.any();
        }

        let known = self.known.q.val();
        let is_alone = self.is_alone.q.val();
        let is_older = self.is_older.q.val();
        let is_younger = self.is_younger.q.val();
        let nobody = Waiters { group: known.group, heard: era, ..Waiters::default() };
        self.has_turn.next = is_alone | is_older;
        self.given.next = known.group == (is_alone | is_older);
        self.served.next = if is_alone {
            nobody
        } else if !is_older {
            Waiters { younger: known.younger - is_younger.resize::<10>(), ..known }
        } else if known.older == 1 {
            Waiters { older: known.younger, group: !known.group, ..nobody }
        } else {
            Waiters { older: known.older - 1, heard: era, ..known }
        };
        self.deferred.next = if is_alone {
            Waiters { older: 1.into(), ..nobody }
        } else if is_older {
            Waiters { heard: era, ..known }
        } else {
            Waiters { younger: known.younger + !is_younger, ..known }
        };
    }

    fn prove(&mut self) {
        let before = past(waiters);
        let silence = past(era) - before.heard;
        let served = self.served.val();
        let deferred = self.deferred.val();
        if past(self.looks.val()) & before.older.any() & (silence < 2) {
            let shown = past(self.group.val());
            let was_older = past(self.waits.val()) & (shown == before.group);
            let was_younger =
                past(self.waits.val()) & (shown != before.group) & before.younger.any();
            let counted = before.older + before.younger;
            let is_known = was_older | was_younger;
            assert("serves_the_older_first", self.has_turn.val() == was_older);
            assert("puts_a_newcomer_behind", (self.given.val() == before.group) == was_older);
            assert("counts_each_once", deferred.older + deferred.younger == counted + !is_known);
            assert("lets_each_go_once", served.older + served.younger + is_known == counted);
            assert(
                "turns_when_the_older_are_gone",
                (served.group != before.group) == (was_older & (before.older == 1)),
            );
            assert(
                "hears_only_the_older",
                deferred.heard == if was_older { era } else { before.heard },
            );
            cover("turns", served.group != before.group);
        } else if past(self.looks.val()) {
            assert(
                "forgets_the_silent",
                self.has_turn.val() & !(served.older | served.younger).any(),
            );
            assert(
                "begins_a_group",
                (deferred.older == 1)
                    & !deferred.younger.any()
                    & (deferred.group == self.given.val()),
            );
        }
    }
}
