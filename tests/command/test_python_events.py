"""The parts of the Python package that need no other package: events, summaries and metadata."""
import copy
import importlib
import json
import os
import pickle
import signal
import struct
import sys
import threading
import time
import unittest
import warnings
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import table_samples as samples
from harness import ROOT, TESTDATA, Case
from python_library import LIBRARY, SKIPPED, reason_not_to_load
from table_samples import event, metadata

if __name__ == "__main__" and (reason := reason_not_to_load()):
    print("skipped:", reason)
    sys.exit(SKIPPED)

os.environ["TSDL_LIBRARY"] = str(LIBRARY)
sys.path.insert(0, str(ROOT / "tools/python/src"))
tsdl = importlib.import_module("tsdl")
LTTNG = TESTDATA / "lttng"


def as_in_json(value):
    if isinstance(value, tsdl.Labelled):
        return {"value": int(value), "labels": list(value.labels)}
    if isinstance(value, dict):
        return {key: as_in_json(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(as_in_json, value))
    if isinstance(value, float):
        # JSON Lines has the shortest text that gives the same float32, not the same double.
        return json.dumps(value) if value - value != 0 else struct.pack("f", value)
    return value.hex() if isinstance(value, bytes) else value


def counting(case, count):
    return case.trace(
        metadata([("even", "u32 n; string text;"), ("odd", "u32 n; string text;")]),
        stream=b"".join(event(n % 2, n, "Iz", n, str(n)) for n in range(count)))


class Events(Case):
    maxDiff = 999

    def test_values_are_those_of_json_lines_whether_kept_or_not(self):
        for trace in (LTTNG, TESTDATA / "barectf-packed", samples.every_type(self),
                      samples.namesakes(self), samples.ctf2_types(self),
                      samples.nested_doubling(self, 14), samples.texts(self, "x" * 600_000, "")):
            with self.subTest(trace):
                expected = as_in_json(self.events(trace))
                self.assertTrue(expected)
                self.assertEqual([as_in_json(e.to_dict()) for e in tsdl.events(trace)], expected)
                self.assertEqual([as_in_json(e.to_dict()) for e in list(tsdl.events(trace))],
                                 expected)

    def test_fields(self):
        first, second = tsdl.events(samples.every_type(self))
        self.assertEqual((first["wide"], first["huge"], second["big"]),
                         (-2**90, 2**128 - 1, 2**63 - 1))
        self.assertEqual((first["level"], first["level"].labels, f"{first['level']}"),
                         (5, ("LOW", "ODD"), "5"))
        self.assertEqual((first["payload.point.inner.y"], first["pairs[1].key"], first["bytes[1]"],
                          first["pairs[0].on"].labels), (700, 'b"', 2, ("YES",)))
        self.assertEqual((first["choice.number"], second.get("choice.number", "none")),
                         (-7, "none"))
        self.assertEqual(("pairs[0].on" in second, "small" in second), (False, True))
        self.assertEqual((first["header.timestamp"], first.cycles, first.header), (10, 10, {}))
        self.assertEqual(dict(first), first.payload)
        self.assertEqual(first.values(), list(first.payload.values()))
        self.assertRaisesRegex(KeyError, "did you mean.*small", lambda: first["smal"])
        self.assertRaises(TypeError, lambda: first[0])

    def test_a_class_without_a_name(self):
        trace = samples.ctf2_types(self)
        text = (trace / "metadata").read_text()
        (trace / "metadata").write_text(text.replace('"name": "e", ', ""))
        e = next(tsdl.events(trace))
        self.assertEqual((e.name, e.to_dict()["name"], e.ts, e.cycles), ("", None, None, None))

    def test_the_payload_hides_a_context(self):
        trace = self.trace(metadata([("e", "u8 n;")], "event.context := struct { u8 n; u8 m; };"),
                           stream=event(0, 1, "BBB", 1, 2, 3))
        e, = tsdl.events(trace)
        self.assertEqual((e["n"], e["m"], e["common.n"]), (3, 2, 1))

    def test_some_are_kept_and_read_by_other_threads(self):
        kept, numbers = [], range(0, 30_000, 701)
        with ThreadPoolExecutor(2) as pool:
            for e in tsdl.events(counting(self, 30_000)):
                if e["n"] % 701 == 0:
                    kept.append((copy.copy(e), pool.submit(e.get, "text")))
        self.assertEqual([(e.ts, e["n"], e.payload, text.result()) for e, text in kept],
                         [(n, n, {"n": n, "text": str(n)}, str(n)) for n in numbers])

    def test_the_last_event_closes_the_files(self):
        before = len(os.listdir("/dev/fd"))
        e = next(tsdl.events(counting(self, 30_000)))
        self.assertEqual(e["text"], "0")
        del e
        self.assertEqual(len(os.listdir("/dev/fd")), before)

    def test_options(self):
        trace = counting(self, 20)
        for names, options, expected in (
                ("odd", {"limit": 2}, [1, 3]), ([], {}, []),
                (["o*", "even"], {"begin": 4, "end": "6ns"}, [4, 5, 6]),
                (None, {"where": "n > 15", "exclude": "odd", "clock_offset": 100}, [116, 118]),
                (None, {"trace_offsets": {trace: 7}, "limit": 1}, [7])):
            self.assertEqual([e.ts for e in tsdl.events(trace, names, **options)], expected)
        self.assertRaisesRegex(tsdl.Error, "did you mean 'even'", tsdl.events, trace, "evem")
        self.assertRaises(TypeError, tsdl.events, trace, limt=1)
        for e in list(tsdl.events(LTTNG, "alloc", columns=["$tid"])):
            self.assertEqual((e["$tid"], e["$cpu"]), (e["vtid"], e["cpu_id"]))

    def test_time_strings(self):
        trace = counting(self, 20)
        self.addCleanup(time.tzset)
        with mock.patch.dict(os.environ, TZ="EAST-2"):
            for options in ({"begin": "02:00:00.000000018"}, {"begin": "0.000000018"},
                            {"begin": "1970-01-01 00:00:00.000000018", "utc": True}):
                self.assertEqual([e.ts for e in tsdl.events(trace, **options)], [18, 19])
        self.assertRaisesRegex(tsdl.Error, "hh:mm.*'noon'", tsdl.events, trace, end="noon")

    def test_damage(self):
        trace, seen = samples.cut(self), []
        with self.assertWarns(tsdl.DamageWarning):
            self.assertEqual([e["n"] for e in tsdl.events(trace)], [1, 2])
        with self.assertRaises(tsdl.Error), warnings.catch_warnings():
            warnings.simplefilter("error")
            for e in tsdl.events(trace, on_damage="raise"):
                seen.append(e)
        self.assertEqual([e["n"] for e in seen], [1, 2])

    def test_following_answers_ctrl_c(self):
        trace = samples.texts(self, "a")
        following = tsdl.events(trace, follow=True)
        first = next(following)
        with open(trace / "stream", "ab") as stream:
            stream.write(event(0, 2, "z", "b"))
        second = next(following)
        self.addCleanup(signal.signal, signal.SIGINT,
                        signal.signal(signal.SIGINT, signal.default_int_handler))
        with self.assertRaises(KeyboardInterrupt):
            threading.Timer(0.1, signal.raise_signal, [signal.SIGINT]).start()
            next(following)
        self.assertEqual((first["text"], second["text"]), ("a", "b"))

    def test_a_pipe_is_opened_once(self):
        trace = counting(self, 4)
        reading, writing = os.pipe()
        self.addCleanup(os.close, reading)
        os.write(writing, (trace / "stream").read_bytes())
        os.close(writing)
        piped = tsdl.events(f"/dev/fd/{reading}", "odd", metadata=trace / "metadata")
        self.assertEqual([e["n"] for e in piped], [1, 3])

    def test_events_can_be_written_again(self):
        trace, folder = samples.every_type(self), self.folder() / "new"
        plain = pickle.loads(pickle.dumps([e.to_dict() for e in tsdl.events(trace)]))
        tsdl.write(plain, folder, metadata=trace / "metadata")
        self.assertEqual([e.payload for e in tsdl.events(folder)], [e["payload"] for e in plain])


class Info(Case):
    def test_it_holds_the_object_of_the_command(self):
        lossy = self.trace(
            metadata([("e", "")], "packet.context := struct { u16 packet_size; "
                                  "u8 events_discarded; };"),
            stream=b"".join(samples.pack("HB", 104, lost) + event(0, lost) for lost in (0, 3)))
        for trace in LTTNG, lossy, samples.cut(self):
            expected = json.loads(self.tsdl("info", "-f", "json", trace, status=None).out)
            with warnings.catch_warnings(record=True) as heard:
                warnings.simplefilter("always")
                info = tsdl.info(trace)
            self.assertEqual((bool(heard), bool(info["losses"])), (trace != LTTNG, trace == lossy))
            self.assertEqual(info.pop("env"), expected["traces"][0]["environment"])
            self.assertEqual(len(info.pop("streams")), len(expected["traces"][0]["streams"]))
            for clock in info.pop("clocks"):
                for key in clock.keys() - {"name", "frequency", "absolute"}:
                    del clock[key]
            self.assertEqual(info, expected)


class Metadata(Case):
    def test_the_provider_may_be_left_out(self):
        schema = tsdl.metadata(LTTNG)
        self.assertIs(schema.event("alloc"), schema.event("demo:alloc"))
        self.assertRaises(KeyError, schema.event, "lloc")

    def test_tsdl(self):
        schema = pickle.loads(pickle.dumps(tsdl.metadata(samples.every_type(self))))
        fields = schema.event("all").fields
        self.assertEqual((schema.format, schema.byte_order, schema.clocks[0].frequency),
                         ("CTF 1.8", "little", 10**9))
        self.assertIs(fields["small"], schema.types["u8"])
        self.assertIs(schema.streams[0].header["timestamp"].clock, schema.clocks[0])
        self.assertEqual(schema.events[0].stream.header["id"].roles, ("event_class_id",))
        self.assertEqual((fields["wide"].kind, fields["wide"].bits, fields["single"].mantissa_bits),
                         ("signed", 96, 24))
        self.assertEqual(fields["level"].mappings,
                         {"LOW": ((0, 5),), "ODD": ((5, 5),), "HIGH": ((9, 9),)})
        self.assertEqual((fields["bytes"].length, fields["bytes"].reference.path,
                          fields["bytes"].element.size), (None, ("count",), 8))
        self.assertEqual([(each.name, each.ranges) for each in fields["choice"].members],
                         [("number", ((0, 0),)), ("word", ((1, 1),))])
        self.assertEqual([each.offset for each in schema.events[0].payload.members[:6]],
                         [0, 8, 72, 104, 168, None])

    def test_ctf2(self):
        fields = tsdl.metadata(samples.ctf2_types(self)).events[0].fields
        self.assertEqual((fields["blob"].length, fields["maybe"].element.encoding), (2, "utf-8"))

    def test_text_with_negative_numbers(self):
        schema = tsdl.metadata(text=metadata([("e", "enum : i8 { LOW = -3 ... -1 } a; u8 b[4];")],
                                             extra='env { n = -5; host = "h"; };'))
        self.assertEqual(schema.env, {"n": -5, "host": "h"})
        self.assertEqual(schema.events[0].payload["a"].mappings, {"LOW": ((-3, -1),)})

    def test_deep_and_doubling_types(self):
        deep = self.trace(metadata([("e", "struct { " * 254 + "u8 n;" + " } s;" * 254)]),
                          stream=event(0, 1, "B", 7))
        kind, value = tsdl.metadata(deep).events[0].payload, next(tsdl.events(deep)).payload
        for _ in range(254):
            kind, value = kind["s"], value["s"]
        self.assertEqual((kind["n"].bits, value["n"]), (8, 7))
        self.assertLess(len(repr(tsdl.metadata(samples.nested_doubling(self, 14)).events)), 999)

    def test_findings(self):
        text = metadata([("e", "u23 a;")])
        trace = self.trace(text)
        self.assertRaisesRegex(tsdl.Error, "u23", tsdl.metadata, trace)
        for found in tsdl.lint(trace), tsdl.lint(text=text):
            error, = (each for each in found if each.severity == "error")
            self.assertEqual(error.check, "unknown-type")
            self.assertEqual(text.splitlines()[error.line - 1][error.column - 1:][:3], "u23")
        done = self.tsdl("lint", trace, status=1)
        self.assertIn(str(tsdl.lint(trace)[0]), done.out + done.err)
        self.assertRaises(tsdl.Error, tsdl.lint, trace, disable="no-such-check")
        self.assertRaises(TypeError, tsdl.lint)


if __name__ == "__main__":
    unittest.main()
