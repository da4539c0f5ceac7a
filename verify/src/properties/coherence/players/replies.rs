//! Completes the history from the replies.

use scivia_sim::axi::{Burst, Reply, Response};
use scivia_spec::coherence::LINE_BYTES;

use super::{Open, Player, Players, addresses};
use crate::properties::coherence::history::Byte;

impl Players<'_> {
    /// Notes its end, or keeps it open.
    pub(super) fn follow(&mut self, node: usize, player: &mut Player, open: Open) {
        match open {
            Open::Burst { ticket, burst, is_write, ref accesses } => {
                let Some(reply) = self.cluster.manager(node).reply(ticket) else {
                    return player.open.push(open);
                };
                let channel = &mut player.channels[usize::from(is_write)];
                assert_eq!(
                    channel.open.pop_front(),
                    Some(ticket),
                    "{burst} was answered out of order"
                );
                if is_write {
                    return self.written(burst, &reply, accesses);
                }
                let saw = self.read(burst, &reply, accesses);
                if burst.is_exclusive && reply.response.is_ok() {
                    assert!(reply.responses.iter().all(|&it| it == Response::ExOkay), "{reply:?}");
                    self.send(node, player, burst, Some(0), saw);
                }
            }
            Open::Swap { number, address, access } => {
                let Some(result) = self.cluster.poll_axi_atomic(node, number) else {
                    return player.open.push(open);
                };
                let access = &mut self.history.accesses[access];
                match result {
                    Ok(old) => {
                        access.reads =
                            (address..).zip(old.to_le_bytes()).take(access.writes.len()).collect();
                        access.end = Some(self.cluster.cycle());
                    }
                    Err(_) => {
                        access.writes.clear();
                        self.failed.insert(address - address % LINE_BYTES);
                    }
                }
            }
        }
    }

    /// Gives the bytes that it has read.
    fn read(&mut self, burst: Burst, reply: &Reply, accesses: &[usize]) -> Vec<Byte> {
        let (mut values, mut saw) = (reply.bytes.iter().copied(), Vec::new());
        for (beat, &number) in accesses.iter().enumerate() {
            let bytes = Vec::from_iter(addresses(burst, beat).zip(&mut values));
            let access = &mut self.history.accesses[number];
            access.end = Some(self.cluster.cycle());
            if reply.responses[beat].is_ok() {
                saw.extend(&bytes);
                access.reads = bytes;
            } else {
                assert!(
                    bytes.iter().all(|&(_, value)| value == 0),
                    "a failed beat of {burst} has data"
                );
                self.failed.insert(bytes[0].0 - bytes[0].0 % LINE_BYTES);
            }
        }
        saw
    }

    fn written(&mut self, burst: Burst, reply: &Reply, accesses: &[usize]) {
        let success = if burst.is_exclusive { Response::ExOkay } else { Response::Okay };
        for &number in accesses {
            let access = &mut self.history.accesses[number];
            if reply.response == success {
                access.end = Some(self.cluster.cycle());
            } else if accesses.len() == 1 {
                (access.reads, access.writes) = (Vec::new(), Vec::new());
            }
        }
        if !reply.response.is_ok() {
            self.failed.insert(burst.address - burst.address % LINE_BYTES);
        }
    }
}
