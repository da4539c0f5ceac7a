//! CPUs whose accesses take time. Each runs one `async` program, and all share the cluster's clock.

use std::cell::{Cell, RefCell, RefMut};
use std::collections::BTreeSet;
use std::future::poll_fn;
use std::pin::Pin;
use std::task::{Context, Poll, Waker};

use scivia_spec::lock::{Lock, Width};
use scivia_spec::window::Atomic;
use serde::Serialize;

use crate::{Buffer, Cluster, Error, Window};

pub(super) const LINE: usize = 64;

/// What an access costs its CPU, in nanoseconds. A remote load or lock holds it until the answer.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Costs {
    /// A load or store of a line of local memory that is in the cache.
    pub cached: f64,
    /// A load of a line that the card has written since the last.
    pub missed: f64,
    /// A store of up to 8 bytes to the card.
    pub uncached: f64,
    /// Write-combined stores to one line of the card, with their fence.
    pub combined: f64,
    /// What the receiver of a fan-in does with each message.
    pub work: f64,
}

impl Default for Costs {
    fn default() -> Self {
        Self { cached: 2.0, missed: 40.0, uncached: 24.0, combined: 32.0, work: 0.0 }
    }
}

impl Costs {
    pub(super) fn check(self) -> Result<(), String> {
        if !(0.0..=10_000.0).contains(&self.work) {
            return Err(format!("a message cannot take {} ns of work; use 0 to 10000", self.work));
        }
        let mut all = [self.cached, self.missed, self.uncached, self.combined].into_iter();
        let wrong = all.find(|cost| !(0.1..=1000.0).contains(cost));
        wrong
            .map_or(Ok(()), |cost| Err(format!("an access cannot cost {cost} ns; use 0.1 to 1000")))
    }

    pub(super) fn in_cycles(self, clock_hz: u64) -> Self {
        let [cached, missed, uncached, combined, work] =
            [self.cached, self.missed, self.uncached, self.combined, self.work]
                .map(|ns| ns * clock_hz as f64 / 1e9);
        Self { cached, missed, uncached, combined, work }
    }
}

pub(super) type Program<'a> = Pin<Box<dyn Future<Output = Result<(), Error>> + 'a>>;

pub(super) struct Machine<'a> {
    cluster: RefCell<&'a mut Cluster>,
    /// In cycles.
    costs: Costs,
    /// The lines of each node that its card has written, and its CPU not read since.
    written: RefCell<BTreeSet<(usize, u64)>>,
    /// The cycle in which a message was last received.
    pub progress: Cell<u64>,
}

impl<'a> Machine<'a> {
    pub fn new(cluster: &'a mut Cluster, costs: Costs) -> Self {
        cluster.take_writes();
        let (costs, progress) =
            (costs.in_cycles(cluster.design().clock_hz()), cluster.cycle().into());
        Self { cluster: cluster.into(), costs, written: RefCell::default(), progress }
    }

    pub fn cpu(&self, node: usize) -> Cpu<'_, 'a> {
        Cpu { machine: self, node, time: self.cycle() as f64 }
    }

    fn cycle(&self) -> u64 {
        self.cluster.borrow().cycle()
    }

    /// Runs the cluster until all programs have ended.
    pub fn run(&self, mut programs: Vec<Program>) -> Result<(), Error> {
        let mut context = Context::from_waker(Waker::noop());
        while !programs.is_empty() {
            let mut ended = Ok(());
            programs.retain_mut(|program| match program.as_mut().poll(&mut context) {
                Poll::Pending => true,
                Poll::Ready(result) => {
                    result.unwrap_or_else(|error| ended = Err(error));
                    false
                }
            });
            ended?;
            let mut cluster = self.cluster.borrow_mut();
            cluster.tick()?;
            for write in cluster.take_writes() {
                let lines =
                    write.address.into_iter().flat_map(|address| lines(address, write.length));
                self.written.borrow_mut().extend(lines.map(|line| (write.node, line)));
            }
            if cluster.cycle() - self.progress.get() > cluster.patience() {
                return Err(cluster.hang("a protocol's next message"));
            }
        }
        Ok(())
    }
}

