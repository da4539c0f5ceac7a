//! One VI's messages, and the oracle that follows them through host memory.
//!
//! Whatever else a property does, a flow fails it if a byte lands twice, wrong, out of order or
//! outside its message, or if a completion comes before its data.

use std::ops::Range;

use scivia_sim::{Buffer, Cluster, DmaWrite, Endpoint, Error};

use crate::prelude::*;

/// Bytes between two messages, which must stay zero.
const GUARD: usize = 8;

#[derive(Clone, Copy, Debug)]
pub(super) struct Message {
    pub rdma: bool,
    pub length: usize,
    /// Extra bytes before the source and the destination, which set their alignments.
    pub gaps: [usize; 2],
}

/// Sends and RDMA writes: small, of a few packets, or of a few pages.
pub(super) fn any_messages(count: Range<usize>) -> impl Strategy<Value = Vec<Message>> {
    let length = prop_oneof![1..64usize, 64..1200usize, 1200..6000usize];
    let message = (any::<bool>(), length, [0..300usize, 0..300usize]);
    vec(message.prop_map(|(rdma, length, gaps)| Message { rdma, length, gaps }), count)
}

struct Transfer {
    rdma: bool,
    source: Buffer,
    destination: Buffer,
    payload: Vec<u8>,
    landed: Vec<bool>,
    missing: usize,
}

pub(super) struct Flow {
    /// The sender's and the receiver's.
    pub ends: [Endpoint; 2],
    transfers: Vec<Transfer>,
    /// The first transfer that is not whole in the receiver's memory.
    landing: usize,
    /// The status of each transfer that has completed at the sender.
    statuses: Vec<u32>,
    succeeded: usize,
    /// The sends whose receives have not completed.
    receives: Vec<usize>,
    /// The first send whose receive completed with an error.
    failed_receive: Option<usize>,
    /// Whether each end's node has been reset since.
    lost: [bool; 2],
}

impl Flow {
    /// Connects two nodes, fills the sources and posts the receives.
    pub fn open(
        cluster: &mut Cluster,
        [from, to]: [usize; 2],
        messages: &[Message],
        rng: &mut impl Rng,
    ) -> Result<Self, Error> {
        let ends = cluster.connect(from, to)?;
        let sources = places(cluster, from, messages, 0)?;
        let destinations = places(cluster, to, messages, 1)?;
        let mut transfers = Vec::new();
        for (&Message { rdma, length, .. }, (source, destination)) in
            messages.iter().zip(sources.into_iter().zip(destinations))
        {
            let mut payload = vec![0; length];
            rng.fill(&mut payload[..]);
            cluster.write(source, &payload);
            if !rdma {
                cluster.post_receive(ends[1], &[destination])?;
            }
            let landed = vec![false; length];
            transfers.push(Transfer {
                rdma,
                source,
                destination,
                payload,
                landed,
                missing: length,
            });
        }
        // A register read comes back only after the doorbells have arrived.
        cluster.driver(to, |driver, device| driver.query_vi(device, ends[1].vi))?;
        let receives = (0..messages.len()).filter(|&index| !messages[index].rdma).collect();
        let (statuses, failed_receive, lost) = (Vec::new(), None, [false; 2]);
        Ok(Self {
            ends,
            transfers,
            landing: 0,
            statuses,
            succeeded: 0,
            receives,
            failed_receive,
            lost,
        })
    }

    pub fn post(&self, cluster: &mut Cluster) -> Result<(), Error> {
        self.transfers.iter().try_for_each(|&Transfer { rdma, source, destination, .. }| {
            if rdma {
                cluster.post_rdma_write(self.ends[0], &[source], destination)
            } else {
                cluster.post_send(self.ends[0], &[source])
            }
        })
    }

