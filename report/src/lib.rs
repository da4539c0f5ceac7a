//! Tables, plots and an HTML page from simulations.
//!
//! A [`Point`] is one run, and a [`Study`] any number of them. Nothing here simulates or writes.

mod chart;
mod columns;
mod comparison;
mod csv;
mod numbers;
mod page;
mod phases;
mod plots;
mod point;
mod scaling;
mod sharing;
mod study;
mod timeline;

pub use comparison::Comparison;
pub use point::{Measured, Point};
pub use scaling::Scaling;
pub use sharing::Sharing;
pub use study::Study;
