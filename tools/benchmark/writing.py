"""tsdl cut and tsdl write, beside babeltrace2's writer and cp."""
import shutil
import time

from .measure import FEWEST_RUNS, Command, Failure, Timing, execute, run_once
from .rows import MEMORY, TSDL, Rows, count, start_of_last


def writing(rows: Rows) -> None:
    """tsdl cut and tsdl write"""
    trace, events = rows.main_trace(), rows.events
    out = rows.scratch / "written"

    def timed(command: Command, items: int, kept: int | None = None) -> Timing:
        """The best of a few runs, each into a new folder, which must then hold `kept` events."""
        shutil.rmtree(out, ignore_errors=True)
        seconds, mebibytes, _ = run_once(command)
        if kept is not None and count(out) != kept:
            raise Failure(f"the output of {command[1]} does not hold {kept} events")
        for _ in range(FEWEST_RUNS - 1):
            shutil.rmtree(out)
            start = time.perf_counter()
            execute(command, keep=False)
            seconds = min(seconds, time.perf_counter() - start)
        return Timing(seconds, mebibytes, items)

    def cut(*selection: str, changes: Command = ()) -> Timing:
        return timed([TSDL, "cut", *selection, *changes, trace, "-o", out], events,
                     count(*selection, trace))

    rows.report.begin(f"Writing, {events:,} events")
    sink = "babeltrace2 -o ctf", timed(["babeltrace2", trace, "-o", "ctf", "-w", out], events)
    rows.report.add("cut without one class", cut("--exclude", "bench:open"), sink, ratio=20,
                    mebibytes=MEMORY)
    rows.report.add("cut --to ctf2", cut(changes=["--to=ctf2"]), sink, mebibytes=MEMORY)
    rows.report.add("cut --redact", cut(changes=["--redact=common.procname"]), sink,
                    mebibytes=MEMORY)
    for share in 1, 2, 10:
        kept, part = events // share, rows.scratch / "part"
        ours = cut("--begin", start_of_last(trace, kept))
        out.rename(part)
        copy = timed(["cp", "-r", "--reflink=never", part, out], kept)
        shutil.rmtree(part)
        rows.report.add(f"cut by time, 1/{share}", Timing(ours.seconds, ours.mebibytes, kept),
                        ("cp of its output", copy), ratio=1 / 3, mebibytes=MEMORY)
    lines, some = rows.scratch / "events.jsonl", events // 10
    execute([TSDL, "print", "-f", "jsonl", "--limit", some, trace, "-o", lines])
    rows.report.add("write", timed([TSDL, "write", "--metadata", trace, "-o", out, lines], some,
                                   some), mebibytes=MEMORY)
    lines.unlink()
    shutil.rmtree(out)


GROUPS = (writing,)
