//! A descriptor as it lies in memory, on either queue, and the doorbell that copies it.

use scivia_spec::descriptor::{
    Descriptor, Doorbell, Head, Operation, RDMA_READ, RDMA_WRITE, Remote, SEND_OR_RECEIVE, Segment,
    Side, place, summary,
};
use scivia_spec::page_table::Handle;

const ADDRESS: u64 = 0x8765_43c0;
const HANDLE: Handle = Handle(0xc);

pub fn check(bytes: &[u8]) -> bool {
    // The same bytes as a store to a doorbell page.
    let offset = bytes.first().map_or(0, |&byte| byte.into());
    if let Some(bell) = Doorbell::decode(offset, bytes) {
        assert!((offset..=offset + bytes.len() as u64 - 8).contains(&bell.offset()));
    }
    [Side::Send, Side::Receive].map(|side| check_on(side, bytes)).contains(&true)
}

fn check_on(side: Side, bytes: &[u8]) -> bool {
    let bell = Doorbell::new(side, ADDRESS, HANDLE, bytes, |_, _| false);
    let stored = Vec::from_iter(bell.words().iter().flat_map(|word| word.to_le_bytes()));
    let rung = Doorbell::decode(bell.offset(), &stored).expect("a doorbell rings");
    assert_eq!((rung.side(), rung.descriptor()), (side, (ADDRESS, HANDLE)));

    let Ok(work) = Descriptor::decode(side, bytes) else {
        assert_eq!(bell.words().len(), 1, "a descriptor that is refused has a copy");
        return false;
    };
    let length = Head::decode(bytes).expect("it has a head").bytes();
    let encoded = work.encode().expect("what was decoded fits");
    assert_eq!(encoded.len(), length);
    assert_eq!(Descriptor::decode(side, &encoded).as_ref(), Ok(&work));
    assert_eq!(Descriptor::decode(side, &bytes[..length]).as_ref(), Ok(&work));
    assert!(Descriptor::decode(side, &bytes[..length - 1]).is_err());
    check_copy(&work, bell.words());
    true
}

/// The doorbell reads the bytes by itself, and must make the same of them.
fn check_copy(work: &Descriptor, words: &[u64]) {
    let segment = work.segments.first().copied().unwrap_or_default();
    let fits = work.segments.len() <= 1 && u64::from(segment.length) <= summary::LENGTH.max();
    let [ref places @ .., copied, _] = *words else {
        return assert!(!fits, "a short descriptor has no copy");
    };
    let place = |address: u64, handle: Handle| {
        place::HANDLE.put(handle.0.into()) | address & place::ADDRESS.mask()
    };
    let (operation, remote) = match work.operation {
        Operation::Message => (SEND_OR_RECEIVE, None),
        Operation::RdmaWrite(remote) => (RDMA_WRITE, Some(remote)),
        Operation::RdmaRead(remote) => (RDMA_READ, Some(remote)),
    };
    let far = remote.map(|Remote { address, handle }| place(address, handle));
    assert!(fits && far.iter().chain(&[place(segment.address, segment.handle)]).eq(places));
    let expected = summary::OPERATION.put(operation)
        | summary::LENGTH.put(segment.length.into())
        | summary::FENCE.put(work.fence.into())
        | summary::IMMEDIATE.put(work.immediate.is_some().into())
        | summary::IMMEDIATE_DATA.put(work.immediate.unwrap_or(0).into());
    assert_eq!(copied, expected);
}

pub fn seeds() -> Vec<Vec<u8>> {
    let segment = Segment { address: 0x7f00_1234_5678, handle: Handle(0xb), length: 9 };
    let remote = Remote { address: 0x40, handle: Handle(0xa) };
    let operations = [Operation::Message, Operation::RdmaWrite(remote), Operation::RdmaRead(remote)];
    let works = operations.into_iter().flat_map(|operation| {
        [0, 1, 3].map(|count| Descriptor {
            immediate: (count == 1).then_some(7),
            ..Descriptor::new(operation, &vec![segment; count])
        })
    });
    works.filter_map(|work| work.encode()).collect()
}
