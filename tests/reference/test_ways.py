"""Batches, columns, paths, summaries, positions and copies tell what single events tell."""
import os
import unittest

from ctf2_builders import of, structure, text, uint
from harness import TESTDATA, Case, run, test_program
from packets import BARE, FULL, UNTIMED, Layout
from random_trace import RandomTrace

U8 = uint()
SEEDS = range(*map(int, os.environ.get("TSDL_SEEDS", "0:40").split(":")))


class Ways(Case):
    def check(self, counts):
        done = run(*test_program("tests/reference/ways"), *counts, timeout=600)
        self.assertEqual((done.returncode, done.stderr.decode()), (0, ""))
        self.assertEqual(list(map(int, done.stdout.split())), list(counts.values()))

    def test_random_schemas(self):
        counts = {}
        for dialect in "tsdl", "ctf2":
            for seed in SEEDS:
                folder = self.folder()
                streams = RandomTrace(dialect, seed).write(folder)
                counts[folder] = sum(map(len, streams.values()))
        self.check(counts)

    def test_samples(self):
        self.check({TESTDATA / "barectf": 49, TESTDATA / "barectf-packed": 100,
                    TESTDATA / "lttng": 280})

    def test_streams_without_clocks_with_narrow_ones_and_with_damage(self):
        narrow = Layout(time="B", timestamp_begin="B", timestamp_end=None)
        damaged = FULL.packets(range(1, 300))
        damaged[7] = b"\1" + damaged[7][1:]
        del damaged[20]
        back = [*range(500, 700), *range(1, 200), *range(800, 900)]
        self.check({
            self.trace(UNTIMED.metadata, a=UNTIMED.body(range(1500)), b=UNTIMED.body([1, 2])): 1502,
            self.trace(narrow.metadata, a=narrow.stream(range(1, 900))): 899,
            self.trace(FULL.metadata, a=b"".join(damaged)): 293,
            self.trace(BARE.metadata, a=BARE.body(back), b=BARE.body(range(1, 1000, 3))): 832})

    def test_names_with_dots_and_backslashes(self):
        """Each value has a path of its own, and the columns of CSV are paths too."""
        payload = structure(**{"a.b": U8, "a": structure(b=U8), "c.d": U8, "e\\": structure(f=U8),
                               "e.f": U8})
        trace = self.trace(text(of("data-stream-class"),
                                of("event-record-class", name="e", payload_field_class=payload)),
                           stream=bytes([1, 2, 3, 4, 5]))
        self.check({trace: 1})
        names, values = (line.split(",")[-5:] for line in
                         self.tsdl("print", "-f", "csv", trace).out.splitlines())
        self.assertEqual(sorted(values), list("12345"))
        for name, value in [*zip(names, values), ("payload.a.b", "2"), ("payload.c.d", "3")]:
            done = run(*test_program("examples/batch_sum"), trace, "e", name)
            self.assertEqual(done.stdout.decode(), f"{value}\n", name)


if __name__ == "__main__":
    unittest.main()
