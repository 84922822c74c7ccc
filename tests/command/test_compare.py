"""tsdl metadata --compare: which changes make old data decode differently."""
import json
import unittest

from harness import TESTDATA
from tsdl_text import TextCase, event, metadata

HEADER = "stream { event.header := struct { u8 id; }; };\n"
BYTE = {"type": "fixed-length-unsigned-integer", "length": 8, "byte-order": "little-endian"}


def events(*pairs):
    return metadata(HEADER + "".join(f"event {{ name = {name}; id = {number}; }};\n"
                                     for name, number in pairs))


def ctf2(**members):
    payload = {"type": "structure", "member-classes": [{"name": name, "field-class": each}
                                                       for name, each in members.items()]}
    return "".join(f"\x1e{json.dumps(each)}\n" for each in (
        {"type": "preamble", "version": 2}, {"type": "data-stream-class"},
        {"type": "event-record-class", "name": "e", "payload-field-class": payload}))


class CompareCase(TextCase):
    def changes(self, old, new):
        done = self.tsdl("metadata", "--compare", "-f", "json", self.trace(old), self.trace(new),
                         status=None)
        self.assertEqual(done.err, "")
        report = json.loads(done.out)
        self.assertEqual(done.returncode, 1 if report["errors"] else 0)
        return report["diagnostics"]

    def expect(self, old, new, *wanted):
        """Each change, as a pattern for "check: message"."""
        with self.subTest(old=old[-150:], new=new[-150:]):
            found = [f"{each['check']}: {each['message']}" for each in self.changes(old, new)]
            self.assertEqual(len(found), len(wanted), found)
            for text, pattern in zip(found, wanted):
                self.assertRegex(text, pattern)

    def fields(self, old, new, *wanted):
        self.expect(event(old), event(new), *wanted)


class Classes(CompareCase):
    def test_events(self):
        old = events(("a", 1), ("b", 2))
        self.expect(old, events(("b", 2), ("a", 1)))
        self.expect(old, events(("a", 1), ("b", 2), ("c", 3)), "compatible.*'c'.* added")
        self.expect(old, events(("a", 1)), "removed-class: event 'b'")
        self.expect(old, events(("a", 1), ("c", 2)), "changed-name: .*now named 'c'")
        self.expect(old, events(("a", 1), ("c", 2), ("b", 3)),
                    "changed-id: event 'b' has the id 3 instead of 2.* read as 'c'", "added")
        self.expect(old, events(("a", 2), ("b", 1)), "changed-id", "changed-id")
        self.expect(events(("a", 1), ("a", 2)), events(("a", 2), ("a", 1)))

    def test_ids_that_no_field_holds(self):
        one = "event { name = a; id = %d; fields := struct { u8 x; }; };"
        self.expect(metadata(one % 1), metadata(one % 2))
        self.expect(metadata(one % 1), metadata(one % 1 + "event { name = b; id = 0; };"),
                    "changed-id: .*no longer the only one", "added")

    def test_streams(self):
        def streams(*numbers):
            return metadata("".join(f"stream {{ id = {each}; }};" for each in numbers),
                            trace="packet.header := struct { u8 stream_id; };")
        self.expect(streams(0), streams(0, 1), "compatible.*stream 1 is added")
        self.expect(streams(0, 1), streams(0), "removed-class: stream 1")
        self.expect(streams(0), streams(1), "changed-id")

    def test_headers(self):
        def header(members):
            return metadata(f"stream {{ event.header := struct {{ {members} }}; }};")
        self.expect(header("u8 id;"), header("u16 id;"), "header.id has 16 bits instead of 8")
        self.expect(header("u8 id;"), header("enum : u8 { a } id;"))
        self.expect(header("u8 id;"), header("u8 kind;"), "now named", "no longer gives the event")

    def test_clocks(self):
        def clock(attributes, name="c", field="timestamp"):
            return metadata(f"clock {{ name = {name}; {attributes} }}; stream {{ event.header := "
                            f"struct {{ integer {{ size = 32; map = clock.{name}.value; }} {field};"
                            "}; };")
        self.expect(clock("freq = 10;"), clock("freq = 20;"), "changed-clock: .*20 Hz")
        self.expect(clock("offset_s = 1;"), clock("offset_s = 2;"), "changed-clock: .*offset")
        self.expect(clock("freq = 10; offset = -25;"),
                    clock("freq = 10; offset_s = -3; offset = 5;"))
        self.expect(clock(""), clock("", "d", "time"), "compatible.*'d'", "compatible.*'time'")

    def test_descriptions(self):
        self.expect(event("u8 a;", "env { a = 1; b = 2; c = 0x10; };"),
                    event("integer { size = 8; base = x; } a;", "env { a = 2; c = 16; d = 1; };"),
                    "compatible.*'a'", "compatible.*'d' is added", "compatible.*'b' is removed",
                    "compatible.*base 16")


