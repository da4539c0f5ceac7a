//! Drives B.

use scivia_hdl::prelude::*;
use scivia_spec::axi::response::{DECERR, OKAY, SLVERR};

use super::records::Receipt;
use crate::axi::initiator::records::WriteResponse;

const _: () = assert!(OKAY == 0 && SLVERR | DECERR == DECERR, "the worse of two is their OR");

#[derive(LogicBlock, Default)]
pub(in crate::axi) struct WriteResponder {
    pub clock: Signal<In, Domain>,
    pub receipts: Sink<Receipt>,
    pub response: Signal<In, Bits<2>>,
    pub responses: Source<WriteResponse>,
    offering: Reg<bool>,
    worst: Reg<WriteResponse>,
}

/// Answers a burst when its last packet has ended, with the worst response of them all.
#[hdl]
impl Logic for WriteResponder {
    fn update(&mut self) {
        dff_setup!(self, clock, offering, worst);
        let offering = self.offering.q.val();
        let worst = self.worst.q.val();
        let receipt = self.receipts.data.val();
        self.receipts.ready.next = !offering;
        self.responses.valid.next = offering;
        self.responses.data.next = worst;
        if self.receipts.fires() {
            self.offering.d.next = receipt.ends;
            self.worst.d.next =
                WriteResponse { id: receipt.id, response: worst.response | self.response.val() };
        } else if self.responses.fires() {
            self.offering.d.next = false;
            self.worst.d.next.response = OKAY.into();
        }
    }
}
