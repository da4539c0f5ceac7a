//! The owners of some mailboxes, and an oracle that sees only their memory.

use std::collections::{BTreeMap, VecDeque};

use rand_xoshiro::Xoshiro256PlusPlus;
use scivia_sim::pcie::Settings;
use scivia_sim::{Cluster, Mailbox};
use scivia_spec::mailbox::{Address, CELL_BYTES, Failure, LAST_WORD, MAX_BYTES, heading};

use crate::prelude::*;

pub(super) type Fallible<T> = Result<T, Box<dyn std::error::Error>>;

pub(super) struct Owner {
    pub mailbox: Mailbox,
    /// Cycles between two messages that it takes. With `None` it takes none.
    pub pace: Option<u64>,
    /// The owner that sent each message that it has taken.
    pub taken: Vec<usize>,
    next_poll: u64,
    unsent: VecDeque<(usize, Vec<u8>)>,
    in_slots: VecDeque<usize>,
    /// Messages to it that their senders have been told are delivered.
    confirmed: u64,
}

pub(super) struct Office {
    pub cluster: Cluster,
    pub owners: Vec<Owner>,
    pub random: Xoshiro256PlusPlus,
    /// From one owner to another: what has been posted, and not taken.
    due: BTreeMap<[usize; 2], VecDeque<Vec<u8>>>,
}

impl Office {
    pub fn new(rig: &Rig, host: Settings) -> Fallible<Self> {
        let (owners, due) = Default::default();
        Ok(Self { cluster: rig.cluster(host)?, owners, random: rig.rng(), due })
    }

    pub fn plain(rig: &Rig) -> Fallible<Self> {
        Self::new(rig, scivia_sim::Setup::new(rig.design()).host)
    }

    /// Opens a mailbox with a random key, and gives its owner's index.
    pub fn open(&mut self, node: usize, cells: u64, pace: Option<u64>) -> Fallible<usize> {
        let mailbox =
            self.cluster.open_mailbox(node, cells, self.random.random_range(0..1 << 24))?;
        let (taken, unsent, in_slots) = Default::default();
        self.owners.push(Owner {
            mailbox,
            pace,
            taken,
            next_poll: 0,
            unsent,
            in_slots,
            confirmed: 0,
        });
        Ok(self.owners.len() - 1)
    }

    pub fn address(&self, owner: usize) -> Address {
        self.owners[owner].mailbox.address
    }

    /// Gives an owner so many messages to send, of any length.
    pub fn write(&mut self, from: usize, to: usize, count: usize) {
        for _ in 0..count {
            let mut bytes = vec![0; self.random.random_range(0..=MAX_BYTES)];
            self.random.fill(&mut bytes[..]);
            self.owners[from].unsent.push_back((to, bytes));
        }
    }

    /// It sends no more than it has posted.
    pub fn stop(&mut self, owner: usize) {
        self.owners[owner].unsent.clear();
    }

    /// Nothing more is expected of it.
    pub fn forget(&mut self, owner: usize) {
        self.stop(owner);
        self.owners[owner].in_slots.clear();
        self.due.retain(|&[from, _], _| from != owner);
    }

    pub fn is_done(&self, owner: usize) -> bool {
        let Owner { unsent, in_slots, .. } = &self.owners[owner];
        let mut due = self.due.range([owner, 0]..[owner + 1, 0]);
        unsent.is_empty() && in_slots.is_empty() && due.all(|(_, due)| due.is_empty())
    }

    /// Lets each owner do what it can, and runs a cycle.
    pub fn step(&mut self) -> Verdict {
        for owner in 0..self.owners.len() {
            self.reap(owner)?;
            self.post(owner)?;
            self.poll(owner);
        }
        Ok(self.cluster.tick()?)
    }

    pub fn run(&mut self, cycles: u64) -> Verdict {
        (0..cycles).try_for_each(|_| self.step())
    }

