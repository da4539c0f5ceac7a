//! The calls that tests make, on whatever carries them.

use std::time::Duration;

pub(super) use super::replies::reply;
use crate::agent::*;

pub const MS: Duration = Duration::from_millis(1);
pub const SERVICE: Service = Service {
    reliability: Reliability::Reception,
    max_transfer: 1 << 16,
    rdma_write: true,
    rdma_read: true,
};
/// The bytes that each [`User`] has registered, from address 0.
pub const MEMORY: u64 = 0x8000;

/// A process with a device open, a tag and a region.
#[derive(Clone, Copy, Debug)]
pub struct User {
    pub process: ProcessId,
    pub node: u16,
    pub nic: NicId,
    pub tag: TagId,
    pub region: Region,
}

pub fn open_memory(tag: TagId) -> MemoryAttributes {
    MemoryAttributes { tag, writable: true, rdma_write: true, rdma_read: true }
}

pub fn address(node: u16, discriminator: &str) -> Address {
    Address { node, discriminator: discriminator.into() }
}

pub fn listen(user: User, discriminator: &str, timeout: Option<Duration>) -> Call {
    Call::ConnectWait { nic: user.nic, discriminator: discriminator.into(), timeout }
}

pub fn request(vi: ViInfo, remote: Address, timeout: Option<Duration>) -> Call {
    Call::ConnectRequest { vi: vi.vi, local: "client".into(), remote, timeout }
}

pub trait Rig {
    /// Makes a call, and gives its ticket.
    fn start(&mut self, process: ProcessId, call: Call) -> u64;
    /// Lets all happen that needs no timer, and takes a call's answer if it has come.
    fn answer(&mut self, ticket: u64) -> Option<Answer>;

    fn call(&mut self, process: ProcessId, call: Call) -> Answer {
        let ticket = self.start(process, call);
        self.answer(ticket).expect("the call is answered")
    }

    fn done(&mut self, user: User, call: Call) {
        assert_eq!(self.call(user.process, call), Ok(Reply::Done));
    }

    fn user(&mut self, process: u64, port: Port) -> User {
        let process = ProcessId(process);
        let NicInfo { nic, node, .. } = reply!(self.call(process, Call::OpenNic { port }), Nic);
        let tag = reply!(self.call(process, Call::CreateTag { nic }), Tag);
        let register =
            Call::Register { nic, address: 0, length: MEMORY, attributes: open_memory(tag) };
        User { process, node, nic, tag, region: reply!(self.call(process, register), Registered) }
    }

    fn vi_with(&mut self, user: User, service: Service, cq: Option<CqId>) -> ViInfo {
        let attributes = ViAttributes { tag: user.tag, service };
        let create = Call::CreateVi { nic: user.nic, attributes, send_cq: cq, receive_cq: cq };
        reply!(self.call(user.process, create), Vi)
    }

    fn vi(&mut self, user: User) -> ViInfo {
        self.vi_with(user, SERVICE, None)
    }

    /// Gets a client's request as far as the server's process. Gives it, and the client's ticket.
    fn offer(
        &mut self,
        server: User,
        client: User,
        vi: ViInfo,
        timeout: Option<Duration>,
    ) -> (RequestId, u64) {
        let listening = self.start(server.process, listen(server, "server", None));
        let requesting =
            self.start(client.process, request(vi, address(server.node, "server"), timeout));
        let Some(Ok(Reply::Incoming { request, from, remote })) = self.answer(listening) else {
            panic!("the listener has no request");
        };
        assert_eq!((from, remote), (address(client.node, "client"), vi.attributes.service));
        (request, requesting)
    }

    fn connect(&mut self, (server, ours): (User, ViInfo), (client, theirs): (User, ViInfo)) {
        let (request, requesting) = self.offer(server, client, theirs, None);
        self.done(server, Call::ConnectAccept { request, vi: ours.vi });
        assert_eq!(self.answer(requesting), Some(Ok(Reply::Connected(ours.attributes.service))));
    }

    fn state(&mut self, user: User, vi: ViInfo) -> ViState {
        match self.call(user.process, Call::QueryVi { vi: vi.vi }) {
            Ok(Reply::ViStatus { state, .. }) => state,
            other => panic!("expected a state, not {other:?}"),
        }
    }

    fn errors(&mut self, user: User) -> Vec<(ErrorCode, Resource)> {
        let errors = reply!(self.call(user.process, Call::TakeErrors { nic: user.nic }), Errors);
        errors.into_iter().map(|error| (error.code, error.resource)).collect()
    }
}
