"""tsdl cut: what it keeps, what it changes, and what it leaves behind."""
import re
import resource
import shutil
import signal
import struct
import time
import unittest

import ctf2_builders as ctf2
import event_logs as logs
from harness import TESTDATA, VARIANT, Case, run
from packets import FULL, UUID, Layout, Live, checks, unframed

LTTNG = TESTDATA / "lttng"
STATE = FULL.metadata.replace('"tick"', '"lttng_ust_statedump:bin_info"')
OTHER_READERS = [name for name in ("babeltrace2", "babeltrace") if shutil.which(name)]


def files_in(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())


def packets_of(content, layout=FULL):
    """The fields of each packet, with its offset."""
    offset, code = 0, "<" + "".join(layout.fields.values())
    while offset < len(content):
        packet = dict(zip(layout.fields, struct.unpack_from(code, content, offset)), offset=offset)
        offset += packet["packet_size"] // 8
        yield packet


class Cutting(Case):
    def cut(self, *arguments, **options):
        out = self.folder() / "out"
        self.err = self.tsdl("cut", *arguments, "-o", out, **options).err
        return out

    def numbers(self, trace):
        return [event["payload"]["n"] for event in self.events(trace)]

    def check_sound(self, trace):
        """Every reader finds the same number of events, and has nothing to say."""
        done = self.tsdl("count", trace)
        self.assertEqual(done.err, "")
        for reader in OTHER_READERS:
            other = run(reader, trace)
            self.assertEqual((other.returncode, other.stderr, len(other.stdout.splitlines())),
                             (0, b"", int(done.out)), reader)

    def refused(self, message, *arguments, status=1):
        out = self.cut(*arguments, status=status)
        self.assertRegex(self.err, message)
        self.assertEqual(list(out.parent.iterdir()), [])


