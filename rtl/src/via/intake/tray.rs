//! The four words of one doorbell.

use scivia_hdl::prelude::*;

use super::records::{Bell, Posting, Summary};

#[derive(LogicBlock, Default)]
pub(super) struct Tray {
    pub clock: Signal<In, Domain>,
    /// Takes `stored` as the newest word; with `shifts`, the others move on.
    pub listens: Signal<In, bool>,
    pub shifts: Signal<In, bool>,
    pub stored: Signal<In, Bits<64>>,
    /// Moves every word on, and takes `cached`.
    pub rolls: Signal<In, bool>,
    pub cached: Signal<In, Bits<64>>,
    pub newest: Signal<Out, Bits<64>>,
    pub oldest: Signal<Out, Bits<64>>,
    pub posting: Signal<Out, Posting>,
    far: DataReg<Bits<64>>,
    near: DataReg<Bits<64>>,
    summary: DataReg<Bits<64>>,
    bell: DataReg<Bits<64>>,
}

/// A shift register, which the doorbell and its cache share. Words come and go in the order of a
/// doorbell's write, so none has to be steered.
#[hdl]
impl Logic for Tray {
    fn update(&mut self) {
        dff_setup!(self, clock, far, near, summary, bell);
        let listens = self.listens.val();
        let rolls = self.rolls.val();
        if listens | rolls {
            self.bell.d.next = if listens { self.stored.val() } else { self.cached.val() };
        }
        if self.shifts.val() | rolls {
            self.summary.d.next = self.bell.q.val();
            self.near.d.next = self.summary.q.val();
            self.far.d.next = self.near.q.val();
        }
        self.newest.next = self.bell.q.val();
        self.oldest.next = self.far.q.val();
        self.posting.next = Posting {
            far: self.far.q.val().into(),
            near: self.near.q.val().into(),
            summary: Summary::from(self.summary.q.val()),
            bell: Bell::from(self.bell.q.val()),
        };
    }
}
