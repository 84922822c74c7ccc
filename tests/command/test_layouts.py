"""How traces are found, how files form streams, and how streams are merged and timed."""
import os
import struct
import unittest

from packets import BARE, FULL, LATE_EVENT, UNTIMED, Layout, ReadingCase, unframed

OTHER = Layout(trace=b"another trace id")


def names(done):
    return [(event["trace"], event["stream"]) for event in done.events]


class Paths(ReadingCase):
    def session(self):
        return self.tree({
            "kernel/metadata": FULL.metadata, "kernel/chan_0": FULL.stream([1, 4], cpu_id=3),
            "ust/uid/0/metadata": OTHER.metadata, "ust/uid/0/chan_0": OTHER.stream([2]),
            "ust/uid/0/chan_1": OTHER.stream([3], stream_instance_id=1), "ust/notes": "text"})

    def test_session_tree(self):
        root = self.session()
        (root / "ust/loop").symlink_to(root)
        done = self.expect(root, [1, 2, 3, 4])
        self.assertEqual(names(done), [("kernel", "chan_0"), ("ust/uid/0", "chan_0"),
                                       ("ust/uid/0", "chan_1"), ("kernel", "chan_0")])
        self.assertEqual(done.out.splitlines()[0],
                         '{"ts":1,"name":"tick","trace":"kernel","stream":"chan_0","packet":'
                         '{"cpu_id":3},"header":{},"common":{},"context":{},"payload":{"n":1}}')

    def test_trace_key_with_one_and_several_paths(self):
        root = self.session()
        for paths, wanted in [(["kernel"], {"."}), (["kernel/"], {"."}),
                              (["kernel/metadata"], {"."}),
                              (["./kernel", "ust"], {"./kernel", "ust/uid/0"}),
                              (["kernel", "ust/"], {"kernel", "ust/uid/0"})]:
            self.assertEqual({name for name, _ in names(self.read(*paths, cwd=root))}, wanted)

    def test_a_trace_named_twice_is_read_once(self):
        root = self.session()
        self.expect([root, root / "kernel", root / "kernel/metadata"], [1, 2, 3, 4])

    def test_one_bad_path_or_trace_does_not_stop_the_others(self):
        root = self.session()
        self.expect([root / "absent", root / "kernel"], [1, 4], "error read-failed")
        (root / "kernel/metadata").write_text("/* CTF 1.8 */ trace { @ };")
        self.assertEqual(self.read(root, status=1).numbers, [2, 3])

    def test_what_is_no_trace(self):
        self.expect(self.folder(), [], "error no-trace")
        done = self.expect(self.session() / "kernel/chan_0", [], "error no-trace")
        self.assertIn("--metadata", done.err)
        self.assertIn("from a pipe", self.expect("/dev/stdin", [], "error no-trace").err)

    def test_metadata_option(self):
        root = self.tree({"types.tsdl": BARE.metadata, "raw/a": BARE.body([1, 3]),
                          "raw/b": BARE.body([2]), "own/metadata": "broken",
                          "own/c": BARE.body([4])})
        option = ["--metadata", "types.tsdl"]
        self.assertEqual(names(self.expect([*option, "raw/b"], [2], cwd=root)), [(".", "b")])
        self.expect([*option, "raw/b", "raw/a"], [1, 2, 3], cwd=root)
        self.expect([*option, "raw"], [1, 2, 3], cwd=root)
        self.expect([*option, "own", "raw"], [1, 2, 3, 4], cwd=root)
        self.expect([*option, "own/metadata"], [4], cwd=root)
        self.expect([*option, "raw/a", "-"], [1, 2, 3], cwd=root, stdin=BARE.body([2]))
        self.expect(["--metadata", "-", "raw", "own"], [1, 2, 3, 4], cwd=root,
                    stdin=BARE.metadata.encode())
        self.expect(["--metadata", "absent", "raw/a", "raw/b"], [], "error read-failed", cwd=root)

    def test_a_fifo_beside_the_streams_is_not_opened(self):
        trace = self.trace(FULL.metadata, stream=FULL.stream([1]))
        os.mkfifo(trace / "fifo")
        self.expect(trace, [1], "warning stray-file")


