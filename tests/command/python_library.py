"""The shared library that the tests of the Python package load."""
import ctypes
import os

from harness import BUILD_DIR

LIBRARY = BUILD_DIR / ".libs/libtsdl.so.1"
SKIPPED = 77


def reason_not_to_load():
    if os.environ.get("TSDL_EMULATOR") or not LIBRARY.exists():
        return "the build has no shared library for this machine"
    content = LIBRARY.read_bytes()
    if content[4] * 4 != ctypes.sizeof(ctypes.c_void_p) or b"san_init" in content:
        return "Python cannot load a library of another word size, or with sanitizers"
    return None
