//! The handshake of AXI4 and AXI4-Stream. Only checks use it.

use scivia_hdl::prelude::*;

#[derive(LogicBlock, Default)]
pub(crate) struct Channel {
    pub clock: Signal<In, Domain>,
    pub valid: Signal<In, bool>,
    pub ready: Signal<In, bool>,
    /// All its other signals.
    pub payload: Signal<In, Bits<128>>,
}

/// The rules for the side that drives VALID.
#[hdl]
impl Logic for Channel {
    fn update(&mut self) {}

    fn check(&mut self) {
        let valid = self.valid.val();
        let payload = self.payload.val();
        assert("is_idle_after_reset", past(true) | !valid);
        if past(valid & !self.ready.val()) {
            assert("stays_until_ready", valid & (payload == past(payload)));
        }
    }
}
