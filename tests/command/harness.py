"""What the tests of the command share. `make check` sets TSDL; it may name a wrapper script."""
import json
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
TESTDATA = ROOT / "testdata"
TSDL = os.environ.get("TSDL", str(ROOT / "tsdl"))
BUILD_DIR = Path(os.environ.get("TSDL_BUILD_DIR", ROOT))
# Set by tools/variant for builds that are slower or larger than the product, or for another host.
VARIANT = os.environ.get("TSDL_VARIANT", "")

needs_babeltrace2 = unittest.skipUnless(shutil.which("babeltrace2"), "babeltrace2 is absent")


def test_program(name):
    """The command that runs a program of the build, under TSDL_EMULATOR if that is set."""
    return [*os.environ.get("TSDL_EMULATOR", "").split(), BUILD_DIR / name]


def run(*command, stdin=b"", env=None, timeout=120, **options):
    return subprocess.run([str(word) for word in command], input=stdin, capture_output=True,
                          env={**os.environ, "TZ": "UTC", **(env or {})}, timeout=timeout,
                          **options)


class Case(unittest.TestCase):
    maxDiff = None

    def folder(self):
        path = Path(tempfile.mkdtemp(prefix="tsdl-test-"))
        self.addCleanup(shutil.rmtree, path, ignore_errors=True)
        return path

    def trace(self, metadata, **streams):
        """A trace directory with this metadata and a file for each keyword."""
        path = self.folder()
        (path / "metadata").write_bytes(
            metadata.encode() if isinstance(metadata, str) else metadata)
        for name, content in streams.items():
            (path / name).write_bytes(content)
        return path

    def tsdl(self, *arguments, status=0, **options):
        """Runs the command, and checks its exit status and that no sanitizer spoke."""
        done = run(TSDL, *arguments, **options)
        done.out = done.stdout.decode(errors="replace")
        done.err = done.stderr.decode(errors="replace")
        self.assertNotRegex(done.err, "Sanitizer|runtime error:|CRITICAL")
        if status is not None:
            self.assertEqual(done.returncode, status, done.err)
        return done

    def events(self, *arguments, **options):
        done = self.tsdl("print", "-f", "jsonl", *arguments, **options)
        return [json.loads(line) for line in done.stdout.splitlines()]
