"""What the tests of --debug-info and --symbols share."""
import re
import shutil
import tempfile
import unittest
from pathlib import Path

from harness import TESTDATA, TSDL, Case, run

EMPTY = {"bin": "", "func": "", "src": ""}
HAS_LIBDW = b"without libdw" not in run(TSDL, "count", "--debug-info", TESTDATA / "lttng").stderr


def needs(*programs):
    absent = [name for name in programs if not shutil.which(name)] + ["libdw"] * (not HAS_LIBDW)
    return unittest.skipIf(absent, f"absent: {', '.join(absent)}")


def execute(*command, **options):
    done = run(*command, **options)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout.decode()


def addresses(program):
    lines = (line.split() for line in execute("nm", "--defined-only", program).splitlines())
    return {name: int(address, 16) for address, _, name in lines}


def build_id(program):
    return re.search(r"Build ID: (\w+)", execute("readelf", "-n", program))[1]


def addr2line(program, wanted):
    """For each address, the function that is no inlined one and the line in it."""
    blocks = re.split(r"^0x\w+\n", execute("addr2line", "-aifsC", "-e", program, *map(hex, wanted)),
                      flags=re.M)[1:]
    return [(block.splitlines()[-2], block.splitlines()[-1].split(" (")[0]) for block in blocks]


class SymbolCase(Case):
    @classmethod
    def setUpClass(cls):
        cls.root = Path(tempfile.mkdtemp(prefix="tsdl-test-"))
        cls.addClassCleanup(shutil.rmtree, cls.root, ignore_errors=True)
        cls.root.chmod(0o755)

    def assert_warnings(self, done, name, *reasons):
        """Those of this binary; the system's own may be stripped."""
        lines = [line for line in done.err.splitlines() if f"/{name}: " in line]
        self.assertEqual(len(lines), len(reasons), done.err)
        for line, reason in zip(lines, reasons):
            self.assertRegex(line, f"warning: .*{reason}.*no-symbols")
