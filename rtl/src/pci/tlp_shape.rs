//! How a TLP lies in the beats of a stream. Only checks use these blocks.

use scivia_hdl::prelude::*;

use super::records::{Head, TlpBeat};

#[derive(LogicBlock, Default)]
pub(super) struct TlpShape {
    pub clock: Signal<In, Domain>,
    /// The doublewords that an unfinished TLP lacked before `beat`.
    pub lacking: Signal<In, Bits<11>>,
    pub valid: Signal<In, bool>,
    pub beat: Signal<In, TlpBeat>,
    pub still_lacking: Signal<Out, Bits<11>>,
}

/// A TLP has three or four doublewords of header, and then as many of data as that says.
#[hdl]
impl Logic for TlpShape {
    fn update(&mut self) {
        let lacking = self.lacking.val();
        let beat = self.beat.val();
        let head = Head::from(beat.data);
        let payload: Bits<11> =
            if head.has_data { concat::<11>((!head.length.any(), head.length)) } else { 0.into() };
        let ends = lacking.any() & (lacking <= 2);
        self.still_lacking.next = if !self.valid.val() | ends {
            0.into()
        } else if lacking.any() {
            lacking - 2
        } else {
            payload + if head.long { bits::<11>(2) } else { bits::<11>(1) }
        };
    }

    fn check(&mut self) {
        if self.valid.val() {
            assert(
                "ends_where_its_header_says",
                (beat.last == ends) & (beat.both == (lacking != 1)),
            );
        } else {
            assert("has_no_gap", !lacking.any());
        }
    }
}

#[derive(LogicBlock, Default)]
pub(super) struct TlpStream {
    pub clock: Signal<In, Domain>,
    pub valid: Signal<In, bool>,
    pub ready: Signal<In, bool>,
    pub beat: Signal<In, TlpBeat>,
    pub lacking: Reg<Bits<11>>,
    pub tlp: TlpShape,
}

/// Holds each TLP of a stream to its [`TlpShape`].
#[hdl]
impl Logic for TlpStream {
    fn update(&mut self) {
        dff_setup!(self, clock, lacking);
        clock!(self, clock, tlp);
        self.tlp.lacking.next = self.lacking.q.val();
        self.tlp.valid.next = self.valid.val();
        self.tlp.beat.next = self.beat.val();
        if self.ready.val() {
            self.lacking.d.next = self.tlp.still_lacking.val();
        }
    }
}
