//! The programs that come with the analysis.

use super::{Problem, Work};

named! {
    pub enum Kernel("kernel") {
        /// A step of a five-point stencil on an n by n grid.
        Halo = "halo",
        /// A dot product of two vectors of n.
        AllReduce = "allreduce",
        /// A Fourier transform of n points, with its one transposition.
        AllToAll = "alltoall",
    }
}

impl Kernel {
    /// An MPI program that takes a kernel's name and a size, and prints the overhead.
    pub const SOURCE: &str = include_str!("kernels.c");

    /// With its usual sizes.
    pub fn problem(self, cost: f64) -> Problem {
        let (factor, power, size, largest) = match self {
            Self::Halo => (5.0, 2.0, 128, 1 << 13),
            Self::AllReduce => (2.0, 1.0, 1 << 14, 1 << 40),
            Self::AllToAll => (5.0, 1.0, 1 << 8, 1 << 14),
        };
        Problem {
            work: Work { factor, power, has_log: self == Self::AllToAll },
            size,
            largest,
            cost,
        }
    }
}
