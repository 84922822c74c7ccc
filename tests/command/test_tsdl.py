"""What TSDL texts mean, seen in the events that they decode."""
import unittest

from tsdl_text import TextCase, event, metadata

TAG = "enum : u8 { a, b } t;"
A, B = {"value": 0, "labels": ["a"]}, {"value": 1, "labels": ["b"]}


class Types(TextCase):
    def test_declarators_and_aliases(self):
        aliases = """
            typealias u16 := unsigned long int; typealias u8 := struct page *;
            typealias u8 := const char * const; typealias u8 [2] := pair;
            typedef u8 row[2], single; u8 typedef late;"""
        text = event("""unsigned long int a; struct page *b; const char * const c; pair d;
                        row e[1], f; const single g; late (h)[1][2];""", aliases)
        self.assertEqual(self.payloads(text, [1, 0, *range(2, 13)]), [{
            "a": 1, "b": 2, "c": 3, "d": [4, 5], "e": [[6, 7]], "f": [8, 9], "g": 10,
            "h": [[11, 12]]}])

    def test_an_inner_scope_hides_a_name_until_it_ends(self):
        text = event("struct { typealias u16 := u8; u8 x; } a; u8 b;")
        self.assertEqual(self.payloads(text, [1, 1, 2]), [{"a": {"x": 257}, "b": 2}])

    def test_literals(self):
        text = event(r"""enum : integer { size = 8; signed = true; } {
            "\x41\101\u00e9\t\"\0cut" = 0xAu, o = 010L, c = '\n', L"w" = +(10ULL), m = -1...10,
        } x;""")
        self.assertEqual(self.payloads(text, [10])[0]["x"]["labels"],
                         ['AA\u00e9\t"', "c", "w", "m"])

    def test_labels_repeat_and_count_on(self):
        text = event("enum : u8 { a, b = 5 ... 6, a, c } x;")
        self.assertEqual([each["x"]["labels"] for each in self.payloads(text, [0, 6, 7, 8, 9])],
                         [["a"], ["b"], ["a"], ["c"], []])

    def test_names_lose_an_underscore_unless_they_collide(self):
        text = event("u8 _x; u8 __x; u8 a; u8 _a; u8 __a; u8 _event;")
        self.assertEqual(list(self.payloads(text, range(6))[0]),
                         ["x", "_x", "a", "_a", "__a", "event"])

    def test_encoded_bytes_are_strings(self):
        text = event("u8 n; c a[3]; c b[n]; c c[2][1];",
                     "typealias integer { size = 8; encoding = UTF8; } := c;")
        self.assertEqual(self.payloads(text, b"\2a\0xbcde"),
                         [{"n": 2, "a": "a", "b": "bc", "c": ["d", "e"]}])

    def test_wide_integers_and_other_floats(self):
        text = event("""integer { size = 72; signed = true; } i;
                        floating_point { exp_dig = 5; mant_dig = 11; } half;
                        floating_point { exp_dig = 8; mant_dig = 8; } brain;
                        floating_point { exp_dig = 15; mant_dig = 113; } quad;""", order="be")
        self.assertEqual(self.payloads(text, bytes.fromhex("80" + "00" * 8 + "3e00c020" + "4000" +
                                                           "00" * 14)),
                         [{"i": -1 << 71, "half": 1.5, "brain": -2.5, "quad": 2}])

    def test_settings_may_follow_their_use(self):
        text = """/* CTF 1.8 */
            event { name = e; fields := struct { integer { size = 16; } a[env.n]; }; };
            stream { event.header := struct { integer { size = 8; map = clock.c.value; } t; }; };
            clock { name = c; freq = 1000; offset_s = 1; }; env { n = 1; };
            trace { major = 1; minor = 8; byte_order = be; };"""
        only, = self.events(self.trace(text, stream=b"\5\1\2"))
        self.assertEqual((only["ts"], only["payload"]), (1005000000, {"a": [258]}))

    def test_settings_may_follow_a_long_text(self):
        filler = "".join(f"typedef u8 t{i}[2];" for i in range(2000))
        for tail in ("env { n = 2; };", "env/**/{ n = 2; };", "env\n{ n = 2; };"):
            text = event("u8 a[env.n];") + filler + tail + filler.replace("u8 t", "u8 s")
            self.assertEqual(self.payloads(text, [1, 2]), [{"a": [1, 2]}])

    def test_a_repeated_integer_type_means_the_same(self):
        integer = "integer { size = 16; signed = 1; byte_order = be; }"
        filler = f"typedef {integer} first;" + "".join(f"typedef u8 t{i};" for i in range(2000))
        text = event(f"{integer} a; enum : {integer} {{ b = -2 }} b; late c;",
                     filler + f"typealias {integer} := late;")
        self.assertEqual(self.payloads(text, b"\1\2\xff\xfe\xff\xfd"),
                         [{"a": 258, "b": {"value": -2, "labels": ["b"]}, "c": -3}])
        self.assertEqual(self.only(text.replace(" a; ", " a\n"))["fix"], ";")

    def test_breaches_with_one_meaning_only_warn_the_reader(self):
        text = event('integer { size = "8"; signed = "1" } align;').replace("minor = 8",
                                                                            "minor = 3")
        done = self.tsdl("print", "-f", "jsonl", self.trace(text, stream=b"\xff"))
        self.assertIn('"payload":{"align":-1}', done.out)
        self.assertIn("warning:", done.err)
        self.assertNotIn("error:", done.err)


