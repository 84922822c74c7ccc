"""The lint command, its table of checks, and the cost of large or hostile metadata."""
import json
import os
import re
import sys
import unittest

from harness import ROOT, TESTDATA, run
from tsdl_text import TextCase, event, metadata

FIXTURES = ROOT / "tests" / "lint"


class Checks(TextCase):
    def table(self):
        return json.loads(self.tsdl("lint", "--list", "-f", "json").out)["checks"]

    def fixture(self, name):
        paths = sorted(FIXTURES.glob(name + ".*"))
        self.assertTrue(paths, f"tests/lint has no fixture for {name}")
        if paths[0].suffix != ".hex":
            return paths[0]
        path = self.folder() / paths[0].stem
        path.write_bytes(bytes.fromhex(re.sub("#.*", "", paths[0].read_text())))
        return path

    def test_each_check_fails_on_its_fixture(self):
        for check in self.table():
            with self.subTest(check["name"]):
                done = self.tsdl("lint", "-f", "json", self.fixture(check["name"]), status=None)
                self.assertIn((check["name"], check["severity"]),
                              [(each["check"], each["severity"])
                               for each in json.loads(done.out)["diagnostics"]])

    def test_each_fixture_has_its_check(self):
        names = [check["name"] for check in self.table()]
        self.assertEqual(len(names), len(set(names)))
        self.assertEqual({path.name.split(".")[0] for path in FIXTURES.iterdir()}, set(names))

    def test_each_check_is_explained(self):
        for check in self.table():
            self.assertTrue(check["summary"] and check["explanation"], check)
        self.assertIn("typealias", self.tsdl("lint", "--explain", "unknown-type").out)
        self.assertRegex(self.tsdl("lint", "--list").out, r"(?m)^name-clash +warning ")

    def test_the_page_of_checks_is_current(self):
        page = run(sys.executable, "-B", ROOT / "tools" / "checks_page.py",
                   stdin=self.tsdl("lint", "--list", "-f", "json").stdout).stdout
        self.assertTrue(page == (ROOT / "docs" / "checks.md").read_bytes(),
                        "run 'make update-checks'")

    def test_real_tracers_get_no_warning(self):
        for name in ("lttng", "barectf", "barectf-packed"):
            self.assertEqual(self.tsdl("lint", "--werror", TESTDATA / name).err, "")

    def test_types_that_no_event_uses_are_checked(self):
        self.assertEqual(self.checks(metadata("struct s { u8 a; u8 _a; nothing b; };")),
                         ["name-clash", "unknown-type"])

    def test_the_widest_id_field_counts(self):
        header = """stream { event.header := struct {
            enum : u8 { compact = 0 ... 254, extended } id;
            variant <id> { struct { } compact; struct { u16 id; } extended; } v; }; };"""
        self.assertEqual(self.checks(metadata(header + "event { name = e; id = 65535; };")), [])
        self.assertEqual(self.checks(metadata(header + "event { name = e; id = 65536; };")),
                         ["id-too-large"])

    def test_byte_order_may_change_between_bytes(self):
        low, high = "integer { size = 4; } a;", "integer { size = 4; byte_order = be; } c;"
        self.assertEqual(self.checks(event(f"{low} integer {{ size = 4; }} b; {high}")), [])
        self.assertEqual(self.checks(event(f"struct {{ {low} }} x; struct {{ {high} }} y;")),
                         ["byte-order-change"])

    def test_the_model_checks_serve_ctf2(self):
        byte = {"type": "fixed-length-unsigned-integer", "length": 8, "byte-order": "little-endian"}
        header = {"type": "structure", "member-classes": [
            {"name": "id", "field-class": {**byte, "roles": ["event-record-class-id"]}}]}
        fragments = [{"type": "preamble", "version": 2},
                     {"type": "data-stream-class", "event-record-header-field-class": header},
                     {"type": "event-record-class", "id": 300}]
        self.assertEqual(self.checks("".join(f"\x1e{json.dumps(each)}\n" for each in fragments)),
                         ["id-too-large"])


