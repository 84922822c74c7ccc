"""What the benchmark measures. Each public method of Rows is a group that can be run alone."""
import json
import os
import shutil
from dataclasses import dataclass
from pathlib import Path

from .measure import (FEWEST_RUNS, Command, Failure, Report, Timing, execute, measure,
                      measure_in_turn, run_once)
from .tracers import compare_tracers
from .traces import HERE, ROOT, Traces, large_metadata

FULL_SIZE = 10_000_000
MEMORY = 64
TSDL = ROOT / "tsdl"


def count(*arguments: str | Path, expected: int | None = None) -> int:
    """Also brings the trace into the page cache."""
    events = int(execute([TSDL, "count", *arguments]))
    if expected is not None and events != expected:
        raise Failure(f"counted {events} events in {arguments[-1]}, which holds {expected}")
    return events


def seconds_text(ns: int) -> str:
    return f"{ns // 10**9}.{ns % 10**9:09}"


def start_of_last(trace: Path, events: int) -> str:
    """The time from which on the trace holds that many events."""
    low = json.loads(execute([TSDL, "print", "-f", "jsonl", "--limit", 1, trace]))["ts"]
    high = low + 3600 * 10**9
    while high - low > 1:
        middle = (low + high) // 2
        if count("--limit", str(events), "--begin", seconds_text(middle), trace) == events:
            low = middle
        else:
            high = middle
    return seconds_text(low)


def digest(command: Command) -> str:
    return execute(["bash", "-o", "pipefail", "-c", '"$@" | cksum', "-", *command])