class References(TextCase):
    def test_a_typedef_binds_where_it_stands(self):
        text = event("u8 n; typedef struct { u8 x[n]; } t;"
                     "struct { u8 n; struct { t y; } i; } s; t z;")
        self.assertEqual(self.payloads(text, [1, 3, 7, 8]),
                         [{"n": 1, "s": {"n": 3, "i": {"y": {"x": [7]}}}, "z": {"x": [8]}}])

    def test_otherwise_it_binds_at_each_use(self):
        text = event("u8 n; struct s a; struct { u8 n; struct s b; } i;", "struct s { u8 x[n]; };")
        self.assertEqual(self.payloads(text, [1, 7, 2, 8, 9]),
                         [{"n": 1, "a": {"x": [7]}, "i": {"n": 2, "b": {"x": [8, 9]}}}])

    def test_a_named_variant_is_tagged_at_each_use(self):
        text = event(TAG + "enum : u8 { b, a } u; variant v <t> x; variant v <u> y[1];",
                     "variant v { u8 a; u16 b; };")
        payload, = self.payloads(text, [0, 0, 5, 1, 1])
        self.assertEqual((payload["x"], payload["y"]), ({"a": 5}, [{"b": 257}]))

    def test_an_option_may_have_an_underscore_that_its_label_lacks(self):
        self.assertEqual(self.payloads(event(TAG + "variant <t> { u8 _a; u8 _b; } v;"), [1, 9]),
                         [{"t": B, "v": {"b": 9}}])

    def test_paths_into_what_encloses_them(self):
        for path in ("event.fields.v.a.n", "event.fields.v.n", "v.a.n", "n"):
            text = event(TAG + f"variant <t> {{ struct {{ u8 n; u8 x[{path}]; }} a; u8 b; }} v[2];")
            self.assertEqual(self.payloads(text, [0, 1, 7, 0]), [
                {"t": A, "v": [{"a": {"n": 1, "x": [7]}}, {"a": {"n": 0, "x": []}}]}], path)

    def test_a_path_through_a_finished_variant(self):
        text = event(TAG + "variant <t> { u8 a; u16 b; } v; u8 x[v];")
        self.assertEqual([each["x"] for each in self.payloads(text, [0, 1, 7, 1, 2, 0, 8, 9])],
                         [[7], [8, 9]])

    def test_other_scopes(self):
        text = metadata("""
            stream { packet.context := struct { u8 n; }; event.header := struct { u8 n; }; };
            event { name = e; fields := struct {
                u8 a[trace.packet.header.n]; u8 b[stream.packet.context.n]; u8 c[n]; }; };""",
                        trace="packet.header := struct { u8 n; };")
        self.assertEqual(self.payloads(text, [0, 1, 2, 7, 8, 9]),
                         [{"a": [], "b": [7], "c": [8, 9]}])

    def test_a_shared_type_binds_in_each_stream(self):
        text = metadata("""
            struct s { variant <stream.event.header.t> { u8 a; u16 b; } v; };
            stream { id = 0; event.header := struct { enum : u8 { a, b } t; }; };
            stream { id = 1; event.header := struct { enum : u8 { b, a } t; }; };
            event { name = e; stream_id = 0; fields := struct s; };
            event { name = e; stream_id = 1; fields := struct s; };""",
                        trace="packet.header := struct { u8 stream_id; };")
        events = self.events(self.trace(text, x=bytes([0, 0, 5]), y=bytes([1, 0, 1, 1])))
        self.assertEqual([each["payload"]["v"] for each in events], [{"a": 5}, {"b": 257}])


class Roles(TextCase):
    def test_a_role_stays_in_its_scope(self):
        text = metadata("""
            struct s { u8 _id; u8 timestamp; }; stream { event.header := struct s; };
            event { name = x; id = 1; fields := struct s; }; event { name = y; id = 2; };""")
        events = self.events(self.trace(text, stream=bytes([1, 10, 2, 99, 2, 11])))
        self.assertEqual([(each["name"], each["ts"], each["header"], each["payload"])
                          for each in events],
                         [("x", 10, {}, {"id": 2, "timestamp": 99}), ("y", 11, {}, {})])

    def test_an_unmapped_timestamp_takes_the_only_clock(self):
        header = """stream { event.header := struct { u8 timestamp; }; };
                    clock { name = c; freq = 1; };"""
        for more, time in (("", 3000000000), ("clock { name = d; freq = 1; };", None)):
            only, = self.events(self.trace(event("u8 a;", header + more), stream=b"\3\0"))
            self.assertEqual(only["ts"], time)

    def test_what_only_looks_special_is_shown(self):
        text = event("u8 a;",
                     "stream { packet.context := struct { string packet_size; u8 checksum; }; };")
        only, = self.events(self.trace(text, stream=b"x\0\7\1"))
        self.assertEqual(only["packet"], {"packet_size": "x", "checksum": 7})


if __name__ == "__main__":
    unittest.main()
