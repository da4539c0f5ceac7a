//! Odd accesses to registers and doorbells change nothing, and the counters count.

use scivia_host::{Device, Peer};
use scivia_spec::descriptor::{
    Descriptor, Doorbell, Operation, RECEIVE_DOORBELL, SENT, Side, status,
};
use scivia_spec::pci::{DOORBELL_BAR, REGISTER_BAR};
use scivia_spec::registers::{self, Access, context_command, context_status};
use scivia_spec::via::{Command, MAX_CONTEXTS, State};

use super::pair::{Fallible, Pair, done, received};
use crate::prelude::*;

fn read(pair: &mut Pair, offset: u64) -> Fallible<u64> {
    let value = pair
        .cluster
        .driver(0, |_, device| device.read_register(offset).map_err(scivia_host::Error::Device))?;
    Ok(value.into())
}

/// Runs a command on node 0, with a tag that owns no memory and a peer that does not exist.
fn run(pair: &mut Pair, command: Command, vi: u64) -> Fallible<u64> {
    let operands = u64::MAX.to_le_bytes();
    let word = context_command::COMMAND.put(command as u64) | context_command::VI.put(vi);
    let host = pair.cluster.host(0);
    host.write(REGISTER_BAR, registers::CONTEXT_ACCESS, &operands);
    host.write(REGISTER_BAR, registers::CONTEXT_COMMAND, &(word as u32).to_le_bytes());
    read(pair, registers::CONTEXT_STATUS)
}

fn offsets_with_nothing_to_read_give_zero(rig: &Rig, page: u64) -> Verdict {
    let mut pair = Pair::plain(rig)?;
    let readable =
        scivia_spec::registers::all().filter(|register| register.access != Access::WriteOnly);
    let readable = readable.map(|register| register.offset);
    let readable: Vec<_> =
        readable.chain(registers::counters().map(|(_, offset)| offset)).collect();
    let gaps = (0..0x220).step_by(4).filter(|offset| !readable.contains(offset));
    for offset in gaps.chain([page << 12, page << 12 | registers::COUNTERS]) {
        assert_eq!(read(&mut pair, offset)?, 0, "at {offset:#x}");
    }
    Ok(())
}

fn commands_in_the_wrong_state_do_nothing(rig: &Rig, (): ()) -> Verdict {
    let mut pair = Pair::plain(rig)?;
    let vi = u64::from(pair.sender.vi.index());
    for command in [Command::Open, Command::Connect] {
        assert_eq!(
            run(&mut pair, command, vi)?,
            context_status::STATE.put(State::Connected as u64)
        );
    }
    // The first context that is missing, and one whose low bits name the open one.
    let contexts = rig.design().params().contexts as u64;
    for missing in [contexts, contexts.next_power_of_two() + vi] {
        for &command in Command::ALL.iter().filter(|_| missing < MAX_CONTEXTS) {
            assert_eq!(run(&mut pair, command, missing)?, 0);
        }
    }
    pair.assert_works(rig, [pair.sender, pair.receiver])
}

fn packet_for_a_missing_context_is_refused(rig: &Rig, (): ()) -> Verdict {
    let mut pair = Pair::plain(rig)?;
    let (sender, receiver) = (pair.sender, pair.receiver);
    let own = u64::from(receiver.vi.index());
    let alias = rig.design().params().contexts.next_power_of_two() as u64 + own;
    pair.disconnect()?;
    // With every context present, a closed one stands in.
    let peer = Peer::new(1, if alias < MAX_CONTEXTS { alias } else { own ^ 1 } as u16, 7);
    pair.cluster.driver(0, |driver, device| driver.connect(device, sender.vi, peer))?;
    pair.connect_end(receiver, sender, 7)?;
    pair.expect(&[&[]])?;
    pair.cluster.post_send(sender, &[])?;
    assert_eq!(pair.cluster.wait_send(sender)?.status, done(SENT, Some(status::TRANSPORT_ERROR)));
    assert_eq!(pair.cluster.poll_receive(receiver)?, None);
    Ok(())
}

