"""The Python package, and through it the Arrow export. See .ci/install-consumers."""
import ctypes
import gc
import importlib
import importlib.util
import os
import pickle
import shutil
import sys
import unittest
import warnings
from datetime import datetime, timedelta, timezone
from decimal import Decimal
from unittest import mock

import table_samples as samples
from exports import compare_arrow, parse
from harness import ROOT, TESTDATA, Case, run
from packets import BARE, FULL, Layout
from python_library import LIBRARY, SKIPPED, reason_not_to_load
from table_samples import event, metadata

CONSUMERS = ("pyarrow", "pandas", "polars", "duckdb")
PACKAGE = ROOT / "tools/python"
LTTNG = TESTDATA / "lttng"


def reason_to_skip():
    if absent := [name for name in CONSUMERS if not importlib.util.find_spec(name)]:
        return f"absent: {', '.join(absent)}"
    return reason_not_to_load()


if __name__ == "__main__":
    python = os.environ.pop("TSDL_CONSUMER_PYTHON", None)
    if python:
        os.execv(python, [python, "-B", *sys.argv])
    if reason := reason_to_skip():
        print("skipped:", reason)
        sys.exit(SKIPPED)

os.environ.update(TSDL_LIBRARY=str(LIBRARY), PYTHONPATH=str(PACKAGE / "src"),
                  PYTHONDONTWRITEBYTECODE="1")
sys.path.insert(0, str(PACKAGE / "src"))
pa, pandas, polars, duckdb, parquet, tsdl = map(
    importlib.import_module, (*CONSUMERS, "pyarrow.parquet", "tsdl"))
needs_dask = unittest.skipUnless(importlib.util.find_spec("distributed"), "Dask is absent")
LABELS = pa.dictionary(pa.int32(), pa.string())


def payload(table):
    return {name.removeprefix("payload."): (table[name].type, table[name].to_pylist())
            for name in table.column_names if name.startswith("payload.")}


class Analysis(Case):
    def test_slices_are_those_of_the_command(self):
        slowest = tsdl.stats(LTTNG, "slowest")
        self.assertEqual(
            slowest, parse(self.tsdl("stats", "--slowest", 999, "-f", "json", LTTNG).stdout))
        table = pickle.loads(pickle.dumps(tsdl.slices(LTTNG, "request_end", batch_rows=7)))
        self.assertEqual(sorted(tuple(row.values()) for row in pa.table(table).to_pylist()),
                         sorted((*list(row.values())[:5], 0) for row in slowest))
        self.assertEqual(table.to_arrow().column_names, "ts dur name pid tid depth".split())

    def test_pairs_nest_and_an_unknown_thread_is_null(self):
        trace = self.trace(metadata([("lock", ""), ("unlock", "")]), stream=b"".join(
            event(id, time) for time, id in enumerate((0, 0, 1, 1), 1)))
        table = tsdl.slices(trace, pairs=[("lock", "unlock")], columns=["dur", "depth", "tid"])
        self.assertEqual(table.to_arrow().to_pydict(),
                         {"dur": [1, 3], "depth": [1, 0], "tid": [None, None]})

    def test_mistakes(self):
        self.assertRaisesRegex(tsdl.Error, "no column", tsdl.slices, LTTNG, columns=["x"])
        self.assertRaisesRegex(tsdl.Error, "did you mean", tsdl.stats, LTTNG, by="byts")
        self.assertRaises(TypeError, tsdl.slices, LTTNG, pairs=["ab"])
        with self.assertWarnsRegex(tsdl.TraceWarning, "no scheduler events"):
            self.assertEqual(tsdl.stats(LTTNG, "cpu"), [])


