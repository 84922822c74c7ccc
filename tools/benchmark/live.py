"""Viewers of a real LTTng live session."""
import os
import statistics
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from .live_session import Daemons, daemons, wait_for
from .measure import Failure, Report, execute
from .rows import TSDL, Rows
from .traces import ROOT

VIEWERS = {"tsdl": [str(TSDL), "print"], "babeltrace2": ["babeltrace2", "-i", "lttng-live"]}
IDLE_SECONDS = 5
PROCESSES = 1000


@dataclass
class Viewer:
    process: "subprocess.Popen[bytes]"
    lines: int = 0
    delays: list[float] = field(default_factory=list)  # of the last event of each read
    seconds: float = 0  # of the processor, once it has ended

    def read(self) -> None:
        assert self.process.stdout
        while chunk := os.read(self.process.stdout.fileno(), 1 << 20):
            self.lines += chunk.count(b"\n")
            last = chunk[:-1].rpartition(b"\n")[2]
            if chunk.endswith(b"\n") and last.startswith(b"[") and b"] " in last:
                self.delays.append(time.time() - float(last[1:last.index(b"]")]))

    def running_seconds(self) -> float:
        return int(Path(f"/proc/{self.process.pid}/schedstat").read_text().split()[0]) / 1e9


@contextmanager
def viewing(lttng: Daemons, name: str, job: str) -> Iterator[Viewer]:
    url = lttng.start(f"{job}-{name}")
    # Into a pipe, babeltrace2's events would be late by its buffer alone.
    prefix = ["stdbuf", "-oL"] if job == "delay" else []
    with subprocess.Popen([*prefix, *VIEWERS[name], "--clock-seconds", url],
                          stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        viewer = Viewer(process)
        reader = threading.Thread(target=viewer.read)
        reader.start()
        try:
            wait_for(f"{name} to attach", lambda: "1 client" in execute([TSDL, lttng.origin]))
            yield viewer
            lttng.lttng("destroy")
            _, status, usage = os.wait4(process.pid, 0)
        except BaseException:
            process.kill()
            raise
        finally:
            reader.join()
        if status:
            raise Failure(f"{name} fails on the live session '{job}'")
        viewer.seconds = usage.ru_utime + usage.ru_stime


def judge(report: Report, job: str, ours: float, peer: tuple[str, float], target: str,
          is_met: bool) -> None:
    if report.judges and not is_met:
        report.missed.append(f"{report.section}: {job}")
    verdict = (target, "met" if is_met else "MISSED") if report.judges else ("", "")
    report.line(job, f"{ours:,.2f}", "", peer[0], f"{peer[1]:,.2f}",
                f"{peer[1] / max(ours, 1e-9):.2f}", *verdict)


def at_full_speed(lttng: Daemons, name: str, events: int) -> tuple[float, float]:
    """Processor nanoseconds for an event, and the milliseconds by which the last one is behind."""
    with viewing(lttng, name, "speed") as viewer:
        lttng.work(events)
        ended = time.monotonic()
    if viewer.lines != events:
        raise Failure(f"{name} prints {viewer.lines:,} of {events:,} live events")
    return viewer.seconds * 1e9 / events, (time.monotonic() - ended) * 1000


def at_leisure(lttng: Daemons, name: str) -> tuple[float, float]:
    """The median delay in milliseconds, and the percentage of a core when idle."""
    with viewing(lttng, name, "delay") as viewer:
        for step in range(40):
            lttng.work(2)
            time.sleep(0.1 + step % 10 / 100)
        time.sleep(0.5)
        before = viewer.running_seconds()
        time.sleep(IDLE_SECONDS)
        share = (viewer.running_seconds() - before) / IDLE_SECONDS
    return statistics.median(viewer.delays) * 1000, share * 100


def with_many_processes(count: int) -> tuple[float, float]:
    """Resident MiB after a tenth of them, and after all.

    The tests' scripted relay plays them, since LTTng itself starts about ten in a second.
    """
    early, late = execute([sys.executable, "-B", ROOT / "tests/command/many_processes.py", count],
                          env={**os.environ, "TSDL": str(TSDL)}).split()
    return float(early), float(late)


def live(rows: Rows) -> None:
    """a live session against babeltrace2: processor time, delay, idling and memory"""
    report, events = rows.report, 2 * rows.scaled(2_000_000)
    processes = max(rows.scaled(PROCESSES), 10)
    report.section = f"LTTng live, {events:,} events, a timer of 100 ms"
    print(f"\n{report.section}")
    report.line("job", "figure", "", "against", "figure", "ratio", "target", "verdict")
    with daemons() as lttng:
        (cost, lag), (peer_cost, peer_lag) = (at_full_speed(lttng, each, events)
                                              for each in VIEWERS)
        judge(report, "processor, ns/event", cost, ("babeltrace2", peer_cost), "10x",
              10 * cost <= peer_cost)
        judge(report, "end after the workload, ms", lag, ("babeltrace2", peer_lag), "<1000 ms",
              lag < 1000)
        (delay, idle), (peer_delay, peer_idle) = (at_leisure(lttng, each) for each in VIEWERS)
        judge(report, "median delay, ms", delay, ("babeltrace2", peer_delay), "1x",
              delay <= peer_delay)
        judge(report, "idle, % of a core", idle, ("babeltrace2", peer_idle), "<1%", idle < 1)
    early, late = with_many_processes(processes)
    judge(report, f"MiB, {processes:,} processes", late, ("after a tenth", early), "<+2 MiB",
          late - early < 2)


GROUPS = (live,)
