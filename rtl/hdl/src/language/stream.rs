//! Valid/ready streams.
//!
//! A value moves in each cycle that has both `valid` and `ready`. A source that raises `valid`
//! keeps it, and its data, until then, and never waits for `ready` before raising it.

use crate::prelude::*;

/// The end of a stream that gives.
#[derive(LogicInterface, Default)]
#[join = "Sink"]
pub struct Source<T: Synth> {
    pub valid: Signal<Out, bool>,
    pub ready: Signal<In, bool>,
    pub data: Signal<Out, T>,
}

/// The end of a stream that takes.
#[derive(LogicInterface, Default)]
#[join = "Source"]
pub struct Sink<T: Synth> {
    pub valid: Signal<In, bool>,
    pub ready: Signal<Out, bool>,
    pub data: Signal<In, T>,
}

/// A monitor's view of a stream, which drives none of it.
#[derive(LogicInterface, Default)]
pub struct Tap<T: Synth> {
    pub valid: Signal<In, bool>,
    pub ready: Signal<In, bool>,
    pub data: Signal<In, T>,
}

impl<T: Synth> Source<T> {
    /// Whether a value moves in this cycle.
    pub fn fires(&self) -> bool {
        self.valid.val() & self.ready.val()
    }
}

impl<T: Synth> Sink<T> {
    /// Whether a value moves in this cycle.
    pub fn fires(&self) -> bool {
        self.valid.val() & self.ready.val()
    }
}

impl<T: Synth> Tap<T> {
    /// Whether a value moves in this cycle.
    pub fn fires(&self) -> bool {
        self.valid.val() & self.ready.val()
    }
}

/// Leads one stream into another: `connect!(self.fifo.pop => self.words)`.
#[macro_export]
macro_rules! connect {
    ($from:expr => $to:expr) => {{
        $to.valid.next = $from.valid.val();
        $to.data.next = $from.data.val();
        $from.ready.next = $to.ready.val();
    }};
}

/// Shows either end of a stream to a [`Tap`]: `watch!(self.pop => self.order.pop)`.
#[macro_export]
macro_rules! watch {
    ($stream:expr => $tap:expr) => {{
        $tap.valid.next = $stream.valid.val();
        $tap.data.next = $stream.data.val();
        $tap.ready.next = $stream.ready.val();
    }};
}
