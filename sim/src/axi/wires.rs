//! The ports of an AXI4 interface, looked up once.

use super::channel::{Bus, Channel};
use super::{Manager, Ram};
use crate::{Model, ModelError, Port, PortValues};

const ADDRESS: [&str; 9] = ["id", "addr", "len", "size", "burst", "lock", "cache", "prot", "qos"];
/// A block may lack these, which then read as 0.
const OPTIONAL: [&str; 5] = ["id", "lock", "cache", "prot", "qos"];
/// AXI4-Lite lacks these too.
const OF_BURSTS: [&str; 4] = ["len", "size", "burst", "last"];

pub(crate) struct Wires {
    prefix: String,
    is_lite: bool,
    aw: ChannelWires<9>,
    w: ChannelWires<3>,
    b: ChannelWires<2>,
    ar: ChannelWires<9>,
    r: ChannelWires<4>,
}

struct ChannelWires<const N: usize> {
    valid: Port,
    ready: Port,
    payload: [Option<Port>; N],
}

impl Wires {
    /// Those named `<prefix>_awvalid` and so on.
    pub fn of(model: &Model, prefix: &str) -> Result<Self, ModelError> {
        Self::find(model, prefix, false)
    }

    /// Likewise, or those of AXI4-Lite with 32-bit data, which only a manager can drive.
    pub fn of_subordinate(model: &Model, prefix: &str) -> Result<Self, ModelError> {
        Self::find(model, prefix, model.port(&format!("{prefix}_awlen")).is_err())
    }

    fn find(model: &Model, prefix: &str, is_lite: bool) -> Result<Self, ModelError> {
        Ok(Self {
            prefix: prefix.to_owned(),
            is_lite,
            aw: ChannelWires::of(model, &format!("{prefix}_aw"), ADDRESS, is_lite)?,
            w: ChannelWires::of(model, &format!("{prefix}_w"), ["data", "strb", "last"], is_lite)?,
            b: ChannelWires::of(model, &format!("{prefix}_b"), ["id", "resp"], is_lite)?,
            ar: ChannelWires::of(model, &format!("{prefix}_ar"), ADDRESS, is_lite)?,
            r: ChannelWires::of(
                model,
                &format!("{prefix}_r"),
                ["id", "data", "resp", "last"],
                is_lite,
            )?,
        })
    }

    /// One that suits them.
    pub fn manager(&self, model: &Model, seed: u64) -> Manager {
        let mut manager = Manager::new(self.aw.payload[0].map_or(0, |id| model.width(id)), seed);
        manager.is_lite = self.is_lite;
        manager
    }

    pub fn drive_manager(&self, manager: &Manager, block: &mut impl PortValues) {
        let Bus { aw, mut w, b, ar, r } = manager.pins();
        if let Some([data, strobes, _]) = &mut w.item
            && self.is_lite
            && *strobes > 0x0f
        {
            (*data, *strobes) = (*data >> 32, *strobes >> 4);
        }
        self.aw.show(aw, block);
        self.w.show(w, block);
        self.ar.show(ar, block);
        block.set(self.b.ready, b.ready.into());
        block.set(self.r.ready, r.ready.into());
    }

    pub fn drive_ram(&self, ram: &Ram, block: &mut impl PortValues) {
        let Bus { aw, w, b, ar, r } = ram.pins();
        self.b.show(b, block);
        self.r.show(r, block);
        block.set(self.aw.ready, aw.ready.into());
        block.set(self.w.ready, w.ready.into());
        block.set(self.ar.ready, ar.ready.into());
    }

    /// Gives `tick` what the next edge will see: an idle bus if the block is off or in reset.
    pub fn sample(
        &self,
        block: Option<&impl PortValues>,
        tick: impl FnOnce(&Bus) -> Result<(), String>,
    ) -> Result<(), String> {
        let mut bus = block.map_or_else(Bus::default, |block| Bus {
            aw: self.aw.sample(block),
            w: self.w.sample(block),
            b: self.b.sample(block),
            ar: self.ar.sample(block),
            r: self.r.sample(block),
        });
        if let Some([_, data, _, last]) = &mut bus.r.item
            && self.is_lite
        {
            (*data, *last) = (*data << 32 | *data, 1);
        }
        tick(&bus).map_err(|violation| format!("on {}, {violation}", self.prefix))
    }
}

impl<const N: usize> ChannelWires<N> {
    fn of(
        model: &Model,
        prefix: &str,
        fields: [&str; N],
        is_lite: bool,
    ) -> Result<Self, ModelError> {
        let port = |name: &str| model.port(&format!("{prefix}{name}"));
        let mut payload = [None; N];
        for (place, field) in payload.iter_mut().zip(fields) {
            let may_lack = OPTIONAL.contains(&field) || (is_lite && OF_BURSTS.contains(&field));
            *place = if may_lack { port(field).ok() } else { Some(port(field)?) };
        }
        Ok(Self { valid: port("valid")?, ready: port("ready")?, payload })
    }

    /// As VALID falls the payload turns over, so that a block which takes it late is found out.
    fn show(&self, Channel { item, .. }: Channel<N>, block: &mut impl PortValues) {
        if item.is_none() && block.get(self.valid) == 0 {
            return;
        }
        block.set(self.valid, item.is_some().into());
        for (index, port) in self.payload.iter().enumerate() {
            if let Some(port) = *port {
                block.set(port, item.map_or_else(|| !block.get(port), |item| item[index]));
            }
        }
    }

    fn sample(&self, block: &impl PortValues) -> Channel<N> {
        let payload = || self.payload.map(|port| port.map_or(0, |port| block.get(port)));
        Channel {
            item: (block.get(self.valid) == 1).then(payload),
            ready: block.get(self.ready) == 1,
        }
    }
}
