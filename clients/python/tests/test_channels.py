"""Both channels against a real daemon, whose command is in the variable ROCECM. clients/check runs this."""

import asyncio
import contextlib
import dataclasses
import inspect
import itertools
import os
import pickle
import random
import socket
import subprocess
import sys
import tempfile
import threading
import unittest
from collections.abc import Iterator
from pathlib import Path

import rocecm
from rocecm import AsyncChannel, Channel, Event, RefusedError, Terms

PATIENCE = 90
HELLO = b'{"event":"hello","protocol":1}\n'
# The daemon reads no number of this length, so its refusal has no id.
UNREADABLE = 10**2000
PORTS = itertools.count(7000)


class Daemon:
    def __init__(self, device: str = "none") -> None:
        self.folder = tempfile.TemporaryDirectory()
        self.path = Path(self.folder.name, "socket")
        self.host = f"127.64.{random.randrange(256)}.{random.randrange(1, 255)}"
        command = [os.environ["ROCECM"], "serve", "--quiet", "--socket", self.path, "--device", device]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE)
        assert b"serving" in self.process.stdout.readline()

    def address(self) -> str:
        return f"{self.host}:{next(PORTS)}"

    def kill(self) -> None:
        with self.process, self.folder:
            self.process.kill()


daemon: Daemon


def setUpModule() -> None:
    global daemon
    daemon = Daemon()
    unittest.addModuleCleanup(daemon.kill)


@contextlib.contextmanager
def stand_in(words: bytes) -> Iterator[str]:
    """For what a real daemon never says."""

    def speak() -> None:
        with server.accept()[0] as client, contextlib.suppress(ConnectionError):
            client.sendall(words)
            client.shutdown(socket.SHUT_WR)
            while client.recv(4096):
                pass

    with tempfile.TemporaryDirectory() as folder, socket.create_server(folder + "/s", family=socket.AF_UNIX) as server:
        threading.Thread(target=speak, daemon=True).start()
        yield folder + "/s"


class BlockingTest(unittest.TestCase):
    def setUp(self) -> None:
        self.server, self.client = Channel(daemon.path), Channel(daemon.path)
        self.addCleanup(self.server.close)
        self.addCleanup(self.client.close)
        self.address = daemon.address()
        self.server.listen(self.address)

    def expect(self, channel: Channel, wanted: str) -> Event:
        event = channel.get_event(PATIENCE)
        self.assertEqual(event.type, wanted, event)
        return event

    def test_both_ends_are_told_the_same(self) -> None:
        terms = Terms(qpn=500, steps=True, private_data=b"\0\xff", max_reads_out=3, retry_count=0, mtu=512)
        ours = self.client.connect(self.address, terms)
        request = self.expect(self.server, "request")
        self.assertEqual((request.local, request.remote_qpn, request.peer_max_reads_out), (self.address, 500, 3))
        self.assertEqual(request.private_data, b"\0\xff".ljust(56, b"\0"))
        self.server.accept(request.connection, Terms(qpn=600))
        active = self.expect(self.client, "prepare")
        self.client.prepared(ours)
        passive = self.expect(self.server, "established")
        self.assertEqual((active.local_qpn, active.remote_qpn, active.mtu), (500, 600, 512))
        self.assertEqual((active.retry_count, active.rnr_retry_count, active.vlan), (0, 7, None))
        self.assertEqual((active.send_psn, active.receive_psn), (passive.receive_psn, passive.send_psn))
        self.assertEqual([held["localQpn"] for held in self.client.status()["connections"]], [500])
        self.expect(self.client, "established")

        self.client.disconnect(ours)
        self.assertEqual(self.expect(self.client, "stop").local_qpn, 500)
        self.client.stopped(ours)
        self.assertEqual(self.expect(self.client, "disconnected").connection, ours)
        self.assertEqual(self.expect(self.server, "disconnected").cause, "peer-disconnected")

    def test_a_rejection_has_its_reason_and_data(self) -> None:
        self.client.connect(self.address)
        self.server.reject(self.expect(self.server, "request").connection, b"no")
        event = self.expect(self.client, "rejected")
        self.assertEqual((event.reject_reason, event.private_data.rstrip(b"\0")), (28, b"no"))
        self.server.unlisten(self.address)
        self.client.connect(self.address)
        self.assertEqual(self.expect(self.client, "rejected").cause, "no-listener")

    def test_refusals_leave_the_channel_working(self) -> None:
        with self.assertRaisesRegex(RefusedError, "no connection 999999") as refusal:
            self.client.disconnect(999_999)
        self.assertEqual(pickle.loads(pickle.dumps(refusal.exception)).code, "unknown-connection")
        self.assertRaises(ValueError, self.client.name, "x" * 70_000)
        self.assertRaises(ValueError, self.client.connect, self.address, Terms(timeout=float("nan")))
        self.assertRaises(TypeError, self.client.connect, self.address, Terms(private_data="cafe"))
        self.assertRaisesRegex(RefusedError, "not one JSON object", self.client.disconnect, UNREADABLE)
        self.assertRaises(TimeoutError, self.client.get_event, 0)
        self.assertRaises(TimeoutError, self.client.get_event, 0.01)
        self.assertEqual(self.client.name("é"), 0)

    def test_closing_ends_the_connections_and_the_iteration(self) -> None:
        self.client.connect(self.address)
        self.server.accept(self.expect(self.server, "request").connection)
        self.expect(self.server, "established")
        for _ in self.client:
            self.client.close()
        self.expect(self.server, "disconnected")
        self.assertRaises(ConnectionError, self.client.status)

    def test_unknown_events_and_fields_are_passed_over(self) -> None:
        words = HELLO + b'{"event":"novel"}\n{"event":"adopted","novel":1,"vlan":0}\n{"event":"cut sh'
        with stand_in(words) as path, Channel(path) as channel:
            self.assertEqual(channel.get_event(), Event(type="adopted", vlan=0))
            self.assertRaises(ConnectionResetError, channel.get_event)

    def test_opening_says_what_is_wrong(self) -> None:
        full = b'{"ok":false,"error":"too-many","text":"full"}\n'
        cases = {HELLO.replace(b"1", b"2"): ConnectionError, b"220 ready\r\n": ConnectionError, full: RefusedError}
        for words, error in cases.items():
            with stand_in(words) as path:
                self.assertRaises(error, Channel, path)
            with stand_in(words) as path:
                self.assertRaises(error, asyncio.run, AsyncChannel(path).open())


