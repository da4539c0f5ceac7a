//! A fabric as a graph: the routing registers of each node, and the rings' states.

use scivia_routes::{Tables, Topology, local};

use super::super::orders::{Order, State};

/// A ring that has come back is held down by each member for its own time, up to this.
pub const LONGEST_HOLD: u64 = 12_000;

/// Whose a table entry is: the key of the load that wrote it, or none for the presets.
pub type Author = Option<u32>;

#[derive(Clone, Copy, Debug)]
pub struct Entry {
    pub output: Option<usize>,
    pub taken: u8,
    pub author: Author,
}

#[derive(Clone, Default)]
pub struct Node {
    pub is_dead: bool,
    pub beat: bool,
    pub inbox: std::collections::VecDeque<(u16, State)>,
    /// All but `up` and `usable`.
    registers: State,
    /// While they are installed.
    entries: Vec<Entry>,
    /// When each link's hold-down ends.
    usable_from: [u64; 8],
}

pub struct Network {
    pub topology: Topology,
    pub nodes: Vec<Node>,
    pub now: u64,
    cut: Vec<bool>,
    up: Vec<bool>,
    local_rules: bool,
    presets: Tables,
}

impl Network {
    pub fn new(topology: &Topology, local_rules: bool) -> Self {
        let rings = topology.rings().len();
        let mut network = Self {
            topology: topology.clone(),
            nodes: vec![Node::default(); topology.nodes()],
            now: 0,
            cut: vec![false; rings],
            up: vec![true; rings],
            local_rules,
            presets: local(topology, &[]),
        };
        (0..topology.nodes()).for_each(|node| network.set_dead(node, false, || 0));
        network
    }

    pub fn set_cut(&mut self, ring: usize, cut: bool, hold: impl FnMut() -> u64) {
        self.cut[ring] = cut;
        self.follow_rings(hold);
    }

    /// Either way the node loses its state.
    pub fn set_dead(&mut self, node: usize, is_dead: bool, hold: impl FnMut() -> u64) {
        let registers =
            State { barred: u8::MAX, local_rules: self.local_rules, ..State::default() };
        self.nodes[node] = Node { is_dead, registers, ..Node::default() };
        self.follow_rings(hold);
    }

    fn follow_rings(&mut self, mut hold: impl FnMut() -> u64) {
        for (ring, members) in self.topology.rings().iter().map(|it| &it.members).enumerate() {
            let up = !self.cut[ring] && members.iter().all(|&node| !self.nodes[node].is_dead);
            let was_up = std::mem::replace(&mut self.up[ring], up);
            for &member in members.iter().filter(|_| up != was_up) {
                let link = self.topology.link_on(member, ring).unwrap();
                self.nodes[member].registers.barred |= 1 << link;
                self.nodes[member].usable_from[link] = self.now + hold();
            }
        }
        let known = if self.local_rules { self.dead_rings() } else { Vec::new() };
        self.presets = local(&self.topology, &known);
    }

    pub fn dead_rings(&self) -> Vec<usize> {
        (0..self.up.len()).filter(|&ring| !self.up[ring]).collect()
    }

    pub fn is_up(&self, node: usize, link: usize) -> bool {
        self.up[self.topology.links(node)[link]]
    }

    pub fn state(&self, node: usize) -> State {
        let mut state = self.nodes[node].registers;
        for link in 0..self.topology.links(node).len() {
            let up = self.is_up(node, link);
            state.up |= u8::from(up) << link;
            state.usable |= u8::from(up && self.nodes[node].usable_from[link] <= self.now) << link;
            state.barred |= u8::from(!up) << link;
        }
        state
    }

    pub fn obey(&mut self, node: usize, order: &Order) {
        let held = self.nodes[node].registers.epoch;
        match *order {
            Order::Claim { key, epoch, barred, installed } if key == held => {
                self.control(node, installed, true);
                let registers = &mut self.nodes[node].registers;
                (registers.epoch, registers.barred) = (epoch, barred);
            }
            Order::Load { key, ref routes } if key == held => {
                for route in routes {
                    let (output, taken) = (route.output.map(usize::from), route.taken);
                    let entry = Entry { output, taken, author: Some(key) };
                    self.nodes[node].entries[usize::from(route.destination)] = entry;
                }
            }
            Order::Thaw { key, installed } if key == held => self.control(node, installed, false),
            _ => {}
        }
    }

    /// As a driver does that writes the tables itself.
    pub fn install_by_hand(&mut self, node: usize) {
        self.control(node, true, false);
        self.nodes[node].registers.guarded = false;
        self.nodes[node].registers.epoch += 1;
    }

    fn control(&mut self, node: usize, installed: bool, frozen: bool) {
        let entries = (0..self.nodes.len()).map(|to| self.entry(node, to)).collect();
        let node = &mut self.nodes[node];
        node.entries = entries;
        node.registers =
            State { installed, guarded: installed || frozen, frozen, ..node.registers };
    }

    pub fn entry(&self, node: usize, to: usize) -> Entry {
        if self.nodes[node].registers.installed {
            return self.nodes[node].entries[to];
        }
        let links = 0..self.topology.links(node).len();
        let taken = links.map(|link| u8::from(self.presets.takes(node, link, to)) << link).sum();
        Entry { output: self.presets.out(node, to), taken, author: None }
    }

    /// The node and link that take a packet which `node` has got by `entry_link`, or made itself.
    pub fn pass_on(&self, node: usize, entry_link: Option<usize>, to: usize) -> Option<[usize; 2]> {
        let (state, link) = (self.state(node), self.entry(node, to).output?);
        let is_barred =
            |link: usize| state.guarded && (state.frozen || state.barred >> link & 1 == 1);
        let is_refused = |from| from == link || is_barred(from);
        if !self.is_up(node, link) || is_barred(link) || entry_link.is_some_and(is_refused) {
            return None;
        }
        let ring = self.topology.links(node)[link];
        let members = &self.topology.rings()[ring].members;
        let onward = members.iter().cycle().skip_while(|&&member| member != node).skip(1);
        onward.take(members.len() - 1).find_map(|&member| {
            let link = self.topology.link_on(member, ring).unwrap();
            (member == to || self.entry(member, to).taken >> link & 1 == 1)
                .then_some([member, link])
        })
    }

    pub fn delivers(&self, from: usize, to: usize) -> bool {
        let first = self.pass_on(from, None, to);
        std::iter::successors(first, |&[node, link]| self.pass_on(node, Some(link), to))
            .take(self.topology.most_rings())
            .any(|[node, _]| node == to)
    }

    /// The fewest rings between `from` and each node that it is connected to.
    pub fn distances(&self, from: usize) -> Vec<Option<usize>> {
        let mut distances = vec![None; self.nodes.len()];
        distances[from] = Some(0);
        for step in 0..self.up.len() {
            for (ring, _) in self.topology.rings().iter().zip(&self.up).filter(|(_, up)| **up) {
                if ring.members.iter().any(|&member| distances[member] == Some(step)) {
                    ring.members.iter().for_each(|&it| _ = distances[it].get_or_insert(step + 1));
                }
            }
        }
        distances
    }
}
