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
from ._library import (RENDER_SOURCE, SEVERITY_ERROR, ArrowOptions, Observer, ParsedTime,
                       ReaderOptions, SymbolOptions, TraceOffset, library)

Path = Union[str, bytes, "os.PathLike[str]"]
Settings = Mapping[str, Any]
Pairs = Sequence[tuple[str, str]]
EARLIEST, LATEST = -2**63, 2**63 - 1
LARGEST_SIZE = c_size_t(-1).value
ALL_PROCESSORS, MOST_JOBS = 0, 65536
LONGEST_MS = 2**31 - 1


class Options(TypedDict, total=False):
    """The keywords that `read`, `read_all`, `batches`, `events` and `info` share."""

    columns: Sequence[str] | None
    where: str | Sequence[str] | None
    exclude: str | Sequence[str] | None
    begin: int | str | datetime | None
    end: int | str | datetime | None
    utc: bool
    stream_intersection: bool
    limit: int | None
    partition: tuple[int, int] | None
    extent: str | None
    metadata: Path | None
    resync: bool
    clock_offset: int
    trace_offsets: Mapping[Path, int] | None
    clock_force_correlate: bool
    from_start: bool
    wait: bool
    relay_timeout_ms: int | None
    debug_info: bool
    debug_info_dir: Path | None
    debug_info_target_prefix: Path | None
    debug_info_full_path: bool
    symbols: bool | str | Sequence[str] | None
    elf: Path | Sequence[Path] | None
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


def is_url(path: Path) -> bool:
    return os.fsdecode(path).startswith(("net://", "net4://", "net6://"))


def is_read_once(path: Path) -> bool:
    """A pipe or a live session, which a look at its names would use up."""
    is_special = os.path.exists(path) and not (os.path.isfile(path) or os.path.isdir(path))
    return is_special or is_url(path) or os.fsdecode(path) == "-"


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


class Listener:
    """Holds a reader's diagnostics, since an exception cannot pass through the library."""

    def __init__(self, reader: int, tolerates_damage: bool) -> None:
        heard: list[TraceWarning] = []
        self.heard, self.tolerates_damage = heard, tolerates_damage
        self.observer = Observer(lambda _, diagnostic: heard.append(as_warning(diagnostic)))
        library().tsdl_reader_on_diagnostic(reader, self.observer, None)

    def pass_on(self) -> None:
        while self.heard:
            warning = self.heard.pop(0)
            if self.tolerates_damage or not isinstance(warning, DamageWarning):
                warn(warning)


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


def time_of(reader: int, name: str, options: Settings, default: int) -> int:
    given, time = options.get(name), ParsedTime()
    if not isinstance(given, str):
        return nanoseconds(name, given, default)
    call(library().tsdl_reader_parse_time, reader, c_text(given), bool(options.get("utc")), time)
    if time.ns != time.other_ns:
        warn(TraceWarning(f"{given!r} is ambiguous, because the clocks went back then; it is taken "
                          f"as {time.ns}ns, and the other is {time.other_ns}ns"))
    return int(time.ns)


def resolve_symbols(reader: int, options: Settings) -> None:
    """Any of these keywords turns it on, as the command's options do."""
    folder, prefix = options.get("debug_info_dir"), options.get("debug_info_target_prefix")
    symbols, files = options.get("symbols"), options.get("elf")
    full_path = bool(options.get("debug_info_full_path"))
    if options.get("debug_info") or folder or prefix or full_path or symbols or files:
        call(library().tsdl_reader_resolve_symbols, reader, SymbolOptions(
            size=ctypes.sizeof(SymbolOptions),
            debug_dir=c_text(folder) if folder else None,
            target_prefix=c_text(prefix) if prefix else None,
            fields=None if isinstance(symbols, bool) else c_texts(as_list(symbols)),
            elf_files=c_texts(files or ()), payloads=bool(symbols), full_path=full_path))


