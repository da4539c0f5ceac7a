"""One AXI4 node's CPU and memory, both from cocotbext-axi."""

import random
from collections.abc import Iterator
from typing import Any

from cocotb.handle import HierarchyObject
from cocotb.types import LogicArray
from cocotbext.axi import (
    AddressSpace,
    AxiBus,
    AxiLiteBus,
    AxiLiteMaster,
    AxiMaster,
    AxiResp,
    AxiSlave,
    MemoryRegion,
)

from header import Header

REGISTERS = 0xFFFF


def pauses() -> Iterator[bool]:
    """Spells at full rate, with some pauses, and with few transfers."""
    while True:
        share = random.choice([0, 0, 0.3, 0.8])
        for _ in range(random.randint(1, 40)):
            yield random.random() < share


def blur_undefined_bytes(reads: Any) -> None:
    """A memory drives X where AXI4 defines nothing: beside a narrow beat, or in a failed one."""
    receive, send = reads.ar_channel.recv, reads.r_channel.send
    lanes = range(8)

    async def note_lanes() -> Any:
        nonlocal lanes
        command = await receive()
        first = int(command.araddr) % 8
        lanes = range(first, first + 2 ** int(command.arsize))
        return command

    async def send_blurred(beat: Any) -> None:
        known = lanes if beat.rresp == AxiResp.OKAY else range(0)
        data = enumerate(beat.rdata.to_bytes(8, "little"))
        bits = [f"{byte:08b}" if lane in known else "X" * 8 for lane, byte in data]
        beat.rdata = LogicArray("".join(reversed(bits)))
        await send(beat)

    reads.ar_channel.recv, reads.r_channel.send = note_lanes, send_blurred


class AxiHost:
    """Each of `ranges` has memory behind it, which starts with random bytes."""

    def __init__(
        self,
        cluster: HierarchyObject,
        node: int,
        keys: dict[str, Any],
        ranges: list[dict[str, int]],
        header: Header,
    ) -> None:
        self.node = node
        self.irq = getattr(cluster, f"n{node}_irq")
        self._windows = keys.get("windows", [])
        self._header = header
        space = AddressSpace(2**48)
        self.memories = []
        for span in ranges:
            memory = MemoryRegion(span["size"])
            memory[:] = random.randbytes(span["size"])
            space.register_region(memory, span["base"])
            self.memories.append(memory)

        def port(name: str) -> tuple[Any, ...]:
            return AxiBus.from_prefix(cluster, f"n{node}_{name}"), cluster.clk, cluster.rst

        self.cpu = AxiMaster(*port("s_axi"))
        lite = AxiLiteBus.from_prefix(cluster, f"n{node}_s_axil")
        self._lite = AxiLiteMaster(lite, cluster.clk, cluster.rst)
        far_end = AxiSlave(*port("m_axi"), target=space)
        blur_undefined_bytes(far_end.read_if)
        self._ends = [self.cpu, self._lite, far_end]

    def press_back(self) -> None:
        """From now on, every channel pauses at random."""
        for end in self._ends:
            writes, reads = end.write_if, end.read_if
            for channel in (writes.aw_channel, writes.w_channel, writes.b_channel):
                channel.set_pause_generator(pauses())
            for channel in (reads.ar_channel, reads.r_channel):
                channel.set_pause_generator(pauses())

    def address(self, node: int, offset: int) -> int:
        """Where the CPU finds that offset of that node."""
        if not self._windows:
            return node << 48 | offset
        [address] = (
            window["base"] + offset - window["offset"]
            for window in self._windows
            if window["node"] == node and 0 <= offset - window["offset"] < window["size"]
        )
        return int(address)

    async def write_sparsely(self, address: int, data: bytes, strobes: list[int]) -> AxiResp:
        """Whole words with a mask for each. No other write may be under way."""
        channel, masks = self.cpu.write_if.w_channel, iter(strobes)
        send = channel.send

        async def send_masked(beat: Any) -> None:
            beat.wstrb = next(masks)
            await send(beat)

        channel.send = send_masked
        written = await self.cpu.write(address, data)
        channel.send = send
        return written.resp

    async def read(self, register: str) -> int:
        """`register` is the header's name, such as `REG_NODE`. Either port may be used."""
        offset = self._header[register]
        if random.getrandbits(1):
            read = await self._lite.read(offset, 4)
        else:
            read = await self.cpu.read(self.address(REGISTERS, offset), 4, size=2)
        assert read.resp == AxiResp.OKAY, register
        return int.from_bytes(read.data, "little")

    async def write(self, register: str, value: int, length: int = 4) -> None:
        """A length of 8 writes the next register too."""
        offset, data = self._header[register], value.to_bytes(length, "little")
        if random.getrandbits(1):
            written = await self._lite.write(offset, data)
        else:
            address = self.address(REGISTERS, offset)
            written = await self.cpu.write(address, data, size=length.bit_length() - 1)
        assert written.resp == AxiResp.OKAY, register