@dataclass
class Rows:
    events: int
    traces: Traces
    extra_traces: list[Path]
    scratch: Path
    python: str
    baseline: str
    report: Report

    def scaled(self, size: int) -> int:
        return max(size * self.events // FULL_SIZE, 1)

    def main_trace(self) -> Path:
        trace = self.traces.lttng(self.events)
        count(trace, expected=self.events)
        return trace

    def program(self, name: str, tree: Path = ROOT) -> Path:
        """One of the benchmark's C programs, on the shared library of that tree."""
        program, libraries = self.scratch / f"{name}-{tree.name}", tree / ".libs"
        if not program.exists():
            execute(["cc", "-O2", f"-I{tree}/include", HERE / f"{name}.c", "-o", program,
                     f"-L{libraries}", f"-Wl,-rpath,{libraries}", "-ltsdl"])
        return program

    @staticmethod
    def self_timed(python: str, script: str, *arguments: Path | int | str, tree: Path = ROOT,
                   processor_time: bool = False) -> Timing:
        """A Python program that prints its events, its seconds and maybe its processor seconds."""
        timings: list[Timing] = []
        while len(timings) < FEWEST_RUNS:
            _, mebibytes, output = run_once(
                [python, "-B", ROOT / "tools/python/benchmark" / script, *arguments], keep=True,
                env={**os.environ, "PYTHONPATH": str(tree / "tools/python/src"),
                     "TSDL_LIBRARY": str(tree / ".libs/libtsdl.so")})
            events, *seconds = output.split()
            timings.append(Timing(float(seconds[processor_time]), mebibytes, int(events)))
        return min(timings)

    def compare(self, title: str, trace: Path, share: float,
                expected: int | None = None) -> dict[str, Timing]:
        """The jobs of a trace against babeltrace2, with this share of the main trace's targets."""
        events = count(trace, expected=expected)
        self.report.begin(f"{title}, {events:,} events")
        dummy = "babeltrace2 -o dummy", measure(["babeltrace2", "-o", "dummy", trace], events)
        text = "babeltrace2", measure(["babeltrace2", trace], events)
        ours: dict[str, Timing] = {}

        def row(job: str, threads: int, peer: tuple[str, Timing], ratio: float) -> None:
            name = f"{job} --jobs {threads}"
            ours[name] = measure([TSDL, *job.split(), "--jobs", threads, trace], events)
            self.report.add(name, ours[name], peer, ratio=ratio * share, mebibytes=MEMORY)

        row("count", 1, dummy, 60)
        files: Command = ["find", trace, "-type", "f", "-exec", "cat", "{}", "+"]
        self.report.add("count --jobs 1", ours["count --jobs 1"], ("cat", measure(files, events)))
        row("count", 2, ("count --jobs 1", ours["count --jobs 1"]), 1.7)
        for way, program in ("batches", "read_columns"), ("by event", "read_fields"):
            self.report.add(f"every field, {way}", measure([self.program(program), trace], events),
                            dummy, ratio=30 * share if way == "batches" else None, mebibytes=MEMORY)
        for job in "print", "print -f jsonl":
            row(job, 1, text, 28)
            row(job, 2, text, 48)
            if len({digest([TSDL, *job.split(), "--jobs", n, trace]) for n in (1, 2)}) != 1:
                raise Failure(f"the output of {job} depends on --jobs")
        return ours

    def lttng(self) -> None:
        """a recorded LTTng-UST trace, against babeltrace2 and babeltrace 1.5"""
        trace = self.main_trace()
        ours = self.compare("LTTng-UST", trace, 1)
        for job, output in ("count --jobs 1", "dummy"), ("print --jobs 1", "text"):
            peer = measure(["babeltrace", "-o", output, trace], self.events)
            self.report.add(job, ours[job], (f"babeltrace 1.5, {output}", peer))

    def kernel(self) -> None:
        """compact headers, 1,000 classes and 64 streams"""
        events = self.scaled(4_000_000)
        self.compare("Kernel-shaped", self.traces.synthetic("kernel", events, 64), 0.5, events)

    def packed(self) -> None:
        """big-endian bit-packed fields from barectf, in one stream"""
        events = self.scaled(4_000_000)
        self.compare("Bit-packed barectf", self.traces.packed(events), 0.5, events)

    def bulky(self) -> None:
        """long strings and large arrays"""
        events = self.scaled(200_000)
        self.compare("Long strings and large arrays", self.traces.synthetic("bulky", events, 2),
                     0.5, events)

    def extra(self) -> None:
        """the traces given with --trace"""
        for trace in self.extra_traces:
            self.compare(trace.name, trace, 0)

    def lint(self) -> None:
        """large metadata against babeltrace2, and ten times as much against a tenth"""
        self.report.begin("Lint", "byte")
        kernel = self.traces.synthetic("kernel", 1)
        for name, trace in [("kernel-shaped", kernel), *((t.name, t) for t in self.extra_traces)]:
            alone = self.scratch / "alone"
            alone.mkdir(exist_ok=True)
            size = shutil.copyfile(trace / "metadata", alone / "metadata").stat().st_size
            peer = measure(["babeltrace2", "-o", "dummy", alone], size)
            # On small files both programs spend their time starting.
            self.report.add(f"{name}, {size // 1000} KB", measure([TSDL, "lint", alone], size),
                            ("babeltrace2 -o dummy", peer), ratio=4 if size > 250_000 else None)
        self.report.begin("Lint grows linearly", "item")
        for kind in "events", "aliases", "members", "labels":
            timings = []
            for items in 10_000, 100_000:
                (self.scratch / kind).write_text(large_metadata(kind, items))
                timings.append(measure([TSDL, "lint", self.scratch / kind], items))
            self.report.add(f"100,000 {kind}", timings[1], (f"10,000 {kind}", timings[0]),
                            ratio=0.5, mebibytes=10 * timings[0].mebibytes)

    def seek(self) -> None:
        """printing the last 0.1% with --begin"""
        trace, events = self.main_trace(), self.scaled(10_000)
        self.report.begin(f"The last {events:,} events")
        window: Command = ["--begin", start_of_last(trace, events), trace]
        self.report.add("print --begin", measure([TSDL, "print", *window], events),
                        ("babeltrace2 --begin", measure(["babeltrace2", *window], events)),
                        ratio=200, mebibytes=MEMORY)

    def files(self) -> None:
        """10,000 stream files under ulimit -n 256"""
        events = max(self.scaled(1_000_000), 10_000)
        trace = self.traces.synthetic("kernel", events, 10_000)
        limited: Command = ["prlimit", "--nofile=256", TSDL]
        self.report.begin(f"10,000 files, 256 descriptors, {events:,} events")
        if int(execute([*limited, "count", trace])) != events:
            raise Failure("events are missing")
        for job in "count", "print":
            self.report.add(job, measure([*limited, job, trace], events), mebibytes=MEMORY)

    def unframed(self) -> None:
        """4 GiB without packets"""
        events = self.scaled((4 << 30) // 64)
        with self.traces.passing("unframed", events) as trace:
            count(trace, expected=events)
            self.report.begin(f"One stream of {64 * events / 2**30:.2f} GiB without packets")
            self.report.add("count", measure([TSDL, "count", trace], events), mebibytes=MEMORY)

    def linear(self) -> None:
        """1, 10 and 100 million events"""
        self.report.begin("Time grows linearly (kernel-shaped, 4 streams, --jobs 1)")
        first: dict[str, tuple[str, Timing]] = {}
        for events in map(self.scaled, (1_000_000, 10_000_000, 100_000_000)):
            with self.traces.passing("kernel", events, 4) as trace:
                count(trace, expected=events)
                for job in "count", "print":
                    name = f"{job} {events:,}"
                    timing = measure([TSDL, job, "--jobs", 1, trace], events)
                    self.report.add(name, timing, first.get(job), ratio=0.8, mebibytes=MEMORY)
                    first.setdefault(job, (name, timing))

    def ctf2(self) -> None:
        """the LTTng trace with its metadata converted"""
        trace, converted = self.main_trace(), self.scratch / "ctf2"
        converted.write_text(execute([TSDL, "metadata", "-f", "ctf2", trace]))
        count("--metadata", converted, trace, expected=self.events)
        self.report.begin("CTF 2 metadata")
        for job in "count", "print":
            command: Command = [TSDL, job, "--jobs", 1, trace]
            ours, peer = measure_in_turn([*command, "--metadata", converted], command, self.events)
            self.report.add(f"{job} --jobs 1", ours, ("with TSDL", peer), ratio=1 / 1.1)

    def logs(self) -> None:
        """CPEL and CSEL against CTF"""
        command: Command = [TSDL, "count", "--jobs", 1]
        peer = "LTTng-UST trace", measure([*command, self.main_trace()], self.events)
        self.report.begin(f"Event logs, {self.events:,} events")
        for shape in "cpel", "csel":
            log = self.traces.synthetic(shape, self.events) / f"{shape}_0"
            count(log, expected=self.events)
            self.report.add(f"count --jobs 1, {shape.upper()}",
                            measure([*command, log], self.events), peer, ratio=0.5,
                            mebibytes=MEMORY)

    def arrow(self) -> None:
        """all tables into pyarrow, and events one by one, against python3-bt2"""
        trace = self.main_trace()
        self.report.begin("Python")
        ours = self.self_timed(self.python, "read_arrow.py", trace)
        if ours.items != self.events:
            raise Failure(f"pyarrow got {ours.items} of {self.events} events")
        peer = self.self_timed("/usr/bin/python3", "read_bt2.py", trace, self.scaled(200_000))
        self.report.add("all tables to pyarrow", ours, ("python3-bt2", peer), ratio=200)
        ours = self.self_timed("/usr/bin/python3", "read_field.py", "tsdl", trace, self.events)
        peer = self.self_timed("/usr/bin/python3", "read_field.py", "bt2", trace,
                               self.scaled(200_000))
        self.report.add("events, one field", ours, ("python3-bt2", peer), ratio=20)

    def tracers(self) -> None:
        """generated tracers against barectf's: time for an event, and code size"""
        compare_tracers(self.report, self.scratch, 5 * self.scaled(4_000_000))


GROUPS = (Rows.lttng, Rows.kernel, Rows.packed, Rows.bulky, Rows.extra, Rows.lint, Rows.seek,
          Rows.files, Rows.unframed, Rows.linear, Rows.ctf2, Rows.logs, Rows.arrow, Rows.tracers)
