"""Random traces must come back the same from the encoder, and in the bytes of the one in Python.

TSDL_SEEDS=FIRST:END chooses other seeds.
"""
import json
import os
import unittest

from harness import Case, needs_babeltrace2, run
from random_trace import RandomTrace

SEEDS = range(*map(int, os.environ.get("TSDL_SEEDS", "0:30").split(":")))


def leaves(value):
    """The values of an event, in whatever structures they are."""
    if isinstance(value, dict):
        return [leaf for key, each in value.items()
                if key != "labels" and not key.endswith(("_tag", "_length"))
                for leaf in leaves(each)]
    if isinstance(value, list):
        return [leaf for each in value for leaf in leaves(each)]
    return [] if value is None else [value]


class Encoder(Case):
    def traces(self, dialects=("tsdl", "ctf2"), **options):
        """(a label, the trace, a path for the output, the events of each stream)"""
        for dialect in dialects:
            for seed in SEEDS:
                trace = self.folder()
                expected = RandomTrace(dialect, seed, **options).write(trace)
                yield f"{dialect} {seed}", trace, self.folder() / "out", expected

    def check_events(self, trace, expected):
        done = self.tsdl("print", "-f", "jsonl", trace)
        self.assertEqual(done.err, "")
        events = [json.loads(line) for line in done.stdout.splitlines()]
        for name, wanted in expected.items():
            self.assertEqual([event for event in events if event["stream"] == name], wanted)

    def test_bytes_equal_those_of_the_python_encoder(self):
        for case, trace, out, expected in self.traces(is_tidy=True):
            # A redaction has every event encoded anew from its values.
            text = (trace / "metadata").read_text()
            kind = '"type": "trace-class"'
            (trace / "metadata").write_text(text.replace(kind, kind + ', "environment": {"a": 1}')
                                            if kind in text else text + "env { a = 1; };")
            with self.subTest(case):
                self.tsdl("cut", "--redact", "env.a", trace, "-o", out)
                for name in expected:
                    self.assertEqual((out / name).read_bytes().hex(),
                                     (trace / name).read_bytes().hex())

    def test_json_lines_come_back(self):
        for case, trace, out, expected in self.traces():
            with self.subTest(case):
                self.tsdl("write", "--metadata", trace, "-o", out, "--packet-size", 300,
                          stdin=self.tsdl("print", "-f", "jsonl", trace).stdout)
                self.check_events(out, expected)

    def test_a_cut_by_event_keeps_values_and_times(self):
        for case, trace, out, expected in self.traces():
            names = sorted({event["name"] for events in expected.values() for event in events})[::2]
            if not names:
                continue
            with self.subTest(case):
                self.tsdl("cut", *(f"--event={name}" for name in names), trace, "-o", out)
                self.check_events(out, {stream: [each for each in events if each["name"] in names]
                                        for stream, events in expected.items()})

    def test_tsdl_becomes_ctf2(self):
        for case, trace, out, expected in self.traces(["tsdl"]):
            with self.subTest(case):
                self.tsdl("cut", "--to", "ctf2", trace, "-o", out)
                self.check_events(out, expected)

    def test_ctf2_becomes_tsdl(self):
        for case, trace, out, _ in self.traces(["ctf2"]):
            with self.subTest(case):
                self.tsdl("cut", "--to", "ctf1", trace, "-o", out)
                self.assertEqual(self.tsdl("count", out).err, "")
                found, wanted = leaves(self.events(out)), leaves(self.events(trace))
                # A boolean has become a number, and a BLOB its bytes.
                for position, value in enumerate(wanted):
                    if isinstance(value, bool):
                        found[position] = found[position] != 0
                    elif isinstance(value, str) and found[position:position + 1] != [value]:
                        found[position:position + len(value) // 2] = [
                            bytes(found[position:position + len(value) // 2]).hex()]
                self.assertEqual(found, wanted)

    @needs_babeltrace2
    def test_babeltrace2_reads_a_cut_by_time(self):
        for case, trace, out, expected in self.traces(["babeltrace"]):
            times = sorted(event["ts"] or 0 for events in expected.values() for event in events)
            window = ["--begin", f"{times[len(times) // 2]}ns"] if any(times) else []
            with self.subTest(case):
                self.tsdl("cut", *window, trace, "-o", out)
                done = run("babeltrace2", "--no-delta", out)
                self.assertEqual(done.returncode, 0, done.stderr)
                self.assertNotIn(b"discarded", done.stderr)
                self.assertEqual(sorted(done.stdout.split(b"\n")), sorted(
                    self.tsdl("print", "--no-delta", *window, trace).stdout.split(b"\n")))


if __name__ == "__main__":
    unittest.main()
