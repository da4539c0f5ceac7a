//! Starts the ring, notices when it breaks, and starts it again.

use scivia_hdl::prelude::*;
use scivia_spec::link::PAUSE_PERIOD;

use super::ports::{Idle, Role};
use crate::prim::Ticker;

/// Without a new lap for this many of the longest, the input is frozen or the scrubber is gone.
const WATCHDOG_LAPS: u64 = 8;
/// A longer lap than this is timed in eighths, which nearly halves the wait for a start.
const LONG_LAP: u64 = 2048;

states! {
    enum Step {
        /// Sends init packets for at least a lap, and believes nothing that comes. That takes every
        /// member down, and clears the ring of old idles and old candidates.
        Flushing,
        Electing,
        /// The winner's first idles are going round.
        Starting,
        Running,
    }
}

#[derive(LogicBlock, Default)]
pub(super) struct StartUp {
    pub clock: Signal<In, Domain>,
    pub lost: Signal<In, bool>,
    pub idle: Signal<In, Idle>,
    pub new_lap: Signal<In, bool>,
    pub heard_init: Signal<In, bool>,
    pub won: Signal<In, bool>,
    pub listening: Signal<Out, bool>,
    pub role: Signal<Out, Role>,
    pub goes_down: Signal<Out, bool>,
    /// A scrubber is to begin no lap.
    pub pauses: Signal<Out, bool>,
    ticker: Ticker,
    step: Reg<Step>,
    elected: Reg<bool>,
    ticks: Reg<Bits<7>>,
    shown: Reg<Role>,
    /// The watchdog has run out since the last tick.
    forgetting: Reg<bool>,
    /// Ticks since the last pause ended.
    calendar: Reg<Bits<7>>,
    pausing: Reg<bool>,
    _pause_begins: u64,
    _flush_ticks: u64,
    _watchdog_ticks: u64,
}

impl StartUp {
    pub(super) fn new(longest_lap: u64) -> Self {
        let ticks_in_lap = if longest_lap > LONG_LAP { 8 } else { 1 };
        let watchdog_ticks = WATCHDOG_LAPS * ticks_in_lap;
        Self {
            ticker: Ticker::new(longest_lap.div_ceil(ticks_in_lap)),
            ticks: Reg::default().narrow(clog2(watchdog_ticks as usize + 1)),
            calendar: Reg::default().narrow(clog2((PAUSE_PERIOD * ticks_in_lap) as usize)),
            _pause_begins: (PAUSE_PERIOD - 1) * ticks_in_lap,
            // The first tick may come at once.
            _flush_ticks: ticks_in_lap + 1,
            _watchdog_ticks: watchdog_ticks,
            shown: Reg::new(Role { announcing: true, ..Role::default() }),
            ..Self::default()
        }
    }
}

/// A member that is reset, loses its input or hears an init packet flushes the ring, and joins an
/// election. The winner sends idles with the lap bit set. When they return, it clears the bit: only
/// that says that the whole ring works, and brings each member up.
#[hdl]
impl Logic for StartUp {
    fn update(&mut self) {
        dff_setup!(self, clock, step, elected, ticks, shown, forgetting, calendar, pausing);
        clock!(self, clock, ticker);
        let step = self.step.q.val();
        let idle = self.idle.val();
        let elected = self.elected.q.val();
        let ticks = self.ticks.q.val();
        let announcing = matches!(step, Step::Flushing | Step::Electing);
        let running = step == Step::Running;
        // For a lap after it wins, the scrubber still hears the end of the election.
        let told = self.heard_init.val() & (running | !elected);
        let is_overdue = ticks == self._watchdog_ticks;
        let breaks = self.lost.val() | (!announcing & (told | is_overdue));

        if self.ticker.tick.val() {
            self.ticks.d.next = ticks + 1;
            self.calendar.d.next = self.calendar.q.val() + 1;
        }
        match step {
            Step::Flushing => {
                if ticks == self._flush_ticks {
                    self.step.d.next = Step::Electing;
                }
            }
            Step::Electing => {
                let ends = self.won.val() | idle.lap;
                self.elected.d.next = self.won.val();
                if ends | is_overdue {
                    self.ticks.d.next = 0.into();
                }
                if ends {
                    self.step.d.next = Step::Starting;
                }
            }
            Step::Starting => {
                if idle.running & (idle.lap == elected) {
                    self.step.d.next = Step::Running;
                }
            }
            Step::Running => {
                if self.new_lap.val() {
                    self.ticks.d.next = 0.into();
                }
            }
        }
        if breaks {
            self.step.d.next = Step::Flushing;
            self.elected.d.next = false;
            self.ticks.d.next = 0.into();
        }

        self.shown.d.next = Role { announcing, up: running, scrubber: elected };
        self.role.next = self.shown.q.val();
        // A false candidate could fill the ring and go round for ever, so a member that has waited
        // long names itself for a tick.
        let forgetting = self.forgetting.q.val();
        self.forgetting.d.next = is_overdue | (forgetting & !self.ticker.tick.val());
        self.listening.next = (step == Step::Electing) & !forgetting;
        self.goes_down.next = self.shown.q.val().up & !running;
        self.pausing.d.next =
            running & ((self.calendar.q.val() & self._pause_begins) == self._pause_begins);
        self.pauses.next = self.pausing.q.val();
    }
}
