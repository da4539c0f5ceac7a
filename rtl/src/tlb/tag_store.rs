//! Which pages the TLB holds, and where.

use scivia_hdl::prelude::*;

use super::set_hash::set_hash;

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
    /// A page that the prover chooses, its set, and the slot that holds it, if any does.
    pub chosen: Ghost<Signal<Local, Bits<20>>>,
    pub set_of: Ghost<XorMatrix<20, 12>>,
    pub holding: Ghost<Signal<Local, Bits<8>>>,
    pub holding_slot: Ghost<Signal<Local, Bits<12>>>,
    /// The ways of `fetched` that have it.
    pub finding: Ghost<Signal<Local, Bits<8>>>,
    /// Its set is as a clear leaves it, or as fills do after that.
    pub is_sound: Ghost<Signal<Local, bool>>,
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
            set_of: Ghost::new(set_hash(sets)),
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

    fn prove(&mut self) {
        let chosen = any_constant::<Bits<20>>();
        let tenant = Occupant { page: chosen >> self._set_bits, valid: true };
        self.chosen.next = chosen;
        self.set_of.bits_in.next = chosen;
        let its_set = self.set_of.bits_out.val();
        self.holding.next = 0.into();
        self.finding.next = 0.into();
        self.holding_slot.next = its_set;
        for way in 0..self.ways.len() {
            let holds = self.ways[way].word_at(its_set) == tenant;
            self.holding.next = self.holding.val().replace_bit(way, holds);
            self.finding.next =
                self.finding.val().replace_bit(way, self.fetched[way].q.val() == tenant);
            if holds {
                self.holding_slot.next = (bits::<12>(way as u64) << self._set_bits) | its_set;
            }
        }
        let holding = self.holding.val();
        self.is_sound.next =
            !(holding & (holding - 1)).any() & (self.victims.word_at(its_set) <= self._last_way);
    }
}
