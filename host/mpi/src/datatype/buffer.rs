//! Elements of a datatype in memory, read and written as one run of packed bytes.

use std::cell::Cell;
use std::ops::Range;
use std::ptr;
use std::rc::Rc;

use super::{Datatype, Run, too_large};
use crate::error::{Class, Result};

/// Aligned for any basic type.
type Chunk = u128;

#[derive(Clone, Debug)]
pub struct Buffer {
    /// An address and no pointer, since `MPI_BOTTOM` is null.
    origin: usize,
    count: usize,
    datatype: Rc<Datatype>,
    /// The memory, if it is the library's own.
    _storage: Option<Rc<Vec<Cell<Chunk>>>>,
}

impl Buffer {
    /// # Safety
    /// The elements must bear each read or write that is made through it or a copy of it.
    pub unsafe fn new(origin: usize, count: usize, datatype: Rc<Datatype>) -> Result<Self> {
        Datatype::blocks([(0, count, &datatype)])?;
        Ok(Self { origin, count, datatype, _storage: None })
    }

    /// Zeroed memory of the library's own.
    pub fn allocate(count: usize, datatype: &Rc<Datatype>) -> Result<Self> {
        // An operation may assign whole structs, padding and all.
        let whole = Datatype::blocks([(0, count, datatype)])?;
        let start = whole.span.start.min(whole.lower.at) & -(size_of::<Chunk>() as isize);
        let bytes = whole.span.end.max(whole.upper.at).abs_diff(start);
        let (mut storage, chunks) = (Vec::new(), bytes.div_ceil(size_of::<Chunk>()));
        let exhausted = |_| Class::NO_MEM.because(format!("cannot allocate {bytes} bytes"));
        storage.try_reserve_exact(chunks).map_err(exhausted)?;
        storage.resize(chunks, Cell::new(0));
        let origin = storage.as_ptr().expose_provenance().wrapping_sub(start as usize);
        Ok(Self { origin, count, datatype: datatype.clone(), _storage: Some(storage.into()) })
    }

    pub fn of_bytes(length: usize) -> Result<Self> {
        Self::allocate(length, &Datatype::byte())
    }

    pub fn holding(bytes: &[u8]) -> Result<Self> {
        Self::of_bytes(bytes.len()).inspect(|buffer| buffer.write(0, bytes))
    }

    /// A copy of its data, as bytes.
    pub fn packed(&self) -> Result<Self> {
        Self::of_bytes(self.len()).and_then(|copy| copy.fill_from(self).map(|()| copy))
    }

    /// Room for the same elements.
    pub fn twin(&self) -> Result<Self> {
        Self::allocate(self.count, &self.datatype)
    }

    /// # Panics
    /// Unless it has those elements.
    pub fn part(&self, elements: Range<usize>) -> Self {
        assert!(elements.end <= self.count);
        let origin =
            self.origin.wrapping_add_signed(elements.start as isize * self.datatype.extent());
        Self { origin, count: elements.len(), ..self.clone() }
    }

    /// So many elements, from `first` extents after its start.
    ///
    /// # Safety
    /// As for [`new`](Self::new).
    pub unsafe fn displaced(&self, first: isize, count: usize) -> Result<Self> {
        let offset = first.checked_mul(self.datatype.extent()).ok_or_else(too_large)?;
        // SAFETY: the caller's promise.
        unsafe { Self::new(self.origin.wrapping_add_signed(offset), count, self.datatype.clone()) }
    }

    pub fn origin(&self) -> usize {
        self.origin
    }

    pub fn count(&self) -> usize {
        self.count
    }

    pub fn datatype(&self) -> &Rc<Datatype> {
        &self.datatype
    }

    /// The bytes of its data.
    pub fn len(&self) -> usize {
        self.count * self.datatype.size
    }

    /// Where its data start, if they are one piece of memory.
    pub fn dense_start(&self) -> Option<usize> {
        self.run().is_dense().then(|| self.first_byte())
    }

    /// The lowest address of its first element's data.
    pub fn first_byte(&self) -> usize {
        self.origin.wrapping_add_signed(self.datatype.span.start)
    }

    fn run(&self) -> Run {
        Run::new(0, self.count, self.datatype.extent(), &self.datatype)
    }

    /// Gives each piece's memory, and its place among the `length` bytes from `start`.
    fn pieces(&self, start: usize, length: usize, mut each: impl FnMut(*mut u8, Range<usize>)) {
        assert!(start + length <= self.len());
        let mut done = 0;
        if length > 0 {
            self.run().visit(self.origin as isize, start..start + length, &mut |address, bytes| {
                each(ptr::with_exposed_provenance_mut(address as usize), done..done + bytes);
                done += bytes;
            });
        }
    }

    pub fn read(&self, start: usize, bytes: &mut [u8]) {
        self.pieces(start, bytes.len(), |memory, piece| {
            // SAFETY: the promise of `new`, or its own storage.
            unsafe { memory.copy_to(bytes[piece.clone()].as_mut_ptr(), piece.len()) }
        });
    }

    pub fn write(&self, start: usize, bytes: &[u8]) {
        self.pieces(start, bytes.len(), |memory, piece| {
            // SAFETY: as in `read`.
            unsafe { memory.copy_from(bytes[piece.clone()].as_ptr(), piece.len()) }
        });
    }

    pub fn to_vec(&self) -> Vec<u8> {
        let mut bytes = vec![0; self.len()];
        self.read(0, &mut bytes);
        bytes
    }

    /// Takes another's data, as a message would bring them.
    pub fn fill_from(&self, other: &Self) -> Result {
        let (mut staging, length) = ([0; 4096], other.len().min(self.len()));
        for start in (0..length).step_by(staging.len()) {
            let part = (length - start).min(staging.len());
            other.read(start, &mut staging[..part]);
            self.write(start, &staging[..part]);
        }
        self.check_room(other.len())
    }

    pub fn check_room(&self, length: usize) -> Result {
        let why = || format!("{length} bytes came for a buffer of {}", self.len());
        Class::TRUNCATE.unless(length <= self.len(), why)
    }
}
