//! A torus's tables: the axes in order, and the way round one dead ring.
//!
//! `scivia_routes::local` is the same rule on the graph.

use scivia_hdl::prelude::*;

use super::axis::Axis;
use super::records::{Damage, Entry, Visit};

#[derive(LogicBlock, Default)]
pub(super) struct TorusPresets {
    pub clock: Signal<In, Domain>,
    pub node_id: Signal<In, Bits<16>>,
    pub visit: Signal<In, Visit>,
    pub damage: Signal<In, Damage>,
    pub preset: Signal<Out, Entry>,
    axes: Vec<Axis>,
    /// A bit for each axis, like all the sets here.
    differing: Signal<Local, Bits<3>>,
    /// The lowest axis on which the destination differs from this node.
    first: DataReg<Bits<3>>,
    /// It is on the neighbour's ring of the last axis, and is not that neighbour.
    on_line_beside: DataReg<bool>,
    _last: usize,
    _last_but_one: usize,
    _all_links: u64,
    _last_link: u64,
    _id_mask: u64,
}

impl TorusPresets {
    pub fn new(lengths: &[usize]) -> Self {
        let last = lengths.len() - 1;
        Self {
            axes: lengths.iter().map(|&length| Axis::new(length)).collect(),
            first: DataReg::default().narrow(lengths.len()),
            _last: last,
            _last_but_one: last.saturating_sub(1),
            _all_links: (1 << lengths.len()) - 1,
            _last_link: 1 << last,
            _id_mask: lengths.iter().product::<usize>().next_power_of_two() as u64 - 1,
            ..Self::default()
        }
    }
}

/// Gives each destination's entry a cycle after its visit, once a sweep has passed this node.
///
/// One link lets a packet pass, since its ring leads nearer, and all the others take it. So a packet
/// that was sent on another link to avoid a dead ring is taken by the next node, and goes on as usual.
/// A dead ring of the last axis is instead passed on the ring beside it, by nodes whose probe says so.
#[hdl]
impl Logic for TorusPresets {
    fn update(&mut self) {
        dff_setup!(self, clock, first, on_line_beside);
        let visit = self.visit.val();
        let own_id = self.node_id.val().resize::<12>() & self._id_mask;
        let is_here = visit.valid & ((visit.destination & self._id_mask) == own_id);
        self.axes[0].steps.next = visit.valid;
        for k in 1..self.axes.len() {
            self.axes[k].steps.next = self.axes[k - 1].wraps.val();
        }
        self.differing.next = 0.into();
        for k in 0..self.axes.len() {
            self.axes[k].clock.next = self.clock.val();
            self.axes[k].is_here.next = is_here;
            self.differing.next = self.differing.val().replace_bit(k, self.axes[k].differs.val());
        }
        let differing = self.differing.val();
        let lowest = differing & !(differing << 1) & !(differing << 2);
        self.first.d.next = lowest;
        self.on_line_beside.d.next = lowest.get_bit(self._last_but_one)
            & self.axes[self._last_but_one].is_next.val()
            & differing.get_bit(self._last);

        let dead = self.damage.val().links;
        let first = self.first.q.val();
        let goes_beside = self.damage.val().neighbour & self.on_line_beside.q.val();
        let passing = if goes_beside { bits::<3>(self._last_link) } else { first };
        let detour = if first.get_bit(self._last) { first >> 1 } else { first << 1 };
        let wanted = if goes_beside | !(first & dead).any() { passing } else { detour };
        self.preset.next = Entry {
            output: (wanted & !dead & self._all_links).resize::<8>(),
            taken: (!passing & self._all_links).resize::<8>(),
        };
    }

    fn check(&mut self) {
        // With one axis there is no way round.
        if self._last > 0 {
            if past(visit.valid) & first.any() {
                let is_blocked = !goes_beside & (first & dead).any();
                cover(
                    "reroute_by_the_next_axis",
                    is_blocked & !first.get_bit(self._last) & !(detour & dead).any(),
                );
                cover(
                    "reroute_round_the_last_axis",
                    is_blocked & first.get_bit(self._last) & !(detour & dead).any(),
                );
                cover("reroute_beside_a_neighbours_ring", goes_beside);
                cover("reroute_finds_no_way", (wanted & dead).any());
            }
        }
    }
}