class Types(Case):
    def test_same_values_as_json_lines(self):
        for trace in (LTTNG, TESTDATA / "barectf", TESTDATA / "barectf-packed",
                      samples.every_type(self), samples.namesakes(self), samples.ctf2_types(self),
                      samples.nested_doubling(self, 3), samples.nested_doubling(self, 14)):
            events = list(map(parse, self.tsdl("print", "-f", "jsonl", trace).stdout.splitlines()))
            self.assertTrue(events)
            for options in ({}, {"batch_rows": 1}, {"batch_rows": 7}, {"batch_bytes": 500}):
                with self.subTest(trace=trace, **options):
                    compare_arrow(events, tsdl.read_all(trace, **options))

    def test_every_type(self):
        on = pa.struct({"value": pa.uint8(), "labels": LABELS})
        self.assertEqual(payload(pa.table(tsdl.read(samples.every_type(self), "all"))), {
            "small": (pa.uint8(), [255, 0]),
            "big": (pa.int64(), [-2**63, 2**63 - 1]),
            "single": (pa.float32(), [1.5, float("inf")]),
            "real": (pa.float64(), [0.1, -2.5]),
            "text": (pa.string(), ["café", "a\ufffdb\ufffd"]),
            "level.value": (pa.uint8(), [5, 7]),
            "level.labels": (LABELS, ["LOW|ODD", None]),
            "point": (pa.struct({"x": pa.int8(), "inner": pa.struct({"y": pa.uint16()}),
                                 "nothing": pa.bool_()}),
                      [{"x": -3, "inner": {"y": 700}, "nothing": True},
                       {"x": 1, "inner": {"y": 2}, "nothing": True}]),
            "count": (pa.uint8(), [2, 0]),
            "bytes": (pa.list_(pa.uint8()), [[1, 2], []]),
            "pairs": (pa.list_(pa.struct({"key": pa.string(), "on": on})),
                      [[{"key": "a", "on": {"value": 1, "labels": "YES"}},
                        {"key": 'b"', "on": {"value": 0, "labels": "NO"}}], []]),
            "tag.value": (pa.uint8(), [0, 1]),
            "tag.labels": (LABELS, ["number", "word"]),
            "choice": (pa.struct({"number": pa.int32(), "word": pa.string()}),
                       [{"number": -7, "word": None}, {"number": None, "word": ""}]),
            "wide": (pa.decimal128(38), [Decimal(-2**90), 5]),
            "huge": (pa.string(), [str(2**128 - 1), "0"])})

    def test_types_of_ctf2(self):
        table = pa.table(tsdl.read(samples.ctf2_types(self), "e"))
        self.assertEqual(table["ts"].to_pylist(), [None, None])
        self.assertEqual(payload(table), {
            "on": (pa.bool_(), [True, False]),
            "maybe": (pa.string(), ["hi", None]),
            "blob": (pa.binary(), [b"\xde\xad", b"\0\1"]),
            "flags.value": (pa.uint8(), [3, 0]),
            "flags.labels": (LABELS, ["R|W", None]),
            "a\\.b": (pa.uint8(), [0, 1]),
            "a": (pa.struct({"b": pa.uint8()}), [{"b": 7}, {"b": 8}]),
            "either": (pa.int64(), [200, -1])})

    def test_classes_of_one_name_unify(self):
        self.assertEqual(payload(pa.table(tsdl.read(samples.namesakes(self), "e"))), {
            "grows": (pa.int32(), [200, -5]),
            "sign": (pa.decimal128(38), [2**64 - 1, -1]),
            "mix": (pa.float64(), [3, 0.5]),
            "far": (pa.string(), [str(2**63 + 1), "0.25"]),
            "odd": (pa.string(), ['"text"', "[4,5]"]),
            "state.value": (pa.uint8(), [1, 1]),
            "state.labels": (LABELS, [None, "ON"]),
            "first": (pa.uint8(), [9, None]),
            "second": (pa.string(), [None, "two"])})

    def test_many_rows_of_mixed_classes_and_sizes(self):
        """Frequent events are stored in bulk, and must keep their places among the others."""
        trace = self.trace(
            metadata([("e", "u16 n; string s; enum : u8 { A, B } k; u8 pair[2];"), ("e", "i8 n;"),
                      ("f", "".join(f"string s{n}; u8 n{n};" for n in range(6)))]),
            stream=b"".join(
                event(1, n, "b", -1) if n % 211 == 0 else
                event(2, n, "zB" * 6, *[str(n), n % 256] * 6) if n % 4 == 0 else
                event(0, n, "HzBBB", n, [b"x" * (n % 130), b'"\xff', b""][n % 3], n % 3, 1, n % 256)
                for n in range(3000)))
        events = list(map(parse, self.tsdl("print", "-f", "jsonl", trace).stdout.splitlines()))
        for options in ({}, {"batch_rows": 301}):
            compare_arrow(events, tsdl.read_all(trace, **options))

    def test_numbers_of_every_order_and_alignment_in_bulk(self):
        fields = ("i8 a; integer { size = 16; byte_order = be; signed = true; } b; f32 c; i64 d;"
                  "integer { size = 24; signed = true; } e; integer { size = 3; } f;"
                  "integer { size = 16; align = 1; } g; integer { size = 5; } h;")
        trace = self.trace(metadata([("e", fields)]), stream=b"".join(
            event(0, n, "bHfqIH", n % 256 - 128, n * 97, n / 4, -n, n * 6700417 % 2**32, n * 89)
            for n in range(600)))
        lines = self.tsdl("print", "-f", "jsonl", trace).stdout.splitlines()
        self.assertEqual(len(lines), 600)
        compare_arrow(list(map(parse, lines)), tsdl.read_all(trace))

    def test_batches_share_constant_columns_until_they_change(self):
        trace = self.trace(
            metadata([("e", "u32 n; string s; string uneven;")]),
            stream=b"".join(event(0, n, "Izz", 7 + (n == 8191), "abcd" if n != 6000 else "abce",
                                  ["abcd", "abcdabcd", "", "abcd"][n % 4 if n > 4096 else 0])
                            for n in range(13500)))
        tables = tsdl.read_all(trace, batch_rows=2048)
        lines = self.tsdl("print", "-f", "jsonl", trace).stdout.splitlines()
        compare_arrow(list(map(parse, lines)), tables)
        for name, count in (("payload.n", 3), ("payload.s", 3), ("ts", 7)):
            chunks = tables["e"][name].chunks
            self.assertEqual(len({chunk.buffers()[-1].address for chunk in chunks}), count, name)

    def test_wide_varint_is_never_cut(self):
        trace = samples.ctf2(self, {"n": {"type": "variable-length-unsigned-integer"}},
                             b"\xff" * 9 + b"\x01" + b"\x80" * 9 + b"\x02")
        batches = tsdl.read(trace, "e").batches()
        self.assertEqual(next(batches)["payload.n"].to_pylist(), [2**64 - 1])
        with self.assertRaisesRegex(tsdl.Error, "payload.n.*wide_varints"):
            next(batches)
        self.assertEqual(pa.table(tsdl.read(trace, "e",
                                            wide_varints=True))["payload.n"].to_pylist(),
                         [str(2**64 - 1), str(2**64)])

    def test_timestamps(self):
        times = pa.table(tsdl.read(samples.every_type(self), "all", timestamps=True))["ts"]
        self.assertEqual((times.type, times.cast(pa.int64()).to_pylist()),
                         (pa.timestamp("ns"), [10, 20]))


