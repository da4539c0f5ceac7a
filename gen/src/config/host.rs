//! The keys that say what a node is plugged into.

use schemars::JsonSchema;
use scivia_rtl::ConfigSpaceKind;
use scivia_spec::axi::{self, MAX_RANGES, OFFSET_BITS};
use scivia_spec::xilinx7;
use serde::{Deserialize, Serialize};

use super::window::size;
use crate::{
    units::{Count, Frequency, Time},
    yaml::{Diagnostic, Document},
};

type Address = Count<0, { usize::MAX }>;
type Offset = Count<0, { (1 << OFFSET_BITS) - 1 }>;
type Size = Count<1, { 1 << OFFSET_BITS }>;
type AddressBits = Count<12, 64>;
type IdBits = Count<1, 16>;

const PCIE_KEYS: [&str; 3] = ["via", "window", "host.config_space"];
const AXI_KEYS: [&str; 6] = [
    "host.export",
    "host.windows",
    "host.address_bits",
    "host.id_bits",
    "host.register_port",
    "coherence",
];

/// The computer behind each node.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Host {
    /// The port that faces the host.
    pub bus: Bus,
    /// The simulated delay between the port and the CPU or memory, one way.
    pub latency: Time,
    /// For `pcie`: what holds configuration space. By default the node itself.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "ConfigSpace")]
    config_space: Option<ConfigSpace>,
    /// For `axi4`: the width of `s_axi`'s addresses, by default 64. Fewer need `windows`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "AddressBits")]
    address_bits: Option<AddressBits>,
    /// For `axi4`: the width of both ports' ids, by default 8.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "IdBits")]
    id_bits: Option<IdBits>,
    /// For `axi4`: adds `s_axil`, an AXI4-Lite port to the registers. By default false.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "bool")]
    register_port: Option<bool>,
    /// For `axi4`: what other nodes may reach through `m_axi`. By default nothing.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = MAX_RANGES))]
    export: Vec<Export>,
    /// For `axi4`: the whole map of `s_axi`, in place of a node id in bits 63:48.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = MAX_RANGES))]
    windows: Vec<Window>,
}

