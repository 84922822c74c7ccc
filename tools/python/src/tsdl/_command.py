"""The `tsdl` that pip installs: it gives way to the real command."""
import os
import sys
from pathlib import Path


def main() -> None:
    package = Path(__file__).resolve().parent
    is_editable = package.match("tools/python/src/tsdl")
    places = [package, package.parents[3]] if is_editable else [package]
    for command in (place / "tsdl" for place in places):
        if command.is_file():
            os.execv(command, ["tsdl", *sys.argv[1:]])
    sys.exit("tsdl: this package was built from TSDL_LIBRARY alone, and holds no command")
