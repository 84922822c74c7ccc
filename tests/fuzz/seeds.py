"""Writes the first inputs of each fuzz target. Usage: seeds.py DIR"""
import bz2
import gzip
import json
import lzma
import re
import struct
import sys
import tempfile
import zlib
from pathlib import Path
from random import Random

ROOT = Path(__file__).resolve().parents[2]
sys.path.append(str(ROOT / "tests/reference"))

from random_trace import RandomTrace  # noqa: E402

TARGETS_BY_FIRST_BYTE = {0x57: "packets", 0x75: "packets", 0x1e: "json", ord("["): "json",
                         0x01: "cpel", 0x81: "cpel", ord("M"): "csel"}
SCHEMES = [bytes, bz2.compress, gzip.compress, lzma.compress]
SCHEMES_METADATA = b"""/* CTF 1.8 */
typealias integer { size = 8; } := u8; typealias integer { size = 32; } := u32;
trace { major = 1; minor = 8; byte_order = le; packet.header := struct { u32 magic; }; };
stream { packet.context := struct {
u32 content_size; u32 checksum; u8 compression_scheme; u8 encryption_scheme; u8 checksum_scheme;
}; };
event { name = e; fields := struct { u8 n; string a[n]; }; };
"""
CAPTURE_METADATA = b"""/* CTF 1.8 */
typealias integer { size = 8; } := u8; typealias integer { size = 32; } := u32;
trace { major = 1; minor = 8; byte_order = le; };
stream { event.header := struct { %s }; };
event { name = a; id = 0; fields := struct { u32 n; }; };
event { name = b; id = 1; fields := struct { string s; }; };
event { name = c; id = 2; fields := struct { u8 n; u8 a[n]; }; };
"""


