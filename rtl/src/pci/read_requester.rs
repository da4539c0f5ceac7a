//! Turns the read ports' requests into spans with tags.

use scivia_hdl::prelude::*;

use super::ports::HostRead;
use super::records::{Issue, Span};

/// A tag has two bits for its port, so there is room for no more.
pub(super) const READ_PORTS: usize = 4;

#[derive(LogicBlock, Default)]
pub(super) struct ReadRequester {
    pub clock: Signal<In, Domain>,
    pub max_read_request: Signal<In, Bits<3>>,
    pub requests: [Sink<HostRead>; READ_PORTS],
    pub has_room: [Signal<In, bool>; READ_PORTS],
    pub newest: [Signal<In, Bits<3>>; READ_PORTS],
    /// Withdraws the span on offer for this cycle.
    pub hold: Signal<In, bool>,
    pub issue: Signal<Out, Issue>,
    pub spans: Source<Span>,
    pub busy: Signal<Out, bool>,
    turns: RoundRobin<READ_PORTS>,
    asking: Signal<Local, Bits<READ_PORTS>>,
    /// Who may go next: the one whose turn it is, or all if none was waiting.
    invited: Reg<Bits<READ_PORTS>>,
    slot: Signal<Local, Bits<3>>,
    holding: Reg<bool>,
    port: DataReg<Bits<2>>,
    chosen: DataReg<HostRead>,
    /// It holds a read, and `more` says whether that must be split.
    measured: Reg<bool>,
    more: DataReg<bool>,
}

/// Serves the ports in turn, each only while it has tags, so that none blocks another. Splits a
/// read at 128 bytes if the host allows no more. Adds one cycle, or two for such a host.
#[hdl]
impl Logic for ReadRequester {
    fn update(&mut self) {
        dff_setup!(self, clock, invited, holding, port, chosen, measured, more);
        clock!(self, clock, turns);
        let holding = self.holding.q.val();
        let port = self.port.q.val();
        let chosen = self.chosen.q.val();

        self.asking.next = 0.into();
        for i in 0..READ_PORTS {
            let asks = self.requests[i].valid.val() & self.has_room[i].val();
            self.asking.next = self.asking.val().replace_bit(i, asks);
        }
        // Turns are settled while a request is held, which keeps them off the ports' handshakes.
        let waiting = self.asking.val() & !(bits::<READ_PORTS>(1) << port);
        self.turns.requests.next = waiting;
        self.invited.d.next =
            if holding & waiting.any() { self.turns.grant.val() } else { !bits::<READ_PORTS>(0) };
        let eligible = self.asking.val() & self.invited.q.val();
        if !holding {
            self.holding.d.next = eligible.any();
            self.measured.d.next = eligible.any() & (self.max_read_request.val() != 0);
            self.more.d.next = false;
        }
        for i in 0..READ_PORTS {
            let granted = (eligible >> i as u64) == 1;
            self.requests[i].ready.next = !holding & granted;
            // Port 0 needs no test, which spares a level of logic.
            if !holding & (eligible.get_bit(i) | (i == 0)) {
                self.port.d.next = bits::<2>(i as u64);
                self.chosen.d.next = self.requests[i].data.val();
            }
        }

        let first_byte = chosen.address.resize::<8>();
        let end = first_byte.resize::<9>() + chosen.bytes;
        // Where the read passes the middle of its block.
        let rest = concat::<8>((end.get_bit(8), end.resize::<7>()));
        if holding & !self.measured.q.val() {
            self.measured.d.next = true;
            self.more.d.next = !first_byte.get_bit(7) & end.get_bits::<2>(7).any() & rest.any();
        }

        let more = self.more.q.val();
        let reach = chosen.bytes.resize::<8>() + (first_byte & 3) - 1;
        let reach_in_words = chosen.bytes.resize::<8>() + (first_byte & 7) - 1;
        let to_middle = (!first_byte | 3) & 127;
        let offers = self.measured.q.val() & !self.hold.val();
        let issues = offers & self.spans.ready.val();
        self.turns.advance.next = issues & !more & waiting.any();
        self.slot.next = 0.into();
        for i in 0..READ_PORTS {
            if port == i as u64 {
                self.slot.next = self.newest[i].val();
            }
        }
        self.issue.next = Issue {
            offered: offers,
            valid: issues,
            port,
            slot: self.slot.val(),
            top: if more { to_middle.get_bits::<5>(3) } else { reach_in_words.get_bits::<5>(3) },
            more,
        };
        self.busy.next = holding;
        self.spans.valid.next = offers;
        self.spans.data.next = Span {
            address: chosen.address.resize::<64>(),
            long: chosen.address.get_bits::<16>(32).any(),
            reach: if more { to_middle.resize::<9>() } else { reach.resize::<9>() },
            tag: concat::<5>((port, self.slot.val())),
            ..Span::default()
        };
        if issues {
            self.holding.d.next = more;
            self.measured.d.next = more;
            self.more.d.next = false;
            self.chosen.d.next.bytes = rest.resize::<9>();
            self.chosen.d.next.address =
                concat::<48>((chosen.address.get_bits::<40>(8), bits::<8>(128)));
        }
    }
}
