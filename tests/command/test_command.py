"""info, inspect, and how the command treats terminals, files, pipes and wrong usage."""
import os
import pty
import select
import signal
import subprocess
import unittest

from harness import TESTDATA, TSDL
from packets import BARE, FULL, UNTIMED, ReadingCase, wait_until


class Info(ReadingCase):
    def setUp(self):
        self.path = self.trace(
            FULL.metadata + 'env { host = "a\\"b"; answer = -42; };',
            a=FULL.packet([1, 3], 128) +
            FULL.packet([8], 128, packet_seq_num=2, events_discarded=4),
            b=FULL.packet([5], 100, stream_instance_id=7))

    def test_json(self):
        def totals(*values):
            return dict(zip(["events", "packets", "discarded_events", "lost_packets", "begin",
                             "end"], values))

        loss = {"trace": ".", "stream": "a", "begin": 3, "end": 8}
        self.assertEqual(self.info(".", cwd=self.path), {
            **totals(4, 3, 4, 1, 1, 8), "warnings": 2, "errors": 0,
            "traces": [{
                "name": ".", "path": ".", "format": "CTF 1.8",
                "uuid": "01020304-0506-0708-090a-0b0c0d0e0f10",
                "environment": {"host": 'a"b', "answer": -42},
                "clocks": [{"name": "main", "frequency": 10**9, "absolute": True}],
                "streams": [
                    {"name": "a", "id": 0, "files": ["./a"], "bytes": 256,
                     **totals(3, 2, 4, 1, 1, 8)},
                    {"name": "b", "id": 7, "files": ["./b"], "bytes": 100,
                     **totals(1, 1, 0, 0, 5, 5)}]}],
            "losses": [{**loss, "kind": "packets", "count": 1},
                       {**loss, "kind": "events", "count": 4}],
            "names": [{"name": "tick", "events": 3}, {"name": "note", "events": 1}]})

    def test_text(self):
        self.assertEqual(self.tsdl("info", self.path).out.split("\n\n")[1:], [
            "total: 4 events in 3 packets, 4 discarded events, 1 lost packet\n"
            "time: 0.000000001 s to 0.000000008 s (0.000000007 s)",
            "losses:\n  a: 1 packet, 0.000000003 s to 0.000000008 s\n"
            "  a: 4 events, 0.000000003 s to 0.000000008 s",
            "events by name:\n  3  tick\n  1  note\n"])

    def test_damaged_untimed_and_empty(self):
        summary = self.info(self.trace(UNTIMED.metadata, s=UNTIMED.body([1, 2])[:-1]), status=1)
        self.assertEqual([summary[key] for key in ("events", "errors", "begin")], [1, 1, None])
        self.assertEqual(self.info(self.trace(FULL.metadata))["events"], 0)


class Inspect(ReadingCase):
    def rows(self, trace, status=0):
        return [" ".join(line.split())
                for line in self.tsdl("inspect", trace, status=status).out.splitlines()[2:]]

    def test_every_field_with_its_bits(self):
        trace = self.trace(UNTIMED.metadata + """event { name = "bits"; id = 3; fields := struct {
            integer { size = 3; signed = true; } low; u8 list[2]; string text; }; };""",
                           s=b"\3\7\1\2a\x1b\0")
        self.assertEqual(self.rows(trace), [
            "packet 0 at byte 0", "event bits", "0.0 0 8 03 header.id = 3",
            "1.0 8 3 07 payload.low = -1", "1.3 11 5 (padding)", "2.0 16 8 01 payload.list[0] = 1",
            "3.0 24 8 02 payload.list[1] = 2", r'4.0 32 24 61 1b 00 payload.text = "a\x1b"'])

    def test_names_the_field_that_broke(self):
        trace = self.trace(BARE.metadata, s=BARE.event(2)[:-1])
        self.assertEqual(self.rows(trace, 1)[-2:], [
            "9.0 72 32 02 00 00 00 payload.n = 2",
            "13.0 104 ? 74 65 78 74 payload.text <-- truncated"])
        (trace / "s").write_bytes(BARE.event(1, id=9))
        self.assertIn("0.0 0 8 09 header.id = 9 <-- unknown-event-id", self.rows(trace, 1))

    def test_marks_the_wrong_field_of_a_packet(self):
        for values, row in [
            ({"magic": 1}, "128.0 0 32 01 00 00 00 packet_header.magic = 1 (0x1) "
                           "<-- bad-magic"),
            ({"stream_id": 4}, "148.0 160 8 04 packet_header.stream_id = 4 "
                               "<-- unknown-stream-id"),
            ({"content_size": 8}, "166.0 304 32 08 00 00 00 packet.content_size = 8 "
                                  "<-- bad-packet-size"),
        ]:
            stream = FULL.packet([1], 128) + FULL.packet([2], 128, **values)
            self.assertEqual([line for line in self.rows(self.trace(FULL.metadata, s=stream), 1)
                              if "<--" in line][0], row)

    def test_files_come_whole_and_as_stored(self):
        trace = self.trace(FULL.metadata, a=FULL.packet([5]) + FULL.packet([1]), b=FULL.packet([3]))
        self.assertEqual([row for row in self.rows(trace) if row.startswith("event")],
                         [f"event tick at {n} ns" for n in (5, 1, 3)])


