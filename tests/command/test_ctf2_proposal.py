"""The 2016 proposal for CTF 2."""
import json
import struct
import unittest

from harness import Case


def of(kind, **properties):
    return {"field-type": kind, **{key.replace("_", "-"): v for key, v in properties.items()}}


def named(**fields):
    return [{"name": name, "field-type": value} for name, value in fields.items()]


def structure(**fields):
    return of("struct", fields=named(**fields))


def text(payload, *before, stream=None):
    return json.dumps([
        "CTF 2", {"fragment": "field-type-alias", "name": "byte", "field-type": of("int", size=8)},
        {"fragment": "trace-class", "default-byte-order": "be"}, *before,
        {"fragment": "data-stream-class", **(stream or {})},
        {"fragment": "event-record-class", "id": 3 if stream else 0, "payload-field-type": payload,
         "user-attrs": {"diamon.org/ctf/ns/std": {"name": "e"}}}])


TAG = of("enum", size=8, members={"one": [1], "two": [{"lower": 2, "upper": {"value": "3"}}]})
FIELDS = [
    (of("null", alignment=16), b"\0", None),
    (of("bitarray", size=16), b"\1\2", 0x0102),
    (of("bool", size=8), b"\4", True),
    (of("int", size={"base": 16, "value": "10"}, signed=True, byte_order="le"), b"\xfe\xff", -2),
    (of("float", size=32), struct.pack(">f", 0.5), 0.5),
    (TAG, b"\3", {"value": 3, "labels": ["two"]}),
    (of("varbitarray"), b"\xac\x02", 300),
    (of("varbool"), b"\x80\x00", False),
    (of("varint", signed=True), b"\x7e", -2),
    (of("varenum", members={"big": [300]}), b"\xac\x02", {"value": 300, "labels": ["big"]}),
    (of("string"), b"hi\0", "hi"),
    (of("array", length=2, element_field_type="byte"), b"\5\6", [5, 6]),
    (of("textarray", length=3), b"a\0c", "a"),
    (structure(s=structure(a=of("sequence", length=["n"], element_field_type="byte"))), b"\5\6",
     {"s": {"a": [5, 6]}}),
    (of("textsequence", length={"scope": "event-record-payload", "path": ["n"]}), b"ok", "ok"),
    (of("variant", tag=["n"], choices=named(one="byte", two=of("string"))), b"x\0", {"two": "x"}),
    (of("union", fields=named(a=of("string"), b=of("int", size=16), c=of("later"))), b"A\0",
     {"a": "A", "b": 0x4100}),
]


class Proposal(Case):
    def test_every_field_type(self):
        for field_type, data, value in FIELDS:
            with self.subTest(field_type):
                trace = self.trace(text(structure(n=TAG, f=field_type, end="byte")),
                                   stream=b"\2" + data + b"*")
                (found,) = self.events(trace)
                self.assertEqual((found["payload"]["f"], found["payload"]["end"]), (value, 42))

    def test_a_scope_that_is_no_structure(self):
        (found,) = self.events(self.trace(text(of("string")), stream=b"hi\0"))
        self.assertEqual(found["payload"], {"value": "hi"})

    def test_tags_and_a_clock_that_runs_on(self):
        def tag(name, scope, *path, **more):
            return {"tag": name, "path": {"scope": f"data-stream-{scope}", "path": path}, **more}
        stream = {
            "packet-context-field-type": structure(sizes=structure(total="byte"), cpu="byte"),
            "event-record-header-field-type": structure(which="byte", when="byte"),
            "tags": [tag("packet-total-size", "packet-context", "sizes", "total"),
                     tag("event-record-class-id", "event-record-header", "which"),
                     tag("update-data-stream-clock-now", "event-record-header", "when",
                         **{"data-stream-clock-class-name": "c"})]}
        clock = {"fragment": "data-stream-clock-class", "name": "c", "freq": 1,
                 "offset-seconds": 1000}
        found = self.events(self.trace(text(structure(), clock, stream=stream),
                                       s=bytes([32, 7, 3, 250, 32, 8, 3, 4])))
        self.assertEqual([(item["name"], item["ts"] // 10**9, item["packet"]) for item in found],
                         [("e", 1250, {"cpu": 7}), ("e", 1260, {"cpu": 8})])

    def test_messages(self):
        for payload, status, words in [
            (structure(a=of("int", size=8, colour=1)), 0, "[ignored-property]"),
            (structure(a=of("integer", size=8)), 1, "[invalid-value]"),
            (structure(a=of("textsequence", length=["n"])), 1, "no member 'n'"),
            (structure(n=TAG, v=of("variant", tag=["n"], choices=named(six="byte"))), 1,
             "'six' is no label"),
            (structure(a=of("int", size={"base": 2, "value": "12"})), 1, "digits of its base"),
        ]:
            done = self.tsdl("lint", "-", stdin=text(payload).encode(), status=status)
            self.assertIn(words, done.out + done.err)


if __name__ == "__main__":
    unittest.main()
