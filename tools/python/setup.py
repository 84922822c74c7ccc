"""Puts libtsdl into the package, if it has been built, so that it need not be installed."""
import os
from pathlib import Path

from setuptools import Distribution, setup
from setuptools.command.build_py import build_py

NAME = "libtsdl.so.1"
BUILT = Path(__file__).resolve().parent / "../../.libs" / NAME
LIBRARY = Path(os.environ.get("TSDL_LIBRARY") or BUILT)


class BuildWithLibrary(build_py):
    def run(self) -> None:
        super().run()
        copy = Path(self.build_lib, "tsdl", NAME)
        copy.unlink(missing_ok=True)
        if LIBRARY.is_file() and copy.parent.is_dir():
            self.copy_file(str(LIBRARY), str(copy))


class DistributionWithLibrary(Distribution):
    def has_ext_modules(self) -> bool:
        """Ties a wheel that holds the library to this platform."""
        return LIBRARY.is_file()


setup(cmdclass={"build_py": BuildWithLibrary}, distclass=DistributionWithLibrary)
