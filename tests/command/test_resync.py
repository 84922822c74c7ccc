"""Captures without packets: --resync, and what an error says of firmware that has drifted."""
import os
import random
import resource
import shutil
import struct
import sys
import tty
import unittest

from harness import ROOT, TSDL, VARIANT, run
from packets import BARE, FULL, UNTIMED, Layout, ReadingCase, unframed

NARROW = unframed(time="I")
SKIPPED = "error skipped-bytes"


def capture(numbers, layout=NARROW):
    return b"".join(layout.event(n, 1000 * n) for n in numbers)


class Resync(ReadingCase):
    def expect_found(self, metadata, stream, numbers, *messages):
        trace = self.trace(metadata, stream=stream)
        self.expect(["--resync", "--metadata", trace / "metadata", "-"], numbers, *messages,
                    stdin=stream)
        done = self.expect(["--resync", trace], numbers, *messages)
        self.assertEqual(self.tsdl("count", "--resync", trace, status=done.returncode).out,
                         f"{len(done.events)}\n")
        return done

    def test_sound_streams_are_read_as_without_it(self):
        uniform = NARROW.metadata + """
            event { name = blob; id = 3; fields := struct { u32 n; u8 bytes[90]; }; };"""
        nested = b"".join(struct.pack("<BII", 3, 10**6 * n, n) + capture(range(1, 20, 2))
                          for n in range(9))
        for metadata, stream in [
                (BARE.metadata, b""), (BARE.metadata, BARE.body([1])),
                (UNTIMED.metadata, UNTIMED.body(range(999))), (uniform, nested),
                (NARROW.metadata, capture(range(1, 10**8, 10**6 + 1))),
                (NARROW.metadata, capture([*range(1, 99), *range(1, 99)])),
                (NARROW.metadata, capture(n + 10**6 * (n // 7) for n in range(300))),
                (NARROW.metadata, capture([1, 2, 3]) + bytes(9000)),
                (FULL.metadata, FULL.stream(range(1, 16))[:-300])]:
            trace = self.trace(metadata, stream=stream)
            plain, found = (self.read(*flags, trace, status=None) for flags in ([], ["--resync"]))
            self.assertEqual((found.err, found.out), (plain.err, plain.out))

    def test_every_late_start(self):
        stream = capture(range(1, 12))
        for late in range(1, 9):
            done = self.expect_found(NARROW.metadata, stream[late:], range(2, 12), SKIPPED)
            self.assertRegex(done.err, f"byte 0: error: skipped the first {9 - late} byte")
            self.assertEqual([event["ts"] for event in done.events], list(range(2000, 12000, 1000)))

    def test_text_is_quoted(self):
        stream = (b"Boot \x1b[1mv2\r\n" + capture([1, 2, 3]) + "température\n".encode() +
                  capture([4, 5]) + capture([7])[:3] + b"watchdog fed\n" + capture([7])[3:] +
                  capture([8, 9]) + b"halted")
        done = self.expect_found(NARROW.metadata, stream, [1, 2, 3, 4, 5, 8, 9], *[SKIPPED] * 4)
        for words in (r'byte 0: error: skipped the first 13 bytes, which are text: "Boot \x1b[1mv2',
                      r'skipped 13 bytes after tick, which are text: "température\n"',
                      r'skipped 22 bytes after tick, with the text "X\x1bwatchdog fed\n"',
                      'skipped the last 6 bytes after tick, which are text: "halted"'):
            self.assertIn(words, done.err)

    def test_a_long_log_before_and_between(self):
        log = b"".join(b"line %d of the boot log\n" % n for n in range(9000))
        done = self.expect_found(NARROW.metadata, log + capture(range(1, 9)) + log +
                                 capture(range(9, 20)), range(1, 20), SKIPPED, SKIPPED)
        self.assertEqual(done.err.count(r'text: "line 0 of the boot log\nline 1'), 2)
        self.assertEqual(done.err.count(f" {len(log)} bytes"), 2)

    def test_a_banner_that_starts_like_an_event(self):
        done = self.expect_found(NARROW.metadata, b"\1Hello, world\n" + capture(range(1, 9)),
                                 range(1, 9), SKIPPED)
        self.assertEqual(done.events[0]["ts"], 1000)

    def test_text_that_decodes_is_no_event(self):
        layout = unframed(time="H")
        metadata = layout.metadata + "event { name = sp; id = 32; fields := struct { u32 n; }; };"
        stream = b"".join(layout.event(n, 0x6000 + 99 * n) for n in (1, 3, 5, 7))
        self.expect_found(metadata, stream + b"done: all ok", [1, 3, 5, 7], SKIPPED)

    def test_an_event_that_lost_bytes_does_not_swallow_the_next(self):
        stream = capture(range(1, 6))[:-2] + capture(range(6, 12))
        self.expect_found(NARROW.metadata, stream, [1, 2, 3, 4, *range(6, 12)], SKIPPED)

    def test_a_damaged_timestamp_makes_no_wrap(self):
        for error, kept, message in ((1 << 30, [], SKIPPED), (-1 << 30, [], SKIPPED),
                                     (4096, [9], "warning time-steps-back"),
                                     (-4096, [9], "warning time-steps-back")):
            stream = capture(range(1, 9)) + NARROW.event(9, 9000 + error) + capture(range(10, 20))
            done = self.expect_found(NARROW.metadata, stream, [*range(1, 9), *kept, *range(10, 20)],
                                     message)
            self.assertEqual(done.events[-1]["ts"], 19000)

    def test_a_cut_end_is_still_one(self):
        done = self.expect_found(NARROW.metadata, capture(range(1, 9))[2:-3], range(2, 8),
                                 SKIPPED, "error truncated")
        self.assertNotIn("--resync", done.err)

    def test_after_a_header_without_sizes(self):
        layout = Layout(time="I", **dict.fromkeys(FULL.fields.keys() - {"magic"}))
        stream = layout.packet([1, 2, 3]) + b"noise" + layout.body([4, 5, 6])
        self.expect_found(layout.metadata, stream, range(1, 7), SKIPPED)

    def test_events_of_odd_bits(self):
        metadata = """/* CTF 1.8 */ trace { major = 1; minor = 8; byte_order = le; };
            stream { event.header := struct {
                integer { size = 7; } id; integer { size = 27; } timestamp; }; };
            event { name = e; id = 99; fields := struct { integer { size = 11; } n; }; };"""
        stream = sum((99 | 500 * n << 7 | n << 34) << 45 * n for n in range(39)).to_bytes(220,
                                                                                          "little")
        self.expect_found(metadata, stream, range(39))
        self.expect_found(metadata, stream[7:], range(2, 39), SKIPPED)

    def test_inspect_shows_true_offsets(self):
        trace = self.trace(NARROW.metadata, stream=b"boot\n" + capture([1, 3, 5]))
        out = self.tsdl("inspect", "--resync", trace, status=1).out
        self.assertRegex(out, r"event tick at 1000 ns\n +5\.0 ")
        self.assertNotIn("padding", out)

    def test_a_pipe_is_not_held_up(self):
        live = self.start("print", "-f", "jsonl", "--resync", "--metadata",
                          self.trace(NARROW.metadata) / "metadata", "-")
        live.process.stdin.write(b"boot\n" + capture(range(1, 11)))
        self.assertEqual(live.numbers(8), list(range(1, 9)))
        self.assertEqual(live.finish()[0], 1)

    def test_a_serial_port(self):
        device, port = os.openpty()
        for descriptor in device, port:
            self.addCleanup(os.close, descriptor)
        tty.setraw(port)
        os.write(device, capture(range(1, 30))[3:])
        self.expect(["--resync", "--limit", 20, "--metadata",
                     self.trace(NARROW.metadata) / "metadata", os.ttyname(port)], range(2, 22),
                    SKIPPED)

    def test_noise_gives_no_events(self):
        stream = random.Random(1).randbytes(1 << 21)
        done = self.expect_found(NARROW.metadata, stream, [], SKIPPED)
        self.assertIn(f"skipped all {len(stream)} bytes; no events", done.err)

    @unittest.skipIf(VARIANT, "it measures memory")
    def test_memory_does_not_grow(self):
        metadata = self.trace(NARROW.metadata) / "metadata"
        for stream in random.Random(2).randbytes(1 << 20) * 32, b"\2" * (1 << 20):
            done = self.tsdl(
                "count", "--resync", "--metadata", metadata, "-", stdin=stream, status=1,
                preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (24 << 20,) * 2))
            self.assertIn("skipped all", done.err)

    def test_damage_at_many_offsets(self):
        done = run(sys.executable, ROOT / "tools/check-resync", "--tsdl", TSDL, "--stride", 131,
                   timeout=600)
        self.assertEqual(done.returncode, 0, (done.stdout + done.stderr).decode())

    def test_errors_offer_it_only_where_it_helps(self):
        for layout, stream, is_offered in ((BARE, b"boot\n" + BARE.body([1, 2]), True),
                                           (BARE, BARE.body([1, 2])[:-1], True),
                                           (FULL, FULL.packet([1], body=b"\x77" * 13), False)):
            err = self.read(self.trace(layout.metadata, stream=stream), status=1).err
            self.assertEqual("--resync" in err, is_offered, err)


class Drift(ReadingCase):
    declarations = """
        event { name = adc; id = 16; fields := struct { u8 channel; u32 value; }; };
        event { name = task; id = 17; fields := struct { u16 prio; u16 stack[4]; }; };
        event { name = isr; id = 18; };"""
    bodies = {16: b"\3\xe8\3\0\0", 17: b"\7\0" + b"\x34\x12" * 4, 18: b""}

    def events(self, changes, header="<BI", ids=(18, 16, 17, 18)):
        bodies = {**self.bodies, **changes}
        return b"".join(struct.pack(header, id, 1234 * (n + 1)) + bodies[id]
                        for n, id in enumerate(ids * 6))

    def expect_words(self, body, words):
        """Without packets, and in one."""
        framed = Layout(time="I")
        for layout, stream in (NARROW, body), (framed, framed.packet([1, 10**5], body=body)):
            line = layout.metadata.count("\n") + 2
            err = self.read(self.trace(layout.metadata + self.declarations, stream=stream),
                            status=1).err
            self.assertIn(words.format(adc=f"adc (metadata:{line})",
                                       task=f"task (metadata:{line + 1})",
                                       isr=f"isr (metadata:{line + 2})"), err)

    def test_padding(self):
        self.expect_words(self.events({16: b"\3\0\0\0\xe8\3\0\0"}),
                          "decoding resumes if {adc} is 3 bytes longer, as a padded C struct")

    def test_a_longer_array(self):
        self.expect_words(self.events({17: self.bodies[17] + bytes(8)}),
                          "{task} is 8 bytes longer, as if stack had 8 elements")

    def test_an_added_field(self):
        self.expect_words(self.events({16: self.bodies[16] + b"\x55" * 5}),
                          "{adc} is 5 bytes longer, as with an added or wider field")

    def test_a_missing_field(self):
        self.expect_words(self.events({16: b"\3"}),
                          "{adc} is 4 bytes shorter, as if value were missing")
        self.expect_words(self.events({16: b"\xe8\3\0\0"}, ids=(16,)),
                          "{adc} is 1 byte shorter, as if channel were missing")

    def test_a_change_that_skips_events_does_not_win(self):
        events = self.events({17: self.bodies[17][:-2]}, ids=(17, 18, 16) * 9)
        self.expect_words(events, "{task} is 2 bytes shorter")

    def test_a_wider_id(self):
        self.expect_words(self.events({}, "<HI"), "every other event is 1 byte longer, as with a "
                                                  "wider id, of 16 bits instead of 8")

    def test_other_headers(self):
        for header, words in (
                ("<BQ", "is 4 bytes longer, as with a wider timestamp, of 64 bits instead of 32"),
                ("<BH", "is 2 bytes shorter, as with a narrower timestamp, of 16 bits instead"),
                ("<B3xI", "is 3 bytes longer, as a padded C struct would be")):
            self.expect_words(self.events({}, header), words)

    def test_a_header_that_fails_the_first_event(self):
        text = NARROW.metadata[:NARROW.metadata.index("stream {")] + """
            stream { event.header := struct { u32 timestamp; u16 id; }; };""" + self.declarations
        for pack, words in (
                (struct.Struct("<QH").pack, "is 4 bytes longer, as with a wider timestamp"),
                (struct.Struct("<IB").pack, "is 1 byte shorter, as with a narrower id"),
                (struct.Struct(">IH").pack, "has the other byte order"),
                (lambda time, id: struct.pack("<HI", id, time), "starts with id"),
                (lambda time, id: struct.pack("<H", id), "as if timestamp were missing"),
                (lambda time, id: random.Random(time).randbytes(6), "not start with an event")):
            stream = b"".join(pack(1234 * (n + 1), id) + self.bodies[id]
                              for n, id in enumerate((16, 17, 18) * 8))
            self.assertIn(words, self.read(self.trace(text, stream=stream), status=1).err)
        sound = b"".join(struct.pack("<IH", 1234 * (n + 1), id) + self.bodies[id]
                         for n, id in enumerate((16, 17, 18) * 8))
        self.assertIn("not start with an event",
                      self.read(self.trace(text, stream=sound[4:]), status=1).err)

    def test_a_new_event(self):
        self.expect_words(self.events({77: b"abc\0\1\2"}, ids=(18, 16, 77, 17)),
                          "id 77 in stream 0; decoding resumes if this is a new event with 6 bytes "
                          "of fields, or a damaged id, after {adc}")

    def test_an_accident_is_no_drift(self):
        sound = self.events({})
        self.expect_words(sound[:50] + b"\xff\xfe\xfd" + sound[50:],
                          "if 3 bytes were added in or after {adc}, this once")

    def test_nothing_is_guessed_from_noise(self):
        for seed in range(20):
            self.expect_words(self.events({}) + b"\xff" + random.Random(seed).randbytes(900),
                              "it may be older than the data")

    def test_every_command_says_to_unpack_an_archive(self):
        trace = self.trace(NARROW.metadata, stream=capture([1]))
        for form in "zip", "tar", "gztar", "bztar", "xztar":
            archive = shutil.make_archive(self.trace(NARROW.metadata) / "packed", form, trace)
            for command in "count", "lint", "metadata", "generate":
                self.assertIn("unpack it", self.tsdl(command, archive, status=1).err)

    def test_a_cpu_number_in_stream_id(self):
        for layout, is_suggested in (Layout(stream_instance_id=None), True), (FULL, False):
            trace = self.trace(layout.metadata, stream=layout.packet([1], stream_id=3))
            err = self.expect(trace, [], "error unknown-stream-id").err
            self.assertEqual("belongs in stream_instance_id" in err, is_suggested)


if __name__ == "__main__":
    unittest.main()
