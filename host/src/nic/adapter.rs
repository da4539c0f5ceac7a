//! The NIC as the agent's managers see it.

mod events;
mod limits;

use std::{collections::BTreeMap, time::Duration};

use scivia_spec::{
    descriptor::{DOORBELL_PAGE_BYTES, Side},
    export::Span,
    notify::ring_bytes,
    page_table::{Handle, PAGE_BYTES, Rights},
    pci::{DOORBELL_BAR, WINDOW_BAR},
    via::{Fault, State},
};

use super::{
    CompletionQueue, Driver, ExportAttributes, Import, Mailbox, MailboxAttributes, Peer, Ring, Tag,
    Vi, ViAttributes,
};
use crate::{
    Device, Error,
    agent::{
        Mapping, Port,
        adapter::{Access, Adapter, Event, Facts, FarEnd, Health, Setup, Source, Window},
    },
};

/// The driver, and its objects by the indices that the managers use.
#[derive(Debug)]
pub(crate) struct Nic {
    driver: Driver,
    /// The tag of rings and imports. No VI has it.
    own_tag: Tag,
    vis: BTreeMap<u16, Vi>,
    /// Each with its ring's registration.
    queues: BTreeMap<u16, (CompletionQueue, Handle)>,
    mailboxes: BTreeMap<u8, Mailbox>,
    imports: BTreeMap<u16, Import>,
    datagrams: events::Datagrams,
}

/// The NIC, with its device.
pub(crate) struct Attached<'a, D> {
    nic: &'a mut Nic,
    device: &'a mut D,
}

impl Nic {
    pub fn open(device: &mut impl Device) -> Result<Self, Error> {
        let mut driver = Driver::open(device)?;
        Ok(Self {
            own_tag: driver.create_tag()?,
            driver,
            vis: BTreeMap::new(),
            queues: BTreeMap::new(),
            mailboxes: BTreeMap::new(),
            imports: BTreeMap::new(),
            datagrams: events::Datagrams::default(),
        })
    }

    /// Frees all that the driver held, and starts again. Keys go on rotating, so that an old
    /// handle does not name a new region.
    pub fn reopen(&mut self, device: &mut impl Device) -> Result<(), Error> {
        self.driver.release_all(device)?;
        let latest_key = self.driver.memory.latest_key;
        *self = Self::open(device)?;
        self.driver.memory.latest_key = latest_key;
        Ok(())
    }

    pub fn on<'a, D: Device>(&'a mut self, device: &'a mut D) -> Attached<'a, D> {
        Attached { nic: self, device }
    }
}

impl<D: Device> Attached<'_, D> {
    /// Pins a ring for as long as it takes to `start` a queue on it, and after that if it does.
    fn on_ring<T>(
        &mut self,
        address: u64,
        entries: u32,
        start: impl FnOnce(&mut Driver, &mut D, Ring) -> Result<T, Error>,
    ) -> Result<(T, Handle), Error> {
        let (driver, entries) = (&mut self.nic.driver, entries.into());
        let handle = driver.register(
            self.device,
            self.nic.own_tag,
            address,
            ring_bytes(entries),
            Rights::LOCAL,
        )?;
        match start(driver, self.device, Ring { address, handle, entries }) {
            Ok(started) => Ok((started, handle)),
            Err(error) => driver.deregister(self.device, handle).and(Err(error)),
        }
    }
}

fn attributes(Setup { tag, service, .. }: Setup) -> ViAttributes {
    ViAttributes::for_process(Tag(tag))
        .with_reliability(service.reliability.into())
        .with_rdma_write(service.rdma_write)
        .with_rdma_read(service.rdma_read)
}

fn mapping(bar: u64, offset: u64, length: u64) -> Mapping {
    Mapping::new(Port::Nic, bar, offset, length)
}

