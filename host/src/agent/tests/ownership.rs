//! A process reaches only what it owns or was granted, and leaves nothing behind.

use scivia_spec::descriptor::{Operation, RECEIVED, SENT, status};

use super::{host::UNMAPPED, machine::*, rig::*};
use crate::agent::*;

#[test]
fn every_call_on_another_processs_objects_is_refused() {
    let mut machine = Machine::new();
    let [owner, client, thief] = [1, 2, 3].map(|process| machine.user(process, Port::Loopback));
    let User { process, nic, tag, region, .. } = owner;
    let cq = reply!(machine.call(process, Call::CreateCq { nic, address: 0, entries: 4 }), Cq).cq;
    let export = reply!(
        machine.call(process, Call::Export { region, address: 0, length: 8, number: 1 }),
        Exported
    );
    let import = reply!(
        machine.call(process, Call::Import { nic, node: 0, number: 1, timeout: None }),
        Imported
    )
    .import;
    let [theirs, clients, own] = [owner, client, thief].map(|user| machine.vi(user));
    let (request, _) = machine.offer(owner, client, clients, None);
    let (ViInfo { vi, attributes, .. }, remote, timeout) = (theirs, address(0, ""), None);
    let disguised = Region { nic: thief.nic, ..region };
    for call in [
        Call::CloseNic { nic },
        Call::CreateTag { nic },
        Call::DestroyTag { nic: thief.nic, tag },
        Call::Register { nic, address: 0, length: 1, attributes: open_memory(tag) },
        Call::Register { nic: thief.nic, address: 0, length: 1, attributes: open_memory(tag) },
        Call::Deregister { region },
        Call::Deregister { region: disguised },
        Call::SetMemory { region: disguised, attributes: open_memory(thief.tag) },
        Call::SetMemory { region: thief.region, attributes: open_memory(tag) },
        Call::QueryMemory { region },
        Call::CreateVi { nic: thief.nic, attributes, send_cq: None, receive_cq: None },
        Call::CreateVi {
            nic: thief.nic,
            attributes: own.attributes,
            send_cq: None,
            receive_cq: Some(cq),
        },
        Call::DestroyVi { vi },
        Call::SetVi { vi, attributes: own.attributes },
        Call::SetVi { vi: own.vi, attributes },
        Call::QueryVi { vi },
        Call::GrantVi { vi, to: thief.process },
        Call::AttachVi { nic: thief.nic, vi },
        listen(owner, "", None),
        Call::ConnectAccept { request, vi: own.vi },
        Call::ConnectReject { request },
        Call::ConnectRequest { vi, local: vec![], remote: remote.clone(), timeout },
        Call::PeerRequest { vi, local: vec![], remote, timeout },
        Call::PeerResult { vi, wait: true },
        Call::Disconnect { vi },
        Call::CreateCq { nic, address: 0, entries: 1 },
        Call::ResizeCq { cq, address: 0, entries: 1 },
        Call::DestroyCq { cq },
        Call::Arm { queue: Queue::Send(vi) },
        Call::Arm { queue: Queue::Completions(cq) },
        Call::Sleep { nic, seen: 0, timeout },
        Call::StandBy { nic, seen: 0 },
        Call::Wake { nic },
        Call::TakeErrors { nic },
        Call::Probe { nic, node: 0 },
        Call::Export { region: disguised, address: 0, length: 8, number: 2 },
        Call::Revoke { export },
        Call::Import { nic, node: 0, number: 1, timeout },
        Call::Unimport { import },
    ] {
        let answer = machine.call(thief.process, call.clone());
        assert!(
            matches!(answer, Err(Refusal::InvalidParameter(_) | Refusal::InvalidTag)),
            "{call:?}: {answer:?}"
        );
    }
    assert_eq!(machine.agent.mappings(thief.process), [own.doorbell]);
    let real = own.doorbell;
    for forged in [
        Mapping { offset: real.offset - 1, ..real },
        Mapping { length: real.length + 1, ..real },
        Mapping { port: Port::Nic, ..real },
        Mapping { object: vi.0, ..real },
    ] {
        assert!(!machine.is_mapped(thief, forged));
    }
    machine.done(owner, Call::ConnectAccept { request, vi });
}

