//! Checks a script's steps against a design.

use std::collections::BTreeSet;

use scivia_gen::Design;
use scivia_spec::axi::Config;

use super::format::{Contents, Operation, Step};
use crate::axi::reach;
use crate::cluster::check_host;
use crate::traffic::{Limit, MAX_BUFFER_BYTES, MAX_MESSAGE_BYTES, Outcome, Path, window_bytes};
use crate::{Event, Op};

/// Beyond this an address could wrap round the node's 4 GiB, and fall inside the buffer again.
const MAX_ADDRESS: usize = 1 << 31;
const MAX_WAIT: u64 = 1_000_000_000;

/// The key at fault, below the step's action, and `cause; fix`.
type Complaint = (&'static str, String);

/// What the steps so far have used and done.
pub(super) struct Checker<'a> {
    design: &'a Design,
    buffer: usize,
    pub nodes: BTreeSet<usize>,
    /// Each connection, in both directions.
    pairs: BTreeSet<(Path, usize, usize)>,
    stalled: BTreeSet<usize>,
}

impl<'a> Checker<'a> {
    pub fn new(design: &'a Design, buffer: usize) -> Self {
        let (nodes, pairs, stalled) = Default::default();
        Self { design, buffer, nodes, pairs, stalled }
    }

    pub fn check(&mut self, step: &Step) -> Result<(), Complaint> {
        match step {
            Step::Write(contents) | Step::Expect(contents) => self.contents(contents),
            Step::Op(operation) => self.operation(operation),
            Step::Wait(0..=MAX_WAIT) => Ok(()),
            Step::Wait(cycles) => {
                Err(("", format!("{cycles} cycles are too many; use at most 1e9")))
            }
            Step::Event(event) => {
                match event {
                    Event::Stall(node) => drop(self.stalled.insert(*node)),
                    Event::Resume(node) => drop(self.stalled.remove(node)),
                    _ => (),
                }
                event.check(self.design).map_err(|error| ("", error.to_string()))
            }
        }
    }

    fn node(&mut self, key: &'static str, node: usize) -> Result<(), Complaint> {
        check_host(self.design, node).map_err(|complaint| (key, complaint))?;
        self.nodes.insert(node);
        if self.nodes.len() * self.buffer > MAX_BUFFER_BYTES {
            return Err((
                key,
                "this node's buffer takes them all past 2 GiB; lower `buffer`".into(),
            ));
        }
        Ok(())
    }

    fn contents(&mut self, contents: &Contents) -> Result<(), Complaint> {
        self.node("node", contents.node)?;
        let length = contents.length();
        if length == 0 {
            return Err(("repeat", "this leaves no bytes; use 1 or more".into()));
        }
        if contents.addr.saturating_add(length) > self.buffer {
            let Contents { addr, .. } = contents;
            let cause =
                format!("the bytes from {addr:#x} pass the buffer's end at {:#x}", self.buffer);
            return Err(("", format!("{cause}; move them, or set a larger `buffer`")));
        }
        Ok(())
    }

    fn operation(&mut self, operation: &Operation) -> Result<(), Complaint> {
        let Operation { kind, from, to, src, dst, size, is_async, .. } = *operation;
        kind.check_bus(self.design).map_err(|complaint| ("kind", complaint))?;
        self.node("from", from)?;
        self.node("to", to)?;
        if from == to {
            return Err(("to", format!("node {to} cannot send to itself; name another node")));
        }
        if size > MAX_MESSAGE_BYTES {
            return Err(("size", format!("{size} bytes are too many; use at most 16MiB")));
        }
        for (key, address) in [("src", src), ("dst", dst)] {
            if address > MAX_ADDRESS {
                return Err((
                    key,
                    format!("{address:#x} is too far; use at most {MAX_ADDRESS:#x}"),
                ));
            }
        }
        if self.stalled.contains(&from) && !is_async {
            let cause = format!("node {from} is stalled, so this would wait for ever");
            return Err(("from", format!("{cause}; add `async: true`, or resume the node first")));
        }
        kind.check_size(size).map_err(|complaint| ("size", complaint))?;
        self.atomic(operation)?;
        let path = kind.path();
        let (key, remote) = if kind.pulls() { ("src", src) } else { ("dst", dst) };
        if let Some(config) = self.design.axi() {
            return check_reach(config, operation, key, remote);
        }
        for (key, address) in [("src", src), ("dst", dst)] {
            if kind == Op::Mailbox && address + size > self.buffer {
                let cause =
                    format!("a CPU cannot copy past the buffer's end at {:#x}", self.buffer);
                return Err((key, format!("{cause}; move the message, or set a larger `buffer`")));
            }
        }
        let shown = window_bytes(self.design);
        if path == Path::Window && (shown + 1..=self.buffer).contains(&(remote + size)) {
            let cause = format!("a window shows only the buffer's first {shown:#x} bytes");
            return Err((key, format!("{cause}; raise window.export_size and window.import_size")));
        }
        let Limit { peers, each_needs, key: limit } = path.limit(self.design);
        for (key, node, peer) in [("from", from, to), ("to", to, from)] {
            self.pairs.insert((path, node, peer));
            if self.pairs.range((path, node, 0)..(path, node + 1, 0)).count() > peers {
                let cause =
                    format!("node {node} needs {each_needs} for each peer, and has only {peers}");
                return Err((key, format!("{cause}; raise {limit}")));
            }
        }
        Ok(())
    }

    fn atomic(&self, operation: &Operation) -> Result<(), Complaint> {
        let Operation { kind, dst, size, lock, arg, result, .. } = *operation;
        if kind != Op::Atomic {
            let keys =
                [("lock", lock.is_some()), ("arg", arg.is_some()), ("result", result.is_some())];
            return keys.into_iter().find(|&(_, is_given)| is_given).map_or(Ok(()), |(key, _)| {
                Err((key, format!("only an atomic has `{key}`; remove it, or use `kind: atomic`")))
            });
        }
        if !dst.is_multiple_of(size) {
            return Err(("dst", format!("{dst:#x} is not aligned; use a multiple of {size}")));
        }
        if size == 4 && arg.is_some_and(|arg| u32::try_from(arg).is_err()) {
            return Err(("arg", "this does not fit in 4 bytes; use `size: 8`".into()));
        }
        if result.is_some_and(|result| result.saturating_add(size) > self.buffer) {
            return Err(("result", "this passes the buffer's end; move it".into()));
        }
        Ok(())
    }
}

/// On AXI4 nodes an operation needs an address, and an export unless it is meant to fail.
fn check_reach(
    config: &Config,
    operation: &Operation,
    key: &'static str,
    remote: usize,
) -> Result<(), Complaint> {
    let (Operation { kind, size, status, .. }, peer) = (operation, operation.to as u16);
    if status.is_none_or(|status| status == Outcome::Ok) {
        reach::areas(config, peer, *kind).map_err(|complaint| ("to", complaint))?;
    }
    let start = reach::buffer_start(config, peer) + remote as u64;
    let offsets = start..start + *size as u64;
    if let Some(cached) = config.coherence.filter(|cached| cached.overlaps(&offsets)) {
        let (base, end) = (cached.base, cached.base + cached.size);
        return Err((
            key,
            format!(
                "scripts do not use the coherent range, {base:#x} to {end:#x}; keep outside it"
            ),
        ));
    }
    let address = match kind {
        Op::Atomic if offsets.end <= reach::OFFSETS => reach::registers(config, "an atomic needs"),
        _ => reach::address_of(config, peer, offsets),
    };
    address.map(drop).map_err(|complaint| (key, complaint))
}