class Choices(Case):
    def test_columns(self):
        trace = samples.every_type(self)
        for columns, wanted in (
                (["payload.big", "ts"], {"payload.big": -2**63, "ts": 10}),
                (["payload.s*", "payload.small"], {"payload.small": 255, "payload.single": 1.5}),
                (["payload.level"], {"payload.level.value": 5, "payload.level.labels": "LOW|ODD"}),
                (["payload.tag.labels"], {"payload.tag.labels": "number"}),
                (["payload.choice.word", "payload.point.inner.y"],
                 {"payload.choice.word": None, "payload.point.inner.y": 700}),
                (["payload.choice.word", "payload.choice"],
                 {"payload.choice.word": None, "payload.choice.number": -7})):
            with self.subTest(columns):
                row = pa.table(tsdl.read(trace, "all", columns=columns)).to_pylist()[0]
                self.assertEqual(list(row.items()), list(wanted.items()))

    def test_a_column_need_not_be_in_every_table(self):
        tables = tsdl.read_all(LTTNG, ["alloc", "demo:l*"], columns=["ts", "payload.size"])
        self.assertEqual({name: table.column_names for name, table in tables.items()},
                         {"demo:alloc": ["ts", "payload.size"], "demo:log": ["ts"]})

    def test_times_and_limit(self):
        times = tsdl.read(LTTNG, "alloc").to_arrow()["ts"].to_pylist()
        for options, wanted in (({"begin": times[2], "end": times[5]}, times[2:6]),
                                ({"limit": 3}, times[:3]), ({"end": times[0] - 1}, []),
                                ({"clock_offset": -5}, [time - 5 for time in times])):
            self.assertEqual(tsdl.read(LTTNG, "alloc", **options).to_arrow()["ts"].to_pylist(),
                             wanted)

    def test_dates_select_to_the_nanosecond(self):
        times = tsdl.read(LTTNG, "demo:alloc", timestamps=True).to_pandas()["ts"]
        tick = pandas.Timedelta(1, "ns")
        for begin, end, expected in ((times[3], times[6], times[3:7]),
                                     (times[3] + tick, times[6] - tick, times[4:6]),
                                     (times[3].tz_localize("UTC").astimezone(
                                         timezone(timedelta(hours=9))), None, times[3:]),
                                     (datetime(1999, 1, 1), times[0], times[:1])):
            table = tsdl.read(LTTNG, "demo:alloc", timestamps=True, begin=begin, end=end)
            self.assertEqual(list(table.to_pandas()["ts"]), list(expected))

    def test_paths_keep_their_meaning(self):
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(TESTDATA)
        table = tsdl.read("lttng", "demo:request_end", metadata="lttng/metadata")
        batches = tsdl.batches("lttng")
        os.chdir(self.folder())
        self.assertEqual(len(table.to_arrow()), 100)
        self.assertEqual(sum(len(batch) for _, batch in batches), 280)
        with mock.patch.dict(os.environ, HOME=str(TESTDATA)):
            self.assertIn("demo:alloc", tsdl.names("~/lttng"))

    def test_memory_is_bounded(self):
        trace = self.trace(metadata([(f"e{n}", "string s;") for n in range(10)]), stream=b"".join(
            event(n % 10, n, "z", "x" * 1000) for n in range(1000)))
        delivered = 0
        for _, batch in tsdl.batches(trace, batch_bytes=20000):
            delivered += batch.num_rows
            self.assertLessEqual(batch["ts"][-1].as_py() - delivered, 20)
        self.assertEqual(delivered, 1000)
        self.assertEqual([len(batch) for batch in tsdl.read(trace, "e0", batch_rows=40).batches()],
                         [40, 40, 20])

    @unittest.skipUnless(os.path.isdir("/proc/self/task"), "threads cannot be counted")
    def test_jobs_start_threads_and_change_nothing(self):
        def read(**options):
            before = set(os.listdir("/proc/self/task"))
            batches = tsdl.batches(LTTNG, batch_rows=2, **options)
            first = next(batches)
            return bool(set(os.listdir("/proc/self/task")) - before), [first, *batches]

        has_threads, alone = read(jobs=1)
        self.assertFalse(has_threads)
        self.assertEqual(read(jobs=2), (True, alone))
        self.assertEqual(read(), (len(os.sched_getaffinity(0)) > 1, alone))

    def test_several_paths(self):
        paths = [samples.texts(self, "a"), samples.texts(self, "b")]
        with self.assertWarnsRegex(tsdl.TraceWarning, "incomparable-clocks") as caught:
            table = tsdl.read(paths, "say").to_arrow()
        self.assertEqual(caught.filename, __file__)
        self.assertEqual(dict(zip(table["payload.text"].to_pylist(), table["trace"].to_pylist())),
                         {"a": str(paths[0]), "b": str(paths[1])})

    def test_partitions_hold_each_row_once(self):
        table = tsdl.read(LTTNG, "alloc")
        parts = [pickle.loads(pickle.dumps(part)).to_arrow() for part in table.partitions(3)]
        self.assertGreater(sum(len(part) > 0 for part in parts), 1)
        self.assertCountEqual(pa.concat_tables(parts).to_pylist(), table.to_arrow().to_pylist())

    def test_partitions_keep_to_the_trace_as_it_was(self):
        packets = FULL.packets(range(1, 200, 2))
        trace = self.trace(FULL.metadata, b=b"".join(packets[:20]))
        first, second = tsdl.read(trace, "tick", on_damage="raise").partitions(2)
        early = first.to_arrow()
        (trace / "b").write_bytes(b"".join(packets))
        (trace / "a").write_bytes(FULL.stream([501], stream_instance_id=1))
        self.assertEqual(pa.concat_tables([early, second.to_arrow()])["ts"].to_pylist(),
                         list(range(1, 120, 2)))
        (trace / "b").write_bytes(b"".join(packets[1:]))
        self.assertRaisesRegex(tsdl.Error, "since the extent was taken", second.to_arrow)
        self.assertRaisesRegex(tsdl.Error, "no text from", tsdl.read, trace, "tick", extent="1 2")

    def test_a_column_may_leave_out_its_scope(self):
        table = tsdl.read(LTTNG, "alloc", columns=["size", "vtid", "cpu_id"])
        self.assertEqual(table.schema.names, ["payload.size", "common.vtid", "packet.cpu_id"])

    def test_writing_takes_what_reading_takes(self):
        home = self.folder()
        with mock.patch.dict(os.environ, HOME=str(home)):
            tsdl.cut(LTTNG, "~/part", None, limit=3)
            tsdl.write(tsdl.events("~/part"), "~/copy", metadata="~/part")
            self.assertRaisesRegex(tsdl.Error, "did you mean 'demo:alloc'",
                                   tsdl.cut, LTTNG, "~/none", "demo:aloc")
        self.assertEqual([e.to_dict() for e in tsdl.events(home / "copy")],
                         [e.to_dict() for e in tsdl.events(LTTNG, limit=3)])

    def test_intersection_and_correlation(self):
        trace = self.trace(FULL.metadata, a=FULL.packet([1, 3, 5]),
                           b=FULL.packet([4, 6], stream_instance_id=1))
        self.assertEqual([e.ts for e in tsdl.events(trace, stream_intersection=True)], [4, 5])
        unrelated = [TESTDATA / "barectf-packed", self.trace(
            Layout(clock="freq = 1000;").metadata, a=FULL.packet([1]))]
        with self.assertWarnsRegex(tsdl.TraceWarning, "incomparable-clocks"):
            tsdl.info(unrelated)
        self.assertEqual(tsdl.info(unrelated, clock_force_correlate=True)["warnings"], 0)

    def test_metadata_below_a_folder(self):
        session = self.folder()
        shutil.copytree(LTTNG, session / "ust/uid")
        self.assertEqual(tsdl.metadata(session).text, tsdl.metadata(LTTNG).text)
        shutil.copytree(TESTDATA / "barectf", session / "kernel")
        self.assertRaisesRegex(tsdl.Error, "several.*kernel.*ust/uid", tsdl.metadata, session)

    def test_mistakes(self):
        self.assertRaisesRegex(TypeError, "read_all", tsdl.read, LTTNG, ["demo:alloc"])
        for kind, message, name, options in (
                (tsdl.Error, "did you mean 'demo:alloc'", "demo:aloc", {}),
                (tsdl.Error, "leaves nothing", "demo:request_*", {"exclude": "demo:*"}),
                (tsdl.Error, r"mean 'size'.*\n.*sise > 1\n.*\^~~~", "alloc", {"where": "sise > 1"}),
                (tsdl.Error, "did you mean 'size'", "alloc", {"columns": ["sise"]}),
                (TypeError, "'colums'", "alloc", {"colums": []}),
                (TypeError, "begin must be an integer", "alloc", {"begin": 1.5e18}),
                (ValueError, "limit must be", "alloc", {"limit": -1}),
                (ValueError, "jobs must be", "alloc", {"jobs": 0}),
                (ValueError, "on_damage", "alloc", {"on_damage": "ignore"})):
            with self.assertRaisesRegex(kind, message):
                tsdl.read(LTTNG, name, **options)


