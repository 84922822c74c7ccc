"""Pipes, and traces that are still being written."""
import json
import os
import re
import shutil
import signal
import subprocess
import time
import unittest

from harness import ROOT, TESTDATA, run
from packets import (BARE, FULL, LATE_EVENT, UNTIMED, Layout, ReadingCase, checks, unframed,
                     wait_until)

FOREVER = 600000
UNSTAMPED = Layout(timestamp_begin=None, timestamp_end=None)


def append(path, content):
    with open(path, "ab") as file:
        file.write(content)


def replace(path, content):
    path.with_name(".new").write_bytes(content)
    path.with_name(".new").rename(path)


def essence(event):
    return event["ts"], event["name"], str(event["payload"])


class Pipes(ReadingCase):
    def test_events_appear_as_their_bytes_arrive(self):
        for layout, stream in (BARE, BARE.body([1, 2, 3])), (FULL, FULL.stream([1, 2, 3])):
            live = self.start("print", "-f", "jsonl", "--metadata",
                              self.trace(layout.metadata) / "metadata", "-")
            sent = 0
            for n in 1, 2, 3:
                end = layout.header_size + len(layout.body(range(1, n + 1)))
                live.process.stdin.write(stream[sent:end])
                sent = end
                self.assertEqual(live.numbers(1), [n])
            live.process.stdin.write(stream[sent:])
            self.assertEqual(live.finish(), (0, "", ""))

    def test_limit_and_end_do_not_wait_for_the_writer(self):
        for options in ["--limit", "2"], ["--end", "2ns"]:
            live = self.start("count", *options, "--metadata",
                              self.trace(BARE.metadata) / "metadata", "-")
            live.process.stdin.write(BARE.body([1, 2, 3]))
            self.assertEqual(live.lines(1), [b"2"])
            self.assertEqual(live.process.wait(60), 0)

    def test_selection_and_origin(self):
        options = ["--metadata", self.trace(FULL.metadata) / "metadata", "-"]
        stream = FULL.stream(range(11, 20))
        done = self.expect([*options, "--time-origin", "first", "-b", "2ns", "--event", "note"],
                           [14, 16, 18], stdin=stream)
        self.assertEqual([event["ts"] for event in done.events], [3, 5, 7])
        self.expect([*options, "-b", "00:00:00.000000018"], [18, 19], stdin=stream)
        self.expect([*options, "--follow"], range(11, 20), stdin=stream)

    def piped(self, *options):
        return [*options, "--metadata", self.trace(FULL.metadata) / "metadata", "-"]

    def test_each_stream_of_a_pipe_has_its_own_losses(self):
        stream = b"".join(FULL.packet([n + 1], packet_seq_num=n, stream_instance_id=own,
                                      events_discarded=own * n)
                          for n in (0, 1, 4) for own in (0, 1))
        totals = self.info(*self.piped(), stdin=stream)
        self.assertEqual((totals["discarded_events"], totals["lost_packets"]), (4, 4))

    def test_end_waits_for_each_stream_of_a_pipe(self):
        both = zip(FULL.packets(range(1, 10)), FULL.packets(range(1, 10), stream_instance_id=1))
        self.expect(self.piped("--end", "5ns"), [1, 2, 3, 1, 2, 3, 4, 5, 4, 5],
                    stdin=b"".join(sum(both, ())))

    def test_end_is_not_fooled_by_a_damaged_time(self):
        stream = (FULL.packet([1, 2], body=FULL.event(1) + FULL.event(2, 2**40)) +
                  FULL.packet([3, 9], packet_seq_num=1))
        self.expect(self.piped("--end", "5ns"), [1, 3], "warning time-outside-packet",
                    stdin=stream)

    def test_dropped_bytes_cost_only_their_packet(self):
        first, second, third = FULL.packets(range(1, 10))
        for kept in range(FULL.header_size, FULL.header_size + len(FULL.body([4, 5, 6]))):
            done = self.read(*self.piped(), stdin=first + second[:kept] + third, status=1)
            self.assertEqual(done.numbers[:3] + done.numbers[-3:], [1, 2, 3, 7, 8, 9], kept)

    def test_named_pipe(self):
        root = self.trace(BARE.metadata)
        os.mkfifo(root / "uart")
        live = self.start("print", "-f", "jsonl", "--metadata", root / "metadata", root / "uart")
        with open(root / "uart", "wb", buffering=0) as pipe:
            pipe.write(BARE.body([1, 2]))
            self.assertEqual(live.numbers(2), [1, 2])
        self.assertEqual(live.finish(), (0, "", ""))


