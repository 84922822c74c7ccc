"""Compiling and linting metadata."""
from __future__ import annotations

import ctypes
import os
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from ctypes import byref, c_bool, c_int, c_int64, c_size_t, c_uint32, c_uint64
from typing import Any

from ._errors import Error
from ._library import RENDER_SOURCE, LintOptions, MetadataOptions, Span, library
from ._model import (Callsite, Clock, EventClass, Finding, Member, Metadata, Ranges, Reference,
                     StreamClass, Type)
from ._reading import Path, as_list, c_text, c_texts, call, diagnostic_text, open_reader
from ._tables import anchored, listing
from ._values import ARRAY, BIT_MAP, BLOB, SCOPES, STRING, listed, text

BYTE_ORDERS = ("little", "big")
ENCODINGS = (None, "ascii", "utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be")
ROLES = ("magic", "uuid", "stream_class_id", "stream_id", "packet_size", "content_size", "time",
         "end_time", "discarded_events", "sequence_number", "sequence_number_bits", "checksum",
         "checksum_scheme", "compression_scheme", "encryption_scheme", "event_class_id")
EXTENT_FIXED = 0


class Handle:
    """An object of the library: `Handle("clock", address).name()` is `tsdl_clock_name(address)`."""

    def __init__(self, kind: str, address: int) -> None:
        self._kind, self._address = kind, address

    def __getattr__(self, name: str) -> Any:
        function = getattr(library(), f"tsdl_{self._kind}_{name}")

        def read(*arguments: Any) -> Any:
            result = function(self._address, *arguments)
            return text(result) if isinstance(result, bytes) else result
        return read

    def stated(self, name: str, c_type: Any = c_uint64) -> Any:
        """For a function that returns false if it has no number to store."""
        value = c_type()
        return value.value if getattr(self, name)(byref(value)) else None

    def each(self, name: str) -> list[Any]:
        return list(map(getattr(self, name), range(getattr(self, f"{name}_count")())))


def attribute_value(address: int) -> Any:
    attribute = Handle("attribute", address)
    kind = ("null", "boolean", "unsigned", "signed", "real", "string", "array",
            "object")[attribute.get_kind()]
    if kind in ("array", "object"):
        children = list(map(attribute.at, range(attribute.count())))
        values = map(attribute_value, children)
        return list(values) if kind == "array" else dict(
            zip((Handle("attribute", child).name() for child in children), values))
    if kind == "unsigned":
        return attribute.stated("uint")
    if kind == "signed":
        return attribute.stated("int", c_int64)
    if kind == "real":
        digits = attribute.number_text() or ""
        return int(digits) if digits.lstrip("-").isdigit() else attribute.double()
    return attribute.bool() if kind == "boolean" else attribute.string()


def attributes(address: int) -> dict[str, Any]:
    return attribute_value(address) or {}


def as_finding(address: int) -> Finding:
    found = Handle("diagnostic", address)
    return Finding(
        severity=library().tsdl_severity_name(found.severity()).decode(), check=found.check(),
        message=found.message(), file=found.file(), line=found.line() or None,
        column=found.column() or None, end_line=found.end_line() or None,
        end_column=found.end_column() or None, offset=found.stated("offset"), event=found.event(),
        field=found.field(), fix=found.fix(), notes=tuple(map(as_finding, found.each("note"))),
        text=diagnostic_text(address, RENDER_SOURCE))


def as_findings(address: int) -> list[Finding]:
    found = Handle("diagnostics", address)
    return [as_finding(found.at(index)) for index in range(found.count())]


def as_clock(address: int) -> Clock:
    clock, is_negative = Handle("clock", address), c_bool()
    cycles = clock.offset_cycles(byref(is_negative))
    return Clock(
        id=clock.id(), name=clock.name(), namespace=clock.namespace(), uid=clock.uid(),
        description=clock.description(), frequency=clock.frequency(),
        offset_seconds=clock.offset_seconds(), offset_cycles=-cycles if is_negative else cycles,
        precision=clock.stated("precision"), accuracy=clock.stated("accuracy"),
        absolute=clock.is_absolute(), origin=clock.origin_name(),
        attributes=attributes(clock.attributes()))


