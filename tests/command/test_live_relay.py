"""Against LTTng's own relay daemon, the live output equals the relay's copy on disk."""
import json
import re
import shutil
import sys
import unittest
from contextlib import ExitStack

from harness import ROOT, VARIANT
from packets import ReadingCase, wait_until

sys.path.append(str(ROOT / "tools"))

from benchmark.live_session import daemons  # noqa: E402
from benchmark.measure import Failure  # noqa: E402


def parsed(lines):
    """Without the names of folders and files, which differ. Ties come in any order."""
    events = [{**json.loads(line), "trace": None, "stream": None} for line in lines]
    times = [event["ts"] for event in events]
    assert times == sorted(times)
    return sorted(events, key=lambda event: (event["ts"], event["packet"]["cpu_id"]))


@unittest.skipUnless(shutil.which("lttng-relayd") and shutil.which("cc"), "LTTng is absent")
class RealRelay(ReadingCase):
    @classmethod
    def setUpClass(cls):
        stack = ExitStack()
        cls.addClassCleanup(stack.close)
        try:
            cls.daemons = stack.enter_context(daemons())
        except Failure as failure:
            raise unittest.SkipTest(f"LTTng does not run here: {failure}")

    def view(self, name, *channel):
        url = self.daemons.start(name, *channel, timer_us=50000)
        live = self.start("-f", "jsonl", url)
        wait_until(lambda: any(each["url"] == url and each["viewers"]
                               for each in self.events(self.daemons.origin)))
        return live

    def stored(self, name):
        return self.tsdl("-f", "jsonl", self.daemons.stored(name)).stdout.splitlines()

    def expect_stored(self, name, lines):
        for live, stored in zip(parsed(lines), parsed(self.stored(name)), strict=True):
            self.assertEqual(live, stored)

    def burst(self, live, events, **options):
        self.daemons.work(events, **options)
        return live.lines(events)

    def expect_end(self, live, name, lines):
        self.daemons.lttng("destroy", name)
        status, rest, messages = live.finish()
        self.assertEqual((status, rest, re.sub(r".*\[old-relay\]\n", "", messages)), (0, "", ""))
        self.expect_stored(name, lines)

    def test_buffers_for_each_user(self):
        live = self.view("user")
        lines = self.burst(live, 12000) + self.burst(live, 10)
        self.assertIn("already has a viewer", self.tsdl(self.daemons.url("user"), status=1).err)
        self.expect_end(live, "user", lines)

    def test_buffers_for_each_process(self):
        """A relay before 2.14 drops the packets that it has not sent when their process exits."""
        live = self.view("process", "--buffers-pid")
        lines = [line for _ in range(3)
                 for line in self.burst(live, 500, linger_ms=2000 if VARIANT else 500)]
        self.expect_end(live, "process", lines)

    def test_across_a_clear(self):
        live = self.view("cleared")
        before = self.burst(live, 1000)
        self.expect_stored("cleared", before)
        self.daemons.lttng("clear")
        after = self.burst(live, 600)
        self.daemons.lttng("destroy")
        self.assertEqual(live.finish()[:2], (0, ""))
        self.expect_stored("cleared", after)

    def test_from_the_start_of_ring_files(self):
        url = self.daemons.start("ring", "--tracefile-size=256K", "--tracefile-count=2")
        self.daemons.work(40000)
        self.daemons.lttng("stop")
        stored = self.stored("ring")
        self.assertLess(len(stored), 40000)
        live = self.start("-f", "jsonl", "--from-start", url)
        self.expect_end(live, "ring", live.lines(len(stored)))


if __name__ == "__main__":
    unittest.main()
