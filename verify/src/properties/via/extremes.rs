//! What a whole cluster would take too long to show: segments of gigabytes, and answers that
//! never come.

use scivia_spec::descriptor::{Descriptor, Operation, Remote, Segment, Side};
use scivia_spec::page_table::Handle;
use scivia_spec::via::operation::{ANSWER, READ, SEND};
use scivia_spec::via::result::TAKEN;
use scivia_spec::via::{BLOCK_BYTES, Reliability, offset};

use super::testbed::{Packet, Testbed};
use crate::prelude::*;

/// Well above the descriptors.
const ADDRESS: u64 = 0x2000;
const REMOTE: Remote = Remote { address: 0, handle: Handle(1) };

fn segment(length: u32) -> Segment {
    Segment { address: ADDRESS, handle: Handle(1), length }
}

/// Each length has one high bit, without which it would end within a packet or two. One
/// segment rides with its doorbell, and two are fetched.
fn a_long_segment_is_not_cut_short(rig: &Rig, rest: u32) -> Verdict {
    for (length, count) in (11..32).flat_map(|bit| [1, 2].map(|count| ((1 << bit) + rest, count))) {
        let work = Descriptor::new(Operation::Message, &[segment(length), segment(0)][..count]);
        let mut bed = Testbed::new(rig, Reliability::Reception)?;
        bed.answer_reads();
        bed.post(Side::Receive, &work)?;
        for sequence in 0..3 {
            let first = sequence == 0;
            bed.deliver(Packet {
                operation: SEND,
                sequence,
                first,
                bytes: 16,
                ..Packet::default()
            })?;
        }
        assert_eq!(bed.results()?, [TAKEN; 3], "a receive of {length}");

        for operation in [SEND, ANSWER] {
            let mut bed = Testbed::new(rig, Reliability::Reception)?;
            bed.answer_reads();
            let (first, last, extension) = (true, true, Some([ADDRESS, length.into()]));
            match operation {
                SEND => _ = bed.post(Side::Send, &work)?,
                _ => bed.deliver(Packet {
                    operation: READ,
                    first,
                    last,
                    extension,
                    ..Packet::default()
                })?,
            }
            let fields = [offset::OPERATION, offset::BYTES, offset::LAST];
            let sent = bed.sent.iter().take(4).map(|&sent| fields.map(|field| field.get(sent)));
            assert_eq!(Vec::from_iter(sent), [[operation, BLOCK_BYTES, 0]; 4], "of {length}");
        }
    }
    Ok(())
}

/// One segment rides with its doorbell, and two are fetched.
fn only_a_fence_or_a_read_waits_for_earlier_packets(rig: &Rig, (): ()) -> Verdict {
    let read = Operation::RdmaRead(REMOTE);
    for operation in [Operation::Message, Operation::RdmaWrite(REMOTE), read] {
        for (fence, segments) in [(false, 1), (true, 1), (false, 2), (true, 2)] {
            let data =
                &[segment(8); 2][..if operation == Operation::Message { segments } else { 1 }];
            let mut bed = Testbed::new(rig, Reliability::Reception)?;
            bed.answer_reads();
            bed.is_silent = true;
            bed.post(Side::Send, &Descriptor::default())?;
            bed.post(Side::Send, &Descriptor { fence, ..Descriptor::new(operation, data) })?;
            let expected = if fence || operation == read { 1 } else { 1 + data.len() };
            assert_eq!(bed.sent.len(), expected, "{operation:?} of {segments}, fenced: {fence}");
        }
    }
    Ok(())
}

properties! {
    design: "topology: {ring: 2}";
    a_long_segment_is_not_cut_short: 1 cases of 0..16u32;
    only_a_fence_or_a_read_waits_for_earlier_packets: 1 cases of Just(());
}
