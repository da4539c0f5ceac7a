//! The steps by which processes start, register memory, withdraw it and die.

use scivia_host::agent::{
    Call, ExportId, ImportInfo, MemoryAttributes, NicId, Port, Region, TagId,
};
use scivia_spec::descriptor::STATUS;
use scivia_spec::page_table::Rights;

use super::super::memory::{self, Memory, SLOT_BYTES, SLOTS_BYTES};
use super::super::steps::*;
use super::{Channel, Fallible, Player, reply};
use crate::Verdict;

/// What a process knows of itself.
pub struct Tenant {
    pub memory: Memory,
    pub nic: NicId,
    pub tags: Vec<TagId>,
    /// The handle of the descriptors under each tag.
    pub slot_handles: Vec<u32>,
    pub slots_used: usize,
    /// Its descriptors that have been posted, and not seen done.
    pub posted: Vec<usize>,
    pub exports: [Option<ExportId>; AREAS_EACH],
    pub import: Option<ImportInfo>,
}

impl Tenant {
    pub fn new_slot(&mut self, tag: usize) -> usize {
        self.slots_used += 1;
        tag * SLOTS_BYTES + (self.slots_used - 1) * SLOT_BYTES
    }

    pub fn status(&self, slot: usize) -> u64 {
        self.memory.word(slot + STATUS as usize).into()
    }

    fn attributes(&self, Grant { tag, rights }: Grant) -> MemoryAttributes {
        let Rights { write: writable, remote_write: rdma_write, remote_read: rdma_read } = rights;
        MemoryAttributes::new(self.tags[tag])
            .with_writable(writable)
            .with_rdma_write(rdma_write)
            .with_rdma_read(rdma_read)
    }
}

impl Player {
    pub fn spawn(&mut self, process: usize) -> Verdict {
        let (id, noise) =
            (self.machine.spawn(self.grants.nodes[process]), self.noise(memory::BYTES));
        let opening = self.machine.call(id, Call::OpenNic { port: Port::Nic });
        let nic = reply!(self.answer(opening)??, Nic).nic;
        let tenant = Tenant {
            memory: Memory::new(&mut self.machine, id, noise),
            nic,
            tags: Vec::new(),
            slot_handles: Vec::new(),
            slots_used: 0,
            posted: Vec::new(),
            exports: Default::default(),
            import: None,
        };
        match self.tenants.get_mut(process) {
            Some(dead) => *dead = tenant,
            None => self.tenants.push(tenant),
        }
        for tag in 0..TAGS {
            let id = reply!(self.call(process, Call::CreateTag { nic })?, Tag);
            self.tenants[process].tags.push(id);
            let grant = Grant { tag, rights: Rights::LOCAL };
            let region = self.pin(process, tag * SLOTS_BYTES, SLOTS_BYTES, grant)?;
            self.tenants[process].slot_handles.push(region.handle);
        }
        Ok(())
    }

    fn pin(
        &mut self,
        process: usize,
        start: usize,
        bytes: usize,
        grant: Grant,
    ) -> Fallible<Region> {
        let tenant = &self.tenants[process];
        let (address, attributes) = (tenant.memory.address(start), tenant.attributes(grant));
        let call = Call::Register { nic: tenant.nic, address, length: bytes as u64, attributes };
        Ok(reply!(self.call(process, call)?, Registered))
    }

    pub fn region(&self, area: usize, stale: bool) -> Region {
        self.regions[area][usize::from(stale)].expect("the grants allowed the step")
    }

    pub fn register(&mut self, area: usize, grant: Grant) -> Verdict {
        let region = self.pin(owner(area), memory::start_of(area), AREA_BYTES, grant)?;
        self.regions[area][0] = Some(region);
        Ok(())
    }

    pub fn protect(&mut self, area: usize, grant: Grant, moment: Moment) -> Verdict {
        // The oracle only ever narrows a transfer, so none may gain by the new grant.
        if self.open.iter().any(|transfer| transfer.may_fail_in(area)) {
            self.settle()?;
        }
        self.wait_for(moment, owner(area))?;
        let attributes = self.tenants[owner(area)].attributes(grant);
        let call = Call::SetMemory { region: self.region(area, false), attributes };
        self.call(owner(area), call).map(drop)
    }

    pub fn deregister(&mut self, area: usize, moment: Moment) -> Verdict {
        self.wait_for(moment, owner(area))?;
        self.call(owner(area), Call::Deregister { region: self.region(area, false) })?;
        self.retire(area);
        Ok(())
    }

    fn retire(&mut self, area: usize) {
        let [live, stale] = self.regions[area];
        self.regions[area] = [None, live.or(stale)];
    }

    pub fn die(&mut self, process: usize, moment: Moment) -> Verdict {
        self.wait_for(moment, process)?;
        self.audit()?;
        if self.has_unfinished(process) {
            self.seen.insert(Sight::DeathInFlight);
        }
        self.machine.exit(self.tenants[process].memory.process);
        self.until("a dead process's frames to be unpinned", 4, |player| {
            player.audit()?;
            Ok(player.tenants[process].memory.is_gone(&mut player.machine).then_some(()))
        })?;
        (0..AREAS).filter(|&area| owner(area) == process).for_each(|area| self.retire(area));
        self.forget_descriptors(process);
        self.spoil(Channel::Window(process));
        for link in 0..LINKS {
            if self.links[link].as_mut().is_some_and(|link| link.lose(process)) {
                self.spoil(Channel::Link(link));
            }
        }
        Ok(())
    }

    /// Each process has its own doorbells and windows, and no page is mapped for two.
    pub fn check_mappings(&self) -> Verdict {
        let mut pages = Vec::new();
        for (process, tenant) in self.tenants.iter().enumerate() {
            let doorbells = self.links.iter().flatten().filter_map(|link| link.doorbell(process));
            let windows = tenant.import.iter().flat_map(|info| [info.window, info.control]);
            let mut own: Vec<_> = doorbells.chain(windows).collect();
            let mut mapped = self.machine.mappings(tenant.memory.process);
            own.sort();
            mapped.sort();
            if mapped != own {
                return Err(format!("process {process} has {mapped:?}, but owns {own:?}").into());
            }
            for mapping in mapped {
                let offsets = (mapping.offset..mapping.offset + mapping.length).step_by(PAGE);
                pages.extend(offsets.map(|at| (self.grants.nodes[process], mapping.bar, at)));
            }
        }
        pages.sort();
        match pages.windows(2).find(|pair| pair[0] == pair[1]) {
            Some(&[(node, bar, at), _]) => {
                Err(format!("node {node} has mapped {at:#x} of BAR{bar} twice").into())
            }
            _ => Ok(()),
        }
    }
}
