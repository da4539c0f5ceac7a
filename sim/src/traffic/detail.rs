//! The parts of a report on each flow, each ring and each fault.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::{Latency, Messages};
use crate::Event;

/// What one node sent to another, by every op together.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FlowReport {
    pub from: usize,
    pub to: usize,
    pub messages: Messages,
    /// The payload of its deliveries.
    pub bytes: u64,
    pub latency_cycles: Latency,
    pub longest_stall_cycles: u64,
    /// In order of cycle.
    #[serde(skip)]
    pub deliveries: Vec<Delivery>,
    /// The first cycle of each [step](Self::STEP) in which any payload landed, and its bytes.
    #[serde(skip)]
    pub landed: Vec<(u64, u64)>,
}

impl FlowReport {
    /// Cycles in a step of `landed`.
    pub const STEP: u64 = 64;

    /// `cycle` is in the past for a load that had to wait for a barrier's word.
    pub(super) fn land(&mut self, cycle: u64, bytes: u64) {
        let step = cycle - cycle % Self::STEP;
        match self.landed.binary_search_by_key(&step, |&(start, _)| start) {
            Ok(place) => self.landed[place].1 += bytes,
            Err(place) => self.landed.insert(place, (step, bytes)),
        }
    }
}

/// A message that has arrived.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Delivery {
    pub cycle: u64,
    pub latency: u64,
    pub bytes: u64,
}

/// How busy a ring was.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RingLoad {
    pub name: String,
    /// The mean of its cables'.
    pub load: f64,
    /// In the order of flow.
    pub cables: Vec<CableLoad>,
}

/// How busy a cable was.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CableLoad {
    pub from: usize,
    pub to: usize,
    /// The share of the run's cycles in which it carried a word of a send packet or an echo.
    pub load: f64,
}

/// A fault or repair that happened.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Incident {
    pub cycle: u64,
    #[serde(serialize_with = "as_text", deserialize_with = "from_text")]
    pub event: Event,
}

fn as_text<S: Serializer>(event: &Event, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(event)
}

fn from_text<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Event, D::Error> {
    let text = String::deserialize(deserializer)?;
    Event::from_text(&text).ok_or_else(|| de::Error::custom(format!("`{text}` is no event")))
}
