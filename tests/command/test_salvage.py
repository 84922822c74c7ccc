"""One bad declaration does not cost the whole trace, and no layout is ever guessed."""
import json
import re
import struct
import unittest

import ctf2_builders as ctf2
from ctf2_builders import alias, at, of, sequence, structure, uint
from packets import checks
from tsdl_text import TextCase, metadata

STREAM = "stream { event.header := struct { u8 id; }; };\n"
GOOD = "event { name = good; id = 1; fields := struct { u8 n; }; };\n"
LAST = "event { name = last; id = 3; fields := struct { u8 n; }; };\n"


def with_class(body, before=""):
    """The class under test has the id 2, and stands between two sound ones."""
    return metadata(f"{before}\n{STREAM}{GOOD}event {{ name = odd; id = 2;\n{body} }};\n{LAST}")


def with_fields(fields, before=""):
    return with_class(f"fields := struct {{\n{fields}\n}};", before)


def json_with(*fragments, header=None, before=()):
    def sound(name, id):
        return of("event-record-class", name=name, id=id, payload_field_class=structure(n=uint()))

    stream = of("data-stream-class", event_record_header_field_class=structure(
        id=header or uint(8, "event-record-class-id")))
    return ctf2.text(*before, stream, sound("good", 1), *fragments, sound("last", 3))


def json_class(*members, **properties):
    payload = of("structure", member_classes=[{"name": name, "field-class": field_class}
                                              for name, field_class in members])
    return of("event-record-class", **{"name": "odd", "id": 2, "payload_field_class": payload,
                                       **properties})


def packetized(text):
    bits = 8 * (37 + len(text))
    return struct.pack("<I16sIII5B", 0x75D11D57, bytes(16), 0, bits, bits,
                       0, 0, 0, 1, 8) + text.encode()


