//! What an AXI4 design cannot run is refused, with what to add.

use scivia_gen::Design;
use scivia_sim::{Op, Pattern, Script, Workload};

const EXPORT: &str = "export: [{base: 0x8000, size: 8KiB, access: rw}]";
const WINDOW: &str = "windows: [{base: 0x0, size: 4KiB, node: 1, offset: 0x8000}]";

fn design(host: &[&str]) -> Design {
    Design::parse(&format!("topology: {{ring: 3}}\nhost: {{bus: axi4, {}}}", host.join(", ")))
        .unwrap()
}

fn check(host: &[&str], pattern: Pattern, op: Op, size: usize) -> Result<(), String> {
    Workload::new(pattern, op, size, 100).check(&design(host)).map_err(|error| error.to_string())
}

#[test]
fn a_workload_names_the_export_or_window_that_it_lacks() {
    let read_only = EXPORT.replace("rw", "ro");
    let cases: [(&[&str], _, _, _, _); 7] = [
        (&[EXPORT], Pattern::Stream, Op::Send, 8, "use store, load or atomic"),
        (&[], Pattern::Stream, Op::Load, 8, "add `export: [{base: 0x0, size: 1MiB, access: rw}]`"),
        (&[&read_only], Pattern::Stream, Op::Store, 8, "give one `access: rw`"),
        (&[EXPORT], Pattern::Hotspot, Op::Store, 4097, "takes 8208 bytes of node 1"),
        (&[EXPORT, WINDOW], Pattern::Stream, Op::Store, 4097, "and `host.windows`"),
        (
            &[EXPORT, WINDOW],
            Pattern::PingPong,
            Op::Store,
            8,
            "{base: 0x1000, size: 8KiB, node: 0, offset: 0x8000}",
        ),
        (&[EXPORT, WINDOW], Pattern::Stream, Op::Atomic, 8, "size: 4KiB, node: 0xffff"),
    ];
    for (host, pattern, op, size, fix) in cases {
        let refusal = check(host, pattern, op, size).unwrap_err();
        assert!(refusal.contains(fix), "{refusal}");
    }
    assert_eq!(check(&[&read_only], Pattern::Stream, Op::Load, 8192), Ok(()));
    assert_eq!(check(&[EXPORT, WINDOW], Pattern::Stream, Op::Store, 4096), Ok(()));
}

#[test]
fn a_script_does_too_at_the_step_that_needs_it() {
    let parse = |host: &[&str], op: &str| {
        let text = format!("steps:\n  - op: {{from: 0, size: 8, {op}}}");
        Script::parse(&text, &design(host)).map(drop).map_err(|error| error.to_string())
    };
    let cases: [(&[&str], _, _); 4] = [
        (&[EXPORT], "to: 1, kind: rdma-write", "needs VIA"),
        (&[], "to: 1, kind: store", "export nothing"),
        (&[EXPORT, WINDOW], "to: 2, kind: load", "node: 2, offset: 0x8000"),
        (&[EXPORT, WINDOW], "to: 1, kind: store, dst: 0x1000", "node: 1, offset: 0x9000"),
    ];
    for (host, op, fix) in cases {
        let refusal = parse(host, op).unwrap_err();
        assert!(refusal.contains(fix) && refusal.contains(":2:"), "{refusal}");
    }
    assert_eq!(parse(&[], "to: 1, kind: store, status: error"), Ok(()));
}

#[test]
fn a_script_keeps_out_of_the_coherent_range() {
    let design = Design::parse(include_str!("../../../examples/coherent.yaml")).unwrap();
    let store = |dst: u64| {
        let text = format!("steps:\n  - op: {{kind: store, from: 0, to: 1, size: 8, dst: {dst}}}");
        Script::parse(&text, &design).map(drop).map_err(|error| error.to_string())
    };
    assert_eq!(store(0xf_fff8), Ok(()));
    assert!(store(0xf_fff9).is_err_and(|refusal| refusal.contains("coherent range")));
}
