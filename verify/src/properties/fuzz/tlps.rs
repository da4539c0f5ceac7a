//! Random and malformed TLPs on the host port.
//!
//! The host is trusted: a sound write to the registers or to configuration space may rightly do
//! anything, and so may a completion for an open read of the page table. Those are left out here.

use std::collections::BTreeMap;

use scivia_host::{Import, Span};
use scivia_sim::pcie::{Bar, NODE_ID};
use scivia_spec::pci::{DOORBELL_BAR, PAGE_BYTES, REGISTER_BAR, WINDOW_BAR};
use scivia_spec::tlp::{
    Completion, Header, Request, Transaction, completion_route, config_target, head, kind, status,
};
use scivia_spec::window::control;

use super::Scene;
use super::dice::Dice;
use super::estate::Estate;
use crate::prelude::*;

/// Each TLP has a requester id of its own, from here up.
const FIRST_REQUESTER: u16 = 0x4000;

pub(super) fn any_tlp_gets_one_answer_or_none(scene: &mut Scene, inputs: usize) -> Verdict {
    scene.start_bystander()?;
    let (victim, peer) = (scene.victim, scene.peer);
    let [own, far] = [Estate::new(scene, victim)?, Estate::new(scene, peer)?];
    // The whole page, so that it is the exporter that refuses the bytes round the export.
    let offset = far.export(scene)?[0].offset / PAGE_BYTES * PAGE_BYTES;
    let import = scene.cluster.driver(victim, |driver, device| {
        driver.import(device, own.tag, peer as u16, Span { offset, length: PAGE_BYTES })
    })?;
    let host = scene.cluster.host(victim);
    let aim = Aim {
        bars: [REGISTER_BAR, DOORBELL_BAR, WINDOW_BAR].map(|bar| host.bar(bar)),
        import,
        spared: scene.bystander.iter().flat_map(|other| other.doorbells(victim)).collect(),
    };

    let mut sent = BTreeMap::new();
    for requester in (FIRST_REQUESTER..).take(inputs) {
        let tlp = aim.any_tlp(&mut scene.dice, requester);
        if !aim.is_trusted(&tlp) {
            let host = scene.cluster.host(victim);
            host.write(WINDOW_BAR, import.control() + control::FAULT, &[0; 4]);
            host.send_raw(tlp.clone());
            sent.insert(requester, tlp);
        }
        let pause = scene.dice.pick(&[0, 0, 0, 64]);
        scene.run(pause)?;
        scene.until("the port", |scene| Ok(!scene.cluster.host(victim).cpu_is_stalled()))?;
    }
    scene.settle()?;
    // Now that no read is open, completions may bear the node's own id and tags.
    for _ in 0..inputs / 10 {
        let tag = scene.dice.below(32) as u16;
        let read = Request::memory_read(scene.dice.below(256), 1 + scene.dice.index(256));
        let transaction = Transaction { requester: NODE_ID, tag, ..Transaction::default() };
        let tlp = any_completion(&mut scene.dice, Request { transaction, ..read });
        scene.cluster.host(victim).send_raw(tlp);
    }
    scene.settle()?;
    judge_answers(scene, &sent);
    own.vacate(scene)?;
    far.vacate(scene)?;
    scene.assert_works()
}

struct Aim {
    bars: [Bar; 3],
    import: Import,
    /// The bystander's doorbell pages.
    spared: Vec<u64>,
}

impl Aim {
    fn any_address(&self, dice: &mut Dice) -> u64 {
        let ([registers, doorbells, windows], import) = (self.bars, self.import);
        let bar = dice.pick(&self.bars);
        match dice.below(10) {
            0 | 1 => registers.address + dice.up_to(2048),
            2 => doorbells.address + PAGE_BYTES * dice.below(4) + dice.below(128),
            3..6 => windows.address + import.window() + dice.up_to(PAGE_BYTES),
            6 => windows.address + import.control() + dice.pick(&[0, 0x10, 0x18, control::RESULT]),
            7 | 8 => bar.address + dice.up_to(bar.bytes),
            _ => dice.flip(bar.address, 64),
        }
    }

    fn any_tlp(&self, dice: &mut Dice, requester: u16) -> Vec<u32> {
        let most = if dice.chance(2) { 4092 } else { dice.pick(&[8, 8, 40, 300]) };
        let mut request = Request::memory_read(self.any_address(dice), dice.up_to(most) as usize);
        request.has_data = dice.chance(50);
        request.poisoned = dice.chance(15);
        request.transaction.tag = dice.below(1024) as u16;
        match dice.below(10) {
            0 => request.kind = dice.below(head::KIND.max() + 1),
            1 => {
                let config =
                    Request::config_read(NODE_ID + dice.pick(&[0, 0, 1]), dice.below(256), 1);
                request =
                    Request { has_data: request.has_data, poisoned: request.poisoned, ..config };
            }
            2 => request.transaction.requester = NODE_ID,
            _ => {}
        }
        let mut tlp = Vec::new();
        request.encode(&mut tlp);
        tlp.extend((0..request.dwords * usize::from(request.has_data)).map(|_| dice.word() as u32));
        if request.transaction.requester == NODE_ID {
            tlp = any_completion(dice, request);
        } else if dice.chance(40) {
            spoil(dice, &mut tlp);
        }
        if let Some(second) = tlp.get_mut(1) {
            *second = *second & 0xffff | u32::from(requester) << 16;
        }
        tlp
    }

