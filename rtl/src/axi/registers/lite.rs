//! `s_axil`, a way to the registers on which no burst to another node can be ahead.

use scivia_hdl::prelude::*;
use scivia_spec::axi::response;

use super::RegisterStore;
use crate::axi::AxiLiteSubordinate;
use crate::prim::Channel;

states! { enum Step { Idle, Asking, Awaiting, Answering } }

#[derive(LogicBlock, Default)]
pub(super) struct LitePort {
    pub clock: Signal<In, Domain>,
    pub s_axil: AxiLiteSubordinate,
    /// It must be the next to get the register bus: to read `offset`, or else for `store`.
    pub asks: Signal<Out, bool>,
    pub reads: Signal<Out, bool>,
    pub offset: Signal<Out, Bits<12>>,
    pub store: Signal<Out, RegisterStore>,
    pub bus_is_free: Signal<In, bool>,
    pub has_value: Signal<In, bool>,
    pub value: Signal<In, Bits<32>>,
    /// The bus has passed a store of `s_axi` over.
    pub other_store_waits: Signal<In, bool>,
    step: Reg<Step>,
    /// The bus prefers reads, so those of both ports together could keep that store out for ever.
    yielding: Reg<bool>,
    reading: Reg<bool>,
    dword: DataReg<Bits<10>>,
    data: DataReg<Bits<32>>,
    strobes: DataReg<Bits<4>>,
    taking_write: Reg<bool>,
    taking_read: Reg<bool>,
    offering_b: Reg<bool>,
    offering_r: Reg<bool>,
    is_partial: Reg<bool>,
    loaded: Reg<Bits<32>>,
    b: Ghost<Channel>,
    r: Ghost<Channel>,
    /// AW, W and AR have each had a transfer that has not been answered.
    unanswered: Ghost<Reg<Bits<3>>>,
}

/// Serves one access at a time, and reads and writes in turn. It takes AW and W together, and gives
/// B once the write has had its whole effect. A write to only part of a register is SLVERR.
#[hdl]
impl Logic for LitePort {
    fn update(&mut self) {
        dff_setup!(self, clock, step, yielding, reading, dword, data, strobes);
        dff_setup!(self, clock, taking_write, taking_read, offering_b, offering_r);
        dff_setup!(self, clock, is_partial, loaded);
        let step = self.step.q.val();
        let reading = self.reading.q.val();
        let dword = self.dword.q.val();
        let strobes = self.strobes.q.val();
        self.s_axil.awready.next = self.taking_write.q.val();
        self.s_axil.wready.next = self.taking_write.q.val();
        self.s_axil.bvalid.next = self.offering_b.q.val();
        self.s_axil.bresp.next =
            if self.is_partial.q.val() { response::SLVERR.into() } else { response::OKAY.into() };
        self.s_axil.arready.next = self.taking_read.q.val();
        self.s_axil.rvalid.next = self.offering_r.q.val();
        self.s_axil.rdata.next = self.loaded.q.val();
        self.s_axil.rresp.next = response::OKAY.into();

        self.asks.next = step == Step::Asking;
        self.reads.next = reading;
        self.offset.next = concat::<12>((dword, bits::<2>(0)));
        self.store.next = RegisterStore {
            word: dword.get_bits::<9>(1),
            data: concat::<64>((self.data.q.val(), self.data.q.val())),
            strobes: if dword.get_bit(0) {
                concat::<8>((strobes, bits::<4>(0)))
            } else {
                strobes.resize::<8>()
            },
        };
        let yielding = self.yielding.q.val();
        self.yielding.d.next =
            self.other_store_waits.val() & (yielding | (step == Step::Answering));

        let has_write = self.s_axil.awvalid.val() & self.s_axil.wvalid.val();
        let picks_read = self.s_axil.arvalid.val() & !(has_write & reading);
        let address = if picks_read { self.s_axil.araddr.val() } else { self.s_axil.awaddr.val() };
        let has_ended = if reading { self.has_value.val() } else { self.bus_is_free.val() };
        let is_heard = if reading { self.s_axil.rready.val() } else { self.s_axil.bready.val() };
        self.taking_write.d.next = false;
        self.taking_read.d.next = false;
        match step {
            Step::Idle => {
                self.dword.d.next = address.get_bits::<10>(2);
                self.data.d.next = self.s_axil.wdata.val();
                self.strobes.d.next = self.s_axil.wstrb.val();
                if (has_write | picks_read) & !yielding {
                    self.reading.d.next = picks_read;
                    self.taking_read.d.next = picks_read;
                    self.taking_write.d.next = !picks_read;
                    self.step.d.next = Step::Asking;
                }
            }
            Step::Asking => {
                self.is_partial.d.next = !reading & strobes.any() & !strobes.all();
                if self.bus_is_free.val() {
                    self.step.d.next = Step::Awaiting;
                }
            }
            Step::Awaiting => {
                if reading {
                    self.loaded.d.next = self.value.val();
                }
                if has_ended {
                    self.offering_r.d.next = reading;
                    self.offering_b.d.next = !reading;
                    self.step.d.next = Step::Answering;
                }
            }
            Step::Answering => {
                if is_heard {
                    self.offering_r.d.next = false;
                    self.offering_b.d.next = false;
                    self.step.d.next = Step::Idle;
                }
            }
        }
    }

    fn check(&mut self) {
        clock!(self, clock, b, r);
        self.b.valid.next = self.s_axil.bvalid.val();
        self.b.ready.next = self.s_axil.bready.val();
        self.b.payload.next = self.s_axil.bresp.val().resize::<128>();
        self.r.valid.next = self.s_axil.rvalid.val();
        self.r.ready.next = self.s_axil.rready.val();
        self.r.payload.next =
            concat::<34>((self.s_axil.rdata.val(), self.s_axil.rresp.val())).resize::<128>();
        let valids = concat::<3>((
            self.s_axil.awvalid.val(),
            self.s_axil.wvalid.val(),
            self.s_axil.arvalid.val(),
        ));
        let readies = concat::<3>((
            self.s_axil.awready.val(),
            self.s_axil.wready.val(),
            self.s_axil.arready.val(),
        ));
        assume("requests_stay_until_ready", !(past(valids & !readies) & !valids).any());
    }

    fn prove(&mut self) {
        dff_setup!(self, clock, unanswered);
        let unanswered = self.unanswered.q.val();
        let bvalid = self.s_axil.bvalid.val();
        let rvalid = self.s_axil.rvalid.val();
        let answers = concat::<3>((bvalid, bvalid, rvalid));
        let bready = self.s_axil.bready.val();
        let heard = answers & concat::<3>((bready, bready, self.s_axil.rready.val()));
        self.unanswered.d.next = (unanswered & !heard) | (valids & readies);
        assert("answers_only_what_was_asked", !(answers & !unanswered).any());
        assert("takes_one_access_at_a_time", !(unanswered.any() & readies.any()));
        cover("answers_a_write", bvalid & bready);

        let access = concat::<3>((!reading, !reading, reading));
        let none = bits::<3>(0);
        assert(
            "serves_what_it_took",
            (unanswered | readies) == if step == Step::Idle { none } else { access },
        );
        assert(
            "takes_what_waits",
            !readies.any() | ((step == Step::Asking) & !(readies & !valids).any()),
        );
        assert("answers_last", answers == if step == Step::Answering { access } else { none });
    }
}
