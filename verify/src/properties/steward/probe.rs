//! The neighbour probe, between a node and its upstream neighbour.

use scivia_spec::packet::header;
use scivia_spec::steward::neighbour;

use super::station::Checked;
use super::testbed::{Sent, Testbed};
use crate::prelude::*;

const TELLER: usize = 0;
const LISTENER: usize = 1;
/// From a change to its effect, if the network takes no time and loses nothing.
const PROMPT: u64 = 24;

properties! {
    design: "topology: {torus: [3, 3]}";
    needs: is_torus;
    each_node_tells_its_upstream_neighbour_at_once: 1 cases of Just(());
    the_truth_arrives_after_any_losses_and_resets(design): 48 cases of
        (any_node(design), 0..90u32, vec((mishap(), prop_oneof![0..20u64, 0..300u64]), 1..12));
    old_news_that_overtakes_the_new_is_put_right(design): 16 cases of any_node(design);
}

#[derive(Clone, Copy, Debug)]
enum Mishap {
    /// The teller's last link goes down or comes back.
    Change,
    /// Their ring is down for a while.
    Outage,
    Reset(usize),
}

fn mishap() -> impl Strategy<Value = Mishap> {
    prop_oneof![4 => Just(Mishap::Change), 1 => Just(Mishap::Outage), 1 => (0..2usize).prop_map(Mishap::Reset)]
}

struct Pair {
    testbed: Testbed,
    /// The link on which they talk. The next is the one of which they tell.
    link: usize,
    down: bool,
    lap: u64,
}

impl Pair {
    fn new(rig: &Rig, teller: usize) -> Checked<Self> {
        let topology = rig.design().topology();
        let link = topology.axes().len() - 2;
        let listener =
            (0..topology.nodes()).find(|&node| topology.downstream(node, link) == teller);
        let testbed = Testbed::new(rig, &[teller, listener.expect("a ring is closed")])?;
        let lap = rig.design().params().link_timing().longest_lap;
        let mut pair = Self { testbed, link, down: false, lap };
        pair.testbed.stations[LISTENER].bench.set("usable", 0xFF);
        pair.set_down(false);
        pair.restart_ring()?;
        Ok(pair)
    }

    fn set_down(&mut self, down: bool) {
        self.down = down;
        self.testbed.stations[TELLER]
            .bench
            .set("usable", 0xFF ^ u64::from(down) << (self.link + 1));
    }

    fn believed(&self) -> bool {
        self.testbed.stations[LISTENER].bench.get("neighbour_down") == 1
    }

    /// The two ends see the ring come up at different times.
    fn restart_ring(&mut self) -> Verdict {
        for station in &self.testbed.stations {
            station.bench.set("link_up", 0xFF ^ 1 << self.link);
        }
        self.testbed.run(self.lap)?;
        assert!(!self.believed(), "news has outlived its ring");
        let (first, gap) =
            (self.testbed.rng.random_range(0..2), self.testbed.rng.random_range(0..40));
        self.testbed.stations[first].bench.set("link_up", 0xFF);
        self.testbed.run(gap)?;
        self.testbed.stations[1 - first].bench.set("link_up", 0xFF);
        Ok(())
    }

    /// Takes the packets so far, and gives the teller's news among them.
    fn news(&mut self) -> Vec<Sent> {
        let teller = self.testbed.stations[TELLER].id as u64;
        let is_news =
            |word| header::SOURCE.get(word) == teller && !neighbour::CONFIRMS.is_set(word);
        self.testbed.sent.drain(..).filter(|sent| is_news(sent.words[0])).collect()
    }

    /// One more try is enough, and after it nothing more is told.
    fn assert_settles(&mut self) -> Verdict {
        self.testbed.run(self.lap + 2 * PROMPT)?;
        assert_eq!(self.believed(), self.down);
        self.news();
        self.testbed.run(3 * self.lap)?;
        assert_eq!((self.believed(), self.news()), (self.down, vec![]));
        Ok(())
    }
}

fn each_node_tells_its_upstream_neighbour_at_once(rig: &Rig, (): ()) -> Verdict {
    let nodes = rig.design().nodes();
    for teller in rand::seq::index::sample(&mut rig.rng(), nodes, nodes.min(32)) {
        let mut pair = Pair::new(rig, teller)?;
        pair.assert_settles()?;
        for down in [true, false] {
            pair.set_down(down);
            pair.testbed.run(PROMPT)?;
            assert_eq!(pair.believed(), down, "node {teller} was not heard");
            pair.testbed.run(2 * pair.lap)?;
            assert!(pair.testbed.sent.iter().all(|sent| sent.link == pair.link));
            assert_eq!(pair.news().len(), 1);
        }
    }
    Ok(())
}

fn the_truth_arrives_after_any_losses_and_resets(
    rig: &Rig,
    (teller, loss, mishaps): (usize, u32, Vec<(Mishap, u64)>),
) -> Verdict {
    let mut pair = Pair::new(rig, teller)?;
    pair.testbed.loss = loss;
    for (mishap, pause) in mishaps {
        match mishap {
            Mishap::Change => pair.set_down(!pair.down),
            Mishap::Outage => pair.restart_ring()?,
            Mishap::Reset(station) => {
                pair.testbed.stations[station].reset()?;
                pair.restart_ring()?;
            }
        }
        pair.testbed.run(pause)?;
    }
    pair.testbed.loss = 0;
    pair.assert_settles()
}

fn old_news_that_overtakes_the_new_is_put_right(rig: &Rig, teller: usize) -> Verdict {
    let mut pair = Pair::new(rig, teller)?;
    pair.testbed.run(2 * pair.lap)?;
    let old = pair.news().pop().expect("it tells when the ring starts");
    pair.set_down(true);
    pair.assert_settles()?;
    pair.testbed.stations[LISTENER].give(&old.words);
    pair.testbed.run(8)?;
    assert!(!pair.believed(), "the old news had no effect, so this checks nothing");
    pair.assert_settles()
}
