//! Making communicators. Each member chooses a context, and all learn each other's.

use super::{Collective, TAG};
use crate::communicator::{Communicator, Context, Group, Lane, Team};
use crate::datatype::Buffer;
use crate::device::{Envelope, Pattern};
use crate::error::{Class, Result};

/// How the leaders of two teams reach each other.
pub struct Bridge {
    to: (usize, Envelope),
    from: Pattern,
}

impl Bridge {
    pub fn new(over: &Communicator, rank: usize, lane: Lane, tag: i32) -> Self {
        let to = over.partners().address(rank, lane, tag);
        Self {
            to,
            from: Pattern { context: over.context.id(lane), source: Some(to.0), tag: Some(tag) },
        }
    }
}

/// What a process says of itself.
#[derive(Clone, Copy)]
struct Card {
    process: usize,
    context: u32,
    colour: i32,
    key: i32,
}

const CARD_BYTES: usize = 16;

impl Card {
    fn encode(self) -> Vec<u8> {
        [self.process as i32, self.context as i32, self.colour, self.key]
            .map(i32::to_le_bytes)
            .concat()
    }

    fn decode_all(cards: &Buffer) -> Vec<Self> {
        let words =
            Vec::from_iter(cards.to_vec().as_chunks().0.iter().copied().map(i32::from_le_bytes));
        let card = |&[process, context, colour, key]: &[i32; 4]| Self {
            process: process as usize,
            context: context as u32,
            colour,
            key,
        };
        words.as_chunks().0.iter().map(card).collect()
    }
}

fn team(cards: impl IntoIterator<Item = Card>) -> Team {
    Team::new(cards.into_iter().map(|card| (card.process, card.context)))
}

impl Collective<'_> {
    /// A process with no colour gets none.
    pub fn split(&self, colour: Option<i32>, key: i32) -> Result<Option<Communicator>> {
        let (context, cards) = self.introduce(colour.unwrap_or(-1), key)?;
        let mut cards = self.read(&cards)?;
        cards.retain(|card| Some(card.colour) == colour);
        cards.sort_by_key(|card| card.key);
        Ok(colour.map(|_| Communicator::new(context, team(cards), None)))
    }

    pub fn create(&self, group: &Group) -> Result<Option<Communicator>> {
        let strangers = group.difference(&self.communicator.local.group).size();
        Class::GROUP.unless(strangers == 0, || {
            format!("{strangers} of the group are not in the communicator")
        })?;
        let rank = group.rank_of(self.communicator.process().rank);
        self.split(rank.map(|_| group.members()[0] as i32), rank.unwrap_or(0) as i32)
    }

    pub fn duplicate(&self) -> Result<Communicator> {
        let old = self.communicator;
        if old.remote.is_some() {
            return self.join(0, self.own_bridge());
        }
        let new = self.split(Some(0), 0)?.expect("it has a colour");
        Ok(Communicator { topology: old.topology.clone(), ..new })
    }

    /// Makes an intercommunicator. Only the leader has a bridge.
    pub fn join(&self, leader: usize, bridge: Option<Bridge>) -> Result<Communicator> {
        let (context, [ours, theirs]) = self.meet(leader, bridge, 0)?;
        let (local, remote) = (team(ours), team(theirs));
        let shared = local.group.intersection(&remote.group).size();
        Class::COMM.unless(shared == 0, || format!("{shared} processes are in both groups"))?;
        Ok(Communicator::new(context, local, Some(remote)))
    }

    /// Makes one team of an intercommunicator's two.
    pub fn merge(&self, is_high: bool) -> Result<Communicator> {
        let (context, mut teams) = self.meet(0, self.own_bridge(), is_high.into())?;
        teams.sort_by_key(|cards| (cards[0].key, cards[0].process));
        Ok(Communicator::new(context, team(teams.concat()), None))
    }

    fn own_bridge(&self) -> Option<Bridge> {
        (self.rank == 0).then(|| Bridge::new(self.communicator, 0, Lane::Collective, TAG))
    }

    /// Gives a new context, and every member's card.
    fn introduce(&self, colour: i32, key: i32) -> Result<(Context, Buffer)> {
        let (process, cards) =
            (self.communicator.process(), Buffer::of_bytes(self.size * CARD_BYTES)?);
        let context = Context::new(process)?;
        let own = Card { process: process.rank, context: context.id(Lane::Program), colour, key };
        let blocks =
            (0..self.size).map(|rank| cards.part(rank * CARD_BYTES..(rank + 1) * CARD_BYTES));
        self.allgather(Some(&Buffer::holding(&own.encode())?), &Vec::from_iter(blocks))?;
        Ok((context, cards))
    }

    /// Gives a new context, and the cards of both teams.
    fn meet(
        &self,
        leader: usize,
        bridge: Option<Bridge>,
        key: i32,
    ) -> Result<(Context, [Vec<Card>; 2])> {
        let swap = |ours: &Buffer, room: usize| {
            let theirs = Buffer::of_bytes(room)?;
            self.transfer(
                bridge.iter().map(|it| (it.to, ours)),
                bridge.iter().map(|it| (it.from, &theirs)),
            );
            self.broadcast(&theirs, leader).map(|()| theirs)
        };
        let (context, ours) = self.introduce(0, key)?;
        let mut size = (self.size as u32).to_le_bytes();
        swap(&Buffer::holding(&size)?, size.len())?.read(0, &mut size);
        let size = u32::from_le_bytes(size) as usize;
        let is_sane = (1..=self.communicator.process().size).contains(&size);
        Class::OTHER
            .unless(is_sane, || "the leaders' exchange failed; is its tag in use?".into())?;
        let theirs = swap(&ours, size * CARD_BYTES)?;
        Ok((context, [self.read(&ours)?, self.read(&theirs)?]))
    }

    /// Cards are only good if every message was.
    fn read(&self, cards: &Buffer) -> Result<Vec<Card>> {
        self.error.borrow().clone().map_or_else(|| Ok(Card::decode_all(cards)), Err)
    }
}
