//! What the link shows in its registers.

use scivia_hdl::prelude::*;

record! {
    /// In the order of [`COUNTERS`](scivia_spec::link::COUNTERS).
    pub(super) struct Events {
        crc_errors: bool,
        bad_words: bool,
        busy_retries: bool,
        busy_echoes: bool,
        packets_sent: bool,
        packets_received: bool,
        requests_dropped: bool,
        responses_dropped: bool,
        requests_expired: bool,
        responses_expired: bool,
        packets_scrubbed: bool,
        go_bits_restored: bool,
        ring_downs: bool,
    }

    /// In the order of [`QUEUES`](scivia_spec::link::QUEUES).
    pub(super) struct Queues {
        request_out: bool,
        response_out: bool,
        request_in: bool,
        response_in: bool,
        bypass_fifo: bool,
    }
}

#[cfg(test)]
mod tests {
    use scivia_spec::link::{COUNTERS, QUEUES};

    use super::*;

    fn field_names<T: Synth>() -> Vec<String> {
        let TypeKind::Composite(fields) = T::descriptor().kind else { panic!("not a record") };
        fields.into_iter().map(|field| field.fieldname).filter(|name| name != "_").collect()
    }

    #[test]
    fn counters_and_queues_lie_where_their_names_say() {
        assert_eq!(field_names::<Events>(), COUNTERS);
        assert_eq!(field_names::<Queues>(), QUEUES);
    }
}
