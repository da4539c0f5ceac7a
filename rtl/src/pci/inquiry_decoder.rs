//! Decides the fate of each request that needs a completion.

use scivia_hdl::prelude::*;
use scivia_spec::pci::{DOORBELL_BAR, WINDOW_BAR};
use scivia_spec::tlp::kind;

use super::records::{Action, Arrival, Asker, ConfigTarget, Inquiry, Marker, Place, Purpose};

#[derive(LogicBlock, Default)]
pub(super) struct InquiryDecoder {
    pub word: Signal<In, Arrival>,
    pub place: Signal<In, Place>,
    pub valid: Signal<Out, bool>,
    pub marker: Signal<Out, Marker>,
    pub inquiry: Signal<Out, Inquiry>,
}

/// Has no state. A read that crosses 4 KiB is unsupported, so every other stays in its page.
#[hdl]
impl Logic for InquiryDecoder {
    fn update(&mut self) {
        let word = self.word.val();
        let head = word.head;
        let place = self.place.val();
        let single = head.length == 1;
        let locked = head.kind == kind::LOCKED_READ;
        let is_read = (head.kind == kind::MEMORY) | locked;

        // A read with no byte enabled counts as one of its first byte.
        let first_lane: Bits<2> = match head.first_enables.to_u64() {
            2 | 6 | 10 | 14 => 1.into(),
            4 | 12 => 2.into(),
            8 => 3.into(),
            _ => 0.into(),
        };
        let last_enables = if single { head.first_enables } else { head.last_enables };
        let last_lane: Bits<2> = match last_enables.to_u64() {
            0 | 1 => 0.into(),
            2 | 3 => 1.into(),
            _ => concat::<2>((true, last_enables.get_bit(3))),
        };
        let first_dword = word.address.get_bits::<10>(2);
        let further_dwords = word.further_dwords;
        let last_dword = first_dword.resize::<11>() + further_dwords.resize::<11>();
        let operand_dwords =
            if head.kind == kind::COMPARE_SWAP { further_dwords >> 1 } else { further_dwords };

        let is_memory = head.kind == kind::MEMORY;
        let reads_bar = is_memory & place.hit & !last_dword.get_bit(10);
        let configures = (head.kind == kind::CONFIG)
            & (ConfigTarget::from(word.address).function == 0)
            & single
            & !head.poisoned;
        let action = if reads_bar {
            Action::ReadRegisters
        } else if configures {
            if head.has_data { Action::WriteConfig } else { Action::ReadConfig }
        } else {
            Action::Unsupported
        };
        let address = if is_memory { place.offset } else { word.address };

        let valid = word.valid & word.last & !word.broken & (word.purpose == Purpose::Inquiry);
        let reads_window = reads_bar & (place.bar == WINDOW_BAR);
        self.valid.next = valid;
        self.marker.next = Marker { window: valid & reads_window, other: valid & !reads_window };
        self.inquiry.next = Inquiry {
            action,
            is_read,
            locked,
            in_doorbells: place.bar == DOORBELL_BAR,
            asker: Asker {
                requester: head.requester,
                tag: concat::<10>((head.tag_9, head.tag_8, head.tag)),
                class: head.class,
                attributes: head.attributes,
            },
            enables: head.first_enables,
            data: word.data.get_bits::<32>(32),
            page: address.get_bits::<20>(12),
            first_byte: concat::<12>((first_dword, first_lane)),
            last_byte: if is_read {
                concat::<12>((last_dword.resize::<10>(), last_lane))
            } else {
                concat::<12>((operand_dwords, bits::<2>(3)))
            },
        };
    }
}
