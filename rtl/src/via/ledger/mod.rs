//! The one place where the state of a queue changes.
//!
//! The engines report events, and get jobs back through three lists. A list serves its queues in
//! turn, which is the whole of scheduling: a job is one fetch, one packet or one Status, and a
//! queue with more to do rejoins at the back. Fetches and packets also have a side list, which
//! gets every second turn: for the segment that the target waits for, and for VIs that keep being
//! refused.

mod bookkeeper;
mod dispatcher;
mod flows;
mod job_list;
mod picker;
mod records;

use scivia_hdl::prelude::*;

use self::bookkeeper::Bookkeeper;
use self::dispatcher::Dispatcher;
use self::job_list::JobList;
use self::picker::{Picker, REPORTERS};
pub(crate) use self::records::*;
use crate::Params;
use crate::via::{Queue, SLOTS, SlotIndex, vi_bits};

record! {
    /// Jobs on their way to the lists.
    struct Due {
        fetches: bool,
        fetch: FetchJob,
        sends: bool,
        send: SendJob,
        is_refused: bool,
        retires: bool,
        retire: RetireJob,
    }
}

#[derive(LogicBlock, Default)]
pub(super) struct Ledger {
    pub clock: Signal<In, Domain>,
    /// A lower one goes first. Blocks that retry must come last.
    pub events: [Sink<Event>; REPORTERS],
    pub reply: Signal<Out, Reply>,
    /// The `served` mark of the account in the next cycle's reply.
    pub upcoming: Signal<Out, SlotIndex>,
    pub fetch_jobs: Source<FetchJob>,
    pub send_jobs: Source<SendJob>,
    pub retire_jobs: Source<RetireJob>,
    picked: DataReg<Event>,
    asking: Reg<bool>,
    cleared: Reg<bool>,
    entry: DataReg<Event>,
    reading: Reg<bool>,
    /// The account that is being read is also being written.
    is_stale: DataReg<bool>,
    account: DataReg<Account>,
    entering: Reg<bool>,
    entered: Reg<Reply>,
    due: Reg<Due>,
    accounts: Ram<Account, 13>,
    picker: Picker,
    bookkeeper: Bookkeeper,
    dispatcher: Dispatcher,
    fetch_list: JobList<FetchJob>,
    send_list: JobList<SendJob>,
    retire_list: JobList<RetireJob>,
    kept: Ghost<DataReg<Account>>,
    is_kept: Ghost<Reg<bool>>,
    _vi_bits: u64,
    _last_queue: u64,
}

impl Ledger {
    pub fn new(params: &Params) -> Self {
        let queues = 2 * params.contexts;
        Self {
            accounts: Ram::new(queues),
            fetch_list: JobList::new(queues, params.contexts),
            send_list: JobList::new(queues, queues),
            // A send queue's Statuses and its alarm, and one job of a receive queue.
            retire_list: JobList::new((SLOTS + 1) * params.contexts, 0),
            _vi_bits: vi_bits(params),
            _last_queue: queues as u64 - 1,
            ..Self::default()
        }
    }
}

