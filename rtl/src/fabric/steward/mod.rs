//! Management in band: errands, which reach any node's registers, and the neighbour probe.

mod courier;
mod desk;
mod inbox;
mod intake;
mod neighbour_probe;
mod outlet;
mod records;
mod runner;
mod shelf;
mod upstream;

use scivia_hdl::prelude::*;

use self::records::{Order, Waiting};
use self::{
    courier::Courier, desk::Desk, intake::Intake, neighbour_probe::NeighbourProbe, outlet::Outlet,
};
use self::{runner::Runner, shelf::Shelf};
use crate::Params;
use crate::bus::{RegisterAccess, RegisterReply};
use crate::link::Beat;

#[derive(LogicBlock, Default)]
pub(crate) struct Steward {
    pub clock: Signal<In, Domain>,
    pub node_id: Signal<In, Bits<16>>,
    /// Whole and checked packets. Takes a word in every second cycle, always.
    pub packets_in: Sink<Beat>,
    /// With gaps between their words.
    pub packets_out: Source<Beat>,
    /// With each word of `packets_out`: the link by which it leaves, whatever the tables say.
    pub link: Signal<Out, Bits<3>>,
    /// A bit for each link whose ring works.
    pub link_up: Signal<In, Bits<8>>,
    /// A bit for each link that routing uses.
    pub usable: Signal<In, Bits<8>>,
    /// On a torus, the downstream neighbour on the last link but one cannot use its last link.
    pub neighbour_down: Signal<Out, bool>,
    /// The host's register bus.
    pub access: Signal<In, RegisterAccess>,
    pub reply: Signal<Out, RegisterReply>,
    /// The bus of the rest of the fabric.
    pub fabric_access: Signal<Out, RegisterAccess>,
    pub fabric_reply: Signal<In, RegisterReply>,
    /// A pulse: the inbox holds an answer, and the host has asked to be told.
    pub arrived: Signal<Out, bool>,
    /// A pulse for each errand that is malformed or finds no room.
    pub dropped: Signal<Out, bool>,
    pub busy: Signal<Out, bool>,
    intake: Intake,
    shelf: Shelf,
    runner: Runner,
    courier: Courier,
    outlet: Outlet,
    /// One, if there is a host.
    desk: Vec<Desk>,
    /// One, on a torus.
    probe: Vec<NeighbourProbe>,
    order: Signal<Local, Order>,
    working: Signal<Local, bool>,
    reads: Reg<bool>,
    writes: Reg<bool>,
    offset: DataReg<Bits<12>>,
    drops: Reg<bool>,
    drops_again: Reg<bool>,
    was_working: Reg<bool>,
    _last_link: usize,
    _probe_link: usize,
}

impl Steward {
    pub fn new(params: &Params, links: usize, has_host: bool) -> Self {
        let axes = params.topology.axes().len();
        let probe_link = axes.saturating_sub(2);
        Self {
            runner: Runner::new(params.nodes, links),
            outlet: Outlet::new(probe_link),
            desk: has_host.then(Desk::default).into_iter().collect(),
            probe: (axes > 1).then(|| NeighbourProbe::new(params)).into_iter().collect(),
            _last_link: probe_link + 1,
            _probe_link: probe_link,
            ..Self::default()
        }
    }
}

