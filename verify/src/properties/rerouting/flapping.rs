//! A link that goes down counts at once. One that comes back waits, the longer the more it flaps.

use scivia_spec::routing::{CALM_BITS, HOLD_LEVELS, hold_down};

use super::block::{Block, Fallible};
use crate::prelude::*;

/// Cycles by which the hardware's registers can lengthen a hold-down.
const SLACK: u64 = 4;

/// Takes link 0 down for a cycle, and checks that its hold-down is that of `level`.
fn blink(block: &mut Block, level: usize) -> Verdict {
    let (all, usable) = (block.all_links(), block.bench.port("usable"));
    block.bench.set("link_up", all - 1);
    block.bench.tick()?;
    assert_eq!(block.bench.get(usable), all - 1);
    block.bench.set("link_up", all);
    assert_eq!(block.bench.get("busy"), 1);
    let [least, most] = hold_down(level);
    let held = block.bench.until("the link", most + SLACK, |bench| bench.get(usable) == all)?;
    assert!(held >= least, "level {level} held the link for {held} cycles");
    Ok(())
}

fn hold_down_doubles_to_its_limit_and_shrinks_in_a_calm(rig: &Rig, start: u64) -> Verdict {
    let mut block = Block::new(rig, 0)?;
    block.bench.run(start)?;
    block.bench.set("link_up", block.all_links());
    block.bench.tick()?;
    assert_eq!(block.bench.get("usable"), block.all_links(), "the first rise counts at once");
    (0..=HOLD_LEVELS).try_for_each(|level| blink(&mut block, level))?;
    // So that the calm holds exactly two whole periods.
    let period = 1 << CALM_BITS;
    let end = (block.bench.cycle() + SLACK).next_multiple_of(period) + 2 * period;
    block.bench.run(end + SLACK - block.bench.cycle())?;
    assert_eq!(block.bench.get("busy"), 0);
    blink(&mut block, HOLD_LEVELS - 3)
}

/// Runs for `cycles`, and counts the times that link 0 is put to use.
fn returns(block: &mut Block, cycles: u64) -> Fallible<u32> {
    let usable = block.bench.port("usable");
    let was_usable = block.bench.get(usable) & 1;
    block.bench.run(cycles)?;
    Ok((block.bench.get(usable) & 1 > was_usable).into())
}

fn flapping_link_is_soon_left_alone_and_returns_when_it_stops(
    rig: &Rig,
    (up, down): (u64, u64),
) -> Verdict {
    const FLAPS: usize = 12;
    let mut block = Block::running(rig, 0)?;
    let all = block.all_links();
    let presets = block.look_up_all()?;
    let mut times_used = 0;
    for _ in 0..FLAPS {
        block.bench.set("link_up", all - 1);
        block.bench.run(down)?;
        block.bench.set("link_up", all);
        times_used += returns(&mut block, up)?;
        assert_eq!(block.bench.get("usable") | 1, all, "the other links are not held");
    }
    let outlasted = (0..HOLD_LEVELS).filter(|&level| hold_down(level)[0] <= up).count();
    assert!(times_used as usize <= outlasted, "the routes came back {times_used} times");
    block.bench.run(hold_down(outlasted)[1] + SLACK + block.reaction())?;
    assert_eq!((block.bench.get("usable"), block.look_up_all()?), (all, presets));
    Ok(())
}

properties! {
    design: "topology: {torus: [3, 3]}";
    needs: has_fabric;
    hold_down_doubles_to_its_limit_and_shrinks_in_a_calm: 1 cases of 0..5_000u64;
    flapping_link_is_soon_left_alone_and_returns_when_it_stops:
        4 cases of (prop_oneof![1..3_000u64, 3_000..20_000u64], 1..2_000u64);
}
