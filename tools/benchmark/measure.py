"""Runs commands, and prints their time and memory beside a peer's."""
import resource
import shlex
import subprocess
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

Command = Sequence[str | int | Path]

FEWEST_RUNS = 3
MOST_RUNS = 25
ENOUGH_SECONDS = 3.0


class Failure(Exception):
    """A command failed, or gave a wrong answer."""


@dataclass(frozen=True, order=True)
class Timing:
    seconds: float
    mebibytes: float
    items: int

    @property
    def nanoseconds(self) -> float:
        return self.seconds * 1e9 / max(self.items, 1)


def execute(command: Command, *, keep: bool = True, cwd: Path | None = None,
            env: Mapping[str, str] | None = None) -> str:
    words = [str(word) for word in command]
    done = subprocess.run(words, stdin=subprocess.DEVNULL, stderr=subprocess.PIPE, cwd=cwd, env=env,
                          stdout=subprocess.PIPE if keep else subprocess.DEVNULL, errors="replace")
    if done.returncode != 0:
        raise Failure(f"{shlex.join(words)} exits {done.returncode}: {done.stderr[-400:].strip()}")
    return done.stdout or ""


def run_once(command: Command, *, keep: bool = False,
             env: Mapping[str, str] | None = None) -> tuple[float, float, str]:
    """Seconds, peak MiB and output. A child of this process would report Python's own peak."""
    with tempfile.NamedTemporaryFile("r") as peak:
        start = time.perf_counter()
        output = execute(["time", "-f", "%M", "-o", peak.name, *command], keep=keep, env=env)
        return time.perf_counter() - start, int(peak.read()) / 1024, output


def measure(command: Command, items: int) -> Timing:
    """The best wall time of a few runs into /dev/null. Peers get the same rule."""
    first, mebibytes, _ = run_once(command)
    runs = [first]
    while len(runs) < FEWEST_RUNS or (len(runs) < MOST_RUNS and sum(runs) < ENOUGH_SECONDS):
        start = time.perf_counter()
        execute(command, keep=False)
        runs.append(time.perf_counter() - start)
    return Timing(min(runs), mebibytes, items)


def processor_seconds() -> float:
    """Of all finished commands."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure_in_turn(first: Command, second: Command, items: int, *,
                    processor_time: bool = False) -> tuple[Timing, Timing]:
    """For two commands so close that a drift of the machine would decide between them."""
    clock = processor_seconds if processor_time else time.perf_counter
    peaks = [run_once(command)[1] for command in (first, second)]
    runs: tuple[list[float], list[float]] = [], []
    while len(runs[0]) < FEWEST_RUNS or (len(runs[0]) < MOST_RUNS
                                         and sum(runs[0] + runs[1]) < 2 * ENOUGH_SECONDS):
        for command, seconds in zip((first, second), runs):
            start = clock()
            execute(command, keep=False)
            seconds.append(clock() - start)
    return Timing(min(runs[0]), peaks[0], items), Timing(min(runs[1]), peaks[1], items)


@dataclass
class Report:
    judges: bool
    missed: list[str] = field(default_factory=list)
    section: str = ""

    def begin(self, title: str, unit: str = "event") -> None:
        self.section = title
        print(f"\n{title}")
        self.line("job", f"ns/{unit}", "MiB", "against", f"ns/{unit}", "ratio", "target", "verdict")

    @staticmethod
    def line(*cells: str) -> None:
        print("  {:<27}{:>10}{:>7}  {:<23}{:>10}{:>8}  {:<17}{}".format(*cells).rstrip(),
              flush=True)

    def add(self, job: str, ours: Timing, peer: tuple[str, Timing] | None = None, *,
            ratio: float | None = None, mebibytes: float | None = None) -> None:
        """One row. The ratio says how many times as fast as the peer the job is, per item."""
        targets, met = [], True
        comparison = ["", "", ""]
        if peer:
            reached = peer[1].nanoseconds / ours.nanoseconds
            comparison = [peer[0], f"{peer[1].nanoseconds:,.1f}", f"{reached:.2f}"]
            if ratio:
                targets.append(f"{ratio:.3g}x")
                met = reached >= ratio
        if mebibytes:
            targets.append(f"<{mebibytes:.0f} MiB")
            met = met and ours.mebibytes < mebibytes
        if not self.judges:
            targets, met = [], True
        if not met:
            self.missed.append(f"{self.section}: {job}")
        self.line(job, f"{ours.nanoseconds:,.1f}", f"{ours.mebibytes:.1f}", *comparison,
                  ", ".join(targets), ("met" if met else "MISSED") if targets else "")

    def fail(self, row: str, failure: Failure) -> None:
        self.missed.append(f"{row}: failed")
        print(f"  {row} FAILED: {failure}", flush=True)
