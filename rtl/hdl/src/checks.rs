//! What `check` and `prove` can call. `#[hdl]` brings these into scope there.
//!
//! They only give Rust the types: nothing runs them, and the back end gives them their meaning.

use crate::prelude::*;

/// The block promises that this holds, in every cycle outside reset.
pub fn assert(_name: &str, _holds: bool) {}

/// The block needs this of its inputs. Only a proof of this very block takes it for granted:
/// inside another block, and in simulation, it is an assertion.
pub fn assume(_name: &str, _holds: bool) {}

/// This follows from the proof of a block below, by a step that is beyond the solver. It is taken
/// for granted if that proof names it and holds. Otherwise it is an assertion.
pub fn lemma(_name: &str, _holds: bool) {}

/// This can happen.
pub fn cover(_name: &str, _happens: bool) {}

/// The checks that follow belong to this clock, in place of `self.clock`.
pub fn checked_on(_domain: Domain) {}

/// The value in the cycle before; zero after a reset.
pub fn past<T>(value: T) -> T {
    value
}

/// A value that the prover chooses once, so that what is proved holds for each.
pub fn any_constant<T: Pack>() -> T {
    T::default()
}

/// A value that the prover chooses anew in each cycle.
pub fn any_value<T: Pack>() -> T {
    T::default()
}

pub trait Handshake {
    /// If a value was on offer in the cycle before and was not taken, it is still on offer.
    fn is_steady(&self) -> bool {
        true
    }
}

impl<T: Synth> Handshake for Source<T> {}
impl<T: Synth> Handshake for Sink<T> {}

pub trait Contents<T: Pack, const A: usize> {
    /// What one of the block's own RAMs holds now.
    fn word_at(&self, _address: Bits<A>) -> T {
        T::default()
    }
}

impl<T: Pack, const A: usize> Contents<T, A> for Ram<T, A> {}
impl<T: Pack, const A: usize> Contents<T, A> for LutRam<T, A> {}
