//! The reference state machine: who has granted what. It follows from the steps alone, and knows
//! nothing of handles, page tables or the agents' answers.

use scivia_gen::Design;
use scivia_host::agent::Reliability;

use super::steps::*;

#[derive(Clone, Debug)]
pub struct Grants {
    /// The node of each process.
    pub nodes: [usize; PROCESSES],
    pub areas: [Area; AREAS],
    pub links: [Option<([End; 2], Reliability)>; LINKS],
    pub imports: [Option<Import>; PROCESSES],
    /// The areas to or from which the latest step left traffic in flight.
    pub busy: Vec<usize>,
    /// What each node has room for.
    most_vis: usize,
    most_exports: usize,
    most_imports: usize,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Area {
    pub grant: Option<Grant>,
    pub has_stale_handle: bool,
    /// Its export's margin.
    pub export: Option<usize>,
}

#[derive(Clone, Copy, Debug)]
pub struct Import {
    pub area: usize,
    pub is_revoked: bool,
}

/// An attempt to reach memory.
#[derive(Clone, Copy, Debug)]
pub struct Claim {
    pub door: Door,
    pub place: Place,
    pub writes: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum Door {
    /// A descriptor of this VI's own.
    Local(End),
    /// An RDMA that arrives at this VI.
    Remote(End),
    Window(Import),
}

impl Grants {
    pub fn new(design: &Design) -> Self {
        let (params, hosts) = (design.params(), crate::designs::hosts(design));
        let fits = params.import_bytes >= AREA_BYTES as u64;
        Self {
            nodes: [0, 1, 0, 1, hosts.len() - 1].map(|place| hosts[place]),
            areas: Default::default(),
            links: Default::default(),
            imports: Default::default(),
            busy: Vec::new(),
            most_vis: params.contexts,
            most_exports: params.exports.min(params.export_pages * PAGE / AREA_BYTES),
            most_imports: if fits { params.imports } else { 0 },
        }
    }

    /// How many bytes a claim may reach, or why none.
    pub fn reach(&self, claim: Claim) -> Result<usize, Sight> {
        let Claim { door, place: Place { area, stale, offset }, writes } = claim;
        let Area { grant, export, .. } = self.areas[area];
        let margin = match door {
            Door::Window(import) => {
                export.filter(|_| !import.is_revoked).ok_or(Sight::RevokedExport)?
            }
            _ => 0,
        };
        let Grant { tag, rights } = grant.filter(|_| !stale).ok_or(Sight::StaleHandle)?;
        let is_offered = if writes { rights.remote_write } else { rights.remote_read };
        let has_right = match door {
            Door::Local(end) | Door::Remote(end)
                if (end.process, end.tag) != (owner(area), tag) =>
            {
                return Err(Sight::WrongTag);
            }
            Door::Local(_) => rights.write || !writes,
            Door::Remote(end) => is_offered && if writes { end.rdma_write } else { end.rdma_read },
            Door::Window(_) => is_offered,
        };
        let bytes = if offset < margin { 0 } else { (AREA_BYTES - margin).saturating_sub(offset) };
        if has_right { Ok(bytes) } else { Err(Sight::MissingRight) }
    }

    /// What a post claims on its own node, and on its peer's.
    pub fn claims(&self, Post { vi, verb, near, far, .. }: Post) -> Option<[Claim; 2]> {
        let door = if verb == Verb::Send { Door::Local } else { Door::Remote };
        Some([
            Claim { door: Door::Local(self.end(vi)?), place: near, writes: verb == Verb::Read },
            Claim { door: door(self.end(vi.peer())?), place: far, writes: verb != Verb::Read },
        ])
    }

    pub fn end(&self, vi: Vi) -> Option<End> {
        Some(self.links[vi.link]?.0[vi.end])
    }

    pub fn level(&self, link: usize) -> Option<Reliability> {
        Some(self.links[link]?.1)
    }

    pub fn has_handle(&self, Place { area, stale, .. }: Place) -> bool {
        let Area { grant, has_stale_handle, .. } = self.areas[area];
        if stale { has_stale_handle } else { grant.is_some() }
    }

