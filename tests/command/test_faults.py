"""Fails each system call that a command makes on its files, one in each run, with strace.

strace counts the calls of one thread, so the commands get no more.
"""
import re
import shutil
import signal
import unittest
from collections import Counter

from harness import ROOT, TESTDATA, TSDL, VARIANT, Case, run
from packets import FULL, Live, wait_until

CALLS = "/^(open|read|pread|write|close|lseek|getdents|mkdir|rename)(at|at2|64)?$"
# Calls whose failure nothing makes up for. Output is in .tsdl-XXXXXX or, when fixed, FILE.XXXXXX.
VITAL = re.compile(r"write|rename|getdents.*/trace|(open|close|lseek).*\.tsdl(-\w+/|\.)|"
                   r"close.*/work/\.tsdl-\w+>")
FAILURE = re.compile(r"error: .*Input/output error")


@unittest.skipIf(VARIANT or run("sh", "-c", "strace -o /dev/null true").returncode,
                 "strace does not run here, or would count the calls of other code")
class Faults(Case):
    def setUp(self):
        self.seed = self.trace(FULL.metadata, s=FULL.stream(range(1, 7)))
        self.root = self.folder().resolve()
        self.work = self.root / "work"

    def prepare(self):
        shutil.rmtree(self.work, ignore_errors=True)
        shutil.copytree(self.seed, self.work / "trace")
        shutil.copy(ROOT / "tests/lint/single-quotes.tsdl", self.work / "quotes.tsdl")
        (self.work / "empty").mkdir()
        (self.work / "old").write_text("old")

    def contents(self):
        return {str(path.relative_to(self.work)): path.is_file() and path.read_bytes()
                for path in self.work.rglob("*")}

    def attempt(self, arguments, *options):
        self.prepare()
        done = run("strace", "-o", self.root / "log", "-y", "-s0", f"--trace={CALLS}", *options,
                   TSDL, *arguments, cwd=self.work)
        return done.returncode, done.stderr.decode(), (done.stdout, self.contents())

    def own_calls(self):
        """Each call of the last run on its files or standard output, and its number for strace."""
        counts = Counter()
        for line in (self.root / "log").read_text().splitlines()[:-1]:
            name = line.partition("(")[0]
            counts[name] += 1
            on = re.sub(r"AT_FDCWD<[^>]*>", "", line).replace(str(self.root), "")
            if re.match(r'write\(1<|[^"]*</work|[^"]*"(/work|[^/"])', on):
                yield on, name, counts[name]

    def sweep(self, *arguments, status=0):
        self.prepare()
        before = self.contents()
        good = self.attempt(arguments)
        self.assertEqual(good[0], status, good[1])
        failed_writes = 0
        for line, name, number in list(self.own_calls()):
            if "EEXIST" in line or (name == "close" and not VITAL.match(line)):
                continue
            with self.subTest(line):
                result = self.attempt(arguments, f"--inject={name}:error=EIO:when={number}")
                code, err, (_, after) = result
                # A call that is only a probe, or that is made again, costs nothing.
                if result == good and not VITAL.match(line):
                    continue
                self.assertEqual(code, 1, err)
                self.assertRegex(err, FAILURE)
                if "[write-failed]" in err:
                    failed_writes += 1
                    self.assertEqual(after, before)
                else:
                    # What cannot be read is damage: the rest is written, and complete.
                    self.assertLessEqual(set(after), set(good[2][1]))
        self.assertGreater(failed_writes, 0)

    def test_cut(self):
        self.sweep("cut", "-j1", "trace", "-o", "new/parents/out")

    def test_cut_into_a_folder_that_is_there(self):
        self.sweep("cut", "-j1", "trace", "-o", "empty")

    def test_write(self):
        (self.seed / ".events").write_bytes(self.tsdl("print", "-f", "jsonl", self.seed).stdout)
        self.sweep("write", "--metadata", "trace", "-o", "out", "trace/.events")

    def test_stats(self):
        self.sweep("stats", "-j1", "trace", "-o", "old")

    def test_generate(self):
        self.sweep("generate", "trace/metadata", "-o", "out.h")

    def test_fix(self):
        self.sweep("lint", "--fix", "quotes.tsdl")

    def test_diff(self):
        self.sweep("lint", "--diff", "quotes.tsdl")

    def test_compare(self):
        self.sweep("metadata", "--compare", "trace", TESTDATA / "barectf", "-f", "json", status=1)

    def test_perfetto(self):
        self.sweep("print", "-j1", "-f", "perfetto", "trace", "-o", "old")

    def test_compressed(self):
        if "zlib" in self.tsdl("print", self.seed, "-o", self.root / "x.gz", status=None).err:
            self.skipTest("built without zlib")
        self.sweep("print", "-j1", "trace", "-o", "out.gz")

    def test_tables(self):
        self.sweep("print", "-j1", "-f", "csv", "trace", "-o", "tables/")

    def test_a_chunk_that_moves_before_its_first_read_is_no_loss(self):
        self.prepare()
        log = self.root / "log"
        live = Live("-D", "-o", log, "-P", self.work / "trace/s", "--inject=/^open:error=ENOENT",
                    TSDL, "print", "-f", "jsonl", "--follow", self.work, program="strace")
        self.addCleanup(live.close)
        wait_until(lambda: log.exists() and "INJECTED" in log.read_text())
        (self.work / "trace").rename(self.work / "archived")
        self.assertEqual(live.numbers(6), list(range(1, 7)))
        self.assertEqual(live.finish(signal.SIGINT), (0, "", ""))


if __name__ == "__main__":
    unittest.main()
