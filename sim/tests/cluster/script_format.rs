//! Scripts, read. Nothing here needs a model.

use scivia_gen::Design;
use scivia_sim::Script;

fn parse(text: &str) -> Result<Script, String> {
    let design = Design::parse("topology: {ring: 4}\nvia: {contexts: 2}").unwrap();
    Script::parse(text, &design).map_err(|error| error.to_string())
}

#[test]
fn other_spellings_give_the_same_script() {
    let plain = "steps:
  - write: {node: 0, addr: 4096, hex: \"0100ff\"}
  - op: {kind: rdma-write, from: 0, to: 1, src: 0, size: 1024, status: ok, async: true}";
    let other = "steps:
- write: {node: 0, addr: 0x1000, hex: 0x01 00_FF}
- op:
    kind: RDMA_Write
    from: 0
    to: 1
    size: 1 KiB
    status: OK
  async: true"
        .replace('\n', "\r\n");
    assert_eq!(parse(&other).unwrap(), parse(plain).unwrap());
}

#[test]
fn a_mistake_is_shown_with_its_line_and_column() {
    for (step, column, cause) in [
        ("wirte: {node: 0, hex: 00}", 3, "write"),
        ("write: {node: 4, hex: 00}", 17, "there is no node 4"),
        ("write: {node: 0, hex: 012}", 25, "do not pair up"),
        ("write: {node: 0, hex: 0g}", 25, "`g` is no hex digit"),
        ("write: {node: 0, hex: ''}", 25, "no bytes"),
        ("write: {node: 0, hex: 00, repeat: 0}", 37, "no bytes"),
        ("expect: {node: 0, addr: 4MiB, hex: 00}", 3, "pass the buffer's end"),
        ("expect: {node: 0, hex: 0000, repeat: 0xffffffffffffffff}", 3, "pass the buffer's end"),
        ("op: {kind: mailbox, from: 0, to: 1, size: 97}", 45, "use at most 96"),
        ("op: {kind: atomic, from: 0, to: 1, size: 2}", 44, "use 4 or 8"),
        ("op: {kind: atomic, from: 0, to: 1, dst: 4, size: 8}", 43, "not aligned"),
        ("op: {kind: load, from: 0, to: 1, size: 0}", 42, "cannot load 0 bytes"),
        ("op: {kind: store, from: 0, to: 1, size: 8, arg: 1}", 51, "only an atomic"),
        ("op: {kind: send, from: 0, to: 1}", 3, "size"),
        ("op: {kind: send, from: 1, to: 1, size: 8}", 33, "cannot send to itself"),
        ("op: {kind: send, from: 0, to: 1, size: 1GiB}", 42, "at most 16MiB"),
        ("op: {kind: send, from: 0, to: 1, dst: 4GiB, size: 1}", 41, "too far"),
        ("op: {kind: send, from: 0, to: 1, size: 8, status: fine}", 53, "use one of ok, error"),
        ("op: {kind: send, from: 3, to: 1, size: 8}", 26, "would wait for ever"),
        ("cut: y0", 8, "the design has x0"),
        ("reset: 9", 10, "there is no node 9"),
        ("ber: 2", 8, "no probability"),
        ("wait: 1e12", 9, "too many"),
        ("{wait: 1, cut: x0}", 18, "both `wait` and `cut`"),
        ("{wait: 1, async: true}", 20, "cannot be async"),
        ("{}", 3, "does nothing"),
    ] {
        let error = parse(&format!("steps:\n- stall: 3\n- {step}\n")).unwrap_err();
        assert!(
            error.contains(cause) && error.contains(&format!(":3:{column}")),
            "{step}\n{error}"
        );
    }
}

#[test]
fn a_script_may_not_ask_for_more_than_the_design_has() {
    let send_to = |to| format!("- op: {{kind: send, from: 0, to: {to}, size: 1}}\n");
    for (text, cause) in [
        (format!("steps:\n{}", [1, 2, 1, 3].map(send_to).concat()), "raise via.contexts"),
        ("buffer: 5000\nsteps: [wait: 1]".into(), "multiple of 4KiB"),
        ("buffer: 1GiB\nsteps: [wait: 1]".into(), "up to 256MiB"),
        ("steps: []".into(), "no steps"),
    ] {
        let error = parse(&text).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
}
