//! Waiting for requests, testing, cancelling and freeing them.

use super::objects::Pending;
use super::prelude::*;
use super::status::Statuses;
use crate::request::Status;

/// The active ones of an array of requests, each with its index.
struct Batch<'a> {
    mpi: &'a Library,
    handles: Array<Handle>,
    active: Vec<(usize, Rc<Pending>)>,
    may_wait: bool,
}

fn is_done(pending: &Pending) -> bool {
    pending.request.result().is_some()
}

impl<'a> Batch<'a> {
    fn new(mpi: &'a Library, count: usize, handles: Array<Handle>, may_wait: bool) -> Result<Self> {
        let mut active = Vec::new();
        for (index, handle) in handles.read(count)?.into_iter().enumerate() {
            if handle != mpi.requests.null {
                active.extend(
                    Some((index, mpi.requests.get(handle)?)).filter(|it| it.1.request.is_active()),
                );
            }
        }
        Ok(Self { mpi, handles, active, may_wait })
    }

    fn seek(&self, mut is_over: impl FnMut() -> bool) -> bool {
        self.mpi.process.device.borrow_mut().seek(self.may_wait, |_| is_over())
    }

    fn done(&self) -> impl Iterator<Item = &(usize, Rc<Pending>)> {
        self.active.iter().filter(|(_, pending)| is_done(pending))
    }

    fn retire(&self, index: usize, pending: &Pending) -> (Status, Result) {
        let (status, result) = pending.request.finish();
        if result.is_err() {
            self.mpi.blame(&pending.comm);
        }
        let free = |handle: Out<Handle>| handle.set(self.mpi.requests.free(handle.get())?);
        let freed =
            if pending.is_persistent { Ok(()) } else { self.handles.at(index).and_then(free) };
        (status, result.and(freed))
    }

    /// Sets `flag`, and gives the index of the one that it ends.
    fn any(
        &self,
        flag: impl FnOnce(bool) -> Result,
        index: impl FnOnce(c_int) -> Result,
        status: Statuses,
    ) -> Result {
        let is_over = self.active.is_empty() || self.seek(|| self.done().next().is_some());
        flag(is_over)?;
        let first = self.done().next();
        index(first.map_or(UNDEFINED, |(index, _)| *index as c_int))?;
        match first {
            Some((index, pending)) => return status.conclude(self.retire(*index, pending)),
            None if is_over => status.report(0, Status::EMPTY, Some(0)),
            None => {}
        }
        Ok(())
    }

    fn all(&self, count: usize, flag: impl FnOnce(bool) -> Result, statuses: Statuses) -> Result {
        let mut unfinished = self.active.iter().peekable();
        let is_over = self.seek(|| {
            while unfinished.next_if(|(_, pending)| is_done(pending)).is_some() {}
            unfinished.peek().is_none()
        });
        flag(is_over)?;
        let mut results = vec![(Status::EMPTY, Ok(())); if is_over { count } else { 0 }];
        for (index, pending) in self.active.iter().filter(|_| is_over) {
            results[*index] = self.retire(*index, pending);
        }
        report_all(&results, statuses)
    }

    fn some(&self, count: Out<c_int>, indices: Array<c_int>, statuses: Statuses) -> Result {
        if self.active.is_empty() {
            return count.set(UNDEFINED);
        }
        // All that has come is taken first, so that no request starves behind an earlier one.
        self.mpi.process.device.borrow_mut().catch_up(|_| false);
        self.seek(|| self.done().next().is_some());
        let done = Vec::from_iter(self.done());
        indices.write(done.iter().map(|(index, _)| *index as c_int))?;
        count.set(done.len() as c_int)?;
        report_all(
            &Vec::from_iter(done.iter().map(|(index, pending)| self.retire(*index, pending))),
            statuses,
        )
    }
}

fn report_all(results: &[(Status, Result)], statuses: Statuses) -> Result {
    for (index, (status, result)) in results.iter().enumerate() {
        statuses.report(
            index,
            *status,
            Some(result.as_ref().err().map_or(0, |error| error.class.0)),
        );
    }
    let first = results.iter().find_map(|(_, result)| result.as_ref().err());
    first.map_or(Ok(()), |error| Err(Class::IN_STATUS.because(&error.why)))
}

fn ignore<T>(_: T) -> Result {
    Ok(())
}

export!(
    fn Wait(mpi: &Library, request: Array<Handle>, status: Statuses) -> Result {
        Batch::new(mpi, 1, request, true)?.any(ignore, ignore, status)
    }

    fn Test(mpi: &Library, request: Array<Handle>, flag: Out<c_int>, status: Statuses) -> Result {
        Batch::new(mpi, 1, request, false)?.any(|is| flag.set(is.into()), ignore, status)
    }

    fn Waitany(
        mpi: &Library,
        count: Count,
        requests: Array<Handle>,
        index: Out<c_int>,
        status: Statuses,
    ) -> Result {
        Batch::new(mpi, count.0, requests, true)?.any(ignore, |at| index.set(at), status)
    }

    fn Testany(
        mpi: &Library,
        count: Count,
        requests: Array<Handle>,
        index: Out<c_int>,
        flag: Out<c_int>,
        status: Statuses,
    ) -> Result {
        let batch = Batch::new(mpi, count.0, requests, false)?;
        batch.any(|is| flag.set(is.into()), |at| index.set(at), status)
    }

    fn Waitall(mpi: &Library, count: Count, requests: Array<Handle>, statuses: Statuses) -> Result {
        Batch::new(mpi, count.0, requests, true)?.all(count.0, ignore, statuses)
    }

    fn Testall(
        mpi: &Library,
        count: Count,
        requests: Array<Handle>,
        flag: Out<c_int>,
        statuses: Statuses,
    ) -> Result {
        Batch::new(mpi, count.0, requests, false)?.all(count.0, |is| flag.set(is.into()), statuses)
    }

    fn Waitsome(
        mpi: &Library,
        count: Count,
        requests: Array<Handle>,
        done: Out<c_int>,
        indices: Array<c_int>,
        statuses: Statuses,
    ) -> Result {
        Batch::new(mpi, count.0, requests, true)?.some(done, indices, statuses)
    }

    fn Testsome(
        mpi: &Library,
        count: Count,
        requests: Array<Handle>,
        done: Out<c_int>,
        indices: Array<c_int>,
        statuses: Statuses,
    ) -> Result {
        Batch::new(mpi, count.0, requests, false)?.some(done, indices, statuses)
    }

    fn Cancel(mpi: &Library, request: Out<Handle>) -> Result {
        let pending = mpi.requests.get(request.get())?;
        mpi.blame(&pending.comm);
        pending.request.cancel()
    }

    fn Request_free(mpi: &Library, request: Out<Handle>) -> Result {
        request.set(mpi.requests.free(request.get())?)
    }
);
