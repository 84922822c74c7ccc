"""Perfetto's format, against the JSON timeline of this tree and of an earlier one."""
from pathlib import Path

from .engine import built
from .measure import Command, execute, measure_in_turn
from .rows import MEMORY, TSDL, Rows, count


def size(command: Command) -> int:
    return int(execute(["bash", "-o", "pipefail", "-c", '"$@" | wc -c', "-", *command]))


def compare(rows: Rows, title: str, trace: Path, is_judged: bool) -> None:
    events, report = count(trace), rows.report
    ours: Command = [TSDL, "print", "-f", "perfetto", "--jobs", 1, trace]
    peers = (("our JSON", TSDL, None),
             ("the baseline's JSON", built(rows) / "tsdl", 5 if is_judged else None))
    report.begin(f"Timeline. {title}, {events:,} events")
    our_bytes = size(ours) / events
    for name, program, ratio in peers:
        theirs: Command = [program, "print", "-f", "chrome", "--jobs", 1, trace]
        timing, peer = measure_in_turn(ours, theirs, events)
        report.add("print -f perfetto", timing, (name, peer), ratio=ratio, mebibytes=MEMORY)
        their_bytes = size(theirs) / events
        target = verdict = ""
        if ratio and report.judges:
            target, verdict = f"{ratio}x", "met" if their_bytes >= ratio * our_bytes else "MISSED"
        if verdict == "MISSED":
            report.missed.append(f"{report.section}: size")
        report.line("its bytes for an event", f"{our_bytes:.1f}", "", name, f"{their_bytes:.1f}",
                    f"{their_bytes / our_bytes:.2f}", target, verdict)


def timeline(rows: Rows) -> None:
    """the size and speed of Perfetto's format, against JSON; the baseline is release 1.0"""
    compare(rows, "LTTng-UST", rows.main_trace(), True)
    compare(rows, "With calls and switches",
            rows.traces.synthetic("scheduled", rows.scaled(4_000_000), 64), False)


GROUPS = (timeline,)
