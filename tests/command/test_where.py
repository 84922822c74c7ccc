"""--where, --exclude, --columns and --trace-offset. tests/reference/test_filters.py tries logic."""
import csv
import io
import json
import shutil
import unittest

from ctf2_builders import event, of, structure, text, uint
from harness import TESTDATA, Case

LTTNG, BARECTF = TESTDATA / "lttng", TESTDATA / "barectf"


class Where(Case):
    def count(self, expression, *arguments, **options):
        return int(self.tsdl("count", f"--where={expression}", *arguments, **options).out)

    def test_names_without_a_field(self):
        everything = self.events(LTTNG)
        middle = everything[100]["ts"]
        for expression, holds in (
                ("$tid == 25958", lambda each: each["common"]["vtid"] == 25958),
                ('$comm == "*-0" && $pid', lambda each: each["common"]["procname"] == "worker-0"),
                ("$cpu == 1", lambda each: each["packet"]["cpu_id"] == 1),
                ("$ctx.cpu_id == 1", lambda each: each["packet"]["cpu_id"] == 1),
                (f"$ts < {middle}", lambda each: each["ts"] < middle),
                ("$name != 'demo:req*'", lambda each: "request" not in each["name"])):
            with self.subTest(expression):
                wanted = list(filter(holds, everything))
                self.assertTrue(0 < len(wanted) < len(everything))
                self.assertEqual(self.events("--where", expression, LTTNG), wanted)
                self.assertEqual(self.count(expression, "-j2", LTTNG), len(wanted))
        self.assertEqual(self.count("$ts == 0", "--time-origin=first", LTTNG), 1)

    def test_every_command_and_other_options(self):
        failed = [each for each in self.events("--event=request_end", LTTNG)
                  if each["payload"]["status"]["value"] != 200]
        where = "--where=status != 200"
        self.assertEqual(self.events(where, "--limit=3", LTTNG), failed[:3])
        self.assertEqual(self.events(where, f"--begin={failed[2]['ts']}ns", LTTNG), failed[2:])
        self.assertEqual(json.loads(self.tsdl("info", "-fjson", where, LTTNG).out)["events"],
                         len(failed))
        self.assertEqual(json.loads(self.tsdl("stats", "-fjson", where, LTTNG).out)[0]["count"],
                         len(failed))
        self.tsdl("cut", where, LTTNG, "-o", cut := self.folder() / "cut")
        self.assertEqual(self.events(cut), failed)

    def test_a_pipe(self):
        arguments = "--where=line == 7 || state == 'IDLE'", "--time-origin=first"
        piped = self.events(*arguments, "--metadata", BARECTF / "metadata", "-",
                            stdin=(BARECTF / "stream").read_bytes())
        self.assertEqual([each["ts"] for each in piped],
                         [each["ts"] for each in self.events(*arguments, BARECTF)])
        self.assertEqual({each["name"] for each in piped}, {"irq_entry", "irq_exit", "motor"})

    def test_spellings(self):
        fields = {"rx-bytes": uint(), "a.b": uint(), "a": structure(b=uint()), "context": uint(),
                  "s": of("null-terminated-string")}
        trace = self.trace(event(**fields), stream=b"\1\2\3\x10a*\n\0" b"\0\0\0\0ab\n\0")
        for expression in (r"rx\-bytes", r"a\.b == 2", "a . b == 3", "a->b", "context == 020",
                           "context == 0b10000UL", "context == 0x1p4", r's == "a\*\n"',
                           r"s == 'a\x2a*'", "a.b /* why */ > .5 // so", "(a.b > 0) == true"):
            with self.subTest(expression):
                self.assertEqual(self.count(expression, trace), 1)

    def test_an_application_context(self):
        for name in "_app_shop_user", "$app.shop:user":
            trace = self.trace(text(
                of("data-stream-class",
                   event_record_common_context_field_class=structure(**{name: uint()})),
                of("event-record-class", name="e")), stream=b"\1\2\2")
            self.assertEqual(self.count("$app.shop:user == 2", trace), 2)

    def test_mistakes(self):
        for expression, column, message, fix in (
                ("sise > 1", 1, "no event has a field 'sise'", "size"),
                ("1 < common.size", 5, "did you mean", "payload.size"),
                ("$tdi == 1", 1, "there is no '$tdi'", "$tid"),
                ("$what", 1, "there are $name, $ts", None),
                ("size = 1", 6, "equality", "=="),
                ("size and port", 6, "'and' is written", "&&"),
                ("not size", 1, "'not' is written", "!"),
                ("size + 1 > 2", 6, "no arithmetic", None),
                ("(size > 1", 10, "expected an operator or ')'", None),
                (" == 7", 2, "single quotes", None),
                ("", 1, "at the end of the filter", None),
                ('path == "a', 9, "no closing quote", None),
                ("path == “a”", 9, "straight quotes", None),
                (r'path == "\d"', 10, "unknown escape", None),
                ("size == 09", 9, "invalid digit", None),
                ("procname == worker", 13, "needs quotes", '"worker"'),
                ('status == "NOT_FOUN"', 11, "has no label", '"NOT_FOUND"'),
                ('size == "1"', 1, "a string with a number", None),
                ('path < "b"', 1, "only be compared", None),
                ("size & 1.5", 1, "need integers", None),
                ("size || path", 9, "no condition", None),
                ("peer == 1", 1, "choose an element", "peer[0]")):
            with self.subTest(expression):
                done = self.tsdl("print", f"--where={expression}", LTTNG, status=2)
                first, *rest = done.err.splitlines()
                self.assertTrue(first.startswith(f"filter:1:{column}: error: "), first)
                self.assertIn(message, first)
                self.assertIn("^", rest[1])
                if fix:
                    self.assertEqual(rest[2].split()[-1], fix)

    def test_empty_results_are_explained(self):
        for expression, trace, message in (
                ("size == 1", LTTNG, "no event matches the filter ["),
                ("size && port", LTTNG, "none of the selected kinds"),
                ('$name == "alloc"', LTTNG, 'did you mean "demo:alloc"'),
                ("$tid == 1", BARECTF, "scheduler's events")):
            done = self.tsdl("count", "--strict", f"--where={expression}", trace)
            self.assertEqual(done.out, "0\n")
            self.assertIn(message, done.err)
        self.assertEqual(self.tsdl("count", "-j2", "--where=size", LTTNG).err, "")

    def test_limits(self):
        self.assertEqual(self.count("||".join(f"request=={n}" for n in range(4000)), LTTNG), 200)
        self.assertEqual(self.count("!" * 256 + "1", LTTNG), 280)
        self.assertEqual(self.count(f"size < {2**4096 - 1}", LTTNG), 34)
        for expression, message in (("!" * 257 + "1", "nested"), ("(" * 20000, "nested"),
                                    ("|".join("1" * 999), "nested"), (str(2**4096), "4096 bits"),
                                    ("1" + " " * 65536, "longer than")):
            self.assertIn(message, self.tsdl("count", "--where", expression, LTTNG, status=2).err)


