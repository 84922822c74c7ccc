"""tsdl write, and the example of the writer's API."""
import json
import unittest

import ctf2_builders as ctf2
from harness import TESTDATA, Case, needs_babeltrace2, run, test_program
from packets import FULL, UNTIMED, Layout, unframed

FIELDS = FULL.metadata + """event { name = all; id = 3; fields := struct {
    u8 count; u16 items[count]; enum : u8 { a, b } tag; variant <tag> { u8 a; string b; } which;
    integer { size = 8; encoding = UTF8; } name[4]; integer { size = 100; signed = 1; } wide;
    floating_point { exp_dig = 8; mant_dig = 24; align = 8; } real; }; };"""
PAYLOAD = {"count": 2, "items": [1, 2], "tag": {"value": 1, "labels": ["b"]}, "which": {"b": "x"},
           "name": "abcd", "wide": -2**99, "real": 0.1}


def line(ts=5, name="tick", **keys):
    return json.dumps({"ts": ts, "name": name, "packet": {"cpu_id": 0}, "payload": {"n": 1},
                       **keys})


def changed(**changes):
    payload = {key: value for key, value in {**PAYLOAD, **changes}.items() if value is not None}
    return line(name="all", payload=payload)


class Write(Case):
    def write(self, metadata, *lines, options=(), status=0):
        out = self.folder() / "out"
        self.err = self.tsdl("write", "--metadata", self.trace(metadata), "-o", out, *options,
                             stdin="\n".join(lines).encode(), status=status).err
        return out

    def test_samples_come_back(self):
        for name in "lttng", "barectf", "barectf-packed":
            events, out = self.folder() / "events", self.folder() / "out"
            self.tsdl("print", "-f", "jsonl", TESTDATA / name, "-o", events)
            self.tsdl("write", "--metadata", TESTDATA / name / "metadata", "-o", out, events)
            done = self.tsdl("print", "-f", "jsonl", out)
            self.assertEqual((done.out, done.err), (events.read_text(), ""))

    @needs_babeltrace2
    def test_babeltrace2_reads_it(self):
        out = self.write(FULL.metadata, *(line(n, stream=f"s{n % 2}") for n in range(50)),
                         options=["--packet-size", 100])
        done = run("babeltrace2", out)
        self.assertEqual((done.stdout, done.stderr), (self.tsdl("print", out).stdout, b""))

    def test_lengths_and_selectors_follow_from_their_fields(self):
        out = self.write(FIELDS, changed(), changed(count=None, tag=None), changed(tag="b"),
                         changed(count=2.0, tag=1, wide=str(-2**99)))
        self.assertEqual([event["payload"] for event in self.events(out)], 4 * [PAYLOAD])

    def test_a_bad_line_is_named_and_left_out(self):
        for bad, message in (
                (changed(items=[1, 65536]), r"payload.items\[1\]: error: 65536 does not fit in 16"),
                (changed(items=[1, -1]), r"payload.items\[1\]: error: -1 does not fit"),
                (changed(wide=2**99), "payload.wide: error: .*does not fit"),
                (changed(real=1e39), "payload.real: error: .*does not fit"),
                (changed(count=1.5), "payload.count: error: .*not '1.5'"),
                (changed(count=3), "payload.items: error: there are 2 elements, .*'count' is 3"),
                (changed(count=None, items=256 * [0]), "payload.items: error: its length 'count'"),
                (changed(tag="a"), "payload.which: error: the option 'b' is given, but"),
                (changed(tag="c"), "payload.tag: error: .*no label 'c'"),
                (changed(which={"b": 1}), "payload.which.b: error: .*a string, not an integer"),
                (changed(name="abcde"), "payload.name: error: there are 5 bytes"),
                (changed(real=None), "payload.real: error: this field is missing"),
                (changed(extra=1), "payload: error: it has no member 'extra'"),
                (changed(name="a\0"), "cannot hold a NUL"),
                (line(header={"id": 1}), "header: error: .*has a role"),
                (line(context={"a": 1}), "context: error: .*no such scope"),
                (line(packet={}), "packet.cpu_id: error: this field is missing"),
                (line(4), "ts: error: time goes back by 1 "),
                (line(-1), "ts: error: .*before the clock starts"),
                (line(None), "ts: error: this is missing"),
                (line(name="tock"), "name: error: .*no event 'tock'"),
                (line()[:-1], "error: expected"), ("[]", "one JSON object"),
                (line() + line(), "text follows")):
            with self.subTest(message):
                out = self.write(FIELDS, line(5), bad, line(6), status=1)
                self.assertRegex(self.err, rf"^<stdin>:2:\d+\b.*{message}")
                done = self.tsdl("count", out)
                self.assertEqual((done.out, done.err), ("2\n", ""))

    def test_nan_needs_quotes(self):
        done = self.tsdl("write", "--metadata", TESTDATA / "barectf", "-o", self.folder(), status=1,
                         stdin=b'{"name": "adc", "payload": {"gain": NaN}}')
        self.assertIn("not 'NaN'; JSON has no such number, so it needs quotes", done.err)

    def test_strict_writes_nothing(self):
        out = self.write(FULL.metadata, line(), "{", options=["--strict"], status=1)
        self.assertEqual(list(out.parent.iterdir()), [])

    def test_text_as_editors_save_it(self):
        out = self.write(FULL.metadata, "\ufeff" + line(1) + "\r", "\r", " " + line(2) + " \r", "")
        self.assertEqual([event["ts"] for event in self.events(out)], [1, 2])

    def test_ill_formed_text_fits_back(self):
        out = self.write(FIELDS, changed(name="abc\ufffd"))
        self.assertEqual(self.events(out)[0]["payload"]["name"], "abc\ufffd")

    def test_names_stay_inside(self):
        out = self.write(FULL.metadata, line(stream="../x"), line(stream="metadata"),
                         line(stream="index"), line(trace="../../y", stream="/z"))
        self.assertEqual(list(out.parent.iterdir()), [out])
        self.assertEqual([len(self.events(out / name)) for name in ("metadata", "y")], [3, 1])

    def test_packets_end_where_their_fields_demand(self):
        layout = Layout(time="B", packet_size="H", content_size="H")
        lines = [line(n // 100 * 1000, packet={"cpu_id": n // 1500}) for n in range(3000)]
        events = self.events(self.write(layout.metadata, *lines, *3000 * [lines[-1]]))
        self.assertEqual([(event["ts"], event["packet"]) for event in events],
                         [(each["ts"], each["packet"])
                          for each in map(json.loads, lines + 3000 * [lines[-1]])])

    def test_streams_without_packets(self):
        self.write(unframed(time="B").metadata, line(1, packet={}), line(257, packet={}), status=1)
        self.assertRegex(self.err, ":2:.*header: error: .*256 cycles after")
        self.write(UNTIMED.metadata, line(1, packet={}), status=1)
        self.assertIn("no clock", self.err)
        layout = Layout(packet_size=None, content_size=None)
        out = self.write(layout.metadata, *map(line, range(1, 40)), options=["--packet-size", 64])
        self.assertEqual((out / "stream").read_bytes(), layout.packet(
            range(1, 40), body=b"".join(layout.event(1, n) for n in range(1, 40))))

    def test_floats_round_once(self):
        metadata = ctf2.event(**{f"f{bits}": ctf2.fixed("floating-point-number", bits)
                                 for bits in (16, 32, 128)})
        # The second lies just above a tie of floats, which as a double it would be.
        text = ('{"name":"e","payload":{"f16":6e-8,"f32":1.00000005960464477539062500000001,'
                '"f128":0.1}}')
        self.assertEqual((self.write(metadata, text) / "stream").read_bytes()[::-1].hex(),
                         "3ffb999999999999999999999999999a" "3f800001" "0001")

    def test_example(self):
        out = self.folder() / "out"
        done = run(*test_program("examples/writer"), TESTDATA / "barectf", out)
        self.assertEqual((done.returncode, done.stderr), (0, b""))
        self.assertEqual([event["payload"]["speed"] for event in self.events(out)],
                         list(range(0, -1000, -10)))
        done = run(*test_program("examples/writer"), TESTDATA / "lttng", self.folder())
        self.assertRegex(done.stderr, b"no event 'motor'")

    def test_the_output_is_a_new_folder(self):
        trace = self.trace(FULL.metadata)
        for out in "-", trace:
            self.tsdl("write", "--metadata", trace, "-o", out, cwd=trace, status=2)
        self.assertEqual([path.name for path in trace.iterdir()], ["metadata"])


if __name__ == "__main__":
    unittest.main()
