//! One client's place at the cache.

use scivia_hdl::prelude::*;
use scivia_spec::page_table::PAGE_BITS;

use super::{
    Access,
    in_flight::InFlight,
    monitors::Standing,
    ports::{Claim, Verdict},
    records::{Handle, Translation},
};

states! { enum Step { Idle, Asking, Waiting, Judged } }

#[derive(LogicBlock, Default)]
pub(super) struct Translator {
    pub clock: Signal<In, Domain>,
    pub request: Sink<Access>,
    /// A write is offered as its verdict comes, but takes that in only from the next cycle on.
    pub translated: Source<Translation>,
    /// Whether this client writes. It is steady.
    pub writes: Signal<In, bool>,
    /// The page to check, and until the answer what is claimed of it.
    pub lookup: Source<Bits<20>>,
    pub claim: Signal<Out, Claim>,
    pub answered: Signal<In, bool>,
    pub verdict: Signal<In, Verdict>,
    /// The DMA of the oldest allowed access can no longer reach its page.
    pub finishes: Signal<In, bool>,
    /// An allowed access has not finished.
    pub in_flight: Signal<Out, bool>,
    pub occupied: Signal<Out, bool>,
    /// An access has just been refused.
    pub faults: Signal<Out, bool>,
    /// Watch the accesses whose verdicts came two or more cycles ago.
    pub mark: Signal<In, bool>,
    pub draining: Signal<Out, bool>,
    step: Reg<Step>,
    access: DataReg<Access>,
    page: DataReg<Bits<20>>,
    leaves_page: DataReg<bool>,
    judged: DataReg<Verdict>,
    just_judged: Reg<bool>,
    transfers: InFlight,
    pub standing: Ghost<Signal<Local, Standing>>,
}

/// Translates one access at a time, a read in five cycles and a write in four if the cache is free
/// and has the page. However long it waits for a walk, it holds up no other client. A write that
/// would leave its page is refused, since the next frame belongs to someone else.
#[hdl]
impl Logic for Translator {
    fn update(&mut self) {
        dff_setup!(self, clock, step, access, page, leaves_page, judged, just_judged);
        clock!(self, clock, transfers);
        let step = self.step.q.val();
        let offered = self.request.data.val();
        let access = self.access.q.val();
        let offset = access.address.resize::<PAGE_BITS>();
        let judged = self.judged.q.val();
        self.request.ready.next = (step == Step::Idle) & !self.transfers.full.val();
        self.lookup.valid.next = step == Step::Asking;
        self.lookup.data.next = self.page.q.val();
        self.claim.next = Claim {
            key: Handle::from(access.handle).key,
            tag: access.tag,
            read: !self.writes.val(),
            write: self.writes.val(),
            remote: access.remote,
        };
        let verdict = self.verdict.val();
        let fresh = Verdict { allowed: verdict.allowed & !self.leaves_page.q.val(), ..verdict };
        // The write gate has a register of its own, so a write need not pass through this one.
        let offers_fresh = self.writes.val() & (step != Step::Judged);
        self.translated.valid.next =
            if offers_fresh { self.answered.val() } else { step == Step::Judged };
        self.translated.data.next = Translation {
            allowed: if offers_fresh { !self.leaves_page.q.val() } else { judged.allowed },
            address: concat::<48>((judged.frame, offset)),
            bytes: access.bytes,
            lane: access.lane,
        };

        let end = offset.resize::<13>() + access.bytes.resize::<13>();
        self.leaves_page.d.next =
            self.writes.val() & end.get_bit(PAGE_BITS) & end.resize::<PAGE_BITS>().any();
        self.just_judged.d.next = self.answered.val();
        match step {
            Step::Idle => {
                self.access.d.next = offered;
                self.page.d.next =
                    offered.address.get_bits::<20>(PAGE_BITS) + Handle::from(offered.handle).delta;
                if self.request.fires() {
                    self.step.d.next = Step::Asking;
                }
            }
            Step::Asking => {
                if self.lookup.ready.val() {
                    self.step.d.next = Step::Waiting;
                }
            }
            Step::Waiting => {
                self.judged.d.next = fresh;
                if self.answered.val() {
                    let taken = self.writes.val() & self.translated.ready.val();
                    self.step.d.next = if taken { Step::Idle } else { Step::Judged };
                }
            }
            Step::Judged => {
                if self.translated.ready.val() {
                    self.step.d.next = Step::Idle;
                }
            }
        }

        self.faults.next = self.just_judged.q.val() & !judged.allowed;
        self.transfers.starts.next = self.just_judged.q.val() & judged.allowed;
        self.transfers.finishes.next = self.finishes.val();
        self.transfers.mark.next = self.mark.val();
        self.draining.next = self.transfers.draining.val();
        self.in_flight.next = self.transfers.any.val();
        self.occupied.next = (step != Step::Idle) | self.transfers.any.val();
    }

    fn prove(&mut self) {
        let just_judged = self.just_judged.q.val();
        let level = self.transfers.places.level.val().resize::<5>();
        self.standing.next = Standing {
            is_idle: step == Step::Idle,
            is_waiting: step == Step::Waiting,
            allows: (step == Step::Judged) & judged.allowed,
            access,
            frame: judged.frame,
            finishes: self.finishes.val(),
            unfinished: level + (just_judged & judged.allowed),
            counted: level,
            watched: self.transfers.watched.q.val(),
        };
        let page = access.address.get_bits::<20>(PAGE_BITS) + Handle::from(access.handle).delta;
        assert("asks_for_its_page", (step == Step::Idle) | (self.page.q.val() == page));
        assert(
            "knows_if_it_spills",
            (step != Step::Waiting)
                | (self.leaves_page.q.val() == (self.writes.val() & (end > 4096))),
        );
        assert(
            "is_judged_once",
            !just_judged | (step == Step::Judged) | (self.writes.val() & (step == Step::Idle)),
        );
        if !self.writes.val() & (just_judged | matches!(step, Step::Asking | Step::Waiting)) {
            assert("reads_with_room", !self.transfers.full.val());
        }
    }
}
