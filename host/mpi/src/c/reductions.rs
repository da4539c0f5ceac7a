//! Reductions, and the program's own operations.

use super::arguments::check_apart;
use super::collectives::check_root;
use super::prelude::*;
use crate::collective::Collective;
use crate::datatype::{Buffer, too_large};
use crate::operation::{Combiner, Operation, UserFunction};

/// A rank's contribution, which in place lies at `into`, and how to combine it.
fn operand(
    mpi: &Library,
    data: Address,
    into: Option<Address>,
    count: c_int,
    datatype: Handle,
    operation: Handle,
) -> Result<(Buffer, Combiner)> {
    let own = match mpi.buffer_or_in_place(data, count, datatype)? {
        Some(own) if into == Some(data) => check_apart(&own, &own).map(|()| own)?,
        Some(own) => own,
        None => mpi.buffer(into.unwrap_or(data), count, datatype)?,
    };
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
        let into = (comm.rank == root).then_some(into);
        let result = into.map(|into| mpi.buffer(into, count, datatype)).transpose()?;
        let (own, combiner) = operand(mpi, data, into, count, datatype, operation)?;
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
        let (own, combiner) = operand(mpi, data, Some(into), count, datatype, operation)?;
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
        let (own, combiner) = operand(mpi, data, Some(into), count, datatype, operation)?;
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
        let (own, combiner) = operand(mpi, data, Some(into), total, datatype, operation)?;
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
