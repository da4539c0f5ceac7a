//! Finds the place of each word of a completion.

use scivia_hdl::prelude::*;
use scivia_spec::tlp::status;

use super::records::{Arrival, CompletionHead, CompletionRoute, Fill, Issue, Purpose};

#[derive(LogicBlock, Default)]
pub(super) struct CompletionDecoder {
    pub clock: Signal<In, Domain>,
    pub id: Signal<In, Bits<16>>,
    /// Is not offered while a fill settles.
    pub issue: Signal<In, Issue>,
    pub word: Signal<In, Arrival>,
    pub fill: Signal<Out, Fill>,
    pub data: Signal<Out, Bits<64>>,
    pub aborted: Signal<Out, bool>,
    pub refused: Signal<Out, bool>,
    filling: Reg<bool>,
    held: DataReg<Fill>,
    /// For each tag, the index with which its next completion must start.
    due: LutRam<Bits<5>, 5>,
    expected: DataReg<Bits<5>>,
    checking: DataReg<bool>,
    strayed: DataReg<bool>,
    settling: Reg<bool>,
    lanes: [DataReg<Bits<8>>; 8],
    joined: Signal<Local, Bits<64>>,
}

/// Numbers words from the end of their request, as a completion's byte count does, and clears the
/// bytes that were not asked for. Completions are cut at multiples of 64 bytes, so each word comes
/// whole. One that does not follow on from the last fails its read, which would otherwise show
/// another's old data. Never stalls; adds one cycle.
#[hdl]
impl Logic for CompletionDecoder {
    fn update(&mut self) {
        dff_setup!(self, clock, filling, held, expected, checking, strayed, settling);
        clock!(self, clock, due);
        let word = self.word.val();
        let part = CompletionHead::from(Bits::<64>::from(word.head));
        let route = CompletionRoute::from(word.address);
        let ours = word.valid
            & (word.purpose == Purpose::Completion)
            & (route.requester == self.id.val())
            & (concat::<5>((word.head.tag_9, word.head.tag_8, route.tag.get_bits::<3>(5))) == 0);
        let refused = (part.status != status::SUCCESS) | !word.head.has_data;
        self.aborted.next = ours & (part.status == status::ABORT);
        self.refused.next = ours & (part.status == status::UNSUPPORTED);

        let first_lane = route.lower_address.resize::<3>();
        let reach = part.byte_count.resize::<8>() + first_lane.resize::<8>() - 1;
        let few = part.byte_count.resize::<4>().resize::<5>() + first_lane.resize::<5>();
        let one_word_left = (part.byte_count.get_bits::<8>(4) == 0) & (few <= 8);
        let previous = self.held.q.val().index;
        let closes = if word.first { one_word_left } else { previous == 1 };
        self.filling.d.next = ours;
        if word.valid {
            self.held.d.next = Fill {
                valid: true,
                port: route.tag.get_bits::<2>(3),
                slot: route.tag.resize::<3>(),
                index: if word.first { reach.get_bits::<5>(3) } else { previous - 1 },
                ends: closes | refused,
                settles: false,
                failed: refused | word.head.poisoned | word.broken,
            };
        }

        let held = self.held.q.val();
        let issue = self.issue.val();
        let settles = self.settling.q.val();
        self.due.read_address.next = route.tag.resize::<5>();
        self.expected.d.next = self.due.read_data.val();
        self.checking.d.next = word.first;
        self.settling.d.next = ours & (word.last | closes | refused);
        self.due.write_enable.next = settles | issue.offered;
        self.due.write_address.next = if settles {
            concat::<5>((held.port, held.slot))
        } else {
            concat::<5>((issue.port, issue.slot))
        };
        self.due.write_data.next = if settles { previous - 1 } else { issue.top };
        let strayed = if self.checking.q.val() {
            held.index != self.expected.q.val()
        } else {
            self.strayed.q.val()
        };
        self.strayed.d.next = strayed;
        self.fill.next =
            Fill { valid: self.filling.q.val(), settles, failed: held.failed | strayed, ..held };

        self.joined.next = 0.into();
        for i in 0..8 {
            let early = word.first & (first_lane > i as u64);
            let late = closes & (reach.resize::<3>() < i as u64);
            self.lanes[i].clock.next = self.clock.val();
            self.lanes[i].d.next =
                if early | late { 0.into() } else { word.data.get_bits::<8>(i * 8) };
            self.joined.next =
                concat::<64>((self.lanes[i].q.val(), self.joined.val().get_bits::<56>(8)));
        }
        self.data.next = self.joined.val();
    }

    fn check(&mut self) {
        cover("error_completer_abort", self.aborted.val());
        cover("error_unsupported_request", self.refused.val());
        cover("error_poisoned_completion", ours & word.head.poisoned);
        cover("error_truncated_completion", ours & word.broken);
        cover("error_stray_completion", self.filling.q.val() & strayed);
        cover(
            "error_completion_for_another",
            word.valid & (word.purpose == Purpose::Completion) & !ours,
        );
        cover("host_split_completion", ours & word.last & !closes & !refused);
    }
}
