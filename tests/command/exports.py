"""Compares the exports with JSON Lines, for the tests and for tools/check-exports."""
import csv
import ctypes
import io
import json
import math
import os
import re
import subprocess
from pathlib import Path

SCOPES = ("packet", "header", "common", "context", "payload")
GUARDED = re.compile("'[' ]*[-=+@\t\r\n\uff1d\uff0b\uff0d\uff20]")
ENGINE = os.environ.get("TSDL_TRACE_ENGINE")
csv.field_size_limit(2**31 - 1)


class Real(float):
    """Keeps its digits, of which a wide number has more than a float."""

    def __new__(cls, text):
        real = super().__new__(cls, text)
        real.text = text
        return real


def parse(text):
    return json.loads(text, parse_float=Real)


def text_of(value):
    if isinstance(value, bool):
        return str(value).lower()
    return value.text if isinstance(value, Real) else str(value)


def is_enumeration(value):
    return isinstance(value, dict) and list(value) == ["value", "labels"]


def join(path, name):
    return path + "." + re.sub(r"([.\\])", r"\\\1", name)


def take_cells(row, path, value):
    """Removes the value's cells from the row. Returns whether they are right."""
    if is_enumeration(value) and path + ".labels" in row:
        value = {"value": value["value"], "labels": "|".join(value["labels"])}
    if isinstance(value, dict) and value and not row.get(path):
        return all([take_cells(row, join(path, name), each) for name, each in value.items()])
    cell = row.pop(path, "")
    if value is None:
        return cell in ("", "null")
    if isinstance(value, (dict, list)):
        return bool(cell) and parse(cell) == value
    if isinstance(value, str) and GUARDED.match(cell):
        cell = cell[1:]
    return cell == text_of(value)


def csv_rows(content):
    rows = csv.reader(io.StringIO(content.decode(), newline=""), strict=True)
    header = next(rows)
    if len(set(header)) != len(header):
        raise AssertionError(f"a column is there twice: {header}")
    for row in rows:
        if len(row) != len(header):
            raise AssertionError(f"{len(row)} cells under {len(header)} columns: {row}")
        yield {name: cell for name, cell in zip(header, row) if cell or name.endswith(".labels")}


def compare_csv(events, content):
    count = 0
    for count, row in enumerate(csv_rows(content), 1):
        event, left = events[count - 1], dict(row)
        right = [take_cells(left, key, value) for key, value in event.items()
                 if key not in SCOPES or value]
        if not all(right) or any(left.values()):
            raise AssertionError(f"CSV has {row}\nfor {event}")
    if count != len(events):
        raise AssertionError(f"CSV has {count} rows for {len(events)} events")


def same_real(expected, found):
    expected = float(expected)
    single = ctypes.c_float(expected).value
    return (math.isnan(expected) and math.isnan(found)) or found in (expected, single)


def same_members(expected, found):
    if is_enumeration(expected) and "labels" in found:
        expected = {"value": expected["value"],
                    "labels": "|".join(expected["labels"]) if expected["labels"] else None}
    return expected.keys() <= found.keys() and all(
        same(expected.get(name), each) or (each is True and expected.get(name, 0) is None)
        for name, each in found.items())


def same(expected, found):
    """Whether a value from Arrow is that of JSON Lines, in one of the documented forms."""
    if found is None or expected is None:
        return expected is None and found in (None, "null")
    if isinstance(found, str):
        if found == text_of(expected):
            return True
        try:
            return parse(found) == expected
        except ValueError:
            return False
    if isinstance(found, dict):
        return same_members(expected if isinstance(expected, dict) else {"value": expected}, found)
    if isinstance(found, list):
        return len(found) == len(expected) and all(map(same, expected, found))
    if isinstance(found, bytes):
        return found.hex() == expected
    if isinstance(found, float):
        return same_real(expected, found)
    return found == expected or (found is True and expected == {})


def same_row(event, row):
    for scope in SCOPES:
        for name, value in event[scope].items():
            path = join(scope, name)
            if path in row:
                found = row.pop(path)
            else:
                found = {part: row.pop(f"{path}.{part}") for part in ("value", "labels")}
                found = found if any(each is not None for each in found.values()) else None
            if not same(value, found):
                return False
    return (all(row.pop(key) == event[key] for key in ("ts", "trace", "stream"))
            and all(each is None for each in row.values()))


def by_name(events):
    groups = {}
    for event in events:
        groups.setdefault(event["name"] or "", []).append(event)
    return groups


def compare_rows(events, tables):
    """`tables` has a list of rows for each name."""
    groups = by_name(events)
    counts = {name: len(rows) for name, rows in tables.items()}
    if counts != {name: len(group) for name, group in groups.items()}:
        raise AssertionError(f"Arrow has other tables or rows: {counts}")
    for name, rows in tables.items():
        for event, row in zip(groups[name], rows):
            if not same_row(event, dict(row)):
                raise AssertionError(f"Arrow has {row}\nfor {event}")


def compare_arrow(events, tables):
    for table in tables.values():
        table.validate(full=True)
    compare_rows(events, {name: table.to_pylist() for name, table in tables.items()})


def load_timeline(path):
    """The tracks that Chrome DevTools draws; see load_timeline.mjs."""
    loader = Path(__file__).with_name("load_timeline.mjs")
    return json.loads(subprocess.run(["node", loader, ENGINE, path], check=True,
                                     stdout=subprocess.PIPE).stdout)
