//! `MPI_Status`, and the functions that read one.

use super::prelude::*;
use crate::datatype::Datatype;
use crate::request::Status;

#[derive(Clone, Copy)]
#[repr(C)]
pub struct CStatus {
    source: c_int,
    tag: c_int,
    error: c_int,
    is_cancelled: c_int,
    bytes: [u8; 8],
    _unused: [c_int; 2],
}

impl CStatus {
    fn bytes(self) -> usize {
        usize::from_ne_bytes(self.bytes)
    }
}

/// Null is `MPI_STATUS_IGNORE` and `MPI_STATUSES_IGNORE`.
pub type Statuses = Array<CStatus>;

impl Statuses {
    /// Leaves `MPI_ERROR` alone unless it is given.
    pub fn report(self, index: usize, status: Status, error: Option<c_int>) {
        if !self.0.is_null() {
            // SAFETY: the program's promise. No field is read, since none need be initialised.
            unsafe {
                let to = self.0.add(index);
                ((*to).source, (*to).tag) = (status.source, status.tag);
                ((*to).is_cancelled, (*to).bytes) =
                    (status.is_cancelled.into(), status.bytes.to_ne_bytes());
                error.inspect(|&error| (*to).error = error);
            }
        }
    }

    pub fn conclude(self, (status, result): (Status, Result)) -> Result {
        self.report(0, status, None);
        result
    }
}

pub fn int_or_undefined(count: Option<usize>) -> c_int {
    count.and_then(|count| count.try_into().ok()).unwrap_or(UNDEFINED)
}

export!(
    fn Get_count(
        mpi: &Library,
        status: Out<CStatus>,
        datatype: Rc<Datatype>,
        count: Out<c_int>,
    ) -> Result {
        let (bytes, size) = (status.get().bytes(), datatype.size);
        count.set(int_or_undefined(bytes.is_multiple_of(size).then(|| bytes / size.max(1))))
    }

    fn Get_elements(
        mpi: &Library,
        status: Out<CStatus>,
        datatype: Rc<Datatype>,
        count: Out<c_int>,
    ) -> Result {
        count.set(int_or_undefined(datatype.values_in(status.get().bytes())))
    }

    fn Test_cancelled(mpi: &Library, status: Out<CStatus>, flag: Out<c_int>) -> Result {
        flag.set(status.get().is_cancelled)
    }
);
