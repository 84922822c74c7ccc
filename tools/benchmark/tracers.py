"""The tracers that `tsdl generate` and barectf make for one schema: time and size of code."""
import json
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from .measure import Failure, Report, execute, measure_in_turn
from .traces import HERE, PRODUCERS, ROOT

TSDL = ROOT / "tsdl"
SCHEMAS = {"barectf": "firmware.yaml", "barectf-packed": "packed.yaml"}
COMPILERS = {"cc": ["cc"],
             "Cortex-M4": ["clang", "--target=thumbv7em-none-eabi"],
             "Cortex-M0": ["clang", "--target=thumbv6m-none-eabi"]}
# barectf's accessors are left out of its size, and so is the platform code that it needs.
BARECTF_FUNCTIONS = re.compile(r"_\w+|barectf_(init|default_\w+)")
LIBRARY_HEADERS = {
    "assert.h": "#define assert(condition) ((void)0)\n",
    "string.h": "#include <stddef.h>\n"
                "void *memcpy(void *, const void *, size_t);\nsize_t strlen(const char *);\n"}


@dataclass
class Tracers:
    name: str
    folder: Path

    def generate(self) -> None:
        (self.folder / "library").mkdir(parents=True)
        execute(["barectf", "generate", PRODUCERS / SCHEMAS[self.name]], cwd=self.folder)
        execute([TSDL, "generate", self.folder / "metadata", "-o", self.folder / "tracer.h"])
        for name, text in LIBRARY_HEADERS.items():
            (self.folder / "library" / name).write_text(text)
        functions = re.findall(r"^static inline bool (trace_\w+[^_])\(",
                               (self.folder / "tracer.h").read_text(), re.M)
        table = ", ".join(f"(void (*)(void)){name}" for name in functions)
        (self.folder / "tracer.c").write_text(
            f'#include "tracer.h"\nvoid (*const functions[])(void) = {{ {table} }};\n')

    def program(self, level: str, *defines: str) -> Path:
        program = self.folder / "".join(["emit", level, *defines])
        execute(["cc", level, "-DNDEBUG", *defines, *["-DPACKED"] * self.name.endswith("packed"),
                 f"-I{self.folder}", HERE / "emit.c", "-o", program])
        return program

    def emitted(self, program: Path) -> list[object]:
        capture = self.folder / "capture"
        execute([program, 5000, capture])
        return [json.loads(line) for line in execute(
            [TSDL, "print", "--strict", "-f", "jsonl", "--metadata", self.folder / "metadata",
             capture]).splitlines()]

    def time(self, report: Report, level: str, events: int) -> None:
        ours, peer = self.program(level), self.program(level, "-DBARECTF")
        wanted = self.emitted(peer)
        if len(wanted) != 5000 or self.emitted(ours) != wanted:
            raise Failure(f"the tracers of {self.name} write different events")
        own_time, peer_time = measure_in_turn([ours, events], [peer, events], events)
        report.add(f"{self.name}, {level}", own_time, ("barectf", peer_time), ratio=1)

    def code_size(self, compiler: list[str], source: str) -> int:
        code = self.folder / "code.o"
        execute([*compiler, "-Os", f"-I{self.folder / 'library'}", "-c", self.folder / source,
                 "-o", code])
        symbols = re.findall(r"^\w+ (\w+) [tT] (\S+)$", execute(["nm", "-S", code]), re.M)
        return sum(int(size, 16) for size, name in symbols
                   if source != "barectf.c" or BARECTF_FUNCTIONS.match(name))

    def size(self, report: Report, target: str) -> None:
        ours, peer = (self.code_size(COMPILERS[target], source)
                      for source in ("tracer.c", "barectf.c"))
        if report.judges and ours > peer:
            report.missed.append(f"{report.section}: {self.name}, {target}")
        verdict = ("1x", "met" if ours <= peer else "MISSED") if report.judges else ("", "")
        report.line(f"{self.name}, {target}", f"{ours:,}", "", "barectf", f"{peer:,}",
                    f"{peer / ours:.2f}", *verdict)


def compare_tracers(report: Report, scratch: Path, events: int) -> None:
    all_tracers = [Tracers(name, scratch / f"tracers-{name}") for name in SCHEMAS]
    report.begin(f"Generated tracers, {events:,} events")
    for tracers in all_tracers:
        tracers.generate()
        for level in "-O2", "-Os":
            tracers.time(report, level, events)
    report.section = "Generated tracers, code at -Os"
    print(f"\n{report.section}")
    report.line("schema, target", "bytes", "", "against", "bytes", "ratio", "target", "verdict")
    for tracers in all_tracers:
        for target, compiler in COMPILERS.items():
            if shutil.which(compiler[0]):
                tracers.size(report, target)
