//! The predefined datatypes, under their handles in the standard ABI.

use std::ffi::c_long;
use std::rc::Rc;

use super::{Bound, Datatype};

pub const BYTE: usize = 0x247;

/// How a number is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Number {
    /// With so many bytes.
    Signed(usize),
    Unsigned(usize),
    Float,
    Double,
    LongDouble,
}

impl Number {
    pub fn size(self) -> usize {
        match self {
            Self::Signed(size) | Self::Unsigned(size) => size,
            Self::Float => 4,
            Self::Double => 8,
            Self::LongDouble => 16,
        }
    }
}

/// The standard's groups of types, by the operations that apply to them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    Real(Number),
    Complex(Number),
    Logical(Number),
    Byte,
    /// A value, and then its index.
    Located(Number, Number),
}

use Number::*;
use Scalar::*;

const INT: Number = Signed(4);
const LONG: Number = Signed(size_of::<c_long>());
/// C leaves its sign to the processor.
const CHAR: Number = if std::ffi::c_char::MIN == 0 { Unsigned(1) } else { Signed(1) };

const SCALARS: &[(&str, usize, Scalar)] = &[
    ("MPI_AINT", 0x201, Real(Signed(8))),
    ("MPI_COUNT", 0x202, Real(Signed(8))),
    ("MPI_OFFSET", 0x203, Real(Signed(8))),
    ("MPI_SHORT", 0x208, Real(Signed(2))),
    ("MPI_INT", 0x209, Real(INT)),
    ("MPI_LONG", 0x20a, Real(LONG)),
    ("MPI_LONG_LONG", 0x20b, Real(Signed(8))),
    ("MPI_UNSIGNED_SHORT", 0x20c, Real(Unsigned(2))),
    ("MPI_UNSIGNED", 0x20d, Real(Unsigned(4))),
    ("MPI_UNSIGNED_LONG", 0x20e, Real(Unsigned(8))),
    ("MPI_UNSIGNED_LONG_LONG", 0x20f, Real(Unsigned(8))),
    ("MPI_FLOAT", 0x210, Real(Float)),
    ("MPI_C_FLOAT_COMPLEX", 0x212, Complex(Float)),
    ("MPI_CXX_FLOAT_COMPLEX", 0x213, Complex(Float)),
    ("MPI_DOUBLE", 0x214, Real(Double)),
    ("MPI_C_DOUBLE_COMPLEX", 0x216, Complex(Double)),
    ("MPI_CXX_DOUBLE_COMPLEX", 0x217, Complex(Double)),
    ("MPI_LOGICAL", 0x218, Logical(INT)),
    ("MPI_INTEGER", 0x219, Real(INT)),
    ("MPI_REAL", 0x21a, Real(Float)),
    ("MPI_COMPLEX", 0x21b, Complex(Float)),
    ("MPI_DOUBLE_PRECISION", 0x21c, Real(Double)),
    ("MPI_DOUBLE_COMPLEX", 0x21d, Complex(Double)),
    ("MPI_CHARACTER", 0x21e, Real(CHAR)),
    ("MPI_LONG_DOUBLE", 0x220, Real(LongDouble)),
    ("MPI_C_LONG_DOUBLE_COMPLEX", 0x224, Complex(LongDouble)),
    ("MPI_CXX_LONG_DOUBLE_COMPLEX", 0x225, Complex(LongDouble)),
    ("MPI_FLOAT_INT", 0x228, Located(Float, INT)),
    ("MPI_DOUBLE_INT", 0x229, Located(Double, INT)),
    ("MPI_LONG_INT", 0x22a, Located(LONG, INT)),
    ("MPI_2INT", 0x22b, Located(INT, INT)),
    ("MPI_SHORT_INT", 0x22c, Located(Signed(2), INT)),
    ("MPI_LONG_DOUBLE_INT", 0x22d, Located(LongDouble, INT)),
    ("MPI_2REAL", 0x230, Located(Float, Float)),
    ("MPI_2DOUBLE_PRECISION", 0x231, Located(Double, Double)),
    ("MPI_2INTEGER", 0x232, Located(INT, INT)),
    ("MPI_C_BOOL", 0x238, Logical(Unsigned(1))),
    ("MPI_CXX_BOOL", 0x239, Logical(Unsigned(1))),
    ("MPI_INT8_T", 0x240, Real(Signed(1))),
    ("MPI_UINT8_T", 0x241, Real(Unsigned(1))),
    ("MPI_CHAR", 0x243, Real(CHAR)),
    ("MPI_SIGNED_CHAR", 0x244, Real(Signed(1))),
    ("MPI_UNSIGNED_CHAR", 0x245, Real(Unsigned(1))),
    ("MPI_BYTE", BYTE, Byte),
    ("MPI_INT16_T", 0x248, Real(Signed(2))),
    ("MPI_UINT16_T", 0x249, Real(Unsigned(2))),
    ("MPI_INT32_T", 0x250, Real(Signed(4))),
    ("MPI_UINT32_T", 0x251, Real(Unsigned(4))),
    ("MPI_INT64_T", 0x258, Real(Signed(8))),
    ("MPI_UINT64_T", 0x259, Real(Unsigned(8))),
];

impl Datatype {
    fn of(scalar: Scalar) -> Self {
        let basic =
            |number: Number, parts| Self::basic(parts * number.size(), number.size(), Some(scalar));
        match scalar {
            Real(number) | Logical(number) => basic(number, 1),
            Complex(number) => basic(number, 2),
            Byte => basic(Unsigned(1), 1),
            Located(value, index) => {
                let offset = value.size().next_multiple_of(index.size()) as isize;
                let [value, index] = [value, index].map(|number| Rc::new(basic(number, 1)));
                let pair =
                    Self::blocks([(0, 1, &value), (offset, 1, &index)]).expect("it is small");
                Self { scalar: Some(scalar), ..pair.padded() }
            }
        }
    }

    pub(super) fn byte() -> Rc<Self> {
        Rc::new(Self::of(Byte))
    }
}

/// Each with its name and handle.
pub fn predefined() -> impl Iterator<Item = (&'static str, usize, Datatype)> {
    let marker = Bound { at: 0, is_sticky: true };
    let others = [
        ("MPI_PACKED", 0x207, Datatype::basic(1, 1, None)),
        ("MPI_WCHAR", 0x23c, Datatype::basic(4, 4, None)),
        // The ABI has no markers, so their handles lie beyond its range.
        ("MPI_LB", 0x1000, Datatype { lower: marker, ..Datatype::default() }),
        ("MPI_UB", 0x1001, Datatype { upper: marker, ..Datatype::default() }),
    ];
    let scalars =
        SCALARS.iter().map(|&(name, handle, scalar)| (name, handle, Datatype::of(scalar)));
    scalars.chain(others).inspect(|(.., datatype)| datatype.is_committed.set(true))
}
