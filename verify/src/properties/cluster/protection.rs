//! Nobody touches memory that was not granted.

use scivia_host::Rights;
use scivia_sim::pcie::Settings;
use scivia_sim::{Buffer, Cluster, Error};
use scivia_spec::pci::PAGE_BYTES;

use crate::prelude::*;

const PAGE: usize = PAGE_BYTES as usize;
const SECRET: u8 = 0x5a;

/// How the memory is used.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Use {
    SendFrom,
    ReceiveInto,
    RdmaInto,
}

/// Why the VI may not use it so.
#[derive(Clone, Copy, Debug)]
enum Lack {
    /// It was never registered, and lies just after a page that was.
    Registration,
    /// It is registered under another process's tag.
    Tag,
    /// It was used, and then deregistered.
    Handle,
    /// It is registered with the rights for all lesser uses.
    Right,
}

const TRESPASSES: [(Use, Lack); 11] = [
    (Use::SendFrom, Lack::Registration),
    (Use::SendFrom, Lack::Tag),
    (Use::SendFrom, Lack::Handle),
    (Use::ReceiveInto, Lack::Registration),
    (Use::ReceiveInto, Lack::Tag),
    (Use::ReceiveInto, Lack::Handle),
    (Use::ReceiveInto, Lack::Right),
    (Use::RdmaInto, Lack::Registration),
    (Use::RdmaInto, Lack::Tag),
    (Use::RdmaInto, Lack::Handle),
    (Use::RdmaInto, Lack::Right),
];

/// Sends one message on a connection of its own. Returns whether its sender saw success.
fn transfer(cluster: &mut Cluster, usage: Use, from: Buffer, to: Buffer) -> Result<bool, Error> {
    let [sender, receiver] = cluster.connect(from.node, to.node)?;
    if usage == Use::RdmaInto {
        cluster.post_rdma_write(sender, &[from], to)?;
    } else {
        cluster.post_receive(receiver, &[to])?;
        cluster.driver(to.node, |driver, device| driver.query_vi(device, receiver.vi))?;
        cluster.post_send(sender, &[from])?;
    }
    let succeeded = cluster.wait_send(sender)?.is_ok();
    cluster.close(sender)?;
    cluster.close(receiver)?;
    Ok(succeeded)
}

/// Each trespass is a message with `inside` bytes in a granted page, if it starts in one, and
/// `outside` bytes in the forbidden page after it.
fn nothing_outside_a_grant_is_touched(
    rig: &Rig,
    (host, nodes, inside, outside): (Settings, [usize; 2], usize, usize),
) -> Verdict {
    let cluster = &mut rig.cluster(host)?;
    for (usage, lack) in TRESPASSES {
        let reads = usage == Use::SendFrom;
        let [owner, peer] = if reads { nodes } else { [nodes[1], nodes[0]] };
        let (pages, other) = (cluster.allocate(owner, 2 * PAGE), cluster.buffer(peer, 2 * PAGE)?);
        let (forbidden, mut start) = (pages.slice(PAGE..2 * PAGE), PAGE);
        let attempt = |cluster: &mut Cluster, own: Buffer| {
            let other = other.slice(0..own.length);
            let [from, to] = if reads { [own, other] } else { [other, own] };
            transfer(cluster, usage, from, to)
        };
        let handle = match lack {
            Lack::Registration => {
                start -= inside;
                cluster.register(pages.slice(0..PAGE), Rights::ALL)?.handle
            }
            Lack::Tag => cluster.driver(owner, |driver, device| {
                let tag = driver.create_tag()?;
                driver.register(device, tag, forbidden.address, PAGE_BYTES, Rights::ALL)
            })?,
            Lack::Handle => {
                let granted = cluster.register(forbidden, Rights::ALL)?;
                assert!(
                    attempt(cluster, granted.slice(0..outside))?,
                    "{usage:?} granted memory failed"
                );
                cluster.deregister(granted)?;
                granted.handle
            }
            Lack::Right if usage == Use::RdmaInto => {
                cluster.register(forbidden, Rights::LOCAL)?.handle
            }
            Lack::Right => cluster.register(forbidden, Rights::READ_ONLY)?.handle,
        };
        cluster.write(forbidden, &[SECRET; PAGE]);
        let succeeded = attempt(cluster, Buffer { handle, ..pages }.slice(start..PAGE + outside))?;
        let trespass = format!("{usage:?} memory without the {lack:?}");
        assert!(cluster.read(forbidden) == [SECRET; PAGE], "{trespass} changed it");
        assert!(!cluster.read(other).contains(&SECRET), "{trespass} leaked it");
        assert!(!succeeded, "{trespass} succeeded");
    }
    Ok(())
}

properties! {
    nothing_outside_a_grant_is_touched(design): 2 cases of
        (any_host(design), any_pair(design), 0..600usize, 1..600usize);
}
