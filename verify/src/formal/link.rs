//! Whatever words arrive, the link's bypass FIFO has room, and what it sends is well framed.

use super::{Fault, Method, Proof};

pub fn proofs() -> Vec<Proof> {
    let link = Proof {
        block: "link",
        method: Method::LargeInduction,
        // Without its tickers, the ring can be up in a dozen cycles.
        without: &["input_queue", "counters", "election", "ticker"],
        ignoring: &["*.assert_order_*", "*.assert_counts_its_entries"],
        cycles: 24,
        ..Proof::USUAL
    };
    vec![
        Proof {
            promise: "bypass_fifo_never_overflows",
            covers: &["transmitter.bypass_fifo.gives_a_word"],
            fault: Fault {
                wire: "transmitter.bypass_fifo.pop_ready",
                value: "0",
                breaks: "transmitter.bypass_fifo.never_overflows",
            },
            cycles: 56,
            ..link.clone()
        },
        Proof {
            promise: "output_is_well_framed",
            covers: &["steady_requests_end_while_up", "steady_responses_end_while_up"],
            fault: Fault {
                wire: "transmitter.holding_back",
                value: "0",
                breaks: "transmitter.output_is_well_framed",
            },
            ..link
        },
    ]
}
