//! The state of the read ports' tags.

use scivia_hdl::prelude::*;

use super::read_requester::READ_PORTS;
use super::records::{Fill, Issue, Progress, TagNews};

record! {
    /// A tag is `old` if it was open at the last tick. One that is old and no longer open is
    /// overdue: its read has failed, but the host may still answer.
    struct Entry { open: bool, old: bool, failed: bool }
}

#[derive(LogicBlock, Default)]
pub(super) struct TagTable {
    pub clock: Signal<In, Domain>,
    pub issue: Signal<In, Issue>,
    /// No request may be offered in this cycle.
    pub busy: Signal<Out, bool>,
    pub fill: Signal<In, Fill>,
    /// `fill` is for a request that is still open.
    pub expected: Signal<Out, bool>,
    pub tick: Signal<In, bool>,
    pub news: Signal<Out, TagNews>,
    pub timed_out: Signal<Out, bool>,
    /// The ports that have an overdue tag, and whether any request is open. Both fall a round late.
    pub wary: Signal<Out, Bits<READ_PORTS>>,
    pub waiting: Signal<Out, bool>,
    entries: LutRam<Entry, 5>,
    /// A copy, for the patrol to read.
    patrolled: LutRam<Entry, 5>,
    cursor: Reg<Bits<5>>,
    /// The patrol leaves every other cycle to requests.
    resting: Reg<bool>,
    /// This round follows a tick, or reset.
    ageing: Reg<bool>,
    clearing: Reg<bool>,
    /// It is ageing, and not resting.
    ages: Reg<bool>,
    saw_overdue: Reg<bool>,
    overdue_ports: Reg<Bits<READ_PORTS>>,
    saw_open: Reg<bool>,
    has_open: Reg<bool>,
    was_issued: Ghost<Reg<bool>>,
}

impl TagTable {
    pub fn new() -> Self {
        Self {
            ageing: Reg::new(true),
            clearing: Reg::new(true),
            ages: Reg::new(true),
            ..Self::default()
        }
    }
}

/// Follows each request until its last completion, an error or its second `tick`. A poisoned
/// completion fails a read but does not end it, so that a tag is never reused while the host still
/// answers it. A patrol goes round the tags all the time, and ages them in the round after a tick.
#[hdl]
impl Logic for TagTable {
    fn update(&mut self) {
        dff_setup!(self, clock, cursor, resting, ageing, clearing, ages);
        dff_setup!(self, clock, saw_overdue, overdue_ports, saw_open, has_open);
        clock!(self, clock, entries, patrolled);
        let issue = self.issue.val();
        let fill = self.fill.val();
        let cursor = self.cursor.q.val();
        let clearing = self.clearing.q.val();
        let fill_tag = concat::<5>((fill.port, fill.slot));
        self.entries.read_address.next = fill_tag;
        self.patrolled.read_address.next = cursor;
        let filled = self.entries.read_data.val();
        self.expected.next = fill.valid & filled.open;

        let visited = if clearing { Entry::default() } else { self.patrolled.read_data.val() };
        let visits = !self.resting.q.val() & !fill.settles;
        let ages = self.ages.q.val();
        let is_due = visited.open & visited.old;
        let tag = if fill.settles {
            fill_tag
        } else if ages {
            cursor
        } else {
            concat::<5>((issue.port, issue.slot))
        };
        let entry = if fill.settles {
            Entry {
                open: filled.open & !fill.ends,
                old: filled.old & !fill.ends,
                failed: filled.failed | (filled.open & fill.failed),
            }
        } else if ages {
            Entry {
                open: visited.open & !visited.old,
                old: visited.open,
                failed: visited.failed | is_due,
            }
        } else {
            Entry { open: true, old: false, failed: false }
        };
        let writes = fill.settles | ages | issue.offered;
        self.busy.next = fill.settles | ages;
        self.entries.write_enable.next = writes;
        self.entries.write_address.next = tag;
        self.entries.write_data.next = entry;
        self.patrolled.write_enable.next = writes;
        self.patrolled.write_address.next = tag;
        self.patrolled.write_data.next = entry;
        self.timed_out.next = visits & ages & is_due;
        self.news.next = TagNews {
            valid: writes,
            port: tag.get_bits::<2>(3),
            slot: tag.resize::<3>(),
            progress: Progress { ended: !entry.open, failed: entry.failed },
        };

        self.wary.next = self.overdue_ports.q.val();
        self.waiting.next = self.has_open.q.val();
        let ends_round = visits & cursor.all();
        let resting = visits & !clearing;
        let ageing = self.tick.val() | (self.ageing.q.val() & !ends_round);
        self.resting.d.next = resting;
        self.ageing.d.next = ageing;
        self.ages.d.next = ageing & !resting;
        if visits {
            let is_overdue = visited.old & (visited.open == ages);
            let saw_overdue = self.saw_overdue.q.val() | is_overdue;
            let saw_open = self.saw_open.q.val() | visited.open;
            let ends_port = cursor.resize::<3>().all();
            self.cursor.d.next = cursor + 1;
            self.saw_overdue.d.next = saw_overdue & !ends_port;
            self.saw_open.d.next = saw_open & !cursor.all();
            let port = bits::<READ_PORTS>(1) << cursor.get_bits::<2>(3);
            if saw_overdue {
                self.overdue_ports.d.next = self.overdue_ports.q.val() | port;
            } else if ends_port {
                self.overdue_ports.d.next = self.overdue_ports.q.val() & !port;
            }
            if cursor.all() {
                self.has_open.d.next = saw_open;
                self.clearing.d.next = false;
            }
        }
        if issue.offered {
            self.saw_open.d.next = true;
            self.has_open.d.next = true;
        }
        if self.tick.val() {
            self.cursor.d.next = 0.into();
        }
    }

    fn check(&mut self) {
        assume("requests_wait_while_busy", !(issue.offered & self.busy.val()));
    }

    fn prove(&mut self) {
        dff_setup!(self, clock, was_issued);
        let watched = any_constant::<Bits<5>>();
        if issue.offered & (concat::<5>((issue.port, issue.slot)) == watched) {
            self.was_issued.d.next = true;
        }
        if !clearing & self.patrolled.word_at(watched).open {
            assert("opens_only_what_was_issued", self.was_issued.q.val());
            assert("waits_while_a_tag_is_open", self.waiting.val());
            cover("has_an_open_tag", true);
        }
    }
}
