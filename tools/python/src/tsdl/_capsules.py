"""Arrow's C structures, and the capsules in which its Python protocol passes them."""
from __future__ import annotations

import ctypes
import functools
from ctypes import c_char_p, c_int64, c_void_p
from typing import Any

from ._library import library


class Exported(ctypes.Structure):
    capsule_name = b""


class Schema(Exported):
    capsule_name = b"arrow_schema"
    _fields_ = [("texts", c_void_p * 3), ("numbers", c_int64 * 2), ("pointers", c_void_p * 4)]


class Array(Exported):
    capsule_name = b"arrow_array"
    _fields_ = [("numbers", c_int64 * 5), ("pointers", c_void_p * 5)]


class Stream(Exported):
    capsule_name = b"arrow_array_stream"
    _fields_ = [("pointers", c_void_p * 5)]


@functools.cache
def capsule_maker() -> Any:
    """Unlike the library's other functions, it needs the interpreter's lock."""
    return ctypes.PYFUNCTYPE(ctypes.py_object, c_char_p, c_void_p)(
        ("tsdl_arrow_into_capsule", library()))


def into_capsule(structure: Exported) -> object:
    return capsule_maker()(structure.capsule_name, ctypes.byref(structure))


class Batch:
    """A record batch, for one consumer to take."""

    def __init__(self, schema: Schema, array: Array) -> None:
        self.capsules = into_capsule(schema), into_capsule(array)

    def __arrow_c_array__(self, requested_schema: object = None) -> tuple[object, object]:
        return self.capsules