impl<D: Device> Adapter for Attached<'_, D> {
    fn facts(&self) -> Facts {
        limits::facts(&self.nic.driver)
    }

    fn now(&self) -> Duration {
        self.device.now()
    }

    fn take_events(&mut self) -> Result<Vec<Event>, Error> {
        self.nic.datagrams.take_events(&mut self.nic.driver, self.device)
    }

    fn send_datagram(&mut self, node: u16, bytes: &[u8]) -> Result<(), Error> {
        let cookie = self.nic.datagrams.begin(node)?;
        self.nic.driver.send_datagram(self.device, node, cookie, bytes)
    }

    fn create_tag(&mut self) -> Result<u16, Error> {
        Ok(self.nic.driver.create_tag()?.0)
    }

    fn destroy_tag(&mut self, tag: u16) -> Result<(), Error> {
        self.nic.driver.destroy_tag(Tag(tag))
    }

    fn register(&mut self, address: u64, length: u64, access: Access) -> Result<Handle, Error> {
        self.nic.driver.register(self.device, Tag(access.tag), address, length, access.rights)
    }

    fn set_access(&mut self, handle: Handle, access: Access) -> Result<(), Error> {
        self.nic.driver.set_access(self.device, handle, Tag(access.tag), access.rights)
    }

    fn deregister(&mut self, handle: Handle) -> Result<(), Error> {
        self.nic.driver.deregister(self.device, handle)
    }

    fn create_context(&mut self, setup: Setup) -> Result<(u16, Mapping), Error> {
        let vi = self.nic.driver.create_vi(self.device, attributes(setup))?;
        self.nic.vis.insert(vi.index(), vi);
        for (side, cq) in [Side::Send, Side::Receive].into_iter().zip(setup.cqs) {
            if let Some(cq) = cq {
                self.nic.driver.bind(self.device, vi, side, self.nic.queues[&cq].0)?;
            }
        }
        Ok((vi.index(), mapping(DOORBELL_BAR, vi.doorbell_page(), DOORBELL_PAGE_BYTES)))
    }

    fn amend(&mut self, context: u16, setup: Setup) -> Result<(), Error> {
        self.nic.driver.set_vi_attributes(self.device, self.nic.vis[&context], attributes(setup))
    }

    fn connect(&mut self, context: u16, far_end: FarEnd) -> Result<(), Error> {
        let peer = Peer::new(far_end.node, far_end.context, far_end.number);
        self.nic.driver.connect(self.device, self.nic.vis[&context], peer)
    }

    fn break_context(&mut self, context: u16) -> Result<(), Error> {
        self.nic.driver.break_vi(self.device, self.nic.vis[&context])
    }

    fn health(&mut self, context: u16) -> Result<Health, Error> {
        let status = self.nic.driver.query_vi(self.device, self.nic.vis[&context])?;
        // What befell the receives says more: a send's Status tells its own fault.
        let fault = if status.receive_fault == Fault::None {
            status.send_fault
        } else {
            status.receive_fault
        };
        let broken = status.state == State::Broken;
        Ok(Health { broken, fault, working: broken && status.working })
    }

    fn try_close(&mut self, context: u16) -> Result<bool, Error> {
        self.nic.driver.try_stop_vi(self.device, self.nic.vis[&context])
    }

    fn reopen(&mut self, context: u16, setup: Setup) -> Result<(), Error> {
        self.nic.driver.disconnect(self.device, self.nic.vis[&context])?;
        self.amend(context, setup)
    }

    fn free_context(&mut self, context: u16) -> Result<(), Error> {
        self.nic.driver.close_vi(self.device, self.nic.vis[&context])?;
        self.nic.vis.remove(&context);
        Ok(())
    }

    fn create_cq(&mut self, address: u64, entries: u32) -> Result<(u16, Mapping), Error> {
        let tag = self.nic.own_tag;
        let (queue, handle) = self.on_ring(address, entries, |driver, device, ring| {
            driver.create_completion_queue(device, tag, ring)
        })?;
        self.nic.queues.insert(queue.index(), (queue, handle));
        let doorbell = self.nic.driver.completion_queue_doorbell(queue);
        Ok((queue.index(), mapping(DOORBELL_BAR, doorbell, DOORBELL_PAGE_BYTES)))
    }

    fn resize_cq(&mut self, cq: u16, address: u64, entries: u32) -> Result<(), Error> {
        let (queue, old) = self.nic.queues[&cq];
        let ((), handle) = self.on_ring(address, entries, |driver, device, ring| {
            driver.move_completion_queue(device, queue, ring)
        })?;
        self.nic.queues.insert(cq, (queue, handle));
        self.deregister(old)
    }

    fn destroy_cq(&mut self, cq: u16) -> Result<(), Error> {
        let (queue, handle) = self.nic.queues[&cq];
        self.nic.driver.destroy_completion_queue(self.device, queue)?;
        self.nic.queues.remove(&cq);
        self.deregister(handle)
    }

    fn arm(&mut self, source: Source) -> Result<(), Error> {
        let Nic { driver, vis, queues, .. } = self.nic;
        match source {
            Source::Work(context, side) => driver.arm(self.device, vis[&context], side),
            Source::Completions(cq) => driver.arm_completion_queue(self.device, queues[&cq].0),
        }
    }

    fn open_mailbox(&mut self, attributes: &MailboxAttributes) -> Result<(u8, Mapping), Error> {
        let mailbox = self.nic.driver.open_mailbox(self.device, attributes)?;
        self.nic.mailboxes.insert(mailbox.number(), mailbox);
        Ok((mailbox.number(), mapping(DOORBELL_BAR, mailbox.doorbell_page(), PAGE_BYTES)))
    }

    fn set_senders(&mut self, mailbox: u8, senders: Option<&[u16]>) -> Result<(), Error> {
        self.nic.driver.set_mailbox_senders(self.device, self.nic.mailboxes[&mailbox], senders)
    }

    fn close_mailbox(&mut self, mailbox: u8) -> Result<(), Error> {
        let mailbox = self.nic.mailboxes.remove(&mailbox).ok_or(Error::Unknown("mailbox"))?;
        self.nic.driver.close_mailbox(self.device, mailbox)
    }

    fn export(
        &mut self,
        handle: Handle,
        address: u64,
        length: u64,
        writable: bool,
    ) -> Result<Span, Error> {
        self.nic.driver.export(
            self.device,
            handle,
            address,
            length,
            ExportAttributes::new(writable),
        )
    }

    fn revoke(&mut self, span: Span) -> Result<(), Error> {
        self.nic.driver.revoke(self.device, span)
    }

    fn import(&mut self, node: u16, span: Span) -> Result<Window, Error> {
        let import = self.nic.driver.import(self.device, self.nic.own_tag, node, span)?;
        self.nic.imports.insert(import.index(), import);
        let pages = mapping(WINDOW_BAR, import.window(), import.mapped_bytes());
        Ok(Window {
            index: import.index(),
            pages,
            control: mapping(WINDOW_BAR, import.control(), PAGE_BYTES),
        })
    }

    fn sever(&mut self, import: u16) -> Result<(), Error> {
        self.nic.driver.sever_import(self.device, self.nic.imports[&import])
    }

    fn try_unimport(&mut self, import: u16) -> Result<bool, Error> {
        let ended = self.nic.driver.try_unimport(self.device, self.nic.imports[&import])?;
        self.nic.imports.retain(|&index, _| !(ended && index == import));
        Ok(ended)
    }
}