class AsyncTest(unittest.IsolatedAsyncioTestCase):
    async def expect(self, channel: AsyncChannel, wanted: str) -> Event:
        event = await asyncio.wait_for(channel.get_event(), PATIENCE)
        self.assertEqual(event.type, wanted, event)
        return event

    async def test_tasks_share_a_channel(self) -> None:
        async def serve() -> None:
            async for event in server:
                if event.type == "request":
                    await server.accept(event.connection, Terms(steps=True, private_data=event.private_data))
                elif event.type == "prepare":
                    await server.prepared(event.connection)
                elif event.type == "stop":
                    await server.stopped(event.connection)

        address = daemon.address()
        async with AsyncChannel(daemon.path) as server, AsyncChannel(daemon.path) as client:
            await server.listen(address)
            serving = asyncio.create_task(serve())
            calls = [client.connect(address, Terms(private_data=bytes([i]))) for i in range(200)]
            numbers = await asyncio.gather(*calls)
            events = [await self.expect(client, "established") for _ in numbers]
            self.assertEqual({e.private_data[0]: e.connection for e in events}, dict(enumerate(numbers)))
            self.assertEqual(len((await client.status())["connections"]), 200)
            await asyncio.gather(*map(client.disconnect, numbers))
            self.assertCountEqual([(await self.expect(client, "disconnected")).connection for _ in numbers], numbers)
        with contextlib.suppress(ConnectionError):
            await asyncio.wait_for(serving, PATIENCE)

    async def test_cancelling_loses_nothing(self) -> None:
        address = daemon.address()
        async with AsyncChannel(daemon.path) as server, AsyncChannel(daemon.path) as client:
            self.assertEqual(await server.name("cancelling"), 0)
            await server.listen(address)
            tasks = [asyncio.create_task(call) for call in (server.get_event(), client.connect(address))]
            await asyncio.sleep(0)
            for task in tasks:
                task.cancel()
            await server.reject((await self.expect(server, "request")).connection, b"!")
            self.assertEqual((await self.expect(client, "rejected")).private_data[:1], b"!")
            with self.assertRaises(RefusedError):
                await client.unlisten(address)

    async def test_closing_ends_the_iteration(self) -> None:
        async with AsyncChannel(daemon.path) as channel:
            waiting = asyncio.ensure_future(anext(aiter(channel), "the end"))
            await asyncio.sleep(0)
        self.assertEqual(await asyncio.wait_for(waiting, PATIENCE), "the end")

    async def test_a_refusal_without_an_id_reaches_its_caller(self) -> None:
        async with AsyncChannel(daemon.path) as channel:
            calls = asyncio.gather(channel.disconnect(UNREADABLE), channel.name("next"), return_exceptions=True)
            refusal, adopted = await asyncio.wait_for(calls, PATIENCE)
        self.assertEqual((refusal.code, adopted), ("bad-json", 0))

    async def test_closing_ends_an_open_that_is_under_way(self) -> None:
        for turns in range(1, 8):
            with tempfile.TemporaryDirectory() as folder, socket.socket(socket.AF_UNIX) as silent:
                silent.bind(folder + "/s")
                silent.listen()
                channel = AsyncChannel(folder + "/s")
                opening = asyncio.create_task(channel.open())
                for _ in range(turns):
                    await asyncio.sleep(0)
                await channel.close()
                with self.assertRaises(ConnectionError):
                    await asyncio.wait_for(opening, PATIENCE)
                with silent.accept()[0] as theirs:
                    theirs.settimeout(PATIENCE)
                    self.assertEqual(await asyncio.to_thread(theirs.recv, 1), b"")

    async def test_the_model_takes_every_term_and_then_is_killed(self) -> None:
        model = Daemon("model")
        self.addCleanup(model.kill)
        every = {field.name: 4 for field in dataclasses.fields(Terms)}
        every |= {"private_data": b"x", "steps": True, "hardware_handshake": False, "from_": model.host}
        every |= {"mtu": 256, "slot_bytes": 256, "completion_doorbell": 8, "timeout": 600}
        every |= {"receive_queue": 0x1000, "send_queue": 0xA350_0000_0000_0000, "completion_queue": 0x2000}
        address = model.address()
        with Channel(model.path) as server:
            server.listen(address)
            async with AsyncChannel(model.path) as client:
                await client.connect(address, Terms(**every))
                self.assertEqual(server.get_event(PATIENCE).remote_qpn, 4)
                waiting = [client.get_event(), client.get_event(), client.status()]
                model.process.kill()
                model.process.wait()
                for outcome in await asyncio.wait_for(asyncio.gather(*waiting, return_exceptions=True), PATIENCE):
                    self.assertIsInstance(outcome, ConnectionError)
            self.assertRaises(ConnectionError, server.get_event, PATIENCE)
            self.assertRaises(ConnectionError, server.status)


