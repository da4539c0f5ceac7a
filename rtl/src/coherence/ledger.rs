//! An entry for each slot of the cache, or for each line of the directory.

use scivia_hdl::prelude::*;

use super::ports::PeekPort;

#[derive(LogicBlock, Default)]
pub(super) struct LineLedger<T: Pack> {
    pub clock: Signal<In, Domain>,
    /// Only between a visit's end and the next read.
    pub clears: Signal<In, bool>,
    pub is_clearing: Signal<Out, bool>,
    pub may_read: Signal<Out, bool>,
    pub reads: Signal<In, bool>,
    pub wanted: Signal<In, Bits<16>>,
    /// Of the last read.
    pub index: Signal<Out, Bits<16>>,
    /// In the cycle after a read.
    pub entry: Signal<Out, T>,
    /// Replaces the entry that was read last.
    pub writes: Signal<In, bool>,
    pub written: Signal<In, T>,
    pub peek: PeekPort<T>,
    entries: Ram<T, 16>,
    address: Reg<Bits<16>>,
    clearing: Reg<bool>,
    peeking: Reg<bool>,
    showing: Reg<bool>,
    /// The entry that the prover follows has been written since the last sweep began.
    is_swept: Ghost<Reg<bool>>,
    _last: u64,
}

impl<T: Pack> LineLedger<T> {
    pub fn new(entries: usize) -> Self {
        let depth = entries.next_power_of_two();
        Self {
            entries: Ram::new(depth),
            address: Reg::default().narrow(clog2(depth)),
            clearing: Reg::new(true),
            _last: depth as u64 - 1,
            ..Self::default()
        }
    }
}

/// Clears an entry a cycle after reset. The registers' peeks go first, in any cycle without a write.
#[hdl]
impl<T: Pack> Logic for LineLedger<T> {
    fn update(&mut self) {
        dff_setup!(self, clock, address, clearing, peeking, showing);
        clock!(self, clock, entries);
        let address = self.address.q.val();
        let clearing = self.clearing.q.val();
        let peeking = self.peeking.q.val();
        let peeks = peeking & !self.writes.val();
        let sweeps = clearing & !peeking;
        self.is_clearing.next = clearing;
        self.may_read.next = !clearing & !peeking;
        self.index.next = address;
        self.peeking.d.next = self.peek.asks.val() | (peeking & !peeks);
        self.showing.d.next = peeks;
        self.peek.shows.next = self.showing.q.val();

        self.entries.read_enable.next = self.reads.val() | peeks;
        self.entries.read_address.next =
            if peeking { self.peek.index.val() } else { self.wanted.val() };
        self.entry.next = self.entries.read_data.val();
        self.peek.entry.next = self.entries.read_data.val();
        self.entries.write_enable.next = self.writes.val() | sweeps;
        self.entries.write_address.next = address;
        self.entries.write_data.next = if clearing { T::default() } else { self.written.val() };

        if self.clears.val() {
            self.clearing.d.next = true;
            self.address.d.next = 0.into();
        } else if sweeps {
            self.clearing.d.next = address != self._last;
            self.address.d.next = address + 1;
        } else if self.reads.val() {
            self.address.d.next = self.wanted.val();
        }
    }

    fn check(&mut self) {
        assume("is_left_alone_while_it_is_busy", self.may_read.val() | !self.reads.val());
    }

    fn prove(&mut self) {
        dff_setup!(self, clock, is_swept);
        let index = any_constant::<Bits<16>>() & self._last;
        let is_blank = !self.entries.write_data.val().resize::<128>().any();
        let blanks = self.entries.write_enable.val()
            & (self.entries.write_address.val() == index)
            & is_blank;
        let is_swept = self.is_swept.q.val();
        self.is_swept.d.next = !self.clears.val() & (is_swept | blanks);
        assert("clears_every_entry", is_swept | (self.is_clearing.val() & (address <= index)));
        assert("reads_no_entry_as_it_is_written", !self.entries.write_enable.val() | !peeks);
        cover("sweeps", is_swept);
    }
}
