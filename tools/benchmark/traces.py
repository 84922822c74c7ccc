"""Records or generates the benchmark's traces, and keeps them."""
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from .measure import Failure, execute

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
PRODUCERS = ROOT / "testdata" / "producers"

PREAMBLE = """/* CTF 1.8 */
trace { major = 1; minor = 8; byte_order = le; };
typealias integer { size = 32; } := u32;
stream { event.header := struct { u32 id; }; };
"""


def large_metadata(kind: str, count: int) -> str:
    """Valid metadata with `count` events, aliases, members or labels."""
    def repeat(pattern: str) -> str:
        return "".join(pattern.replace("#", str(number)) + "\n" for number in range(count))

    def event(fields: str) -> str:
        return f"event {{ name = e; id = 0; fields := struct {{ {fields} }}; }};\n"

    if kind == "events":
        return PREAMBLE + repeat("event { name = e#; id = #; fields := struct { u32 a; }; };")
    if kind == "aliases":
        return PREAMBLE + repeat("typealias integer { size = 8; } := t#;") + event("t0 a;")
    if kind == "members":
        return PREAMBLE + event(repeat("u32 m#;"))
    return PREAMBLE + event(f"enum : u32 {{ {repeat('L# = #,')} }} a;")


class Traces:
    def __init__(self, cache: Path, scratch: Path) -> None:
        self.cache = cache
        self.generator = scratch / "generate"

    def kept(self, name: str, make: Callable[[Path], object]) -> Path:
        path = self.cache / name
        if not path.exists():
            print(f"making {path}", file=sys.stderr)
            with tempfile.TemporaryDirectory(dir=self.cache) as folder:
                make(Path(folder, "trace"))
                Path(folder, "trace").rename(path)
        return path

    def generate(self, path: Path, shape: str, events: int, streams: int) -> None:
        if not self.generator.exists():
            execute(["cc", "-O2", HERE / "generate.c", "-o", self.generator])
        path.mkdir()
        execute([self.generator, shape, events, streams], cwd=path)

    def lttng(self, events: int) -> Path:
        return self.kept(f"lttng-{events}", lambda path: execute(
            [PRODUCERS / "record-lttng", path, "1M", HERE / "workload.c", events]))

    def packed(self, events: int) -> Path:
        return self.kept(f"packed-{events}", lambda path: execute(
            [PRODUCERS / "record-barectf", path, "packed", events, 65536]))

    def synthetic(self, shape: str, events: int, streams: int = 1) -> Path:
        return self.kept(f"{shape}-{events}-{streams}",
                         lambda path: self.generate(path, shape, events, streams))

    @contextmanager
    def passing(self, shape: str, events: int, streams: int = 1) -> Iterator[Path]:
        """A trace that is too large to keep."""
        if shutil.disk_usage(self.cache).free < 80 * events:
            raise Failure(f"{self.cache} has no room for {events:,} events")
        with tempfile.TemporaryDirectory(dir=self.cache) as folder:
            self.generate(Path(folder, "trace"), shape, events, streams)
            yield Path(folder, "trace")