class Names(Case):
    def names(self, *arguments):
        return {each["name"] for each in self.events(*arguments, LTTNG)}

    def test_exclusion_wins(self):
        self.assertEqual(self.names("--event=demo:req*", "--exclude=*_end"), {"demo:request_begin"})
        self.assertEqual(self.names("--exclude=demo:req*"),
                         self.names() - self.names("--event=demo:req*"))

    def test_short_names(self):
        self.assertEqual(self.names("--event=alloc"), {"demo:alloc"})
        self.assertIn("did you mean 'demo:alloc'", self.tsdl("count", "--event=aloc", LTTNG).err)

    def test_a_full_name_hides_short_ones(self):
        trace = self.trace(text(
            of("data-stream-class",
               event_record_header_field_class=structure(id=uint(8, "event-record-class-id"))),
            of("event-record-class", id=0, name="e"), of("event-record-class", id=1, name="p:e")),
            stream=b"\0\1\1")
        self.assertEqual(self.tsdl("count", "--event=e", trace).out, "1\n")


class Columns(Case):
    def table(self, *arguments):
        return list(csv.reader(io.StringIO(self.tsdl("print", "-fcsv", *arguments).out)))

    def test_chosen_columns_are_those_of_the_whole_table(self):
        header, *rows = self.table(LTTNG)
        chosen, *cells = self.table("--columns=status,stream,$tid,ts", "--columns=*.p?th,name",
                                    "--columns=trace,$comm,ts", LTTNG)
        self.assertEqual(chosen, ["payload.status.value", "payload.status.labels", "stream", "$tid",
                                  "ts", "payload.path", "name", "trace", "$comm"])
        same = {"$tid": "common.vtid", "$comm": "common.procname"}
        places = [header.index(same.get(name, name)) for name in chosen]
        self.assertEqual(cells, [[row[place] for place in places] for row in rows])

    def test_a_single_column_keeps_its_empty_rows(self):
        rows = self.table("--columns=size", LTTNG)
        self.assertEqual((len(rows), set(map(len, rows))), (281, {1}))

    def test_a_file_for_each_name(self):
        self.tsdl("print", "-fcsv", "--columns=size,port", LTTNG, "-o", folder := self.folder())
        self.assertEqual({path.name: path.read_text().split()[0] for path in folder.iterdir()},
                         {"demo_alloc.csv": "payload.size", "demo_packet.csv": "payload.port"})

    def test_mistakes(self):
        for arguments, message in ((["-fcsv", "--columns=ts,sise"], "did you mean 'size'"),
                                   (["-fcsv", "--columns="], "at least one column"),
                                   (["--columns=ts"], "needs -f csv")):
            done = self.tsdl("print", *arguments, LTTNG, status=2)
            self.assertIn(message, done.err)
            self.assertEqual(done.out, "")


