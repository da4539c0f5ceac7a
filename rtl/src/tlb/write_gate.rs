//! Lets the allowed writes through to the host, in one order.

use scivia_hdl::prelude::*;
use scivia_spec::page_table::PAGE_BITS;

use super::ports::Verdict;
use super::records::{Translation, WRITE_PORTS, WRITERS};
use super::turns::Turns;
use crate::pci::ports::HostWrite;

record! {
    /// A write that has been checked.
    pub(super) struct Admitted {
        /// One-hot.
        writer: Bits<WRITE_PORTS>,
        write: HostWrite,
    }
}

#[derive(LogicBlock, Default)]
pub(super) struct WriteGate {
    pub clock: Signal<In, Domain>,
    /// The writers', then the export's.
    pub translated: [Sink<Translation>; WRITE_PORTS],
    /// The writers that will offer one in the next cycle.
    pub expected: Signal<In, Bits<WRITERS>>,
    /// The writer whose verdict comes in this cycle, and that verdict, which its offer still lacks.
    pub fresh: Signal<In, Bits<WRITERS>>,
    pub verdict: Signal<In, Verdict>,
    pub checked: [Source<bool>; WRITERS],
    pub host_request: Source<HostWrite>,
    /// The same writes, for whoever steers their data.
    pub admitted: Source<Admitted>,
    turns: Turns<WRITE_PORTS>,
    offering: Signal<Local, Bits<WRITE_PORTS>>,
    waiting: Reg<Bits<WRITE_PORTS>>,
    chosen: Signal<Local, HostWrite>,
    /// Each writer's verdict, and whether it has yet to be taken.
    allowed: DataReg<Bits<WRITERS>>,
    untold: Reg<Bits<WRITERS>>,
    telling: Signal<Local, Bits<WRITERS>>,
    granted: Signal<Local, Bits<WRITE_PORTS>>,
    held: DataReg<Admitted>,
    unrequested: Reg<bool>,
    unsteered: Reg<bool>,
    client: Ghost<Patience>,
}

/// Takes the ports in turn. In the next cycle it tells a writer its verdict, and offers an allowed
/// write to the host; so writes reach the host in the order in which they are taken. Only a write
/// that has its verdict gets a turn, so none waits for another's walk. No output depends on an
/// input of the same cycle.
#[hdl]
impl Logic for WriteGate {
    fn update(&mut self) {
        dff_setup!(self, clock, waiting, allowed, untold, held, unrequested, unsteered);
        clock!(self, clock, turns);
        let untold = self.untold.q.val();
        let turn = self.turns.turn.val();
        let is_free = !self.unrequested.q.val() & !self.unsteered.q.val();
        self.host_request.valid.next = self.unrequested.q.val();
        self.host_request.data.next = self.held.q.val().write;
        self.admitted.valid.next = self.unsteered.q.val();
        self.admitted.data.next = self.held.q.val();
        self.unrequested.d.next = self.unrequested.q.val() & !self.host_request.ready.val();
        self.unsteered.d.next = self.unsteered.q.val() & !self.admitted.ready.val();

        let may_ask = !untold.resize::<WRITE_PORTS>();
        let open = if is_free { turn & may_ask } else { 0.into() };
        self.offering.next = 0.into();
        self.granted.next = 0.into();
        self.chosen.next = HostWrite::default();
        for i in 0..WRITE_PORTS {
            let offered = self.translated[i].data.val();
            self.translated[i].ready.next = open.get_bit(i);
            self.offering.next = self.offering.val().replace_bit(i, self.translated[i].valid.val());
            self.granted.next = self.granted.val().replace_bit(i, offered.allowed);
            let share = if turn.get_bit(i) { offered } else { Translation::default() };
            self.chosen.next = HostWrite {
                address: self.chosen.val().address | share.address,
                bytes: self.chosen.val().bytes | share.bytes,
                lane: self.chosen.val().lane | share.lane,
            };
        }
        let served = open & self.offering.val();
        let expected = self.expected.val().resize::<WRITE_PORTS>();
        self.waiting.d.next = (self.offering.val() & may_ask & !open) | expected;
        self.turns.wanting.next = self.waiting.q.val() | expected;
        self.turns.served.next = is_free;

        self.telling.next = 0.into();
        for i in 0..WRITERS {
            self.checked[i].valid.next = untold.get_bit(i);
            self.checked[i].data.next = self.allowed.q.val().get_bit(i);
            self.telling.next = self.telling.val().replace_bit(i, self.checked[i].ready.val());
        }
        self.untold.d.next = (untold & !self.telling.val()) | served.resize::<WRITERS>();
        // The verdict comes late in the cycle, so it is the last thing that counts.
        let verdict = self.verdict.val();
        let vetoed = if verdict.allowed { bits::<WRITERS>(0) } else { self.fresh.val() };
        let granted = self.granted.val().resize::<WRITERS>() & !vetoed;
        self.allowed.d.next = (self.allowed.q.val() & untold) | (granted & !untold);
        if is_free {
            let chosen = self.chosen.val();
            let is_fresh = (turn.resize::<WRITERS>() & self.fresh.val()).any();
            let admits = (served & self.granted.val()).any() & (verdict.allowed | !is_fresh);
            let frame =
                if is_fresh { verdict.frame } else { chosen.address.get_bits::<36>(PAGE_BITS) };
            let address = concat::<48>((frame, chosen.address.resize::<PAGE_BITS>()));
            self.held.d.next = Admitted { writer: turn, write: HostWrite { address, ..chosen } };
            self.unrequested.d.next = admits;
            self.unsteered.d.next = admits;
        }
    }

    /// A writer waits only once it has taken its last verdict.
    fn prove(&mut self) {
        clock!(self, clock, client);
        let client = any_constant::<Bits<3>>();
        self.client.waits.next = false;
        for i in 0..WRITE_PORTS {
            if (client == i as u64) & may_ask.get_bit(i) {
                self.client.waits.next =
                    self.translated[i].valid.val() & !self.translated[i].ready.val();
            }
        }
        self.client.chance.next = !self.host_request.valid.val() & !self.admitted.valid.val();
        self.client.limit.next = bits(WRITE_PORTS as u64);
    }
}
