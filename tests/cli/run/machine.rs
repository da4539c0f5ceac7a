//! The machine behind `scivia run`, with the test as its processes.

use std::time::Duration;

use scivia_gen::Design;
use scivia_host::agent::{Call, MemoryAttributes, NicId, Port, Refusal, Region, Reply};
use scivia_sim::run::{Machine, Outcome, Process};
use scivia_sim::{Cluster, Event, Rtl, Setup};

use super::ROOT;

fn machine() -> Machine {
    let design = Design::load(format!("{ROOT}/examples/ring.yaml"), &[]).unwrap();
    let cluster = Cluster::new(&design, &Rtl::generate(&design).unwrap(), Setup::new(&design));
    Machine::new(cluster.unwrap()).unwrap()
}

/// Makes a call, and takes what its reply of that kind holds.
macro_rules! ask {
    ($machine:expr, $process:expr, $call:expr, $kind:ident) => {
        match $machine.ask($process, $call).unwrap() {
            Ok(Reply::$kind(value)) => value,
            other => panic!("{other:?}"),
        }
    };
}

fn open(machine: &mut Machine, node: usize) -> (Process, NicId) {
    let process = machine.spawn(node);
    (process, ask!(machine, process, Call::OpenNic { port: Port::Nic }, Nic).nic)
}

fn register_page(machine: &mut Machine, (process, nic): (Process, NicId)) -> Region {
    let tag = ask!(machine, process, Call::CreateTag { nic }, Tag);
    let attributes = MemoryAttributes::new(tag).with_rdma_write(true).with_rdma_read(true);
    let address = machine.allocate(process, 4096);
    ask!(machine, process, Call::Register { nic, address, length: 4096, attributes }, Registered)
}

#[test]
fn only_the_importer_reaches_a_window_and_a_frame_goes_with_its_process() {
    let mut machine = machine();
    let [owner, (importer, nic), (stranger, _)] = [0, 1, 1].map(|node| open(&mut machine, node));
    let region = register_page(&mut machine, owner);
    let (owner, address) = (owner.0, region.address);
    ask!(machine, owner, Call::Export { region, address, length: 4096, number: 1 }, Exported);
    let import = Call::Import { nic, node: 0, number: 1, timeout: None };
    let window = ask!(machine, importer, import, Imported).window;

    machine.write(owner, address, b"abcd");
    let tickets = [
        machine.store(importer, &window, 1, b"I"),
        machine.store(stranger, &window, 2, b"S"),
        machine.store(importer, &window, 4095, b"II"),
        machine.load(importer, &window, 0, 4),
    ];
    let expected =
        [Outcome::Stored, Outcome::Unmapped, Outcome::Unmapped, Outcome::Loaded(b"aIcd".into())];
    assert_eq!(tickets.map(|ticket| machine.wait(ticket).unwrap()), expected);

    let frame = machine.physical(owner, address).unwrap();
    machine.unmap(owner, address..address + 4096);
    assert!(machine.cluster().host(0).memory.contains(frame));
    machine.exit(owner);
    machine.run(10_000).unwrap();
    assert!(!machine.cluster().host(0).memory.contains(frame));
}

#[test]
fn an_agent_that_waits_for_its_card_holds_up_no_other_node() {
    let mut machine = machine();
    let [stuck, (free, nic)] = [2, 0].map(|node| open(&mut machine, node));
    let region = register_page(&mut machine, stuck);
    machine.cluster().inject(Event::Stall(2)).unwrap();
    let ticket = machine.call(stuck.0, Call::Deregister { region });
    assert_eq!(machine.ask(free, Call::Probe { nic, node: 1 }).unwrap(), Ok(Reply::Done));
    assert_eq!(machine.take(ticket), None);
    machine.cluster().inject(Event::Resume(2)).unwrap();
    assert_eq!(machine.wait(ticket).unwrap(), Outcome::Answer(Ok(Reply::Done)));
}

#[test]
fn a_stall_that_fails_the_card_keeps_memory_registered_until_the_card_is_back() {
    let mut machine = machine();
    let [owner @ (process, nic), (importer, far_nic)] = [2, 0].map(|node| open(&mut machine, node));
    let region @ Region { address, .. } = register_page(&mut machine, owner);
    ask!(machine, process, Call::Export { region, address, length: 8, number: 1 }, Exported);
    let import = Call::Import { nic: far_nic, node: 2, number: 1, timeout: None };
    let window = ask!(machine, importer, import, Imported).window;

    machine.cluster().inject(Event::Stall(2)).unwrap();
    let refused = machine.ask(process, Call::CloseNic { nic }).unwrap();
    assert!(matches!(refused, Err(Refusal::Resource(_))), "{refused:?}");
    machine.store(importer, &window, 0, b"early");
    machine.cluster().inject(Event::Resume(2)).unwrap();
    assert_eq!(machine.ask(process, Call::CloseNic { nic }).unwrap(), Ok(Reply::Done));

    machine.write(process, address, b"freed");
    machine.store(importer, &window, 0, b"later");
    machine.run(5_000).unwrap();
    assert_eq!(machine.read(process, address, 5), b"freed");
    let (heir, nic) = open(&mut machine, 2);
    assert_eq!(machine.ask(heir, Call::Probe { nic, node: 0 }).unwrap(), Ok(Reply::Done));
}

#[test]
fn an_old_window_does_not_reach_the_import_that_has_its_pages() {
    let mut machine = machine();
    let [owner, (importer, nic)] = [0, 1].map(|node| open(&mut machine, node));
    let region @ Region { address, .. } = register_page(&mut machine, owner);
    ask!(machine, owner.0, Call::Export { region, address, length: 8, number: 1 }, Exported);
    let import = Call::Import { nic, node: 0, number: 1, timeout: None };
    let old = ask!(machine, importer, import.clone(), Imported).window;
    machine.cluster().inject(Event::Reset(1)).unwrap();
    let patience = machine.cluster().patience();
    machine.run(patience).unwrap();
    let new = ask!(machine, importer, import, Imported).window;
    assert_eq!(new.offset, old.offset);
    let stores = [old, new].map(|window| machine.store(importer, &window, 0, b"x"));
    let outcomes = stores.map(|ticket| machine.wait(ticket).unwrap());
    assert_eq!(outcomes, [Outcome::Unmapped, Outcome::Stored]);
}

#[test]
fn a_timeout_comes_in_its_cycle_and_an_endless_wait_is_a_hang() {
    let mut machine = machine();
    let (process, nic) = open(&mut machine, 0);
    let listen = |timeout| Call::ConnectWait { nic, discriminator: vec![], timeout };
    let start = machine.cycle();
    let answer = machine.ask(process, listen(Some(Duration::from_secs(1)))).unwrap();
    assert_eq!((answer, machine.cycle() - start), (Err(Refusal::Timeout), 125_000_002));
    assert!(matches!(machine.ask(process, listen(None)), Err(scivia_sim::Error::Hang { .. })));
}
