"""One mistake gives one message, in the right place, and its fix mends the text."""
import unittest

from tsdl_text import SIGNATURE, TextCase, event, metadata

CLOCK = "clock { name = monotonic; freq = 1; };"
UUID = "2b7151a0-3c4e-11e0-8c08-0123456789ab"
TAG = "enum : u8 { idle, busy } state;"


def apply_fix(text, finding):
    lines = text.splitlines(keepends=True)

    def offset(line, column):
        return sum(map(len, lines[:line - 1])) + column - 1

    return (text[:offset(finding["line"], finding["column"])] + finding["fix"] +
            text[offset(finding["end_line"], finding["end_column"]):])


class Messages(TextCase):
    def test_fixes_mend_the_text(self):
        for text, check, fix in (
            (event("u8 align;"), "reserved-word", "_align"),
            (event("u8 a\n u8 b[a];"), "missing-separator", ";"),
            (event("u8 a u8 b[a];"), "syntax", ";"),
            (event("u8 a[2]\n struct { u8 x; } b;"), "missing-separator", ";"),
            (event("integer { size = 8 } a;"), "missing-separator", ";"),
            (event("integer { signed = true size = 8; } a;"), "missing-separator", ";"),
            (event("enum : u8 { a\n b = 2 } x;"), "missing-separator", ","),
            (event("enum : u8 { a = 1\n b } x;"), "missing-separator", ","),
            (event("u8 a;", "stream { }"), "missing-separator", ";"),
            (event("b a;", "typealias u8 := b\n typealias u8 := c;"), "missing-separator", ";"),
            (event("u8 a;", "stream { event.context := struct { u8 c; };\n"), "syntax", " };"),
            (event("celcius a;", "typealias u8 := celsius;"), "unknown-type", "celsius"),
            (event("point a;", "struct point { u8 x; };"), "unknown-type", "struct point"),
            (event("strng a;"), "unknown-type", "string"),
            (event("intger { size = 8; } a;"), "syntax", "integer"),
            (event("u8 length; u8 a[lenght];"), "unknown-field", "length"),
            (event("u8 _length; u8 a[length];"), "unknown-field", "_length"),
            (event("struct { struct { u8 n; } in; } h; u8 a[h.n];"), "unknown-field", "h.in.n"),
            (event("u8 a[event.header.n];", "stream { event.header := struct { u8 n; }; };"),
             "unknown-field", "stream.event.header.n"),
            (event("u8 a[n];", "stream { event.context := struct { u8 n; }; };"),
             "relative-path-leaves-scope", "stream.event.context.n"),
            (event("u8 a[env.cores];", "env { core = 2; };"), "invalid-length", "core"),
            (event(TAG + "variant <state> { u8 idle; u8 bussy; } v;"), "option-without-label",
             "busy"),
            (event("integer { size = 8; singed = 1; } a;"), "misspelt-attribute", "signed"),
            (event("integer { size = 8; alignment = 8; } a;"), "misspelt-attribute", "align"),
            (event("integer { szie = 8; } a;"), "missing-attribute", "size"),
            (event("u8 a;", "stream { header := struct { }; };"), "misspelt-attribute",
             "event.header"),
            (event("u8 a;", "stream { event.header = struct { }; };"), "syntax", ":="),
            (event("integer { size = 32; align = 4; } a;"), "alignment-in-bytes", "32"),
            (event("integer { size: 8; } a;"), "syntax", "="),
            (event("integer { bits = 8; } a;"), "missing-attribute", "size"),
            (event("u8 a;", "clock { name = c; frequency = 8; };"), "misspelt-attribute", "freq"),
            (metadata(trace=f"uuid = {UUID};"), "syntax", f'"{UUID}"'),
            (event('integer { size = "8"; } a;'), "value-spelling", "8"),
            (event("integer { size = 8; signed = True; } a;"), "value-spelling", "true"),
            (event("integer { size = 8; map = clock.mono.value; } a;", CLOCK),
             "unknown-clock", "monotonic"),
            (metadata("env { name = \u201cx\u201d; };"), "syntax", '"x"'),
            (metadata()[len(SIGNATURE):], "missing-signature", SIGNATURE),
            (metadata().replace("CTF 1.8", "CTF 1.80"), "version", "1.8"),
            (metadata("enum <u8> e { a };"), "draft-syntax", "enum e : u8 "),
            (metadata("event { name = e; fields = struct { u8 a; }; };"), "draft-syntax",
             "fields :="),
            (metadata("stream { header_type = struct { }; };"), "draft-syntax", "event.header :="),
            (metadata("stream { context_type = struct { }; };"), "draft-syntax",
             "event.context :="),
        ):
            with self.subTest(text[-90:]):
                finding = self.only(text)
                self.assertEqual((finding["check"], finding["fix"]), (check, fix))
                self.assertEqual(self.findings(apply_fix(text, finding)), [])

    def test_one_mistake_gives_one_message(self):
        for text, check, words in (
            (event("nothing n; u8 a[n]; nothing t; variant <t> { u8 x; } v;"),
             "unknown-type", "used 2 times"),
            (event("uint16_t a;"), "unknown-type", "typealias integer { size = 16; } := uint16_t;"),
            (event("u8 n @; u8 a[n];"), "syntax", "stray '@'"),
            (event("bad a; bad b;", "typealias integer { size 8; } := bad;"), "syntax", "'='"),
            (event("bad a;", "typealias integer { size = 8; } = bad;"), "syntax", "':='"),
            (event("struct s a;", "struct s ? { u8 x; u8 y; };"), "syntax", "stray"),
            (event("enum : u8 { a; b } t; variant <t> { u8 a; } v;"), "syntax", "',' or '}'"),
            (event("u8 a;", "#include <stdint.h>\n"), "syntax", "preprocessor"),
            (metadata('env {\n a = "open;\n b = 1;\n};'), "syntax", "missing '\"'"),
            (metadata("/* open\n stream { };"), "syntax", "never closed"),
            (metadata("stream { }; };"), "syntax", "before '}'"),
            (event("u8 a[n]; u8 n;"), "unknown-field", "comes later"),
            (event("struct { u8 n; } s[2]; u8 a[s.n];"), "unknown-field", "into the array"),
            (event("u8 a[stream.event.header.n];"), "unknown-field", "no stream.event.header"),
            (event("t a; t b;", "typedef u8 t[n];"), "unknown-field", "no earlier field"),
            (event("u8 t; variant <t> { u8 a; } v;"), "reference-type", "not an enumeration"),
            (event(TAG + "variant <state> { u8 x; } v;"), "invalid-variant", "no label"),
            (event(TAG + "variant <> { u8 idle; } v;"), "syntax", "tag"),
            (event("u8 a[0x1ffffffffffffffff];"), "invalid-number", "64 bits"),
            (event("enum : u8 { a = 255, b, c, d } x;"), "label-out-of-range", "'b'"),
            (event("enum : u8 { a = 1.5 } x;"), "invalid-enumeration", "1.5"),
            (metadata("typedef u32 int;"), "reserved-word", "typealias"),
            (metadata("event { name = a\0; fields := struct { u8 x; }; };"),
             "invisible-character", "NUL"),
            (event("u8 a[2 * 4];"), "syntax", "no arithmetic"),
            (event("enum : u8 { a = 1 << 2 } x;"), "syntax", "no arithmetic"),
            (event("enum : u8 { a = 1..3 } x;"), "syntax", "LOW ... HIGH"),
            (event("u8 a = 3;"), "syntax", "no initial value"),
            (event("u8 2nd;"), "invalid-number", "'nd'"),
            (event("u8[4] a;"), "syntax", "follows the name"),
            (event("union { u8 a; } u;"), "syntax", "variant <TAG>"),
            (event("struct __attribute__((packed)) { u8 a; } s;"), "syntax", "__attribute__"),
            (event("byte a;", "typealias byte := integer { size = 8; };"), "syntax", "before it"),
            (metadata("event { name = app:start; };"), "syntax", "quoted"),
            (metadata("event { name = e; id = ${ID}; };"), "syntax", "placeholder"),
            (metadata("event { name = e; fields := { u8 a; }; };"), "syntax", "'struct'"),
            (metadata("event { name = e; u8 a; };"), "misplaced-entry", "fields := struct"),
            (metadata("clock { name = c; freq = 1e9; };"), "invalid-value", "integer, not 1e9"),
            (metadata("stream { event.header := u8; };"), "invalid-value", "a structure"),
        ):
            with self.subTest(text[-90:]):
                finding = self.only(text)
                self.assertEqual(finding["check"], check)
                self.assertIn(words, finding["message"])

    def test_a_range_inside_another_matters_only_to_a_variant(self):
        nested = "enum : u8 { first = 4, any = 4 ... 9, last = 9 } t;"
        self.assertEqual(self.checks(event(nested)), [])
        for fields in (nested + "variant <t> { u8 first; u8 any; u8 last; } v;",
                       "enum : u8 { a = 0 ... 9, b = 2, c = 9 ... 12 } t;",
                       "enum : u8 { a = 1, b = 1 } t; variant <t> { u8 a; u8 b; } v;"):
            text = event(fields, 'env { tracer_name = "barectf"; };')
            self.assertEqual(set(self.checks(text)), {"overlapping-ranges"}, fields)

    def test_comments_inside_an_entry_change_nothing(self):
        word = "integer { size = 16; }"
        text = metadata(f"""stream {{ event.header := struct {{ u8 id; }}; }};
            event {{ name = "a\\x41"; id = 010; loglevel = 9223372036854775807;
                fields := struct {{ {word} a; {word} {"b" * 70}; {word} c[2]; {word} d; }}; }};
            event {{ name = ""; id = 0; loglevel = 18446744073709551616; nmae = 1;
                fields := struct {{ {word} a; {word} a; {word} align; }}; }};""")
        sound = text[:text.rindex("event")].encode()
        self.assertEqual(*(self.tsdl("metadata", "-f", "tsdl", "-", stdin=each).out
                           for each in (sound, sound.replace(b";", b"/**/;"))))
        self.assertEqual(len(self.findings(text)), 5)
        self.assertEqual(self.findings(text.replace(";", "    ;")),
                         self.findings(text.replace(";", "/**/;")))

    def test_every_mistake_in_one_run(self):
        findings = self.findings(metadata("""\
            typealias integer { size = 8; align = 3; } := odd;
            struct a { u8 x[; u8 y; u8 y; };
            struct b { missing x; };
            event { name = e; id = -1; fields := struct { u8 z[none]; }; };"""))
        self.assertEqual([(each["line"], each["check"]) for each in findings], [
            (4, "invalid-value"), (5, "syntax"), (5, "redefinition"), (6, "unknown-type"),
            (7, "invalid-value"), (7, "unknown-field")])

    def test_a_note_says_why_a_type_is_not_known(self):
        for text, words in ((event("late a;") + "typedef u8 late;", "after its use"),
                            (event("inner a;", "struct s { typedef u8 inner; };"), "has ended"),
                            (metadata("struct s { struct s next; };"), "hold itself")):
            self.assertIn(words, self.only(text)["notes"][0]["message"])

    def test_the_draft_gets_its_new_spelling(self):
        for text, spelling in (
            (event("array { length = 5; elem_type = u8; } a;"), "'u8 a[5];'"),
            (event("sequence { length_type = unsigned int; elem_type = u8; } a;"),
             "'unsigned int a_length; u8 a[a_length];'"),
            (event("gcc_bitfield { unit_type = u16; size = 12; } a;"), "'u16 a:12;'"),
            (event("enum <integer { size = 8; }> { x } a;"), "enum : integer { size = 8; } {"),
            (event("u8 a[u16];"), "'u16 length;"),
            (event("u8 a[unsigned int];"), "'unsigned int length;"),
            (metadata(trace="word_size = 32;"), "its own size"),
            (metadata("stream { header_type_ext = big; };"), "variant"),
            (metadata("event { name = e; stream = 0; };"), "'stream_id ='"),
        ):
            with self.subTest(spelling):
                finding = self.only(text)
                self.assertEqual(finding["check"], "draft-syntax")
                self.assertIn(spelling, finding["message"])


if __name__ == "__main__":
    unittest.main()
