//! CPUs on the nodes' `s_axi`, which run `async` programs side by side.

use std::cell::RefCell;
use std::future::poll_fn;
use std::pin::Pin;
use std::task::{Context, Poll, Waker};

use scivia_sim::axi::{Burst, BurstKind, Reply, Response, Ticket, WriteBeat};
use scivia_sim::{Cluster, Error};

pub type Program<'a> = Pin<Box<dyn Future<Output = ()> + 'a>>;

/// Each access is 8 bytes, and ends before the next starts.
#[derive(Clone, Copy)]
pub struct Cpu<'a> {
    pub cluster: &'a RefCell<Cluster>,
    pub node: usize,
}

impl Cpu<'_> {
    pub async fn load(self, address: u64) -> u64 {
        self.read(burst(address, false)).await.value()
    }

    pub async fn store(self, address: u64, value: u64) {
        self.write(burst(address, false), value).await;
    }

    pub async fn load_exclusive(self, address: u64) -> u64 {
        self.read(burst(address, true)).await.value()
    }

    /// Says whether it stored.
    pub async fn store_exclusive(self, address: u64, value: u64) -> bool {
        self.write(burst(address, true), value).await.response == Response::ExOkay
    }

    async fn read(self, burst: Burst) -> Reply {
        let ticket = self.cluster.borrow_mut().manager(self.node).read_burst(burst);
        self.reply(ticket).await
    }

    async fn write(self, burst: Burst, data: u64) -> Reply {
        let beats = [WriteBeat { data, strobes: 0xff }];
        let ticket = self.cluster.borrow_mut().manager(self.node).write_burst(burst, &beats);
        self.reply(ticket).await
    }

    async fn reply(self, ticket: Ticket) -> Reply {
        let look = || self.cluster.borrow_mut().manager(self.node).reply(ticket);
        let reply = poll_fn(|_| look().map_or(Poll::Pending, Poll::Ready)).await;
        assert!(reply.response.is_ok(), "node {} got {}", self.node, reply.response);
        reply
    }
}

fn burst(address: u64, is_exclusive: bool) -> Burst {
    let mut burst = Burst::new(BurstKind::Incr, address, 8, 1);
    burst.is_exclusive = is_exclusive;
    burst
}

/// Runs the cluster until all the programs have ended.
pub fn run(cluster: &RefCell<Cluster>, mut programs: Vec<Program>) -> Result<(), Error> {
    let mut context = Context::from_waker(Waker::noop());
    while !programs.is_empty() {
        programs.retain_mut(|program| program.as_mut().poll(&mut context).is_pending());
        cluster.borrow_mut().tick()?;
    }
    Ok(())
}