class Command(TextCase):
    def test_text_shows_the_line_the_fix_and_notes(self):
        path = self.trace(metadata("struct s {\n\tu8 a;\n\tu8 a;\n\tu8 align;\n};\n"))
        done = self.tsdl("lint", path, status=1)
        self.assertEqual(done.out, "")
        self.assertEqual(done.err.replace(str(path), "T"), """\
T/metadata:6:5: error: duplicate member 'a' [redefinition]
    6 |         u8 a;
      |            ^
T/metadata:5:5: note: first declared here
    5 |         u8 a;
      |            ^
T/metadata:7:5: error: 'align' is a reserved word and cannot name a member; write '_align', \
which readers show as 'align' [reserved-word]
    7 |         u8 align;
      |            ^~~~~
      |            _align
""")

    def test_json(self):
        self.assertEqual(self.findings(metadata("struct s { u8 a; u8 a; };")), [{
            "severity": "error", "check": "redefinition", "file": "<stdin>", "line": 4,
            "column": 21, "end_line": 4, "end_column": 22, "packet": None, "offset": None,
            "message": "duplicate member 'a'", "fix": None,
            "notes": [{"file": "<stdin>", "line": 4, "column": 15, "end_line": 4, "end_column": 16,
                       "packet": None, "offset": None, "message": "first declared here"}]}])

    def test_text_from_the_file_stays_text(self):
        text = metadata('enum e : u8 { "\\033[2J\\"\\xff" = 999 }; /* \x1b[2J */')
        self.assertNotIn("\x1b", self.tsdl("lint", "-", stdin=text.encode(), status=1).err)
        self.assertIn('\\x1B[2J"\\xFF'.lower(), self.only(text)["message"].lower())

    def test_werror_and_disable(self):
        text = event("u8 a; u8 _a; u8 b:1;").encode()
        self.tsdl("lint", "-", stdin=text)
        self.assertIn("error:", self.tsdl("lint", "--werror", "-", stdin=text, status=1).err)
        self.assertEqual(self.checks(text, "--disable", "name-clash"), ["portability"])
        self.assertEqual(self.checks(text, "--werror", "--disable", "name-clash,portability"), [])

    def test_wrong_usage(self):
        for words in ([], ["--disable", "nothing", "-"], ["--explain", "nothing"],
                      ["-f", "xml", "-"], ["--list", "-"]):
            self.tsdl("lint", *words, status=2)

    def test_a_folder_is_searched(self):
        top = self.folder()
        for name, text in (("b/deep", event("two x;")), ("a", event("one x;")), (".hidden", "?")):
            (top / name).mkdir(parents=True)
            (top / name / "metadata").write_text(text)
        (top / "a" / "loop").symlink_to(top)
        self.assertEqual(re.findall("unknown type '(.*?)'|stray",
                                    self.tsdl("lint", top, status=1).err),
                         ["one", "two"])

    def test_unreadable_paths_do_not_stop_the_others(self):
        piped = self.folder()
        os.mkfifo(piped / "metadata")
        done = self.tsdl("lint", piped / "absent", self.folder(), piped, self.trace(event("x y;")),
                         status=1, timeout=20)
        self.assertRegex(done.err, "(?s)cannot open.*no file named 'metadata'.*not a regular "
                                   "file.*unknown type 'x'")

    def test_an_error_after_many_warnings_counts(self):
        noisy = "".join(f"event {{ name = e; id = {i}; colour = 1; }};\n" for i in range(10100))
        text = metadata("stream { event.header := struct { u16 id; }; };" + noisy +
                        "struct s { u8 align; };")
        self.assertIn("reserved-word", self.checks(text))


class Size(TextCase):
    """Anything worse than linear would run into the timeout or out of memory."""
    COUNT = 100000

    def many(self, pattern):
        return "".join(pattern.format(i=i, next=i + 1) for i in range(self.COUNT))

    def test_many_of_everything(self):
        texts = {
            "events": metadata("stream { event.header := struct { u32 id; }; };" + self.many(
                "event {{ name = e{i}; id = {i}; fields := struct {{ u8 n; u8 a[n]; }}; }};")),
            "aliases": metadata("typedef u8 t0;" + self.many("typedef t{i} t{next};")),
            "members": event("u8 _n0;" + self.many("u8 _a{i}[_n{i}]; u8 _n{next};")),
            "labels": event("enum : u32 {" + self.many("l{i},") + "} tag; variant <tag> {" +
                            self.many("u8 l{i};") + "} v;"),
        }
        for name, text in texts.items():
            with self.subTest(name):
                self.assertEqual(self.findings(text), [])

    def test_long_tokens(self):
        long = "x" * 5000000
        text = event(f"/* {long} */ u8 {long};", f'env {{ a = "{long}"; }};')
        self.assertEqual(self.findings(text), [])
        self.assertEqual(self.checks(event("/*" + "x\0" * 2000000 + "*/ u8 a;")),
                         ["invisible-character"])

    def test_many_mistakes(self):
        text = event("u8 first;" + self.many("missing{i} a{i}[absent{i}];"))
        self.assertLess(len(self.findings(text)), 20010)

    def doubled(self, leaf, levels):
        return f"struct s0 {{ {leaf} }};" + "".join(
            f"struct s{i + 1} {{ struct s{i} a; struct s{i} b; }};" for i in range(levels))

    def test_shared_types_are_not_expanded(self):
        for leaf in ("u8 x;", "u8 x[n];", "u8 x[event.fields.n];"):
            self.assertEqual(self.findings(event("u8 n; struct s60 s;", self.doubled(leaf, 60))),
                             [])
        header = self.doubled("u8 id;", 60) + "stream { event.header := struct s60; };"
        self.assertEqual(self.findings(event("u8 x;", header)), [])

    def test_expansion_has_a_limit(self):
        variants = "variant v0 { u8 a; u8 b; };" + "".join(
            f"variant v{i + 1} {{ variant v{i} <t> a; variant v{i} <t> b; }};" for i in range(60))
        text = event("enum : u8 { a, b } t; variant v60 <t> v; u8 x[v];", variants)
        self.assertEqual(self.only(text)["check"], "limit")

    def test_nesting_has_a_limit(self):
        self.assertEqual(self.findings(event("struct {" * 254 + "u8 x;" + "} s;" * 254)), [])
        for text in (event("struct {" * self.COUNT + "u8 x;" + "} s;" * self.COUNT),
                     event("u8 x[" + "(" * self.COUNT + "1" + ")" * self.COUNT + "];"),
                     event("u8 x" + "[1]" * self.COUNT + ";"),
                     event("enum : integer { a := " * self.COUNT),
                     metadata("typedef u8 t0;" + "".join(
                         f"typedef t{i} t{i + 1}[1];" for i in range(1000)))):
            self.assertEqual(self.only(text)["check"], "limit")


if __name__ == "__main__":
    unittest.main()
