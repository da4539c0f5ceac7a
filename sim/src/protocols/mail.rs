//! The hardware's mailbox.

use scivia_spec::mailbox::{self, Address, CELL_BYTES, SLOTS};

use super::cpu::{Cpu, LINE};
use super::port::Port;
use crate::{Cluster, Error, Mailbox};

pub(super) const CELLS: u64 = 64;
const KEY: u32 = 1;

/// The lines that a message and its last word take.
pub(super) fn lines(size: usize) -> usize {
    ((CELL_BYTES - mailbox::start(size)) as usize).div_ceil(LINE)
}

pub(super) struct Mail {
    own: Mailbox,
    addresses: Vec<Address>,
    taken: u64,
}

impl Mail {
    pub fn join(cluster: &mut Cluster) -> Result<Vec<Self>, Error> {
        let opened =
            (0..cluster.design().nodes()).map(|node| cluster.open_mailbox(node, CELLS, KEY));
        let mailboxes = opened.collect::<Result<Vec<_>, _>>()?;
        let addresses = Vec::from_iter(mailboxes.iter().map(|mailbox| mailbox.address));
        let port = |own| Self { own, addresses: addresses.clone(), taken: 0 };
        Ok(mailboxes.into_iter().map(port).collect())
    }
}

impl Port for Mail {
    /// The credit is looked at only when all slots seem to be in use.
    async fn try_send(
        &mut self,
        cpu: &mut Cpu<'_, '_>,
        to: usize,
        bytes: &[u8],
    ) -> Result<bool, Error> {
        if self.own.open() == usize::from(SLOTS) {
            let endings =
                Vec::from_iter(std::iter::from_fn(|| cpu.cluster().take_ending(&mut self.own)));
            cpu.touch(self.own.ring.slice(0..4)).await;
            if let Some(failure) = endings.iter().find_map(|ending| ending.err()) {
                return Err(cpu.failure(format!("its mail failed: {failure:?}")));
            }
            if endings.is_empty() {
                return Ok(false);
            }
        }
        cpu.await_card(cpu.costs().combined * lines(bytes.len()) as f64).await;
        cpu.cluster().post_mail(&mut self.own, self.addresses[to], bytes)
    }

    async fn poll(&mut self, cpu: &mut Cpu<'_, '_>) -> Result<Option<Vec<u8>>, Error> {
        let end = ((self.taken % CELLS + 1) * CELL_BYTES) as usize;
        let mail = cpu.cluster().poll_mail(&mut self.own);
        let lines = mail.as_ref().map_or(1, |mail| lines(mail.bytes.len()));
        cpu.touch(self.own.ring.slice(end - lines * LINE..end)).await;
        let Some(mail) = mail else { return Ok(None) };
        self.taken += 1;
        if self.taken.is_multiple_of(CELLS / 4) {
            cpu.await_card(cpu.costs().uncached).await;
        }
        Ok(Some(mail.bytes))
    }

    fn memory(&self) -> usize {
        self.own.ring.length
    }
}
