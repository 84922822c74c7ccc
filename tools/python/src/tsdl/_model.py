"""Compiled metadata as plain objects. Sizes, offsets and alignments are in bits."""
from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

# Both ends are included.
Ranges = tuple[tuple[int, int], ...]


@dataclass(frozen=True)
class Finding:
    """What the compiler or the linter found. Lines and columns count from 1."""

    severity: str
    check: str
    message: str
    file: str | None
    line: int | None
    column: int | None
    end_line: int | None
    end_column: int | None
    offset: int | None  # in a binary file
    event: str | None
    field: str | None
    fix: str | None  # the text that should replace the place
    notes: tuple[Finding, ...]
    text: str  # as the command shows it, with the source line

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True, eq=False)
class Clock:
    id: str | None  # what the metadata refers to it by
    name: str | None
    namespace: str | None
    uid: str | None
    description: str | None
    frequency: int
    offset_seconds: int
    offset_cycles: int
    precision: int | None
    accuracy: int | None
    absolute: bool
    origin: str | None
    attributes: dict[str, Any]


@dataclass(frozen=True, eq=False)
class Reference:
    """The field that gives a length, or that selects."""

    text: str | None
    scope: str | None  # None if it starts `levels_up` structures above its field
    levels_up: int
    path: tuple[str, ...]  # declared names


@dataclass(frozen=True, eq=False)
class Member:
    """A member of a structure or union, or an option of a variant."""

    name: str | None
    declared_name: str | None
    type: Type
    type_name: str | None
    offset: int | None  # from the start of its structure, unless the data decides
    ranges: Ranges  # the selector's values that choose an option
    comment: str | None
    line: int | None
    attributes: dict[str, Any]


@dataclass(frozen=True, eq=False, repr=False)
class Type:
    """One object for all uses of a type. What its kind does not have is None or empty."""

    kind: str
    name: str | None
    size: int | None  # None if the data decides
    alignment: int
    bits: int | None
    exponent_bits: int | None
    mantissa_bits: int | None
    byte_order: str | None
    reverses_bits: bool
    base: int | None
    clock: Clock | None
    mappings: dict[str, Ranges]
    encoding: str | None
    media_type: str | None
    length: int | None
    element: Type | None
    reference: Reference | None
    ranges: Ranges  # the selector's values that enable an optional
    members: tuple[Member, ...]
    roles: tuple[str, ...]
    line: int | None
    attributes: dict[str, Any]

    def __getitem__(self, name: str) -> Type:
        """The type of a member."""
        for member in self.members:
            if member.name == name:
                return member.type
        raise KeyError(name)

    def __repr__(self) -> str:
        size = "" if self.size is None else f", {self.size} bits"
        names = f" of {[member.name for member in self.members]}" if self.members else ""
        return f"<tsdl.Type {self.name or ''}{': ' if self.name else ''}{self.kind}{names}{size}>"


@dataclass(frozen=True, eq=False)
class StreamClass:
    id: int
    name: str | None
    namespace: str | None
    uid: str | None
    clock: Clock | None
    packet: Type | None
    header: Type | None
    common: Type | None
    line: int | None
    attributes: dict[str, Any]


@dataclass(frozen=True, eq=False)
class EventClass:
    id: int
    name: str | None
    namespace: str | None
    uid: str | None
    stream: StreamClass = field(repr=False)
    context: Type | None
    payload: Type | None
    log_level: int | None
    emf_uri: str | None
    comment: str | None
    line: int | None
    attributes: dict[str, Any]

    @property
    def fields(self) -> dict[str, Type]:
        """The members of the payload."""
        members = self.payload.members if self.payload else ()
        return {member.name or "": member.type for member in members}


@dataclass(frozen=True, eq=False)
class Callsite:
    event: str | None
    function: str | None
    file: str | None
    line: int
    address: int


@dataclass(frozen=True, eq=False, repr=False)
class Metadata:
    file: str | None
    format: str
    byte_order: str
    uuid: str | None
    name: str | None
    namespace: str | None
    uid: str | None
    env: dict[str, int | str]
    packet_header: Type | None
    clocks: tuple[Clock, ...]
    streams: tuple[StreamClass, ...]
    events: tuple[EventClass, ...]
    types: dict[str, Type]  # aliases, and named structures, variants and enumerations
    callsites: tuple[Callsite, ...]
    attributes: dict[str, Any]
    findings: tuple[Finding, ...]
    text: str

    def event(self, name: str) -> EventClass:
        """The first class of this name. The provider may be left out, if that leaves no doubt."""
        found = [event for event in self.events if event.name == name] or [
            event for event in self.events if (event.name or "").endswith(f":{name}")]
        if len({event.name for event in found}) != 1:
            raise KeyError(name)
        return found[0]

    def __repr__(self) -> str:
        return f"<tsdl.Metadata of {self.file}: {self.format}, {len(self.events)} event classes>"
