//! A datagram arrives whole and once, or its sender hears why not.

use scivia_host::{Device, Driver, Event, Fate};
use scivia_sim::{Cluster, Event as Fault, Setup, pcie::Settings};
use scivia_spec::notify::{INBOX_DWORDS, MAX_DATAGRAM_BYTES, event_depth};
use scivia_spec::registers;

use super::watched::{Fallible, take_events};
use crate::hosts::MOST_EVENTS;
use crate::prelude::*;

fn plain(rig: &Rig) -> Fallible<Cluster> {
    Ok(rig.cluster(Setup::new(rig.design()).host)?)
}

/// Sends a datagram, and gives its fate and the other events that came meanwhile.
fn send(
    cluster: &mut Cluster,
    [from, to]: [usize; 2],
    bytes: &[u8],
) -> Fallible<(Fate, Vec<Event>)> {
    let cookie = bytes.len() as u16 * 15;
    cluster
        .driver(from, |driver, device| driver.send_datagram(device, to as u16, cookie, bytes))?;
    let (mut ended, mut others) = (None, Vec::new());
    loop {
        cluster.until("an interrupt", |cluster| cluster.host(from).take_interrupt())?;
        for event in take_events(cluster, from)? {
            match event {
                Event::DatagramEnded { cookie, fate } => ended = Some((cookie, fate)),
                other => others.push(other),
            }
        }
        if let Some((named, fate)) = ended {
            assert_eq!(named, cookie);
            return Ok((fate, others));
        }
    }
}

fn arrival(source: usize, bytes: &[u8]) -> Event {
    Event::Datagram { source: source as u16, bytes: bytes.to_vec() }
}

type Letter = ([usize; 2], Vec<u8>);

fn any_letter(design: &Design) -> impl Strategy<Value = Letter> + use<> {
    let length = prop_oneof![1..=18usize, 62..=66usize, 1..=MAX_DATAGRAM_BYTES, Just(256)];
    ([any_node(design), any_node(design)], length.prop_flat_map(|length| vec(any::<u8>(), length)))
}

fn datagram_arrives_once_under_bit_errors(
    rig: &Rig,
    (host, letters): (Settings, Vec<Letter>),
) -> Verdict {
    let mut cluster = rig.cluster(host)?;
    cluster.inject(Fault::BitErrors(2e-4 / rig.design().nodes() as f64))?;
    for ([from, to], bytes) in letters {
        let (fate, mut arrived) = send(&mut cluster, [from, to], &bytes)?;
        arrived.extend(take_events(&mut cluster, to)?);
        match fate {
            Fate::Unreachable if rig.design().params().timeout < 40_000 => return Ok(()),
            fate => assert_eq!((fate, arrived), (Fate::Delivered, vec![arrival(from, &bytes)])),
        }
    }
    Ok(())
}

fn full_inbox_refuses_and_keeps_what_it_has(rig: &Rig, length: usize) -> Verdict {
    let mut cluster = plain(rig)?;
    take_events(&mut cluster, 1)?;
    let mut kept = Vec::new();
    loop {
        let bytes = vec![kept.len() as u8; length];
        match send(&mut cluster, [0, 1], &bytes)?.0 {
            Fate::Delivered => kept.push(arrival(0, &bytes)),
            fate => break assert_eq!(fate, Fate::NoRoom),
        }
        assert!(kept.len() * length < 4 * INBOX_DWORDS);
    }
    assert!(kept.len() >= 7);
    assert_eq!(cluster.host(1).interrupts(), 1);
    assert_eq!(take_events(&mut cluster, 1)?, kept);
    assert_eq!(send(&mut cluster, [0, 1], b"again")?.0, Fate::Delivered);
    Ok(())
}

/// Nothing answers, so all but the first few are refused at once, faster than anyone reads.
fn every_datagram_across_a_cut_ends_or_the_loss_is_told(rig: &Rig, (): ()) -> Verdict {
    let params = rig.design().params();
    let depth = event_depth(params.contexts);
    if params.timeout > 200_000 || depth > 1024 {
        rig.note("the timeout is too long, or the event queue too deep, to wait for");
        return Ok(());
    }
    let mut cluster = plain(rig)?;
    on_rings_of(rig.design(), 1, Fault::Cut).into_iter().try_for_each(|cut| cluster.inject(cut))?;
    cluster.driver(0, |driver, device| {
        (0..depth as u16 + 20).try_for_each(|cookie| driver.send_datagram(device, 1, cookie, b"?"))
    })?;
    cluster.until("the host to post them", |cluster| cluster.host(0).is_idle())?;
    let events = take_events(&mut cluster, 0)?;
    assert!(events.len() > depth && events.contains(&Event::Lost));
    let ends_badly = |event: &Event| match event {
        Event::DatagramEnded { fate, .. } => *fate != Fate::Delivered,
        other => matches!(other, Event::Lost | Event::LinksChanged { .. }),
    };
    assert!(events.iter().all(ends_badly));

    let first = Event::DatagramEnded { cookie: 0, fate: Fate::Unreachable };
    cluster.until("the timeout", |cluster| cluster.occupied(0).is_empty())?;
    assert!(events.contains(&first) || take_events(&mut cluster, 0)?.contains(&first));
    Ok(())
}

fn new_driver_sees_nothing_that_the_last_one_left(rig: &Rig, (): ()) -> Verdict {
    let mut cluster = plain(rig)?;
    send(&mut cluster, [0, 1], &[1; 40])?;
    let events = cluster.driver(1, |driver, device| {
        driver.send_datagram(device, 1, 0, &[2; 9])?;
        device.write_register(registers::DATAGRAM_OUT, u32::MAX);
        device.read_register(registers::DATAGRAM_IN).map_err(scivia_host::Error::Device)?;
        let mut next = Driver::open(device)?;
        next.send_datagram(device, 0, 0, b"fresh")?;
        next.take_events(device, MOST_EVENTS)
    })?;
    assert!(events.iter().all(|event| matches!(event, Event::DatagramEnded { .. })));
    cluster.until("an interrupt", |cluster| cluster.host(0).take_interrupt())?;
    assert_eq!(take_events(&mut cluster, 0)?, [arrival(1, b"fresh")]);
    Ok(())
}

properties! {
    design: "topology: {ring: 4}";
    needs: has_hosts_0_and_1;
    datagram_arrives_once_under_bit_errors(design):
        3 cases of (any_host(design), vec(any_letter(design), 4..10));
    full_inbox_refuses_and_keeps_what_it_has: 1 cases of 100..=MAX_DATAGRAM_BYTES;
    every_datagram_across_a_cut_ends_or_the_loss_is_told: 1 cases of Just(());
    new_driver_sees_nothing_that_the_last_one_left: 1 cases of Just(());
}
