"""Attaches a design in cocotb 2 to ``rocecm ... --via sim:PATH``. docs/gateware.md shows how.

No Python runs in the cycles in which both streams are idle, so waiting costs only the simulator's own time.
"""

from __future__ import annotations

import contextlib
import os
import random
import re
import select
import socket
import time
from collections import deque
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

import cocotb
from cocotb.simtime import convert, get_sim_time
from cocotb.task import Task
from cocotb.triggers import ClockCycles, Event, First, RisingEdge, Timer

__all__ = ["AxiLite", "Bench", "BenchError", "Stream"]

_CONNECT_SECONDS = 30
_PATIENCE_CYCLES = 100_000
_SETTLING_CYCLES = 1000
_CYCLES_BETWEEN_POLLS = 16_384
_LONGEST_FRAME = 65_535
_STREAM_PORTS = "tdata tkeep tvalid tready tlast"
_AXI_LITE_PORTS = (
    "awaddr awvalid awready wdata wstrb wvalid wready bresp bvalid bready "
    "araddr arvalid arready rdata rresp rvalid rready"
)


class BenchError(Exception):
    """The design broke the rules of a bus, or rocecm could not be reached."""


class _Ports:
    def __init__(self, dut: Any, prefix: str, given: dict[str, Any], names: str) -> None:
        # A misspelt tkeep or tready would otherwise pass for a port that the design lacks.
        for name in given:
            if name not in names.split():
                raise BenchError(f"{name}= names no port of this bus, which has {names}")
        self._dut = dut
        self._given = given
        self._prefix = prefix

    def optional(self, name: str) -> Any:
        return self._given[name] if name in self._given else getattr(self._dut, self._prefix + name, None)

    def required(self, name: str) -> Any:
        port = self.optional(name)
        if port is None:
            raise BenchError(f"the design has no port {self._prefix}{name}; give it as {name}=")
        return port


class Stream:
    """An AXI-Stream of Ethernet frames, without preamble or FCS: the ports PREFIXtdata and so on.

    It may lack tkeep and tready. Give a port with another name by keyword, as in ``tlast=dut.eof``.
    """

    def __init__(self, dut: Any, prefix: str, **named: Any) -> None:
        ports = _Ports(dut, prefix, named, _STREAM_PORTS)
        self._tdata, self._tvalid, self._tlast = map(ports.required, ("tdata", "tvalid", "tlast"))
        self._tkeep, self._tready = map(ports.optional, ("tkeep", "tready"))
        self._lanes, odd_bits = divmod(len(self._tdata), 8)
        if odd_bits or (self._tkeep is not None and len(self._tkeep) != self._lanes):
            raise BenchError(f"{prefix}tdata must be whole bytes, and {prefix}tkeep must have a bit for each")

    def _is_ready(self) -> bool:
        return self._tready is None or _is_high(self._tready)

    def _offer(self, beat: bytes, last: bool) -> None:
        self._tdata.value = int.from_bytes(beat, "little")
        if self._tkeep is not None:
            self._tkeep.value = (1 << len(beat)) - 1
        self._tlast.value = int(last)
        self._tvalid.value = 1

    def _kept_bytes(self) -> list[str]:
        """In hex. A byte with unknown bits is xx, which rocecm reports."""
        bits = str(self._tdata.value)
        lanes = [bits[end - 8 : end] for end in range(len(bits), 0, -8)]
        keep = "1" * self._lanes if self._tkeep is None else str(self._tkeep.value)[::-1]
        return [
            "xx" if (lane + kept).strip("01") else f"{int(lane, 2):02x}"
            for lane, kept in zip(lanes, keep, strict=True)
            if kept != "0"
        ]


