"""CPEL and CSEL files, through every command."""
import csv
import ctypes
import io
import itertools
import json
import os
import resource
import select
import signal
import struct
import subprocess
import unittest
from concurrent.futures import ThreadPoolExecutor

from event_logs import (END, EVENT, START, STOP, UUID, Raw, Strings, codes, cpel, csel, entry,
                        events, symbols, tracks)
from harness import TSDL, VARIANT, Case

RUN = [entry(START, 2000), entry(EVENT, 3000, 0, 7), entry(EVENT, 4000, 1, 8), entry(STOP, 5000),
       entry(END, 6000)]
SAMPLE_ROWS = [(10, "rx", 0, "main", 1, 5, "5 packets"),
               (2**32 + 2, "log 2", 7, "worker 7", 2, 6, "hello"),
               (2**33 + 3, "9", 8, "8", 9, 0xFFFFFFFE, "0xfffffffe")]


def sample():
    """The sections of a file that reads as SAMPLE_ROWS."""
    table = Strings()
    hello = table["hello"]
    return [table, codes(table, (2, "log %d", "%s"), (1, "rx", "%d packets")),
            tracks(table, (7, "worker %d"), (0, "main")),
            events(table, (10, 0, 1, 5), (2**32 + 2, 7, 2, hello), (2**33 + 3, 8, 9, 0xFFFFFFFE))]


class LogCase(Case):
    def file(self, content, name="log"):
        path = self.folder() / name
        path.write_bytes(content)
        return path

    def rows(self, content, *options, **expected):
        return [(event["ts"], event["name"], *event["payload"].values())
                for event in self.events(*options, self.file(content), **expected)]

    def texts(self, content, **expected):
        return [row[-1] for row in self.rows(content, **expected)]

    def findings(self, content):
        done = self.tsdl("lint", "-f", "json", self.file(content), status=None)
        found = json.loads(done.out)["diagnostics"]
        self.assertEqual(done.returncode, any(each["severity"] == "error" for each in found))
        return [(each["check"], each["offset"]) for each in found]

    def info(self, content):
        return json.loads(self.tsdl("info", "-f", "json", self.file(content)).out)

    def cuts(self, content):
        """(size, events, the finished command) for the file cut after each of its bytes."""
        folder = self.folder()

        def read(size):
            path = folder / str(size)
            path.write_bytes(content[:size])
            done = self.tsdl("print", "-f", "jsonl", path, status=None)
            return size, [json.loads(line) for line in done.out.splitlines()], done

        with ThreadPoolExecutor(4) as pool:
            return list(pool.map(read, range(0, len(content) + 1, 7 if VARIANT else 1)))


