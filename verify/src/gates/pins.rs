//! What a pin is for, by its name.

use scivia_sim::Pin;

pub fn is_clock(pin: &Pin) -> bool {
    pin.is_input && scivia_gen::is_clock(&pin.name, pin.width)
}

/// The pins that say when an input has a meaning.
pub struct Guards {
    pub valid: usize,
    /// Of a data bus: its `wstrb` or `tkeep`, with a bit for each byte.
    pub bytes: Option<usize>,
}

/// An AXI channel's pins share all of their name but its end: `s_axi_w`, or `s_axis_pcie_t`.
pub fn guards(pin: &Pin, pins: &[Pin]) -> Option<Guards> {
    if !pin.is_input || pin.name.ends_with("valid") || pin.name.ends_with("ready") {
        return None;
    }
    let inputs = || pins.iter().enumerate().filter(|(_, pin)| pin.is_input);
    let (valid, stem) = inputs().find_map(|(index, valid)| {
        let stem = valid.name.strip_suffix("valid")?;
        pin.name.starts_with(stem).then_some((index, stem))
    })?;
    let is_data = pin.name.strip_prefix(stem) == Some("data");
    let marks_bytes = |mask: &Pin| matches!(mask.name.strip_prefix(stem), Some("strb" | "keep"));
    let bytes = inputs().find(|(_, mask)| is_data && marks_bytes(mask)).map(|(index, _)| index);
    Some(Guards { valid, bytes })
}
