"""Random filters select what a plain evaluator selects, on cursors and among stages alike.

The evaluator has no classes, no folding and no ranges: it walks the expression for each event, in
Python's exact arithmetic. None is unknown.
"""
import json
import math
import operator
import os
import re
import struct
import unittest
from fractions import Fraction
from random import Random

from ctf2_builders import at, fixed, of, sequence, structure, text, uint, variant
from harness import Case

WORD = 2**64
COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge,
               "==": operator.eq, "!=": operator.ne}
BITWISE = {"<<": operator.lshift, ">>": operator.rshift, "&": operator.and_, "^": operator.xor,
           "|": operator.or_}
LEVELS = [["||"], ["&&"], ["==", "!="], ["<", "<=", ">", ">="], ["|"], ["^"], ["&"], ["<<", ">>"]]
LEVEL = {name: level for level, names in enumerate(LEVELS) for name in names}
EDGES = [0, 1, 2, 3, 7, 63, 64, 127, 128, 255, 2**31, 2**53, 2**53 + 1, 2**63 - 1, 2**63, WORD - 1,
         WORD, WORD + 1, 2**100]
REALS = [0.0, 0.5, 1.0, 2.5, 7.0, 0.1, 2.0**53, 2.0**63, 2.0**64, 2.0**100, 1e300]
TEXTS = ["", "a", "ab", "aba", "abab", "b*", "é\\\""]
PATTERNS = [*TEXTS, "*", "a*", "*a", "*b*", "a*a", "ab*ab", "a**b*"]
LABELS = {"LOW": (0, 2), "LOST": (2, 3), "HIGH": (200, 255)}


class Bits(int):
    """The result of a bitwise operator."""


class Labelled(int):
    pass


