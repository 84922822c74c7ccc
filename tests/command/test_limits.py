"""Each limit of docs/limits.md from both sides, under caps on memory and processor time."""
import bz2
import gzip
import json
import lzma
import os
import resource
import struct
import subprocess
import unittest
import zlib

from harness import TSDL, VARIANT, Case

MIB, GIB = 1 << 20, 1 << 30
HEAD = """/* CTF 1.8 */
trace { major = 1; minor = 8; byte_order = le; };
typealias integer { size = 8; } := u8;
typealias integer { size = 64; } := u64;
"""
JSON_BYTE = {"type": "fixed-length-unsigned-integer", "length": 8, "byte-order": "little-endian"}

# Sanitizers and emulators reserve memory of their own, and take far longer.
is_plain = VARIANT in ("", "minimal") or VARIANT.startswith("i386")
needs_gigabytes = unittest.skipUnless(os.environ.get("TSDL_GIGABYTES"),
                                      "moves gigabytes; set TSDL_GIGABYTES=1")


def event(fields, before=""):
    return f"{HEAD}{before}\nevent {{ name = e; fields := struct {{ {fields} }}; }};\n"


def ctf2_event(member):
    """`member` is JSON text."""
    return ('\x1e{"type": "preamble", "version": 2}\n\x1e{"type": "data-stream-class"}\n'
            '\x1e{"type": "event-record-class", "payload-field-class": {"type": "structure", '
            f'"member-classes": [{{"name": "a", "field-class": {member}}}]}}}}\n')


def doubling(levels, innermost):
    """Aliases t0 to tLEVELS, each of which holds the previous one twice."""
    return f"typealias struct {{ {innermost} }} := t0;\n" + "".join(
        f"typealias struct {{ t{n} a; t{n} b; }} := t{n + 1};\n" for n in range(levels))


class Capped(Case):
    def capped(self, *arguments, memory=128 * MIB, seconds=5, **options):
        def cap():
            resource.setrlimit(resource.RLIMIT_CPU, (seconds * (1 if is_plain else 20),) * 2)
            if is_plain:
                resource.setrlimit(resource.RLIMIT_DATA, (memory, memory))

        jobs = ["--jobs", 2] if arguments[0] in ("count", "print") else []
        return self.tsdl(*arguments, *jobs, preexec_fn=cap, timeout=600, **options)

    def reads(self, trace, count=1, **options):
        self.assertEqual(self.capped("count", trace, **options).out, f"{count}\n")

    def refuses(self, trace, words, commands=("count", "print"), **options):
        for command in commands:
            done = self.capped(command, trace, status=1, **options)
            self.assertRegex(done.err + done.out[:9999], f"error: .*({words})")


