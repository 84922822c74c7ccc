"""Events one by one, in time order."""
# Before version 1.7, mypy does not know Unpack.
# mypy: no-warn-unused-ignores
from __future__ import annotations

import weakref
from collections.abc import Callable, Generator, Iterator, Sequence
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
        names = self._group.rows.member_names
        return list(dict.fromkeys(name for scope in ("payload", "context", "common", "packet")
                                  for name in names(SCOPES.index(scope))))

    def values(self) -> list[Any]:
        return [self[name] for name in self.keys()]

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
        name = text(library().tsdl_event_class_name(self._group.rows.event_class.address))
        return {"ts": self.ts, "name": name,
                **{key: getattr(self, key) for key in ("trace", "stream", *SCOPES[1:])}}

    def __repr__(self) -> str:
        return f"<tsdl.Event {self.name!r} at {self.ts}: {self.payload}>"

    def __copy__(self) -> Event:
        return self

    def __deepcopy__(self, memo: object) -> Event:
        return self

    def __reduce__(self) -> Any:
        raise TypeError("an event cannot be pickled, but its to_dict() can")


# A weak reference to an event.
Watch = Callable[[], Event | None]


def nothing() -> None:
    return None


def list_rows(batch: Batch) -> Iterator[tuple[int | None, Group, int]]:
    """The time of each row, its group, and its index in that."""
    native, classes, size = library(), batch.reader.classes, c_size_t()
    times = listed(native.tsdl_batch_times(batch.address), "q",
                   native.tsdl_batch_row_count(batch.address))
    if EARLIEST in times:
        times = [None if time == EARLIEST else time for time in times]
    groups: list[Any] = [None] * len(times)
    indexes = [0] * len(times)
    for number in range(native.tsdl_batch_group_count(batch.address)):
        address = native.tsdl_batch_group_class(batch.address, number)
        if address not in classes:
            classes[address] = EventClass(address)
        rows = native.tsdl_batch_group_rows(batch.address, number, size)[:size.value]
        group = Group(Rows(batch, classes[address], number, rows))
        for index, row in enumerate(rows):
            groups[row] = group
            indexes[row] = index
    return zip(times, groups, indexes)


def rescue(batch: Batch, watched: list[Watch]) -> None:
    """Moves the events that the caller has kept into a copy, before the reader reuses the batch."""
    kept = [event for watch in watched if (event := watch()) is not None]
    if kept:
        copy = BatchCopy(batch, [event._group.rows.rows[event._index] for event in kept])
        # The copy's groups are in the order of their first rows too.
        moves: dict[int, tuple[Group, dict[int, int]]] = {}
        for row, event in enumerate(kept):
            moves.setdefault(id(event._group), (event._group, {}))[1][event._index] = row
        for number, (group, rows) in enumerate(moves.values()):
            group.move(copy, number, rows)
    batch.address = None


def read_batches(reader: Reader, listener: Listener) -> Iterator[Batch]:
    """No call waits for long, so that Python can handle signals."""
    address, step = c_void_p(), STEP_AGAIN
    while step != STEP_END:
        try:
            with reader.lock:
                step = call(library().tsdl_reader_step_batch, reader.address, byref(address))
        except Error:
            if listener.tolerates_damage:
                return
            raise
        finally:
            listener.pass_on()
        if address:
            yield Batch(reader, address.value)
        elif step == STEP_AGAIN:
            library().tsdl_reader_wait(reader.address, WAIT_MS)


def deliver(reader: Reader, listener: Listener) -> Generator[Event, None, None]:
    for batch in read_batches(reader, listener):
        watched: list[Watch] = []
        # A loop lets go of an event once it has the next. Forgetting such events at once, instead
        # of at the end of the batch, spares the garbage collector.
        last: Watch = nothing
        before_last = last
        for time, group, index in list_rows(batch):
            event = Event()
            event.ts = time
            event.name = group.name
            event._group = group
            event._index = index
            if before_last() is not None:
                watched.append(before_last)
            before_last, last = last, weakref.ref(event)
            yield event
        with reader.lock:
            rescue(batch, [*watched, before_last, last])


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
