"""The tables of a trace, and their way into other libraries."""
# Before version 1.7, mypy does not know Unpack.
# mypy: no-warn-unused-ignores
from __future__ import annotations

import decimal
import difflib
import os
import pathlib
import tempfile
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from ._capsules import into_capsule
from ._errors import Error
from ._reading import (Options, Path, Reading, Settings, as_list, is_read_once, is_url, number,
                       pinned)

if TYPE_CHECKING:
    import dask.dataframe
    import pandas
    import polars
    import pyarrow
    from typing_extensions import Unpack


class Table:
    """The events of one name. It holds none: each use reads the trace anew, batch by batch.

    Anything that speaks Arrow's PyCapsule protocol takes it as it is. It can be pickled.
    """

    def __init__(self, paths: Sequence[Path], name: str, options: Settings) -> None:
        self.name = name
        self._paths = paths
        self._options = options

    def __repr__(self) -> str:
        return f"<tsdl.Table {self.name!r} of {', '.join(map(os.fsdecode, self._paths))}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return Table, (self._paths, self.name, self._options)

    def _open(self) -> Reading:
        return Reading(self._paths, [self.name], self._options)

    def __arrow_c_schema__(self) -> object:
        with self._open() as reading:
            return into_capsule(reading.schema(reading.names().index(self.name)))

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        with self._open() as reading:
            return into_capsule(reading.into_stream(self.name))

    @property
    def schema(self) -> pyarrow.Schema:
        import pyarrow
        return pyarrow.schema(self)

    def batches(self) -> Iterator[pyarrow.RecordBatch]:
        """The rows in order, in bounded memory."""
        import pyarrow
        with self._open() as reading:
            while found := reading.next():
                if found[0] == self.name:
                    yield pyarrow.record_batch(found[1])

    def to_arrow(self) -> pyarrow.Table:
        import pyarrow
        found = list(self.batches())
        return pyarrow.Table.from_batches(found, None if found else self.schema)

    def to_pandas(self) -> pandas.DataFrame:
        """Integers stay exact: a column with nulls gets a nullable type, not floats."""
        table = self.to_arrow()
        return as_frame(table, {each.type for each in table.columns if each.null_count})

    def to_polars(self) -> polars.DataFrame:
        import polars
        return polars.DataFrame(self)

    def to_dask(self, count: int) -> dask.dataframe.DataFrame:
        """A lazy frame of `count` partitions. Each worker must see the trace at the same path."""
        import dask.dataframe
        from dask.dataframe.utils import clear_known_categories
        teach_dask_decimals()
        empty = as_partition(self.schema.empty_table())
        return dask.dataframe.from_map(read_partition, self.partitions(count),
                                       meta=clear_known_categories(empty))

    def to_parquet(self, path: str | os.PathLike[str], **settings: Any) -> None:
        """Writes in bounded memory; the file gets its name once it is complete.

        The keywords go to pyarrow.parquet.ParquetWriter.
        """
        import pyarrow.parquet
        folder = os.path.dirname(os.path.abspath(path))
        with tempfile.TemporaryDirectory(prefix=".tsdl-", dir=folder) as scratch:
            partial = os.path.join(scratch, "partial")
            with pyarrow.parquet.ParquetWriter(partial, self.schema, **settings) as writer:
                for batch in self.batches():
                    writer.write_batch(batch)
            os.replace(partial, path)

    def extent(self) -> str:
        """The files and their sizes as of now. As the option `extent`, it keeps a table to them."""
        return str(self._options.get("extent") or pinned(self._paths, self._options)["extent"])

    def partitions(self, count: int) -> list[Table]:
        """Independent tables of whole packets, which together hold each row once."""
        if self._options.get("partition") or self._options.get("limit") is not None:
            raise ValueError("a table with a partition or a limit cannot be split")
        # Whoever splits a table reads the parts side by side, so each needs only one thread.
        options = {**pinned(self._paths, self._options), "jobs": self._options.get("jobs") or 1}
        return [type(self)(self._paths, self.name, {**options, "partition": (index, count)})
                for index in range(number("count", count, 1, 1))]


class MergedTable(Table):
    """The events whose names match a glob, in one table with a column `name`."""

    def __reduce__(self) -> tuple[Any, ...]:
        return MergedTable, (self._paths, self.name, self._options)

    def _open(self) -> Reading:
        return Reading(self._paths, [self.name], self._options, merged_name=self.name)


def as_frame(table: pyarrow.Table, nullable: set[pyarrow.DataType],
             for_dask: bool = False) -> pandas.DataFrame:
    """NumPy has no null integer, so pyarrow would round to floats, in nested types too."""
    import pandas
    from pyarrow import types

    def choose(type: pyarrow.DataType) -> Any:
        # Dask takes every column of Python objects for text.
        is_object = types.is_decimal(type) or "binary" in str(type) or types.is_null(type)
        if types.is_nested(type) or (for_dask and is_object):
            return pandas.ArrowDtype(type)
        if type in nullable and types.is_integer(type):
            return pandas.api.types.pandas_dtype(str(type).replace("u", "U").replace("i", "I"))
        return pandas.BooleanDtype() if type in nullable and types.is_boolean(type) else None

    return table.to_pandas(types_mapper=choose)


def teach_dask_decimals() -> None:
    """Dask cannot plan a reduction whose result is a Decimal, such as a wide integer's maximum."""
    from dask.dataframe.dispatch import make_meta_dispatch, meta_nonempty
    for dispatch in make_meta_dispatch, meta_nonempty:
        dispatch.register(decimal.Decimal, lambda value, index=None: value)