def as_reference(address: int) -> Reference:
    reference = Handle("reference", address)
    scope = reference.stated("origin", c_int)
    return Reference(text=reference.text(), scope=None if scope is None else SCOPES[scope],
                     levels_up=reference.levels_up(),
                     path=tuple(map(reference.path_element, range(reference.path_length()))))


def as_callsite(address: int) -> Callsite:
    site = Handle("callsite", address)
    return Callsite(event=site.event_name(), function=site.function(), file=site.file(),
                    line=site.line(), address=site.address())


def ranges_of(owner: Handle, are_signed: bool) -> Ranges:
    count = c_size_t()
    ends = listed(owner.ranges(byref(count)), "q" if are_signed else "Q", 2 * count.value)
    return tuple(zip(ends[::2], ends[1::2]))


def uuid_of(compiled: Handle) -> str | None:
    address = compiled.uuid()
    return str(uuid.UUID(bytes=ctypes.string_at(address, 16))) if address else None


class Copier:
    """Makes one Python object for each object of a `tsdl_metadata`."""

    def __init__(self, address: int) -> None:
        self.compiled = Handle("metadata", address)
        self.clocks = {each: as_clock(each) for each in self.compiled.each("clock")}
        self.types: dict[int, Type] = {}
        self.streams = {each: self.stream(each) for each in self.compiled.each("stream_class")}

    def line(self, span: Span) -> int | None:
        line, column = c_uint32(), c_uint32()
        if span.end:
            self.compiled.locate(span.begin, byref(line), byref(column))
        return line.value or None

    def clock(self, address: int | None) -> Clock | None:
        if address and address not in self.clocks:
            self.clocks[address] = as_clock(address)
        return self.clocks[address] if address else None

    def member(self, address: int, are_signed: bool) -> Member:
        member = Handle("member", address)
        return Member(
            name=member.name(), declared_name=member.declared_name(), type=self.type(member.type()),
            type_name=member.type_name(), offset=member.stated("offset"),
            ranges=ranges_of(member, are_signed), comment=member.comment(),
            line=self.line(member.span()), attributes=attributes(member.attributes()))

    def optional_type(self, address: int | None) -> Type | None:
        return self.type(address) if address else None

    def type(self, address: int) -> Type:
        """It takes two frames for each of the 256 levels that types may have."""
        if address in self.types:
            return self.types[address]
        own = Handle("type", address)
        kind, are_signed, roles = own.kind(), own.has_signed_ranges(), own.roles()
        is_number, is_fixed = kind <= BIT_MAP, own.extent() == EXTENT_FIXED
        members = own.each("member")
        mappings = [Handle("mapping", each) for each in own.each("mapping")]
        self.types[address] = Type(
            kind=library().tsdl_kind_name(kind).decode(), name=own.name(), size=own.stated("size"),
            alignment=own.alignment(), bits=own.bits() or None,
            exponent_bits=own.exponent_bits() or None, mantissa_bits=own.mantissa_bits() or None,
            byte_order=BYTE_ORDERS[own.byte_order()] if is_number and is_fixed else None,
            reverses_bits=own.reverses_bits(), base=own.base() if is_number else None,
            clock=self.clock(own.clock()),
            mappings={each.label(): ranges_of(each, are_signed) for each in mappings},
            encoding=ENCODINGS[own.encoding()], media_type=own.media_type(),
            length=own.length() if is_fixed and kind in (STRING, BLOB, ARRAY) else None,
            element=self.optional_type(own.element()),
            reference=as_reference(own.reference()) if own.reference() else None,
            ranges=ranges_of(own, are_signed),
            members=tuple(map(self.member, members, [are_signed] * len(members))),
            roles=tuple(role for bit, role in enumerate(ROLES) if roles >> bit & 1),
            line=self.line(own.span()), attributes=attributes(own.attributes()))
        return self.types[address]

    def scopes(self, owner: Handle, *names: str) -> dict[str, Any]:
        return {name: self.optional_type(owner.scope(SCOPES.index(name))) for name in names}

    def identity(self, owner: Handle) -> dict[str, Any]:
        return {"id": owner.id(), "name": owner.name(), "namespace": owner.namespace(),
                "uid": owner.uid(), "line": self.line(owner.span()),
                "attributes": attributes(owner.attributes())}

    def stream(self, address: int) -> StreamClass:
        own = Handle("stream_class", address)
        return StreamClass(clock=self.clock(own.clock()), **self.identity(own),
                           **self.scopes(own, "packet", "header", "common"))

    def event(self, address: int) -> EventClass:
        own = Handle("event_class", address)
        return EventClass(
            stream=self.streams[own.stream_class()], log_level=own.stated("log_level", c_int64),
            emf_uri=own.emf_uri(), comment=own.comment(), **self.identity(own),
            **self.scopes(own, "context", "payload"))

    def metadata(self) -> Metadata:
        own = self.compiled
        return Metadata(
            file=own.file(), format=library().tsdl_format_name(own.format()).decode(),
            byte_order=BYTE_ORDERS[own.byte_order()], uuid=uuid_of(own), name=own.trace_name(),
            namespace=own.trace_namespace(), uid=own.trace_uid(), env=attributes(own.environment()),
            packet_header=self.optional_type(own.packet_header()),
            clocks=tuple(self.clocks.values()), streams=tuple(self.streams.values()),
            events=tuple(map(self.event, own.each("event_class"))),
            types={own.declaration_name(index): self.type(own.declaration_type(index))
                   for index in range(own.declaration_count())},
            callsites=tuple(map(as_callsite, own.each("callsite"))),
            attributes=attributes(own.trace_attributes()),
            findings=tuple(as_findings(own.diagnostics())), text=own.text(None) or "")


