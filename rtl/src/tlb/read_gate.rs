//! Lets a client's allowed reads through to the host.

use scivia_hdl::prelude::*;

use super::{DmaWord, records::Translation};
use crate::pci::ports::{HostRead, ReadClient};

#[derive(LogicBlock, Default)]
pub(super) struct ReadGate {
    pub clock: Signal<In, Domain>,
    pub translated: Sink<Translation>,
    pub data: Source<DmaWord>,
    pub host: ReadClient,
    /// The last word of a host read went by a cycle ago.
    pub finishes: Signal<Out, bool>,
    /// An earlier read has not finished.
    pub in_flight: Signal<In, bool>,
    refusing: Reg<bool>,
    /// Words left of the refusal, with the one on offer.
    words_left: DataReg<Bits<6>>,
    finished: Reg<bool>,
}

/// Passes allowed reads and their words with no delay. A refused read waits for the earlier ones,
/// and is then answered with as many words as it asked for, all zero. The host never sees it.
#[hdl]
impl Logic for ReadGate {
    fn update(&mut self) {
        dff_setup!(self, clock, refusing, words_left, finished);
        let read = self.translated.data.val();
        let word = self.host.data.data.val();
        let refusing = self.refusing.q.val();
        let ends = self.words_left.q.val() == 1;
        self.host.request.valid.next = self.translated.valid.val() & read.allowed;
        self.host.request.data.next = HostRead { address: read.address, bytes: read.bytes };
        self.host.data.ready.next = self.data.ready.val();
        self.data.valid.next = refusing | self.host.data.valid.val();
        self.data.data.next = if refusing {
            DmaWord { data: 0.into(), last: ends, failed: false, refused: true }
        } else {
            DmaWord { data: word.data, last: word.last, failed: word.failed, refused: false }
        };
        self.finished.d.next = self.host.data.fires() & word.last;
        self.finishes.next = self.finished.q.val();

        let refused = refusing & ends & self.data.ready.val();
        self.translated.ready.next =
            if read.allowed { self.host.request.ready.val() } else { refused };
        if !refusing {
            let slack = read.address.resize::<3>().resize::<4>() + 7;
            self.words_left.d.next = (read.bytes + slack.resize::<9>()).get_bits::<6>(3);
            self.refusing.d.next =
                self.translated.valid.val() & !read.allowed & !self.in_flight.val();
        } else if self.data.ready.val() {
            self.words_left.d.next = self.words_left.q.val() - 1;
            self.refusing.d.next = !ends;
        }
    }
}
