//! A VI to one peer, with its registered buffers and its credits.
//!
//! A packet that finds no receive would break the VI, so each needs a credit, which says that the
//! peer has posted one. Credits return on any packet. When half are owed and nothing else goes, a
//! packet carries them alone. It needs no credit: at most two such can be on their way, since the
//! peer must read one before it can spend what it brings, and two spare receives wait for them.

use std::cell::UnsafeCell;
use std::collections::VecDeque;
use std::ops::Range;
use std::ptr::NonNull;

use scivia_spec::descriptor::{ALIGNMENT, Descriptor, Operation, Segment};
use scivia_spec::page_table::Handle;
use scivia_vipl::raw::{MemoryAttributes, Vi, ViAttributes};
use scivia_vipl::{Reliability, Service, Side};

use super::packet::{HEADER_BYTES, Packet};
use super::port::{Port, Refused};
use crate::datatype::Buffer;

const SLOT_BYTES: usize = 2048;
const PACKET_BYTES: usize = SLOT_BYTES - ALIGNMENT as usize;
/// The data in one packet.
pub const PAYLOAD: usize = PACKET_BYTES - HEADER_BYTES;
const SPARE_RECEIVES: usize = 2;

/// A packet shares its page with its descriptor, and so its entry in the card's TLB.
#[repr(C, align(2048))]
struct Slot {
    packet: UnsafeCell<[u8; PACKET_BYTES]>,
    descriptor: UnsafeCell<[u8; ALIGNMENT as usize]>,
}

/// `T` is what a send's completion brings back.
pub struct Connection<T> {
    pub vi: Vi,
    /// Never freed, since a card that has failed may still write them.
    slots: &'static [Slot],
    handle: Handle,
    free: Vec<usize>,
    sending: VecDeque<(usize, Option<T>)>,
    receiving: VecDeque<usize>,
    /// The receive that was taken last. Its doorbell would delay an answer, and so follows it.
    used: Option<usize>,
    window: usize,
    credits: usize,
    owed: usize,
    pub is_open: bool,
}

pub enum Received {
    Packet(Packet, Vec<u8>),
    /// The VI has broken.
    Break,
}

/// A send and a receive for each credit.
pub const fn descriptors(window: usize) -> usize {
    2 * window + SPARE_RECEIVES
}

impl<T> Connection<T> {
    /// An idle VI with its receives posted. It starts with no credit, and owes all.
    pub fn new(port: &mut Port, window: usize) -> Refused<Self> {
        let count = descriptors(window);
        port.claim(count)?;
        let service = Service::new(Reliability::Delivery, port.nic.info().limits.transfer);
        let attributes =
            ViAttributes::new(port.tag, service.with_rdma_write(true).with_rdma_read(true));
        let queue = || Some(port.completions.clone());
        let vi = Vi::create(&port.nic, attributes, queue(), queue())?;

        // SAFETY: any bytes are a slot.
        let slots = &*Box::leak(unsafe { Box::<[Slot]>::new_zeroed_slice(count).assume_init() });
        let (start, bytes) = (slots.as_ptr().expose_provenance() as u64, size_of_val(slots) as u64);
        // SAFETY: it gives peers no rights.
        let region = unsafe { port.nic.register(start, bytes, MemoryAttributes::new(port.tag)) }?;
        let mut connection = Self {
            vi,
            slots,
            handle: Handle(region.handle),
            free: (0..window).collect(),
            sending: VecDeque::new(),
            receiving: VecDeque::new(),
            used: None,
            window,
            credits: 0,
            owed: window,
            is_open: false,
        };
        (window..count).try_for_each(|slot| connection.post_receive(slot))?;
        Ok(connection)
    }

    pub fn has_slot(&self) -> bool {
        self.is_open && !self.free.is_empty()
    }

    pub fn is_sending(&self) -> bool {
        !self.sending.is_empty()
    }

    pub fn has_credit(&self) -> bool {
        self.credits > 0
    }

    pub fn owes_credits(&self) -> bool {
        self.owed >= self.window.div_ceil(2)
    }