class Rotation(ReadingCase):
    packets = FULL.packets(range(1, 19), events_discarded=0)

    def part(self, first, end):
        return b"".join(self.packets[first:end])

    def test_rotated_files_are_one_stream(self):
        trace = self.trace(FULL.metadata, chan_0_0=self.part(4, 6), chan_0_1=self.part(0, 2),
                           chan_0_2=self.part(2, 4))
        done = self.expect(trace, range(1, 19))
        self.assertEqual([name[-1] for _, name in names(done)[::6]], ["1", "2", "0"])
        self.assertEqual(len(self.info(trace)["traces"][0]["streams"]), 1)
        (trace / "chan_0_2").unlink()
        self.expect(trace, [*range(1, 7), *range(13, 19)], "warning lost-packets")

    def test_chunks_are_one_trace_whose_counters_go_on(self):
        late = FULL.packet([5], body=FULL.event(5, id=3), packet_seq_num=1, events_discarded=7)
        for first, second in "ab", "ba":
            root = self.tree({
                f"{first}/metadata": FULL.metadata,
                f"{first}/chan": FULL.packet([1, 2], events_discarded=4),
                f"{second}/metadata": FULL.metadata + LATE_EVENT, f"{second}/chan": late})
            done = self.expect(root, [1, 2, 5], *["warning discarded-events"] * 2)
            self.assertEqual([trace for trace, _ in names(done)], [first, first, second])
            summary = self.info(root)
            self.assertEqual((len(summary["traces"]), summary["discarded_events"]), (1, 7))

    def test_chunks_that_disagree_keep_their_own_metadata(self):
        root = self.tree({"a/metadata": FULL.metadata, "a/chan": self.part(0, 1),
                          "b/metadata": FULL.metadata.replace("tick", "tock"),
                          "b/chan": self.part(1, 2)})
        self.assertEqual([event["name"] for event in self.read(root).events],
                         ["tick", "note", "tick", "note", "tock", "note"])

    def snapshots(self, *streams):
        return self.tree({f"snapshot-{i}/{name}": content for i, stream in enumerate(streams)
                          for name, content in [("metadata", FULL.metadata), ("chan", stream)]})

    def test_overlapping_snapshots_give_each_event_once(self):
        self.expect(self.snapshots(self.part(0, 4), self.part(2, 6), self.part(1, 3)), range(1, 19))
        self.expect(self.snapshots(self.part(0, 6), self.part(0, 6)), range(1, 19))
        self.expect(self.snapshots(self.part(0, 4)[:-60], self.part(2, 6)), range(1, 19))

    def test_a_packet_that_grew_between_snapshots_is_read_once(self):
        for values in {}, {"timestamp_end": 0}:
            early = self.part(0, 2) + FULL.packet([7], 128, packet_seq_num=2, **values)
            self.expect(self.snapshots(early, self.part(1, 6)), range(1, 19))

    def test_the_sound_copy_of_a_packet_is_read(self):
        packet, second_event = self.part(3, 4), FULL.header_size + len(FULL.event(10))
        for damaged in (packet[:second_event].ljust(128, b"\0"),
                        packet[:second_event] + b"\x7f" + packet[second_event + 1:]):
            copies = self.part(0, 3) + damaged, self.part(2, 6)
            self.expect(self.snapshots(*copies), range(1, 19))
            self.expect(self.snapshots(*reversed(copies)), range(1, 19))

    def test_a_damaged_magic_number_makes_no_stray_file(self):
        for layout, magic in (FULL, 0), (Layout(uuid=None), 0xC1FC1F00):
            trace = self.trace(layout.metadata, a_0=layout.packet([1]),
                               a_1=layout.packet([2], magic=magic))
            self.expect(trace, [1], "error bad-magic")

    def test_files_that_only_share_their_ids(self):
        trace = self.trace(FULL.metadata, a=FULL.stream(range(1, 20, 2)),
                           b=FULL.stream(range(2, 20, 2)))
        self.expect(trace, range(1, 20))

    def test_packets_that_only_share_their_headers(self):
        a, b = (FULL.packet([5], body=FULL.event(n, 5)) for n in (1, 3))
        self.expect(self.snapshots(a, b), [1, 3])

    def test_one_file_with_several_streams(self):
        both = zip(FULL.packets(range(1, 12, 2)),
                   FULL.packets(range(2, 13, 2), stream_instance_id=1))
        self.expect(self.trace(FULL.metadata, all=b"".join(sum(both, ()))), range(1, 13))


class Indexes(ReadingCase):
    def index(self, count, size=128, shift=0):
        return struct.pack(">4I", 0xC1F1DCC1, 1, 1, 72) + b"".join(
            struct.pack(">9Q", i * size, 8 * size, 8 * size, 3 * i + shift, 3 * i + 2, 0, 0, 0, i)
            for i in range(count))

    def test_an_index_never_changes_the_events(self):
        count = 20000  # enough for the reader to skip packets on the index's word
        root = self.tree({"metadata": FULL.metadata, "chan": FULL.stream(range(3 * count)),
                          "index/chan.idx": ""})
        right = self.index(count)
        for name, index in {
            "right": right, "empty": b"", "behind": self.index(9000), "cut": right[:-700001],
            "ahead": self.index(count + 50), "other sizes": self.index(count, 256),
            "other times": self.index(count, shift=5000), "noise": right[:16] + b"\xff" * 999,
        }.items():
            with self.subTest(name):
                (root / "index/chan.idx").write_bytes(index)
                done = self.tsdl("count", root)
                self.assertEqual((done.out, done.err), (f"{3 * count}\n", ""))
                self.expect(["-t", "30001ns,30004ns", root], range(30001, 30005))
                self.expect(["-b", "59998ns", root], [59998, 59999])


