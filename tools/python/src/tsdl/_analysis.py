"""Slices as a table, and statistics."""
# Before version 1.7, mypy does not know Unpack.
# mypy: no-warn-unused-ignores
from __future__ import annotations

import ctypes
import json
from collections.abc import Sequence
from ctypes import byref, c_void_p
from typing import TYPE_CHECKING, Any, Literal

from ._errors import Error
from ._library import Sink, StatisticsOptions, Writer, library
from ._reading import (Listener, Options, Pairs, Path, Reading, Settings, arrow_options, as_list,
                       c_pairs, c_text, c_texts, call, number, open_reader)
from ._tables import Table, as_paths, as_settings, checked_globs

if TYPE_CHECKING:
    from typing_extensions import Unpack

SUBJECTS = ("events", "slices", "slowest", "cpu")
JSON_FORMAT = 2


class SliceTable(Table):
    def __init__(self, paths: Sequence[Path], globs: Sequence[str], pairs: Pairs,
                 options: Settings) -> None:
        super().__init__(paths, "slices", options)
        self._globs = globs
        self._pairs = pairs

    def __reduce__(self) -> tuple[Any, ...]:
        return SliceTable, (self._paths, self._globs, self._pairs, self._options)

    def _open(self) -> Reading:
        return Reading(self._paths, self._globs, self._options, self._pairs)

    def partitions(self, count: int) -> list[Table]:
        raise ValueError("slices cross packets, so their table cannot be split")


def chosen_names(paths: Sequence[Path], events: str | Sequence[str] | None,
                 options: Settings) -> list[str]:
    if options.get("partition"):
        raise ValueError("slices and statistics take no partition")
    return checked_globs(paths, events, options)


def slices(path: Path | Sequence[Path], events: str | Sequence[str] | None = None, *,
           pairs: Pairs = (), **options: Unpack[Options]) -> Table:  # type: ignore[misc]
    """The table of ts, dur, name, pid, tid and depth, in the order in which the slices end.

    `events` keeps the slices that such an event begins or ends. `pairs` adds pairs of event names.
    """
    paths, settings = as_paths(path), as_settings(options)
    table = SliceTable(paths, chosen_names(paths, events, settings), list(pairs), settings)
    # Mistakes in the options are raised here, not inside another library.
    with table._open():
        return table


def as_rows(table: c_void_p) -> list[dict[str, Any]]:
    pieces: list[bytes] = []

    def keep(_: int, address: int, size: int) -> int:
        pieces.append(ctypes.string_at(address, size))
        return 0

    call(library().tsdl_statistics_write, table, JSON_FORMAT, byref(Sink(Writer(keep))))
    rows: list[dict[str, Any]] = json.loads(b"".join(pieces))
    return rows


def stats(path: Path | Sequence[Path],
          subject: Literal["events", "slices", "slowest", "cpu"] = "events", *,
          events: str | Sequence[str] | None = None, by: str | Sequence[str] | None = None,
          of: str | None = None, top: int | None = None, histogram: bool = False, pairs: Pairs = (),
          **options: Unpack[Options]) -> list[dict[str, Any]]:  # type: ignore[misc]
    """The rows of `tsdl stats -f json`."""
    if subject not in SUBJECTS:
        raise ValueError(f"subject must be one of {', '.join(SUBJECTS)}, not {subject!r}")
    paths, settings = as_paths(path), as_settings(options)
    tolerates_damage = arrow_options(settings).tolerate_damage
    query = StatisticsOptions(
        size=ctypes.sizeof(StatisticsOptions), by=c_texts(as_list(by)),
        of=None if of is None else c_text(of), top=number("top", top, 0, 1), pairs=c_pairs(pairs),
        pair_count=len(pairs), subject=SUBJECTS.index(subject), histogram=histogram)
    reader, table = open_reader(paths, chosen_names(paths, events, settings), settings), c_void_p()
    listener = Listener(reader, tolerates_damage)
    try:
        try:
            call(library().tsdl_reader_statistics, reader, query, byref(table))
        except Error:
            if not table or not tolerates_damage:
                raise
        return as_rows(table)
    finally:
        library().tsdl_statistics_free(table)
        library().tsdl_reader_free(reader)
        listener.pass_on()
