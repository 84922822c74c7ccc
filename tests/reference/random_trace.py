"""Writes a random trace, and says which events it holds. Usage: random_trace.py DIALECT SEED DIR"""
import json
import sys
from dataclasses import dataclass
from pathlib import Path
from random import Random

from random_types import RandomTypes
from schema import Integer, Reference, Struct, Variant, Writer

CLASS_ID, TIME = "event-record-class-id", "default-clock-timestamp"
PACKET_ROLES = {
    "timestamp_begin": TIME,
    "timestamp_end": "packet-end-default-clock-timestamp",
    "content_size": "packet-content-length",
    "packet_size": "packet-total-length",
    "packet_seq_num": "packet-sequence-number",
    "events_discarded": "discarded-event-record-counter-snapshot",
}


@dataclass
class EventClass:
    id: int
    name: str
    context: Struct
    payload: Struct


class StreamClass:
    def __init__(self, types, number, is_framed, is_timed):
        self.types, self.random = types, types.random
        self.id, self.is_framed, self.is_timed = number, is_framed, is_timed
        self.packet = types.scope("packet", 1, self.random.choice([0, 0, 1, 2]),
                                  self.packet_roles() if is_framed else {})
        self.header, largest_id = self.make_header()
        self.common = types.scope("common", 1, self.random.choice([0, 0, 1, 3]))
        ids = {self.random.randint(0, min(largest_id, self.random.choice([5, 40, 2**31])))
               for _ in range(self.random.randint(1, 5))}
        self.events = [self.make_event(number) for number in sorted(ids)]

    def special(self, role, bits, alignment=8):
        return Integer(bits, self.types.order, alignment, role=role, is_clock="clock" in role)

    def packet_roles(self):
        groups = [["packet_seq_num"], ["events_discarded"]]
        names = [name for group in groups if self.types.chance(0.5) for name in group]
        names += ["content_size", "packet_size"]
        # CTF 2 restarts the clock in each packet; TSDL carries it over.
        if self.is_timed and (self.types.is_ctf2 or self.types.chance(0.8)):
            names += ["timestamp_begin", "timestamp_end"]
        self.random.shuffle(names)
        return {name: self.special(PACKET_ROLES[name],
                                   64 if "time" in name else self.random.choice([32, 64]))
                for name in names}

    def make_header(self):
        """A header of a common shape, and the largest id that it holds."""
        shape = self.random.choice(["compact", "large", "plain", "plain", "single"])
        alignment = self.random.choice([1, 8])
        if self.is_timed and shape in ("compact", "large"):
            return self.lttng_header(*((5, 27, 1) if shape == "compact" else (16, 32, 8))), 2**31
        members = {}
        if shape != "single":
            members["id"] = self.special(CLASS_ID, self.random.choice([3, 5, 8, 16, 32, 64]),
                                         alignment)
            if self.types.is_ctf2 and self.types.chance(0.2):
                members["id"] = Integer(32, self.types.order, is_variable=True, role=CLASS_ID)
        if self.is_timed:
            members["timestamp"] = self.special(TIME, self.random.choice([8, 16, 27, 32, 64]),
                                                alignment)
        if self.types.chance(0.2):
            members["extra"] = self.types.integer()
        members = dict(self.random.sample(list(members.items()), len(members)))
        return (Struct(members, self.random.choice([1, 8, 32]) if members else 1),
                2**members["id"].bits - 1 if "id" in members else 0)

    def lttng_header(self, id_bits, time_bits, alignment):
        escape, natural = 2**id_bits - 1, self.types.packing == "natural"
        tag = self.special(CLASS_ID, id_bits, alignment)
        tag.mappings = {"compact": [[0, escape - 1]], "extended": [[escape, escape]]}
        return Struct({"id": tag, "v": Variant(Reference(tag, ["id"]), {
            "compact": Struct({"timestamp": self.special(
                TIME, time_bits, 32 if natural and time_bits == 32 else alignment)}),
            "extended": Struct({"id": self.special(CLASS_ID, 32, 32 if natural else 8),
                                "timestamp": self.special(TIME, 64, 64 if natural else 8)}),
        })}, 8)

    def make_event(self, number):
        types = self.types
        context = types.scope("context", 1, self.random.choice([0, 0, 0, 2]))
        payload = types.scope("payload", self.random.randint(0, 3), self.random.randint(0, 7))
        # An event holds at least one bit, and a stream without packets ends on a byte.
        if not self.is_framed or not self.header.members:
            payload.members[types.name()] = Integer(8, types.order, choices=range(1, 256))
        return EventClass(number, types.name("event"), context, payload)

    def write_header(self, writer, number, now):
        """Returns what is shown of the header, and the clock after it."""
        members = self.header.members
        if "v" in members:
            bits = members["v"].options["compact"].members["timestamp"].bits
            escape = 2**members["id"].bits - 1
            step = self.random.getrandbits(self.random.choice([4, 12, bits, bits + 2]))
            is_compact = number < escape and step < 2**bits
            known = {"id": number if is_compact else escape,
                     "v": {"id": number, "timestamp": now + step}}
        else:
            bits = members["timestamp"].bits if self.is_timed else 0
            step = self.random.getrandbits(min(bits, self.random.choice([4, 12, 33])))
            known = {"id": number, "timestamp": now + step}
        return self.header.encode(writer, **known), now + step


