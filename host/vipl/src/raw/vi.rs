//! A VI. Posting and polling touch only the process's own memory and the doorbell.

use std::{
    ptr::NonNull,
    sync::{Arc, Mutex},
    time::Duration,
};

use scivia_host::agent::{Call, Reply, ViInfo};
use scivia_spec::descriptor::{ALIGNMENT, Doorbell};

use super::{
    CompletionQueue, Descriptor, Done, Nic, Queue, ViAttributes, invalid, lock, unmapped,
    work_queue::WorkQueue,
};
use crate::{Error, ProcessId, Side, ViId, ViState};

/// Dropping it does not destroy it: it then lasts until its NIC is closed.
#[derive(Debug)]
pub struct Vi {
    nic: Arc<Nic>,
    info: ViInfo,
    attributes: Mutex<ViAttributes>,
    queues: Arc<Queues>,
}

/// By [`Side`].
pub(super) type Queues = [Attached; 2];

#[derive(Debug)]
pub(super) struct Attached {
    pub queue: Arc<WorkQueue>,
    cq: Option<Arc<CompletionQueue>>,
}

impl Attached {
    /// Does for verdicts what the device does for its completions.
    pub fn publish(&self, nic: &Nic, vi: ViId, verdicts: usize) {
        if verdicts == 0 {
            return;
        }
        if let Some(cq) = &self.cq {
            cq.expect(vi, &self.queue, verdicts);
        }
        // This fails only when the NIC is closed, and then nobody sleeps.
        let _ = nic.wake();
    }
}

impl Vi {
    pub fn create(
        nic: &Arc<Nic>,
        attributes: ViAttributes,
        send_cq: Option<Arc<CompletionQueue>>,
        receive_cq: Option<Arc<CompletionQueue>>,
    ) -> Result<Self, Error> {
        let cqs = [send_cq, receive_cq];
        let [send_cq, receive_cq] = cqs.each_ref().map(|cq| cq.as_ref().map(|cq| cq.id()));
        Self::new(nic, Call::CreateVi { nic: nic.info().nic, attributes, send_cq, receive_cq }, cqs)
    }

    /// Maps the doorbell of a VI that another process has [granted](Self::grant) to this one.
    pub fn attach(nic: &Arc<Nic>, vi: ViId) -> Result<Self, Error> {
        Self::new(nic, Call::AttachVi { nic: nic.info().nic, vi }, [None, None])
    }

    fn new(
        nic: &Arc<Nic>,
        call: Call,
        cqs: [Option<Arc<CompletionQueue>>; 2],
    ) -> Result<Self, Error> {
        let info = ask!(nic, call, Reply::Vi(info) => info)?;
        cqs.iter().flatten().for_each(|cq| cq.admit(info.index, info.vi));
        let [send_cq, receive_cq] = cqs;
        let queues = [(Side::Send, send_cq), (Side::Receive, receive_cq)];
        let queues = queues.map(|(side, cq)| Attached { queue: WorkQueue::new(side).into(), cq });
        let queues = Arc::new(queues);
        lock(&nic.vis).insert(info.vi, Arc::downgrade(&queues));
        Ok(Self { nic: nic.clone(), info, attributes: info.attributes.into(), queues })
    }

    /// Lets another process of this node post on the VI.
    ///
    /// # Safety
    /// That process can have the device write any memory under the VI's tag. And since a queue is
    /// a chain, neither may post on one while the other has an unfinished descriptor there.
    pub unsafe fn grant(&self, to: ProcessId) -> Result<(), Error> {
        ask!(self.nic, Call::GrantVi { vi: self.id(), to })
    }

    /// Refused unless the VI is idle and every descriptor is done. A guest only detaches.
    pub fn destroy(&self) -> Result<(), Error> {
        self.nic.look_for_losses();
        let queues = self.queues.each_ref().map(|attached| &*attached.queue);
        WorkQueue::close(queues, || ask!(self.nic, Call::DestroyVi { vi: self.id() }))?;
        self.queues.iter().flat_map(|attached| &attached.cq).for_each(|cq| cq.expel(self.id()));
        lock(&self.nic.vis).remove(&self.id());
        Ok(())
    }

