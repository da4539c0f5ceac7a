//! The presets of named rings: the router's tables, in a ROM.

use scivia_hdl::prelude::*;
use scivia_routes::{Tables, Topology};
use scivia_spec::routing::Route;

use super::records::{Entry, Visit};

record! {
    /// Destinations from here to the next run's first have this entry.
    struct Run { starts: bool, entry: Entry }
}

#[derive(LogicBlock, Default)]
pub(super) struct StoredPresets {
    pub clock: Signal<In, Domain>,
    pub node_id: Signal<In, Bits<16>>,
    pub visit: Signal<In, Visit>,
    pub preset: Signal<Out, Entry>,
    runs: Rom<Run, 12>,
    entry: DataReg<Entry>,
    _id_mask: u64,
}

impl StoredPresets {
    /// For all the nodes that have this many links.
    pub fn new(topology: &Topology, links: usize) -> Self {
        let tables = &scivia_routes::route(topology, &[]);
        let nodes = topology.nodes();
        let served = (0..nodes).filter(|&node| topology.links(node).len() == links);
        let runs = served.flat_map(|node| {
            let entry = move |destination| entry(tables, node, links, destination);
            let firsts = (0..nodes).filter(move |&at| at == 0 || entry(at) != entry(at - 1));
            firsts.map(move |first| ([node, first], Run { starts: true, entry: entry(first) }))
        });
        Self {
            runs: Rom::new(runs),
            _id_mask: nodes.next_power_of_two() as u64 - 1,
            ..Self::default()
        }
    }
}

fn entry(tables: &Tables, node: usize, links: usize, destination: usize) -> Entry {
    let takers = (0..links).filter(|&link| tables.takes(node, link, destination));
    let Route { output, taken, .. } =
        Route::new(destination, tables.out(node, destination), takers);
    Entry { output: bits(output.map_or(0, |link| 1 << link)), taken: bits(taken.into()) }
}

/// Gives each destination's entry a cycle after its visit. Destinations must come in order from 0,
/// since the ROM holds only the first of each run that is routed alike.
#[hdl]
impl Logic for StoredPresets {
    fn update(&mut self) {
        dff_setup!(self, clock, entry);
        self.runs.row.next = self.node_id.val().resize::<12>() & self._id_mask;
        self.runs.column.next = self.visit.val().destination & self._id_mask;
        let run = self.runs.word.val();
        if run.starts {
            self.entry.d.next = run.entry;
        }
        self.preset.next = self.entry.q.val();
    }
}
