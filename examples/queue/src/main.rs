//! Three nodes put numbers into one queue under a lock, and a fourth takes them out.
//! Run `cargo run -p queue`.

mod cpu;

use std::cell::RefCell;

use scivia_gen::Design;
use scivia_sim::{Cluster, Event, Rtl, Setup};

use cpu::{Cpu, Program};

/// The queue lies in node 0's memory. Each of these has a line to itself, so that a node which
/// waits for one does not take the others away.
const LOCK: u64 = 0x10_0000;
const PUT: u64 = LOCK + 64;
const TAKEN: u64 = PUT + 64;
const CELLS: u64 = TAKEN + 64;
const CAPACITY: u64 = 16;

const EACH: u64 = 20;

/// It waits with plain loads, which hit in its own cache and send nothing.
async fn lock(cpu: Cpu<'_>) {
    loop {
        while cpu.load(LOCK).await != 0 {}
        if cpu.load_exclusive(LOCK).await == 0 && cpu.store_exclusive(LOCK, 1).await {
            return;
        }
    }
}

async fn put(cpu: Cpu<'_>, value: u64) {
    lock(cpu).await;
    let put = cpu.load(PUT).await;
    while put - cpu.load(TAKEN).await == CAPACITY {}
    cpu.store(CELLS + 8 * (put % CAPACITY), value).await;
    cpu.store(PUT, put + 1).await;
    cpu.store(LOCK, 0).await;
}

/// There is one taker, so it needs no lock.
async fn take(cpu: Cpu<'_>) -> u64 {
    let taken = cpu.load(TAKEN).await;
    while cpu.load(PUT).await == taken {}
    let value = cpu.load(CELLS + 8 * (taken % CAPACITY)).await;
    cpu.store(TAKEN, taken + 1).await;
    value
}

async fn produce(cpu: Cpu<'_>) {
    for number in 0..EACH {
        put(cpu, 100 * cpu.node as u64 + number).await;
    }
}

async fn consume(cpu: Cpu<'_>) {
    let mut expected = [100, 200, 300];
    for _ in 0..3 * EACH {
        let value = take(cpu).await;
        let next = &mut expected[value as usize / 100 - 1];
        assert_eq!(value, *next, "each node's numbers come once, and in order");
        *next += 1;
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let design = Design::parse(include_str!("../../coherent.yaml"))?;
    let mut cluster = Cluster::new(&design, &Rtl::generate(&design)?, Setup::new(&design))?;
    cluster.inject(Event::BitErrors(1e-5))?;
    let cluster = RefCell::new(cluster);

    let cpu = |node| Cpu { cluster: &cluster, node };
    let mut programs: Vec<Program> = vec![Box::pin(consume(cpu(0)))];
    programs.extend((1..4).map(|node| Box::pin(produce(cpu(node))) as Program));
    cpu::run(&cluster, programs)?;

    let cluster = cluster.borrow();
    let (cycles, flips) = (cluster.cycle(), cluster.bit_errors());
    println!(
        "{} numbers came in order, in {cycles} cycles and through {flips} bit errors",
        3 * EACH
    );
    Ok(())
}

#[test]
fn every_number_comes_once_and_in_order() {
    main().unwrap();
}
