"""tsdl generate, on the cases that random schemas do not reach."""
import re
import shutil
import struct
import textwrap
import unittest

from compilers import CHECKERS, HOSTS
from ctf2_builders import of, structure, text
from harness import ROOT, TESTDATA, TSDL, Case, run

TYPES = """/* CTF 1.8 */
typealias integer { size = 8; } := u8;
typealias integer { size = 16; } := u16;
typealias integer { size = 32; } := u32;
typealias integer { size = 64; } := u64;
clock { name = c; freq = 1000000000; };
typealias integer { size = 8; map = clock.c.value; } := time8;
typealias integer { size = 64; map = clock.c.value; } := time64;
"""
TRACE = "trace { major = 1; minor = 8; byte_order = le; };\n"
BARE = "stream { event.header := struct { u8 id; }; };\n"
PACKETS = """stream {
    packet.context := struct { u16 packet_size; u16 content_size; u8 events_discarded; %s };
    event.header := struct { u8 id; };
};
"""
COMPACT = """stream { event.header := struct {
    enum : u8 { compact = 0 ... 254, extended } id;
    variant <id> {
        struct { u16 id; time64 timestamp; } extended;
        struct { time8 timestamp; } compact;
    } v;
}; };
"""
PLATFORM = """
#include <assert.h>
#include <stdio.h>
static uint8_t buffer[300];
static uint64_t now;
static unsigned refusals, writes, locks;
static FILE *output;
static void (*on_write)(void);
static uint64_t read_clock(void *user) { assert(user == buffer); return now; }
static uintptr_t lock(void *user) { assert(user == buffer); return locks++; }
static void unlock(void *user, uintptr_t key) { assert(user == buffer && key == --locks); }
static bool take(void *user, const void *bytes, size_t size)
{
    assert(user == buffer && size);
    if (on_write)
        on_write();
    if (refusals)
        return !refusals--;
    writes++;
    return fwrite(bytes, size, 1, output) == 1;
}
"""


def event(fields, name="e", number=1):
    return f"event {{ name = {name}; id = {number}; fields := struct {{ {fields} }}; }};\n"


def schema(*parts):
    return TYPES + TRACE + "".join(parts)