class CpelSections(LogCase):
    def test_both_byte_orders_and_any_order_of_sections(self):
        for order, sections in itertools.product("<>", itertools.permutations(sample())):
            self.assertEqual(self.rows(cpel(*sections, order=order), "--strict"), SAMPLE_ROWS)

    def test_unknown_sections_and_trailing_bytes_are_skipped(self):
        first, *rest = sample()
        content = cpel(Raw(0, b""), first, Raw(6, b"odd"), *rest, Raw(2**32 - 1, b"x" * 300000))
        self.assertEqual(self.rows(content + b"trailer", "--strict"), SAMPLE_ROWS)

    def test_formats_and_data_come_from_the_tables_of_their_own_sections(self):
        formats, one, two = Strings("formats"), Strings("one"), Strings("two")
        content = cpel(codes(formats, (1, "a", "<%s>")), codes(two, (2, "b", "[%s]")),
                       events(one, (1, 0, 1, "first"), (3, 0, 2, 6), (4, 0, 1, 0)),
                       events(two, (2, 0, 1, 4)), formats, one, two)
        self.assertEqual(self.texts(content), ["<first>", "<b>", "[rst]", "<one>"])

    def test_of_two_tables_with_one_name(self):
        first, last = Strings(), Strings()
        last["LAST"], last["%s?"]
        content = cpel(first, codes(first, (1, "name", "%s!")), events(first, (1, 0, 1, 6)), last)
        self.assertEqual(self.rows(content), [(1, "name", 0, "0", 1, 6, "LAST!")])

    def test_the_first_definition_stays_and_later_ones_are_not_lost(self):
        table = Strings()
        content = cpel(table, codes(table, (1, "a", ""), (1, "b", ""), (2, "c", "")),
                       tracks(table, (0, "x"), (0, "y")), codes(table, (2, "d", "")),
                       events(table, (1, 0, 1, 0), (2, 0, 2, 0)))
        self.assertEqual([(row[1], row[3]) for row in self.rows(content)], [("a", "x"), ("c", "x")])

    def test_an_unpadded_table_whose_last_string_has_no_end(self):
        table = Strings()
        content = cpel(Raw(1, b"table\0%s\0end"), codes(table, (1, 9, 6)),
                       events(table, (1, 0, 1, 9), (2, 0, 1, 12)))
        self.assertEqual(self.texts(content), ["end", "<offset 0xc>"])

    def test_sections_merge_by_time_and_then_by_their_order(self):
        table = Strings()
        content = cpel(table, events(table, (2000, 0, 5, 0), (2000, 0, 4, 0), rate=1000),
                       events(table), events(table, (1, 0, 9, 0), (2, 0, 3, 0), rate=1),
                       events(table, (5 * 10**9, 0, 2, 0), (5 * 10**9 + 3, 0, 1, 0),
                              rate=2500000000))
        self.assertEqual([row[:2] for row in self.rows(content, "--strict")],
                         [(10**9, "9"), *((2 * 10**9, name) for name in "5432"),
                          (2 * 10**9 + 1, "1")])

    def test_events_without_a_time(self):
        table = Strings()
        for ticks, rate in (5, 0), (2**64 - 1, 1):
            path = self.file(cpel(table, events(table, (ticks, 0, 1, 0), rate=rate)))
            self.assertEqual([event["ts"] for event in self.events(path)], [None])
            self.assertIn("warning", self.tsdl("count", path).err)

    def test_files_without_events(self):
        table = Strings()
        for content in cpel(), cpel(table), cpel(table, codes(table), tracks(table), events(table)):
            done = self.tsdl("count", self.file(content))
            self.assertEqual((done.out, done.err), ("0\n", ""))

    def test_a_wrong_count_reads_what_both_it_and_the_length_allow(self):
        table = Strings()
        for count, status, wanted in (2**32 - 1, 1, 3), (1, 0, 2):
            content = cpel(table, codes(table, (1, "a", ""), count=count),
                           events(table, (1, 0, 1, 0), (2, 0, 1, 0), count=count),
                           events(table, (3, 0, 1, 0)))
            self.assertEqual([row[1] for row in self.rows(content, status=status)], ["a"] * wanted)

    def test_cut_at_every_byte(self):
        table = Strings()
        content = cpel(table, codes(table, (1, "a", "%u")), events(table, (1, 0, 1, 1)),
                       events(table, (2, 0, 1, 2), (3, 0, 1, 3)), Raw(9, b"rest"))
        ends = [len(content) - 12 - back for back in (120, 20, 0)]
        for size, found, done in self.cuts(content):
            self.assertEqual([event["payload"]["datum_text"] for event in found],
                             [str(i + 1) for i, end in enumerate(ends) if end <= size], size)
            self.assertEqual(done.returncode, size < len(content), size)
            if 0 < size < len(content):
                self.assertRegex(done.err, rf"\A.*: byte {size}: error: .*\[log-truncated\]\n\Z")

    def test_a_cut_table_gives_no_part_of_a_string(self):
        table = Strings()
        content = cpel(codes(table, (1, "a", "%s")),
                       events(table, (1, 0, 1, "whole"), (2, 0, 1, "severed")), table)
        self.assertEqual(self.texts(content[:content.index(b"red")], status=1),
                         ["whole", "<offset 0x11>"])