class AxiLite:
    """An AXI-Lite slave of 32 or 64 bits: the ports PREFIXawaddr and so on. It may lack wstrb, bresp and rresp."""

    def __init__(self, dut: Any, prefix: str, clock: Any, **named: Any) -> None:
        self._ports = _Ports(dut, prefix, named, _AXI_LITE_PORTS)
        self._clock = clock
        self._bytes = len(self._ports.required("rdata")) // 8
        for name in ("awvalid", "wvalid", "bready", "arvalid", "rready"):
            self._ports.required(name).value = 0

    async def write(self, offset: int, value: int) -> None:
        await RisingEdge(self._clock)
        lane = offset % self._bytes
        self._ports.required("awaddr").value = offset
        self._ports.required("wdata").value = value << 8 * lane
        if (strobes := self._ports.optional("wstrb")) is not None:
            strobes.value = 0xF << lane
        await self._transact(["aw", "w"], "b", f"the write to {offset:08x}")

    async def read(self, offset: int) -> int:
        await RisingEdge(self._clock)
        self._ports.required("araddr").value = offset
        await self._transact(["ar"], "r", f"the read of {offset:08x}")
        bits = str(self._ports.required("rdata").value)
        word = bits[: len(bits) - 8 * (offset % self._bytes)][-32:]
        if word.strip("01"):
            raise BenchError(f"the register at {offset:08x} reads as {word}")
        return int(word, 2)

    async def replay(self, path: str | os.PathLike[str]) -> None:
        """Makes the writes that ``--save-regs`` has saved."""
        lines = Path(path).read_text("utf-8-sig", "replace").splitlines()
        for number, line in enumerate(lines, 1):
            if write := re.fullmatch(r"\s*write\s+((?:0x)?[\da-f]{1,8})\s+((?:0x)?[\da-f]{1,8})\s*", line, re.I):
                await self.write(int(write[1], 16), int(write[2], 16))
            elif line.strip():
                raise BenchError(f"{path}:{number} is not 'write OFFSET VALUE'")

    async def _transact(self, requests: list[str], response: str, what: str) -> None:
        """Offers the requests together, since a slave may wait for both. Returns at the edge of the response."""
        port = self._ports.required
        for channel in requests:
            port(channel + "valid").value = 1
        port(response + "ready").value = 1
        for _ in range(_PATIENCE_CYCLES):
            await RisingEdge(self._clock)
            for channel in requests:
                if _is_high(port(channel + "ready")):
                    port(channel + "valid").value = 0
            if _is_high(port(response + "valid")):
                port(response + "ready").value = 0
                code = self._ports.optional(response + "resp")
                if code is not None and code.value != 0:
                    raise BenchError(f"{what} got the AXI response {code.value}")
                return
        raise BenchError(f"{what} got no answer in {_PATIENCE_CYCLES} cycles")


class Bench:
    """Carries frames and register accesses between a design and rocecm. The caller starts the clock.

    :param reset: active high, as ``reset_n`` is active low. With neither, rocecm's resets are ignored
    :param registers: for ``--device sim``
    :param stall: the share of cycles in which the bench holds either stream back, chosen by ``seed``
    :param after_reset: is also awaited at the start, and may set the design up
    """

    def __init__(
        self,
        clock: Any,
        to_design: Stream,
        from_design: Stream,
        *,
        reset: Any = None,
        reset_n: Any = None,
        reset_cycles: int = 16,
        registers: AxiLite | None = None,
        stall: float = 0,
        seed: int = 1,
        after_reset: Callable[[], Awaitable[None]] | None = None,
    ) -> None:
        if not 0 <= stall < 1:
            raise ValueError(f"stall is {stall}, but must be at least 0 and below 1")
        dice = random.Random(seed)
        self._clock = clock
        self._source = _Source(clock, to_design, lambda: dice.random() < stall)
        self._sink = _Sink(clock, from_design, lambda: dice.random() < stall)
        self._resets = [(port, active) for port, active in ((reset, 1), (reset_n, 0)) if port is not None]
        self._reset_cycles = reset_cycles
        self._registers = registers
        self._after_reset = after_reset
        self._tasks: list[Task[None]] = []
        self._period_steps = 0

    async def run(self, socket_path: str | os.PathLike[str]) -> int:
        """Serves one rocecm command, and returns its exit status."""
        with _Socket(os.fspath(socket_path)) as rocecm:
            if rocecm.read_line() != "rocecm-sim 1":
                raise BenchError(f"{socket_path} does not speak rocecm-sim 1")
            try:
                await self._restart()
                return await self._converse(rocecm)
            finally:
                self._stop_streams()

    async def _converse(self, rocecm: _Socket) -> int:
        self._end_turn(rocecm)
        while True:
            match rocecm.read_line().split():
                case ["frame", digits]:
                    self._source.feed(bytes.fromhex(digits))
                case ["write", offset, value]:
                    await self._bus().write(int(offset, 16), int(value, 16))
                case ["read", offset]:
                    rocecm.write(f"value {await self._bus().read(int(offset, 16)):08x}\n")
                case ["reset"]:
                    if self._resets:
                        await self._restart()
                case ["wait", until]:
                    await self._wait(None if until == "forever" else int(until), rocecm)
                    self._end_turn(rocecm)
                case ["end", status]:
                    await self._settle()
                    return int(status)
                case words:
                    raise BenchError(f"rocecm has sent the unknown line {' '.join(words)!r}")

    def _bus(self) -> AxiLite:
        if self._registers is None:
            raise BenchError("rocecm accesses a register, but the bench was given no registers=")
        return self._registers

    def _end_turn(self, rocecm: _Socket) -> None:
        frames = "".join(f"frame {digits}\n" for digits in self._sink.take())
        rocecm.write(f"{frames}time {int(get_sim_time('ns'))}\n")

    async def _wait(self, until_ns: int | None, rocecm: _Socket) -> None:
        # rocecm speaks in our turn only when it has ended.
        while not self._sink.collected.is_set() and not rocecm.is_readable():
            steps = _CYCLES_BETWEEN_POLLS * self._period_steps
            if until_ns is not None:
                steps = min(steps, convert(until_ns, "ns", to="step", round_mode="ceil") - int(get_sim_time("step")))
            if steps <= 0:
                return
            await First(Timer(steps, "step"), self._sink.collected.wait())

    async def _settle(self) -> None:
        """Lets the design take rocecm's last frames, and act on them."""
        await First(self._source.drained.wait(), Timer(_PATIENCE_CYCLES * self._period_steps, "step"))
        await Timer(_SETTLING_CYCLES * self._period_steps, "step")

    async def _restart(self) -> None:
        self._stop_streams()
        for port, active in self._resets:
            port.value = active
        await ClockCycles(self._clock, self._reset_cycles)
        for port, active in self._resets:
            port.value = 1 - active
        edge = get_sim_time("step")
        await RisingEdge(self._clock)
        self._period_steps = int(get_sim_time("step") - edge)
        self._tasks = [cocotb.start_soon(self._source.run()), cocotb.start_soon(self._sink.run())]
        if self._after_reset is not None:
            await self._after_reset()

    def _stop_streams(self) -> None:
        while self._tasks:
            self._tasks.pop().cancel()
        self._source.clear()
        self._sink.take()


