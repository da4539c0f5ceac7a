//! Communicators.

use super::attributes;
use super::objects::is_predefined;
use super::prelude::*;
use crate::collective::{Bridge, Collective};
use crate::communicator::{Group, Lane, Likeness, Team};
use crate::request::check_tag;

fn remote(comm: &Comm) -> Result<&Team> {
    comm.remote.as_ref().ok_or_else(|| Class::COMM.because("it is no intercommunicator"))
}

export!(
    fn Comm_size(mpi: &Library, comm: Rc<Comm>, size: Out<c_int>) -> Result {
        size.set(comm.size() as c_int)
    }

    fn Comm_rank(mpi: &Library, comm: Rc<Comm>, rank: Out<c_int>) -> Result {
        rank.set(comm.rank as c_int)
    }

    fn Comm_group(mpi: &Library, comm: Rc<Comm>, group: Out<Handle>) -> Result {
        group.set(mpi.groups.add(comm.local.group.clone()))
    }

    fn Comm_compare(mpi: &Library, a: Rc<Comm>, b: Rc<Comm>, result: Out<c_int>) -> Result {
        result.set(if a.handle == b.handle { Likeness::Identical } else { a.compare(&b) } as c_int)
    }

    fn Comm_dup(mpi: &Library, comm: Rc<Comm>, new: Out<Handle>) -> Result {
        let handle = mpi.adopt(Some(Collective::run(&comm, Collective::duplicate)?), &comm);
        let twin = mpi.comms.get(handle)?;
        let copied = attributes::copy_all(&comm, &twin);
        if copied.is_err() {
            // The first error is the one to tell.
            let _ = attributes::delete_all(&twin);
        }
        new.set(if copied.is_ok() { handle } else { mpi.comms.free(handle)? }).and(copied)
    }

    fn Comm_create(mpi: &Library, comm: Intra, group: Rc<Group>, new: Out<Handle>) -> Result {
        new.set(mpi.adopt(Collective::run(&comm, |all| all.create(&group))?, &comm))
    }

    fn Comm_split(
        mpi: &Library,
        comm: Intra,
        colour: c_int,
        key: c_int,
        new: Out<Handle>,
    ) -> Result {
        Class::ARG
            .unless(colour >= 0 || colour == UNDEFINED, || format!("the colour is {colour}"))?;
        let colour = (colour != UNDEFINED).then_some(colour);
        new.set(mpi.adopt(Collective::run(&comm, |all| all.split(colour, key))?, &comm))
    }

    fn Comm_free(mpi: &Library, handle: Out<Handle>) -> Result {
        let comm = mpi.comms.get(handle.get())?;
        mpi.blame(&comm);
        if !is_predefined(comm.handle) {
            attributes::delete_all(&comm)?;
        }
        handle.set(mpi.comms.free(comm.handle)?)
    }

    fn Comm_test_inter(mpi: &Library, comm: Rc<Comm>, flag: Out<c_int>) -> Result {
        flag.set(comm.remote.is_some().into())
    }

    fn Comm_remote_size(mpi: &Library, comm: Rc<Comm>, size: Out<c_int>) -> Result {
        size.set(remote(&comm)?.group.size() as c_int)
    }

    fn Comm_remote_group(mpi: &Library, comm: Rc<Comm>, group: Out<Handle>) -> Result {
        group.set(mpi.groups.add(remote(&comm)?.group.clone()))
    }

    fn Intercomm_create(
        mpi: &Library,
        comm: Intra,
        leader: c_int,
        over: Handle,
        their_leader: c_int,
        tag: c_int,
        new: Out<Handle>,
    ) -> Result {
        let leader = comm.local.group.check_rank(leader)?;
        let bridge = (comm.rank == leader).then(|| {
            let over = mpi.comms.get(over)?;
            let rank = over.partners().group.check_rank(their_leader)?;
            Ok(Bridge::new(&over, rank, Lane::Program, check_tag(tag)?))
        });
        let bridge = bridge.transpose()?;
        new.set(mpi.adopt(Some(Collective::run(&comm, |all| all.join(leader, bridge))?), &comm))
    }

    fn Intercomm_merge(mpi: &Library, comm: Rc<Comm>, is_high: bool, new: Out<Handle>) -> Result {
        remote(&comm)?;
        new.set(mpi.adopt(Some(Collective::run(&comm, |all| all.merge(is_high))?), &comm))
    }
);
