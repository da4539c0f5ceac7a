//! What an instance's pins did, so that another simulator can repeat it.

use super::{Instance, Model, Port};

/// A port, as a recording knows it.
#[derive(Clone, Debug)]
pub struct Pin {
    pub name: String,
    pub width: usize,
    pub is_input: bool,
}

/// A pin's index and its new value, low word first.
type Change = (usize, Vec<u64>);

/// Every pin of one instance, after each evaluation. So it holds the edges of all clocks in order.
#[derive(Clone, Debug)]
pub struct Recording {
    pub pins: Vec<Pin>,
    /// What changed in each evaluation. Before the first, every pin counts as zero.
    pub steps: Vec<Vec<Change>>,
    latest: Vec<Vec<u64>>,
}

impl Recording {
    pub(super) fn new(model: &Model) -> Self {
        let pins = Vec::from_iter(model.ports.iter().map(|port| Pin {
            name: port.name.clone(),
            width: port.width,
            is_input: port.is_input,
        }));
        let latest = pins.iter().map(|pin| vec![0; pin.width.div_ceil(64)]).collect();
        Self { pins, steps: Vec::new(), latest }
    }

    pub(super) fn add_step(&mut self, instance: &Instance) {
        let mut changes = Vec::new();
        for (index, latest) in self.latest.iter_mut().enumerate() {
            let value = instance.get_wide(Port(index));
            if value != *latest {
                latest.clone_from(&value);
                changes.push((index, value));
            }
        }
        self.steps.push(changes);
    }
}
