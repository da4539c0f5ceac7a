//! A driver and a manager that want the same tables.

use scivia_spec::registers::routing_status::{FROZEN, GUARDED, INSTALLED};
use scivia_spec::registers::{self as reg, routing_links};

use super::mock::Mock;

#[test]
fn a_driver_neither_breaks_into_an_installation_nor_hands_a_managers_tables_back() {
    let (mut device, driver, _) = Mock::opened();
    device.registers.insert(reg::ROUTING_LINKS, routing_links::COUNT.put(2) as u32);
    device.register_writes.clear();
    let managed = INSTALLED.mask() | GUARDED.mask();

    device.registers.insert(reg::ROUTING_STATUS, managed as u32);
    let refusal = driver.restore_routes(&mut device).unwrap_err().to_string();
    assert!(refusal.contains("a manager installed"), "{refusal}");

    device.registers.insert(reg::ROUTING_STATUS, (managed | FROZEN.mask()) as u32);
    let refusal = driver.install_routes(&mut device, &[]).unwrap_err().to_string();
    assert!(refusal.contains("try again"), "{refusal}");
    assert_eq!(device.register_writes, []);
}
