"""Turns the output of `tsdl lint --list -f json` into docs/checks.md."""
import json
import sys

INTRODUCTION = """\
# Checks

Every message of `tsdl lint` ends in the name of its check. Names never change.
`tsdl lint --explain CHECK` prints the text below, and `--disable CHECK` leaves a check out.
`make update-checks` writes this page from the tables in `src/base/checks/`, and `tests/lint/`
holds a file that fails each check. Section numbers are those of the format's specification.

The *reader* column says what `tsdl print` and the library's reader do with such metadata. They
stop only at what the error touches: see [Metadata with errors](formats.md#metadata-with-errors).

| check | lint | reader | finds |
|---|---|---|---|
"""


def page(checks: list[dict[str, str]]) -> str:
    checks = sorted(checks, key=lambda check: check["name"])
    rows = "".join("| [{name}](#{name}) | {severity} | {reader} | {summary} |\n".format(**check)
                   for check in checks)
    sections = "".join("\n## {name}\n\n{explanation}\n".format(**check) for check in checks)
    return INTRODUCTION + rows + sections


if __name__ == "__main__":
    sys.stdout.write(page(json.load(sys.stdin)["checks"]))