class _Source:
    """Feeds frames to the design."""

    def __init__(self, clock: Any, stream: Stream, stalls: Callable[[], bool]) -> None:
        self._edge = RisingEdge(clock)
        self._stream = stream
        self._stalls = stalls
        self._frames: deque[bytes] = deque()
        self._filled = Event()
        self.drained = Event()

    def feed(self, frame: bytes) -> None:
        self._frames.append(frame)
        self.drained.clear()
        self._filled.set()

    def clear(self) -> None:
        self._frames.clear()
        self._filled.clear()
        self.drained.set()
        self._stream._tvalid.value = 0

    async def run(self) -> None:
        while True:
            await self._filled.wait()
            await self._edge
            while self._frames:
                await self._send(self._frames.popleft())
            self.clear()

    async def _send(self, frame: bytes) -> None:
        stream = self._stream
        for start in range(0, len(frame), stream._lanes):
            while self._stalls():
                stream._tvalid.value = 0
                await self._edge
            stream._offer(frame[start : start + stream._lanes], start + stream._lanes >= len(frame))
            await self._edge
            refused_cycles = 0
            while not stream._is_ready():
                refused_cycles += 1
                if refused_cycles == _PATIENCE_CYCLES:
                    cocotb.log.warning("the design has held tready low for %d cycles", refused_cycles)
                await self._edge


class _Sink:
    """Collects the design's frames."""

    def __init__(self, clock: Any, stream: Stream, stalls: Callable[[], bool]) -> None:
        self._edge = RisingEdge(clock)
        self._stream = stream
        self._stalls = stalls
        self._frames: list[str] = []
        self.collected = Event()

    def take(self) -> list[str]:
        """The frames so far, in hex."""
        frames, self._frames = self._frames, []
        self.collected.clear()
        return frames

    async def run(self) -> None:
        stream = self._stream
        frame: list[str] = []
        while True:
            if not _is_high(stream._tvalid):
                self._set_ready(True)
                await RisingEdge(stream._tvalid)
            self._set_ready(not self._stalls())
            await self._edge
            if _is_high(stream._tvalid) and stream._is_ready():
                frame += stream._kept_bytes()
                if len(frame) > _LONGEST_FRAME:
                    raise BenchError("the design has sent 64 KiB without tlast")
                if frame and _is_high(stream._tlast):
                    self._frames.append("".join(frame))
                    self.collected.set()
                    frame = []

    def _set_ready(self, ready: bool) -> None:
        if self._stream._tready is not None:
            self._stream._tready.value = int(ready)


class _Socket:
    """Lines to and from rocecm. It blocks the simulator, so that no time passes in rocecm's turn."""

    def __init__(self, path: str) -> None:
        self._socket = socket.socket(socket.AF_UNIX)
        deadline = time.monotonic() + _CONNECT_SECONDS
        while error := self._socket.connect_ex(path):
            if time.monotonic() > deadline:
                self._socket.close()
                raise BenchError(f"no rocecm waits on {path}: {os.strerror(error)}")
            time.sleep(0.01)
        self._lines = self._socket.makefile(encoding="ascii")

    def __enter__(self) -> _Socket:
        return self

    def __exit__(self, *exception: object) -> None:
        self._lines.close()
        self._socket.close()

    def write(self, lines: str) -> None:
        with contextlib.suppress(ConnectionError):  # The next read says so, after rocecm's last line.
            self._socket.sendall(lines.encode("ascii"))

    def read_line(self) -> str:
        with contextlib.suppress(ConnectionError):
            if line := self._lines.readline():
                return line.strip()
        raise BenchError("rocecm has gone")

    def is_readable(self) -> bool:
        return bool(select.select([self._socket], [], [], 0)[0])


def _is_high(port: Any) -> bool:
    return str(port.value) == "1"
