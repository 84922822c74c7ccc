"""Final CTF 2: field classes over bytes built here, locations, roles, clocks and messages."""
import json
import struct
import unittest

from ctf2_builders import alias, at, event, fixed, of, sequence, structure, text, uint, variant
from harness import Case

STRING = of("null-terminated-string")
COUNT = {"length_field_location": at("n")}
FIELDS = [
    (fixed("bit-array", 16), b"\x12\x34", 0x3412),
    (fixed("bit-array", 16, bit_order="last-to-first"), b"\x12\x34", 0x482C),
    (fixed("bit-array", 16, "big", bit_order="first-to-last"), b"\x12\x34", 0x2C48),
    (fixed("bit-map", 8, flags={"low": [[0, 1]], "middle": [[2, 6]], "top": [[7, 7]]}), b"\x82",
     {"value": 130, "labels": ["low", "top"]}),
    (fixed("boolean", 16), b"\0\x40", True),
    (uint(72), b"\xff" * 9, 2**72 - 1),
    (uint(64, mappings={"top": [[2**64 - 1] * 2], "near": [[2**64 - 2] * 2]}), b"\xff" * 8,
     {"value": 2**64 - 1, "labels": ["top"]}),
    (uint(mappings={}), b"\7", 7),
    (fixed("signed-integer", 64, "big", mappings={"least": [[-2**63, -2**63]]}),
     b"\x80" + bytes(7), {"value": -2**63, "labels": ["least"]}),
    (fixed("floating-point-number", 16), struct.pack("<e", -1.5), -1.5),
    (fixed("floating-point-number", 64, "big"), struct.pack(">d", 0.1), 0.1),
    (fixed("floating-point-number", 128, "big"), b"\x40\x00\x40" + bytes(13), 2.5),
    (of("variable-length-unsigned-integer"), b"\xac\x02", 300),
    (of("variable-length-signed-integer"), b"\x7f", -1),
    (STRING, "é\0".encode(), "é"),
    (of("null-terminated-string", encoding="utf-16be"), "Ā😀\0".encode("utf-16-be"), "Ā😀"),
    (of("static-length-string", length=12, encoding="utf-32le"), "a\0b".encode("utf-32-le"), "a"),
    (of("dynamic-length-string", **COUNT), b"ok", "ok"),
    (of("static-length-blob", length=1), b"\xab", "ab"),
    (of("dynamic-length-blob", **COUNT), b"\0\xff", "00ff"),
    (structure(_a=uint(4), b=uint(4)), b"\x21", {"_a": 1, "b": 2}),
    (of("static-length-array", length=2, element_field_class=uint()), b"\5\6", [5, 6]),
    (sequence(at("n"), STRING), b"a\0b\0", ["a", "b"]),
    (of("optional", selector_field_location=at("n"), selector_field_ranges=[[2, 3]],
        field_class=uint()), b"\x09", 9),
    (of("optional", selector_field_location=at("n"), selector_field_ranges=[[3, 3]],
        field_class=uint()), b"", None),
    (variant(at("n"), a=uint(), b=uint(), c=STRING), b"x\0", {"c": "x"}),
]


