"""The engine against an earlier release, a decoder written by hand, and its own cliffs."""
import struct
from pathlib import Path

from .measure import Command, Failure, execute, measure_in_turn
from .rows import TSDL, Rows, count
from .traces import HERE, ROOT

CLIFF_METADATA = """/* CTF 1.8 */
trace { major = 1; minor = 8; byte_order = le; };
clock { name = c; };
typealias integer { size = 64; } := u64;
typealias integer { size = 64; map = clock.c.value; } := time;
stream { event.header := struct { integer { size = 8; } id; time timestamp; }; };
event { name = e; id = 1; fields := struct { FIELDS }; };
"""


def built(rows: Rows) -> Path:
    """The tree of the baseline, which is a folder that is already built or else a revision."""
    def build(tree: Path) -> None:
        tree.mkdir()
        execute(["bash", "-euc", 'git -C "$0" archive "$1" | tar -x; tools/build', ROOT,
                 rows.baseline], cwd=tree)
    if Path(rows.baseline).is_dir():
        return Path(rows.baseline).resolve()
    return rows.traces.kept(f"release-{rows.baseline}", build)


def release(rows: Rows) -> None:
    """against the baseline, release 1.0, and a decoder written by hand"""
    old, trace, events = built(rows), rows.main_trace(), rows.events
    by_hand: Command = [rows.scratch / "by_hand", *sorted(trace.glob("chan*_[0-9]*"))]
    columns, fields = rows.program("read_columns"), rows.program("read_fields")
    old_fields = rows.program("read_fields", old)

    def row(job: str, ours: Command, peer: str, theirs: Command, ratio: float,
            items: int = events) -> None:
        first, second = measure_in_turn(ours, theirs, items)
        rows.report.add(job, first, (peer, second), ratio=ratio)

    if len({execute([program, trace]) for program in (columns, fields, old_fields)}) != 1:
        raise Failure("the programs that read every field disagree")
    rows.report.begin("Against the baseline, one thread")
    if len(by_hand) == 3:
        execute(["cc", "-O2", HERE / "by_hand.c", "-o", by_hand[0]])
        row("every field, batches", [columns, trace], "written by hand", by_hand, 1)
    packed_events = rows.scaled(4_000_000)
    packed = rows.traces.packed(packed_events)
    row("the same, bit-packed", [columns, packed], "baseline", [old_fields, packed], 2,
        packed_events)
    row("every field, by event", [fields, trace], "baseline", [old_fields, trace], 1)
    for job, ratio in ("count", 1), ("print", 1), ("print -f jsonl", 1), ("print -f csv", 2.5):
        words: Command = [*job.split(), "-j1", trace]
        row(job, [TSDL, *words], "baseline", [old / "tsdl", *words], ratio)
    counting: Command = [TSDL, "count", "-j1", trace]
    row("count --event", [*counting, "--event", "*alloc"], "count", counting, 1 / 1.2)
    peer = "baseline", rows.self_timed(rows.python, "read_arrow.py", trace, tree=old)
    for jobs, ratio in (1, 1.5), (2, 2.5):
        rows.report.add(f"tables to pyarrow, jobs={jobs}",
                        rows.self_timed(rows.python, "read_arrow.py", trace, jobs), peer,
                        ratio=ratio)


def threads(rows: Rows) -> None:
    """processor time with eight threads, against one"""
    trace = rows.main_trace()
    rows.report.begin("Processor time of --jobs 8")
    for job in "count", "info", "print", "print -f jsonl", "print -f csv":
        for selection in "", "--event *alloc":
            command: Command = [TSDL, *job.split(), *selection.split(), trace]
            many, one = measure_in_turn([*command, "-j8"], [*command, "-j1"], rows.events,
                                        processor_time=True)
            rows.report.add(f"{job} {selection[:7]}", many, ("--jobs 1", one),
                            ratio=1 / 1.25)
    many, one = (rows.self_timed(rows.python, "read_arrow.py", trace, jobs, processor_time=True)
                 for jobs in (8, 1))
    rows.report.add("tables to pyarrow", many, ("jobs=1", one), ratio=1 / 1.25)


def cliffs(rows: Rows) -> None:
    """a field that updates the clock, and a fourth string, against events without them"""
    events = rows.scaled(4_000_000)

    def counting(name: str, fields: str, tail: bytes) -> Command:
        def write(path: Path) -> None:
            path.mkdir()
            (path / "metadata").write_text(CLIFF_METADATA.replace("FIELDS", fields))
            (path / "stream").write_bytes(
                b"".join(struct.pack("<BQQ", 1, n, n) + tail for n in range(events)))
        trace = rows.traces.kept(f"{name}-{events}", write)
        count(trace, expected=events)
        return [TSDL, "count", "-j1", trace]

    rows.report.begin("Cliffs, counting")
    ours, plain = measure_in_turn(counting("clocked", "time at;", b""),
                                  counting("unclocked", "u64 at;", b""), events)
    rows.report.add("a clock-mapped field", ours, ("a plain field", plain), ratio=1 / 2.5)
    ours, plain = measure_in_turn(
        counting("four-strings", "u64 at; string a, b, c, d;", b"text\0" * 4),
        counting("three-strings", "u64 at; string a, b, c;", b"text\0" * 3), events)
    rows.report.add("four strings", ours, ("three strings", plain), ratio=1 / 1.3)


GROUPS = release, threads, cliffs
