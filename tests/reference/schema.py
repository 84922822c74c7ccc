"""Field types of the property tests.

Each writes itself as TSDL and as CTF 2, and `encode` writes a random value of it and returns
what JSON Lines should show. Nothing here shares code with the library.
"""
import math
import struct
from dataclasses import dataclass

ORDERS = {"le": "little-endian", "be": "big-endian"}
ROOTS = {
    "packet": ("stream.packet.context", "packet-context"),
    "common": ("stream.event.context", "event-record-common-context"),
    "context": ("event.context", "event-record-specific-context"),
    "payload": ("event.fields", "event-record-payload"),
}
LETTERS = "abcdefghijklmnopqrstuvwxyz" * 4 + " \"\\'?%\t\n\x01\x7fé€😀"


class Writer:
    """The bits of one packet. Padding is noise, so that a wrong mask shows.

    A tidy writer leaves nothing to chance but the values: its padding is zero, and none is spare.
    """

    def __init__(self, random, allows_empty_text, is_tidy=False):
        self.random, self.is_tidy = random, is_tidy
        self.padding = bytes if is_tidy else random.randbytes
        self.shortest_text = 0 if allows_empty_text else 1
        self.bytes = bytearray()
        self.position = 0

    def skip(self, bits):
        self.position += bits
        self.bytes += self.padding(max(0, (self.position + 7) // 8 - len(self.bytes)))

    def align(self, alignment):
        self.skip(-self.position % alignment)

    def store(self, position, value, bits, order):
        first, end = position // 8, (position + bits + 7) // 8
        shift = position % 8 if order == "le" else -(position + bits) % 8
        endian, mask = ORDERS[order].split("-")[0], (1 << bits) - 1
        word = int.from_bytes(self.bytes[first:end], endian) & ~(mask << shift)
        self.bytes[first:end] = (word | (value & mask) << shift).to_bytes(end - first, endian)

    def put_bytes(self, content):
        self.align(8)
        self.bytes += content
        self.position += 8 * len(content)


def edgy(random, bits):
    """Any value of that many bits, often one at an edge."""
    return random.choice([0, 1, (1 << bits) - 1, 1 << bits - 1, (1 << bits - 1) - 1,
                          random.getrandbits(random.randint(1, bits)),
                          *[random.getrandbits(bits)] * 4])


class Type:
    alignment = 1

    def declare(self, name):
        return f"{self.tsdl()} {name}"


@dataclass(eq=False)
class Integer(Type):
    """Also a boolean, bit array or bit map. With `is_variable`, LEB128 of up to `bits` bits."""
    bits: int
    order: str
    alignment: int = 8
    kind: str = "unsigned-integer"
    base: int = 10
    reverses: bool = False
    is_variable: bool = False
    mappings: dict = None
    choices: list = None
    role: str = None
    is_clock: bool = False

    def tsdl(self):
        text = (f"integer {{ size = {self.bits}; align = {self.alignment}; base = {self.base}; "
                f"signed = {int(self.kind == 'signed-integer')}; byte_order = {self.order}; "
                f"{'map = clock.ticks.value; ' * self.is_clock}}}")
        if not self.mappings:
            return text
        entries = ", ".join(f"{label} = {low} ... {high}"
                            for label, ranges in self.mappings.items() for low, high in ranges)
        return f"enum : {text} {{ {entries} }}"

    def ctf2(self):
        result = {"type": f"variable-length-{self.kind}"}
        if not self.is_variable:
            result = {"type": f"fixed-length-{self.kind}", "length": self.bits,
                      "byte-order": ORDERS[self.order], "alignment": self.alignment}
        if self.reverses:
            result["bit-order"] = "last-to-first" if self.order == "le" else "first-to-last"
        if self.mappings:
            result["flags" if self.kind == "bit-map" else "mappings"] = self.mappings
        if self.role:
            result["roles"] = [self.role]
        return result

    def write(self, writer, value):
        writer.align(self.alignment)
        self.last, self.last_position = value, writer.position
        if self.is_variable:
            bits = (value if value >= 0 else ~value).bit_length()
            is_signed = self.kind == "signed-integer"
            size = max(-(-(bits + is_signed) // 7) if writer.is_tidy else
                       -(-bits // 7) + writer.random.randint(is_signed, 1), 1)
            writer.put_bytes(bytes(value >> 7 * i & 127 | (128 if i < size - 1 else 0)
                                   for i in range(size)))
        else:
            writer.skip(self.bits)
            self.rewrite(writer, value)

    def rewrite(self, writer, value):
        if self.reverses:
            value = int(f"{value % (1 << self.bits):0{self.bits}b}"[::-1], 2)
        writer.store(self.last_position, value, self.bits, self.order)

    def encode(self, writer):
        value = edgy(writer.random, self.bits)
        if self.kind == "signed-integer" and value >> self.bits - 1:
            value -= 1 << self.bits
        if self.choices:
            value = writer.random.choice(self.choices)
        self.write(writer, value)
        if self.kind == "boolean":
            return value != 0
        if not self.mappings:
            return value
        return {"value": value, "labels": [
            label for label, ranges in self.mappings.items()
            if any(self.matches(value, low, high) for low, high in ranges)]}

    def matches(self, value, low, high):
        if self.kind == "bit-map":
            return value % (2 << high) >> low != 0
        return low <= value <= high


@dataclass(eq=False)
class Real:
    """Equal to any JSON number that reads back as this value in its own format."""
    value: float
    code: str

    def __eq__(self, shown):
        if not math.isfinite(self.value):
            return shown == {math.inf: "Infinity", -math.inf: "-Infinity"}.get(self.value, "NaN")
        return (type(shown) in (int, float) and
                struct.unpack(self.code, struct.pack(self.code, float(shown)))[0] == self.value)


class Float(Integer):
    FORMATS = {16: (5, "<e"), 32: (8, "<f"), 64: (11, "<d")}

    def tsdl(self):
        exponent = self.FORMATS[self.bits][0]
        return (f"floating_point {{ exp_dig = {exponent}; mant_dig = {self.bits - exponent}; "
                f"align = {self.alignment}; byte_order = {self.order}; }}")

    def encode(self, writer):
        code = self.FORMATS[self.bits][1]
        raw = edgy(writer.random, self.bits).to_bytes(self.bits // 8, "little")
        if writer.random.random() < 0.4:
            raw = struct.pack(code, round(writer.random.uniform(-999, 999), 2))
        self.write(writer, int.from_bytes(raw, "little"))
        return Real(struct.unpack(code, raw)[0], code)


@dataclass(eq=False)
class Reference:
    """The way to `target`: from a root, or from so many structures up."""
    target: Integer
    path: list
    root: str = None
    up: int = 0

    def __str__(self):
        return ".".join([ROOTS[self.root][0], *self.path] if self.root else self.path)

    def ctf2(self):
        if self.root:
            return {"origin": ROOTS[self.root][1], "path": self.path}
        return {"path": [None] * self.up + self.path}


class Sized(Type):
    """Has a `length`: a number or a Reference."""

    def count(self):
        return self.length.target.last if isinstance(self.length, Reference) else self.length

    def sized(self, kind):
        if isinstance(self.length, Reference):
            return {"type": f"dynamic-length-{kind}", "length-field-location": self.length.ctf2()}
        return {"type": f"static-length-{kind}", "length": self.length}


@dataclass(eq=False)
class Text(Sized):
    """Ends at a NUL if it has no length."""
    length: object = None
    encoding: str = "utf-8"
    alignment = 8

    def declare(self, name):
        if self.length is None:
            return f"string {name}"
        return f"integer {{ size = 8; align = 8; encoding = UTF8; }} {name}[{self.length}]"

    def ctf2(self):
        kind = {"type": "null-terminated-string"} if self.length is None else self.sized("string")
        return {**kind, "encoding": self.encoding}

    def encode(self, writer):
        random = writer.random
        letters = random.randint(writer.shortest_text, random.choice([3, 9, 40, 90]))
        text = "a"[:letters] + "".join(random.choices(LETTERS, k=max(letters - 1, 0)))
        if self.length is None:
            writer.put_bytes((text + "\0").encode(self.encoding))
            return text
        while len(text.encode(self.encoding)) > self.count():
            text = text[:-1]
        stored = (text + "\0").encode(self.encoding) + writer.padding(self.count())
        writer.put_bytes(stored[:self.count()])
        return text


@dataclass(eq=False)
class Blob(Sized):
    length: object
    alignment = 8

    def ctf2(self):
        return self.sized("blob")

    def encode(self, writer):
        content = writer.random.randbytes(self.count())
        writer.put_bytes(content)
        return content.hex()


@dataclass(eq=False)
class Array(Sized):
    length: object
    element: Type
    minimum_alignment: int = 1

    def __post_init__(self):
        self.alignment = max(self.minimum_alignment, self.element.alignment)

    def declare(self, name):
        return self.element.declare(f"{name}[{self.length}]")

    def ctf2(self):
        return {**self.sized("array"), "element-field-class": self.element.ctf2(),
                "minimum-alignment": self.minimum_alignment}

    def encode(self, writer):
        writer.align(self.alignment)
        return [self.element.encode(writer) for _ in range(self.count())]


def declare_all(members):
    return " ".join(f"{member.declare(name)};\n" for name, member in members.items())


@dataclass(eq=False)
class Struct(Type):
    members: dict
    minimum_alignment: int = 1

    @property
    def alignment(self):
        return max([self.minimum_alignment, *(m.alignment for m in self.members.values())])

    def tsdl(self):
        return f"struct {{\n {declare_all(self.members)}}} align({self.minimum_alignment})"

    def ctf2(self):
        return {"type": "structure", "minimum-alignment": self.minimum_alignment,
                "member-classes": [{"name": name, "field-class": member.ctf2()}
                                   for name, member in self.members.items()]}

    def encode(self, writer, **known):
        """Members with a role get their value from `known`, and are not shown."""
        writer.align(self.alignment)
        shown = {}
        for name, member in self.members.items():
            if name not in known:
                shown[name] = member.encode(writer)
            elif isinstance(member, Variant):
                member.chosen()[1].encode(writer, **known[name])
            else:
                member.write(writer, known[name])
        return shown


@dataclass(eq=False)
class Variant(Type):
    """Its options are named after the labels of its tag."""
    tag: Reference
    options: dict

    def tsdl(self):
        return f"variant <{self.tag}> {{\n {declare_all(self.options)}}}"

    def ctf2(self):
        return {"type": "variant", "selector-field-location": self.tag.ctf2(), "options": [
            {"name": name, "field-class": option.ctf2(),
             "selector-field-ranges": self.tag.target.mappings[name]}
            for name, option in self.options.items()]}

    def chosen(self):
        tag = self.tag.target
        return next((name, option) for name, option in self.options.items()
                    if any(low <= tag.last <= high for low, high in tag.mappings[name]))

    def encode(self, writer):
        name, option = self.chosen()
        return {name: option.encode(writer)}


@dataclass(eq=False)
class Optional(Type):
    selector: Reference
    content: Type
    ranges: list = None

    def ctf2(self):
        return {"type": "optional", "selector-field-location": self.selector.ctf2(),
                "field-class": self.content.ctf2(),
                **({"selector-field-ranges": self.ranges} if self.ranges else {})}

    def encode(self, writer):
        value = self.selector.target.last
        enabled = any(low <= value <= high for low, high in self.ranges) if self.ranges else value
        return self.content.encode(writer) if enabled else None


@dataclass(eq=False)
class Alias(Type):
    name: str
    type: Type

    def __post_init__(self):
        self.alignment = self.type.alignment

    def tsdl(self):
        return self.name

    ctf2 = tsdl

    def encode(self, writer):
        return self.type.encode(writer)
