//! Counts the senders that were told to retry in one class.

use scivia_hdl::prelude::*;

#[derive(LogicBlock, Default)]
pub(super) struct RetryClass {
    pub clock: Signal<In, Domain>,
    /// A good packet has been answered.
    pub answered: Signal<In, bool>,
    /// It came in this class.
    pub came: Signal<In, bool>,
    /// It must come again in this class.
    pub returns: Signal<In, bool>,
    /// The rest are presumed lost.
    pub forget: Signal<In, bool>,
    pub empty: Signal<Out, bool>,
    members: Reg<Bits<17>>,
    _mask: u64,
}

impl RetryClass {
    pub(super) fn new(most: usize) -> Self {
        let width = clog2(most + 1);
        Self { members: Reg::default().narrow(width), _mask: (1 << width) - 1, ..Self::default() }
    }
}

/// Knows whether a class has retries left. Lost packets make the count too high until `forget`;
/// a retry that comes after that is not counted out.
#[hdl]
impl Logic for RetryClass {
    fn update(&mut self) {
        dff_setup!(self, clock, members);
        let members = self.members.q.val();
        let joins = self.returns.val() & !self.came.val();
        let leaves = self.came.val() & !self.returns.val() & members.any();
        if self.forget.val() {
            self.members.d.next = 0.into();
        } else if self.answered.val() & (joins | leaves) {
            let step = if self.came.val() { !bits::<17>(0) } else { bits::<17>(1) };
            self.members.d.next = members + step;
        }
        self.empty.next = !members.any();
    }

    fn prove(&mut self) {
        let enters = self.answered.val() & self.returns.val();
        let goes = self.answered.val() & self.came.val() & (members.any() | enters);
        let counted =
            if self.forget.val() { 0.into() } else { members + enters - goes.resize::<17>() };
        assert("counts_its_members", members == past(counted & self._mask));
        cover("has_two", members == 2);
    }
}