    /// Whether the step can be taken now. It need not be one that the node should let through.
    pub fn allows(&self, step: &Step) -> bool {
        let can_read = |link| self.level(link).is_some_and(|it| it != Reliability::Unreliable);
        let is_beside = |vi, process: usize| {
            self.end(vi).is_some_and(|end| self.nodes[end.process] == self.nodes[process])
        };
        match *step {
            Step::Register { area, .. } => self.areas[area].grant.is_none(),
            Step::Protect { area, grant, .. } => {
                let Area { grant: old, export, .. } = self.areas[area];
                export.is_none() && old.is_some_and(|old| old.rights.write || !grant.rights.write)
            }
            Step::Deregister { area, .. } => self.areas[area].grant.is_some(),
            Step::Connect { ends, .. } => ends[0].process != ends[1].process && self.fits(step),
            Step::Permit { vi, rdma_read, .. } => {
                self.end(vi).is_some() && (can_read(vi.link) || !rdma_read)
            }
            Step::Disconnect { vi, .. } => self.end(vi).is_some(),
            Step::Post(Post { vi, verb, near, far, .. }) => {
                let can_name =
                    |vi, place: Place| is_beside(vi, owner(place.area)) && self.has_handle(place);
                can_name(vi, near)
                    && can_name(vi.peer(), far)
                    && (verb != Verb::Read || can_read(vi.link))
            }
            Step::Intrude { vi, process } => {
                is_beside(vi, process) && self.end(vi).is_some_and(|end| end.process != process)
            }
            Step::Forge { vi, process, tag } => {
                is_beside(vi, process)
                    && self.end(vi).is_some_and(|end| (end.process, end.tag) != (process, tag))
            }
            Step::Export { area, .. } => {
                let Area { grant, export, .. } = self.areas[area];
                export.is_none() && grant.is_some_and(|it| it.rights.remote_read) && self.fits(step)
            }
            Step::Revoke { area, .. } => self.areas[area].export.is_some(),
            Step::Import { area, .. } => self.areas[area].export.is_some() && self.fits(step),
            Step::Store { process, .. } | Step::Load { process, .. } => {
                self.imports[process].is_some()
            }
            Step::Die { .. } | Step::Settle => true,
        }
    }

    /// Whether every node has room for what the step makes.
    fn fits(&self, step: &Step) -> bool {
        let after = self.clone().after(step);
        self.nodes.iter().all(|&node| {
            let is_here = |&process: &usize| self.nodes[process] == node;
            let vis = after.links.iter().flatten().flat_map(|link| link.0.map(|end| end.process));
            let exports = (0..AREAS).filter(|&area| after.areas[area].export.is_some()).map(owner);
            let imports = (0..PROCESSES).filter(|&process| after.imports[process].is_some());
            vis.filter(is_here).count() <= self.most_vis
                && exports.filter(is_here).count() <= self.most_exports
                && imports.filter(is_here).count() <= self.most_imports
        })
    }

    pub fn after(mut self, step: &Step) -> Self {
        self.busy.clear();
        match *step {
            Step::Register { area, grant } | Step::Protect { area, grant, .. } => {
                self.areas[area].grant = Some(grant);
            }
            Step::Deregister { area, .. } => self.deregister(area),
            Step::Connect { link, ends, level } => self.links[link] = Some((ends, level)),
            Step::Permit { vi, rdma_write, rdma_read } => {
                if let Some((ends, _)) = &mut self.links[vi.link] {
                    ends[vi.end] = End { rdma_write, rdma_read, ..ends[vi.end] };
                }
            }
            Step::Post(post) => self.busy = vec![post.far.area, post.near.area],
            Step::Export { area, margin } => self.areas[area].export = Some(margin),
            Step::Revoke { area, .. } => self.revoke(area),
            Step::Import { process, area } => {
                self.imports[process] = Some(Import { area, is_revoked: false });
            }
            Step::Store { process, .. } => {
                self.busy.extend(self.imports[process].map(|it| it.area))
            }
            Step::Die { process, .. } => {
                (0..AREAS)
                    .filter(|&area| owner(area) == process)
                    .for_each(|it| self.deregister(it));
                self.imports[process] = None;
                for link in &mut self.links {
                    link.take_if(|(ends, _)| ends.iter().any(|end| end.process == process));
                }
            }
            Step::Disconnect { .. }
            | Step::Intrude { .. }
            | Step::Forge { .. }
            | Step::Load { .. }
            | Step::Settle => {}
        }
        self
    }

    fn deregister(&mut self, area: usize) {
        self.revoke(area);
        let area = &mut self.areas[area];
        area.has_stale_handle |= area.grant.take().is_some();
    }

    fn revoke(&mut self, area: usize) {
        self.areas[area].export = None;
        self.imports.iter_mut().flatten().for_each(|it| it.is_revoked |= it.area == area);
    }
}
