//! The registers that describe the node.

use scivia_hdl::prelude::*;
use scivia_spec::registers;

use crate::Params;
use crate::bus::{RegisterAccess, RegisterReply};

record! {
    struct NodeRegister: Bits<32> = registers::node { nodes: Bits<16>, id: Bits<16> }

    struct TlbSize: Bits<32> = registers::tlb_size { ways: Bits<16>, entries: Bits<16> }
}

#[derive(LogicBlock, Default)]
pub(crate) struct BuildRegisters {
    pub clock: Signal<In, Domain>,
    pub access: Signal<In, RegisterAccess>,
    pub reply: Signal<Out, RegisterReply>,
    pub node_id: Signal<In, Bits<16>>,
    pub up: Signal<In, Bits<8>>,
    value: DataReg<Bits<32>>,
    _nodes: u64,
    _contexts: u64,
    _tlb_entries: u64,
    _tlb_ways: u64,
    _timeout: u64,
}

impl BuildRegisters {
    pub fn new(params: &Params) -> Self {
        Self {
            _nodes: params.nodes as u64,
            _contexts: params.contexts as u64,
            _tlb_entries: params.tlb_entries as u64,
            _tlb_ways: params.tlb_ways as u64,
            _timeout: params.timeout,
            ..Self::default()
        }
    }
}

/// Tells a driver what it has found, and which rings work.
#[hdl]
impl Logic for BuildRegisters {
    fn update(&mut self) {
        dff_setup!(self, clock, value);
        let node = NodeRegister { nodes: self._nodes.into(), id: self.node_id.val() };
        let tlb = TlbSize { ways: self._tlb_ways.into(), entries: self._tlb_entries.into() };
        self.value.d.next = match self.access.val().offset.to_u64() {
            registers::IDENTITY => registers::MAGIC.into(),
            registers::VERSION => registers::INTERFACE_VERSION.into(),
            registers::NODE => Bits::<32>::from(node),
            registers::CONTEXTS => self._contexts.into(),
            registers::TLB_SIZE => Bits::<32>::from(tlb),
            registers::TIMEOUT => self._timeout.into(),
            registers::LINKS => self.up.val().resize::<32>(),
            _ => 0.into(),
        };
        self.reply.next = RegisterReply { busy: false, value: self.value.q.val() };
    }
}
