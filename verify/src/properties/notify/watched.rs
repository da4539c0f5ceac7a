//! A connection whose receives report to a completion queue.

use std::error::Error;

use scivia_host::{CompletionQueue, Device, Event, Ring, Side};
use scivia_sim::{Buffer, Cluster, Endpoint, pcie::Settings};
use scivia_spec::notify::{ENTRY_BYTES, Entry, Reader, ring_bytes};
use scivia_spec::pci::DOORBELL_BAR;

use crate::hosts::MOST_EVENTS;
use crate::prelude::*;

pub type Fallible<T> = Result<T, Box<dyn Error>>;

pub const RECEIVER: usize = 1;

pub struct Watched {
    pub cluster: Cluster,
    pub sender: Endpoint,
    pub receiver: Endpoint,
    pub queue: CompletionQueue,
    pub ring: RingReader,
    letter: Buffer,
    mailbox: Buffer,
}

pub struct RingReader {
    pub buffer: Buffer,
    reader: Reader,
}

impl RingReader {
    pub fn new(cluster: &mut Cluster, entries: u64) -> Fallible<(Self, Ring)> {
        let buffer = cluster.buffer(RECEIVER, ring_bytes(entries) as usize)?;
        let ring = Ring { address: buffer.address, handle: buffer.handle, entries };
        Ok((Self { buffer, reader: Reader::new(entries) }, ring))
    }

    /// Takes an entry, and does not tell the node.
    pub fn take(&mut self, cluster: &Cluster) -> Option<Entry> {
        let slot = self.reader.offset() as usize;
        let word = cluster.read(self.buffer.slice(slot..slot + ENTRY_BYTES as usize));
        self.reader.take(u32::from_le_bytes(word.try_into().expect("an entry has four bytes")))
    }
}

impl Watched {
    pub fn new(rig: &Rig, host: Settings, entries: u64) -> Fallible<Self> {
        let mut cluster = rig.cluster(host)?;
        let [sender, receiver] = cluster.connect(0, RECEIVER)?;
        let (reader, ring) = RingReader::new(&mut cluster, entries)?;
        let tag = cluster.tag(RECEIVER)?;
        let queue = cluster.driver(RECEIVER, |driver, device| {
            let queue = driver.create_completion_queue(device, tag, ring)?;
            driver.bind(device, receiver.vi, Side::Receive, queue).map(|()| queue)
        })?;
        let (letter, mailbox) = (cluster.buffer(0, 8)?, cluster.buffer(RECEIVER, 8)?);
        Ok(Self { cluster, sender, receiver, queue, ring: reader, letter, mailbox })
    }

    /// What each receive should enter.
    pub fn entry(&self) -> Entry {
        Entry::Completed { vi: self.receiver.vi.index(), receive: true }
    }

    /// Starts messages, each with its receive.
    pub fn start(&mut self, messages: usize) -> Verdict {
        for _ in 0..messages {
            self.cluster.post_receive(self.receiver, &[self.mailbox])?;
        }
        let vi = self.receiver.vi;
        self.cluster.driver(RECEIVER, |driver, device| driver.query_vi(device, vi))?;
        (0..messages).try_for_each(|_| self.cluster.post_send(self.sender, &[self.letter]))?;
        Ok(())
    }

    /// Waits for the Statuses of messages, and until the receiver has nothing more to write.
    pub fn finish(&mut self, messages: usize) -> Verdict {
        for _ in 0..messages {
            assert!(self.cluster.wait_receive(self.receiver)?.is_ok());
            assert!(self.cluster.wait_send(self.sender)?.is_ok());
        }
        self.settle()
    }

    pub fn settle(&mut self) -> Verdict {
        Ok(self.cluster.until("the receiver to rest", |cluster| {
            cluster.occupied(RECEIVER).is_empty() && cluster.host(RECEIVER).is_idle()
        })?)
    }

    pub fn deliver(&mut self, messages: usize) -> Verdict {
        (0..messages).try_for_each(|_| self.start(1).and_then(|()| self.finish(1)))
    }

    /// Takes an entry, and frees its slot.
    pub fn poll(&mut self) -> Fallible<Option<Entry>> {
        let entry = self.ring.take(&self.cluster);
        let (queue, taken) = (self.queue, self.ring.reader.taken());
        if entry.is_some() {
            self.cluster.driver(RECEIVER, |driver, device| {
                let doorbell = driver.completion_queue_doorbell(queue);
                device.store(DOORBELL_BAR, doorbell, &taken.to_le_bytes());
                Ok(())
            })?;
        }
        Ok(entry)
    }

    pub fn drain(&mut self) -> Fallible<Vec<Entry>> {
        std::iter::from_fn(|| self.poll().transpose()).collect()
    }
}

pub fn take_events(cluster: &mut Cluster, node: usize) -> Fallible<Vec<Event>> {
    Ok(cluster.driver(node, |driver, device| driver.take_events(device, MOST_EVENTS))?)
}
