//! Reductions, and the program's own operations.

use super::collectives::check_root;
use super::prelude::*;
use crate::collective::Collective;
use crate::datatype::{Buffer, too_large};
use crate::operation::{Combiner, Operation, UserFunction};

/// A rank's contribution, which in place lies at `into`, and how to combine it.
fn operand(
    mpi: &Library,
    [data, into]: [Address; 2],
    count: c_int,
    datatype: Handle,
    operation: Handle,
) -> Result<(Buffer, Combiner)> {
    let own = mpi.buffer_or_in_place(data, count, datatype)?;
    let own = own.map_or_else(|| mpi.buffer(into, count, datatype), Ok)?;
    // SAFETY: the program has chosen the operation for this type.
    let combiner = unsafe { mpi.operations.get(operation)?.for_elements_of(&own, datatype) }?;
    Ok((own, combiner))
}

export!(
    fn Reduce(
        mpi: &Library,
        data: Address,
        into: Address,
        count: c_int,
        datatype: Handle,
        operation: Handle,
        root: c_int,
        comm: Intra,
    ) -> Result {
        let root = check_root(&comm, root)?;
        let result = (comm.rank == root).then(|| mpi.buffer(into, count, datatype)).transpose()?;
        let in_place = if comm.rank == root { into } else { data };
        let (own, combiner) = operand(mpi, [data, in_place], count, datatype, operation)?;
        Collective::run(&comm, |all| all.reduce(&own, result.as_ref(), &combiner, root))
    }

    fn Allreduce(
        mpi: &Library,
        data: Address,
        into: Address,
        count: c_int,
        datatype: Handle,
        operation: Handle,
        comm: Intra,
    ) -> Result {
        let (own, combiner) = operand(mpi, [data, into], count, datatype, operation)?;
        Collective::run(&comm, |all| {
            all.allreduce(&own, &mpi.buffer(into, count, datatype)?, &combiner)
        })
    }

    fn Scan(
        mpi: &Library,
        data: Address,
        into: Address,
        count: c_int,
        datatype: Handle,
        operation: Handle,
        comm: Intra,
    ) -> Result {
        let (own, combiner) = operand(mpi, [data, into], count, datatype, operation)?;
        Collective::run(&comm, |all| all.scan(&own, &mpi.buffer(into, count, datatype)?, &combiner))
    }

    fn Reduce_scatter(
        mpi: &Library,
        data: Address,
        into: Address,
        counts: Array<c_int>,
        datatype: Handle,
        operation: Handle,
        comm: Intra,
    ) -> Result {
        let counts = counts.counts(comm.size())?;
        let total = counts.iter().sum::<usize>().try_into().map_err(|_| too_large())?;
        let (own, combiner) = operand(mpi, [data, into], total, datatype, operation)?;
        let into = mpi.buffer(into, counts[comm.rank] as c_int, datatype)?;
        let first = counts[..comm.rank].iter().sum();
        Collective::run(&comm, |all| all.reduce_scatter(&own, &into, first, &combiner))
    }

    /// Every reduction keeps the order of the ranks, whether the operation commutes or not.
    fn Op_create(mpi: &Library, function: Address, _commutes: bool, new: Out<Handle>) -> Result {
        // SAFETY: the program passes such a function, or null.
        let function = unsafe { std::mem::transmute::<Address, Option<UserFunction>>(function) };
        let function =
            function.ok_or_else(|| Class::ARG.because("the function is a null pointer"))?;
        new.set(mpi.operations.add(Operation::User(function)))
    }

    fn Op_free(mpi: &Library, operation: Out<Handle>) -> Result {
        operation.set(mpi.operations.free(operation.get())?)
    }
);
