"""One pass of libtsdl over a set of traces."""
from __future__ import annotations

import ctypes
import inspect
import operator
import os
import warnings
from collections.abc import Mapping, Sequence
from ctypes import byref, c_char_p, c_size_t, c_void_p
from datetime import datetime, timedelta, timezone
from typing import Any, Literal, TypedDict, Union

from ._capsules import Array, Batch, Schema, Stream
from ._errors import DamageWarning, Error, TraceWarning
from ._library import RENDER_SOURCE, SEVERITY_ERROR, ArrowOptions, Observer, ReaderOptions, library

Path = Union[str, bytes, "os.PathLike[str]"]
Settings = Mapping[str, Any]
Pairs = Sequence[tuple[str, str]]
EARLIEST, LATEST = -2**63, 2**63 - 1
LARGEST_SIZE = c_size_t(-1).value
ALL_PROCESSORS, MOST_JOBS = 0, 65536


class Options(TypedDict, total=False):
    """The keywords that `read`, `read_all` and `batches` share."""

    columns: Sequence[str] | None
    where: str | Sequence[str] | None
    exclude: str | Sequence[str] | None
    begin: int | datetime | None
    end: int | datetime | None
    limit: int | None
    partition: tuple[int, int] | None
    extent: str | None
    metadata: Path | None
    resync: bool
    clock_offset: int
    on_damage: Literal["warn", "raise", "stop"]
    timestamps: bool
    wide_varints: bool
    batch_rows: int
    batch_bytes: int
    jobs: int | None


def number(name: str, value: Any, default: int, least: int = 0, most: int = LARGEST_SIZE) -> int:
    """ctypes would wrap a value that is out of range."""
    if value is None:
        return default
    try:
        result = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be an integer, not {type(value).__name__}") from None
    if not least <= result <= most:
        raise ValueError(f"{name} must be from {least} to {most}, not {result}")
    return result


def nanoseconds(name: str, value: Any, default: int) -> int:
    """A date without a zone is in UTC, as those of the column `ts` are."""
    if isinstance(value, datetime):
        epoch = datetime(1970, 1, 1, tzinfo=None if value.utcoffset() is None else timezone.utc)
        value = ((value - epoch) // timedelta(microseconds=1) * 1000
                 + getattr(value, "nanosecond", 0))
    return number(name, value, default, EARLIEST, LATEST)


def c_text(text: Path) -> bytes:
    encoded = os.fsencode(text)
    if b"\0" in encoded:
        raise ValueError(f"{text!r} holds a NUL")
    return encoded


def c_texts(texts: Sequence[Path]) -> ctypes.Array[c_char_p]:
    return (c_char_p * (len(texts) + 1))(*map(c_text, texts))


def c_pairs(pairs: Pairs) -> ctypes.Array[c_char_p]:
    """An array of `tsdl_slice_pair`, each of which is two pointers."""
    if any(isinstance(pair, str) or len(pair) != 2 for pair in pairs):
        raise TypeError("pairs must be a list of (begin, end)")
    return c_texts([name for pair in pairs for name in pair])


def as_list(texts: str | Sequence[str] | None) -> list[str]:
    return [texts] if isinstance(texts, str) else list(texts or ())


def diagnostic_text(diagnostic: int, flags: int = 0) -> str:
    size = library().tsdl_diagnostic_render(diagnostic, flags, None, 0) + 1
    text = ctypes.create_string_buffer(size)
    library().tsdl_diagnostic_render(diagnostic, flags, text, size)
    return text.value.decode(errors="replace").rstrip()


def is_error(diagnostic: int) -> bool:
    return bool(library().tsdl_diagnostic_severity(diagnostic) == SEVERITY_ERROR)


def call(function: Any, *arguments: Any, shows_source: bool = False) -> Any:
    """Calls a function whose last argument is a `tsdl_error **`, and raises that error."""
    error = c_void_p()
    result = function(*arguments, byref(error))
    if not error:
        return result
    message = library().tsdl_error_message(error).decode(errors="replace")
    listed = library().tsdl_error_diagnostics(error)
    diagnostics = [library().tsdl_diagnostics_at(listed, index)
                   for index in range(library().tsdl_diagnostics_count(listed))]
    causes = {diagnostic_text(each): library().tsdl_diagnostic_check(each).decode()
              for each in diagnostics if is_error(each)}
    check = causes.pop(message, "")
    if shows_source:
        message = diagnostic_text(diagnostics[-1], RENDER_SOURCE)
    library().tsdl_error_free(error)
    raise Error("\n".join([message, *causes]), check)


def as_warning(diagnostic: int) -> TraceWarning:
    return (DamageWarning if is_error(diagnostic) else TraceWarning)(diagnostic_text(diagnostic))


