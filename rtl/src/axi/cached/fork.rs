//! Sends each burst of AW or AR to the cache, or past it.

use scivia_hdl::prelude::*;
use scivia_spec::axi::Config;

use super::locator::CoherentRange;
use crate::Params;
use crate::axi::initiator::{Burst, BurstDecoder, Command};

record! {
    /// Its page counts from the start of the coherent range.
    pub(super) struct CachedBurst { burst: Burst, is_exclusive: bool }
}

#[derive(LogicBlock, Default)]
pub(super) struct BurstFork {
    pub clock: Signal<In, Domain>,
    pub commands: Sink<Command>,
    pub is_exclusive: Signal<In, bool>,
    pub plain: Source<Command>,
    pub cached: Source<CachedBurst>,
    /// A burst went one way in the last cycle, with so many beats after its first.
    pub has_opened: Signal<Out, bool>,
    pub further_beats: Signal<Out, Bits<8>>,
    /// The way that all open bursts went.
    pub uses_cache: Signal<Out, bool>,
    /// A burst has been answered.
    pub ends: Signal<In, bool>,
    pub busy: Signal<Out, bool>,
    decoder: BurstDecoder,
    range: CoherentRange,
    command: DataReg<Command>,
    exclusive: DataReg<bool>,
    way: Reg<bool>,
    opened: Reg<bool>,
    open: Reg<Bits<6>>,
}

impl BurstFork {
    pub fn new(params: &Params, config: &Config) -> Self {
        Self {
            decoder: BurstDecoder::new(config),
            range: CoherentRange::new(params),
            ..Self::default()
        }
    }
}

/// A burst waits until all that went the other way have been answered, so responses keep their order.
#[hdl]
impl Logic for BurstFork {
    fn update(&mut self) {
        dff_setup!(self, clock, command, exclusive, way, opened, open);
        clock!(self, clock, decoder);
        connect!(self.commands => self.decoder.commands);
        if !self.decoder.busy.val() {
            self.command.d.next = self.commands.data.val();
            self.exclusive.d.next = self.is_exclusive.val();
        }

        let burst = self.decoder.bursts.data.val();
        self.range.node.next = burst.page.node;
        self.range.page.next = burst.page.number;
        let is_cached = burst.is_remote & self.range.holds.val();
        let is_drained = !self.open.q.val().any();
        let way = self.way.q.val();
        let has_burst = self.decoder.bursts.valid.val();
        self.cached.valid.next = has_burst & is_cached & (way | is_drained);
        self.cached.data.next = CachedBurst { burst, is_exclusive: self.exclusive.q.val() };
        self.cached.data.next.burst.page.number = self.range.place.val().resize::<36>();
        self.plain.valid.next = has_burst & !is_cached & (!way | is_drained);
        self.plain.data.next = self.command.q.val();
        let opens = self.cached.fires() | self.plain.fires();
        self.decoder.bursts.ready.next = opens;
        if opens {
            self.way.d.next = is_cached;
        }

        // The decoder rests for a cycle after each burst, so the count may follow by one.
        let opened = self.opened.q.val();
        self.opened.d.next = opens;
        self.open.d.next = self.open.q.val() + opened - self.ends.val().resize::<6>();
        self.has_opened.next = opened;
        self.further_beats.next = self.command.q.val().length;
        self.uses_cache.next = way;
        self.busy.next = self.decoder.busy.val() | opened | (way & !is_drained);
    }

    fn check(&mut self) {
        cover("host_burst_waits_for_the_other_way", has_burst & (is_cached != way) & !is_drained);
    }
}