class Questions(Case):
    def test_where_and_exclude(self):
        table = tsdl.read(LTTNG, "request_end", where=["status != 'OK'", "$tid == 25958"])
        wanted = [each["ts"] for each in self.events("--event=demo:request_end", LTTNG)
                  if each["payload"]["status"]["value"] != 200 and each["common"]["vtid"] == 25958]
        self.assertTrue(wanted)
        self.assertEqual(table.to_arrow()["ts"].to_pylist(), wanted)
        self.assertEqual(list(tsdl.read_all(LTTNG, exclude=["request_*", "demo:packet"])),
                         sorted(set(tsdl.read_all(LTTNG)) - {
                             "demo:request_begin", "demo:request_end", "demo:packet"}))

    def test_a_filter_that_cannot_match_leaves_an_empty_table(self):
        with self.assertWarnsRegex(tsdl.TraceWarning, "no event matches the filter"):
            table = tsdl.read(LTTNG, "request_end", where="size > 0").to_arrow()
        self.assertEqual((len(table), table.schema), (0, tsdl.read(LTTNG, "request_end").schema))

    def test_a_glob_gives_one_table_in_time_order(self):
        table = pickle.loads(pickle.dumps(tsdl.read(LTTNG, "request_*")))
        self.assertEqual(table.schema.names[:4], ["ts", "name", "trace", "stream"])
        self.assertEqual(
            [(row["ts"], row["name"], row["payload.path"], row["payload.bytes"])
             for row in table.to_arrow().to_pylist()],
            [(each["ts"], each["name"], each["payload"].get("path"), each["payload"].get("bytes"))
             for each in self.events("--event=demo:request_*", LTTNG)])
        self.assertEqual(sum(len(part.to_arrow()) for part in table.partitions(3)), 200)

    def test_threads_as_columns(self):
        table = tsdl.read(LTTNG, "alloc", columns=["$tid", "$pid", "$comm", "name", "common"])
        columns = table.to_arrow().to_pydict()
        self.assertEqual([columns[name] for name in ("$tid", "$pid", "$comm")],
                         [columns[f"common.{name}"] for name in ("vtid", "vpid", "procname")])
        self.assertEqual(set(columns["name"]), {"demo:alloc"})
        unknown = tsdl.read(TESTDATA / "barectf", "boot", columns=["$tid", "$comm"]).to_arrow()
        self.assertEqual(unknown.to_pylist(), [{"$tid": None, "$comm": None}])