    /// Whether the TLP may rightly harm the bystander. This reads even those that make no sense.
    fn is_trusted(&self, tlp: &[u32]) -> bool {
        let [first, _, third, fourth] = [0, 1, 2, 3].map(|at| tlp.get(at).map_or(0, |&d| d.into()));
        let long = head::LONG.is_set(first);
        let (address, low) = if long { (third << 32 | fourth, fourth) } else { (third, third) };
        let writes = head::HAS_DATA.is_set(first) && !head::POISONED.is_set(first);
        let [registers, doorbells, _] = self.bars;
        let page = address.wrapping_sub(doorbells.address) / PAGE_BYTES * PAGE_BYTES;
        let is_reserved = address.wrapping_sub(registers.address) < registers.bytes
            || self.spared.contains(&page);
        let has_own_tag = completion_route::REQUESTER.get(low) == u64::from(NODE_ID)
            && completion_route::TAG.get(low) < 32
            && !head::TAG_8.is_set(first)
            && !head::TAG_9.is_set(first);
        match head::KIND.get(first) {
            _ if head::PREFIX.is_set(first) => false,
            kind::MEMORY => writes && is_reserved,
            kind::CONFIG => writes && config_target::FUNCTION.get(low) == 0,
            kind::COMPLETION => has_own_tag,
            _ => false,
        }
    }
}

/// Changes a field of the header, or the length of the whole.
fn spoil(dice: &mut Dice, tlp: &mut Vec<u32>) {
    match dice.below(5) {
        0 => tlp.truncate(1 + dice.up_to(tlp.len() as u64 - 1) as usize),
        1 => tlp.extend((0..=dice.up_to(40)).map(|_| dice.word() as u32)),
        _ => {
            let word = dice.spoil(u64::from(tlp[1]) << 32 | u64::from(tlp[0]), head::FIELDS);
            tlp[..2].copy_from_slice(&[word as u32, (word >> 32) as u32]);
        }
    }
}

/// A completion for `read` with random data, which is seldom quite the right one.
pub(super) fn any_completion(dice: &mut Dice, read: Request) -> Vec<u32> {
    let whole = Completion { dwords: read.dwords, ..read.completion(0, status::SUCCESS) };
    let completion = match dice.below(6) {
        0 => Completion { status: dice.below(8), dwords: 0, ..whole },
        1 => Completion { byte_count: 1 + dice.up_to(4095) as usize, ..whole },
        2 => Completion { lower_address: dice.below(128) as u8, ..whole },
        3 => Completion { dwords: dice.up_to(140) as usize, ..whole },
        _ => whole,
    };
    let mut tlp = Vec::new();
    completion.encode(&mut tlp);
    tlp.extend((0..completion.dwords).map(|_| dice.word() as u32));
    let first = tlp[0];
    if dice.chance(40) {
        spoil(dice, &mut tlp);
    }
    // It stays a completion, with its tag where it was.
    let kept = (head::KIND.mask() | head::LONG.mask()) as u32;
    tlp[0] = tlp[0] & !kept | first & kept;
    tlp
}

/// A sound request gets all its bytes or one refusal. One that is posted or cut short gets nothing, and
/// one that is malformed in another way gets either.
fn judge_answers(scene: &mut Scene, sent: &BTreeMap<u16, Vec<u32>>) {
    let watch = scene.cluster.host(scene.victim).watch.as_mut().expect("the victim is watched");
    let mut answers = BTreeMap::<_, Vec<_>>::new();
    for answer in watch.unclaimed.drain(..) {
        answers.entry(answer.transaction.requester).or_default().push(answer);
    }
    for (requester, tlp) in sent {
        let (answers, start) =
            (answers.remove(requester).unwrap_or_default(), &tlp[..tlp.len().min(4)]);
        let case = format!("{start:08x?} of {} doublewords got {answers:x?}", tlp.len());
        let first = u64::from(tlp[0]);
        let payload = head::HAS_DATA.get(first) * ((head::LENGTH.get(first) + 1023) % 1024 + 1);
        let is_cut = (tlp.len() as u64) < 3 + head::LONG.get(first) + payload;
        let ends = |answer: &Completion| {
            let reach = answer.byte_count + usize::from(answer.lower_address % 4);
            answer.dwords == 0 || reach <= 4 * answer.dwords
        };
        let is_whole = answers.iter().position(ends) == answers.len().checked_sub(1);
        assert!(is_whole, "an answer has no end, or two: {case}");
        match Header::decode(tlp) {
            Ok((Header::Request(request), _)) if !request.is_posted() && is_defined(&request) => {
                let Some(answer) = answers.first() else { panic!("no answer came: {case}") };
                let due = request.completion(answer.completer, answer.status);
                assert_eq!(answer.transaction, due.transaction, "{case}");
                if answer.is_success() && !request.has_data {
                    let dwords: usize = answers.iter().map(|answer| answer.dwords).sum();
                    assert!(
                        dwords <= request.dwords && answer.byte_count == due.byte_count,
                        "{case}"
                    );
                }
                scene.tally.add("a request that was served", answer.is_success());
                scene.tally.add("a request that was refused", !answer.is_success());
            }
            Ok((Header::Request(request), _)) if !request.is_posted() => {}
            Err(_) if !is_cut => scene.tally.add("another malformed TLP", true),
            decoded => {
                assert!(answers.is_empty(), "it needed no answer: {case}");
                scene.tally.add("a TLP that was cut short", decoded.is_err());
                scene.tally.add("a write, message or completion", decoded.is_ok());
            }
        }
    }
    assert!(answers.is_empty(), "nobody asked for {answers:x?}");
}

fn is_defined(request: &Request) -> bool {
    match request.kind {
        kind::MEMORY | kind::LOCKED_READ | kind::IO | kind::CONFIG | kind::BRIDGE_CONFIG => true,
        other => (kind::FETCH_ADD..=kind::COMPARE_SWAP).contains(&other),
    }
}