class Fields(CompareCase):
    def test_members(self):
        self.fields("u8 a; u8 b;", "integer { size = 8; } _a; /* ... */ u8 b;")
        self.fields("u8 a; u8 b;", "u8 b; u8 a;", "payload.b of event 'e' now comes before 'a'")
        self.fields("u8 a;", "u8 a; u8 b;", "changed-layout: payload.b .* is added")
        self.fields("u8 a; u8 b; u8 c;", "u8 a; u8 c;", "changed-layout: payload.b .* is removed")
        self.fields("u8 a; u8 b;", "u8 x; u16 b;", "changed-name", "changed-type")
        self.expect(events(("e", 0)), event("", HEADER))

    def test_types(self):
        for old, new, words in (
                ("u32 a;", "u16 a;", "16 bits instead of 32"),
                ("u8 a;", "integer { size = 8; signed = 1; } a;", "is a signed integer"),
                ("u16 a;", "integer { size = 16; byte_order = be; } a;", "is big-endian"),
                ("u8 a[2];", "u8 a[3];", "3 elements"),
                ("string a;", "u8 a;", "instead of a string"),
                ("u8 n; u8 a[2];", "u8 n; u8 a[n];", "another field"),
                ("struct { u8 b; } a[2];", "struct { u16 b; } a[2];", r"payload.a\[\].b"),
                ("u8 a;", "enum : u8 { x } a;", "now an enumeration"),
                ("floating_point { exp_dig = 5; mant_dig = 11; } a;",
                 "floating_point { exp_dig = 8; mant_dig = 8; } a;", "exponent")):
            self.fields(old, new, "changed-type: .*" + words)
        self.fields("u8 a;", "integer { size = 8; byte_order = be; } a;")
        self.fields("string a;", "string { encoding = ASCII; } a;")

    def test_an_alignment_counts_only_if_it_can_move_a_field(self):
        aligned = "integer { size = 32; align = 32; } a;"
        self.fields("u32 x; u32 a;", "u32 x;" + aligned)
        self.fields("string s; u8 a;", "string s; integer { size = 8; align = 1; } a;")
        self.fields("u8 x; u32 a;", "u8 x;" + aligned, "payload.a .*32 bits instead of 8")
        self.fields("u32 a; u8 x;", aligned + "u8 x;", "payload.a .*can start elsewhere")
        self.fields(aligned + "u8 x;", "u32 a; u8 x;", "because of 'a'")
        self.fields("u32 n; u32 x[n]; u32 a;", "u32 n; u32 x[n];" + aligned)
        self.fields("u8 a:3; u8 b:5;",
                    "integer { size = 3; align = 8; } a; integer { size = 5; } b;")
        self.fields("u8 a:3; u8 :1; u8 b:4;", "u8 a:3; u8 :2; u8 b:3;", "3 bits instead of 4")
        self.fields("u8 a:3; u8 :1; u8 b:2;", "u8 a:3; u8 :2; u8 b:2;", "padding")

    def test_labels(self):
        def labels(old, new, *wanted):
            self.fields(*(f"enum : integer {{ size = 8; signed = 1; }} {{ {each} }} a;"
                          for each in (old, new)), *wanted)
        labels("x, y", "y = 1, x = 0")
        labels("x = 1 ... 3", "x = 3, x = 1 ... 2")
        labels("x, y", "x, y, z", "compatible.*'z' for the value 2")
        labels("x = 1", "x = -1 ... 1", "compatible.*value -1")
        labels("x, y", "x, z", "changed-label: .*'z' instead of 'y' for the value 1")
        labels("x, y", "x", "changed-label: .*no longer has the label 'y'")
        labels("x, y", "y, x", "changed-label", "changed-label")
        labels("x = 1 ... 9", "x = 1 ... 4, x = 6 ... 9", "changed-label: .*value 5")
        labels("x = 1 ... 9", "x = 1 ... 9, y = 5", "changed-label: .*also has the label 'y'")

    def test_variants(self):
        text = "enum : u8 {{ {} }} tag; variant <tag> {{ {} }} v;".format
        old = text("a, b", "u8 a; u16 b;")
        self.fields(old, text("a, b", "u16 b; u8 a;"))
        self.fields(old, text("a, b, c", "u8 a; u16 b; u8 c;"), "compatible", "new option")
        self.fields(old, text("a, b", "u8 a; u32 b;"), "payload.v.b .*32 bits")
        self.fields(old, text("a, b", "u8 a;"), "no option for the value 1")

    def test_references(self):
        self.fields("u8 n; u8 a[n];", "u8 _n; u8 a[event.fields._n];")
        self.fields("u8 n; u8 m; u8 a[n];", "u8 n; u8 m; u8 a[m];", "length from 'm'")
        pair = "struct { u8 n; } p; struct { u8 n; } q;"
        self.fields(pair + "u8 a[p.n];", pair + "u8 a[q.n];", "length from 'q.n'")
        self.fields("u8 n; struct { u8 n; u8 a[n]; } s;",
                    "u8 n; struct { u8 n; u8 a[event.fields.n]; } s;", "length from")

    def test_ctf2(self):
        self.expect(event("u8 a;"), ctf2(a=BYTE))
        self.expect(ctf2(a=BYTE), event("u16 a;"), "16 bits")
        optional = {"type": "optional", "field-class": BYTE,
                    "selector-field-location": {"path": ["a"]}}
        self.expect(ctf2(a=BYTE, b={**optional, "selector-field-ranges": [[1, 2]]}),
                    ctf2(a=BYTE, b={**optional, "selector-field-ranges": [[1, 3]]}),
                    "is now present for the value 3")
        text = {"type": "null-terminated-string"}
        self.expect(ctf2(a=text), ctf2(a={**text, "encoding": "utf-16le"}), "UTF-16LE")

    def test_shared_types_are_not_expanded(self):
        def doubled(leaf):
            return event("u8 n; struct s60 s;", f"struct s0 {{ {leaf} }};" + "".join(
                f"struct s{i + 1} {{ struct s{i} a; struct s{i} b; }};" for i in range(60)))
        self.expect(doubled("u8 x[n];"), doubled("u16 x[n];"), "16 bits")
        done = self.tsdl("metadata", "--compare", self.trace(doubled("u8 x[n];")),
                         self.trace(doubled("u8 x[event.fields.n];")), status=1)
        self.assertIn("[limit]", done.err)