class CpelFormats(LogCase):
    def expand(self, cases, *more_sections, table=None):
        """The datum text for each (format, datum)."""
        table = table or Strings()
        return self.texts(cpel(
            table, *more_sections,
            codes(table, *((i, "e", case[0]) for i, case in enumerate(cases))),
            events(table, *((i, 0, i, case[1]) for i, case in enumerate(cases)))))

    def check(self, *cases, **options):
        self.assertEqual(self.expand(cases, **options), [case[2] for case in cases])

    def test_numbers_agree_with_the_c_library(self):
        flags = ["".join(chosen) for count in range(4)
                 for chosen in itertools.combinations("-0+ #", count)]
        cases = [("%" + "".join(parts), value) for parts in itertools.product(
            flags, ["", "3", "13"], ["", ".", ".5"], ["", "h", "hh", "ll"], "diuxXo")
            if "#" not in parts[0] or parts[-1] in "xXo"
            for value in (0, 0x1F, 0x80008080, 0xFFFFFFFE)]
        snprintf, text = ctypes.CDLL(None).snprintf, ctypes.create_string_buffer(64)
        for (form, value), found in zip(cases, self.expand(cases), strict=True):
            snprintf(text, ctypes.c_size_t(len(text)), form.encode(),
                     ctypes.c_ulonglong(value) if "l" in form else ctypes.c_uint(value))
            self.assertEqual(found, text.value.decode(), (form, value))

    def test_text_characters_and_long(self):
        self.check(("", 1, ""), ("plain", 1, "plain"), ("%d%% of %%d", 5, "5% of %d"),
                   ("%d packets", 6, "6 packets"), ("%ld", 0xFFFFFFFE, "4294967294"),
                   ("[%3c]", 0x141, "[  A]"), ("[%-3c]", 65, "[A  ]"), ("a%cb", 0, "ab"))

    def test_strings(self):
        long = "x" * 3000
        self.check(("at %s.", "100%d", "at 100%d."), ("[%5s]", "ab", "[   ab]"),
                   ("[%-5s]", "ab", "[ab   ]"), ("%.2s", "abc", "ab"), ("%s", "", ""),
                   ("%s", long, long), ("%.2000s", long, long[:2000]),
                   ("%.99999999999999999999s", "ab", "ab"), ("%s", b"\xc3\xa9\xff", "é\ufffd"),
                   ("%s", 2**32 - 1, "<offset 0xffffffff>"))

    def test_hostile_directives_are_shown_as_written(self):
        forms = ["%n", "%hhn", "%*d", "%.*s", "%f", "%p", "%1$s", "%", "%-", "%5", "%.", "%l",
                 "%1025d", "%.1025d", "%4294967297d", "%99999999999999999999s"]
        self.check(*((form, 1, form) for form in forms), ("%d %s %d", 1, "1 %s %d"),
                   ("%n%d", 1, "%n1"), ("%1024d", 1, "1".rjust(1024)))

    def test_symbols(self):
        table = Strings()
        cases = [("%k", 0xF, "0xf"), ("%k", 0x10, "low"), ("%k", 0x2C, "low+0x1c"),
                 ("[%-6k]", 0x100, "[mid   ]"), ("%k", 2**32 - 1, "high+0x7fffffff")]
        self.assertEqual(self.expand(cases, symbols(table, (2**31, "high"), (0x10, "low")),
                                     symbols(table, (0x100, "mid")), table=table),
                         [case[2] for case in cases])
        self.check(("%k", 0x10, "0x10"))

    def test_event_and_track_formats_take_their_own_number_and_vpp_flags(self):
        for form, wanted in [("e%d", "e-2"), ("%x", "fffffffe"), ("%lu", "4294967294"),
                             ("[%+4d]", "[  -2]"), ("[%=6d]", "[  -2  ]"), ("[%-4d]", "[-2  ]"),
                             ("%04d", "-002"), ("%s %k", "%s %k"), ("5% down", "5% down"),
                             ("", "")]:
            table, key = Strings(), 0xFFFFFFFE
            row, = self.rows(cpel(table, codes(table, (key, form, "")), tracks(table, (key, form)),
                                  events(table, (1, key, key, 1))))
            self.assertEqual((row[1], row[3]), (wanted, wanted))

    def test_a_format_that_cannot_be_used_gives_way_to_the_default(self):
        for form, status in (9999, 0), ("x" * 4097, 1):
            table = Strings()
            content = cpel(table, codes(table, (1, form, form)), tracks(table, (2, form)),
                           events(table, (1, 2, 1, 3)))
            self.assertEqual(self.rows(content, status=status),
                             [(1, "1", 2, "2", 1, 3, "0x00000003")])

    def test_text_from_the_file_stays_text(self):
        table, text = Strings(), '\x1b[2J",\n'
        path = self.file(cpel(table, codes(table, (1, text, "%s"), (2, text + "%n", "")),
                              tracks(table, (0, text)), events(table, (1, 0, 1, text))))
        self.assertEqual(self.events(path)[0]["name"], text)
        row, = csv.DictReader(io.StringIO(self.tsdl("print", "-f", "csv", path).out))
        self.assertEqual((row["name"], row["payload.datum_text"]), (text, text))
        for command in "info", "inspect", "lint":
            done = self.tsdl(command, path)
            self.assertIn("[2J", done.out + done.err)
            self.assertNotIn("\x1b", done.out + done.err)


