//! What a node knows of each other node's senders.

use scivia_hdl::prelude::*;

use crate::Params;
use crate::mailbox::records::{Each, Label, Setting};

#[derive(LogicBlock, Default)]
pub(super) struct Roster {
    pub clock: Signal<In, Domain>,
    pub setting: Signal<In, Setting>,
    /// Until then, `sweep` must name each node once.
    pub awake: Signal<In, bool>,
    pub sweep: Signal<In, Bits<12>>,
    /// Looks a node up, never in two cycles running. The rest is about it from the next cycle on.
    pub looks: Signal<In, bool>,
    pub sought: Signal<In, Bits<12>>,
    pub label: Signal<In, Label>,
    /// The source may send to the label's mailbox.
    pub is_permitted: Signal<Out, bool>,
    /// An earlier message of the label's sender has been deferred.
    pub is_behind: Signal<Out, bool>,
    /// Notes whether this message is. Only one that leads can end that.
    pub notes: Signal<In, bool>,
    pub defers: Signal<In, bool>,
    source: DataReg<Bits<12>>,
    /// A driver's write has had to wait for a lookup.
    postponed: Reg<bool>,
    permits: Ram<Each, 12>,
    behind: Ram<Each, 12>,
    _existing: Each,
}

impl Roster {
    pub fn new(params: &Params) -> Self {
        let rows = params.nodes.next_power_of_two();
        Self {
            permits: Ram::new(rows),
            behind: Ram::new(rows),
            _existing: bits((1 << params.mailboxes) - 1),
            ..Self::default()
        }
    }
}

/// Two bits for each node and mailbox, which are all of a mailbox that grows with the cluster.
/// The permits are unknown until the driver has written them.
#[hdl]
impl Logic for Roster {
    fn update(&mut self) {
        dff_setup!(self, clock, source, postponed);
        clock!(self, clock, permits, behind);
        let setting = self.setting.val();
        let label = self.label.val();
        let awake = self.awake.val();
        let looks = self.looks.val();
        if looks {
            self.source.d.next = self.sought.val();
        }
        self.postponed.d.next = setting.permits & looks;
        self.permits.read_enable.next = looks;
        self.permits.read_address.next = self.sought.val();
        self.permits.write_enable.next = (setting.permits & !looks) | self.postponed.q.val();
        self.permits.write_address.next = setting.node;
        self.permits.write_data.next = setting.value & self._existing;
        self.is_permitted.next = self.permits.read_data.val().get_bit(label.to.index());

        let row = self.behind.read_data.val();
        let noted = row.replace_bit(label.from.index(), self.defers.val()) & self._existing;
        self.behind.read_enable.next = looks;
        self.behind.read_address.next = self.sought.val();
        self.behind.write_enable.next =
            !awake | (self.notes.val() & (label.leads | self.defers.val()));
        self.behind.write_address.next = if awake { self.source.q.val() } else { self.sweep.val() };
        self.behind.write_data.next = if awake { noted } else { 0.into() };
        self.is_behind.next = !label.leads & row.get_bit(label.from.index());
    }
}
