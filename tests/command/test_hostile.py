"""Files that misbehave, outputs that fail, and text that tries to drive a terminal."""
import ctypes
import os
import re
import resource
import shutil
import struct
import subprocess
import unittest

from harness import TESTDATA, TSDL, VARIANT, Case

METADATA = """/* CTF 1.8 */
trace { major = 1; minor = 8; byte_order = le; };
typealias integer { size = 64; } := u64;
stream {
    packet.context := struct { u64 packet_size; u64 timestamp_begin; u64 timestamp_end; };
    event.header := struct { u64 timestamp; };
};
event { name = e; fields := struct { u64 a[15]; }; };
"""
EVENTS_PER_PACKET = 512
FORMATS = "text", "jsonl", "csv", "chrome"
# CSV ends its lines with CR LF, and CTF 2 starts its fragments with RS.
CONTROL = re.compile(rb"[\x00-\x08\x0b\x0c\x0e-\x1d\x1f\x7f]|\r(?!\n)|\x1e(?!{)|\xc2[\x80-\x9f]")


def packets(first, count):
    return b"".join(
        struct.pack("<3Q", 8 * (24 + 128 * EVENTS_PER_PACKET), time, time) +
        struct.pack("<16Q", *[time] * 16) * EVENTS_PER_PACKET
        for time in range(first, first + count))


def without_root_powers():
    """Root opens any file, unless it gives up CAP_DAC_OVERRIDE and CAP_DAC_READ_SEARCH."""
    drop_from_bounding_set = 24
    for capability in 1, 2:
        ctypes.CDLL(None).prctl(drop_from_bounding_set, capability, 0, 0, 0)


