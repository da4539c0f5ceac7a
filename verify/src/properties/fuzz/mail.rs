//! An open mailbox on the victim: forged mail for it, and an owner who stores anything to its page.

use scivia_sim::Mailbox;
use scivia_spec::mailbox::{self, Address, CELL_BYTES, MAX_BYTES, SLOTS, bell, offset};
use scivia_spec::packet::command::{self, DATA_SIZES};
use scivia_spec::pci::DOORBELL_BAR;
use scivia_spec::transport::lane;

use super::dice::Dice;
use super::forger::Draft;
use super::grants::Access::Write;
use super::{Checked, Scene};
use crate::prelude::*;

/// Few, so that the ring fills, and most of its page is not granted.
const CELLS: u64 = 4;
const LANDED: &str = "a write to a mailbox's ring";

pub(super) fn has_mailboxes(design: &Design) -> bool {
    is_pcie(design) && design.params().mailboxes > 0
}

pub(super) struct Letterbox(Mailbox);

impl Letterbox {
    pub fn open(scene: &mut Scene) -> Checked<Self> {
        let key = scene.dice.below(bell::KEY.max()) as u32;
        let own = scene.cluster.open_mailbox(scene.victim, CELLS, key)?;
        scene.grants.watch(&mut scene.cluster, own.ring)?;
        scene.grants.allow(Write, own.ring, LANDED);
        scene.tally.add(LANDED, false);
        Ok(Self(own))
    }

    /// A packet that shows the key, and mostly has the right size.
    pub fn forge(&self, dice: &mut Dice) -> (u64, Draft) {
        let Address { mailbox, key, .. } = self.0.address;
        let bytes = dice.up_to(MAX_BYTES as u64 + 8);
        let fitting =
            DATA_SIZES.iter().position(|&size| size as u64 >= bytes).expect("256 is more");
        let size = if dice.chance(80) { fitting as u64 } else { dice.below(4) };
        let free = offset::WAITS.mask() | offset::GROUP.mask() | offset::FROM.mask();
        let offset = dice.word() & free
            | offset::MAIL.mask()
            | offset::LEADS.put(dice.chance(80).into())
            | offset::BYTES.put(bytes)
            | offset::TO.put(mailbox.into())
            | offset::KEY.put(key.into());
        (lane::DATAGRAMS, Draft { command: command::MESSAGE00 + size, offset, extension: None })
    }

    /// Takes a message, claims to have taken any number, or rings any slot's bell, free or not.
    pub fn attend(&mut self, scene: &mut Scene) {
        let (Address { node, mailbox, key }, dice) = (self.0.address, &mut scene.dice);
        let (at, word) = match dice.below(20) {
            0 => (mailbox::TAKEN, dice.up_to(1 << 17)),
            1 | 2 => {
                let sound = bell::KEY.put(key.into())
                    | bell::MAILBOX.put(mailbox.into())
                    | bell::NODE.put(dice.pick(&[node.into(), scene.peer as u64]))
                    | bell::BYTES.put(dice.up_to(bell::BYTES.max()));
                let word = if dice.chance(30) { dice.spoil(sound, bell::FIELDS) } else { sound };
                (dice.below(SLOTS.into()) * CELL_BYTES + mailbox::LAST_WORD, word)
            }
            3..6 => return drop(scene.cluster.poll_mail(&mut self.0)),
            _ => return,
        };
        let at = self.0.mailbox.doorbell_page() + at;
        scene.cluster.host(scene.victim).write(DOORBELL_BAR, at, &word.to_le_bytes());
    }

    pub fn close(self, scene: &mut Scene) -> Verdict {
        scene.cluster.close_mailbox(self.0)?;
        scene.count([
            ("mailbox_received", "mail that was admitted"),
            ("mailbox_deferred", "mail that was deferred"),
        ])
    }
}