fn lines(address: u64, length: usize) -> impl Iterator<Item = u64> {
    address / LINE as u64..(address + length as u64).div_ceil(LINE as u64)
}

pub(super) struct Cpu<'m, 'a> {
    machine: &'m Machine<'a>,
    pub node: usize,
    /// In cycles. It lies in the cluster's present one.
    pub time: f64,
}

impl Cpu<'_, '_> {
    /// For work that is paid for apart.
    pub fn cluster(&self) -> RefMut<'_, Cluster> {
        RefMut::map(self.machine.cluster.borrow_mut(), |cluster| &mut **cluster)
    }

    pub fn costs(&self) -> Costs {
        self.machine.costs
    }

    pub async fn spend(&mut self, cycles: f64) {
        self.time += cycles;
        let is_due = || self.machine.cycle() >= self.time as u64;
        poll_fn(|_| if is_due() { Poll::Ready(()) } else { Poll::Pending }).await;
    }

    /// Pays for loads of local memory.
    pub async fn touch(&mut self, place: Buffer) {
        let Costs { cached, missed, .. } = self.costs();
        let was_written = |line| self.machine.written.borrow_mut().remove(&(self.node, line));
        let costs = lines(place.address, place.length).map(was_written);
        self.spend(costs.map(|was_written| if was_written { missed } else { cached }).sum()).await;
    }

    pub async fn read(&mut self, place: Buffer) -> Vec<u8> {
        let bytes = self.cluster().read(place);
        self.touch(place).await;
        bytes
    }

    pub async fn read_word(&mut self, place: Buffer) -> u64 {
        crate::bytes::little_endian(&self.read(place).await)
    }

    pub async fn write(&mut self, place: Buffer, bytes: &[u8]) {
        self.spend(self.costs().cached * lines(place.address, bytes.len()).count() as f64).await;
        self.cluster().write(place, bytes);
    }

    pub async fn store(
        &mut self,
        window: Window,
        offset: usize,
        bytes: &[u8],
    ) -> Result<(), Error> {
        self.await_card(self.costs().uncached).await;
        self.cluster().store(window, offset as u64, bytes)
    }

    /// From the start of a line.
    pub async fn store_lines(
        &mut self,
        window: Window,
        offset: usize,
        bytes: &[u8],
    ) -> Result<(), Error> {
        for (line, offset) in bytes.chunks(LINE).zip((offset..).step_by(LINE)) {
            self.await_card(self.costs().combined).await;
            self.cluster().store(window, offset as u64, line)?;
        }
        Ok(())
    }

    /// Pays for a store to the card, which also waits while the card has not taken the earlier ones.
    pub async fn await_card(&mut self, cycles: f64) {
        while self.cluster().host(self.node).cpu_is_stalled() {
            self.spend(1.0).await;
        }
        self.spend(cycles).await;
    }

    pub async fn load(
        &mut self,
        window: Window,
        offset: usize,
        length: usize,
    ) -> Result<Vec<u8>, Error> {
        let load = self.cluster().start_load(window, offset as u64, length)?;
        self.answer(|cluster| cluster.poll_load(&load)).await
    }

    /// Adds one to a remote word, and gives what it was.
    pub async fn count_up(&mut self, window: Window, offset: usize) -> Result<u64, Error> {
        self.await_card(self.costs().combined).await;
        let (lock, width, offset) = (Lock::LittleAdd, Width::Eight, offset as u64);
        let mut open =
            self.cluster().start_atomic(window, Atomic { lock, width, offset, data: 1, arg: 0 })?;
        let old = self.answer(|cluster| cluster.poll_atomic(&mut open)).await?;
        old.map_err(|fault| self.failure(format!("a lock failed: {fault}")))
    }

    async fn answer<T>(
        &mut self,
        mut poll: impl FnMut(&mut Cluster) -> Result<Option<T>, Error>,
    ) -> Result<T, Error> {
        loop {
            if let Some(answer) = poll(&mut self.cluster())? {
                return Ok(answer);
            }
            self.spend(1.0).await;
        }
    }

    pub fn failure(&self, cause: String) -> Error {
        Error::Hardware { node: self.node, cycle: self.machine.cycle(), cause }
    }
}
