//! The function's configuration space.

use scivia_hdl::prelude::*;
use scivia_spec::pci::{self, command, device_control, offset, value};

use super::records::{Bars, ConfigAccess, ConfigWrite, Errors, Function};
use crate::Params;

record! {
    pub struct Command: Bits<32> = command {
        memory: bool,
        bus_master: bool,
        parity_response: bool,
        system_errors: bool,
        has_capabilities: bool,
        received_abort: bool,
        received_unsupported: bool,
        received_poison: bool,
    }

    pub struct DeviceControl: Bits<32> = device_control {
        error_reporting: Bits<4>,
        max_payload: Bits<3>,
        max_read_request: Bits<3>,
        nonfatal_error: bool,
        fatal_error: bool,
        unsupported_request: bool,
        transactions_pending: bool,
    }
}

/// The status registers lie above their control registers, and a written 1 clears a bit of them.
const CONTROL_HALF: u64 = 0xFFFF;
/// The code of 512 bytes.
const FIRST_READ_REQUEST: u64 = 2;

#[derive(LogicBlock, Default)]
pub(super) struct ConfigSpace {
    pub clock: Signal<In, Domain>,
    /// A write must read its target a cycle ahead.
    pub access: Signal<In, ConfigAccess>,
    pub value: Signal<Out, Bits<32>>,
    /// For the registers that other blocks keep.
    pub write: Signal<Out, ConfigWrite>,
    pub others_value: Signal<In, Bits<32>>,
    pub errors: Signal<In, Errors>,
    pub reads_pending: Signal<In, bool>,
    pub function: Signal<Out, Function>,
    pub bars: Signal<Out, Bars>,
    selected: DataReg<Bits<32>>,
    seen: Reg<Errors>,
    bus_and_device: Reg<Bits<13>>,
    command: Reg<Command>,
    cache_line: Reg<Bits<8>>,
    register_base: Reg<Bits<32>>,
    doorbell_low: Reg<Bits<32>>,
    doorbell_high: Reg<Bits<32>>,
    window_low: Reg<Bits<32>>,
    window_high: Reg<Bits<32>>,
    asleep: Reg<bool>,
    control: Reg<DeviceControl>,
    link_control: Reg<Bits<8>>,
    timeout_code: Reg<Bits<4>>,
    _register_base_bits: Bits<32>,
    _doorbell_base_bits: Bits<32>,
    _window_base_bits: Bits<32>,
}

impl ConfigSpace {
    pub fn new(params: &Params) -> Self {
        let base_bits = |bytes: u64| ((1 << 32) - bytes).into();
        let max_read_request = pci::code_of_size(512).into();
        Self {
            control: Reg::new(DeviceControl { max_read_request, ..DeviceControl::default() }),
            _register_base_bits: base_bits(pci::REGISTER_BAR_BYTES),
            _doorbell_base_bits: base_bits(params.doorbell_bar_bytes()),
            _window_base_bits: base_bits(params.window_bar_bytes()),
            ..Self::default()
        }
    }
}