class Terminal(ReadingCase):
    def on_terminal(self, *arguments, stream, env=None, **options):
        """Returns the process, and the other side of the terminal that is its `stream`."""
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        env = {**os.environ, "TERM": "xterm", "NO_COLOR": "", **(env or {})}
        process = subprocess.Popen([TSDL, *arguments], **{stream: theirs}, **options, env=env)
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        os.close(theirs)
        return process, ours

    def drain(self, terminal):
        shown = b""
        try:
            while more := os.read(terminal, 1 << 16):
                shown += more
        except OSError:
            pass
        return shown

    def shown(self, *arguments, **options):
        return self.drain(self.on_terminal(*arguments, stream="stdout", **options)[1])

    def test_colour_only_where_wanted(self):
        trace = self.trace(BARE.metadata, s=BARE.body([1]))
        self.assertIn(b"\x1b[", self.shown("print", trace))
        self.assertNotIn(b"\x1b", self.shown("print", trace, env={"NO_COLOR": "1"}))
        self.assertNotIn(b"\x1b", self.shown("print", "--color=never", trace))

    def test_a_trace_cannot_control_the_terminal(self):
        text = "é\x1b[2J\x9b\x07".encode() + b"\x9b"
        trace = self.trace(BARE.metadata.encode() + b"/* " + text + b" */",
                           s=BARE.event(2).replace(b"text", text))
        for command in (["print"], ["print", "-f", "jsonl"], ["print", "-f", "csv"], ["inspect"],
                        ["print", "-f", "chrome"], ["metadata"]):
            with self.subTest(command):
                shown = self.shown(*command, trace, env={"NO_COLOR": "1"}).decode()
                self.assertIn("é", shown)
                self.assertNotRegex(shown, "[\x1b\x9b\x07]")
        self.assertIn(text, self.tsdl("metadata", trace).stdout)

    def test_progress_bar(self):
        """The output's reader sets the pace, so the run is long on any machine."""
        packet = BARE.event(2).replace(b"text", b"x" * 4000)
        trace = self.trace(BARE.metadata, s=packet * 4000)
        process, terminal = self.on_terminal("print", "-j1", trace, stream="stderr",
                                             stdout=subprocess.PIPE)
        with process.stdout:
            process.stdout.read(1)
            self.assertEqual(select.select([terminal], [], [], 0.6)[0], [])
            process.stdout.read()
        self.assertRegex(self.drain(terminal), rb"^\r\[#+ +\] +\d+% of 16 MB.*\r\x1b\[K\Z")

    def test_no_progress_bar_on_a_short_run(self):
        _, terminal = self.on_terminal("count", TESTDATA / "lttng", stream="stderr",
                                       stdout=subprocess.DEVNULL)
        self.assertEqual(self.drain(terminal), b"")


class Output(ReadingCase):
    def test_closed_pipe_ends_quietly(self):
        trace = self.trace(BARE.metadata, s=BARE.body(range(20000)))
        for command in (["print", "-j1"], ["print", "-j3"], ["print", "-f", "csv"], ["inspect"],
                        ["print", "--follow"]):
            live = self.start(*command, trace)
            live.lines(1)
            live.process.stdout.close()
            self.assertEqual((live.process.wait(60), live.process.stderr.read()), (0, b""), command)

    @unittest.skipUnless(os.path.exists("/dev/full"), "there is no /dev/full")
    def test_full_disk(self):
        for command in (["--version"], ["--help"], ["print", "--help"],
                        *([name, TESTDATA / "lttng"]
                          for name in ("print", "count", "info", "inspect"))):
            with open("/dev/full", "w") as full:
                done = subprocess.run([TSDL, *command], stdout=full, stderr=subprocess.PIPE)
            self.assertEqual((done.returncode, done.stderr.count(b"[write-failed]")), (1, 1))

    def test_an_interrupted_run_leaves_the_old_file_and_no_other(self):
        for number in signal.SIGINT, signal.SIGTERM, signal.SIGHUP:
            folder = self.tree({"events": "old"})
            live = self.start("print", "-o", folder / "events", "--metadata",
                              self.trace(BARE.metadata) / "metadata", "-")
            live.process.stdin.write(BARE.event(1))
            wait_until(lambda: any(path.stat().st_size > 3 for path in folder.iterdir()))
            live.process.send_signal(number)
            self.assertEqual(live.process.wait(60), -number)
            self.assertEqual([path.read_text() for path in folder.iterdir()], ["old"])

    def test_an_interrupted_run_leaves_nothing_in_a_folder(self):
        folder = self.folder()
        live = self.start("print", "-f", "csv", "-o", folder, "--metadata",
                          self.trace(BARE.metadata) / "metadata", "-")
        live.process.stdin.write(BARE.body(range(40000)))
        wait_until(lambda: any(folder.glob(".tsdl-*/*")))
        live.process.send_signal(signal.SIGTERM)
        self.assertEqual((live.process.wait(60), os.listdir(folder)), (-signal.SIGTERM, []))

    def test_a_damaged_trace_still_gives_its_file(self):
        output = self.folder() / "events"
        self.read("-o", output, self.trace(BARE.metadata, s=BARE.body([1, 2])[:-1]), status=1)
        self.assertEqual(output.read_text().count("\n"), 1)

    def test_standard_output_by_name_is_not_replaced(self):
        log = self.tree({"log": "before\n"}) / "log"
        with open(log, "a") as file:
            subprocess.run([TSDL, "print", "-o", "/dev/stdout", "--limit", "1", TESTDATA / "lttng"],
                           stdout=file, check=True)
        self.assertRegex(log.read_text(), r"^before\n\[.*\n\Z")

    def test_the_trace_is_not_overwritten(self):
        trace = self.trace(BARE.metadata, s=BARE.body([1]))
        for name in "s", "metadata":
            self.tsdl("print", "-o", trace / name, trace, status=2)
        self.expect(trace, [1])


