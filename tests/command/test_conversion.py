"""tsdl metadata: as stored, converted either way, and as a layout."""
import re
import shutil
import struct
import unittest

from ctf2_builders import at, event, fixed, of, sequence, structure, text, uint, variant
from harness import TESTDATA, Case, needs_babeltrace2, run

START = """/* CTF 1.8 */
typealias integer { size = 8; } := u8;
typealias integer { size = 32; align = 32; } := u32;
trace { major = 1; minor = 8; byte_order = le; };
clock { name = c; freq = 1000; offset = -1500; };
typealias integer { size = 8; map = clock.c.value; } := time8;
"""


def tsdl_event(fields, before=""):
    return f'{START}{before}\nevent {{ name = "e"; id = 7; fields := struct {{ {fields} }}; }};\n'


def lttng_trace():
    """Metadata in the shape of LTTng 2.15's for user space, and a packet of two events."""
    def word(length, *roles, **properties):
        return uint(length, *roles, alignment=8, **properties)

    def payload(name):
        return at(name, origin="event-record-payload")

    uuid, time, number = bytes(range(16)), "default-clock-timestamp", "event-record-class-id"
    header = structure(id=uint(5, number), v=of(
        "variant", selector_field_location=at("id", origin="event-record-header"), options=[
            {"selector-field-ranges": [[0, 30]],
             "field-class": structure(timestamp=uint(27, time))},
            {"selector-field-ranges": [[31, 31]],
             "field-class": structure(id=word(32, number), timestamp=word(64, time))}]))
    fields = structure(
        _bits_length=word(8), bits={**sequence(payload("_bits_length"), uint(1)),
                                    "minimum-alignment": 8},
        _text_length=word(8),
        text=of("dynamic-length-string", length_field_location=payload("_text_length")),
        kind=word(8, mappings={"small": [[0, 0]], "large": [[1, 1]]}),
        value=variant(payload("kind"), small=word(8), large=word(16)))
    metadata = text(
        of("trace-class", namespace="lttng.org,2009", name="",
           uid="00010203-0405-0607-0809-0a0b0c0d0e0f", environment={"tracer_name": "lttng-ust"},
           packet_header_field_class=structure(
               magic=word(32, "packet-magic-number"),
               uuid=of("static-length-blob", length=16, roles=["metadata-stream-uuid"]),
               stream_id=word(32, "data-stream-class-id"))),
        of("clock-class", id="monotonic", name="monotonic", frequency=10**9, origin="unix-epoch"),
        of("data-stream-class", default_clock_class_id="monotonic",
           packet_context_field_class=structure(
               timestamp_begin=word(64, time),
               timestamp_end=word(64, "packet-end-default-clock-timestamp"),
               packet_size=word(64, "packet-total-length")),
           event_record_header_field_class={**header, "minimum-alignment": 8}),
        of("event-record-class", name="app:e", payload_field_class=fields,
           attributes={"lttng.org,2009": {"log-level": "info"}}),
    ).replace('"version": 2', f'"version": 2, "uuid": {list(uuid)}')
    events = (struct.pack("<I", 5 << 5) + b"\3\5\2hi\0\7" +
              struct.pack("<BIQ", 31, 0, 9) + b"\0\1x\1\0\1")
    return metadata, struct.pack("<I16sIQQQ", 0xC1FC1FC1, uuid, 0, 1, 9,
                                 8 * (48 + len(events))) + events