class Metadata(Capped):
    def padded(self, size):
        trace = self.trace(event("u8 a;"), stream=b"\1")
        os.truncate(trace / "metadata", size)
        return trace

    @needs_gigabytes
    def test_largest_metadata(self):
        self.reads(self.padded(256 * MIB), memory=3 * GIB // 2, seconds=20)

    def test_larger_metadata_is_not_even_read(self):
        self.refuses(self.padded(256 * MIB + 1), "256 MiB", ["lint", "count"])

    @needs_gigabytes
    def test_endless_metadata(self):
        done = self.capped("lint", "/dev/zero", status=1, memory=3 * GIB // 2, seconds=20)
        self.assertIn("256 MiB", done.out + done.err)

    def test_nesting(self):
        """The payload is the first level, and the integer the last."""
        array = '{"type": "static-length-array", "length": 1, "element-field-class": '
        shapes = {
            "structures": lambda n: event("struct { " * n + "u8 a;" + " } a;" * n),
            "arrays": lambda n: event("u8 a" + "[1]" * n + ";"),
            "aliases": lambda n: event(f"t{n} a;", "typealias u8 := t0;" + "".join(
                f"typealias struct {{ t{i} a; }} := t{i + 1};\n" for i in range(n))),
            "CTF 2": lambda n: ctf2_event(array * n + json.dumps(JSON_BYTE) + "}" * n),
        }
        for name, shape in shapes.items():
            with self.subTest(name):
                trace = self.trace(shape(254), stream=b"\x2a")
                for form in "text", "jsonl", "csv", "chrome":
                    self.assertIn("42", self.capped("print", "-f", form, trace).out)
                self.capped("inspect", trace)
                for form in "tsdl", "ctf2", "layout":
                    self.capped("metadata", "-f", form, trace)
                for levels in 255, 50000:
                    self.refuses(self.trace(shape(levels), stream=b"\x2a"), "256|nest",
                                 ["lint", "count"], memory=256 * MIB)

    def test_deep_syntax_leaves_the_stack_alone(self):
        deep = 200000
        for text in (event("u8 " + "(" * deep + "a" + ")" * deep + ";"),
                     event("u8 a[" + "(" * deep + "1" + ")" * deep + "];"),
                     event("u8 a[" + "-" * deep + "1];"), event("u8 a[" + "b." * deep + "b];"),
                     event("u8 " + "*" * deep + "a;"), HEAD + "{" * deep,
                     ctf2_event("[" * deep), "[" * deep):
            with self.subTest(text[-60:]):
                self.refuses(self.trace(text), "", ["lint"], memory=256 * MIB)

    def test_doubling_aliases_that_an_event_uses(self):
        trace = self.trace(event("t16 a;", doubling(16, "u8 a;")), stream=b"\7" * 2**17)
        self.reads(trace, 2)
        self.assertEqual(self.capped("print", trace).out.count("a = 7"), 2**17)
        trace = self.trace(event("t16 a;", doubling(16, "string a;")), stream=b"x\0" * 2**16)
        self.assertEqual(self.capped("print", "-f", "jsonl", trace).out.count('"x"'), 2**16)

    def test_doubling_aliases_beyond_any_file(self):
        for innermost in "u8 a;", "string a;", "", "u8 n; u8 a[n];":
            with self.subTest(innermost):
                trace = self.trace(event("u8 first; t60 a;", doubling(60, innermost)),
                                   stream=b"\1\1\0" * 20)
                self.capped("lint", trace, status=None)
                self.refuses(trace, "", ["count", "print", "info"])
                for form in "csv", "chrome", "jsonl":
                    self.capped("print", "-f", form, trace, status=1, memory=512 * MIB)
                for form in "tsdl", "ctf2", "layout":
                    done = self.capped("metadata", "-f", form, trace, status=None)
                    self.assertIn(done.returncode, (0, 1))

    def test_doubling_aliases_with_a_reference_that_leaves_them(self):
        def trace(levels):
            return self.trace(event(f"u8 n; t{levels} a;", doubling(levels, "u8 a[n];")),
                              stream=b"\1" * (1 + 2**min(levels, 12)))

        self.reads(trace(12))
        self.refuses(trace(60), "", memory=512 * MIB)

    @needs_gigabytes
    def test_values_of_a_fragment(self):
        def trace(values):
            """The fragment, its type, version and attributes, and the list are five."""
            return self.trace('\x1e{"type": "preamble", "version": 2, "attributes": {"list": ['
                              + "[]," * (values - 6) + '[]]}}\n\x1e{"type": "data-stream-class"}')

        self.capped("lint", trace(2**24), memory=4 * GIB, seconds=30)
        self.refuses(trace(2**24 + 1), "16,?777,?216 values", ["lint"], memory=4 * GIB, seconds=30)

    def test_diagnostics(self):
        for mistakes, is_cut in (9999, False), (30000, True):
            trace = self.trace(event("".join(f"u8 a{n}[b{n}];\n" for n in range(mistakes))))
            done = self.capped("lint", trace, status=1, seconds=10)
            errors = (done.out + done.err).count(": error: ")
            self.assertIn(errors, (10000, 10001) if is_cut else (mistakes,))

    def test_ten_times_the_usual_size(self):
        """Anything quadratic in 100,000 items would break the cap."""
        count = 100000 if is_plain else 10000
        header = "stream { event.header := struct { u64 id; }; };"

        def each(pattern):
            return "".join(pattern.replace("#", str(n)) + "\n" for n in range(count))

        for name, text, content in [
            ("events", HEAD + header + each("event { name = e#; id = #; };"), bytes(8)),
            ("aliases", event("t9 a;", each("typealias integer { size = 8; } := t#;")), b"\1"),
            ("members", event(each("u8 m#;")), b"\1" * count),
            ("lengths", event(each("u8 n#; u8 m#[n#];")), b"\1" * 2 * count),
            ("labels", event(f"enum : u64 {{ {each('L#,')} }} a;"), b"\1" + bytes(7)),
            ("options", event(f"enum : u64 {{ {each('L#,')} }} a; variant <a> {{ "
                              f"{each('u8 L#;')} }} b;"), b"\1" + bytes(8)),
        ]:
            with self.subTest(name):
                trace = self.trace(text, stream=content)
                self.capped("lint", trace, memory=512 * MIB)
                self.assertEqual(self.capped("print", trace, memory=512 * MIB).out.count("\n"), 1)


class Data(Capped):
    def test_widest_integer(self):
        trace = self.trace(event("integer { size = 4096; } a;"), stream=b"\xff" * 512)
        self.assertEqual(self.events(trace)[0]["payload"], {"a": 2**4096 - 1})
        self.refuses(self.trace(event("integer { size = 4097; } a;")), "4,?096", ["lint", "count"])
        self.refuses(self.trace(ctf2_event(json.dumps({**JSON_BYTE, "length": 4097}))), "4,?096",
                     ["lint", "count"])

    def test_widest_variable_length_integer(self):
        text = ctf2_event('{"type": "variable-length-unsigned-integer"}')
        trace = self.trace(text, stream=b"\xff" * 584 + b"\x7f")
        self.assertEqual(self.events(trace)[0]["payload"], {"a": 2**4095 - 1})
        self.refuses(self.trace(text, stream=b"\xff" * 100000 + b"\1"), "4,?096")

    def empties(self, count, declarator="a[n]"):
        return self.trace(event(f"u64 n; struct {{ }} {declarator};"),
                          stream=struct.pack("<Q", count))

    def test_most_empty_elements(self):
        self.reads(self.empties(2**24))
        count = 2**24 if is_plain else 2**16
        done = self.capped("print", "-f", "jsonl", self.empties(count), memory=512 * MIB)
        self.assertEqual(done.out.count("{},"), count - 1 + 4)

    def test_too_many_empty_elements(self):
        for count, declarator in ((2**24 + 1, "a[n]"), (2**60, "a[n]"), (2**64 - 1, "a[n]"),
                                  (2**20, "a[n][n][n]"), (0, f"a[{2**60}]"), (0, f"a[{2**60}][n]")):
            with self.subTest(count=count, declarator=declarator):
                self.refuses(self.empties(count, declarator), "16,?777,?216|2\\^24",
                             ["count", "print", "inspect"], memory=GIB)

    def test_length_beyond_the_file(self):
        for element in "u8", "u64", "string", "integer { size = 8; encoding = UTF8; }":
            for length in 1000, 2**31 - 9, 2**32, 2**61, 2**64 - 1:
                with self.subTest(element=element, length=length):
                    trace = self.trace(event(f"u64 n; {element} a[n];"),
                                       stream=struct.pack("<QQ", 0, length) + b"a\0" * 9)
                    done = self.capped("count", trace, status=1)
                    self.assertEqual(done.out, "1\n")
                    self.assertIn("error:", done.err)

    def one_event_of(self, size):
        trace = self.trace(event("u64 n; u8 a[n];"), stream=struct.pack("<Q", size - 8))
        os.truncate(trace / "stream", size)
        return trace

    @needs_gigabytes
    def test_largest_event(self):
        self.reads(self.one_event_of(2 * GIB), memory=5 * GIB, seconds=60)

    @needs_gigabytes
    def test_larger_event_takes_no_memory(self):
        self.refuses(self.one_event_of(2 * GIB + 1), "2 GiB|2,?048 MiB", seconds=60)

    @unittest.skipUnless(VARIANT.startswith("i386"), "needs a 32-bit build")
    def test_event_beyond_the_address_space(self):
        self.refuses(self.one_event_of(2 * GIB), "memory", seconds=60)

    def one_context_of(self, size):
        context = "stream { packet.context := struct { u64 n; u8 a[n]; }; };"
        trace = self.trace(event("u8 a;", context), stream=struct.pack("<Q", size - 8))
        os.truncate(trace / "stream", size + 1)
        return trace

    @needs_gigabytes
    def test_largest_packet_context(self):
        self.reads(self.one_context_of(GIB), memory=5 * GIB, seconds=60)

    @needs_gigabytes
    def test_larger_packet_context_takes_no_memory(self):
        self.refuses(self.one_context_of(GIB + 1), "1 GiB", seconds=60)

    def packed(self, scheme, compress, size):
        """One packet that unpacks to `size` bytes. Its context takes 9, and each event a MiB."""
        whole, rest = divmod(size - 9, 16 * MIB)
        content = compress(bytes(16 * MIB)) * whole + compress(bytes(rest))
        return self.trace(
            event(f"u8 a[{MIB}];", "stream { packet.context := struct { u64 content_size; "
                                   "u8 compression_scheme; }; };"),
            stream=struct.pack("<QB", 8 * (9 + len(content)), scheme) + content)

    @needs_gigabytes
    def test_large_compressed_packet(self):
        trace = self.packed(2, gzip.compress, 9 + 2047 * MIB)
        self.reads(trace, 2047, memory=5 * GIB, seconds=60)

    @needs_gigabytes
    def test_decompression_bombs(self):
        for scheme, module in enumerate([bz2, gzip, lzma], 1):
            with self.subTest(module.__name__):
                self.refuses(self.packed(scheme, module.compress, 9 * GIB), "limit of 2048 MiB",
                             ["count"], seconds=60)

    @unittest.skipIf(VARIANT == "minimal", "needs liblzma")
    def test_memory_that_xz_asks_for(self):
        def trace(dictionary_code):
            def compress(content):
                """The block's header states the dictionary's size, and ends in its checksum."""
                packed = bytearray(lzma.compress(content, preset=0))
                packed[16] = dictionary_code
                packed[20:24] = struct.pack("<I", zlib.crc32(packed[12:20]))
                return bytes(packed)
            return self.packed(3, compress, 9 + MIB)

        mebibytes = {192: 31, 256: 32}
        self.reads(trace(mebibytes[192]), memory=GIB)
        self.refuses(trace(mebibytes[256]), "memory", memory=GIB)

    @unittest.skipUnless(VARIANT == "minimal", "needs a build without compression libraries")
    def test_missing_library_is_named(self):
        self.refuses(self.packed(2, gzip.compress, 9 + MIB), "built without zlib")

    def test_many_files_need_few_descriptors(self):
        count = 10000 if is_plain else 1000
        trace = self.trace(event("u8 a;", "stream { event.header := struct { u64 timestamp; }; };"),
                           **{f"s{n}": struct.pack("<QBQB", n, 1, count + n, 2)
                              for n in range(count)})
        done = subprocess.run(["sh", "-c", 'ulimit -n 256 && exec "$@"', "-", TSDL, "print", "-f",
                               "jsonl", trace], capture_output=True, timeout=600)
        self.assertEqual((done.returncode, done.stderr), (0, b""))
        self.assertEqual([json.loads(line)["ts"] for line in done.stdout.splitlines()],
                         list(range(2 * count)))


if __name__ == "__main__":
    unittest.main()
