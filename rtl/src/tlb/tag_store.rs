//! Which pages the TLB holds, and where.

use scivia_hdl::prelude::*;

record! {
    /// What one way of one set holds.
    struct Occupant {
        /// The page, without the low bits, which follow from these and the set.
        page: Bits<20>,
        valid: bool,
    }
}

#[derive(LogicBlock, Default)]
pub(super) struct TagStore {
    pub clock: Signal<In, Domain>,
    /// What `set` will be in the next cycle, if it is to be searched.
    pub next_set: Signal<In, Bits<12>>,
    pub set: Signal<In, Bits<12>>,
    pub page: Signal<In, Bits<20>>,
    /// Give the page a slot, unless it has one.
    pub fill: Signal<In, bool>,
    /// Empty the set.
    pub clear: Signal<In, bool>,
    pub hit: Signal<Out, bool>,
    /// Where the page is, on a hit.
    pub slot: Signal<Out, Bits<12>>,
    /// Where a fill would put it.
    pub victim_slot: Signal<Out, Bits<12>>,
    ways: Vec<LutRam<Occupant, 12>>,
    /// The page's set.
    fetched: Vec<DataReg<Occupant>>,
    /// For each set, the way that was filled longest ago.
    victims: LutRam<Bits<3>, 12>,
    hit_way: Signal<Local, Bits<3>>,
    _set_bits: u64,
    _last_way: u64,
}

impl TagStore {
    pub fn new(sets: usize, ways: usize) -> Self {
        assert!(sets.is_power_of_two() && (1..=8).contains(&ways), "no TLB has this shape");
        Self {
            ways: (0..ways).map(|_| LutRam::new(sets)).collect(),
            fetched: (0..ways).map(|_| DataReg::default()).collect(),
            victims: LutRam::new(sets),
            _set_bits: sets.ilog2().into(),
            _last_way: ways as u64 - 1,
            ..Self::default()
        }
    }
}

/// Reads a page's set in one cycle, and searches all its ways in the next. So a search may not
/// follow a fill or a clear at once. Each set replaces its ways in turn, and never holds a page
/// twice. Every set must be cleared first.
#[hdl]
impl Logic for TagStore {
    fn update(&mut self) {
        clock!(self, clock, victims);
        let set = self.set.val();
        let upper = self.page.val() >> self._set_bits;
        let clear = self.clear.val();
        self.hit.next = false;
        self.hit_way.next = 0.into();
        for way in 0..self.ways.len() {
            self.ways[way].read_address.next = self.next_set.val();
            self.fetched[way].clock.next = self.clock.val();
            self.fetched[way].d.next = self.ways[way].read_data.val();
            let occupant = self.fetched[way].q.val();
            let found = occupant.valid & (occupant.page == upper);
            self.hit.next = self.hit.val() | found;
            self.hit_way.next =
                self.hit_way.val() | if found { (way as u64).into() } else { bits::<3>(0) };
        }
        self.slot.next = (self.hit_way.val().resize::<12>() << self._set_bits) | set;

        self.victims.read_address.next = set;
        let victim = self.victims.read_data.val();
        let fills = self.fill.val() & !self.hit.val();
        self.victim_slot.next = (victim.resize::<12>() << self._set_bits) | set;
        self.victims.write_enable.next = clear | fills;
        self.victims.write_address.next = set;
        self.victims.write_data.next =
            if clear | (victim == self._last_way) { 0.into() } else { victim + 1 };
        for way in 0..self.ways.len() {
            self.ways[way].clock.next = self.clock.val();
            self.ways[way].write_enable.next = clear | (fills & (victim == way as u64));
            self.ways[way].write_address.next = set;
            self.ways[way].write_data.next = Occupant { page: upper, valid: !clear };
        }
    }
}
