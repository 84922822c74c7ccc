"""Events one by one, in time order."""
# Before version 1.7, mypy does not know Unpack.
# mypy: no-warn-unused-ignores
from __future__ import annotations

import weakref
from collections.abc import Generator, Iterator, Sequence
from ctypes import byref, c_size_t, c_void_p
from typing import TYPE_CHECKING, Any

from ._errors import Error
from ._groups import THREAD_NAMES, Batch, BatchCopy, EventClass, Group, Reader, Rows, cycles_of
from ._library import library
from ._reading import EARLIEST, Listener, Options, Path, arrow_options, as_list, call, open_reader
from ._tables import as_paths, as_settings, checked_globs
from ._values import SCOPES, listed, text

if TYPE_CHECKING:
    from typing_extensions import Unpack

STEP_END, STEP_AGAIN = 0, 5
WAIT_MS = 100


class Scope:
    """A root of an event, as a new dictionary."""

    def __set_name__(self, owner: type, name: str) -> None:
        self.number = SCOPES.index(name)

    def __get__(self, event: Event, owner: type) -> dict[str, Any]:
        if event is None:
            raise AttributeError("only an event has scopes, not its class")
        return event._group.scope(self.number, event._index)


class Event:
    """One event, whose fields are decoded when they are first asked for. It may be kept.

    `event["x"]` is a field of the payload, or else of a context, or that of a full path.
    """

    __slots__ = ("ts", "name", "_group", "_index", "__weakref__")
    ts: int | None
    name: str
    _group: Group
    _index: int

    packet_header, packet, header = Scope(), Scope(), Scope()
    common, context, payload = Scope(), Scope(), Scope()

    def __getitem__(self, name: str) -> Any:
        try:
            return self._group[name][self._index]
        except KeyError:
            raise KeyError(self._group.rows.event_class.explain_absence(name)) from None

    def get(self, name: str, default: Any = None) -> Any:
        try:
            return self._group[name][self._index]
        except KeyError:
            return default

    def __contains__(self, name: str) -> bool:
        return self.get(name, self) is not self

    def keys(self) -> list[str]:
        """The names that need no scope, so that `dict(event)` has all their fields."""
        names = self._group.rows.event_class.member_names
        return list(dict.fromkeys(name for scope in ("payload", "context", "common", "packet")
                                  for name in names(SCOPES.index(scope))))

    def items(self) -> list[tuple[str, Any]]:
        return [(name, self[name]) for name in self.keys()]

    def __iter__(self) -> Iterator[str]:
        return iter(self.keys())

    def _packet_text(self, read: Any) -> str:
        return self._group.rows.read(
            self._index, lambda event: text(read(library().tsdl_event_packet(event)))) or ""

    @property
    def trace(self) -> str:
        """The trace's folder, relative to the path that was opened."""
        return self._packet_text(library().tsdl_packet_trace_name)

    @property
    def stream(self) -> str:
        """The name of the file that holds the event."""
        return self._packet_text(library().tsdl_packet_file_name)

    @property
    def cycles(self) -> int | None:
        """The value of the clock, without its offset."""
        cycles: int | None = self._group.rows.read(self._index, cycles_of)
        return cycles

    def to_dict(self) -> dict[str, Any]:
        """Plain data with the keys of JSON Lines, which `write` takes."""
        return {key: getattr(self, key) for key in ("ts", "name", "trace", "stream", *SCOPES[1:])}

    def __repr__(self) -> str:
        return f"<tsdl.Event {self.name!r} at {self.ts}: {self.payload}>"

    def __copy__(self) -> Event:
        return self

    def __deepcopy__(self, memo: object) -> Event:
        return self

    def __reduce__(self) -> Any:
        raise TypeError("an event cannot be pickled, but its to_dict() can")


def make_events(batch: Batch) -> list[Event]:
    """All that is done for each event is here, so it calls no function of Python's."""
    native, classes, size = library(), batch.reader.classes, c_size_t()
    times = listed(native.tsdl_batch_times(batch.address), "q",
                   native.tsdl_batch_row_count(batch.address))
    if min(times) == EARLIEST:
        times = [None if time == EARLIEST else time for time in times]
    made: list[Any] = [None] * len(times)
    for number in range(native.tsdl_batch_group_count(batch.address)):
        address = native.tsdl_batch_group_class(batch.address, number)
        if address not in classes:
            classes[address] = EventClass(address)
        rows = native.tsdl_batch_group_rows(batch.address, number, size)[:size.value]
        name, group = classes[address].name, Group(Rows(batch, classes[address], number, rows))
        for index, row in enumerate(rows):
            event = made[row] = Event()
            event.ts = times[row]
            event.name = name
            event._group = group
            event._index = index
    return made


def rescue(batch: Batch, handed: list[weakref.ref[Event]]) -> None:
    """Moves the events that the caller has kept into a copy, before the reader reuses the batch."""
    kept = [event for reference in handed if (event := reference()) is not None]
    if kept:
        copy = BatchCopy(batch, [event._group.rows.rows[event._index] for event in kept])
        # The copy's groups are in the order of their first rows too.
        moves: dict[int, tuple[Group, dict[int, int]]] = {}
        for row, event in enumerate(kept):
            moves.setdefault(id(event._group), (event._group, {}))[1][event._index] = row
        for number, (group, rows) in enumerate(moves.values()):
            group.move(copy, number, rows)
    batch.address = None


def deliver(reader: Reader, listener: Listener) -> Generator[Event, None, None]:
    address = c_void_p()
    while True:
        try:
            with reader.lock:
                step = call(library().tsdl_reader_step_batch, reader.address, byref(address))
        except Error:
            if listener.tolerates_damage:
                return
            raise
        finally:
            listener.pass_on()
        if step == STEP_END:
            return
        if step == STEP_AGAIN:
            library().tsdl_reader_wait(reader.address, WAIT_MS)
        if address:
            batch = Batch(reader, address.value)
            made = make_events(batch)
            handed: list[Any] = list(map(weakref.ref, made))
            yield from made
            del made
            with reader.lock:
                rescue(batch, handed)


def events(path: Path | Sequence[Path], events: str | Sequence[str] | None = None, *,
           follow: bool = False, idle_ms: int | None = None,
           **options: Unpack[Options]) -> Generator[Event, None, None]:  # type: ignore[misc]
    """The events that these names or globs select, or all, in time order.

    With `follow`, and for the net:// URL of a live session, it waits for more.
    """
    paths, settings, globs = as_paths(path), as_settings(options), as_list(events)
    tolerates_damage = arrow_options(settings).tolerate_damage
    # A growing trace may declare a name later.
    if not follow:
        checked_globs(paths, globs, settings)
    source: dict[str, Any] = {"follow": follow, "idle_ms": idle_ms}
    if events is not None and not globs:
        source["limit"] = 0
    reader = Reader(open_reader(paths, globs, {**settings, **source}),
                    bool(THREAD_NAMES.keys() & as_list(settings.get("columns"))))
    if reader.tracks_threads:
        library().tsdl_reader_track_threads(reader.address)
    return deliver(reader, Listener(reader.address, tolerates_damage))
