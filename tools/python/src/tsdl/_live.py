"""The live sessions of an LTTng relay daemon."""
from __future__ import annotations

import ctypes
import os
from dataclasses import dataclass

from ._library import ReaderOptions, library
from ._reading import c_text, call, number


@dataclass(frozen=True)
class Session:
    """All its domains together. `url` is a path for `events`, `batches` and the others."""

    url: str
    host: str
    name: str
    streams: int
    viewers: int
    timer_us: int
    ctf_major: int


def sessions(url: str, *, relay_timeout_ms: int | None = None) -> list[Session]:
    """The live sessions of the relay at net://RELAY[:PORT]."""
    settings = ReaderOptions(
        size=ctypes.sizeof(ReaderOptions), allow_network=True,
        relay_timeout_ms=number("relay_timeout_ms", relay_timeout_ms, 0, 1, 2**31 - 1))
    records = call(library().tsdl_sessions_list, c_text(url), settings)
    found: list[Session] = []
    while records[len(found)]:
        each = records[len(found)].contents
        found.append(Session(os.fsdecode(each.url), os.fsdecode(each.host), os.fsdecode(each.name),
                             each.streams, each.viewers, each.timer_us, each.ctf_major))
    library().tsdl_sessions_free(records)
    return found
