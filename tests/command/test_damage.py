"""Every readable event comes out of a damaged trace, and the messages say what did not."""
import bz2
import gzip
import hashlib
import itertools
import lzma
import unittest
import zlib

from packets import BARE, FULL, UNTIMED, Layout, ReadingCase, unframed

NUMBERS = range(1, 16)


def changed(data, offset, byte):
    return data[:offset] + bytes([byte]) + data[offset + 1:]


class Cuts(ReadingCase):
    def check_cuts(self, layout, stream, ends, clean_sizes):
        """`ends` has the offset at which each event ends."""
        for size in range(len(stream) + 1):
            with self.subTest(size=size):
                self.expect_of_both(layout, stream[:size],
                                    [n for n, end in ends.items() if end <= size],
                                    *[] if size in clean_sizes else ["error truncated"])

    def test_framed(self):
        ends = {1: FULL.header_size + 13, 2: FULL.header_size + 31, 3: 88 + FULL.header_size + 13}
        self.check_cuts(FULL, FULL.stream(range(1, 4), each=2, size=88), ends, {0, 88, 176})

    def test_unframed(self):
        ends = {1: 13, 2: 31, 3: 44}
        self.check_cuts(BARE, BARE.body(ends), ends, {0, *ends.values()})

    def test_message_says_where_and_why(self):
        trace = self.trace(FULL.metadata, stream=FULL.stream(NUMBERS)[:128 + 51 + 15])
        done = self.expect(trace, [1, 2, 3], "error truncated")
        for part in (f"{trace}/stream", "packet 1", "byte 179", "note", "payload.text",
                     "15 bytes into an event", "62 bytes of its packet are missing"):
            self.assertIn(part, done.err)

    def test_other_streams_go_on(self):
        trace = self.trace(FULL.metadata, a=FULL.stream([1, 3, 5, 7])[:140],
                           b=FULL.stream([2, 4, 6, 8], stream_instance_id=1))
        self.expect(trace, [1, 2, 3, 4, 5, 6, 8], "error truncated")
        self.assertEqual(self.tsdl("count", trace, status=1).out, "7\n")


