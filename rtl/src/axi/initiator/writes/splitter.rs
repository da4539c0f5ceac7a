//! Joins each beat of W to its address, and splits it where its strobes have gaps.

use scivia_hdl::prelude::*;
use scivia_spec::axi::response;

use super::first_run::FirstRun;
use super::records::{Piece, Run};
use crate::axi::initiator::records::{Burst, WriteBeat};
use crate::axi::registers::RegisterStore;

#[derive(LogicBlock, Default)]
pub(super) struct StrobeSplitter {
    pub clock: Signal<In, Domain>,
    pub steps: Sink<Burst>,
    pub step_ends: Signal<In, bool>,
    pub beats: Sink<WriteBeat>,
    pub register_stores: Source<RegisterStore>,
    pub pieces: Source<Piece>,
    /// The registers have taken the beat that waits.
    stored: Reg<bool>,
    full: Reg<bool>,
    burst: DataReg<Burst>,
    pub ends: DataReg<bool>,
    bytes: [DataReg<Bits<8>>; 8],
    /// Those that have yet to leave, and whether they make several pieces.
    strobes: DataReg<Bits<8>>,
    has_more: DataReg<bool>,
    arriving: FirstRun,
    present: FirstRun,
    following: FirstRun,
    word: Signal<Local, Bits<64>>,
}

/// Gives a piece in each cycle, and an empty one for a beat that sends nothing. A beat for the
/// registers goes to them first, and is SLVERR if it has only part of one.
#[hdl]
impl Logic for StrobeSplitter {
    fn update(&mut self) {
        dff_setup!(self, clock, stored, full, burst, ends, strobes, has_more);
        let step = self.steps.data.val();
        let beat = self.beats.data.val();
        let has_beat = self.steps.valid.val() & self.beats.valid.val();
        let must_store = step.is_register & !self.stored.q.val();
        self.register_stores.valid.next = has_beat & must_store;
        self.register_stores.data.next = RegisterStore {
            word: step.address.get_bits::<9>(3),
            data: beat.data,
            strobes: beat.strobes,
        };

        let strobes = self.strobes.q.val();
        let has_more = self.has_more.q.val();
        let advances = !self.full.q.val() | (self.pieces.ready.val() & !has_more);
        let takes = advances & has_beat & !must_store;
        self.steps.ready.next = takes;
        self.beats.ready.next = takes;
        self.stored.d.next = self.register_stores.fires() | (self.stored.q.val() & !takes);

        self.arriving.strobes.next = beat.strobes;
        self.present.strobes.next = strobes;
        self.following.strobes.next = self.present.rest.val();
        let lower = beat.strobes.get_bits::<4>(0);
        let upper = beat.strobes.get_bits::<4>(4);
        let is_partial = (lower.any() & !lower.all()) | (upper.any() & !upper.all());
        if advances {
            self.full.d.next = has_beat & !must_store;
            self.burst.d.next = step;
            if step.is_register & is_partial {
                self.burst.d.next.response = response::SLVERR.into();
            }
            self.ends.d.next = self.step_ends.val();
            self.strobes.d.next = if step.is_remote { beat.strobes } else { 0.into() };
            self.has_more.d.next = step.is_remote & self.arriving.rest.val().any();
        } else if self.pieces.ready.val() {
            self.strobes.d.next = self.present.rest.val();
            self.has_more.d.next = self.following.rest.val().any();
        }

        // A manager may leave the other bytes unknown, and a packet's CRC must not be.
        self.word.next = 0.into();
        for i in (0..8).rev() {
            let byte: Bits<8> =
                if beat.strobes.get_bit(i) { beat.data.get_bits::<8>(8 * i) } else { 0.into() };
            self.bytes[i].clock.next = self.clock.val();
            self.bytes[i].d.next = if advances { byte } else { self.bytes[i].q.val() };
            self.word.next = concat::<64>((self.word.val().resize::<56>(), self.bytes[i].q.val()));
        }

        let burst = self.burst.q.val();
        let ends = self.ends.q.val();
        let in_block = burst.address.get_bits::<5>(3);
        let turns = (in_block | !burst.moving.get_bits::<5>(3)).all();
        self.pieces.valid.next = self.full.q.val();
        self.pieces.data.next = Piece {
            run: Run {
                id: burst.id,
                page: burst.page,
                block: burst.address.get_bits::<4>(8),
                first: concat::<8>((in_block, self.present.first.val())),
                last: concat::<8>((in_block, self.present.last.val())),
                is_empty: !strobes.any(),
                response: burst.response,
                ends: ends & !has_more,
            },
            data: self.word.val(),
            joins: strobes.get_bit(0),
            may_grow: burst.is_wide & strobes.get_bit(7) & !has_more & !ends & !turns,
        };
    }
}