class CpelLint(LogCase):
    def test_a_clean_file(self):
        table = Strings()
        self.assertEqual(self.findings(cpel(
            events(table, (1, 0, 1, "text")), codes(table, (1, "%d%%", "%s")),
            symbols(table, (1, "a"), (1, "alias")), tracks(table, (0, "t")), table)), [])

    def test_each_finding_points_at_its_bytes(self):
        table = Strings("t")
        table["%n"]
        # The section's payload starts at 16, its count is at 80 and its entries at 84 or 88.
        for section, *wanted in [
            (codes(table, (1, 8, 9)), ("cpel-offset", 88), ("cpel-offset", 92)),
            (symbols(table, (1, 8)), ("cpel-offset", 88)),
            (codes(table, (1, 2, 2)), ("cpel-directive", 88), ("cpel-directive", 92)),
            (codes(table, (1, 0, 0), count=2), ("cpel-count", 80)),
            (Raw(5, bytes(71)), ("cpel-count", 12)),
            (codes(table, (1, 0, 0), count=0), ("cpel-spare-bytes", 80)),
            (tracks(Strings("other")), ("cpel-missing-table", 16)),
            (codes(table, (1, 0, 0), (1, 0, 0)), ("cpel-duplicate", 96)),
            (tracks(table, (1, 0), (1, 0)), ("cpel-duplicate", 92)),
            (table, ("cpel-duplicate", 24)),
            (symbols(table, (2, 0), (1, 0), (0, 0)), ("cpel-symbol-order", 92)),
            (events(table, rate=0), ("cpel-rate", 84)),
            (events(table, (1, 2, 3, 4), (1, 2, 3, 4)),
             ("cpel-undefined", 96), ("cpel-undefined", 100)),
        ]:
            for order in "<>":
                self.assertEqual(self.findings(cpel(section, table, order=order)), wanted)

    def test_stray_data_are_reported_once_and_also_while_reading(self):
        table = Strings()
        content = cpel(events(table, (1, 0, 1, 0), (2, 0, 1, 500), (3, 0, 1, 501)),
                       codes(table, (1, "a", "%s")), tracks(table, (0, "t")), table)
        self.assertEqual(self.findings(content), [("cpel-offset", 124)])
        self.assertRegex(self.tsdl("count", self.file(content)).err, "warning: .*2 in this section")
        self.tsdl("count", "--strict", self.file(content), status=1)

    def test_an_undefined_code_is_reported_once_for_all_sections(self):
        table = Strings()
        content = cpel(events(table, (1, 0, 1, 0)), events(table, (1, 0, 1, 0), rate=5),
                       tracks(table, (0, "t")), table)
        self.assertEqual(self.findings(content), [("cpel-undefined", 100)])

    def test_a_cut_explains_what_is_missing(self):
        content = cpel(*reversed(sample()))
        self.assertEqual(self.findings(content[:150]), [("log-truncated", 150)])