    pub fn nic(&self) -> &Arc<Nic> {
        &self.nic
    }

    pub fn id(&self) -> ViId {
        self.info.vi
    }

    pub fn attributes(&self) -> ViAttributes {
        *lock(&self.attributes)
    }

    pub fn state(&self) -> Result<ViState, Error> {
        ask!(self.nic, Call::QueryVi { vi: self.id() }, Reply::ViStatus { state, .. } => state)
    }

    /// Only for an idle VI. A new tag flushes its receives.
    pub fn set_attributes(&self, attributes: ViAttributes) -> Result<(), Error> {
        let call = Call::SetVi { vi: self.id(), attributes };
        if attributes.tag == self.attributes().tag {
            ask!(self.nic, call)
        } else {
            self.reset(call)
        }?;
        *lock(&self.attributes) = attributes;
        Ok(())
    }

    /// Makes the VI idle from any state. Every descriptor is then done, and is not touched again.
    pub fn disconnect(&self) -> Result<(), Error> {
        self.reset(Call::Disconnect { vi: self.id() })
    }

    fn reset(&self, call: Call) -> Result<(), Error> {
        self.queues.iter().for_each(|attached| attached.queue.begin_reset());
        let answer = ask!(self.nic, call);
        for attached in self.queues.iter() {
            attached.publish(&self.nic, self.id(), attached.queue.end_reset(answer.is_ok()));
        }
        answer
    }

    /// Posts a descriptor that lies in the region of `handle`. Its Status, Reserved, Next and
    /// NextHandle may hold anything. A fault in it or in its handles shows when it completes.
    ///
    /// # Safety
    /// Until it is [taken](Self::take) or the VI is disconnected or gone, the descriptor must be
    /// valid for writes and left alone, and the memory that it names must bear its operation.
    pub unsafe fn post(
        &self,
        side: Side,
        descriptor: NonNull<u8>,
        handle: u32,
    ) -> Result<(), Error> {
        self.nic.check_open()?;
        if !(descriptor.addr().get() as u64).is_multiple_of(ALIGNMENT) {
            return Err(invalid("a descriptor must be aligned to 64 bytes"));
        }
        // SAFETY: the caller's promise, and it is aligned.
        let descriptor = unsafe { Descriptor::new(descriptor) };
        let attributes = self.attributes();
        let prepare =
            |may_inline| descriptor.prepare(side, handle, attributes, &self.nic, may_inline);
        let ring = |doorbell: Doorbell| {
            let bytes: Vec<u8> =
                doorbell.words().iter().flat_map(|word| word.to_le_bytes()).collect();
            // SAFETY: the caller's promise.
            unsafe { self.nic.system.store(&self.info.doorbell, doorbell.offset(), &bytes) }
                .map_err(unmapped)
        };
        let (attached, depth) = (&self.queues[side as usize], self.nic.info().limits.descriptors);
        let post = || attached.queue.post(descriptor, handle, depth as usize, prepare, ring);
        let judged = match post() {
            // The doorbell may have gone with a reset.
            Err(Error::InvalidParameter(_)) => {
                self.nic.flush_lost();
                post()
            }
            posted => posted,
        }?;
        attached.publish(&self.nic, self.id(), judged.into());
        Ok(())
    }

    /// Takes the oldest descriptor if it is done. To poll in a loop, [relax](Nic::relax) as well.
    pub fn take(&self, side: Side) -> Result<Option<Done>, Error> {
        self.nic.check_open()?;
        self.nic.look_for_losses();
        self.queues[side as usize].queue.take()
    }

    pub fn wait(&self, side: Side, timeout: Option<Duration>) -> Result<Done, Error> {
        self.nic.wait(self.queue(side), timeout, || self.take(side))
    }

    /// Whether every descriptor has been taken.
    pub fn is_empty(&self, side: Side) -> bool {
        self.queues[side as usize].queue.is_empty()
    }

    /// What to [arm](Nic::arm).
    pub fn queue(&self, side: Side) -> Queue {
        match side {
            Side::Send => Queue::Send(self.id()),
            Side::Receive => Queue::Receive(self.id()),
        }
    }
}