    /// Judges a write, if it begins in one of this flow's messages.
    pub fn claim(&mut self, cluster: &Cluster, write: DmaWrite, address: u64) -> bool {
        let holds = |Transfer { destination: place, .. }: &Transfer| {
            let addresses = place.address..place.address + place.length as u64;
            place.node == write.node && addresses.contains(&address)
        };
        let Some(index) = self.transfers.iter().position(holds) else { return false };
        let (name, transfer) = (self.name(index), &mut self.transfers[index]);
        let start = (address - transfer.destination.address) as usize;
        let part = start..start + write.length;
        assert!(part.end <= transfer.payload.len(), "{name}: bytes {part:?} pass its end");
        assert!(!transfer.landed[part.clone()].contains(&true), "{name}: {part:?} landed twice");
        assert!(index == self.landing, "{name} overtook message {}", self.landing);
        let bytes = cluster.read(transfer.destination.slice(part.clone()));
        assert!(bytes == transfer.payload[part.clone()], "{name}: bytes {part:?} are wrong");
        transfer.landed[part.clone()].fill(true);
        transfer.missing -= part.len();
        let is_last = part.end == transfer.payload.len();
        assert!(
            !transfer.rdma || is_last == (transfer.missing == 0),
            "{name}: last byte came early"
        );
        self.landing += usize::from(transfer.missing == 0);
        true
    }

    /// Judges the completions that have appeared.
    pub fn poll(&mut self, cluster: &mut Cluster) -> Result<(), Error> {
        while !self.lost[1]
            && let Some(completion) = cluster.poll_receive(self.ends[1])?
        {
            let index = self.receives.remove(0);
            if completion.is_ok() {
                assert!(index < self.landing, "{} was received before its data", self.name(index));
                assert_eq!(completion.length as usize, self.transfers[index].payload.len());
            } else {
                self.failed_receive.get_or_insert(index);
            }
        }
        while !self.lost[0]
            && let Some(completion) = cluster.poll_send(self.ends[0])?
        {
            let (index, name) = (self.statuses.len(), self.name(self.statuses.len()));
            if completion.is_ok() {
                assert!(index < self.landing, "{name} completed before its data had landed");
                assert!(index == self.succeeded, "{name} succeeded after an error");
                self.succeeded += 1;
                // The buffer is the program's again, so a late read of it would show.
                let Transfer { source, payload, .. } = &self.transfers[index];
                cluster.write(*source, &vec![0; payload.len()]);
            }
            self.statuses.push(completion.status);
        }
        if let Some(index) = self.failed_receive {
            assert!(
                index >= self.succeeded,
                "{} succeeded, but its receive failed",
                self.name(index)
            );
        }
        Ok(())
    }

    /// A node that is reset forgets its VIs, so nothing more completes there.
    pub fn note_reset(&mut self, node: usize) {
        self.lost = [0, 1].map(|end| self.lost[end] || self.ends[end].node == node);
    }

    pub fn is_lost(&self) -> bool {
        self.lost.contains(&true)
    }

    /// Every message has completed at its sender, and each that succeeded at its receiver too.
    pub fn is_over(&self) -> bool {
        let awaits_receive = self.receives.first().is_some_and(|&index| index < self.succeeded);
        (self.lost[0] || self.statuses.len() == self.transfers.len())
            && (self.lost[1] || !awaits_receive)
    }

    /// Bytes in the receiver's memory.
    pub fn landed(&self) -> usize {
        self.transfers.iter().map(|transfer| transfer.payload.len() - transfer.missing).sum()
    }

    pub fn has_succeeded(&self) -> bool {
        self.succeeded == self.transfers.len()
    }

    pub fn assert_succeeded(&self) {
        let (first, status) = (self.succeeded, self.statuses.get(self.succeeded));
        assert!(self.has_succeeded(), "{} has status {status:x?}", self.name(first));
    }

    /// Frees the VIs that still exist.
    pub fn close(&self, cluster: &mut Cluster) -> Result<(), Error> {
        (0..2).filter(|&end| !self.lost[end]).try_for_each(|end| cluster.close(self.ends[end]))
    }

    fn name(&self, index: usize) -> String {
        format!("message {index} from node {} to {}", self.ends[0].node, self.ends[1].node)
    }
}

/// A place for each message at one `end`, all in one registered region.
fn places(
    cluster: &mut Cluster,
    node: usize,
    messages: &[Message],
    end: usize,
) -> Result<Vec<Buffer>, Error> {
    let mut used = 0;
    let place = |message: &Message| {
        used += GUARD + message.gaps[end] + message.length;
        used - message.length..used
    };
    let places: Vec<_> = messages.iter().map(place).collect();
    let region = cluster.buffer(node, used + GUARD)?;
    Ok(places.into_iter().map(|place| region.slice(place)).collect())
}