class Following(ReadingCase):
    def follow(self, path, idle_ms=50, *options):
        return self.start("print", "-f", "jsonl", "--follow", "--idle-ms", idle_ms, *options, path)

    def test_new_bytes_packets_and_files(self):
        first, second, third = FULL.packets(range(1, 10))
        trace = self.trace(FULL.metadata, a_0=first, b=b"")
        live = self.follow(trace)
        self.assertEqual(live.numbers(3), [1, 2, 3])
        append(trace / "a_0", second[:75])
        self.assertEqual(live.numbers(1), [4])
        append(trace / "a_0", second[75:])
        self.assertEqual(live.numbers(2), [5, 6])
        append(trace / "a_1", third)
        self.assertEqual(live.numbers(3), [7, 8, 9])
        append(trace / "b", FULL.packet([10], stream_instance_id=1))
        self.assertEqual(live.numbers(1), [10])
        self.assertEqual(live.finish(signal.SIGINT), (0, "", ""))

    def test_new_folders(self):
        root = self.folder()
        live = self.follow(root)
        for n, layout in enumerate([FULL, Layout(trace=b"another trace id")]):
            (root / f"pid/{n}").mkdir(parents=True)
            append(root / f"pid/{n}/metadata", layout.metadata.encode())
            append(root / f"pid/{n}/chan", layout.packet([n]))
            self.assertEqual(live.numbers(1), [n])
        self.assertEqual(live.finish(signal.SIGTERM), (0, "", ""))

    def test_a_chunk_that_is_moved_away(self):
        root = self.tree({"now/metadata": FULL.metadata, "now/a": FULL.packet([1]), "now/b": b""})
        live = self.follow(root)
        self.assertEqual(live.numbers(1), [1])
        (root / "now").rename(root / "archived")
        append(root / "archived/metadata", LATE_EVENT.encode())
        append(root / "archived/b",
               FULL.packet([2], body=FULL.event(2, id=3), stream_instance_id=1))
        self.assertEqual(live.numbers(1), [2])
        self.tree({"metadata": FULL.metadata + LATE_EVENT,
                   "a": FULL.packet([3], packet_seq_num=1)}).rename(root / "now")
        self.assertEqual(live.numbers(1), [3])
        self.assertEqual(live.finish(signal.SIGINT), (0, "", ""))

    def test_a_file_that_is_renamed(self):
        first, second, third = FULL.packets(range(1, 10))
        trace = self.trace(FULL.metadata, a=first)
        live = self.follow(trace)
        self.assertEqual(live.numbers(3), [1, 2, 3])
        (trace / "a").rename(trace / "a.1")
        append(trace / "a.1", second)
        append(trace / "a", third)
        self.assertEqual(live.numbers(6), [4, 5, 6, 7, 8, 9])
        self.assertEqual(live.finish(signal.SIGINT), (0, "", ""))

    def test_snapshots_that_overlap(self):
        packets = FULL.packets(range(1, 16))
        root = self.folder()
        live = self.follow(root)
        for index, (content, numbers) in enumerate([
                (packets[:2], range(1, 7)),
                ([*packets[1:3], FULL.packet([10], 128, packet_seq_num=3)], range(7, 11)),
                (packets[2:3], []), (packets[2:], range(11, 16))]):
            self.tree({"metadata": FULL.metadata, "a": b"".join(content)}).rename(root / f"{index}")
            self.assertEqual(live.numbers(len(numbers)), list(numbers))
        self.assertEqual(live.finish(signal.SIGINT), (0, "", ""))

    def test_a_ring_of_files_that_reuses_its_names(self):
        packets = FULL.packets(range(1, 7), each=1)
        trace = self.trace(FULL.metadata, a_0=packets[0])
        live = self.follow(trace)
        self.assertEqual(live.numbers(1), [1])
        for n in range(1, 6):
            (trace / f"a_{n % 2}").unlink(missing_ok=True)
            append(trace / f"a_{n % 2}", packets[n])
            self.assertEqual(live.numbers(1), [n + 1])
        self.assertEqual(live.finish(signal.SIGINT), (0, "", ""))

    def test_metadata_that_comes_after_its_events(self):
        trace = self.trace(BARE.metadata, s=BARE.event(1) + BARE.event(2, id=3) + BARE.event(3))
        live = self.follow(trace, FOREVER, "--event", "tick", "--event", "late")
        self.assertEqual(live.numbers(1), [1])
        append(trace / "metadata", LATE_EVENT[:30].encode())
        append(trace / "metadata", LATE_EVENT[30:].encode())
        self.assertEqual(live.numbers(2), [2, 3])
        status, out, err = live.finish(signal.SIGINT)
        self.assertEqual((status, out, checks(err)), (0, "", ["warning empty-selection"]))

    def test_an_id_that_stays_unknown_is_damage(self):
        live = self.follow(self.trace(FULL.metadata, s=FULL.packet([1], body=FULL.event(1, id=3)) +
                                      FULL.packet([2], packet_seq_num=1)), 10)
        self.assertEqual(live.numbers(1), [2])
        status, out, err = live.finish(signal.SIGINT)
        self.assertEqual((status, out, checks(err)), (1, "", ["error unknown-event-id"]))

    def test_an_idle_stream_holds_up_the_others(self):
        trace = self.trace(BARE.metadata, a=BARE.body([1]), b=BARE.body([5, 9]))
        live = self.follow(trace, FOREVER)
        self.assertEqual(live.numbers(1), [1])
        append(trace / "a", BARE.body([3, 7]))
        self.assertEqual(live.numbers(3), [3, 5, 7])
        status, out, err = live.finish(signal.SIGINT)
        self.assertEqual((status, json.loads(out)["ts"], err), (0, 9, ""))

    def test_but_only_for_the_idle_time(self):
        started = time.monotonic()
        live = self.follow(self.trace(BARE.metadata, a=BARE.body([1]), b=BARE.body([5])), 300)
        self.assertEqual(live.numbers(2), [1, 5])
        self.assertGreaterEqual(time.monotonic() - started, 0.3)

    def test_limit_and_end_finish_it(self):
        trace = self.trace(BARE.metadata, a=BARE.body([1, 3, 5]), b=BARE.body([2]))
        self.expect(["--follow", "--idle-ms", "20", "--limit", "3", trace], [1, 2, 3])
        self.expect(["--follow", "--idle-ms", "200", "--end", "4ns", trace], [1, 2, 3])

    def test_an_output_file_grows_too(self):
        output = self.folder() / "events"
        live = self.follow(self.trace(BARE.metadata, s=BARE.body([1])), 50, "-o", output)
        wait_until(lambda: output.exists() and output.read_text().endswith('{"n":1}}\n'))
        self.assertEqual(live.finish(signal.SIGINT), (0, "", ""))