/// Keeps an account for each queue. Takes an event every second cycle, and replies four cycles
/// later. Never waits for an engine. After reset it first closes every queue, which takes a cycle
/// each.
#[hdl]
impl Logic for Ledger {
    fn update(&mut self) {
        dff_setup!(self, clock, cleared, picked, asking, entry, reading, is_stale);
        dff_setup!(self, clock, account, entering, entered, due);
        clock!(self, clock, accounts, bookkeeper, fetch_list, send_list, retire_list);
        let entered = self.entered.q.val();
        let cleared = self.cleared.q.val();

        // An account cannot be read while one is written.
        let picks = cleared & !self.asking.q.val() & !self.entering.q.val();
        for i in 0..REPORTERS {
            connect!(self.events[i] => self.picker.events[i]);
        }
        self.picker.first.ready.next = picks;
        self.picked.d.next = self.picker.first.data.val();
        self.asking.d.next = picks & self.picker.first.valid.val();
        let asking = self.asking.q.val();
        let picked = self.picked.q.val();
        let asked = Queue { vi: picked.queue.vi & self._vi_bits, ..picked.queue };
        if asking {
            self.entry.d.next = Event { queue: asked, ..picked };
        }
        self.accounts.read_enable.next = asking;
        self.accounts.read_address.next = asked.resize::<13>();
        self.is_stale.d.next = self.entering.q.val() & (asked == self.entry.q.val().queue);
        self.reading.d.next = asking;

        self.dispatcher.entered.next = entered;
        let updated = self.dispatcher.updated.val();
        let is_stale = self.is_stale.q.val();
        self.entering.d.next = self.reading.q.val();
        self.account.d.next = if is_stale { updated } else { self.accounts.read_data.val() };
        self.upcoming.next = self.account.q.val().served;

        self.bookkeeper.valid.next = self.entering.q.val();
        self.bookkeeper.entry.next = self.entry.q.val();
        self.bookkeeper.account.next = self.account.q.val();
        self.entered.d.next = self.bookkeeper.reply.val();
        self.reply.next = entered;

        let queue = entered.queue.resize::<13>();
        self.accounts.write_enable.next = entered.valid | !cleared;
        self.accounts.write_address.next = queue;
        self.accounts.write_data.next = updated;
        if !cleared {
            let following = queue + 1;
            self.entered.d.next = Reply::default();
            self.entered.d.next.queue = Queue {
                receive: following.get_bit(0),
                vi: following.get_bits::<12>(1) & self._vi_bits,
            };
            self.cleared.d.next = queue == self._last_queue;
        }

        self.due.d.next = Due {
            fetches: entered.valid & self.dispatcher.fetches.val(),
            fetch: self.dispatcher.fetch.val(),
            sends: entered.valid & self.dispatcher.sends.val(),
            send: self.dispatcher.send.val(),
            is_refused: entered.account.outbound.refusals.all(),
            retires: entered.valid & self.dispatcher.retires.val(),
            retire: self.dispatcher.retire.val(),
        };
        let due = self.due.q.val();
        self.fetch_list.adds.next = due.fetches;
        self.fetch_list.aside.next = due.fetch.queue.receive & due.fetch.refill;
        self.fetch_list.job.next = due.fetch;
        self.send_list.adds.next = due.sends;
        self.send_list.aside.next = due.is_refused;
        self.send_list.job.next = due.send;
        self.retire_list.adds.next = due.retires;
        self.retire_list.aside.next = false;
        self.retire_list.job.next = due.retire;
        connect!(self.fetch_list.jobs => self.fetch_jobs);
        connect!(self.send_list.jobs => self.send_jobs);
        let retire = self.retire_list.jobs.data.val();
        connect!(self.retire_list.jobs => self.retire_jobs);
        self.retire_jobs.data.next.slot.queue.vi = retire.slot.queue.vi & self._vi_bits;
    }

    fn prove(&mut self) {
        dff_setup!(self, clock, kept, is_kept);
        let taken = past(past(past(self.picker.first.data.val())));
        let entering = self.entering.q.val();
        let entry = self.entry.q.val();
        let any_queue = any_constant::<Queue>();
        let watched = Queue { vi: any_queue.vi & self._vi_bits, ..any_queue };
        let kept = self.kept.q.val();
        if (entered.valid | !cleared) & (entered.queue == watched) {
            self.kept.d.next = updated;
            self.is_kept.d.next = true;
        }
        assert("enters_each_event", entering == past(past(past(self.picker.first.fires()))));
        if entering {
            let own = Queue { vi: taken.queue.vi & self._vi_bits, ..taken.queue };
            assert("enters_it_unchanged", entry == Event { queue: own, ..taken });
        }
        if !cleared {
            assert("starts_with_empty_accounts", updated == Account::default());
            assert(
                "enters_nothing_before",
                !(asking | self.reading.q.val() | entering | entered.valid),
            );
        }
        if !cleared | entered.valid {
            assert("names_a_queue", (entered.queue.vi & self._vi_bits) == entered.queue.vi);
        }
        if self.is_kept.q.val() {
            let finds = entering & (entry.queue == watched);
            assert("finds_the_account_that_it_left", !finds | (self.account.q.val() == kept));
            assert("stores_the_account", self.accounts.word_at(watched.resize::<13>()) == kept);
        }
        cover("clears_an_account", self.is_kept.q.val());
    }
}