def as_partition(table: pyarrow.Table) -> pandas.DataFrame:
    """All partitions need the same types, wherever the nulls are."""
    return as_frame(table, set(table.schema.types), for_dask=True)


def read_partition(part: Table) -> pandas.DataFrame:
    return as_partition(part.to_arrow())


def stream_batches(paths: Sequence[Path], globs: Sequence[str],
                   options: Settings) -> Iterator[tuple[str, pyarrow.RecordBatch]]:
    import pyarrow
    with Reading(paths, globs, options) as reading:
        while found := reading.next():
            yield found[0], pyarrow.record_batch(found[1])


def anchored(path: Path) -> Path:
    """Reading may come later, in another working directory or another process."""
    text = os.path.expanduser(os.fsdecode(path))
    return text if text in ("", "-") or is_url(text) else str(pathlib.Path(text).absolute())


def as_paths(path: Path | Sequence[Path]) -> list[Path]:
    return list(map(anchored, [path] if isinstance(path, (str, bytes, os.PathLike)) else path))


def as_settings(options: Settings) -> Settings:
    settings = dict(options)
    if options.get("trace_offsets"):
        # What is no path may be the name of a trace.
        settings["trace_offsets"] = {anchored(path) if os.path.exists(anchored(path)) else path: ns
                                     for path, ns in options["trace_offsets"].items()}
    for key in "metadata", "debug_info_dir", "debug_info_target_prefix":
        if settings.get(key) is not None:
            settings[key] = anchored(settings[key])
    if settings.get("elf") is not None:
        settings["elf"] = as_paths(settings["elf"])
    return settings


def matching(paths: Sequence[Path], globs: Sequence[str], options: Settings) -> list[str]:
    relevant = {key: options.get(key) for key in ("metadata", "exclude")}
    with Reading(paths, globs, relevant) as reading:
        return reading.names()


def resolve(paths: Sequence[Path], event: str, options: Settings) -> list[str]:
    """The names that a name, a glob or a name without its provider stands for."""
    options = {"metadata": options.get("metadata")}
    found = matching(paths, [event], options)
    if found:
        return [event] if event in found else found
    known = matching(paths, [], options)
    similar = difflib.get_close_matches(event, known)
    hint = f"did you mean {listing(similar)}?" if similar else f"there are {listing(known)}"
    raise Error(f"no event is named {event!r}; {hint}")


def checked_globs(paths: Sequence[Path], events: str | Sequence[str] | None,
                  options: Settings) -> list[str]:
    """For one pass: the names that the events stand for, if the source can be asked twice."""
    if any(map(is_read_once, [*paths, options.get("metadata") or ""])):
        return as_list(events)
    return [name for event in as_list(events) for name in resolve(paths, event, options)]


def listing(found: Sequence[str], most: int = 10) -> str:
    more = f" and {len(found) - most} more" if len(found) > most else ""
    return ", ".join(map(repr, found[:most])) + more if found else "none"


def names(path: Path | Sequence[Path], *, metadata: Path | None = None) -> list[str]:
    """The event names that the metadata declares."""
    return matching(as_paths(path), [], as_settings({"metadata": metadata}))


def read(path: Path | Sequence[Path], event: str,
         **options: Unpack[Options]) -> Table:  # type: ignore[misc]
    """The table of one event name, or of all that a glob matches, with a column `name`.

    The provider may be left out, if that leaves no doubt.
    """
    if not isinstance(event, str):
        raise TypeError("read() takes one event name or glob; read_all() takes several")
    paths, settings = as_paths(path), as_settings(options)
    if any(map(is_url, paths)):
        raise Error("a live session can be read only once; use events(), batches() or read_all()")
    found = resolve(paths, event, settings)
    if len(found) > 1 and not set("*?") & set(event):
        raise Error(f"{event!r} stands for {listing(found)}; choose one, or use read_all()")
    if settings.get("exclude") and not set(found) & set(matching(paths, [], settings)):
        raise Error(f"exclude leaves nothing of {listing(found)}")
    table = (MergedTable(paths, event, settings) if len(found) > 1 else
             Table(paths, found[0], settings))
    # Mistakes in the options are raised here, not inside another library.
    with table._open():
        return table


def batches(path: Path | Sequence[Path], events: str | Sequence[str] | None = None,
            **options: Unpack[Options],  # type: ignore[misc]
            ) -> Iterator[tuple[str, pyarrow.RecordBatch]]:
    """Event names and batches of their rows, from one pass in bounded memory."""
    paths, settings = as_paths(path), as_settings(options)
    if events is None:
        return stream_batches(paths, [], settings)
    chosen = checked_globs(paths, [events] if isinstance(events, str) else events, settings)
    return stream_batches(paths, chosen, settings) if chosen else iter(())


def read_all(path: Path | Sequence[Path], events: str | Sequence[str] | None = None,
             **options: Unpack[Options]) -> dict[str, pyarrow.Table]:  # type: ignore[misc]
    """A pyarrow table for each event name that occurs, from one pass."""
    import pyarrow
    found: dict[str, list[pyarrow.RecordBatch]] = {}
    for name, batch in batches(path, events, **options):
        found.setdefault(name, []).append(batch)
    return {name: pyarrow.Table.from_batches(found[name]) for name in sorted(found)}
