//! Holds a message that has arrived.

use scivia_hdl::prelude::*;

use crate::link::Beat;

/// Padding all goes to this place, which no message reaches.
const PAST_THE_END: u64 = scivia_spec::mailbox::MAX_BYTES as u64 / 8;

#[derive(LogicBlock, Default)]
pub(super) struct MailTray {
    pub clock: Signal<In, Domain>,
    /// A payload is to come. The last one must have ended.
    pub expects: Signal<In, bool>,
    pub payload: Sink<Beat>,
    /// From the next cycle, until it has ended.
    pub filling: Signal<Out, bool>,
    /// All but padding has come.
    pub is_whole: Signal<Out, bool>,
    pub index: Signal<In, Bits<4>>,
    pub word: Signal<Out, Bits<64>>,
    taking: Reg<bool>,
    filled: DataReg<Bits<4>>,
    words: LutRam<Bits<64>, 4>,
}

/// Takes a word a cycle whatever the host does, as the transport's lanes require.
#[hdl]
impl Logic for MailTray {
    fn update(&mut self) {
        dff_setup!(self, clock, taking, filled);
        clock!(self, clock, words);
        let taking = self.taking.q.val();
        let filled = self.filled.q.val();
        let beat = self.payload.data.val();
        let is_full = filled == PAST_THE_END;
        self.payload.ready.next = taking;
        if !taking {
            self.taking.d.next = self.expects.val();
            self.filled.d.next = 0.into();
        } else if self.payload.valid.val() {
            self.taking.d.next = !beat.last;
            self.filled.d.next = filled + !is_full;
        }
        self.words.write_enable.next = taking;
        self.words.write_address.next = filled;
        self.words.write_data.next = beat.data;
        self.words.read_address.next = self.index.val();
        self.word.next = self.words.read_data.val();
        self.filling.next = taking;
        self.is_whole.next = !taking | is_full;
    }
}
