//! A process that writes any descriptors, and stores anything to its doorbell pages.

use scivia_host::{Side, Vi};
use scivia_sim::Buffer;
use scivia_spec::descriptor::{
    ALIGNMENT, Descriptor, Doorbell, MAX_SEGMENTS, NEXT, NEXT_HANDLE, Operation, control, doorbell,
    summary,
};
use scivia_spec::pci::DOORBELL_BAR;

use super::Scene;
use super::dice::Dice;
use super::estate::{Estate, PAGE};

/// One of a VI's queues, which the process keeps itself.
pub(super) struct Queue {
    vi: Vi,
    side: Side,
    /// Where the last descriptor lies.
    newest: Option<Buffer>,
}

impl Queue {
    pub fn both(vi: Vi) -> [Self; 2] {
        [Side::Send, Side::Receive].map(|side| Self { vi, side, newest: None })
    }

    /// Posts a descriptor from `own` memory. Each part of that goes wrong `percent` of the time.
    pub fn post(&mut self, scene: &mut Scene, [own, far]: [&Estate; 2], percent: u64) {
        let dice = &mut scene.dice;
        let bytes = self.any_descriptor(dice, [own, far], percent);
        // The last block of the region leaves a long descriptor's end outside.
        let blocks = own.local.length as u64 / ALIGNMENT;
        let block = if dice.chance(percent) { blocks - 1 } else { dice.below(blocks - 64) };
        let start = (block * ALIGNMENT) as usize;
        let place = own.local.slice(start..own.local.length.min(start + bytes.len()));
        scene.cluster.write(place, &bytes[..place.length]);

        let named =
            if dice.chance(percent / 2) { own.any_bytes(dice, own.local, 100) } else { place };
        if let Some(previous) = self.newest.replace(place) {
            let field = |at: u64| previous.slice(at as usize..previous.length);
            scene.cluster.write(field(NEXT), &named.address.to_le_bytes());
            scene.cluster.write(field(NEXT_HANDLE), &named.handle.0.to_le_bytes());
        }
        let inlines = dice.chance(50);
        let bell = match dice.chance(50) {
            true => Doorbell::new(self.side, named.address, named.handle, &bytes, |_, _| inlines),
            false => Doorbell::plain(self.side, named.address, named.handle),
        };
        let (offset, stored, times) = any_store(dice, bell, percent);
        for _ in 0..times {
            scene.cluster.host(own.node).write(
                DOORBELL_BAR,
                self.vi.doorbell_page() + offset,
                &stored,
            );
        }
    }

    fn any_descriptor(&self, dice: &mut Dice, [own, far]: [&Estate; 2], percent: u64) -> Vec<u8> {
        let remote = far.any_bytes(dice, far.open, percent).remote();
        let operation = match dice.below(4) {
            _ if self.side == Side::Receive => Operation::Message,
            0 => Operation::RdmaWrite(remote),
            1 => Operation::RdmaRead(remote),
            _ => Operation::Message,
        };
        let count = if dice.chance(2) {
            dice.up_to(MAX_SEGMENTS - 1)
        } else {
            dice.pick(&[0, 1, 1, 1, 2, 3])
        };
        let segments = (0..count).map(|_| {
            let bytes = own.any_bytes(dice, own.open, percent);
            let is_tiny = count > 3 || self.side == Side::Send && dice.chance(40);
            bytes.slice(0..if is_tiny { bytes.length % 20 } else { bytes.length }).segment()
        });
        let work = Descriptor {
            operation,
            segments: segments.collect(),
            immediate: dice.chance(20).then(|| dice.word() as u32),
            fence: dice.chance(10),
        };
        let mut bytes = work.encode().expect("the segments fit");
        if dice.chance(percent) {
            let words = bytes.as_chunks_mut().0;
            let index = if dice.chance(60) { 1 } else { dice.index(words.len()) };
            let word = u64::from_le_bytes(words[index]);
            let spoilt =
                if index == 1 { dice.spoil(word, control::FIELDS) } else { dice.flip(word, 64) };
            words[index] = spoilt.to_le_bytes();
        }
        if dice.chance(percent / 4) {
            bytes = dice.bytes(bytes.len());
        }
        bytes
    }
}

/// The offset and bytes of a doorbell's store, and how often to make it.
fn any_store(dice: &mut Dice, bell: Doorbell, percent: u64) -> (u64, Vec<u8>, u64) {
    let (mut words, mut offset, mut times) = (bell.words().to_vec(), bell.offset(), 1);
    let (last, mut cut) = (words.len() - 1, 0);
    if dice.chance(percent) {
        match dice.below(8) {
            0 => words[last] = dice.spoil(words[last], doorbell::FIELDS),
            1 => words.fill_with(|| dice.word()),
            2 => offset = dice.flip(offset, 12).min(PAGE as u64 - 32),
            3 => cut = 1 + dice.index(7),
            4 => times = 2 + dice.up_to(20),
            _ => {
                let index = last.saturating_sub(1 + dice.index(2));
                words[index] = dice.spoil(words[index], summary::FIELDS);
            }
        }
    }
    let bytes = Vec::from_iter(words.iter().flat_map(|word| word.to_le_bytes()));
    (offset, bytes[..bytes.len() - cut].to_vec(), times)
}