class PackageTest(unittest.TestCase):
    def test_the_two_channels_take_the_same_requests(self) -> None:
        for name in vars(Channel).keys() - {"get_event"}:
            if not name.startswith("_"):
                self.assertEqual(*(inspect.signature(getattr(kind, name)) for kind in (Channel, AsyncChannel)))

    def test_the_example_stops_its_queue_pair_although_its_answers_come_late(self) -> None:
        words = HELLO + (
            b'{"id":1,"ok":true,"connection":1}\n{"event":"prepare","connection":1}\n'
            b'{"event":"stop","connection":1,"localQpn":5}\n{"event":"rejected","connection":1,"cause":"late"}\n'
            b'{"id":2,"ok":false,"error":"wrong-state","text":""}\n{"id":3,"ok":false,"error":"wrong-state","text":""}\n'
        )
        example = Path(__file__).parents[3] / "examples/python/own_device.py"
        with stand_in(words) as path:
            command = [sys.executable, "-B", example, path, "connect", "127.0.0.1:7471", "5"]
            ran = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE, check=False)
        self.assertEqual(ran.stdout.splitlines()[-2:], ["STOP localQpn=5", "REJECTED cause=late"], ran.stderr)

    def test_a_missing_daemon_is_named(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "none.sock")
            for connect in (lambda: Channel(path), lambda: asyncio.run(AsyncChannel(path).open())):
                self.assertRaisesRegex(FileNotFoundError, "no daemon answers.*none.sock", connect)

    def test_it_needs_only_the_standard_library(self) -> None:
        only_ours = {**os.environ, "PYTHONPATH": str(Path(rocecm.__file__).parents[1])}
        subprocess.run([sys.executable, "-S", "-c", "from rocecm import *"], env=only_ours, check=True)
