"""Usage: read_field.py tsdl|bt2 TRACE MAX_EVENTS

Reads the time, the name and the field vtid of each event; prints EVENTS SECONDS PROCESSOR_SECONDS.
"""
import importlib
import sys
import time
from itertools import islice
from typing import Any


def with_tsdl(tsdl: Any, trace: str, most: int) -> int:
    count = 0
    for event in islice(tsdl.events(trace), most):
        event.ts, event.name, event["vtid"]
        count += 1
    return count


def with_bt2(bt2: Any, trace: str, most: int) -> int:
    count = 0
    for message in bt2.TraceCollectionMessageIterator(trace):
        if type(message) is bt2._EventMessageConst:
            event = message.event
            message.default_clock_snapshot.ns_from_origin, event.name, int(event["vtid"])
            count += 1
            if count == most:
                break
    return count


def main() -> None:
    read = {"tsdl": with_tsdl, "bt2": with_bt2}[sys.argv[1]]
    module = importlib.import_module(sys.argv[1])
    start, processor_start = time.perf_counter(), time.process_time()
    count = read(module, sys.argv[2], int(sys.argv[3]))
    print(count, time.perf_counter() - start, time.process_time() - processor_start)


if __name__ == "__main__":
    main()