class Usage(ReadingCase):
    def test_errors(self):
        for words, hint in [
            ("", "no command"), ("frobnicate", "is no command"),
            ("print", "no trace given"), ("print --bogus lttng", "--bogus"),
            ("print -f xml lttng", "jsonl"), ("info -f csv lttng", "text or json"),
            ("print -o dummy lttng", "tsdl count"),
            ("print -o ctf-metadata lttng", "tsdl metadata"),
            ("print -o text lttng", "names a file"), ("print -o ctf lttng", "names a file"),
            ("count -", "--metadata"), ("count --metadata - -", "only once"),
            ("count --limit -1 lttng", "--limit"), ("count -j0 lttng", "--jobs"),
            ("count -b 25:00 lttng", "--begin"), ("count -e 2023-02-30 lttng", "--end"),
            ("count -b 99999999999 lttng", "--begin"), ("count -b 2 -e 1 lttng", "after the end"),
            ("count -t 1 lttng", "BEGIN,END"), ("count -t 1,2 -b 1 lttng", "excludes"),
            ("count --time-origin last lttng", "first"), ("print --names x lttng", "payload"),
            ("print --fields x lttng", "loglevel"), ("print --color x lttng", "always"),
            ("count --idle-ms 5 lttng", "--follow"),
        ]:
            with self.subTest(words):
                done = self.tsdl(*words.split(), status=2, cwd=TESTDATA)
                self.assertEqual(done.out, "")
                self.assertIn(hint, done.err)

    def test_help(self):
        text = self.tsdl("help", "cut").out
        self.assertEqual(text, self.tsdl("cut", "--help").out)
        self.assertRegex(text, r"\nSelection:\n  --event=")
        self.assertIn("--symbols[=GLOB]", text)

    def test_a_file_name_does_not_choose_the_format(self):
        folder, trace = self.folder(), TESTDATA / "barectf"
        self.assertIn("did you mean -f csv?", self.tsdl(trace, "-o", folder / "a.csv").err)
        self.assertEqual((folder / "a.csv").read_text(), self.tsdl(trace).out)
        self.assertEqual(self.tsdl(trace, "-f", "text", "-o", folder / "a.csv").err, "")
        self.assertEqual(self.tsdl(trace, "-o", folder / "a.txt").err, "")

    def test_a_list_is_no_glob(self):
        self.assertIn("'adc,boot'; give each name or glob separately",
                      self.tsdl("count", "--event", "adc,boot", TESTDATA / "barectf").err)

    def test_metadata_below_a_folder(self):
        files = {"ust/uid/metadata": FULL.metadata, "ust/uid/s": FULL.packet([1])}
        session = self.tree(files)
        self.assertEqual(self.tsdl("metadata", session).out, FULL.metadata)
        self.assertEqual(self.tsdl("generate", session).out,
                         self.tsdl("generate", session / "ust/uid").out)
        copy = self.folder()
        self.tsdl("write", "--metadata", session, "-o", copy, stdin=self.read(session).stdout)
        self.expect(copy, [1])
        self.assertEqual(self.tsdl("metadata", "--compare", session, copy).out, "")

        self.tsdl("metadata", session, "-o", session / "ust/uid/s", status=2)
        both = self.tree({**files, "kernel/metadata": UNTIMED.metadata})
        self.assertRegex(self.tsdl("metadata", both, status=1).err,
                         "several traces.*\n.*/kernel\n.*/ust/uid\n")
        self.assertIn("[no-trace]", self.tsdl("generate", self.folder(), status=1).err)


if __name__ == "__main__":
    unittest.main()
