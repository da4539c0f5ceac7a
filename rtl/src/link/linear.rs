//! The gates of a CRC: a function that is linear in the bits of its argument.

use scivia_hdl::prelude::*;

/// A LUT's inputs.
const GROUP_BITS: usize = 4;
const MOST_GROUPS: usize = 32;

#[derive(LogicBlock, Default)]
pub(super) struct Linear<const I: usize> {
    pub bits_in: Signal<In, Bits<I>>,
    pub bits_out: Signal<Out, Bits<16>>,
    groups: Vec<Constant<Bits<I>>>,
    /// The parity of each group.
    shared: Signal<Local, Bits<MOST_GROUPS>>,
    /// For each output, the groups that it sums, and the bits that it sums besides.
    groups_of: Vec<Constant<Bits<MOST_GROUPS>>>,
    bits_of: Vec<Constant<Bits<I>>>,
    _name: &'static str,
    _doc: &'static str,
}

/// Some inputs, all of which feed some outputs; a bit for each.
#[derive(Clone, Copy)]
struct Group {
    inputs: u64,
    outputs: u16,
}

impl Group {
    /// In terms of a sum, of which a LUT disposes of three.
    fn saving(self) -> i32 {
        (self.inputs.count_ones() as i32 - 1) * self.outputs.count_ones() as i32 - 3
    }

    /// With the input that keeps most of its outputs. `feeds` has the outputs of each input.
    fn grown(self, feeds: &[u16]) -> Option<Self> {
        let others = (0..feeds.len()).filter(|input| self.inputs >> input & 1 == 0);
        let with = |input: usize| Self {
            inputs: self.inputs | 1 << input,
            outputs: self.outputs & feeds[input],
        };
        others.map(with).max_by_key(|group| group.outputs.count_ones())
    }

    /// The best that a greedy search finds, if it saves anything.
    fn best(feeds: &[u16]) -> Option<Self> {
        let seeds =
            (0..feeds.len()).map(|input| Self { inputs: 1 << input, outputs: feeds[input] });
        let growth = |seed| std::iter::successors(Some(seed), |group: &Self| group.grown(feeds));
        let groups = seeds.flat_map(|seed| growth(seed).take(GROUP_BITS));
        groups.filter(|group| group.saving() > 0).max_by_key(|group| group.saving())
    }
}

impl<const I: usize> Linear<I> {
    /// A module `name` with the header `doc`. It sums once what several outputs have in common,
    /// which saves a third of the LUTs. Synthesis does not find those sums by itself.
    pub(super) fn new(
        name: &'static str,
        doc: &'static str,
        function: impl Fn(u64) -> u16,
    ) -> Self {
        let mut feeds: Vec<_> = (0..I).map(|input| function(1 << input)).collect();
        let mut groups = Vec::new();
        while let Some(group) = Group::best(&feeds).filter(|_| groups.len() < MOST_GROUPS) {
            for input in (0..I).filter(|input| group.inputs >> input & 1 == 1) {
                feeds[input] &= !group.outputs;
            }
            groups.push(group);
        }
        let group_feeds: Vec<_> = groups.iter().map(|group| group.outputs).collect();
        Self {
            groups: groups.iter().map(|group| Constant::new(group.inputs.to_bits())).collect(),
            groups_of: by_output(&group_feeds),
            bits_of: by_output(&feeds),
            _name: name,
            _doc: doc,
            ..Self::default()
        }
    }
}

/// Turns the outputs of each term into the terms of each output.
fn by_output<const N: usize>(feeds: &[u16]) -> Vec<Constant<Bits<N>>> {
    let terms = |output: usize| -> u64 {
        feeds.iter().enumerate().map(|(term, fed)| u64::from(fed >> output & 1) << term).sum()
    };
    (0..16).map(|output| Constant::new(terms(output).to_bits())).collect()
}

#[hdl(name = self._name, doc = self._doc)]
impl<const I: usize> Logic for Linear<I> {
    fn update(&mut self) {
        self.shared.next = 0.into();
        for group in 0..self.groups.len() {
            let parity = (self.bits_in.val() & self.groups[group].val()).xor();
            self.shared.next = self.shared.val().replace_bit(group, parity);
        }
        self.bits_out.next = 0.into();
        for bit in 0..16 {
            let sum = (self.shared.val() & self.groups_of[bit].val()).xor()
                ^ (self.bits_in.val() & self.bits_of[bit].val()).xor();
            self.bits_out.next = self.bits_out.val().replace_bit(bit, sum);
        }
    }
}