fn only_a_whole_doorbell_in_its_place_counts(rig: &Rig, stray: u64) -> Verdict {
    let mut pair = Pair::plain(rig)?;
    let (place, source) = (pair.cluster.buffer(1, 64)?, pair.noise(rig, 0, 8)?);
    let (real, decoy) = (pair.cluster.buffer(1, 8)?, pair.cluster.buffer(1, 8)?);
    pair.place(place, &[real]);
    let bell = pair.receiver.vi.doorbell_page() + RECEIVE_DOORBELL;
    let false_copy = Descriptor::new(Operation::Message, &[decoy.segment()]).encode();
    let false_copy = false_copy.ok_or("a descriptor holds one segment")?;
    let rung = Doorbell::new(Side::Receive, place.address, place.handle, &false_copy, |_, _| false);
    let bytes: Vec<u8> = rung.words().iter().flat_map(|word| word.to_le_bytes()).collect();
    let (copy, word) = bytes.split_at(16);

    let host = pair.cluster.host(1);
    host.write(DOORBELL_BAR, bell, &word[..4]);
    host.write(DOORBELL_BAR, bell + 4, &word[4..]);
    host.write(DOORBELL_BAR, bell + 8 * stray, word);
    host.write(REGISTER_BAR, bell, word);
    // A segment from another write may be another process's.
    host.write(DOORBELL_BAR, bell - 16, copy);
    host.write(DOORBELL_BAR, bell, word);
    assert_eq!(pair.cluster.counters(["doorbells"])?, [1]);
    pair.cluster.post_send(pair.sender, &[source])?;
    assert_eq!(pair.wait_at(place)?, received(8));
    assert_eq!(pair.cluster.read(real), pair.cluster.read(source));
    Ok(())
}

fn counters_count_descriptors_and_packets(rig: &Rig, (): ()) -> Verdict {
    let mut pair = Pair::plain(rig)?;
    // Three packets, and both descriptors ride with their doorbells.
    pair.assert_works(rig, [pair.sender, pair.receiver])?;
    // A fetch for each segment, and a packet that finds no receive.
    let empty = pair.cluster.buffer(0, 0)?;
    pair.cluster.post_rdma_write(pair.sender, &[empty, empty], empty)?;
    assert!(pair.cluster.wait_send(pair.sender)?.is_ok());
    pair.cluster.post_send(pair.sender, &[])?;
    assert!(!pair.cluster.wait_send(pair.sender)?.is_ok());
    let names = ["doorbells", "descriptor_fetches", "completions", "error_completions"];
    assert_eq!(pair.cluster.counters(names)?, [4, 2, 4, 1]);
    let names = ["via_packets_sent", "via_packets_taken", "via_packets_refused"];
    assert_eq!(pair.cluster.counters(names)?, [6, 5, 1]);
    Ok(())
}

fn occupied_has_128_bits_and_the_unnamed_are_zero(rig: &Rig, cycles: u64) -> Verdict {
    // The build that clusters use, to save a second one.
    let model = rig.rtl().build("node", rig.setup().build)?;
    let mut node = Bench::around(model.instance(rig.seed()), rig.seed());
    node.reset()?;
    node.run(cycles)?;
    assert_eq!(node.width("occupied"), 128);
    let words = node.get_wide("occupied");
    let bits = u128::from(words[1]) << 64 | u128::from(words[0]);
    assert_eq!(registers::occupied_queues(bits).count(), bits.count_ones() as usize);
    Ok(())
}

properties! {
    design: "topology: {ring: 2}";
    needs: has_hosts_0_and_1;
    offsets_with_nothing_to_read_give_zero: 1 cases of 1..256u64;
    commands_in_the_wrong_state_do_nothing: 1 cases of Just(());
    packet_for_a_missing_context_is_refused: 1 cases of Just(());
    only_a_whole_doorbell_in_its_place_counts: 2 cases of prop_oneof![1..400u64, Just(16)];
    counters_count_descriptors_and_packets: 1 cases of Just(());
    occupied_has_128_bits_and_the_unnamed_are_zero: 16 cases of 0..200u64;
}
