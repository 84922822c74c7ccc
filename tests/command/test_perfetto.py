"""Both forms of the timeline, as Perfetto's own engine reads them; and their options."""
import gzip
import json
import random
import unittest

import perfetto
import table_samples as samples
from harness import TESTDATA, TSDL, Case
from table_samples import event, metadata, pack

needs_engine = unittest.skipUnless(perfetto.ENGINE, "TSDL_PERFETTO is not set")
THREAD = "event.context := struct { i32 vpid; i32 vtid; };"
PACKETS = """packet.context := struct { time timestamp_begin; time timestamp_end;
    u32 packet_size; u32 content_size; u32 packet_seq_num; u32 events_discarded; u32 cpu_id; };"""
LINUX = 'env { domain = "kernel"; hostname = "h"; kernel_release = "5.10.0"; };'
KERNEL = [("sched_switch", """string prev_comm; i32 prev_tid; i32 prev_prio; i64 prev_state;
              string next_comm; i32 next_tid; i32 next_prio;"""),
          ("sched_wakeup", "string comm; i32 tid; i32 prio; i32 target_cpu;"),
          ("syscall_entry_read", "i32 fd;"), ("syscall_exit_read", "i64 ret;"),
          ("irq_handler_entry", "i32 irq; string name;"), ("irq_handler_exit", "i32 irq; i32 ret;"),
          ("power_cpu_frequency", "u32 state; u32 cpu_id;"),
          ("power_cpu_idle", "u32 state; u32 cpu_id;"),
          ("lttng_statedump_process_state", "i32 tid; i32 pid; i32 ppid; string name;")]
RUNS = "select ts, dur, tid from sched join thread using (utid) where dur > 0 order by ts"
SPANS = "select ts, dur, name from slice order by ts, dur desc, name"


def switch(time, previous, following, state=1):
    names = {0: "swapper/0", 7: "cat", 8: "ls"}
    return event(0, time, "ziiqzii", names[previous], previous, 20, state,
                 names[following], following, 20)


def packet(begin, end, number, *events, discarded=0):
    bits = 8 * (36 + sum(map(len, events)))
    return pack("QQIIIII", begin, end, bits, bits, number, discarded, 0) + b"".join(events)


class Timelines(Case):
    def export(self, *arguments, form="perfetto"):
        file = self.folder() / "timeline"
        self.tsdl("print", "-f", form, "-o", file, *arguments)
        return file

    def json(self, *arguments, phase):
        events = json.loads(self.tsdl("print", "-f", "chrome", *arguments).out)["traceEvents"]
        return [each for each in events if each["ph"] == phase]

    def named(self, *events):
        """Events without fields, each as its time and its name."""
        known = list(dict.fromkeys(name for _, name in events))
        return self.trace(metadata([(name, "") for name in known]),
                          stream=b"".join(event(known.index(name), time) for time, name in events))

    def kernel(self, *packets):
        return self.trace(metadata(KERNEL, PACKETS, extra=LINUX), cpu0=b"".join(packets))

    def lossy(self):
        return self.kernel(
            packet(10, 30, 0, switch(10, 0, 7), switch(20, 7, 8), event(4, 25, "iz", 3, "disk")),
            packet(50, 90, 3, switch(60, 7, 8), switch(70, 8, 0)))

    def requests(self):
        return self.trace(
            metadata([("get_begin", "string url; f64 load;"), ("get_end", "i64 left;")]),
            stream=event(0, 1, "zd", "/a", 0.5) + event(1, 4, "q", -3)
            + event(0, 5, "zd", "", float("nan")) + event(1, 9, "q", 7))

    def stepping_back(self):
        late = 10**18
        return self.named((late, "a_begin"), (late + 5, "a_end"),
                          (late - 10**10, "b_begin"), (late - 10**10 + 7, "b_end"))


