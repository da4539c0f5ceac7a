//! Calls that many nodes' CPUs make at once. One after another, a large cluster's would take for ever.

use std::collections::BTreeMap;

use corosensei::{Coroutine, CoroutineResult};
use scivia_host::{Driver, Tag};

use super::device::{Pace, Turn};
use super::{Cluster, Meanwhile, NodeDevice};
use crate::Error;

type Work<T> = Box<dyn FnOnce(&mut Driver, &mut NodeDevice, Tag) -> Result<T, scivia_host::Error>>;

/// Work for one node's driver.
pub(crate) struct Call<T> {
    node: usize,
    work: Work<T>,
}

impl<T: 'static> Call<T> {
    pub fn new(
        node: usize,
        work: impl FnOnce(&mut Driver, &mut NodeDevice, Tag) -> Result<T, scivia_host::Error> + 'static,
    ) -> Self {
        Self { node, work: Box::new(work) }
    }

    pub fn map<U: 'static>(self, wrap: fn(T) -> U) -> Call<U> {
        Call::new(self.node, move |driver, device, tag| (self.work)(driver, device, tag).map(wrap))
    }
}

impl Cluster {
    pub(crate) fn alone<T>(&mut self, Call { node, work }: Call<T>) -> Result<T, Error> {
        self.call(node, &mut |_| Ok(()), work)
    }

    /// Each node makes its own calls in order, up to the first that fails. Gives what succeeded,
    /// with each call's label, and the first error.
    pub(crate) fn together<L: 'static, T: 'static>(
        &mut self,
        calls: impl IntoIterator<Item = (L, Call<T>)>,
        meanwhile: Meanwhile,
    ) -> (Vec<(L, T)>, Result<(), Error>) {
        let mut by_node = BTreeMap::<_, Vec<_>>::new();
        for (label, Call { node, work }) in calls {
            by_node.entry(node).or_default().push((label, work));
        }
        let mut cpus = Vec::from_iter(by_node.into_iter().map(|(node, calls)| {
            Coroutine::new(move |yielder, turn: Turn| {
                let mut device = NodeDevice::new(turn, Pace::Yields(yielder), node);
                let mut done = Vec::new();
                let ending = calls.into_iter().try_for_each(|(label, work)| {
                    device.call(work).map(|value| done.push((label, value)))
                });
                (done, ending)
            })
        }));
        let (mut done, mut failure, mut stopped) = (Vec::new(), None, None);
        while !cpus.is_empty() {
            cpus.retain_mut(|cpu| {
                // SAFETY: `resume` returns when the CPU waits or finishes.
                let turn = unsafe { Turn::new(self, stopped.is_some()) };
                let CoroutineResult::Return((values, ending)) = cpu.resume(turn) else {
                    return true;
                };
                done.extend(values);
                failure = failure.take().or(ending.err());
                false
            });
            if !cpus.is_empty() {
                stopped = self.tick().and_then(|()| meanwhile(self)).err();
            }
        }
        (done, stopped.or(failure).map_or(Ok(()), Err))
    }
}
