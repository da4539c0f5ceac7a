//! The suite bites: each design here has one deliberate fault, and a named property must find it.

use std::sync::LazyLock;
use std::time::Duration;

use scivia_gen::Design;
use scivia_sim::{Rtl, Setup, soak};
use scivia_verify::{Suite, built_in, cache_soak};

static SOUND: LazyLock<(Design, Rtl)> = LazyLock::new(|| {
    let design = Design::parse("topology: {ring: 4}").unwrap();
    let rtl = Rtl::generate(&design).unwrap();
    (design, rtl)
});

/// The Verilog in which `module` reads `value` wherever it read its input `port`.
fn miswired(module: &str, port: &str, value: &str) -> Rtl {
    miswire(&SOUND.1, module, port, value)
}

fn miswire(rtl: &Rtl, module: &str, port: &str, value: &str) -> Rtl {
    let (header, body) = rtl.source(module).unwrap().split_once("\n);\n").unwrap();
    let is_port = |line: &&str| line.trim_end_matches(',').ends_with(&format!(" {port}"));
    let declaration = header.lines().find(is_port).expect("the module has the port");
    let kind = declaration.trim().strip_prefix("input").expect("the port is an input");
    let kind = kind.trim_end_matches(',').trim_end_matches(port);

    let in_word = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '.';
    let rename = |piece: &str| match piece.strip_prefix(port) {
        Some(rest) if !rest.starts_with(in_word) => format!("miswired{rest}"),
        _ => piece.to_owned(),
    };
    let damaged: String = body.split_inclusive(|c| !in_word(c)).map(rename).collect();
    assert_ne!(damaged, body, "{module} never reads {port}");
    rtl.with_source(module, format!("{header}\n);\n{kind}miswired = {value};\n{damaged}")).unwrap()
}

/// Why the property whose name ends in `name` fails on `rtl`.
fn rejection(rtl: &Rtl, name: &str) -> String {
    let mut properties = built_in();
    properties.retain(|property| property.name().ends_with(name));
    assert_eq!(properties.len(), 1, "properties called {name}");
    let mut suite = Suite::new(&SOUND.0, rtl);
    suite.shrink_time = Duration::ZERO;
    let outcome = suite.run(&properties, |_| ()).unwrap().remove(0);
    outcome.failure.expect("the broken design passed").reason
}

#[test]
fn crc_that_carries_over_from_the_last_packet_is_rejected() {
    rejection(&miswired("crc", "first", "0"), "crc_equals_the_bit_serial_one");
}

#[test]
fn tlb_that_takes_remote_accesses_for_local_ones_is_rejected() {
    let rtl = miswired("translator", "request_remote", "0");
    rejection(&rtl, "nothing_is_granted_against_tag_key_or_rights");
}

#[test]
fn tlb_that_keeps_its_entries_is_rejected() {
    let rtl = miswired("invalidator", "invalidate", "0");
    rejection(&rtl, "no_dma_reaches_a_page_after_its_invalidation");
}

#[test]
fn transport_that_ignores_sequence_numbers_is_rejected() {
    let rtl = miswired("referee", "arrival_number", "flow_expected");
    rejection(&rtl, "exactly_once_under_bit_errors");
}

#[test]
fn soak_of_that_transport_names_a_message_and_a_shorter_soak_that_meets_it_too() {
    let (design, rtl) = (&SOUND.0, miswired("referee", "arrival_number", "flow_expected"));
    let soak =
        |messages| soak::run(design, &rtl, Setup::new(design), messages, &mut |_| ()).unwrap();
    let report = soak(1_000_000);
    assert!(!report.ok && report.problems[0].contains(" from node "), "{:?}", report.problems);
    assert!(report.enough < 2000, "it took {} messages", report.enough);
    assert_eq!(soak(report.enough).problems[0], report.problems[0]);
}

#[test]
fn soak_of_a_cache_that_reads_purged_lines_names_a_stale_read() {
    let design = Design::parse(include_str!("../../examples/coherent.yaml")).unwrap();
    let sound = Rtl::generate(&design).unwrap();
    let rtl = miswire(&sound, "cache_clerk", "fetched_is_readable", "1");
    let problem = cache_soak::run((&design, &rtl), 1, 1000, &mut |_| ()).unwrap().problem;
    assert!(problem.as_ref().is_some_and(|it| it.contains(", and not ")), "{problem:?}");
}

#[test]
fn target_that_answers_before_its_writes_have_left_is_rejected() {
    let rtl = miswired("results", "written", "asked");
    let reason = rejection(&rtl, "completion_follows_its_data");
    assert!(reason.contains("before its data"), "{reason}");
}
