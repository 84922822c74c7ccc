"""C that emits random events through the tracer of a random schema, and what it must read as.

It knows only what the manual says of a tracer's names and types.
"""
import itertools
import math
import struct
from dataclasses import dataclass, field

from random_trace import PACKET_ROLES, RandomTrace
from schema import Alias, Array, Blob, Float, Integer, Optional, Struct, Text, Variant, Writer

EVENTS = 14
PRELUDE = r"""
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#ifdef __cplusplus
#define ZERO {}
#else
#define ZERO { 0 }
#endif
static uint64_t now;
static unsigned refusals;
#if __STDC_HOSTED__
#include <stdio.h>
#include <stdlib.h>
#define note(...) printf(__VA_ARGS__)
#define start(size) malloc(size)
#define finish(buffer) free(buffer)
#else
void note(const char *format, ...);
void *start(size_t size);
void finish(void *buffer);
#endif
static uint64_t read_clock(void *user)
{
    (void)user;
    return now;
}
static bool take(void *user, const void *bytes, size_t size)
{
    bool is_refused = refusals & 1;

    (void)user;
    refusals >>= 1;
    for (size_t i = 0; i < size && !is_refused; i++)
        note("%02x", ((const uint8_t *)bytes)[i]);
    return !is_refused;
}
static void result(bool is_done)
{
    note(is_done ? "+" : "-");
}
"""


def children(type):
    if isinstance(type, (Struct, Variant)):
        return list((type.members if isinstance(type, Struct) else type.options).values())
    inner = {Array: "element", Optional: "content", Alias: "type"}.get(type.__class__)
    return [getattr(type, inner)] if inner else []


def simplify(type):
    """Replaces what a tracer cannot write by something that it can."""
    if isinstance(type, Integer):
        type.reverses = type.is_variable = False
        if type.bits > 64:
            type.bits = 56 + (type.bits % 8 or 8)
    if isinstance(type, Text):
        type.encoding = "utf-8"
    for child in children(type):
        simplify(child)


def is_static(type):
    return (not isinstance(type, (Variant, Optional)) and
            isinstance(getattr(type, "length", 0), int) and all(map(is_static, children(type))))


def has_value(type):
    if isinstance(type, (Integer, Text, Blob)):
        return getattr(type, "length", None) != 0
    return getattr(type, "length", None) != 0 and any(map(has_value, children(type)))


def flatten(type, value):
    """The innermost type of arrays and optionals, whether there is an array, and the values."""
    is_array, values = False, [value]
    while isinstance(type, (Array, Optional)):
        values = [each for each in values if each is not None]
        if isinstance(type, Array):
            is_array, values = True, list(itertools.chain(*values))
        type = children(type)[0]
    return type, is_array, [each for each in values if each is not None]


def c_string(content):
    return '"' + "".join(f"\\{byte:03o}" for byte in content) + '"'


def c_real(real):
    if real.code == "<e":
        return f"{int.from_bytes(struct.pack('<e', real.value), 'little')}"
    suffix = "f" * (real.code == "<f")
    if math.isfinite(real.value):
        return real.value.hex() + suffix
    if math.isnan(real.value):
        return f'__builtin_nan{suffix}("")'
    return f"{'-' * (real.value < 0)}__builtin_inf{suffix}()"


class Values:
    """Turns values as JSON Lines shows them into C, with the constants that they point to."""

    def __init__(self, prefix):
        self.prefix, self.constants = prefix, []

    def type_name(self, type, hint):
        if isinstance(type, Alias):
            return self.type_name(type.type, type.name)
        if isinstance(type, (Struct, Variant)):
            return f"{'struct' if isinstance(type, Struct) else 'union'} {self.prefix}_{hint}"
        if isinstance(type, (Text, Blob)):
            return "const char *" if isinstance(type, Text) else "const void *"
        if isinstance(type, Float) and type.bits > 16:
            return "float" if type.bits == 32 else "double"
        if type.kind == "boolean":
            return "bool"
        width = max(8, 1 << (type.bits - 1).bit_length())
        return f"{'u' * (type.kind != 'signed-integer')}int{width}_t"

    def single(self, type, value, hint):
        if isinstance(type, Alias):
            return self.single(type.type, value, type.name)
        if isinstance(type, (Struct, Variant)):
            members = type.members if isinstance(type, Struct) else type.options
            parts = {name: self.passed(members[name], inner, f"{hint}_{name}", is_member=True)
                     for name, inner in value.items() if has_value(members[name])}
            text = ", ".join(f".{name} = {part}" for name, part in parts.items() if part)
            return f"{{ {text} }}" if text else "ZERO"
        if isinstance(type, (Text, Blob)):
            return c_string(value.encode() if isinstance(type, Text) else bytes.fromhex(value))
        if isinstance(type, Float):
            return c_real(value)
        number = int(value["value"] if isinstance(value, dict) else value)
        return f"(-{~number}LL - 1)" if number < 0 else f"{number}{'ULL' * (number >> 63)}"

    def passed(self, type, value, hint, is_member=False):
        """None if nothing is read of it."""
        leaf, is_array, values = flatten(type, value)
        parts = ", ".join(self.single(leaf, each, hint) for each in values)
        is_compound = isinstance(leaf, (Struct, Variant, Alias))
        if not values or not (is_array or (is_compound and not is_member)):
            return parts or None
        if is_member and is_static(type):
            return f"{{ {parts} }}"
        name = f"{self.prefix}_constant{len(self.constants)}"
        self.constants.append(
            f"static {self.type_name(leaf, hint)} const {name}[] = {{ {parts} }};\n")
        return name

    def arguments(self, root, shown, hint):
        return "".join(f", {self.passed(root.members[name], value, f'{hint}_{name}') or 0}"
                       for name, value in shown.items() if has_value(root.members[name]))


