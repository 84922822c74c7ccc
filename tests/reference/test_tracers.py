"""Tracers of random schemas write the same bytes everywhere, and those read as what was emitted.

TSDL_SEEDS=FIRST:END chooses other seeds. Several schemas share one program, to save compiling.
"""
import os
import re
import shutil
import unittest

from compilers import CHECKERS, CONTROLLERS, HOSTS
from harness import Case, run
from tracer_program import TracerProgram, whole_source

SEEDS = range(*map(int, os.environ.get("TSDL_SEEDS", "0:3").split(":")))
SEEDS_AT_ONCE = 5
# The program names only the members that an event reads.
LENIENCE = "-Wno-missing-field-initializers", "-Wno-missing-braces"


@unittest.skipUnless(HOSTS, "gcc and clang are absent")
class Tracers(Case):
    def emit(self, folder, programs):
        """The lines that the program prints."""
        for program in programs:
            (folder / program.prefix).mkdir()
            (folder / program.prefix / "metadata").write_text(program.metadata)
            self.tsdl("generate", folder / program.prefix, "--prefix", program.prefix,
                      "-o", folder / f"{program.prefix}.h")
        source, headers = folder / "program.c", folder / "headers.c"
        source.write_text(whole_source(programs))
        headers.write_text("".join(f'#include "{program.prefix}.h"\n' for program in programs))
        for compiler in CHECKERS:
            compiler.compile(self, headers)
        for compiler in CONTROLLERS:
            needs = run("nm", "-u", compiler.compile(self, source, *LENIENCE), check=True)
            names = {name for name in needs.stdout.decode().split() if "__aeabi_" not in name}
            self.assertEqual(names, {"U", "start", "finish", "note"})
        outputs = {compiler.execute(self, source, *LENIENCE) for compiler in HOSTS}
        self.assertEqual(len(outputs), 1, "the bytes depend on the compiler or the host")
        return outputs.pop().decode().splitlines()

    def collect(self, trace, program, lines):
        """Writes the stream files. Returns the events of each, and the losses that they state."""
        expected, losses = {}, 0
        for each in program.runs:
            output, discarded = next(lines).split()
            results = re.findall("[-+]", output)
            self.assertEqual(len(results), len(each.calls))
            failed = [call for call, result in zip(each.calls, results) if result == "-"]
            self.assertNotIn(None, failed)
            self.assertEqual(int(discarded), len(failed))
            self.assertTrue(each.is_lossy or not failed)
            losses += len(failed) * each.reports_losses
            expected[each.name] = [call for call, result in zip(each.calls, results)
                                   if call and result == "+"]
            if content := bytes.fromhex(re.sub("[-+]", "", output)):
                (trace / each.name).write_bytes(content)
        return expected, losses

    def check_trace(self, trace, program, expected, losses):
        events = self.events(trace)
        for name, wanted in expected.items():
            found = [event for event in events if event["stream"] == name]
            self.assertEqual(len(found), len(wanted))
            for got, want in zip(found, wanted):
                self.assertEqual({key: got[key] for key in want}, want)
        text = self.tsdl("print", "--no-delta", trace)
        counts = re.findall(r"^.*the tracer discarded (\d+) event.*\n", text.err, re.M)
        self.assertEqual((sum(map(int, counts)), len(counts)), (losses, text.err.count("warning:")))
        if program.trace.types.is_plain and shutil.which("babeltrace2"):
            peer = run("babeltrace2", "--no-delta", trace, check=True).stdout
            self.assertEqual(sorted(text.stdout.split(b"\n")), sorted(peer.split(b"\n")))

    def test_random_schemas(self):
        for first in range(0, len(SEEDS), SEEDS_AT_ONCE):
            seeds, folder = SEEDS[first:first + SEEDS_AT_ONCE], self.folder()
            programs = [TracerProgram(dialect, seed) for seed in seeds
                        for dialect in ("babeltrace", "tsdl", "ctf2")]
            with self.subTest(seeds=seeds):
                lines = iter(self.emit(folder, programs))
                for program in programs:
                    trace = folder / program.prefix
                    expected, losses = self.collect(trace, program, lines)
                    with self.subTest(program.prefix):
                        self.check_trace(trace, program, expected, losses)


if __name__ == "__main__":
    unittest.main()
