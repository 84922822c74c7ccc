"""What lies behind events: the rows of one class in one batch, read a column at a time."""
from __future__ import annotations

import itertools
import threading
from collections.abc import Callable, Sequence
from ctypes import byref, c_uint32, c_uint64
from typing import Any

from ._errors import Error
from ._library import library
from ._reading import c_text, call
from ._values import SCOPES, Labelled, labelled, listed, text, value_of, values_of

UNKNOWN_ID = 2**64 - 1
THREAD_NAMES = {"$tid": "tid", "$pid": "pid", "$cpu": "cpu", "$comm": "name"}
SYMBOL_PARTS = "bin", "func", "src"
MOST_KNOWN_LABELS = 4096


class Reader:
    """Owns a `tsdl_reader`, which lives as long as any of its events."""

    def __init__(self, address: int, tracks_threads: bool) -> None:
        self.address, self.free = address, library().tsdl_reader_free
        self.tracks_threads = tracks_threads
        # Any thread may read events, and the library allows one at a time.
        self.lock = threading.RLock()
        self.classes: dict[int, EventClass] = {}

    def __del__(self) -> None:
        self.free(self.address)


class EventClass:
    """What is worth remembering from batch to batch."""

    def __init__(self, address: int) -> None:
        self.address = address
        self.name = text(library().tsdl_event_class_name(address)) or ""
        self.labels: dict[str, dict[int, Labelled]] = {}
        self.members: dict[int, list[str]] = {}
        self.symbols: list[str] | None = None
        self.absences: dict[str, str] = {}

    def member_names(self, scope: int) -> list[str]:
        if scope not in self.members:
            root = library().tsdl_event_class_scope(self.address, scope)
            count = library().tsdl_type_member_count(root) if root else 0
            members = [library().tsdl_type_member(root, index) for index in range(count)]
            self.members[scope] = [
                text(library().tsdl_member_name(each)) or "" for each in members
                if not library().tsdl_type_has_only_roles(library().tsdl_member_type(each))]
        return self.members[scope]

    def explain_absence(self, name: str) -> str:
        if name in THREAD_NAMES:
            return f"{name} needs the option columns=[{name!r}]"
        if name not in self.absences:
            try:
                path = call(library().tsdl_path_find, self.address, c_text(name))
                library().tsdl_path_free(path)
                self.absences[name] = f"this {self.name!r} has no {name!r}, though others may"
            except Error as error:
                self.absences[name] = str(error)
        return self.absences[name]


class Batch:
    """A `tsdl_batch` that the reader has lent."""

    def __init__(self, reader: Reader, address: int | None) -> None:
        self.reader, self.address = reader, address


class BatchCopy(Batch):
    def __init__(self, original: Batch, rows: Sequence[int]) -> None:
        self.free = library().tsdl_batch_free
        super().__init__(original.reader, library().tsdl_batch_copy(
            original.address, (c_uint32 * len(rows))(*rows), len(rows)))

    def __del__(self) -> None:
        self.free(self.address)


