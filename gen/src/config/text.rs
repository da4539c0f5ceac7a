//! A configuration as commented YAML, which reads back as the same configuration.

use std::fmt;

use super::window::size;
use super::{Coherence, Config, Link, Window};

impl fmt::Display for Config {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Link { cable, input_slots, output_slots, phy, go_bits, .. } = &self.link;
        let mut line = |text: String, comment: &str| match comment {
            "" => writeln!(formatter, "{text}"),
            _ => writeln!(formatter, "{text:23} # {comment}"),
        };
        line(format!("name: {}", self.name.yaml()), "prefix of every module and C symbol")?;
        line(format!("clock: {}", self.clock), "turns times into cycles, rounding up")?;
        line("topology:".into(), "node ids run from 0")?;
        for (text, comment) in self.topology.lines() {
            line(format!("  {text}"), comment)?;
        }
        line("link:".into(), "")?;
        line(format!("  cable: {}", cable.0), "cycles of flight")?;
        line(format!("  input_slots: {}", input_slots.0), "packets in each input queue")?;
        line(format!("  output_slots: {}", output_slots.0), "packets in each output queue")?;
        line(format!("  phy: {phy:?}").to_lowercase(), phy.summary())?;
        for (text, comment) in self.link.slow_phy_lines() {
            line(format!("  {text}"), comment)?;
        }
        line(format!("  go_bits: {go_bits}"), "fair shares; false only for experiments")?;
        line("transport:".into(), "")?;
        if let Some(timeout) = self.transport.timeout {
            line(format!("  timeout: {timeout}"), "then an unanswered request fails")?;
        }
        line("host:".into(), "")?;
        for (text, comment) in self.host.lines() {
            line(format!("  {text}"), comment)?;
        }
        if let Some(Coherence { base, size: bytes, cache_lines }) = &self.coherence {
            line("coherence:".into(), "this range of every node is cached everywhere")?;
            line(format!("  base: {:#x}", base.0), "")?;
            line(format!("  size: {}", size(bytes.0)), "")?;
            line(format!("  cache_lines: {}", cache_lines.0), "of 64 bytes; a power of two")?;
        }
        let (Some(via), Some(window)) = (&self.via, &self.window) else { return Ok(()) };
        let Window { imports, import_size, exports, export_size } = window;
        line("via:".into(), "")?;
        line(format!("  contexts: {}", via.contexts.0), "virtual interfaces on each node")?;
        line(format!("  mailboxes: {}", via.mailboxes.0), "for short messages; 0 leaves them out")?;
        line("  tlb:".into(), "")?;
        line(format!("    entries: {}", via.tlb.entries.0), "ways times a power of two")?;
        line(format!("    ways: {}", via.tlb.ways()), "")?;
        line("window:".into(), "")?;
        line(format!("  imports: {}", imports.0), "regions of other nodes mapped at once")?;
        line(format!("  import_size: {}", size(import_size.0)), "the largest; a power of two")?;
        line(format!("  exports: {}", exports.0), "regions open to other nodes at once")?;
        line(format!("  export_size: {}", size(export_size.0)), "all of those together")
    }
}
