//! Only the welcome get in, and a mailbox's owner can harm nobody but itself.

use scivia_host::{MailboxAttributes, Rights};
use scivia_sim::{Buffer, pcie::Settings};
use scivia_spec::mailbox::{self, Address, CELL_BYTES, Failure, LAST_WORD, bell};
use scivia_spec::pci::{DOORBELL_BAR, PAGE_BYTES};

use super::office::{Office, next_ending};
use super::{has_mailboxes, has_two_mailboxes};
use crate::prelude::*;

/// The nodes have written nothing since the last look but into these.
#[track_caller]
fn assert_wrote_only(office: &mut Office, allowed: &[Buffer]) {
    for write in office.cluster.take_writes() {
        let lies_in = |place: &Buffer| {
            let offset = write.address.and_then(|address| address.checked_sub(place.address));
            write.node == place.node
                && offset.is_some_and(|at| at as usize + write.length <= place.length)
        };
        assert!(allowed.iter().any(lies_in), "{write:x?} lies outside {allowed:x?}");
    }
}

fn only_the_welcome_get_in(rig: &Rig, ([from, to], host): ([usize; 2], Settings)) -> Verdict {
    let mut office = Office::new(rig, host)?;
    let (sender, receiver) = (office.open(from, 4, Some(0))?, office.open(to, 4, Some(0))?);
    let (address, mailbox) = (office.address(receiver), office.owners[receiver].mailbox.mailbox);
    let credit = office.owners[sender].mailbox.ring.slice(0..4);
    let keys = (0..24).map(|bit| Address { key: address.key ^ 1 << bit, ..address });
    let numbers = (0..5).map(|bit| Address { mailbox: address.mailbox ^ 1 << bit, ..address });
    for wrong in keys.chain(numbers) {
        assert_eq!(office.attempt(sender, wrong)?, Err(Failure::Refused), "{wrong:x?}");
    }
    for node in [rig.design().nodes() as u16, to as u16 | 1 << office.random.random_range(12..16)] {
        assert_eq!(office.attempt(sender, Address { node, ..address })?, Err(Failure::NoSuchNode));
    }
    assert_wrote_only(&mut office, &[credit]);

    let others =
        Vec::from_iter((0..rig.design().nodes() as u16).filter(|&node| node != from as u16));
    for (senders, is_welcome) in [
        (Some(others), false),
        (Some(vec![from as u16]), true),
        (Some(vec![]), false),
        (None, true),
    ] {
        office.cluster.driver(to, |driver, device| {
            driver.set_mailbox_senders(device, mailbox, senders.as_deref())
        })?;
        if is_welcome {
            office.write(sender, receiver, 2);
            office.finish()?;
        } else {
            assert_eq!(office.attempt(sender, address)?, Err(Failure::Refused));
        }
    }
    office.cluster.take_writes();
    office.cluster.driver(to, |driver, device| driver.close_mailbox(device, mailbox))?;
    office.cluster.counters(["mailbox_received"])?;
    assert_eq!(office.attempt(sender, address)?, Err(Failure::Refused));
    assert_wrote_only(&mut office, &[credit]);
    assert_eq!(office.cluster.counters(["mailbox_failed"])?, [34]);
    Ok(())
}