class DamagedPacket(ReadingCase):
    def check_every_byte(self, layout, victim, from_pipe):
        packets = layout.packets(NUMBERS)
        trace = self.trace(layout.metadata)
        own = set(NUMBERS[3 * victim:3 * victim + 3])
        sizes = range(layout.offset("content_size"), layout.offset("packet_seq_num"))
        used = len(packets[victim].rstrip(b"\0"))
        damages = [*((offset, 0xFF) for offset in range(used)),
                   *itertools.product(sizes, [0x01, 0x04, 0x08, 0x80])]
        for offset, mask in damages:
            stream = changed(b"".join(packets), 128 * victim + offset,
                             packets[victim][offset] ^ mask)
            (trace / "stream").write_bytes(stream)
            with self.subTest(offset=offset, mask=mask):
                done = self.read(*["--metadata", trace / "metadata", "-"] if from_pipe else [trace],
                                 stdin=stream, status=None)
                intact = [event["ts"] for event in done.events if event["ts"] not in own
                          and event["ts"] == event["payload"]["n"]]
                self.assertEqual(sorted(intact), [n for n in NUMBERS if n not in own], done.err)
                self.assertEqual(done.returncode, int("error:" in done.err))
                if len(done.events) != len(NUMBERS):
                    self.assertEqual(done.returncode, 1)

    def test_with_magic_number(self):
        self.check_every_byte(Layout(uuid=None), 2, False)

    def test_with_magic_number_from_a_pipe(self):
        self.check_every_byte(Layout(uuid=None), 2, True)

    def test_first_packet(self):
        self.check_every_byte(Layout(uuid=None), 0, False)

    def test_without_magic_number(self):
        self.check_every_byte(Layout(magic=None, uuid=None), 2, False)

    def test_without_magic_number_from_a_pipe(self):
        self.check_every_byte(Layout(magic=None, uuid=None), 2, True)

    def test_first_packet_without_magic_number(self):
        self.check_every_byte(Layout(magic=None, uuid=None), 0, False)

    def test_each_fault_has_its_name(self):
        layout = Layout(packet_seq_num=None)
        for values, kept, check in [
            ({"magic": 0x12345678}, [], "bad-magic"),
            ({"stream_id": 9}, [], "unknown-stream-id"),
            ({"content_size": 2048}, [], "bad-packet-size"),
            ({"content_size": 8}, [], "bad-packet-size"),
            ({"packet_size": 1025}, [], "bad-packet-size"),
            ({"packet_size": 2048}, [4, 5, 6], "bad-packet-size"),
            ({"content_size": 8 * (layout.header_size + 20)}, [4], "event-overrun"),
            ({"body": layout.event(4) + layout.event(5, id=77)}, [4], "unknown-event-id"),
        ]:
            with self.subTest(values):
                stream = (layout.packet([1, 2, 3], 128) + layout.packet([4, 5, 6], 128, **values) +
                          layout.packet([7, 8], 128))
                done = self.expect_of_both(layout, stream, [1, 2, 3, *kept, 7, 8], f"error {check}")
                self.assertIn("packet 1", done.err)

    def test_a_size_that_is_too_small_without_magic_number(self):
        layout = Layout(magic=None)
        for victim in 0, 2:
            packets = layout.packets(NUMBERS)
            packets[victim] = layout.packet(NUMBERS[3 * victim:3 * victim + 3], 128,
                                            packet_seq_num=victim, packet_size=8 * 110)
            self.expect_of_both(layout, b"".join(packets), NUMBERS, "error bad-packet-size")

    def test_bytes_inserted_or_dropped(self):
        first, second, *rest = FULL.packets(NUMBERS)
        self.expect_of_both(FULL, b"boot: " + first + second, range(1, 7), "error bad-magic")
        self.expect_of_both(FULL, first + b"noise" + second, range(1, 7), "error bad-magic")
        self.expect_of_both(FULL, first[:-9] + second, range(1, 7), "error bad-packet-size")

    def test_a_size_beyond_the_file_does_not_hide_later_times(self):
        packets = FULL.packets(NUMBERS)
        packets[1] = FULL.packet([4, 5, 6], 128, packet_seq_num=1, packet_size=1 << 20)
        trace = self.trace(FULL.metadata, stream=b"".join(packets))
        done = self.read("--begin", "14ns", trace, status=None)
        self.assertEqual(done.numbers, [14, 15])
        self.assertNotIn("empty-selection", done.err)

    def test_repeats_are_counted(self):
        layout = Layout(packet_seq_num=None)
        stream = b"".join(layout.packet([n], body=layout.event(n) + b"\x77" * 9)
                          for n in range(1, 31))
        done = self.expect_of_both(layout, stream, range(1, 31), *["error unknown-event-id"] * 11)
        self.assertIn("20 more like that", done.err)


class SwallowedPackets(ReadingCase):
    BLOB = 'event { name = "blob"; id = 3; fields := struct { u32 n; u8 bytes[n]; }; };\n'

    def swallowing(self, number, length, claimed):
        """A packet whose size and last event both reach into those after it."""
        return FULL.packet([number], body=FULL.event(length, number, id=3), packet_seq_num=number,
                           content_size=8 * claimed, packet_size=8 * claimed)

    def test_they_are_found_far_before_the_error(self):
        rest = b"".join(FULL.packet([n], 1 << 16, packet_seq_num=n) for n in range(2, 9))
        for length in 1000, 100000, 400000:
            stream = self.swallowing(1, length, len(rest)) + rest
            trace = self.trace(FULL.metadata + self.BLOB, stream=stream)
            for arguments in [trace], ["--metadata", trace / "metadata", "-"]:
                self.expect(arguments, [length, *range(2, 9)], "error unknown-event-id",
                            stdin=stream)

    def test_bytes_are_not_decoded_again_and_again(self):
        size = len(self.swallowing(1, 0, 0))
        stream = b"".join(self.swallowing(n, 100000 - size * n, 200000) for n in range(1, 50))
        trace = self.trace(FULL.metadata + self.BLOB, stream=stream + b"\xff" * 200000)
        self.assertEqual(len(self.read(trace, status=1).numbers), 2)