class Reading(Case):
    def payloads(self, metadata, data):
        return [found["payload"] for found in self.events(self.trace(metadata, stream=data))]

    def test_every_field_class(self):
        for field_class, data, value in FIELDS:
            with self.subTest(field_class):
                self.assertEqual(
                    self.payloads(event(n=uint(), f=field_class, end=uint()), b"\2" + data + b"*"),
                    [{"n": 2, "f": value, "end": 42}])

    def test_a_location_in_an_alias_is_followed_from_each_use(self):
        metadata = event(alias("items", sequence(at("n"))), n=uint(), a="items",
                         inner=structure(n=uint(), b="items", c=sequence(at(None, "n"))),
                         d=sequence(at("inner", None, "inner", "n")))
        self.assertEqual(self.payloads(metadata, bytes([1, 10, 2, 20, 21, 30, 40, 41])), [
            {"n": 1, "a": [10], "inner": {"n": 2, "b": [20, 21], "c": [30]}, "d": [40, 41]}])

    def test_a_location_passes_through_an_earlier_variant(self):
        metadata = event(tag=uint(), n=variant(at("tag"), a=uint(), b=uint(16)),
                         items=sequence(at("n", origin="event-record-payload")))
        found = self.payloads(metadata, bytes([0, 1, 7, 1, 2, 0, 8, 9]))
        self.assertEqual([payload["items"] for payload in found], [[7], [8, 9]])

    def test_roles_and_a_clock_that_restarts_in_each_packet(self):
        metadata = text(
            of("clock-class", id="c", frequency=10,
               offset_from_origin={"seconds": -2, "cycles": 5}),
            of("data-stream-class", default_clock_class_id="c",
               packet_context_field_class=structure(size=uint(8, "packet-total-length")),
               event_record_header_field_class=structure(
                   which=uint(8, "event-record-class-id"), id=uint(8, "default-clock-timestamp"))),
            of("event-record-class", id=1, name="one"), of("event-record-class", id=2, name="two"))
        found = self.events(self.trace(metadata, s=bytes([40, 1, 250, 2, 4, 24, 1, 255])))
        self.assertEqual([(item["name"], item["ts"] // 10**8) for item in found],
                         [("one", 235), ("two", 245), ("one", 240)])

    def test_text_as_editors_and_tracers_save_it(self):
        clean = event(a=uint())
        for metadata in ("\ufeff" + clean, clean.replace("\n", "\r\n"), clean.replace("\n", ""),
                         "\n " + clean + "\0\0", clean.replace("\x1e", "\x1e\x1e")):
            self.assertEqual(self.payloads(metadata, b"\1"), [{"a": 1}])

    def test_escapes(self):
        name = '😀 "é"\\\t'
        self.assertEqual(self.payloads(event(**{name: uint()}), b"\1"), [{name: 1}])


class Messages(Case):
    def lint(self, metadata, status=1):
        done = self.tsdl("lint", "-", stdin=metadata.encode(), status=status)
        return done.out + done.err

    def test_every_mistake_is_told_once(self):
        said = self.lint(event(alias("byte", uint()), a="bite", b=uint(alignement=8),
                               c=uint(0), d=sequence(at("c")), size=uint(),
                               e=sequence(at("sise")), f=sequence(at("g")), g=uint()))
        self.assertEqual(said.count("error:"), 5, said)
        for words in ("did you mean 'byte'?", "did you mean 'alignment'?", "must be 1 or more",
                      "did you mean 'size'?", "'g' is not decoded before"):
            self.assertIn(words, said)

    def test_a_mistake_has_its_line_and_column(self):
        said = self.lint(text() + '\x1e{"type": "data-stream-class",\n  "id": -1}\n\x1e{"a" 1}')
        self.assertIn(":3:9: error: 'id' must be 0 or more, not -1", said)
        self.assertIn(":4:7: error: expected ':', not '1'", said)

    def test_refusals(self):
        array = of("static-length-array", length=1, element_field_class=structure(n=uint()))
        mixed = variant(at("t"), a=uint(), b=fixed("signed-integer", 8))
        for metadata, words in [
            (event(a=array, b=sequence(at("a", "n"))), "enters an array"),
            (event(a=sequence(at(None, "n"))), "climbs above"),
            (event(n=uint(), a=sequence(at("x", None, "n"))), "no member 'x'"),
            (event(n=uint(), a=sequence(at("n", None, "n"))), "must lead to a structure"),
            (event(n=STRING, a=sequence(at("n"))), "must lead to an unsigned integer"),
            (event(t=uint(), v=mixed, w=variant(at("v"), a=uint())), "the same kind"),
            (event(a=sequence(at("n", origin="packet-context"))), "has no field class"),
            (event(alias("s", structure(a=sequence(at(None, "n")))), n=uint(), good="s",
                   bad=structure(inner="s")), "no member 'n'"),
            (event(a=uint(mappings={"x": [[0, 2**64]]})), "[limit]"),
            (event(a=fixed("floating-point-number", 48)), "16, 32, 64, 128"),
            (event(a=fixed("unsigned-enumeration", 8)), "release candidate"),
            (json.dumps([of("preamble", version=2)]), "draft of CTF 2"),
            (text(of("event-record-class")), "[unknown-stream]"),
            (text(of("data-stream-class"), of("data-stream-class")), "[redefinition]"),
            (text(of("data-stream-class", event_record_header_field_class=structure(
                t=uint(8, "default-clock-timestamp")))), "default-clock-class-id"),
            (text() + "\x1e" + "[" * 10000, "[limit]"),
        ]:
            with self.subTest(words):
                self.assertIn(words, self.lint(metadata))

    def test_nesting_up_to_the_limit(self):
        def nested(depth):
            opening = '{"type": "structure", "member-classes": [{"name": "a", "field-class": '
            return event(a="HERE").replace(
                '"HERE"', opening * (depth - 2) + json.dumps(uint()) + "}]}" * (depth - 2))
        self.lint(nested(256), status=0)
        self.assertIn("256 levels", self.lint(nested(257)))

    def test_doubling_aliases_are_checked_once(self):
        for location in (at("n", origin="event-record-payload"), at(*[None] * 60, "n")):
            aliases = [alias("a0", sequence(location))] + [
                alias(f"a{i + 1}", structure(x=f"a{i}", y=f"a{i}")) for i in range(60)]
            metadata = event(*aliases, n=uint(), all="a60")
            self.tsdl("metadata", "-f", "layout", "-", stdin=metadata.encode())


if __name__ == "__main__":
    unittest.main()