def select(reader: int, globs: Sequence[str], options: Settings) -> None:
    for glob in globs:
        library().tsdl_reader_select_events(reader, c_text(glob))
    for glob in as_list(options.get("exclude")):
        library().tsdl_reader_exclude_events(reader, c_text(glob))
    for condition in as_list(options.get("where")):
        call(library().tsdl_reader_select_where, reader, c_text(condition), shows_source=True)
    if options.get("begin") is not None or options.get("end") is not None:
        call(library().tsdl_reader_select_times, reader,
             time_of(reader, "begin", options, EARLIEST), time_of(reader, "end", options, LATEST))
    if options.get("stream_intersection"):
        call(library().tsdl_reader_select_intersection, reader)
    if options.get("limit") is not None:
        library().tsdl_reader_set_limit(reader, number("limit", options["limit"], 0, 0, LATEST))
    if partition := options.get("partition"):
        index, count = (number("partition", each, 0) for each in partition)
        call(library().tsdl_reader_select_partition, reader, index, count)


def open_reader(paths: Sequence[Path], globs: Sequence[str], options: Settings) -> int:
    metadata, extent = options.get("metadata"), options.get("extent")
    offsets = [TraceOffset(c_text(path), number("trace_offsets", ns, 0, EARLIEST, LATEST))
               for path, ns in (options.get("trace_offsets") or {}).items()]
    settings = ReaderOptions(
        size=ctypes.sizeof(ReaderOptions),
        metadata_path=None if metadata is None else c_text(metadata),
        extent=None if extent is None else c_text(extent),
        clock_offset_ns=number("clock_offset", options.get("clock_offset"), 0, EARLIEST, LATEST),
        strict=options.get("on_damage") == "stop", follow=bool(options.get("follow")),
        idle_ms=number("idle_ms", options.get("idle_ms"), 0, 1, LONGEST_MS),
        force_correlate=bool(options.get("clock_force_correlate")),
        trace_offsets=(TraceOffset * len(offsets))(*offsets), trace_offset_count=len(offsets),
        allow_network=any(map(is_url, paths)),
        from_start=bool(options.get("from_start")), wait_for_session=bool(options.get("wait")),
        relay_timeout_ms=number("relay_timeout_ms", options.get("relay_timeout_ms"), 0, 1,
                                LONGEST_MS))
    jobs = number("jobs", options.get("jobs"), ALL_PROCESSORS, 1, MOST_JOBS)
    reader: int = call(library().tsdl_reader_open_many, c_texts(paths), len(paths), settings)
    library().tsdl_reader_set_jobs(reader, jobs)
    library().tsdl_reader_set_resync(reader, bool(options.get("resync")))
    try:
        resolve_symbols(reader, options)
        select(reader, globs, options)
    except BaseException:
        library().tsdl_reader_free(reader)
        raise
    return reader


def pinned(paths: Sequence[Path], options: Settings) -> dict[str, Any]:
    """Options that mean the same later, and in another time zone."""
    reader = open_reader(paths, [], options)
    try:
        times = {name: time_of(reader, name, options, 0) for name in ("begin", "end")
                 if isinstance(options.get(name), str)}
        extent = options.get("extent") or call(library().tsdl_reader_extent, reader).decode()
        return {**options, **times, "extent": extent}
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
        self.reader = open_reader(paths, globs, options)
        self.arrow: int | None = (
            call(library().tsdl_arrow_new, self.reader, settings) if pairs is None else
            call(library().tsdl_arrow_new_slices, self.reader, settings, names, len(pairs)))
        self.listener = Listener(self.reader, settings.tolerate_damage)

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

    def next(self) -> tuple[str, Batch] | None:
        table, array = c_size_t(), Array()
        try:
            if not call(library().tsdl_arrow_next, self.arrow, byref(table), byref(array)):
                return None
            return self.name(table.value), Batch(self.schema(table.value), array)
        finally:
            self.listener.pass_on()

    def into_stream(self, name: str) -> Stream:
        """The stream takes the reading over, and calls no Python code but for warnings."""
        stream, arrow, self.arrow = Stream(), self.arrow, None
        library().tsdl_reader_on_diagnostic(
            self.reader, STREAM_OBSERVERS[self.listener.tolerates_damage], arrow)
        call(library().tsdl_arrow_into_stream, arrow, name.encode(), byref(stream))
        return stream
