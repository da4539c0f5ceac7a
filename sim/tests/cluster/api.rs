//! A cluster driven step by step, as from a user's testbench.

use std::time::Duration;

use scivia_sim::pcie::Settings;
use scivia_sim::{Cluster, Error, Event, Setup};

use crate::rig::RING_OF_2;

#[test]
fn a_send_is_gathered_and_scattered_and_writes_nothing_else() -> Result<(), Error> {
    let mut cluster = RING_OF_2.cluster();
    let [sender, receiver] = cluster.connect(0, 1)?;
    let (letter, mailbox) = (cluster.buffer(0, 11)?, cluster.buffer(1, 8192)?);
    cluster.write(letter, b"world hello");
    cluster.post_receive(receiver, &[mailbox.slice(4090..4200)])?;
    cluster.post_send(sender, &[letter.slice(6..11), letter.slice(5..6), letter.slice(0..5)])?;

    assert_eq!(cluster.wait_receive(receiver)?.length, 11);
    assert_eq!(cluster.read(mailbox.slice(4090..4101)), b"hello world");
    assert!(cluster.wait_send(sender)?.is_ok());
    let in_buffers = cluster.take_writes().filter(|write| write.address.is_some());
    assert_eq!(in_buffers.map(|write| write.length).sum::<usize>(), 11);
    Ok(())
}

#[test]
fn a_driver_that_polls_in_vain_is_a_hang() -> Result<(), Error> {
    let mut cluster = RING_OF_2.cluster();
    cluster.inject(Event::Cut("x0".into()))?;
    cluster.run(1_000)?;
    let waited = cluster.driver(0, |driver, device| driver.wait_for_link(device, Duration::MAX));
    assert!(matches!(waited, Err(Error::Hang { .. })), "{waited:?}");
    assert!(cluster.cycle() < 2 * cluster.patience());
    Ok(())
}

#[test]
fn a_reset_ends_a_nodes_endpoints_but_not_its_memory() -> Result<(), Error> {
    let mut cluster = RING_OF_2.cluster();
    let [stale, _] = cluster.connect(0, 1)?;
    let memory = cluster.buffer(0, 1)?;
    cluster.write(memory, &[42]);
    cluster.inject(Event::Kill(0))?;
    assert!(matches!(cluster.buffer(0, 1), Err(Error::Down(0))));

    cluster.inject(Event::Reset(0))?;
    assert_eq!(cluster.driver(0, |driver, _| Ok(driver.node().nodes))?, 2);
    assert!(matches!(cluster.post_send(stale, &[]), Err(Error::Down(0))));
    assert_eq!(cluster.read(memory), [42]);
    Ok(())
}

#[test]
fn what_the_design_lacks_is_refused_by_name() {
    let mut cluster = RING_OF_2.cluster();
    let errors = [
        cluster.inject(Event::Cut("y0".into())).unwrap_err(),
        cluster.schedule(5, Event::Stall(2)).unwrap_err(),
        cluster.counters(["crc"]).unwrap_err(),
    ];
    for (error, cause) in errors.iter().zip(["no ring `y0`", "no node 2", "no counter `crc`"]) {
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn a_host_setting_out_of_range_is_refused_by_name() {
    for (host, cause) in [
        (Settings { store_bytes: 0, ..Settings::default() }, "store_bytes is 0"),
        (Settings { max_payload: 384, ..Settings::default() }, "max_payload is 384"),
        (Settings { busy_percent: 101, ..Settings::default() }, "busy_percent is 101"),
    ] {
        let setup = Setup { host, ..RING_OF_2.setup() };
        let error = Cluster::new(&RING_OF_2.design, &RING_OF_2.rtl, setup).err().unwrap();
        assert!(error.to_string().contains(cause), "{error}");
    }
}
