//! The collectives that move data.

use super::arguments::{check_apart, check_not_null};
use super::prelude::*;
use crate::collective::Collective;
use crate::datatype::Buffer;

pub fn check_root(comm: &Comm, root: c_int) -> Result<usize> {
    comm.local.group.check_rank(root).map_err(|error| Class::ROOT.because(error.why))
}

/// An array with a block for each rank, as the program describes it.
#[derive(Clone, Copy)]
enum Blocks {
    Even(Address, c_int, Handle),
    /// With each one's count and displacement.
    Varied(Address, Array<c_int>, Array<c_int>, Handle),
}

use Blocks::{Even, Varied};

/// A buffer's address, count and type.
type One = (Address, c_int, Handle);

impl Blocks {
    /// `None` is `MPI_IN_PLACE`.
    fn or_in_place(self, mpi: &Library, ranks: usize) -> Result<Option<Vec<Buffer>>> {
        let (Even(address, _, datatype) | Varied(address, _, _, datatype)) = self;
        let Some(origin) = mpi.buffer_or_in_place(address, 0, datatype)? else { return Ok(None) };
        let places: Vec<(isize, usize)> = match self {
            Even(_, count, _) => {
                let Count(count) = named("count", Count::new(count))?;
                (0..ranks).map(|rank| ((rank * count) as isize, count)).collect()
            }
            Varied(_, counts, firsts, _) => {
                let firsts = firsts.read(ranks)?.into_iter().map(|first| first as isize);
                firsts.zip(counts.counts(ranks)?).collect()
            }
        };
        // SAFETY: the program lends the blocks for the call.
        let block = |(first, count)| check_not_null(unsafe { origin.displaced(first, count) }?);
        places.into_iter().map(block).collect::<Result<_>>().map(Some)
    }

    fn resolve(self, mpi: &Library, ranks: usize) -> Result<Vec<Buffer>> {
        let misplaced = || Class::BUFFER.because("MPI_IN_PLACE is not allowed here");
        self.or_in_place(mpi, ranks)?.ok_or_else(misplaced)
    }
}

/// The blocks count only at the root, and only there may its own be in place.
fn rooted(
    mpi: &Library,
    own: One,
    blocks: Blocks,
    root: c_int,
    comm: &Comm,
) -> Result<(Option<Buffer>, Vec<Buffer>, usize)> {
    let root = check_root(comm, root)?;
    Ok(if comm.rank == root {
        (mpi.buffer_or_in_place(own.0, own.1, own.2)?, blocks.resolve(mpi, comm.size())?, root)
    } else {
        (Some(mpi.buffer(own.0, own.1, own.2)?), Vec::new(), root)
    })
}

fn gather(mpi: &Library, own: One, blocks: Blocks, root: c_int, comm: &Comm) -> Result {
    let (own, blocks, root) = rooted(mpi, own, blocks, root, comm)?;
    Collective::run(comm, |all| all.gather(own.as_ref(), &blocks, root))
}

fn scatter(mpi: &Library, blocks: Blocks, own: One, root: c_int, comm: &Comm) -> Result {
    let (own, blocks, root) = rooted(mpi, own, blocks, root, comm)?;
    Collective::run(comm, |all| all.scatter(&blocks, own.as_ref(), root))
}

fn allgather(mpi: &Library, own: One, blocks: Blocks, comm: &Comm) -> Result {
    let (own, blocks) =
        (mpi.buffer_or_in_place(own.0, own.1, own.2)?, blocks.resolve(mpi, comm.size())?);
    Collective::run(comm, |all| all.allgather(own.as_ref(), &blocks))
}

fn all_to_all(mpi: &Library, from: Blocks, into: Blocks, comm: &Comm) -> Result {
    let (from, into) = (from.or_in_place(mpi, comm.size())?, into.resolve(mpi, comm.size())?);
    from.iter().try_for_each(|from| check_apart(&from[comm.rank], &into[comm.rank]))?;
    Collective::run(comm, |all| all.all_to_all(from.as_deref(), &into))
}

export!(
    fn Barrier(mpi: &Library, comm: Intra) -> Result {
        Collective::run(&comm, Collective::barrier)
    }

    fn Bcast(
        mpi: &Library,
        data: Address,
        count: c_int,
        datatype: Handle,
        root: c_int,
        comm: Intra,
    ) -> Result {
        let (data, root) = (mpi.buffer(data, count, datatype)?, check_root(&comm, root)?);
        Collective::run(&comm, |all| all.broadcast(&data, root))
    }

    fn Gather(
        mpi: &Library,
        data: Address,
        n: c_int,
        of: Handle,
        into: Address,
        count: c_int,
        datatype: Handle,
        root: c_int,
        comm: Intra,
    ) -> Result {
        gather(mpi, (data, n, of), Even(into, count, datatype), root, &comm)
    }

    fn Gatherv(
        mpi: &Library,
        data: Address,
        n: c_int,
        of: Handle,
        into: Address,
        counts: Array<c_int>,
        firsts: Array<c_int>,
        datatype: Handle,
        root: c_int,
        comm: Intra,
    ) -> Result {
        gather(mpi, (data, n, of), Varied(into, counts, firsts, datatype), root, &comm)
    }

    fn Scatter(
        mpi: &Library,
        data: Address,
        n: c_int,
        of: Handle,
        into: Address,
        count: c_int,
        datatype: Handle,
        root: c_int,
        comm: Intra,
    ) -> Result {
        scatter(mpi, Even(data, n, of), (into, count, datatype), root, &comm)
    }

    fn Scatterv(
        mpi: &Library,
        data: Address,
        counts: Array<c_int>,
        firsts: Array<c_int>,
        of: Handle,
        into: Address,
        count: c_int,
        datatype: Handle,
        root: c_int,
        comm: Intra,
    ) -> Result {
        scatter(mpi, Varied(data, counts, firsts, of), (into, count, datatype), root, &comm)
    }

    fn Allgather(
        mpi: &Library,
        data: Address,
        n: c_int,
        of: Handle,
        into: Address,
        count: c_int,
        datatype: Handle,
        comm: Intra,
    ) -> Result {
        allgather(mpi, (data, n, of), Even(into, count, datatype), &comm)
    }

    fn Allgatherv(
        mpi: &Library,
        data: Address,
        n: c_int,
        of: Handle,
        into: Address,
        counts: Array<c_int>,
        firsts: Array<c_int>,
        datatype: Handle,
        comm: Intra,
    ) -> Result {
        allgather(mpi, (data, n, of), Varied(into, counts, firsts, datatype), &comm)
    }

    fn Alltoall(
        mpi: &Library,
        data: Address,
        n: c_int,
        of: Handle,
        into: Address,
        count: c_int,
        datatype: Handle,
        comm: Intra,
    ) -> Result {
        all_to_all(mpi, Even(data, n, of), Even(into, count, datatype), &comm)
    }

    fn Alltoallv(
        mpi: &Library,
        data: Address,
        ns: Array<c_int>,
        starts: Array<c_int>,
        of: Handle,
        into: Address,
        counts: Array<c_int>,
        firsts: Array<c_int>,
        datatype: Handle,
        comm: Intra,
    ) -> Result {
        all_to_all(mpi, Varied(data, ns, starts, of), Varied(into, counts, firsts, datatype), &comm)
    }
);
