//! The Rust API and its examples. Each test has `scivia run` start this same binary, to run that
//! one test's body as the cluster's processes.

#[path = "../../../examples/rust/src/bin/counter.rs"]
mod counter;
#[path = "../../../examples/rust/src/bin/mailbox.rs"]
mod mailbox;
#[path = "../../../examples/rust/src/bin/pingpong.rs"]
mod pingpong;
#[path = "../../../examples/rust/src/bin/rdma.rs"]
mod rdma;

use std::{env, thread, time::Duration};

use scivia_examples::{Result, open_nic};
use scivia_vipl::{
    Access, Address, Error, ErrorCode, Failure, Fault, Lock, MailboxOptions, Nic, Resource, Side,
    Vi, ViOptions, ViState, Work, retry,
};

use super::{CARD, LOOPBACK, Setting, run};
use crate::workspace::Workspace;

const ALONE: &[Setting] = &[("scivia0", 2, 1), ("loopback", 2, 1)];

#[track_caller]
fn on_cluster(test: &str, settings: &[Setting], body: fn() -> Result) {
    if env::var_os("SCIVIA_RANK").is_some() {
        return body().unwrap();
    }
    let (program, test) = (env::current_exe().unwrap(), format!("vipl::rust::{test}"));
    for &setting in settings {
        let output =
            run(&Workspace::new(), setting, &[program.to_str().unwrap(), "--exact", &test]);
        assert_eq!(output.matches(" 1 passed").count(), setting.2, "{output}");
    }
}

/// Two VIs of this process, under tags of their own, connected to each other.
fn pair(nic: &Nic, options: ViOptions) -> Result<(Vi, Vi)> {
    let near = nic.create_tag()?.create_vi(options.clone())?;
    let far = nic.create_tag()?.create_vi(options)?;
    let address = Address { node: nic.info().node, discriminator: b"far".into() };
    thread::scope(|scope| {
        let server = scope.spawn(|| nic.listen(b"far", None)?.accept(&far));
        retry(|| near.connect(&address, None)).and(server.join().unwrap())
    })?;
    Ok((near, far))
}

#[test]
fn pingpong_example() {
    on_cluster("pingpong_example", &[CARD, LOOPBACK], pingpong::main);
}

#[test]
fn rdma_example() {
    on_cluster("rdma_example", &[CARD, LOOPBACK], rdma::main);
}

#[test]
fn counter_example() {
    on_cluster("counter_example", &[("scivia0", 2, 3), ("loopback", 2, 1)], counter::main);
}

#[test]
fn mailbox_example() {
    on_cluster("mailbox_example", &[("scivia0", 2, 4)], mailbox::main);
}

#[test]
fn buffers_go_with_their_work_and_come_back() {
    on_cluster("buffers_go_with_their_work_and_come_back", ALONE, || {
        let (nic, mut options) = (open_nic()?, ViOptions::default());
        let cq = nic.create_completion_queue(4)?;
        (options.depth, options.buffers, options.receive_cq) = (1, 2, Some(cq.clone()));
        let (near, far) = pair(&nic, options)?;
        let [mut head, mut tail] = near.tag().buffers(2, 8)?.try_into().unwrap();
        head.set(b"gath");
        tail.set(b"ered");

        let refused = far.post_receive(head).unwrap_err();
        assert_eq!(refused.error, Error::InvalidTag);
        far.post_receive(Work::from(far.tag().buffer(3)?).and(far.tag().buffer(9)?))?;
        assert!(matches!(
            far.post_receive(far.tag().buffer(1)?).unwrap_err().error,
            Error::Resource(_)
        ));
        near.post_send(refused.work.and(tail).immediate(7))?;

        let entry = cq.wait(None)?;
        assert_eq!((entry.vi, entry.side, cq.poll()?), (far.id(), Side::Receive, None));
        let done = far.poll(Side::Receive)?.unwrap();
        assert_eq!((done.failure, done.length, done.immediate), (None, 8, Some(7)));
        assert_eq!((&*done.buffer, &*done.more[0]), (&b"gat"[..], &b"hered"[..]));

        // RDMA is held to the length that the peer gave, and to its rights.
        let (data, memory) = (near.wait_send(None)?.success()?, far.tag().share(12, Access::Read)?);
        memory.write(3, b"unaligned");
        let refused = near.post_send(Work::read(data, memory.remote().at(9))).unwrap_err();
        near.post_send(Work::read(refused.work.buffer, memory.remote().at(6)))?;
        let data = near.wait_send(None)?.success()?;
        assert_eq!(&*data, b"lign");
        near.post_send(Work::write(data, memory.remote()))?;
        assert_eq!(near.wait_send(None)?.failure, Some(Failure::RemoteProtection));
        Ok(())
    });
}

