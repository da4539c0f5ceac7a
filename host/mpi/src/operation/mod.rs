//! The operations of reductions.

mod arithmetic;
#[cfg(target_arch = "x86_64")]
mod long_double;

use std::ffi::c_int;

use crate::datatype::Buffer;
use crate::error::{Class, Result};
pub use arithmetic::Predefined;

/// `MPI_User_function`.
pub type UserFunction = unsafe extern "C" fn(usize, usize, *mut c_int, *mut usize);

#[derive(Clone, Copy, Debug)]
pub enum Operation {
    Predefined(Predefined),
    User(UserFunction),
}

/// An operation, and the type that it is to combine.
pub struct Combiner(Box<Combine>);

/// Leaves its result in the second buffer.
type Combine = dyn Fn(&Buffer, &Buffer);

impl Operation {
    /// `handle` is what a user's function is told of the buffer's type.
    ///
    /// # Safety
    /// A user's function must be sound for elements of that type.
    pub unsafe fn for_elements_of(self, buffer: &Buffer, handle: usize) -> Result<Combiner> {
        let extent = buffer.datatype().extent() as usize;
        Ok(Combiner(match self {
            Self::User(function) => Box::new(move |left, right| {
                let (mut count, mut handle) = (right.count() as c_int, handle);
                // SAFETY: the caller's promise.
                unsafe { function(left.origin(), right.origin(), &mut count, &mut handle) }
            }),
            Self::Predefined(operation) => {
                let unsuited = || {
                    Class::OP
                        .because(format!("{} does not apply to that datatype", operation.name()))
                };
                let kernel = buffer.datatype().scalar.and_then(|scalar| operation.kernel(scalar));
                let kernel = kernel.ok_or_else(unsuited)?;
                Box::new(move |left, right| {
                    for offset in (0..right.count()).map(|index| index * extent) {
                        // SAFETY: both buffers hold so many elements of the kernel's type.
                        unsafe {
                            kernel(operation, left.origin() + offset, right.origin() + offset)
                        }
                    }
                })
            }
        }))
    }
}

impl Combiner {
    /// Leaves the result in `right`. The lower ranks' part is `left`.
    pub fn combine(&self, left: &Buffer, right: &Buffer) {
        assert_eq!(left.count(), right.count());
        if right.count() > 0 {
            self.0(left, right);
        }
    }
}
