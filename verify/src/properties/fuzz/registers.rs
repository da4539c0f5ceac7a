//! Random writes to the registers, as from a driver that has gone wrong.

use scivia_host::{Device, Driver};
use scivia_spec::pci::REGISTER_BAR;
use scivia_spec::registers::{self, TABLE_PAGES};

use super::Scene;
use super::estate::Estate;
use crate::prelude::*;

/// No doorbell rings and no packet comes meanwhile, so the node has no cause for any DMA.
pub(super) fn a_new_driver_takes_over_from_random_register_writes(
    scene: &mut Scene,
    inputs: usize,
) -> Verdict {
    let victim = scene.victim;
    Estate::new(scene, victim)?;
    let registers = Vec::from_iter(registers::all());
    for _ in 0..inputs {
        let (dice, host) = (&mut scene.dice, scene.cluster.host(victim));
        let register = dice.pick(&registers);
        let small = register.fields.iter().map(|f| f.put(dice.up_to(f.max().min(8)))).sum();
        let value = if dice.chance(70) { small } else { dice.word() };
        match dice.below(10) {
            0 => _ = host.load(REGISTER_BAR, register.offset, 1 + dice.index(12)),
            1 => host.write(REGISTER_BAR, dice.below(2048), &dice.bytes(7)),
            _ => host.write(REGISTER_BAR, register.offset, &value.to_le_bytes()[..4]),
        }
        scene.until("the port", |scene| Ok(!scene.cluster.host(victim).cpu_is_stalled()))?;
    }
    scene.tally.add("accesses to the registers", inputs as u64);
    if has_fabric(scene.rig.design()) {
        scene.restore_tables()?;
    }
    scene.settle()?;
    let tag = scene.cluster.tag(victim)?;
    scene.cluster.driver(victim, |driver, device| {
        // By this a driver knows that another has been before it.
        device.write_register(TABLE_PAGES, 1);
        *driver = Driver::open(device)?;
        // The cluster goes on using the old driver's tag.
        while driver.create_tag()? != tag {}
        Ok(())
    })?;
    scene.assert_works()
}
