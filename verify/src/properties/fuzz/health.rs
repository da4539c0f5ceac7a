//! Whether a node works again: every lane, to and from the peer, with no reset and no error.

use scivia_host::{Device, Event, steward};
use scivia_sim::{Cluster, Error};
use scivia_spec::lock::{Lock, Width};
use scivia_spec::mailbox::MAX_BYTES;
use scivia_spec::registers::{
    ROUTING_CONTROL, ROUTING_EPOCH, ROUTING_KEY, ROUTING_RULES, routing_rules,
};
use scivia_spec::window::Atomic;

use super::bystander::{BLOCK, writable_block};
use super::mail::has_mailboxes;
use super::{Checked, Scene};
use crate::designs::has_registers;
use crate::hosts::MOST_EVENTS;
use crate::prelude::*;
use crate::properties::cluster::SHORT_TIMEOUT;

/// Adds nothing, so that it reads.
const PEEK: Atomic =
    Atomic { lock: Lock::LittleAdd, width: Width::Eight, offset: 0, data: 0, arg: 0 };

/// What came back by each way that was tried, unless that failed.
type Echoes = Vec<(&'static str, Option<Vec<u8>>)>;

impl Scene<'_> {
    pub fn assert_works(&mut self) -> Verdict {
        for [from, to] in [[self.peer, self.victim], [self.victim, self.peer]] {
            let bytes = self.dice.bytes(BLOCK);
            let echoes = match is_axi(self.rig.design()) {
                true => by_axi(self.rig, &mut self.cluster, [from, to], &bytes)?,
                false => [by_via, by_window, by_datagram, by_mail]
                    .iter()
                    .map(|way| way(&mut self.cluster, [from, to], &bytes))
                    .collect::<Checked<Vec<_>>>()?
                    .concat(),
            };
            for (way, echo) in echoes {
                if echo.is_none() && self.rig.design().params().timeout < SHORT_TIMEOUT {
                    self.rig.note("failed transfers were accepted, since the timeout is short");
                    return self.look();
                }
                let is_right = echo.as_ref().is_some_and(|echo| bytes.starts_with(echo));
                assert!(is_right, "afterwards, {way} from node {from} to {to} gave {echo:x?}");
            }
        }
        self.look()
    }

    /// Has each host hand its node's tables back to the hardware, whoever holds them.
    pub fn restore_tables(&mut self) -> Verdict {
        for node in hosts(self.rig.design()) {
            self.cluster.registers(node, |device| {
                let epoch =
                    device.read_register(ROUTING_EPOCH).map_err(scivia_host::Error::Device)?;
                device.write_register(ROUTING_KEY, epoch);
                device.write_register(ROUTING_CONTROL, 0);
                device.write_register(ROUTING_RULES, routing_rules::LOCAL.mask() as u32);
                steward::clear(device);
                Ok(())
            })?;
        }
        Ok(())
    }
}

/// Takes all of a node's events, and gives its datagrams.
pub(super) fn datagrams(cluster: &mut Cluster, node: usize) -> Result<Vec<Vec<u8>>, Error> {
    let events = cluster.driver(node, |driver, device| driver.take_events(device, MOST_EVENTS))?;
    let bytes = |event| if let Event::Datagram { bytes, .. } = event { Some(bytes) } else { None };
    Ok(events.into_iter().filter_map(bytes).collect())
}

fn by_via(cluster: &mut Cluster, [from, to]: [usize; 2], bytes: &[u8]) -> Checked<Echoes> {
    let (letter, mailbox) = (cluster.buffer(from, BLOCK)?, cluster.buffer(to, BLOCK)?);
    let [sender, receiver] = cluster.connect(from, to)?;
    cluster.write(letter, bytes);
    cluster.post_receive(receiver, &[mailbox])?;
    cluster.driver(to, |driver, device| driver.query_vi(device, receiver.vi))?;
    cluster.post_send(sender, &[letter])?;
    let arrived = cluster.wait_send(sender)?.is_ok() && cluster.wait_receive(receiver)?.is_ok();
    cluster.close(sender)?;
    cluster.close(receiver)?;
    Ok(vec![("a send", arrived.then(|| cluster.read(mailbox)))])
}

fn by_window(cluster: &mut Cluster, [from, to]: [usize; 2], bytes: &[u8]) -> Checked<Echoes> {
    let memory = cluster.buffer(to, BLOCK)?;
    let exported = cluster.export(memory, true)?;
    let window = cluster.import(from, exported)?;
    cluster.store(window, 0, bytes)?;
    let loaded = cluster.load(window, 0, BLOCK)?;
    let old = cluster.atomic(window, PEEK)?.ok();
    let loaded = cluster.barrier(window)?.is_ok().then_some(loaded);
    cluster.unimport(window)?;
    cluster.revoke(exported)?;
    Ok(vec![("a store and a load", loaded), ("a lock", old.map(|old| old.to_le_bytes().into()))])
}

fn by_datagram(cluster: &mut Cluster, [from, to]: [usize; 2], bytes: &[u8]) -> Checked<Echoes> {
    datagrams(cluster, to)?;
    datagrams(cluster, from)?;
    cluster.host(from).take_interrupt();
    cluster.driver(from, |driver, device| driver.send_datagram(device, to as u16, 0, bytes))?;
    cluster.until("a datagram to end", |cluster| cluster.host(from).take_interrupt())?;
    Ok(vec![("a datagram", datagrams(cluster, to)?.pop())])
}

fn by_mail(cluster: &mut Cluster, [from, to]: [usize; 2], bytes: &[u8]) -> Checked<Echoes> {
    if !has_mailboxes(cluster.design()) {
        return Ok(Vec::new());
    }
    let (mut sender, mut receiver) =
        (cluster.open_mailbox(from, 4, 1)?, cluster.open_mailbox(to, 4, 2)?);
    cluster.post_mail(&mut sender, receiver.address, &bytes[..bytes.len().min(MAX_BYTES)])?;
    cluster.until("mail to end", |cluster| cluster.take_ending(&mut sender).is_some())?;
    // A register's answer follows the node's earlier writes.
    cluster.counters(["mailbox_received"])?;
    let mail = cluster.poll_mail(&mut receiver);
    [sender, receiver].into_iter().try_for_each(|own| cluster.close_mailbox(own))?;
    Ok(vec![("mail", mail.map(|mail| mail.bytes))])
}

fn by_axi(rig: &Rig, cluster: &mut Cluster, nodes: [usize; 2], bytes: &[u8]) -> Checked<Echoes> {
    let ([from, to], design) = (nodes, rig.design());
    let Some((address, offset)) = design.axi().and_then(|config| writable_block(config, to)) else {
        rig.note("a node was not tried afterwards, as no window shows memory that it exports");
        return Ok(Vec::new());
    };
    let written = cluster.axi_write(from, address, bytes)?.response.is_ok();
    let read = cluster.axi_read(from, address, BLOCK)?;
    let mut echoes =
        vec![("a write and a read", (written && read.response.is_ok()).then_some(read.bytes))];
    if has_registers(design) {
        let old = cluster.axi_atomic(from, to as u16, Atomic { offset, ..PEEK })?.ok();
        echoes.push(("a lock", old.map(|old| old.to_le_bytes().into())));
    }
    Ok(echoes)
}
