//! Starting sends and receives, and probing.

use super::objects::Pending;
use super::prelude::*;
use super::status::Statuses;
use crate::request::{Mode, Request, probe};

impl Library {
    fn start(&self, request: &Request) -> Result {
        request.start(&mut self.attached.borrow_mut())
    }

    /// Gives a request a handle. A persistent one starts later.
    fn issue(&self, request: Request, comm: Rc<Comm>, is_persistent: bool) -> Result<Handle> {
        if !is_persistent {
            self.start(&request)?;
        }
        Ok(self.requests.add(Pending { request, comm, is_persistent }))
    }

    fn start_persistent(&self, handle: Handle) -> Result {
        let pending = self.requests.get(handle)?;
        self.blame(&pending.comm);
        self.start(&pending.request)
    }

    fn exchange(&self, send: Request, receive: Request, status: Statuses) -> Result {
        self.start(&receive)?;
        self.start(&send)?;
        let (_, sent) = send.finish();
        status.conclude(receive.finish()).and(sent)
    }
}

macro_rules! sends {
    ($($mode:ident: $blocking:ident, $immediate:ident, $persistent:ident;)*) => {$(
        export!(
            fn $blocking(mpi: &Library, data: Address, count: c_int, datatype: Handle, to: c_int, tag: c_int, comm: Rc<Comm>) -> Result {
                let data = mpi.buffer(data, count, datatype)?;
                let send = Request::to_send(&comm.inner, data, to, tag, Mode::$mode)?;
                mpi.start(&send)?;
                send.finish().1
            }
        );
        sends!($mode, $immediate, false);
        sends!($mode, $persistent, true);
    )*};
    ($mode:ident, $name:ident, $is_persistent:literal) => {
        export!(
            fn $name(mpi: &Library, data: Address, count: c_int, datatype: Handle, to: c_int, tag: c_int, comm: Rc<Comm>, request: Out<Handle>) -> Result {
                let data = mpi.buffer(data, count, datatype)?;
                let send = Request::to_send(&comm.inner, data, to, tag, Mode::$mode)?;
                request.set(mpi.issue(send, comm, $is_persistent)?)
            }
        );
    };
}

sends! {
    Standard: Send, Isend, Send_init;
    Standard: Rsend, Irsend, Rsend_init;
    Synchronous: Ssend, Issend, Ssend_init;
    Buffered: Bsend, Ibsend, Bsend_init;
}

export!(
    fn Recv(
        mpi: &Library,
        into: Address,
        count: c_int,
        datatype: Handle,
        from: c_int,
        tag: c_int,
        comm: Rc<Comm>,
        status: Statuses,
    ) -> Result {
        let receive =
            Request::to_receive(&comm.inner, mpi.buffer(into, count, datatype)?, from, tag)?;
        mpi.start(&receive)?;
        status.conclude(receive.finish())
    }

    fn Irecv(
        mpi: &Library,
        into: Address,
        count: c_int,
        datatype: Handle,
        from: c_int,
        tag: c_int,
        comm: Rc<Comm>,
        request: Out<Handle>,
    ) -> Result {
        let receive =
            Request::to_receive(&comm.inner, mpi.buffer(into, count, datatype)?, from, tag)?;
        request.set(mpi.issue(receive, comm, false)?)
    }

    fn Recv_init(
        mpi: &Library,
        into: Address,
        count: c_int,
        datatype: Handle,
        from: c_int,
        tag: c_int,
        comm: Rc<Comm>,
        request: Out<Handle>,
    ) -> Result {
        let receive =
            Request::to_receive(&comm.inner, mpi.buffer(into, count, datatype)?, from, tag)?;
        request.set(mpi.issue(receive, comm, true)?)
    }

    fn Start(mpi: &Library, request: Out<Handle>) -> Result {
        mpi.start_persistent(request.get())
    }

    fn Startall(mpi: &Library, count: Count, requests: Array<Handle>) -> Result {
        requests.read(count.0)?.into_iter().try_for_each(|handle| mpi.start_persistent(handle))
    }

    fn Sendrecv(
        mpi: &Library,
        data: Address,
        send_count: c_int,
        send_type: Handle,
        to: c_int,
        send_tag: c_int,
        into: Address,
        count: c_int,
        datatype: Handle,
        from: c_int,
        tag: c_int,
        comm: Rc<Comm>,
        status: Statuses,
    ) -> Result {
        let (data, into) =
            (mpi.buffer(data, send_count, send_type)?, mpi.buffer(into, count, datatype)?);
        let send = Request::to_send(&comm.inner, data, to, send_tag, Mode::Standard)?;
        mpi.exchange(send, Request::to_receive(&comm.inner, into, from, tag)?, status)
    }

    fn Sendrecv_replace(
        mpi: &Library,
        data: Address,
        count: c_int,
        datatype: Handle,
        to: c_int,
        send_tag: c_int,
        from: c_int,
        tag: c_int,
        comm: Rc<Comm>,
        status: Statuses,
    ) -> Result {
        let data = mpi.buffer(data, count, datatype)?;
        let send = Request::to_send(&comm.inner, data.packed()?, to, send_tag, Mode::Standard)?;
        mpi.exchange(send, Request::to_receive(&comm.inner, data, from, tag)?, status)
    }

    fn Probe(mpi: &Library, from: c_int, tag: c_int, comm: Rc<Comm>, status: Statuses) -> Result {
        probe(&comm, from, tag, true)?.inspect(|&found| status.report(0, found, None));
        Ok(())
    }

    fn Iprobe(
        mpi: &Library,
        from: c_int,
        tag: c_int,
        comm: Rc<Comm>,
        flag: Out<c_int>,
        status: Statuses,
    ) -> Result {
        let found = probe(&comm, from, tag, false)?;
        flag.set(found.inspect(|&found| status.report(0, found, None)).is_some().into())
    }

    fn Buffer_attach(mpi: &Library, buffer: Address, size: Count) -> Result {
        let attached = &mut mpi.attached.borrow_mut().buffer;
        Class::BUFFER.unless(attached.is_none(), || "a buffer is already attached".into())?;
        Class::BUFFER
            .unless(buffer != 0 || size.0 == 0, || "the buffer is a null pointer".into())?;
        *attached = Some((buffer, size.0));
        Ok(())
    }

    fn Buffer_detach(mpi: &Library, buffer: Out<Address>, size: Out<c_int>) -> Result {
        let mut attached = mpi.attached.borrow_mut();
        mpi.process.device.borrow_mut().wait(|_| attached.is_idle());
        let (address, bytes) = attached.buffer.take().unwrap_or_default();
        buffer.set(address).and(size.set(bytes as c_int))
    }
);
