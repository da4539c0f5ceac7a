//! What the victim's own host does with the rogue, so that forged packets have something to meet.

use scivia_host::{Import, Peer, Side, Span};
use scivia_spec::descriptor::{Descriptor, Operation, Remote};
use scivia_spec::lock::{Lock, Width};
use scivia_spec::pci::{PAGE_BYTES, WINDOW_BAR};
use scivia_spec::transport::lane;
use scivia_spec::via::Reliability;
use scivia_spec::window::{Atomic, control};

use super::bystander::writable_block;
use super::estate::Estate;
use super::forger::Draft;
use super::health::datagrams;
use super::messages::Conversation;
use super::{Checked, Scene};
use crate::designs::has_registers;
use crate::prelude::*;

/// A fault ends a reliable VI, so the input moves on to the next after each turn.
const VIS: usize = 12;
const TURN: usize = 24;
pub(super) const ADD: Atomic =
    Atomic { lock: Lock::FetchAdd, width: Width::Four, offset: 0, data: 1, arg: 0 };

/// A sound process on a PCI Express victim, which trades with the rogue.
pub(super) struct Process {
    estate: Estate,
    pub spans: Vec<Span>,
    import: Import,
    /// The first is unreliable, and so outlives every fault.
    pub conversations: Vec<Conversation>,
    pub current: usize,
    /// Another process's connection, to another node.
    stranger: Option<Conversation>,
}

impl Process {
    pub fn new(scene: &mut Scene) -> Checked<Self> {
        let (victim, peer) = (scene.victim, scene.peer as u16);
        let mut estate = Estate::new(scene, victim)?;
        estate.allow_peer(scene);
        let spans = estate.export(scene)?;
        let import = scene.cluster.driver(victim, |driver, device| {
            driver.import(device, estate.tag, peer, Span { offset: 0, length: PAGE_BYTES })
        })?;
        let used = scene.bystander.as_ref().map_or(0, |other| other.doorbells(victim).len());
        let mut conversations = Vec::new();
        let count = (scene.rig.design().params().contexts - used).min(VIS);
        for index in 0..count {
            let levels = [Reliability::Unreliable, Reliability::Reception, Reliability::Delivery];
            let mut attributes = estate.attributes(levels[index % 3]);
            let mut node = peer;
            if index > 0 && index + 1 == count {
                attributes = attributes.with_reliability(Reliability::Unreliable);
                (attributes.tag, node) = (estate.other_tag, victim as u16);
            }
            let (vi, number) =
                (estate.create_vi(scene, attributes)?, scene.dice.below(4096) as u16);
            estate.connect(scene, vi, Peer::new(node, vi.index(), number))?;
            conversations.push(Conversation::new(vi, number));
        }
        let stranger = (count > 1).then(|| conversations.remove(count - 1));
        if let Some(stranger) = &stranger {
            let receive = Descriptor::new(Operation::Message, &[estate.foreign.segment()]);
            estate.post(scene, stranger.vi, Side::Receive, &receive)?;
        }
        Ok(Self { estate, spans, import, conversations, current: 0, stranger })
    }

    /// Moves on from VI to VI, and gives each receives and a read to answer.
    pub fn attend(&mut self, scene: &mut Scene, input: usize) -> Verdict {
        self.current = input / TURN % self.conversations.len();
        let ahead = (input + 8) / TURN % self.conversations.len();
        if input.is_multiple_of(8) {
            self.estate.post_receive(scene, self.conversations[ahead].vi)?;
        }
        if (input + 8).is_multiple_of(TURN) && scene.dice.chance(70) {
            self.estate.post_read(scene, self.conversations[ahead].vi, Remote::default())?;
        }
        Ok(())
    }

    pub fn message(&mut self, scene: &mut Scene) -> (u64, Draft) {
        let (dice, estate) = (&mut scene.dice, &self.estate);
        let (conversation, plot) = match &mut self.stranger {
            Some(stranger) if dice.chance(5) => (stranger, estate.foreign),
            _ => (&mut self.conversations[self.current], estate.open),
        };
        let target = estate.any_bytes(dice, plot, 25);
        (lane::VIA, conversation.next(dice, target))
    }

    pub fn end(self, scene: &mut Scene) -> Verdict {
        scene.count([("via_packets_refused", "a VIA packet that was refused")])?;
        let count = datagrams(&mut scene.cluster, scene.victim)?.len();
        scene.tally.add("a datagram that was kept", count as u64);
        let vis = Vec::from_iter(self.conversations.iter().chain(&self.stranger).map(|end| end.vi));
        self.estate.close(scene, &vis)?;
        self.estate.vacate(scene)
    }
}

/// The victim's host makes a request of the rogue, on this lane if it has that.
pub(super) fn ask(scene: &mut Scene, process: Option<&mut Process>, lane: u64) -> Verdict {
    let (victim, peer, design) = (scene.victim, scene.peer, scene.rig.design());
    let (start, length) = (scene.dice.pick(&[0, 0, 5, 64]), scene.dice.pick(&[1, 8, 64, 192]));
    let (bytes, locks) = (scene.dice.bytes(length), scene.dice.chance(30));
    let Some(process) = process else {
        let Some((block, offset)) = design.axi().and_then(|config| writable_block(config, peer))
        else {
            return Ok(());
        };
        let cluster = &mut scene.cluster;
        match lane {
            lane::STORES => _ = cluster.manager(victim).write(0, block + start, &bytes),
            lane::LOADS => _ = cluster.manager(victim).read(0, block + start, length),
            _ if locks && has_registers(design) => {
                cluster.start_axi_atomic(victim, peer as u16, Atomic { offset, ..ADD })?;
            }
            _ => {}
        }
        return Ok(());
    };
    let (window, page) = (process.import.window(), process.import.control());
    let host = scene.cluster.host(victim);
    host.write(WINDOW_BAR, page + control::FAULT, &[0; 4]);
    match lane {
        lane::STORES => host.write(WINDOW_BAR, window + start, &bytes),
        lane::LOADS if locks => {
            host.write(WINDOW_BAR, page + control::DATA, &ADD.request()?);
            host.load(WINDOW_BAR, page + control::RESULT, 8);
        }
        lane::LOADS => _ = host.load(WINDOW_BAR, window + start, length),
        lane::DATAGRAMS => scene.cluster.driver(victim, |driver, device| {
            driver.send_datagram(device, peer as u16, 0, &bytes)
        })?,
        _ => {
            let vi = process.conversations[process.current].vi;
            process.estate.post_request(scene, vi, Remote::default())?;
        }
    }
    Ok(())
}
