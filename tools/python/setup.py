"""Builds libtsdl and the command, and puts them into the package."""
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from setuptools import Distribution, setup
from setuptools.command.bdist_wheel import bdist_wheel
from setuptools.command.build_py import build_py
from setuptools.command.sdist import sdist

HERE = Path(__file__).resolve().parent
# The C sources: inside the sdist, or around the package in the repository.
SOURCES = HERE / "native" if (HERE / "native").is_dir() else HERE.parent.parent
LIBRARY = "libtsdl.so.1"
GLIB = "glib-2.0 >= 2.68"
# Programs, with the Debian packages that have them.
COMPILERS = {"cc": "gcc", "make": "make", "pkg-config": "pkg-config"}
GENERATORS = {"autoreconf": "autoconf", "automake": "automake", "libtoolize": "libtool",
              "flex": "flex", "bison": "bison"}


def check_needs() -> None:
    if not (SOURCES / "configure.ac").is_file():
        raise SystemExit("tsdl: the C sources are not around this package; install it from the "
                         "repository or the sdist, or name a built library in TSDL_LIBRARY")
    programs = COMPILERS if (SOURCES / "configure").is_file() else {**COMPILERS, **GENERATORS}
    missing = [package for program, package in programs.items() if not shutil.which(program)]
    if "pkg-config" in missing or subprocess.call(["pkg-config", "--exists", GLIB]):
        missing.append("libglib2.0-dev")
    if missing:
        raise SystemExit("tsdl: to build the library, install these Debian packages or your "
                         f"system's equivalents: {' '.join(missing)}")


def configured_tree(scratch: Path) -> Path:
    """The sources themselves if they are configured, and otherwise a copy."""
    check_needs()
    if (SOURCES / "config.status").is_file():
        return SOURCES
    tree = Path(shutil.copytree(SOURCES, scratch / "tree",
                                ignore=shutil.ignore_patterns(".git", "build")))
    if not (tree / "configure").is_file():
        subprocess.check_call(["autoreconf", "--install"], cwd=tree)
    subprocess.check_call(["sh", "configure", "-q", "--disable-dependency-tracking"], cwd=tree)
    return tree


def built_files(scratch: Path) -> dict[str, Path]:
    if os.environ.get("TSDL_LIBRARY"):
        library = Path(os.environ["TSDL_LIBRARY"]).absolute()
        commands = [path for path in (library.parent.parent / "tsdl",
                                      library.parent.parent / "bin/tsdl") if path.is_file()]
        return {LIBRARY: library, **({"tsdl": commands[0]} if commands else {})}
    tree = configured_tree(scratch)
    subprocess.check_call(["make", "-s", f"-j{os.cpu_count() or 1}"], cwd=tree)
    return {LIBRARY: tree / ".libs" / LIBRARY, "tsdl": tree / "tsdl"}


class BuildWithLibrary(build_py):
    def run(self) -> None:
        super().run()
        package = HERE / "src/tsdl" if self.editable_mode else Path(self.build_lib, "tsdl")
        if self.editable_mode and (SOURCES / ".libs" / LIBRARY).is_file():
            return
        with tempfile.TemporaryDirectory() as scratch:
            for name, path in built_files(Path(scratch)).items():
                shutil.copy(path, package / name)


class SdistWithSources(sdist):
    def make_release_tree(self, base_dir: str, files: list[str]) -> None:
        """Adds the files of the project's tarball, which need neither flex nor bison."""
        super().make_release_tree(base_dir, files)
        native = Path(base_dir, "native").resolve()
        with tempfile.TemporaryDirectory() as scratch:
            subprocess.check_call(["make", "-s", "distdir", f"distdir={native}",
                                   f"top_distdir={native}"], cwd=configured_tree(Path(scratch)))


class WheelForAnyPython(bdist_wheel):
    def get_tag(self) -> tuple[str, str, str]:
        """ctypes loads the library, so only the platform matters."""
        return "py3", "none", super().get_tag()[2]


class DistributionWithLibrary(Distribution):
    def has_ext_modules(self) -> bool:
        return True


setup(cmdclass={"build_py": BuildWithLibrary, "sdist": SdistWithSources,
                "bdist_wheel": WheelForAnyPython}, distclass=DistributionWithLibrary)
