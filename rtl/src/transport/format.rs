//! The records that both directions share.

use scivia_hdl::prelude::*;
use scivia_spec::transport;

use crate::Params;

/// A peer's id above a lane.
pub(super) type FlowId = Bits<14>;
pub(super) type Lane = Bits<2>;
pub(super) type Sequence = Bits<14>;

/// Bits that a [`FlowId`] needs.
pub(super) fn flow_bits(params: &Params) -> usize {
    clog2(params.nodes * transport::LANES)
}

states! {
    /// What a request gets back: only a status, data that may be fetched again, or a saved result.
    pub(crate) enum Kind { Write, Read, Lock }

    /// The lanes that a table needs rows for: all, lanes 1 and 2, or any one.
    pub(super) enum LanesInUse { All, Two, One }
}

record! {
    pub(super) struct Control: Bits<16> = transport::control { lane: Bits<2>, sequence: Bits<14> }

    /// Stands where a request has its offset.
    pub(super) struct Acknowledgement: Bits<48> = transport::acknowledgement {
        conflict: bool,
        answer: bool,
        closed: bool,
        resend: bool,
        statuses: Bits<36>,
    }

    /// The lane that each of the sending half's signals is for.
    pub(super) struct RequesterLanes {
        /// Of `granted` and `refused`.
        verdict: Bits<2>,
        request_data: Bits<2>,
        outcome: Bits<2>,
        outcome_data: Bits<2>,
    }

    /// All of a received packet that comes before its payload.
    pub(super) struct Arrival {
        flow: Bits<14>,
        number: Bits<14>,
        command: Bits<7>,
        extended: bool,
        offset: Bits<48>,
        has_payload: bool,
    }
}
