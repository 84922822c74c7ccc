"""Finds libtsdl, and declares the part of it that the package calls."""
from __future__ import annotations

import ctypes
import functools
import os
import shutil
import sys
from collections.abc import Iterator
from ctypes import POINTER, c_bool, c_char_p, c_int, c_int64, c_size_t, c_uint, c_uint64, c_void_p
from pathlib import Path
from typing import Any

from ._errors import LibraryError

NAME = "libtsdl.so.1"
SEVERITY_ERROR = 2
RENDER_SOURCE = 1

Observer = ctypes.CFUNCTYPE(None, c_void_p, c_void_p)
Writer = ctypes.CFUNCTYPE(c_int, c_void_p, c_void_p, c_size_t)
ErrorOut = POINTER(c_void_p)


class ReaderOptions(ctypes.Structure):
    _fields_ = [("size", c_size_t), ("metadata_path", c_char_p), ("decryptor", c_void_p),
                ("clock_offset_ns", c_int64), ("idle_ms", ctypes.c_uint32), ("strict", c_bool),
                ("follow", c_bool), ("force_correlate", c_bool), ("file_order", c_bool),
                ("extent", c_char_p)]


class ArrowOptions(ctypes.Structure):
    _fields_ = [("size", c_size_t), ("columns", POINTER(c_char_p)), ("batch_rows", c_size_t),
                ("batch_bytes", c_size_t), ("timestamps", c_bool), ("wide_varints", c_bool),
                ("tolerate_damage", c_bool), ("merged_name", c_char_p)]


class Sink(ctypes.Structure):
    _fields_ = [("write", Writer), ("data", c_void_p)]


class StatisticsOptions(ctypes.Structure):
    _fields_ = [("size", c_size_t), ("by", POINTER(c_char_p)), ("of", c_char_p), ("top", c_size_t),
                ("pairs", POINTER(c_char_p)), ("pair_count", c_size_t), ("subject", c_int),
                ("histogram", c_bool)]


class CutOptions(ctypes.Structure):
    _fields_ = [("size", c_size_t), ("format", c_int), ("keep_state", c_bool),
                ("kept", POINTER(c_char_p)), ("kept_count", c_size_t),
                ("redacted", POINTER(c_char_p)), ("redacted_count", c_size_t)]


# The result, then the arguments.
SIGNATURES: dict[str, list[Any]] = {
    "tsdl_arrow_cancel": [None, c_void_p, c_char_p],
    "tsdl_arrow_free": [None, c_void_p],
    "tsdl_arrow_into_stream": [c_bool, c_void_p, c_char_p, c_void_p, ErrorOut],
    "tsdl_arrow_new": [c_void_p, c_void_p, POINTER(ArrowOptions), ErrorOut],
    "tsdl_arrow_new_slices": [c_void_p, c_void_p, POINTER(ArrowOptions), POINTER(c_char_p),
                              c_size_t, ErrorOut],
    "tsdl_arrow_next": [c_bool, c_void_p, POINTER(c_size_t), c_void_p, ErrorOut],
    "tsdl_arrow_schema": [c_bool, c_void_p, c_size_t, c_void_p],
    "tsdl_arrow_table_count": [c_size_t, c_void_p],
    "tsdl_arrow_table_name": [c_char_p, c_void_p, c_size_t],
    "tsdl_diagnostic_check": [c_char_p, c_void_p],
    "tsdl_diagnostic_render": [c_size_t, c_void_p, c_uint, c_char_p, c_size_t],
    "tsdl_diagnostic_severity": [c_int, c_void_p],
    "tsdl_diagnostics_at": [c_void_p, c_void_p, c_size_t],
    "tsdl_diagnostics_count": [c_size_t, c_void_p],
    "tsdl_error_diagnostics": [c_void_p, c_void_p],
    "tsdl_error_free": [None, c_void_p],
    "tsdl_error_message": [c_char_p, c_void_p],
    "tsdl_export_ctf": [c_bool, c_void_p, c_char_p, POINTER(CutOptions), ErrorOut],
    "tsdl_metadata_open": [c_void_p, c_char_p, c_void_p, ErrorOut],
    "tsdl_metadata_unref": [None, c_void_p],
    "tsdl_reader_exclude_events": [None, c_void_p, c_char_p],
    "tsdl_reader_extent": [c_char_p, c_void_p, ErrorOut],
    "tsdl_reader_free": [None, c_void_p],
    "tsdl_reader_on_diagnostic": [None, c_void_p, Observer, c_void_p],
    "tsdl_reader_open_many": [c_void_p, POINTER(c_char_p), c_size_t, POINTER(ReaderOptions),
                              ErrorOut],
    "tsdl_reader_select_events": [None, c_void_p, c_char_p],
    "tsdl_reader_select_partition": [c_bool, c_void_p, c_size_t, c_size_t, ErrorOut],
    "tsdl_reader_select_times": [c_bool, c_void_p, c_int64, c_int64, ErrorOut],
    "tsdl_reader_select_where": [c_bool, c_void_p, c_char_p, ErrorOut],
    "tsdl_reader_set_jobs": [None, c_void_p, c_uint],
    "tsdl_reader_set_limit": [None, c_void_p, c_uint64],
    "tsdl_reader_set_resync": [None, c_void_p, c_bool],
    "tsdl_reader_statistics": [c_bool, c_void_p, POINTER(StatisticsOptions), c_void_p, ErrorOut],
    "tsdl_statistics_free": [None, c_void_p],
    "tsdl_statistics_write": [c_bool, c_void_p, c_int, c_void_p, ErrorOut],
    "tsdl_trace_writer_append_json": [c_bool, c_void_p, c_char_p, c_size_t, c_char_p, c_uint64,
                                      ErrorOut],
    "tsdl_trace_writer_close": [c_bool, c_void_p, ErrorOut],
    "tsdl_trace_writer_discard": [None, c_void_p],
    "tsdl_trace_writer_open": [c_void_p, c_char_p, c_void_p, c_void_p, ErrorOut],
}


def candidates() -> Iterator[str]:
    if os.environ.get("TSDL_LIBRARY"):
        yield os.environ["TSDL_LIBRARY"]
        return
    package = Path(__file__).resolve().parent
    yield str(package / NAME)
    if package.match("tools/python/src/tsdl"):
        yield str(package.parents[3] / ".libs" / NAME)
    yield NAME
    # The loader knows neither a private prefix nor, before ldconfig has run, /usr/local.
    command = shutil.which("tsdl")
    prefixes = [Path(command).resolve().parents[1]] if command else []
    for prefix in [*prefixes, Path(sys.prefix), Path("/usr/local")]:
        yield from (str(prefix / folder / NAME) for folder in ("lib", "lib64"))


def load(path: str) -> ctypes.CDLL:
    loaded = ctypes.CDLL(path)
    for name, (result, *arguments) in SIGNATURES.items():
        function = getattr(loaded, name)
        function.restype, function.argtypes = result, arguments
    return loaded


@functools.cache
def library() -> ctypes.CDLL:
    failures = []
    for path in candidates():
        try:
            return load(path)
        except (OSError, AttributeError) as failure:
            failures.append(f"\n  {failure}")
    raise LibraryError("cannot load libtsdl. Run `make install` in its source folder, or set "
                       f"TSDL_LIBRARY to the path of {NAME}. Tried:{''.join(failures)}")
