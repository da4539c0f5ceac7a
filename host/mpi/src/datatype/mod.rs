//! Datatypes: where the bytes of an element lie.
//!
//! A type is a tree as large as the calls that made it, however many pieces it describes.

mod basic;
mod buffer;
#[cfg(test)]
mod tests;

use std::cell::Cell;
use std::ops::Range;
use std::rc::Rc;

pub use basic::{BYTE, Number, Scalar, predefined};
pub use buffer::Buffer;

use crate::error::{Class, Result};

#[derive(Debug, Default)]
pub struct Datatype {
    /// The bytes of data in one element.
    pub size: usize,
    /// What predefined operations take it for.
    pub scalar: Option<Scalar>,
    pub is_committed: Cell<bool>,
    /// Empty for a basic type.
    runs: Vec<Run>,
    /// The basic values in one element.
    values: usize,
    /// From the lowest byte of data to the highest.
    span: Range<isize>,
    /// The data fill `span`, in order.
    is_dense: bool,
    lower: Bound,
    upper: Bound,
    alignment: usize,
}

#[derive(Clone, Copy, Debug, Default)]
struct Bound {
    at: isize,
    /// Set by a marker or a resizing, and so not moved by the data of types built on it.
    is_sticky: bool,
}

/// Elements of one type, evenly spaced.
#[derive(Debug)]
struct Run {
    offset: isize,
    count: usize,
    stride: isize,
    of: Rc<Datatype>,
    /// The bytes of data in the runs before it.
    before: usize,
}

impl Run {
    fn new(offset: isize, count: usize, stride: isize, of: &Rc<Datatype>) -> Self {
        Self { offset, count, stride, of: of.clone(), before: 0 }
    }

    /// Where its lowest and highest elements put an element's `low` and `high`.
    fn reach(&self, low: isize, high: isize) -> Option<Range<isize>> {
        let last = isize::try_from(self.count - 1).ok()?.checked_mul(self.stride)?;
        let place = |element: isize, at| self.offset.checked_add(element)?.checked_add(at);
        Some(place(last.min(0), low)?..place(last.max(0), high)?)
    }

    fn is_dense(&self) -> bool {
        self.of.is_dense && (self.count == 1 || self.stride == self.of.size as isize)
    }

    /// Visits the pieces that hold these bytes of its data, by their offsets.
    fn visit(&self, origin: isize, bytes: Range<usize>, each: &mut dyn FnMut(isize, usize)) {
        let (origin, size) = (origin.wrapping_add(self.offset), self.of.size);
        if self.is_dense() {
            let start = origin.wrapping_add(self.of.span.start).wrapping_add_unsigned(bytes.start);
            return each(start, bytes.len());
        }
        for element in bytes.start / size..bytes.end.div_ceil(size) {
            let origin = origin.wrapping_add(element as isize * self.stride);
            let part = within(&bytes, element * size, size);
            let runs = &self.of.runs;
            if self.of.is_dense {
                let start = origin.wrapping_add(self.of.span.start);
                each(start.wrapping_add_unsigned(part.start), part.len());
                continue;
            }
            let first = runs.partition_point(|run| run.before <= part.start) - 1;
            for run in runs[first..].iter().take_while(|run| run.before < part.end) {
                run.visit(origin, within(&part, run.before, run.count * run.of.size), each);
            }
        }
    }
}

/// The part of `bytes` among the `length` from `start`, counted from there.
fn within(bytes: &Range<usize>, start: usize, length: usize) -> Range<usize> {
    bytes.start.saturating_sub(start)..(bytes.end - start).min(length)
}

/// A sticky bound beats any other. Of two alike, `outer` chooses.
fn merge(so_far: Option<Bound>, new: Bound, outer: fn(isize, isize) -> isize) -> Option<Bound> {
    Some(match so_far {
        Some(old) if old.is_sticky == new.is_sticky => Bound { at: outer(old.at, new.at), ..old },
        Some(old) if old.is_sticky => old,
        _ => new,
    })
}

impl Datatype {
    fn basic(size: usize, alignment: usize, scalar: Option<Scalar>) -> Self {
        let (span, upper) = (0..size as isize, Bound { at: size as isize, is_sticky: false });
        Self { size, scalar, values: 1, span, is_dense: true, upper, alignment, ..Self::default() }
    }