class Command(CompareCase):
    def test_a_change_is_located_in_both_texts(self):
        old, new = self.trace(event("u8 a;")), self.trace(event("\n  u16 a;"))
        done = self.tsdl("metadata", "--compare", old, new, status=1)
        self.assertRegex(done.out, f"(?s)^{new}/metadata:5:7: error: .*u16 a;.*"
                                   f"{old}/metadata:4:42: note: .*u8 a;")
        self.assertRegex(self.tsdl("metadata", "--compare", "-f", "github", old, new, status=1).out,
                         "^::error .*line=5,")

    def test_conversion_changes_nothing(self):
        for name in "lttng", "barectf", "barectf-packed":
            path = next((TESTDATA / name).rglob("metadata"))
            for form in "tsdl", "ctf2":
                converted = self.tsdl("metadata", "-f", form, path).stdout
                for operands in (path, "-"), ("-", path):
                    self.assertEqual(
                        self.tsdl("metadata", "--compare", *operands, stdin=converted).out, "")

    def test_invalid_metadata_fails(self):
        sound, broken = self.trace(event("u8 a;")), self.trace(event("nothing a;"))
        for operands in (sound, broken), (broken, sound):
            done = self.tsdl("metadata", "--compare", *operands, status=1)
            self.assertIn("unknown type", done.err)

    def test_wrong_usage(self):
        for words in ["a"], ["a", "b", "c"], ["-", "-"], ["-f", "layout", "a", "b"]:
            self.tsdl("metadata", "--compare", *words, status=2)


if __name__ == "__main__":
    unittest.main()
