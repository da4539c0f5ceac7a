//! One word, as an entry of the page table, of a completion queue and of a routing table.

use scivia_spec::notify::{self, Reader};
use scivia_spec::page_table::{Entry, Rights};
use scivia_spec::routing::Route;

pub fn check(bytes: &[u8]) -> bool {
    let Some(word) = bytes.first_chunk().copied().map(u64::from_le_bytes) else { return false };
    let route = Route::decode(word as u32);
    assert_eq!((Route::decode(route.encode()), route.encode() & !word as u32), (route, 0));

    let mut reader = Reader::new(1);
    let taken = reader.take(word as u32);
    assert_eq!(taken, taken.and_then(|entry| Reader::new(1).take(entry.encode(0))));
    assert_eq!(reader.offset(), notify::ENTRY_BYTES * u64::from(reader.taken()));
    assert!(taken.is_none() || reader.take(word as u32).is_none(), "an entry is taken twice");

    Entry::decode(word).inspect(|entry| assert_eq!(entry.encode(), word)).is_some()
}

pub fn seeds() -> Vec<Vec<u8>> {
    let completed = notify::Entry::Completed { vi: 3, receive: true };
    let frames = [completed.encode(0), Route::new(5, Some(1), [0, 1]).encode()];
    let entry = |frame: u32| Entry { frame: frame.into(), tag: 1, key: 2, rights: Rights::LOCAL };
    frames.map(|frame| entry(frame).encode().to_le_bytes().to_vec()).into()
}
