"""Live sessions against a scripted relay: versions, order, and faults."""
import json
import signal
import socket
import struct
import subprocess
import sys
import unittest
from threading import Event

import relay
from harness import BUILD_DIR, ROOT, TESTDATA, VARIANT, run, test_program
from packets import FULL, LATE_EVENT, Layout, ReadingCase, checks, wait_until
from relay import ATTACH, CONNECT, INDEX, LIST, METADATA, NEW_STREAMS, PACKET, Relay

OTHER = Layout(trace=bytes(range(2, 18)))


def packet(numbers, sequence=0, stream=0, layout=FULL, **values):
    return layout.packet(numbers, 256, packet_seq_num=sequence, stream_instance_id=stream, **values)


def on(wanted, change, turn=1):
    """Changes the reply to the `turn`th command of a kind."""
    seen = []

    def tamper(command, reply):
        seen.append(command)
        return change(reply) if command == wanted and seen.count(wanted) == turn else reply
    return tamper


class LiveCase(ReadingCase):
    def relay(self, **options):
        server = Relay(**options)
        self.addCleanup(server.close)
        return server

    def simple(self, **options):
        server = self.relay(**options)
        server.session().trace().stream(packet([1, 2, 3]), packet([4, 5, 6], 1), None)
        return server

    def follow(self, server, *arguments):
        return self.start("print", "-f", "jsonl", *arguments, server.url)

    @staticmethod
    def let_it_poll(server):
        count = server.commands.count(NEW_STREAMS)
        wait_until(lambda: server.commands.count(NEW_STREAMS) > count + 3)


