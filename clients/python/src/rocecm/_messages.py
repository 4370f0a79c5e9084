"""Values to the daemon's lines, and back. Checking them is the daemon's job."""

import contextlib
import dataclasses
import functools
import json
import os
import re
from collections.abc import Iterator
from typing import Any, Literal, get_args

Fields = dict[str, Any]
EventType = Literal["request", "prepare", "established", "adopted", "stop", "rejected", "unreachable", "disconnected"]

_PROTOCOL = 1
_LONGEST_REQUEST = 65_536


class RefusedError(Exception):
    """The daemon refused a request, which has changed nothing. ``code`` is like ``"unknown-connection"``."""

    def __init__(self, code: str, text: str) -> None:
        super().__init__(code, text)
        self.code = code
        self.text = text

    def __str__(self) -> str:
        return self.text


@dataclasses.dataclass(frozen=True, kw_only=True)
class Terms:
    """For ``connect`` and ``accept``. None leaves the choice to the daemon. Times are in seconds."""

    private_data: bytes | None = None
    qpn: int | None = None
    steps: bool | None = None
    step_timeout: float | None = None
    max_reads_out: int | None = None
    max_reads_in: int | None = None
    retry_count: int | None = None
    rnr_retry_count: int | None = None
    mtu: int | None = None
    traffic_class: int | None = None
    cm_retries: int | None = None
    from_: str | None = None
    ack_timeout: float | None = None
    response_timeout: float | None = None
    timeout: float | None = None
    # ERNIC only. The queues and doorbells are bus addresses.
    send_depth: int | None = None
    receive_depth: int | None = None
    slot_bytes: int | None = None
    protection_domain: int | None = None
    hardware_handshake: bool | None = None
    rnr_timer: int | None = None
    receive_queue: int | None = None
    send_queue: int | None = None
    completion_queue: int | None = None
    receive_doorbell: int | None = None
    completion_doorbell: int | None = None


@dataclasses.dataclass(frozen=True, kw_only=True)
class Event:
    """What an event lacks is 0 or empty. Later releases may add types and fields."""

    type: EventType
    time: float = 0.0
    # 0 for a request that the daemon rejected by itself.
    connection: int = 0
    local: str = ""
    peer: str = ""
    private_data: bytes = b""
    # request, with remote_qpn
    peer_max_reads_out: int = 0
    peer_max_reads_in: int = 0
    # prepare, established and adopted; stop has local_qpn
    local_qpn: int = 0
    remote_qpn: int = 0
    send_psn: int = 0
    receive_psn: int = 0
    mtu: int = 0
    max_reads_out: int = 0
    max_reads_in: int = 0
    # prepare
    local_mac: str = ""
    next_hop_mac: str = ""
    hop_limit: int = 0
    traffic_class: int = 0
    flow_label: int = 0
    udp_source_port: int = 0
    partition_key: int = 0
    service_level: int = 0
    retry_count: int = 0
    rnr_retry_count: int = 0
    ack_timeout_exponent: int = 0
    vlan: int | None = None
    vlan_priority: int = 0
    # rejected, unreachable and disconnected, one of which is a connection's last event
    reject_reason: int = 0
    cause: str = ""
    text: str = ""


@functools.cache
def _wire_name(name: str) -> str:
    return re.sub(r"_(.?)", lambda match: match[1].upper(), name)


_EVENT_FIELDS = {_wire_name(field.name): field.name for field in dataclasses.fields(Event)}
_EVENT_FIELDS |= {"event": _EVENT_FIELDS.pop("type"), "reason": _EVENT_FIELDS.pop("rejectReason")}


def encode(number: int, op: str, terms: Terms | None, fields: Fields) -> bytes:
    given = fields | (vars(terms) if terms else {})
    request = {_wire_name(name): value for name, value in given.items() if value is not None}
    if "privateData" in request:
        request["privateData"] = memoryview(request["privateData"]).hex()
    line = json.dumps({"op": op, "id": number} | request, allow_nan=False).encode() + b"\n"
    if len(line) > _LONGEST_REQUEST:
        raise ValueError(f"a request may have at most {_LONGEST_REQUEST} bytes")
    return line


@contextlib.contextmanager
def connecting_to(path: str | os.PathLike[str]) -> Iterator[None]:
    """A socket's own errors do not name its path."""
    try:
        yield
    except (FileNotFoundError, ConnectionRefusedError) as error:
        raise OSError(error.errno, "no daemon answers; start `rocecm serve`", os.fspath(path)) from None


def gone() -> ConnectionError:
    return ConnectionResetError("the daemon has gone")


def decode(line: bytes) -> Fields:
    try:
        fields = json.loads(line)
    except ValueError:
        fields = None
    if not isinstance(fields, dict):
        raise ConnectionError(f"what answers is not rocecm: {line[:80]!r}")
    return fields


def check_hello(fields: Fields) -> None:
    if "ok" in fields:
        check_reply(fields)
    if fields.get("protocol") != _PROTOCOL:
        raise ConnectionError(f"what answers does not speak rocecm's protocol {_PROTOCOL}")


def reply_number(fields: Fields, oldest: int) -> int:
    """The request that a line answers, or 0. Replies come in order, and that to an unreadable request has no id."""
    return int(fields.get("id", oldest)) if "ok" in fields else 0


def check_reply(fields: Fields) -> Fields:
    if not fields["ok"]:
        raise RefusedError(fields["error"], fields["text"])
    return fields


def event_of(fields: Fields) -> Event | None:
    """None for a reply, and for an event that this release does not know."""
    if fields.get("event") not in get_args(EventType):
        return None
    known = {_EVENT_FIELDS[name]: value for name, value in fields.items() if name in _EVENT_FIELDS}
    known["private_data"] = bytes.fromhex(known.get("private_data", ""))
    return Event(**known)
