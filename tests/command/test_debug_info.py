"""--debug-info and --symbols on a fresh LTTng recording, against babeltrace2 and addr2line."""
import csv
import io
import json
import os
import re
import shutil
import socket
import unittest
from collections import Counter

from binaries import SymbolCase, addr2line, build_id, execute, needs
from harness import TESTDATA

PRODUCERS = TESTDATA / "producers"
PLUGIN = """#include <lttng/tracef.h>
namespace shop {
struct cart { int add(long price); };
int cart::add(long price) { tracef("add"); return (int)price; }
static __attribute__((noinline)) void pay(char) { tracef("pay"); }
}
extern "C" void plugin_run() { shop::cart().add(3); shop::pay(1); }
"""
INFO = re.compile(r'debug_info = \{ bin = "(.*?)", func = "(.*?)", src = "(.*?)" \}')


@needs("lttng-sessiond", "babeltrace2", "cc", "c++", "addr2line", "objcopy")
class Recording(SymbolCase):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        root = cls.root
        common = "-g", f"-I{PRODUCERS}", PRODUCERS / "calls.c", "-llttng-ust", "-ldl"
        execute("cc", "-O2", *common, "-o", root / "calls")
        execute("cc", "-gdwarf-4", "-no-pie", *common, "-o", root / "fixed")
        (root / "plugin.cpp").write_text(PLUGIN)
        execute("c++", "-g", "-shared", "-fPIC", "plugin.cpp", "-o", "plugin.so", "-llttng-ust",
                "-finstrument-functions", cwd=root)
        (root / "both").write_text(
            f"#!/bin/sh\ncd {root}\nLD_PRELOAD=liblttng-ust-dl.so:liblttng-ust-cyg-profile.so "
            "./calls 2000 ./plugin.so && ./fixed 3\n")
        (root / "both").chmod(0o755)
        cls.path = root / "trace"
        execute(PRODUCERS / "record-lttng", cls.path, "64k", root / "both")

    def target(self):
        """The root of a target that has only copies of our binaries, and their folder there."""
        prefix = self.folder()
        place = prefix / self.root.relative_to("/")
        place.mkdir(parents=True)
        for name in "calls", "fixed", "plugin.so":
            shutil.copy(self.root / name, place)
        return f"--debug-info-target-prefix={prefix}", place

    def steps(self, *options, **more):
        """The outcome, and the names in the events of `calls`."""
        done = self.tsdl("print", "--event", "demo:step", *options, self.path, **more)
        return done, [info for info in INFO.findall(done.out) if info[0].startswith("calls+")]

    def compare(self, *options):
        """Returns how many texts of each of the three kinds babeltrace2 has."""
        theirs = execute("babeltrace2", *options, self.path).splitlines()
        ours = self.tsdl("print", *options, self.path).out.splitlines()
        self.assertEqual([INFO.sub("", line) for line in ours],
                         [INFO.sub("", line) for line in theirs])
        counts = [0, 0, 0]
        for our, their in zip(ours, theirs):
            for i, pair in enumerate(zip(INFO.search(our).groups(), INFO.search(their).groups())):
                if pair[1]:
                    self.assertEqual(*pair, their)
                    counts[i] += 1
        return counts

    def test_equals_babeltrace2(self):
        for option in "--debug-info", "--debug-info-full-path":
            self.assertGreater(min(self.compare(option)), 5000)

    def test_names_and_colours_equal_babeltrace2(self):
        for option in "--names=none", "--color=always":
            ours = self.tsdl("print", "--debug-info", option, self.path).out.splitlines()
            theirs = execute("babeltrace2", "--debug-info", option, self.path, env={
                "BABELTRACE_TERM_COLOR": "always" if "color" in option else "never"}).splitlines()
            self.assertEqual(ours[-1], theirs[len(ours) - 1])

    def test_lines_are_those_of_the_tracepoints(self):
        events = self.events("--debug-info", "--event", "demo:step", self.path)
        found = [event["common"]["debug_info"] for event in events]
        self.assertEqual({(each["src"], each["func"].split("+")[0]) for each in found},
                         {(f"calls.c:{line}", function) for line, function in zip(
                             sorted({event["payload"]["line"] for event in events}),
                             ("parse", "serve", "serve"))})

    def test_payloads_equal_addr2line(self):
        events = self.events("--symbols", "--event", "*func_entry", self.path)
        found = [event["payload"][name] for event in events
                 for name in ("addr_symbol", "call_site_symbol")
                 if event["payload"][name]["bin"].startswith("plugin.so+")]
        self.assertEqual([(each["func"].split("+")[0], each["src"]) for each in found],
                         addr2line(self.root / "plugin.so",
                                   [int(each["bin"].split("+")[1], 0) for each in found]))
        self.assertLessEqual({"plugin_run", "shop::cart::add(long)", "shop::pay(char)"},
                             {each["func"] for each in found})

    def test_a_glob_names_functions_and_variables(self):
        events = self.events("--symbols=hand*", "--event", "demo:step", self.path)
        self.assertEqual({event["payload"]["handler_symbol"]["func"] for event in events},
                         {"parse", "total", ""})

    def test_separate_debug_files(self):
        wanted, identity = self.steps("--debug-info")[1], build_id(self.root / "calls")
        for where in "beside", ".debug", "below", "id":
            with self.subTest(where):
                (option, place), folder = self.target(), self.folder()
                debug = {"beside": place / "calls.dbg", ".debug": place / ".debug/calls.dbg",
                         "below": folder / place.relative_to("/") / "calls.dbg",
                         "id": folder / f".build-id/{identity[:2]}/{identity[2:]}.debug"}[where]
                debug.parent.mkdir(parents=True, exist_ok=True)
                execute("objcopy", "--only-keep-debug", "--compress-debug-sections",
                        place / "calls", debug)
                execute("objcopy", "--strip-all", f"--add-gnu-debuglink={debug}", place / "calls")
                done, found = self.steps(option, f"--debug-info-dir={folder}")
                self.assertEqual(found, wanted)
                self.assert_warnings(done, "calls")

    def test_a_debug_file_of_another_build_is_passed_over(self):
        (option, place), folder = self.target(), self.folder()
        identity = build_id(place / "calls")
        (folder / ".build-id" / identity[:2]).mkdir(parents=True)
        shutil.copy(place / "plugin.so", folder / f".build-id/{identity[:2]}/{identity[2:]}.debug")
        execute("objcopy", "--strip-all", place / "calls")
        done, found = self.steps(option, f"--debug-info-dir={folder}")
        self.assertEqual({info[1:] for info in found}, {("", "")})

    def test_symbol_table_alone_equals_babeltrace2(self):
        option, place = self.target()
        for name in "calls", "fixed", "plugin.so":
            execute("objcopy", "--strip-debug", place / name)
        _, functions, lines = self.compare(option)
        self.assertEqual((functions > 5000, lines), (True, 0))

    def test_a_bad_binary_gets_one_warning_and_no_name(self):
        content = (self.root / "calls").read_bytes()
        wanted = [(info[0], "", "") for info in self.steps("--debug-info")[1]]
        for reason, make in (
                ("No such file", lambda path: None),
                ("not a regular file", os.mkfifo),
                ("not a regular file", os.mkdir),
                ("not an ELF file", lambda path: path.write_text("#!/bin/sh\n")),
                ("damaged", lambda path: path.write_bytes(content[:len(content) // 2])),
                ("not the build", lambda path: shutil.copy(self.root / "plugin.so", path)),
                ("stripped", lambda path: execute("strip", self.root / "calls", "-o", path))):
            with self.subTest(reason):
                option, place = self.target()
                (place / "calls").unlink()
                make(place / "calls")
                done, found = self.steps(option, timeout=60)
                self.assertEqual(found, wanted)
                self.assert_warnings(done, "calls", reason)

    def test_a_loaded_library_is_checked_too(self):
        option, place = self.target()
        shutil.copy(place / "calls", place / "plugin.so")
        done = self.tsdl("print", option, "--event", "*tracef*", self.path)
        self.assertEqual([info[1:] for info in INFO.findall(done.out)], [("", "")] * 2)
        self.assert_warnings(done, "plugin.so", "build id")

    def test_nothing_is_fetched(self):
        option, place = self.target()
        execute("strip", place / "calls")
        (place / "fixed").unlink()
        with socket.create_server(("127.0.0.1", 0)) as server:
            server.setblocking(False)
            done, _ = self.steps(option, env={
                "DEBUGINFOD_URLS": f"http://127.0.0.1:{server.getsockname()[1]}",
                "DEBUGINFOD_TIMEOUT": "1", "DEBUGINFOD_CACHE_PATH": str(self.folder()),
                "no_proxy": "*"})
            self.assert_warnings(done, "calls", "stripped")
            self.assertRaises(BlockingIOError, server.accept)

    def test_begin_and_threads_change_nothing(self):
        options = "print", "-f", "jsonl", "--symbols", self.path
        lines = self.tsdl(*options, "-j1").out.splitlines()
        self.assertEqual(self.tsdl(*options, "-j4").out.splitlines(), lines)
        begin = json.loads(lines[3000])["ts"]
        self.assertEqual(self.tsdl(*options, f"--begin={begin}ns").out.splitlines(),
                         [line for line in lines if json.loads(line)["ts"] >= begin])

    def test_csv_where_and_stats_agree_with_json_lines(self):
        options = "--symbols=handler", "--event", "demo:step", self.path
        events = self.events(*options)
        lines = [event["common"]["debug_info"]["src"] for event in events]
        rows = list(csv.DictReader(io.StringIO(self.tsdl("print", "-f", "csv", *options).out)))
        self.assertEqual([row["common.debug_info.src"] for row in rows], lines)
        self.assertEqual([row["payload.handler_symbol.func"] for row in rows],
                         [event["payload"]["handler_symbol"]["func"] for event in events])
        for condition in 'debug_info.func == "parse+*"', 'payload.handler_symbol.func == "parse"':
            self.assertEqual(self.tsdl("count", "--where", condition, *options).out, "2003\n")
        table = json.loads(self.tsdl("stats", "-f", "json", "--by", "debug_info.src", *options).out)
        self.assertEqual({row["debug_info.src"]: row["count"] for row in table}, Counter(lines))


if __name__ == "__main__":
    unittest.main()
