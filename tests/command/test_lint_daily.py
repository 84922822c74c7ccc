"""The linter in daily use: slips of the hand, silencing, --fix, --diff, and reports for CI."""
import json
import os
import shutil
import unittest

from harness import TESTDATA, run
from tsdl_text import SIGNATURE, TextCase, event, metadata

TWO_EVENTS = "event { name = a; id = 1; }; event { name = b; id = 2; };\n"


def stream(header="u8 id;", context=None, rest="", **options):
    context = f"packet.context := struct {{ {context} }};" if context else ""
    return metadata(f"stream {{ event.header := struct {{ {header} }}; {context} }};\n{rest}",
                    **options)


class Slips(TextCase):
    def fixes(self, text):
        return [each["fix"] for each in self.findings(text, "--disable", "portability")]

    def test_near_misses_of_special_names(self):
        self.assertEqual(
            self.fixes(stream("u8 event_id; u32 time_stamp;", "u32 contentsize; u32 packet_len;",
                              trace="packet.header := struct { u32 magic_number; u8 StreamID; };")),
            ["magic", "stream_id", "id", "timestamp", "content_size", "packet_size"])
        self.assertEqual(self.fixes(stream("struct { u8 _ID; u32 timestmap; } inner;")),
                         ["id", "timestamp"])

    def test_each_option_of_a_header_is_searched(self):
        self.assertEqual(self.fixes(stream(
            "enum : u8 { short_ = 0 ... 254, long_ } id; variant <id> { struct { u16 timestamp; } "
            "short_; struct { u32 event_id; u64 time_stamp; } long_; } v;")), ["id", "timestamp"])

    def test_names_that_miss_nothing(self):
        for text in (stream("u8 id; u8 event_id; u32 timestamp; u32 time_stamp;"),
                     stream("u8 cpu_id; u8 tid; u32 timestamp2; string event_id;"),
                     stream(context="struct { u32 packet_len; } radio; u8 event_id;"),
                     stream(trace="packet.header := struct { u16 magic_number; };"),
                     event("u8 event_id; u32 time_stamp; u32 packet_len;")):
            self.assertEqual(self.findings(text), [])

    def test_a_header_without_an_id(self):
        text = stream("u8 kind;", rest="event { name = a; id = 0; }; event { name = b; id = 1; };")
        self.assertEqual(self.only(text)["severity"], "error")
        self.assertRegex(self.tsdl("print", self.trace(text, stream=b"\0\1")).err,
                         "warning: 'b' is the second event")
        self.assertEqual(self.findings(stream("u8 kind;", rest="event { name = a; };")), [])

    def test_aliases(self):
        for name, attributes, words in (
                ("int32_t", "size = 32;", "signed = true"), ("uint32_t", "size = 16;", "has 16"),
                ("uint8_t", "size = 8; signed = 1;", "is a signed"),
                ("__s16", "size = 16;", "is an unsigned"),
                ("UINT32", "size = 4;", "not bytes"), ("uint64_clock_t", "size = 32;", "has 32"),
                ("unsigned long", "size = 64; signed = 1;", "is a signed"),
                ("float32_t", "size = 32;", "floating"), ("uint5_t", "size = 5;", None),
                ("s3", "size = 8;", None), ("i2c_address", "size = 7;", None),
                ("int0_state", "size = 8;", None), ("int8_t *", "size = 32;", None)):
            with self.subTest(name):
                text = metadata(f"typealias integer {{ {attributes} }} := {name};")
                if words:
                    self.assertIn(words, self.only(text)["message"])
                else:
                    self.assertEqual(self.findings(text), [])
        text = metadata("typealias integer { size = 8; singed = 1; } := s8;")
        self.assertEqual(self.checks(text), ["misspelt-attribute"])

    def test_mantissas(self):
        for exponent, mantissa, fixes in (8, 23, ["24"]), (11, 52, ["53"]), (5, 11, []):
            self.assertEqual(self.fixes(event(
                f"floating_point {{ exp_dig = {exponent}; mant_dig = {mantissa}; }} x;")), fixes)

    def test_repeated_event_names(self):
        twice = TWO_EVENTS.replace("= b", '= "a"')
        self.assertEqual(self.only(stream(rest=twice))["message"],
                         "the events 1 and 2 are both named 'a'")
        self.assertEqual(self.findings(stream(rest=twice + 'env { tracer_name = "lttng-ust"; };')),
                         [])
        self.assertEqual(self.findings(metadata(
            "".join(f"stream {{ id = {i}; event.header := struct {{ u8 id; }}; }};"
                    f"event {{ name = a; stream_id = {i}; }};" for i in (0, 1)),
            trace="packet.header := struct { u8 stream_id; };")), [])

    def test_octal_ids(self):
        for written, fixes in ("010", ["8"]), ("0017U", ["15"]), ("07", []), ("0x10", []):
            self.assertEqual(self.fixes(stream(rest=f"event {{ name = a; id = {written}; }};")),
                             fixes)


