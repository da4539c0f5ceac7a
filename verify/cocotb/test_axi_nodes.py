"""A cocotbext-axi master and memory on each node of the emitted cluster."""

import json
import logging
import os
import random
import warnings
from collections.abc import Awaitable, Callable
from pathlib import Path

import cocotb
from cocotb.clock import Clock
from cocotb.handle import HierarchyObject
from cocotb.triggers import ClockCycles, FallingEdge, RisingEdge, gather
from cocotbext.axi import AxiResp

from axi_host import AxiHost
from axi_traffic import Zone
from cables import Cable
from header import Header

HEADER = Header(Path(os.environ["SCIVIA_HEADER"]), os.environ["SCIVIA_DESIGN"])
MANIFEST = json.loads(Path(os.environ["SCIVIA_MANIFEST"]).read_text())
#: Scales the random traffic.
ROUNDS = int(os.environ.get("SCIVIA_ROUNDS", "1"))
KEYS = MANIFEST["config"]["host"]
SHARED, READ_ONLY, HOLLOW = KEYS["export"]
NODES = len(MANIFEST["nodes"])
IS_ONE_RING = len(MANIFEST["rings"]) == 1
#: Each sender has a part of every shared export, and a counter lies before them all.
PART, FIRST_PART = 0x1800, 0x800
LITTLE_ADD, COMPARE_SWAP = 4, 2