#[test]
fn bad_arguments_are_refused_and_pin_nothing_on_either_device() {
    for port in [Port::Nic, Port::Loopback] {
        let mut machine = Machine::new();
        let user @ User { process, nic, tag, region, .. } = machine.user(1, port);
        let (pins, attributes) = (machine.host.pins(process), open_memory(tag));
        for call in [
            Call::Register { nic, address: 0, length: 0, attributes },
            Call::Register { nic, address: u64::MAX, length: 2, attributes },
            Call::Register { nic, address: UNMAPPED - 1, length: 2, attributes },
            Call::Register {
                nic,
                address: 0,
                length: 1,
                attributes: MemoryAttributes { writable: false, ..attributes },
            },
            Call::Deregister { region: Region { address: 1, ..region } },
            Call::CreateCq { nic, address: 0, entries: 0 },
            Call::CreateCq { nic, address: 4, entries: 1 },
            Call::CreateCq { nic, address: UNMAPPED, entries: 1 },
            Call::Export { region, address: 1, length: u64::MAX, number: 0 },
            Call::Export { region, address: MEMORY, length: 1, number: 0 },
            listen(user, &"x".repeat(MAX_DISCRIMINATOR + 1), None),
        ] {
            let answer = machine.call(process, call.clone());
            assert!(matches!(answer, Err(Refusal::InvalidParameter(_))), "{call:?}: {answer:?}");
        }
        for call in [
            Call::Register { nic, address: 0, length: u64::MAX, attributes },
            Call::CreateCq { nic, address: 0, entries: u32::MAX },
            Call::DestroyTag { nic, tag },
        ] {
            assert!(matches!(machine.call(process, call), Err(Refusal::Resource(_))));
        }
        for (service, refusal) in [
            (Service { max_transfer: u32::MAX, ..SERVICE }, Refusal::InvalidMtu),
            (Service { reliability: Reliability::Unreliable, ..SERVICE }, Refusal::InvalidRdmaRead),
        ] {
            let create = Call::CreateVi {
                nic,
                attributes: ViAttributes { tag, service },
                send_cq: None,
                receive_cq: None,
            };
            assert_eq!(machine.call(process, create), Err(refusal));
        }
        assert_eq!(machine.host.pins(process), pins);
    }
}

/// Process 3, as a guest of a VI, with memory under the VI's tag.
fn guest_of(machine: &mut Machine, (owner, vi): End) -> End {
    let guest = machine.user(3, Port::Loopback);
    machine.done(owner, Call::GrantVi { vi: vi.vi, to: guest.process });
    assert_eq!(
        machine.call(guest.process, Call::AttachVi { nic: guest.nic, vi: vi.vi }),
        Ok(Reply::Vi(vi))
    );
    machine
        .done(guest, Call::SetMemory { region: guest.region, attributes: open_memory(owner.tag) });
    (guest, vi)
}

#[test]
fn a_guest_posts_to_a_shared_doorbell_and_may_leave_without_harm() {
    let (mut machine, a, b) = Machine::pair(Reliability::Reception);
    let guest = guest_of(&mut machine, a);
    machine.host.poke(guest.0.process, DATA, b"guest");
    machine.receive(b, 8);
    machine.send(guest, Operation::Message, 5);
    assert_eq!(machine.host.peek(b.0.process, DATA, 5), b"guest");
    assert!(machine.call(guest.0.process, Call::Disconnect { vi: a.1.vi }).is_err());

    machine.done(guest.0, Call::DestroyVi { vi: a.1.vi });
    assert!(!machine.is_mapped(guest.0, a.1.doorbell));
    machine.exit(guest.0);
    machine.receive(b, 8);
    let send = machine.send(a, Operation::Message, 5);
    assert_eq!(machine.status(send), ended(SENT, None));
}

#[test]
fn a_dead_process_loses_all_that_it_held_and_its_peer_and_guest_are_told() {
    let (mut machine, a, b) = Machine::pair(Reliability::Reception);
    let (guest, _) = guest_of(&mut machine, a);
    let on_nic = machine.user(a.0.process.0, Port::Nic);
    for User { process, nic, .. } in [a.0, on_nic] {
        let cq =
            reply!(machine.call(process, Call::CreateCq { nic, address: 0x9000, entries: 4 }), Cq);
        machine.vi_with(if nic == a.0.nic { a.0 } else { on_nic }, SERVICE, Some(cq.cq));
    }
    let listening = machine.start(a.0.process, listen(a.0, "", Some(MS)));
    let receive = machine.receive(b, 8);
    machine.exit(a.0);

    assert_eq!((machine.host.pins(a.0.process), machine.agent.mappings(a.0.process)), (0, vec![]));
    assert_eq!((machine.answer(listening), machine.agent.next_timer()), (None, None));
    assert_eq!(machine.status(receive), ended(RECEIVED, Some(status::FLUSHED_ERROR)));
    for (user, vi) in [b, (guest, a.1)] {
        assert_eq!(machine.errors(user), [(ErrorCode::ConnectionLost, Resource::Vi(vi.vi))]);
    }
    assert!(!machine.is_mapped(guest, a.1.doorbell));
    let heir = machine.user(4, Port::Nic);
    assert_eq!([machine.vi(heir).index, machine.vi(heir).index], [0, 1]);
}

#[test]
fn a_tag_that_a_guest_still_uses_goes_to_nobody_else() {
    let (mut machine, a, b) = Machine::pair(Reliability::Reception);
    let (guest, _) = guest_of(&mut machine, a);
    machine.exit(a.0);
    let take_all = |machine: &mut Machine| {
        (0..)
            .take_while(|_| machine.call(b.0.process, Call::CreateTag { nic: b.0.nic }).is_ok())
            .count()
    };
    // Of 4,095, one is the peer's, one the guest's own, and one the dead owner's.
    assert_eq!(take_all(&mut machine), 4092);
    machine.done(guest, Call::Deregister { region: guest.region });
    assert_eq!(take_all(&mut machine), 1);
}
