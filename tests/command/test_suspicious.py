"""Damage that decodes, but can be seen: holes, times that cannot be right, used padding."""
import struct
import unittest

from packets import FULL, Layout, ReadingCase, unframed

ZERO_CLASS = 'event { name = "zero"; id = 0; fields := struct { u32 n; }; };\n'
ODD = range(1, 200, 2)  # all of them ticks, which have one size


class Holes(ReadingCase):
    def holed(self, layout, first, size):
        """Three packets of 100 events; the hole is in the middle one."""
        packets = [layout.packet([n + 1000 * i for n in ODD], packet_seq_num=i) for i in range(3)]
        at = len(packets[0]) + layout.header_size + first
        stream = b"".join(packets)
        return self.trace(layout.metadata + ZERO_CLASS,
                          stream=stream[:at] + bytes(size) + stream[at + size:]), at

    def test_the_warning_names_the_packet_and_the_place(self):
        for code in "HIQ":
            layout = Layout(time=code)
            size = len(layout.event(1))
            for event, late in (0, 0), (40, 0), (40, 1), (40, 3), (90, 0):
                with self.subTest(code, event=event, late=late):
                    trace, at = self.holed(layout, event * size + late, 10 * size - late)
                    done = self.read(trace)
                    count, start = (9, at + size - late) if late else (10, at)
                    self.assertIn(f"packet 1, byte {start}: warning: {count} events in a row are "
                                  f"all zeros, in {count * size} bytes", done.err)
                    self.assertNotRegex(done.err, "packet [02]")
                    self.assertEqual(self.tsdl("count", trace).err, done.err)

    def test_real_wraps_and_single_zeros_are_no_holes(self):
        layout = Layout(time="H")
        times = range(0, 1 << 20, 1 << 14)
        body = b"".join(struct.pack("<BHI", 0, time % 65536, 0) for time in times)
        trace = self.trace(layout.metadata + ZERO_CLASS, stream=layout.packet(times, body=body))
        self.expect(trace, [0] * len(times))


class OutsideThePacket(ReadingCase):
    def stream(self, times, **values):
        body = b"".join(FULL.event(1, time) for time in times)
        return (FULL.packet([10**9, 10**9 + 50], body=body, **values) +
                FULL.packet([2 * 10**9 + 1], packet_seq_num=1))

    def test_far_outside(self):
        for times, words in (([10**9, 10**9 + 1, 5 * 10**9], "3999999950 ns after its packet ends"),
                             ([5, 6, 7], "999999995 ns before its packet begins")):
            done = self.expect_of_both(FULL, self.stream(times), [1, 1, 1, 2 * 10**9 + 1],
                                       "warning time-outside-packet")
            self.assertRegex(done.err, f"packet 0, .*{words}")

    def test_just_outside(self):
        self.expect_of_both(FULL, self.stream([10**9 - 900, 10**9 + 900]), [1, 1, 2 * 10**9 + 1])

    def test_a_false_wrap_in_a_long_packet(self):
        layout = Layout(time="H")
        times = list(range(1, 10**6, 1000))
        body = b"".join(layout.event(1, time - 5000 * (time == 500001)) for time in times)
        self.expect_of_both(layout, layout.packet(times, body=body), [1] * 1000,
                            "warning time-outside-packet")

    def test_a_narrow_end_time_proves_nothing(self):
        layout = Layout(time="H", timestamp_end="H")
        times = range(1, 10**7, 30000)
        self.expect_of_both(layout, layout.packet(times), times)


class Implausible(ReadingCase):
    layout = unframed(time="I")

    def expect_of(self, times, *messages, layout=layout):
        return self.expect_of_both(layout, b"".join(layout.event(1, time) for time in times),
                                   [1] * len(times), *messages)

    def test_swapped_bytes(self):
        for step in 77, 12345, 10**6 + 3:
            times = [int.from_bytes((step * i).to_bytes(4, "big"), "little") for i in range(1, 99)]
            self.assertIn("byte order", self.expect_of(times, "warning implausible-time").err)

    def test_reboots(self):
        for first, step in (900, 100), (13000, 12345), (3 * 10**8, 10**7):
            life = list(range(first, first + 100 * step, step))
            done = self.expect_of(life * 3, *["warning implausible-time"] * 2)
            self.assertIn(f"byte 900, event tick: warning: the timestamp falls from {life[-1]} to "
                          f"{first},", done.err)

    def test_sound_paces(self):
        for step in 1, 256, 1 << 16, 12345, 10**9 + 7, 1 << 31:
            self.expect_of(range(2**32 - 50 * step, 2**32 + 50 * step, step))
        self.expect_of([burst * 1_700_000_003 + n for burst in range(30) for n in range(20)])


class Padding(ReadingCase):
    def rows(self, *arguments, **options):
        out = self.tsdl("inspect", *arguments, **options).out
        return [" ".join(line.split()) for line in out.splitlines() if "(padding" in line]

    def test_bytes_that_are_not_zero_are_marked(self):
        stream = (FULL.packet([1], 80) +
                  FULL.packet([3, 5], 96, packet_seq_num=1, content_size=8 * (51 + 13)))
        trace = self.trace(FULL.metadata, stream=stream)
        self.assertEqual(self.rows(trace), [
            "64.0 512 128 (padding after content_size)",
            "144.0 512 256 (padding after content_size) <-- 3 bytes are not zero",
            "144.0 512 64 01 05 00 00 00 00 00 00 (padding) <-- not zero",
            "152.0 576 64 00 05 00 00 00 00 00 00 (padding) <-- not zero"])
        self.assertEqual(self.rows("--metadata", trace / "metadata", "-", stdin=stream)[0],
                         "64.0 512 128 (padding after content_size), not read")

    def test_it_ends_with_the_file_or_at_the_next_packet(self):
        stream = FULL.packet([1], 70, packet_size=800) + FULL.packet([3], 99, packet_seq_num=1)[:66]
        self.assertEqual(self.rows(self.trace(FULL.metadata, stream=stream), status=1),
                         ["64.0 512 48 (padding after content_size)",
                          "134.0 512 16 (padding after content_size)"])


if __name__ == "__main__":
    unittest.main()
