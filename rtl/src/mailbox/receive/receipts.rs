//! Answers each message once it has left for the host.

use scivia_hdl::prelude::*;
use scivia_spec::mailbox::status;

use crate::transport::DeliveryResult;

#[derive(LogicBlock, Default)]
pub(super) struct Receipts {
    pub clock: Signal<In, Domain>,
    pub verdicts: Sink<DeliveryResult>,
    /// The write of the oldest message that was delivered has left the node.
    pub written: Signal<In, bool>,
    pub results: Source<DeliveryResult>,
    holding: Reg<bool>,
    held: DataReg<DeliveryResult>,
    /// Writes that have left and not been answered: the held one's, and the porter's.
    landed: Reg<Bits<2>>,
}

/// Holds one result, so that the porter can take the next message meanwhile.
#[hdl]
impl Logic for Receipts {
    fn update(&mut self) {
        dff_setup!(self, clock, holding, held, landed);
        let holding = self.holding.q.val();
        let landed = self.landed.q.val();
        let is_delivered = self.held.q.val().status == status::DELIVERED;
        let answers = holding & (landed.any() | !is_delivered);
        let leaves = answers & self.results.ready.val();
        self.verdicts.ready.next = !holding;
        self.results.valid.next = answers;
        self.results.data.next = self.held.q.val();
        self.holding.d.next = if holding { !leaves } else { self.verdicts.valid.val() };
        if !holding {
            self.held.d.next = self.verdicts.data.val();
        }
        if self.written.val() != (leaves & is_delivered) {
            self.landed.d.next = if self.written.val() { landed + 1 } else { landed - 1 };
        }
    }

    fn prove(&mut self) {
        let result = self.results.data.val();
        let confirms = self.results.fires() & (result.status == status::DELIVERED);
        assert("confirms_only_what_has_left", !confirms | landed.any());
        assert("counts_each_write", landed + past(confirms) == past(landed + self.written.val()));
        if past(self.verdicts.fires()) {
            assert("holds_the_verdict", holding & (result == past(self.verdicts.data.val())));
        } else if past(holding & !self.results.fires()) {
            assert("keeps_the_verdict", holding & (result == past(result)));
        }
        cover("confirms", confirms);
    }
}