class Rewriting(ReadingCase):
    """See test_recordings.py for rings, snapshots and rsync in general."""

    def follow(self, path, idle_ms=20):
        return self.start("print", "-f", "jsonl", "--follow", "--idle-ms", idle_ms, path)

    def finish(self, live, *messages):
        status, out, err = live.finish(signal.SIGINT)
        self.assertEqual((status, out, checks(err)), (0, "", list(messages)), err)
        return err

    def test_rsync_of_streams_without_packets_or_times(self):
        for layout, build in [(BARE, BARE.body), (unframed(time="B"), unframed(time="B").body),
                              (UNTIMED, UNTIMED.body), (UNSTAMPED, UNSTAMPED.stream)]:
            data = build(range(100, 1000, 100))
            trace = self.trace(layout.metadata, s=data[:len(build([100, 200, 300])) + 3])
            live = self.follow(trace)
            self.assertEqual(live.numbers(3), [100, 200, 300])
            replace(trace / "metadata", layout.metadata.encode())
            replace(trace / "s", data)
            events = [json.loads(line) for line in live.lines(6)]
            self.assertEqual(events, self.events(trace)[3:])
            self.finish(live)

    def test_a_capture_that_starts_anew(self):
        trace = self.trace(UNTIMED.metadata, s=UNTIMED.body(range(1, 9)))
        live = self.follow(trace)
        live.numbers(8)
        replace(trace / "s", UNTIMED.body([21]))
        self.assertEqual(live.numbers(1), [21])
        self.finish(live)

    def test_a_preallocated_file(self):
        packets = FULL.packets(range(1, 13))
        trace = self.trace(FULL.metadata, s=packets[0].ljust(1024, b"\0"))
        live = self.follow(trace)
        with open(trace / "s", "r+b", buffering=0) as file:
            for index, packet in enumerate(packets):
                os.pwrite(file.fileno(), packet, 128 * index)
                self.assertEqual(live.numbers(3), [3 * index + n for n in (1, 2, 3)])
        self.finish(live, "warning zero-tail")

    def test_a_snapshot_that_starts_earlier_after_the_first_has_gone(self):
        packets = FULL.packets(range(1, 13))
        root = self.tree({"a/metadata": FULL.metadata, "a/s": b"".join(packets[1:3])})
        live = self.follow(root)
        self.assertEqual(live.numbers(6), list(range(4, 10)))
        shutil.rmtree(root / "a")
        self.tree({"metadata": FULL.metadata, "s": b"".join(packets)}).rename(root / "b")
        self.assertEqual(live.numbers(6), [1, 2, 3, 10, 11, 12])
        self.finish(live, "warning time-steps-back")

    def test_an_old_chunk_that_comes_while_a_packet_is_half_written(self):
        first, second, third = FULL.packets(range(1, 10))
        for cut, is_finished in (120, True), (70, True), (120, False):
            root = self.tree({"0/metadata": FULL.metadata, "0/s": first + second[:cut]})
            live = self.follow(root)
            seen = live.numbers(6 if cut == 120 else 4)
            self.tree({"metadata": FULL.metadata, "s": first}).rename(root / "1")
            self.tree({"metadata": BARE.metadata, "s": BARE.body([6])}).rename(root / "witness")
            self.assertEqual(live.numbers(1), [6])
            if is_finished:
                append(root / "0/s", second[cut:] + third)
                self.assertEqual(seen + live.numbers(9 - len(seen)), list(range(1, 10)))
                self.finish(live)
            else:
                status, _, err = live.finish(signal.SIGINT)
                self.assertEqual((status, checks(err)), (1, ["error truncated"]))

    def test_a_later_packet_that_only_looks_the_same(self):
        numbers = range(1, 2000, 2)
        trace = self.trace(FULL.metadata, s=FULL.packet(numbers))
        live = self.follow(trace)
        live.numbers(1000)
        replace(trace / "s", FULL.packet(numbers, body=FULL.body(numbers[:-1]) +
                                         FULL.event(7, 1999)))
        self.assertEqual(live.numbers(1000)[-1], 7)
        self.finish(live, "warning doubtful-copy", "warning time-steps-back")

    def test_a_later_copy_with_a_damaged_header(self):
        trace = self.trace(FULL.metadata, s=FULL.packet([1]))
        live = self.follow(trace)
        live.numbers(1)
        replace(trace / "s", FULL.packet([1], timestamp_begin=0))
        live.numbers(1)
        self.finish(live, "warning doubtful-copy")

    def test_a_later_copy_with_a_damaged_stream_id(self):
        root = self.tree({"0/metadata": FULL.metadata, "0/s": FULL.packet([1])})
        live = self.follow(root)
        live.numbers(1)
        for own, n in (2, 3), (4, 1):
            packet = FULL.packet([1], body=FULL.event(n, 1), stream_instance_id=own)
            self.tree({"metadata": FULL.metadata, "s": packet}).rename(root / str(own))
            self.assertEqual(live.numbers(1), [n])
        self.assertIn("4/s", self.finish(live, "warning doubtful-copy"))

    def test_a_stream_without_uuid_that_comes_ahead_of_its_metadata(self):
        for name in "s", "t":
            trace = self.trace(BARE.metadata, s=BARE.body([1]))
            live = self.follow(trace, 200)
            live.numbers(1)
            time.sleep(0.15)  # files that come with the metadata are not doubted
            replace(trace / name, BARE.body([3]))
            self.assertEqual(live.numbers(1), [3])
            replace(trace / "metadata", BARE.metadata.replace("tick", "tock").encode())
            self.assertIn(f"{trace / name}: warning", self.finish(live, "warning foreign-uuid"))

    def test_a_new_file_waits_for_metadata_that_is_being_rewritten(self):
        trace = self.trace(BARE.metadata, s=BARE.body([1]))
        live = self.follow(trace)
        live.numbers(1)
        (trace / "metadata").write_text("")
        replace(trace / "s", BARE.body([1, 3]))
        self.tree({"metadata": FULL.metadata, "s": FULL.packet([2])}).rename(trace / "witness")
        self.assertEqual(live.numbers(1), [2])
        (trace / "metadata").write_text(BARE.metadata.replace("tick", "tock"))
        self.assertEqual([json.loads(line)["name"] for line in live.lines(2)], ["tock"] * 2)
        self.finish(live)

    def test_a_second_recording_in_whichever_order(self):
        second = Layout(trace=b"another trace id")
        files = {"metadata": second.metadata.replace("tick", "tock").encode(),
                 "s": second.packet([3])}
        for names in ["metadata", "s"], ["s", "metadata"]:
            trace = self.trace(FULL.metadata, s=FULL.packet([1]), t=b"")
            live = self.follow(trace)
            self.assertEqual(live.numbers(1), [1])
            (trace / names[0]).write_bytes(files[names[0]])
            # The event of another folder shows that the reader has come by.
            self.tree({"metadata": BARE.metadata, "s": BARE.body([2])}).rename(trace / "witness")
            self.assertEqual(live.numbers(1), [2])
            (trace / names[1]).write_bytes(files[names[1]])
            self.assertEqual(json.loads(live.lines(1)[0])["name"], "tock")
            self.finish(live)

    def test_a_second_recording_that_starts_with_the_same_bytes(self):
        trace = self.trace(BARE.metadata, s=BARE.body([1]))
        live = self.follow(trace)
        live.numbers(1)
        replace(trace / "metadata", BARE.metadata.replace("tick", "tock").encode())
        self.tree({"metadata": FULL.metadata, "s": FULL.packet([2])}).rename(trace / "witness")
        self.assertEqual(live.numbers(1), [2])
        append(trace / "s", BARE.body([3]))
        self.assertEqual([json.loads(line)["name"] for line in live.lines(2)], ["tock"] * 2)
        self.finish(live, "warning doubtful-copy")

    def test_rsync_of_more_packets_than_are_remembered(self):
        packets = FULL.packets(range(1, 17002), each=1, size=None)
        trace = self.trace(FULL.metadata, s=b"".join(packets[:-1]))
        live = self.follow(trace)
        live.lines(17000)
        replace(trace / "s", b"".join(packets))
        self.assertEqual(live.numbers(1), [17001])
        self.finish(live)

    def test_earlier_times_after_more_packets_than_are_remembered(self):
        times = [*range(1001, 18001), 1, 2]
        trace = self.trace(FULL.metadata, s=b"")
        live = self.follow(trace)
        append(trace / "s", FULL.stream(times[:-2], each=1, size=None))
        live.lines(17000)
        replace(trace / "s", FULL.stream(times, each=1, size=None))
        self.assertEqual(live.numbers(2), [1, 2])
        self.finish(live, "warning time-steps-back")

    def test_what_is_overwritten_unread_is_reported(self):
        packets = FULL.packets(range(1, 19))
        trace = self.trace(FULL.metadata, a_0=packets[0] + packets[1][:75])
        live = self.follow(trace)
        self.assertEqual(live.numbers(4), [1, 2, 3, 4])
        (trace / "a_0").write_bytes(packets[4])
        self.assertEqual(live.numbers(3), [13, 14, 15])
        self.assertIn("2 packets", self.finish(live, "warning overwritten", "warning lost-packets"))

    def test_a_ring_that_went_round_before_its_first_packet_was_seen(self):
        trace = self.trace(FULL.metadata, a=b"", b=FULL.packet([1], stream_instance_id=1))
        live = self.follow(trace)
        self.assertEqual(live.numbers(1), [1])
        append(trace / "a", FULL.packet([9], packet_seq_num=5))
        self.assertEqual(live.numbers(1), [9])
        self.assertIn("5 packets", self.finish(live, "warning lost-packets"))

    def test_idle_streams_are_waited_for_together(self):
        """If each were given the idle time, this would take over three minutes."""
        trace = self.trace(FULL.metadata, **{
            f"s{i}": FULL.packet([i, 1000 + i], stream_instance_id=i) for i in range(1, 200)})
        self.expect(["--follow", "--limit", 398, trace], [*range(1, 200), *range(1001, 1200)],
                    timeout=60)

    def test_it_says_what_it_waits_for(self):
        cases = {"a trace": {}, "its metadata": {"metadata": "", "s": FULL.packet([1])},
                 "the first data": {"metadata": FULL.metadata, "s": b""},
                 "metadata that declares": {"metadata": BARE.metadata, "s": BARE.event(1, id=3)}}
        waiting = {words: self.follow(self.tree(files), FOREVER) for words, files in cases.items()}
        for words, live in waiting.items():
            self.assertIn(f"note: waiting for {words}", live.process.stderr.readline().decode())


