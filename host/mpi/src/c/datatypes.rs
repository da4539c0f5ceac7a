//! Derived datatypes, and packing.

use super::prelude::*;
use super::status::int_or_undefined;
use crate::datatype::{BYTE, Buffer, Datatype, too_large};

type Type = Rc<Datatype>;

fn scaled(elements: c_int, of: &Datatype) -> Result<isize> {
    (elements as isize).checked_mul(of.extent()).ok_or_else(too_large)
}

fn blocks<'a>(
    offsets: Vec<isize>,
    lengths: Array<c_int>,
    types: impl Iterator<Item = &'a Type>,
) -> Result<Datatype> {
    let lengths = lengths.counts(offsets.len())?;
    Datatype::blocks(offsets.into_iter().zip(lengths).zip(types).map(|((at, n), of)| (at, n, of)))
}

/// The next `length` bytes of a packed buffer. Moves the position past them.
fn advance(
    mpi: &Library,
    packed: Address,
    size: c_int,
    position: Out<c_int>,
    length: usize,
) -> Result<Buffer> {
    let (packed, start) = (mpi.buffer(packed, size, BYTE)?, position.get());
    Class::ARG.unless((0..=size).contains(&start), || {
        format!("position {start} is not within {size} bytes")
    })?;
    let (start, left) = (start as usize, (size - start) as usize);
    Class::TRUNCATE.unless(length <= left, || {
        format!("it takes {length} packed bytes, and {left} are left")
    })?;
    position.set((start + length) as c_int)?;
    Ok(packed.part(start..start + length))
}

export!(
    fn Type_contiguous(mpi: &Library, count: Count, of: Type, new: Out<Handle>) -> Result {
        new.set(mpi.datatypes.add(Datatype::blocks([(0, count.0, &of)])?))
    }

    fn Type_vector(
        mpi: &Library,
        count: Count,
        length: Count,
        stride: c_int,
        of: Type,
        new: Out<Handle>,
    ) -> Result {
        new.set(mpi.datatypes.add(Datatype::vector(count.0, length.0, scaled(stride, &of)?, &of)?))
    }

    #[also(Type_hvector)]
    fn Type_create_hvector(
        mpi: &Library,
        count: Count,
        length: Count,
        stride: isize,
        of: Type,
        new: Out<Handle>,
    ) -> Result {
        new.set(mpi.datatypes.add(Datatype::vector(count.0, length.0, stride, &of)?))
    }

    fn Type_indexed(
        mpi: &Library,
        count: Count,
        lengths: Array<c_int>,
        offsets: Array<c_int>,
        of: Type,
        new: Out<Handle>,
    ) -> Result {
        let offsets = offsets.read(count.0)?.into_iter().map(|offset| scaled(offset, &of));
        let offsets = offsets.collect::<Result<_>>()?;
        new.set(mpi.datatypes.add(blocks(offsets, lengths, std::iter::repeat(&of))?))
    }

    #[also(Type_hindexed)]
    fn Type_create_hindexed(
        mpi: &Library,
        count: Count,
        lengths: Array<c_int>,
        offsets: Array<isize>,
        of: Type,
        new: Out<Handle>,
    ) -> Result {
        new.set(mpi.datatypes.add(blocks(offsets.read(count.0)?, lengths, std::iter::repeat(&of))?))
    }

    #[also(Type_struct)]
    fn Type_create_struct(
        mpi: &Library,
        count: Count,
        lengths: Array<c_int>,
        offsets: Array<isize>,
        types: Array<Handle>,
        new: Out<Handle>,
    ) -> Result {
        let types = types.read(count.0)?.into_iter().map(|handle| mpi.datatypes.get(handle));
        let types = types.collect::<Result<Vec<_>>>()?;
        new.set(mpi.datatypes.add(blocks(offsets.read(count.0)?, lengths, types.iter())?.padded()))
    }

    fn Type_create_resized(
        mpi: &Library,
        of: Type,
        lower: isize,
        extent: isize,
        new: Out<Handle>,
    ) -> Result {
        new.set(mpi.datatypes.add(Datatype::resized(&of, lower, extent)?))
    }

    fn Type_commit(mpi: &Library, datatype: Out<Handle>) -> Result {
        mpi.datatypes.get(datatype.get()).map(|datatype| datatype.is_committed.set(true))
    }

    fn Type_free(mpi: &Library, datatype: Out<Handle>) -> Result {
        datatype.set(mpi.datatypes.free(datatype.get())?)
    }

    fn Type_size(mpi: &Library, datatype: Type, size: Out<c_int>) -> Result {
        size.set(int_or_undefined(Some(datatype.size)))
    }

    fn Type_get_extent(
        mpi: &Library,
        datatype: Type,
        lower: Out<isize>,
        extent: Out<isize>,
    ) -> Result {
        lower.set(datatype.lower_bound()).and(extent.set(datatype.extent()))
    }

    fn Type_extent(mpi: &Library, datatype: Type, extent: Out<isize>) -> Result {
        extent.set(datatype.extent())
    }

    fn Type_lb(mpi: &Library, datatype: Type, lower: Out<isize>) -> Result {
        lower.set(datatype.lower_bound())
    }

    fn Type_ub(mpi: &Library, datatype: Type, upper: Out<isize>) -> Result {
        upper.set(datatype.lower_bound() + datatype.extent())
    }

    #[also(Address)]
    fn Get_address(mpi: &Library, location: Address, address: Out<Address>) -> Result {
        address.set(location)
    }

    fn Pack(
        mpi: &Library,
        data: Address,
        count: c_int,
        datatype: Handle,
        packed: Address,
        size: c_int,
        position: Out<c_int>,
        _comm: Rc<Comm>,
    ) -> Result {
        let data = mpi.buffer(data, count, datatype)?;
        advance(mpi, packed, size, position, data.len())?.fill_from(&data)
    }

    fn Unpack(
        mpi: &Library,
        packed: Address,
        size: c_int,
        position: Out<c_int>,
        into: Address,
        count: c_int,
        datatype: Handle,
        _comm: Rc<Comm>,
    ) -> Result {
        let into = mpi.buffer(into, count, datatype)?;
        into.fill_from(&advance(mpi, packed, size, position, into.len())?)
    }

    fn Pack_size(
        mpi: &Library,
        count: Count,
        datatype: Type,
        _comm: Rc<Comm>,
        size: Out<c_int>,
    ) -> Result {
        size.set(int_or_undefined(count.0.checked_mul(datatype.size)))
    }
);