class Options(Timelines):
    def test_a_loss_is_marked(self):
        [mark] = [each for each in self.json(self.lossy(), phase="I") if each["cat"] == "loss"]
        self.assertEqual((mark["name"], mark["ts"], mark["args"]),
                         ("lost packets", 0.03, {"stream": "cpu0", "count": 2, "within_ns": 20}))
        self.assertNotIn("loss", [each["cat"] for each in
                                  self.json(self.lossy(), "--begin", "55ns", phase="I")])

    def test_callbacks_are_named_within_their_process(self):
        trace = self.trace(
            metadata([("ros2:rclcpp_callback_register", "u64 callback; string symbol;"),
                      ("ros2:callback_start", "u64 callback;"),
                      ("ros2:callback_end", "u64 callback;")], THREAD),
            stream=event(0, 1, "iiQz", 1, 1, 64, "talk()") + event(0, 2, "iiQz", 2, 2, 64, "hear()")
            + b"".join(event(1 + i, 10 * pid + i, "iiQ", pid, pid, 64)
                       for pid in (1, 2, 3) for i in (0, 1)))
        names = ["talk()", "hear()", "ros2:callback"]
        for selection in (), ("--begin", "5ns"), ("--event", "ros2:callback_*"):
            self.assertEqual([each["name"] for each in self.json(trace, *selection, phase="X")],
                             names)
        self.assertCountEqual([row["name"] for row in perfetto.statistics(TSDL, trace, "--slices")],
                              names)

    def test_the_provider_may_be_left_out(self):
        def drawn(provider):
            done = self.tsdl("print", "-f", "chrome", TESTDATA / "lttng",
                             "--slice", f"{provider}alloc={provider}request_end",
                             "--slice-name", f"{provider}request_begin=path",
                             "--counter", f"{provider}request_end=bytes")
            self.assertEqual(done.err, "")
            return done.out
        self.assertEqual(drawn(""), drawn("demo:"))

    def test_slice_name(self):
        slices = self.json(self.requests(), "--slice-name", "get_b*=url", phase="X")
        self.assertEqual([each["name"] for each in slices], ["/a", "get"])

    def test_counter(self):
        samples = self.json(self.requests(), "--counter", "get_begin=load", "--counter", "*=left",
                            phase="C")
        self.assertEqual([(each["name"], each["args"]["value"]) for each in samples],
                         [("get_begin load", 0.5), ("get_end left", -3), ("get_end left", 7)])

    def test_mistakes(self):
        trace, file = self.requests(), self.folder() / "out"
        for option, value, message in (("--counter", "get_begin=url", "is no number"),
                                       ("--counter", "get_begin=laod", "load"),
                                       ("--slice-name", "get_end=url", "url"),
                                       ("--slice-name", "url", "takes EVENT=PATH")):
            done = self.tsdl("print", "-f", "perfetto", trace, option, value, "-o", file, status=2)
            self.assertIn(message, done.err)
            self.assertFalse(file.exists())
        self.assertIn("no selected event matches 'put'",
                      self.tsdl("print", "-f", "perfetto", trace, "--counter", "put=load").err)
        self.tsdl("print", trace, "--counter", "get_begin=load", status=2)

    def test_zephyr_interrupt_that_ends_in_the_scheduler(self):
        trace = self.named((1, "isr_enter"), (3, "isr_exit_to_scheduler"), (4, "isr_enter"),
                           (9, "isr_exit"))
        self.assertEqual([(each["name"], each["dur"]) for each in self.json(trace, phase="X")],
                         [("isr", 0.002), ("isr", 0.005)])

    def test_json_has_no_negative_time(self):
        [moved] = self.json(self.stepping_back(), phase="b")
        self.assertEqual((moved["ts"], moved["args"]), (0, {"true_time_ns": str(10**18 - 10**10)}))

    def test_every_format_is_compressed(self):
        file = self.folder() / "out.gz"
        for command in (*(("print", "-f", form) for form in
                          ("text", "jsonl", "csv", "chrome", "perfetto")), ("stats",)):
            plain = self.tsdl(*command, TESTDATA / "lttng").stdout
            done = self.tsdl(*command, TESTDATA / "lttng", "-o", file, status=None)
            if "without zlib" in done.err:
                self.skipTest("built without zlib")
            self.assertEqual(gzip.decompress(file.read_bytes()), plain)

    def test_full_disk(self):
        link = self.folder() / "full.gz"
        link.symlink_to("/dev/full")
        for file in "/dev/full", link:
            self.assertIn("[write-failed]", self.tsdl(
                "print", "-f", "perfetto", TESTDATA / "lttng", "-o", file, status=1).err)