class Silencing(TextCase):
    def lines(self, text):
        return [(each["line"], each["check"]) for each in self.findings(metadata(text))]

    def test_one_check_on_one_line(self):
        self.assertEqual(self.lines("""struct s {
            u8 a; u8 _a; u8 align; // tsdl-lint: disable name-clash -- as the firmware has it
            u8 b; u8 _b;
            /* tsdl-lint: disable name-clash, reserved-word */
            // Another comment may stand between.
            u8 c; u8 _c; u8 event;
            u8 d; u8 _d;
            /* tsdl-lint: disable=name-clash */ u8 e; u8 _e; };"""),
                         [(5, "reserved-word"), (6, "name-clash"), (10, "name-clash")])

    def test_any_line_ending(self):
        text = metadata("struct s { u8 a;\n// tsdl-lint: disable name-clash\nu8 _a; };")
        for ending in "\r\n", "\r":
            self.assertEqual(self.findings(text.replace("\n", ending)), [])

    def test_a_string_is_no_comment(self):
        self.assertEqual(self.lines('env { a = "\\" /* tsdl-lint: disable name-clash */"; };'
                                    "struct s { u8 a; u8 _a; };"), [(4, "name-clash")])

    def test_comments_that_silence_nothing(self):
        for comment, words in (("disable name-clash", "no finding"), ("disable clash", "no check"),
                               ("disable", "must read"), ("ignore name-clash", "must read"),
                               ("disable syntax", "cannot be silenced")):
            self.assertIn(words, self.only(metadata(f"/* tsdl-lint: {comment} */"))["message"])

    def test_a_disabled_check_leaves_its_comments_alone(self):
        text = event("u8 a; u8 _a; /* tsdl-lint: disable name-clash */")
        self.assertEqual(self.findings(text, "--disable", "name-clash"), [])


