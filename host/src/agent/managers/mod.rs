//! The managers of one device. Each file keeps one kind of object in the [`Ledger`].

mod closing;
mod completion_queues;
mod connections;
mod errors;
mod events;
mod ledger;
mod losses;
mod mailboxes;
mod memory;
mod nics;
mod sharing;
mod tags;
mod vis;
mod waits;
mod windows;

pub(crate) use ledger::{Caller, Ledger};

use super::{Call, ProcessId, Refusal, Reply, adapter::Adapter};
use crate::Error;
use waits::Awaited;

/// One turn of the agent on one device.
pub(crate) struct Managers<'a> {
    ledger: &'a mut Ledger,
    adapter: &'a mut dyn Adapter,
}

/// Why a manager did not finish.
#[derive(Debug)]
enum Stop {
    Refused(Refusal),
    /// The device no longer works.
    Failed(Error),
}

/// A call's reply, or `None` if it stays open.
type Served = Result<Option<Reply>, Stop>;
const DONE: Served = Ok(Some(Reply::Done));

impl From<Refusal> for Stop {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(refusal)
    }
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        match error {
            Error::Exhausted(_) | Error::MailboxInUse(_) => {
                Refusal::Resource(error.to_string()).into()
            }
            Error::OutOfRange { .. }
            | Error::NotMapped(_)
            | Error::Unreachable(_)
            | Error::Forbidden(_) => Refusal::InvalidParameter(error.to_string()).into(),
            _ => Self::Failed(error),
        }
    }
}

fn unknown(what: &str) -> Refusal {
    Refusal::InvalidParameter(format!("the process has no such {what}"))
}

impl Managers<'_> {
    pub fn call(mut self, caller: Caller, call: Call) {
        match self.serve(caller, call) {
            Ok(None) => {}
            Ok(Some(reply)) => self.ledger.answer(caller, Ok(reply)),
            Err(Stop::Refused(refusal)) => self.ledger.answer(caller, Err(refusal)),
            Err(Stop::Failed(error)) => {
                let refusal = self.ledger.fail(&error.to_string());
                self.ledger.answer(caller, Err(refusal));
            }
        }
        self.tick();
    }

    /// Serves the device's events. False if there were none.
    pub fn interrupt(mut self) -> bool {
        let mut any = false;
        self.in_background(|managers| {
            any = managers.serve_events()?;
            Ok(())
        });
        self.tick();
        any
    }

    /// Reclaims all that a process held. Its open calls get no answer.
    pub fn exit(mut self, process: ProcessId) {
        for nic in self.ledger.nics_of(process) {
            self.in_background(|managers| managers.reclaim(nic));
            self.ledger.forget_nic(nic);
        }
        self.ledger.drop_calls_of(process);
        self.tick();
    }

    /// Does what is due, and sends what the turn has posted.
    pub fn tick(mut self) {
        self.in_background(|managers| {
            managers.expire_attempts()?;
            managers.poll_closing()?;
            managers.poll_unimports()
        });
        self.ledger.expire_waits(self.adapter.now());
        self.in_background(|managers| managers.ledger.messenger.pump(managers.adapter));
    }

    /// Does work for which there is no caller to refuse.
    fn in_background(&mut self, work: impl FnOnce(&mut Self) -> Result<(), Error>) {
        if self.ledger.failure.is_none()
            && let Err(error) = work(self)
        {
            self.ledger.fail(&error.to_string());
        }
    }

    fn serve(&mut self, caller: Caller, call: Call) -> Served {
        let process = caller.process;
        match call {
            Call::Sleep { nic, seen, timeout } => {
                return self.sleep(caller, nic, seen, Awaited::Wakeup, timeout);
            }
            Call::StandBy { nic, seen } => {
                return self.sleep(caller, nic, seen, Awaited::Summons, None);
            }
            Call::Wake { nic } => return self.wake(process, nic),
            Call::TakeErrors { nic } => return self.take_errors(process, nic),
            _ => self.ledger.failure.clone().map_or(Ok(()), Err)?,
        }
        if let Some(reply) = self.ledger.serve_lost(process, &call) {
            return Ok(Some(reply));
        }
        match call {
            Call::OpenNic { .. } => self.open_nic(process),
            Call::CloseNic { nic } => self.close_nic(process, nic),
            Call::ListLost { nic } => self.list_lost(process, nic),
            Call::Probe { nic, node } => self.probe(caller, nic, node),
            Call::CreateTag { nic } => self.create_tag(process, nic),
            Call::DestroyTag { nic, tag } => self.destroy_tag(process, nic, tag),
            Call::Register { nic, address, length, attributes } => {
                self.register(process, nic, address, length, attributes)
            }
            Call::Deregister { region } => self.deregister(process, region),
            Call::SetMemory { region, attributes } => self.set_memory(process, region, attributes),
            Call::QueryMemory { region } => self.query_memory(process, region),
            Call::CreateVi { nic, attributes, send_cq, receive_cq } => {
                self.create_vi(process, nic, attributes, [send_cq, receive_cq])
            }
            Call::DestroyVi { vi } => self.destroy_vi(caller, vi),
            Call::SetVi { vi, attributes } => self.set_vi(caller, vi, attributes),
            Call::QueryVi { vi } => self.query_vi(process, vi),
            Call::GrantVi { vi, to } => self.grant_vi(process, vi, to),
            Call::AttachVi { nic, vi } => self.attach_vi(process, nic, vi),
            Call::ConnectWait { nic, discriminator, timeout } => {
                self.listen(caller, nic, discriminator, timeout)
            }
            Call::ConnectAccept { request, vi } => self.accept(caller, request, vi),
            Call::ConnectReject { request } => self.reject(process, request),
            Call::ConnectRequest { vi, local, remote, timeout } => self.request(
                caller,
                vi,
                connections::Dial { local, remote, symmetric: false },
                timeout,
            ),
            Call::PeerRequest { vi, local, remote, timeout } => self.request(
                caller,
                vi,
                connections::Dial { local, remote, symmetric: true },
                timeout,
            ),
            Call::PeerResult { vi, wait } => self.peer_result(caller, vi, wait),
            Call::Disconnect { vi } => self.disconnect(caller, vi),
            Call::CreateCq { nic, address, entries } => {
                self.create_cq(process, nic, address, entries)
            }
            Call::ResizeCq { cq, address, entries } => {
                self.resize_cq(process, cq, address, entries)
            }
            Call::DestroyCq { cq } => self.destroy_cq(process, cq),
            Call::Arm { queue } => self.arm(process, queue),
            Call::Export { region, address, length, number } => {
                self.export(process, region, address, length, number)
            }
            Call::Revoke { export } => self.revoke(process, export),
            Call::Import { nic, node, number, timeout } => {
                self.import(caller, nic, node, number, timeout)
            }
            Call::Unimport { import } => self.unimport(caller, import),
            Call::OpenMailbox { ring, options } => self.open_mailbox(process, ring, options),
            Call::SetSenders { mailbox, senders } => {
                self.set_senders(process, mailbox, senders.as_deref())
            }
            Call::CloseMailbox { mailbox } => self.close_mailbox(process, mailbox),
            Call::Sleep { .. }
            | Call::StandBy { .. }
            | Call::Wake { .. }
            | Call::TakeErrors { .. } => {
                unreachable!("they need no working device, and were served above")
            }
        }
    }
}