def integer(bits, signed=False, order="little"):
    low, high = (-2**(bits - 1), 2**(bits - 1)) if signed else (0, 2**bits)
    values = [value for edge in EDGES for value in (edge, -edge) if low <= value < high]
    return (fixed("signed-integer" if signed else "unsigned-integer", bits, order), values,
            lambda value: value.to_bytes(bits // 8, order, signed=signed))


def real(bits, code):
    values = [struct.unpack(code, struct.pack(code, sign * value))[0] for sign in (1, -1)
              for value in (*REALS[:-1], math.inf, math.nan)]
    return fixed("floating-point-number", bits), values, lambda value: struct.pack(code, value)


def quadruple(value):
    exponent = abs(value).bit_length() - 1
    fraction = (abs(value) << 112 >> exponent) - 2**112
    return ((value < 0) << 127 | (16383 + exponent) << 112 | fraction).to_bytes(16, "little")


def leb128(value):
    low, rest = value & 127, value >> 7
    return bytes([low]) if rest == -(low >> 6) else bytes([low | 128]) + leb128(rest)


STRING = of("null-terminated-string"), TEXTS, lambda value: value.encode() + b"\0"
SHORT = of("static-length-string", length=4), TEXTS, lambda value: value.encode().ljust(4, b"\0")
WIDE_TEXT = (of("null-terminated-string", encoding="utf-16le"), TEXTS,
             lambda value: value.encode("utf-16le") + b"\0\0")
STATE = (uint(mappings={label: [bounds] for label, bounds in LABELS.items()}),
         [Labelled(value) for value in (0, 2, 3, 7, 255)], lambda value: bytes([value]))
BOOLEAN = fixed("boolean", 8), [0, 1], lambda value: bytes([4 * value])
QUAD = fixed("floating-point-number", 128), [1, -7, 2**53 + 1, WORD + 1, -2**100], quadruple
VARINT = of("variable-length-signed-integer"), integer(128, True)[1], leb128

# The same names have other types, or are absent, in other classes.
CLASSES = {
    "p:one": {"a": integer(8), "b": integer(64, True), "s": STRING, "c": integer(64),
              "x": real(64, "<d"), "state": STATE},
    "p:two": {"s": SHORT, "a": integer(32, True, "big"), "c": integer(128), "t": WIDE_TEXT,
              "x": real(32, "<f"), "own": integer(8)},
    "q:one": {"b": VARINT, "a": BOOLEAN, "t": STRING, "x": QUAD, "state": integer(16)},
    "none": {},
}
INTEGERS = ["a", "b", "payload.c", "own", "$ctx.own", "common.own", "state", "items[0]",
            "items[2]", "choice", "choice.small"]
STRINGS = ["s", "t", "payload.s", "choice", "$name"]


def metadata():
    tail = {"n": uint(16), "count": uint(), "items": sequence(at("count")), "tag": uint(),
            "choice": variant(at("tag"), small=uint(), words=STRING[0], nothing=structure())}
    return text(of("data-stream-class",
                   event_record_header_field_class=structure(id=uint(8, "event-record-class-id")),
                   event_record_common_context_field_class=structure(own=uint())),
                *(of("event-record-class", id=index, name=name, payload_field_class=structure(
                    **{key: kind[0] for key, kind in fields.items()}, **tail))
                  for index, (name, fields) in enumerate(CLASSES.items())))


def random_event(random, number):
    """Its bytes, and its value for each name."""
    index, own, tag = random.randrange(len(CLASSES)), random.randrange(4), random.randrange(3)
    name, fields = list(CLASSES.items())[index]
    values = {key: random.choice(kind[1]) for key, kind in fields.items()}
    items = [random.randrange(4) for _ in range(random.randrange(4))]
    choice = [random.randrange(4), random.choice(TEXTS), None][tag]
    content = b"".join([bytes([index, own]), *(fields[key][2](values[key]) for key in fields),
                        struct.pack("<HB", number, len(items)), bytes([*items, tag]),
                        bytes([choice]) if tag == 0 else STRING[2](choice) if tag == 1 else b""])
    if name == "q:one":
        values["x"] = Fraction(values["x"])
    return content, {"own": own, "$ctx.own": own, "common.own": own, "$name": name, **values,
                     **{f"payload.{key}": value for key, value in values.items()},
                     **{f"items[{place}]": item for place, item in enumerate(items)},
                     "choice": choice, "choice.small": choice if tag == 0 else None}


def is_number(value):
    return isinstance(value, (int, float, Fraction))


def truth(value):
    return int(value != 0) if is_number(value) else None


def compare(name, left, right):
    if isinstance(left, str) and isinstance(right, str) and name in ("==", "!="):
        return int(COMPARISONS[name](left, right))
    if not is_number(left) or not is_number(right):
        return None

    def beside(value, other):
        is_signed = isinstance(value, Bits) and isinstance(other, int) and -WORD < other < 0
        return value - WORD if is_signed and value >= 2**63 else value
    return int(COMPARISONS[name](beside(left, right), beside(right, left)))


def bitwise(name, left, right):
    if not isinstance(left, int) or not isinstance(right, int):
        return None
    is_masked = name == "&" and (0 <= left < WORD or 0 <= right < WORD)
    if (max(abs(left), abs(right)) >= WORD and not is_masked
            or name in ("<<", ">>") and not 0 <= right < 64):
        return None
    return Bits(BITWISE[name](left % WORD, right % WORD) % WORD)


def match(value, pattern):
    texts = ([label for label, (low, high) in LABELS.items() if low <= value <= high]
             if isinstance(value, Labelled) else [value] if isinstance(value, str) else None)
    expression = ".*".join(map(re.escape, pattern.split("*")))
    return None if texts is None else int(any(re.fullmatch(expression, each) for each in texts))


def evaluate(node, event):
    kind, *parts = node
    if kind in ("number", "name"):
        return parts[0] if kind == "number" else event.get(parts[0])
    if parts[-1][0] == "pattern":
        found = match(evaluate(parts[0], event), parts[1][1])
        return None if found is None else int(found == (kind == "=="))
    values = [evaluate(part, event) for part in parts]
    if kind in ("&&", "||"):
        truths, decisive = list(map(truth, values)), int(kind == "||")
        return decisive if decisive in truths else None if None in truths else 1 - decisive
    if kind in COMPARISONS:
        return compare(kind, *values)
    if kind in BITWISE or kind == "~":
        return bitwise(kind, *values) if kind != "~" else bitwise("^", values[0], WORD - 1)
    if not is_number(values[0]):
        return None
    return 1 - truth(values[0]) if kind == "!" else -values[0]


def spell(node, least=0):
    """With no more parentheses than the precedence needs."""
    kind, *parts = node
    if kind == "pattern":
        return json.dumps(parts[0], ensure_ascii=False)
    if kind in ("number", "name"):
        return hex(parts[0]) if isinstance(parts[0], int) and parts[0] % 2 else str(parts[0])
    if len(parts) == 1:
        return kind + spell(parts[0], len(LEVELS))
    whole = f"{spell(parts[0], LEVEL[kind])} {kind} {spell(parts[1], LEVEL[kind] + 1)}"
    return f"({whole})" if LEVEL[kind] < least else whole


def random_integer(random, depth):
    draw = random.random()
    if depth and draw < 0.25:
        name = random.choice(list(BITWISE))
        return (name, random_integer(random, depth - 1),
                ("number", random.choice([0, 1, 7, 63])) if name[0] in "<>" and draw < 0.2
                else random_integer(random, depth - 1))
    if depth and draw < 0.4:
        return random.choice("-~"), random_integer(random, depth - 1)
    if depth and draw < 0.45:
        return "!", random_condition(random, depth - 1)
    return ("name", random.choice(INTEGERS)) if draw < 0.8 else ("number", random.choice(EDGES))


def random_constant(random):
    constant = "number", random.choice(EDGES + REALS)
    return ("-", constant) if random.random() < 0.3 else constant


def random_condition(random, depth):
    draw, equality = random.random(), random.choice(["==", "!="])
    if depth and draw < 0.3:
        return (random.choice(["&&", "||"]), random_condition(random, depth - 1),
                random_condition(random, depth - 1))
    if depth and draw < 0.4:
        return "!", random_condition(random, depth - 1)
    if draw < 0.5:
        return equality, ("name", random.choice(STRINGS)), random.choice(
            [("pattern", random.choice(PATTERNS + ["*:one"])), ("name", "t")])
    if draw < 0.55:
        return equality, ("name", "state"), ("pattern", random.choice([*LABELS, "LO*"]))
    if draw < 0.6:
        return random_integer(random, depth)
    sides = [random.choice([random_integer(random, depth), ("name", random.choice("abcx"))]),
             random.choice([random_constant(random), random_constant(random), ("name", "x"),
                            random_integer(random, depth)])]
    random.shuffle(sides)
    return random.choice(list(COMPARISONS)), *sides


class Filters(Case):
    def test_random_filters(self):
        random = Random(0)
        contents, events = zip(*(random_event(random, number) for number in range(200)))
        trace = self.trace(metadata(), stream=b"".join(contents))
        # A name that only a stage knows, in a condition that is always true.
        ways = [[], ["--where", "$tid == 0 || 1"]]
        seeds, partial = int(os.environ.get("TSDL_FILTER_SEEDS", 200)), 0
        for seed in range(seeds):
            node = random_condition(Random(seed), seed % 4)
            wanted = [number for number, event in enumerate(events) if truth(evaluate(node, event))]
            partial += 0 < len(wanted) < len(events)
            with self.subTest(spell(node)):
                arguments = [f"--where={spell(node)}", *ways[seed // 4 % 2], trace]
                if seed % 5:
                    found = [event["payload"]["n"] for event in self.events(*arguments)]
                    self.assertEqual(found, wanted)
                else:
                    self.assertEqual(int(self.tsdl("count", *arguments).out), len(wanted))
        self.assertGreater(partial, seeds // 2)


if __name__ == "__main__":
    unittest.main()
