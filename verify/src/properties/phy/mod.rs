//! The PHYs, at their pins and each on its own clock: alone, and in rings of link controllers.

mod alignment;
mod crossings;
mod drift;
mod faults;
mod phys;
mod words;

use scivia_gen::{Design, PhyKind};

use crate::Property;
pub(super) use drift::LOSSES;
pub(super) use faults::{any_clocks, assert_recovers};
pub(super) use phys::{Phys, any_offsets};

pub fn properties() -> Vec<Property> {
    let groups = [
        words::properties,
        drift::properties,
        faults::properties,
        alignment::properties,
        crossings::properties,
    ];
    groups.into_iter().flat_map(|group| group()).collect()
}

/// The link's words pass an elastic buffer.
fn is_elastic(design: &Design) -> bool {
    design.params().phy == PhyKind::Elastic || is_ddr16(design)
}

fn is_ddr16(design: &Design) -> bool {
    design.params().phy == PhyKind::Ddr16
}

/// What the tests run on. Idles grow scarce only behind several busy nodes.
#[cfg(test)]
const ELASTIC: &str = "topology: {ring: 8}\nlink: {phy: elastic}";
#[cfg(test)]
const DDR16: &str = "topology: {ring: 3}\nlink: {phy: ddr16}";

#[cfg(test)]
mod tests {
    use super::*;

    fn holds_once(yaml: &str, properties: &[Property]) {
        crate::framework::assert_cases_hold(properties, yaml, 1);
    }

    #[test]
    fn ddr16_carries_words_as_elastic_does() {
        holds_once(DDR16, &words::properties());
    }

    #[test]
    fn deep_crossing_fifo_works_as_a_shallow_one_does() {
        holds_once(DDR16, &crossings::properties());
    }

    #[test]
    fn elastic_survives_what_ddr16_does() {
        holds_once(ELASTIC, &faults::properties());
    }

    #[test]
    fn link_that_keeps_spare_idles_keeps_every_other_promise() {
        let mut properties = super::super::link::properties();
        properties.retain(|property| !property.name().contains("leaves"));
        holds_once(DDR16, &properties);
    }
}
