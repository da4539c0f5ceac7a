//! The word that ends a descriptor.

use scivia_hdl::prelude::*;
use scivia_spec::descriptor;

use crate::via::Fault;

record! {
    pub(super) struct Status: Bits<32> = descriptor::status {
        immediate: bool,
        operation: Bits<3>,
        remote_descriptor_error: bool,
        rdma_protection_error: bool,
        transport_error: bool,
        flushed_error: bool,
        partial_error: bool,
        length_error: bool,
        protection_error: bool,
        format_error: bool,
        done: bool,
    }
}

#[derive(LogicBlock, Default)]
pub(super) struct StatusMaker {
    pub receive: Signal<In, bool>,
    /// A send's, as in its control word.
    pub operation: Signal<In, Bits<2>>,
    /// An RDMA write has used the receive.
    pub rdma: Signal<In, bool>,
    pub immediate: Signal<In, bool>,
    pub flushed: Signal<In, bool>,
    pub cause: Signal<In, Fault>,
    pub status: Signal<Out, Status>,
}

/// A descriptor that is flushed for a cause that is no descriptor's own says only that.
/// Combinational.
#[hdl]
impl Logic for StatusMaker {
    fn update(&mut self) {
        let cause = self.cause.val();
        let is_blameless = matches!(
            cause,
            Fault::None
                | Fault::NoReceive
                | Fault::WriteRefused
                | Fault::ReadRefused
                | Fault::Overrun
                | Fault::StatusRefused
        );
        self.status.next = Status {
            immediate: self.immediate.val(),
            operation: if self.rdma.val() {
                descriptor::REMOTELY_WRITTEN.into()
            } else if self.receive.val() {
                descriptor::RECEIVED.into()
            } else if self.operation.val() == descriptor::RDMA_WRITE {
                descriptor::RDMA_WRITTEN.into()
            } else if self.operation.val() == descriptor::RDMA_READ {
                descriptor::RDMA_FETCHED.into()
            } else {
                descriptor::SENT.into()
            },
            remote_descriptor_error: cause == Fault::RemoteDescriptor,
            rdma_protection_error: cause == Fault::RemoteProtection,
            transport_error: cause == Fault::Transport,
            flushed_error: self.flushed.val() & is_blameless,
            partial_error: cause == Fault::Partial,
            length_error: cause == Fault::Length,
            protection_error: cause == Fault::Protection,
            format_error: cause == Fault::Format,
            done: true,
        };
    }

    fn prove(&mut self) {
        let errors = Bits::<32>::from(self.status.val()) & descriptor::ERRORS;
        assert("names_one_error_at_most", !(errors & (errors - 1)).any());
        if self.flushed.val() & (cause.resize::<4>() <= Fault::ReadRefused as u64) {
            assert("never_flushes_without_an_error", errors.any());
            cover("flushes_for_a_cause", cause != Fault::None);
        } else if cause == Fault::None {
            assert("invents_no_error", !errors.any());
        }
    }
}
