//! How often damage passes the 16-bit CRC: calculated from the code and the framing, and measured on
//! the design's link receiver. docs/soak.md explains each kind of damage.

mod chance;
mod rig;
mod trials;
mod weights;

use std::fmt;

use scivia_gen::Design;
use scivia_spec::packet::command::{self, MESSAGE256};
use serde::Serialize;

use crate::watcher::{Judge, Watcher};
use crate::{Error, Rtl};
use chance::{LUCK, Packets};
pub use trials::Measurement;

const BIT_ERROR_RATES: [f64; 5] = [1e-4, 1e-5, 1e-6, 1e-9, 1e-12];
/// Of a packet with 256 bytes of data.
const WORDS: usize = command::words(MESSAGE256, false).unwrap();

/// It serialises to the `residual` of `scivia verify --json`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Residual {
    /// Whether every measurement agrees with its calculation.
    pub ok: bool,
    pub measurements: Vec<Measurement>,
    /// The most cables that a packet crosses on one ring of the design.
    pub hops: usize,
    pub rates: Vec<Rate>,
}

/// The chance that a packet with 256 bytes of data gives rise to a corrupt one that passes, on a way
/// of so many hops.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct Rate {
    pub bit_error_rate: f64,
    /// By wrong bits on one cable.
    pub data: f64,
    /// By wrong bits that undo a stomp.
    pub stomp: f64,
    /// By wrong flags that cut it up.
    pub flags: f64,
    pub per_packet: f64,
    /// The mean time between two, in a stream that fills the ring at the design's clock.
    pub seconds_between: f64,
}

/// Spends about `cycles` of the receiver on each kind of damage. Calls `progress` with the kinds that
/// are done, and their number.
pub fn measure(
    design: &Design,
    rtl: &Rtl,
    seed: u64,
    cycles: u64,
    progress: &mut dyn FnMut(u64, u64),
) -> Result<Residual, Error> {
    let measurements = trials::run(&mut Judge::new(rtl, seed)?, seed, cycles, progress)
        .map_err(|fault| Error::Hardware { node: 0, cycle: 0, cause: fault.to_string() })?;
    let (packets, hops) = (Packets::of(WORDS), most_hops(design));
    let packets_a_second =
        design.clock_hz() as f64 / crate::phy::word_cycles(design) / (WORDS + 1) as f64;
    let rates = BIT_ERROR_RATES.map(|rate| {
        let ([data, stomp], flags) = (packets.errors(rate, hops), packets.flags(rate, hops));
        let per_packet = data + stomp + flags;
        let seconds_between = 1.0 / (per_packet * packets_a_second);
        Rate { bit_error_rate: rate, data, stomp, flags, per_packet, seconds_between }
    });
    let ok = measurements.iter().all(|measurement| measurement.agrees);
    Ok(Residual { ok, measurements, hops, rates: rates.into() })
}

/// A bound on the mean number that pass among what a watcher has seen. It takes every packet to go
/// the longest way, and each of the `breaks` of a cable to hit a last word.
pub(crate) fn expected(design: &Design, rate: f64, watcher: &Watcher, breaks: u64) -> f64 {
    let hops = most_hops(design);
    let seen = watcher.packets.iter().enumerate().filter(|&(_, &count)| count > 0);
    let by_errors =
        seen.filter(|&(words, _)| words == 1 || words % 2 == 0).map(|(words, &count)| {
            let packets = Packets::of(words);
            let whole_way =
                packets.errors(rate, hops).iter().sum::<f64>() + packets.flags(rate, hops);
            count as f64 * whole_way / hops as f64
        });
    by_errors.sum::<f64>() + breaks as f64 * LUCK + watcher.noise_words as f64 * chance::noise()
}

fn most_hops(design: &Design) -> usize {
    design.topology().longest_ring() - 1
}

impl fmt::Display for Residual {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{:<50}{:>10}{:>8}{:>12}", "damage", "trials", "passed", "calculated")?;
        for Measurement { damage, trials, passed, calculated, agrees } in &self.measurements {
            let remark = if *agrees { "" } else { "  DISAGREES" };
            writeln!(f, "{damage:<50}{trials:>10}{passed:>8}{calculated:>12.1}{remark}")?;
        }
        let hops = self.hops;
        writeln!(
            f,
            "\ncorrupt packets that pass, for each of 256 bytes that crosses {hops} cables"
        )?;
        writeln!(
            f,
            "bit errors      data     stomp     flags    in all  in a full stream, one in"
        )?;
        for Rate { bit_error_rate, data, stomp, flags, per_packet, seconds_between } in &self.rates
        {
            write!(f, "{bit_error_rate:>10.0e}")?;
            [data, stomp, flags, per_packet].iter().try_for_each(|it| write!(f, "{it:>10.1e}"))?;
            writeln!(f, "  {}", duration(*seconds_between))?;
        }
        Ok(())
    }
}

fn duration(seconds: f64) -> String {
    let units = [(31_557_600.0, "years"), (86_400.0, "days"), (3600.0, "hours"), (60.0, "minutes")];
    let fitting = units.into_iter().find(|&(unit, _)| seconds >= 2.0 * unit);
    match fitting.map_or((seconds, "seconds"), |(unit, name)| (seconds / unit, name)) {
        (count @ 0.1..1000.0, name) => format!("{count:.1} {name}"),
        (count, name) => format!("{count:.1e} {name}"),
    }
}