# name: (metadata, helpers, statements). `s` is the stream; $ stands for the prefix.
PROGRAMS = {
    "lttng": (TESTDATA / "lttng", "", """
        const uint8_t peer[] = { 10, 0, 0, 1 };
        now = 5;
        assert($_stream_open(&s, &config, 7, 3));
        $_demo_request_end(&s, 1, 2, "a name that is too long", 9,
                           LTTNG_DEMO_REQUEST_END_STATUS_NOT_FOUND, UINT64_MAX);
        now += UINT64_C(1) << 32;
        $_demo_packet(&s, 1, 2, NULL, 80, peer, 2, peer);
        assert($_stream_set_packet(&s, 7, 4));
        $_demo_log(&s, 1, 2, "p", 3, "abcdef");
        """),
    "whole": (schema(BARE, event("string s; integer { size = 32; align = 32; } n;")), "", """
        config.size = 24;
        assert($_stream_open(&s, &config));
        assert($_e(&s, "a", 1) && writes == 1 && $_e(&s, NULL, 2) && writes == 2);
        assert(!$_e(&s, "too long for the buffer", 3) && writes == 2);
        refusals = 3;
        assert($_e(&s, "b", 4) && $_e(&s, "c", 5) && !$_e(&s, "d", 6) && writes == 2);
        assert($_e(&s, "e", 7) && writes == 4 && $_stream_discarded(&s) == 2);
        """),
    "reentry": (schema(PACKETS % "", event("u8 n;")),
                "static void $_again(void) { assert(locks == 1 && !$_e(&$_s, 9)); }", """
        assert(!$_e(&s, 8) && !$_stream_flush(&s));
        config.size = 4;
        assert(!$_stream_open(&s, &config) && !$_e(&s, 8));
        config.size = 7;
        assert($_stream_open(&s, &config));
        on_write = $_again;
        assert($_e(&s, 1) && $_e(&s, 2));
        on_write = NULL;
        """),
    "misfit": (schema(PACKETS % "", event(
        "integer { size = 2; } n; enum : integer { size = 3; } { a, b } tag; u8 items[n];"
        "variant <tag> { u8 a; struct { } b; } v; integer { size = 4; signed = 1; } cut;")), "", """
        const uint8_t items[] = { 1, 2, 3, 4 };
        const union $_e_v v = { 5 };
        assert($_stream_open(&s, &config));
        assert(!$_e(&s, 4, 0, items, &v, 0) && !$_e(&s, 1, 8, items, &v, 0));
        assert(!$_e(&s, 1, 2, items, &v, 0));
        assert($_e(&s, 3, MISFIT_E_TAG_A, items, &v, 0x1f) && $_e(&s, 0, 1, NULL, NULL, -8));
        """),
    "compact": (schema(COMPACT, event(""), event("", "far", 300), event("time64 t;", "move", 2)),
                "", """
        assert($_stream_open(&s, &config));
        now = 255, $_e(&s);
        now = 511, $_e(&s);
        now = 512, $_far(&s);
        now = 513, $_move(&s, 3);
        now = 514, $_e(&s);
        """),
    "padded": (schema(PACKETS.replace("u16", "u8", 1) % "", event("u8 n;")), "", """
        config.pads_packets = true;
        assert($_stream_open(&s, &config));
        for (uint8_t n = 0; n < 14; n++)
            assert($_e(&s, n));
        """),
    "placed": (schema(
        PACKETS.replace("u16 packet", "string host; u8 width; u16 packet") % "",
        event("u8 row[stream.packet.context.width]; u8 again[stream.event.header.id];"
              "u16 a : 3; u16 : 2; u16 b : 9;")), "", """
        const uint8_t row[] = { 1, 2, 3 };
        config.size = 24;
        assert($_stream_open(&s, &config, "a", 1) && $_e(&s, row, row, 5, 300));
        assert(!$_stream_set_packet(&s, "a name that fills the buffer", 2));
        assert(!$_e(&s, row, row, 0, 0));
        assert($_stream_set_packet(&s, "abc", 3) && $_e(&s, row, row + 2, 0, 511));
        """),
    "hostile": (schema(
        BARE,
        'enum names : u8 { "*/ x", "a b", "a-b", "A_B", "", "\\n#error", "??/", "9" };\n'
        "// ends */ it /* ??/ \u202e\x1b and \\\n\n// */ #error \\ \n",
        event("u8 _class; u8 stream_; u8 at; u8 i1; u8 NULL; u8 uint8_t; u8 __LINE__; u8 a; u8 a_;"
              "u8 _a_2; u8 hostile_stream_commit_; struct { u8 new; u8 linux; u8 EOF; } this;"
              "enum names full; // */ oops\n", '"*/ \\n#error ??/"'),
        *(event("", f'"{name}"', number) for number, name in enumerate(
            ["stream_open", "a:b", "a_b", "a_b", "a_b_2", "config", "", "é", "stream_commit_"], 2))
    ), "", """
        const struct $_error_this it = { 12, 13, 14 };
        assert($_stream_open(&s, &config));
        $_error(&s, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, &it, HOSTILE_NAMES_A_B_3);
        $_stream_open_2(&s), $_a_b(&s), $_a_b_2(&s), $_a_b_3(&s), $_a_b_2_2(&s), $_config_2(&s);
        $_event8(&s), $_event9(&s), $_stream_commit(&s);
        """),
}


