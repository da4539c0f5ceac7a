//! A PCI Express host with its one process, and the node's two streams.

use std::collections::BTreeMap;

use scivia_gen::Design;
use scivia_spec::tlp::Beat;

use crate::cluster::process::Process;
use crate::pcie::{Host, Pins, Settings, SideWires};
use crate::{Model, ModelError, Port, PortValues};

const PLAIN_STREAMS: [&str; 2] = ["s_axis_pcie", "m_axis_pcie"];

pub(in crate::cluster) struct PcieHost {
    pub host: Host,
    pub process: Process,
    /// The physical addresses of the pages that drivers have for themselves, each with whether a
    /// caller of `Cluster::driver` took it, whose own driver may outlive a reset.
    pub driver_pages: BTreeMap<u64, bool>,
    /// The physical address and length of each write that the cluster has yet to collect.
    pub writes: Vec<(u64, usize)>,
    /// Off when the memory is not `process`'s.
    pub lists_writes: bool,
    /// Writes that have landed so far.
    pub landed: u64,
}

impl PcieHost {
    pub fn new(design: &Design, node: usize, settings: Settings) -> Self {
        let (host, process) = (Host::of_design(design, settings), Process::new(node));
        let driver_pages = BTreeMap::new();
        Self { host, process, driver_pages, writes: Vec::new(), lists_writes: true, landed: 0 }
    }

    pub fn tick(&mut self, shown: Pins) -> Result<(), String> {
        self.host.tick(shown, |physical, bytes| {
            self.landed += 1;
            self.writes.extend(self.lists_writes.then_some((physical, bytes.len())));
        });
        self.host.violation().map_or(Ok(()), |violation| Err(violation.to_string()))
    }
}

pub(in crate::cluster) struct Streams {
    from_host: Stream,
    to_host: Stream,
    side: Option<SideWires>,
}

pub(in crate::cluster) struct Stream {
    data: Port,
    keep: Port,
    last: Port,
    valid: Port,
    pub ready: Port,
}

impl Streams {
    pub fn of(design: &Design, model: &Model) -> Result<Self, ModelError> {
        let has_block = design.params().has_hard_block();
        let [from_host, to_host] = if has_block { SideWires::STREAMS } else { PLAIN_STREAMS };
        Ok(Self {
            from_host: Stream::of(model, from_host)?,
            to_host: Stream::of(model, to_host)?,
            side: has_block.then(|| SideWires::find(|name| model.port(name))).transpose()?,
        })
    }

    pub fn drive(&self, host: &Host, node: &mut impl PortValues) {
        let Self { from_host, to_host, side } = self;
        let Pins { beat, ready } = host.to_node();
        if let Some(side) = side {
            side.drive(host, |port, value| node.set(port, value));
        }
        node.set(to_host.ready, ready.into());
        from_host.offer(beat, node);
    }

    /// Also shows `host` the side signals.
    pub fn sample(&self, host: &mut Host, node: &impl PortValues) -> Pins {
        let Self { from_host, to_host, side } = self;
        if let Some(side) = side {
            side.sample(host, |port| node.get(port));
        }
        let beat = (node.get(to_host.valid) == 1).then(|| Beat {
            data: node.get(to_host.data),
            keep: node.get(to_host.keep) as u8,
            last: node.get(to_host.last) == 1,
        });
        Pins { beat, ready: node.get(from_host.ready) == 1 }
    }
}

impl Stream {
    /// The one from the host, if the model has it with no hard block between.
    pub fn plain_input(model: &Model) -> Option<Self> {
        Self::of(model, PLAIN_STREAMS[0]).ok()
    }

    /// The ports that its sender drives.
    pub fn driven(&self) -> [Port; 4] {
        [self.data, self.keep, self.last, self.valid]
    }

    pub fn offer(&self, beat: Option<Beat>, node: &mut impl PortValues) {
        node.set(self.valid, beat.is_some().into());
        if let Some(Beat { data, keep, last }) = beat {
            node.set(self.data, data);
            node.set(self.keep, keep.into());
            node.set(self.last, last.into());
        }
    }

    fn of(model: &Model, prefix: &str) -> Result<Self, ModelError> {
        let port = |name: &str| model.port(&format!("{prefix}_{name}"));
        Ok(Self {
            data: port("tdata")?,
            keep: port("tkeep")?,
            last: port("tlast")?,
            valid: port("tvalid")?,
            ready: port("tready")?,
        })
    }
}
