"""tsdl stats, and the running thread and slices beneath it and the timeline."""
import csv
import io
import json
import math
import random
import struct
import unittest
from collections import Counter, defaultdict
from decimal import Decimal

from harness import ROOT, TESTDATA, Case

REAL = ROOT.parent / "shared/corpus/real"
FIRST = "--limit", 30000
CLASSES = {
    "sched_switch": ("string prev_comm; i32 prev_tid; string next_comm; i32 next_tid;", "zizi"),
    "syscall_entry_read": ("i32 fd;", "i"), "syscall_exit_read": ("i64 ret;", "q"),
    "sched_process_fork": ("string child_comm; i32 child_tid; i32 child_pid;", "zii"),
    "lock": ("", ""), "unlock": ("", ""), "note": ("string text;", "z"),
    "big": ("u64 value;", "Q"), "low": ("i64 value;", "q"), "real": ("double value;", "d")}
METADATA = """/* CTF 1.8 */
trace { major = 1; minor = 8; byte_order = le; };
clock { name = c; absolute = true; };
typealias integer { size = 32; signed = true; } := i32;
typealias integer { size = 64; signed = true; } := i64;
typealias integer { size = 64; } := u64;
typealias integer { size = 64; map = clock.c.value; } := time;
typealias floating_point { exp_dig = 11; mant_dig = 53; align = 8; } := double;
stream {
    packet.context := struct { time timestamp_begin; time timestamp_end; u64 packet_size;
                               u64 packet_seq_num; u64 events_discarded; u64 cpu_id; };
    event.header := struct { integer { size = 8; } id; time timestamp; };
};
""" + "".join(f"event {{ name = {name}; id = {id}; fields := struct {{ {fields} }}; }};\n"
              for id, (name, (fields, _)) in enumerate(CLASSES.items()))
NAMES = {0: "swapper/0", 7: "cat", 8: "ls", 9: "vi"}


def event(time, name, *values):
    return time, struct.pack("<BQ", list(CLASSES).index(name), time) + b"".join(
        value.encode() + b"\0" if code == "z" else struct.pack("<" + code, value)
        for code, value in zip(CLASSES[name][1], values))


def switch(time, previous, following):
    return event(time, "sched_switch", NAMES[previous], previous, NAMES[following], following)


def enter(time, fd=3):
    return event(time, "syscall_entry_read", fd)


def leave(time, ret=0):
    return event(time, "syscall_exit_read", ret)


def packet(*events, cpu=0, number=0, discarded=0):
    body = b"".join(data for _, data in events)
    return struct.pack("<6Q", events[0][0], events[-1][0], 8 * (48 + len(body)), number,
                       discarded, cpu) + body


