"""A scripted relay daemon on the loopback address, for the versions and faults of the protocol."""
import socket
import struct
import threading
from collections import deque

from packets import FULL

CONNECT, LIST, ATTACH, INDEX, PACKET, METADATA, NEW_STREAMS, CREATE = range(1, 9)
REQUEST_SIZES = {CONNECT: 20, LIST: 0, ATTACH: 20, INDEX: 8, PACKET: 20, METADATA: 8,
                 NEW_STREAMS: 8, CREATE: 0}
OK, RETRY, HUP, ERR, INACTIVE = range(1, 6)
NEW_METADATA, NEW_STREAM = 1, 2


def index(status, offset=0, size=0, end=0, flags=0):
    return struct.pack(">7Q2I", offset, 8 * size, 8 * size, 0, end, 0, 2**64 - 1, status, flags)


class Stream:
    """Its `steps` are packets, beacons (numbers), HUP as None, or functions that say when to go on.
    """

    def __init__(self, trace, name, steps):
        self.trace, self.name, self.steps, self.packet = trace, name, deque(steps), b""


class Trace:
    def __init__(self, session, path, metadata):
        self.session, self.path, self.is_gone = session, path, False
        self.unsent = metadata.encode() if isinstance(metadata, str) else metadata

    def stream(self, *steps, name="chan_0"):
        stream = Stream(self, name, steps)
        self.session.announce(stream)
        return stream


class Session:
    def __init__(self, relay, name, timer, ends):
        self.relay, self.name, self.timer, self.ends = relay, name, timer, ends
        self.unannounced, self.streams, self.seek, self.attach_status = [], [], None, OK

    def announce(self, stream):
        self.relay.handles.append(stream)
        self.unannounced.append(stream)
        self.streams += [stream] * isinstance(stream, Stream)

    def trace(self, path="ust/uid/0/64-bit", metadata=FULL.metadata):
        trace = Trace(self, path, metadata)
        self.announce(trace)
        return trace

    def new_streams(self):
        taken, self.unannounced = self.unannounced, []
        handle = self.relay.handles.index
        records = [struct.pack(
            ">QQI4096s255s", handle(each), 2**40 + handle(trace), each is trace,
            trace.path.encode(), getattr(each, "name", "metadata").encode())
            for each in reversed(taken) for trace in [getattr(each, "trace", each)]]
        return struct.pack(">II", OK, len(records)) + b"".join(records)


class Relay:
    """`tamper(command, reply)` may return other bytes, or a list of the last ones before it closes.

    Hold `lock` to change several things between two replies.
    """

    def __init__(self, minor=13, major=2, address="127.0.0.1", tamper=lambda command, reply: reply):
        self.major, self.minor, self.tamper = major, minor, tamper
        self.sessions, self.handles, self.commands = [], [], []
        self.lock = threading.RLock()
        self.listener = socket.create_server(
            (address, 0), family=socket.AF_INET6 if ":" in address else socket.AF_INET)
        self.port = self.listener.getsockname()[1]
        self.origin = f"net://{f'[{address}]' if ':' in address else address}:{self.port}"
        self.url = self.origin + "/host/box/demo"
        self.thread = threading.Thread(target=self.accept, daemon=True)
        self.thread.start()

    def close(self):
        self.listener.shutdown(socket.SHUT_RDWR)
        self.listener.close()

    def session(self, name="demo", timer=100000, ends=True):
        """With `ends`, it is over as soon as it has nothing left to send."""
        self.sessions.append(Session(self, name, timer, ends))
        return self.sessions[-1]

    def accept(self):
        try:
            while True:
                with self.listener.accept()[0] as connection:
                    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    self.serve(connection)
        except OSError:
            pass

    def serve(self, connection):
        with connection.makefile("rb") as requests:
            while len(header := requests.read(16)) == 16:
                size, command, version = struct.unpack(">QII", header)
                assert (size, version) == (REQUEST_SIZES[command], 0)
                with self.lock:
                    self.commands.append(command)
                    reply = self.tamper(command, self.answer(command, requests.read(size)))
                if isinstance(reply, list):
                    connection.sendall(b"".join(reply))
                    connection.shutdown(socket.SHUT_WR)
                    requests.read()
                    return
                connection.sendall(reply)

    def answer(self, command, request):
        if command == CONNECT:
            assert struct.unpack(">8xIII", request) == (2, 15, 1)
            return struct.pack(">QIII", 7, self.major, self.minor, 0)
        if command == CREATE:
            return struct.pack(">I", OK)
        if command == LIST:
            return struct.pack(">I", len(self.sessions)) + b"".join(
                map(self.describe, self.sessions))
        number, = struct.unpack_from(">Q", request)
        if command in (ATTACH, NEW_STREAMS):
            return self.streams_of(self.sessions[number], command, request)
        return {INDEX: self.next_index, PACKET: self.packet, METADATA: self.metadata}[command](
            self.handles[number], request)

    def describe(self, session):
        name = session.name.encode()
        start = struct.pack(">QIII", self.sessions.index(session), session.timer,
                            session.attach_status == 2, len(session.streams))
        if self.minor < 15:
            return start + struct.pack("64s255s", b"box", name)
        return start + struct.pack(">III", 3, len(name), 1) + b"box" + name

    @staticmethod
    def streams_of(session, command, request):
        if command == ATTACH:
            session.seek, = struct.unpack(">16xI", request)
            if session.attach_status != OK:
                return struct.pack(">II", session.attach_status, 0)
        elif session.ends and not session.unannounced and not any(
                stream.steps for stream in session.streams):
            return struct.pack(">II", 4, 0)
        return session.new_streams()

    @staticmethod
    def next_index(stream, _):
        while stream.steps and callable(stream.steps[0]) and stream.steps[0]():
            stream.steps.popleft()
        flags = NEW_METADATA * bool(stream.trace.unsent)
        if not stream.steps or callable(stream.steps[0]):
            return index(RETRY, flags=flags)
        step = stream.steps.popleft()
        if step is None:
            return index(HUP)
        if isinstance(step, int):
            return index(INACTIVE, end=step, flags=flags)
        stream.packet = step
        end, = struct.unpack_from("<Q", step, FULL.offset("timestamp_end"))
        return index(OK, offset=4096, size=len(step), end=end, flags=flags)

    def packet(self, stream, request):
        offset, size = struct.unpack(">8xQI", request)
        flags = (NEW_METADATA * bool(stream.trace.unsent) |
                 NEW_STREAM * bool(stream.trace.session.unannounced))
        if self.minor <= 6 and flags:
            return struct.pack(">III", 3, 0, flags)
        data = stream.packet[offset - 4096:][:size]
        return struct.pack(">III", OK, len(data), 0) + data

    @staticmethod
    def metadata(trace, _):
        data, trace.unsent = trace.unsent[:700], trace.unsent[700:]
        if trace.is_gone:
            return struct.pack(">QI", 0, 3)
        return struct.pack(">QI", len(data), OK if data else 2) + data
