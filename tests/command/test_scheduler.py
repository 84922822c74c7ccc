"""The order of the merge, and that threads start and change nothing."""
import random
import struct
import subprocess
import unittest

from harness import TSDL, run
from packets import BARE, FULL, ReadingCase

JOBS = ["count"], ["info"], ["info", "-f", "json"], ["print"], ["print", "-f", "jsonl"], [
    "print", "-f", "csv"]


def merged(streams):
    """Each stream keeps its order, and stands at its greatest time so far. Ties go by stream."""
    keyed = []
    for index, events in enumerate(streams):
        key = 0
        for n, time in events:
            key = max(key, time)
            keyed.append((key, index, n, time))
    return [(n, time) for _, _, n, time in sorted(keyed)]


class Order(ReadingCase):
    def test_random_streams_with_ties_and_steps_back(self):
        for seed in range(12):
            chance = random.Random(seed)
            numbers, streams = iter(range(10**6)), []
            for _ in range(chance.choice([1, 2, 3, 7, 40])):
                time, events, pace = 100, [], chance.choice([1, 2, 50])
                for _ in range(chance.choice([1, 30, 400, 1500])):
                    time += -chance.randrange(40) if chance.random() < 0.004 else (
                        chance.randrange(pace + 1))
                    events.append((next(numbers), max(time, 1)))
                streams.append(events)
            trace = self.trace(BARE.metadata, **{
                f"s{index:02}": b"".join(BARE.event(n, time) for n, time in events)
                for index, events in enumerate(streams)})
            wanted = merged(streams)
            with self.subTest(seed=seed):
                self.assertEqual(self.read("-j", 1 + seed % 3, trace).numbers,
                                 [n for n, _ in wanted])
                done = self.read("-j3", "--event", "tick", "--begin", "200ns", "--end", "900ns",
                                 "--limit", 700, trace)
                self.assertEqual(done.numbers,
                                 [n for n, time in wanted if n % 2 and 200 <= time <= 900][:700])


class Threads(ReadingCase):
    def assert_threads_change_nothing(self, trace, *options):
        """With one file for output and messages, so that their order counts too."""
        for job in JOBS:
            one, *others = (subprocess.run([TSDL, *job, *options, f"-j{jobs}", trace], timeout=120,
                                           stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
                            for jobs in (1, 2, 9))
            for other in others:
                self.assertEqual(one.returncode, other.returncode, job)
                self.assertTrue(one.stdout == other.stdout, job)
            self.assertNotIn(b"Sanitizer", one.stdout + others[0].stdout + others[1].stdout)

    def streams(self, count, **values):
        return {f"s{index}": FULL.packets(range(1 + index, count, 2), each=500, size=16384,
                                          stream_instance_id=index, **values) for index in (0, 1)}

    def threads_started(self, *arguments):
        if run("sh", "-c", "strace -o /dev/null true").returncode:
            self.skipTest("strace does not run here")
        return run("strace", "-f", "-e", "trace=clone,clone3", TSDL, *arguments,
                   env={"ASAN_OPTIONS": "detect_leaks=0"}).stderr.count(b"CLONE_THREAD")

    def test_more_than_eight_start(self):
        trace = self.trace(BARE.metadata, stream=BARE.body(range(1, 60000)) * 4)
        for output in "text", "jsonl", "csv":
            self.assertGreaterEqual(self.threads_started("print", "-f", output, "-j12", trace), 11)

    def test_a_small_trace_starts_them_too(self):
        """Otherwise the other tests of threads would prove nothing."""
        trace = self.trace(BARE.metadata, a=BARE.body(range(1, 50)), b=BARE.body(range(1, 50)))
        for job in JOBS:
            self.assertGreater(self.threads_started(*job, "-j3", trace),
                               self.threads_started(*job, "-j1", trace), job)

    def test_losses_in_several_segments(self):
        streams = self.streams(40000)
        for packets in streams.values():
            del packets[33], packets[17], packets[3]
        trace = self.trace(FULL.metadata, **{name: b"".join(all) for name, all in streams.items()})
        self.assertEqual([(loss["stream"], loss["begin"]) for loss in self.info(trace)["losses"]],
                         [(f"s{index}", start - 1 + index) for start in (3000, 17000, 33000)
                          for index in (0, 1)])
        self.assert_threads_change_nothing(trace)
        self.assert_threads_change_nothing(trace, "--event", "tick", "--begin", "17500ns")

    def test_damage(self):
        streams = self.streams(40000)
        streams["s0"][20] = b"\1" + streams["s0"][20][1:]
        streams["s1"][30] = streams["s1"][30][:900] + b"\xff" * 40 + streams["s1"][30][940:]
        trace = self.trace(FULL.metadata, **{name: b"".join(all) for name, all in streams.items()})
        self.assertEqual(self.info(trace, status=1)["errors"], 2)
        self.assert_threads_change_nothing(trace)
        self.assert_threads_change_nothing(trace, "--strict")

    def test_events_and_lines_too_large_for_a_batch(self):
        def note(n, size):
            return b"\2" + struct.pack("<QI", n, n) + b"\1" * size + b"\0"
        sizes = [5] * 40 + [700_000] + [5] * 40 + [60_000] * 30 + [300_000] * 2 + [5] * 40
        trace = self.trace(BARE.metadata, b=BARE.body(range(1, 200)),
                           a=b"".join(note(1 + n, size) for n, size in enumerate(sizes)))
        found = [len(event["payload"]["text"]) for event in self.read("-j3", trace).events
                 if event["stream"] == "a"]
        self.assertEqual(found, sizes)
        self.assert_threads_change_nothing(trace)


class ClockFields(ReadingCase):
    def test_a_payload_field_moves_the_clock_for_the_next_header(self):
        """Also through a variant, and backwards, which the next event is then warned of."""
        for field in "t64 at;", "enum : u8 { a } tag; variant <tag> { t64 a; } v;":
            metadata = BARE.metadata.replace("t64 timestamp", "t8 timestamp").replace(
                "u32 n; };", f"u32 n; {field} }};", 1)
            jumps = [1000 * n for n in range(1, 40)] + [5, 50000]
            trace = self.trace(metadata, stream=b"".join(
                struct.pack("<BBI", 1, 7, n) + b"\0" * ("tag" in field) + struct.pack("<Q", jump)
                for n, jump in enumerate(jumps)))
            done = self.expect(trace, range(len(jumps)), "warning time-steps-back")
            self.assertEqual([event["ts"] for event in done.events],
                             [clock + (7 - clock) % 256 for clock in [0, *jumps[:-1]]])


if __name__ == "__main__":
    unittest.main()
