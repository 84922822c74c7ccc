"""What the fast paths keep from one event to the next never shows in the output."""
import itertools
import struct
import unittest

from harness import Case, needs_babeltrace2, run

METADATA = """/* CTF 1.8 */
trace { major = 1; minor = 8; byte_order = le; };
clock { name = c; freq = 1000000000; };
typealias integer { size = 8; } := u8;
typealias integer { size = 32; } := u32;
stream {
    packet.context := struct { u32 packet_size; u8 cpu_id; };
    event.header := struct {
        enum : integer { size = 5; } { compact = 0 ... 30, extended = 31 } id;
        variant <id> {
            struct { integer { size = 27; map = clock.c.value; } timestamp; } compact;
            struct { u32 id; integer { size = 64; map = clock.c.value; } timestamp; } extended;
        } v;
    } align(8);
    event.context := struct { u32 tid; integer { size = 8; encoding = UTF8; } name[17]; u8 last; };
};
""" + "".join(f"event {{ name = e{n}; id = {n}; fields := struct {{ u32 n; }}; }};\n"
              for n in (0, 30, 31, 32, 70000))
IDS = [0, 31, 30, 32, 70000, 31, 0]
NAMES = ["a", "a", "a", "sixteen letters.", "sixteen letters.!", 'sixteen letters."', "a", "a\n"]


def event(class_id, time, tid=1, name="a", last=0):
    header = (struct.pack("<I", class_id | time << 5) if class_id < 31
              else struct.pack("<BIQ", 31, class_id, time))
    return header + struct.pack("<I17sBI", tid, name.encode(), last, time)


def packet(cpu, events):
    body = b"".join(events)
    return struct.pack("<IB", 8 * (5 + len(body)), cpu) + body


class FastPaths(Case):
    def setUp(self):
        """Two streams, in which each part of the contexts changes at a pace of its own."""
        self.rows = [(IDS[n % 7], n, n // 22, NAMES[n // 6 % 8], n // 10 % 2) for n in range(250)]
        self.sample = self.trace(METADATA, **{
            f"s{first}": b"".join(packet(start + first, itertools.starmap(
                event, self.rows[start + first:start + 50:2])) for start in range(0, 250, 50))
            for first in (0, 1)})

    def test_contexts_and_headers_of_each_event(self):
        wanted = [(f"e{class_id}", time, {"cpu_id": time // 50 * 50 + time % 2},
                   {"tid": tid, "name": name, "last": last}, {"n": time})
                  for class_id, time, tid, name, last in self.rows]
        for jobs in 1, 2:
            self.assertEqual([(e["name"], e["ts"], e["packet"], e["common"], e["payload"])
                              for e in self.events("--jobs", jobs, self.sample)], wanted)
            self.assertEqual(self.tsdl("count", "--jobs", jobs, self.sample).out, "250\n")

    @needs_babeltrace2
    def test_text(self):
        for flags in [], ["--names", "none"], ["--names", "all"]:
            self.assertEqual(self.tsdl("print", *flags, self.sample).out,
                             run("babeltrace2", *flags, self.sample).stdout.decode())

    def test_extended_headers_are_still_checked(self):
        for last, status, check, count in ((event(32, 5), 0, "time-steps-back", "4\n"),
                                           (event(33, 40), 1, "unknown-event-id", "3\n"),
                                           (event(32, 40)[:9], 1, "event-overrun", "3\n")):
            trace = self.trace(METADATA, s=packet(0, [*(event(32, n) for n in (10, 20, 30)), last]))
            done = self.tsdl("count", trace, status=status)
            self.assertIn(f"[{check}]", done.err)
            self.assertEqual(done.out, count)


if __name__ == "__main__":
    unittest.main()
