//! Hosts an agent on each node, and does what a user library would.

use std::{collections::BTreeMap, sync::LazyLock};

use scivia_gen::Design;
use scivia_host::{Device, Handle, agent::*};
use scivia_sim::{Buffer, Cluster, NodeDevice, Rtl, Setup};
use scivia_spec::descriptor::{self, Descriptor, Doorbell, Operation, Side, status};

static RING: LazyLock<(Design, Rtl)> = LazyLock::new(|| {
    let design = Design::parse("topology: {ring: 2}").unwrap();
    let rtl = Rtl::generate(&design).unwrap();
    (design, rtl)
});

/// A process's first page holds its descriptors, and its data follow.
const DESCRIPTOR_BYTES: usize = 4096;
const RING_ENTRIES: u32 = 64;

#[path = "../../../host/src/agent/tests/replies.rs"]
mod replies;
pub(crate) use replies::reply;

/// A process with one region, and one VI whose queues share a completion queue.
#[derive(Clone, Copy, Debug)]
pub struct End {
    pub process: ProcessId,
    pub node: usize,
    pub nic: NicId,
    pub region: Region,
    pub vi: ViInfo,
    pub cq: CqId,
    pub descriptors: Buffer,
    pub data: Buffer,
    pub ring: Buffer,
}

pub struct Rig {
    pub cluster: Cluster,
    /// A killed node has none.
    pub agents: BTreeMap<usize, Agent>,
    answers: BTreeMap<u64, Answer>,
    serial: u64,
    /// Each queue's descriptors so far, and the latest of them.
    posted: BTreeMap<(ProcessId, bool), (usize, Buffer)>,
}

impl Rig {
    pub fn new() -> Self {
        let (design, rtl) = &*RING;
        let mut cluster = Cluster::new(design, rtl, Setup::new(design)).unwrap();
        let open = |node| (node, cluster.driver(node, |_, device| Agent::open(device)).unwrap());
        let agents = (0..2).map(open).collect();
        Self { cluster, agents, answers: BTreeMap::new(), serial: 0, posted: BTreeMap::new() }
    }

    pub fn turn(&mut self, node: usize, work: impl FnOnce(&mut Agent, &mut NodeDevice)) {
        let agent = self.agents.get_mut(&node).unwrap();
        let served = self.cluster.driver(node, |_, device| {
            work(agent, device);
            Ok(())
        });
        served.unwrap();
        self.answers.extend(agent.take_answers().into_iter().map(|it| (it.ticket, it.answer)));
    }

    /// Runs a few cycles, and serves interrupts and timers.
    fn step(&mut self) {
        self.cluster.run(8).unwrap();
        for node in self.agents.keys().copied().collect::<Vec<_>>() {
            self.turn(node, |agent, device| {
                if device.take_interrupt() {
                    agent.interrupt(device);
                }
                if agent.next_timer().is_some_and(|due| due <= device.now()) {
                    agent.tick(device);
                }
            });
        }
    }

    pub fn until<T>(&mut self, awaited: &str, mut poll: impl FnMut(&mut Self) -> Option<T>) -> T {
        let end = self.cluster.cycle() + self.cluster.patience();
        while self.cluster.cycle() < end {
            if let Some(value) = poll(self) {
                return value;
            }
            self.step();
        }
        panic!("gave up waiting for {awaited}");
    }

    /// Runs until nodes and agents have been idle for longer than a write takes to a host.
    pub fn settle(&mut self) {
        let mut busy = self.cluster.cycle();
        self.until("quiet", |rig| {
            let mut agents = rig.agents.iter();
            if agents
                .any(|(&node, agent)| !agent.is_quiet() || !rig.cluster.occupied(node).is_empty())
            {
                busy = rig.cluster.cycle();
            }
            (rig.cluster.cycle() > busy + 200).then_some(())
        });
    }

    pub fn start(&mut self, node: usize, process: ProcessId, call: Call) -> u64 {
        self.serial += 1;
        let ticket = self.serial;
        self.turn(node, |agent, device| agent.call(device, process, ticket, call));
        ticket
    }

    pub fn answer(&mut self, ticket: u64) -> Answer {
        self.until("an answer", |rig| rig.answers.remove(&ticket))
    }

    pub fn call(&mut self, end: End, call: Call) -> Answer {
        let ticket = self.start(end.node, end.process, call);
        self.answer(ticket)
    }