class Writing(Case):
    def test_cut(self):
        out = self.folder() / "out"
        tsdl.cut(LTTNG, out, "demo:alloc", limit=3, redact="*.procname", to="ctf2")
        self.assertEqual([event["common"]["procname"] for event in self.events(out)], 3 * [""])
        with self.assertRaisesRegex(tsdl.Error, "holds something"):
            tsdl.cut(LTTNG, out)
        out = self.folder()
        with self.assertWarns(tsdl.DamageWarning):
            tsdl.cut(self.trace(BARE.metadata, s=BARE.body([1, 3])[:-1]), out)
        self.assertEqual(len(self.events(out)), 1)

    def test_write(self):
        events, out = self.events(TESTDATA / "barectf"), self.folder() / "out"
        with self.assertRaisesRegex(tsdl.Error, "<events>:2:.*time goes back"):
            tsdl.write(events[::-1], out, metadata=TESTDATA / "barectf")
        self.assertEqual(list(out.parent.iterdir()), [])
        events[-1]["payload"]["current"] = float("-inf")
        tsdl.write(events, out, metadata=TESTDATA / "barectf")
        events[-1]["payload"]["current"] = "-Infinity"
        self.assertEqual(self.events(out), events)


class Consumers(Case):
    def test_nested_types_reach_all(self):
        events = tsdl.read(samples.every_type(self), "all", batch_rows=1)
        wanted = pa.table(events).to_pylist()
        file = self.folder() / "all.parquet"
        events.to_parquet(file)
        self.assertEqual(parquet.read_table(file).to_pylist(), wanted)
        self.assertEqual(events.to_polars().to_dicts(), wanted)
        self.assertEqual(duckdb.sql("select * from events").fetchall(),
                         [tuple(row.values()) for row in wanted])
        self.assertEqual(events.to_pandas().to_dict("records")[0], wanted[0])

    def test_pandas_keeps_integers_exact(self):
        trace = self.trace(metadata([("e", "u64 n;"), ("e", "")]),
                           stream=event(0, 1, "Q", 2**64 - 1) + event(1, 2))
        frame = tsdl.read(trace, "e").to_pandas()
        self.assertEqual(frame["payload.n"].tolist(), [2**64 - 1, pandas.NA])
        self.assertEqual(frame["stream"].dtype, "category")

    def test_table_without_rows(self):
        events = tsdl.read(self.trace(metadata([("e", "u8 n;")]), stream=b""), "e")
        self.assertEqual((events.to_polars().shape, events.to_pandas().shape), ((0, 4), (0, 4)))

    def test_streams_leave_no_files_open(self):
        def use():
            events = tsdl.read(LTTNG, "alloc", batch_rows=1)
            events.__arrow_c_stream__()
            pa.RecordBatchReader.from_stream(events).read_next_batch()
            next(events.batches())
            del events
            gc.collect()
            return len(os.listdir("/dev/fd"))

        self.assertEqual(use(), max(use() for _ in range(5)))

    def test_a_dropped_capsule_is_released_at_once(self):
        events, released = tsdl.read(LTTNG, "alloc"), []
        release = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(released.append)
        stream = tsdl._capsules.Stream()
        stream.pointers[3] = ctypes.cast(release, ctypes.c_void_p)
        capsule = tsdl._capsules.into_capsule(stream)
        self.assertEqual(released, [])
        del capsule
        self.assertEqual(len(released), 1)
        with self.assertRaises(ZeroDivisionError):
            print(events.__arrow_c_stream__(), events.__arrow_c_schema__(), 1 / 0)

    @needs_dask
    def test_dask_keeps_blobs_and_wide_integers(self):
        trace = samples.ctf2(self, {
            "blob": {"type": "static-length-blob", "length": 1},
            "n": {"type": "fixed-length-unsigned-integer", "length": 96,
                  "byte-order": "little-endian"},
        }, b"".join(b"\xff" + n.to_bytes(12, "little") for n in (9, 10)))
        frame = tsdl.read(trace, "e").to_dask(2)
        self.assertEqual(frame["payload.blob"].compute().tolist(), [b"\xff"] * 2)
        self.assertEqual(frame["payload.n"].max().compute(), 10)
        self.assertEqual((frame["payload.n"].sum() + 1).compute(), 20)

    def test_capsule_outlives_its_table(self):
        capsule = tsdl.read(samples.texts(self, "a", "b"), "say").__arrow_c_stream__()
        tsdl.read_all(LTTNG)
        holder = type("Holder", (), {"__arrow_c_stream__": lambda *_: capsule})
        self.assertEqual(pa.table(holder())["payload.text"].to_pylist(), ["a", "b"])


