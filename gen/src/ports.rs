//! What the names of ports say.

use scivia_rtl::Port;

/// `clk`, `link0_rx_clk`, `clk2x`.
pub fn is_clock(port: &str, width: usize) -> bool {
    width == 1 && port.split('_').any(|word| word == "clk" || word.starts_with("clk2x"))
}

/// `link1_rx_clk` is link 1's `rx_clk`.
pub(crate) fn link_port(port: &str) -> Option<(usize, &str)> {
    let (link, signal) = port.strip_prefix("link")?.split_once('_')?;
    Some((link.parse().ok()?, signal))
}

/// As tools name them, from the lowest.
pub(crate) fn bit_names(port: &Port) -> impl Iterator<Item = String> {
    let Port { name, width, .. } = port;
    (0..*width).map(move |bit| if *width == 1 { name.clone() } else { format!("{name}[{bit}]") })
}
