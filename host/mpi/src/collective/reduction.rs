//! Reductions. All combine in the order of the ranks, so an operation need not commute, and the
//! rounding depends only on their number.

use std::mem;

use super::Collective;
use crate::datatype::Buffer;
use crate::error::Result;
use crate::operation::Combiner;

fn copy_of(data: &Buffer) -> Result<Buffer> {
    data.twin().and_then(|copy| copy.fill_from(data).map(|()| copy))
}

impl Collective<'_> {
    /// Up a binomial tree to rank 0, and from there to the root, which alone has `into`.
    pub fn reduce(
        &self,
        own: &Buffer,
        into: Option<&Buffer>,
        operation: &Combiner,
        root: usize,
    ) -> Result {
        let (mut total, mut later, (parent, children)) =
            (copy_of(own)?, own.twin()?, self.family(0));
        for child in children {
            self.receive(child, &later);
            operation.combine(&total, &later);
            mem::swap(&mut total, &mut later);
        }
        match (parent, into) {
            (None, Some(into)) => return into.fill_from(&total),
            (parent, _) => self.send(parent.unwrap_or(root), &total),
        }
        into.inspect(|into| self.receive(0, into));
        Ok(())
    }

    /// By recursive doubling. If the team is no power of two, its first ranks pair off beforehand.
    pub fn allreduce(&self, own: &Buffer, into: &Buffer, operation: &Combiner) -> Result {
        let players = 1 << self.size.ilog2();
        let pairs = self.size - players;
        let is_paired = self.rank < 2 * pairs;
        if is_paired && self.rank.is_multiple_of(2) {
            self.send(self.rank + 1, own);
            self.receive(self.rank + 1, into);
            return Ok(());
        }
        let (mut total, mut other) = (copy_of(own)?, own.twin()?);
        if is_paired {
            self.receive(self.rank - 1, &other);
            operation.combine(&other, &total);
        }
        let player = if is_paired { self.rank / 2 } else { self.rank - pairs };
        for rival in self.doublings().filter(|&bit| bit < players).map(|bit| player ^ bit) {
            let rank = if rival < pairs { 2 * rival + 1 } else { rival + pairs };
            self.exchange([(rank, &total)], [(rank, &other)]);
            if rival > player {
                mem::swap(&mut total, &mut other);
            }
            operation.combine(&other, &total);
        }
        if is_paired {
            self.send(self.rank - 1, &total);
        }
        into.fill_from(&total)
    }

    /// `into` gets as many elements of the result as it has, from `first` on.
    pub fn reduce_scatter(
        &self,
        own: &Buffer,
        into: &Buffer,
        first: usize,
        operation: &Combiner,
    ) -> Result {
        let total = own.twin()?;
        self.allreduce(own, &total, operation)?;
        into.fill_from(&total.part(first..first + into.count()))
    }

    pub fn scan(&self, own: &Buffer, into: &Buffer, operation: &Combiner) -> Result {
        let (total, earlier) = (copy_of(own)?, own.twin()?);
        for distance in self.doublings() {
            let to = Some(self.rank + distance).filter(|&to| to < self.size);
            let from = self.rank.checked_sub(distance);
            self.exchange(to.map(|to| (to, &total)), from.map(|from| (from, &earlier)));
            from.inspect(|_| operation.combine(&earlier, &total));
        }
        into.fill_from(&total)
    }
}
