//! The driver's and the manager's view of the tables.

use scivia_hdl::prelude::*;
use scivia_spec::registers;

use super::records::{Entry, Update};
use crate::bus::{RegisterAccess, RegisterReply};
use crate::fabric::below::Below;

record! {
    struct Status: Bits<32> = registers::routing_status {
        local_rules: bool,
        guarded: bool,
        installed: bool,
        frozen: bool,
        locked: bool,
        neighbour_down: bool,
        sweeping: bool,
        barred: Bits<8>,
        usable: Bits<8>,
        up: Bits<8>,
    }

    struct Control: Bits<32> = registers::routing_control {
        guarded: bool,
        installed: bool,
        frozen: bool,
        barred: Bits<8>,
    }

    struct Rules: Bits<32> = registers::routing_rules { local: bool }

    struct Heartbeat: Bits<32> = registers::routing_heartbeat { beat: bool }

    struct Route: Bits<32> = registers::route {
        destination: Bits<12>,
        routed: bool,
        link: Bits<3>,
        taken: Bits<8>,
    }

    struct Select: Bits<32> = registers::route_select { destination: Bits<12> }
}

states! { enum Shown { Nothing, Status, Epoch, Rules, Heartbeat, Links, Route } }

#[derive(LogicBlock, Default)]
pub(super) struct RoutingRegisters {
    pub clock: Signal<In, Domain>,
    pub access: Signal<In, RegisterAccess>,
    pub reply: Signal<Out, RegisterReply>,
    pub up: Signal<In, Bits<8>>,
    pub usable: Signal<In, Bits<8>>,
    pub neighbour_down: Signal<In, bool>,
    pub sweeping: Signal<In, bool>,
    pub installed: Signal<Out, bool>,
    pub local_rules: Signal<Out, bool>,
    /// The links on which the guard lets the node send.
    pub open: Signal<Out, Bits<8>>,
    pub forwarding: Signal<Out, Bits<8>>,
    pub written: Signal<Out, Update>,
    pub selected: Signal<Out, Bits<12>>,
    /// The selected destination's, a cycle later.
    pub entry: Signal<In, Entry>,
    epoch: Reg<Bits<32>>,
    locked: Reg<bool>,
    control: Reg<Control>,
    rules: Reg<Rules>,
    heartbeat: Reg<Heartbeat>,
    unbarred: Reg<Bits<8>>,
    forwards: Reg<Bits<8>>,
    /// A write of `ROUTE` waits for the sweep to end.
    waiting: Reg<bool>,
    choice: Reg<Bits<12>>,
    shown: Reg<Shown>,
    is_node: Below,
    output_link: Signal<Local, Bits<3>>,
    _links: usize,
    _link_mask: u64,
    _last_node: u64,
    _id_mask: u64,
}

impl RoutingRegisters {
    pub fn new(nodes: usize, links: usize) -> Self {
        Self {
            rules: Reg::new(Rules { local: true }),
            unbarred: Reg::default().narrow(links),
            forwards: Reg::default().narrow(links),
            choice: Reg::default().narrow(clog2(nodes)),
            _links: links,
            _link_mask: (1 << links) - 1,
            _last_node: nodes as u64 - 1,
            _id_mask: nodes.next_power_of_two() as u64 - 1,
            ..Self::default()
        }
    }
}

