"""Each selection gives the same events in every command and format, from every kind of source."""
import csv
import io
import itertools
import json
import re
import unittest
from concurrent.futures import ThreadPoolExecutor

import event_logs
from packets import FULL, ReadingCase, checks
from relay import Relay

# An event's number is its time in nanoseconds. The odd ones are `tick`, and the even ones `note`.
STREAMS = [1, 2, 3, 5, 7], [4, 6, 8, 9, 10]
AFTER_THE_END = 101

# The options, and the times of the events that they leave.
SELECTIONS = {
    "": range(1, 11),
    "--begin 8ns": [8, 9, 10],
    "--end 3ns": [1, 2, 3],
    "--timerange 3ns,5ns": [3, 4, 5],
    "--stream-intersection": [4, 5, 6, 7],
    "--event t*": [1, 3, 5, 7, 9],
    "--exclude tick": [2, 4, 6, 8, 10],
    "--where {field}>7": [8, 9, 10],
    "--where $ts<3": [1, 2],
    "--limit 4": [1, 2, 3, 4],
    "--clock-offset-ns 20 --begin 29ns": [29, 30],
    "--time-origin first --end 1ns": [0, 1],
    "--event note --where {field}!=4 --begin 3ns --limit 2": [6, 8],
}


def varint(data):
    value = shift = 0
    for byte in data:
        value, shift = value | (byte & 127) << shift, shift + 7
        if byte < 128:
            return value
    return None


def protobuf_fields(message):
    """The numbers and values of a message that has only varints and nested bytes."""
    data = iter(message)
    while (key := varint(data)) is not None:
        value = varint(data)
        yield key >> 3, bytes(next(data) for _ in range(value)) if key & 7 == 2 else value


def perfetto_times(output):
    """A packet's timestamp counts from that of the one before it."""
    timestamp, track_event = 8, 11
    packets = [dict(protobuf_fields(packet)) for _, packet in protobuf_fields(output)]
    times = itertools.accumulate(packet.get(timestamp, 0) for packet in packets)
    return [time for time, packet in zip(times, packets) if track_event in packet]


# What an output shows of the events: their times, or only their number.
OUTPUTS = {
    "print --clock-seconds": lambda out: list(map(int, re.findall(rb"^\[0\.(\d+)", out, re.M))),
    "print -f jsonl": lambda out: [json.loads(line)["ts"] for line in out.splitlines()],
    "print -f csv": lambda out: [int(row["ts"])
                                 for row in csv.DictReader(io.StringIO(out.decode()))],
    "print -f chrome": lambda out: [round(event["ts"] * 1000)
                                    for event in json.loads(out)["traceEvents"]
                                    if event["ph"] != "M"],
    "print -f perfetto": perfetto_times,
    "stats -f json --by $ts": lambda out: sorted(row["$ts"] for row in json.loads(out)),
    "count": int,
    "info -f json": lambda out: json.loads(out)["events"],
    "inspect": lambda out: len(re.findall(rb"^event ", out, re.M)),
}


def refusal(source, command, selection):
    """The reason that the message must give, or None."""
    if (source, command) == ("live", "inspect"):
        return "has no files to read"
    if selection != "--stream-intersection":
        return None
    if source in ("pipe", "follow", "live"):
        return "no end yet"
    if command == "inspect":
        return "read one by one"
    return "do not state their times" if source == "event log" else None


def packets(stream, numbers):
    return [FULL.packet([number], stream_instance_id=stream, packet_seq_num=sequence)
            for sequence, number in enumerate(numbers)]


class Matrix(ReadingCase):
    def files(self, *more):
        return self.trace(FULL.metadata, **{
            f"chan_{stream}": b"".join(packets(stream, [*numbers, *more]))
            for stream, numbers in enumerate(STREAMS)})

    def check_one(self, source, command, selection, operands, field="n", **options):
        target = self.folder()
        done = self.tsdl(*command.split(), *["-o", target] * (command == "cut"),
                         *selection.format(field=field).split(), *operands(selection),
                         status=None, **options)
        if reason := refusal(source, command, selection):
            self.assertEqual((done.returncode, done.out), (1, ""))
            self.assertRegex(done.err, f"error: .*{reason}")
            return
        converts = (source, command) == ("event log", "cut")
        self.assertEqual((done.returncode, checks(done.err)),
                         (0, ["warning export-changed"] * converts), done.err)
        if command == "cut":
            # A cut keeps its times: the origin only tells how to read --begin and --end.
            origin = 1 if "--time-origin" in selection else 0
            shown = [event["ts"] - origin for event in self.events(target)]
        else:
            shown = OUTPUTS[command](done.stdout)
        times = list(SELECTIONS[selection])
        self.assertEqual(shown, len(times) if isinstance(shown, int) else times)

    def check(self, source, operands, **options):
        """`operands(selection)` gives the words that name the source."""
        with ThreadPoolExecutor(4) as pool:
            runs = {case: pool.submit(self.check_one, source, *case, operands, **options)
                    for case in itertools.product([*OUTPUTS, "cut"], SELECTIONS)}
        for case, run in runs.items():
            with self.subTest(case):
                run.result()

    def test_folder(self):
        trace = self.files()
        self.check("folder", lambda _: [trace])

    def test_pipe(self):
        arrivals = sorted(pair for stream, numbers in enumerate(STREAMS)
                          for pair in zip(numbers, packets(stream, numbers)))
        metadata = self.trace(FULL.metadata)
        self.check("pipe", lambda _: ["--metadata", metadata, "-"],
                   stdin=b"".join(packet for _, packet in arrivals))

    def test_event_log(self):
        table = event_logs.Strings()
        log = self.tree({"log.cpel": event_logs.cpel(
            event_logs.codes(table, (1, "tick", "%d"), (0, "note", "%d")),
            *(event_logs.events(table, *((n, 0, n % 2, n) for n in numbers))
              for numbers in STREAMS), table)}) / "log.cpel"
        self.check("event log", lambda _: [log], field="datum")

    def test_follow(self):
        trace = self.files(AFTER_THE_END)
        self.check("follow", lambda selection: [
            "--follow", "--idle-ms", 1, trace,
            *["--end", "100ns"] * (not re.search("--end|--timerange", selection))])

    def test_live(self):
        def session(_):
            server = Relay()
            self.addCleanup(server.close)
            trace = server.session().trace()
            for stream, numbers in enumerate(STREAMS):
                trace.stream(*packets(stream, numbers), None, name=f"chan_{stream}")
            return ["--from-start", server.url]
        self.check("live", session)


if __name__ == "__main__":
    unittest.main()