    /// `count` blocks of `length` elements, `stride` bytes apart.
    pub fn vector(count: usize, length: usize, stride: isize, of: &Rc<Self>) -> Result<Self> {
        let block = Rc::new(Self::blocks([(0, length, of)])?);
        Self::from_runs([Run::new(0, count, stride, &block)])
    }

    /// Blocks of elements, each with its offset in bytes, its length and its type.
    pub fn blocks<'a>(
        blocks: impl IntoIterator<Item = (isize, usize, &'a Rc<Self>)>,
    ) -> Result<Self> {
        let runs = blocks.into_iter();
        Self::from_runs(runs.map(|(offset, length, of)| Run::new(offset, length, of.extent(), of)))
    }

    /// Rounds the extent up, as C does a struct's.
    pub fn padded(mut self) -> Self {
        if !self.upper.is_sticky {
            let padding = self.extent().wrapping_neg().rem_euclid(self.alignment.max(1) as isize);
            self.upper.at = self.upper.at.saturating_add(padding);
        }
        self
    }

    pub fn resized(of: &Rc<Self>, lower: isize, extent: isize) -> Result<Self> {
        let sticky = |at| Bound { at, is_sticky: true };
        let upper = lower.checked_add(extent).ok_or_else(too_large)?;
        Ok(Self { lower: sticky(lower), upper: sticky(upper), ..Self::blocks([(0, 1, of)])? })
    }

    fn from_runs(runs: impl IntoIterator<Item = Run>) -> Result<Self> {
        let mut new = Self { is_dense: true, ..Self::default() };
        let (mut lower, mut upper) = (None, None);
        for run in runs.into_iter().filter(|run| run.count > 0 && !run.of.is_void()) {
            let of = &run.of;
            let bounds = run.reach(of.lower.at, of.upper.at).ok_or_else(too_large)?;
            lower = merge(lower, Bound { at: bounds.start, ..of.lower }, isize::min);
            upper = merge(upper, Bound { at: bounds.end, ..of.upper }, isize::max);
            if of.size > 0 {
                new.append(run).ok_or_else(too_large)?;
            }
        }
        (new.lower, new.upper) = (lower.unwrap_or_default(), upper.unwrap_or_default());
        new.upper.at.checked_sub(new.lower.at).ok_or_else(too_large)?;
        Ok(new)
    }

    fn append(&mut self, run: Run) -> Option<()> {
        let span = run.reach(run.of.span.start, run.of.span.end)?;
        if self.runs.is_empty() {
            self.span = span.start..span.start;
        }
        self.is_dense &= run.is_dense() && span.start == self.span.end;
        self.span = self.span.start.min(span.start)..self.span.end.max(span.end);
        let before = self.size;
        self.size = run.count.checked_mul(run.of.size)?.checked_add(before)?;
        isize::try_from(self.size).ok()?;
        self.values += run.count * run.of.values;
        self.alignment = self.alignment.max(run.of.alignment);
        self.runs.push(Run { before, ..run });
        Some(())
    }

    /// It has neither data nor a marker.
    fn is_void(&self) -> bool {
        self.size == 0 && !self.lower.is_sticky && !self.upper.is_sticky
    }

    pub fn lower_bound(&self) -> isize {
        self.lower.at
    }

    pub fn extent(&self) -> isize {
        self.upper.at - self.lower.at
    }

    /// The basic values in so many bytes of elements, or `None` if they end inside one.
    pub fn values_in(&self, bytes: usize) -> Option<usize> {
        if bytes == 0 {
            return Some(0);
        }
        let (whole, rest) = (bytes.checked_div(self.size)? * self.values, bytes % self.size);
        if rest == 0 {
            return Some(whole);
        }
        let begun = self.runs.partition_point(|run| run.before < rest);
        let (last, full) = self.runs[..begun].split_last()?;
        let in_full: usize = full.iter().map(|run| run.count * run.of.values).sum();
        Some(whole + in_full + last.of.values_in(rest - last.before)?)
    }
}

pub fn too_large() -> crate::error::Error {
    Class::COUNT.because("the data would not fit in the address space")
}