@unittest.skipUnless(shutil.which("lttng-sessiond") and shutil.which("cc"), "LTTng is absent")
class RunningSession(ReadingCase):
    def setUp(self):
        """Root shares one daemon with the whole machine; any other user can have a private one."""
        self.home = self.folder()
        producers = TESTDATA / "producers"
        if run("cc", f"-I{producers}", producers / "server.c", "-o", self.home / "server",
               "-pthread", "-llttng-ust", "-ldl").returncode:
            self.skipTest("LTTng-UST's headers are absent")
        self.user = {"cwd": self.home}
        if os.getuid() == 0:
            os.chown(self.home, 65534, 65534)
            self.user.update(user=65534, group=65534, extra_groups=[])
        self.environment = {"LTTNG_HOME": str(self.home), "LTTNG_UST_ALLOW_BLOCKING": "1",
                            "LTTNG_UST_REGISTER_TIMEOUT": "-1"}
        daemon = subprocess.Popen(["lttng-sessiond", "--no-kernel", "--quiet"], **self.user,
                                  env={**os.environ, **self.environment})
        self.addCleanup(daemon.wait)
        self.addCleanup(daemon.terminate)
        wait_until(lambda: not self.control("list", check=False).returncode)

    def control(self, *arguments, check=True):
        return run("lttng", "--no-sessiond", *arguments, env=self.environment, check=check,
                   **self.user)

    def test_the_example_of_the_manual(self):
        session = self.home / "demo"
        script = re.search(r"## Following.*?```sh\n(.*?)\n```", (ROOT / "docs/live.md").read_text(),
                           re.S)[1]
        set_up, _, arguments = script.replace("/tmp/demo", str(session)).rpartition("\ntsdl ")
        run("sh", "-ec", set_up, env=self.environment, check=True, **self.user)
        run("mkdir", "-p", session, **self.user)
        live = self.start(*arguments.split())
        self.produce()
        self.assertIn(b"demo:request_begin", b"".join(live.lines(100)))
        self.assertEqual(live.finish(signal.SIGINT)[0], 0)

    def produce(self):
        run(self.home / "server", env=self.environment, check=True, **self.user)

    def begin(self, name, *channel_options, session_options=()):
        session = self.home / name
        self.control("create", name, f"--output={session}", *session_options)
        self.control("enable-channel", "-u", "--subbuf-size=4096", *channel_options, "chan")
        self.control("enable-event", "-u", "-c", "chan", "demo:request_begin")
        self.control("start")
        run("mkdir", "-p", session, **self.user)
        return session, self.start("print", "-f", "jsonl", "--follow", "--idle-ms=100", session)

    def assert_same(self, lines, session):
        self.assertEqual(sorted(essence(json.loads(line)) for line in lines),
                         sorted(map(essence, self.events(session))))

    def test_new_events_metadata_and_chunks(self):
        for buffers in "--buffers-uid", "--buffers-pid":
            session, live = self.begin(buffers[-3:], buffers, "--blocking-timeout=inf")
            lines = []
            for count, command in [(100, ["enable-event", "-u", "-c", "chan", "demo:request_end"]),
                                   (200, ["regenerate", "metadata"]), (200, ["destroy"])]:
                self.produce()
                self.control("rotate")
                lines += live.lines(count)
                self.control(*command, check=False)
            self.assertEqual(live.finish(signal.SIGINT), (0, "", ""))
            self.assert_same(lines, session)

    def test_snapshots(self):
        session, live = self.begin("snapshots", "--num-subbuf=16", session_options=["--snapshot"])
        lines = []
        for _ in range(3):
            self.produce()
            self.control("snapshot", "record")
            lines += live.lines(100)
            self.control("regenerate", "metadata")
        self.assertEqual(live.finish(signal.SIGINT), (0, "", ""))
        self.assert_same(lines, session)

    def test_rings_and_clear(self):
        for count in 1, 2, 4:
            _, live = self.begin(f"ring{count}", "--blocking-timeout=inf", "--tracefile-size=16384",
                                 f"--tracefile-count={count}")
            lines = []
            for turn in range(5):
                self.produce()
                self.control("stop")
                lines += live.lines(1 if turn else 100)
                if turn == 3:
                    self.control("clear")
                self.control("start")
            self.control("destroy")
            status, out, err = live.finish(signal.SIGINT)
            events = [essence(json.loads(line)) for line in lines + out.splitlines()]
            self.assertEqual((status, len(set(events))), (0, len(events)), err)
            self.assertTrue(len(events) == 500 or re.search("lost-packets|overwritten", err), err)
            self.assertGreater(len(events), 200)


if __name__ == "__main__":
    unittest.main()
