"""cocotbext-axi masters add to shared counters under a lock, through bit errors and a cut."""

import json
import logging
import os
import warnings
from pathlib import Path

import cocotb
from cocotb.clock import Clock
from cocotb.handle import HierarchyObject
from cocotb.triggers import ClockCycles, Event, FallingEdge, gather
from cocotbext.axi import AxiLockType, AxiResp

from axi_host import AxiHost
from cables import Cable
from header import Header

HEADER = Header(Path(os.environ["SCIVIA_HEADER"]), os.environ["SCIVIA_DESIGN"])
MANIFEST = json.loads(Path(os.environ["SCIVIA_MANIFEST"]).read_text())
CONFIG = MANIFEST["config"]
NODES = len(MANIFEST["nodes"])
IS_ONE_RING = len(MANIFEST["rings"]) == 1
#: Of each node.
TURNS = 3 * int(os.environ.get("SCIVIA_ROUNDS", "1"))
COMPARE_SWAP = 2

#: Each is a home and a place in its range. With two lines in a cache, they evict each other.
Place = tuple[int, int]
LOCK: Place = (0, 0x0)
COUNTERS: list[Place] = [(1, 0x48), (2, 0x48)]


class Cpu:
    def __init__(self, cluster: HierarchyObject, node: int) -> None:
        self.host = AxiHost(cluster, node, CONFIG["host"], [CONFIG["coherence"]], HEADER)

    def address(self, place: Place) -> int:
        return self.host.address(place[0], CONFIG["coherence"]["base"] + place[1])

    async def load(self, place: Place, lock: AxiLockType = AxiLockType.NORMAL) -> int:
        read = await self.host.cpu.read(self.address(place), 8, arid=1, lock=lock)
        assert read.resp == (AxiResp.EXOKAY if lock else AxiResp.OKAY)
        return int.from_bytes(read.data, "little")

    async def store(self, place: Place, value: int, lock: AxiLockType = AxiLockType.NORMAL) -> bool:
        """Whether it was an exclusive store that took effect."""
        data = value.to_bytes(8, "little")
        written = await self.host.cpu.write(self.address(place), data, awid=1, lock=lock)
        assert written.resp in (AxiResp.OKAY, AxiResp.EXOKAY)
        return bool(written.resp == AxiResp.EXOKAY)

    async def try_lock(self) -> bool:
        """Node 0 uses an atomic operation, and the others an exclusive read and write."""
        host, exclusive = self.host, AxiLockType.EXCLUSIVE
        if host.node != 0:
            return await self.load(LOCK, exclusive) == 0 and await self.store(LOCK, 1, exclusive)
        await host.write("REG_ATOMIC_ADDRESS_LOW", self.address(LOCK), length=8)
        await host.write("REG_ATOMIC_DATA_LOW", 1)
        await host.write("REG_ATOMIC_COMMAND", HEADER.pack("REG_ATOMIC_COMMAND", lock=COMPARE_SWAP))
        while status := await host.read("REG_ATOMIC_STATUS"):
            assert status == HEADER.pack("REG_ATOMIC_STATUS", busy=1)
        return await host.read("REG_ATOMIC_RESULT_LOW") == 0

    async def count(self, halfway: Event) -> None:
        for turn in range(TURNS):
            while await self.load(LOCK) != 0 or not await self.try_lock():
                pass
            if turn == TURNS // 2:
                halfway.set()
            for counter, step in zip(COUNTERS, [1, self.host.node + 1], strict=True):
                await self.store(counter, await self.load(counter) + step)
            await self.store(LOCK, 0)

    async def flush(self) -> None:
        await self.host.write(
            "REG_COHERENCE_COMMAND", HEADER.pack("REG_COHERENCE_COMMAND", flush=1)
        )
        while await self.host.read("REG_COHERENCE_STATUS") != HEADER.pack(
            "REG_COHERENCE_STATUS", ready=1
        ):
            pass


async def cut(cluster: HierarchyObject, cable: Cable, halfway: Event) -> None:
    """While a node holds the lock. One ring has to be mended; a torus finds a way round."""
    await halfway.wait()
    await ClockCycles(cluster.clk, 20)
    cable.cut()
    await FallingEdge(cluster.n0_link0_up)
    if IS_ONE_RING:
        cable.mend()


@cocotb.test(timeout_time=300 * TURNS, timeout_unit="us")
async def counters_under_a_lock_end_with_exact_totals(cluster: HierarchyObject) -> None:
    Clock(cluster.clk, 10**12 // HEADER["DESIGN_CLOCK_HZ"], "ps").start()
    cluster.rst.value = 1
    logging.getLogger(f"cocotb.{MANIFEST['cluster']}").setLevel(logging.ERROR)
    warnings.filterwarnings("ignore", category=DeprecationWarning, module="cocotbext")
    cpus = [Cpu(cluster, node) for node in range(NODES)]
    for home, place in [LOCK, *COUNTERS]:
        cpus[home].host.memories[0][place : place + 8] = bytes(8)
    await ClockCycles(cluster.clk, 16)
    cluster.rst.value = 0
    assert await gather(*(cpu.load(LOCK) for cpu in cpus)) == (0,) * NODES

    async def total(counter: str) -> int:
        return sum(await gather(*(cpu.host.read(f"COUNTER_{counter}") for cpu in cpus)))

    downs, halfway = await total("RING_DOWNS"), Event()
    cables = [Cable(cluster, n) for n in range(sum(len(it["links"]) for it in MANIFEST["nodes"]))]
    noise = [cocotb.start_soon(cable.flip_bits(3 * TURNS, mean_gap=250)) for cable in cables]
    for cpu in cpus:
        cpu.host.press_back()
    await gather(cut(cluster, cables[0], halfway), *(cpu.count(halfway) for cpu in cpus))
    for task in noise:
        task.cancel()

    totals = [TURNS * NODES, TURNS * NODES * (NODES + 1) // 2]
    for cpu in cpus:
        assert [await cpu.load(counter) for counter in COUNTERS] == totals
    await gather(*(cpu.flush() for cpu in cpus))
    held = [cpus[home].host.memories[0][place : place + 8] for home, place in COUNTERS]
    assert [int.from_bytes(word, "little") for word in held] == totals
    errors, resends = await total("CRC_ERRORS"), await total("RESENDS")
    assert errors > 0 and resends > 0 and await total("RING_DOWNS") > downs
    assert await total("CACHE_FAULTS") == 0
    cocotb.log.info("Totals %s, after %d CRC errors and %d resends", totals, errors, resends)
