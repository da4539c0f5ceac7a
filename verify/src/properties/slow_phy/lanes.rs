//! What only `narrow` has: lanes that must be trained and deskewed.

use scivia_sim::{Floating, phy};

use super::{assert_nothing_lost, fill, running, time_of, two_clocks};
use crate::prelude::*;
use crate::properties::link::Ring;
use crate::properties::phy::Phys;

/// In words: the time to notice a misplaced word, and to train again.
const RETRAINING: u64 = 40;

fn lanes_up_to_three_bits_apart_lose_nothing(rig: &Rig, (ppm, skew): (Vec<f64>, f64)) -> Verdict {
    let mut ring = running(rig, &ppm, skew, Floating::Zeros)?;
    fill(&mut ring, time_of(rig, 80))?;
    assert_nothing_lost(&mut ring)
}

fn lanes_four_bits_apart_never_train(rig: &Rig, ppm: Vec<f64>) -> Verdict {
    let mut ring = Phys::ring(rig, &ppm, 3.8, Floating::Zeros)?;
    ring.run(time_of(rig, 4 * RETRAINING) + rig.design().cable() as u64)?;
    assert!(ring.phys().stations.iter().all(|station| !station.is_locked));
    assert_eq!(ring.phys().unlocks(), [0, 0]);
    Ok(())
}

fn assert_retrains_unnoticed(rig: &Rig, ring: &mut Ring) -> Verdict {
    ring.run(time_of(rig, RETRAINING) + rig.design().cable() as u64)?;
    ring.assert_works()?;
    assert_eq!((ring.total(&["ring_downs"])?, ring.missing()), (0, 0));
    Ok(())
}

fn idle_ring_stays_up_through_slips(rig: &Rig, ppm: Vec<f64>) -> Verdict {
    let mut ring = running(rig, &ppm, 1.3, Floating::Zeros)?;
    for _ in 0..6 {
        ring.phys.as_mut().expect("it has PHYs").lines[0].slip(&mut ring.cables[0]);
        assert_retrains_unnoticed(rig, &mut ring)?;
    }
    Ok(())
}

/// The clock keeps its delay, and the lanes get others.
fn idle_ring_stays_up_while_single_lanes_slip(rig: &Rig, ppm: Vec<f64>) -> Verdict {
    let mut ring = running(rig, &ppm, 0.4, Floating::Zeros)?;
    for skew in [0.8, 0.4, 3.4, 1.8] {
        let line = phy::line(rig.design(), skew, &mut ring.cables[0]);
        ring.phys().lines[0] = line.expect("the design has a PHY");
        assert_retrains_unnoticed(rig, &mut ring)?;
    }
    Ok(())
}

properties! {
    design: super::NARROW;
    needs: super::is_narrow;
    lanes_up_to_three_bits_apart_lose_nothing(design): 8 cases of (two_clocks(design), 2.6..3.45);
    lanes_four_bits_apart_never_train(design): 16 cases of two_clocks(design);
    idle_ring_stays_up_through_slips(design): 1 cases of two_clocks(design);
    idle_ring_stays_up_while_single_lanes_slip(design): 4 cases of two_clocks(design);
}
