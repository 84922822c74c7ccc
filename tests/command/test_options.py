"""Selection, the text flags and threads."""
import random
import subprocess
import unittest

from harness import TESTDATA, TSDL, needs_babeltrace2, run
from packets import BARE, FULL, UNTIMED, Layout, ReadingCase

LTTNG = TESTDATA / "lttng"
# Event n is at 2023-11-14 22:13:20 UTC plus n seconds.
DATED = Layout(clock="freq = 1; offset_s = 1700000000; absolute = true;")
ZONES = "UTC", "EST5EDT,M3.2.0,M11.1.0", "<+0545>-5:45"


class Selection(ReadingCase):
    def setUp(self):
        self.path = self.trace(DATED.metadata, a=DATED.stream(range(1, 40, 2)),
                               b=DATED.stream(range(10, 31, 2), stream_instance_id=1))

    def test_time_forms(self):
        for begin, end in [("1700000012", "1700000015"), ("1700000011.5", "1700000015.999999999"),
                           ("1700000011000000001ns", "1700000015000000000ns"),
                           ("22:13:32", "22:13:35.5"), ("2023-11-14 22:13:32", "22:13:35"),
                           ("2023-11-14T22:13:31.1", "2023-11-14 22:13:35")]:
            self.expect(["--begin", begin, "--end", end, self.path], range(12, 16))
            self.expect(["--timerange", f"[{begin},{end}]", self.path], range(12, 16))
        self.expect(["-b", "2023-11-14", "-e", "1700000003", self.path], [1, 3])

    def test_local_time_unless_gmt(self):
        zone = {"TZ": ZONES[2]}
        self.expect(["-b", "03:58:57", self.path], [37, 39], env=zone)
        self.expect(["-b", "2023-11-15 03:58:57", self.path], [37, 39], env=zone)
        self.expect(["--clock-gmt", "-b", "22:13:57", self.path], [37, 39], env=zone)

    def test_times_are_those_that_are_printed(self):
        self.expect(["--time-origin", "first", "-t", "2,4", self.path], [3, 5])
        self.expect(["--time-origin", "first", "-b", "22:13:57", self.path], [37, 39])
        self.expect(["--clock-offset", "100", "-b", "1700000137", self.path], [37, 39])
        done = self.tsdl("print", "--time-origin", "first", "-t", "2,2", self.path,
                         env={"TZ": ZONES[1]})
        self.assertRegex(done.out, r"^\[00:00:02.000000000\] ")

    def test_events_limit_and_intersection(self):
        self.expect(["--event", "n?t*", self.path], range(10, 31, 2))
        self.expect(["--event", "note", "--event", "*k", "-e", "1700000010", self.path],
                    [1, 3, 5, 7, 9, 10])
        self.expect(["--event", "note", "--limit", "2", self.path], [10, 12])
        self.expect(["--limit", "0", self.path], [])
        self.expect(["--stream-intersection", self.path], range(10, 31))

    def test_count_and_info_select_as_print_does(self):
        for options, count in [(["--limit", "4"], 4), (["--event", "note"], 11),
                               (["--stream-intersection", "-b", "1700000029"], 2)]:
            self.assertEqual(self.tsdl("count", *options, self.path).out, f"{count}\n")
            self.assertEqual(self.info(*options, self.path)["events"], count)

    def test_an_empty_selection_warns(self):
        for options in ["-b", "1700000040"], ["-e", "5"], ["--event", "absent"]:
            self.expect([*options, self.path], [], "warning empty-selection")
            self.expect(["--strict", *options, self.path], [], "warning empty-selection")
        self.expect(["-b", "9", self.trace(BARE.metadata, s=BARE.body([1]))], [],
                    "warning empty-selection")

    def test_untimed_events_cannot_be_selected_by_time(self):
        trace = self.trace(UNTIMED.metadata, s=UNTIMED.body([1]))
        for options in ["-b", "0"], ["-e", "12:00"], ["--stream-intersection"]:
            self.expect([*options, trace], [], "error bad-argument")

    def test_windows_over_packets_with_equal_times(self):
        times = [n // 10 for n in range(100)]
        trace = self.trace(FULL.metadata, s=FULL.stream(times))
        for time in range(10):
            self.expect(["-t", f"{time}ns,{time}ns", trace], [time] * 10)


@needs_babeltrace2
class LikeBabeltrace2(ReadingCase):
    def compare(self, *arguments, zone="UTC"):
        with self.subTest(arguments=arguments, zone=zone):
            colour = "always" if "--color=always" in arguments else "never"
            wanted = run("babeltrace2", *arguments, check=True,
                         env={"TZ": zone, "BABELTRACE_TERM_COLOR": colour}).stdout
            wanted = wanted[:wanted.rindex(b"\n") + 1]  # it resets the colour as it exits
            found = self.tsdl("print", *arguments, env={"TZ": zone}).stdout
            for ours, theirs in zip(found.splitlines(), wanted.splitlines()):
                self.assertEqual(ours, theirs)
            self.assertEqual(len(found), len(wanted))

    def test_clock_flags(self):
        for zone in ZONES:
            for flags in [], ["--clock-date"], ["--clock-gmt"], ["--clock-gmt", "--clock-date"]:
                self.compare(*flags, LTTNG, zone=zone)
        for flags in (["--no-delta"], ["--clock-cycles", "--clock-seconds"],
                      ["--clock-seconds", "--clock-date"], ["--clock-force-correlate"],
                      ["--clock-offset=-7", "--clock-offset-ns=123"],
                      ["--clock-offset=5", "--clock-cycles"]):
            self.compare(*flags, LTTNG)

    def test_names_fields_and_colour(self):
        for flag in [*(f"--names={name}" for name in (
                         "all", "none", "payload", "args", "context", "ctx", "scope", "header",
                         "scope,header", "none,payload")),
                     *(f"--fields={name}" for name in (
                         "all", "trace", "trace:hostname", "trace:domain", "trace:procname",
                         "trace:vpid", "loglevel", "emf", "callsite", "loglevel,trace:domain")),
                     "--color=always", "--color=never"]:
            self.compare(flag, LTTNG)
        for trace in LTTNG, TESTDATA / "barectf":
            self.compare("--color=always", "--names=all", "--fields=all", trace)

    def test_selection(self):
        times = [event["ts"] for event in self.events(LTTNG)]
        begin, end = (f"{ns // 10**9}.{ns % 10**9:09}" for ns in (times[50], times[200]))
        for options in (["--begin", begin], ["--end", end], [f"--timerange={begin},{end}"],
                        ["--stream-intersection"]):
            self.compare(*options, LTTNG)
        for zone in ZONES:
            lines = self.tsdl("print", "--clock-date", LTTNG, env={"TZ": zone}).out.splitlines()
            self.compare("--begin", lines[50][1:30], "--end", lines[200][12:30], LTTNG, zone=zone)


class Jobs(ReadingCase):
    def check(self, trace, count, *options, status=0):
        """Output and messages share a pipe, so their interleaving is compared too."""
        for command in ["print"], ["print", "-f", "jsonl"], ["count"]:
            first, *others = (
                subprocess.run([TSDL, *command, *options, f"-j{jobs}", trace], timeout=120,
                               stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
                for jobs in (1, 2, 5))
            lines = first.stdout.splitlines()
            self.assertEqual(first.returncode, status, lines[-1])
            self.assertEqual(int(lines[-1]) if command == ["count"] else
                             sum(line[:1] in b"[{" for line in lines), count)
            for other in others:
                for theirs, ours in zip(other.stdout.splitlines(), lines):
                    self.assertEqual(theirs, ours, other.args)
                self.assertEqual((other.returncode, len(other.stdout)), (status, len(first.stdout)))

    def streams(self, alter=lambda numbers, index: {}, count=3):
        """Each has 200 packets of 20 events. `alter` gives a packet's odd values."""
        return self.trace(FULL.metadata, **{f"s{stream}": b"".join(
            FULL.packet(numbers, 512, **{"stream_instance_id": stream, "packet_seq_num": index,
                                         **alter(numbers, index)})
            for index in range(200)
            for numbers in [range(2000 * index + stream // 2, 2000 * (index + 1), 100)])
            for stream in range(count)})

    def test_sound(self):
        self.check(self.streams(count=1), 4000)
        trace = self.streams()
        self.check(trace, 12000)
        self.check(trace, 4000, "--event", "tick", "--time-origin", "first")
        self.check(trace, 6000, "-t", "100000ns,299999ns")

    def test_unframed_and_untimed(self):
        self.check(self.trace(BARE.metadata, s=BARE.body(range(9000))), 9000)
        self.check(self.trace(BARE.metadata, s=BARE.event(1) * 9000), 9000)

    def test_lossy(self):
        self.check(self.streams(lambda _, index: {"events_discarded": index // 7,
                                                  "packet_seq_num": index + index // 30}), 12000)

    def test_damaged(self):
        faults = {10: {"magic": 0}, 70: {"content_size": 9999}, 71: {"stream_id": 5},
                  120: {"packet_size": 8192}, 150: {"body": b"\x77" * 40},
                  180: {"timestamp_end": 0}, 199: {"packet_size": 8192}}
        self.check(self.streams(lambda _, index: faults.get(index, {})), 12000 - 240, status=1)

    def test_stepping_back(self):
        chance = random.Random(1)
        self.check(self.streams(lambda numbers, index: {} if index % 9 else {
            "body": FULL.body([chance.randrange(400000) for _ in numbers])}), 12000)


if __name__ == "__main__":
    unittest.main()
