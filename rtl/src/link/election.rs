//! Finds the member with the lowest id, which becomes the scrubber.

use scivia_hdl::prelude::*;
use scivia_spec::crc;
use scivia_spec::packet::INIT_ID;

use super::linear::Linear;
use super::ports::{Framed, Header};

/// The CRC of an init packet that names candidate 0.
const INIT_CRC: u64 = crc::advance(crc::advance(0, INIT_ID << 48, 64), 0, 48) as u64;

#[derive(LogicBlock)]
pub(super) struct Election {
    pub clock: Signal<In, Domain>,
    pub node_id: Signal<In, Bits<16>>,
    /// Other members' candidates count. Otherwise the node names only itself.
    pub listening: Signal<In, bool>,
    pub word: Signal<In, Framed>,
    pub good: Signal<In, bool>,
    /// A good init packet has come.
    pub heard: Signal<Out, bool>,
    /// It names this node, so it has been all round a ring that has no lower id.
    pub won: Signal<Out, bool>,
    pub init_first: Signal<Out, Bits<64>>,
    pub init_second: Signal<Out, Bits<64>>,
    of_candidate: Linear<16>,
    is_init: DataReg<bool>,
    named: DataReg<Bits<16>>,
    lower: DataReg<bool>,
    same: DataReg<bool>,
    arrived: Reg<bool>,
    candidate: DataReg<Bits<16>>,
    check: DataReg<Bits<16>>,
}

impl Default for Election {
    fn default() -> Self {
        let doc = "What a candidate adds to the CRC of an init packet.";
        Self {
            clock: Signal::default(),
            node_id: Signal::default(),
            listening: Signal::default(),
            word: Signal::default(),
            good: Signal::default(),
            heard: Signal::default(),
            won: Signal::default(),
            init_first: Signal::default(),
            init_second: Signal::default(),
            of_candidate: Linear::new("init_crc", doc, |id| crc::of_packet(&[id << 16, 0])),
            is_init: DataReg::default(),
            named: DataReg::default(),
            lower: DataReg::default(),
            same: DataReg::default(),
            arrived: Reg::default(),
            candidate: DataReg::default(),
            check: DataReg::default(),
        }
    }
}

/// Names the lower of its own id and the last that it heard. It remembers no earlier one, so the
/// id of a member that has left cannot win for ever.
#[hdl]
impl Logic for Election {
    fn update(&mut self) {
        dff_setup!(self, clock, is_init, named, lower, same, arrived, candidate, check);
        let word = self.word.val();
        let header = Header::from(word.data);
        let named = self.named.q.val();
        let arrived = self.arrived.q.val();
        if word.first {
            self.is_init.d.next = header.target == INIT_ID;
            self.named.d.next = header.source;
        }
        self.lower.d.next = named < self.node_id.val();
        self.same.d.next = named == self.node_id.val();
        self.arrived.d.next = word.last & self.is_init.q.val() & self.good.val();
        if arrived | !self.listening.val() {
            let yields = self.listening.val() & self.lower.q.val();
            self.candidate.d.next = if yields { named } else { self.node_id.val() };
        }
        self.heard.next = arrived;
        self.won.next = arrived & self.same.q.val();

        let candidate = self.candidate.q.val();
        let init = Header { target: INIT_ID.into(), source: candidate, ..Header::default() };
        self.of_candidate.bits_in.next = candidate;
        self.check.d.next = self.of_candidate.bits_out.val() ^ INIT_CRC;
        self.init_first.next = Bits::<64>::from(init);
        self.init_second.next = self.check.q.val().resize::<64>();
    }

    fn prove(&mut self) {
        let node_id = self.node_id.val();
        let hears = past(self.heard.val() & self.listening.val());
        let is_lower = past(past(named < node_id));
        if past(past(true) & (self.heard.val() | !self.listening.val())) {
            assert(
                "names_the_lower_id",
                candidate == if hears & is_lower { past(named) } else { past(node_id) },
            );
        }
        if past(true) {
            assert("compares_the_ids", self.lower.q.val() == past(named < node_id));
            assert(
                "wins_by_its_own_id",
                self.won.val() == (self.heard.val() & past(named == node_id)),
            );
        }
        cover("wins", self.won.val());
    }
}
