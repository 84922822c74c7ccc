"""--debug-info and --symbols, against babeltrace2 --debug-info."""
import tempfile
from pathlib import Path

from .measure import Failure, execute, measure
from .rows import MEMORY, TSDL, Rows, count
from .traces import PRODUCERS

EVENTS_PER_ROUND = 8 / 3


def record(path: Path, rounds: int) -> None:
    """The program is kept with its trace. It runs as another user, who must reach it."""
    path.mkdir()
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "calls")
        program.parent.chmod(0o755)
        execute(["cc", "-O2", "-g", f"-I{PRODUCERS}", PRODUCERS / "calls.c", "-o", program,
                 "-llttng-ust", "-ldl"])
        execute([PRODUCERS / "record-lttng", path / "trace", "1M", program, rounds])
        execute(["cp", "--parents", program, path])


def symbols(rows: Rows) -> None:
    """printing with --debug-info and --symbols"""
    rounds = int(rows.scaled(2_000_000) / EVENTS_PER_ROUND) + 1
    root = rows.traces.kept(f"calls-{rounds}", lambda path: record(path, rounds))
    trace, option = root / "trace", f"--debug-info-target-prefix={root}"
    events = count(trace)
    if 'func = "serve+' not in execute([TSDL, "print", "--limit", 1000, option, trace]):
        raise Failure(f"--debug-info names no function in {trace}")
    rows.report.begin(f"Names for addresses. LTTng-UST with ip, {events:,} events")
    peer = "babeltrace2 --debug-info", measure(["babeltrace2", option, trace], events)
    for job, more, ratio in (("print --debug-info", "", 20), ("the same, -j1", "-j1", 20),
                             ("print --symbols=handler", "--symbols=handler", None)):
        rows.report.add(job, measure([TSDL, "print", option, *more.split(), trace], events), peer,
                        ratio=ratio, mebibytes=MEMORY)


GROUPS = (symbols,)
