"""Each claim that another reader refuses something is put to that reader."""
import shutil
import unittest

from harness import ROOT, needs_babeltrace2, run
from tsdl_text import TextCase, event, metadata

TAG = "enum : u8 { a, b } t;"
CLOCKS = "clock { name = c; freq = 1; }; clock { name = d; freq = 1; };"
UNPORTABLE = {
    "C bitfields": event("u8 a:3;"),
    "wider than 64 bits": event("integer { size = 65; } a;"),
    "floating point": event("floating_point { exp_dig = 5; mant_dig = 11; } a;"),
    "without 'freq'": event("u8 a;", "clock { name = c; };"),
    "negative 'offset'": event("u8 a;", "clock { name = c; freq = 10; offset = -25; };"),
    "without a name": metadata("event { fields := struct { u8 a; }; };"),
    "two clocks": event("u8 a;", CLOCKS + """stream { event.header := struct {
        integer { size = 8; map = clock.c.value; } x;
        integer { size = 8; map = clock.d.value; } y; }; };"""),
    "beyond ASCII": event("u8 \u00e9;"),
    "underscore": event(TAG + "variant <t> { u8 _a; u8 _b; } v;"),
    "character constant": event("u8 a['a'];"),
    "'const'": event("const u8 a;"),
    "ends nothing": event("u8 a;;"),
    "crosses a variant": event(
        TAG + "variant <t> { struct { u8 n; u8 s[event.fields.v.n]; } a; u8 b; } v;"),
    "tag that is a path": event(TAG + "variant <event.fields.t> { u8 a; u8 b; } v;"),
    "named like a type": event("u8 count;", "typedef u8 count;"),
    "starts with '_'": event("struct s a;", "struct s { u8 _n; u8 b[_n]; };"),
    "'magic'": event("u8 a;", trace="packet.header := struct { u8 x; u32 magic; };"),
    "wide string": event("u8 a;").replace("name = e", 'name = L"e"'),
    "parentheses": event("u8 (a)[2];"),
    "align()": event("struct s align(8) a;", "struct s { u8 x; };"),
}


class Portability(TextCase):
    def test_each_construct_gets_its_warning(self):
        for words, text in UNPORTABLE.items():
            with self.subTest(words):
                finding, = self.findings(text)
                self.assertEqual(finding["check"], "portability")
                self.assertIn(words, finding["message"])

    def test_a_construct_is_reported_once(self):
        self.assertEqual(self.checks(event("u8 a:3; u8 b:5;")), ["portability"])

    def test_no_claim_goes_untested(self):
        sources = [*ROOT.glob("grammar/*.c"), *ROOT.glob("src/tsdl/*.c")]
        claims = sum(path.read_text().count(call) for path in sources
                     for call in ("unportable(compiler,", "unportable(parse->tree,"))
        self.assertEqual(claims, len(UNPORTABLE))

    def status_of(self, reader, text):
        return run(reader, self.trace(text, stream=b""), cwd=self.folder()).returncode

    @needs_babeltrace2
    def test_babeltrace2_refuses_them(self):
        if b" 2.0." not in run("babeltrace2", "--version").stdout:
            self.skipTest("the claims are about babeltrace2 2.0")
        self.assertEqual(self.status_of("babeltrace2", event("u8 a;")), 0)
        for words, text in {**UNPORTABLE, "name-clash": event("u8 a; u8 _a;")}.items():
            with self.subTest(words):
                self.assertNotEqual(self.status_of("babeltrace2", text), 0)

    @unittest.skipUnless(shutil.which("babeltrace"), "babeltrace 1.5 is absent")
    def test_babeltrace_refuses_a_needless_stream_id(self):
        self.assertEqual(self.status_of("babeltrace", event("u8 a;", "stream { };")), 0)
        self.assertNotEqual(self.status_of("babeltrace", event("u8 a;", "stream { id = 0; };")), 0)


if __name__ == "__main__":
    unittest.main()