#[test]
fn dropping_disconnects_and_revokes() {
    on_cluster("dropping_disconnects_and_revokes", ALONE, || {
        let nic = open_nic()?;
        let (near, far) = pair(&nic, ViOptions::default())?;
        near.post_receive(near.tag().buffer(8)?)?;
        far.post_receive(far.tag().buffer(8)?)?;
        drop(far);
        assert_eq!(near.wait_receive(None)?.failure, Some(Failure::Flushed));
        assert_eq!(near.state()?, ViState::Error);
        let errors = nic.take_errors()?.into_iter().map(|error| (error.code, error.resource));
        assert!(errors.eq([(ErrorCode::ConnectionLost, Resource::Vi(near.id()))]));

        let memory = near.tag().share(16, Access::ReadWrite)?;
        let export = memory.export(5)?;
        let window = nic.import(nic.info().node, 5, None)?;
        window.store(12, &[1])?;
        assert_eq!(window.lock(12, Lock::LittleAdd, 1_u32, 0), Ok(1));
        assert_eq!(window.store(15, &[0; 2]), Err(Fault::Unmapped));
        drop(export);
        window.store(12, &[9])?;
        assert!(window.barrier().is_err());
        let mut byte = [0];
        memory.read(12, &mut byte);
        assert_eq!(byte, [2]);
        Ok(())
    });
}

#[test]
fn peers_connect_and_a_window_says_what_it_allows() {
    on_cluster("peers_connect_and_a_window_says_what_it_allows", ALONE, || {
        let nic = open_nic()?;
        let (tag, node) = (nic.create_tag()?, nic.info().node);
        let (near, far) =
            (tag.create_vi(ViOptions::default())?, tag.create_vi(ViOptions::default())?);
        let at = |name: &str| Address { node, discriminator: name.into() };
        thread::scope(|scope| {
            let peer = scope.spawn(|| far.connect_peer(b"far", &at("near"), None));
            near.connect_peer(b"near", &at("far"), None).and(peer.join().unwrap())
        })?;
        assert_eq!([near.state()?, far.state()?], [ViState::Connected; 2]);

        for (name, access) in [(1, Access::Read), (2, Access::ReadWrite)] {
            let memory = tag.share(8, access)?;
            let _export = memory.export(name)?;
            assert_eq!(nic.import(node, name, None)?.is_writable(), access == Access::ReadWrite);
        }
        Ok(())
    });
}

#[test]
fn a_mailbox_admits_only_its_senders() {
    on_cluster("a_mailbox_admits_only_its_senders", &ALONE[..1], || {
        let nic = open_nic()?;
        let (tag, node) = (nic.create_tag()?, nic.info().node);
        for admitted in [node, 1 - node] {
            let mailbox = tag.open_mailbox(MailboxOptions::new(7).with_senders(&[admitted]))?;
            mailbox.send(mailbox.address(), b"to itself", None)?;
            assert_eq!(mailbox.flush(None)?.is_ok(), admitted == node);
        }
        Ok(())
    });
}

#[test]
fn dropped_vis_and_queues_make_room() {
    on_cluster("dropped_vis_and_queues_make_room", &ALONE[..1], || {
        let (nic, mut options) = (open_nic()?, ViOptions::default());
        let tag = nic.create_tag()?;
        options.depth = 1;
        for _ in 0..=nic.info().limits.vis {
            options.send_cq = Some(nic.create_completion_queue(1)?);
            tag.create_vi(options.clone())?.post_receive(tag.buffer(1)?)?;
        }
        Ok(())
    });
}

#[test]
fn timeout_counts_simulated_time() {
    on_cluster("timeout_counts_simulated_time", ALONE, || {
        let nic = open_nic()?;
        let vi = nic.create_tag()?.create_vi(ViOptions::default())?;
        for timeout in [Duration::from_micros(50), Duration::from_millis(1)] {
            let start = nic.now();
            assert_eq!(vi.wait_receive(Some(timeout)).unwrap_err(), Error::Timeout);
            let late = (nic.now() - start).checked_sub(timeout);
            assert!(late.is_some_and(|late| late < Duration::from_micros(5)), "{late:?}");
        }
        Ok(())
    });
}