/// Its memory has another tag, may not be written, or has been withdrawn.
fn ring_is_written_only_under_its_tag(rig: &Rig, [from, to]: [usize; 2]) -> Verdict {
    let mut office = Office::plain(rig)?;
    let (sender, receiver) = (office.open(from, 4, Some(0))?, office.open(to, 4, Some(0))?);
    let (ring, address) = (office.owners[receiver].mailbox.ring, office.address(receiver));
    let credit = office.owners[sender].mailbox.ring.slice(0..4);
    let (own, other) =
        (office.cluster.tag(to)?, office.cluster.driver(to, |driver, _| driver.create_tag())?);
    for (tag, rights) in [(other, Rights::ALL), (own, Rights::READ_ONLY)] {
        office
            .cluster
            .driver(to, |driver, device| driver.set_access(device, ring.handle, tag, rights))?;
        office.cluster.take_writes();
        assert_eq!(office.attempt(sender, address)?, Err(Failure::RingRefused));
        assert_wrote_only(&mut office, &[credit]);
        // The refusal has left no hole.
        office.cluster.driver(to, |driver, device| {
            driver.set_access(device, ring.handle, own, Rights::LOCAL)
        })?;
        office.write(sender, receiver, 3);
        office.finish()?;
    }
    office.cluster.deregister(ring)?;
    office.cluster.take_writes();
    assert_eq!(office.attempt(sender, address)?, Err(Failure::RingRefused));
    assert_wrote_only(&mut office, &[credit]);
    Ok(())
}

/// Each of a node's mailboxes sends four at a time, with any fates, and is closed in the end.
fn every_slot_of_every_mailbox_tells_its_own_fate(rig: &Rig, [from, to]: [usize; 2]) -> Verdict {
    let (mut office, design) = (Office::plain(rig)?, rig.design());
    let (cluster, random) = (&mut office.cluster, &mut office.random);
    let mut receiver = cluster.open_mailbox(to, 64, 1)?;
    let senders = (0..design.params().mailboxes).map(|_| cluster.open_mailbox(from, 4, 2));
    for mut sender in senders.collect::<Result<Vec<_>, _>>()? {
        let fates = [
            (receiver.address, Ok(())),
            (Address { key: 0, ..receiver.address }, Err(Failure::Refused)),
            (Address { node: design.nodes() as u16, ..receiver.address }, Err(Failure::NoSuchNode)),
        ];
        let first = random.random_range(0..fates.len());
        // Each fate meets each of the four slots, beside each other fate.
        for (round, stride) in (0..fates.len()).flat_map(|round| [(round, 1), (round, 2)]) {
            let slots = (0..usize::from(mailbox::SLOTS)).map(|slot| first + round + stride * slot);
            let posts = Vec::from_iter(slots.map(|turn| fates[turn % fates.len()]));
            for (address, _) in &posts {
                assert!(cluster.post_mail(&mut sender, *address, b"?")?);
            }
            for (_, fate) in posts {
                assert_eq!(next_ending(cluster, &mut sender)?, fate, "at {:?}", sender.address);
                assert!(fate.is_err() || cluster.poll_mail(&mut receiver).is_some());
            }
        }
        let address = sender.address;
        cluster.close_mailbox(sender)?;
        cluster.counters(["mailbox_received"])?;
        cluster.post_mail(&mut receiver, address, b"!")?;
        assert_eq!(next_ending(cluster, &mut receiver)?, Err(Failure::Refused), "at {address:?}");
    }
    Ok(())
}

/// The next owner rings without writing, and so sends what its slots hold.
fn closed_mailbox_delivers_and_leaves_nothing_behind(rig: &Rig, [from, to]: [usize; 2]) -> Verdict {
    let mut office = Office::plain(rig)?;
    let (cluster, tick) = (&mut office.cluster, rig.design().params().transport_timing().tick);
    let (mut first, mut receiver) =
        (cluster.open_mailbox(from, 4, 1)?, cluster.open_mailbox(to, 4, 2)?);
    for number in 0..8 {
        cluster.until("a slot", |cluster| {
            first.open() < 4 || cluster.take_ending(&mut first).is_some()
        })?;
        cluster.post_mail(&mut first, receiver.address, &[0xf0 | number; mailbox::MAX_BYTES])?;
    }
    let (number, address) = (first.address.mailbox, receiver.address);
    cluster.close_mailbox(first)?;
    let mut expect = |cluster: &mut scivia_sim::Cluster, byte: u8| {
        let mut mail = None;
        cluster.until("a message", |cluster| {
            mail = cluster.poll_mail(&mut receiver);
            mail.is_some()
        })?;
        assert_eq!(mail.map(|mail| mail.bytes), Some(vec![byte; mailbox::MAX_BYTES]));
        Ok::<_, scivia_sim::Error>(())
    };
    (0xf0..0xf8).try_for_each(|byte| expect(cluster, byte))?;
    cluster.run(4 * tick)?;

    let (ring, tag) = (cluster.buffer(from, PAGE_BYTES as usize)?, cluster.tag(from)?);
    let mut attributes = MailboxAttributes::new(tag, ring.address, ring.handle, 4, 3);
    attributes.number = Some(number);
    let page = cluster
        .driver(from, |driver, device| driver.open_mailbox(device, &attributes))?
        .doorbell_page();
    let bell = bell_for(address, mailbox::MAX_BYTES as u64).to_le_bytes();
    for slot in 0..4 {
        cluster.host(from).write(DOORBELL_BAR, page + slot * CELL_BYTES + LAST_WORD, &bell);
        expect(cluster, 0)?;
    }
    Ok(())
}