class Salvage(TextCase):
    def read(self, text, data, *options, status=0):
        done = self.tsdl("print", "-f", "jsonl", *options, self.trace(text, stream=bytes(data)),
                         status=status)
        done.events = [json.loads(line) for line in done.stdout.splitlines()]
        done.names = [event["name"] for event in done.events]
        self.assertRegex(done.err, "warning: " if status == 0 else "error: ")
        return done

    def assert_mended(self, text, data, payload):
        with self.subTest(text):
            done = self.read(text, [2, *data, 1, 7])
            self.assertEqual([list(event["payload"].items()) for event in done.events],
                             [list(payload.items()), [("n", 7)]])
            self.assertIn("event 'odd'", done.err)
            self.assertIn("error", [each["severity"] for each in self.findings(text)])

    def assert_set_aside(self, text):
        with self.subTest(text):
            self.assertEqual(self.read(text, [1, 7, 3, 8]).names, ["good", "last"])
            met = self.read(text, [1, 7, 2, 1, 1, 1, 1, 1, 1], status=1)
            self.assertEqual(met.names, ["good"])
            self.assertEqual(checks(met.err)[-1], "error unknown-event-id")
            return met

    def assert_refused(self, text, data=(1, 7)):
        with self.subTest(text):
            self.assertEqual(self.read(text, data, status=1).events, [])

    def test_odd_text_stays_the_name(self):
        for name in ("(*__errno_location ())", "p.x", "p->x", "*p", "&p", "a[i].x", "a + b",
                     "sizeof(struct x)", "(unsigned int) x", "a ? b : c", "f(a, ';')", "a == 1",
                     "ns::x", "-1", '"a b"', "((void *)0)", "a$b", "a << 2"):
            for kind in "u8", "integer { size = 8; }":
                self.assert_mended(with_fields(f"{kind} _{name}; u8 _z;"), [5, 6],
                                   {name: 5, "z": 6})
        self.assert_mended(with_fields("u8 rx-bytes; u8 2nd; struct { string p.x; } s.t;"),
                           [5, 6, 65, 0], {"rx-bytes": 5, "2nd": 6, "s.t": {"p.x": "A"}})

    def test_arrays_and_sequences_with_odd_names(self):
        self.assert_mended(with_fields("u8 _p.a[2]; u8 __p->b_length; u8 _p->b[ __p->b_length ];"),
                           [4, 5, 1, 6], {"p.a": [4, 5], "_p->b_length": 1, "p->b": [6]})

    def test_brackets_after_an_odd_name_are_said_to_be_a_length(self):
        for name, is_said in ("_p.x[2]", True), ("_p[2].x, y", False), ("_p.x; u8 y", False):
            done = self.read(with_fields(f"u8 {name};"), [1, 7])
            self.assertEqual("read as a length" in done.err, is_said)

    def test_a_json_syntax_error_names_its_event(self):
        event = json_class(("a", uint()), data_stream_class_id=0)
        alias_text = json_with(of("field-class-alias", name="odd", field_class=structure(a=uint())))
        for text, is_named in ((json_with(event), True), (alias_text, False),
                               (json_with(dict(sorted(event.items()))), True)):
            findings = self.findings(text.replace('"name": "a"', '"name" "a"'))
            self.assertEqual([each["message"].endswith("(in event 'odd')") for each in findings
                              if each["check"] == "json-syntax"], [is_named])

    def test_a_repeated_name_gets_a_number(self):
        self.assert_mended(with_fields("u8 _a; u8 _a; u8 a_2; u8 _a; struct { u8 b, b; } s;"),
                           range(6), {"a": 0, "a_3": 1, "a_2": 2, "a_4": 3,
                                      "s": {"b": 4, "b_2": 5}})
        self.assert_mended(with_fields("u8 n; u8 a[n]; u8 n;"), [1, 5, 6],
                           {"n": 1, "a": [5], "n_2": 6})
        self.assert_mended(with_fields("u8 a; " * 20), range(20),
                           {"a": 0, **{f"a_{i + 1}": i for i in range(1, 20)}})
        self.assert_mended(json_with(json_class(("a", uint()), ("a", uint()))), [5, 6],
                           {"a": 5, "a_2": 6})
        text = metadata("stream { event.context := struct { u8 _t; u8 _t; }; };" + GOOD)
        self.assertIn('{"t":5,"t_2":6}', self.read(text, [5, 6, 7]).out)

    def test_any_other_error_sets_the_class_aside(self):
        for fields in ("time_t t;", "u8 a[missing];", "u8 a[2 * 3];", "u8 a[3;", "u8 _a u8 _b;",
                       "u8 a = 1;", "u8 *p;", "u8 a:9;", "u8 a[env.none];", "u8 a[09];",
                       "u8 _a __attribute__((aligned(4)));", "u8 a; }; u8 b;", "struct { u8 a;",
                       "u8 a; }; }; u8 b;", "#ifdef X\nu8 a;\n#endif", "union { u8 a; } u;",
                       "u8 a[ { { { {",
                       "integer { size = 8; signed = maybe; } a;", "integer { align = 8; } a;",
                       "integer { size = 8; map = clock.none.value; } a;",
                       "u8 n; u8 n; u8 a[n];", "u8 n; u8 n; u8 a[event.fields.n];",
                       "enum : u8 { a } t; variant <t> { u8 a; u16 a; } v;"):
            self.assert_set_aside(with_fields(fields))
        self.assert_set_aside(with_class("stream_id = 9;"))
        self.assert_set_aside(with_class("}; fields := struct { u8 a; };"))
        self.assert_set_aside(with_class("}; event { name = twin; id = 2;"))
        met = self.assert_set_aside(packetized(with_fields("time_t t;")))
        self.assertRegex(met.err, "error: .*event 'odd' .*metadata:7.* set aside")

    def test_an_error_that_runs_to_the_end_of_the_text(self):
        for tail in "41 ℃", "event { id = 2; fields := struct { u8 a[ { u8 b;":
            self.assert_set_aside(metadata(STREAM + GOOD + LAST + tail))

    def test_a_bad_type_costs_only_its_users(self):
        for before in ("typealias integer { size = 8; align = 3; } := t;", "typedef nothing t;",
                       "typealias integer { size = 8; } = t;", "typedef u8 t; typedef u16 t;",
                       "typedef struct { u8 a; u8 b[; } t;",
                       "clock { name = c; freq = 0; };"
                       "typealias integer { size = 8; map = clock.c.value; } := t;"):
            self.assert_set_aside(with_fields("struct { t x; } s;", before))

    def test_ctf2_classes_are_set_aside(self):
        for fragments in ([json_class(("a", "none"))], [json_class(("a", uint(0)))],
                          [json_class(("a", sequence(at("none"))))],
                          [json_class(("n", uint()), ("n", uint()), ("a", sequence(at("n"))))],
                          [alias("t", uint(8, alignment=3)), json_class(("a", "t"))],
                          [alias("t", structure(a=sequence(at("none")))),
                           json_class(("a", "t"), id=4), json_class(("a", "t"))],
                          [json_class(), json_class(("a", uint()))],
                          [json_class(data_stream_class_id=9)]):
            self.assert_set_aside(json_with(*fragments))
        self.assert_set_aside(json_with(json_class()).replace('"odd"', '"o"dd"'))
        self.assert_set_aside(json_with(json_class()).replace('"id": 2,', '"id": 2},'))

    def test_a_bad_stream_costs_only_its_packets(self):
        text = metadata("stream { id = 0; event.context := struct { nothing c; }; };"
                        "stream { id = 1; }; event { name = a; stream_id = 0; };"
                        "event { name = b; stream_id = 1; fields := struct { u8 n; }; };",
                        trace="packet.header := struct { u8 stream_id; };")
        self.assertEqual(self.read(text, [1, 7]).names, ["b"])
        self.assert_refused(text, [0, 7])

    def test_what_all_events_need_still_stops_the_reader(self):
        self.assert_refused(metadata(STREAM + GOOD, trace="packet.header := struct { no m; };"))
        self.assert_refused(metadata(STREAM.replace("stream", "stram") + GOOD))
        self.assert_refused(metadata(STREAM.replace("u8 id;", "u8 id; u8 id;") + GOOD), [1, 1, 7])
        self.assert_refused(metadata(GOOD + "event { id = 0; fields := struct { no a; }; };"))
        self.assert_refused(json_with(before=[of("trace-class", packet_header_field_class="no")]))

    def test_env_entries(self):
        for entry, shown in (('"my"tool"', 'my"tool'), ('"a"b"c"', 'a"b"c'), ('"a\\"', "a\\"),
                             ("'my tool'", "my tool"), ("'ab'", "ab"), ("4 * 2", None)):
            text = with_fields("u8 a[env.n];", f"env {{\nhostname = {entry};\nn = 1;\n}};")
            done = self.tsdl("print", self.trace(text, stream=bytes([2, 5])))
            self.assertEqual(done.out, f"{shown + ' ' if shown else ''}odd: "
                                       "{ a = [ [0] = 5 ] }\n")
            self.assertIn("metadata:5:", done.err)
        self.assert_set_aside(with_fields("u8 a[env.n];", "env { n = 4 * 2; };"))
        text = json_with(before=[of("trace-class", environment={"debug": True})])
        self.assertEqual(self.read(text, [1, 7]).names, ["good"])

    def test_single_quotes_make_a_string(self):
        for name in "x", "tick", "a longer name":
            text = metadata(STREAM + GOOD.replace("good", f"'{name}'"))
            self.assertEqual(self.read(text, [1, 7]).names, [name])
        done = self.read(with_fields("enum : u8 { 'a', 'second' = 'A' } e;"), [2, 0, 2, 65])
        self.assertRegex(done.out, '"a".*\n.*"second"')

    def test_a_signed_id_selects_the_class(self):
        text = metadata(STREAM.replace("u8", "integer { size = 8; signed = true; }") + GOOD + LAST)
        signed = ctf2.fixed("signed-integer", 8, roles=["event-record-class-id"])
        for each in text, json_with(header=signed):
            self.assertEqual(self.read(each, [3, 7, 1, 7] * 50).names, ["last", "good"] * 50)
            self.assertEqual(self.read(each, [3, 7, 255, 7], status=1).names, ["last"])

    def test_a_wrapped_offset_is_negative(self):
        def time(clock):
            text = metadata(f"clock {{ name = c; {clock} }}; stream {{ event.header := struct {{"
                            "integer { size = 8; map = clock.c.value; } timestamp; }; };" + GOOD)
            return self.tsdl("print", "--clock-seconds", "--no-delta",
                             self.trace(text, stream=bytes([10, 7]))).out.split()[0]

        self.assertEqual(time(f"freq = 1; offset = {2**64 - 3};"), "[7.000000000]")
        self.assertEqual(time(f"freq = 1; offset_s = {2**64 - 3};"), "[7.000000000]")
        self.assertEqual(time(f"freq = {10**10}; offset = {18 * 10**18};"),
                         "[1800000000.000000001]")

    def test_one_file_describes_several_folders(self):
        root = self.folder()
        for name in "ab":
            (root / name).mkdir()
            (root / name / "metadata").touch()
            (root / name / "stream").write_bytes(bytes([1, 7]))
        override = self.trace(with_fields("time_t t;")) / "metadata"
        self.assertEqual(len(self.events("--metadata", override, root)), 2)

    def test_lint_names_the_event(self):
        for text in (with_fields("time_t t;"), with_fields("u8 a; u8 a;"),
                     with_fields("u8 _(*a());"), json_with(json_class(("a", "none")))):
            errors = [each for each in self.findings(text) if each["severity"] == "error"]
            self.assertTrue(errors)
            for each in errors:
                self.assertRegex(each["message"], re.escape("(in event 'odd')") + "$")


if __name__ == "__main__":
    unittest.main()
