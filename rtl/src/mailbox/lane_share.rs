//! Shares one lane of the transport between datagrams and messages.

use scivia_hdl::prelude::*;

use super::records::{Label, MAIL_COOKIE};
use crate::link::Beat;
use crate::transport::{RequesterClient, RequesterPort, ResponderClient, ResponderPort};

#[derive(LogicBlock, Default)]
pub(super) struct WayOut {
    pub clock: Signal<In, Domain>,
    /// Every request of both has a payload, and neither expects an answer's data.
    pub datagrams: RequesterPort,
    pub mail: RequesterPort,
    pub lane: RequesterClient,
    serves_datagrams: Reg<bool>,
    /// From a reservation to its refusal, or to the end of its payload.
    is_engaged: Reg<bool>,
}

/// Passes one packet at a time, with no delay. It rests with the mail, and takes turns.
#[hdl]
impl Logic for WayOut {
    fn update(&mut self) {
        dff_setup!(self, clock, serves_datagrams, is_engaged);
        let serves_datagrams = self.serves_datagrams.q.val();
        if serves_datagrams {
            self.lane.reserve.valid.next = self.datagrams.reserve.valid.val();
            self.lane.reserve.data.next = self.datagrams.reserve.data.val();
            self.lane.request.data.next = self.datagrams.request.data.val();
            self.lane.request_data.data.next = self.datagrams.request_data.data.val();
        } else {
            self.lane.reserve.valid.next = self.mail.reserve.valid.val();
            self.lane.reserve.data.next = self.mail.reserve.data.val();
            self.lane.request.data.next = self.mail.request.data.val();
            self.lane.request_data.data.next = self.mail.request_data.data.val();
        }
        self.datagrams.reserve.ready.next = serves_datagrams & self.lane.reserve.ready.val();
        self.datagrams.granted.next = serves_datagrams & self.lane.granted.val();
        self.datagrams.refused.next = serves_datagrams & self.lane.refused.val();
        self.mail.reserve.ready.next = !serves_datagrams & self.lane.reserve.ready.val();
        self.mail.granted.next = !serves_datagrams & self.lane.granted.val();
        self.mail.refused.next = !serves_datagrams & self.lane.refused.val();

        // Only the one that was granted room offers these.
        self.lane.request.valid.next =
            self.datagrams.request.valid.val() | self.mail.request.valid.val();
        self.lane.request_data.valid.next =
            self.datagrams.request_data.valid.val() | self.mail.request_data.valid.val();
        self.datagrams.request.ready.next = self.lane.request.ready.val();
        self.datagrams.request_data.ready.next = self.lane.request_data.ready.val();
        self.mail.request.ready.next = self.lane.request.ready.val();
        self.mail.request_data.ready.next = self.lane.request_data.ready.val();

        let ends = self.lane.request_data.fires() & self.lane.request_data.data.val().last;
        if self.is_engaged.q.val() {
            self.is_engaged.d.next = !ends & !self.lane.refused.val();
        } else if self.lane.reserve.valid.val() {
            self.is_engaged.d.next = true;
        } else {
            self.serves_datagrams.d.next = self.datagrams.reserve.valid.val();
        }

        let outcome = self.lane.outcome.data.val();
        let is_mail = outcome.cookie.get_bit(MAIL_COOKIE);
        self.datagrams.outcome.valid.next = self.lane.outcome.valid.val() & !is_mail;
        self.datagrams.outcome.data.next = outcome;
        self.mail.outcome.valid.next = self.lane.outcome.valid.val() & is_mail;
        self.mail.outcome.data.next = outcome;
        self.lane.outcome.ready.next = if is_mail {
            self.mail.outcome.ready.val()
        } else {
            self.datagrams.outcome.ready.val()
        };
        self.lane.outcome_data.ready.next = true;
        self.datagrams.outcome_data.valid.next = false;
        self.datagrams.outcome_data.data.next = Beat::default();
        self.mail.outcome_data.valid.next = false;
        self.mail.outcome_data.data.next = Beat::default();
    }
}

#[derive(LogicBlock, Default)]
pub(super) struct WayIn {
    /// Each takes data only after its delivery, and has no room until it has them all. The datagrams'
    /// has none until it has given its result, too.
    pub datagrams: ResponderPort,
    pub mail: ResponderPort,
    /// The mail owes a result, which is older than any datagram's.
    pub mail_is_first: Signal<In, bool>,
    pub lane: ResponderClient,
}

/// Passes a delivery only while both have room, so their results keep its order. Combinational.
#[hdl]
impl Logic for WayIn {
    fn update(&mut self) {
        let delivery = self.lane.delivery.data.val();
        let is_mail = Label::from(delivery.offset).mail;
        let has_room = self.datagrams.room.val() & self.mail.room.val();
        let delivers = self.lane.delivery.valid.val() & has_room;
        self.lane.room.next = has_room;
        self.lane.delivery.ready.next = has_room;
        self.datagrams.delivery.valid.next = delivers & !is_mail;
        self.datagrams.delivery.data.next = delivery;
        self.mail.delivery.valid.next = delivers & is_mail;
        self.mail.delivery.data.next = delivery;
        connect!(self.lane.delivery_data => self.datagrams.delivery_data);
        connect!(self.lane.delivery_data => self.mail.delivery_data);
        self.lane.delivery_data.ready.next =
            self.datagrams.delivery_data.ready.val() | self.mail.delivery_data.ready.val();

        let mail_is_first = self.mail_is_first.val();
        if mail_is_first {
            self.lane.result.valid.next = self.mail.result.valid.val();
            self.lane.result.data.next = self.mail.result.data.val();
        } else {
            self.lane.result.valid.next = self.datagrams.result.valid.val();
            self.lane.result.data.next = self.datagrams.result.data.val();
        }
        self.datagrams.result.ready.next = !mail_is_first & self.lane.result.ready.val();
        self.mail.result.ready.next = self.lane.result.ready.val();
        self.lane.result_data.valid.next = false;
        self.lane.result_data.data.next = Beat::default();
        self.datagrams.result_data.ready.next = false;
        self.mail.result_data.ready.next = false;
    }
}
