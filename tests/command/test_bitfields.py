"""C bitfields, against the bytes that the C compiler lays out."""
import random
import shutil
import sys
import unittest

from harness import run
from tsdl_text import TextCase, event

COMPILER = shutil.which("gcc") or shutil.which("clang")
UNITS = {f"{sign}int{bits}_t": bits for sign in ("u", "") for bits in (8, 16, 32, 64)}
ALIASES = "".join(
    f"typealias integer {{ size = {bits}; align = {bits}; signed = {int(name[0] != 'u')}; }} "
    f":= {name};" for name, bits in UNITS.items())


def random_structure(chance):
    """The members' text, which is the same in C and TSDL, and a value for each named one."""
    text, values = "", {}
    for index in range(chance.randint(1, 9)):
        unit, bits = chance.choice(list(UNITS.items()))
        kind = chance.choice(["named"] * 5 + ["plain", "unnamed", "zero"]) if index else "named"
        width = {"plain": bits, "zero": 0}.get(kind, chance.randint(1, bits))
        name = f"m{index}" if kind in ("named", "plain") else ""
        text += f"{unit} {name};" if kind == "plain" else f"{unit} {name}:{width};"
        if name:
            values[name] = chance.getrandbits(width) - (unit[0] != "u") * (1 << width - 1)
    return text, values


class Bitfields(TextCase):
    def compare_with_compiler(self, order, attribute):
        chance = random.Random(1)
        structures = [random_structure(chance) for _ in range(300)]
        # A last member shows where the bitfields end.
        program = "#include <stdint.h>\n#include <stdio.h>\nint main(void) {\n" + "".join(
            f"static struct {attribute} {{ {text} uint8_t end; }} s{index} = {{" +
            "".join(f".{name} = {value}{'ULL' if value >= 0 else 'LL'},"
                    for name, value in values.items()) +
            f".end = 77 }}; fwrite((void *)&s{index}, sizeof s{index}, 1, stdout);"
            f"for (int i = sizeof s{index}; i % 8; i++) putchar(0);\n"
            for index, (text, values) in enumerate(structures)) + "return 0; }"
        binary = self.folder() / "layout"
        built = run(COMPILER, "-w", "-x", "c", "-", "-o", binary, stdin=program.encode())
        self.assertEqual(built.returncode, 0, built.stderr)
        fields = "".join(f"struct {{ {text} uint8_t end; }} align(64) s{index};"
                         for index, (text, _) in enumerate(structures))
        text = event(fields + "struct { } align(64) tail;", ALIASES, order=order)
        expected = {f"s{index}": {**values, "end": 77} for index,
                    (_, values) in enumerate(structures)}
        self.assertEqual(self.payloads(text, run(binary).stdout), [{**expected, "tail": {}}])

    @unittest.skipUnless(COMPILER and sys.maxsize > 1 << 32, "needs a 64-bit C compiler")
    def test_native_layout(self):
        self.compare_with_compiler("le" if sys.byteorder == "little" else "be", "")

    @unittest.skipUnless(shutil.which("gcc") and sys.maxsize > 1 << 32, "needs a 64-bit gcc")
    def test_big_endian_layout(self):
        self.compare_with_compiler("be", '__attribute__((scalar_storage_order("big-endian")))')

    def test_units_have_their_size_whatever_their_alignment(self):
        self.assertEqual(self.payloads(event("u16 a:12; u16 b:5; u16 :3;"), [0x23, 0x01, 0x11]),
                         [{"a": 0x123, "b": 0x11}])

    def test_a_unit_starts_after_a_member_of_dynamic_size(self):
        self.assertEqual(self.payloads(event("string s; uint16_t a:9, b:7;", ALIASES),
                                       b"xy\0\xff\x01\x05"), [{"s": "xy", "a": 257, "b": 2}])
        self.assertEqual(self.payloads(event("string s; u8 :4; u8 a:4;"), b"\0\x5f"),
                         [{"s": "", "a": 5}])

    def test_bitfields_serve_as_tags_and_lengths(self):
        text = event("enum : u8 { a, b } t:1; u8 n:7; variant <t> { u8 a; u8 b[n]; } v;")
        self.assertEqual(self.payloads(text, [0b101, 8, 9]),
                         [{"t": {"value": 1, "labels": ["b"]}, "n": 2, "v": {"b": [8, 9]}}])

    def test_mistakes(self):
        for fields in ("u8 a:9;", "u8 a:0;", "string a:1;", "u8 a[2]:1;", "u8 a:-1;",
                       "typedef u8 t:1; u8 a;", "string s; uint32_t :1;"):
            self.assertEqual(self.only(event(fields, ALIASES))["check"], "invalid-bitfield", fields)


if __name__ == "__main__":
    unittest.main()
