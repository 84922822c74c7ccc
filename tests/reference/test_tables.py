"""Random traces must keep their values in CSV and Arrow. TSDL_SEEDS=FIRST:END chooses seeds.

The values are those of JSON Lines, which test_properties.py compares with what was written.
"""
import os
import unittest

import arrow_dump
from exports import by_name, compare_csv, compare_rows, parse
from harness import Case
from random_trace import RandomTrace

SEEDS = range(*map(int, os.environ.get("TSDL_SEEDS", "0:60").split(":")))


class Tables(Case):
    def traces(self, seeds=SEEDS, **size):
        """(seed, folder, events)"""
        for dialect in "tsdl", "ctf2":
            for seed in seeds:
                folder = self.folder()
                RandomTrace(dialect, seed).write(folder, **size)
                lines = self.tsdl("print", "-f", "jsonl", folder).stdout.splitlines()
                yield f"{dialect} {seed}", folder, [parse(line) for line in lines]

    def dump(self, *arguments, **options):
        done = arrow_dump.dump(*arguments, **options)
        self.assertEqual((done.returncode, done.stderr.decode()), (0, ""))
        return done.stdout

    def test_values(self):
        for number, (seed, folder, events) in enumerate(self.traces()):
            with self.subTest(seed):
                compare_csv(events, self.tsdl("print", "-f", "csv", folder).stdout)
                rows, size = [(0, 0), (3, 0), (0, 700)][number % 3]
                compare_rows(events, arrow_dump.tables(self.dump(folder, rows=rows, size=size)))

    def test_one_name_at_a_time(self):
        for seed, folder, events in self.traces(SEEDS[::10]):
            target = self.folder()
            self.tsdl("print", "-f", "csv", folder, "-o", target)
            for name, group in by_name(events).items():
                with self.subTest(seed, name=name):
                    compare_csv(group, (target / f"{name}.csv").read_bytes())
                    compare_rows(group, arrow_dump.tables(self.dump(folder, rows=5, stream=name)))


if __name__ == "__main__":
    unittest.main()