@unittest.skipUnless(HOSTS, "gcc and clang are absent")
class Programs(Case):
    """All of PROGRAMS are compiled as one, which writes a trace for each."""

    @classmethod
    def setUpClass(cls):
        case = cls()
        cls.addClassCleanup(case.doCleanups)
        cls.root = root = case.folder()
        functions, calls = "", ""
        for name, (metadata, helpers, statements) in PROGRAMS.items():
            (root / name).mkdir()
            (root / name / "metadata").write_bytes(
                metadata.encode() if isinstance(metadata, str) else
                (metadata / "metadata").read_bytes())
            case.tsdl("generate", root / name, "--prefix", name, "-o", root / f"{name}.h")
            statements = textwrap.dedent(statements).replace("&s", "&$_s")
            functions += f"""static struct $_stream $_s;
                {helpers}
                static void run_$(void) {{
                struct $_config config = {{ buffer, sizeof buffer, read_clock, take, lock, unlock,
                                            buffer, false }};
                output = fopen("{root}/$/stream", "wb"); writes = 0;
                {statements}
                assert($_stream_flush(&$_s) && !locks && !fclose(output));
                }}\n""".replace("$", name)
            calls += f"run_{name}();"
        headers = "".join(f'#include "{name}.h"\n' for name in PROGRAMS)
        (root / "headers.c").write_text("#include <stdint.h>\n" + headers * 2)
        (root / "main.c").write_text(
            f"{headers}{PLATFORM}{functions}int main(void) {{ {calls} }}\n")
        HOSTS[0].execute(case, root / "main.c")

    def read(self, name, *keys):
        events = self.events(self.root / name)
        return [[each[key] for key in keys] if keys else each["payload"] for each in events]

    def stream(self, name):
        return (self.root / name / "stream").read_bytes()

    def losses(self, name):
        messages = self.tsdl("count", self.root / name).err
        return list(map(int, re.findall(r"discarded (\d+)", messages)))

    def test_headers_draw_no_warning(self):
        for compiler in CHECKERS:
            compiler.compile(self, self.root / "headers.c")
            compiler.compile(self, self.root / "hostile.h")

    def test_lttng(self):
        first, second, third = self.read("lttng", "ts", "packet", "common", "payload")
        self.assertEqual(first[1:], [
            {"cpu_id": 3}, {"vpid": 1, "vtid": 2, "procname": "a name that is to"},
            {"request": 9, "status": {"value": 404, "labels": ["CLIENT_ERROR", "NOT_FOUND"]},
             "bytes": 2**64 - 1}])
        self.assertEqual(second[0] - first[0], 2**32)
        self.assertEqual(second[3], {"port": 80, "peer": [10, 0, 0, 1], "_data_length": 2,
                                     "data": [10, 0]})
        self.assertEqual((third[1], third[3]["message"]), ({"cpu_id": 4}, "abc"))
        self.assertEqual(self.tsdl("count", "--strict", self.root / "lttng").out, "3\n")
        if shutil.which("babeltrace2"):
            peer = run("babeltrace2", self.root / "lttng", check=True).stdout
            self.assertEqual(peer, self.tsdl("print", self.root / "lttng").stdout)

    def test_a_stream_without_packets_gets_whole_events(self):
        self.assertEqual([(each["s"], each["n"]) for each in self.read("whole")],
                         [("a", 1), ("", 2), ("b", 4), ("c", 5), ("e", 7)])

    def test_an_event_from_within_a_hook_is_dropped_and_counted(self):
        self.assertEqual(self.read("reentry"), [{"n": 1}, {"n": 2}])
        self.assertEqual(self.losses("reentry"), [1])

    def test_a_length_or_tag_that_readers_would_misread_drops_the_event(self):
        self.assertEqual([(each["items"], each["v"], each["cut"]) for each in self.read("misfit")],
                         [([1, 2, 3], {"a": 5}, -1), ([], {"b": {}}, -8)])
        self.assertEqual(self.losses("misfit"), [3])

    def test_the_header_is_extended_only_where_it_must_be(self):
        def extended(number, time):
            return struct.pack("<BHQ", 255, number, time)

        self.assertEqual(self.stream("compact"), b"".join([
            b"\1\xff", extended(1, 511), extended(300, 512), struct.pack("<BBQ", 2, 1, 3),
            extended(1, 514)]))
        self.assertEqual(sum(self.read("compact", "ts"), []), [255, 511, 512, 513, 514])

    def test_padded_packets_are_as_large_as_their_size_field_allows(self):
        self.assertEqual(self.read("padded"), [{"n": n} for n in range(14)])
        self.assertEqual(self.stream("padded")[31:],
                         struct.pack("<BHBBB", 31 * 8, 48, 0, 1, 13).ljust(31, b"\0"))

    def test_special_fields_after_a_string_and_references_to_other_scopes(self):
        self.assertEqual(self.read("placed", "packet", "payload"), [
            [{"host": "a", "width": 1}, {"row": [1], "again": [1], "a": 5, "b": 300}],
            [{"host": "abc", "width": 3},
             {"row": [1, 2, 3], "again": [3], "a": 0, "b": 511}]])
        self.assertEqual(self.losses("placed"), [1])

    def test_names_and_comments_stay_text(self):
        *numbers, inner, label = self.read("hostile")[0].values()
        self.assertEqual([*numbers, *inner.values()], list(range(1, 15)))
        self.assertEqual(label["labels"], ["A_B"])
        self.assertEqual(self.stream("hostile")[-9:], bytes(range(2, 11)))
        self.assertIn(" * full: * / oops\n", (self.root / "hostile.h").read_text())


