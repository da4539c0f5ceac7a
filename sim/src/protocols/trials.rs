//! The three experiments: a ping-pong and a stream between nodes 0 and 1, and a fan-in to node 0.

use std::cell::Cell;
use std::collections::BTreeMap;

use super::cpu::{Cpu, Machine, Program};
use super::port::Port;
use super::{Figures, Trial};
use crate::traffic::jain;
use crate::{Cluster, Error};

/// Round trips, and messages of each sender, that open flows and fill caches before any is counted.
const WARM_UP: u64 = 8;

/// A port, with the count of messages to and from each peer.
struct Station<P> {
    port: P,
    size: usize,
    sent: BTreeMap<usize, u32>,
    received: BTreeMap<usize, u32>,
}

fn message(sender: usize, number: u32, size: usize) -> Vec<u8> {
    let start = [sender as u32, number].into_iter().flat_map(u32::to_le_bytes);
    start.chain((0..).map(|index: u32| (index * 29 + number * 7 + 1) as u8)).take(size).collect()
}

impl<P: Port> Station<P> {
    /// Gives the time of the attempt that succeeded.
    async fn send(&mut self, cpu: &mut Cpu<'_, '_>, to: usize) -> Result<f64, Error> {
        let number = self.sent.entry(to).or_default();
        let bytes = message(cpu.node, *number, self.size);
        *number += 1;
        loop {
            let start = cpu.time;
            if self.port.try_send(cpu, to, &bytes).await? {
                return Ok(cpu.time - start);
            }
        }
    }

    /// Gives the sender, and the time of the poll.
    async fn poll(
        &mut self,
        machine: &Machine<'_>,
        cpu: &mut Cpu<'_, '_>,
    ) -> Result<Option<(usize, f64)>, Error> {
        let start = cpu.time;
        let Some(bytes) = self.port.poll(cpu).await? else { return Ok(None) };
        let sender = bytes.first_chunk().map_or(usize::MAX, |&id| u32::from_le_bytes(id) as usize);
        let number = self.received.entry(sender).or_default();
        if bytes != message(sender, *number, self.size) {
            return Err(
                cpu.failure(format!("it received {bytes:02x?}, which is nobody's next message"))
            );
        }
        *number += 1;
        machine.progress.set(cpu.time as u64);
        Ok(Some((sender, cpu.time - start)))
    }

    async fn receive(
        &mut self,
        machine: &Machine<'_>,
        cpu: &mut Cpu<'_, '_>,
    ) -> Result<f64, Error> {
        loop {
            if let Some((_, time)) = self.poll(machine, cpu).await? {
                return Ok(time);
            }
        }
    }
}

pub(super) fn run<P: Port>(
    ports: Vec<P>,
    trial: &Trial,
    cluster: &mut Cluster,
) -> Result<Figures, Error> {
    let memory = ports[0].memory() as f64;
    let station =
        |port| Station { port, size: trial.size, sent: BTreeMap::new(), received: BTreeMap::new() };
    let mut stations = Vec::from_iter(ports.into_iter().map(station));
    let work = trial.costs.in_cycles(cluster.design().clock_hz()).work;
    let machine = Machine::new(cluster, trial.costs);
    let [round_trip, send_overhead, receive_overhead] =
        ping_pong(&machine, &mut stations, trial.count)?;
    let latency = round_trip / 2.0 - send_overhead - receive_overhead;
    // A stream comes in bursts, as its credits do.
    let (gap, _) = fan_in(&machine, &mut stations[..2], 4 * trial.count, 0.0)?;
    let (interval, fairness) = fan_in(&machine, &mut stations, trial.count, work)?;
    let fan_in = 1000.0 / interval;
    Ok(Figures {
        round_trip,
        latency,
        send_overhead,
        receive_overhead,
        gap,
        fan_in,
        fairness,
        memory,
    })
}

/// The means of the round trip, and of node 0's time in a send and in a receive.
fn ping_pong<P: Port>(
    machine: &Machine,
    stations: &mut [Station<P>],
    count: u64,
) -> Result<[f64; 3], Error> {
    let [first, second, ..] = stations else { unreachable!("a ring has two nodes") };
    let mut samples = Vec::new();
    let serve = async {
        let cpu = &mut machine.cpu(0);
        for _ in 0..WARM_UP + count {
            let start = cpu.time;
            let (send, receive) = (first.send(cpu, 1).await?, first.receive(machine, cpu).await?);
            samples.push([cpu.time - start, send, receive]);
        }
        Ok(())
    };
    let answer = async {
        let cpu = &mut machine.cpu(1);
        for _ in 0..WARM_UP + count {
            second.receive(machine, cpu).await?;
            second.send(cpu, 0).await?;
        }
        Ok(())
    };
    machine.run(vec![Box::pin(serve), Box::pin(answer)])?;
    let counted = &samples[WARM_UP as usize..];
    Ok([0, 1, 2].map(|which| counted.iter().map(|it| it[which]).sum::<f64>() / count as f64))
}

/// All but the first send without a pause until it has counted `count` messages for each of them.
/// Gives the mean interval of those, and the fairness of the senders' shares.
fn fan_in<P: Port>(
    machine: &Machine,
    stations: &mut [Station<P>],
    count: u64,
    work: f64,
) -> Result<(f64, f64), Error> {
    let (hub, senders) = stations.split_first_mut().expect("a ring has nodes");
    let [first, last] = [WARM_UP, WARM_UP + count].map(|each| each * senders.len() as u64);
    let (begun, taken) = (&Cell::new(0), &Cell::new(0));
    let (mut shares, mut times) = (vec![0.0; senders.len()], [0.0; 2]);
    let receive = async {
        let cpu = &mut machine.cpu(0);
        while taken.get() < last.max(begun.get()) {
            let Some((sender, _)) = hub.poll(machine, cpu).await? else { continue };
            cpu.spend(work).await;
            taken.set(taken.get() + 1);
            if taken.get() == first {
                times[0] = cpu.time;
            } else if (first..=last).contains(&taken.get()) {
                times[1] = cpu.time;
                shares[sender - 1] += 1.0;
            }
        }
        Ok(())
    };
    let mut programs: Vec<Program> = vec![Box::pin(receive)];
    for (node, sender) in (1..).zip(senders) {
        programs.push(Box::pin(async move {
            let cpu = &mut machine.cpu(node);
            while taken.get() < last {
                begun.set(begun.get() + 1);
                sender.send(cpu, 0).await?;
            }
            Ok(())
        }));
    }
    machine.run(programs)?;
    Ok(((times[1] - times[0]) / (last - first) as f64, jain(&shares)))
}