class Fixing(TextCase):
    def file(self, text, name="events.tsdl"):
        path = self.folder() / name
        path.write_bytes(text.encode(errors="surrogateescape"))
        return path

    def fixed(self, text, *options):
        """Also checks that --diff shows the same change, and that a second run finds none."""
        path = self.file(text, "my évents")
        before = path.read_bytes()
        diff = self.tsdl("lint", "--diff", *options, path.name, cwd=path.parent, status=None).stdout
        self.assertEqual(path.read_bytes(), before)
        self.tsdl("lint", "--fix", *options, path, status=None)
        after = path.read_bytes()
        self.assertEqual(self.tsdl("lint", "--diff", *options, path, status=None).out, "")
        self.assertEqual(bool(diff), after != before)
        if diff and shutil.which("patch"):
            path.write_bytes(before)
            done = run("patch", "--binary", "-p0", "--fuzz=0", stdin=diff, cwd=path.parent)
            self.assertEqual(path.read_bytes(), after, done)
            self.assertNotIn(b"offset", done.stdout)
        return after.decode(errors="surrogateescape")

    def test_safe_fixes(self):
        for wrong, right in (
                ('integer { size = "8"; singed = True } a;',
                 "integer { size = 8; signed = true; } a;"),
                ("u8 length; u8 a[lenght];", "u8 length; u8 a[length];"),
                ("u8 a u8 b;", "u8 a; u8 b;"),
                ("integer { size: 8; } a;", "integer { size= 8; } a;"),
                ("u8 align; u8 a[align];", "u8 _align; u8 a[_align];"),
                ("u8 event; u8 a[event.fields.event];", "u8 _event; u8 a[event.fields._event];")):
            with self.subTest(wrong):
                self.assertEqual(self.fixed(event(wrong)), event(right))

    def test_single_quotes(self):
        text = metadata("env { board = 'rev b'; }; event { name = 'boot'; fields := struct { "
                        "u8 a; }; };")
        self.assertEqual(self.fixed(text), text.replace("'", '"'))

    def test_a_special_field_takes_its_references_along(self):
        text = stream("enum : u8 { a = 1, b } event_id; variant <event_id> { u8 a; u16 b; } v;",
                      rest=TWO_EVENTS)
        self.assertEqual(self.fixed(text), text.replace("event_id", "id"))
        events = self.events(self.trace(self.fixed(text), stream=b"\2\0\0\1\0"))
        self.assertEqual([each["name"] for each in events], ["b", "a"])
        text = stream("u8 %s;", rest=TWO_EVENTS + "struct s { u8 event_id; u8 a[event_id]; };")
        self.assertEqual(self.fixed(text % "event_id"), text % "id")

    def test_guesses_are_left_alone(self):
        for text in (event("u8 len1; u8 a[len3];"), event("integer { size = 32; align = 4; } a;"),
                     event("floating_point { exp_dig = 8; mant_dig = 23; } a;"),
                     stream(rest="event { name = a; id = 010; };"),
                     metadata("event { name = e; fields struct { u8 a; }; };"),
                     metadata("typealias integer { size = 1; := bit;\nevent { name = e; };"),
                     event("event x;", "typedef u8 event;"), "\ufeff" + event("u8 a;")):
            self.assertEqual(self.fixed(text), text)

    def test_a_fix_that_would_cause_an_error_is_left_out(self):
        text = event("u8 _align; u8 align; integer { size = 8; signed = 1; singed = 0; } a; u8 %s;")
        self.assertEqual(self.fixed(text % "stream"), text % "_stream")

    def test_more_fixes_than_a_list_of_findings_holds(self):
        entries = "".join(f"  entry_{i:040} = 'text';\n" for i in range(25000))
        path = self.file(event("u8 a;") + f"env {{\n{entries}}};\n")
        self.assertIn("applied 25000 fixes", self.tsdl("lint", "--fix", path).err)
        self.assertNotIn("'", path.read_text())

    def test_silenced_and_disabled_checks_are_not_fixed(self):
        text = event("u8 align; /* tsdl-lint: disable reserved-word */")
        self.assertEqual(self.fixed(text), text)
        self.assertEqual(self.fixed(event("u8 align;"), "--disable", "reserved-word"),
                         event("u8 align;"))

    def test_no_other_byte_changes(self):
        body = event("\t/* \udce9 é */ u8 %s;  " + "\n" * 9 + "u8 %s;")[len(SIGNATURE):].rstrip()
        for start, ending, end in ("", "\r\n", ""), ("\ufeff", "\n", "\n\0\0"), ("", "\r", "\r"):
            self.assertEqual(
                self.fixed(start + (body % ("align", "clock")).replace("\n", ending) + end),
                start + (SIGNATURE + body % ("_align", "_clock")).replace("\n", ending) + end)

    def test_ctf2(self):
        self.assertEqual(self.fixed('{"type": "preamble", "verison": 2,}\n'),
                         '\x1e{"type": "preamble", "version": 2}\n')

    def test_the_file_is_replaced_whole_and_keeps_its_mode_and_links(self):
        path = self.file(event("u8 align; nothing b;"))
        path.chmod(0o666)
        link = path.with_name("metadata")
        link.symlink_to(path.name)
        with path.open() as opened_before:
            done = self.tsdl("lint", "--fix", path.parent, status=1)
            self.assertIn("u8 align", opened_before.read())
        self.assertRegex(done.err, "(?s)applied 1 fix\n.*unknown type")
        self.assertNotIn("reserved-word", done.err)
        self.assertIn("u8 _align", path.read_text())
        self.assertEqual((link.is_symlink(), path.stat().st_mode & 0o777), (True, 0o666))
        self.assertEqual(len(list(path.parent.iterdir())), 2)

    def test_a_clean_file_is_not_written(self):
        path = self.file(event("u8 a;"))
        before = path.stat()
        self.assertEqual(self.tsdl("lint", "--fix", path).err, "")
        self.assertEqual((path.stat().st_ino, path.stat().st_mtime_ns),
                         (before.st_ino, before.st_mtime_ns))

    @unittest.skipIf(os.geteuid() == 0, "root may write anything")
    def test_a_read_only_file_stays(self):
        path = self.file(event("u8 align;"))
        path.chmod(0o444)
        self.assertIn("cannot write the fixes", self.tsdl("lint", "--fix", path, status=1).err)
        self.assertEqual(path.read_text(), event("u8 align;"))

    def test_packets_stay(self):
        packets = next((TESTDATA / "lttng").rglob("metadata")).read_bytes().replace(
            b"major = 1", b"major = 3", 1)
        path = self.trace(packets)
        self.assertIn("in packets", self.tsdl("lint", "--fix", path, status=1).err)
        self.assertEqual((path / "metadata").read_bytes(), packets)

    def test_wrong_usage(self):
        for words in (["--fix", "-"], ["--diff", "-f", "json", "-"], ["--fix", "--list"],
                      ["--list", "-f", "sarif"]):
            self.tsdl("lint", *words, status=2)


