"""Address maps, firmware and damaged binaries, on traces that are written here."""
import json
import os
import random
import shutil
import struct
import sys
import unittest

from binaries import EMPTY, HAS_LIBDW, SymbolCase, addr2line, addresses, build_id, execute, needs
from harness import BUILD_DIR, ROOT, TESTDATA, VARIANT, Case

SOURCE = """struct pair { int left; long right; } pair; int counter;
void unused(void) { counter = 1; }
void first(void) { counter += 2; }
void second(void)
{
    first();
}
void _start(void) { second(); }
"""
PREAMBLE = """/* CTF 1.8 */
trace { major = 1; minor = 8; byte_order = le; };
typealias integer { size = 8; } := u8;
typealias integer { size = 32; signed = true; } := s32;
typealias integer { size = 64; base = 16; } := u64;
"""
MAPPED = PREAMBLE + """
stream { event.header := struct { u8 id; }; event.context := struct { s32 vpid; u64 ip; }; };
event { id = 0; name = here; };
event { id = 1; name = "lttng_ust_lib:load"; fields := struct { u64 baddr, memsz; string path; }; };
event { id = 2; name = "lttng_ust_lib:unload"; fields := struct { u64 baddr; }; };
event { id = 3; name = "lttng_ust_statedump:start"; };
event { id = 4; name = "lttng_ust_statedump:soinfo";
        fields := struct { u64 baddr, memsz; string sopath; }; };
event { id = 5; name = "lttng_ust_dl:build_id";
        fields := struct { u64 baddr; u8 build_id[20]; }; };
"""
FIRMWARE = PREAMBLE + """
stream { event.header := struct { u8 id; }; };
event { id = 0; name = func_entry; fields := struct { u64 callee, caller; }; };
event { id = 1; name = func_exit; fields := struct { u64 callee, caller; }; };
event { id = 2; name = sample; fields := struct { u8 n; u64 callstack[n]; }; };
event { id = 3; name = fault; fields := struct { struct { s32 pc; } regs; u8 regs_pc_symbol; }; };
"""
USER = r"""#include <stdio.h>
#include <tsdl/tsdl.h>
int main(int argc, char **argv)
{
    tsdl_reader *reader = tsdl_reader_open(argv[argc - 1], NULL, NULL);
    if (!tsdl_reader_resolve_symbols(reader, NULL, NULL) ||
        tsdl_reader_resolve_symbols(reader, NULL, NULL))
        return 1;
    for (const tsdl_event *event; (event = tsdl_reader_next(reader, NULL));) {
        const tsdl_symbol *symbol = tsdl_event_symbol(event, "common.debug_info");
        printf("[%s] [%s]\n", symbol->func, symbol->src);
        if (tsdl_event_symbol(event, "payload.debug_info") || tsdl_event_symbol_name(event, 1) ||
            tsdl_event_symbol(event, tsdl_event_symbol_name(event, 0)) != symbol)
            return 1;
    }
    tsdl_reader_free(reader);
}
"""
BASE = 0x7000_0000


def event(number, ip=0, payload=b"", vpid=1):
    return struct.pack("<BiQ", number, vpid, ip) + payload


def load(path, base=BASE, number=1, vpid=1):
    return event(number, 0, struct.pack("<QQ", base, 0x10000) + bytes(path) + b"\0", vpid)


def call(callee, caller=0, number=0):
    return struct.pack("<BQQ", number, callee, caller)