class Offsets(Case):
    def setUp(self):
        self.hosts = self.folder()
        shutil.copytree(LTTNG, self.hosts / "a=1" / "ust")
        shutil.copytree(BARECTF, self.hosts / "a")

    def times(self, *arguments):
        return [(each["ts"], each["name"]) for each in self.events(*arguments)]

    def test_one_trace_is_shifted_and_merged(self):
        lttng, barectf = self.times(LTTNG), self.times(BARECTF)
        shift = barectf[5][0] - lttng[0][0] + 1
        wanted = sorted([(ts + shift + 5000, name) for ts, name in lttng]
                        + [(ts + 5000, name) for ts, name in barectf], key=lambda each: each[0])
        for path in self.hosts / "a=1", f"{self.hosts}/a/../a=1/ust/", "a=1/ust":
            arguments = f"--trace-offset={path}={shift}", "--clock-offset-ns=5000", self.hosts
            self.assertEqual(self.times(*arguments), wanted)
        self.assertEqual(self.times(f"--begin={wanted[50][0]}ns", *arguments), wanted[50:])
        self.tsdl("cut", *arguments, "-o", cut := self.folder() / "cut")
        self.assertEqual(self.times(cut), wanted)

    def test_a_folder_is_no_prefix_of_a_name(self):
        offset = f"--trace-offset={self.hosts}/a=9"
        self.assertEqual(self.times(offset, "--event=demo:*", self.hosts), self.times(LTTNG))

    def test_shifted_twins_are_two_traces(self):
        twin = self.hosts / "a=1"
        self.assertEqual(len(self.times(f"--trace-offset={twin}=1", twin, LTTNG)), 560)

    def test_mistakes(self):
        for value, message in (("nowhere=1", "no trace"), ("a", "PATH=NS"), ("a=1.5", "PATH=NS"),
                               (f"a={2**63 - 1}", "64 signed bits")):
            done = self.tsdl("count", "--clock-offset=1", f"--trace-offset={value}", self.hosts,
                             status=2)
            self.assertIn(message, done.err)


if __name__ == "__main__":
    unittest.main()