class Reports(TextCase):
    TEXT = metadata('struct s { /* 😀 */ u8 a; u8 _a; u8 align; };\n'
                    'enum e : u8 { "{0}[a](b) 5%\\n::error::" = 999 };\n')

    def report(self, name, *more):
        folder = self.folder()
        (folder / "a b,c:%.tsdl").write_text(self.TEXT)
        done = self.tsdl("lint", "-f", name, "./a b,c:%.tsdl", *more, cwd=folder, status=1)
        self.assertEqual(done.err, "")
        return done.out

    def test_sarif(self):
        log = json.loads(self.report("sarif", "/no/such/file"))
        self.assertEqual(log["version"], "2.1.0")
        (only_run,) = log["runs"]
        self.assertEqual(only_run["columnKind"], "unicodeCodePoints")
        clash, word, label, absent = results = only_run["results"]
        for each in results:
            self.assertEqual(only_run["tool"]["driver"]["rules"][each["ruleIndex"]]["id"],
                             each["ruleId"])
        artifact = {"uri": "a%20b%2Cc%3A%25.tsdl"}
        region = {"startLine": 4, "startColumn": 36, "endLine": 4, "endColumn": 41}
        self.assertEqual(word["locations"],
                         [{"physicalLocation": {"artifactLocation": artifact, "region": region}}])
        self.assertEqual(word["fixes"], [{"artifactChanges": [{
            "artifactLocation": artifact,
            "replacements": [{"deletedRegion": region, "insertedContent": {"text": "_align"}}]}]}])
        self.assertEqual((clash["level"], clash["relatedLocations"][0]["message"]["text"]),
                         ("warning", "'a' is declared here"))
        self.assertIn("{{0}}[a\\](b)", label["message"]["text"])
        self.assertEqual(absent["locations"][0]["physicalLocation"],
                         {"artifactLocation": {"uri": "file:///no/such/file"}})

    def test_sarif_without_findings(self):
        log = json.loads(self.tsdl("lint", "-f", "sarif", TESTDATA / "barectf").out)
        self.assertEqual(log["runs"][0]["results"], [])

    def test_github(self):
        clash, word, label = self.report("github").splitlines()
        self.assertRegex(clash, r"^::warning .*%0A.*:4:23: note: 'a' is declared here")
        self.assertRegex(word, r"^::error file=a b%2Cc%3A%25.tsdl,line=4,endLine=4,col=36,"
                               r"endColumn=41,title=reserved-word::'align' is a reserved word")
        self.assertIn("5%25", label)
        self.assertRegex(self.tsdl("lint", "-f", "github", "-",
                                   stdin=("\ufeff" + event("u8 a;")).encode()).out,
                         "^::notice file=<stdin>,title=byte-order-mark::")


if __name__ == "__main__":
    unittest.main()