@needs("cc", "nm", "addr2line")
class Symbols(SymbolCase):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        (cls.root / "a.c").write_text(SOURCE)
        (cls.root / "b.c").write_text(SOURCE.replace("first", "other"))
        cls.a = cls.link("a.so", "a.c", "-shared", "-fPIC")
        cls.b = cls.link("b.so", "b.c", "-shared", "-fPIC")
        cls.firmware = cls.link("firmware", "a.c", "-static", "-Wl,-Ttext=0x80001000")
        cls.at = addresses(cls.firmware)
        cls.ip = BASE + addresses(cls.a)["first"]

    @classmethod
    def link(cls, name, *options):
        execute("cc", "-g", "-nostdlib", "-Wl,--build-id", *options, "-o", name, cwd=cls.root)
        return cls.root / name

    def functions(self, *events):
        trace = self.trace(MAPPED, stream=b"".join(events))
        return [event["common"]["debug_info"]["func"]
                for event in self.events("--debug-info", "--event", "here", trace)]

    def payloads(self, program, content, *options):
        return [event["payload"] for event in
                self.events("--elf", program, *options, self.trace(FIRMWARE, stream=content))]

    def test_the_map_follows_the_process(self):
        here, unload = event(0, self.ip), event(2, 0, struct.pack("<Q", BASE))
        self.assertEqual(self.functions(
            unload, here, load(self.a), here, event(0, self.ip, vpid=2), unload, here,
            load(self.b), here, load(self.a), here, event(3), here, load(self.b, number=4), here),
            ["", "first+0", "", "", "other+0", "first+0", "", "other+0"])

    def test_a_library_replaces_those_that_it_overlaps(self):
        self.assertEqual(self.functions(load(self.a), load(self.b, BASE + 0x8000),
                                        event(0, self.ip), event(0, self.ip + 0x8000)),
                         ["", "other+0"])

    def test_the_sizes_of_old_tracers_may_overlap(self):
        low, high = load(self.a, number=4), load(self.b, BASE + 0x8000, number=4)
        for loads in (low, high), (high, low):
            self.assertEqual(self.functions(*loads, event(0, self.ip), event(0, self.ip + 0x8000)),
                             ["first+0", "other+0"])

    def test_one_path_may_stand_for_two_builds(self):
        def identity(program, vpid):
            return event(5, 0, struct.pack("<Q", BASE) + bytes.fromhex(build_id(program)), vpid)

        self.assertEqual(self.functions(
            load(self.a), identity(self.a, 1), load(self.a, vpid=2), identity(self.b, 2),
            event(0, self.ip), event(0, self.ip, vpid=2)), ["first+0", ""])

    def test_firmware_equals_addr2line(self):
        wanted = range(self.at["unused"], self.at["_start"] + 4)
        found = [each["callee_symbol"] for each in
                 self.payloads(self.firmware, b"".join(map(call, wanted)))]
        self.assertEqual([(each["func"].split("+")[0], each["src"]) for each in found],
                         addr2line(self.firmware, wanted))
        self.assertEqual([each["bin"] for each in found], [f"firmware@{at:#x}" for at in wanted])

    def test_a_name_stays_text(self):
        program = self.folder() / 'a"\\\x1b.elf'
        shutil.copy(self.firmware, program)
        found, = self.payloads(program, call(self.at["first"]))
        self.assertEqual(found["callee_symbol"]["bin"], f"{program.name}@{self.at['first']:#x}")
        self.assertIn(r'bin = "a\"\\\e.elf@', self.tsdl(
            "print", "--elf", program, self.trace(FIRMWARE, stream=call(self.at["first"]))).out)

    def test_discarded_functions_name_nothing(self):
        program = self.link("low", "a.c", "-static", "-ffunction-sections", "-Wl,-Ttext=4",
                            "-Wl,--gc-sections,--build-id=none")
        found, = self.payloads(program, call(addresses(program)["first"]))
        self.assertEqual(found["callee_symbol"]["func"], "first")
        self.assertIn(found["callee_symbol"]["src"], ("", "a.c:3"))

    def test_call_stacks_and_nested_fields(self):
        stack, fault, outside = self.payloads(self.firmware, struct.pack(
            "<BB3QBIB", 2, 3, self.at["first"], 5, self.at["second"] + 1, 3, self.at["second"], 9)
            + call(5), "--symbols=regs.pc")
        self.assertEqual(stack["callstack_symbol"]["func"], "first;;second+0x1")
        self.assertEqual(stack["callstack_symbol"]["src"], "a.c:3;;a.c:5")
        self.assertEqual((fault["regs_pc_symbol"], fault["regs_pc_symbol_"]["func"]), (9, "second"))
        self.assertEqual(outside["callee_symbol"], EMPTY)

    def test_split_dwarf_opens_no_other_file(self):
        program = self.link("split", "a.c", "-static", "-gsplit-dwarf")
        for path in list(self.root.glob("*.dwo")):
            path.unlink()
            os.mkfifo(path)
        found, = self.payloads(program, call(addresses(program)["first"]))
        self.assertEqual((found["callee_symbol"]["func"], found["callee_symbol"]["src"]),
                         ("first", "a.c:3"))

    @needs("dwz")
    def test_dwarf_that_dwz_has_shared(self):
        folder = self.folder()
        for name in "one", "two":
            shutil.copy(self.firmware, folder / name)
        execute("dwz", "-m", "shared", "one", "two", cwd=folder)
        trace = self.trace(FIRMWARE, stream=call(self.at["first"]))
        self.assertIn('func = "first", src = "a.c:3"',
                      self.tsdl("print", "--elf", folder / "one", trace).out)
        (folder / "shared").unlink()
        os.mkfifo(folder / "shared")
        done = self.tsdl("print", "--elf", folder / "one", trace, timeout=60)
        self.assertIn('func = "first", src = ""', done.out)
        self.assert_warnings(done, "one", "dwz")

    def test_damaged_binaries_are_survived(self):
        rng, path = random.Random(1), self.folder() / "damaged"
        trace = self.trace(FIRMWARE, stream=b"".join(map(call, self.at.values())))
        for _ in range(int(os.environ.get("TSDL_ROUNDS", "1")) * 30):
            content = bytearray(self.firmware.read_bytes())
            for _ in range(8):
                content[rng.choice([rng.randrange(256), -rng.randrange(2500)])] = rng.randrange(256)
            path.write_bytes(content)
            done = self.tsdl("print", "--elf", path, trace)
            self.assertEqual(done.out.count("\n"), len(self.at))
            self.assertLessEqual(done.err.count("warning"), 1)

    @unittest.skipIf(VARIANT, "it loads the shared library")
    def test_c_and_python(self):
        trace = self.trace(MAPPED, stream=load(self.a) + event(0, self.ip))
        libraries = BUILD_DIR / ".libs"
        (self.root / "user.c").write_text(USER)
        execute("cc", f"-I{ROOT}/include", "user.c", "-o", "user", f"-L{libraries}", "-ltsdl",
                f"-Wl,-rpath,{libraries}", cwd=self.root)
        self.assertEqual(execute(self.root / "user", trace), "[] []\n[first+0] [a.c:3]\n")
        script = ("import sys, tsdl; print(tsdl.stats(sys.argv[1], by='debug_info.src', "
                  "events='here', debug_info=True)[0]['debug_info.src'])")
        environment = {"TSDL_LIBRARY": str(libraries / "libtsdl.so.1"),
                       "PYTHONPATH": str(ROOT / "tools/python/src")}
        self.assertEqual(execute(sys.executable, "-Bc", script, trace, env=environment), "a.c:3\n")
        script = ("import json, sys, tsdl; *_, e = list(tsdl.events(sys.argv[1], symbols='ip')); "
                  "print(json.dumps([e.common, e['debug_info.func'], e['ip_symbol'], [*e.keys()], "
                  "'debug_info.line' in e]))")
        common = self.events("--symbols=ip", trace)[-1]["common"]
        self.assertEqual(json.loads(execute(sys.executable, "-Bc", script, trace, env=environment)),
                         [common, "first+0", common["ip_symbol"], [*common], False])
        if python := os.environ.get("TSDL_CONSUMER_PYTHON"):
            script = ("import sys, tsdl, pyarrow; print(pyarrow.table(tsdl.read(sys.argv[1], "
                      "'here', symbols='ip'))['common.ip_symbol'][0]['func'])")
            self.assertEqual(execute(python, "-Bc", script, trace, env=environment), "first\n")

    def test_what_cannot_work_is_said(self):
        trace = self.trace(FIRMWARE, stream=call(5))
        for options, message in (
                (["--debug-info"], "contexts ip and vpid"), (["--symbols"], "--elf"),
                (["--symbols=cp"], "matches 'cp'"), (["--elf", self.root / "no"], "No such file"),
                (["--elf", self.a], "position-independent")):
            self.assertIn(message, self.tsdl("print", *options, trace).err)
        self.assertIn("--debug-info adds",
                      self.tsdl("count", "--where", 'debug_info.func == "f"', trace, status=2).err)


@unittest.skipIf(HAS_LIBDW, "this build has libdw")
class WithoutLibdw(Case):
    def test_it_refuses(self):
        self.assertEqual(self.tsdl("print", "--symbols", TESTDATA / "lttng", status=1).out, "")


if __name__ == "__main__":
    unittest.main()
