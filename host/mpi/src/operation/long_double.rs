//! C's `long double` on x86-64, which Rust lacks: the 80 bits of the x87, in 16 bytes.

use std::arch::asm;
use std::cmp::Ordering;

use super::arithmetic::Real;

#[derive(Clone, Copy)]
#[repr(C)]
pub struct LongDouble([u8; 16]);

/// Runs instructions with `$a` in `st(1)` and `$b` in `st(0)`. They must pop both.
macro_rules! x87 {
    ($a:expr, $b:expr, $($instruction:literal),+; $($operands:tt)*) => {
        // SAFETY: it touches only its operands, and leaves the x87's stack empty.
        unsafe {
            asm!(
                "fld tbyte ptr [{a}]",
                "fld tbyte ptr [{b}]",
                $($instruction,)+
                a = in(reg) $a.0.as_ptr(),
                b = in(reg) $b.0.as_ptr(),
                $($operands)*,
                out("st(0)") _, out("st(1)") _, out("st(2)") _, out("st(3)") _,
                out("st(4)") _, out("st(5)") _, out("st(6)") _, out("st(7)") _,
                options(nostack),
            )
        }
    };
}

macro_rules! binary {
    ($name:ident, $instruction:literal) => {
        fn $name(self, other: Self) -> Self {
            let mut result = Self([0; 16]);
            let to = result.0.as_mut_ptr();
            x87!(self, other, $instruction, "fstp tbyte ptr [{to}]"; to = in(reg) to);
            result
        }
    };
}

impl Real for LongDouble {
    binary!(plus, "faddp st(1), st");
    binary!(minus, "fsubp st(1), st");
    binary!(times, "fmulp st(1), st");
}

impl PartialOrd for LongDouble {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        let (unordered, below, above): (u8, u8, u8);
        x87!(other, self, "fucomip st, st(1)", "fstp st(0)", "setp {p}", "setb {l}", "seta {g}";
            p = out(reg_byte) unordered, l = out(reg_byte) below, g = out(reg_byte) above);
        (unordered == 0).then(|| above.cmp(&below))
    }
}

impl PartialEq for LongDouble {
    fn eq(&self, other: &Self) -> bool {
        self.partial_cmp(other) == Some(Ordering::Equal)
    }
}
