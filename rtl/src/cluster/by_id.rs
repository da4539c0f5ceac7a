//! Parts that only some nodes have.

use std::collections::BTreeMap;
use std::ops::{Index, IndexMut};

use scivia_hdl::prelude::*;

/// Like a `Vec` of blocks or ports, with gaps: each is named for its node's id.
pub(super) struct ById<T>(BTreeMap<usize, T>);

impl<T> ById<T> {
    pub fn new(ids: &[usize], part: impl Fn(usize) -> T) -> Self {
        Self(ids.iter().map(|&id| (id, part(id))).collect())
    }
}

impl<T> Index<usize> for ById<T> {
    type Output = T;

    fn index(&self, id: usize) -> &T {
        &self.0[&id]
    }
}

impl<T> IndexMut<usize> for ById<T> {
    fn index_mut(&mut self, id: usize) -> &mut T {
        self.0.get_mut(&id).expect("the node has this part")
    }
}

impl<T> Logic for ById<T> {
    fn update(&mut self) {}
}

impl<T: Block> Block for ById<T> {
    fn connect_all(&mut self) {
        self.0.values_mut().for_each(T::connect_all);
    }

    fn update_all(&mut self) {
        self.0.values_mut().for_each(T::update_all);
    }

    fn has_changed(&self) -> bool {
        self.0.values().any(T::has_changed)
    }

    fn accept(&self, name: &str, probe: &mut dyn Probe) {
        for (id, part) in &self.0 {
            part.accept(&format!("{name}${id}"), probe);
        }
    }
}
