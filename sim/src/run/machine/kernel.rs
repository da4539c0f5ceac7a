//! Runs one node's agent on a stack of its own, so that it can wait for a register while the rest
//! of the machine goes on. It is entered for one thing at a time, as if under a lock.

use std::cell::RefCell;
use std::rc::Rc;

use corosensei::{Coroutine, CoroutineResult};
use scivia_host::Device;
use scivia_host::agent::{Agent, Answered, Call, Mapping, Port, ProcessId};

use super::bus::Bus;
use super::world::World;
use super::{Outcome, Ticket};
use crate::Error;

/// What a process needs of its agent. Stores and loads are the loopback device's, at an
/// offset in their BAR.
pub(super) enum Errand {
    Call(Ticket, Call),
    Store { ticket: Ticket, mapping: Mapping, offset: u64, bytes: Vec<u8> },
    Load { ticket: Ticket, mapping: Mapping, offset: u64, length: usize },
    Exit,
}

pub(super) struct Kernel {
    node: usize,
    /// It ends only if the agent cannot open the card.
    stack: Coroutine<(), (), scivia_host::Error>,
    /// Borrowed during a turn.
    agent: Rc<RefCell<Option<Agent>>>,
}

impl Kernel {
    pub fn boot(world: &Rc<RefCell<World>>, node: usize) -> Self {
        let agent = Rc::new(RefCell::new(None));
        let (world, shared) = (Rc::clone(world), Rc::clone(&agent));
        let stack = Coroutine::new(move |yielder, ()| {
            let bus = &mut Bus { world: &world, node, caller: None, yielder };
            while shared.borrow().is_none() {
                bus.adopt_card();
                match Agent::open(bus) {
                    Err(cause) if !bus.has_lost_card() => return cause,
                    opened => *shared.borrow_mut() = opened.ok(),
                }
            }
            // An event may have come before the agent could hear of it.
            for agent in shared.borrow_mut().iter_mut() {
                agent.interrupt(bus);
                publish(agent, bus);
            }
            loop {
                bus.pause();
                shared.borrow_mut().iter_mut().for_each(|agent| serve(agent, bus));
            }
        });
        Self { node, stack, agent }
    }

    pub fn is_up(&self) -> bool {
        self.agent.try_borrow().is_ok_and(|agent| agent.is_some())
    }

    /// Runs the agent until it has nothing to do, or must wait.
    pub fn step(&mut self) -> Result<(), Error> {
        if self.stack.done() {
            return Err(Error::Down(self.node));
        }
        match self.stack.resume(()) {
            CoroutineResult::Yield(()) => Ok(()),
            CoroutineResult::Return(cause) => Err(Error::Driver { node: self.node, cause }),
        }
    }

    pub fn is_in_turn(&self) -> bool {
        self.agent.try_borrow().is_err()
    }

    pub fn waiting(&self, process: ProcessId) -> Vec<String> {
        match self.agent.try_borrow() {
            Ok(agent) => agent.iter().flat_map(|agent| agent.waiting(process)).collect(),
            Err(_) => vec!["its agent, which waits for the card".into()],
        }
    }
}

/// Takes each kind of turn once, so that none starves another.
fn serve(agent: &mut Agent, bus: &mut Bus) {
    if bus.has_lost_card() {
        let mut world = bus.world.borrow_mut();
        let stale = world.nodes[bus.node].mappings.values_mut();
        stale.for_each(|mappings| mappings.retain(|mapping| mapping.port != Port::Nic));
        drop(world);
        bus.adopt_card();
        // If this fails, the agent refuses the card's calls, and says why.
        let _ = agent.restart(bus);
        publish(agent, bus);
    }
    if bus.take_interrupt() {
        agent.interrupt(bus);
        publish(agent, bus);
    }
    let is_due =
        |world: &World| world.nodes[bus.node].timer.is_some_and(|due| due <= world.cluster.age());
    if is_due(&bus.world.borrow()) {
        agent.tick(bus);
        publish(agent, bus);
    }
    let errand = bus.world.borrow_mut().nodes[bus.node].errands.pop_front();
    if let Some((process, errand)) = errand {
        bus.caller = Some(process);
        let outcome = run(agent, bus, process, errand);
        bus.caller = None;
        bus.world.borrow_mut().outcomes.extend(outcome);
        publish(agent, bus);
    }
}

/// An access is checked again, since it may have waited behind the call that unmapped it.
fn run(
    agent: &mut Agent,
    bus: &mut Bus,
    process: ProcessId,
    errand: Errand,
) -> Option<(Ticket, Outcome)> {
    match errand {
        Errand::Call(ticket, call) => agent.call(bus, process, ticket.0, call),
        Errand::Exit => agent.exit(bus, process),
        Errand::Store { ticket, mapping, offset, bytes } if agent.is_mapped(process, &mapping) => {
            agent.loopback_store(bus, mapping.bar, offset, &bytes);
            return Some((ticket, Outcome::Stored));
        }
        Errand::Load { ticket, mapping, offset, length } if agent.is_mapped(process, &mapping) => {
            let mut bytes = vec![0; length];
            agent.loopback_load(bus, mapping.bar, offset, &mut bytes);
            return Some((ticket, Outcome::Loaded(bytes)));
        }
        Errand::Store { ticket, .. } | Errand::Load { ticket, .. } => {
            return Some((ticket, Outcome::Unmapped));
        }
    }
    None
}

/// Tells the machine what a turn has changed. Only an answer gives a process a new mapping.
fn publish(agent: &mut Agent, bus: &Bus) {
    let world = &mut *bus.world.borrow_mut();
    let timer = agent.next_timer().map(|time| world.cycles(time));
    let node = &mut world.nodes[bus.node];
    for Answered { process, ticket, answer, .. } in agent.take_answers() {
        if node.memory.has_process(process) {
            node.mappings.entry(process).or_default();
            world.outcomes.insert(Ticket(ticket), Outcome::Answer(answer));
        }
    }
    node.mappings.iter_mut().for_each(|(&process, mappings)| *mappings = agent.mappings(process));
    (node.timer, node.restarts) = (timer, agent.restarts());
}
