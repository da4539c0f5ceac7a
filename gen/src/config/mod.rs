//! The keys of a configuration file. Their doc comments are the schema's descriptions.

mod address_map;
mod coherence;
mod flaws;
mod host;
mod name;
mod rules;
pub(crate) mod schema;
mod slow_phys;
mod text;
mod topology;
mod window;

use schemars::JsonSchema;
use scivia_routes::Topology;
use scivia_rtl::{Params, PhyKind};
use scivia_spec::axi;
use serde::{Deserialize, Serialize};

use crate::{
    units::{Count, Frequency, Time, flag_schema},
    yaml::{Diagnostic, Document},
};
use coherence::Coherence;
use host::{Bus, Host};
pub(crate) use name::Name;
use slow_phys::{BitCycles, Lanes};
use topology::Cabling;
use window::Window;

type Slots = Count<1, 16>;
type Ways = Count<1, 8>;

/// A scivia cluster. Only `topology` is required.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Config {
    /// The prefix of every module and C symbol.
    #[serde(default)]
    pub name: Name,
    /// The frequency of `clk`. It turns times into cycles.
    #[serde(default = "default_clock")]
    pub clock: Frequency,
    pub topology: Cabling,
    #[serde(default)]
    pub link: Link,
    #[serde(default)]
    pub transport: Transport,
    #[serde(default)]
    pub host: Host,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Via")]
    pub via: Option<Via>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Window")]
    pub window: Option<Window>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Coherence")]
    pub coherence: Option<Coherence>,
}

fn default_clock() -> Frequency {
    Frequency { hertz: 125_000_000 }
}

/// The link controller and its cable.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Link {
    /// Cycles of flight in each cable.
    pub cable: Count<1, 4096>,
    /// Packets in each of the request and response input queues.
    pub input_slots: Slots,
    /// Packets in each of the request and response output queues.
    pub output_slots: Slots,
    /// What lies between the link controller and the pins.
    pub phy: Phy,
    /// Whether go bits share the ring fairly. False is only for experiments.
    #[schemars(schema_with = "flag_schema")]
    pub go_bits: bool,
    /// For `narrow`: data wires each way. 2, 4 or 8, and by default 4.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Lanes")]
    lanes: Option<Lanes>,
    /// For `narrow`: cycles of `clk` for each bit on a lane, by default 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "BitCycles")]
    bit_cycles: Option<BitCycles>,
    /// For `stream`: the frequency of the transceiver core's user clocks, by default `clock`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Frequency")]
    user_clock: Option<Frequency>,
    /// For `stream`: the core's longest pause, by default 64 cycles of the slower clock.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Time")]
    pause: Option<Time>,
}

impl Default for Link {
    fn default() -> Self {
        Self {
            cable: Count(2),
            input_slots: Count(4),
            output_slots: Count(4),
            phy: Phy::None,
            go_bits: true,
            lanes: None,
            bit_cycles: None,
            user_clock: None,
            pause: None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Phy {
    None,
    Elastic,
    Ddr16,
    Narrow,
    Stream,
}

impl Phy {
    fn kind(self) -> PhyKind {
        match self {
            Self::None => PhyKind::None,
            Self::Elastic => PhyKind::Elastic,
            Self::Ddr16 => PhyKind::Ddr16,
            Self::Narrow => PhyKind::Narrow,
            Self::Stream => PhyKind::Stream,
        }
    }

    fn summary(self) -> &'static str {
        match self {
            Self::None => "a 64-bit word a cycle, on clk",
            Self::Elastic => "a 64-bit word a cycle, on the neighbour's clock",
            Self::Ddr16 => "16 data bits, a flag and a clock",
            Self::Narrow => "a few lanes and a clock",
            Self::Stream => "AXI4-Stream frames, for a transceiver core",
        }
    }
}

/// End-to-end delivery.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Transport {
    /// After this long, an unanswered request fails. By default 1ms, or more if the rings need it.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Time")]
    pub timeout: Option<Time>,
}

/// The Virtual Interface Architecture engine.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Via {
    /// Virtual interfaces on each node, all of them open to users.
    pub contexts: Count<1, 4096>,
    /// Mailboxes for short messages on each node. With 0 their hardware is left out.
    pub mailboxes: Count<0, 32>,
    pub tlb: Tlb,
}

impl Default for Via {
    fn default() -> Self {
        Self { contexts: Count(64), mailboxes: Count(8), tlb: Tlb::default() }
    }
}

/// The node's cache of page translations.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Tlb {
    /// Pages held: `ways` times a power of two.
    pub entries: Count<1, 4096>,
    /// Entries in each set. By default 4, or `entries` if that is less.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Ways")]
    pub ways: Option<Ways>,
}

impl Default for Tlb {
    fn default() -> Self {
        Self { entries: Count(64), ways: None }
    }
}

impl Config {
    /// Applies the overrides, checks every rule, and fills in every default.
    pub fn read(mut document: Document, overrides: &[&str]) -> Result<(Self, Params), Diagnostic> {
        for assignment in overrides {
            document.set(assignment)?;
            document.displace("topology", Cabling::allows_together);
        }
        let mut config: Self = document.deserialize().map_err(|mut problem| {
            schema::point_to_home(&mut problem);
            document.explain(&problem)
        })?;
        config.host.complete(&document)?;
        config.link.complete(config.clock, &document)?;
        config.host.check_clock(config.clock, &document)?;
        if config.host.bus == Bus::Pcie {
            let tlb = &mut config.via.get_or_insert_default().tlb;
            tlb.ways = Some(Count(tlb.ways()));
            config.window.get_or_insert_default();
        }
        let untimed = config.untimed_params(config.topology.check(&document)?);
        let timeout = rules::check(&config, &untimed, &document)?;
        if let Some(window) = &config.window {
            window.check(&document)?;
        }
        if let Some(axi) = &untimed.axi {
            address_map::check(axi, &untimed.topology, &document)?;
            coherence::check(axi, &document)?;
        }
        config.transport.timeout = Some(timeout);
        let params = Params { timeout: timeout.cycles(config.clock), ..untimed };
        Ok((config, params))
    }

    /// All but the timeout, whose default depends on the rest.
    fn untimed_params(&self, topology: Topology) -> Params {
        let via = self.via.clone().unwrap_or_default();
        let window = self.window.clone().unwrap_or_default();
        let coherence = self.coherence.as_ref().map(Coherence::config);
        Params {
            cable: self.link.cable.0,
            input_slots: self.link.input_slots.0,
            output_slots: self.link.output_slots.0,
            go_bits: self.link.go_bits,
            phy: self.link.phy.kind(),
            timeout: 0,
            axi: self.host.axi().map(|axi| axi::Config { coherence, ..axi }),
            config_space: self.host.config_space(),
            contexts: via.contexts.0,
            mailboxes: via.mailboxes.0,
            tlb_entries: via.tlb.entries.0,
            tlb_ways: via.tlb.ways(),
            imports: window.imports.0,
            import_bytes: window.import_size.0 as u64,
            exports: window.exports.0,
            export_pages: window.export_pages(),
            ..self.link.with_slow_phy(self.clock, Params::new(topology))
        }
    }
}

impl Tlb {
    pub fn ways(&self) -> usize {
        self.ways.map_or(self.entries.0.min(4), |ways| ways.0)
    }
}
