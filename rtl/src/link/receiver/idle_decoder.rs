//! Reads the words between packets.

use scivia_hdl::prelude::*;
use scivia_spec::packet::flags;

use crate::link::ports::Idle;

#[derive(LogicBlock, Default)]
pub(super) struct IdleDecoder {
    pub clock: Signal<In, Domain>,
    pub rx_data: Signal<In, Bits<64>>,
    pub rx_flag: Signal<In, Bits<4>>,
    /// The word at the pins belongs to no packet.
    pub between: Signal<In, bool>,
    /// The last good idle. One from a ring that is down has no bits set.
    pub idle: Signal<Out, Idle>,
    /// That idle has just begun a new lap.
    pub new_lap: Signal<Out, bool>,
    pub good_idle: Signal<Out, bool>,
    pub bad_idle: Signal<Out, bool>,
    latest: Reg<Idle>,
    lap_before: Reg<bool>,
    accepted: Reg<bool>,
    expected: Reg<bool>,
    in_sync: Reg<bool>,
}

/// Checks idles, in one cycle. A bad one repeats the last good one, and so does a sync packet.
/// All 64 bits are checked, so that noise practically never passes for an idle.
#[hdl]
impl Logic for IdleDecoder {
    fn update(&mut self) {
        dff_setup!(self, clock, latest, lap_before, accepted, expected, in_sync);
        let fields = self.rx_data.val().get_bits::<8>(56);
        let symbol = concat::<16>((fields, !fields));
        let intact = self.rx_data.val() == concat::<64>((symbol, symbol, symbol, symbol));
        let accepts = self.between.val() & intact & (self.rx_flag.val() == flags::NONE);
        let sync =
            (self.rx_flag.val() == flags::SYNC) & self.rx_data.val().get_bits::<16>(48).all();
        let arriving = Idle::from(fields);
        if accepts {
            self.latest.d.next = if arriving.running { arriving } else { Idle::default() };
        }
        self.accepted.d.next = accepts;
        self.in_sync.d.next = self.between.val() & sync;
        self.expected.d.next = self.between.val() & !sync & !self.in_sync.q.val();

        let latest = self.latest.q.val();
        self.lap_before.d.next = latest.lap;
        self.idle.next = latest;
        self.new_lap.next = latest.lap != self.lap_before.q.val();
        self.good_idle.next = self.accepted.q.val();
        self.bad_idle.next = self.expected.q.val() & !self.accepted.q.val();
    }

    fn prove(&mut self) {
        let is_sync = self.between.val() & sync;
        let is_idle = past(self.between.val() & !sync & !past(is_sync));
        assert("judges_every_idle", !is_idle | (self.good_idle.val() != self.bad_idle.val()));
        assert("blames_only_idles", is_idle | !self.bad_idle.val());
        assert("believes_only_good_idles", self.good_idle.val() | (latest == past(latest)));
        assert("knows_a_sync_packet", self.in_sync.q.val() == past(is_sync));
    }
}
