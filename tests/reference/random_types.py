"""Random field types in one of three dialects: "babeltrace", "tsdl" or "ctf2".

The first is the part of TSDL that babeltrace2 2.0 reads correctly. That leaves out dotted
references, references in event contexts, empty strings, and numbers of unusual sizes.
"""
import itertools
from dataclasses import dataclass, field

from schema import (Alias, Array, Blob, Float, Integer, Optional, Reference, Struct, Text, Variant)


@dataclass
class Frame:
    """A structure that is being filled."""
    path: list
    is_direct: bool  # only structures lie between it and its root
    members: dict = field(default_factory=dict)
    targets: list = field(default_factory=list)  # (purpose, path from here, type)


class RandomTypes:
    def __init__(self, random, dialect):
        self.random, self.dialect = random, dialect
        self.is_ctf2, self.is_plain = dialect == "ctf2", dialect == "babeltrace"
        self.order = random.choice(["le", "be"])
        self.packing = random.choice(["bytes", "natural", "bits", "mixed"])
        self.numbers = itertools.count()
        self.aliases = []
        self.frames, self.root = [], None
        self.earlier = {}  # the targets in each root

    def chance(self, probability):
        return self.random.random() < probability

    def name(self, prefix="f"):
        return f"{prefix}{next(self.numbers)}"

    def layout(self, least=1, sizes=None):
        """A size, a byte order and an alignment. One byte never holds both orders."""
        packing = self.packing
        if packing == "mixed":
            packing = self.random.choice(["bytes", "natural", "bits"])
        odd = range(least, 65)
        bits = self.random.choice(sizes or (odd if packing == "bits" else [8, 16, 32, 64]))
        alignment = {"bytes": 8, "natural": bits & -bits,
                     "bits": self.random.choice([1, 1, 1, 1, 2, 4, 8, 32, 128])}[packing]
        order = self.order
        if bits % 8 == 0 and alignment % 8 == 0 and self.chance(0.15):
            order = "le" if order == "be" else "be"
        return bits, order, alignment

    def integer(self, least=1, **properties):
        if self.is_ctf2 and self.chance(0.12) and "integer" in properties.get("kind", "integer"):
            return Integer(56, self.order, is_variable=True, **properties)
        return Integer(*self.layout(least), reverses=self.is_ctf2 and self.chance(0.1),
                       **properties)

    def sign(self):
        return self.random.choice(["unsigned-integer", "signed-integer"])

    def ranges(self, low, high):
        return [sorted(self.random.choices(range(low, high + 1), k=2))
                for _ in range(self.random.randint(1, 2))]

    def based_integer(self):
        result = self.integer(kind=self.sign(), base=self.random.choice([2, 8, 16]))
        # babeltrace2 prints 0x0 for any signed hexadecimal integer of 61 to 63 bits.
        if self.is_plain and 60 < result.bits < 64:
            result.kind = "unsigned-integer"
        return result

    def enumeration(self):
        kind = self.sign()
        low = -8 if kind == "signed-integer" else 0
        mappings = {self.name("L"): self.ranges(low, low + 15)
                    for _ in range(self.random.choice([1, 3, 20]))}
        return self.integer(4, kind=kind, mappings=mappings,
                            choices=range(low, low + 16) if self.chance(0.8) else None)

    def bit_map(self):
        result = self.integer(kind="bit-map")
        result.mappings = {self.name("B"): self.ranges(0, result.bits - 1) for _ in range(3)}
        return result

    def leaf(self):
        makers = [
            *[lambda: self.integer(kind=self.sign())] * 4,
            self.based_integer,
            lambda: Float(*self.layout(sizes=[32, 64] if self.is_plain else [16, 32, 64]),
                          kind="floating-point-number"),
            self.enumeration, Text, lambda: Text(self.random.choice([1, 4, 16, 21]))]
        if not self.is_plain:
            makers += [lambda: Integer(*self.layout(sizes=[65, 72, 128, 200]), kind=self.sign()),
                       lambda: Text(self.length())]
        if self.is_ctf2:
            makers += [
                lambda: self.integer(kind=self.random.choice(["boolean", "bit-array"])),
                self.bit_map, lambda: Blob(self.length()),
                lambda: Text(self.random.choice([None, 0, 8, 24]),
                             self.random.choice(["utf-16le", "utf-16be", "utf-32le", "utf-32be"]))]
        return self.random.choice(makers)()

    def new_target(self, purpose):
        if purpose == "length":
            return self.integer(3, choices=range(self.random.choice([2, 5, 8])))
        if purpose == "flag":
            return self.integer(kind="boolean", choices=[0, 1])
        kind = self.sign()
        values = range(-4, 4) if kind == "signed-integer" else range(8)
        cuts = sorted({0, 8, *self.random.choices(range(1, 8), k=self.random.randint(0, 3))})
        return self.integer(3, kind=kind, choices=values, mappings={
            self.name("o"): [[values[low], values[end - 1]]]
            for low, end in itertools.pairwise(cuts)})

    def reference(self, purpose):
        """To an earlier field, or to one that it adds to the innermost structure."""
        known = [(up, frame, path, target) for up, frame in enumerate(reversed(self.frames))
                 for use, path, target in frame.targets if use == purpose]
        allows_absolute = self.root and not self.is_plain
        outside = [Reference(target, path, root) for root, targets in self.earlier.items()
                   for use, path, target in targets if use == purpose and allows_absolute]
        if outside and self.chance(0.25):
            return self.random.choice(outside)
        if known and self.chance(0.6):
            up, frame, path, target = self.random.choice(known)
        else:
            up, frame, path, target = 0, self.frames[-1], [self.name()], self.new_target(purpose)
            frame.members[path[0]] = target
            frame.targets.append((purpose, path, target))
        if allows_absolute and (frame.is_direct or self.is_ctf2) and self.chance(0.3):
            return Reference(target, frame.path + path, self.root)
        return Reference(target, path, up=up)

    def length(self):
        if self.chance(0.6):
            return self.reference("length")
        return self.random.randint(self.is_plain, 5)

    def any(self, name, depth, is_direct):
        roll = self.random.random()
        if depth <= 0 or roll < 0.5:
            return self.leaf()
        if roll < 0.6:
            return self.structure(name, depth - 1, is_direct)
        if roll < 0.68:
            return self.alias(depth - 1)
        if roll < 0.85:
            return Array(self.length(), self.any(name, depth - 1, False),
                         self.random.choice([1, 1, 1, 16]) if self.is_ctf2 else 1)
        if roll < 0.92 and self.is_ctf2:
            flagged = self.chance(0.5)
            selector = self.reference("flag" if flagged else "length")
            return Optional(selector, self.any(name, depth - 1, False),
                            None if flagged else self.ranges(0, 4))
        tag = self.reference("tag")
        return Variant(tag, {label: self.any(name, depth - 1, False)
                             for label in tag.target.mappings})

    def fill(self, frame, depth, count):
        self.frames.append(frame)
        for _ in range(count):
            name = self.name()
            frame.members[name] = self.any(name, depth, True)
        self.frames.pop()
        return Struct(frame.members, self.random.choice([1, 1, 1, 1, 8, 64]))

    def structure(self, name, depth, is_direct):
        parent = self.frames[-1]
        frame = Frame(parent.path + [name], parent.is_direct and is_direct)
        result = self.fill(frame, depth, self.random.randint(0, 4))
        if is_direct and not self.is_plain:
            parent.targets += [(use, [name, *path], target) for use, path, target in frame.targets]
        return result

    def alias(self, depth):
        """A shared structure, which no reference enters or leaves."""
        if self.aliases and self.chance(0.6):
            return self.random.choice(self.aliases)
        outer = self.frames, self.root
        self.frames, self.root = [], None
        shared = self.fill(Frame([], False), min(depth, 1), self.random.randint(1, 4))
        self.frames, self.root = outer
        self.aliases.append(Alias(self.name("t"), shared))
        return self.aliases[-1]

    def scope(self, root, depth, count, first=None):
        """A root. Make them in the order of decoding, since later ones refer to earlier ones."""
        order = ["packet", "common", "context", "payload"]
        self.earlier = {name: targets for name, targets in self.earlier.items()
                        if order.index(name) < order.index(root)}
        self.root, frame = root, Frame([], True, first or {})
        result = self.fill(frame, 0 if self.is_plain and root == "context" else depth, count)
        self.earlier[root] = frame.targets
        return result if result.members else Struct({})