class RandomTrace:
    def __init__(self, dialect, seed, is_tidy=False):
        self.is_tidy = is_tidy
        self.random = random = Random(f"{dialect} {seed}")
        self.types = types = RandomTypes(random, dialect)
        self.frequency = 10**9 if types.is_plain else random.choice(
            [10**9, 10**9, 10**6, 32768, 2400000000, 19200001])
        self.offset = random.choice([0, 1700000000]), random.randrange(self.frequency)
        is_framed, self.is_timed = types.chance(0.85), types.chance(0.85)
        self.header = Struct({})
        if is_framed and types.chance(0.8):
            self.header = Struct({
                "magic": Integer(32, types.order, role="packet-magic-number"),
                "stream_id": Integer(random.choice([8, 32]), types.order,
                                     role="data-stream-class-id")})
        self.streams = [StreamClass(types, number, is_framed, self.is_timed)
                        for number in range(random.randint(1, 2) if self.header.members else 1)]

    def tsdl(self):
        def assign(**roots):
            return "".join(f"{name.replace('_', '.')} := {root.tsdl()};\n"
                           for name, root in roots.items() if root.members)

        text = "/* CTF 1.8 */\n"
        text += (f"trace {{ major = 1; minor = 8; byte_order = {self.types.order};\n"
                 f"{assign(packet_header=self.header)}}};\n")
        if self.is_timed:
            text += (f"clock {{ name = ticks; freq = {self.frequency}; absolute = true; "
                     f"offset_s = {self.offset[0]}; offset = {self.offset[1]}; }};\n")
        text += "".join(f"typealias {a.type.tsdl()} := {a.name};\n" for a in self.types.aliases)
        for stream in self.streams:
            own_id = f"id = {stream.id}; " if self.header.members else ""
            roots = assign(packet_context=stream.packet, event_header=stream.header,
                           event_context=stream.common)
            text += f"stream {{ {own_id}\n{roots}}};\n"
            for event in stream.events:
                text += (f"event {{ name = {event.name}; id = {event.id}; "
                         f"{own_id and 'stream_' + own_id}\n"
                         f"{assign(context=event.context, fields=event.payload)}}};\n")
        return text

    def ctf2(self):
        def classes(**roots):
            return {f"{name.replace('_', '-')}-field-class": root.ctf2()
                    for name, root in roots.items() if root.members}

        fragments = [{"type": "preamble", "version": 2}]
        fragments += [{"type": "field-class-alias", "name": alias.name,
                       "field-class": alias.type.ctf2()} for alias in self.types.aliases]
        fragments += [
            {"type": "trace-class", **classes(packet_header=self.header)},
            {"type": "clock-class", "id": "ticks", "frequency": self.frequency,
             "origin": "unix-epoch",
             "offset-from-origin": dict(zip(["seconds", "cycles"], self.offset))}]
        for stream in self.streams:
            fragments.append({
                "type": "data-stream-class", "id": stream.id,
                **({"default-clock-class-id": "ticks"} if self.is_timed else {}),
                **classes(packet_context=stream.packet, event_record_header=stream.header,
                          event_record_common_context=stream.common)})
            fragments += [{"type": "event-record-class", "id": event.id, "name": event.name,
                           "data-stream-class-id": stream.id,
                           **classes(specific_context=event.context, payload=event.payload)}
                          for event in stream.events]
        return "".join(f"\x1e{json.dumps(fragment, indent=1)}\n" for fragment in fragments)

    def nanoseconds(self, cycles):
        seconds, offset = self.offset
        return seconds * 10**9 + (offset + cycles) * 10**9 // self.frequency

    def packet(self, stream, name, number, now, count):
        """The bytes of a packet of `count` events, those events, and the clock after them."""
        writer = Writer(self.random, not self.types.is_plain, self.is_tidy)
        roles = stream.packet.members
        if "timestamp_begin" in roles:
            now += 1 + self.random.getrandbits(self.random.choice([3, 20, 34]))
        self.header.encode(writer, magic=0xc1fc1fc1, stream_id=stream.id)
        context = stream.packet.encode(writer, **{
            **dict.fromkeys(PACKET_ROLES, 0), "timestamp_begin": now, "packet_seq_num": number})
        events = []
        for event in self.random.choices(stream.events, k=count):
            header, now = stream.write_header(writer, event.id, now)
            events.append({
                "ts": self.nanoseconds(now) if self.is_timed else None, "name": event.name,
                "trace": ".", "stream": name, "packet": context, "header": header,
                "common": stream.common.encode(writer), "context": event.context.encode(writer),
                "payload": event.payload.encode(writer)})
        content = writer.position
        if stream.is_framed:
            writer.skip(-content % 8 + 8 * self.random.choice([0, 0, 1, 37]) * (not self.is_tidy))
        final = {"content_size": content, "packet_size": writer.position, "timestamp_end": now}
        for role in final.keys() & roles.keys():
            roles[role].rewrite(writer, final[role])
        return writer.bytes, events, now

    def write(self, folder, most_packets=4, most_events=8):
        """Returns the events of each stream file."""
        (folder / "metadata").write_text(self.ctf2() if self.types.is_ctf2 else self.tsdl())
        expected = {}
        for name in [f"stream{number}" for number in range(self.random.randint(1, 3))]:
            stream, now, expected[name] = self.random.choice(self.streams), 0, []
            packets = self.random.randint((most_packets + 3) // 4, most_packets)
            with open(folder / name, "wb") as file:
                for number in range(packets if stream.is_framed else 1):
                    count = self.random.randint(self.is_tidy or not stream.is_framed, most_events)
                    content, events, now = self.packet(stream, name, number, now, count)
                    file.write(content)
                    expected[name] += events
        return expected


if __name__ == "__main__":
    Path(sys.argv[3]).mkdir(parents=True, exist_ok=True)
    RandomTrace(sys.argv[1], sys.argv[2]).write(Path(sys.argv[3]))
