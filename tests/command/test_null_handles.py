"""Each handle is NULL when it is absent or could not be made, so every function must take that."""
import re
import unittest

from harness import BUILD_DIR, ROOT, VARIANT, Case, run

HEADERS = "".join(path.read_text() for path in sorted((ROOT / "include/tsdl").glob("*.h")))
CODE = re.sub(r"(?ms)/\*.*?\*/|^#.*?$", " ", HEADERS)
HANDLES = set(re.findall(r"typedef struct (\w+) \1;", CODE)) - set(
    re.findall(r"struct (\w+) {", CODE))
FUNCTIONS = re.findall(r"TSDL_API [^(;]*?(\w+)\(([^;]*)\);", CODE)
# For a function with several handles, real ones stand beside the one that is NULL.
REAL = {"tsdl_reader": "reader", "tsdl_event": "event", "tsdl_metadata": "metadata",
        "tsdl_event_class": "event_class", "tsdl_path": "path"}

PROGRAM = """
#include <stdio.h>
#include <sys/wait.h>
#include <tsdl/tsdl.h>
#include <unistd.h>
static int discard(void *data, const void *bytes, size_t size) { return 0; }
#define TRY(name, call) if (!fork()) { alarm(20); call; _exit(0); } \\
    wait(&status); printf("%%s %%s\\n", status ? "crashes" : "returns", name); fflush(stdout);
int main(int argc, char **argv) {
    static uint64_t room[512];
    static tsdl_sink sink = { discard };
    tsdl_reader *reader = tsdl_reader_open(argv[1], NULL, NULL);
    const tsdl_event *event = tsdl_reader_next(reader, NULL);
    const tsdl_event_class *event_class = tsdl_event_get_class(event);
    const tsdl_metadata *metadata = tsdl_trace_metadata(tsdl_reader_trace(reader, 0));
    tsdl_path *path = tsdl_path_new(event_class, "payload", NULL);
    int status;
%s
}
"""


def handle_of(parameter):
    found = re.fullmatch(r"(?:const )?(\w+) \*\w+", parameter)
    return found[1] if found and found[1] in HANDLES else None


def argument(parameter, is_null):
    if handle_of(parameter):
        return "NULL" if is_null else f"(void *){REAL.get(handle_of(parameter), 'NULL')}"
    if "(*" in parameter or "_options *" in parameter:
        return "NULL"
    if "tsdl_sink *" in parameter:
        return "&sink"
    if re.fullmatch(r"const char \*\w+", parameter):
        return '"/nonexistent/name"'
    return "(void *)room" if "*" in parameter else f"({parameter.rsplit(' ', 1)[0]}){{ 0 }}"


def calls():
    for name, text in FUNCTIONS:
        parameters = [" ".join(part.split()) for part in re.split(r",(?![^(]*\))", text)]
        for index, parameter in enumerate(parameters):
            if handle_of(parameter) or "tsdl_field *" in parameter:
                arguments = (argument(other, at == index) for at, other in enumerate(parameters))
                yield f'TRY("{name} {parameter.split("*")[-1]}", {name}({", ".join(arguments)}))'


@unittest.skipIf(VARIANT, "it needs the shared library")
class NullHandles(Case):
    def test_no_function_crashes(self):
        folder, libraries, tries = self.folder(), BUILD_DIR / ".libs", list(calls())
        (folder / "null.c").write_text(PROGRAM % "\n".join(tries))
        done = run("cc", "-w", f"-I{ROOT}/include", folder / "null.c", "-o", folder / "null",
                   f"-L{libraries}", f"-Wl,-rpath,{libraries}", "-ltsdl")
        self.assertEqual(done.stderr.decode(), "")
        lines = run(folder / "null", ROOT / "testdata/lttng").stdout.decode().splitlines()
        self.assertEqual([line for line in lines if not line.startswith("returns")], [])
        self.assertEqual(len(lines), len(tries))
        self.assertGreater(len(tries), 250)


if __name__ == "__main__":
    unittest.main()