class Sessions(LiveCase):
    def test_each_version_merges_domains_in_time_order(self):
        for minor in 4, 6, 8, 13, 14, 15, 16:
            with self.subTest(minor):
                server = self.relay(minor=minor)
                user = server.session().trace()
                user.stream(packet([1, 4]), 6, packet([7, 10], 1), None)
                user.stream(1, packet([2, 5, 8], stream=1), None, name="chan_1")
                server.session("other").trace().stream(packet([99]), None)
                server.session().trace("kernel", OTHER.metadata).stream(
                    packet([3, 6, 9], layout=OTHER), None)
                done = self.expect(server.url, range(1, 11))
                self.assertEqual([(each["trace"], each["stream"]) for each in done.events[:3]],
                                 [("ust/uid/0/64-bit", "chan_0"), ("ust/uid/0/64-bit", "chan_1"),
                                  ("kernel", "chan_0")])

    def test_ctf_2(self):
        text = self.tsdl("metadata", "-f", "ctf2", self.trace(FULL.metadata)).stdout.rstrip()
        server = self.relay(minor=15)
        server.session().trace(metadata=text).stream(packet([1, 2]), None)
        self.expect(server.url, [1, 2])

    def test_an_event_waits_for_the_beacons_of_the_other_streams(self):
        server, gates = self.relay(), [Event(), Event()]
        trace = server.session().trace()
        trace.stream(packet([10, 20, 30]), None)
        trace.stream(gates[0].is_set, 15, gates[1].is_set, packet([17], stream=1), None, name="b")
        live = self.follow(server)
        self.let_it_poll(server)
        gates[0].set()
        self.assertEqual(live.numbers(1), [10])
        self.let_it_poll(server)
        gates[1].set()
        self.assertEqual(live.numbers(3), [17, 20, 30])
        self.assertEqual(live.finish(), (0, "", ""))

    def test_events_before_a_beacon_come_late_with_a_warning(self):
        server = self.relay()
        server.session().trace().stream(packet([1]), 50, 51, packet([7], 1), None)
        self.expect(server.url, [1, 7], "warning late-events")

    def test_metadata_grows_and_processes_come_and_go(self):
        for minor in 4, 13:
            server = self.relay(minor=minor)
            session = server.session(ends=False)
            first = session.trace("a-1")
            stream = first.stream(packet([1]))
            live = self.follow(server)
            self.assertEqual(live.numbers(1), [1])
            with server.lock:
                first.unsent = LATE_EVENT.encode()
                stream.steps += [packet([9], 1, body=FULL.event(9, id=3)), None]
                second = session.trace("b-2", "")
                second.stream(packet([5], layout=OTHER), None)
            self.let_it_poll(server)
            second.unsent = OTHER.metadata.encode()
            self.assertEqual([json.loads(line)["name"] for line in live.lines(2)], ["tick", "late"])
            first.is_gone = second.is_gone = True
            self.let_it_poll(server)
            session.trace("c-3").stream(packet([11]), None)
            self.assertEqual(live.numbers(1), [11])
            session.ends = True
            self.assertEqual(live.finish(), (0, "", ""))

    def test_ended_traces_are_forgotten_and_never_confused(self):
        server = self.relay()
        session = server.session(ends=False)
        live = self.start("--no-delta", "--where", "n > 0", server.url)
        for number in range(1, 20, 2):
            with server.lock:
                trace = session.trace(metadata=FULL.metadata.replace("tick", f"tick{number}"))
                trace.stream(packet([number]), None)
            self.assertIn(f"tick{number}: {{ cpu_id = 0 }}, {{ n = {number} }}".encode(),
                          live.lines(1)[0])
            trace.is_gone = True
            self.let_it_poll(server)
        session.ends = True
        self.assertEqual(live.finish()[:2], (0, ""))

    def test_streams_go_on_while_others_are_forgotten(self):
        server = self.relay()
        session = server.session(ends=False)
        live = self.follow(server, "--where", "n > 0")
        running = []
        for turn in range(8):
            layout = Layout(trace=bytes([turn] * 16))
            with server.lock:
                trace = session.trace(f"process-{turn}", layout.metadata)
                trace.stream(None, name="idle")
                running = [*running[-2:], (layout, trace, trace.stream())]
                for age, (own, trace, stream) in enumerate(reversed(running)):
                    stream.steps += [packet([10 * turn + age + 1], age, layout=own),
                                     None if age == 2 else 10 * turn + 9]
                    trace.is_gone = age == 2
            self.assertEqual(
                [(event["payload"]["n"], event["trace"])
                 for event in map(json.loads, live.lines(len(running)))],
                [(10 * turn + age + 1, f"process-{turn - age}") for age in range(len(running))])
            self.let_it_poll(server)
        self.assertEqual(live.finish(signal.SIGINT), (0, "", ""))

    def test_a_new_process_holds_up_only_later_events(self):
        for metadata in "", OTHER.metadata:
            server, gate = self.relay(), Event()
            session = server.session()
            trace = session.trace()
            quick = trace.stream(packet([10, 20]), packet([30], 1), None)
            trace.stream(5, gate.is_set, None, name="slow")
            live = self.follow(server)
            wait_until(lambda: not quick.steps)
            self.let_it_poll(server)
            with server.lock:
                process = session.trace("process", metadata)
                stream = process.stream()
                session.ends = False
            self.let_it_poll(server)
            gate.set()
            self.assertEqual(live.numbers(3), [10, 20, 30])
            with server.lock:
                process.unsent = b"" if metadata else OTHER.metadata.encode()
                stream.steps += [packet([31], layout=OTHER), None]
                session.ends = True
            self.assertEqual((live.numbers(1), live.finish()), ([31], (0, "", "")))

    def test_what_an_old_relay_hides_of_processes(self):
        for minor, messages in (13, ["warning overwritten"]), (14, []):
            server = self.relay(minor=minor)
            session = server.session()
            session.trace("ust/pid/a-1").stream(packet([1]), None)
            hidden = session.trace("ust/pid/b-2", OTHER.metadata)
            hidden.stream(None)
            hidden.stream(None, name="chan_1")
            done = self.expect(server.url, [1], *messages)
            self.assertEqual(done.err.count("[old-relay]"), len(messages))

    def test_metadata_that_comes_in_halves_or_empty(self):
        """What lies before the stream block is valid metadata by itself."""
        for middle in 333, FULL.metadata.index("stream {"):
            server = self.relay(tamper=on(METADATA, lambda reply: struct.pack(">QI", 0, 1)))
            trace = server.session().trace(metadata="")
            trace.stream(packet([1]), None)
            live = self.follow(server)
            for half in FULL.metadata[:middle], FULL.metadata[middle:]:
                self.let_it_poll(server)
                trace.unsent = half.encode()
            self.assertEqual(live.numbers(1), [1])
            self.assertEqual(live.finish(), (0, "", ""))

    def test_a_trace_whose_metadata_has_gone_or_is_invalid(self):
        for metadata, message in [("", "warning overwritten"), ("/* CTF 1.8 */ {", "error syntax"),
                                  (FULL.metadata.partition("stream {")[0], "warning overwritten")]:
            server = self.simple()
            trace = server.sessions[0].trace("ust/pid/a-1", metadata)
            trace.stream(packet([2]), None)
            live = self.follow(server)
            self.let_it_poll(server)
            trace.is_gone = True
            self.assertEqual(live.numbers(6), [1, 2, 3, 4, 5, 6])
            _, rest, messages = live.finish()
            self.assertEqual((rest, checks(messages)[:1]), ("", [message]))

    def test_losses(self):
        server = self.relay()
        server.session().trace().stream(packet([1]), packet([2], 1, events_discarded=3),
                                        packet([9], 5, events_discarded=3), None)
        self.expect(server.url, [1, 2, 9], "warning discarded-events", "warning lost-packets")

    def test_from_start_and_wait(self):
        for arguments, seek in ([], 2), (["--from-start"], 1):
            server = self.simple()
            self.expect([*arguments, server.url], range(1, 7))
            self.assertEqual(server.sessions[0].seek, seek)
        server = self.relay()
        live = self.follow(server, "--wait")
        wait_until(lambda: server.commands.count(LIST) > 1)
        with server.lock:
            server.session().trace().stream(packet([1]), None)
        self.assertEqual((live.numbers(1), live.finish()), ([1], (0, "", "")))
        self.assertEqual(server.sessions[0].seek, 1)

    def test_a_domain_that_is_enabled_later(self):
        server = self.relay()
        first = server.session(ends=False)
        live = self.follow(server)
        self.let_it_poll(server)
        with server.lock:
            server.session().trace("kernel").stream(packet([1]), None)
        self.assertEqual(live.numbers(1), [1])
        first.ends = True
        self.assertEqual(live.finish(), (0, "", ""))

    def test_every_format_is_complete_after_an_interrupt(self):
        stored = self.tree({"kernel/metadata": FULL.metadata, "kernel/chan_0": packet([1, 3, 5])})
        for arguments in (["print", "-f", name] for name in ("text", "jsonl", "csv", "chrome")):
            with self.subTest(arguments):
                server = self.relay()
                trace = server.session(ends=False).trace("kernel")
                trace.stream(packet([1, 3, 5]))
                trace.stream(name="silent")
                live = self.start(*arguments, "--event", "tick", server.url)
                self.let_it_poll(server)
                self.assertEqual(live.finish(signal.SIGINT),
                                 (0, self.tsdl(*arguments, "--event", "tick", stored).out, ""))

    def test_selection_and_other_commands(self):
        self.expect(["--limit", 2, self.simple().url], [1, 2])
        self.expect(["-b", "2ns", "-e", "4ns", self.simple().url], [2, 3, 4])
        self.assertEqual(self.tsdl("count", self.simple().url).out, "6\n")
        self.expect(["--where", "n > 4", self.simple().url], [5, 6])
        self.assertEqual(self.tsdl("stats", "-f", "csv", self.simple().url).out.split()[1:],
                         ["note,3", "tick,3"])
        copy = self.folder() / "copy"
        self.tsdl("cut", "-o", copy, self.simple().url)
        self.expect(copy, range(1, 7))
        self.assertEqual(self.info(self.simple().url)["events"], 6)
        server = self.relay()
        server.session(ends=False).trace().stream(packet([1]), 100)
        self.expect(["-e", "50ns", server.url], [1])

    def test_options_that_need_what_a_new_session_lacks(self):
        for arguments, lines in [(["--columns", "n,$tid"], ["payload.n,$tid", "7,"]),
                                 (["--columns", "ts", "--time-origin", "first"], ["ts", "0"])]:
            server = self.relay()
            session = server.session(ends=False)
            trace = session.trace("ust/pid/a-1", "")
            live = self.start("-f", "csv", *arguments, server.url)
            self.let_it_poll(server)
            with server.lock:
                trace.unsent, session.ends = FULL.metadata.encode(), True
                trace.stream(packet([7]), None)
            status, out, _ = live.finish()
            self.assertEqual((status, out.split()), (0, lines))

    def test_a_packet_larger_than_a_request(self):
        server = self.relay()
        server.session().trace().stream(FULL.packet([1, 2], 9 << 20), packet([3], 1), None)
        self.expect(server.url, [1, 2, 3])

    def test_names_cannot_lead_out_of_a_folder(self):
        server = self.relay()
        server.session().trace("/../a/../b").stream(packet([1]), None, name="../c/d")
        event, = self.events(server.url)
        self.assertEqual((event["trace"], event["stream"]), ("a/b", "c_d"))

    def test_listing(self):
        for minor in 13, 15:
            server = self.simple(minor=minor)
            server.session().trace("kernel").stream()
            server.session("stored", timer=0)
            server.session("a\x1b").attach_status = 2
            self.assertEqual(
                self.tsdl(server.origin).out,
                f"{server.origin}/host/box/a\\x1b (timer = 100000, 0 stream(s), 1 client(s) "
                f"connected)\n{server.url} (timer = 100000, 2 stream(s), 0 client(s) connected)\n")
            self.assertEqual(self.events(server.origin + "/")[1], {
                "url": server.url, "host": "box", "name": "demo", "timer_us": 100000, "streams": 2,
                "viewers": 0, "ctf_major": 2 if minor == 15 else 1})

    def test_names_and_addresses(self):
        self.expect(self.simple().url.replace("net:", "net4:"), range(1, 7))
        try:
            server = self.simple(address="::1")
        except OSError:
            self.skipTest("there is no IPv6 here")
        self.expect(server.url, range(1, 7))

    def test_an_event_loop_polls_the_descriptor(self):
        server, gate = self.relay(), Event()
        server.session().trace().stream(packet([1]), gate.is_set, packet([2], 1), None)
        with subprocess.Popen([*test_program("examples/live"), server.url],
                              stdout=subprocess.PIPE) as program:
            self.assertEqual(program.stdout.readline(), b"tick\n")
            gate.set()
            self.assertEqual((program.stdout.read(), program.wait()), (b"note\n", 0))

    @unittest.skipIf(VARIANT, "Python cannot load this build")
    def test_python(self):
        script = ("import sys, tsdl\n"
                  "session, = tsdl.sessions(sys.argv[1])\n"
                  "events = tsdl.events(session.url, 'tick', from_start=True)\n"
                  "print(session.name, session.streams, *(each['n'] for each in events))")
        server = self.simple()
        done = run(sys.executable, "-B", "-c", script, server.origin,
                   env={"PYTHONPATH": str(ROOT / "tools/python/src"),
                        "TSDL_LIBRARY": str(BUILD_DIR / ".libs/libtsdl.so.1")})
        self.assertEqual((done.stdout, server.sessions[0].seek), (b"demo 1 1 3 5\n", 1),
                         done.stderr)


