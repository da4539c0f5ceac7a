//! The outgoing half of the TLP port.

use scivia_hdl::prelude::*;

use super::arbiter::TlpArbiter;
use super::framer::TlpFramer;
use super::ports::TlpSource;
use super::records::{Span, TlpBeat};
use super::tlp_shape::{TlpShape, TlpStream};
use crate::prim::Channel;

#[derive(LogicBlock, Default)]
pub(super) struct TlpTransmitter {
    pub clock: Signal<In, Domain>,
    pub tlps: TlpSource,
    pub id: Signal<In, Bits<16>>,
    pub bus_master: Signal<In, bool>,
    pub reads: Sink<Span>,
    pub writes: Sink<Span>,
    pub payload: Sink<Bits<64>>,
    pub interrupts: Sink<Span>,
    pub message: Signal<In, Bits<16>>,
    /// Assumed to have no gap inside a TLP, and one between TLPs, in which a request gets its turn.
    pub completions: Sink<TlpBeat>,
    /// The last beat of a write has left.
    pub written: Signal<Out, bool>,
    pub stalled: Signal<Out, bool>,
    pub occupied: Signal<Out, bool>,
    arbiter: TlpArbiter,
    framer: TlpFramer,
    port: Skid<TlpBeat>,
    enabled: Reg<bool>,
    completing: Reg<bool>,
    wrote: Reg<bool>,
    handshake: Ghost<Channel>,
    sent: Ghost<TlpStream>,
    skidded: Ghost<TlpShape>,
    /// The doublewords of an unfinished completion that it has yet to take.
    pub completion_lacking: Ghost<Signal<Local, Bits<11>>>,
}

/// Sends requests and completions, with `tvalid` high from a TLP's first beat to its last. A
/// completion follows every request that was chosen before it. No output depends on `tready` within
/// a cycle. With bus mastering off, requests wait.
#[hdl]
impl Logic for TlpTransmitter {
    fn update(&mut self) {
        dff_setup!(self, clock, enabled, completing, wrote);
        clock!(self, clock, arbiter, framer, port);
        let claimed = self.completions.valid.val();
        self.enabled.d.next = self.bus_master.val() & !claimed;
        self.arbiter.enabled.next = self.enabled.q.val();
        connect!(self.reads => self.arbiter.reads);
        connect!(self.writes => self.arbiter.writes);
        connect!(self.arbiter.spans => self.framer.spans);
        connect!(self.interrupts => self.arbiter.interrupts);
        connect!(self.payload => self.framer.payload);
        self.framer.message.next = self.message.val();
        self.framer.id.next = self.id.val();

        let completing = self.completing.q.val();
        self.completing.d.next = if completing {
            !(self.completions.data.val().last & self.port.push.ready.val())
        } else {
            claimed & !self.enabled.q.val() & !self.framer.busy.val()
        };
        self.port.push.valid.next = completing | self.framer.beats.valid.val();
        let request = self.framer.beats.data.val();
        let completion = if completing { self.completions.data.val() } else { TlpBeat::default() };
        self.port.push.data.next = TlpBeat {
            data: request.data | completion.data,
            both: if completing { completion.both } else { request.both },
            last: request.last | completion.last,
            ..request
        };
        self.completions.ready.next = completing & self.port.push.ready.val();
        self.framer.beats.ready.next = self.port.push.ready.val();

        let beat = self.port.pop.data.val();
        let valid = self.port.pop.valid.val();
        self.tlps.tdata.next = beat.data;
        self.tlps.tkeep.next = if beat.both { 0xFF.into() } else { 0x0F.into() };
        self.tlps.tlast.next = beat.last;
        self.tlps.tvalid.next = valid;
        self.port.pop.ready.next = self.tlps.tready.val();
        self.wrote.d.next = valid & self.tlps.tready.val() & beat.ends_write;
        self.written.next = self.wrote.q.val();
        self.stalled.next = valid & !self.tlps.tready.val();
        self.occupied.next = valid | claimed | self.framer.busy.val();
    }

    fn check(&mut self) {
        clock!(self, clock, handshake, sent);
        let keep = self.tlps.tkeep.val();
        let shown = TlpBeat {
            data: self.tlps.tdata.val(),
            both: keep.all(),
            last: self.tlps.tlast.val(),
            ends_write: false,
        };
        self.handshake.valid.next = self.tlps.tvalid.val();
        self.handshake.ready.next = self.tlps.tready.val();
        self.handshake.payload.next = concat::<73>((shown.last, keep, shown.data)).resize::<128>();
        self.sent.valid.next = self.tlps.tvalid.val();
        self.sent.ready.next = self.tlps.tready.val();
        self.sent.beat.next = shown;
        assert("keeps_whole_doublewords", shown.both | (keep == 0x0F));
        cover("sends_data", self.tlps.tvalid.val() & (self.sent.lacking.q.val() > 2));
    }

    fn prove(&mut self) {
        clock!(self, clock, skidded);
        let has_spare = !self.port.push.ready.val();
        let unshown = self.sent.tlp.still_lacking.val();
        self.skidded.lacking.next = if has_spare { unshown } else { 0.into() };
        self.skidded.valid.next = has_spare;
        self.skidded.beat.next = self.port.spare.q.val();
        let untaken = if has_spare { self.skidded.still_lacking.val() } else { unshown };
        self.completion_lacking.next = if completing { untaken } else { 0.into() };
        cover("sends_a_write", self.written.val());
        assert("skids_behind_a_beat", valid | !has_spare);
        if completing {
            assert("completes_alone", claimed & !self.enabled.q.val() & !self.framer.busy.val());
        } else {
            assert("requests_in_step", untaken == self.framer.made.lacking.q.val());
        }
    }
}