class Csel(LogCase):
    def test_entries(self):
        self.assertEqual(self.rows(csel(*RUN), "--strict"),
                         [(2000000, "start"), (3000000, "event", 0, 7), (4000000, "event", 1, 8),
                          (5000000, "stop"), (6000000, "end")])
        self.assertEqual(self.findings(csel(*RUN[:-1], entry(START, 5000), *RUN[3:])), [])

    def test_largest_values(self):
        content = csel(entry(EVENT, 2**64 - 1, 2**32 - 1, 2**16 - 1), init_time=2**64 - 1)
        self.assertEqual(self.rows(content), [(None, "event", 2**32 - 1, 2**16 - 1)])
        self.assertIn(str(2**64 - 1), self.tsdl("print", "--clock-cycles", self.file(content)).out)
        self.assertEqual(self.info(content)["traces"][0]["environment"]["init_time_us"], 2**64 - 1)

    def test_file_order_stays_when_time_steps_back(self):
        content = csel(entry(START, 5000), entry(STOP, 4000), entry(END, 6000))
        self.assertEqual([row[1] for row in self.rows(content)], ["start", "stop", "end"])
        self.assertRegex(self.tsdl("count", self.file(content)).err, "byte 113.*warning.*back")
        self.assertEqual(self.findings(content), [("time-steps-back", 113)])

    def test_info(self):
        trace, = self.info(csel(*RUN))["traces"]
        self.assertEqual((trace["format"], trace["uuid"], trace["environment"]), ("CSEL", UUID, {
            "stream_name": "pump", "init_time_us": 1000, "init_to_start_timeout_us": 300,
            "start_to_event_timeout_us": 450}))
        self.assertRegex(self.tsdl("info", self.file(csel())).out,
                         f"(?s){UUID}.*pump.*= 1000\n.*= 300\n.*= 450\n")

    def test_any_name(self):
        for name, wanted in [(b"", ""), (b"a\0rest", "a"), (b"x" * 64, "x" * 64),
                             (b'"; \\ */\n\x017', '"; \\ */\n\x017'), (b"\xc3\xa9\xff", "é\ufffd")]:
            trace, = self.info(csel(name=name, init_time=0x41))["traces"]
            self.assertEqual(trace["environment"]["stream_name"], wanted)

    def test_two_files_of_one_stream_stay_apart(self):
        folder = self.folder()
        for name in "ab":
            (folder / name).write_bytes(csel(*RUN))
        self.assertEqual([event["stream"] for event in self.events("--strict", folder)],
                         ["a", "b"] * 5)

    def test_an_unknown_entry_ends_the_file(self):
        content = csel(RUN[0], entry(9, 2500), *RUN[1:])
        self.assertEqual(self.rows(content, status=1), [(2000000, "start")])
        self.assertEqual(self.findings(content), [("unknown-event-id", 113)])

    def test_versions(self):
        self.assertEqual(self.rows(csel(*RUN, version=(2, 0)), status=1), [])
        self.assertEqual(len(self.rows(csel(*RUN, version=(1, 1)), status=1)), 5)
        self.assertEqual(self.findings(csel(*RUN, version=(1, 1))), [("log-format", 4)])

    def test_timeouts(self):
        self.assertEqual(self.findings(csel(*RUN, timeouts=(0, 1))), [])
        self.assertEqual(self.findings(csel(*RUN, timeouts=(1, 0))), [("csel-timeout", 100)])
        self.assertEqual(len(self.rows(csel(*RUN, timeouts=(1, 0)))), 5)

    def test_sequence(self):
        for kinds, *places in [([],), ([END],), ([EVENT, END], 0), ([STOP, END], 0),
                               ([START, START, STOP, END], 1), ([START, END], 1),
                               ([START, STOP, EVENT, END], 2), ([END, START, END], 1, 2),
                               ([START, STOP], 2), ([START, EVENT], 2)]:
            entries = [entry(kind, 2000) for kind in kinds]
            self.assertEqual(self.findings(csel(*entries)),
                             [("csel-sequence", len(csel(*entries[:place]))) for place in places])
            self.assertEqual(self.tsdl("count", self.file(csel(*entries))).err, "")
        self.assertEqual(self.findings(csel(entry(END, 999))), [("csel-sequence", 104)])

    def test_cut_at_every_byte(self):
        ends = [len(csel(*RUN[:count])) for count in range(len(RUN) + 1)]
        whole = [event["ts"] for event in self.events(self.file(csel(*RUN)))]
        for size, found, done in self.cuts(csel(*RUN)):
            self.assertEqual([event["ts"] for event in found],
                             whole[:sum(end <= size for end in ends[1:])], size)
            self.assertEqual(done.returncode, size not in ends, size)
            if size >= 4 and size not in ends:
                self.assertRegex(done.err, r"\A.*: byte \d+.*: error: .*cut short.*\n\Z")

    def test_a_growing_file_is_followed(self):
        content = csel(*RUN)
        path = self.file(content[:120])
        with subprocess.Popen([TSDL, "print", "-f", "jsonl", "--follow", path], bufsize=0,
                              stdout=subprocess.PIPE) as process:
            self.addCleanup(process.kill)

            def name():
                if not select.select([process.stdout], [], [], 60)[0]:
                    return None
                return json.loads(process.stdout.readline())["name"]

            try:
                names = [name()]
                with path.open("ab") as file:
                    file.write(content[120:])
                names += [name() for _ in RUN[1:]]
            finally:
                process.send_signal(signal.SIGINT)
        self.assertEqual(names, ["start", "event", "event", "stop", "end"])