class BadTraces(Case):
    def consumers(self):
        return (pa.table, polars.DataFrame, tsdl.Table.to_arrow,
                lambda events: duckdb.connect().sql("select * from events").fetchall())

    def test_damage_warns_and_delivers_the_rest(self):
        trace = samples.cut(self)
        message = self.tsdl("count", trace, status=1).err.strip()
        for consume in self.consumers():
            with warnings.catch_warnings(record=True) as heard:
                warnings.simplefilter("always")
                self.assertEqual(len(consume(tsdl.read(trace, "tick"))), 2)
            self.assertEqual([(each.category, str(each.message)) for each in heard],
                             [(tsdl.DamageWarning, message)])

    def test_resync(self):
        trace = self.trace(BARE.metadata, stream=b"boot\n" + BARE.body([1, 3, 5, 7]))
        for consume in self.consumers():
            with self.assertWarnsRegex(tsdl.DamageWarning, 'first 5 bytes, which are text: "boot'):
                self.assertEqual(len(consume(tsdl.read(trace, "tick", resync=True))), 4)

    def test_damage_raises(self):
        trace = samples.cut(self)
        for on_damage in ("raise", "stop"):
            for consume in self.consumers():
                with self.assertRaisesRegex(Exception, "stream.*error: "):
                    consume(tsdl.read(trace, "tick", on_damage=on_damage))

    def test_warning_made_an_error_ends_the_stream(self):
        trace = samples.cut(self)
        with warnings.catch_warnings():
            warnings.simplefilter("error", tsdl.TraceWarning)
            for consume in self.consumers():
                with self.assertRaisesRegex(Exception, "stream.*error: "):
                    consume(tsdl.read(trace, "tick"))

    def test_failure_leaves_no_parquet_file(self):
        folder = self.folder()
        with self.assertRaises(tsdl.Error):
            tsdl.read(samples.cut(self), "tick", on_damage="raise").to_parquet(folder / "out")
        self.assertEqual(os.listdir(folder), [])

    def test_unreadable(self):
        with self.assertRaisesRegex(tsdl.Error, "absent") as caught:
            tsdl.read(self.folder() / "absent", "e")
        self.assertEqual(pickle.loads(pickle.dumps(caught.exception)).check, "read-failed")
        with self.assertRaisesRegex(tsdl.Error, r"(?s)metadata:\d+:\d+: error: .*u7.*u9"):
            tsdl.names(self.trace(metadata([("e", "u7 a; u9 b;")])))


