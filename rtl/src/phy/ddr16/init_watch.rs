//! Notices that the receiving gearboxes may be out of step, as a plug's bounces can leave them.

use scivia_hdl::prelude::*;
use scivia_spec::packet::{INIT_ID, flags};

use crate::phy::watchdog::Watchdog;

/// Well over the laps for which a ring that is starting carries only idles.
const LAPS: u64 = 8;
/// The first two symbols of an init packet.
const INIT_START: u64 = INIT_ID << 16;

#[derive(LogicBlock, Default)]
pub(super) struct InitWatch {
    pub clock: Signal<In, Domain>,
    pub rx_data: Signal<In, Bits<64>>,
    pub rx_flag: Signal<In, Bits<4>>,
    pub up: Signal<In, bool>,
    pub overdue: Signal<Out, bool>,
    watchdog: Watchdog,
    began: DataReg<bool>,
    ended: DataReg<bool>,
}

impl InitWatch {
    pub fn new(longest_lap: u64) -> Self {
        Self { watchdog: Watchdog::new(LAPS * longest_lap), ..Self::default() }
    }
}

/// Pulses after each period in which the ring was down and no init packet came with its fixed
/// symbols right. Idles prove nothing: they look the same if a pin is whole symbols late.
#[hdl]
impl Logic for InitWatch {
    fn update(&mut self) {
        dff_setup!(self, clock, began, ended);
        clock!(self, clock, watchdog);
        let data = self.rx_data.val();
        self.began.d.next =
            (self.rx_flag.val() == flags::SEND) & (data.get_bits::<32>(32) == INIT_START);
        self.ended.d.next = self.began.q.val() & !data.get_bits::<48>(16).any();
        self.watchdog.works.next = self.up.val() | self.ended.q.val();
        self.overdue.next = self.watchdog.overdue.val();
    }

    fn prove(&mut self) {
        let is_first = (self.rx_flag.val() == flags::SEND) & ((data >> 32) == INIT_START);
        if past(past(true)) & !self.up.val() {
            let has_come = past(past(is_first) & !(data >> 16).any());
            assert("trusts_only_an_init_packet", self.watchdog.works.val() == has_come);
            cover("sees_an_init_packet", has_come);
        }
    }
}
