//! State that only checks use.

use std::ops::{Deref, DerefMut};

use crate::prelude::*;

/// Stands before the name of a field that is a ghost.
pub(crate) const GHOST: char = '?';

/// A register, RAM, `Local` signal or whole block that only `check` and `prove` can use.
///
/// It prints among the checks of the block that holds it, and synthesis never sees it.
#[derive(Default)]
pub struct Ghost<T>(T);

impl<T> Ghost<T> {
    pub fn new(part: T) -> Self {
        Self(part)
    }
}

impl<T> Deref for Ghost<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> DerefMut for Ghost<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}

impl<T> Logic for Ghost<T> {
    fn update(&mut self) {}
}

/// rust-hdl's simulator runs no checks.
impl<T: Block> Block for Ghost<T> {
    fn connect_all(&mut self) {}

    fn update_all(&mut self) {}

    fn has_changed(&self) -> bool {
        false
    }

    fn accept(&self, name: &str, probe: &mut dyn Probe) {
        self.0.accept(&format!("{GHOST}{name}"), probe);
    }
}
