"""Random packets, dealt into files as tracers and copiers do, come out once or are reported."""
import json
import os
import random
import re
import shutil
import signal
import unittest

from packets import FULL, Layout, ReadingCase, checks

# A longer search: TSDL_ROUNDS=20.
ROUNDS = int(os.environ.get("TSDL_ROUNDS", "1"))
LAYOUTS = [FULL, Layout(time="H"), Layout(stream_instance_id=None), Layout(uuid=None)]


class Packet:
    def __init__(self, layout, stream, sequence, numbers, padding):
        self.sequence, self.numbers = sequence, numbers
        self.build = lambda count: layout.packet(
            numbers[:count], layout.header_size + len(layout.body(numbers)) + padding,
            stream_instance_id=stream, packet_seq_num=sequence)
        self.bytes = self.build(len(numbers))


def make_streams(rng, layout):
    """For each stream its packets. Each event has a number of its own, which is its time too."""
    numbers = [[] for _ in range(rng.randint(1, 3))]
    for n in range(1, 150):
        rng.choice(numbers).append(n)
    streams = []
    for stream, left in enumerate(numbers):
        streams.append([])
        while left:
            count = rng.randint(1, 5)
            streams[-1].append(Packet(layout, stream, len(streams[-1]), left[:count],
                                      rng.choice([0, 0, 7, 40])))
            left = left[count:]
    return streams


def runs(rng, packets):
    """Cuts a list into consecutive parts."""
    while packets:
        count = rng.randint(1, 4)
        yield packets[:count]
        packets = packets[count:]


def join(packets):
    return b"".join(packet.bytes for packet in packets)


def numbers_of(packets):
    return [n for packet in packets for n in packet.numbers]


class Recorder:
    """Each method deals one stream's packets in its own way, and yields those that it has added."""

    def __init__(self, rng, root, layout, name):
        self.rng, self.root, self.layout, self.name = rng, root, layout, name

    def path(self, folder, suffix=""):
        if not (self.root / folder / "metadata").exists():
            (self.root / folder).mkdir(parents=True, exist_ok=True)
            (self.root / folder / "metadata").write_text(self.layout.metadata)
        return self.root / folder / (self.name + suffix)

    def write(self, path, content, mode="wb"):
        with open(path, mode, buffering=0) as file:
            cut = self.rng.randint(0, len(content))
            file.write(content[:cut])
            file.write(content[cut:])

    def replace(self, path, content):
        self.write(path.with_name(".new"), content)
        path.with_name(".new").rename(path)

    def chunks(self, packets):
        for index, part in enumerate(runs(self.rng, packets)):
            folder = f"{self.name}-{self.rng.random()}"
            for packet in part:
                self.write(self.path(folder), packet.bytes, "ab")
            if index % 2:
                (self.root / folder).rename(self.root / f"{folder}-archived")
            yield part

    def snapshots(self, packets):
        """Each reaches back by some packets, and may end in one that is not full yet."""
        for part in runs(self.rng, packets):
            first, end = self.rng.randint(0, part[0].sequence), part[-1].sequence + 1
            content = join(packets[first:end])
            if end < len(packets) and self.rng.random() < 0.5:
                content += packets[end].build(self.rng.randint(1, len(packets[end].numbers)))
            self.write(self.path(f"{self.name}-{self.rng.random()}"), content)
            yield part

    def rsync(self, packets):
        """Each round may catch the file in the middle of a packet."""
        for part in runs(self.rng, packets):
            size = len(join(packets[:part[-1].sequence + 1]))
            extra = self.rng.choice([0, self.rng.randint(0, 50)])
            self.replace(self.path("."), join(packets)[:size + extra])
            yield part

    def ring(self, packets):
        count = self.rng.choice([1, 2, 4])
        for index, part in enumerate(runs(self.rng, packets)):
            path = self.path(".", f"_{index % count}")
            if self.rng.random() < 0.3:
                path.unlink(missing_ok=True)
            self.rng.choice([self.write, self.write, self.replace])(path, join(part))
            yield part


