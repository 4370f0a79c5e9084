import collections
import itertools
import os
import selectors
import socket
import time
from collections.abc import Iterator
from typing import Any

from . import _messages
from ._messages import Event, Fields, Terms


class Channel:
    """A client of the daemon, for one thread at a time. Iterating over it gives its events.

    A request raises ``RefusedError`` if the daemon refuses it. Everything raises ``ConnectionError`` once the daemon
    has gone. Addresses are ``IP:PORT`` or ``[V6]:PORT``.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._socket = socket.socket(socket.AF_UNIX)
        self._numbers = itertools.count(1)
        self._input = bytearray()
        self._events: collections.deque[Event] = collections.deque()
        try:
            # A default timeout that the program has set is meant for its other sockets.
            self._socket.settimeout(None)
            with _messages.connecting_to(path):
                self._socket.connect(os.fspath(path))
            _messages.check_hello(self._receive())
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        """The daemon then ends this channel's connections at once, without steps."""
        self._socket.close()

    def __enter__(self) -> "Channel":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def get_event(self, timeout: float | None = None) -> Event:
        """The next event. Raises ``TimeoutError`` if none comes within so many seconds."""
        deadline = None if timeout is None else time.monotonic() + timeout
        while not self._events:
            self._receive(deadline)
        return self._events.popleft()

    def __iter__(self) -> Iterator[Event]:
        while self._is_open():
            yield self.get_event()

    def name(self, name: str) -> int:
        """Names the client, before it has any connection. Returns how many ``adopted`` events follow."""
        return int(self._call("name", name=name)["adopted"])

    def listen(self, address: str, backlog: int | None = None) -> None:
        self._call("listen", address=address, backlog=backlog)

    def unlisten(self, address: str) -> None:
        self._call("unlisten", address=address)

    def connect(self, address: str, terms: Terms | None = None) -> int:
        """Returns the connection's number. The outcome is an event."""
        return int(self._call("connect", terms, address=address)["connection"])

    def accept(self, connection: int, terms: Terms | None = None) -> None:
        """Answers ``request``. The outcome is an event."""
        self._call("accept", terms, connection=connection)

    def reject(self, connection: int, private_data: bytes | None = None) -> None:
        self._call("reject", connection=connection, private_data=private_data)

    def prepared(self, connection: int, error: str | None = None) -> None:
        """Answers ``prepare``. An error fails the connection."""
        self._call("prepared", connection=connection, error=error)

    def stopped(self, connection: int, error: str | None = None) -> None:
        """Answers ``stop``."""
        self._call("stopped", connection=connection, error=error)

    def disconnect(self, connection: int) -> None:
        """Also withdraws an attempt."""
        self._call("disconnect", connection=connection)

    def status(self) -> dict[str, Any]:
        """The daemon's reply, as it came."""
        return self._call("status")

    def _is_open(self) -> bool:
        return self._socket.fileno() >= 0

    def _call(self, op: str, terms: Terms | None = None, **fields: object) -> Fields:
        if not self._is_open():
            raise ConnectionError("the channel is closed")
        number = next(self._numbers)
        self._socket.sendall(_messages.encode(number, op, terms, fields), socket.MSG_NOSIGNAL)
        # The reply to a call that was interrupted may come first.
        while _messages.reply_number(line := self._receive(), number) != number:
            pass
        return _messages.check_reply(line)

    def _receive(self, deadline: float | None = None) -> Fields:
        """Reads one line, and queues it if it is an event."""
        if not self._is_open():
            raise ConnectionError("the channel is closed")
        while (end := self._input.find(b"\n")) < 0:
            if deadline is not None:
                with selectors.PollSelector() as selector:
                    selector.register(self._socket, selectors.EVENT_READ)
                    if not selector.select(deadline - time.monotonic()):
                        raise TimeoutError("no event came in time")
            if not (more := self._socket.recv(65_536)):
                raise _messages.gone()
            self._input += more
        line = _messages.decode(bytes(self._input[:end]))
        del self._input[: end + 1]
        if event := _messages.event_of(line):
            self._events.append(event)
        return line