class Rows:
    """A group of a batch. An event knows its index in the group as it first was."""

    __slots__ = ("batch", "event_class", "number", "rows", "kept")

    def __init__(self, batch: Batch, event_class: EventClass, number: int, rows: list[int]) -> None:
        self.batch, self.event_class, self.number = batch, event_class, number
        # Both go by that index. Only a group that has moved into a copy has `kept`.
        self.rows: list[int] | dict[int, int] = rows
        self.kept: Sequence[int] | None = None

    def move(self, batch: Batch, number: int, rows: dict[int, int]) -> None:
        self.batch, self.number, self.rows, self.kept = batch, number, rows, list(rows)

    def indexes(self) -> Sequence[int]:
        return self.kept or range(len(self.rows))

    def event(self, index: int) -> Any:
        return library().tsdl_batch_event(self.batch.address, self.rows[index])

    def read(self, index: int, read: Callable[[int], Any]) -> Any:
        with self.batch.reader.lock:
            return read(self.event(index))

    def symbol_names(self, scope: int) -> list[str]:
        """What the options for addresses add to a scope."""
        if self.event_class.symbols is None:
            self.event_class.symbols = self.read(self.indexes()[0], symbols_of)
        paths = (path.split(".", 1) for path in self.event_class.symbols)
        return [name for root, name in paths if root == SCOPES[scope]]

    def member_names(self, scope: int) -> list[str]:
        return self.event_class.member_names(scope) + self.symbol_names(scope)

    def symbol_column(self, name: str) -> Any:
        first = self.event(self.indexes()[0])
        whole, _, part = name.rpartition(".")
        if library().tsdl_event_symbol(first, c_text(name)):
            return OneByOne(self, lambda event: symbol_value(event, name))
        if part in SYMBOL_PARTS and library().tsdl_event_symbol(first, c_text(whole)):
            return OneByOne(self, lambda event: symbol_value(event, whole)[part])
        return {}

    def label(self, name: str, values: list[int]) -> list[Labelled]:
        known = self.event_class.labels.setdefault(name, {})
        if len(known) > MOST_KNOWN_LABELS:
            known.clear()
        for value, index in dict(zip(values, self.indexes())).items():
            if value not in known:
                known[value] = labelled(library().tsdl_event_find(self.event(index), c_text(name)))
        return [known[value] for value in values]

    def column(self, name: str) -> Any:
        """The field's values by index, which lacks that of each event without the field."""
        if not isinstance(name, str):
            raise TypeError(f"a field's name is a str, not {type(name).__name__}")
        if name in THREAD_NAMES and self.batch.reader.tracks_threads:
            return OneByOne(self, lambda event: thread_value(event, THREAD_NAMES[name]))
        path = c_text(name)
        found = library().tsdl_batch_column(self.batch.address, self.number, path)
        if not found:
            return self.symbol_column(name)
        column, count = found.contents, len(self.rows)
        values = values_of(column, count)
        is_labelled = library().tsdl_type_is_enumeration(column.type)
        if values is None or (is_labelled and column.is_present):
            return OneByOne(self, lambda event: field_value(event, path))
        if is_labelled:
            values = self.label(name, values)
        if column.is_present:
            return {index: value for index, value, is_present in
                    zip(self.indexes(), values, listed(column.is_present, "?", count))
                    if is_present}
        return dict(zip(self.kept, values)) if self.kept else values


class OneByOne:
    """A column whose values are too costly to make before they are asked for."""

    def __init__(self, rows: Rows, read: Callable[[int], Any]) -> None:
        self.rows, self.read = rows, read

    def __getitem__(self, index: int) -> Any:
        return self.rows.read(index, self.read)


class Group(dict[str, Any]):
    """The columns that have been asked for, so that reading a field is two look-ups."""

    __slots__ = ("rows", "name", "scopes")

    def __init__(self, rows: Rows) -> None:
        self.rows, self.name = rows, rows.event_class.name
        self.scopes: dict[int, list[tuple[str, Any]]] = {}

    def __missing__(self, name: str) -> Any:
        with self.rows.batch.reader.lock:
            column = self[name] = self.rows.column(name)
        return column

    def scope(self, scope: int, index: int) -> dict[str, Any]:
        columns = self.scopes.get(scope)
        if columns is None:
            names = self.rows.member_names(scope)
            # Only such names are paths as they stand.
            if not all(name.isidentifier() for name in names):
                whole: dict[str, Any] = self.rows.read(
                    index, lambda event: value_of(library().tsdl_event_scope(event, scope)))
                return whole | {name: self[f"{SCOPES[scope]}.{name}"][index]
                                for name in self.rows.symbol_names(scope)}
            columns = self.scopes[scope] = [(name, self[f"{SCOPES[scope]}.{name}"])
                                            for name in names]
        return {name: column[index] for name, column in columns}

    def move(self, batch: Batch, number: int, rows: dict[int, int]) -> None:
        self.rows.move(batch, number, rows)
        self.clear()
        self.scopes.clear()


def field_value(event: int, path: bytes) -> Any:
    field = library().tsdl_event_find(event, path)
    if not field.type:
        raise KeyError(path)
    return value_of(field)


def thread_value(event: int, member: str) -> Any:
    value = getattr(library().tsdl_event_thread(event), member)
    return text(value) if member == "name" else None if value == UNKNOWN_ID else value


def symbols_of(event: int) -> list[str]:
    names = (text(library().tsdl_event_symbol_name(event, index)) or ""
             for index in itertools.count())
    return list(itertools.takewhile(bool, names))


def symbol_value(event: int, name: str) -> dict[str, str]:
    symbol = library().tsdl_event_symbol(event, c_text(name)).contents
    return {part: text(getattr(symbol, part)) or "" for part in SYMBOL_PARTS}


def cycles_of(event: int) -> int | None:
    cycles = c_uint64()
    return cycles.value if library().tsdl_event_cycles(event, byref(cycles)) else None
