"""Traces for the tests of CSV, Arrow and the timeline."""
import json
import re
import struct

PRELUDE = """/* CTF 1.8 */
typealias integer { size = 8; align = 8; } := u8;
typealias integer { size = 16; align = 8; } := u16;
typealias integer { size = 32; align = 8; } := u32;
typealias integer { size = 64; align = 8; } := u64;
typealias integer { size = 8; align = 8; signed = true; } := i8;
typealias integer { size = 32; align = 8; signed = true; } := i32;
typealias integer { size = 64; align = 8; signed = true; } := i64;
typealias floating_point { exp_dig = 8; mant_dig = 24; align = 8; } := f32;
typealias floating_point { exp_dig = 11; mant_dig = 53; align = 8; } := f64;
trace { major = 1; minor = 8; byte_order = le; };
clock { name = ticks; freq = 1000000000; };
typealias integer { size = 64; align = 8; map = clock.ticks.value; } := time;
"""


def metadata(classes, stream="", timed=True, extra=""):
    """`classes` holds (name, fields). An event starts with a 16-bit id, then its time."""
    header = "u16 id; time timestamp;" if timed else "u16 id;"
    blocks = [f"stream {{ event.header := struct {{ {header} }}; {stream} }};\n"]
    blocks += [f'event {{ name = "{name}"; id = {index}; fields := struct {{ {fields} }}; }};\n'
               for index, (name, fields) in enumerate(classes)]
    return PRELUDE + extra + "".join(blocks)


def pack(layout, *values):
    """As struct.pack, with z for a string and its NUL."""
    parts = []
    for code, value in zip(layout, values, strict=True):
        if code == "z":
            parts.append((value.encode() if isinstance(value, str) else value) + b"\0")
        else:
            parts.append(struct.pack("<" + code, value))
    return b"".join(parts)


def event(index, time, layout="", *values):
    return pack("HQ" + layout, index, time, *values)


def texts(case, *values):
    return case.trace(metadata([("say", "string text;")]),
                      stream=b"".join(event(0, 1, "z", value) for value in values))


def every_type(case):
    fields = """u8 small; i64 big; f32 single; f64 real; string text;
        enum : u8 { LOW = 0 ... 5, ODD = 5, HIGH = 9 } level;
        struct { i8 x; struct { u16 y; } inner; struct {} nothing; } point;
        u8 count; u8 bytes[count]; struct { string key; enum : u8 { NO, YES } on; } pairs[count];
        enum : u8 { number, word } tag; variant <tag> { i32 number; string word; } choice;
        integer { size = 96; align = 8; signed = true; } wide;
        integer { size = 128; align = 8; } huge;"""
    first = (event(0, 10, "BqfdzBbHBBBzBzBBi", 255, -2**63, 1.5, 0.1, "café", 5, -3, 700, 2, 1, 2,
                   "a", 1, 'b"', 0, 0, -7)
             + (-2**90).to_bytes(12, "little", signed=True) + (2**128 - 1).to_bytes(16, "little"))
    second = (event(0, 20, "BqfdzBbHBBz", 0, 2**63 - 1, float("inf"), -2.5, b"a\xffb\xe2\x82", 7, 1,
                    2, 0, 1, "") + (5).to_bytes(12, "little") + bytes(16))
    return case.trace(metadata([("all", fields)]), stream=first + second)


def namesakes(case):
    """Two classes of one name that disagree in every way."""
    return case.trace(
        metadata([("e", "u8 grows; u64 sign; u8 mix; u64 far; string odd; u8 state; u8 first;"),
                  ("e", "i32 grows; i8 sign; f32 mix; f64 far; u8 odd[2]; "
                        "enum : u8 { ON = 1 } state; string second;")]),
        stream=event(0, 1, "BQBQzBB", 200, 2**64 - 1, 3, 2**63 + 1, "text", 1, 9)
        + event(1, 2, "ibfdBBBz", -5, -1, 0.5, 0.25, 4, 5, 1, "two"))


def nested_doubling(case, levels):
    """An event whose type holds 2^levels options, and takes two bytes."""
    aliases = "typealias u8 := t0;\n" + "".join(
        f"typealias struct {{ variant <event.fields.tag> {{ t{level} a; t{level} b; }} v; }} "
        f":= t{level + 1};\n" for level in range(levels))
    return case.trace(metadata([("deep", f"enum : u8 {{ a, b }} tag; t{levels} tree;")],
                               extra=aliases), stream=event(0, 1, "BB", 1, 42))


def ctf2(case, members, stream):
    fragments = [{"type": "preamble", "version": 2}, {"type": "data-stream-class"},
                 {"type": "event-record-class", "name": "e", "payload-field-class": {
                     "type": "structure",
                     "member-classes": [{"name": name, "field-class": kind}
                                        for name, kind in members.items()]}}]
    return case.trace("".join(f"\x1e{json.dumps(each)}\n" for each in fragments), stream=stream)


def ctf2_types(case):
    byte = {"length": 8, "byte-order": "little-endian"}
    number = {"type": "fixed-length-unsigned-integer", **byte}
    return ctf2(case, {
        "on": {"type": "fixed-length-boolean", **byte},
        "maybe": {"type": "optional", "selector-field-location": {"path": ["on"]},
                  "field-class": {"type": "null-terminated-string"}},
        "blob": {"type": "static-length-blob", "length": 2},
        "flags": {"type": "fixed-length-bit-map", "flags": {"R": [[0, 0]], "W": [[1, 1]]}, **byte},
        "a.b": number,
        "a": {"type": "structure", "member-classes": [{"name": "b", "field-class": number}]},
        "either": {"type": "variant", "selector-field-location": {"path": ["a.b"]}, "options": [
            {"selector-field-ranges": [[0, 0]], "field-class": number},
            {"selector-field-ranges": [[1, 1]],
             "field-class": {"type": "variable-length-signed-integer"}}]},
    }, b"\x01hi\0\xde\xad\x03\x00\x07\xc8" + b"\x00\x00\x01\x00\x01\x08\x7f")


def cut(case):
    """Two whole events, and a third that is cut."""
    return case.trace(metadata([("tick", "u32 n;")]),
                      stream=b"".join(event(0, n, "I", n) for n in (1, 2, 3))[:-2])


def python_examples(path):
    return re.findall(r"^```python\n(.*?)^```", path.read_text(), re.DOTALL | re.MULTILINE)