class Recordings(ReadingCase):
    def record(self, rng, root):
        """The streams, and an iterator that writes them bit by bit and yields the new packets."""
        layout = rng.choice(LAYOUTS)
        ways = ["chunks", "snapshots", "rsync"] + ["ring"] * ("stream_instance_id" in layout.fields)
        streams = make_streams(rng, layout)
        writers = [getattr(Recorder(rng, root, layout, f"chan{i}"), rng.choice(ways))(packets)
                   for i, packets in enumerate(streams)]
        self.ways = [writer.__name__ for writer in writers]

        def take_turns():
            while writers:
                writer = rng.choice(writers)
                yield next(writer, None) or writers.remove(writer) or []

        return streams, take_turns()

    def test_at_rest(self):
        for seed in range(40 * ROUNDS):
            with self.subTest(seed=seed):
                root = self.folder()
                streams, turns = self.record(random.Random(seed), root)
                list(turns)
                content = [path.read_bytes() for path in root.rglob("chan*") if path.is_file()]
                self.expect(["-j", 1 + seed % 2, root], sorted(numbers_of(
                    packet for packet in sum(streams, [])
                    if any(packet.bytes in each for each in content))))

    def follow(self, root):
        return self.start("print", "-f", "jsonl", "--follow", "--idle-ms=1", root)

    def test_a_reader_that_keeps_up_gets_everything(self):
        for seed in range(15 * ROUNDS):
            with self.subTest(seed=seed):
                rng, root, seen = random.Random(seed), self.folder(), []
                streams, turns = self.record(rng, root)
                live = self.follow(root)
                for packets in turns:
                    while not set(numbers_of(packets)) <= set(seen):
                        seen += live.numbers(1)
                    if "snapshots" not in self.ways and rng.random() < 0.2:
                        for archived in root.glob("*-archived"):
                            shutil.rmtree(archived)
                self.assertEqual(live.finish(signal.SIGINT), (0, "", ""), self.ways)
                for packets in streams:
                    own = numbers_of(packets)
                    self.assertEqual([n for n in seen if n in own], own)

    def test_a_reader_that_falls_behind_says_what_it_has_lost(self):
        for seed in range(25 * ROUNDS):
            with self.subTest(seed=seed):
                rng, root = random.Random(seed), self.folder()
                streams, turns = self.record(rng, root)
                live, seen = self.follow(root), []
                for packets in turns:
                    # Nothing can be known of what a ring held before the reader first saw it.
                    while packets and not packets[0].sequence and packets[0].numbers[0] not in seen:
                        seen += live.numbers(1)
                    if all(each[0].numbers[0] in seen for each in streams):
                        live.process.send_signal(rng.choice([signal.SIGSTOP, signal.SIGCONT]))
                live.process.send_signal(signal.SIGCONT)
                status, out, err = live.finish(signal.SIGINT)
                seen += [json.loads(line)["payload"]["n"] for line in out.splitlines()]
                self.assertEqual((status, len(seen)), (0, len(set(seen))), (self.ways, err))
                for index, packets in enumerate(streams):
                    missed = [packet for packet in packets if set(packet.numbers) - set(seen)]
                    self.assertTrue(not missed or self.ways[index] == "ring", (self.ways, err))
                    self.assertLessEqual(len(missed), self.told_of(f"chan{index}", err), err)
                self.assertLessEqual(set(checks(err)), {
                    "warning lost-packets", "warning overwritten", "warning time-steps-back"})

    def told_of(self, name, messages):
        """A file that was overwritten in mid-packet accounts for that one, and the next gap too."""
        own = [line for line in messages.splitlines() if name in line]
        return (sum(int(count) for line in own
                    for count in re.findall(r"(\d+) packets?\b.*lost-packets", line)) +
                sum("[overwritten]" in line for line in own))


if __name__ == "__main__":
    unittest.main()