def without_packets(metadata):
    text = b""
    while metadata.startswith(b"\x57\x1d\xd1\x75"):
        content, total = struct.unpack_from("<II", metadata, 24)
        text, metadata = text + metadata[37:content // 8], metadata[total // 8:]
    return text + metadata


def whole_trace(folder):
    text = re.sub(rb"(?s)/\*\n.*?\*/", b"", without_packets((folder / "metadata").read_bytes()))
    streams = [path.read_bytes() for path in sorted(folder.iterdir())
               if path.is_file() and path.name != "metadata"]
    yield TARGETS_BY_FIRST_BYTE.get(text[0], "tsdl"), text
    yield "decoder", text + b"\0" + streams[0]
    yield "cut", text + b"\0" + streams[0]
    yield "resync", text + b"\0" + streams[0][:2000]
    yield "reader", text + b"\0" + b"<next>".join(streams)


def with_schemes():
    for scheme, compress in enumerate(SCHEMES):
        for checksum in 0, 3:
            text = compress(SCHEMES_METADATA)
            for order in "<>":
                yield "packets", struct.pack(
                    order + "I16x3I5B", 0x75d11d57, zlib.crc32(text), *[8 * (37 + len(text))] * 2,
                    scheme, 0, checksum, 1, 8) + text
            events = compress(b"\2one\0two\0" * 9)
            packet = struct.pack("<3I3B", 0xc1fc1fc1, 8 * (15 + len(events)), zlib.crc32(events),
                                 scheme, 0, checksum) + events
            for target in "decoder", "reader":
                yield target, SCHEMES_METADATA + b"\0" + 2 * packet


def captures():
    for header, layout in ((b"u32 timestamp; u8 id;", "<IB"), (b"u8 id;", "<B"),
                           (b"integer { size = 64; align = 64; } timestamp; u8 id;", "<QB")):
        events = [struct.pack(layout, *[1000 * n, n % 3][1 - len(layout):]) +
                  [b"\7\0\0\0", b"up\0", b"\2ab"][n % 3] for n in range(30)]
        yield "resync", (CAPTURE_METADATA % header + b"\0booting\r\n" + b"".join(events[:9]) +
                         events[9][:2] + b"".join(events[10:]))


def event_logs():
    strings = b"t\0rx %d\0%-8s\0at %k\0%#06x%%\0cpu %u\0main\0".ljust(40, b"\0")
    tables = {2: [(16, 33)], 3: [(0, 2, 8), (1, 2, 13), (2, 2, 19)], 4: [(0, 27)],
              5: [(0, 10 * code, 0, code, 2 + 9 * code) for code in range(4)]}
    for order, first in (">", 0x01), ("<", 0x81):
        content = struct.pack(order + "BxHIII", first, 5, 0, 1, len(strings)) + strings
        for kind, rows in tables.items():
            words = [len(rows), *([1000] if kind == 5 else []), *sum(rows, ())]
            content += struct.pack(f"{order}II64s{len(words)}I", kind, 64 + 4 * len(words), b"t",
                                   *words)
        yield "cpel", content
    yield "csel", struct.pack("<8s16x64sQII" "BQ" "BQIH2x" "BQ" "BQ", b"MFMN\1", b"name", 1, 3, 4,
                              1, 10, 4, 11, 0, 7, 2, 12, 3, 13)


def relay_replies():
    """By command, from 1 on."""
    streams = struct.pack(">IIQQI4096s255s", 1, 1, 5, 6, 0, b"ust/../uid", b"chan_0")
    replies = [struct.pack(">QIII", 1, 2, 15, 0),
               struct.pack(">IQ6I", 1, 1, 1000, 0, 2, 3, 4, 1) + b"boxdemo".ljust(320, b"\0"),
               streams, struct.pack(">7Q2I", 0, 800, 800, 1, 2, 0, 0, 1, 3),
               struct.pack(">III", 1, 4, 0) + b"data", struct.pack(">QI", 4, 1) + b"text",
               streams, b"[::1]:5344/host/box/demo"]
    for command, reply in enumerate(replies):
        for minor in 13, 15:
            yield "relay", bytes([command, minor]) + reply


def seeds():
    for metadata in ROOT.glob("testdata/**/metadata"):
        yield from whole_trace(metadata.parent)
    yield "packets", (ROOT / "testdata/lttng/metadata").read_bytes()
    for path in ROOT.glob("testdata/**/*.idx"):
        yield "index", path.read_bytes()
    for pattern in "testdata/**/*.c[ps]el", "tests/lint/*.*":
        for path in ROOT.glob(pattern):
            content = path.read_bytes()
            if path.suffix == ".hex":
                content = bytes.fromhex(re.sub("#.*", "", content.decode()))
            if content:
                yield TARGETS_BY_FIRST_BYTE.get(content[0], "tsdl"), content
    for path in ROOT / "tests/fuzz/tracer.tsdl", ROOT / "examples/firmware/events.tsdl":
        yield "generator", path.read_bytes()
    for seed in range(20):
        yield "generator", RandomTrace("tsdl", seed).tsdl().encode()
        yield "tracer", Random(seed).randbytes(400)
    for expression in ('size >> 1 & 0xf0 ^ ~3 <= -1.5e3 || !(status == "O*" && peer[1] != 017)',
                       "$name != 'demo:\\*' && $ts > 0 /* c */ || $comm == common.procname",
                       "$tid | $pid << $cpu || $ctx.cpu_id == header.id",
                       "current < 0x1p70 && samples[2] >= 18446744073709551616 || gain == 1.5f"):
        yield "filter", expression.encode()
    yield from with_schemes()
    yield from captures()
    yield from relay_replies()
    yield from event_logs()
    for dialect in "tsdl", "ctf2":
        for seed in range(60):
            with tempfile.TemporaryDirectory() as folder:
                events = RandomTrace(dialect, seed).write(Path(folder), most_packets=3,
                                                          most_events=3)
                yield "jsonl", Path(folder, "metadata").read_bytes() + b"\0" + "".join(
                    json.dumps(event, default=lambda real: real.value) + "\n"
                    for event in events["stream0"]).encode()
                yield from ((target, content) for target, content in whole_trace(Path(folder))
                            if len(content) < 12000)


if __name__ == "__main__":
    for target, content in seeds():
        Path(sys.argv[1], target).mkdir(parents=True, exist_ok=True)
        Path(sys.argv[1], target, f"seed-{zlib.crc32(content):08x}").write_bytes(content)
