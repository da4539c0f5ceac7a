//! Carries out a script's steps.

use std::ops::Range;

use super::format::{Contents, LockName, Operation, Step};
use crate::traffic::{FlowId, MAX_OPEN, Readiness, Run, Transfer};
use crate::{Buffer, Cluster, Error, Op};

/// Bytes that an unmet expectation shows.
const BYTES_SHOWN: usize = 16;

pub(super) struct Player<'a, 'p> {
    run: &'a mut Run<'p, ()>,
    cluster: &'a mut Cluster,
    /// Operations that have been posted, and are not over.
    open: Vec<Open<'a>>,
}

struct Open<'a> {
    /// Counted from 1.
    step: usize,
    operation: &'a Operation,
    flow: FlowId,
    number: u64,
}

/// Some bytes of one node's buffer.
struct Place(usize, Range<usize>);

impl Place {
    fn overlaps(&self, Self(node, bytes): &Self) -> bool {
        self.0 == *node && self.1.start < bytes.end && bytes.start < self.1.end
    }
}

impl Operation {
    fn source(&self) -> Place {
        Place(self.kind.holders([self.from, self.to])[0], self.src..self.src + self.size)
    }

    fn destination(&self) -> Place {
        Place(self.kind.holders([self.from, self.to])[1], self.dst..self.dst + self.size)
    }

    /// Whether what it does depends on these bytes.
    fn reads(&self, place: &Place) -> bool {
        self.source().overlaps(place)
            || (self.kind == Op::Atomic && self.destination().overlaps(place))
    }

    /// Whether the bytes of the two depend on their timing. One flow's writes keep their order.
    fn races(&self, other: &Self) -> bool {
        let flow = |op: &Self| (op.from, op.to, op.kind.path(), op.kind.pulls());
        let are_ordered = flow(self) == flow(other) && self.kind != Op::Load;
        self.reads(&other.destination())
            || other.reads(&self.destination())
            || (!are_ordered && self.destination().overlaps(&other.destination()))
    }
}

impl<'a, 'p> Player<'a, 'p> {
    pub fn new(run: &'a mut Run<'p, ()>, cluster: &'a mut Cluster) -> Self {
        Self { run, cluster, open: Vec::new() }
    }

    pub fn play(mut self, steps: &'a [Step]) -> Result<(), Error> {
        for (number, step) in (1..).zip(steps) {
            match step {
                Step::Write(contents) => self.write(contents),
                Step::Expect(contents) => self.expect(number, contents),
                Step::Op(operation) => self.operate(number, operation)?,
                Step::Wait(cycles) => {
                    self.cluster.stay_undisturbed(*cycles);
                    (0..*cycles).try_for_each(|_| self.tick())?;
                }
                Step::Event(event) => self.cluster.inject(event.clone())?,
            }
        }
        while !self.open.is_empty() {
            self.wait_a_cycle()?;
        }
        Ok(())
    }

    fn locate(&self, contents: &Contents) -> (Buffer, Vec<u8>) {
        let bytes = contents.bytes();
        let place = contents.addr..contents.addr + bytes.len();
        (self.run.traffic.buffer(contents.node).slice(place), bytes)
    }

    fn write(&mut self, contents: &Contents) {
        let (buffer, bytes) = self.locate(contents);
        let place = Place(contents.node, contents.addr..contents.addr + bytes.len());
        for open in self.open.iter().filter(|open| open.operation.reads(&place)) {
            self.run.traffic.raced(open.flow, open.number);
        }
        self.cluster.write(buffer, &bytes);
    }

    fn expect(&mut self, step: usize, contents: &Contents) {
        let (buffer, expected) = self.locate(contents);
        let found = self.cluster.read(buffer);
        let Some(first) = found.iter().zip(&expected).position(|(a, b)| a != b) else { return };
        let [found, expected] = [found, expected].map(|bytes| {
            let shown = bytes[first..].iter().take(BYTES_SHOWN);
            shown.map(|byte| format!("{byte:02x}")).collect::<String>()
        });
        let (node, address) = (contents.node, contents.addr + first);
        self.run.problems.push(format!(
            "step {step}: node {node} holds {found} at {address:#x}, but {expected} was expected"
        ));
    }

    fn operate(&mut self, step: usize, operation: &'a Operation) -> Result<(), Error> {
        let flow = self.run.traffic.flow(operation.from, operation.to, operation.kind.path());
        let is_connected = self.await_connection(flow)?;
        let (traffic, cluster) = (&mut self.run.traffic, &mut *self.cluster);
        let number = traffic.posted(flow);
        let Operation { kind: op, src: source, dst: destination, size, result, .. } = *operation;
        if is_connected {
            if op == Op::Send && traffic.next_receive(cluster, flow).is_some() {
                traffic.post_receive(cluster, flow, destination, size)?;
            }
            let plain = Transfer::new(op, [source, destination], size, cluster.cycle());
            let lock = operation.lock.map_or(plain.lock, LockName::lock);
            let arg = operation.arg.unwrap_or(0);
            traffic.post(cluster, flow, &Transfer { lock, arg, result, ..plain })?;
        } else {
            traffic.refuse(cluster, flow);
        }
        for open in self.open.iter().filter(|open| open.operation.races(operation)) {
            traffic.raced(open.flow, open.number);
            traffic.raced(flow, number);
        }
        self.open.push(Open { step, operation, flow, number });
        while !operation.is_async && self.open.last().is_some_and(|open| open.step == step) {
            self.wait_a_cycle()?;
        }
        Ok(())
    }

    /// Waits until the flow can take another message, and connects it again if it broke.
    fn await_connection(&mut self, flow: FlowId) -> Result<bool, Error> {
        self.run.traffic.persist(flow);
        loop {
            let open = self.open.iter().filter(|open| open.flow == flow).count();
            match self.run.traffic.readiness(self.cluster, flow) {
                Readiness::Ready if (open as u64) < MAX_OPEN => return Ok(true),
                Readiness::Lost => return Ok(false),
                _ if self.run.traffic.is_ripe(self.cluster, flow) => {
                    self.run.repair(self.cluster, flow)?;
                }
                _ => self.wait_a_cycle()?,
            }
        }
    }

    /// While the script waits for an operation no step can resume a stalled sender, so one that is
    /// all that the script waits for must give up.
    fn wait_a_cycle(&mut self) -> Result<(), Error> {
        let is_stuck = |open: &Open| !self.cluster.is_up(open.operation.from);
        if self.open.iter().all(is_stuck) && !self.cluster.will_heal() {
            let now = self.cluster.cycle();
            self.open.iter().for_each(|open| self.run.traffic.abandon(open.flow, now));
        }
        self.tick()
    }

    /// Runs a cycle, and judges the operations that it ends.
    fn tick(&mut self) -> Result<(), Error> {
        self.run.tick(self.cluster)?;
        let (run, now) = (&mut *self.run, self.cluster.cycle());
        self.open.retain(|&Open { step, operation, flow, number }| {
            let is_over = number < run.traffic.settle(flow, now);
            if let Some(outcome) = run.traffic.outcome(flow, number).filter(|_| is_over)
                && let Some(expected) = operation.status
            {
                run.judged.insert((flow, number));
                if !outcome.meets(expected) {
                    let Operation { kind, from, to, .. } = operation;
                    run.problems.push(format!(
                        "step {step}: the {kind} from {from} to {to} ended with status {outcome}, \
                         but {expected} was expected"
                    ));
                }
            }
            !is_over
        });
        Ok(())
    }
}