/// Obeys only the writer that holds the epoch, and says which links may forward. Only a write of
/// `ROUTE` is ever busy, for the rest of a sweep.
#[hdl]
impl Logic for RoutingRegisters {
    fn update(&mut self) {
        dff_setup!(self, clock, epoch, locked, control, rules, heartbeat);
        dff_setup!(self, clock, unbarred, forwards, waiting, choice, shown);
        let access = self.access.val();
        let control = self.control.q.val();
        let choice = self.choice.q.val();
        let waiting = self.waiting.q.val();
        let down = !self.up.val();
        let route = Route::from(access.value);
        let has_key = !self.locked.q.val();

        self.control.d.next.barred = (control.barred | down) & self._link_mask;
        self.waiting.d.next = waiting & self.sweeping.val();
        if self.shown.q.val() == Shown::Route {
            self.choice.d.next = if choice == self._last_node { 0.into() } else { choice + 1 };
        }
        if access.writes {
            match access.offset.to_u64() {
                registers::ROUTING_KEY => self.locked.d.next = access.value != self.epoch.q.val(),
                registers::ROUTING_EPOCH => {
                    if has_key {
                        self.epoch.d.next = access.value;
                    }
                }
                registers::ROUTING_CONTROL => {
                    let wanted = Control::from(access.value);
                    if has_key {
                        let barred = if wanted.frozen { wanted.barred } else { control.barred };
                        self.control.d.next = wanted;
                        self.control.d.next.barred = (barred | down) & self._link_mask;
                    }
                }
                registers::ROUTING_RULES => self.rules.d.next = access.value.into(),
                registers::ROUTING_HEARTBEAT => self.heartbeat.d.next = access.value.into(),
                registers::ROUTE => self.waiting.d.next = has_key & control.installed,
                registers::ROUTE_SELECT => {
                    self.choice.d.next = Select::from(access.value).destination
                }
                _ => {}
            }
        }
        self.is_node.value.next = route.destination.resize::<16>();
        self.is_node.limit.next = bits::<16>(self._last_node + 1);
        self.written.next = Update {
            valid: waiting & !self.sweeping.val() & self.is_node.holds.val(),
            destination: route.destination & self._id_mask,
            entry: Entry { output: route.routed.resize::<8>() << route.link, taken: route.taken },
        };

        let barred = if control.guarded { control.barred } else { bits::<8>(0) };
        self.unbarred.d.next = if control.guarded & control.frozen { 0.into() } else { !barred };
        self.open.next = self.unbarred.q.val();
        self.forwards.d.next = if control.frozen { 0.into() } else { !barred };
        self.forwarding.next = self.forwards.q.val();
        self.installed.next = control.installed;
        self.local_rules.next = self.rules.q.val().local;
        self.selected.next = choice;

        self.shown.d.next = Shown::Nothing;
        if access.reads {
            match access.offset.to_u64() {
                registers::ROUTING_STATUS => self.shown.d.next = Shown::Status,
                registers::ROUTING_EPOCH => self.shown.d.next = Shown::Epoch,
                registers::ROUTING_RULES => self.shown.d.next = Shown::Rules,
                registers::ROUTING_HEARTBEAT => self.shown.d.next = Shown::Heartbeat,
                registers::ROUTING_LINKS => self.shown.d.next = Shown::Links,
                registers::ROUTE => self.shown.d.next = Shown::Route,
                _ => {}
            }
        }
        let entry = self.entry.val();
        self.output_link.next = 0.into();
        for link in 0..self._links {
            if entry.output.get_bit(link) {
                self.output_link.next = self.output_link.val() | link as u64;
            }
        }
        let status = Status {
            local_rules: self.rules.q.val().local,
            guarded: control.guarded,
            installed: control.installed,
            frozen: control.frozen,
            locked: !has_key,
            neighbour_down: self.neighbour_down.val(),
            sweeping: self.sweeping.val(),
            barred: control.barred,
            usable: self.usable.val(),
            up: self.up.val(),
        };
        let found = Route {
            destination: choice,
            routed: entry.output.any(),
            link: self.output_link.val(),
            taken: entry.taken,
        };
        let value = match self.shown.q.val() {
            Shown::Status => Bits::<32>::from(status),
            Shown::Epoch => self.epoch.q.val(),
            Shown::Rules => Bits::<32>::from(self.rules.q.val()),
            Shown::Heartbeat => Bits::<32>::from(self.heartbeat.q.val()),
            Shown::Links => bits::<32>(self._links as u64),
            Shown::Route => Bits::<32>::from(found),
            Shown::Nothing => bits::<32>(0),
        };
        self.reply.next = RegisterReply { busy: waiting, value };
    }

    fn prove(&mut self) {
        let wanted = Control::from(access.value);
        let commands = access.writes & (access.offset == registers::ROUTING_CONTROL) & has_key;
        let kept = if commands & wanted.frozen { wanted.barred } else { control.barred };
        assert(
            "bars_a_link_until_a_frozen_write",
            control.barred == past((kept | down) & self._link_mask),
        );
        let elects = access.writes & (access.offset == registers::ROUTING_EPOCH) & has_key;
        let epoch = self.epoch.q.val();
        assert(
            "changes_the_epoch_only_with_the_key",
            epoch == past(if elects { access.value } else { epoch }),
        );
        if past(access.writes & (access.offset == registers::ROUTE_SELECT)) {
            assert(
                "selects_any_node",
                choice == past(Select::from(access.value).destination & self._id_mask),
            );
        }
        cover("bars", control.barred.any());
    }
}