class Harmless(ReadingCase):
    def test_zero_tails(self):
        for size in 1, 3, 13, 128, 200000:
            for layout, stream in [(FULL, FULL.stream(NUMBERS)), (BARE, BARE.body(NUMBERS)),
                                   (UNTIMED, UNTIMED.body(NUMBERS)),
                                   (Layout(magic=None), Layout(magic=None).stream(NUMBERS))]:
                with self.subTest(size=size, header=layout.header_size):
                    done = self.expect_of_both(layout, stream + bytes(size), NUMBERS,
                                               "warning zero-tail")
                    self.assertRegex(done.err, f"byte {len(stream)}: .* {size} bytes? ")

    def test_zeros_before_more_data_are_damage(self):
        first, second, *_ = FULL.packets(NUMBERS)
        self.expect_of_both(FULL, first + bytes(128) + second, range(1, 7), "error bad-magic")
        self.expect_of_both(BARE, BARE.body([1]) + bytes(99) + b"\1", [1], "error unknown-event-id")

    def test_zeros_that_decode_are_events(self):
        layout = unframed()
        layout.metadata = layout.metadata.replace("id = 1;", "id = 0;")
        self.expect_of_both(layout, layout.body([2]) + bytes(39), [2, 0, 0, 0],
                            "warning time-steps-back", "warning zero-tail")

    def test_stray_files(self):
        trace = self.trace(FULL.metadata, stream=FULL.stream(NUMBERS), README=b"Some notes.\n",
                           empty=b"", **{".hidden": b"junk"})
        (trace / "folder").mkdir()
        self.assertIn("README", self.expect(trace, NUMBERS, "warning stray-file").err)
        (trace / "stream").unlink()
        self.expect(trace, [], "error bad-magic")

    def test_unclosed_packets(self):
        for values in ({}, {"content_size": 0}, {"content_size": 0, "packet_size": 0},
                       {"content_size": -1, "packet_size": -1}):
            for last in [], [5]:
                stream = (FULL.packet([1, 2], 128) +
                          FULL.packet([3, 4], 128, packet_seq_num=1, timestamp_end=0, **values) +
                          FULL.packet(last, packet_seq_num=2) * len(last))
                with self.subTest(values, last=last):
                    self.expect_of_both(FULL, stream, [1, 2, 3, 4, *last],
                                        "warning unclosed-packet")
                    self.expect(["--begin", "4ns", self.trace(FULL.metadata, stream=stream)],
                                [4, *last], "warning unclosed-packet")

    def test_foreign_uuid(self):
        self.expect_of_both(FULL, FULL.stream(NUMBERS, uuid=b"x" * 16), NUMBERS,
                            "warning foreign-uuid")

    def test_ring_order_is_sorted_but_from_a_pipe(self):
        packets = FULL.packets(NUMBERS)
        stream = b"".join(packets[3:] + packets[:3])
        trace = self.trace(FULL.metadata, stream=stream)
        self.expect(trace, NUMBERS, "warning packet-order")
        self.expect(["-t", "9ns,10ns", trace], [9, 10], "warning packet-order")
        self.expect(["--metadata", trace / "metadata", "-"], [*NUMBERS[9:], *NUMBERS[:9]],
                    "warning time-steps-back", stdin=stream)

    def test_time_stepping_back_keeps_the_streams_order(self):
        trace = self.trace(BARE.metadata, a=BARE.body([10, 30, 20, 40]), b=BARE.body([25, 35]))
        done = self.expect(trace, [10, 25, 30, 20, 35, 40], "warning time-steps-back")
        self.assertIn("by 10 ns", done.err)
        self.assertEqual(self.read("--end", "20ns", trace).numbers, [10, 20])

    def test_packets_with_rising_numbers_keep_their_order(self):
        self.expect_of_both(FULL, FULL.stream([7, 8, 9, 1, 2, 3]), [7, 8, 9, 1, 2, 3],
                            "warning time-steps-back")

    def test_overflowing_times_are_still_ordered(self):
        trace = self.trace(BARE.metadata, a=BARE.event(1) + BARE.event(4, 2**64 - 1),
                           b=BARE.event(2, 2**63 - 1) + BARE.event(3, 2**63))
        done = self.read(trace)
        self.assertEqual([(event["payload"]["n"], event["ts"]) for event in done.events],
                         [(1, 1), (2, 2**63 - 1), (3, None), (4, None)])
        self.assertEqual(set(done.checks), {"warning time-overflow"})

    def test_strict_ends_at_the_first_warning_or_error(self):
        trace = self.trace(BARE.metadata, a=BARE.body([1, 5, 3, 7]), b=BARE.body([2, 9]))
        self.expect(["--strict", trace], [1, 2, 5], "error time-steps-back")
        self.assertEqual(self.tsdl("count", "--strict", trace, status=1).out, "3\n")
        first, second, *_ = FULL.packets(NUMBERS)
        self.expect(["--strict", self.trace(FULL.metadata, stream=first + b"noise" + second)],
                    [1, 2, 3], "error bad-magic")
        self.expect(["--strict", self.trace(FULL.metadata, stream=first)], [1, 2, 3])


