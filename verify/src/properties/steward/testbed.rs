//! A few stewards, and a network that takes each packet to its target by any link.

use std::time::Duration;

use rand_xoshiro::Xoshiro256PlusPlus;
use scivia_host::steward::{self, Answer, Errand};
use scivia_host::{Device, DeviceError};
use scivia_spec::packet::{command, header};
use scivia_spec::steward::LONG_DWORDS;

use super::station::{Access, Checked, Station};
use crate::prelude::*;

/// Far longer than any errand takes here.
const PATIENCE: u64 = 100_000;

/// A packet that a station has sent.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sent {
    pub link: usize,
    pub words: Vec<u64>,
}

pub struct Testbed {
    pub stations: Vec<Station>,
    /// Every packet so far, lost or not.
    pub sent: Vec<Sent>,
    /// The share of packets that the network loses, in percent.
    pub loss: u32,
    pub rng: Xoshiro256PlusPlus,
}

impl Testbed {
    pub fn new(rig: &Rig, ids: &[usize]) -> Checked<Self> {
        let stations = ids.iter().map(|&id| Station::new(rig, id)).collect::<Checked<_>>()?;
        Ok(Self { stations, sent: Vec::new(), loss: 0, rng: rig.rng() })
    }

    pub fn run(&mut self, cycles: u64) -> Verdict {
        for _ in 0..cycles {
            for from in 0..self.stations.len() {
                let Some((link, words)) = self.stations[from].tick()? else { continue };
                let [source, target] =
                    [header::SOURCE, header::TARGET].map(|id| id.get(words[0]) as usize);
                assert_eq!(source, self.stations[from].id, "a packet has the wrong source");
                let station = self.stations.iter().find(|station| station.id == target);
                if let Some(station) = station.filter(|_| !self.rng.random_ratio(self.loss, 100)) {
                    station.give(&words);
                }
                self.sent.push(Sent { link, words });
            }
        }
        Ok(())
    }

    /// Runs until `done`. After `limit` cycles, fails and names `what`.
    pub fn until(&mut self, what: &str, limit: u64, done: impl Fn(&Self) -> bool) -> Verdict {
        for _ in 0..limit {
            if done(self) {
                return Ok(());
            }
            self.run(1)?;
        }
        Err(format!("waited {limit} cycles for {what}").into())
    }

    pub fn settle(&mut self) -> Verdict {
        self.until("idle stewards", PATIENCE, |all| all.stations.iter().all(Station::is_idle))?;
        // The last pulses follow.
        self.run(4)
    }

    pub fn host(&mut self, station: usize) -> Host<'_> {
        Host { testbed: self, station }
    }

    pub fn send(&mut self, station: usize, errand: &Errand) -> Verdict {
        Ok(steward::send(&mut self.host(station), errand)?)
    }

    /// Empties a station's inbox.
    pub fn answers(&mut self, station: usize) -> Checked<Vec<Answer>> {
        let next = || steward::receive(&mut self.host(station)).transpose();
        Ok(std::iter::from_fn(next).collect::<Result<_, _>>()?)
    }
}

/// The packet that carries these doublewords, with zeros for its CRC.
pub fn packet(source: usize, target: usize, dwords: &[u32]) -> Vec<u64> {
    let code = if dwords.len() == LONG_DWORDS { command::ERRAND256 } else { command::ERRAND64 };
    let first = header::TARGET.put(target as u64)
        | header::COMMAND.put(code)
        | header::SOURCE.put(source as u64);
    let pairs = dwords.chunks(2).map(|pair| u64::from(pair[0]) << 32 | u64::from(pair[1]));
    [first].into_iter().chain(pairs).chain([0]).collect()
}

/// A station's registers, as a driver sees them. It has no memory.
pub struct Host<'a> {
    testbed: &'a mut Testbed,
    station: usize,
}

impl Device for Host<'_> {
    fn store(&mut self, _: u64, offset: u64, bytes: &[u8]) {
        let value = u32::from_le_bytes(bytes.try_into().expect("a register has four bytes"));
        self.testbed.stations[self.station].to_do.push_back(Access { writes: true, offset, value });
    }

    fn load(&mut self, _: u64, offset: u64, bytes: &mut [u8]) -> Result<(), DeviceError> {
        let Self { testbed, station } = self;
        testbed.stations[*station].to_do.push_back(Access { writes: false, offset, value: 0 });
        let done = |testbed: &Testbed| testbed.stations[*station].to_do.is_empty();
        testbed.until("a register", PATIENCE, done).map_err(|error| error.to_string())?;
        bytes.copy_from_slice(&testbed.stations[*station].loaded.to_le_bytes());
        Ok(())
    }

    fn hold_window_stores(&mut self, _: bool) {}

    fn take_interrupt(&mut self) -> bool {
        false
    }

    fn allocate_page(&mut self) -> Option<u64> {
        None
    }

    fn pin_page(&mut self, _: u64) -> Option<u64> {
        None
    }

    fn release_page(&mut self, _: u64) {}

    fn read_memory(&mut self, _: u64, _: &mut [u8]) {}

    fn write_memory(&mut self, _: u64, _: &[u8]) {}

    fn now(&self) -> Duration {
        Duration::from_nanos(self.testbed.stations[self.station].bench.cycle())
    }
}
