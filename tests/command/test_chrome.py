import json
import os
import random
import unittest
from decimal import Decimal

import event_logs
import table_samples as samples
from exports import ENGINE, load_timeline
from harness import TESTDATA, Case
from table_samples import event, metadata, pack

needs_engine = unittest.skipUnless(ENGINE, "TSDL_TRACE_ENGINE is not set")
PER_CPU = "packet.context := struct { u32 cpu_id; };"
THREAD = "event.context := struct { i32 vpid; i32 vtid; string procname; };"
KERNEL = [("sched_switch", "string prev_comm; i32 prev_tid; string next_comm; i32 next_tid;"),
          ("syscall_entry_read", "i32 fd;"), ("syscall_exit_read", "i64 ret;"),
          ("sched_wakeup", "string comm; i32 tid;"), ("sched_process_exit",
                                                      "string comm; i32 tid;"),
          ("sched_process_fork", "string child_comm; i32 child_tid; i32 child_pid;")]


def switch(time, previous, following):
    names = {0: "swapper", 7: "cat", 8: "ls"}
    return event(0, time, "zizi", names[previous], previous, names[following], following)


class Timeline:
    """Times are nanoseconds, and tracks go by their names."""

    def __init__(self, done):
        whole = json.loads(done.stdout, parse_float=Decimal)
        self.err = done.err
        self.origin = int(whole["otherData"]["time_origin_ns"])
        self.all = whole["traceEvents"]
        self.threads = {(each["pid"], each["tid"]): each["args"]["name"]
                        for each in self.all if each["name"] == "thread_name"}
        self.processes = {each["pid"]: each["args"]["name"]
                          for each in self.all if each["name"] == "process_name"}
        self.slices = sorted((*self.place(each), round(each["dur"] * 1000))
                             for each in self.of("X"))
        self.instants = [self.place(each) for each in self.of("I")]

    def of(self, phase):
        return [each for each in self.all if each["ph"] == phase]

    def place(self, each):
        return self.threads.get((each["pid"], each["tid"])), each["ts"] * 1000, each["name"]