class Bench:
    def __init__(self, cluster: HierarchyObject) -> None:
        self.cluster = cluster
        self.hosts = [
            AxiHost(cluster, node, KEYS, [SHARED, READ_ONLY], HEADER) for node in range(NODES)
        ]
        self.copies = [bytearray(host.memories[0][:]) for host in self.hosts]
        cables = sum(len(node["links"]) for node in MANIFEST["nodes"])
        self.cables = [Cable(cluster, number) for number in range(cables)]

    def zone(self, host: AxiHost, hops: int = 1, piece: int = 0, of: int = 1) -> Zone:
        far, start = (host.node + hops) % NODES, FIRST_PART + host.node * PART + piece * PART // of
        base = host.address(far, SHARED["base"])
        return Zone(host, base, self.copies[far], range(start, start + PART // of))

    async def on_each(self, step: Callable[["Bench", AxiHost], Awaitable[None]]) -> None:
        await gather(*(step(self, host) for host in self.hosts))
        self.check_memories(step.__name__)

    def check_memories(self, after: str) -> None:
        for host, copy in zip(self.hosts, self.copies, strict=True):
            assert host.memories[0][:] == copy, f"node {host.node}'s memory, after {after}"
        cocotb.log.info("Done: %s", after.replace("_", " "))

    async def total(self, counter: str) -> int:
        return sum(await gather(*(host.read(f"COUNTER_{counter}") for host in self.hosts)))

    async def traffic(self, transfers: int) -> None:
        """Three tasks on each CPU, to its neighbour and to any nodes, itself among them."""

        async def task(host: AxiHost, piece: int) -> None:
            for _ in range(transfers):
                hops = random.randrange(NODES) if piece else 1
                await self.zone(host, hops, piece, of=3).anything()

        await gather(*(task(host, piece) for host in self.hosts for piece in range(3)))


async def first_write_waits_for_the_ring(bench: Bench, host: AxiHost) -> None:
    assert await host.read("REG_NODE") == HEADER.pack("REG_NODE", nodes=NODES, id=host.node)
    await bench.zone(host).incrementing(size=3, length=8)


async def every_kind_of_burst_arrives(bench: Bench, host: AxiHost) -> None:
    zones = [bench.zone(host, piece=piece, of=12) for piece in range(12)]
    await gather(
        *(zones[size].incrementing(size) for size in range(4)),
        *(zones[4 + size].wrapping(size, beats=16 >> size) for size in range(4)),
        zones[8].wrapping(size=3, beats=16),
        zones[9].fixed(beats=5),
    )
    await zones[10].overwriting(count=8)
    await zones[11].sparse(beats=12)
    await bench.zone(host).incrementing(size=3, length=2100 if host.node == 0 else 300)


async def errors_have_their_responses(bench: Bench, host: AxiHost) -> None:
    far = bench.hosts[(host.node + 1) % NODES]
    constant, end = far.memories[1][:], HOLLOW["base"] + HOLLOW["size"]
    # Outside every window, or else a node that is absent.
    nowhere = 0x1000 if KEYS.get("windows") else NODES << 48
    cases = [
        (host.address(far.node, READ_ONLY["base"]), AxiResp.SLVERR, AxiResp.OKAY),
        (host.address(far.node, HOLLOW["base"]), AxiResp.SLVERR, AxiResp.SLVERR),
        (host.address(far.node, end), AxiResp.DECERR, AxiResp.DECERR),
        (nowhere, AxiResp.DECERR, AxiResp.DECERR),
    ]
    writes = await gather(*(host.cpu.write(address + 3, bytes(21)) for address, _, _ in cases))
    reads = await gather(*(host.cpu.read(address + 3, 21) for address, _, _ in cases))
    assert [write.resp for write in writes] == [response for _, response, _ in cases]
    assert [read.resp for read in reads] == [response for _, _, response in cases]
    assert reads[0].data == constant[3:24] and far.memories[1][:] == constant
    await bench.zone(host).incrementing(size=2, length=4)


async def atomic(
    host: AxiHost, offset: int, lock: int, data: int, arg: int = 0, wide: int = 1
) -> tuple[int, int]:
    """The status and the old value of a lock on node 0. The interrupt says when it ends."""
    await host.write("REG_IRQ_CLEAR", HEADER.pack("REG_IRQ_STATUS", atomic=1))
    await host.write("REG_IRQ_ENABLE", HEADER.pack("REG_IRQ_STATUS", atomic=1))
    await host.write("REG_ATOMIC_ADDRESS_LOW", offset, length=8)
    await host.write("REG_ATOMIC_DATA_LOW", data, length=8)
    await host.write("REG_ATOMIC_ARG_LOW", arg, length=8)
    assert not host.irq.value
    await host.write("REG_ATOMIC_COMMAND", HEADER.pack("REG_ATOMIC_COMMAND", wide=wide, lock=lock))
    if not host.irq.value:
        await RisingEdge(host.irq)
    names = ["STATUS", "RESULT_LOW", "RESULT_HIGH"]
    status, low, high = await gather(*(host.read(f"REG_ATOMIC_{name}") for name in names))
    return status, high << 32 | low


async def atomics_take_turns(bench: Bench) -> None:
    start, step = 0x1_FFFF_FFFF, 0x1_0000_0001
    bench.hosts[0].memories[0][:8] = start.to_bytes(8, "little")
    sums = await gather(*(atomic(host, SHARED["base"], LITTLE_ADD, step) for host in bench.hosts))
    assert sorted(sums) == [(0, start + turn * step) for turn in range(NODES)]
    last = start + NODES * step
    swap, refusal = await gather(
        atomic(bench.hosts[1], SHARED["base"], COMPARE_SWAP, 7, arg=last),
        atomic(bench.hosts[0], READ_ONLY["base"], LITTLE_ADD, 1),
    )
    assert (swap, refusal) == ((0, last), (1, 0))
    narrow, failed = await gather(
        atomic(bench.hosts[1], SHARED["base"], LITTLE_ADD, 2, wide=0),
        atomic(bench.hosts[0], HOLLOW["base"], LITTLE_ADD, 1),
    )
    assert (narrow, failed) == ((0, 7), (5, 0))
    bench.copies[0][:8] = (9).to_bytes(8, "little")
    assert await bench.total("EXPORT_LOCKS") == NODES + 3
    bench.check_memories("atomics take turns")


async def bit_errors_are_repaired(bench: Bench) -> None:
    assert (await bench.total("CRC_ERRORS"), await bench.total("RESENDS")) == (0, 0)
    rounds = errors = resends = 0
    # A request is sent again only if an error has hit one, and not its echo or its answer.
    while rounds < 2 * ROUNDS or errors == 0 or resends == 0:
        assert rounds < 10 * ROUNDS, f"the flips made {errors} CRC errors and {resends} resends"
        noise = [cocotb.start_soon(cable.flip_bits(2, mean_gap=40)) for cable in bench.cables]
        await bench.traffic(1)
        for task in noise:
            task.cancel()
        errors, resends = await bench.total("CRC_ERRORS"), await bench.total("RESENDS")
        rounds += 1
    bench.check_memories(f"{errors} CRC errors and {resends} resends")


async def traffic_outlasts_a_cut(bench: Bench) -> None:
    """One ring has to be mended. Any other topology must find a way round."""
    downs, up = await bench.total("RING_DOWNS"), bench.cluster.n0_link0_up
    traffic = cocotb.start_soon(bench.traffic(ROUNDS))
    await ClockCycles(bench.cluster.clk, 40)
    bench.cables[0].cut()
    await FallingEdge(up)
    assert not traffic.done()
    if IS_ONE_RING:
        bench.cables[0].mend()
    await traffic
    assert up.value == IS_ONE_RING and await bench.total("RING_DOWNS") > downs
    bench.check_memories("traffic outlasts a cut")


async def a_lasting_cut_times_out(bench: Bench) -> None:
    host = bench.hosts[0]
    bench.cables[0].cut()
    address = host.address(1, SHARED["base"])
    write, read = await gather(host.cpu.write(address, bytes(8)), host.cpu.read(address + 8, 8))
    assert (write.resp, read.resp) == (AxiResp.SLVERR, AxiResp.SLVERR)
    assert await host.read("COUNTER_REQUESTS_FAILED") > 0
    bench.check_memories("a lasting cut times out")


@cocotb.test(timeout_time=(300 if IS_ONE_RING else 1500) * ROUNDS, timeout_unit="us")
async def nodes_share_memory_through_errors_and_a_cut(cluster: HierarchyObject) -> None:
    Clock(cluster.clk, 10**12 // HEADER["DESIGN_CLOCK_HZ"], "ps").start()
    cluster.rst.value = 1
    # Each port logs every transfer, and the memories warn of those that are meant to fail.
    logging.getLogger(f"cocotb.{MANIFEST['cluster']}").setLevel(logging.ERROR)
    warnings.filterwarnings("ignore", category=DeprecationWarning, module="cocotbext")
    bench = Bench(cluster)
    await ClockCycles(cluster.clk, 16)
    cluster.rst.value = 0

    await bench.on_each(first_write_waits_for_the_ring)
    for host in bench.hosts:
        host.press_back()
    await bench.on_each(every_kind_of_burst_arrives)
    await bench.on_each(errors_have_their_responses)
    await atomics_take_turns(bench)
    await bit_errors_are_repaired(bench)
    await traffic_outlasts_a_cut(bench)
    if IS_ONE_RING:
        await a_lasting_cut_times_out(bench)
