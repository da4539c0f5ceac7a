//! Takes the bridge's requests into the resend buffer.

use scivia_hdl::prelude::*;

use super::flow::{BufferWrite, Commit, Slot, Stored, StoredWord};
use crate::Params;
use crate::link::{Beat, EndHeader};
use crate::transport::format::Lane;
use crate::transport::packer::{Outline, Packer};
use crate::transport::{CommandShape, HostList, Request};

#[derive(LogicBlock, Default)]
pub(super) struct Intake {
    pub clock: Signal<In, Domain>,
    pub request: Sink<Request>,
    pub request_data: Sink<Beat>,
    /// The lane that `request_data` must come from.
    pub lane: Signal<Out, Lane>,
    /// The request's grant makes sure that there is one.
    pub free_slot: Signal<In, Slot>,
    pub writes: Signal<Out, bool>,
    pub write: Signal<Out, BufferWrite>,
    pub commits: Source<Commit>,
    shape: CommandShape,
    packer: Packer,
    writing: Reg<bool>,
    word: DataReg<Bits<64>>,
    index: DataReg<Bits<6>>,
    /// The packet being written has not been committed.
    uncommitted: Reg<bool>,
    packet: DataReg<Commit>,
    committed: Stage<Commit>,
    hosts: HostList,
}

impl Intake {
    pub(super) fn new(params: &Params) -> Self {
        Self { shape: CommandShape::new(params), hosts: HostList::new(params), ..Self::default() }
    }
}

/// Stores each request in wire format, without its ids and number. It commits the packet as soon as
/// the bridge has given all of it: the rest is written a word a cycle, ahead of any reader.
#[hdl]
impl Logic for Intake {
    fn update(&mut self) {
        dff_setup!(self, clock, writing, word, index, uncommitted, packet);
        clock!(self, clock, packer, committed);
        let request = self.request.data.val();
        let uncommitted = self.uncommitted.q.val();
        self.hosts.peer.next = request.peer;
        self.shape.command.next = request.command;
        self.shape.extended.next = request.extended;
        self.packer.outline.valid.next = self.request.valid.val() & !uncommitted;
        self.packer.outline.data.next = Outline {
            header: EndHeader {
                command: request.command,
                extended: request.extended,
                ..EndHeader::default()
            },
            offset: request.offset,
            payload_words: self.shape.payload_words.val(),
        };
        connect!(self.request_data => self.packer.payload);
        self.lane.next = self.packet.q.val().flow.resize::<2>();
        self.packer.words.ready.next = true;
        let is_idle = self.packer.outline.ready.val() & !uncommitted;
        self.request.ready.next = is_idle;

        self.writing.d.next = self.packer.words.valid.val();
        self.word.d.next = self.packer.words.data.val().data;
        if is_idle {
            self.index.d.next = 0.into();
            self.packet.d.next = Commit {
                flow: concat::<14>((request.peer.resize::<12>(), request.lane)),
                absent: self.hosts.absent.val(),
                packet: Stored { slot: self.free_slot.val(), kind: self.shape.kind.val() },
            };
        } else if self.writing.q.val() {
            self.index.d.next = self.index.q.val() + 1;
        }
        self.writes.next = self.writing.q.val();
        self.write.next = BufferWrite {
            slot: self.packet.q.val().packet.slot,
            index: self.index.q.val(),
            word: StoredWord {
                data: self.word.q.val(),
                penultimate: self.packer.words.data.val().last,
            },
        };

        self.committed.push.valid.next = uncommitted & self.packer.supplied.val();
        self.committed.push.data.next = self.packet.q.val();
        // Spelt as gates: the payload comes too late for a register's reset.
        self.uncommitted.d.next =
            self.request.fires() | (uncommitted & !self.committed.push.fires());
        connect!(self.committed.pop => self.commits);
    }
}
