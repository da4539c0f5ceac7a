//! Which pin of the board each port of the self-test takes.

use scivia_rtl::Port;

use super::Board;
use super::keys::{Pull, Wires};
use super::pin::{Pin, Standard};
use crate::ports::{bit_names, link_port};
use crate::yaml::Diagnostic;

/// One bit of a port, on its pin.
pub(crate) struct Placement {
    pub port: String,
    pub is_input: bool,
    pub ball: String,
    /// As the board file gives it: `X3.5`.
    pub pin: String,
    pub standard: Standard,
    pub pull: Pull,
    pub role: Role,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Role {
    Oscillator,
    /// A switch, an LED or the UART: no clock times it.
    Untimed,
    /// Of the link with this number.
    Clock(usize),
    Data(usize),
}

/// Pins for the bits of a port, and what they have in common.
struct Group<'a> {
    pins: Vec<&'a Pin>,
    standard: &'a Option<Standard>,
    pull: Pull,
    role: Role,
}

impl Board {
    /// `ports` are the top level's, for a design that [fits](Self::fit).
    pub(crate) fn place(&self, ports: &[Port]) -> Result<Vec<Placement>, Diagnostic> {
        let mut placed = Vec::new();
        for port in ports {
            let Group { pins, standard, pull, role } = match link_port(&port.name) {
                Some((link, _)) => self.link_group(link, port)?,
                None => self.board_group(&port.name),
            };
            for (bit, pin) in bit_names(port).zip(pins) {
                placed.push(Placement {
                    port: bit,
                    is_input: port.is_input,
                    ball: self.find("", pin)?.to_string(),
                    pin: pin.to_string(),
                    standard: standard.as_ref().unwrap_or(&self.keys.standard).clone(),
                    pull,
                    role,
                });
            }
        }
        Ok(placed)
    }

    fn board_group<'a>(&'a self, port: &str) -> Group<'a> {
        let keys = &self.keys;
        let slow = |pins, standard, pull| Group { pins, standard, pull, role: Role::Untimed };
        let oscillator = |pins| Group {
            role: Role::Oscillator,
            ..slow(pins, &keys.oscillator.standard, Pull::None)
        };
        match (port, &keys.reset) {
            ("board_osc", _) => oscillator(vec![&keys.oscillator.pin]),
            ("board_osc_n", _) => oscillator(keys.oscillator.complement.iter().collect()),
            ("board_reset", Some(button)) => slow(vec![&button.pin], &button.standard, button.pull),
            ("board_id", _) => {
                slow(keys.node_id.pins.iter().collect(), &keys.node_id.standard, keys.node_id.pull)
            }
            ("board_led", _) => {
                slow(keys.leds.pins.iter().collect(), &keys.leds.standard, Pull::None)
            }
            ("board_uart_tx", _) => slow(vec![&keys.uart.pin], &keys.uart.standard, Pull::None),
            ("board_tie", _) => {
                let pins = keys.ties.high.iter().chain(&keys.ties.low);
                slow(pins.collect(), &keys.ties.standard, Pull::None)
            }
            _ => unreachable!("the self-test has no port `{port}`"),
        }
    }

    /// Each way, a link has two ports: its clock and its lanes.
    fn link_group(&self, index: usize, port: &Port) -> Result<Group<'_>, Diagnostic> {
        let link = &self.keys.links[index];
        let (way, Wires { clock, data }) =
            if port.is_input { ("rx", &link.rx) } else { ("tx", &link.tx) };
        let is_single_ended =
            !link.standard.as_ref().unwrap_or(&self.keys.standard).is_differential();
        // An unplugged input must not float.
        let pull = if port.is_input && is_single_ended { Pull::Down } else { Pull::None };
        let group = |pins, role| Group { pins, standard: &link.standard, pull, role };
        if port.name.ends_with("_clk") {
            return Ok(group(vec![clock], Role::Clock(index)));
        }

        if port.width > data.len() {
            return Err(self.document.error(
                &format!("links.{index}.{way}.data"),
                format_args!(
                    "the design has {} lanes, and here are pins for {}",
                    port.width,
                    data.len()
                ),
                "use fewer `lanes` under `link`, or add pins here",
            ));
        }
        Ok(group(data.iter().collect(), Role::Data(index)))
    }
}
