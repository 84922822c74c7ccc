"""Reads Arrow batches without pyarrow, so that sanitizer and cross builds can check them.

tests/reference/dump_arrow prints their buffers. Here they are validated and turned into rows.
"""
import json
import struct

from harness import run, test_program

NUMBERS = {"c": "b", "C": "B", "s": "h", "S": "H", "i": "i", "I": "I", "l": "q", "L": "Q",
           "f": "f", "g": "d"}


def dump(trace, jobs=1, rows=0, size=0, stream=None, **options):
    return run(*test_program("tests/reference/dump_arrow"), trace, jobs, rows, size,
               *[stream] * (stream is not None), **options)


def name_of(item):
    return bytes.fromhex(item["name"]).decode()


def bits(buffer, count):
    return [bool(buffer[row // 8] >> row % 8 & 1) for row in range(count)]


def numbers(code, buffer, order):
    prefix = {"little": "<", "big": ">"}[order]
    return [number for number, in struct.iter_unpack(prefix + code, buffer)]


def pieces(whole, buffer, order):
    offsets = numbers("i", buffer, order)
    if offsets[0] != 0 or offsets != sorted(offsets) or offsets[-1] != len(whole):
        raise AssertionError(f"the offsets {offsets} do not divide {len(whole)} items")
    return [whole[begin:end] for begin, end in zip(offsets, offsets[1:])]


def stored_values(array, buffers, order):
    kind = array["format"]
    children = {name_of(child): values(child, order) for child in array["children"]}
    if kind == "+s":
        if any(len(child) != array["length"] for child in children.values()):
            raise AssertionError(f"the members of '{name_of(array)}' differ in length")
        return [{name: child[row] for name, child in children.items()}
                for row in range(array["length"])]
    if kind == "+l":
        return pieces(children["item"], buffers[1], order)
    if kind in "uz":
        found = pieces(buffers[2], buffers[1], order)
        return [each.decode() for each in found] if kind == "u" else found
    if kind == "b":
        return bits(buffers[1], array["length"])
    if kind == "d:38,0":
        return [int.from_bytes(each, order, signed=True)
                for each, in struct.iter_unpack("16s", buffers[1])]
    return numbers(NUMBERS[kind], buffers[1], order)


def values(array, order):
    length, buffers = array["length"], [bytes.fromhex(each) for each in array["buffers"]]
    if array["format"] == "n":
        return [None] * length
    validity = bits(buffers[0], length) if buffers[0] else [True] * length
    if validity.count(False) != array["nulls"]:
        raise AssertionError(f"'{name_of(array)}' miscounts its nulls")
    found = [value if is_valid else None
             for value, is_valid in zip(stored_values(array, buffers, order), validity)]
    if "dictionary" not in array:
        return found
    texts = {None: None, **dict(enumerate(values(array["dictionary"], order)))}
    if list(dict.fromkeys([None, *found])) != list(texts) or len(set(texts.values())) < len(texts):
        raise AssertionError(f"the dictionary of '{name_of(array)}' is not its texts in order")
    return [texts[index] for index in found]


def batches(output):
    """(table name, rows) for each batch."""
    return [(name_of(line), values(line["batch"], line["order"]))
            for line in map(json.loads, output.splitlines())]


def tables(output):
    found = {}
    for name, rows in batches(output):
        found.setdefault(name, []).extend(rows)
    return found
