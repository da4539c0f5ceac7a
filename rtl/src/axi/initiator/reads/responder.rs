//! Holds answers until their turn, and drives R.

use scivia_hdl::prelude::*;

use super::records::{Fill, Promise};
use crate::axi::initiator::monitors::Leg;
use crate::axi::initiator::records::ReadBeat;
use crate::axi::registers::RegisterLoad;

record! {
    /// All of a beat but its data.
    struct Label { id: Bits<16>, response: Bits<2>, last: bool }
}

#[derive(LogicBlock, Default)]
pub(super) struct ReadResponder {
    pub clock: Signal<In, Domain>,
    pub fill: Signal<In, Fill>,
    pub starved: Signal<In, bool>,
    pub promises: Sink<Promise>,
    pub cookie: Signal<In, Bits<16>>,
    pub response: Signal<In, Bits<2>>,
    pub register_loads: Source<RegisterLoad>,
    pub register_value: Signal<In, Bits<64>>,
    pub beats: Source<ReadBeat>,
    pub busy: Signal<Out, bool>,
    buffer: Ram<Bits<64>, 9>,
    /// Beats of the promise that have been fetched.
    pub count: Reg<Bits<5>>,
    /// A beat's data are at the buffer's output, or in `register_value`.
    fetched: Reg<bool>,
    fetched_label: DataReg<Label>,
    from_registers: DataReg<bool>,
    offering: Reg<bool>,
    label: Reg<Label>,
    data: DataReg<Bits<64>>,
    pub fetched_leg: Ghost<Signal<Local, Leg>>,
}

/// Gives a promise's beats, one a cycle. A register is read only now, so it needs no room in the
/// buffer. A beat that has failed is all zeros.
#[hdl]
impl Logic for ReadResponder {
    fn update(&mut self) {
        dff_setup!(self, clock, count, fetched, fetched_label, from_registers);
        dff_setup!(self, clock, offering, label, data);
        clock!(self, clock, buffer);
        let fill = self.fill.val();
        self.buffer.write_enable.next = fill.writes;
        self.buffer.write_address.next = fill.cell;
        self.buffer.write_data.next = fill.word;

        let promise = self.promises.data.val();
        let count = self.count.q.val();
        let fetched = self.fetched.q.val();
        let advances = !self.offering.q.val() | self.beats.ready.val();
        let may_fetch = advances | !fetched;
        let has_data =
            if promise.is_register { self.register_loads.ready.val() } else { !self.starved.val() };
        let fetches = self.promises.valid.val() & has_data;
        let is_final = (count | !promise.further_beats).all();
        self.register_loads.valid.next = self.promises.valid.val() & promise.is_register & !fetched;
        self.register_loads.data.next = promise.place;
        self.promises.ready.next = may_fetch & has_data & is_final;
        // A lone beat may be the second word of its 16 bytes.
        let word = count | promise.place.dword.get_bit(1).resize::<5>();
        self.buffer.read_enable.next = may_fetch;
        self.buffer.read_address.next = concat::<9>((self.cookie.val().resize::<4>(), word));
        if may_fetch {
            self.fetched.d.next = fetches;
            self.from_registers.d.next = promise.is_register;
            self.fetched_label.d.next = Label {
                id: promise.id,
                response: self.response.val(),
                last: promise.ends & is_final,
            };
            if fetches {
                self.count.d.next = (count + 1) & promise.further_beats;
            }
        }

        let fetched_label = self.fetched_label.q.val();
        let source = if self.from_registers.q.val() {
            self.register_value.val()
        } else {
            self.buffer.read_data.val()
        };
        if advances {
            self.offering.d.next = fetched;
            self.data.d.next =
                if fetched & !fetched_label.response.any() { source } else { 0.into() };
            if fetched {
                self.label.d.next = fetched_label;
            }
        }
        let label = self.label.q.val();
        self.beats.valid.next = self.offering.q.val();
        self.beats.data.next = ReadBeat {
            id: label.id,
            data: self.data.q.val(),
            response: label.response,
            last: label.last,
        };
        self.busy.next = fetched | self.offering.q.val();
    }

    fn prove(&mut self) {
        self.fetched_leg.next = Leg {
            is_held: fetched,
            id: fetched_label.id,
            ends: fetched_label.last,
            ..Leg::default()
        };
        let most: Bits<5> =
            if self.promises.valid.val() { promise.further_beats } else { 0.into() };
        assert("counts_within_its_promise", count <= most);
    }
}
