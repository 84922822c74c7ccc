"""The compilers that a generated tracer must suit. Those that are not installed are left out."""
import shutil
from dataclasses import dataclass

from harness import run

WARNINGS = ("-Wall -Wextra -Wconversion -Wsign-conversion -Wshadow -Wcast-qual -Wcast-align "
            "-Wundef -pedantic -Werror")
SANITIZERS = "-fsanitize=address,undefined -fno-sanitize-recover=all"
CORTEX_M = "clang -std=c99 -ffreestanding -Os -c --target="


@dataclass
class Compiler:
    command: str
    runner: str = ""

    def is_installed(self):
        return all(shutil.which(word) for word in [self.command.split()[0], *self.runner.split()])

    def check(self, case, done):
        if done.returncode or done.stderr:
            case.fail(f"{self.command}: {done.returncode}\n{done.stderr.decode()[:3000]}")

    def compile(self, case, source, *options):
        """Returns the program or object file. Any warning fails the test."""
        output = source.with_suffix(".out")
        done = run(*self.command.split(), *WARNINGS.split(), *options, source, "-o", output,
                   timeout=600)
        self.check(case, done)
        return output

    def execute(self, case, source, *options):
        done = run(*self.runner.split(), self.compile(case, source, *options))
        self.check(case, done)
        return done.stdout


def installed(*compilers):
    return [compiler for compiler in compilers if compiler.is_installed()]


HOSTS = installed(
    Compiler(f"gcc -std=c99 {SANITIZERS}"),
    Compiler(f"clang++ -x c++ -std=c++20 {SANITIZERS}"),
    Compiler("s390x-linux-gnu-gcc -std=c99 -O2 -static", "qemu-s390x"))
CONTROLLERS = installed(Compiler(f"{CORTEX_M}thumbv6m-none-eabi"))
CHECKERS = installed(
    Compiler("g++ -x c++ -std=c++11 -fsyntax-only"),
    Compiler("clang -x c -std=c99 -fsyntax-only"),
    Compiler("gcc -x c -std=c99 -ffreestanding -fsyntax-only"))
