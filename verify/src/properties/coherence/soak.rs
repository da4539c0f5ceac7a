//! A run of any length under faults. Each node counts up in a word of its own of every line, so a
//! read is judged as it ends, and no history is kept.

use rand::seq::IndexedRandom;
use rand_xoshiro::Xoshiro256PlusPlus;
use scivia_sim::axi::Ticket;
use scivia_sim::{Cluster, Error, Event, Rtl};
use scivia_spec::coherence::LINE_BYTES;
use serde::Serialize;

use super::arena::{PLOT_BYTES, Plot, config, homes, players, plots};
use super::histories::outlasts_faults;
use super::lists;
use crate::designs::has_registers;
use crate::framework::{panics, with_rig};
use crate::prelude::*;

const WORDS: usize = LINE_BYTES as usize / 8;
const BIT_ERROR_RATE: f64 = 1e-5;
/// In cycles.
const FAULT_SPACING: u64 = 20_000;
const LONGEST_FAULT: u64 = 2_000;

#[derive(Debug, Default, Serialize)]
pub struct Report {
    pub reads: u64,
    pub writes: u64,
    pub cuts: u64,
    pub stalls: u64,
    pub cycles: u64,
    /// The first, which ends the run.
    pub problem: Option<String>,
    pub notes: Vec<String>,
}

/// What is known of one word.
#[derive(Clone, Copy, Default)]
struct Count {
    /// A write of this value has ended, or a read has shown it.
    least: u64,
    /// A write of this one has begun.
    most: u64,
}

struct Access {
    ticket: Ticket,
    line: usize,
    /// For a read: the line's counts as it began.
    before: Option<[Count; WORDS]>,
}

struct Soak<'a> {
    rig: &'a Rig<'a>,
    cluster: Cluster,
    plots: Vec<Plot>,
    /// Two for each plot.
    lines: Vec<[Count; WORDS]>,
    /// Each one's place here is that of its word.
    players: Vec<(usize, Option<Access>)>,
    /// The only one that is cut, so that a torus can always go round.
    ring: String,
    random: Xoshiro256PlusPlus,
    report: Report,
}

/// `progress` hears how many accesses have ended.
pub fn run(
    (design, rtl): (&Design, &Rtl),
    seed: u64,
    accesses: u64,
    progress: &mut dyn FnMut(u64),
) -> Result<Report, Error> {
    let (report, notes) = with_rig(design, rtl, seed, |rig| {
        let mut soak = Soak::new(rig)?;
        let played = panics::catch(|| soak.play(accesses, progress).map_err(|it| it.to_string()));
        Ok::<_, Error>(Report { problem: played.flatten().err(), ..soak.report })
    });
    Ok(Report { notes, ..report? })
}

/// Two sets of up to three that share their slots, so that lines are both shared and evicted.
fn choose_plots(design: &Design, random: &mut Xoshiro256PlusPlus) -> Vec<Plot> {
    let (config, mut homes) = (config(design), homes(design));
    homes.truncate(WORDS);
    let all = Vec::from_iter(homes.into_iter().flat_map(|home| plots(design, home)));
    let slot = |plot: &Plot| config.slot(plot.home, plot.lines(&config).start);
    let mut chosen = Vec::new();
    for first in Vec::from_iter(all.choose_multiple(random, 2)) {
        let rivals = all.iter().filter(|it| slot(it) == slot(first) && !chosen.contains(*it));
        let rivals = Vec::from_iter(rivals.copied());
        chosen.extend(rivals.choose_multiple(random, 3));
    }
    chosen
}

impl<'a> Soak<'a> {
    fn new(rig: &'a Rig<'a>) -> Result<Self, Error> {
        let (design, mut random) = (rig.design(), rig.rng());
        let plots = choose_plots(design, &mut random);
        Ok(Self {
            rig,
            cluster: Cluster::new(design, rig.rtl(), rig.setup())?,
            lines: vec![Default::default(); 2 * plots.len()],
            plots,
            players: players(design).into_iter().map(|node| (node, None)).collect(),
            ring: design.rings().choose(&mut random).expect("a ring").name.clone(),
            random,
            report: Report::default(),
        })
    }

