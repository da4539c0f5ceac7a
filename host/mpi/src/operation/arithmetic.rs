//! The predefined operations, on one element at a time.

use std::ops::{BitAnd, BitOr, BitXor};
use std::ptr::with_exposed_provenance_mut as pointer;

use crate::datatype::{Number, Scalar};

/// Each under its handle in the standard ABI.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Predefined {
    Sum = 0x21,
    Min = 0x22,
    Max = 0x23,
    Prod = 0x24,
    BAnd = 0x28,
    BOr = 0x29,
    BXor = 0x2a,
    LAnd = 0x30,
    LOr = 0x31,
    LXor = 0x32,
    MinLoc = 0x38,
    MaxLoc = 0x39,
}

use Predefined::*;

/// Combines the elements at two addresses into the second.
type Kernel = unsafe fn(Predefined, usize, usize);

pub(super) trait Real: Copy + PartialOrd {
    fn plus(self, other: Self) -> Self;
    fn minus(self, other: Self) -> Self;
    fn times(self, other: Self) -> Self;
}

macro_rules! real {
    ($($type:ty),*: $add:path, $sub:path, $mul:path) => {$(
        impl Real for $type {
            fn plus(self, other: Self) -> Self {
                $add(self, other)
            }

            fn minus(self, other: Self) -> Self {
                $sub(self, other)
            }

            fn times(self, other: Self) -> Self {
                $mul(self, other)
            }
        }
    )*};
}

real!(i8, i16, i32, i64, u8, u16, u32, u64: Self::wrapping_add, Self::wrapping_sub, Self::wrapping_mul);
real!(f32, f64: std::ops::Add::add, std::ops::Sub::sub, std::ops::Mul::mul);

/// The instance of a generic kernel for a number, after which come any further type arguments.
macro_rules! kernel_for {
    ($number:expr, $kernel:ident $(, $more:ty)?) => {
        Some(match $number {
            Number::Signed(1) => $kernel::<i8 $(, $more)?> as Kernel,
            Number::Signed(2) => $kernel::<i16 $(, $more)?>,
            Number::Signed(4) => $kernel::<i32 $(, $more)?>,
            Number::Signed(8) => $kernel::<i64 $(, $more)?>,
            Number::Unsigned(1) => $kernel::<u8 $(, $more)?>,
            Number::Unsigned(2) => $kernel::<u16 $(, $more)?>,
            Number::Unsigned(4) => $kernel::<u32 $(, $more)?>,
            Number::Unsigned(8) => $kernel::<u64 $(, $more)?>,
            Number::Float => $kernel::<f32 $(, $more)?>,
            Number::Double => $kernel::<f64 $(, $more)?>,
            #[cfg(target_arch = "x86_64")]
            Number::LongDouble => $kernel::<super::long_double::LongDouble $(, $more)?>,
            _ => return None,
        })
    };
}

impl Predefined {
    pub const ALL: [Self; 12] =
        [Sum, Min, Max, Prod, BAnd, BOr, BXor, LAnd, LOr, LXor, MinLoc, MaxLoc];

    pub fn name(self) -> String {
        format!("MPI_{self:?}").to_uppercase()
    }

    /// `None` if it does not apply.
    pub(super) fn kernel(self, scalar: Scalar) -> Option<Kernel> {
        use Number::{Double, Float, Signed, Unsigned};
        match (self, scalar) {
            (Sum | Prod | Min | Max, Scalar::Real(number)) => kernel_for!(number, real),
            (Sum | Prod, Scalar::Complex(number)) => kernel_for!(number, complex),
            (MinLoc | MaxLoc, Scalar::Located(value, Float)) => kernel_for!(value, located, f32),
            (MinLoc | MaxLoc, Scalar::Located(value, Double)) => kernel_for!(value, located, f64),
            (MinLoc | MaxLoc, Scalar::Located(value, _)) => kernel_for!(value, located, i32),
            (BAnd | BOr | BXor, Scalar::Byte) => Some(bits::<u8>),
            (BAnd | BOr | BXor, Scalar::Real(Signed(size) | Unsigned(size)))
            | (LAnd | LOr | LXor, Scalar::Real(Signed(size) | Unsigned(size)))
            | (LAnd | LOr | LXor, Scalar::Logical(Signed(size) | Unsigned(size))) => {
                Some([bits::<u8>, bits::<u16>, bits::<u32>, bits::<u64>][size.ilog2() as usize])
            }
            _ => None,
        }
    }
}

/// # Safety
/// Each address holds a `T`, and the second may be written.
unsafe fn update<T>(left: usize, right: usize, combine: impl FnOnce(T, T) -> T) {
    let (left, right) = (pointer::<T>(left), pointer::<T>(right));
    // SAFETY: the caller's promise.
    unsafe { right.write_unaligned(combine(left.read_unaligned(), right.read_unaligned())) }
}

unsafe fn real<T: Real>(operation: Predefined, left: usize, right: usize) {
    let combine = |a: T, b: T| match operation {
        Sum => a.plus(b),
        Prod => a.times(b),
        Min if a < b => a,
        Max if a > b => a,
        _ => b,
    };
    // SAFETY: as for every kernel, the addresses hold its type.
    unsafe { update(left, right, combine) }
}

unsafe fn complex<T: Real>(operation: Predefined, left: usize, right: usize) {
    let combine = |[a, b]: [T; 2], [c, d]: [T; 2]| match operation {
        Sum => [a.plus(c), b.plus(d)],
        _ => [a.times(c).minus(b.times(d)), a.times(d).plus(b.times(c))],
    };
    // SAFETY: as in `real`.
    unsafe { update(left, right, combine) }
}

unsafe fn bits<T>(operation: Predefined, left: usize, right: usize)
where
    T: Real + From<bool> + BitAnd<Output = T> + BitOr<Output = T> + BitXor<Output = T>,
{
    let holds = |value: T| value != T::from(false);
    let combine = |a: T, b: T| match operation {
        BAnd => a & b,
        BOr => a | b,
        BXor => a ^ b,
        LAnd => T::from(holds(a) && holds(b)),
        LOr => T::from(holds(a) || holds(b)),
        _ => T::from(holds(a) != holds(b)),
    };
    // SAFETY: as in `real`.
    unsafe { update(left, right, combine) }
}

/// Touches only the two fields, since the last element's padding need not be there.
unsafe fn located<T: Real, I: Real>(operation: Predefined, left: usize, right: usize) {
    let offset = size_of::<T>().next_multiple_of(size_of::<I>());
    let fields = |start| (pointer::<T>(start), pointer::<I>(start + offset));
    // SAFETY: as in `real`.
    unsafe {
        let read =
            |(value, index): (*mut T, *mut I)| (value.read_unaligned(), index.read_unaligned());
        let ((a, i), (b, j)) = (read(fields(left)), read(fields(right)));
        let is_better = if operation == MinLoc { a < b } else { a > b };
        if is_better || (a == b && i < j) {
            fields(right).0.write_unaligned(a);
            fields(right).1.write_unaligned(i);
        }
    }
}