class Losses(ReadingCase):
    def losses(self, *counters):
        """Packet i holds the times 10i + 11 and 10i + 12, and a (sequence, discarded) pair."""
        self.path = self.trace(FULL.metadata, stream=b"".join(
            FULL.packet([10 * i + 11, 10 * i + 12], packet_seq_num=sequence, events_discarded=count)
            for i, (sequence, count) in enumerate(counters)))
        return [(loss["kind"], loss["count"], loss["begin"], loss["end"])
                for loss in self.info(self.path)["losses"]]

    def test_counts_and_ranges(self):
        self.assertEqual(self.losses((0, 2), (1, 2), (4, 7)),
                         [("events", 2, 11, 12), ("packets", 2, 22, 31), ("events", 5, 22, 32)])
        done = self.expect(self.path, [11, 12, 21, 22, 31, 32], "warning discarded-events",
                           "warning lost-packets", "warning discarded-events")
        self.assertIn("discarded 5 events between 22 ns and 32 ns", done.err)
        self.assertIn("2 packets were lost between 22 ns and 31 ns", done.err)
        self.expect(["-t", "13ns,21ns", self.path], [21])

    def test_counters_wrap(self):
        self.assertEqual(self.losses((65535, 65530), (0, 65530), (1, 4)), [("events", 10, 22, 32)])
        self.assertEqual(self.losses((65534, 0), (1, 0)), [("packets", 2, 12, 21)])

    def test_hidden_repeats_are_added_up(self):
        self.assertEqual(len(self.losses(*((i, 3 * i) for i in range(31)))), 30)
        self.assertIn("20 more like that, for another 60 events", self.tsdl("count", self.path).err)
        self.assertEqual(self.info(self.path)["discarded_events"], 90)


class Schemes(ReadingCase):
    layout = Layout(packet_seq_num=None, compression_scheme="B", encryption_scheme="B",
                    checksum_scheme="B", checksum="I")
    compressors = {0: bytes, 1: bz2.compress, 2: gzip.compress, 3: lzma.compress}
    digests = {0: lambda data: bytes(4), 1: lambda data: hashlib.md5(data).digest(),
               2: lambda data: hashlib.sha1(data).digest(),
               3: lambda data: zlib.crc32(data).to_bytes(4, "big")}

    def packed(self, numbers, compression=0, checksum=0, **values):
        stored = self.compressors[compression](self.layout.body(numbers))
        return self.layout.packet(
            numbers, self.layout.header_size + len(stored) + 7, stored, **values,
            compression_scheme=compression, checksum_scheme=checksum,
            checksum=int.from_bytes(self.digests[checksum](stored)[:4], "big"))

    def require(self, compression):
        done = self.read(self.trace(self.layout.metadata, stream=self.packed([1], compression)),
                         status=None)
        if "built without" in done.err:
            self.skipTest(done.err)

    def test_every_compression_with_every_checksum(self):
        for compression in self.compressors:
            with self.subTest(compression=compression):
                self.require(compression)
                stream = b"".join(self.packed(range(50 * i, 50 * i + 50), compression, i)
                                  for i in self.digests)
                self.expect_of_both(self.layout, stream, range(200))
                self.expect(["-t", "149ns,150ns", self.trace(self.layout.metadata, s=stream)],
                            [149, 150])

    def test_a_bad_packet_is_left_out(self):
        for compression, checksum in (0, 1), (0, 2), (0, 3), (1, 0), (2, 0), (3, 0):
            with self.subTest(compression=compression, checksum=checksum):
                self.require(compression)
                bad = self.packed([3, 4, 5], compression, checksum)
                bad = changed(bad, len(bad) - 25, bad[-25] ^ 1)
                self.expect_of_both(self.layout, self.packed([1, 2]) + bad + self.packed([6]),
                                    [1, 2, 6], "error bad-packing")

    def test_a_cut_packet_gives_its_start(self):
        self.require(2)
        self.expect_of_both(self.layout, self.packed(range(9), 2, 3)[:-9], range(9),
                            "error truncated")
        self.expect_of_both(self.layout, self.packed(range(9), 0, 3)[:-9], range(8),
                            "error truncated")

    def test_encryption_needs_a_callback(self):
        stream = self.packed([1], encryption_scheme=1) + self.packed([2])
        self.assertRegex(self.expect_of_both(self.layout, stream, [2], "error bad-packing").err,
                         "encrypted.*callback")


if __name__ == "__main__":
    unittest.main()