class Recognition(LogCase):
    def test_content_counts_and_not_the_name(self):
        self.assertEqual(self.tsdl("count", self.file(cpel(*sample()), "a.csel")).out, "3\n")
        self.assertEqual(self.tsdl("count", self.file(csel(*RUN), "a.cpel")).out, "5\n")
        self.assertIn("[no-trace]", self.tsdl("count", self.file(b"text", "a.cpel"), status=1).err)

    def test_related_formats_are_named(self):
        for content, words in [(b"\0\0\0\7elog v0" + bytes(133), "elog.*c2cpel"),
                               (struct.pack(">11I", 2, *range(10)), "Gist"),
                               (cpel(*sample(), version=2), "CPEL version 2")]:
            for command in "print", "info", "lint":
                self.assertRegex(self.tsdl(command, self.file(content), status=1).err,
                                 words + r".*\[log-format\]")

    def test_a_folder_is_searched(self):
        folder, whole = self.folder(), cpel(*sample())
        (folder / "deep").mkdir()
        for name, content in {"a": whole, "deep/b": csel(*RUN), "c.cpel": whole[:-1],
                              "alike": b"\1" * 50, "cut": whole[:-1], "empty": b""}.items():
            (folder / name).write_bytes(content)
        found = [(event["trace"], event["stream"]) for event in self.events(folder, status=1)]
        self.assertEqual(sorted(found),
                         [(".", "a")] * 3 + [(".", "c.cpel")] * 2 + [("deep", "b")] * 5)