    fn play(&mut self, accesses: u64, progress: &mut dyn FnMut(u64)) -> Verdict {
        let has_faults = outlasts_faults(self.rig.design());
        match has_faults {
            true => self.cluster.inject(Event::BitErrors(BIT_ERROR_RATE))?,
            false => self.rig.note("there were no faults, since the timeout is short"),
        }
        let (mut begun, mut ended, mut last_end) = (0, 0, self.cluster.cycle());
        while ended < accesses {
            if has_faults && self.report.cycles.is_multiple_of(FAULT_SPACING) {
                self.plan_fault()?;
            }
            for player in 0..self.players.len() {
                if self.end(player) {
                    (ended, last_end) = (ended + 1, self.cluster.cycle());
                    progress(ended);
                }
                if self.players[player].1.is_none() && begun < accesses {
                    self.begin(player);
                    begun += 1;
                }
            }
            self.tick()?;
            assert!(self.cluster.cycle() - last_end < self.cluster.patience(), "no access ends");
        }
        self.cluster.run(3 * LONGEST_FAULT)?;
        self.check_memory()
    }

    fn tick(&mut self) -> Verdict {
        self.cluster.tick()?;
        self.cluster.take_writes();
        self.plots.iter().for_each(|plot| _ = self.cluster.ram(plot.home).take_log());
        self.report.cycles += 1;
        Ok(())
    }

    /// Cuts and stalls take turns. Named rings get one cut, since a ring that flaps is held down.
    fn plan_fault(&mut self) -> Verdict {
        let (design, Report { cuts, stalls, .. }) = (self.rig.design(), &mut self.report);
        let may_cut = *cuts == 0 || is_plain_ring(design) || is_torus(design);
        let events = if may_cut && cuts == stalls {
            *cuts += 1;
            [Event::Cut(self.ring.clone()), Event::Mend(self.ring.clone())]
        } else {
            *stalls += 1;
            let home = self.plots.choose(&mut self.random).expect("a plot").home;
            [Event::Stall(home), Event::Resume(home)]
        };
        let mut cycle = self.cluster.cycle();
        for event in events {
            cycle += self.random.random_range(1..LONGEST_FAULT);
            self.cluster.schedule(cycle, event)?;
        }
        Ok(())
    }

    fn address(&self, line: usize) -> u64 {
        self.plots[line / 2].address + LINE_BYTES * (line as u64 % 2)
    }

    fn begin(&mut self, player: usize) {
        let line = self.random.random_range(0..self.lines.len());
        let (address, counts) = (self.address(line), &mut self.lines[line]);
        let manager = self.cluster.manager(self.players[player].0);
        let (ticket, before) = if self.random.random_ratio(1, 3) {
            counts[player].most += 1;
            let bytes = counts[player].most.to_le_bytes();
            (manager.write(0, address + 8 * player as u64, &bytes), None)
        } else {
            (manager.read(0, address, LINE_BYTES as usize), Some(*counts))
        };
        self.players[player].1 = Some(Access { ticket, line, before });
    }

    /// Judges the player's access, if it has just ended.
    fn end(&mut self, player: usize) -> bool {
        let (node, Some(Access { ticket, line, before })) = self.players[player] else {
            return false;
        };
        let Some(reply) = self.cluster.manager(node).reply(ticket) else { return false };
        self.players[player].1 = None;
        let (address, counts) = (self.address(line), &mut self.lines[line]);
        assert!(reply.response.is_ok(), "node {node} got {:?} at {address:#x}", reply.response);
        let Some(before) = before else {
            counts[player].least = counts[player].most;
            self.report.writes += 1;
            return true;
        };
        for (word, value) in words(&reply.bytes).enumerate() {
            let (due, at) = (before[word].least..=counts[word].most, address + 8 * word as u64);
            assert!(due.contains(&value), "node {node} read {value} at {at:#x}, and not {due:?}");
            counts[word].least = counts[word].least.max(value);
        }
        self.report.reads += 1;
        true
    }

    fn check_memory(&mut self) -> Verdict {
        if !has_registers(self.rig.design()) {
            self.rig.note("the lists were not walked, for want of a window to the registers");
            return Ok(());
        }
        lists::check(&mut self.cluster, &self.plots)?;
        self.cluster.flush_caches()?;
        for (plot, lines) in self.plots.iter().zip(self.lines.chunks(2)) {
            let held = self.cluster.ram(plot.home).read(plot.offset, PLOT_BYTES as usize);
            let due = lines.as_flattened().iter().map(|count| count.most);
            assert_eq!(Vec::from_iter(words(&held)), Vec::from_iter(due), "in {plot:x?}");
        }
        Ok(())
    }
}

fn words(bytes: &[u8]) -> impl Iterator<Item = u64> {
    bytes.as_chunks().0.iter().map(|&word| u64::from_le_bytes(word))
}