@needs_engine
class Engine(Timelines):
    def test_a_recording_equals_its_statistics(self):
        trace = TESTDATA / "lttng"
        self.assertTrue(perfetto.compare_with_statistics(TSDL, trace, self.export(trace))[0])

    def test_kernel_and_program(self):
        both = self.folder()
        self.kernel(packet(
            1, 99, 0, switch(10, 0, 7), event(2, 12, "i", 3), event(8, 13, "iiiz", 7, 5, 1, "cat"),
            switch(20, 7, 8, state=2), event(4, 22, "iz", 3, "disk"),
            event(1, 23, "ziii", "cat", 7, 20, 0), event(5, 24, "ii", 3, 1),
            switch(30, 8, 7, state=0x100), event(3, 35, "q", 99), event(6, 36, "II", 800000, 0),
            switch(40, 7, 0), event(7, 41, "II", 2, 0))).rename(both / "kernel")
        self.trace(metadata([("p:work_begin", ""), ("p:work_end", "")], THREAD,
                            extra='env { domain = "ust"; hostname = "h"; };'),
                   stream=event(0, 11, "ii", 5, 7) + event(1, 38, "ii", 5, 7)).rename(both / "ust")
        runs, priorities, states, slices, interrupts, counters = perfetto.query(
            self.export(both), RUNS, "select distinct priority from sched",
            """select tid, ts, state from thread_state join thread using (utid)
               where tid = 7 or (tid = 8 and ts = 30) order by tid, ts""",
            """select s.name, depth, dur, tid, pid, extract_arg(s.arg_set_id, 'debug.end.ret')
               from slice s join thread_track t on t.id = track_id join thread using (utid)
               join process using (upid) where dur > 0 and tid = 7 order by ts""",
            "select ts, dur, name from slice where category = 'irq'",
            """select name, value from counter join cpu_counter_track t on t.id = track_id
               order by ts""")
        self.assertEqual(runs, [(10, 10, 7), (20, 10, 8), (30, 10, 7)])
        self.assertEqual(priorities, [(120,)])
        self.assertEqual(states, [(7, 10, "Running"), (7, 20, "D"), (7, 23, "R"),
                                  (7, 30, "Running"), (7, 40, "S"), (8, 30, "R+")])
        self.assertEqual(slices, [("p:work", 0, 27, 7, 5, None), ("syscall_read", 1, 23, 7, 5, 99)])
        self.assertEqual(interrupts, [(22, 2, "IRQ (disk)")])
        self.assertEqual(counters, [("cpufreq", 800000), ("cpuidle", 2)])

    def test_nothing_runs_through_a_loss(self):
        runs, marks = perfetto.query(self.export(self.lossy()), RUNS,
                                     "select ts, name from slice where category = 'loss'")
        self.assertEqual(runs, [(10, 10, 7), (20, 40, 2000000000), (60, 10, 8)])
        self.assertEqual(marks, [(30, "lost packets")])
        perfetto.compare_with_statistics(TSDL, self.lossy(), self.export(self.lossy()))

    def test_filtered_switches(self):
        trace = self.kernel(packet(1, 99, 0, *(
            switch(10 * i, *pair) for i, pair in
            enumerate(((0, 8), (8, 7), (7, 0), (0, 8), (8, 7), (7, 0)), 1))))
        [runs] = perfetto.query(self.export(trace, "--where", "prev_tid == 7"), RUNS)
        self.assertEqual([run for run in runs if run[2]], [(20, 10, 7), (50, 10, 7)])

    def test_arguments(self):
        numbers = self.trace(metadata([("e", "u64 large; string text;")]),
                             stream=event(0, 1, "Qz", 2**64 - 1, b"\xff" + b"x" * 5000))
        [rows] = perfetto.query(
            self.export(samples.every_type(self), numbers),
            """select key, coalesce(int_value, string_value, real_value) from args
               where arg_set_id in (select arg_set_id from slice)""")
        wanted = {"small": 255, "big": -2**63, "single": 1.5, "real": 0.1, "text": "café",
                  "level.value": 5, "level.labels": "LOW|ODD", "point.inner.y": 700, "bytes[1]": 2,
                  "pairs[1].key": 'b"', "pairs[0].on.labels": "YES", "choice.number": -7,
                  "large": str(2**64 - 1)}
        self.assertLessEqual({("debug." + key, value) for key, value in wanted.items()}, set(rows))
        self.assertIn(("debug.text", "\ufffd" + "x" * 5000), rows)

    def test_counters(self):
        [rows] = perfetto.query(
            self.export(self.requests(), "--counter", "*=load", "--counter", "*=left"),
            "select ts, name, value from counter join counter_track t on t.id = track_id")
        self.assertCountEqual(rows, [(1, "get_begin load", 0.5), (4, "get_end left", -3),
                                     (9, "get_end left", 7)])

    def test_deep_slices_and_steps_back_in_both_forms(self):
        """Perfetto may take a nanosecond off a time in JSON, unless it is a whole microsecond."""
        deep = self.named(*((10**18 + 1000 * i, name) for i, name in
                            enumerate(["f_entry"] * 1100 + ["f_exit"] * 1100)))
        for form in "perfetto", "chrome":
            [spans] = perfetto.query(self.export(deep, self.stepping_back(), form=form), SPANS)
            self.assertCountEqual([(name, duration) for _, duration, name in spans],
                                  [("a", 5), ("b", 7),
                                   *(("f", i) for i in range(1000, 2_200_000, 2000))])

    def test_random_slices_that_touch_overlap_and_step_back(self):
        chance, time, events = random.Random(5), 1000, []
        for _ in range(20000):
            time += chance.choice((0, 0, 0, 1, 2)) if chance.random() > 0.02 else -5
            events.append((time, chance.choice("abcd") + chance.choice(("_begin", "_end", "_end"))))
        trace = self.named(*events)
        self.assertEqual(perfetto.compare_with_statistics(TSDL, trace, self.export(trace))[0], 4)


if __name__ == "__main__":
    unittest.main()
