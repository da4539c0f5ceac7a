//! The MSI capability.

use scivia_hdl::prelude::*;
use scivia_spec::pci::{msi_control, offset, value};

use super::records::{ConfigWrite, Span};

record! {
    struct Control: Bits<32> = msi_control { enabled: bool, vectors_granted: Bits<3> }
}

#[derive(LogicBlock, Default)]
pub(super) struct Msi {
    pub clock: Signal<In, Domain>,
    pub write: Signal<In, ConfigWrite>,
    /// The register at `write.offset`, or 0 if it is not one of these.
    pub value: Signal<Out, Bits<32>>,
    pub interrupt: Signal<In, bool>,
    /// Withdrawn if the host turns MSI off.
    pub spans: Source<Span>,
    pub message: Signal<Out, Bits<16>>,
    control: Reg<Control>,
    address_low: Reg<Bits<30>>,
    address_high: Reg<Bits<32>>,
    data: Reg<Bits<16>>,
    long: DataReg<bool>,
    /// `long` may be out of date.
    changed: Reg<bool>,
    pending: Reg<bool>,
}

/// One vector, at a 64-bit address. An interrupt stays pending until its write is chosen, however
/// long MSI or bus mastering is off. Those that come meanwhile share that write.
#[hdl]
impl Logic for Msi {
    fn update(&mut self) {
        dff_setup!(self, clock, control, address_low, address_high, data, long, changed, pending);
        let write = self.write.val();
        let address_low = concat::<32>((self.address_low.q.val(), bits::<2>(0)));
        self.value.next = match write.offset.to_u64() {
            offset::MSI => Bits::<32>::from(self.control.q.val()) | value::MSI,
            offset::MSI_ADDRESS_LOW => address_low,
            offset::MSI_ADDRESS_HIGH => self.address_high.q.val(),
            offset::MSI_DATA => self.data.q.val().resize::<32>(),
            _ => 0.into(),
        };
        if write.valid {
            match write.offset.to_u64() {
                offset::MSI => self.control.d.next = Control::from(write.value),
                offset::MSI_ADDRESS_LOW => self.address_low.d.next = write.value.get_bits::<30>(2),
                offset::MSI_ADDRESS_HIGH => self.address_high.d.next = write.value,
                offset::MSI_DATA => self.data.d.next = write.value.resize::<16>(),
                _ => {}
            }
        }
        self.long.d.next = self.address_high.q.val().any();
        self.changed.d.next = write.valid;

        let offers = self.pending.q.val() & self.control.q.val().enabled & !self.changed.q.val();
        self.spans.valid.next = offers;
        self.spans.data.next = Span {
            address: concat::<64>((self.address_high.q.val(), address_low)),
            long: self.long.q.val(),
            reach: 3.into(),
            write: true,
            is_interrupt: true,
            ..Span::default()
        };
        self.message.next = self.data.q.val();
        self.pending.d.next =
            self.interrupt.val() | (self.pending.q.val() & !(offers & self.spans.ready.val()));
    }

    fn prove(&mut self) {
        let is_owed = past(self.interrupt.val() | (self.pending.q.val() & !self.spans.fires()));
        let may_offer = self.control.q.val().enabled & !past(write.valid);
        assert("owes_an_interrupt_until_it_is_sent", self.pending.q.val() == is_owed);
        assert("offers_just_what_it_owes", self.spans.valid.val() == (is_owed & may_offer));
        if self.spans.valid.val() {
            let span = self.spans.data.val();
            assert("knows_a_long_address", span.long == (span.address >> 32).any());
            cover("interrupts", span.long);
        }
    }
}