class Conversion(Case):
    def convert(self, trace, form):
        copy = self.folder() / "trace"
        shutil.copytree(trace, copy, copy_function=shutil.copyfile)
        copy.chmod(0o755)
        self.tsdl("metadata", "-f", form, "-o", copy / "metadata", trace)
        return copy

    def check_round_trip(self, trace, *forms):
        wanted = self.events(trace)
        self.assertTrue(wanted)
        for form in forms:
            trace = self.convert(trace, form)
            self.assertEqual(self.events(trace), wanted)
        self.assertEqual(self.tsdl("metadata", "-f", forms[-1], trace).stdout,
                         (trace / "metadata").read_bytes())
        return trace

    def samples(self):
        return [path.parent for name in ("lttng", "barectf")
                for path in (TESTDATA / name).rglob("metadata")]

    def test_recorded_traces(self):
        for trace in self.samples():
            self.check_round_trip(trace, "tsdl", "ctf2", "tsdl")

    @needs_babeltrace2
    def test_babeltrace2_prints_the_same_after_the_way_back(self):
        shared = "struct { u8 __n; u8 _a[__n]; }"
        own = self.trace(tsdl_event(f"{shared} x; {shared} y;").replace("id = 7;", "")
                         .replace("offset = -1500;", ""), s=b"\1\2\0")
        for trace in (*self.samples(), own):
            back = self.convert(self.convert(trace, "ctf2"), "tsdl")
            self.assertEqual(run("babeltrace2", back, check=True).stdout,
                             run("babeltrace2", trace).stdout)

    @needs_babeltrace2
    def test_lttng_in_ctf2_opens_in_babeltrace2(self):
        metadata, packet = lttng_trace()
        trace = self.trace(metadata, s=packet)
        self.assertEqual([each["payload"]["value"] for each in self.events(trace)],
                         [{"small": 7}, {"large": 256}])
        converted = self.check_round_trip(trace, "tsdl")
        self.assertEqual(self.tsdl("lint", converted).err, "")
        self.assertEqual(run("babeltrace2", converted, check=True).stdout,
                         self.tsdl("print", converted).stdout)

    def test_what_is_left_out_gets_one_warning_for_each_kind(self):
        note = {"example.org": {"unit": "V"}}
        for form, metadata, wanted in [
            ("tsdl", lttng_trace()[0], ["the namespace 'lttng.org,2009'"]),
            ("tsdl", event(of("clock-class", id="c", frequency=1, accuracy=2, uid="board",
                              origin={"name": "boot", "uid": "7"}),
                           a=uint(attributes=note), b=uint(attributes=note)),
             ["the UID 'board'", "the accuracy of the clock 'c'", "the clock origin 'boot'",
              "the attribute 'unit', and 1 more of its kind"]),
            ("ctf2", event(a=uint(attributes=note)), []),
            ("tsdl", tsdl_event("integer { size = 8; unit = V; } a;"), ["the attribute 'unit'"]),
            ("ctf2", tsdl_event("integer { size = 8; encoding = UTF8; } a, b[2];"),
             ["the encoding of the single integer 'a'"]),
        ]:
            with self.subTest(wanted):
                done = self.tsdl("metadata", "-f", form, "-", stdin=metadata.encode())
                self.assertEqual(re.findall(r":\d+: warning: .* leaves out (.*) \[", done.err),
                                 wanted)

    def test_tsdl_with_another_spelling_in_ctf2(self):
        for fields, before, data in [
            ("u8 a; u8 _a; u8 _int; u8 b[_a];", "", [1, 2, 3, 4, 5]),
            ("enum : u8 { a = 0 ... 5, _b = 3 ... 9 } t; variant <t> { u8 a; string _b; u8 c; } v;",
             "", [4, 1, 6, 65, 0]),
            ("u8 n; struct { u8 n; u8 a[event.fields.n]; } s[2];", "", [1, 9, 5, 9, 6]),
            ("u8 a:5; u8 b:5; u8 c:3;", "", [0x15, 0xA3]),
            ("u8 a;", "stream { event.header := struct { time8 t; }; };", [200, 1, 3, 2]),
        ]:
            with self.subTest(fields):
                self.check_round_trip(self.trace(tsdl_event(fields, before), s=bytes(data)),
                                      "tsdl", "ctf2", "tsdl")

    def test_ctf2_with_another_spelling_in_tsdl(self):
        shadowed = event(n=uint(), int=structure(n=uint(), _a=sequence(at(None, "n"))))
        self.check_round_trip(self.trace(shadowed, s=bytes([1, 9, 5])), "tsdl", "ctf2")
        header = structure(**{
            "the id": uint(8, "event-record-class-id"),
            "more": variant(at("the id"), **{
                "a b": structure(when=uint(8, "default-clock-timestamp")),
                "long": structure(when=uint(16, "default-clock-timestamp"))})})
        metadata = text(of("clock-class", id="my clock", frequency=1),
                        of("data-stream-class", default_clock_class_id="my clock",
                           event_record_header_field_class=header),
                        of("event-record-class", name="a"),
                        of("event-record-class", id=1, name="b"))
        self.check_round_trip(self.trace(metadata, s=bytes([0, 5, 1, 0, 1])), "tsdl", "ctf2")

    def test_descriptions_survive(self):
        kept = ['note = "a\\"\\011b";', "below = -3;", "loglevel = 99;", "loglevel = 4;",
                'model.emf.uri = "u";', 'func = "f";', "ip = 0x10;"]
        metadata = START + """env { %s %s }; stream { event.header := struct { u8 id; }; };
            event { name = "a"; id = 0; %s }; event { name = "b"; id = 1; %s %s };
            callsite { name = "a"; %s file = "a.c"; line = 3; %s };""" % tuple(kept)
        converted = self.tsdl("metadata", "-f", "ctf2", "-", stdin=metadata.encode())
        self.assertIn('"log-level": "warning"', converted.out)
        back = self.tsdl("metadata", "-f", "tsdl", "-", stdin=converted.stdout).out
        for line in kept:
            self.assertIn(line, back)

    def test_what_cannot_be_expressed_is_a_located_error(self):
        header = "event.header := struct { time8 t; };"
        for form, metadata, words in [
            ("ctf2", tsdl_event("floating_point { exp_dig = 8; mant_dig = 8; } f;"), "IEEE 754"),
            ("ctf2", tsdl_event("u8 a:2; u8 :1; u8 b:2;"), "padding"),
            ("ctf2", tsdl_event("time8 t;", f"stream {{ {header} }};"), "moves the clock"),
            ("ctf2", tsdl_event("u8 a;", f"stream {{ {header} packet.context := "
                                "struct { u8 packet_size; }; };"), "from packet to packet"),
            ("ctf2", tsdl_event("u8 a;", "clock { name = d; }; stream { event.header := struct { "
                                "time8 t; integer { size = 8; map = clock.d.value; } u; }; };"),
             "second clock"),
            ("ctf2", tsdl_event("u8 a;", "stream { packet.context := struct { "
                                "u8 compression_scheme; }; };"), "compression"),
            ("tsdl", event(a=uint(bit_order="last-to-first")), "bit order"),
            ("tsdl", event(a=of("variable-length-signed-integer")), "variable-length"),
            ("tsdl", event(a=of("null-terminated-string", encoding="utf-16le")), "UTF-16"),
            ("tsdl", event(n=uint(3), a={**sequence(at("n"), uint(1)), "minimum-alignment": 8}),
             "alignment"),
            ("tsdl", event(a=fixed("boolean", 8)), "boolean"),
            ("tsdl", event(**{"a b": uint()}), "no identifier"),
            ("tsdl", event(t=uint(), v=variant(at("t"), a=uint())), "no mappings"),
            ("tsdl", event(t=uint(mappings={"a": [[0, 1]]}), v=variant(at("t"), a=uint())),
             "ranges"),
            ("tsdl", text(of("data-stream-class", event_record_header_field_class=structure(
                id=uint()))), "ordinary field"),
        ]:
            with self.subTest(words):
                target = self.folder() / "out"
                done = self.tsdl("metadata", "-f", form, "-o", target, "-",
                                 stdin=metadata.encode(), status=1)
                self.assertRegex(done.err, rf":\d+:\d+: error: .*{words}.*\[not-convertible\]")
                self.assertFalse(target.exists())

    def test_unnamed_bitfields_stay_in_tsdl(self):
        trace = self.trace(tsdl_event("u8 a:2; u8 :1; u8 b:2; u8 :3;"), s=b"\x1a\x09")
        self.check_round_trip(trace, "tsdl")

    def test_shared_types_stay_shared(self):
        doubling = "typedef u8 t0;" + "".join(
            f"typedef struct {{ t{i} _a; t{i} b; }} t{i + 1};" for i in range(50))
        for form in ("tsdl", "ctf2", "layout"):
            done = self.tsdl("metadata", "-f", form, "-",
                             stdin=tsdl_event("t50 all;", doubling).encode())
            self.assertLess(len(done.stdout), 100000)

    def test_stored_text_need_not_be_valid(self):
        self.assertEqual(self.tsdl("metadata", "-", stdin=b"trace {\r\n").stdout, b"trace {\r\n")
        self.tsdl("metadata", "-f", "tsdl", "-", stdin=b"trace {\r\n", status=1)
        self.tsdl("metadata", "-f", "xml", "-", status=2)

    def test_layout(self):
        metadata = tsdl_event("u8 a:3; u8 b:2; u32 c; string s; u8 d[2];")
        lines = self.tsdl("metadata", "-f", "layout", "-", stdin=metadata.encode()).out.split("\n")
        self.assertEqual([" ".join(line.split()) for line in lines[2:-1]], [
            "stream 0 event 7 e: payload {",
            "uint3 a; /* 0 0:3 0:1 */", "uint2 b; /* 0:3 0:2 0:1 */", "/* hole: 27 bits */",
            "uint32 c; /* 4 4 4 */", "string s; /* 8 ? 1 */", "uint8 d[2]; /* ? 2 1 */",
            "}; /* size: varies, alignment: 4 bytes, holes: 1, in all 27 bits */"])


if __name__ == "__main__":
    unittest.main()