fn any_stores_to_a_page_harm_only_its_owner(
    rig: &Rig,
    ([from, to], host): ([usize; 2], Settings),
) -> Verdict {
    let mut office = Office::new(rig, host)?;
    let (sender, receiver) = (office.open(from, 8, Some(0))?, office.open(to, 8, Some(0))?);
    let (rogue, mut target) =
        (office.cluster.open_mailbox(from, 4, 5)?, office.cluster.open_mailbox(to, 4, 6)?);
    office.write(sender, receiver, 40);
    office.write(receiver, sender, 40);
    for input in 0..400 {
        let random = &mut office.random;
        let aim = if random.random() { target.address } else { rogue.address };
        let sound = bell_for(aim, random.random_range(0..=bell::BYTES.max()));
        let word =
            if random.random_ratio(1, 8) { sound ^ 1 << random.random_range(0..64) } else { sound };
        let (offset, bytes) = match random.random_range(0..4) {
            0 => (
                random.random_range(0..PAGE_BYTES - 64),
                Vec::from_iter((0..random.random_range(1..64)).map(|_| random.random())),
            ),
            1 => (mailbox::TAKEN, random.random::<u32>().to_le_bytes().into()),
            _ => (random.random_range(0..4) * CELL_BYTES + LAST_WORD, word.to_le_bytes().into()),
        };
        office.cluster.host(from).write(
            DOORBELL_BAR,
            rogue.mailbox.doorbell_page() + offset,
            &bytes,
        );
        office.run(if input % 4 == 0 { 40 } else { 1 })?;
        if let Some(mail) = office.cluster.poll_mail(&mut target) {
            assert_eq!((mail.node, mail.mailbox), (from, rogue.address.mailbox));
        }
    }
    office.finish()?;
    let rings = [sender, receiver].map(|owner| office.owners[owner].mailbox.ring);
    assert_wrote_only(&mut office, &[&rings[..], &[rogue.ring, target.ring]].concat());
    Ok(())
}

fn bell_for(to: Address, bytes: u64) -> u64 {
    let place = bell::NODE.put(to.node.into()) | bell::MAILBOX.put(to.mailbox.into());
    place | bell::KEY.put(to.key.into()) | bell::BYTES.put(bytes)
}

properties! {
    design: "topology: {ring: 4}";
    needs: has_mailboxes;
    only_the_welcome_get_in(design): 2 cases of (any_pair(design), any_host(design));
    ring_is_written_only_under_its_tag(design): 1 cases of any_pair(design);
    every_slot_of_every_mailbox_tells_its_own_fate(design): 1 cases of any_pair(design);
    closed_mailbox_delivers_and_leaves_nothing_behind(design): 1 cases of any_pair(design);
    any_stores_to_a_page_harm_only_its_owner(design) if has_two_mailboxes:
        2 cases of (any_pair(design), any_host(design));
}