def warn(warning: TraceWarning) -> None:
    """Blames the nearest line outside the package."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(warning, stacklevel=level)


def warn_of_all(arrow: int, diagnostic: int) -> None:
    """An exception cannot pass through a consumer of the stream, so it cancels the stream."""
    try:
        warn(as_warning(diagnostic))
    except BaseException as failure:
        text = str(failure) or type(failure).__name__
        library().tsdl_arrow_cancel(arrow, text.encode(errors="replace"))


def warn_of_oddities(arrow: int, diagnostic: int) -> None:
    if not is_error(diagnostic):
        warn_of_all(arrow, diagnostic)


# Streams may outlive every other object of the package.
STREAM_OBSERVERS = {True: Observer(warn_of_all), False: Observer(warn_of_oddities)}


def select(reader: int, globs: Sequence[str], options: Settings) -> None:
    for glob in globs:
        library().tsdl_reader_select_events(reader, c_text(glob))
    for glob in as_list(options.get("exclude")):
        library().tsdl_reader_exclude_events(reader, c_text(glob))
    for condition in as_list(options.get("where")):
        call(library().tsdl_reader_select_where, reader, c_text(condition), shows_source=True)
    if options.get("begin") is not None or options.get("end") is not None:
        call(library().tsdl_reader_select_times, reader,
             nanoseconds("begin", options.get("begin"), EARLIEST),
             nanoseconds("end", options.get("end"), LATEST))
    if options.get("limit") is not None:
        library().tsdl_reader_set_limit(reader, number("limit", options["limit"], 0, 0, LATEST))
    if partition := options.get("partition"):
        index, count = (number("partition", each, 0) for each in partition)
        call(library().tsdl_reader_select_partition, reader, index, count)


def open_reader(paths: Sequence[Path], globs: Sequence[str], options: Settings) -> int:
    metadata, extent = options.get("metadata"), options.get("extent")
    settings = ReaderOptions(
        size=ctypes.sizeof(ReaderOptions),
        metadata_path=None if metadata is None else c_text(metadata),
        extent=None if extent is None else c_text(extent),
        clock_offset_ns=number("clock_offset", options.get("clock_offset"), 0, EARLIEST, LATEST),
        strict=options.get("on_damage") == "stop")
    jobs = number("jobs", options.get("jobs"), ALL_PROCESSORS, 1, MOST_JOBS)
    reader: int = call(library().tsdl_reader_open_many, c_texts(paths), len(paths), settings)
    library().tsdl_reader_set_jobs(reader, jobs)
    library().tsdl_reader_set_resync(reader, bool(options.get("resync")))
    try:
        select(reader, globs, options)
    except BaseException:
        library().tsdl_reader_free(reader)
        raise
    return reader


def take_extent(paths: Sequence[Path], options: Settings) -> str:
    reader = open_reader(paths, [], options)
    try:
        text: bytes = call(library().tsdl_reader_extent, reader)
        return text.decode()
    finally:
        library().tsdl_reader_free(reader)


def arrow_options(options: Settings) -> ArrowOptions:
    if unknown := sorted(options.keys() - Options.__optional_keys__):
        raise TypeError(f"unexpected keyword argument {unknown[0]!r}")
    on_damage, columns = options.get("on_damage", "warn"), options.get("columns")
    if on_damage not in ("warn", "raise", "stop"):
        raise ValueError(f"on_damage must be 'warn', 'raise' or 'stop', not {on_damage!r}")
    if isinstance(columns, str):
        columns = [columns]
    return ArrowOptions(
        size=ctypes.sizeof(ArrowOptions),
        columns=None if columns is None else c_texts(columns),
        batch_rows=number("batch_rows", options.get("batch_rows"), 0, 1),
        batch_bytes=number("batch_bytes", options.get("batch_bytes"), 0, 1),
        timestamps=bool(options.get("timestamps")),
        wide_varints=bool(options.get("wide_varints")),
        tolerate_damage=on_damage == "warn")


class Reading:
    """Owns a `tsdl_arrow`. With `pairs`, its table is of slices. Use it in a `with` statement."""

    def __init__(self, paths: Sequence[Path], globs: Sequence[str], options: Settings,
                 pairs: Pairs | None = None, merged_name: str | None = None) -> None:
        names = c_pairs(pairs or ())
        settings = arrow_options(options)
        settings.merged_name = None if merged_name is None else c_text(merged_name)
        self.tolerates_damage: bool = settings.tolerate_damage
        self.reader = open_reader(paths, globs, options)
        self.arrow: int | None = (
            call(library().tsdl_arrow_new, self.reader, settings) if pairs is None else
            call(library().tsdl_arrow_new_slices, self.reader, settings, names, len(pairs)))
        heard: list[TraceWarning] = []
        self.heard = heard
        self.observer = Observer(lambda _, diagnostic: heard.append(as_warning(diagnostic)))
        library().tsdl_reader_on_diagnostic(self.reader, self.observer, None)

    def __enter__(self) -> Reading:
        return self

    def __exit__(self, *_: object) -> None:
        library().tsdl_arrow_free(self.arrow)
        self.arrow = None

    def name(self, table: int) -> str:
        return str(library().tsdl_arrow_table_name(self.arrow, table).decode())

    def names(self) -> list[str]:
        return [self.name(table) for table in range(library().tsdl_arrow_table_count(self.arrow))]

    def schema(self, table: int) -> Schema:
        schema = Schema()
        library().tsdl_arrow_schema(self.arrow, table, byref(schema))
        return schema

    def pass_on_warnings(self) -> None:
        while self.heard:
            warning = self.heard.pop(0)
            if self.tolerates_damage or not isinstance(warning, DamageWarning):
                warn(warning)

    def next(self) -> tuple[str, Batch] | None:
        table, array = c_size_t(), Array()
        try:
            if not call(library().tsdl_arrow_next, self.arrow, byref(table), byref(array)):
                return None
            return self.name(table.value), Batch(self.schema(table.value), array)
        finally:
            self.pass_on_warnings()

    def into_stream(self, name: str) -> Stream:
        """The stream takes the reading over, and calls no Python code but for warnings."""
        stream, arrow, self.arrow = Stream(), self.arrow, None
        library().tsdl_reader_on_diagnostic(
            self.reader, STREAM_OBSERVERS[self.tolerates_damage], arrow)
        call(library().tsdl_arrow_into_stream, arrow, name.encode(), byref(stream))
        return stream
