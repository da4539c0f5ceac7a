//! The host alone, with TLPs made here in the place of a node's.

mod cpu;

use super::*;
use scivia_spec::tlp::{Completion, Malformed, Transaction, push_payload, status};

/// A host as enumeration leaves it, and the address of a page.
fn ready_host(settings: Settings) -> (Host, u64) {
    let mut host = Host::new(settings);
    host.enumeration = Enumeration::Ready;
    host.limits = Limits {
        requester: NODE_ID,
        bus_master: true,
        max_payload: 256,
        max_read_request: 256,
        tags_in_use: 0,
    };
    drive(&mut host, None);
    let page = host.memory.allocate(1);
    (host, page)
}

fn drive(host: &mut Host, beat: Option<Beat>) {
    host.tick(Pins { beat, ready: true }, |_, _| ());
}

fn transmit(host: &mut Host, tlp: &[u32]) {
    (0..tlp.len()).step_by(2).for_each(|at| drive(host, Some(Beat::first_of(&tlp[at..]))));
}

fn from_node(request: Request) -> Vec<u32> {
    let mut tlp = Vec::new();
    let transaction = Transaction { requester: NODE_ID, ..request.transaction };
    Request { transaction, ..request }.encode(&mut tlp);
    tlp.resize(tlp.len() + if request.has_data { request.dwords } else { 0 }, 0);
    tlp
}

/// The completions of the next `cycles`, each after the cycle of its first beat.
fn completions(host: &mut Host, cycles: u64) -> Vec<(u64, Completion)> {
    let (mut all, mut tlp, mut start) = (Vec::new(), Vec::new(), 0);
    for _ in 0..cycles {
        if let Some(beat) = host.to_node().beat {
            start = if tlp.is_empty() { host.now() } else { start };
            tlp.extend(beat.dwords());
            if let (true, Ok((Header::Completion(part), _))) = (beat.last, Header::decode(&tlp)) {
                all.push((start, part));
                tlp.clear();
            }
        }
        drive(host, None);
    }
    all
}

fn verdict(tlps: &[Vec<u32>]) -> String {
    let (mut host, _) = ready_host(Settings::default());
    tlps.iter().for_each(|tlp| transmit(&mut host, tlp));
    completions(&mut host, 100);
    host.violation().map_or("none".into(), Violation::to_string)
}

#[test]
fn a_write_lands_one_latency_after_its_last_beat() {
    let (mut host, page) = ready_host(Settings::default());
    let mut tlp = from_node(Request::memory_write(page + 3, 2));
    tlp.truncate(tlp.len() - 2);
    push_payload(&mut tlp, page + 3, &[7, 8]);
    transmit(&mut host, &tlp);
    let (last_beat, mut landed) = (host.now() - 1, Vec::new());
    while landed.is_empty() {
        host.tick(Pins::default(), |address, bytes| landed.push((address, bytes.to_vec())));
    }
    assert_eq!((host.now() - last_beat, landed), (32, vec![(page + 3, vec![7, 8])]));
}

#[test]
fn a_read_is_answered_after_two_latencies_in_parts_that_end_on_boundaries() {
    let (mut host, page) = ready_host(Settings { completion_bytes: 64, ..Settings::default() });
    transmit(&mut host, &from_node(Request::memory_read(page + 0x6A, 100)));
    let last_beat = host.now() - 1;
    let parts = completions(&mut host, 100);
    assert_eq!(parts[0].0 - last_beat, 64);
    let shapes = parts.iter().map(|(_, part)| (part.lower_address, part.byte_count, part.dwords));
    assert!(shapes.eq([(0x6A, 100, 6), (0x00, 78, 16), (0x40, 14, 4)]));
    assert!(host.is_idle());
}

#[test]
fn jitter_mingles_reads_but_keeps_the_parts_of_each_in_order() {
    let settings = Settings { completion_bytes: 64, completion_jitter: 200, ..Settings::default() };
    let (mut host, page) = ready_host(settings);
    for tag in 0..8 {
        let transaction = Transaction { tag, ..Transaction::default() };
        transmit(&mut host, &from_node(Request { transaction, ..Request::memory_read(page, 256) }));
    }
    let parts = completions(&mut host, 1000);
    assert!(!parts.is_sorted_by_key(|(_, part)| part.transaction.tag));
    for tag in 0..8 {
        let own = parts.iter().filter(|(_, part)| part.transaction.tag == tag);
        assert!(own.map(|(_, part)| part.byte_count).eq([256, 192, 128, 64]));
    }
}

#[test]
fn a_read_of_a_freed_page_is_unsupported() {
    let (mut host, page) = ready_host(Settings::default());
    host.memory.free(page);
    transmit(&mut host, &from_node(Request::memory_read(page, 8)));
    assert_eq!(completions(&mut host, 100)[0].1.status, status::UNSUPPORTED);
    assert_eq!(host.violation(), None);
}