impl Default for Host {
    fn default() -> Self {
        Self {
            bus: Bus::Pcie,
            latency: Time::Picoseconds(250_000),
            config_space: None,
            address_bits: None,
            id_bits: None,
            register_port: None,
            export: Vec::new(),
            windows: Vec::new(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Bus {
    Pcie,
    Axi4,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum ConfigSpace {
    Own,
    Xilinx7,
}

/// Addresses of `m_axi`, in multiples of 256 bytes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Export {
    base: Offset,
    size: Size,
    /// By default `rw`.
    #[serde(default)]
    access: Access,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Access {
    #[default]
    Rw,
    Ro,
}

/// Addresses of `s_axi`, in multiples of 4KiB.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Window {
    base: Address,
    size: Size,
    /// Where they lead: a node's id, or 0xffff for this node's registers.
    node: Count<0, 0xffff>,
    /// The offset there of the first, by default 0.
    #[serde(default = "no_offset")]
    offset: Offset,
}

fn no_offset() -> Offset {
    Count(0)
}

impl Host {
    /// Refuses the keys of the other bus, and fills in the defaults of this one.
    pub(super) fn complete(&mut self, document: &Document) -> Result<(), Diagnostic> {
        let (foreign, needed) = match self.bus {
            Bus::Pcie => (&AXI_KEYS[..], "axi4"),
            Bus::Axi4 => (&PCIE_KEYS[..], "pcie"),
        };
        if let Some(key) = foreign.iter().find(|key| document.has(key)) {
            let fix = format_args!("remove this key, or use `bus: {needed}` under `host`");
            let cause = format_args!("this key needs the `{needed}` bus");
            return Err(document.conflict([key, "host.bus"], cause, fix));
        }
        if self.bus == Bus::Axi4 {
            let usual = axi::Config::default();
            self.address_bits.get_or_insert(Count(usual.address_bits));
            self.id_bits.get_or_insert(Count(usual.id_bits));
            self.register_port.get_or_insert(usual.has_register_port);
        } else {
            self.config_space.get_or_insert(ConfigSpace::Own);
        }
        Ok(())
    }

    pub(super) fn config_space(&self) -> ConfigSpaceKind {
        match self.config_space {
            Some(ConfigSpace::Xilinx7) => ConfigSpaceKind::Xilinx7,
            Some(ConfigSpace::Own) | None => ConfigSpaceKind::Own,
        }
    }

    /// Behind a hard block, the node runs on the block's clock.
    pub(super) fn check_clock(
        &self,
        clock: Frequency,
        document: &Document,
    ) -> Result<(), Diagnostic> {
        let clocks = xilinx7::LINKS.map(|link| Frequency { hertz: link.hertz });
        if self.config_space() == ConfigSpaceKind::Own || clocks.contains(&clock) {
            return Ok(());
        }
        let [slow, usual, fast] = clocks;
        let cause = format_args!("the `xilinx7` hard block cannot clock a node at {clock}");
        let fix = format_args!("use `{slow}`, `{usual}` or `{fast}`");
        Err(document.conflict(["clock", "host.config_space"], cause, fix))
    }

    pub(super) fn axi(&self) -> Option<axi::Config> {
        let export = |export: &Export| axi::Export {
            base: export.base.0 as u64,
            size: export.size.0 as u64,
            is_writable: export.access == Access::Rw,
        };
        let window = |window: &Window| axi::Window {
            base: window.base.0 as u64,
            size: window.size.0 as u64,
            node: window.node.0 as u16,
            offset: window.offset.0 as u64,
        };
        Some(axi::Config {
            address_bits: self.address_bits?.0,
            id_bits: self.id_bits?.0,
            exports: self.export.iter().map(export).collect(),
            windows: self.windows.iter().map(window).collect(),
            has_register_port: self.register_port?,
            coherence: None,
        })
    }

    /// The YAML under `host`, and its comments.
    pub(super) fn lines(&self) -> Vec<(String, &'static str)> {
        let mut lines = vec![
            (
                format!("bus: {:?}", self.bus).to_lowercase(),
                "pcie, or axi4, which can have coherence",
            ),
            (format!("latency: {}", self.latency), "simulated, one way, from the port to memory"),
        ];
        lines.extend(self.config_space.map(|holder| {
            (format!("config_space: {holder:?}").to_lowercase(), "own, or xilinx7's hard block")
        }));
        let Some(axi) = self.axi() else { return lines };
        lines.push((format!("address_bits: {}", axi.address_bits), "of s_axi"));
        lines.push((format!("id_bits: {}", axi.id_bits), "of s_axi and m_axi"));
        lines.push((format!("register_port: {}", axi.has_register_port), "true adds s_axil"));
        let mut list = |key: &str, comment, ranges: Vec<String>| {
            lines.push((format!("{key}:{}", if ranges.is_empty() { " []" } else { "" }), comment));
            lines.extend(ranges.iter().map(|range| (format!("  - {{{range}}}"), "")));
        };
        let exports = self.export.iter().map(|Export { base, size: bytes, access }| {
            let access = format!("{access:?}").to_lowercase();
            format!("base: {:#x}, size: {}, access: {access}", base.0, size(bytes.0))
        });
        list("export", "what other nodes may reach through m_axi", exports.collect());
        let windows = self.windows.iter().map(|Window { base, size: bytes, node, offset }| {
            let node = if node.0 == usize::from(axi::REGISTERS) {
                "0xffff".into()
            } else {
                node.0.to_string()
            };
            format!(
                "base: {:#x}, size: {}, node: {node}, offset: {:#x}",
                base.0,
                size(bytes.0),
                offset.0
            )
        });
        list("windows", "if any, the whole map of s_axi", windows.collect());
        lines
    }
}
