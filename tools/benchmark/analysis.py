"""tsdl stats, against babeltrace2 merely reading the same trace."""
import json

from .measure import Failure, execute, measure
from .rows import MEMORY, TSDL, Rows, count


def stats(rows: Rows) -> None:
    """tsdl stats on the kernel-shaped trace, and on one with system calls and switches"""
    events = rows.scaled(4_000_000)
    for shape, title in ("kernel", "Kernel-shaped"), ("scheduled", "With calls and switches"):
        trace = rows.traces.synthetic(shape, events, 64)
        count(trace, expected=events)
        rows.report.begin(f"Statistics. {title}, {events:,} events")
        dummy = "babeltrace2 -o dummy", measure(["babeltrace2", "-o", "dummy", trace], events)
        for subject in "--slices", "--cpu":
            if shape == "scheduled" and not json.loads(
                    execute([TSDL, "stats", subject, "-f", "json", trace])):
                raise Failure(f"stats {subject} finds nothing in {trace}")
            rows.report.add(f"stats {subject}", measure([TSDL, "stats", subject, trace], events),
                            dummy, ratio=20, mebibytes=MEMORY)


GROUPS = (stats,)