/// A type 0 header with the power management and PCI Express capabilities.
/// `value` follows a read by a cycle, and is otherwise zero.
/// The function learns its id from each write.
#[hdl]
impl Logic for ConfigSpace {
    fn update(&mut self) {
        dff_setup!(self, clock, selected, seen, bus_and_device, command, cache_line, register_base);
        dff_setup!(self, clock, doorbell_low, doorbell_high, asleep, control, link_control);
        dff_setup!(self, clock, window_low, window_high, timeout_code);
        let access = self.access.val();
        let command = self.command.q.val();
        let control = self.control.q.val();
        let asleep = self.asleep.q.val();
        self.value.next = self.selected.q.val();
        self.bars.next = Bars {
            enabled: command.memory & !asleep,
            registers: self.register_base.q.val(),
            doorbells: concat::<64>((self.doorbell_high.q.val(), self.doorbell_low.q.val())),
            windows: concat::<64>((self.window_high.q.val(), self.window_low.q.val())),
        };
        self.function.next = Function {
            id: concat::<16>((self.bus_and_device.q.val(), bits::<3>(0))),
            bus_master: command.bus_master & !asleep,
            max_payload: control.max_payload,
            max_read_request: control.max_read_request,
            completion_timeout: self.timeout_code.q.val(),
        };

        let transactions_pending = self.reads_pending.val();
        self.selected.d.next = match access.target.offset.to_u64() {
            offset::ID | offset::SUBSYSTEM => value::ID.into(),
            offset::COMMAND => Bits::<32>::from(Command { has_capabilities: true, ..command }),
            offset::CLASS => value::CLASS.into(),
            offset::CACHE_LINE => self.cache_line.q.val().resize::<32>(),
            offset::BAR0 => self.register_base.q.val(),
            offset::BAR2 => self.doorbell_low.q.val() | value::WIDE_BAR_FLAGS,
            offset::BAR3 => self.doorbell_high.q.val(),
            offset::BAR4 => self.window_low.q.val() | value::WIDE_BAR_FLAGS,
            offset::BAR5 => self.window_high.q.val(),
            offset::CAPABILITIES => offset::POWER.into(),
            offset::POWER => value::POWER.into(),
            offset::POWER_CONTROL => {
                concat::<2>((asleep, asleep)).resize::<32>() | value::NO_SOFT_RESET
            }
            offset::EXPRESS => value::EXPRESS.into(),
            offset::DEVICE_CAPABILITIES => value::DEVICE_CAPABILITIES.into(),
            offset::DEVICE_CONTROL => {
                Bits::<32>::from(DeviceControl { transactions_pending, ..control })
            }
            offset::LINK_CAPABILITIES => value::LINK.into(),
            offset::LINK_CONTROL => self.link_control.q.val().resize::<32>() | value::LINK_STATUS,
            offset::DEVICE_CAPABILITIES_2 => value::DEVICE_CAPABILITIES_2.into(),
            offset::DEVICE_CONTROL_2 => self.timeout_code.q.val().resize::<32>(),
            _ => self.others_value.val(),
        };
        if !access.read {
            self.selected.d.next = 0.into();
        }

        let lanes = concat::<32>((
            if access.enables.get_bit(3) { bits::<8>(0xFF) } else { 0.into() },
            if access.enables.get_bit(2) { bits::<8>(0xFF) } else { 0.into() },
            if access.enables.get_bit(1) { bits::<8>(0xFF) } else { 0.into() },
            if access.enables.get_bit(0) { bits::<8>(0xFF) } else { 0.into() },
        ));
        let given = access.data & lanes;
        let merged = given | (self.selected.q.val() & !lanes);
        let controls = merged & CONTROL_HALF;
        let statuses_kept = !(given | CONTROL_HALF);
        self.write.next =
            ConfigWrite { valid: access.write, offset: access.target.offset, value: merged };
        if access.write {
            self.bus_and_device.d.next = concat::<13>((access.target.bus, access.target.device));
            match access.target.offset.to_u64() {
                offset::COMMAND => {
                    self.command.d.next =
                        Command::from(controls | (Bits::<32>::from(command) & statuses_kept));
                }
                offset::CACHE_LINE => self.cache_line.d.next = merged.resize::<8>(),
                offset::BAR0 => self.register_base.d.next = merged & self._register_base_bits,
                offset::BAR2 => self.doorbell_low.d.next = merged & self._doorbell_base_bits,
                offset::BAR3 => self.doorbell_high.d.next = merged,
                offset::BAR4 => self.window_low.d.next = merged & self._window_base_bits,
                offset::BAR5 => self.window_high.d.next = merged,
                offset::POWER_CONTROL => {
                    // Of the four power states there are only D0 and D3.
                    let state = merged.resize::<2>();
                    self.asleep.d.next = if asleep { state != 0 } else { state == 3 };
                }
                offset::DEVICE_CONTROL => {
                    self.control.d.next =
                        DeviceControl::from(controls | (Bits::<32>::from(control) & statuses_kept));
                }
                offset::LINK_CONTROL => {
                    self.link_control.d.next = merged.resize::<8>() & value::LINK_CONTROL_BITS;
                }
                offset::DEVICE_CONTROL_2 => self.timeout_code.d.next = merged.resize::<4>(),
                _ => {}
            }
        }

        let seen = self.seen.q.val();
        self.seen.d.next = self.errors.val();
        self.command.d.next.has_capabilities = false;
        self.control.d.next.transactions_pending = false;
        if seen.received_abort {
            self.command.d.next.received_abort = true;
        }
        if seen.received_unsupported {
            self.command.d.next.received_unsupported = true;
        }
        if seen.received_poison {
            self.command.d.next.received_poison = true;
        }
        if seen.timeout {
            self.control.d.next.nonfatal_error = true;
        }
        if seen.malformed {
            self.control.d.next.fatal_error = true;
        }
        if seen.unsupported_request {
            self.control.d.next.unsupported_request = true;
        }
    }

    fn prove(&mut self) {
        let cleared = if access.write { given } else { 0.into() };
        let in_command = access.target.offset == offset::COMMAND;
        let in_control = access.target.offset == offset::DEVICE_CONTROL;
        let statuses =
            concat::<64>((Bits::<32>::from(control) >> 16, Bits::<32>::from(command) >> 16));
        let clears = concat::<64>((
            if in_control { cleared >> 16 } else { 0.into() },
            if in_command { cleared >> 16 } else { 0.into() },
        ));
        let received = Command {
            received_abort: seen.received_abort,
            received_unsupported: seen.received_unsupported,
            received_poison: seen.received_poison,
            ..Command::default()
        };
        let detected = DeviceControl {
            nonfatal_error: seen.timeout,
            fatal_error: seen.malformed,
            unsupported_request: seen.unsupported_request,
            ..DeviceControl::default()
        };
        let raised =
            concat::<64>((Bits::<32>::from(detected) >> 16, Bits::<32>::from(received) >> 16));
        assert(
            "keeps_an_error_until_a_one_is_written",
            statuses == past(raised | (statuses & !clears)),
        );
        assert("stores_no_fixed_bit", !command.has_capabilities & !control.transactions_pending);
        if !past(true) {
            let reset =
                Function { max_read_request: FIRST_READ_REQUEST.into(), ..Function::default() };
            assert(
                "starts_with_the_defaults",
                (self.function.val() == reset) & (self.bars.val() == Bars::default()),
            );
        }
        cover("clears_an_error", (statuses & clears).any());
    }
}