    pub fn end(&mut self, node: usize, port: Port, reliability: Reliability, bytes: usize) -> End {
        let memory = self.cluster.allocate(node, DESCRIPTOR_BYTES + bytes);
        let (ring, process) = (self.cluster.allocate(node, 4096), ProcessId(self.serial));
        let mut call = |call| {
            let ticket = self.start(node, process, call);
            self.answer(ticket)
        };
        let nic = reply!(call(Call::OpenNic { port }), Nic).nic;
        let tag = reply!(call(Call::CreateTag { nic }), Tag);
        let attributes = MemoryAttributes::new(tag).with_rdma_write(true).with_rdma_read(true);
        let (address, length) = (memory.address, memory.length as u64);
        let region = reply!(call(Call::Register { nic, address, length, attributes }), Registered);
        let cq =
            reply!(call(Call::CreateCq { nic, address: ring.address, entries: RING_ENTRIES }), Cq)
                .cq;
        let rdma_read = reliability != Reliability::Unreliable;
        let service =
            Service::new(reliability, 1 << 20).with_rdma_write(true).with_rdma_read(rdma_read);
        let (attributes, [send_cq, receive_cq]) = (ViAttributes::new(tag, service), [Some(cq); 2]);
        let vi = reply!(call(Call::CreateVi { nic, attributes, send_cq, receive_cq }), Vi);
        let memory = Buffer { handle: Handle(region.handle), ..memory };
        let (descriptors, data) =
            (memory.slice(0..DESCRIPTOR_BYTES), memory.slice(DESCRIPTOR_BYTES..memory.length));
        End { process, node, nic, region, vi, cq, descriptors, data, ring }
    }

    /// Two connected processes, on two nodes if the device reaches that far.
    pub fn pair(&mut self, port: Port, reliability: Reliability, bytes: usize) -> [End; 2] {
        let ends = [0, usize::from(port == Port::Nic)]
            .map(|node| self.end(node, port, reliability, bytes));
        self.connect(ends);
        ends
    }

    pub fn connect(&mut self, [server, client]: [End; 2]) {
        let listen = Call::ConnectWait { nic: server.nic, discriminator: vec![7], timeout: None };
        let listening = self.start(server.node, server.process, listen);
        let remote = Address { node: server.node as u16, discriminator: vec![7] };
        let request =
            Call::ConnectRequest { vi: client.vi.vi, local: vec![], remote, timeout: None };
        let requesting = self.start(client.node, client.process, request);
        let Ok(Reply::Incoming { request, .. }) = self.answer(listening) else {
            panic!("no request")
        };
        assert_eq!(
            self.call(server, Call::ConnectAccept { request, vi: server.vi.vi }),
            Ok(Reply::Done)
        );
        assert_eq!(self.answer(requesting), Ok(Reply::Connected(server.vi.attributes.service)));
    }

    pub fn store(&mut self, end: End, mapping: Mapping, offset: u64, bytes: &[u8]) {
        let (bar, offset) = (mapping.bar, mapping.offset + offset);
        self.turn(end.node, |agent, device| match mapping.port {
            Port::Loopback => agent.loopback_store(device, bar, offset, bytes),
            _ => device.store(bar, offset, bytes),
        });
    }

    /// Posts a descriptor of at most six segments. Each queue has 16 places, and reuses them.
    pub fn post(&mut self, end: End, side: Side, work: &Descriptor) -> Buffer {
        let (queue, bytes) = ((end.process, side == Side::Send), work.encode().unwrap());
        let (count, previous) =
            self.posted.get(&queue).map_or((0, None), |&(count, last)| (count, Some(last)));
        let start = (count % 16 * 2 + side as usize) * 128;
        let place = end.descriptors.slice(start..start + 128);
        self.cluster.write(place, &bytes);
        if let Some(previous) = previous {
            self.cluster.write(
                previous,
                &[&place.address.to_le_bytes()[..], &place.handle.0.to_le_bytes()].concat(),
            );
        }
        self.posted.insert(queue, (count + 1, place));
        let doorbell = Doorbell::new(side, place.address, place.handle, &bytes, |_, _| false);
        let words: Vec<_> = doorbell.words().iter().flat_map(|word| word.to_le_bytes()).collect();
        self.store(end, end.vi.doorbell, doorbell.offset(), &words);
        place
    }

    /// Posts a send or a receive of the first bytes of the data.
    pub fn post_message(&mut self, end: End, side: Side, length: usize) -> Buffer {
        self.post(
            end,
            side,
            &Descriptor::new(Operation::Message, &[end.data.slice(0..length).segment()]),
        )
    }

    pub fn word(&self, buffer: Buffer, offset: u64) -> u32 {
        let bytes = self.cluster.read(buffer.slice(offset as usize..offset as usize + 4));
        u32::from_le_bytes(bytes.try_into().unwrap())
    }

    /// Waits for a descriptor, and gives the error bits of its Status.
    pub fn finish(&mut self, posted: Buffer) -> u64 {
        self.until("a Status", |rig| {
            let word = rig.word(posted, descriptor::STATUS).into();
            status::DONE.is_set(word).then_some(word & descriptor::ERRORS)
        })
    }

    pub fn state(&mut self, end: End) -> ViState {
        match self.call(end, Call::QueryVi { vi: end.vi.vi }) {
            Ok(Reply::ViStatus { state, .. }) => state,
            other => panic!("expected a state, not {other:?}"),
        }
    }

    pub fn errors(&mut self, end: End) -> Vec<ErrorCode> {
        let errors = reply!(self.call(end, Call::TakeErrors { nic: end.nic }), Errors);
        errors.into_iter().map(|error| error.code).collect()
    }
}
