"""Usage: read_bt2.py TRACE MAX_EVENTS. Reads with python3-bt2 the values that read_arrow.py gets,
and keeps none of them; prints EVENTS SECONDS."""
import functools
import sys
import time
from collections.abc import Callable
from typing import Any

import bt2


@functools.cache
def converter(kind: type) -> Callable[[Any], Any]:
    """Cached, since bt2's classes are slow to test."""
    if issubclass(kind, bt2._EnumerationFieldConst):
        return lambda field: (int(field), field.labels)
    if issubclass(kind, bt2._IntegerFieldConst):
        return int
    if issubclass(kind, bt2._RealFieldConst):
        return float
    if issubclass(kind, bt2._ArrayFieldConst):
        return lambda field: [converter(element.__class__)(element) for element in field]
    return str


def values_of(scope: Any, names: dict[Any, list[str]], key: Any) -> list[Any]:
    if key not in names:
        names[key] = [] if scope is None else list(scope)
    return [converter((field := scope[name]).__class__)(field) for name in names[key]]


def main() -> None:
    most, count = int(sys.argv[2]), 0
    names: dict[Any, list[str]] = {}
    messages = bt2.TraceCollectionMessageIterator(sys.argv[1])
    start = time.perf_counter()
    for message in messages:
        if type(message) is bt2._PacketBeginningMessageConst:
            values_of(message.packet.context_field, names, "packet")
        elif type(message) is bt2._EventMessageConst:
            event = message.event
            message.default_clock_snapshot.ns_from_origin
            values_of(event.common_context_field, names, "common")
            values_of(event.payload_field, names, event.name)
            count += 1
            if count == most:
                break
    print(count, time.perf_counter() - start)


if __name__ == "__main__":
    main()
