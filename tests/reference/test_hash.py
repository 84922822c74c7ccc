"""The hash of the wire format changes just where the comparison finds a break.

TSDL_SEEDS=FIRST:END chooses other seeds.
"""
import json
import os
import re
import unittest

from harness import TESTDATA, Case
from random_trace import RandomTrace

SEEDS = range(*map(int, os.environ.get("TSDL_SEEDS", "0:12").split(":")))
LAST = "event { name = f; id = 2; fields := struct { u32 x; }; };\n"
BASE = """/* CTF 1.8 */
typealias integer { size = 8; } := u8;
typealias integer { size = 16; } := u16;
typealias integer { size = 32; } := u32;
trace { major = 1; minor = 8; byte_order = le; };
clock { name = c; freq = 1000000000; };
stream { event.header := struct {
    enum : u8 { compact = 0 ... 254, extended = 255 } id;
    variant <id> {
        struct { integer { size = 16; map = clock.c.value; } timestamp; } compact;
        struct { u16 id; integer { size = 64; map = clock.c.value; } timestamp; } extended;
    } v;
}; };
event { name = e; id = 1; fields := struct {
    enum : u8 { a, b } tag; u16 n; u8 items[n]; variant <tag> { u8 a; string b; } v;
}; };
""" + LAST


class Hash(Case):
    def hash(self, metadata):
        return self.tsdl("metadata", "-f", "hash", "-", stdin=metadata.encode()).out

    def breaks(self, old, new):
        paths = self.trace(old), self.trace(new)
        return any(self.tsdl("metadata", "--compare", *pair, status=None).returncode
                   for pair in (paths, paths[::-1]))

    def check(self, changes, is_break):
        base = self.hash(BASE)
        for old, new in changes:
            with self.subTest(new):
                self.assertIn(old, BASE)
                changed = BASE.replace(old, new)
                self.assertEqual(self.hash(changed) != base, is_break)
                self.assertEqual(self.breaks(BASE, changed), is_break)

    def test_it_is_the_same_on_every_host_and_in_every_release(self):
        self.assertEqual(self.hash(BASE), "0xdf7db8d9097e4f9a\n")

    def test_what_decodes_the_same_keeps_it(self):
        self.check([
            ("u32", "word"), ("u16 n;", "/* a count */ u16 n;"), ("u32 x", "u32 _x"),
            ("items[n]", "items[event.fields.n]"), ("{ a, b }", "{ b = 1, a = 0 }"),
            ("u8 a; string b;", "string b; u8 a;"), ("size = 32;", "size = 32; base = 16;"),
            ("size = 32;", "size = 32; align = 1;"),
            ("size = 8; }", "size = 8; byte_order = be; }"),
            ("name = f;", "name = f; loglevel = 3;"), ("clock {", "env { a = 1; }; clock {"),
            (BASE, BASE.replace(LAST, "").replace("event {", LAST + "event {")),
        ], False)
        converted = self.tsdl("metadata", "-f", "ctf2", TESTDATA / "lttng").out
        self.assertEqual(json.loads(converted.split("\x1e")[1])["version"], 2)
        self.assertEqual(self.hash(converted),
                         self.tsdl("metadata", "-f", "hash", TESTDATA / "lttng").out)

    def test_it_agrees_with_the_comparison_on_random_schemas(self):
        for seed in SEEDS:
            trace = RandomTrace("tsdl", seed)
            old = trace.tsdl()
            place = trace.random.choice(list(re.finditer(r"align = \d+|byte_order = .e", old)))
            choices = ["1", "8", "64"] if "align" in place[0] else ["le", "be"]
            new = (f"{old[:place.start()]}{place[0].split()[0]} = {trace.random.choice(choices)}"
                   f"{old[place.end():]}")
            with self.subTest(seed=seed):
                self.assertEqual(self.hash(old) != self.hash(new), self.breaks(old, new))

    def test_what_decodes_differently_changes_it(self):
        self.check([
            ("u32 x", "u16 x"), ("u32 x", "u32 y"), ("name = f", "name = g"), ("id = 2", "id = 3"),
            ("size = 32;", "size = 32; signed = 1;"), ("size = 32;", "size = 32; align = 32;"),
            ("= le", "= be"), ("1000000000", "5"), ("{ a, b }", "{ b, a }"),
            ("name = c;", "name = c; offset = 1;"), ("items[n]", "items[tag]"),
            ("items[n]", "items[2]"), ("u32 x;", "u32 x; u8 y;"), ("0 ... 254", "0 ... 200"),
            (LAST, ""),
        ], True)


if __name__ == "__main__":
    unittest.main()