#[test]
fn each_broken_rule_of_a_request_is_named() {
    let (read, write) = (Request::memory_read, Request::memory_write);
    let with = |transaction| Request { transaction, ..read(0, 4) };
    let cases = [
        (read(0xFFC, 8), "crosses 4 KiB"),
        (read(1, 256), "maximum read request"),
        (write(1, 256), "maximum payload"),
        (write(0, 4), "no memory"),
        (Request { last_enables: 0xF, ..read(0, 4) }, "byte enables"),
        (Request { first_enables: 0x3, ..read(0, 12) }, "byte enables"),
        (Request { poisoned: true, ..write(0, 4) }, "poisoned"),
        (Request::config_read(0, 0, 4), "not a memory read or write"),
        (with(Transaction { tag: 32, ..Transaction::default() }), "extended tag"),
        (with(Transaction { attributes: 2, ..Transaction::default() }), "looser ordering"),
    ];
    for (request, expected) in cases {
        let found = verdict(&[from_node(request)]);
        assert!(found.contains(expected), "{expected}: {found}");
    }
    let good = from_node(read(0, 4));
    assert_eq!(verdict(std::slice::from_ref(&good)), "none");
    for (dword, bit) in [(0, 10), (0, 16), (0, 17), (0, 18), (2, 0)] {
        let mut stray = good.clone();
        stray[dword] |= 1 << bit;
        assert!(verdict(&[stray]).contains("no use for"), "bit {bit} of doubleword {dword}");
    }
    assert!(verdict(&[good.clone(), good]).contains("in use"));
    assert!(verdict(&[vec![1, 0xF, 0]]).contains("requester id"));
    let long = Violation::Malformed(Malformed::NeedlessLongHeader).to_string();
    assert_eq!(verdict(&[vec![0x2000_0001, 0xA500_000F, 0, 0]]), long);
}

#[test]
fn each_broken_rule_of_the_handshake_is_named() {
    let beat = Beat { data: 1, keep: 0xFF, last: false };
    let cases = [
        (false, None, Violation::Gap),
        (false, Some(Beat { keep: 0x0F, ..beat }), Violation::Keep(0x0F)),
        (true, None, Violation::Unsteady),
        (true, Some(Beat { data: 2, ..beat }), Violation::Unsteady),
    ];
    for (stalled, second, expected) in cases {
        let (mut host, _) = ready_host(Settings::default());
        host.set_stalled(stalled);
        [None, Some(beat), second].into_iter().for_each(|beat| drive(&mut host, beat));
        assert_eq!(host.violation(), Some(&expected));
    }
}

/// Answers the host's first request, after `alter` has had its way with the completion.
fn answer(host: &mut Host, alter: impl Fn(&mut Completion)) {
    let tlp = host.downstream.arrival(u64::MAX).expect("a request");
    let Ok((Header::Request(request), _)) = Header::decode(&tlp) else { panic!("not a request") };
    let mut completion = request.completion(NODE_ID, status::SUCCESS);
    alter(&mut completion);
    let mut tlp = Vec::new();
    completion.encode(&mut tlp);
    transmit(host, &tlp);
    completions(host, 40);
}

#[test]
fn a_completion_must_fit_an_open_request() {
    let verdict = |alter: fn(&mut Completion)| {
        let (mut host, _) = ready_host(Settings::default());
        host.write_config(0xC, &[0]);
        answer(&mut host, alter);
        host.violation().map(Violation::to_string).unwrap_or_default()
    };
    assert_eq!(verdict(|_| ()), "");
    assert!(verdict(|completion| completion.byte_count = 1).contains("does not fit"));
    assert!(verdict(|completion| completion.transaction.tag += 1).contains("answers no request"));
}

#[test]
fn no_request_may_follow_the_end_of_bus_mastering() {
    let (mut host, page) = ready_host(Settings::default());
    let write = from_node(Request::memory_write(page, 4));
    host.set_bus_master(false);
    transmit(&mut host, &write);
    answer(&mut host, |_| ());
    assert_eq!(host.violation(), None);
    transmit(&mut host, &write);
    assert!(host.violation().is_some_and(|broken| broken.to_string().contains("mastering off")));
}

#[test]
fn pages_lie_apart_and_on_both_sides_of_4_gib() {
    let mut memory = Memory::new(Placement::Mixed, 1);
    let pages: Vec<_> = (0..4000).map(|_| memory.allocate(1)).collect();
    assert!(pages.iter().all(|page| !memory.contains(page + 4096)));
    let low = pages.iter().filter(|&page| page >> 32 == 0).count();
    assert!((1000..3000).contains(&low));
}
