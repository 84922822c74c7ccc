"""Random traces must keep their values in CSV and Arrow. TSDL_SEEDS=FIRST:END chooses seeds.

The values are those of JSON Lines, which test_properties.py compares with what was written.
"""
import os
import unittest

import arrow_dump
import table_samples as samples
from exports import by_name, compare_csv, compare_rows, parse
from harness import Case
from random_trace import RandomTrace
from table_samples import event, metadata

SEEDS = range(*map(int, os.environ.get("TSDL_SEEDS", "0:60").split(":")))


class TableCase(Case):
    def lines(self, trace):
        return list(map(parse, self.tsdl("print", "-f", "jsonl", trace).stdout.splitlines()))

    def dump(self, *arguments, **options):
        done = arrow_dump.dump(*arguments, **options)
        self.assertEqual((done.returncode, done.stderr.decode()), (0, ""))
        return done.stdout

    def csv(self, trace, jobs):
        """The one table, and the files for each name."""
        folder = self.folder()
        self.tsdl("print", "-f", "csv", "--jobs", jobs, trace, "-o", folder)
        return (self.tsdl("print", "-f", "csv", "--jobs", jobs, trace).stdout,
                {file.stem: file.read_bytes() for file in folder.iterdir()})

    def check_with_threads(self, trace, events, **batching):
        """Threads start with the second batch of a reading, which is after 16 events."""
        table, files = self.csv(trace, 3)
        compare_csv(events, table)
        self.assertTrue((table, files) == self.csv(trace, 1))
        for name, group in by_name(events).items():
            compare_csv(group, files[name])
        batches = self.dump(trace, 3, **batching)
        compare_rows(events, arrow_dump.tables(batches))
        self.assertTrue(batches == self.dump(trace, 1, **batching))


class RandomTables(TableCase):
    def traces(self, seeds=SEEDS, **size):
        """(seed, folder, events)"""
        for dialect in "tsdl", "ctf2":
            for seed in seeds:
                folder = self.folder()
                RandomTrace(dialect, seed).write(folder, **size)
                yield f"{dialect} {seed}", folder, self.lines(folder)

    def test_values(self):
        for number, (seed, folder, events) in enumerate(self.traces()):
            with self.subTest(seed):
                compare_csv(events, self.tsdl("print", "-f", "csv", folder).stdout)
                rows, size = [(0, 0), (3, 0), (0, 700)][number % 3]
                compare_rows(events, arrow_dump.tables(self.dump(folder, rows=rows, size=size)))

    def test_streams(self):
        for seed, folder, events in self.traces(SEEDS[::10]):
            for name, group in by_name(events).items():
                with self.subTest(seed, name=name):
                    compare_rows(group, arrow_dump.tables(self.dump(folder, 2, 5, stream=name)))

    def test_threads_change_nothing(self):
        for seed, folder, events in self.traces(SEEDS[::20], most_packets=4, most_events=60):
            with self.subTest(seed):
                self.check_with_threads(folder, events, rows=50, size=20000)


class Batches(TableCase):
    @staticmethod
    def expected_batches(events, most_rows, most_bytes):
        """A row counts a byte, ts, two indexes and an offset; a dictionary's text, an offset."""
        empty = (0, len(".") + len("stream") + 2 * 4)
        tables = {}
        for name, text in events:
            rows, size = tables.get(name, empty)
            tables[name] = rows + 1, size + 1 + 8 + 2 * 4 + 4 + len(text)
            if rows + 1 == most_rows:
                yield name, tables.pop(name)[0]
            while sum(size for _, size in tables.values()) >= most_bytes:
                name = max(sorted(tables), key=lambda each: tables[each][1])
                yield name, tables.pop(name)[0]
        yield from ((name, tables[name][0]) for name in sorted(tables))

    def test_a_batch_ends_with_the_row_that_reaches_a_limit(self):
        kinds = [n * n % 7 % 3 for n in range(3000)]
        events = [("abc"[kind], "x" * (n * 37 % 61)) for n, kind in enumerate(kinds)]
        trace = self.trace(metadata([(name, "string s;") for name in "abc"]), stream=b"".join(
            event(kind, n, "z", events[n][1]) for n, kind in enumerate(kinds)))
        for limits in (700, 10**6), (10**6, 50000), (90, 5000):
            for jobs in 1, 3:
                with self.subTest(limits=limits, jobs=jobs):
                    found = arrow_dump.batches(self.dump(trace, jobs, *limits))
                    self.assertEqual([(name, len(rows)) for name, rows in found],
                                     list(self.expected_batches(events, *limits)))

    def test_classes_that_share_a_name_keep_their_order(self):
        trace = self.trace(
            metadata([("e", "u16 n; string s; enum : u8 { A, B } k;"), ("e", "i8 n;"),
                      ("f", "u32 n;"), ("f", "string s;")]),
            stream=b"".join([event(0, n, "HzB", n, ["", "é" * 30, "plain"][n % 3], n % 3),
                             event(1, n, "b", -1), event(2, n, "I", n),
                             event(3, n, "z", "a,b")][n * n // 5 % 4] for n in range(2000)))
        self.check_with_threads(trace, self.lines(trace), rows=301)

    def test_classes_that_are_nearly_the_same_are_told_apart(self):
        usual = "u8 n; enum : u8 { A, B } k; string s;"
        fields = [usual, usual, usual.replace("u8 n", "i8 n"), usual.replace("B", "C"),
                  usual.replace("B", "B = 2"), "enum : u8 { A, B } k; u8 n; string s;"]
        trace = self.trace(metadata([("e", each) for each in fields]), stream=b"".join(
            event(n * n // 7 % 6, n, "BBz", 255 - n % 5, n % 3, str(n)) for n in range(300)))
        self.check_with_threads(trace, self.lines(trace))

    def test_large_buffers_grow_and_shrink(self):
        lengths = [length for length in (9, 10, 30, 2, 40, 0) for _ in range(2500)]
        trace = self.trace(metadata([("e", "string s;")]), stream=b"".join(
            event(0, n, "z", str(n % 10) * length) for n, length in enumerate(lengths)))
        rows = arrow_dump.tables(self.dump(trace, 2, 2500))["e"]
        self.assertTrue([(row["ts"], row["payload.s"]) for row in rows] ==
                        [(n, str(n % 10) * length) for n, length in enumerate(lengths)])

    def test_small_events_that_make_much_output(self):
        """The rows of one decoded batch do not fit in one piece."""
        label = "x" * 90000
        trace = self.trace(
            metadata([("e", f"u8 n; enum : u8 {{ {label} }} list[n];"), ("e", "string list;")]),
            stream=b"".join(event(0, n, "BB", 1, 0) if 50 <= n < 100 else event(0, n, "B", 0)
                            for n in range(130)))
        events = self.lines(trace)
        compare_csv(events, self.tsdl("print", "-f", "csv", "--jobs", 2, trace).stdout)
        compare_rows(events, arrow_dump.tables(self.dump(trace, 2)))

    def test_rows_before_a_refused_one_are_delivered(self):
        trace = samples.ctf2(self, {"n": {"type": "variable-length-unsigned-integer"}},
                             b"\x07" * 1000 + b"\x80" * 9 + b"\x02" + b"\x08" * 1000)
        for jobs in 1, 3:
            done = arrow_dump.dump(trace, jobs)
            self.assertRegex(done.stderr.decode(), "payload.n.*more than 64 bits")
            self.assertEqual([row["payload.n"] for row in arrow_dump.tables(done.stdout)["e"]],
                             [7] * 1000)


if __name__ == "__main__":
    unittest.main()
