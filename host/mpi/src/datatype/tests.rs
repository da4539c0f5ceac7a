//! Random nests of types, against the flat list of bytes that the standard defines.

use std::rc::Rc;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::{Buffer, Datatype};

/// A type, the offset of each byte of its data, and the bytes before each basic value.
#[derive(Clone, Debug)]
struct Flat {
    datatype: Rc<Datatype>,
    bytes: Vec<isize>,
    starts: Vec<usize>,
}

impl Flat {
    fn new<'a>(datatype: Datatype, elements: impl Iterator<Item = (isize, &'a Self)>) -> Self {
        let mut flat = Self { datatype: datatype.into(), bytes: vec![], starts: vec![] };
        for (offset, element) in elements {
            flat.starts.extend(element.starts.iter().map(|start| start + flat.bytes.len()));
            flat.bytes.extend(element.bytes.iter().map(|byte| byte + offset));
        }
        flat
    }

    fn block(&self, offset: isize, length: usize) -> impl Iterator<Item = (isize, &Self)> {
        (0..length as isize).map(move |index| (offset + index * self.datatype.extent(), self))
    }

    fn blocks(blocks: &[(isize, usize, Self)]) -> Self {
        let datatype = Datatype::blocks(blocks.iter().map(|(at, n, of)| (*at, *n, &of.datatype)));
        Self::new(
            datatype.unwrap().padded(),
            blocks.iter().flat_map(|(at, n, of)| of.block(*at, *n)),
        )
    }
}

fn nests() -> impl Strategy<Value = Flat> {
    let basic = prop::sample::select(&[1usize, 2, 8][..]).prop_map(|size| Flat {
        datatype: Datatype::basic(size, size, None).into(),
        bytes: (0..size as isize).collect(),
        starts: vec![0],
    });
    basic.prop_recursive(3, 12, 3, |inner| {
        let vector = (0..4usize, 0..3usize, -9..17isize, inner.clone());
        let vector = vector.prop_map(|(count, length, stride, of)| {
            let elements = (0..count as isize).flat_map(|block| of.block(block * stride, length));
            Flat::new(Datatype::vector(count, length, stride, &of.datatype).unwrap(), elements)
        });
        let resized = (-4..4isize, -2..9isize, inner.clone()).prop_map(|(lower, extent, of)| {
            Flat::new(Datatype::resized(&of.datatype, lower, extent).unwrap(), of.block(0, 1))
        });
        let blocks = prop::collection::vec((-4..9isize, 0..3usize, inner), 0..4);
        prop_oneof![vector, resized, blocks.prop_map(|blocks| Flat::blocks(&blocks))]
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_part_of_any_type_is_read_from_its_own_bytes(
        of in nests(), count in 0..4usize, ends: [prop::sample::Index; 2],
    ) {
        let offsets = Flat::blocks(&[(0, count, of.clone())]).bytes;
        let reach = offsets.iter().map(|offset| offset.unsigned_abs()).max().unwrap_or(0);
        let memory: Vec<u8> = (0..=2 * reach).map(|index| (index % 251) as u8).collect();
        let origin = memory.as_ptr().expose_provenance() + reach;
        // SAFETY: it is only read, and `memory` has every offset.
        let buffer = unsafe { Buffer::new(origin, count, of.datatype) }.unwrap();
        prop_assert_eq!(buffer.len(), offsets.len());

        let [a, b] = ends.map(|end| end.index(offsets.len() + 1));
        let (part, mut read) = (a.min(b)..a.max(b), vec![0; a.abs_diff(b)]);
        buffer.read(part.start, &mut read);
        let at = |offset: &isize| memory[reach.wrapping_add_signed(*offset)];
        prop_assert_eq!(read, offsets[part].iter().map(at).collect::<Vec<_>>());

        if let Some(&first) = offsets.first() {
            let is_dense = offsets.windows(2).all(|pair| pair[0] + 1 == pair[1]);
            prop_assert_eq!(buffer.dense_start(), is_dense.then(|| origin.wrapping_add_signed(first)));
        }
    }

    #[test]
    fn values_are_counted_only_up_to_the_end_of_one(of in nests()) {
        let two = Flat::blocks(&[(0, 2, of.clone())]);
        for bytes in 0..two.bytes.len() {
            prop_assert_eq!(of.datatype.values_in(bytes), two.starts.binary_search(&bytes).ok());
        }
    }
}

#[test]
fn a_type_beyond_the_address_space_is_refused() {
    let huge = Rc::new(Datatype::vector(1 << 31, 1 << 30, 1 << 30, &Datatype::byte()).unwrap());
    assert!(Datatype::blocks([(0, 2, &huge)]).is_ok());
    assert!(Datatype::blocks([(0, 4, &huge)]).is_err());
    assert!(Datatype::vector(3, 1, isize::MAX / 2, &huge).is_err());
    assert!(Datatype::resized(&huge, isize::MAX, 1).is_err());
}