    /// Needs a slot, and a credit unless it is a [`Packet::Credit`].
    pub fn send(
        &mut self,
        packet: Packet,
        data: Option<(&Buffer, Range<usize>)>,
        then: Option<T>,
    ) -> Refused {
        self.credits -= usize::from(packet != Packet::Credit);
        let (slot, head) = (self.take_slot(then), packet.encode(std::mem::take(&mut self.owed)));
        let length = head.len() + data.as_ref().map_or(0, |(_, bytes)| bytes.len());
        // SAFETY: the slot was free, so the card does not have it.
        let room = unsafe { &mut *self.slots[slot].packet.get() };
        room[..head.len()].copy_from_slice(&head);
        if let Some((buffer, bytes)) = data {
            buffer.read(bytes.start, &mut room[head.len()..length]);
        }
        // SAFETY: it names only the slot.
        unsafe { self.post(Side::Send, slot, Operation::Message, self.segment(slot, length)) }?;
        self.replenish()
    }

    /// Needs a slot.
    ///
    /// # Safety
    /// The local memory must bear the operation until `then` comes back.
    pub unsafe fn transfer(&mut self, operation: Operation, local: Segment, then: T) -> Refused {
        let slot = self.take_slot(Some(then));
        // SAFETY: the caller's promise.
        unsafe { self.post(Side::Send, slot, operation, local) }
    }

    /// Takes the oldest send, which is done. Tells whether it has left.
    pub fn sent(&mut self) -> Refused<(Option<T>, bool)> {
        let done = self.vi.take(Side::Send)?.ok_or(scivia_vipl::Error::NotDone)?;
        let (slot, then) = self.sending.pop_front().expect("a descriptor was posted");
        self.free.push(slot);
        Ok((then, !done.failed()))
    }

    /// Takes the oldest receive, if it is done.
    pub fn receive(&mut self) -> Refused<Option<Received>> {
        let Some(done) = self.vi.take(Side::Receive)? else { return Ok(None) };
        let slot = self.receiving.pop_front().expect("a descriptor was posted");
        // SAFETY: the card has given the slot back.
        let bytes = unsafe { &*self.slots[slot].packet.get() };
        let decoded = Packet::decode(&bytes[..done.length as usize]).filter(|_| !done.failed());
        let Some((packet, credits, data)) = decoded else { return Ok(Some(Received::Break)) };
        let data = data.to_vec();
        (self.is_open, self.credits) = (true, self.credits + credits);
        if packet == Packet::Credit {
            self.post_receive(slot)?;
        } else {
            self.replenish()?;
            self.used = Some(slot);
        }
        Ok(Some(Received::Packet(packet, data)))
    }

    fn replenish(&mut self) -> Refused {
        let Some(slot) = self.used.take() else { return Ok(()) };
        self.owed += 1;
        self.post_receive(slot)
    }

    /// The one used last, whose page the card's TLB is likeliest to hold.
    fn take_slot(&mut self, then: Option<T>) -> usize {
        let slot = self.free.pop().expect("the caller has looked for a slot");
        self.sending.push_back((slot, then));
        slot
    }

    fn post_receive(&mut self, slot: usize) -> Refused {
        self.receiving.push_back(slot);
        // SAFETY: it names only the slot.
        unsafe {
            self.post(Side::Receive, slot, Operation::Message, self.segment(slot, PACKET_BYTES))
        }
    }

    fn segment(&self, slot: usize, length: usize) -> Segment {
        let address = self.slots[slot].packet.get().expose_provenance() as u64;
        Segment { address, handle: self.handle, length: length as u32 }
    }

    /// # Safety
    /// The card must not have the slot, and the segment must bear the operation.
    unsafe fn post(&self, side: Side, slot: usize, operation: Operation, data: Segment) -> Refused {
        let bytes = Descriptor::new(operation, &[data]).encode().expect("one segment");
        let descriptor = NonNull::from(&self.slots[slot].descriptor).cast::<u8>();
        // SAFETY: the caller's promise. A descriptor of one segment fills at most its 64 bytes.
        unsafe {
            descriptor.as_ptr().copy_from(bytes.as_ptr(), bytes.len());
            self.vi.post(side, descriptor, self.handle.0)
        }
    }
}