@dataclass
class Run:
    """The calls on one stream. Each event is expected if its call succeeds."""
    name: str
    is_lossy: bool
    reports_losses: bool
    calls: list = field(default_factory=list)  # an event, or None for another call


class TracerProgram:
    def __init__(self, dialect, seed):
        self.trace = trace = RandomTrace(dialect, seed)
        self.random, self.prefix = trace.random, f"{dialect}{seed}"
        for stream in trace.streams:
            for root in [stream.packet, stream.header, stream.common,
                         *(root for event in stream.events
                           for root in (event.context, event.payload))]:
                simplify(root)
        for alias in trace.types.aliases:
            simplify(alias)
        self.metadata = trace.ctf2() if trace.types.is_ctf2 else trace.tsdl()
        self.values, self.runs = Values(self.prefix), []
        functions = [self.run(stream, is_lossy) for stream in trace.streams
                     for is_lossy in (False, True)]
        self.source = f'#include "{self.prefix}.h"\n' + "".join(self.values.constants + functions)

    def step(self, stream, is_lossy):
        """Without a way to state a long time, the steps must stay within the timestamp."""
        members = stream.header.members
        bits = self.random.choice([0, 4, 12, 27, 33, 40])
        if "timestamp" in members and "timestamp_begin" not in stream.packet.members:
            bits = min(bits, members["timestamp"].bits - EVENTS.bit_length() * is_lossy)
        return self.random.getrandbits(bits)

    def packet_context(self, stream):
        """Its values, the arguments that give them, and the size of the packet's start."""
        writer = Writer(self.random, not self.trace.types.is_plain)
        self.trace.header.encode(writer, magic=0, stream_id=0)
        shown = stream.packet.encode(writer, **dict.fromkeys(PACKET_ROLES, 0))
        return shown, self.values.arguments(stream.packet, shown, "packet"), len(writer.bytes)

    def event(self, stream):
        """Its values, its call, and its size."""
        event = self.random.choice(stream.events)
        writer = Writer(self.random, not self.trace.types.is_plain)
        shown = {"header": stream.write_header(writer, event.id, 0)[0],
                 "common": stream.common.encode(writer), "context": event.context.encode(writer),
                 "payload": event.payload.encode(writer)}
        roots = [(stream.header, "header"), (stream.common, "context"),
                 (event.context, event.name), (event.payload, event.name)]
        arguments = "".join(self.values.arguments(root, values, hint)
                            for (root, hint), values in zip(roots, shown.values()))
        return ({"name": event.name, **shown}, f"{self.prefix}_{event.name}(&stream{arguments})",
                len(writer.bytes))

    def run(self, stream, is_lossy):
        run = Run(f"{self.prefix}_run{len(self.runs)}", is_lossy,
                  "events_discarded" in stream.packet.members)
        own = f"{self.prefix}_stream{stream.id if len(self.trace.streams) > 1 else ''}"
        context, arguments, start_size = self.packet_context(stream)
        calls, sizes, now = [f"result({own}_open(&stream, &config{arguments}))"], [], 1
        run.calls.append(None)
        for number in range(EVENTS):
            if number == EVENTS // 2 and arguments and stream.is_framed and not is_lossy:
                context, arguments, size = self.packet_context(stream)
                start_size = max(start_size, size)
                calls.append(f"result({own}_set_packet(&stream{arguments}))")
                run.calls.append(None)
            now += self.step(stream, is_lossy)
            shown, call, size = self.event(stream)
            sizes.append(size)
            calls.append(f"now = {now}; result({call})")
            run.calls.append({"ts": self.trace.nanoseconds(now) if stream.is_timed else None,
                              "packet": context, **shown})
        calls.append(f"refusals = 0; result({own}_flush(&stream))")
        run.calls.append(None)
        self.runs.append(run)
        # Another position takes other padding, and a time may need the extended header.
        size = start_size + (self.random.choice(sizes) + 1 if is_lossy else 2 * max(sizes) + 64)
        return (f"static void {run.name}(void)\n{{\n"
                f"struct {self.prefix}_config config = ZERO;\nstruct {own} stream;\n"
                f"config.buffer = start(config.size = {size});\n"
                "config.clock = read_clock; config.write = take;\n"
                f"config.pads_packets = {self.random.choice(['true', 'false', 'false'])};\n"
                f"refusals = {self.random.getrandbits(16) * is_lossy}; now = 1;\n" +
                "".join(f"{call};\n" for call in calls) +
                f'note(" %u\\n", (unsigned){own}_discarded(&stream));\n'
                "finish(config.buffer);\n}\n")


def whole_source(programs):
    """Prints a line for each run: bytes in hexadecimal, + or - for each call, and the losses."""
    calls = "".join(f"{run.name}();\n" for program in programs for run in program.runs)
    return (PRELUDE + "".join(program.source for program in programs) +
            f"int main(void)\n{{\n{calls}return 0;\n}}\n")
