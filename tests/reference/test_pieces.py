"""Randomly damaged streams give the same events and messages, however their bytes arrive."""
import os
import random
import unittest

from harness import run, test_program
from packets import BARE, FULL, UNTIMED, Layout, ReadingCase, unframed
from random_trace import RandomTrace

SEEDS = int(os.environ.get("TSDL_PIECE_SEEDS", 60))
LAYOUTS = {
    "full": FULL,
    "no magic": Layout(magic=None, uuid=None),
    "no content size": Layout(content_size=None, uuid=None),
    "no packet size": Layout(packet_size=None, uuid=None),
    "narrow times": Layout(time="H", timestamp_begin="H", timestamp_end="H"),
}


def damaged(data, chance):
    data = bytearray(data)
    for _ in range(chance.choice([1, 1, 2, 4])):
        at = chance.randrange(len(data) + 1)
        size = chance.choice([1, 2, 3, 7, 40, 300])
        start, end, new = chance.choice([
            (at, at + size, b""), (at, at, chance.randbytes(size)), (at, at, bytes(size)),
            (at, at + size, chance.randbytes(size)), (at, at + size, bytes(size)),
            (at, at + 1, bytes(byte ^ 1 << chance.randrange(8) for byte in data[at:at + 1])),
            (at, at, data[max(at - size, 0):at]), (0, size, b""), (len(data) - size, None, b"")])
        data[start:end] = new
    return bytes(data)


class Pieces(ReadingCase):
    def feed(self, trace, streams, mode="plain"):
        """Fails if a size of piece makes a difference. Returns the steps of each stream."""
        paths = [trace / f".{number}" for number in range(len(streams))]
        for path, stream in zip(paths, streams):
            path.write_bytes(stream)
        done = run(*test_program("tests/reference/feed"), mode, trace / "metadata", *paths)
        self.assertEqual(done.returncode, 0, done.stderr.decode(errors="replace"))
        steps = [part.splitlines()[1:] for part in (b"\n" + done.stdout).split(b"\nfile ")[1:]]
        self.assertEqual(len(steps), len(streams))
        return steps

    def damage_and_feed(self, trace, stream, seeds=SEEDS, mode="plain"):
        return self.feed(trace, [damaged(stream, random.Random(seed)) for seed in range(seeds)],
                         mode)

    def test_packets(self):
        for name, layout in LAYOUTS.items():
            size = {"no content size": None, "no packet size": None}.get(name, 400)
            stream = layout.stream(range(1, 101), each=20, size=size)
            for first_id in "1", "0":
                with self.subTest(name, zeros_decode=first_id == "0"):
                    metadata = layout.metadata + (first_id == "0") * (
                        'event { name = "zero"; id = 0; fields := struct { u8 n; }; };')
                    steps = self.damage_and_feed(self.trace(metadata), stream)
                    self.assertGreater(len({tuple(lines) for lines in steps}), SEEDS / 2)

    def test_streams_without_packets(self):
        for layout in BARE, UNTIMED:
            self.damage_and_feed(self.trace(layout.metadata), layout.body(range(1, 200)))

    def test_resynchronising(self):
        for layout in BARE, UNTIMED, unframed(time="H"):
            trace = self.trace(layout.metadata)
            self.damage_and_feed(trace, layout.body(range(1, 60)), SEEDS // 2, "resync")
            self.damage_and_feed(trace, layout.body(range(1, 1200)), SEEDS // 30, "resync")

    def test_random_schemas(self):
        for seed in range(SEEDS // 3):
            with self.subTest(seed=seed):
                trace = self.folder()
                RandomTrace(["tsdl", "ctf2"][seed % 2], seed).write(trace)
                stream = max((path.read_bytes() for path in trace.iterdir()
                              if path.name != "metadata"), key=len)
                self.damage_and_feed(trace, stream[:5000], seeds=6)
                self.damage_and_feed(trace, stream[:500], 3, "resync")

    def test_a_file_gives_what_pieces_give(self):
        sound = FULL.stream(range(1, 181), each=60, size=1024)
        trace = self.trace(FULL.metadata)
        streams = [sound[:at] + sound[at + lost:]
                   for at in (60, 500, 1000, 1100) for lost in (1, 3, 30, 450)]
        for stream, steps in zip(streams, self.feed(trace, streams)):
            (trace / "stream").write_bytes(stream)
            times = [int(line.split()[3]) for line in steps if line.startswith(b"event ")]
            self.assertEqual([event["ts"] or 0 for event in self.read(trace, status=1).events],
                             times)
            self.assertEqual(times[-60:], list(range(121, 181)))


if __name__ == "__main__":
    unittest.main()
