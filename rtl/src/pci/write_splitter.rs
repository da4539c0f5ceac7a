//! Cuts writes at the maximum payload.

use scivia_hdl::prelude::*;

use super::ports::HostWrite;
use super::records::{LONGEST_REACH, Span};

#[derive(LogicBlock, Default)]
pub(super) struct WriteSplitter {
    pub clock: Signal<In, Domain>,
    pub max_payload: Signal<In, Bits<3>>,
    pub requests: Sink<HostWrite>,
    /// The write's span may be offered from this cycle; or from the next.
    pub at_hand: Signal<In, bool>,
    pub nearly_at_hand: Signal<In, bool>,
    pub spans: Source<Span>,
    holding: Reg<bool>,
    rest: DataReg<Span>,
    /// The most that a TLP carries, in units of 128 bytes, or 0 if any write fits.
    limit: DataReg<Bits<2>>,
    pub is_whole: Reg<bool>,
}

/// Offers a write's spans once all its data are at hand, so that no TLP has a gap. Every span but
/// the last is full, and so the data keep their lanes from one to the next.
#[hdl]
impl Logic for WriteSplitter {
    fn update(&mut self) {
        dff_setup!(self, clock, holding, rest, limit, is_whole);
        let holding = self.holding.q.val();
        let rest = self.rest.q.val();
        let limit = self.limit.q.val();
        let is_whole = self.is_whole.q.val();
        let blocks = rest.reach.get_bits::<2>(7);
        let more = (limit != 0) & (blocks >= limit);
        // A write that is cut waits a cycle, which keeps `at_hand` off the address's path.
        let offers = is_whole | (self.at_hand.val() & !more);
        let full_reach = if limit.get_bit(1) { bits::<9>(255) } else { bits::<9>(127) };
        self.requests.ready.next = !holding;
        self.spans.valid.next = offers;
        self.spans.data.next =
            Span { reach: if more { full_reach } else { rest.reach }, more, ..rest };

        let ends = offers & !more & self.spans.ready.val();
        let request = self.requests.data.val();
        self.is_whole.d.next = (is_whole | self.at_hand.val() | self.nearly_at_hand.val()) & !ends;
        if !holding {
            self.holding.d.next = self.requests.valid.val();
            self.limit.d.next = match self.max_payload.val().to_u64() {
                0 => 1.into(),
                1 => 2.into(),
                _ => 0.into(),
            };
            self.rest.d.next = Span {
                address: request.address.resize::<64>(),
                long: request.address.get_bits::<16>(32).any(),
                reach: request.bytes + request.address.resize::<2>().resize::<9>() - 1,
                write: true,
                ..Span::default()
            };
        } else if ends {
            self.holding.d.next = false;
        }
        if is_whole & more & self.spans.ready.val() {
            self.rest.d.next.reach = concat::<9>((blocks - limit, rest.reach.resize::<7>()));
            self.rest.d.next.address = concat::<64>((
                rest.address.get_bits::<52>(12),
                rest.address.get_bits::<5>(7) + limit.resize::<5>(),
                rest.address.get_bits::<5>(2),
                bits::<2>(0),
            ));
        }
    }

    fn prove(&mut self) {
        assert(
            "holds_what_it_offers",
            if holding { rest.reach <= LONGEST_REACH } else { !is_whole },
        );
    }
}
