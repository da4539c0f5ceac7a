use super::*;

fn counts(pattern: Pattern, count: u64) -> Vec<((usize, usize), usize)> {
    let plan = Workload { pattern, count, ..Workload::default() }.plan(&[0, 1, 2], 1);
    plan.into_iter().map(|(pair, dues)| (pair, dues.count as usize)).collect()
}

#[test]
fn each_pattern_has_its_senders_and_receivers() {
    assert_eq!(counts(Pattern::PingPong, 5), [((0, 1), 5), ((1, 0), 5)]);
    assert_eq!(counts(Pattern::Stream, 5), [((0, 1), 5)]);
    assert_eq!(counts(Pattern::Hotspot, 5), [((0, 1), 5), ((2, 1), 5)]);
    let pairs = [(0, 1), (0, 2), (1, 0), (1, 2), (2, 0), (2, 1)];
    assert_eq!(counts(Pattern::AllToAll, 5), pairs.map(|pair| (pair, 5)));
}

#[test]
fn uniform_spreads_each_senders_messages_over_the_other_nodes() {
    let counts = counts(Pattern::Uniform, 1000);
    assert_eq!(counts.iter().map(|(_, count)| count).sum::<usize>(), 3000);
    assert!(counts.iter().all(|((from, to), count)| from != to && (440..560).contains(count)));
}

#[test]
fn only_hosts_send_and_receive() {
    for pattern in [Pattern::Uniform, Pattern::Hotspot, Pattern::AllToAll] {
        let plan = Workload { pattern, ..Workload::default() }.plan(&[1, 3, 4], 1);
        let nodes = BTreeSet::from_iter(plan.into_keys().flat_map(<[usize; 2]>::from));
        assert_eq!(nodes, [1, 3, 4].into(), "{pattern}");
    }
}

#[test]
fn a_rate_spaces_a_senders_messages_evenly() {
    for pattern in [Pattern::Stream, Pattern::Uniform, Pattern::AllToAll] {
        let workload = Workload { pattern, size: 64, rate: Some(0.5), ..Workload::default() };
        let own = workload.plan(&[0, 1, 2, 3], 1).into_iter().filter(|((from, _), _)| *from == 0);
        let each = own.flat_map(|(_, mut dues)| (0..dues.count).map(move |number| dues.of(number)));
        let mut due = Vec::from_iter(each);
        due.sort_unstable();
        assert!(due[0] < 128 && due.windows(2).all(|pair| pair[1] - pair[0] == 128), "{due:?}");
    }
}

#[test]
fn an_impossible_workload_is_refused_with_its_cause() {
    let plain = Workload::default;
    let flows =
        |pattern, flows: &[[usize; 2]]| Workload { pattern, flows: flows.into(), ..plain() };
    let topology = "topology: {rings: {a: [0, 1, 4], b: [2, 3, 4]}, switches: [4]}";
    let design = Design::parse_with(topology, &["via.contexts=2"]).unwrap();
    for (workload, cause) in [
        (Workload { to: 5, ..plain() }, "no node 5"),
        (Workload { from: 4, ..plain() }, "is a switch, which has no host; use one of 0, 1, 2, 3"),
        (Workload { pattern: Pattern::Hotspot, to: 4, ..plain() }, "is a switch"),
        (flows(Pattern::Stream, &[[0, 1], [2, 4]]), "is a switch"),
        (flows(Pattern::Stream, &[[0, 1], [0, 1]]), "comes twice"),
        (flows(Pattern::PingPong, &[[0, 1], [1, 0]]), "comes twice"),
        (flows(Pattern::Stream, &[[0, 1], [2, 0], [0, 3]]), "each of 3 peers"),
        (flows(Pattern::Uniform, &[[0, 1]]), "chooses its own flows"),
        (Workload { to: 0, ..plain() }, "itself"),
        (Workload { pattern: Pattern::Uniform, ..plain() }, "via.contexts is 2"),
        (Workload { size: usize::MAX, ..plain() }, "too large"),
        (Workload { size: 0, op: Op::RdmaWrite, ..plain() }, "empty RDMA"),
        (Workload { size: 16, op: Op::Atomic, ..plain() }, "use 4 or 8"),
        (Workload { count: 0, ..plain() }, "makes 0 messages"),
        (Workload { count: u64::MAX, ..plain() }, "a run takes 1 to"),
        (Workload { rate: Some(f64::NAN), ..plain() }, "offers nothing"),
        (Workload { rate: Some(1e-300), ..plain() }, "needs more than"),
    ] {
        let error = workload.check_for(&design).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
}
