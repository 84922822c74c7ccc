"""Small TSDL texts for the tests of the compiler and the linter."""
import json

from harness import Case

SIGNATURE = "/* CTF 1.8 */\n"
INTEGERS = "".join(f"typealias integer {{ size = {bits}; }} := u{bits}; "
                   for bits in (8, 16, 32, 64))


def metadata(text="", trace="", order="le"):
    """`text` starts on line 4."""
    return (f"{SIGNATURE}{INTEGERS}\n"
            f"trace {{ major = 1; minor = 8; byte_order = {order}; {trace} }};\n{text}")


def event(fields, before="", **options):
    return metadata(f"{before} event {{ name = e; fields := struct {{ {fields} }}; }};\n",
                    **options)


class TextCase(Case):
    def findings(self, text, *options):
        done = self.tsdl("lint", "-f", "json", *options, "-", status=None,
                         stdin=text.encode() if isinstance(text, str) else text)
        report = json.loads(done.out)
        self.assertEqual(done.returncode, 1 if report["errors"] else 0)
        return report["diagnostics"]

    def checks(self, text, *options):
        return [finding["check"] for finding in self.findings(text, *options)]

    def only(self, text):
        """The one finding, apart from what babeltrace2 would refuse."""
        findings = self.findings(text, "--disable", "portability")
        self.assertEqual(len(findings), 1, findings)
        return findings[0]

    def payloads(self, text, data):
        return [each["payload"] for each in self.events(self.trace(text, stream=bytes(data)))]
