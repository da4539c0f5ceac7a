//! Runs properties on one design's Verilog.

use std::num::NonZero;
use std::path::Path;
use std::time::Duration;

use scivia_gen::Design;
use scivia_sim::Rtl;

use super::search::Goal;
use super::{Error, Outcome, Property, Replay, Search, share};

/// Runs properties on one design's Verilog. The same seed gives the same cases.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Suite<'a> {
    pub design: &'a Design,
    pub rtl: &'a Rtl,
    pub seed: u64,
    /// Cases for every property, in place of each one's own number.
    pub cases: Option<NonZero<u32>>,
    /// How long a failure may shrink.
    pub shrink_time: Duration,
}

impl<'a> Suite<'a> {
    /// Seed 1, each property's own number of cases, and ten seconds to shrink.
    pub fn new(design: &'a Design, rtl: &'a Rtl) -> Self {
        Self { design, rtl, seed: 1, cases: None, shrink_time: Duration::from_secs(10) }
    }

    /// How many cases `property` gets.
    pub fn cases_of(&self, property: &Property) -> u32 {
        self.cases.map_or(property.cases, NonZero::get)
    }

    /// Checks those of `properties` that apply to the design, on all cores, and calls `passed` for each case that passes.
    pub fn run(
        &self,
        properties: &[Property],
        passed: impl Fn(&Property) + Sync,
    ) -> Result<Vec<Outcome>, Error> {
        let properties = Vec::from_iter(properties.iter().filter(|p| p.applies_to(self.design)));
        share(&properties, |property| {
            self.search(property, Goal::Explore(self.cases_of(property), &|| passed(property)))
        })
    }

    /// Runs one case of one of `properties` again, and records it if given a `wave` file.
    pub fn replay(
        &self,
        properties: &[Property],
        replay: &Replay,
        wave: Option<&Path>,
    ) -> Result<Outcome, Error> {
        let property = properties.iter().find(|property| property.name() == replay.property);
        let property = property.ok_or_else(|| Error::NoProperty(replay.property.clone()))?;
        if !property.applies_to(self.design) {
            return Err(Error::DoesNotApply(replay.property.clone()));
        }
        self.search(property, Goal::Repeat(replay, wave))
    }

    fn search(&self, property: &Property, goal: Goal) -> Result<Outcome, Error> {
        (property.body)(Search { suite: self, name: property.name(), goal })
    }
}
