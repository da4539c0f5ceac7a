//! Doorbell writes whose words come at exact cycles.

use scivia_spec::descriptor::{
    ALIGNMENT, INLINE_SEND_BYTES, INLINE_WRITE_BYTES, RDMA_WRITTEN, SENT,
};
use scivia_spec::descriptor::{Descriptor, Doorbell, Operation, Remote, Segment, Side};
use scivia_spec::page_table::Handle;
use scivia_spec::via::Reliability;

use super::pair::{Fallible, done};
use super::testbed::{SETTLING, Store, Testbed, stores_of};
use crate::prelude::*;

/// The shortest stall after which a lookup gets the tray.
const PATIENCE: u64 = 16;
/// Writes start this far apart, so one of them stalls as the lookup comes.
const DELAY_STEP: u64 = PATIENCE / 2;

/// Where the descriptors and the data lie. A receive of zeros is an empty one.
const SEND: u64 = 0;
const RECEIVES: [u64; 2] = [ALIGNMENT, 2 * ALIGNMENT];
const DATA: u64 = 0x1000;

/// A host that holds a send of `data`, and the write that posts it with its data.
fn prepare(rig: &Rig, operation: Operation, data: &[u8]) -> Fallible<(Testbed, Vec<Store>)> {
    let mut bed = Testbed::new(rig, Reliability::Reception)?;
    let source = Segment { address: DATA, handle: Handle(1), length: data.len() as u32 };
    let send = Descriptor { immediate: Some(7), ..Descriptor::new(operation, &[source]) };
    let send = send.encode().expect("it is short");
    bed.memory.extend((SEND..).zip(send.iter().copied()));
    bed.memory.extend((DATA..).zip(data.iter().copied()));
    let doorbell = Doorbell::new(Side::Send, SEND, Handle(1), &send, |_, inline| {
        inline.copy_from_slice(data);
        true
    });
    Ok((bed, stores_of(&doorbell)))
}

/// Makes the cache ask for the tray a few dozen cycles from now: it looks the second receive up once
/// the first has come from the host.
fn start_lookup(bed: &mut Testbed) -> Verdict {
    for address in RECEIVES {
        bed.store(&stores_of(&Doorbell::plain(Side::Receive, address, Handle(1))))?;
    }
    bed.run(SETTLING)?;
    bed.answer_reads();
    Ok(())
}

/// All that the send leads to: its packet's offset and payload, and its Status.
fn effects(bed: &mut Testbed) -> Fallible<(Vec<u64>, Vec<u8>, u32)> {
    bed.run(SETTLING)?;
    let payload = bed.sent_words.take_all().into_iter().flat_map(|[word]| word.to_le_bytes());
    Ok((bed.sent.clone(), payload.collect(), bed.status(SEND)))
}

/// The write stalls after each of its words, and a lookup comes before, in or after the stall. Both
/// copies need all three words.
fn a_stalled_doorbell_write_loses_at_most_its_copy(rig: &Rig, case: (Vec<u8>, u64)) -> Verdict {
    let (data, least_delay) = case;
    let write = Operation::RdmaWrite(Remote { address: 0x2468, handle: Handle(2) });
    for (operation, length, code) in
        [(Operation::Message, INLINE_SEND_BYTES, SENT), (write, INLINE_WRITE_BYTES, RDMA_WRITTEN)]
    {
        let data = &data[..length as usize];
        let (mut bed, stores) = prepare(rig, operation, data)?;
        bed.store(&stores)?;
        let expected = effects(&mut bed)?;
        let (_, payload, status) = &expected;
        assert!(payload.ends_with(data), "{payload:x?}");
        assert_eq!(*status, done(code, None));

        for (before, after) in (1..stores.len()).map(|cut| stores.split_at(cut)) {
            let case = format!("{operation:?}, stalled after {} words", before.len());
            let (mut bed, _) = prepare(rig, operation, data)?;
            bed.store(before)?;
            bed.run(SETTLING)?;
            bed.store(after)?;
            assert_eq!(effects(&mut bed)?, expected, "{case} with no lookup");

            for stall in [PATIENCE - 1, PATIENCE, SETTLING] {
                let mut was_lost = false;
                for delay in (least_delay..5 * DELAY_STEP).step_by(DELAY_STEP as usize) {
                    let case = format!("{case} for {stall} cycles, with a delay of {delay}");
                    let (mut bed, _) = prepare(rig, operation, data)?;
                    start_lookup(&mut bed)?;
                    bed.run(delay)?;
                    bed.store(before)?;
                    bed.run(stall)?;
                    if stall == SETTLING {
                        assert_eq!(bed.reads, RECEIVES, "a fetch is held up: {case}");
                    }
                    bed.store(after)?;
                    assert_eq!(effects(&mut bed)?, expected, "{case}");
                    bed.reads.retain(|address| !RECEIVES.contains(address));
                    assert!(matches!(bed.reads[..], [] | [SEND, DATA]), "{:x?}: {case}", bed.reads);
                    was_lost |= !bed.reads.is_empty();
                }
                assert_eq!(was_lost, stall >= PATIENCE, "{case} for {stall} cycles");
            }
        }
    }
    Ok(())
}

properties! {
    design: "topology: {ring: 2}";
    a_stalled_doorbell_write_loses_at_most_its_copy: 2 cases of
        (vec(any::<u8>(), INLINE_SEND_BYTES as usize), 0..DELAY_STEP);
}
