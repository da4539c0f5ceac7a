//! A VI deals with its present peer alone, and remembers no earlier one.

use scivia_sim::Buffer;
use scivia_sim::pcie::Settings;
use scivia_spec::descriptor::SENT;
use scivia_spec::descriptor::status::{FLUSHED_ERROR, TRANSPORT_ERROR};

use super::pair::{Pair, done, received};
use crate::prelude::*;

fn only_the_connected_peer_gets_in(rig: &Rig, (): ()) -> Verdict {
    let mut pair = Pair::plain(rig)?;
    let (sender, receiver) = (pair.sender, pair.receiver);
    let (source, target) = (pair.noise(rig, 0, 8)?, pair.cluster.buffer(1, 8)?);
    // The receiver is idle, on another connection, and connected to another node.
    for receivers_peer in [None, Some((sender, 8)), Some((receiver, 7))] {
        pair.disconnect()?;
        pair.connect_end(sender, receiver, 7)?;
        if let Some((peer, connection)) = receivers_peer {
            pair.connect_end(receiver, peer, connection)?;
        }
        pair.expect(&[&[target]])?;
        let before = pair.query(receiver)?;
        pair.cluster.post_send(sender, &[source])?;
        assert_eq!(pair.cluster.wait_send(sender)?.status, done(SENT, Some(TRANSPORT_ERROR)));
        assert_eq!((pair.query(receiver)?, pair.cluster.poll_receive(receiver)?), (before, None));
        assert_eq!(pair.cluster.read(target), [0; 8]);
    }
    Ok(())
}

/// One end disconnects at any moment of two long messages of several segments.
fn no_state_survives_a_disconnect(
    rig: &Rig,
    (host, moments): (Settings, Vec<(bool, u64)>),
) -> Verdict {
    let mut pair = Pair::new(rig, host)?;
    let (source, target) = (pair.noise(rig, 0, 3000)?, pair.cluster.buffer(1, 3000)?);
    let parts = |buffer: Buffer, cut: usize| [buffer.slice(0..cut), buffer.slice(cut..3000)];
    for (at_sender, delay) in moments {
        pair.expect(&[&parts(target, 1100), &parts(target, 1)])?;
        pair.cluster.post_send(pair.sender, &parts(source, 900))?;
        pair.cluster.post_send(pair.sender, &parts(source, 2999))?;
        pair.cluster.run(delay)?;
        let end = if at_sender { pair.sender } else { pair.receiver };
        pair.cluster.driver(end.node, |driver, device| driver.disconnect(device, end.vi))?;
        for _ in 0..2 {
            let own = if at_sender {
                pair.cluster.poll_send(end)?
            } else {
                pair.cluster.poll_receive(end)?
            };
            assert!(own.is_some(), "a descriptor was left unfinished");
        }
        pair.cluster.take_writes();
        pair.cluster.run(500)?;
        assert!(pair.cluster.take_writes().all(|write| write.node != end.node), "a late write");
        pair.reconnect()?;
        pair.assert_works(rig, [pair.sender, pair.receiver])?;
    }
    Ok(())
}

fn receives_wait_for_a_connection_and_sends_do_not(rig: &Rig, (): ()) -> Verdict {
    let mut pair = Pair::plain(rig)?;
    let (sender, receiver) = (pair.sender, pair.receiver);
    pair.disconnect()?;
    pair.expect(&[&[]])?;
    pair.cluster.post_send(sender, &[])?;
    assert_eq!(pair.cluster.wait_send(sender)?.status, done(SENT, Some(FLUSHED_ERROR)));
    pair.connect_end(sender, receiver, 7)?;
    pair.connect_end(receiver, sender, 7)?;
    pair.cluster.post_send(sender, &[])?;
    assert_eq!(pair.cluster.wait_receive(receiver)?, received(0));
    Ok(())
}

properties! {
    design: "topology: {ring: 2}";
    needs: has_hosts_0_and_1;
    only_the_connected_peer_gets_in: 1 cases of Just(());
    no_state_survives_a_disconnect(design): 2 cases of
        (any_host(design), vec((any::<bool>(), 0..1500u64), 10));
    receives_wait_for_a_connection_and_sends_do_not: 1 cases of Just(());
}