@contextmanager
def compiled(path: Path | None, source: str | bytes | None,
             keep_invalid: bool = False) -> Iterator[int]:
    options = MetadataOptions(size=ctypes.sizeof(MetadataOptions), keep_invalid=keep_invalid)
    if source is not None and path is None:
        raw = source.encode(errors="surrogateescape") if isinstance(source, str) else bytes(source)
        address = call(library().tsdl_metadata_parse, raw, len(raw), b"<text>", byref(options))
    elif path is not None and source is None:
        address = call(library().tsdl_metadata_open, c_text(anchored(path)), byref(options))
    else:
        raise TypeError("give either a path or text=")
    try:
        yield address
    finally:
        library().tsdl_metadata_unref(address)


def metadata_below(folder: Path) -> Metadata:
    """An LTTng session keeps its trace some folders down, as in ust/uid/0/64-bit."""
    reader = open_reader([folder], [], {})
    try:
        traces = [library().tsdl_reader_trace(reader, index)
                  for index in range(library().tsdl_reader_trace_count(reader))]
        if len(traces) == 1:
            return Copier(library().tsdl_trace_metadata(traces[0])).metadata()
        paths = [os.fsdecode(library().tsdl_trace_path(trace)) for trace in traces]
        raise Error(f"there are several traces here; name one of {listing(paths)}")
    finally:
        library().tsdl_reader_free(reader)


def metadata(path: Path | None = None, *, text: str | bytes | None = None) -> Metadata:
    """Compiles a metadata file, that of the one trace in or below a folder, or a text."""
    if path is not None and text is None:
        folder = os.fsdecode(anchored(path))
        if os.path.isdir(folder) and not os.path.exists(os.path.join(folder, "metadata")):
            return metadata_below(folder)
    with compiled(path, text) as address:
        return Copier(address).metadata()


def lint(path: Path | None = None, *, text: str | bytes | None = None,
         disable: str | Sequence[str] = (), warnings_are_errors: bool = False) -> list[Finding]:
    """What `tsdl lint` finds in a file, in every trace below a folder, or in a text."""
    options = LintOptions(size=ctypes.sizeof(LintOptions), disabled=c_texts(as_list(disable)),
                          warnings_are_errors=warnings_are_errors)
    if path is not None and text is None:
        found = call(library().tsdl_lint_path, c_text(anchored(path)), options)
    else:
        with compiled(path, text, keep_invalid=True) as address:
            found = call(library().tsdl_lint_metadata, address, options)
    try:
        return as_findings(found)
    finally:
        library().tsdl_diagnostics_free(found)
