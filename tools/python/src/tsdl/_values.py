"""Fields as Python values: one by one from a cursor, or a whole column at once."""
from __future__ import annotations

import ctypes
from ctypes import POINTER, byref, c_char, c_char_p, c_size_t, c_uint64
from itertools import pairwise
from typing import Any

from ._library import Column, Field, library

(ABSENT, UNSIGNED, SIGNED, FLOAT, BOOLEAN, BIT_ARRAY, BIT_MAP, STRING, BLOB, NULL, STRUCT, UNION,
 ARRAY, VARIANT, OPTIONAL) = range(15)
SCOPES = ("packet_header", "packet", "header", "common", "context", "payload")


class Labelled(int):
    """The value of an enumeration or a bit map, with the labels that apply to it."""

    labels: tuple[str, ...] = ()

    def __repr__(self) -> str:
        return f"<{int(self)} {'|'.join(self.labels)}>" if self.labels else str(self)

    def __str__(self) -> str:
        return int.__repr__(self)


def text(raw: bytes | None) -> str | None:
    return None if raw is None else raw.decode(errors="replace")


def integer(field: Field) -> int:
    count: int = library().tsdl_field_words(field, None, 0)
    words = (c_uint64 * count)()
    library().tsdl_field_words(field, words, count)
    value: int = sum(word << 64 * rank for rank, word in enumerate(words))
    return value - (1 << 64 * count) if field.kind == SIGNED and words[-1] >> 63 else value


def labelled(field: Field) -> Labelled:
    count = library().tsdl_field_labels(field, None, 0)
    labels = (c_char_p * count)()
    library().tsdl_field_labels(field, labels, count)
    value = Labelled(integer(field))
    value.labels = tuple(label.decode(errors="replace") for label in labels)
    return value


def scalar(field: Field) -> Any:
    if field.kind in (STRING, BLOB):
        size = c_size_t()
        read = library().tsdl_field_bytes if field.kind == BLOB else library().tsdl_field_string
        raw = ctypes.string_at(read(field, byref(size)), size.value)
        return raw if field.kind == BLOB else text(raw)
    if field.kind == FLOAT:
        return library().tsdl_field_double(field)
    if field.kind == BOOLEAN:
        return library().tsdl_field_bool(field)
    if field.kind in (ABSENT, NULL):
        return None
    return labelled(field) if library().tsdl_type_is_enumeration(field.type) else integer(field)


def value_of(field: Field) -> Any:
    """Shaped as in JSON Lines. It takes one frame for each level of a type."""
    if field.kind < STRUCT:
        return scalar(field)
    child = library().tsdl_field_child(field, 0)
    if field.kind in (VARIANT, OPTIONAL):
        return value_of(child) if child.name is None else {text(child.name): value_of(child)}
    elements, members = [], {}
    while child.type:
        if field.kind == ARRAY:
            elements.append(value_of(child))
        elif not library().tsdl_type_has_only_roles(child.type):
            members[text(child.name)] = value_of(child)
        library().tsdl_field_next(field, child)
    return elements if field.kind == ARRAY else members


def byte_strings(column: Column) -> list[bytes]:
    """Slicing one pointer is several times as fast as a call for each string."""
    pairs = listed(column.values, "N", 2 * column.count)
    base = pairs[0]
    memory: Any = ctypes.cast(base, POINTER(c_char))
    return [memory[address - base:address - base + size]
            for address, size in zip(pairs[::2], pairs[1::2])]


def listed(address: int, form: Any, count: int) -> list[Any]:
    """A C array of the items that this letter of the module `struct` stands for."""
    size = count * memoryview(b"").cast(form).itemsize
    return memoryview(ctypes.string_at(address, size)).cast(form).tolist()


def values_of(column: Column, rows: int) -> list[Any] | None:
    """A value for each row, without labels. None if they must be read from cursors."""
    values: list[Any]
    element = library().tsdl_type_element(column.type) if column.offsets else column.type
    if column.kind == STRING:
        return [each.decode("utf-8", "replace") for each in byte_strings(column)]
    if column.kind == BLOB:
        return byte_strings(column)
    if column.kind == FLOAT:
        values = listed(column.values, "d", column.count)
    elif column.kind > BLOB or not 0 < library().tsdl_type_bits(element) <= 64:
        return None
    elif column.kind == BOOLEAN:
        values = list(map(bool, listed(column.values, "Q", column.count)))
    else:
        values = listed(column.values, "q" if column.kind == SIGNED else "Q", column.count)
    if not column.offsets:
        return values
    if library().tsdl_type_is_enumeration(element):
        return None
    return [values[begin:end] for begin, end in pairwise(listed(column.offsets, "I", rows + 1))]