class Faults(LiveCase):
    def fails(self, url, message, numbers=(), *before):
        done = self.expect(["--relay-timeout-ms", 1000 if "silent" in message else 60000, url],
                           numbers, *before, "error relay-failed")
        self.assertIn(message, done.err)

    def test_absent(self):
        with socket.create_server(("127.0.0.1", 0)) as listener:
            origin = f"net://127.0.0.1:{listener.getsockname()[1]}"
        self.fails(origin, "is lttng-relayd running")
        self.fails(origin + "/host/a/b", "Connection refused")

    def test_refusals(self):
        server = self.simple()
        self.fails(server.url + "2", "no such session, only 'host/box/demo'; --wait")
        for status, message in (2, "already has a viewer"), (4, "not live"), (6, "refuses"):
            server.sessions[0].attach_status = status
            self.fails(server.url, message)
        server.sessions[0].timer = 0
        self.fails(server.url, "lttng create --live")

    def test_not_a_relay_of_ours(self):
        self.fails(self.relay(minor=3).url, "too old: it speaks version 2.3")
        self.fails(self.relay(major=3).url, "too new")
        for reply, message in [(b"HTTP/1.1 400 Bad Request\r\n\r\n", "no LTTng relay"),
                               (bytes(20), "no LTTng relay"), ([b"no\n"], "without a greeting"),
                               (b"", "silent for 1000 ms, without a greeting")]:
            self.fails(self.relay(tamper=on(CONNECT, lambda _: reply)).url, message)

    def test_cut_off_after_all_that_has_come(self):
        def cut(command, size, turn):
            return self.simple(tamper=on(command, lambda reply: [reply[:size]], turn)).url
        self.fails(cut(INDEX, 0, 2), "has closed the connection", [1, 2, 3])
        self.fails(cut(INDEX, 30, 2), "in the middle of a reply", [1, 2, 3])
        self.fails(cut(PACKET, 5, 2), "in the middle of a reply", [1, 2, 3])
        self.fails(cut(PACKET, 12 + FULL.header_size + len(FULL.body([4, 5])) + 2, 2),
                   "in the middle of a reply", [1, 2, 3, 4, 5], "error truncated")
        for command in LIST, ATTACH, METADATA:
            self.fails(cut(command, 15, 1), "in the middle of a reply")

    def test_cut_off_at_each_reply(self):
        """Before it and amid it. All whole packets are printed, or else all is well."""
        def attempt(minor, turn, share):
            whole = []

            def tamper(command, reply):
                if len(server.commands) == turn:
                    return [reply[:int(len(reply) * share)]]
                if command == PACKET and len(reply) > 12:
                    whole.append(reply)
                return reply
            server = self.relay(minor=minor, tamper=tamper)
            trace = server.session().trace()
            trace.stream(packet([1, 3]), 4, packet([5], 1), None)
            trace.stream(packet([2, 6], stream=1), None, name="chan_1")
            done = self.read(server.url, status=None)
            sent = [number for number in range(1, 7)
                    if any(FULL.event(number) in reply for reply in whole)]
            self.assertEqual(done.numbers, sorted(set(done.numbers)))
            self.assertLessEqual(set(sent), set(done.numbers))
            if done.returncode:
                self.assertEqual((done.returncode, done.checks[-1]), (1, "error relay-failed"))
            else:
                self.assertEqual((done.numbers, done.err), ([1, 2, 3, 5, 6], ""))
            return len(server.commands) >= turn
        for minor, share in (6, 0), (13, 0), (15, 0.5):
            for turn in range(1, 100):
                with self.subTest(minor=minor, turn=turn):
                    if not attempt(minor, turn, share):
                        break
            self.assertIn(turn, range(15, 99))

    def test_silent_in_the_session(self):
        def tamper(command, reply):
            return b"" if server.commands.count(INDEX) > 1 else reply
        server = self.simple(tamper=tamper)
        self.fails(server.url, "silent for 1000 ms", [1, 2, 3])

    def test_counts_and_lengths_are_bounded(self):
        for command, reply, message in [
            (LIST, struct.pack(">I", 2**32 - 1), "4294967295 sessions"),
            (LIST, struct.pack(">I20xIII", 1, 2**31, 1, 0), "bytes in a name"),
            (ATTACH, struct.pack(">II", 1, 2**31), "2147483648 streams"),
            (METADATA, struct.pack(">QI", 2**63, 1), "asked for metadata"),
            (INDEX, relay.index(1, size=2**40), "bytes in a packet"),
            (INDEX, relay.index(77), "unknown status 77"),
            (PACKET, struct.pack(">III", 1, 257, 0), "257 bytes, where at most 256"),
        ]:
            with self.subTest(message):
                self.fails(self.simple(minor=15, tamper=on(command, lambda _: reply)).url, message)

    def test_a_packet_or_a_stream_that_the_relay_cannot_read(self):
        def refuse(status):
            return self.simple(tamper=on(PACKET, lambda _: struct.pack(">III", status, 9, 0))).url
        self.expect(refuse(2), range(1, 7))
        self.expect(refuse(4), [4, 5, 6], "warning overwritten")
        self.fails(refuse(3), "a packet of 256 bytes is lost", [4, 5, 6])
        self.fails(self.simple(tamper=on(INDEX, lambda _: relay.index(4), 3)).url,
                   "cannot read this stream's index", range(1, 7))

    def test_an_interrupt_ends_the_wait_for_a_silent_relay(self):
        server = self.simple(
            tamper=lambda _, reply: b"" if server.commands.count(INDEX) > 1 else reply)
        live = self.follow(server, "--relay-timeout-ms", 600000)
        self.assertEqual(live.numbers(3), [1, 2, 3])
        self.assertEqual(live.finish(signal.SIGINT), (0, "", ""))


