//! The collectives that only move data. `blocks` has a buffer for each rank, and `None` is `MPI_IN_PLACE`.

use super::{Collective, FINAL_TAG};
use crate::datatype::Buffer;
use crate::error::{Class, Result};

/// Up to this total an allgather takes the fewest steps, and beyond it the fewest copies.
const SHORT_ALLGATHER: usize = 64 << 10;

impl Collective<'_> {
    /// By dissemination.
    pub fn barrier(&self) -> Result {
        let nothing = Buffer::of_bytes(0)?;
        for distance in self.doublings() {
            let (to, from) = (self.before(self.rank, distance), self.after(self.rank, distance));
            self.exchange([(to, &nothing)], [(from, &nothing)]);
        }
        Ok(())
    }

    /// The barrier of `MPI_Finalize`: up and down a broadcast's tree, for the fewest connections.
    pub fn roll_call(&self) -> Result {
        self.tag.set(FINAL_TAG);
        let (nothing, (parent, children)) = (Buffer::of_bytes(0)?, self.family(0));
        children.iter().for_each(|&child| self.receive(child, &nothing));
        parent.inspect(|&parent| self.send(parent, &nothing));
        self.broadcast(&nothing, 0)
    }

    /// This rank's parent and children in a binomial tree. The nearest child is first.
    pub(super) fn family(&self, root: usize) -> (Option<usize>, Vec<usize>) {
        let place = self.before(self.rank, root);
        let below = self.doublings().take_while(|distance| place & distance == 0);
        let children = below.filter(|distance| place + distance < self.size);
        let parent = (place > 0).then(|| self.after(root, place & (place - 1)));
        (parent, children.map(|distance| self.after(self.rank, distance)).collect())
    }

    pub fn broadcast(&self, data: &Buffer, root: usize) -> Result {
        let (parent, children) = self.family(root);
        let came = parent.and_then(|parent| self.exchange([], [(parent, data)]));
        children.iter().rev().for_each(|&child| self.send(child, data));
        let (came, wanted) = (came.unwrap_or(data.len()), data.len());
        Class::OTHER.unless(came >= wanted, || format!("only {came} of {wanted} bytes came"))
    }

    /// The others' blocks, from the next rank on, so that not all begin with the same.
    fn others<'b>(&self, blocks: &'b [Buffer]) -> impl Iterator<Item = (usize, &'b Buffer)> {
        (1..self.size).map(|places| self.after(self.rank, places)).map(|rank| (rank, &blocks[rank]))
    }

    /// Only the root has blocks.
    pub fn gather(&self, own: Option<&Buffer>, blocks: &[Buffer], root: usize) -> Result {
        if self.rank != root {
            own.inspect(|own| self.send(root, own));
            return Ok(());
        }
        self.exchange([], self.others(blocks));
        own.map_or(Ok(()), |own| blocks[root].fill_from(own))
    }

    pub fn scatter(&self, blocks: &[Buffer], own: Option<&Buffer>, root: usize) -> Result {
        if self.rank != root {
            own.inspect(|own| self.receive(root, own));
            return Ok(());
        }
        self.exchange(self.others(blocks), []);
        own.map_or(Ok(()), |own| own.fill_from(&blocks[root]))
    }

    pub fn all_to_all(&self, from: Option<&[Buffer]>, into: &[Buffer]) -> Result {
        let Some(from) = from else {
            let copies = into.iter().map(Buffer::packed).collect::<Result<Vec<_>>>()?;
            return self.all_to_all(Some(&copies), into);
        };
        // An empty block is not sent, so a sparse pattern connects only the ranks that talk.
        let has_data = |(_, block): &(usize, &Buffer)| block.len() > 0;
        self.exchange(self.others(from).filter(has_data), self.others(into).filter(has_data));
        into[self.rank].fill_from(&from[self.rank])
    }

    pub fn allgather(&self, own: Option<&Buffer>, blocks: &[Buffer]) -> Result {
        own.inspect(|own| self.note(blocks[self.rank].fill_from(own)));
        let rotated = Vec::from_iter(
            [&blocks[self.rank]].into_iter().chain(self.others(blocks).map(|it| it.1)),
        );
        if blocks.iter().map(Buffer::len).sum::<usize>() <= SHORT_ALLGATHER {
            return self.allgather_by_doubling(&rotated);
        }
        let (to, from) = (self.after(self.rank, 1), self.before(self.rank, 1));
        for step in 0..self.size - 1 {
            let (have, next) = (self.before(0, step), self.before(0, step + 1));
            self.exchange([(to, rotated[have])], [(from, rotated[next])]);
        }
        Ok(())
    }

    /// Bruck's algorithm. The blocks start with this rank's.
    fn allgather_by_doubling(&self, blocks: &[&Buffer]) -> Result {
        let mut starts = vec![0];
        blocks.iter().for_each(|block| starts.push(starts[starts.len() - 1] + block.len()));
        let all = Buffer::of_bytes(starts[self.size])?;
        let part = |first: usize, count: usize| all.part(starts[first]..starts[first + count]);
        part(0, 1).fill_from(blocks[0])?;
        for have in self.doublings() {
            let (to, from) = (self.before(self.rank, have), self.after(self.rank, have));
            let count = have.min(self.size - have);
            self.exchange([(to, &part(0, count))], [(from, &part(have, count))]);
        }
        (1..self.size).try_for_each(|index| blocks[index].fill_from(&part(index, 1)))
    }
}
