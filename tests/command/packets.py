"""Builds the traces of the reader's tests. An event's payload `n` is, by default, its time too."""
import json
import os
import re
import select
import signal
import struct
import subprocess
import time

from harness import TSDL, Case

UUID = bytes(range(1, 17))
MAGIC = 0xC1FC1FC1
HEADER = {"magic": "I", "uuid": "16s", "stream_id": "B", "stream_instance_id": "B"}
CONTEXT = {"timestamp_begin": "Q", "timestamp_end": "Q", "content_size": "I", "packet_size": "I",
           "packet_seq_num": "H", "events_discarded": "H", "cpu_id": "B"}
LATE_EVENT = 'event { name = "late"; id = 3; fields := struct { u32 n; }; };\n'


def declare(fields):
    return " ".join(
        f"u8 {name}[{code[:-1]}];" if code.endswith("s") else
        f"{'t' if 'timestamp' in name else 'u'}{8 * struct.calcsize('<' + code)} {name};"
        for name, code in fields.items())


class Layout:
    """Keywords add, retype or (with None) remove fields of the packets, by `struct` code."""

    def __init__(self, time="Q", clock="freq = 1000000000; absolute = true;", trace=UUID,
                 **changes):
        fields = {name: code for name, code in {**HEADER, **CONTEXT, **changes}.items() if code}
        self.fields, self.time, self.uuid = fields, time, trace
        self.header_size = struct.calcsize("<" + "".join(fields.values()))
        header = declare({name: code for name, code in fields.items() if name in HEADER})
        context = declare({name: code for name, code in fields.items() if name not in HEADER})
        text = re.sub(r"(.{8})(.{4})(.{4})(.{4})", r"\1-\2-\3-\4-", trace.hex(), count=1)
        self.metadata = "\n".join([
            "/* CTF 1.8 */",
            *(f"typealias integer {{ size = {bits}; }} := u{bits};" for bits in (8, 16, 32, 64)),
            f'trace {{ major = 1; minor = 8; byte_order = le; uuid = "{text}";',
            f"packet.header := struct {{ {header} }}; }};" if header else "};",
            *([f"clock {{ name = main; {clock} }};"] if clock else []),
            *(f"typealias integer {{ size = {bits}; map = clock.main.value; }} := t{bits};"
              for bits in (8, 16, 32, 64) if clock),
            "stream {" + (" id = 0;" if "stream_id" in fields else ""),
            f"packet.context := struct {{ {context} }};" if context else "",
            f"event.header := struct {{ u8 id; {declare({'timestamp': time} if time else {})} }};",
            "};",
            'event { name = "tick"; id = 1; fields := struct { u32 n; }; };',
            'event { name = "note"; id = 2; fields := struct { u32 n; string text; }; };\n'])

    def offset(self, field):
        codes = list(self.fields.values())[:list(self.fields).index(field)]
        return struct.calcsize("<" + "".join(codes))

    def event(self, n, time=None, id=None):
        """Odd numbers make a `tick` and even ones a `note`."""
        id = id or 2 - n % 2
        size = struct.calcsize("<" + self.time) if self.time else 0
        stamp = ((n if time is None else time) % 256**size).to_bytes(size, "little")
        return bytes([id]) + stamp + struct.pack("<I", n) + (b"text\0" if id == 2 else b"")

    def body(self, numbers):
        return b"".join(map(self.event, numbers))

    def packet(self, numbers, size=None, body=None, **values):
        """`size` is in bytes; `values` override fields."""
        body = self.body(numbers) if body is None else body
        content = self.header_size + len(body)
        values = {"magic": MAGIC, "uuid": self.uuid, "timestamp_begin": min(numbers, default=0),
                  "timestamp_end": max(numbers, default=0), "content_size": 8 * content,
                  "packet_size": 8 * (size or content), **values}
        start = b"".join(
            values[name] if code.endswith("s") else
            struct.pack("<" + code, values.get(name, 0) % 256**struct.calcsize("<" + code))
            for name, code in self.fields.items())
        return (start + body).ljust(size or 0, b"\0")

    def packets(self, numbers, each=3, size=128, **values):
        """A list of packets with `each` events and rising sequence numbers."""
        return [self.packet(numbers[first:first + each], size, packet_seq_num=first // each,
                            **values) for first in range(0, len(numbers), each)]

    def stream(self, numbers, **options):
        return b"".join(self.packets(numbers, **options))


def unframed(**options):
    return Layout(**dict.fromkeys([*HEADER, *CONTEXT]), **options)


FULL = Layout()
BARE = unframed()
UNTIMED = unframed(time=None, clock=None)


def checks(messages):
    """The severity and the name of each message, as in "error truncated"."""
    return [" ".join(found) for found in
            re.findall(r"^.*?: (warning|error): .*\[([a-z0-9-]+)\]$", messages, re.M)]


def heed_signals():
    """A background job inherits an ignored SIGINT, and one under nohup an ignored SIGHUP."""
    for number in signal.SIGINT, signal.SIGHUP:
        signal.signal(number, signal.SIG_DFL)


class Live:
    """A running command, whose output can be waited for."""

    def __init__(self, *arguments, program=TSDL):
        self.process = subprocess.Popen([program, *map(str, arguments)], stdin=subprocess.PIPE,
                                        stdout=subprocess.PIPE, stderr=subprocess.PIPE, bufsize=0,
                                        preexec_fn=heed_signals)
        self.pending = b""

    def close(self):
        with self.process:
            self.process.kill()

    def lines(self, count):
        while self.pending.count(b"\n") < count:
            is_ready = select.select([self.process.stdout], [], [], 60)[0]
            assert is_ready, self.finish(signal.SIGKILL)
            more = os.read(self.process.stdout.fileno(), 1 << 16)
            assert more, self.process.stderr.read()
            self.pending += more
        *lines, self.pending = self.pending.split(b"\n", count)
        return lines

    def numbers(self, count):
        return [json.loads(line)["payload"]["n"] for line in self.lines(count)]

    def finish(self, signal_number=None):
        """The exit status, the rest of the output, and the messages."""
        if signal_number:
            self.process.send_signal(signal_number)
        out, err = self.process.communicate(timeout=60)
        return self.process.returncode, (self.pending + out).decode(), err.decode()


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.01)


class ReadingCase(Case):
    def read(self, *arguments, status=0, **options):
        done = self.tsdl("print", "-f", "jsonl", *arguments, status=status, **options)
        done.events = [json.loads(line) for line in done.stdout.splitlines()]
        done.numbers = [event["payload"].get("n") for event in done.events]
        done.checks = checks(done.err)
        return done

    def expect(self, arguments, numbers, *messages, **options):
        """Checks the events, the kinds of message, and the exit status that those imply."""
        done = self.read(*arguments if isinstance(arguments, list) else [arguments], **options,
                         status=int(any(message.startswith("error") for message in messages)))
        self.assertEqual((done.numbers, done.checks), (list(numbers), list(messages)), done.err)
        return done

    def expect_of_both(self, layout, stream, numbers, *messages):
        """From a file, and from a pipe."""
        trace = self.trace(layout.metadata, stream=stream)
        self.expect(["--metadata", trace / "metadata", "-"], numbers, *messages, stdin=stream)
        return self.expect(trace, numbers, *messages)

    def tree(self, files):
        root = self.folder()
        for name, content in files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return root

    def start(self, *arguments):
        live = Live(*arguments)
        self.addCleanup(live.close)
        return live

    def info(self, *arguments, **options):
        return json.loads(self.tsdl("info", "-f", "json", *arguments, **options).out)