class Habits(LiveCase):
    def test_what_works(self):
        wanted = self.tsdl("print", "lttng", cwd=TESTDATA).out
        for words in ("", "convert", "-i ctf", "--input-format=ctf --output-format=text", "-v",
                      "-l W --retry-duration=5 --plugin-path=x --omit-home-plugin-path"):
            self.assertEqual(self.tsdl(*words.split(), "lttng", cwd=TESTDATA).out, wanted)
        path = self.folder() / "text"
        self.tsdl(TESTDATA / "lttng", "-w", path)
        self.assertEqual(path.read_text(), wanted)
        self.assertEqual(self.tsdl("-i", "lttng-live", self.simple().url).out.count("\n"), 6)

    def test_what_says_what_to_type(self):
        for words, hint in [
            ("pirnt lttng", "'tsdl print'"), ("metdata", "'tsdl metadata'"), ("query", "tsdl info"),
            ("run", "tsdl print"), ("-c sink.utils.counter lttng", "tsdl count"),
            ("-c x:sink.ctf.fs -p path=x lttng", "tsdl cut"), ("-c sink.my.own lttng", "jsonl"),
            ("-p a=1 lttng", "--clock-offset"), ("--run-args lttng", "no graph"),
            ("--output-format=dummy lttng", "tsdl count"), ("-o ctf -w x lttng", "tsdl cut"),
            ("-i lttng-live lttng", "net://"), ("-i x lttng", "ctf or"), ("--wait lttng", "net://"),
            ("-w a -o b lttng", "only one"),
        ]:
            with self.subTest(words):
                self.assertIn(hint, self.tsdl(*words.split(), status=2, cwd=TESTDATA).err)
        self.assertEqual(checks(self.tsdl("no/such", status=1).err), ["error read-failed"])


if __name__ == "__main__":
    unittest.main()