class Distribution(Case):
    def python(self, *arguments, status=0, **options):
        done = run(sys.executable, *arguments, **options)
        self.assertEqual(done.returncode, status, done.stderr.decode())
        return done

    def test_missing_library(self):
        done = self.python("-c", "import tsdl; tsdl.names('.')", status=1,
                           env={"TSDL_LIBRARY": str(self.folder() / "absent.so")})
        self.assertRegex(done.stderr.decode(), "LibraryError: .*TSDL_LIBRARY.*\n.*absent.so")

    def test_pip_takes_the_built_library_along(self):
        source, target = self.folder() / "source", self.folder()
        shutil.copytree(PACKAGE, source, copy_function=shutil.copyfile,
                        ignore=shutil.ignore_patterns("build", "*.egg-info"))
        for folder, _, _ in os.walk(source):
            os.chmod(folder, 0o700)
        self.python("-m", "pip", "install", "--no-build-isolation", "--no-index", "--no-cache-dir",
                    "--disable-pip-version-check", "--target", target, source)
        done = self.python("-c", "import sys, tsdl; print(len(tsdl.names(sys.argv[1])), "
                           "tsdl._library.library()._name)", LTTNG,
                           env={"TSDL_LIBRARY": "", "PYTHONPATH": str(target)})
        self.assertEqual(done.stdout.decode().split(), ["6", str(target / "tsdl/libtsdl.so.1")])
        self.assertTrue((target / "tsdl/py.typed").exists())

    @needs_dask
    def test_examples_in_the_docs(self):
        """The blocks of a page make one program, whose `# prints:` comments are its output."""
        pages = {page: blocks for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]
                 if (blocks := samples.python_examples(page))}
        self.assertIn(ROOT / "docs/python.md", pages)
        for page, blocks in pages.items():
            with self.subTest(page.name):
                folder, program = self.folder(), "\n".join(blocks)
                (folder / "testdata").symlink_to(TESTDATA)
                printed = self.python("-c", program, cwd=folder).stdout.decode()
                promised = [line.partition("# prints: ")[2] for line in program.splitlines()
                            if "# prints: " in line]
                if promised:
                    self.assertEqual(printed.splitlines(), promised)


if __name__ == "__main__":
    unittest.main()