class Selection(Cutting):
    def test_samples(self):
        for name in "lttng", "barectf", "barectf-packed":
            events = self.events(TESTDATA / name)
            middle = f"{events[len(events) // 2]['ts']}ns"
            for selection in ([], ["--begin", middle], ["--end", middle], ["--limit", 7],
                              ["--event", events[-1]["name"]], ["--stream-intersection"],
                              ["--exclude", events[-1]["name"]], ["--where", "$ts & 2048"]):
                with self.subTest(name=name, selection=selection):
                    out = self.cut(*selection, TESTDATA / name)
                    self.assertEqual(self.events(out), self.events(*selection, TESTDATA / name))
                    self.check_sound(out)

    def test_layout_and_folders_stay(self):
        root = self.folder()
        shutil.copytree(LTTNG, root / "ust/uid/0")
        shutil.copytree(TESTDATA / "barectf", root / "firmware")
        out = self.cut("--event", "demo:request_end", "--event", "motor", root)
        self.assertEqual(files_in(out), sorted([*files_in(root), "firmware/index/stream.idx"]))
        for name in "ust/uid/0", "firmware":
            self.assertEqual(*(self.tsdl("metadata", "-f", "layout", each / name).out
                               for each in (out, root)))
        out = self.cut(root / "firmware", root / "ust")
        self.assertEqual({path.name for path in out.iterdir()}, {"firmware", "ust"})

    def test_only_an_altered_copy_gets_a_new_uuid(self):
        trace = self.trace(FULL.metadata, s=FULL.stream(range(1, 7)))
        uuids = [next(packets_of((self.cut(*selection, trace) / "s").read_bytes()))["uuid"]
                 for selection in ([], ["--limit", 2], ["--limit", 2], ["--limit", 3])]
        self.assertEqual((uuids[0], uuids[1]), (UUID, uuids[2]))
        self.assertEqual(len(set(uuids)), 3)

    def test_dropped_packets_are_no_loss_and_the_index_is_right(self):
        out = self.cut("--event", "tick", self.trace(
            FULL.metadata, s=FULL.stream([1, 2, 3, 4, 6, 8, 9, 10, 11], stream_instance_id=5)))
        packets = list(packets_of((out / "s").read_bytes()))
        self.assertEqual([each["packet_seq_num"] for each in packets], [0, 1])
        self.assertEqual((out / "index/s.idx").read_bytes(), struct.pack(
            ">4I", 0xC1F1DCC1, 1, 1, 72) + b"".join(struct.pack(">9Q", *(each[name] for name in (
                "offset", "packet_size", "content_size", "timestamp_begin", "timestamp_end",
                "events_discarded", "stream_id", "stream_instance_id", "packet_seq_num")))
                for each in packets))
        self.check_sound(out)

    def test_real_losses_stay(self):
        trace = self.trace(FULL.metadata, s=b"".join(
            FULL.packet(numbers, packet_seq_num=number, events_discarded=discarded)
            for numbers, number, discarded in (
                ([1], 0, 0), ([3], 1, 5), ([10], 2, 7), ([21], 6, 7), ([30], 7, 16))))

        def losses(*selection):
            err = self.tsdl("count", self.cut(*selection, trace)).err
            return re.findall(r"(\d+) (event|packet)s? (?:were lost )?between", err)

        everything = [("5", "event"), ("2", "event"), ("3", "packet"), ("9", "event")]
        self.assertEqual(losses(), everything)
        self.assertEqual(losses("--begin", "22ns"), everything[3:])
        self.assertEqual(losses("--begin", "4ns", "--end", "9ns"), everything[1:2])
        self.assertEqual(losses("--event", "tick"),
                         [("5", "event"), ("3", "packet"), ("2", "event"), ("9", "event")])

    def test_short_timestamps_stay_right(self):
        numbers = [1, *range(100, 1000, 100), 1001]
        for layout, is_reframed in (Layout(time="B"), False), (unframed(time="B"), True):
            out = self.cut("--event", "tick", self.trace(layout.metadata, s=layout.packet(numbers)))
            self.assertEqual([event["ts"] for event in self.events(out)], [1, 1001])
            self.assertEqual("usual layout" in self.err, is_reframed)
            self.check_sound(out)

    def test_a_pipe_with_two_streams(self):
        content = b"".join(FULL.packet([n], stream_instance_id=n % 2, packet_seq_num=n // 2)
                           for n in range(6))
        out = self.cut("--metadata", self.trace(FULL.metadata), "-", stdin=content)
        self.assertEqual(self.numbers(out), list(range(6)))
        self.check_sound(out)

    def test_a_clock_offset_goes_into_the_clock(self):
        shift = "--clock-offset-ns", -1_700_000_001
        self.assertEqual(self.events(self.cut(*shift, LTTNG)), self.events(*shift, LTTNG))
        self.assertEqual(self.err, "")

    def test_state(self):
        trace = self.trace(STATE, s=FULL.stream([1, 2, 3, 4, 6, 8, 10, 12, 13]))
        for selection, plain, kept in (
                (["-t", "6ns,10ns"], [6, 8, 10], [1, 3, 6, 8, 10, 13]),
                (["--limit", 2], [1, 2], [1, 2, 3, 13]),
                (["--event", "note", "-e", "4ns"], [2, 4], [1, 2, 3, 4, 13])):
            self.assertEqual(self.numbers(self.cut(*selection, trace)), plain)
            self.assertRegex(self.err, "note: .*--keep-state")
            for option in ["--keep-state"], ["--keep", "*bin_info"]:
                out = self.cut(*selection, *option, trace)
                self.assertEqual((self.numbers(out), self.err), (kept, ""))
                self.check_sound(out)
        self.cut("--event", "lttng*", trace)
        self.assertEqual(self.err, "")
        self.cut("--keep", "absent", "--event", "lttng*", trace)
        self.assertEqual(checks(self.err), ["warning empty-selection"])

    def test_state_from_a_pipe(self):
        data = FULL.stream([1, 2, 3, 4, 6, 8, 9, 10, 12, 13])
        pipe = "--metadata", self.trace(STATE), "-"
        for selection, plain, kept in (
                (["-t", "6ns,8ns"], [6, 8], [1, 3, 6, 8]),
                (["--event", "note", "--limit", 3], [2, 4, 6], [1, 2, 3, 4, 6]),
                (["--where", "n == 8 || n == 3"], [3, 8], [1, 3, 8, 9, 13])):
            self.assertEqual(self.numbers(self.cut(*selection, *pipe, stdin=data)), plain)
            self.assertRegex(self.err, "note: .*--keep-state")
            for option in ["--keep-state"], ["--keep", "*bin_info"]:
                out = self.cut(*selection, *option, *pipe, stdin=data)
                self.assertEqual((self.numbers(out), self.err), (kept, ""))
                self.check_sound(out)

    def test_damage_that_hides_state(self):
        trace = self.trace(STATE, s=FULL.stream([1, 2, 3, 4, 6, 8, 9, 10, 11])[:-55])
        self.cut("-e", "2ns", "--keep-state", trace)
        self.assertRegex(self.err, r"/s: .*byte \d+: warning: events to keep may be missing")

    def test_state_far_into_a_stream(self):
        packets = [FULL.packet([2 * i + 2], 2 << 20, packet_seq_num=i) for i in range(4)]
        trace = self.trace(STATE, s=b"".join(packets) + FULL.packet([11], packet_seq_num=4))
        self.assertEqual(self.numbers(self.cut("-e", "3ns", trace)), [2])
        self.assertRegex(self.err, "note: the cut may leave out .*--keep-state")
        self.assertEqual(self.numbers(self.cut("-e", "3ns", "--keep-state", trace)), [2, 11])


class Redaction(Cutting):
    METADATA = FULL.metadata + """env { hostname = "SECRET"; owner = "me"; }; /* SECRET */
        event { name = e; id = 3; fields := struct {
            integer { size = 8; encoding = UTF8; } name[8]; u8 count;
            integer { size = 8; align = 128; } late;
            struct { u8 a; string b; } items[count]; }; };"""

    def sample(self):
        """The secret is also after the end of a text, and in padding."""
        header = (b"\3" + struct.pack("<Q", 1)).ljust(9 + -(FULL.header_size + 9) % 16, b"_")
        payload = b"\0SECRET\0" + b"\2SECRET_" + b"\7" + b"\1SECRET\0\2open\0"
        return self.trace(self.METADATA, s=FULL.packet([1], body=header + payload))

    def test_the_old_bytes_are_nowhere(self):
        out = self.cut("--redact", "payload.items[0].b", "--redact", "env.host*", self.sample())
        self.assertEqual(self.events(out)[0]["payload"], {
            "name": "", "count": 2, "late": 7, "items": [{"a": 1, "b": ""}, {"a": 2, "b": "open"}]})
        for name in files_in(out):
            self.assertNotIn(b"SECRET", (out / name).read_bytes())
        self.assertIn('owner = "me"', (out / "metadata").read_text())
        self.assertEqual(self.err, "")
        self.check_sound(out)

    def test_names_and_entries_that_repeat_a_secret(self):
        for host, name, clean in (("SECRET", "xSECRET2/s", "xredacted2/s"),
                                  ("vm", "vm-kvm", "redacted-kvm")):
            root = self.folder()
            entries = f'env {{ hostname = "{host}"; trace_name = "{name}"; }};'
            shutil.copytree(self.trace(FULL.metadata + entries, **{f"{host}_0": FULL.stream([1])}),
                            root / name)
            shutil.copytree(self.trace(FULL.metadata + f'env {{ peer = "{host}"; }};'), root / "a")
            out = self.cut("--redact", "env.hostname", root)
            self.assertEqual(files_in(out), ["a/metadata"] + [
                f"{clean}/{file}" for file in ("index/redacted_0.idx", "metadata", "redacted_0")])
            self.assertIn(f'trace_name = "{clean}"', (out / clean / "metadata").read_text())
            self.assertIn('peer = "redacted"', (out / "a/metadata").read_text())
            self.assertEqual(checks(self.err), ["warning export-changed"])
            self.assertEqual(self.numbers(out), [1])

    def test_the_name_of_a_ctf2_trace(self):
        trace = self.trace('\x1e{"type": "preamble", "version": 2}\n\x1e{"type": "trace-class",'
                           '"name": "SECRET/s", "environment": {"hostname": "SECRET"}}\n'
                           '\x1e{"type": "data-stream-class"}\n')
        text = (self.cut("--redact", "env.hostname", trace) / "metadata").read_text()
        self.assertIn("redacted/s", text)
        self.assertNotIn("SECRET", text)

    def test_a_field_that_repeats_a_secret(self):
        out = self.cut("--redact", "env.hostname", self.sample())
        self.assertIn(f"{out}/s: warning: env.hostname is redacted, but this file still", self.err)

    def test_globs_and_other_scopes(self):
        out = self.cut("--redact", "*.procname", "--redact", "packet.cpu_id", LTTNG)
        wanted = self.events(LTTNG)
        for event in wanted:
            event["common"]["procname"], event["packet"]["cpu_id"] = "", 0
        self.assertEqual(self.events(out), wanted)
        payload = self.events(self.cut("--redact", "payload.items", self.sample()))[0]["payload"]
        self.assertEqual(payload["items"], 2 * [{"a": 0, "b": ""}])

    def test_a_cut_inside_its_input_gets_a_warning(self):
        for name, messages in ("new/part", ["warning doubtful-copy"]), (".part", []):
            trace = self.trace(FULL.metadata, s=FULL.stream(range(1, 7)))
            self.assertEqual(checks(self.tsdl("cut", trace, "-o", trace / name).err), messages)

    def test_refusals(self):
        for glob, message in (("payload.count", "payload.count: error: .*length of payload.items"),
                              ("payload.*", "payload.count"),
                              ("header.timestamp", "decoding depends on it"),
                              ("pasword", "matches no field")):
            self.refused(message, "--redact", glob, self.sample(), status=2)


class Conversion(Cutting):
    def test_what_tsdl_lacks(self):
        trace = self.trace(ctf2.event(**{
            "flag": ctf2.fixed("boolean", 8), "n": ctf2.of("variable-length-signed-integer"),
            "blob": ctf2.of("static-length-blob", length=2), "my key": ctf2.uint(),
            "maybe": ctf2.of("optional", selector_field_location=ctf2.at("flag"),
                             field_class=ctf2.uint()),
            "text": ctf2.of("null-terminated-string", encoding="utf-16le"),
            "which": ctf2.variant(ctf2.at("my key"), a=ctf2.uint(), b=ctf2.uint(16))}),
            s=b"\1\x7f\xab\xcd\1\x09\xe9\0\0\0\2\1")
        out = self.cut("--to", "ctf1", trace)
        self.assertEqual(self.events(out)[0]["payload"], {
            "flag": {"value": 1, "labels": ["true"]}, "n": -1, "blob": [0xAB, 0xCD], "my_key": 1,
            "maybe": {"true": 9}, "text": "é", "which_tag": {"value": 1, "labels": ["b"]},
            "which": {"b": 258}})
        for word in "booleans", "BLOBs", "optionals", "variable-length", "UTF-16", "names":
            self.assertIn(f"warning: {word}", self.err)
        self.check_sound(out)

    def test_a_value_that_the_target_cannot_hold(self):
        self.refused("field payload.n: error: .*does not fit", "--to", "ctf1", self.trace(
            ctf2.event(n=ctf2.of("variable-length-unsigned-integer")), s=b"\xff" * 10 + b"\1"))

    def test_there_and_back(self):
        there = self.cut("--to", "ctf2", LTTNG)
        self.assertEqual((there / "metadata").read_bytes()[:1], b"\x1e")
        back = self.cut("--to", "ctf1", there)
        self.assertEqual(self.events(back), self.events(LTTNG))
        self.check_sound(back)

    def test_event_logs(self):
        table = logs.Strings()
        sections = [logs.codes(table, (1, "rx", "%d bytes")), logs.tracks(table, (0, "main")),
                    logs.events(table, (2**33, 0, 1, 5), (2**34, 0, 1, 6))]
        for content in (logs.cpel(table, *sections, order="<"),
                        logs.csel(logs.entry(1, 2000), logs.entry(4, 2001, 7, 8))):
            log = self.folder() / "log"
            log.write_bytes(content)
            wanted = [(each["ts"], each["name"], each["payload"]) for each in self.events(log)]
            for target in "ctf2", "ctf1":
                out = self.cut("--to", target, log)
                self.assertEqual([(each["ts"], each["name"], each["payload"])
                                  for each in self.events(out)], wanted)
            self.check_sound(out)

    def test_each_log_of_a_folder_gets_its_own(self):
        folder = self.folder()
        for time_us, name in enumerate("ab", 2000):
            (folder / name).write_bytes(logs.csel(logs.entry(1, time_us), name=name.encode()))
        out = self.cut(folder)
        self.assertEqual([(each["trace"], each["stream"]) for each in self.events(out)],
                         [("a", "a"), ("b", "b")])

    def test_a_respelled_length_is_still_referred_to(self):
        out = self.cut("--to", "ctf1", self.trace(ctf2.event(**{
            "item count": ctf2.uint(), "items": ctf2.sequence(ctf2.at("item count"))}), s=b"\1\7"))
        self.assertEqual(self.events(out)[0]["payload"], {"item_count": 1, "items": [7]})


class Repair(Cutting):
    def check_repair(self, trace, *options, status):
        out = self.cut(*options, trace, status=status)
        self.assertEqual(checks(self.err)[:1],
                         checks(self.tsdl("print", *options, trace, status=status).err)[:1])
        self.assertEqual(self.events(out), self.events(*options, trace, status=status))
        return out

    def test_a_cut_file(self):
        self.check_sound(self.check_repair(
            self.trace(FULL.metadata, s=FULL.stream(range(1, 10))[:-55]), status=1))

    def test_an_unclosed_packet(self):
        self.check_sound(self.check_repair(self.trace(
            FULL.metadata, s=FULL.packet([1, 2], 128, timestamp_end=0, content_size=0)), status=0))

    def test_resynchronised(self):
        layout = unframed()
        content = layout.body(range(1001, 1040)) + b"\xff" * 5 + layout.body(range(1041, 1080))
        self.check_sound(self.check_repair(self.trace(layout.metadata, s=content), "--resync",
                                           status=1))

    def test_tolerated_metadata(self):
        metadata = FULL.metadata.replace("u32 n; string text", "u32 n; string n") + (
            "event { name = bad; id = 9; fields := struct { nonsense x; }; };")
        out = self.check_repair(self.trace(metadata, s=FULL.stream(range(1, 5))), status=0)
        self.tsdl("lint", out)
        self.check_sound(out)

    def test_time_that_steps_back(self):
        out = self.cut(self.trace(FULL.metadata, s=FULL.packet([1, 5, 3, 4, 6])))
        self.assertIn("shared out between 2 streams", self.err)
        self.assertEqual(self.numbers(out), [1, 3, 4, 5, 6])
        self.check_sound(out)


class Folder(Cutting):
    def test_it_must_be_missing_or_empty(self):
        trace = self.trace(FULL.metadata, s=FULL.stream([1]))
        for path in trace, trace / "s", trace.parent:
            self.assertRegex(self.tsdl("cut", trace, "-o", path, status=2).err, "error: ")
        self.assertEqual(files_in(trace), ["metadata", "s"])
        for out, end in (self.folder(), "/"), (self.folder() / "a/b", "/./"):
            self.tsdl("cut", trace, "-o", f"{out}{end}")
            self.assertEqual(files_in(out), ["index/s.idx", "metadata", "s"])

    @unittest.skipIf(VARIANT == "coverage", "the limit would cut the coverage data")
    def test_a_failed_write_leaves_nothing(self):
        out = self.cut(LTTNG, status=1,
                       preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000)))
        self.assertEqual(checks(self.err), ["error write-failed"])
        self.assertEqual(list(out.parent.iterdir()), [])

    def test_an_interrupt_leaves_nothing(self):
        place, trace = self.folder(), self.trace(FULL.metadata)
        for arguments in ["cut", "-"], ["write"]:
            live = Live(*arguments, "--metadata", trace, "-o", place / "out")
            self.addCleanup(live.close)
            if "cut" in arguments:
                live.process.stdin.write(FULL.stream(range(1, 10)))
            deadline = time.monotonic() + 60
            while not list(place.iterdir()) and time.monotonic() < deadline:
                time.sleep(0.01)
            self.assertNotIn(place / "out", list(place.iterdir()))
            live.process.send_signal(signal.SIGINT)
            self.assertEqual(live.process.wait(60), -signal.SIGINT)
            self.assertEqual(list(place.iterdir()), [])

    def test_paths_as_typed_stay_inside(self):
        root = self.folder()
        shutil.copytree(LTTNG, root / "a")
        shutil.copytree(TESTDATA / "barectf", root / "work/b")
        self.tsdl("cut", "../a", "b", "-o", "out", cwd=root / "work")
        self.assertEqual(sorted(path.name for path in (root / "work/out").iterdir()), ["a", "b"])


if __name__ == "__main__":
    unittest.main()