class Command(Case):
    def generate(self, metadata, *options, **keywords):
        return self.tsdl("generate", *options, "-", stdin=metadata.encode(), **keywords)

    def test_the_same_input_gives_the_same_bytes(self):
        path, output = TESTDATA / "barectf/metadata", self.folder() / "other.h"
        self.tsdl("generate", path.parent, "-o", output, "--prefix", "trace_")
        self.assertEqual(self.generate(path.read_text()).out, output.read_text())
        digest = self.tsdl("metadata", "-f", "hash", path).out.strip()
        self.assertIn(f"#define TRACE_FORMAT_HASH UINT64_C({digest})\n", output.read_text())

    def test_a_function_has_its_comment_and_declared_types_give_names(self):
        header = self.generate(schema(
            BARE, "struct point { u8 x; /* across */\n u8 mac[6]; };\n",
            "typealias enum : u8 { off, on = 2 ... 5 } := mode_t;\n",
            "enum unused : u8 { one = 1 };\n/* Moved. */\n",
            event("struct point to; mode_t mode; u16 grid[2][3];"))).out
        for part in ["/* e: Moved. */\nstatic inline bool trace_e(",
                     "struct trace_point {\n\t/* across */\n\tuint8_t x;\n\tuint8_t mac[6];\n};",
                     "const struct trace_point *to", "const uint16_t grid[6]",
                     "#define TRACE_MODE_ON 2 /* up to 5 */\n", "#define TRACE_ID_E 1\n",
                     "#define TRACE_UNUSED_ONE 1\n"]:
            self.assertIn(part, header)

    def test_events_of_one_name_in_several_streams(self):
        header = self.generate(
            TYPES + TRACE.replace("};", "packet.header := struct { u8 stream_id; }; };") + "".join(
                BARE.replace("{", f"{{ id = {number};", 1) +
                event("", name).replace("id", f"stream_id = {number}; id")
                for number, name in [(1, "both"), (2, "both"), (3, "own")])).out
        for part in ["trace_stream1_both(struct trace_stream1 *", "trace_stream2_open(",
                     "trace_own(struct trace_stream3 *", "TRACE_STREAM2_ID 2"]:
            self.assertIn(part, header)

    def test_what_cannot_be_written_is_located_and_nothing_is_written(self):
        little, big = (f"integer {{ size = 4; byte_order = {order}; }}" for order in ("le", "be"))
        cases = [
            (BARE + event("integer { size = 65; } here;"), "more than 64 bits"),
            (BARE + event(f"{little} a; {big} here;"), "other byte order"),
            (BARE + event("u16 here[2000000000];"), "more than 1073741824 elements"),
            (BARE + event("integer { size = 8; align = 2147483648; } here;"), "128 MiB"),
            (BARE + event("u8 here" + "[2]" * 70 + ";"), "nest more than 60"),
            (BARE + event("", "here", 256), "the id 256: the event header has no room"),
            (event("u8 a;", number=0) + event("u8 a;", "here"), "no field named 'id'"),
            (event("", "here"), "occupies no bits"),
            (event(f"{little} a;", "here"), "may end inside a byte"),
            (PACKETS % "" + event("u8 here[stream.packet.context.packet_size];"), "depends on"),
        ]
        output = self.folder() / "tracer.h"
        output.write_text("old")
        for part, message in cases:
            with self.subTest(message):
                metadata = schema(part)
                line = metadata[:metadata.index("here")].count("\n") + 1
                done = self.generate(metadata, "-o", output, status=1)
                self.assertRegex(done.err, rf":{line}:\d+: error: a generated tracer .*{message}")
                self.assertEqual([path.read_text() for path in output.parent.iterdir()], ["old"])

    def test_what_only_ctf2_has_and_cannot_be_written(self):
        done = self.generate(text(of("data-stream-class"), of(
            "event-record-class", payload_field_class=structure(
                a=of("variable-length-signed-integer"),
                b=of("null-terminated-string", encoding="utf-16le")))), status=1)
        self.assertRegex(done.err, "(?s)of variable length.*UTF-16")
        self.assertEqual(done.out, "")

    def test_types_that_double_meet_the_limit(self):
        aliases = "typealias u8 := t0;" + "".join(
            f"typealias struct {{ t{n} a; t{n} b; }} := t{n + 1};" for n in range(50))
        metadata = schema(BARE, aliases, event("t50 a;"))
        self.assertIn("limit of 64 MiB", self.generate(metadata, status=1).err)
        self.tsdl("metadata", "-f", "hash", "-", stdin=metadata.encode())

    def test_bad_requests(self):
        metadata = schema(BARE, event(""))
        for prefix in "", "9a", "_a", "a__b", "a-b", "a\n", "é", "a" * 65:
            self.assertIn("is no prefix",
                          self.generate(metadata, "--prefix", prefix, status=2).err)
        self.assertIn("unknown-type", self.generate(schema(event("u9 a;")), status=1).err)
        self.tsdl("generate", status=2)
        trace = self.trace(metadata)
        self.tsdl("generate", trace, "-o", trace / "metadata", status=2)
        self.assertEqual((trace / "metadata").read_text(), metadata)

    @unittest.skipUnless(shutil.which("cc") and shutil.which("make"), "cc or make is absent")
    def test_the_firmware_example(self):
        folder = shutil.copytree(ROOT / "examples/firmware", self.folder() / "firmware")
        folder.chmod(0o700)
        done = run("make", "-sB", "-C", folder, "run", f"TSDL={TSDL}", "CC=cc",
                   env={"MAKEFLAGS": "", "CFLAGS": "-Wall -Wextra -Wconversion -pedantic"})
        self.assertEqual((done.returncode, done.stderr), (0, b""))
        lines = done.stdout.decode().splitlines()
        digest = int(self.tsdl("metadata", "-f", "hash", folder / "events.tsdl").out, 16)
        self.assertEqual(len(lines), 22)
        self.assertIn(f"format = 0x{digest:X}", lines[0])
        self.assertRegex(lines[-2], r"^\[0\.100000000\].* speed = -1200, current = 2\.5 }")
        self.assertRegex(lines[-1], r'^\[5\.100000000\].*"IDLE"')


if __name__ == "__main__":
    unittest.main()
