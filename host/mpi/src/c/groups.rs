//! Groups.

use super::library::GROUP_EMPTY;
use super::prelude::*;
use super::status::int_or_undefined;
use crate::communicator::Group;
use crate::request::PROC_NULL;

impl Library {
    fn add_group(&self, group: Group) -> Handle {
        if group.size() == 0 { GROUP_EMPTY } else { self.groups.add(group) }
    }
}

export!(
    fn Group_size(mpi: &Library, group: Rc<Group>, size: Out<c_int>) -> Result {
        size.set(group.size() as c_int)
    }

    fn Group_rank(mpi: &Library, group: Rc<Group>, rank: Out<c_int>) -> Result {
        rank.set(int_or_undefined(group.rank_of(mpi.process.rank)))
    }

    fn Group_translate_ranks(
        mpi: &Library,
        from: Rc<Group>,
        count: Count,
        ranks: Array<c_int>,
        to: Rc<Group>,
        translated: Array<c_int>,
    ) -> Result {
        let translate = |rank| match rank {
            PROC_NULL => Ok(PROC_NULL),
            _ => Ok(int_or_undefined(to.rank_of(from.members()[from.check_rank(rank)?]))),
        };
        translated
            .write(ranks.read(count.0)?.into_iter().map(translate).collect::<Result<Vec<_>>>()?)
    }

    fn Group_compare(mpi: &Library, a: Rc<Group>, b: Rc<Group>, result: Out<c_int>) -> Result {
        result.set(a.compare(&b) as c_int)
    }

    fn Group_union(mpi: &Library, a: Rc<Group>, b: Rc<Group>, new: Out<Handle>) -> Result {
        new.set(mpi.add_group(a.union(&b)))
    }

    fn Group_intersection(mpi: &Library, a: Rc<Group>, b: Rc<Group>, new: Out<Handle>) -> Result {
        new.set(mpi.add_group(a.intersection(&b)))
    }

    fn Group_difference(mpi: &Library, a: Rc<Group>, b: Rc<Group>, new: Out<Handle>) -> Result {
        new.set(mpi.add_group(a.difference(&b)))
    }

    fn Group_incl(
        mpi: &Library,
        group: Rc<Group>,
        count: Count,
        ranks: Array<c_int>,
        new: Out<Handle>,
    ) -> Result {
        new.set(mpi.add_group(group.select(ranks.read(count.0)?)?))
    }

    fn Group_excl(
        mpi: &Library,
        group: Rc<Group>,
        count: Count,
        ranks: Array<c_int>,
        new: Out<Handle>,
    ) -> Result {
        new.set(mpi.add_group(group.difference(&group.select(ranks.read(count.0)?)?)))
    }

    fn Group_range_incl(
        mpi: &Library,
        group: Rc<Group>,
        count: Count,
        ranges: Array<[c_int; 3]>,
        new: Out<Handle>,
    ) -> Result {
        new.set(mpi.add_group(group.select_ranges(&ranges.read(count.0)?)?))
    }

    fn Group_range_excl(
        mpi: &Library,
        group: Rc<Group>,
        count: Count,
        ranges: Array<[c_int; 3]>,
        new: Out<Handle>,
    ) -> Result {
        new.set(mpi.add_group(group.difference(&group.select_ranges(&ranges.read(count.0)?)?)))
    }

    /// A constructor may have given the empty group, so that may be freed too.
    fn Group_free(mpi: &Library, group: Out<Handle>) -> Result {
        group.set(if group.get() == GROUP_EMPTY {
            mpi.groups.null
        } else {
            mpi.groups.free(group.get())?
        })
    }
);
