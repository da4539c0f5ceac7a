//! What a link controller counts, and how long it waits.

use crate::packet::MAX_WORDS;

/// The counters, in the order of `counter_select`.
pub const COUNTERS: &[&str] = &[
    "crc_errors",
    "bad_words",
    "busy_retries",
    "busy_echoes",
    "packets_sent",
    "packets_received",
    "requests_dropped",
    "responses_dropped",
    "requests_expired",
    "responses_expired",
    "packets_scrubbed",
    "go_bits_restored",
    "ring_downs",
];

/// The bits of `occupied`.
pub const QUEUES: &[&str] =
    &["request_out", "response_out", "request_in", "response_in", "bypass_fifo"];

/// Cycles from pin to pin for a word that passes an idle node.
pub const PASS_CYCLES: u64 = 3;

/// This many bad words, with no good idle or packet among them, mean that the input is lost.
pub const BAD_RUN: u64 = 16;
/// In one of this many longest laps, the scrubber of a quiet ring begins no new one.
pub const PAUSE_PERIOD: u64 = 16;
const _: () = assert!(PAUSE_PERIOD.is_power_of_two(), "a counter must wrap at it");

/// An output queue drops a packet at this many ticks of [`Timing::age_tick`]; but see
/// [`Timing::own_ticks`].
pub const OUTPUT_TICKS: u64 = 4;

/// With clocks of their own, no two nodes of a design may be further apart than this.
pub const CLOCK_TOLERANCE_PPM: u64 = 5000;

/// A node then passes on an idle in so many cycles, if any come, for a slower node to delete.
#[doc(hidden)]
pub const SPARE_IDLE_PERIOD: u64 = 128;
const _: () = assert!(SPARE_IDLE_PERIOD * CLOCK_TOLERANCE_PPM < 1_000_000);

/// The most by which two nodes' counts of these cycles can differ.
#[doc(hidden)]
pub const fn drift(cycles: u64) -> u64 {
    (cycles * CLOCK_TOLERANCE_PPM).div_ceil(1_000_000)
}

/// On a cable that carries frames, either of these bits tells an idle from a header or an echo.
#[doc(hidden)]
pub const IDLE_MARK: u64 = 0b11 << 46;

/// Beside a packet's wait in the bypass FIFO: pipelines, and noticing an init packet.
const HOP_SLACK: usize = 20;

/// The waits of a link controller, in cycles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Timing {
    /// No word takes longer to go round the ring, even if every bypass FIFO is full.
    pub longest_lap: u64,
    /// Packets in queues grow older at this interval.
    pub age_tick: u64,
    /// An input queue drops a packet that it has not offered by this many ticks.
    pub input_ticks: u64,
    /// Takes the place of [`OUTPUT_TICKS`] on a packet's first ring.
    pub own_ticks: u64,
    /// From a packet's first word entering an output queue to the last moment at which an input
    /// queue on the same ring can begin to offer it.
    pub lifetime: u64,
    /// Likewise on each later ring.
    pub onward_lifetime: u64,
    /// What a cable takes for each word.
    word_cycles: u64,
}

impl Timing {
    /// For a ring of `members`, whose deepest queue has `slots`.
    pub const fn new(members: usize, cable: usize, slots: usize) -> Self {
        // Even on the smallest ring, a target may hold its input queue for a few hundred cycles.
        const SHORTEST_TICK: u64 = 384;

        let hop = (cable + MAX_WORDS + HOP_SLACK) as u64;
        let longest_lap = members as u64 * hop;
        // A busy ring gives each member a turn in each lap. Allow half as long again.
        let turns = if slots > 2 { slots as u64 } else { 2 };
        let tick = turns * longest_lap / 2;
        let age_tick = if tick > SHORTEST_TICK { tick } else { SHORTEST_TICK };
        let (input_ticks, own_ticks) = (2, OUTPUT_TICKS);
        let lifetime = (own_ticks + input_ticks) * age_tick + longest_lap + hop;
        Self {
            longest_lap,
            age_tick,
            input_ticks,
            own_ticks,
            lifetime,
            onward_lifetime: lifetime,
            word_cycles: 1,
        }
    }

    /// For that ring, if its cables take `word_cycles` for each word and add `delay` to a turn.
    ///
    /// Its longest lap has a full queue before every cable. Turns come round far sooner, and it is
    /// those that a waiting packet must outlast.
    #[doc(hidden)]
    pub fn slowed(self, members: usize, slots: usize, word_cycles: usize, delay: usize) -> Self {
        let stretch = (word_cycles - 1) * (MAX_WORDS + HOP_SLACK);
        let age_tick =
            Self::new(members, delay + stretch, slots).age_tick.max(self.longest_lap / 2);
        let ticks = self.own_ticks + self.input_ticks;
        let lifetime = self.lifetime - ticks * self.age_tick + ticks * age_tick;
        let word_cycles = word_cycles as u64;
        Self { age_tick, lifetime, onward_lifetime: lifetime, word_cycles, ..self }
    }

    /// For that ring among others, with `nodes` in all and `slots` in its output queues.
    ///
    /// When all send to one, each gets a packet through while the target takes one from every other,
    /// and its own queue drains no faster. Further on, several senders' turns drain each queue.
    /// Packets must outlast those waits: the crossbars share fairly, but drops hit far senders most.
    pub fn among(self, nodes: usize, slots: usize) -> Self {
        const MOST_OWN_TICKS: u64 = 16;
        // Up to so many, the ring's own tick is enough.
        const FEW_NODES: usize = 9;
        // A target of more can miss its TLB for every packet, and then takes three times as long.
        const CROWDED_PACKET_CYCLES: usize = 3 * MAX_WORDS;
        // Any longer, and the transport would have to space its packets more than the wire does.
        const LONGEST_CROWDED_TICK: u64 = 3072;

        let crowd = nodes.saturating_sub(FEW_NODES);
        let on_cable = MAX_WORDS * self.word_cycles as usize;
        let packet_cycles = if crowd == 0 { on_cable } else { CROWDED_PACKET_CYCLES.max(on_cable) };
        let crowded_tick = (slots * crowd * packet_cycles / 2) as u64;
        let longest_tick =
            LONGEST_CROWDED_TICK * packet_cycles.div_ceil(CROWDED_PACKET_CYCLES) as u64;
        let age_tick = self.age_tick.max(crowded_tick.min(longest_tick));
        let drain = (slots * (nodes - 1) * packet_cycles) as u64;
        // Half as long again, and the first tick may come at once.
        let own_ticks = (3 * drain / 2).div_ceil(age_tick) + 1;
        let own_ticks = own_ticks.clamp(OUTPUT_TICKS, MOST_OWN_TICKS);
        let input_ticks = self.input_ticks + 1;
        let flight = self.lifetime - (self.own_ticks + self.input_ticks) * self.age_tick;
        Self {
            age_tick,
            input_ticks,
            own_ticks,
            lifetime: (own_ticks + input_ticks) * age_tick + flight,
            onward_lifetime: (OUTPUT_TICKS + input_ticks) * age_tick + flight,
            ..self
        }
    }

    /// For nodes with clocks of their own: a slow one ages a packet while a fast one waits it out.
    ///
    /// The transport adds waits of a few ticks to a lifetime, so this allows for three times as long.
    #[doc(hidden)]
    pub fn drifting(self) -> Self {
        let stretched = |lifetime| lifetime + drift(3 * lifetime);
        Self {
            lifetime: stretched(self.lifetime),
            onward_lifetime: stretched(self.onward_lifetime),
            ..self
        }
    }
}