/// Runs errands, and is the only master of the fabric's registers, for them and for the host.
/// Never holds up a packet that arrives. Assumes that `packets_out` does not wait for ever.
#[hdl]
impl Logic for Steward {
    fn update(&mut self) {
        dff_setup!(self, clock, reads, writes, offset, drops, drops_again, was_working);
        clock!(self, clock, intake, shelf, runner, courier, outlet);
        let word = self.shelf.word.val();
        let may_store = self.shelf.may_store.val();
        // An access reaches the fabric a cycle after its order.
        let register_busy = self.fabric_reply.val().busy | self.reads.q.val() | self.writes.q.val();
        connect!(self.packets_in => self.intake.packets);
        self.intake.frees.next = self.runner.frees.val();
        self.runner.queued.next = self.intake.oldest.val();
        self.runner.word.next = word;
        self.runner.may_store.next = may_store;
        self.runner.register_busy.next = register_busy;
        self.working.next =
            self.intake.busy.val() | !self.runner.idle.val() | self.outlet.packets.valid.val();

        self.order.next = self.runner.order.val();
        self.runner.yields.next = false;
        self.runner.own.next = Waiting::default();
        self.runner.inbox_full.next = true;
        self.runner.inbox_address.next = 0.into();
        self.shelf.takes_host_value.next = false;
        self.reply.next = RegisterReply::default();
        self.arrived.next = false;
        for i in 0..self.desk.len() {
            self.desk[i].clock.next = self.clock.val();
            self.desk[i].access.next = self.access.val();
            self.desk[i].runner_idle.next = self.runner.idle.val();
            self.desk[i].word.next = word;
            self.desk[i].may_store.next = may_store;
            self.desk[i].register_busy.next = register_busy;
            self.desk[i].filing.next = self.runner.filing.val();
            if self.desk[i].has_shelf.val() {
                self.order.next = self.desk[i].order.val();
            }
            self.runner.yields.next = self.desk[i].wants.val();
            self.runner.own.next = self.desk[i].own.val();
            self.runner.inbox_full.next = self.desk[i].inbox_full.val();
            self.runner.inbox_address.next = self.desk[i].inbox_address.val();
            self.shelf.takes_host_value.next = self.desk[i].takes_host_value.val();
            self.reply.next = self.desk[i].reply.val();
            self.arrived.next = self.desk[i].arrived.val();
            self.working.next = self.working.val() | self.desk[i].wants.val();
        }

        let order = self.order.val();
        self.shelf.order.next = order;
        self.shelf.arrival.next = self.intake.arrival.val();
        self.shelf.progress.next = self.runner.progress.val();
        self.shelf.reply.next = self.fabric_reply.val().value;
        self.shelf.host_value.next = self.access.val().value;
        self.reads.d.next = order.reads;
        self.writes.d.next = order.writes;
        self.offset.d.next = order.offset;
        self.fabric_access.next = RegisterAccess {
            reads: self.reads.q.val(),
            writes: self.writes.q.val(),
            offset: self.offset.q.val(),
            value: word,
        };

        let hop = self.runner.step.val();
        self.courier.node_id.next = self.node_id.val();
        self.courier.hops.next = self.runner.hops.val();
        self.courier.target.next = hop.place;
        self.courier.long.next = self.runner.long.val();
        self.courier.pair.next = concat::<64>((self.shelf.earlier.val(), word));
        self.courier.beyond.next = self.runner.beyond.val();
        self.runner.advances.next = self.courier.advances.val();
        self.runner.sent.next = self.courier.sent.val();
        connect!(self.courier.packets => self.outlet.errands);
        self.outlet.errand_link.next = hop.count.resize::<3>();
        connect!(self.outlet.packets => self.packets_out);
        self.link.next = self.outlet.link.val();

        self.outlet.probes.valid.next = false;
        self.outlet.probes.data.next = Beat::default();
        self.neighbour_down.next = false;
        for i in 0..self.probe.len() {
            self.probe[i].clock.next = self.clock.val();
            self.probe[i].node_id.next = self.node_id.val();
            self.probe[i].ring_up.next = self.link_up.val().get_bit(self._probe_link);
            self.probe[i].down.next = !self.usable.val().get_bit(self._last_link);
            self.probe[i].arrives.next = self.intake.takes_header.val();
            self.probe[i].header.next = self.packets_in.data.val().data;
            connect!(self.probe[i].packets => self.outlet.probes);
            self.neighbour_down.next = self.probe[i].neighbour_down.val();
            self.working.next = self.working.val() | self.probe[i].busy.val();
        }

        // Neither block drops in two cycles running.
        let at_intake = self.intake.dropped.val();
        let at_runner = self.runner.dropped.val();
        self.drops.d.next = at_intake | at_runner | self.drops_again.q.val();
        self.drops_again.d.next = at_intake & at_runner;
        self.dropped.next = self.drops.q.val();
        self.was_working.d.next = self.working.val();
        self.busy.next = self.working.val() | self.was_working.q.val();
    }
}
