//! The headers agree with the Rust side, and are clean in each dialect.

use std::{
    fmt::Write as _,
    io::Write as _,
    process::{Command, Stdio},
};

use scivia_spec::{
    descriptor::{self as format, control, segment, status},
    lock::Lock,
};

use crate::types::{AUTODISCOVERY, CODES, STRUCTS};

#[track_caller]
fn compiles(compiler: &str, dialect: &str, source: &str) {
    let mut command = Command::new(compiler);
    command.args(dialect.split(' ')).args(["-Wall", "-Wextra", "-pedantic", "-Werror"]);
    command.args(["-fsyntax-only", concat!("-I", env!("CARGO_MANIFEST_DIR"), "/include"), "-"]);
    let mut child = command.stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().expect(compiler);
    child.stdin.take().unwrap().write_all(source.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "{dialect}: {}", String::from_utf8_lossy(&output.stderr));
}

#[track_caller]
fn header_says(facts: impl IntoIterator<Item = (String, u64)>) {
    let mut source =
        String::from("#include <stddef.h>\n#include <scivia_mailbox.h>\n#include <scivia_shm.h>\n");
    for (expression, value) in facts {
        writeln!(source, "_Static_assert({expression} == {value}, \"{expression}\");").unwrap();
    }
    compiles("cc", "-xc -std=c11", &source);
}

/// `NotDone` is `_NOT_DONE`.
fn shouted(name: &str) -> String {
    let spelt = |c: char| c.is_uppercase().then_some('_').into_iter().chain(c.to_uppercase());
    name.chars().flat_map(spelt).collect()
}

#[test]
fn headers_are_clean_in_old_c_new_c_and_cxx() {
    let source =
        "#include <scivia_mailbox.h>\n#include <scivia_shm.h>\nVIP_ULONG t = VIP_INFINITE;\n";
    compiles("cc", "-xc -std=c89", source);
    compiles("cc", "-xc -std=c11", source);
    compiles("c++", "-xc++ -std=c++98", source);
    compiles("c++", "-xc++ -std=c++20", source);
}

#[test]
fn structs_and_codes_are_the_librarys() {
    let mut facts = vec![
        ("VIP_SMI_AUTODISCOVERY".into(), AUTODISCOVERY),
        ("SCIVIA_MAIL_BYTES".into(), scivia_vipl::MAIL_BYTES as u64),
        ("SCIVIA_ANY_MAILBOX".into(), crate::mailboxes::ANY_MAILBOX.into()),
        ("SCIVIA_ANY_SENDER".into(), crate::mailboxes::ANY_SENDER),
    ];
    facts.extend(
        CODES.iter().map(|&(prefix, name, code)| (prefix.to_owned() + &shouted(name), code)),
    );
    facts.extend(
        Lock::ALL.map(|lock| (format!("SCIVIA{}", shouted(&format!("{lock:?}"))), lock.code())),
    );
    for &(name, size, fields) in STRUCTS {
        facts.push((format!("sizeof({name})"), size as u64));
        for &(field, offset, size) in fields {
            facts.push((format!("offsetof({name}, {field})"), offset as u64));
            facts.push((format!("sizeof((({name} *)0)->{field})"), size as u64));
        }
    }
    header_says(facts);
}

#[test]
fn descriptors_are_the_hardwares() {
    let second_word = |field: scivia_spec::Field| 8 + field.lsb as u64 / 8;
    let places = [
        ("CS.Next", format::NEXT),
        ("CS.NextHandle", format::NEXT_HANDLE),
        ("CS.SegCount", second_word(control::SEGMENTS)),
        ("CS.Control", second_word(control::OPERATION)),
        ("CS.Reserved", format::RESERVED),
        ("CS.ImmediateData", format::IMMEDIATE_DATA),
        ("CS.Length", format::LENGTH),
        ("CS.Status", format::STATUS),
        ("DS[0].Local.Data", format::CONTROL_BYTES),
        ("DS[0].Local.Length", format::CONTROL_BYTES + second_word(segment::LENGTH)),
        ("DS[0].Local.Handle", format::CONTROL_BYTES + second_word(segment::HANDLE)),
        ("DS[0].Remote.Handle", format::CONTROL_BYTES + second_word(segment::HANDLE)),
        ("DS[1]", format::CONTROL_BYTES + format::SEGMENT_BYTES),
    ];
    let controls = [
        ("OP_SENDRECV", control::OPERATION.put(format::SEND_OR_RECEIVE)),
        ("OP_RDMAWRITE", control::OPERATION.put(format::RDMA_WRITE)),
        ("OP_RDMAREAD", control::OPERATION.put(format::RDMA_READ)),
        ("OP_MASK", control::OPERATION.mask()),
        ("IMMEDIATE", control::IMMEDIATE.mask()),
        ("QFENCE", control::FENCE.mask()),
        ("RESERVED", control::RESERVED.mask()),
    ];
    let statuses = [
        ("DONE", status::DONE.mask()),
        ("FORMAT_ERROR", status::FORMAT_ERROR.mask()),
        ("PROTECTION_ERROR", status::PROTECTION_ERROR.mask()),
        ("LENGTH_ERROR", status::LENGTH_ERROR.mask()),
        ("PARTIAL_ERROR", status::PARTIAL_ERROR.mask()),
        ("DESC_FLUSHED_ERROR", status::FLUSHED_ERROR.mask()),
        ("TRANSPORT_ERROR", status::TRANSPORT_ERROR.mask()),
        ("RDMA_PROT_ERROR", status::RDMA_PROTECTION_ERROR.mask()),
        ("REMOTE_DESC_ERROR", status::REMOTE_DESCRIPTOR_ERROR.mask()),
        ("ERROR_MASK", format::ERRORS),
        ("OP_SEND", status::OPERATION.put(format::SENT)),
        ("OP_RECEIVE", status::OPERATION.put(format::RECEIVED)),
        ("OP_RDMA_WRITE", status::OPERATION.put(format::RDMA_WRITTEN)),
        ("OP_REMOTE_RDMA_WRITE", status::OPERATION.put(format::REMOTELY_WRITTEN)),
        ("OP_RDMA_READ", status::OPERATION.put(format::RDMA_FETCHED)),
        ("OP_MASK", status::OPERATION.mask()),
        ("IMMEDIATE", status::IMMEDIATE.mask()),
    ];
    let mut facts = vec![("VIP_DESCRIPTOR_ALIGNMENT".into(), format::ALIGNMENT)];
    facts.extend(places.map(|(field, at)| (format!("offsetof(VIP_DESCRIPTOR, {field})"), at)));
    facts.extend(
        controls
            .map(|(name, bits)| (format!("VIP_CONTROL_{name}"), bits >> control::OPERATION.lsb)),
    );
    facts.extend(statuses.map(|(name, bits)| (format!("VIP_STATUS_{name}"), bits)));
    header_says(facts);
}
