//! One clock's half of a [`CrossingFifo`](super::CrossingFifo).

use crate::prelude::*;

record! {
    /// What one end shows the other, straight from registers.
    pub(super) struct Shown {
        gray: Bits<8>,
        /// It was reset, and has stopped.
        asks: bool,
        /// It has stopped because the other asks.
        agrees: bool,
    }
}

#[derive(LogicBlock, Default)]
pub(super) struct CrossingEnd {
    pub clock: Signal<In, Domain>,
    pub steps: Signal<In, bool>,
    pub here: Signal<Out, Shown>,
    pub there: Signal<In, Shown>,
    /// The counts mean nothing, and this end must not step.
    pub flushing: Signal<Out, bool>,
    /// Steps so far, modulo twice the depth.
    pub count: Signal<Out, Bits<8>>,
    /// The other end's, as a Gray code, and a cycle later as a number.
    pub far_gray: Signal<Out, Bits<8>>,
    pub far_count: Signal<Out, Bits<8>>,
    position: Synchroniser<Bits<8>>,
    asked: Synchroniser<bool>,
    agreed: Synchroniser<bool>,
    binary: DataReg<Bits<8>>,
    gray: DataReg<Bits<8>>,
    far_binary: DataReg<Bits<8>>,
    was_reset: Reg<bool>,
    asks: DataReg<bool>,
    agrees: DataReg<bool>,
    stopped: Reg<bool>,
    _mask: u64,
}

impl CrossingEnd {
    pub fn new(depth: usize) -> Self {
        let width = clog2(2 * depth);
        Self {
            position: Synchroniser::default().narrow(width),
            binary: DataReg::default().narrow(width),
            gray: DataReg::default().narrow(width),
            far_binary: DataReg::default().narrow(width),
            was_reset: Reg::new(true),
            stopped: Reg::new(true),
            _mask: 2 * depth as u64 - 1,
            ..Self::default()
        }
    }
}

/// Counts one end's steps, and follows the other's.
///
/// A count that jumped to zero could be misread, so a reset only stops this end and asks the other
/// to stop. Each clears its count once it knows that the other is not looking. No reset cuts that
/// handshake short, and it waits for as long as either clock stands still.
#[hdl]
impl Logic for CrossingEnd {
    fn update(&mut self) {
        dff_setup!(self, clock, binary, gray, far_binary, was_reset, asks, agrees, stopped);
        clock!(self, clock, position, asked, agreed);
        self.position.d.next = self.there.val().gray;
        self.asked.d.next = self.there.val().asks;
        self.agreed.d.next = self.there.val().agrees;
        let was_reset = self.was_reset.q.val();
        let asks = self.asks.q.val();
        let agrees = self.agrees.q.val();
        let agreed = self.agreed.q.val();

        // In this order, an unknown `agreed` at power-up still lets a simulator raise `asks`.
        if agreed {
            self.asks.d.next = asks & self.clock.val().rst;
        } else if was_reset {
            self.asks.d.next = true;
        }
        if asks & agreed {
            self.was_reset.d.next = false;
        }
        self.agrees.d.next = self.asked.q.val();
        self.stopped.d.next = was_reset | asks | agreed | self.asked.q.val() | agrees;

        let following = (self.binary.q.val() + 1) & self._mask;
        if agreed | agrees {
            self.binary.d.next = 0.into();
            self.gray.d.next = 0.into();
        } else if self.steps.val() {
            self.binary.d.next = following;
            self.gray.d.next = following ^ (following >> 1);
        }
        let far_gray = self.position.q.val();
        let pairs = far_gray ^ (far_gray >> 1);
        let fours = pairs ^ (pairs >> 2);
        self.far_binary.d.next = fours ^ (fours >> 4);

        self.here.next = Shown { gray: self.gray.q.val(), asks, agrees };
        self.flushing.next = self.stopped.q.val();
        self.count.next = self.binary.q.val();
        self.far_gray.next = far_gray;
        self.far_count.next = self.far_binary.q.val();
    }

    fn prove(&mut self) {
        let count = self.count.val();
        let shown = self.here.val();
        let is_cleared = past(agreed | agrees);
        if is_cleared | past(self.steps.val()) {
            let stepped = (past(count) + 1) & self._mask;
            assert("counts_from_zero", count == if is_cleared { 0.into() } else { stepped });
            assert("shows_a_gray_code", shown.gray == (count ^ (count >> 1)));
            cover("steps", count.any());
        } else if past(true) {
            assert("rests", (count == past(count)) & (shown.gray == past(shown.gray)));
        }
        if past(true) {
            let far_count = self.far_count.val();
            assert(
                "reads_a_gray_code",
                past(self.far_gray.val()) == (far_count ^ (far_count >> 1)),
            );
            assert("asks_until_agreed", !past(asks & !agreed) | shown.asks);
            assert("forgets_no_reset", was_reset | !past(was_reset) | past(asks & agreed));
        }
        assert("stops_before_it_clears", !is_cleared | self.flushing.val());
    }
}