class Chrome(Case):
    def timeline(self, *arguments, **options):
        return Timeline(self.tsdl("print", "-f", "chrome", *arguments, **options))

    def drawn(self, trace):
        file = self.folder() / "timeline.json"
        self.tsdl("print", "-f", "chrome", trace, "-o", file)
        tracks = load_timeline(file)
        self.assertEqual(sum(track["dropped"] for track in tracks), 0)
        return tracks

    def sequence(self, *names, start=1):
        """Events of these names, a nanosecond apart."""
        known = list(dict.fromkeys(names))
        return self.trace(metadata([(name, "") for name in known]), stream=b"".join(
            event(known.index(name), time) for time, name in enumerate(names, start)))

    def kernel(self, *cpus):
        return self.trace(metadata(KERNEL, PER_CPU), **{
            f"cpu{cpu}": pack("I", cpu) + b"".join(events) for cpu, events in enumerate(cpus)})

    def migrating(self):
        return self.kernel(
            [event(1, 5, "i", 3), switch(10, 7, 8), event(3, 20, "zi", "cat", 7), switch(25, 8, 0)],
            [switch(30, 0, 7), event(2, 40, "q", 99), switch(50, 7, 0)])

    def test_a_cpel_track_spans_event_sections(self):
        table = event_logs.Strings()
        file = self.folder() / "log.cpel"
        file.write_bytes(event_logs.cpel(
            table, event_logs.tracks(table, (1, "worker")),
            event_logs.events(table, (1, 1, 0, 0)), event_logs.events(table, (2, 1, 0, 0))))
        timeline = self.timeline(file)
        self.assertEqual((list(timeline.threads.values()), len(timeline.instants)), (["worker"], 2))

    def test_names_that_pair(self):
        for begin, end, name in (
                ("f_entry", "f_exit", "f"), ("sys_enter_open", "sys_exit_open", "sys_open"),
                ("a.run.begin", "a.run.end", "a.run"), ("p:start_call", "p:end_call", "p:call"),
                ("GCBegin", "GCEnd", "GC"), ("BEGIN_IO", "END_IO", "IO"), ("start", "end", "start"),
                ("syscall_entry_exit", "syscall_exit_exit", "syscall_exit")):
            with self.subTest(begin):
                self.assertEqual(self.timeline(self.sequence(begin, end)).slices,
                                 [("stream", 1, name, 1)])

    def test_names_that_do_not_pair(self):
        names = ("timer_start", "restart", "reend", "a_begin", "b_end", "x_entry", "x_end")
        timeline = self.timeline(self.sequence(*names))
        self.assertEqual(tuple(name for _, _, name in timeline.instants), names)

    def test_slice_option(self):
        trace = self.sequence("lock", "sys_read", "exit_syscall", "unlock")
        timeline = self.timeline(trace, "--slice", "lock=unlock", "--slice", "sys_*=exit_syscall")
        self.assertEqual(timeline.slices, [("stream", 1, "lock", 3), ("stream", 2, "sys_read", 1)])
        self.assertEqual(timeline.err, "")
        self.assertIn("warning: no selected event matches 'unlok'",
                      self.timeline(trace, "--slice", "lock=unlok").err)
        for wrong in ("lock", "=unlock", "lock="):
            self.tsdl("print", "-f", "chrome", trace, "--slice", wrong, status=2)

    def test_event_that_ends_and_begins(self):
        timeline = self.timeline(self.sequence("frame", "frame", "frame"), "--slice", "frame=frame")
        self.assertEqual([each[1::2] for each in timeline.slices], [(1, 1), (2, 1), (3, 0)])

    def test_beginning_whose_end_is_not_selected(self):
        timeline = self.timeline(self.sequence("a_begin", "a_end"), "--event", "a_begin")
        self.assertEqual(timeline.instants, [("stream", 1, "a_begin")])

    def test_missing_halves(self):
        timeline = self.timeline(
            self.sequence("b_end", "a_begin", "b_begin", "a_end", "a_begin", "tick"))
        self.assertEqual(timeline.instants, [("stream", 1, "b_end"), ("stream", 6, "tick")])
        self.assertEqual([each[1:] for each in timeline.slices],
                         [(2, "a", 2), (3, "b", 1), (5, "a", 1)])
        self.assertEqual([each["args"] for each in timeline.of("X")],
                         [{}, {"unfinished": True}, {"unfinished": True}])

    def test_overlap_is_asynchronous(self):
        trace = self.trace(metadata([("job_begin", "u8 id;"), ("job_end", "u8 id;")]),
                           stream=b"".join(
            event(kind, time, "B", job) for time, (kind, job) in
            enumerate([(0, 1), (0, 2), (1, 1), (1, 2)], 1)))
        timeline = self.timeline(trace)
        (begin,), (end,) = timeline.of("b"), timeline.of("e")
        self.assertEqual(timeline.slices, [("stream", 1, "job", 2)])
        self.assertEqual((begin["ts"] * 1000, end["ts"] * 1000, begin["id2"]), (2, 4, end["id2"]))

    def test_endless_beginnings(self):
        timeline = self.timeline(self.sequence("a_end", *["a_begin"] * 70000))
        self.assertEqual((len(timeline.slices), len(timeline.instants)), (70000 - 2**15, 2**15 + 1))

    def test_slices_named_by_a_field(self):
        phase = "enum : u8 { minor, major } phase;"
        trace = self.trace(
            metadata([("entry", phase), ("exit", phase), ("cyg:func_entry", "u32 addr;"),
                      ("cyg:func_exit", "u32 addr;")]),
            stream=event(0, 1, "B", 1) + event(2, 2, "I", 0xAB) + event(2, 3, "I", 0xCD)
            + event(3, 5, "I", 0xAB) + event(1, 9, "B", 1))
        self.assertEqual([each[1:] for each in self.timeline(trace).slices],
                         [(1, "major", 8), (2, "func 0xAB", 3), (3, "func 0xCD", 2)])

    def test_threads_from_contexts(self):
        trace = self.trace(
            metadata([("work_begin", "i32 tid;"), ("work_end", "u8 result;")], THREAD),
            stream=event(0, 1, "iizi", 5, 6, "worker", 99) + event(0, 2, "iizi", 5, 5, 'm"ain', 99)
            + event(1, 3, "iizB", 5, 6, "worker", 1) + event(1, 9, "iizB", 5, 5, 'm"ain', 0))
        timeline = self.timeline(trace)
        self.assertEqual(timeline.threads, {(5, 6): "worker", (5, 5): 'm"ain'})
        self.assertEqual(timeline.processes, {5: 'm"ain'})
        self.assertEqual(timeline.slices, [('m"ain', 2, "work", 7), ("worker", 1, "work", 2)])
        self.assertLessEqual({"tid": 99, "common.vtid": 6, "end.result": 1}.items(),
                             timeline.of("X")[0]["args"].items())

    def test_hosts_keep_their_threads_apart(self):
        traces = [self.trace(metadata([("tick", "")], THREAD,
                                      extra=f'env {{ hostname = "{host}"; }};'),
                             stream=event(0, 1, "iiz", 5, 5, host)) for host in ("one", "two",
                                                                                 "two")]
        timeline = self.timeline(*traces)
        self.assertEqual(sorted(timeline.processes.values()), ["one", "two"])

    def test_system_call_ends_on_another_cpu(self):
        timeline = self.timeline(self.migrating())
        self.assertEqual(timeline.slices, [("CPU 0", 10, "ls", 15), ("CPU 1", 30, "cat", 20),
                                           ("cat", 5, "syscall_read", 35)])
        self.assertIn(("ls", 20, "sched_wakeup"), timeline.instants)

    def test_life_of_a_thread(self):
        timeline = self.timeline(self.kernel([
            switch(1, 0, 7), event(5, 2, "zii", "cat", 8, 7), switch(3, 7, 8), event(1, 4, "i", 0),
            event(4, 5, "zi", "ls", 8), switch(6, 8, 0), event(3, 90, "zi", "cat", 7)]))
        self.assertIn(("ls", 4, "syscall_read", 2), timeline.slices)
        self.assertEqual(timeline.threads[7, 8], "ls")

    def test_perf(self):
        common = "i32 perf_tid; i32 perf_pid; u32 perf_cpu; "
        trace = self.trace(
            metadata([("sched:sched_switch",
                       common + "i32 prev_pid; string next_comm; i32 next_pid;"),
                      ("sched:sched_wakeup", common + "i32 pid;")]),
            stream=event(0, 1, "iiIizi", 0, 0, 3, 0, "ls", 8) + event(1, 5, "iiIi", 8, 7, 3, 99))
        timeline = self.timeline(trace)
        self.assertEqual(timeline.slices, [("CPU 3", 1, "ls", 4)])
        self.assertEqual([timeline.of("I")[1][key] for key in ("pid", "tid")], [7, 8])

    def test_zephyr(self):
        thread = "u32 thread_id; string name;"
        trace = self.trace(
            metadata([("thread_switched_in", thread), ("mutex_lock", "")]),
            stream=event(0, 1, "Iz", 0xF0000000, "main") + event(1, 2)
            + event(0, 4, "Iz", 0x20000000, "shell") + event(1, 6))
        timeline = self.timeline(trace)
        self.assertEqual(timeline.instants[1::2],
                         [("main", 2, "mutex_lock"), ("shell", 6, "mutex_lock")])
        self.assertEqual(timeline.slices, [("stream", 1, "main", 3), ("stream", 4, "shell", 2)])

    def test_without_threads(self):
        by_cpu = self.trace(metadata([("e", "")], PER_CPU), a=pack("I", 2) + event(0, 1),
                            b=pack("I", 2) + event(0, 2))
        self.assertEqual(list(self.timeline(by_cpu).threads.values()), ["CPU 2"])
        named = self.trace(metadata([("e", "")],
                                    "packet.context := struct { u32 cpu_id; string name; };"),
                           a=pack("Iz", 2, "rx") + event(0, 1), b=pack("Iz", 2, "tx") + event(0, 2))
        self.assertEqual(list(self.timeline(named).threads.values()), ["rx", "tx"])

    def test_times_keep_their_nanoseconds(self):
        start = 1700000000123456789
        timeline = self.timeline(self.sequence("a_begin", "a_end", start=start))
        self.assertEqual(timeline.origin, 1700000000 * 10**9)
        self.assertEqual(timeline.slices, [("stream", 123456789, "a", 1)])

    def test_untimed_events(self):
        stamped = self.trace(metadata([("e", "u16 timestamp;")], timed=False),
                             stream=pack("HHHH", 0, 65000, 0, 10))
        timeline = self.timeline(stamped)
        self.assertEqual([time for _, time, _ in timeline.instants], [65000, 65546])
        self.assertEqual(timeline.err.count("timestamp field"), 1)
        timeline = self.timeline(self.trace(metadata([("e", "u8 n;")], timed=False),
                                            stream=pack("HBHB", 0, 1, 0, 2)))
        self.assertEqual([time for _, time, _ in timeline.instants], [1000, 2000])
        self.assertIn("their order", timeline.err)

    def test_arguments_stay_exact(self):
        first, second = (each["args"] for each in self.timeline(samples.every_type(self)).of("I"))
        self.assertEqual((first["big"], first["wide"], first["real"], first["point"]["x"]),
                         (str(-2**63), str(-2**90), Decimal("0.1"), -3))
        self.assertEqual((second["text"], second["wide"]), ("a\ufffdb\ufffd", 5))

    def test_damage_keeps_the_file_whole(self):
        self.assertEqual(len(self.timeline(samples.cut(self), status=1).instants), 2)

    def test_no_events(self):
        self.assertEqual(self.timeline(self.trace(metadata([("e", "")]), stream=b"")).all, [])

    @unittest.skipUnless(os.path.exists("/dev/full"), "/dev/full is absent")
    def test_full_disk(self):
        done = self.tsdl("print", "-f", "chrome", TESTDATA / "lttng", "-o", "/dev/full", status=1)
        self.assertEqual(done.err.count("No space left"), 1)

    @needs_engine
    def test_devtools_draws_a_recorded_trace(self):
        events = self.events(TESTDATA / "lttng")
        begins = {each["payload"]["request"]: each["ts"]
                  for each in events if each["name"] == "demo:request_begin"}
        wanted = sorted((each["common"]["vtid"], each["ts"] - begins[each["payload"]["request"]])
                        for each in events if each["name"] == "demo:request_end")
        entries = [(track["tid"], entry) for track in self.drawn(TESTDATA / "lttng")
                   for entry in track["entries"]]
        self.assertEqual(sorted((tid, entry["duration"]) for tid, entry in entries
                                if entry["name"] == "demo:request"), wanted)
        self.assertEqual(len(entries), len(events) - len(wanted))

    @needs_engine
    def test_devtools_draws_the_scheduler(self):
        self.assertEqual(
            sorted((track["name"], entry["begin"], entry["name"], entry["duration"])
                   for track in self.drawn(self.migrating()) for entry in track["entries"]
                   if entry["duration"]),
            [("CPU 0", 10, "ls", 15), ("CPU 1", 30, "cat", 20), ("cat", 5, "syscall_read", 35)])

    @needs_engine
    def test_devtools_draws_slices_that_touch(self):
        times = sorted(random.Random(1).sample(range(10**10), 500))
        tracks = self.drawn(self.kernel([switch(time, 7 + n % 2, 8 - n % 2)
                                         for n, time in enumerate(times)]))
        (cpu,) = (track["entries"] for track in tracks if track["name"] == "CPU 0")
        self.assertEqual([(entry["begin"], entry["duration"], entry["depth"])
                          for entry in cpu[:-1]],
                         [(begin, end - begin, 0) for begin, end in zip(times, times[1:])])


if __name__ == "__main__":
    unittest.main()
