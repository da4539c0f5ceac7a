//! Takes incoming TLPs apart.

use scivia_hdl::prelude::*;
use scivia_spec::tlp::kind;

use super::records::{Arrival, Head, Purpose, TlpBeat};

states! { enum Step { First, Second, Payload, Rest } }

#[derive(LogicBlock, Default)]
pub(super) struct TlpReceiver {
    pub clock: Signal<In, Domain>,
    pub takes: Signal<In, bool>,
    pub beat: Signal<In, TlpBeat>,
    /// The beat is a TLP's second, and so holds its address.
    pub at_address: Signal<Out, bool>,
    pub long: Signal<Out, bool>,
    pub word: Signal<Out, Arrival>,
    /// What `word` will be in the next cycle, if it comes from a beat after the header's.
    pub preview: Signal<Out, Arrival>,
    /// Pulses for a TLP that ends early.
    pub malformed: Signal<Out, bool>,
    step: Reg<Step>,
    /// The first beat waits here, as the last word of the TLP before may still be leaving.
    opening: DataReg<Head>,
    dwords_left: DataReg<Bits<10>>,
    /// That is one or two.
    nearly_done: DataReg<bool>,
    shifted: DataReg<bool>,
    carry: DataReg<Bits<32>>,
    /// The last doubleword is in `carry`, and needs a word of its own.
    spilling: Reg<bool>,
    leaving: Reg<bool>,
    cut_short: Reg<bool>,
    held: DataReg<Arrival>,
}

/// Gives each TLP as one or more words beside its header, with the payload aligned to its address.
/// Never stalls, and adds one cycle, or two to a last doubleword that changes lanes. What follows
/// the stated length, such as a digest, is dropped.
#[hdl]
impl Logic for TlpReceiver {
    fn update(&mut self) {
        dff_setup!(self, clock, step, opening, dwords_left, nearly_done, shifted, carry);
        dff_setup!(self, clock, spilling, leaving, cut_short, held);
        let takes = self.takes.val();
        let beat = self.beat.val();
        let low = beat.data.get_bits::<32>(0);
        let high = beat.data.get_bits::<32>(32);
        let head = self.opening.q.val();
        let left = self.dwords_left.q.val();
        let first = self.step.q.val() == Step::First;
        let second = self.step.q.val() == Step::Second;
        let payload = self.step.q.val() == Step::Payload;
        self.at_address.next = second;
        self.long.next = head.long;
        self.word.next = Arrival { valid: self.leaving.q.val(), ..self.held.q.val() };
        self.malformed.next = self.cut_short.q.val();

        let address = if head.long { high } else { low };
        // Configuration data stay in the upper half. Stores and completions lack this bit of `kind`.
        let odd = address.get_bit(2) | (head.kind & kind::CONFIG).any();
        let bare = second & !head.has_data;
        let carries = payload | (second & head.has_data & !head.long);
        let ends = carries & self.nearly_done.q.val() & (payload | left.get_bit(0));
        let ends_high = second | !left.get_bit(0);
        let whole = if bare { beat.both | !head.long } else { ends & (beat.both | !ends_high) };
        let broken = (second | payload) & beat.last & !whole;
        let spills = ends & ends_high & !broken & if second { !odd } else { self.shifted.q.val() };
        let closes = bare | broken | (ends & !spills);

        let spilling = self.spilling.q.val();
        let lower = if self.shifted.q.val() { self.carry.q.val() } else { low };
        let upper = if self.shifted.q.val() { low } else { high };
        self.leaving.d.next = spilling | (takes & (payload | closes | (carries & odd)));
        self.spilling.d.next = takes & spills;
        self.cut_short.d.next = takes & (broken | (first & beat.last));
        let data = concat::<64>((upper.swap_bytes(), lower.swap_bytes()));
        let none_gone = self.held.q.val().first & !self.leaving.q.val();
        let in_page = self.held.q.val().in_page + self.leaving.q.val().resize::<9>();
        self.preview.next = Arrival {
            valid: takes & payload,
            in_page,
            data,
            first: none_gone,
            last: closes,
            broken,
            ..self.held.q.val()
        };
        self.held.d.next.in_page = if second { address.get_bits::<9>(3) } else { in_page };
        self.held.d.next.data = data;
        self.held.d.next.first = second | none_gone;
        self.held.d.next.last = spilling | closes;
        self.held.d.next.broken = broken;

        if first {
            self.opening.d.next = Head::from(beat.data);
            let length = Head::from(beat.data).length;
            self.dwords_left.d.next = length;
            self.nearly_done.d.next = (length == 1) | (length == 2);
            self.shifted.d.next = false;
        }
        if second {
            self.held.d.next.head = head;
            self.held.d.next.address = address;
            self.held.d.next.further_dwords = head.length - 1;
            self.held.d.next.purpose = if head.prefix | (head.kind >= kind::MESSAGE) {
                Purpose::Ignored
            } else {
                match head.kind.to_u64() {
                    kind::MEMORY => {
                        if head.has_data {
                            Purpose::Store
                        } else {
                            Purpose::Inquiry
                        }
                    }
                    kind::COMPLETION => Purpose::Completion,
                    kind::LOCKED_COMPLETION => Purpose::Ignored,
                    _ => Purpose::Inquiry,
                }
            };
        }
        if takes {
            self.carry.d.next = high;
            if second {
                self.shifted.d.next = odd == head.long;
            }
            if carries {
                self.dwords_left.d.next = left - concat::<2>((payload, second)).resize::<10>();
                self.nearly_done.d.next = (left == 3) | if payload { left == 4 } else { left == 2 };
            }
            self.step.d.next = if beat.last {
                Step::First
            } else if first {
                Step::Second
            } else if (second | payload) & !bare & !ends {
                Step::Payload
            } else {
                Step::Rest
            };
        }
    }

    fn check(&mut self) {
        if second & takes & !head.prefix {
            let is_memory = head.kind == kind::MEMORY;
            cover("host_write_32", is_memory & head.has_data & !head.long);
            cover("host_write_64", is_memory & head.has_data & head.long);
            cover("host_read_32", is_memory & !head.has_data & !head.long);
            cover("host_read_64", is_memory & !head.has_data & head.long);
            cover("host_config_write", (head.kind == kind::CONFIG) & head.has_data);
            cover("host_config_read", (head.kind == kind::CONFIG) & !head.has_data);
            cover("host_locked_read", head.kind == kind::LOCKED_READ);
            cover("host_io", head.kind == kind::IO);
            cover("host_message", head.kind >= kind::MESSAGE);
            cover("error_poisoned_write", is_memory & head.has_data & head.poisoned);
        }
        cover("error_malformed_tlp", self.cut_short.q.val());
    }
}