class Commands(LogCase):
    def setUp(self):
        self.cpel, self.csel = self.file(cpel(*sample())), self.file(csel(*RUN))

    def names(self, *arguments, **options):
        return [event["name"] for event in self.events(*arguments, **options)]

    def test_text(self):
        self.assertEqual(self.tsdl("print", "--limit", 1, self.cpel).out,
                         '[00:00:00.000000010] (+?.?????????) rx: { track = 0, track_name = "main",'
                         ' code = 1, datum = 5, datum_text = "5 packets" }\n')
        self.assertEqual(self.tsdl("print", self.csel).out.splitlines()[1],
                         "[00:00:00.003000000] (+0.001000000) event: "
                         "{ sequence_id = 0, event_id = 7 }")

    def test_json_lines(self):
        self.assertEqual(self.events(self.csel)[1], {
            "ts": 3000000, "name": "event", "trace": ".", "stream": "log", "packet": {},
            "header": {}, "common": {}, "context": {},
            "payload": {"sequence_id": 0, "event_id": 7}})

    def test_csv(self):
        head, *rows = csv.reader(io.StringIO(self.tsdl("print", "-f", "csv", self.cpel).out))
        self.assertEqual(head[4:], ["payload." + name for name in (
            "track", "track_name", "code", "datum", "datum_text")])
        self.assertEqual([row[:2] + row[4:] for row in rows],
                         [[str(cell) for cell in row] for row in SAMPLE_ROWS])
        self.assertEqual(self.tsdl("print", "-f", "csv", self.csel).out.splitlines()[3],
                         "4000000,event,.,log,1,8")

    def test_chrome(self):
        def timeline(path):
            return json.loads(self.tsdl("print", "-f", "chrome", path).out)["traceEvents"]

        self.assertEqual([each["args"]["name"] for each in timeline(self.cpel)
                          if each["name"] == "thread_name"], ["main", "worker 7", "8"])
        self.assertEqual([each["args"]["event_id"] for each in timeline(self.csel)
                          if each["name"] == "event"], [7, 8])

    def test_info_lists_each_section_and_each_rate_once(self):
        one, two = Strings("one"), Strings("two")
        info = self.info(cpel(one, two, events(one, (1, 0, 1, 0), rate=10), events(two, rate=10),
                              events(two, (7, 0, 1, 0), rate=5), order="<"))
        trace, = info["traces"]
        self.assertEqual((info["events"], info["begin"], info["end"]), (2, 10**8, 14 * 10**8))
        self.assertEqual((trace["format"], trace["environment"], len(trace["streams"])),
                         ("CPEL", {"file_date": 1700000000}, 3))
        self.assertEqual([clock["frequency"] for clock in trace["clocks"]], [10, 5])

    def test_inspect(self):
        start = len(cpel(*sample())) - 60
        self.assertRegex(self.tsdl("inspect", self.cpel).out,
                         rf"{start + 16}\.0 .* 32  00 00 00 05 +payload.datum = 5\n"
                         r'.* payload.datum_text = "5 packets"')
        self.assertRegex(self.tsdl("inspect", self.csel).out,
                         r"126\.0 .* 16  07 00 +payload.event_id = 7\n")

    def test_metadata(self):
        self.assertIn("uint32 datum;", self.tsdl("metadata", "-f", "layout", self.cpel).out)
        for content, words in (cpel(*sample()), "CPEL file"), (csel()[:50], "CSEL header"):
            done = self.tsdl("metadata", self.file(content), status=1)
            self.assertEqual(done.out, "")
            self.assertIn(words, done.err)

    def test_its_own_tsdl_reads_csel_from_standard_input(self):
        layout = self.file(self.tsdl("metadata", self.csel).stdout)
        self.assertEqual(self.names("--follow", "--metadata", layout, "-", stdin=csel(*RUN)),
                         ["start", "event", "event", "stop", "end"])

    def test_lint_searches_a_folder(self):
        folder = self.file(csel(*RUN, timeouts=(0, 0))).parent
        self.assertIn("[csel-timeout]", self.tsdl("lint", folder, status=1).err)

    def test_selection(self):
        self.assertEqual(self.names("--event", "log*", self.cpel), ["log 2"])
        self.assertEqual(self.names("--begin", "11ns", "--limit", 1, self.cpel), ["log 2"])
        self.assertEqual(self.names("--end", f"{2**32 + 2}ns", self.cpel), ["rx", "log 2"])
        self.assertEqual(self.names("--begin", "4000000ns", "--end", "5000000ns", self.csel),
                         ["event", "stop"])
        self.assertEqual(self.tsdl("count", "--event", "st*", self.csel).out, "2\n")
        self.assertEqual(self.events("--time-origin", "first", self.csel)[1]["ts"], 1000000)

    def test_merging_with_ctf(self):
        trace = self.trace("""/* CTF 1.8 */
            trace { major = 1; minor = 8; byte_order = le; };
            clock { name = c; freq = 1000000; absolute = true; };
            stream { event.header := struct {
                integer { size = 64; map = clock.c.value; } timestamp; }; };
            event { name = ctf; };""", stream=struct.pack("<2Q", 3500, 5000000))
        self.assertEqual(self.names("--strict", "--clock-force-correlate", self.cpel, self.csel,
                                    trace),
                         ["rx", "start", "event", "ctf", "event", "stop", "end", "log 2", "ctf",
                          "9"])
        self.assertEqual(self.tsdl("count", self.csel, trace).err, "")
        self.assertIn("incomparable-clocks", self.tsdl("count", self.cpel, trace).err)

    def test_jobs_change_nothing(self):
        table = Strings()
        definitions = codes(table, (0, "a", "%s"), (1, "b", "%x"))
        sections = [events(table, *((i // 3, part, i % 3, i % 7) for i in range(30000)))
                    for part in range(3)]
        for content, count in [(cpel(table, definitions, *sections), 90000),
                               (csel(*(entry(EVENT, i, i) for i in range(90000))), 90000)]:
            path = self.file(content[:-1])
            self.assertEqual(self.tsdl("count", "--jobs", 3, path, status=1).out, f"{count - 1}\n")
            for form in "text", "jsonl":
                one, many = (self.tsdl("print", "-f", form, "--jobs", jobs, path, status=1)
                             for jobs in (1, 3))
                self.assertEqual(one.out.count("\n"), count - 1)
                self.assertTrue((one.out, one.err) == (many.out, many.err))


class Size(LogCase):
    """Anything worse than linear would run into the timeout."""

    def test_the_most_sections(self):
        table = Strings()
        path = self.file(cpel(table, *(events(table, (65534 - i, 0, i % 3, 0))
                                       for i in range(65534))))
        self.assertEqual(self.tsdl("count", path).out, "65534\n")
        self.assertEqual([event["ts"] for event in self.events("--limit", 3, path)], [1, 2, 3])

    def test_many_undefined_codes_are_read_quietly(self):
        table = Strings()
        path = self.file(cpel(table, events(table, *((i, i, i * 1024, 0) for i in range(30000)))))
        done = self.tsdl("count", path)
        self.assertEqual((done.out, done.err), ("30000\n", ""))
        self.assertIn("only the first 10000", self.tsdl("lint", path).err.splitlines()[-1])

    @unittest.skipIf(VARIANT, "too slow there")
    def test_codes_have_a_limit(self):
        table = Strings()
        path = self.file(cpel(table, events(table, *((i, 0, i, 0) for i in range(2**18 + 1)))))
        done = self.tsdl("count", path, status=1)
        self.assertEqual(done.out, f"{2**18}\n")
        self.assertIn("limit of 262144", done.err)

    @unittest.skipIf(VARIANT, "the variant's own memory would count")
    def test_files_larger_than_the_memory_allowed(self):
        def cap():
            resource.setrlimit(resource.RLIMIT_DATA, (24 << 20, 24 << 20))

        count, table = 2000000, Strings()
        head = struct.pack(">64s2I", table.name, count, 1000)
        for content in (cpel(table, Raw(5, head + struct.pack(">5I", 0, 1, 2, 3, 4) * count)),
                        csel(RUN[0], RUN[1] * (count - 3), *RUN[3:])):
            path = self.file(content)
            self.assertEqual(self.tsdl("count", "--jobs", 1, path, preexec_fn=cap).out,
                             f"{count}\n")
            self.tsdl("print", "--jobs", 1, "-o", os.devnull, path, preexec_fn=cap)
            self.tsdl("lint", path, preexec_fn=cap)


if __name__ == "__main__":
    unittest.main()
