import asyncio
import itertools
import os
from collections.abc import AsyncIterator
from typing import Any

from . import _messages
from ._messages import Event, Fields, Terms

# A reply to status lists up to 65,536 connections in one line.
_LONGEST_LINE = 1 << 26


class AsyncChannel:
    """``Channel`` for asyncio, which many tasks may share: ``async with AsyncChannel(path) as channel``.

    Cancelling a call does not take its request back. Cancelling ``get_event`` loses no event.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._path = os.fspath(path)
        self._numbers = itertools.count(1)
        # In both, None says that the channel has ended.
        self._replies: dict[int, asyncio.Future[Fields | None]] = {}
        self._events: asyncio.Queue[Event | None] = asyncio.Queue()
        self._writer: asyncio.StreamWriter | None = None
        self._reading: asyncio.Task[None] | None = None
        self._failure: Exception | None = None
        self._closed = False

    async def open(self) -> None:
        """Connects, for a program that does not use ``async with``."""
        if self._writer or self._closed:
            raise RuntimeError("a channel is opened only once")
        with _messages.connecting_to(self._path):
            reader, self._writer = await asyncio.open_unix_connection(self._path, limit=_LONGEST_LINE)
        try:
            if self._failure:
                raise self._failure
            _messages.check_hello(await _read_line(reader))
        except BaseException:
            self._writer.transport.abort()
            self._writer = None
            raise
        self._reading = asyncio.create_task(self._read(reader))

    async def close(self) -> None:
        """The daemon then ends this channel's connections at once, without steps."""
        self._closed = True
        self._end(ConnectionError("the channel is closed"))
        if self._reading:
            await asyncio.wait([self._reading])

    async def __aenter__(self) -> "AsyncChannel":
        await self.open()
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()

    async def get_event(self) -> Event:
        if self._events.empty():
            self._open_writer()
        if event := await self._events.get():
            return event
        self._events.put_nowait(None)
        raise self._failure or _messages.gone()

    async def __aiter__(self) -> AsyncIterator[Event]:
        try:
            while not self._closed:
                yield await self.get_event()
        except ConnectionError:
            if not self._closed:
                raise

    async def name(self, name: str) -> int:
        return int((await self._call("name", name=name))["adopted"])

    async def listen(self, address: str, backlog: int | None = None) -> None:
        await self._call("listen", address=address, backlog=backlog)

    async def unlisten(self, address: str) -> None:
        await self._call("unlisten", address=address)

    async def connect(self, address: str, terms: Terms | None = None) -> int:
        return int((await self._call("connect", terms, address=address))["connection"])

    async def accept(self, connection: int, terms: Terms | None = None) -> None:
        await self._call("accept", terms, connection=connection)

    async def reject(self, connection: int, private_data: bytes | None = None) -> None:
        await self._call("reject", connection=connection, private_data=private_data)

    async def prepared(self, connection: int, error: str | None = None) -> None:
        await self._call("prepared", connection=connection, error=error)

    async def stopped(self, connection: int, error: str | None = None) -> None:
        await self._call("stopped", connection=connection, error=error)

    async def disconnect(self, connection: int) -> None:
        await self._call("disconnect", connection=connection)

    async def status(self) -> dict[str, Any]:
        return await self._call("status")

    def _open_writer(self) -> asyncio.StreamWriter:
        if self._failure:
            raise self._failure.with_traceback(None)
        if not (self._writer and self._reading):
            raise RuntimeError("the channel is not open: use 'async with', or await open()")
        return self._writer

    async def _call(self, op: str, terms: Terms | None = None, **fields: object) -> Fields:
        number = next(self._numbers)
        # Nothing is drained: each caller waits for its reply, which bounds the buffer.
        self._open_writer().write(_messages.encode(number, op, terms, fields))
        self._replies[number] = asyncio.get_running_loop().create_future()
        if reply := await self._replies[number]:
            return _messages.check_reply(reply)
        raise self._failure or _messages.gone()

    async def _read(self, reader: asyncio.StreamReader) -> None:
        try:
            while True:
                line = await _read_line(reader)
                if event := _messages.event_of(line):
                    self._events.put_nowait(event)
                elif (reply := self._take_reply(line)) and not reply.cancelled():
                    reply.set_result(line)
                    # The caller of connect learns its number before another task gets an event with it.
                    await asyncio.sleep(0)
        except Exception as failure:
            self._end(failure)

    def _take_reply(self, line: Fields) -> asyncio.Future[Fields | None] | None:
        oldest = next(iter(self._replies), 0)
        return self._replies.pop(_messages.reply_number(line, oldest), None)

    def _end(self, failure: Exception) -> None:
        if self._failure:
            return
        self._failure = failure
        if self._writer:
            self._writer.transport.abort()
        self._events.put_nowait(None)
        for reply in self._replies.values():
            if not reply.cancelled():
                reply.set_result(None)
        self._replies.clear()


async def _read_line(reader: asyncio.StreamReader) -> Fields:
    line = await reader.readline()
    if not line.endswith(b"\n"):
        raise _messages.gone()
    return _messages.decode(line)
