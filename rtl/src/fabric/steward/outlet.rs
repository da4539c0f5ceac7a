//! Joins the probe's packets and the errands.

use scivia_hdl::prelude::*;

use crate::link::Beat;

#[derive(LogicBlock, Default)]
pub(super) struct Outlet {
    pub clock: Signal<In, Domain>,
    pub probes: Sink<Beat>,
    pub errands: Sink<Beat>,
    pub errand_link: Signal<In, Bits<3>>,
    pub packets: Source<Beat>,
    pub link: Signal<Out, Bits<3>>,
    serves_probe: Reg<bool>,
    in_packet: Reg<bool>,
    full: Reg<bool>,
    held: DataReg<Beat>,
    held_link: DataReg<Bits<3>>,
    client: Ghost<Patience>,
    _probe_link: u64,
}

impl Outlet {
    pub fn new(probe_link: usize) -> Self {
        Self { _probe_link: probe_link as u64, ..Self::default() }
    }
}

/// Passes whole packets through a register, at two cycles a word. The two sides take turns.
#[hdl]
impl Logic for Outlet {
    fn update(&mut self) {
        dff_setup!(self, clock, serves_probe, in_packet, full, held, held_link);
        let serves_probe = self.serves_probe.q.val();
        let full = self.full.q.val();
        let offered = if serves_probe { self.probes.valid.val() } else { self.errands.valid.val() };
        let word = if serves_probe { self.probes.data.val() } else { self.errands.data.val() };
        self.probes.ready.next = !full & serves_probe;
        self.errands.ready.next = !full & !serves_probe;
        self.full.d.next = if full { !self.packets.ready.val() } else { offered };
        if !full {
            let in_packet = if offered { !word.last } else { self.in_packet.q.val() };
            self.held.d.next = word;
            self.held_link.d.next =
                if serves_probe { self._probe_link.into() } else { self.errand_link.val() };
            self.in_packet.d.next = in_packet;
            if !in_packet {
                self.serves_probe.d.next = !serves_probe & self.probes.valid.val();
            }
        }
        self.packets.valid.next = full;
        self.packets.data.next = self.held.q.val();
        self.link.next = self.held_link.q.val();
    }

    fn prove(&mut self) {
        clock!(self, clock, client);
        self.client.waits.next = if any_constant::<bool>() {
            self.probes.valid.val() & !self.probes.ready.val()
        } else {
            self.errands.valid.val() & !self.errands.ready.val()
        };
        self.client.chance.next = (self.probes.fires() & self.probes.data.val().last)
            | (self.errands.fires() & self.errands.data.val().last);
        self.client.limit.next = 1.into();

        let takes = self.probes.fires() | self.errands.fires();
        let is_idle = !self.packets.valid.val() & !self.in_packet.q.val() & !takes;
        assert(
            "turns_to_a_probe",
            !past(is_idle & self.probes.valid.val()) | self.probes.ready.val(),
        );
        assert(
            "turns_to_an_errand",
            !past(is_idle & self.errands.valid.val()) | self.errands.ready.val(),
        );
    }
}
