"""Builders of CPEL and CSEL files."""
import struct

START, STOP, END, EVENT = 1, 2, 3, 4
UUID = "00112233-4455-6677-8899-aabbccddeeff"


class Strings:
    """A CPEL string table. `table[text]` adds the text and gives its offset."""

    def __init__(self, name="table"):
        self.name = name.encode()
        self.content = bytearray(self.name + b"\0")

    def __getitem__(self, text):
        if isinstance(text, int):
            return text
        offset = len(self.content)
        self.content += (text.encode() if isinstance(text, str) else text) + b"\0"
        return offset

    def pack(self, order):
        return 1, bytes(self.content + bytes(-len(self.content) % 4))


class Section:
    def __init__(self, kind, table, entries, *more_header, count=None):
        self.kind, self.table, self.entries = kind, table, entries
        self.header = [len(entries) if count is None else count, *more_header]

    def pack(self, order):
        words = self.header + [word for entry in self.entries for word in entry]
        return self.kind, struct.pack(f"{order}64s{len(words)}I", self.table.name, *words)


class Raw:
    def __init__(self, kind, content):
        self.kind, self.content = kind, content

    def pack(self, order):
        return self.kind, self.content


def symbols(table, *entries):
    """Of (value, name). Here and below, a number in place of a text is its offset."""
    return Section(2, table, [(value, table[name]) for value, name in entries])


def codes(table, *entries, count=None):
    """Of (code, event format, datum format)."""
    return Section(3, table, [(code, table[name], table[datum]) for code, name, datum in entries],
                   count=count)


def tracks(table, *entries):
    """Of (track, format)."""
    return Section(4, table, [(track, table[name]) for track, name in entries])


def events(table, *entries, rate=10**9, count=None):
    """Of (ticks, track, code, datum)."""
    return Section(5, table, [(*divmod(ticks, 2**32), track, code, table[datum])
                              for ticks, track, code, datum in entries], rate, count=count)


def cpel(*sections, order=">", version=1, date=1700000000):
    packed = [section.pack(order) for section in sections]
    return (struct.pack(order + "BxHI", version | (order == "<") << 7, len(packed), date) +
            b"".join(struct.pack(order + "II", kind, len(content)) + content
                     for kind, content in packed))


def entry(kind, time, sequence_id=0, event_id=0):
    return struct.pack("<BQ", kind, time) + (
        struct.pack("<IHH", sequence_id, event_id, 0xABCD) if kind == EVENT else b"")


def csel(*entries, name=b"pump", init_time=1000, timeouts=(300, 450), version=(1, 0)):
    return struct.pack("<4s2BH16s64sQ2I", b"MFMN", *version, 0xABCD,
                       bytes.fromhex(UUID.replace("-", "")), name, init_time,
                       *timeouts) + b"".join(entries)
