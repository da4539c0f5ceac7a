//! Polling and waiting: completions, knocks, and connections under way.

use scivia_vipl::raw::Queue;
use scivia_vipl::{Error, Side};

use super::messages::describe_tag;
use super::{Device, Peer};

/// A call that must not wait deals with no more completions than this, however fast they come.
const MOST_STEPS: usize = 256;
const MOST_DESCRIBED: usize = 4;

impl Device {
    /// Tells whether `is_done`, after what can be done at once. If not, a little time passes.
    pub fn poll(&mut self, mut is_done: impl FnMut(&Self) -> bool) -> bool {
        let done = self.catch_up(&mut is_done);
        if !done {
            self.port.nic.relax();
        }
        done
    }

    pub fn wait(&mut self, mut is_done: impl FnMut(&Self) -> bool) {
        let mut vain = 0;
        while !is_done(self) {
            if self.step() || (vain >= self.common.settings.spin && self.sleep()) {
                vain = 0;
            } else if vain < self.common.settings.spin {
                vain += 1;
                self.port.nic.relax();
            }
        }
    }

    /// One or the other.
    pub fn seek(&mut self, may_wait: bool, mut is_done: impl FnMut(&Self) -> bool) -> bool {
        if may_wait {
            self.wait(&mut is_done);
        }
        may_wait || self.poll(is_done)
    }

    /// As `poll`, but no time passes.
    pub fn catch_up(&mut self, mut is_done: impl FnMut(&Self) -> bool) -> bool {
        for _ in 0..MOST_STEPS {
            if is_done(self) || !self.step() {
                break;
            }
        }
        is_done(self)
    }

    /// Sleeps until something may have happened, unless it just has, which it then tells.
    fn sleep(&mut self) -> bool {
        let armed = self.port.nic.arm(Queue::Completions(self.port.completions.id()));
        let seen = self.insist("wait for the card", armed);
        if self.step() {
            return true;
        }
        let due = self.dials.values().map(|dial| dial.due).min();
        self.port.nic.explain(Some(self.describe()));
        let woken =
            self.port.nic.sleep(seen, due.map(|due| due.saturating_sub(self.port.nic.now())));
        self.port.nic.explain(None);
        match woken {
            Err(Error::Timeout) => {}
            woken => _ = self.insist("wait for the card", woken),
        }
        false
    }

    /// The call, and the first few messages that are open.
    fn describe(&self) -> String {
        let receives = self.common.matcher.patterns().map(|pattern| format!("a receive {pattern}"));
        let sends = self.peers.values().flat_map(Peer::offers);
        let sends =
            sends.map(|it| format!("a send to rank {}{}", it.peer, describe_tag(it.envelope.tag)));
        let came = self.common.matcher.unexpected();
        let came =
            came.map(|it| format!("a message from rank {}{}", it.source, describe_tag(it.tag)));
        let open = receives.chain(sends).chain(came).take(MOST_DESCRIBED);
        let open = Vec::from_iter(open).join(", ");
        format!("{} to end{}{open}", self.call, if open.is_empty() { "" } else { "; unmatched: " })
    }

    /// Tells whether anything has happened.
    fn step(&mut self) -> bool {
        let has_connected = self.connect();
        // A Status is written well before its entry in the completion queue.
        if self.taken_early.is_none() && self.take_receive(self.likeliest) {
            self.taken_early = Some(self.likeliest);
            return true;
        }
        let entry = self.insist("read its completion queue", self.port.completions.take());
        let Some(entry) = entry else { return has_connected };
        let rank = self.ranks[&entry.vi];
        if entry.side == Side::Send {
            let taken = self.with_peer(rank, |peer, _| peer.sent());
            self.insist("take a send", taken);
        } else if self.taken_early.take_if(|early| *early == rank).is_none() {
            self.take_receive(rank);
        }
        true
    }

    fn take_receive(&mut self, rank: usize) -> bool {
        let taken = self.with_peer(rank, Peer::receive);
        self.insist("take a receive", taken)
    }

    /// Tells whether a connection has been made, or has failed.
    fn connect(&mut self) -> bool {
        while let Some(rank) = self.door.as_ref().and_then(|door| door.try_recv().ok()) {
            if rank < self.launcher.size() {
                self.meet(rank);
                self.dials.entry(rank).and_modify(|dial| dial.hear_knock());
            }
        }
        if self.dials.is_empty() {
            return false;
        }
        let (now, mut ended) = (self.port.nic.now(), Vec::new());
        for (&rank, dial) in &mut self.dials {
            let peer = self.peers.get_mut(&rank).and_then(|peer| peer.connection());
            let connection = peer.expect("a dial has a VI");
            // The peer's first packet says so sooner than the agent is asked.
            if !connection.is_open && dial.due <= now {
                match dial.advance(&connection.vi, &*self.launcher, rank) {
                    Ok(is_open) => connection.is_open = is_open,
                    Err(why) => ended.push((rank, Some(why))),
                }
            }
            ended.extend(connection.is_open.then_some((rank, None)));
        }
        for (rank, failure) in &ended {
            self.dials.remove(rank);
            self.with_peer(*rank, |peer, _| match failure {
                Some(Error::NoMatch) => peer.give_up("it has ended, or has not called MPI_Init"),
                Some(why) => peer.give_up(&why.to_string()),
                None => {}
            });
        }
        !ended.is_empty()
    }
}
