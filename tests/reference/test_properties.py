"""Random traces must come back the same from every decoder.

TSDL_SEEDS=FIRST:END chooses other seeds. `random_trace.py DIALECT SEED DIR` rewrites a case.
"""
import os
import unittest

from ctf2_builders import of, structure, text
from harness import TESTDATA, Case, needs_babeltrace2, run, test_program
from random_trace import RandomTrace

SEEDS = range(*map(int, os.environ.get("TSDL_SEEDS", "0:60").split(":")))


class Properties(Case):
    def traces(self, dialect, seeds=SEEDS, **size):
        """(seed, folder, the events of each stream file)"""
        root = self.folder()
        for seed in seeds:
            folder = root / f"{dialect}-{seed}"
            folder.mkdir()
            yield seed, folder, RandomTrace(dialect, seed).write(folder, **size)

    def check_values(self, events, expected):
        for name, wanted in expected.items():
            found = [event for event in events if event["stream"] == name]
            self.assertEqual(len(found), len(wanted))
            for got, want in zip(found, wanted):
                self.assertEqual(list(got), list(want))
                for key in want:
                    self.assertEqual(got[key], want[key], key)
        times = [event["ts"] for event in events if event["ts"] is not None]
        self.assertEqual(times, sorted(times))

    def check_reference(self, counts):
        done = run(*test_program("tests/reference/compare"), *counts, timeout=600)
        self.assertEqual((done.returncode, done.stderr.decode()), (0, ""))
        self.assertEqual(done.stdout.decode().splitlines(),
                         [f"{path} {count} whole" for path, count in counts.items()])

    def check_dialect(self, dialect):
        counts = {}
        for seed, folder, expected in self.traces(dialect):
            counts.update({folder / name: len(events) for name, events in expected.items()})
            with self.subTest(seed=seed):
                self.check_values(self.events(folder), expected)
        self.check_reference(counts)

    def test_tsdl(self):
        self.check_dialect("tsdl")

    def test_ctf2(self):
        self.check_dialect("ctf2")

    def test_samples_agree_with_the_reference(self):
        self.check_reference({
            TESTDATA / "barectf/stream": 49, TESTDATA / "barectf-packed/stream": 100,
            TESTDATA / "lttng/chan_0": 140, TESTDATA / "lttng/chan_1": 140})

    def test_a_timestamp_beyond_64_bits_gives_no_time(self):
        stamp = of("variable-length-unsigned-integer", roles=["default-clock-timestamp"])
        trace = self.trace(text(
            of("clock-class", id="c", frequency=10**9),
            of("data-stream-class", default_clock_class_id="c",
               event_record_header_field_class=structure(time=stamp)),
            of("event-record-class")), stream=b"\5" + b"\x87" + b"\x80" * 9 + b"\1")
        self.assertEqual([event["ts"] for event in self.events(trace)], [5, None])
        self.check_reference({trace / "stream": 2})

    def test_converted_metadata_gives_the_same_values(self):
        for seed, folder, expected in self.traces("babeltrace", SEEDS[::4]):
            # CTF 2 cannot carry a clock from one packet to the next.
            text = (folder / "metadata").read_text()
            if "clock" in text and text.count("timestamp_begin") != text.count("stream {"):
                continue
            for target in "ctf2", "tsdl":
                with self.subTest(seed=seed, target=target):
                    converted = self.tsdl("metadata", "-f", target, folder).stdout
                    (folder / "metadata").write_bytes(converted)
                    self.check_values(self.events(folder), expected)

    @needs_babeltrace2
    def test_text_equals_babeltrace2(self):
        for seed, folder, _ in self.traces("babeltrace"):
            with self.subTest(seed=seed):
                wanted = run("babeltrace2", "--no-delta", folder, check=True).stdout
                got = self.tsdl("print", "--no-delta", folder).stdout
                # The two order events of equal time differently.
                self.assertEqual(sorted(got.split(b"\n")), sorted(wanted.split(b"\n")))

    def test_threads_change_nothing(self):
        for dialect in "tsdl", "ctf2":
            for seed, folder, expected in self.traces(dialect, SEEDS[::20], most_packets=60,
                                                      most_events=150):
                with self.subTest(dialect=dialect, seed=seed):
                    self.check_values(self.events("--jobs", 2, folder), expected)
                    for job in ["count"], ["print"], ["print", "-f", "jsonl"]:
                        one, three = (self.tsdl(*job, "--jobs", n, folder) for n in (1, 3))
                        self.assertTrue((one.stdout, one.err) == (three.stdout, three.err), job)


if __name__ == "__main__":
    unittest.main()
