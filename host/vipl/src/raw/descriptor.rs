//! A descriptor in the caller's memory, which the device reads and writes too.

use std::{
    ptr::NonNull,
    slice,
    sync::atomic::{AtomicU32, Ordering},
};

use scivia_spec::{
    descriptor::{self as format, ALIGNMENT, CONTROL_BYTES, Doorbell, Head, Side, status},
    page_table::Handle,
    via::Fault,
};

use super::{Nic, ViAttributes, lock};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Descriptor(NonNull<u8>);

// SAFETY: once it is posted, it is used only under its queue's lock.
unsafe impl Send for Descriptor {}

/// A descriptor that has been taken, and how it ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Done {
    pub descriptor: NonNull<u8>,
    pub status: u32,
    /// Its Length and ImmediateData, which the device writes only for a receive.
    pub length: u32,
    pub immediate: u32,
}

impl Done {
    pub fn failed(&self) -> bool {
        u64::from(self.status) & format::ERRORS != 0
    }
}

impl Descriptor {
    /// # Safety
    /// It must be aligned, and valid for writes for as long as this value is used.
    pub unsafe fn new(start: NonNull<u8>) -> Self {
        Self(start)
    }

    fn address(self) -> u64 {
        self.0.as_ptr().expose_provenance() as u64
    }

    fn field(&self, offset: u64) -> &AtomicU32 {
        // SAFETY: the promise of `new`; each offset is that of a word of the control segment.
        unsafe { AtomicU32::from_ptr(self.0.add(offset as usize).cast().as_ptr()) }
    }

    /// Only while the device does not have the descriptor.
    ///
    /// # Safety
    /// That many bytes must be mapped.
    unsafe fn bytes(&self, count: usize) -> &[u8] {
        // SAFETY: the caller's promise.
        unsafe { slice::from_raw_parts(self.0.as_ptr(), count) }
    }

    fn head(self) -> Head {
        // SAFETY: the promise of `new`.
        Head::decode(unsafe { self.bytes(CONTROL_BYTES as usize) })
            .expect("a whole control segment")
    }

    /// Only while the device does not have the descriptor.
    pub fn is_read(self, side: Side) -> bool {
        self.head().status_operation(side) == format::RDMA_FETCHED
    }

    pub fn is_done(self) -> bool {
        status::DONE.is_set(self.field(format::STATUS).load(Ordering::Acquire).into())
    }

    pub fn done(self) -> Done {
        let [status, length, immediate] = [format::STATUS, format::LENGTH, format::IMMEDIATE_DATA]
            .map(|offset| self.field(offset).load(Ordering::Acquire));
        Done { descriptor: self.0, status, length, immediate }
    }

    pub fn link(self, next: Self, handle: u32) {
        let address = next.address();
        let words = [
            (format::NEXT, address as u32),
            (format::NEXT + 4, (address >> 32) as u32),
            (format::NEXT_HANDLE, handle),
        ];
        for (offset, word) in words {
            self.field(offset).store(word, Ordering::Release);
        }
    }

    /// Completes it as the device would have.
    pub fn fail(self, side: Side, fault: Fault) {
        if side == Side::Receive {
            self.field(format::LENGTH).store(0, Ordering::Relaxed);
        }
        let word = format::status_after(self.head().status_operation(side), fault);
        self.field(format::STATUS).store(word, Ordering::Release);
    }

    /// Clears what a former use has left in it, and makes its doorbell. Also tells whether the
    /// device will be allowed to write its Status. Unless it `may_inline`, the device fetches the data.
    pub fn prepare(
        self,
        side: Side,
        handle: u32,
        vi: ViAttributes,
        nic: &Nic,
        may_inline: bool,
    ) -> (Doorbell, bool) {
        self.field(format::STATUS).store(0, Ordering::Relaxed);
        self.field(format::RESERVED).store(0, Ordering::Relaxed);
        let (address, size) = (self.address(), self.head().bytes());
        let own = |bytes| lock(&nic.regions).find(vi.tag, handle, address, bytes as u64);
        let reachable = own(CONTROL_BYTES as usize).is_some_and(|memory| memory.writable);
        if !reachable || own(size).is_none() {
            return (Doorbell::plain(side, address, Handle(handle)), reachable);
        }

        // SAFETY: it is registered to its end, and so mapped.
        let work = format::Descriptor::decode(side, unsafe { self.bytes(size) });
        let length: u64 =
            work.iter().flat_map(|work| &work.segments).map(|s| u64::from(s.length)).sum();
        if side == Side::Send && length > vi.service.max_transfer.into() {
            self.field(format::RESERVED).store(format::TOO_LONG, Ordering::Relaxed);
        }

        // The device cannot check data that come with the doorbell, so they are checked here.
        let read = |from, to: &mut [u8]| may_inline && nic.read(vi.tag, from, to);
        // SAFETY: as above.
        let start = unsafe { self.bytes(size.min(ALIGNMENT as usize)) };
        (Doorbell::new(side, address, Handle(handle), start, read), true)
    }
}
