//! The ports of a model, as Verilator's header declares them.

/// A port of a [`Model`](super::Model), looked up once and good for all its instances.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Port(pub(super) usize);

impl Port {
    /// Its place among its model's.
    pub(crate) fn index(self) -> usize {
        self.0
    }
}

/// An instance's ports of up to 64 bits, or a copy of them.
pub(crate) trait PortValues {
    fn get(&self, port: Port) -> u64;

    fn set(&mut self, port: Port, value: u64);
}

#[derive(Debug, PartialEq, Eq)]
pub(super) struct Declaration {
    pub name: String,
    /// The name in C++.
    pub member: String,
    pub width: usize,
    pub is_input: bool,
}

/// Reads lines such as `VL_OUT8(&count,3,0);`.
pub(super) fn declared_in(header: &str) -> Vec<Declaration> {
    header.lines().filter_map(declaration).collect()
}

fn declaration(line: &str) -> Option<Declaration> {
    let (kind, arguments) = line.trim().strip_prefix("VL_")?.split_once("(&")?;
    let mut arguments = arguments.strip_suffix(");")?.split(',');
    let member = arguments.next()?;
    let (high, low) = (arguments.next()?.parse::<i64>().ok()?, arguments.next()?.parse().ok()?);
    (kind.starts_with("IN") || kind.starts_with("OUT")).then(|| Declaration {
        // Verilator escapes C++ keywords and double underscores.
        name: member.trim_start_matches("__SYM__").replace("__05F", "_"),
        member: member.to_owned(),
        width: high.abs_diff(low) as usize + 1,
        is_input: kind.starts_with("IN"),
    })
}
