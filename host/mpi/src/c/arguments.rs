//! C's arguments, checked.

use std::ffi::{c_char, c_int};
use std::ops::Deref;
use std::ptr::NonNull;
use std::rc::Rc;

use super::library::Library;
use super::objects::{Comm, Handle};
use crate::communicator::Group;
use crate::datatype::{Buffer, Datatype};
use crate::error::{Class, Result};

pub type Address = usize;

const IN_PLACE: Address = 1;
/// No data lie below this, so a buffer that starts there was a null pointer.
const LOWEST_ADDRESS: Address = 4096;

pub trait Argument: Sized {
    /// What C passes.
    type Raw: Copy;

    fn take(raw: Self::Raw, mpi: &Library) -> Result<Self>;

    fn communicator(_: Self::Raw) -> Option<Handle> {
        None
    }
}

/// Says which argument a null pointer or the like was.
pub fn named<T>(name: &str, taken: Result<T>) -> Result<T> {
    taken.map_err(|error| match error.class {
        Class::ARG | Class::COUNT => error.class.because(format!("`{name}` {}", error.why)),
        _ => error,
    })
}

macro_rules! arguments {
    ($($type:ty, |$raw:ident: $raw_type:ty, $mpi:pat_param| $take:expr;)*) => {$(
        impl Argument for $type {
            type Raw = $raw_type;

            fn take($raw: $raw_type, $mpi: &Library) -> Result<Self> {
                $take
            }
        }
    )*};
}

arguments! {
    c_int, |raw: c_int, _| Ok(raw);
    isize, |raw: isize, _| Ok(raw);
    usize, |raw: usize, _| Ok(raw);
    bool, |raw: c_int, _| Ok(raw != 0);
    Count, |raw: c_int, _| Count::new(raw);
    Rc<Group>, |raw: Handle, mpi| mpi.groups.get(raw);
    Rc<Datatype>, |raw: Handle, mpi| mpi.datatypes.get(raw);
}

#[derive(Clone, Copy)]
pub struct Count(pub usize);

impl Count {
    pub fn new(count: c_int) -> Result<Self> {
        count.try_into().map(Self).map_err(|_| Class::COUNT.because(format!("is {count}")))
    }
}

impl Argument for Rc<Comm> {
    type Raw = Handle;

    fn take(raw: Handle, mpi: &Library) -> Result<Self> {
        mpi.comms.get(raw)
    }

    fn communicator(raw: Handle) -> Option<Handle> {
        Some(raw)
    }
}

/// A communicator with no remote group.
pub struct Intra(Rc<Comm>);

impl Argument for Intra {
    type Raw = Handle;

    fn take(raw: Handle, mpi: &Library) -> Result<Self> {
        let comm = mpi.comms.get(raw)?;
        Class::COMM.unless(comm.remote.is_none(), || {
            "MPI-1 does not allow an intercommunicator here".into()
        })?;
        Ok(Self(comm))
    }

    fn communicator(raw: Handle) -> Option<Handle> {
        Some(raw)
    }
}

impl Deref for Intra {
    type Target = Comm;

    fn deref(&self) -> &Comm {
        &self.0
    }
}

/// A pointer to one value.
#[derive(Clone, Copy)]
pub struct Out<T>(NonNull<T>);

impl<T: Copy> Out<T> {
    pub fn new(pointer: *mut T) -> Result<Self> {
        NonNull::new(pointer).map(Self).ok_or_else(|| Class::ARG.because("is a null pointer"))
    }

    pub fn get(self) -> T {
        // SAFETY: the program's promise.
        unsafe { self.0.read() }
    }

    /// It cannot fail, but most functions end with it.
    pub fn set(self, value: T) -> Result {
        // SAFETY: the program's promise.
        unsafe { self.0.write(value) };
        Ok(())
    }
}

impl<T: Copy> Argument for Out<T> {
    type Raw = *mut T;

    fn take(raw: *mut T, _: &Library) -> Result<Self> {
        Self::new(raw)
    }
}

/// A pointer to values, which may be null if none is needed.
#[derive(Clone, Copy)]
pub struct Array<T>(pub *mut T);

impl<T: Copy> Array<T> {
    pub fn at(self, index: usize) -> Result<Out<T>> {
        Class::ARG.unless(!self.0.is_null(), || "an array is a null pointer".into())?;
        Out::new(self.0.wrapping_add(index))
    }

    pub fn read(self, count: usize) -> Result<Vec<T>> {
        (0..count).map(|index| self.at(index).map(Out::get)).collect()
    }

    pub fn write(self, values: impl IntoIterator<Item = T>) -> Result {
        values.into_iter().enumerate().try_for_each(|(index, value)| self.at(index)?.set(value))
    }
}

impl Array<c_int> {
    pub fn counts(self, count: usize) -> Result<Vec<usize>> {
        let each = self.read(count)?.into_iter();
        each.map(|count| named("an array's count", Count::new(count)).map(|it| it.0)).collect()
    }
}

impl Array<c_char> {
    pub fn write_text(self, text: &str, length: Out<c_int>) -> Result {
        self.write(text.bytes().chain([0]).map(|byte| byte as c_char))?;
        length.set(text.len() as c_int)
    }

    pub fn text(self) -> Result<String> {
        // SAFETY: the program passes a string.
        Ok(unsafe { std::ffi::CStr::from_ptr(self.at(0)?.0.as_ptr()) }.to_string_lossy().into())
    }
}

impl<T: Copy> Argument for Array<T> {
    type Raw = *mut T;

    fn take(raw: *mut T, _: &Library) -> Result<Self> {
        Ok(Self(raw))
    }
}

impl Library {
    pub fn buffer(&self, address: Address, count: c_int, datatype: Handle) -> Result<Buffer> {
        let misplaced = || Class::BUFFER.because("MPI_IN_PLACE is not allowed here");
        self.buffer_or_in_place(address, count, datatype)?.ok_or_else(misplaced)
    }

    pub fn buffer_or_in_place(
        &self,
        address: Address,
        count: c_int,
        datatype: Handle,
    ) -> Result<Option<Buffer>> {
        if address == IN_PLACE {
            return Ok(None);
        }
        let (Count(count), datatype) =
            (named("count", Count::new(count))?, self.datatypes.get(datatype)?);
        Class::TYPE
            .unless(datatype.is_committed.get(), || "the datatype is not committed".into())?;
        // SAFETY: the program lends the buffer until its call or request has ended.
        check_not_null(unsafe { Buffer::new(address, count, datatype) }?).map(Some)
    }
}

pub fn check_apart(from: &Buffer, into: &Buffer) -> Result {
    let is_aliased = from.len().min(into.len()) > 0 && from.first_byte() == into.first_byte();
    Class::BUFFER.unless(!is_aliased, || "both buffers are the same; use MPI_IN_PLACE".into())
}

pub fn check_not_null(buffer: Buffer) -> Result<Buffer> {
    let is_null = buffer.len() > 0 && buffer.first_byte() < LOWEST_ADDRESS;
    Class::BUFFER.unless(!is_null, || "the buffer is a null pointer".into()).map(|()| buffer)
}