class Order(ReadingCase):
    def test_equal_times_and_untimed_streams(self):
        same = [BARE.event(n, 7) for n in range(5, 9)]
        root = self.tree({
            "a/metadata": BARE.metadata, "a/x": same[0] + same[1], "a/y": same[2],
            "b/metadata": unframed(trace=OTHER.uuid).metadata, "b/w": same[3],
            "c/metadata": UNTIMED.metadata, "c/p": UNTIMED.body([2, 1]), "c/q": UNTIMED.body([3])})
        done = self.expect(root, [2, 1, 3, 5, 6, 7, 8])
        self.assertIsNone(done.events[0]["ts"])

    def test_incomparable_clocks(self):
        def pair(first, second):
            a, b = unframed(clock=first), unframed(clock=second, trace=OTHER.uuid)
            return self.tree({"a/metadata": a.metadata, "a/s": a.body([1, 3]),
                              "b/metadata": b.metadata, "b/s": b.body([2])})

        local = "freq = 1000000000;"
        self.expect(pair(local, local), [1, 2, 3], "warning incomparable-clocks")
        self.expect(["--clock-force-correlate", pair(local, local)], [1, 2, 3])
        named = local + 'uuid = "00000000-0000-0000-0000-000000000001";'
        self.expect(pair(named, named), [1, 2, 3])


class Clocks(ReadingCase):
    def times(self, layout, cycles, *options):
        body = b"".join(layout.event(1, value) for value in cycles)
        done = self.expect([*options, self.trace(layout.metadata, s=body)], [1] * len(cycles))
        return [event["ts"] for event in done.events]

    def test_times_are_exact(self):
        for frequency, seconds, offset in [(3, 0, 0), (32768, -5, 7), (2400000001, 1700000000, 11),
                                           (19200000, 3, -40000001), (2**64 - 1, -1, -1),
                                           (1000, -9000000000, 0), (10**9, 0, -2**62)]:
            cycles = sorted([0, 1, 2, frequency - 1, frequency, min(frequency * 10**8 + 1, 2**63)])
            clock = f"freq = {frequency}; offset_s = {seconds}; offset = {offset};"
            with self.subTest(clock):
                self.assertEqual(self.times(unframed(clock=clock), cycles),
                                 [seconds * 10**9 + (offset + value) * 10**9 // frequency
                                  for value in cycles])

    def test_narrow_timestamps_wrap(self):
        for code, period in ("B", 2**8), ("H", 2**16), ("I", 2**32):
            cycles = [period * 3 // 5 * i for i in range(9)]
            self.assertEqual(self.times(unframed(time=code), cycles), cycles)

    def test_a_packet_sets_the_high_bits(self):
        layout = Layout(time="B")
        numbers = [1000, 1100, 1200, 70000, 70200, 70400]
        trace = self.trace(layout.metadata, s=layout.stream(numbers))
        self.assertEqual([event["ts"] for event in self.read(trace).events], numbers)
        self.expect(["-b", "70001ns", trace], numbers[4:])

    def test_offsets_and_origins(self):
        for options, wanted in [(["--clock-offset", "2", "--clock-offset-ns", "-5"],
                                 [2000000005, 2000000025]),
                                (["--clock-offset=-1"], [-999999990, -999999970]),
                                (["--time-origin", "first"], [0, 20]),
                                (["--time-origin", "15ns"], [-5, 15]),
                                (["--time-origin", "first", "--clock-offset", "9"], [0, 20])]:
            self.assertEqual(self.times(BARE, [10, 30], *options), wanted)

    def test_a_payload_field_moves_the_clock_even_if_filtered_out(self):
        layout = unframed(time="B")
        trace = self.trace(
            layout.metadata + 'event { name = "sync"; id = 3; fields := struct { t32 n; }; };',
            s=layout.event(1) + layout.event(0x5000, 2, id=3) + layout.event(3) + layout.event(5))
        self.assertEqual([(event["ts"], event["payload"]["n"]) for event in self.events(trace)],
                         [(1, 1), (2, 0x5000), (0x5003, 3), (0x5005, 5)])
        self.assertEqual([event["ts"] for event in self.read("--event", "tick", trace).events],
                         [1, 0x5003, 0x5005])


if __name__ == "__main__":
    unittest.main()
