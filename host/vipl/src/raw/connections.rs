//! Connecting VIs: a client to a server, or two peers.

use std::time::Duration;

use scivia_host::agent::{Call, Reply};

use super::{Nic, RequestId, Vi};
use crate::{Address, Error, Service};

impl Nic {
    /// Waits for one client, and tells who it is and what its VI offers.
    pub fn listen(
        &self,
        discriminator: &[u8],
        timeout: Option<Duration>,
    ) -> Result<(RequestId, Address, Service), Error> {
        let call = Call::ConnectWait {
            nic: self.info().nic,
            discriminator: discriminator.into(),
            timeout,
        };
        ask!(self, call, Reply::Incoming { request, from, remote, .. } => (request, from, remote))
    }

    pub fn reject(&self, request: RequestId) -> Result<(), Error> {
        ask!(self, Call::ConnectReject { request })
    }
}

impl Vi {
    /// If the two VIs do not match, the request stays open.
    pub fn accept(&self, request: RequestId) -> Result<(), Error> {
        ask!(self.nic(), Call::ConnectAccept { request, vi: self.id() })
    }

    /// Asks a server once. [`Error::NoMatch`] means that nobody listens there yet.
    pub fn connect(
        &self,
        local: &[u8],
        remote: &Address,
        timeout: Option<Duration>,
    ) -> Result<Service, Error> {
        let (vi, local, remote) = (self.id(), local.into(), remote.clone());
        let call = Call::ConnectRequest { vi, local, remote, timeout };
        ask!(self.nic(), call, Reply::Connected(service) => service)
    }

    /// Starts to connect to a peer that does the same, and returns at once.
    pub fn request_peer(
        &self,
        local: &[u8],
        remote: &Address,
        timeout: Option<Duration>,
    ) -> Result<(), Error> {
        let (vi, local, remote) = (self.id(), local.into(), remote.clone());
        ask!(self.nic(), Call::PeerRequest { vi, local, remote, timeout })
    }

    /// How that ended. Unless it may `wait`, [`Error::NotDone`] until then.
    pub fn peer_result(&self, wait: bool) -> Result<Service, Error> {
        let call = Call::PeerResult { vi: self.id(), wait };
        ask!(self.nic(), call, Reply::Connected(service) => service)
    }
}
