"""Clients of ``rocecm serve``. docs/clients.md is the guide, and docs/daemon.md says what each request and event means.

Only ``rocecm.cocotb``, which is not imported here, needs more than the standard library.
"""

from ._asyncio import AsyncChannel
from ._blocking import Channel
from ._messages import Event, RefusedError, Terms

__all__ = ["AsyncChannel", "Channel", "Event", "RefusedError", "Terms"]
