//! Workloads on a healthy cluster, and what a report says of them.

use std::fs;

use scivia_gen::Design;
use scivia_host::Device;
use scivia_sim::{Cluster, Event, Op, Pattern, Setup, Workload};

use crate::rig::{RING_OF_2, RING_OF_4, all_delivered, run};

#[test]
fn each_workload_sends_what_its_count_says() {
    let mut cluster = RING_OF_4.cluster();
    for (&pattern, sent) in Pattern::ALL.iter().zip([6, 3, 12, 9, 36]) {
        let report = run(&mut cluster, &Workload::new(pattern, Op::Send, 100, 3), &[]);
        assert_eq!(report.messages, all_delivered(sent), "{pattern}");
        assert_eq!(report.bytes_per_cycle, (100 * sent) as f64 / report.cycles as f64);
    }
}

fn can_have(op: Op, size: usize) -> bool {
    Workload::new(Pattern::Stream, op, size, 1).check(&RING_OF_2.design).is_ok()
}

#[test]
fn a_workload_that_no_window_can_show_is_refused() {
    let stream = Workload::new(Pattern::Stream, Op::Store, 3 << 20, 2);
    let error = stream.run(&mut RING_OF_2.cluster(), &[]).unwrap_err().to_string();
    assert!(error.contains("raise window.export_size"), "{error}");
}

#[test]
fn sizes_around_each_boundary_arrive_whole_as_slots_are_reused() {
    let mut cluster = RING_OF_2.cluster();
    for size in [0, 1, 4, 7, 8, 17, 255, 257, 4095, 4097] {
        for &op in Op::ALL.iter().filter(|&&op| can_have(op, size)) {
            let count = if size < 1000 { 40 } else { 3 };
            let report = run(&mut cluster, &Workload::new(Pattern::Stream, op, size, count), &[]);
            assert_eq!(report.messages, all_delivered(count), "{size} bytes by {op}");
        }
    }
}

#[test]
fn the_seed_alone_decides_a_run_however_many_threads_share_it() {
    let digest = |seed, threads| {
        let mut cluster = RING_OF_4.start(Setup { seed, threads, ..RING_OF_4.setup() });
        let uniform = Workload::new(Pattern::Uniform, Op::Send, 500, 6);
        run(&mut cluster, &uniform, &[(0, Event::BitErrors(1e-5))]).digest
    };
    let first = digest(1, 1);
    assert_eq!(first, digest(1, 2));
    assert_ne!(first, digest(2, 1));
}

#[test]
fn a_head_start_shortens_only_the_first_silence_and_changes_no_latency() {
    let timing = RING_OF_4.design.params().transport_timing();
    let [whole, short, threaded] =
        [(u64::MAX, 1), (0, 1), (0, 2)].map(|(longest_silence, threads)| {
            let mut cluster =
                RING_OF_4.start(Setup { longest_silence, threads, ..RING_OF_4.setup() });
            let age = cluster.driver(0, |_, device| Ok(device.now())).unwrap();
            let report = run(&mut cluster, &Workload::new(Pattern::PingPong, Op::Send, 8, 5), &[]);
            let after_reset = run(&mut cluster, &Workload::default(), &[(0, Event::Reset(1))]);
            assert!(after_reset.longest_stall_cycles > timing.silence, "{after_reset}");
            (age, report.latency_cycles, report.digest)
        });
    assert_eq!((whole.0 - short.0).as_nanos(), (6 * timing.tick * 8).into());
    assert_eq!((short.1, &threaded), (whole.1, &short));
}

#[test]
fn threads_meet_only_as_often_as_the_cables_and_the_hosts_demand() {
    for (keys, stretch) in
        [(["link.cable=2", "host.latency=256ns"], 3), (["link.cable=2", "host.latency=16ns"], 2)]
    {
        let design = Design::parse_with("topology: {ring: 4}", &keys).unwrap();
        let start = |threads| {
            Cluster::new(&design, &RING_OF_4.rtl, Setup { threads, ..Setup::new(&design) })
        };
        let [mut alone, mut shared] = [1, 2].map(|threads| start(threads).unwrap());
        let before = shared.meetings().unwrap();
        [&mut alone, &mut shared].into_iter().for_each(|cluster| cluster.run(600).unwrap());
        assert_eq!(shared.meetings(), Some(before + 600 / stretch));
        for op in [Op::RdmaRead, Op::Store] {
            let uniform = Workload::new(Pattern::Uniform, op, 700, 6);
            assert_eq!(
                run(&mut alone, &uniform, &[]).digest,
                run(&mut shared, &uniform, &[]).digest
            );
        }
    }
}

#[test]
fn latency_includes_the_cable_and_the_hosts() {
    let latency = |key: &str| {
        let design = Design::parse_with("topology: {ring: 2}", &[key]).unwrap();
        let mut cluster = Cluster::new(&design, &RING_OF_2.rtl, Setup::new(&design)).unwrap();
        run(&mut cluster, &Workload::new(Pattern::PingPong, Op::Send, 200, 4), &[])
            .latency_cycles
            .min
    };
    let plain = latency("link.cable=2");
    assert_eq!(latency("link.cable=3") - plain, 1);
    // The doorbell, the read of the data there and back, and the write at the receiver.
    assert_eq!(latency("host.latency=1056ns") - plain, 4 * 100);
    assert_eq!(plain - latency("clock=64MHz"), 4 * 16);
}

#[test]
fn a_rate_sets_the_throughput_until_messages_wait_at_their_source() {
    let mut cluster = RING_OF_2.cluster();
    let mut offer = |rate| {
        let mut stream = Workload::new(Pattern::Stream, Op::RdmaWrite, 256, 40);
        stream.rate = Some(rate);
        run(&mut cluster, &stream, &[])
    };
    let (light, heavy) = (offer(0.5), offer(100.0));
    assert!(
        (0.48..0.52).contains(&light.bytes_per_cycle) && light.latency_cycles.p99 < 1000,
        "{light}"
    );
    assert!(heavy.latency_cycles.max > heavy.cycles - 300, "{heavy}");
}

#[test]
fn the_trace_shows_each_packet_on_each_cable_and_each_event() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("trace.txt");
    let mut cluster = RING_OF_4.start(Setup { trace: Some(path.clone()), ..RING_OF_4.setup() });
    let mut stream = Workload::new(Pattern::Stream, Op::Send, 256, 3);
    stream.to = 2;
    run(&mut cluster, &stream, &[(7, Event::Resume(3))]);

    let trace = fs::read_to_string(path).unwrap();
    let data_on = |cable| {
        trace.lines().filter(|line| line.contains(cable) && line.contains("256 0->2")).count()
    };
    assert_eq!(["x0 0>1", "x0 1>2", "x0 2>3", "x0 3>0"].map(data_on), [3, 3, 0, 0], "{trace}");
    assert!(trace.contains("x0 3>0 echo 2->0") && trace.contains(" 7 # resume 3\n"), "{trace}");
}

#[test]
fn progress_counts_up_to_the_total() {
    let mut seen = Vec::new();
    let pingpong = Workload::new(Pattern::PingPong, Op::Send, 8, 5);
    pingpong.run_with_progress(&mut RING_OF_2.cluster(), &[], &mut |now| seen.push(now)).unwrap();
    assert!(seen.is_sorted_by_key(|now| now.messages) && seen.iter().all(|now| now.total == 10));
    assert!(seen[0].messages == 0 && seen.last().unwrap().messages >= 8, "{seen:?}");
}
