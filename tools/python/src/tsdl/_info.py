"""What reading traces to their end tells."""
# Before version 1.7, mypy does not know Unpack.
# mypy: no-warn-unused-ignores
from __future__ import annotations

import dataclasses
import os
from collections import Counter
from collections.abc import Sequence
from ctypes import byref, c_void_p
from typing import TYPE_CHECKING, Any

from ._errors import Error
from ._library import library
from ._metadata import Handle, as_clock, attributes, uuid_of
from ._reading import Listener, Options, Path, arrow_options, as_list, call, open_reader
from ._tables import as_paths, as_settings

if TYPE_CHECKING:
    from typing_extensions import Unpack

Record = dict[str, Any]


def times(owner: Any) -> Record:
    return {end: getattr(owner, end) if owner.has_times else None for end in ("begin", "end")}


def totals(summary: Handle, stream: int | None) -> Record:
    found = summary.totals(stream).contents
    counts = ("events", "packets", "discarded_events", "lost_packets")
    return {**{key: getattr(found, key) for key in counts}, **times(found)}


def describe_stream(summary: Handle, address: int) -> Record:
    stream = Handle("stream", address)
    files = [os.fsdecode(library().tsdl_stream_file(address, index))
             for index in range(stream.file_count())]
    return {"name": stream.name(), "id": stream.stated("id"), "files": files,
            "bytes": stream.size(), **totals(summary, address)}


def describe_trace(summary: Handle, address: int) -> Record:
    trace = Handle("trace", address)
    compiled = Handle("metadata", trace.metadata())
    return {"name": trace.name(), "path": trace.path(),
            "format": library().tsdl_format_name(compiled.format()).decode(),
            "uuid": uuid_of(compiled), "environment": attributes(compiled.environment()),
            "clocks": [{**dataclasses.asdict(clock), "name": clock.id}
                       for clock in map(as_clock, compiled.each("clock"))],
            "streams": [describe_stream(summary, each) for each in trace.each("stream")]}


def describe_losses(summary: Handle) -> list[Record]:
    losses: list[Record] = []
    address = c_void_p()
    while found := summary.loss(len(losses), byref(address)):
        loss, stream = found.contents, Handle("stream", address.value or 0)
        losses.append({"trace": Handle("trace", stream.trace()).name(), "stream": stream.name(),
                       "kind": ("events", "packets")[loss.kind], "count": loss.count,
                       **times(loss)})
    return losses


def describe(reader: Handle, summary: Handle) -> Record:
    counts: Counter[str | None] = Counter()
    for event_class in reader.each("event_class"):
        counts[Handle("event_class", event_class).name()] += summary.event_count(event_class)
    traces = [describe_trace(summary, each) for each in reader.each("trace")]
    return {
        **totals(summary, None), "warnings": summary.warning_count(),
        "errors": summary.error_count(), "traces": traces, "losses": describe_losses(summary),
        "names": [{"name": name, "events": count} for name, count in
                  sorted((+counts).items(), key=lambda item: (-item[1], item[0] or ""))],
        "env": {key: value for trace in traces for key, value in trace["environment"].items()
                if all(other["environment"].get(key) == value for other in traces)},
        "clocks": [clock for trace in traces for clock in trace["clocks"]],
        "streams": [{"trace": trace["name"], **stream}
                    for trace in traces for stream in trace["streams"]]}


def info(path: Path | Sequence[Path], events: str | Sequence[str] | None = None,
         **options: Unpack[Options]) -> dict[str, Any]:  # type: ignore[misc]
    """The object of `tsdl info -f json`, and the `env`, `clocks` and `streams` of all traces."""
    settings, summary = as_settings(options), c_void_p()
    tolerates_damage = arrow_options(settings).tolerate_damage
    reader = open_reader(as_paths(path), as_list(events), settings)
    listener = Listener(reader, tolerates_damage)
    try:
        try:
            call(library().tsdl_reader_summarize, reader, byref(summary))
        except Error:
            if not tolerates_damage:
                raise
        return describe(Handle("reader", reader), Handle("summary", summary.value or 0))
    finally:
        library().tsdl_summary_free(summary)
        library().tsdl_reader_free(reader)
        listener.pass_on()
