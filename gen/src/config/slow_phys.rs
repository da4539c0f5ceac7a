//! The keys of the PHYs whose cables are slower than the link: `narrow` and `stream`.

use scivia_rtl::Params;

use super::{Link, Phy};
use crate::{
    units::{Count, Frequency, Time},
    yaml::{Diagnostic, Document},
};

pub(super) type Lanes = Count<2, 8>;
pub(super) type BitCycles = Count<1, 16>;

const KEYS: [(&str, Phy); 4] = [
    ("link.lanes", Phy::Narrow),
    ("link.bit_cycles", Phy::Narrow),
    ("link.user_clock", Phy::Stream),
    ("link.pause", Phy::Stream),
];
/// How many times slower, and faster, than `clk` a core's clock may be.
const SLOWER: u64 = 16;
const FASTER: u64 = 4;
const LONGEST_PAUSE: u64 = 4096;

impl Link {
    /// Refuses the keys of other PHYs, and checks and fills in those of this one.
    pub(super) fn complete(
        &mut self,
        clock: Frequency,
        document: &Document,
    ) -> Result<(), Diagnostic> {
        let usual = &Params::default();
        let name = |phy: Phy| format!("{phy:?}").to_lowercase();
        if let Some(&(key, phy)) =
            KEYS.iter().find(|(key, phy)| *phy != self.phy && document.has(key))
        {
            let cause = format_args!("this key needs the `{}` PHY", name(phy));
            let fix = format_args!("remove this key, or use `phy: {}` under `link`", name(phy));
            return Err(document.conflict([key, "link.phy"], cause, fix));
        }
        match self.phy {
            Phy::Narrow => self.complete_narrow(usual, document)?,
            Phy::Stream => self.complete_stream(clock, usual, document)?,
            _ => return Ok(()),
        }
        if self.go_bits {
            return Ok(());
        }
        let cause =
            format_args!("the `{}` PHY needs go bits to slow the link down", name(self.phy));
        Err(document.conflict(["link.go_bits", "link.phy"], cause, "remove `go_bits`"))
    }

    fn complete_narrow(&mut self, usual: &Params, document: &Document) -> Result<(), Diagnostic> {
        self.bit_cycles.get_or_insert(Count(usual.bit_cycles));
        let lanes = self.lanes.get_or_insert(Count(usual.lanes)).0;
        if lanes.is_power_of_two() {
            return Ok(());
        }
        let cause = format_args!("a word of 64 bits cannot be shared among {lanes} lanes");
        Err(document.error("link.lanes", cause, "use 2, 4 or 8"))
    }

    fn complete_stream(
        &mut self,
        clock: Frequency,
        usual: &Params,
        document: &Document,
    ) -> Result<(), Diagnostic> {
        let user_clock = *self.user_clock.get_or_insert(clock);
        let [slowest, fastest] =
            [clock.hertz.div_ceil(SLOWER), clock.hertz * FASTER].map(|hertz| Frequency {
                hertz: hertz.clamp(Frequency::SLOWEST.hertz, Frequency::FASTEST.hertz),
            });
        if !(slowest.hertz..=fastest.hertz).contains(&user_clock.hertz) {
            let cause = format_args!("{user_clock} is too far from the node's {clock}");
            let fix =
                format_args!("give a frequency from {slowest} to {fastest}, or change `clock`");
            return Err(document.conflict(["link.user_clock", "clock"], cause, fix));
        }
        // As many of the core's cycles, if those are longer.
        let usual_pause = (usual.pause * clock.hertz).div_ceil(user_clock.hertz).max(usual.pause);
        let pause = self.pause.get_or_insert(Time::Cycles(usual_pause)).cycles(clock);
        if pause <= LONGEST_PAUSE {
            return Ok(());
        }
        let cause = format_args!("{pause} cycles of {clock} is too long");
        Err(document.error(
            "link.pause",
            cause,
            format_args!("use at most `{LONGEST_PAUSE} cycles`"),
        ))
    }

    /// `params`, with what these keys decide.
    pub(super) fn with_slow_phy(&self, clock: Frequency, params: Params) -> Params {
        let period = |user_clock: Frequency| (1000 * clock.hertz).div_ceil(user_clock.hertz);
        Params {
            lanes: self.lanes.map_or(params.lanes, |lanes| lanes.0),
            bit_cycles: self.bit_cycles.map_or(params.bit_cycles, |cycles| cycles.0),
            user_period: self.user_clock.map_or(params.user_period, period),
            pause: self.pause.map_or(params.pause, |pause| pause.cycles(clock)),
            ..params
        }
    }

    /// Their YAML, and its comments.
    pub(super) fn slow_phy_lines(&self) -> impl Iterator<Item = (String, &'static str)> {
        let lines = [
            (self.lanes.map(|lanes| format!("lanes: {}", lanes.0)), "data wires each way"),
            (self.bit_cycles.map(|cycles| format!("bit_cycles: {}", cycles.0)), "on each lane"),
            (
                self.user_clock.map(|clock| format!("user_clock: {clock}")),
                "of the transceiver core",
            ),
            (self.pause.map(|pause| format!("pause: {pause}")), "the core's longest"),
        ];
        lines.into_iter().filter_map(|(text, comment)| Some((text?, comment)))
    }
}
