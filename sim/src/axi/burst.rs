//! Bursts, their beats and their responses.

use std::fmt;

use scivia_spec::axi::{WINDOW_GRAIN, burst, response};

use super::WORD;

const MAX_BEATS: u64 = 256;
const LITE_WORD: u64 = 4;
/// Of a fixed or wrapping burst.
const MAX_SHORT_BEATS: usize = 16;
/// `AxCACHE`: normal memory, bufferable.
const NORMAL: u64 = 0b0011;

/// `AxBURST`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BurstKind {
    Fixed,
    Incr,
    Wrap,
}

/// What an address channel carries.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Burst {
    /// A manager keeps as many low bits as the port has.
    pub id: u16,
    pub address: u64,
    /// `AxLEN` plus one.
    pub beats: usize,
    /// Bytes in a beat: 1, 2, 4 or 8.
    pub size: u64,
    pub kind: BurstKind,
    /// `AxLOCK`.
    pub is_exclusive: bool,
}

/// What the write data channel carries.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WriteBeat {
    pub data: u64,
    pub strobes: u8,
}

/// `BRESP` or `RRESP`. Errors compare greater.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Response {
    #[default]
    Okay,
    ExOkay,
    SlvErr,
    DecErr,
}

impl Burst {
    /// With id 0, and not exclusive. Assign to the fields for anything else.
    pub fn new(kind: BurstKind, address: u64, size: u64, beats: usize) -> Self {
        Self { id: 0, address, beats, size, kind, is_exclusive: false }
    }

    /// The address of a beat's first byte.
    pub fn beat_address(&self, beat: usize) -> u64 {
        let step = beat as u64 * self.size;
        match self.kind {
            BurstKind::Incr if beat > 0 => (self.address & !(self.size - 1)).wrapping_add(step),
            BurstKind::Wrap => {
                let span = self.size * self.beats as u64;
                let within = self.address % span;
                (self.address - within).wrapping_add((within + step) % span)
            }
            _ => self.address,
        }
    }

    /// A bit for each byte of the bus that a beat uses.
    pub fn lanes(&self, beat: usize) -> u8 {
        let first = self.beat_address(beat) % WORD;
        lanes(first, ((first | (self.size - 1)) + 1).min(WORD))
    }

    /// The rule of AXI4 that it breaks, if any.
    fn broken_rule(&self) -> Option<&'static str> {
        let Self { address, beats, size, kind, .. } = *self;
        let bytes = size * beats as u64;
        Some(match kind {
            _ if !size.is_power_of_two() || size > WORD => "a beat has 1, 2, 4 or 8 bytes",
            _ if !(1..=MAX_BEATS).contains(&(beats as u64)) => "a burst has 1 to 256 beats",
            BurstKind::Fixed if beats > MAX_SHORT_BEATS => "a fixed burst has at most 16 beats",
            BurstKind::Wrap if ![2, 4, 8, 16].contains(&beats) => {
                "a wrapping burst has 2, 4, 8 or 16 beats"
            }
            BurstKind::Wrap if !address.is_multiple_of(size) => "a wrapping burst is aligned",
            BurstKind::Incr if (address & !(size - 1)) % WINDOW_GRAIN + bytes > WINDOW_GRAIN => {
                "no burst crosses a multiple of 4 KiB"
            }
            _ if self.is_exclusive
                && !(bytes.is_power_of_two()
                    && beats <= MAX_SHORT_BEATS
                    && address.is_multiple_of(bytes)) =>
            {
                "an exclusive access is an aligned power of two of bytes, in at most 16 beats"
            }
            _ => return None,
        })
    }

    /// The longest legal bursts that cover these bytes, each with the count of them that it holds.
    /// An aligned byte, pair or four is one narrow beat, as a CPU's would be.
    pub(super) fn covering(id: u16, mut address: u64, length: usize) -> Vec<(Self, usize)> {
        let (mut bursts, mut left) = (Vec::new(), length as u64);
        while left > 0 {
            let to_boundary = WINDOW_GRAIN - address % WINDOW_GRAIN;
            let bytes = left.min(to_boundary).min(MAX_BEATS * WORD - address % WORD);
            let is_narrow = [1, 2, 4].contains(&bytes) && address.is_multiple_of(bytes);
            let beats = (address % WORD + bytes).div_ceil(WORD) as usize;
            let size = if is_narrow { bytes } else { WORD };
            let burst = Self { id, ..Self::new(BurstKind::Incr, address, size, beats) };
            bursts.push((burst, bytes as usize));
            (address, left) = (address.wrapping_add(bytes), left - bytes);
        }
        bursts
    }

    /// Likewise on AXI4-Lite, where each is one beat of 32 bits.
    pub(super) fn covering_singly(mut address: u64, length: usize) -> Vec<(Self, usize)> {
        let (mut bursts, mut left) = (Vec::new(), length as u64);
        while left > 0 {
            let bytes = left.min(LITE_WORD - address % LITE_WORD);
            bursts.push((Self::new(BurstKind::Incr, address, LITE_WORD, 1), bytes as usize));
            (address, left) = (address.wrapping_add(bytes), left - bytes);
        }
        bursts
    }

    /// In the order of `wires::ADDRESS`.
    pub(super) fn to_pins(self) -> [u64; 9] {
        let kind = match self.kind {
            BurstKind::Fixed => burst::FIXED,
            BurstKind::Incr => burst::INCR,
            BurstKind::Wrap => burst::WRAP,
        };
        let (len, size) = (self.beats as u64 - 1, self.size.ilog2().into());
        [self.id.into(), self.address, len, size, kind, self.is_exclusive.into(), NORMAL, 0, 0]
    }

    /// Refuses a burst that breaks a rule.
    pub(super) fn from_pins(
        [id, address, len, size, kind, lock, ..]: [u64; 9],
    ) -> Result<Self, String> {
        let kind = match kind {
            burst::FIXED => BurstKind::Fixed,
            burst::INCR => BurstKind::Incr,
            burst::WRAP => BurstKind::Wrap,
            _ => return Err(format!("the burst at {address:#x} is of the reserved kind")),
        };
        let plain = Self::new(kind, address, 1 << size, len as usize + 1);
        let burst = Self { id: id as u16, is_exclusive: lock == 1, ..plain };
        burst.broken_rule().map_or(Ok(burst), |rule| Err(format!("{burst} breaks a rule: {rule}")))
    }
}

impl fmt::Display for Burst {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { id, address, beats, size, kind, .. } = self;
        write!(f, "the {kind:?} burst of {beats} x {size} bytes at {address:#x} with id {id}")
    }
}

impl Response {
    pub fn is_ok(self) -> bool {
        self <= Self::ExOkay
    }

    pub(super) fn from_pins(code: u64) -> Self {
        match code {
            response::OKAY => Self::Okay,
            response::SLVERR => Self::SlvErr,
            response::DECERR => Self::DecErr,
            _ => Self::ExOkay,
        }
    }
}

impl fmt::Display for Response {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(["OKAY", "EXOKAY", "SLVERR", "DECERR"][*self as usize])
    }
}

/// The bits from `first` up to `end`.
pub(super) fn lanes(first: u64, end: u64) -> u8 {
    ((1u16 << end) - (1 << first)) as u8
}

/// The numbers of the bits that are set.
pub(super) fn each_lane(lanes: u8) -> impl Iterator<Item = usize> {
    (0..WORD as usize).filter(move |lane| lanes >> lane & 1 == 1)
}