    /// Fails if no message is taken for longer than the hardware may take.
    pub fn until(&mut self, awaited: &str, done: impl Fn(&Self) -> bool) -> Verdict {
        let taken =
            |office: &Self| office.owners.iter().map(|owner| owner.taken.len()).sum::<usize>();
        let mut progress = (taken(self), self.cluster.cycle());
        while !done(self) {
            self.step()?;
            if taken(self) > progress.0 {
                progress = (taken(self), self.cluster.cycle());
            }
            assert!(self.cluster.cycle() - progress.1 < self.cluster.patience(), "hang: {awaited}");
        }
        Ok(())
    }

    /// Every message has been taken and credited, and no other comes.
    pub fn finish(&mut self) -> Verdict {
        self.until("the last messages", |office| {
            (0..office.owners.len()).all(|it| office.is_done(it))
        })?;
        self.owners.iter_mut().for_each(|owner| owner.pace = Some(0));
        self.run(300)
    }

    /// Sends one message outside the oracle's books, and waits for its end.
    pub fn attempt(&mut self, from: usize, to: Address) -> Fallible<Result<(), Failure>> {
        let mailbox = &mut self.owners[from].mailbox;
        assert!(self.cluster.post_mail(mailbox, to, b"unwelcome")?);
        next_ending(&mut self.cluster, mailbox)
    }

    fn reap(&mut self, from: usize) -> Verdict {
        while !self.owners[from].in_slots.is_empty()
            && let Some(ending) = self.cluster.take_ending(&mut self.owners[from].mailbox)
        {
            ending.map_err(|failure| format!("a message of owner {from} failed: {failure:?}"))?;
            let to = self.owners[from].in_slots.pop_front().expect("there is one");
            let Owner { mailbox: Mailbox { ring, .. }, confirmed, .. } = &mut self.owners[to];
            let start = ((*confirmed * CELL_BYTES) % ring.length as u64 + LAST_WORD) as usize;
            let word = self.cluster.read(ring.slice(start..start + 8));
            let word = u64::from_le_bytes(word.try_into().expect("it has 8 bytes"));
            let has_come = heading::VALID.is_set(word) && heading::NUMBER.get(word) >= *confirmed;
            assert!(has_come, "a credit has come before its message");
            *confirmed += 1;
        }
        Ok(())
    }

    fn post(&mut self, from: usize) -> Verdict {
        while let Some((to, bytes)) = self.owners[from].unsent.front().cloned() {
            let address = self.address(to);
            if !self.cluster.post_mail(&mut self.owners[from].mailbox, address, &bytes)? {
                break;
            }
            self.owners[from].unsent.pop_front();
            self.owners[from].in_slots.push_back(to);
            self.due.entry([from, to]).or_default().push_back(bytes);
        }
        Ok(())
    }

    fn poll(&mut self, to: usize) {
        let (now, owner) = (self.cluster.cycle(), &mut self.owners[to]);
        let Some(pace) = owner.pace.filter(|_| now >= owner.next_poll) else { return };
        let Some(mail) = self.cluster.poll_mail(&mut owner.mailbox) else { return };
        owner.next_poll = now + pace;
        let from = self.owners.iter().rposition(|owner| {
            let Address { node, mailbox, .. } = owner.mailbox.address;
            (usize::from(node), mailbox) == (mail.node, mail.mailbox)
        });
        let from = from.unwrap_or_else(|| panic!("{mail:x?} is from no mailbox"));
        let due = self.due.entry([from, to]).or_default().pop_front();
        assert_eq!(Some(mail.bytes), due, "from owner {from} to {to}");
        self.owners[to].taken.push(from);
    }
}

/// Waits for the end of the mailbox's oldest open message.
pub(super) fn next_ending(
    cluster: &mut Cluster,
    mailbox: &mut Mailbox,
) -> Fallible<Result<(), Failure>> {
    let mut ending = None;
    cluster.until("a credit", |cluster| {
        ending = cluster.take_ending(mailbox);
        ending.is_some()
    })?;
    Ok(ending.expect("the wait has ended"))
}
