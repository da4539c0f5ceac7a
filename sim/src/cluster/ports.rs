//! The ports of a node or switch, looked up once.

use crate::{Model, ModelError, Port};

pub(super) struct Ports {
    pub reset: Port,
    pub node_id: Port,
    pub occupied: Port,
    pub links: Vec<Link>,
    /// From the host, and to it. A switch has neither.
    pub pcie: Option<[Stream; 2]>,
}

/// `tx` and `rx` are the data and the flags.
pub(super) struct Link {
    pub up: Port,
    pub tx: [Port; 2],
    pub rx: [Port; 2],
}

#[derive(Clone, Copy)]
pub(super) struct Stream {
    pub data: Port,
    pub keep: Port,
    pub last: Port,
    pub valid: Port,
    pub ready: Port,
}

impl Ports {
    pub fn of(model: &Model, links: usize, has_host: bool) -> Result<Self, ModelError> {
        let pcie = || -> Result<_, ModelError> {
            Ok([Stream::of(model, "s_axis_pcie")?, Stream::of(model, "m_axis_pcie")?])
        };
        Ok(Self {
            reset: model.port("rst")?,
            node_id: model.port("node_id")?,
            occupied: model.port("occupied")?,
            links: (0..links).map(|link| Link::of(model, link)).collect::<Result<_, _>>()?,
            pcie: has_host.then(pcie).transpose()?,
        })
    }
}

impl Link {
    fn of(model: &Model, link: usize) -> Result<Self, ModelError> {
        let port = |name: &str| model.port(&format!("link{link}_{name}"));
        Ok(Self {
            up: port("up")?,
            tx: [port("tx_data")?, port("tx_flag")?],
            rx: [port("rx_data")?, port("rx_flag")?],
        })
    }
}

impl Stream {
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