class Inputs(Case):
    def sample(self):
        trace = self.trace((TESTDATA / "lttng/metadata").read_bytes())
        for name in "chan_0", "chan_1":
            shutil.copyfile(TESTDATA / "lttng" / name, trace / name)
        return trace

    def disturbed(self, trace, jobs, disturb):
        """Calls `disturb` while a full pipe holds the command up. Returns lines and messages."""
        def few_descriptors():
            resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64))

        with open(self.folder() / "messages", "w+") as messages, subprocess.Popen(
                [TSDL, "print", "--jobs", str(jobs), trace], stdout=subprocess.PIPE,
                stderr=messages, preexec_fn=few_descriptors) as process:
            first = process.stdout.readline()
            disturb()
            lines = (first + process.stdout.read()).count(b"\n")
            status = process.wait(120)
            messages.seek(0)
            text = messages.read()
        self.assertNotIn("Sanitizer", text)
        self.assertEqual(status, 1, text)
        return lines, text

    def test_file_that_shrinks(self):
        for jobs in 1, 2:
            with self.subTest(jobs=jobs):
                content = packets(1, 600)
                trace = self.trace(METADATA, stream=content)
                lines, messages = self.disturbed(
                    trace, jobs, lambda: os.truncate(trace / "stream", len(content) // 2))
                self.assertEqual(lines, 300 * EVENTS_PER_PACKET)
                self.assertRegex(messages, "stream.*error: ")

    def test_file_that_is_emptied_while_threads_skim_it(self):
        trace = self.trace(METADATA, stream=packets(1, 600))
        lines, messages = self.disturbed(trace, 4, lambda: os.truncate(trace / "stream", 0))
        self.assertLess(lines, 600 * EVENTS_PER_PACKET)
        self.assertRegex(messages, "stream.*error: ")

    def test_file_that_vanishes(self):
        for jobs in 1, 2:
            with self.subTest(jobs=jobs):
                trace = self.trace(METADATA, **{f"s{n:03}": packets(2 * n, 2) for n in range(200)})
                lines, messages = self.disturbed(trace, jobs, (trace / "s130").unlink)
                self.assertGreaterEqual(lines, 398 * EVENTS_PER_PACKET)
                self.assertRegex(messages, "s130.*error: .*No such file")

    def test_unreadable_files(self):
        for name, output in ("chan_0", "140\n"), ("metadata", ""), (".", ""):
            with self.subTest(name):
                trace = self.sample()
                (trace / name).chmod(0)
                self.addCleanup((trace / name).chmod, 0o700)
                if subprocess.call(["test", "-r", trace / name],
                                   preexec_fn=without_root_powers) == 0:
                    self.skipTest("this user can read any file")
                done = self.tsdl("count", trace, status=1, preexec_fn=without_root_powers)
                self.assertRegex(done.err, "error: .*Permission denied")
                self.assertEqual(done.out, output)

    def test_fifo_among_the_streams(self):
        trace = self.sample()
        (trace / "index").mkdir()
        for name in "pipe", "index/chan_0.idx":
            os.mkfifo(trace / name)
        self.assertEqual(self.tsdl("count", trace, timeout=30).out, "280\n")

    def test_fifo_named_metadata_in_a_searched_folder(self):
        root = self.folder()
        (root / "real").symlink_to(self.sample())
        (root / "other").mkdir()
        os.mkfifo(root / "other/metadata")
        self.assertEqual(self.tsdl("count", root, status=None, timeout=30).out, "280\n")

    def test_symbolic_link_loops(self):
        root = self.folder()
        shutil.copytree(self.sample(), root / "a/trace")
        for link, target in ("a/up", ".."), ("a/here", "."), ("a/trace/back", "../.."):
            (root / link).symlink_to(target)
        self.assertEqual(self.tsdl("count", root, timeout=30).out, "280\n")
        (root / "a/trace/self").symlink_to("self")
        done = self.tsdl("count", root, status=None, timeout=30)
        self.assertEqual(done.out, "280\n")
        done = self.tsdl("count", root / "a/trace/self", status=1)
        self.assertRegex(done.err, "error: .*symbolic link")


class Outputs(Case):
    def test_full_disk(self):
        trace = TESTDATA / "lttng"
        commands = [["print", "-f", form, trace] for form in FORMATS]
        commands += [[name, trace] for name in ("count", "info", "inspect", "metadata")]
        commands += [["lint", "-f", "json", trace], ["lint", "--list"], ["--version"], ["--help"],
                     ["print", "--help"]]
        for command in commands:
            with self.subTest(command), open("/dev/full", "wb") as full:
                done = subprocess.run([TSDL, *command], stdout=full, stderr=subprocess.PIPE)
                self.assertEqual(done.returncode, 1)
                self.assertRegex(done.stderr, rb"\A[^\n]*error: .*No space left.*\n\Z")

    def test_failed_write_keeps_the_old_file(self):
        def small_files():
            resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

        if VARIANT == "coverage":
            self.skipTest("the limit would cut the coverage data")
        for form in FORMATS:
            with self.subTest(form):
                output = self.folder() / "out"
                output.write_text("old")
                done = self.tsdl("print", "-f", form, "-o", output, TESTDATA / "lttng", status=1,
                                 preexec_fn=small_files)
                self.assertIn("error:", done.err)
                self.assertEqual((output.read_text(), os.listdir(output.parent)), ("old", ["out"]))

    def test_closed_pipe_is_quiet(self):
        trace = self.trace(METADATA, stream=packets(1, 40))
        for form in FORMATS:
            with self.subTest(form), subprocess.Popen(
                    [TSDL, "print", "-f", form, trace], stdout=subprocess.PIPE,
                    stderr=subprocess.PIPE) as process:
                process.stdout.read(1)
                process.stdout.close()
                self.assertEqual(process.stderr.read(), b"")


class ControlCharacters(Case):
    EVIL = "\x1b]0;x\x07\r\x9b2J\x7f"

    def on_terminal(self, *arguments):
        """All that the command writes to a terminal, without colours."""
        ours, theirs = os.openpty()
        output = b""
        with subprocess.Popen([TSDL, *arguments], stdout=theirs, stderr=theirs,
                              env={**os.environ, "NO_COLOR": "1"}) as process:
            os.close(theirs)
            try:
                while piece := os.read(ours, 65536):
                    output += piece
            except OSError:  # how Linux ends a terminal's output
                pass
        os.close(ours)
        self.assertIn(process.returncode, (0, 1), output)
        self.assertTrue(output or arguments[0] == "lint")
        return output.replace(b"\r\n", b"\n")

    def check(self, root):
        commands = [["print", "-f", form] for form in FORMATS]
        commands += [["print", "--fields=all", "--names=all"], ["info"], ["info", "-f", "json"],
                     ["inspect"], ["count"], ["lint"], ["lint", "-f", "json"], ["metadata"]]
        commands += [["metadata", "-f", form] for form in ("tsdl", "ctf2", "layout")]
        for command in commands:
            with self.subTest(command):
                output = self.on_terminal(*command, root)
                found = CONTROL.search(output)
                self.assertFalse(found, found and output[max(found.start() - 60, 0):found.end()])

    def evil_trace(self, text):
        root = self.folder() / f"trace{self.EVIL}"
        root.mkdir()
        (root / "metadata").write_text(text)
        event = b"\1" + (self.EVIL.encode() + b"\0") * 2
        (root / f"stream{self.EVIL}").write_bytes(event + event[:4])
        return root

    def test_tsdl(self):
        escaped = "".join(f"\\{byte:03o}" for byte in self.EVIL.encode())
        text = f"""/* CTF 1.8 */ /* {self.EVIL} */
            trace {{ major = 1; minor = 8; byte_order = le; }};
            env {{ hostname = "{escaped}"; domain = "{escaped}"; procname = "{escaped}"; }};
            event {{ name = "{escaped}"; model.emf.uri = "{escaped}"; fields := struct {{
                enum : integer {{ size = 8; }} {{ "{escaped}" = 1 }} a; string b;
                integer {{ size = 8; encoding = UTF8; }} c[{len(self.EVIL.encode()) + 1}];
            }}; }};"""
        self.check(self.evil_trace(text))
        self.check(self.evil_trace(text.replace("string b", f"{self.EVIL} b")))

    def test_ctf2(self):
        name = "".join(f"\\u{ord(letter):04x}" for letter in self.EVIL)
        self.check(self.evil_trace(
            '\x1e{"type": "preamble", "version": 2}\n\x1e{"type": "data-stream-class"}\n'
            f'\x1e{{"type": "event-record-class", "name": "{name}", "payload-field-class": '
            f'{{"type": "structure", "member-classes": [{{"name": "{name}", "field-class": '
            '{"type": "null-terminated-string"}}]}}\n'))


if __name__ == "__main__":
    unittest.main()