def percentile(values, percent):
    return sorted(values)[-(-len(values) * percent // 100) - 1]


class StatsCase(Case):
    def kernel(self, *streams):
        return self.trace(METADATA, **{f"cpu{i}": each for i, each in enumerate(streams)})

    def stats(self, *arguments):
        return json.loads(self.tsdl("stats", "-f", "json", *arguments).stdout)

    def rows(self, *arguments):
        return [tuple(row.values()) for row in self.stats(*arguments)]

    def slices(self, *arguments):
        return sorted((row["ts"], row["dur_ns"], row["tid"])
                      for row in self.stats("--slowest", 10**6, *arguments))

    def drawn(self, *arguments):
        events = json.loads(self.tsdl("print", "-f", "chrome", *arguments).stdout,
                            parse_float=Decimal)["traceEvents"]
        return [each for each in events if each["ph"] == "X" and each["cat"] != "sched"]

    def finished(self, *arguments):
        return sorted((each["ts"] * 1000, round(each["dur"] * 1000), each["tid"])
                      for each in self.drawn(*arguments) if "unfinished" not in each["args"])

    def two_readers(self):
        """7 blocks in a call and goes on on another CPU, while 8 makes one of its own."""
        return self.kernel(
            packet(event(1, "sched_process_fork", "cat", 7, 70), switch(10, 0, 7), enter(20, 3),
                   switch(30, 7, 8), enter(40, 4), switch(50, 8, 0), switch(60, 0, 8),
                   leave(140, -1), switch(150, 8, 0)),
            packet(switch(70, 0, 7), leave(80, 5), switch(100, 7, 0), cpu=1))

    def check_summary(self, row, values, unit=""):
        self.assertEqual([row[name] for name in ("count", f"total{unit}", f"min{unit}",
                                                 f"max{unit}")],
                         [len(values), sum(values), min(values), max(values)])
        for percent in 50, 99:
            exact = percentile(values, percent)
            self.assertLessEqual(abs(row[f"p{percent}{unit}"] - exact), abs(exact) / 128)


class Slices(StatsCase):
    def test_summary(self):
        self.assertEqual(self.stats("--slices", self.two_readers()), [
            {"name": "syscall_read", "count": 2, "total_ns": 160, "min_ns": 60, "p50_ns": 60,
             "p99_ns": 100, "max_ns": 100}])

    def test_slowest(self):
        self.assertEqual(self.stats("--slowest", 1, self.two_readers()), [
            {"ts": 40, "dur_ns": 100, "name": "syscall_read", "pid": None, "tid": 8, "comm": "ls"}])

    def test_a_selection_never_changes_a_slice(self):
        trace, both = self.two_readers(), [(20, 60, 7), (40, 100, 8)]
        for selection, expected in (([], both), (["--event", "syscall_*"], both),
                                    (["--begin", "35ns"], both[1:]), (["--end", "99ns"], both[:1])):
            self.assertEqual(self.slices(trace, *selection), expected)
            self.assertEqual(self.finished(trace, *selection), expected)
        self.assertEqual(self.slices(trace, "--event", "syscall_exit_*"), both)

    def test_the_past_tells_the_process(self):
        trace = self.two_readers()
        self.assertEqual([each["pid"] for each in self.drawn(trace, "--begin", "15ns")
                          if each["tid"] == 7], [70])
        self.assertEqual(self.rows(trace, "--begin", "75ns", "--event", "syscall_*", "--by",
                                   "$pid,$tid,$comm,$cpu"), [(70, 7, "cat", 1, 1),
                                                             (None, 8, "ls", 0, 1)])

    def test_fields_of_either_event(self):
        self.assertEqual(self.rows("--slices", "--by", "fd", "--of", "ret", self.two_readers()),
                         [(3, 1, *[5] * 5), (4, 1, *[-1] * 5)])

    def test_pairs_of_the_user(self):
        trace = self.kernel(packet(event(5, "lock"), event(9, "unlock")))
        self.assertEqual(self.rows("--slice", "lock=unlock", trace), [("lock", 1, *[4] * 5)])
        self.assertIn("no event matches 'x'", self.tsdl("stats", "--slice", "lock=x", trace).err)

    def test_the_limit_counts_events(self):
        self.assertEqual(self.slices(self.two_readers(), "--event", "syscall_*", "--limit", 3),
                         [(20, 60, 7)])


class Losses(StatsCase):
    def lossy(self, **loss):
        """On CPU 0, 8 enters and sleeps, then 7 enters. 9 stays on CPU 1."""
        return self.kernel(
            packet(switch(1, 0, 8), enter(2), switch(3, 8, 7), enter(10))
            + packet(event(100, "note", "x"), leave(110), switch(120, 7, 8), leave(130),
                     enter(140), leave(145), switch(150, 8, 0), **loss),
            packet(switch(4, 0, 9), enter(5), leave(200), switch(201, 9, 0), cpu=1))

    def test_nothing_is_guessed(self):
        self.assertEqual(len(self.slices(self.lossy(number=1))), 4)
        for loss in {"number": 2}, {"number": 1, "discarded": 3}:
            trace = self.lossy(**loss)
            self.assertEqual(self.slices(trace), [(5, 195, 9), (140, 5, 8)])
            self.assertEqual(self.finished(trace), self.slices(trace))
            self.assertIn("2 slices are left out", self.tsdl("stats", "--slices", trace).err)
            self.assertEqual(self.rows(trace, "--event", "note", "--by", "$tid"), [(None, 1)])
            self.assertEqual([row[::2] for row in self.rows("--cpu", trace)], [(9, 197), (8, 32)])

    def test_events_are_discarded_at_the_end_of_a_packet_too(self):
        trace = self.kernel(packet(switch(1, 0, 7), enter(2), discarded=1)
                            + packet(leave(50), number=1, discarded=1))
        self.assertEqual(self.slices(trace), [])
        self.assertEqual(self.rows(trace, "--event", "*exit*", "--by", "$tid"), [(None, 1)])

    def test_damage(self):
        trace = self.kernel(packet(switch(1, 0, 7), enter(2), (3, b"\xff" * 9))
                            + packet(leave(50), number=1))
        done = self.tsdl("stats", "--slices", "-f", "json", trace, status=1)
        self.assertEqual(json.loads(done.out), [])

    def test_earlier_losses_are_not_reported(self):
        self.assertEqual(self.tsdl("stats", "--slices", "--begin", "135ns",
                                   self.lossy(number=2)).err, "")


class Cpu(StatsCase):
    def test_threads(self):
        self.assertEqual(self.stats("--cpu", self.two_readers()), [
            {"tid": 8, "name": "ls", "total_ns": 110, "share": 110 / 170},
            {"tid": 7, "name": "cat", "total_ns": 50, "share": 50 / 170},
            {"tid": 0, "name": "swapper", "total_ns": 10, "share": 10 / 170}])

    def test_runs_are_cut_to_the_selected_time(self):
        self.assertEqual(
            self.rows("--cpu", "-t", "90ns,120ns", "--event", "syscall_*", self.two_readers()),
            [(8, "ls", 30, 0.75), (7, "cat", 10, 0.25)])

    def test_groups(self):
        self.assertEqual([row[:2] for row in self.rows("--cpu", "--by", "$cpu",
                                                       self.two_readers())], [(0, 140), (1, 30)])


class Numbers(StatsCase):
    def values(self, name, values):
        return self.kernel(packet(*(event(1, name, value) for value in values)))

    def test_percentiles_and_totals(self):
        draw = random.Random(1)
        for name, values in (("big", [draw.getrandbits(draw.randint(1, 64)) for _ in range(3000)]),
                             ("big", [2**64 - 1] * 3), ("low", [-2**63] * 3), ("low", [-5, 2]),
                             ("low", [draw.randint(-10**6, 10**5) for _ in range(3000)]),
                             ("real", [draw.randint(-10**9, 10**9) / 1024 for _ in range(999)])):
            trace = self.values(name, values)
            self.check_summary(*self.stats("--of", "value", trace), values)
            for row in self.stats("--of", "value", "--histogram", trace) if name != "real" else []:
                self.assertEqual(row["count"], sum(row["from"] <= v <= row["to"] for v in values))

    def test_odd_reals(self):
        trace = self.values("real", [math.nan, 5e-324, 0.0, math.inf])
        self.assertEqual(self.rows("--of", "value", trace),
                         [("real", 3, "Infinity", 0.0, 5e-324, "Infinity", "Infinity")])

    def test_classes_of_other_types_share_groups(self):
        trace = self.kernel(packet(event(1, "big", 5), event(2, "low", 5), event(3, "low", -1),
                                   event(4, "lock")))
        self.assertEqual(self.rows("--by", "payload.value", trace), [(5, 2), (-1, 1)])
        self.assertEqual(self.rows("--top", 1, trace), [("low", 2)])


class Output(StatsCase):
    def test_text(self):
        trace = self.kernel(packet(enter(0), leave(999), enter(1000), leave(1000 + 33_149_000)))
        self.assertEqual(self.tsdl("stats", "--slices", trace).out,
                         "name          count    total     min     p50      p99      max\n"
                         "syscall_read      2  33.1 ms  999 ns  999 ns  33.1 ms  33.1 ms\n")

    def test_histogram(self):
        trace = self.kernel(packet(*(event(1, "big", value) for value in (2, 3, 9))))
        self.assertEqual(self.tsdl("stats", "--of", "value", "--histogram", trace).out,
                         "name  from  to  count  share\n"
                         f"big      2   3      2  66.7%  {'#' * 40}\n"
                         "         4   7      0   0.0%\n"
                         f"         8  15      1  33.3%  {'#' * 20}\n")

    def test_a_wide_column_goes_last(self):
        long = "x" * 81
        trace = self.kernel(packet(event(1, "note", long), event(2, "note", long),
                                   event(3, "note", "y")))
        self.assertEqual(self.tsdl("stats", "--by", "text,$cpu", trace).out,
                         f"$cpu  count  text\n   0      2  {long}\n   0      1  y\n")

    def test_text_stays_text(self):
        trace = self.kernel(packet(event(1, "note", '=1,"\033')))
        self.assertEqual(self.rows("--by", "text", trace), [('=1,"\033', 1)])
        self.assertNotIn("\033", self.tsdl("stats", "--by", "text", trace).out)
        done = self.tsdl("stats", "--by", "text", "-f", "csv", trace)
        self.assertEqual(list(csv.reader(io.StringIO(done.out))),
                         [["text", "count"], ['\'=1,"\033', "1"]])

    def test_a_cut_offers_the_switches_that_slices_need(self):
        trace = self.two_readers()
        for selection in ["--event", "syscall_*"], ["--where", "fd > 0 || ret < 1000"]:
            done = self.tsdl("cut", trace, *selection, "-o", self.folder())
            self.assertRegex(done.err, "note: .*--keep 'sched_switch'")
            out = self.folder()
            done = self.tsdl("cut", trace, *selection, "--keep", "sched_switch", "-o", out)
            self.assertEqual(done.err, "")
            self.assertEqual(self.rows("--slices", out), self.rows("--slices", trace))
        for selection in ["--event", "sched_switch"], ["--exclude", "note"], ["--end", "50ns"]:
            self.assertEqual(self.tsdl("cut", trace, *selection, "-o", self.folder()).err, "")

    def test_empty_tables_say_why(self):
        trace = self.two_readers()
        for arguments, reason in ((["--cpu", TESTDATA / "lttng"], "no scheduler events"),
                                  (["--slices", "--end", "50ns", trace], "no slice both begins"),
                                  (["--event", "lock", trace], "no event is selected"),
                                  (["--by", "fd,ret", trace], "has all the fields")):
            done = self.tsdl("stats", "-f", "json", *arguments)
            self.assertEqual(done.out, "[]\n")
            self.assertIn(reason, done.err)

    def test_an_empty_selection_is_explained_once(self):
        for subject in [], ["--of", "size"], ["--slices"], ["--slowest", "1"]:
            for selection, reason in ((["--where", "size > 99999999"], "matches the filter"),
                                      (["--event", "absent"], "no event name matches"),
                                      (["--end", "50ns"], "outside the trace")):
                done = self.tsdl("stats", *subject, *selection, TESTDATA / "lttng")
                self.assertEqual(done.err.count("[empty-selection]"), 1, done.err)
                self.assertIn(reason, done.err)

    def test_a_filter_that_only_other_events_pass(self):
        done = self.tsdl("stats", "--slices", "--where", "size > 10", TESTDATA / "lttng")
        self.assertIn("no event that is measured matches the filter", done.err)

    def test_a_needless_exclusion_does_not_explain_an_empty_table(self):
        done = self.tsdl("stats", "--slices", "--exclude", "absent", "--event", "demo:alloc",
                         TESTDATA / "lttng")
        self.assertIn("no slice both begins", done.err)

    def test_mistakes(self):
        trace = self.two_readers()
        for arguments, message in ((["--by", "prev_tdi"], "did you mean '.*prev_tid'"),
                                   (["--by", "$tdi"], r"did you mean '\$tid'"),
                                   (["--by", ""], "quotes"), (["--of", "text"], "no number"),
                                   (["--by", "payload"], "neither|no event has"),
                                   (["--by", "fd,fd"], "twice"), (["--top", "0"], "whole number"),
                                   (["--histogram"], "needs"), (["--cpu", "--slices"], "excludes"),
                                   (["-f", "xml"], "text, csv or json")):
            self.assertRegex(self.tsdl("stats", *arguments, trace, status=2).err, message)


class AgainstJsonLines(StatsCase):
    def events(self, trace):
        return super().events(*FIRST, trace)

    def check_slices(self, trace, events, thread_of, begins, ends, title_of=lambda event: None):
        """`begins` and `ends` give the kind of slice, or None. That names it if it has no title."""
        opened, durations = defaultdict(list), defaultdict(list)
        for each in events:
            thread = thread_of(each), each["payload"].get("id")
            if name := begins(each["name"]):
                opened[thread, name].append(each["ts"])
            elif (name := ends(each["name"])) and opened[thread, name]:
                durations[title_of(each) or name].append(each["ts"] - opened[thread, name].pop())
        rows = {row["name"]: row for row in self.stats("--slices", *FIRST, trace)}
        self.assertTrue(durations)
        for name, values in durations.items():
            self.check_summary(rows[name], values, "_ns")
        self.assertEqual(dict(self.rows(*FIRST, trace)),
                         Counter(each["name"] for each in events))

    def check_user_space(self, trace, stem, begin, end):
        def callback_of(event):
            return event["common"]["vpid"], event["payload"].get("callback")

        events = self.events(trace)
        symbols = {callback_of(each): each["payload"]["symbol"] for each in events
                   if each["name"] == "ros2:rclcpp_callback_register"}
        self.check_slices(trace, events, lambda each: each["common"]["vtid"],
                          {f"{stem}_{begin}": stem}.get, {f"{stem}_{end}": stem}.get,
                          lambda each: symbols and symbols[callback_of(each)])

    def check_cpu(self, trace, events, id):
        totals, last = Counter(), {}
        for each in events:
            if each["name"].endswith("sched_switch"):
                fields = each["payload"]
                cpu = each["packet"].get("cpu_id", fields.get("perf_cpu"))
                if cpu in last and last[cpu][0] == fields[f"prev_{id}"]:
                    totals[last[cpu][0]] += each["ts"] - last[cpu][1]
                last[cpu] = fields[f"next_{id}"], each["ts"]
        rows = self.stats("--cpu", *FIRST, trace)
        self.assertEqual({row["tid"]: row["total_ns"] for row in rows}, dict(totals))

    def test_lttng(self):
        self.check_user_space(TESTDATA / "lttng", "demo:request", "begin", "end")

    @unittest.skipUnless(REAL.exists(), "the corpus is absent")
    def test_ros2(self):
        self.check_user_space(REAL / "ros2", "ros2:callback", "start", "end")

    @unittest.skipUnless(REAL.exists(), "the corpus is absent")
    def test_perf(self):
        self.check_cpu(REAL / "perf-taskset2", self.events(REAL / "perf-taskset2"), "pid")

    @unittest.skipUnless(REAL.exists(), "the corpus is absent")
    def test_kernel(self):
        trace = REAL / "many-threads"
        events = self.events(trace)
        running = {each["packet"]["cpu_id"]: each["payload"]["prev_tid"]
                   for each in reversed(events) if each["name"] == "sched_switch"}

        def thread_of(each):
            cpu = each["packet"]["cpu_id"]
            if each["name"] == "sched_switch":
                running[cpu] = each["payload"]["next_tid"]
            return running[cpu]

        def call(word):
            return lambda name: name.startswith(f"syscall_{word}_") and name.replace(f"_{word}_",
                                                                                     "_", 1)

        self.check_slices(trace, events, thread_of, call("entry"), call("exit"))
        self.check_cpu(trace, events, "tid")


if __name__ == "__main__":
    unittest.main()
