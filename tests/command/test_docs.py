"""The manual is true: its shell examples run as shown, its links hold, and no option is left out.

In a ```console block, `$ ` starts a command, which `> ` lines or a final backslash continue. The
other lines are its output and messages, where a line `...` stands for any lines.
"""
import os
import re
import subprocess
import unittest

from harness import BUILD_DIR, ROOT, TSDL, Case, run

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
BLOCK = re.compile(r"^```console\n(.*?)^```$", re.M | re.S)
EXAMPLE = re.compile(r"^\$ ((?:.*\\\n)*.*\n(?:> .*\n)*)((?:(?!\$ ).*\n)*)", re.M)


def matches(shown, output):
    pattern = "".join(r"(?:.*\n)*?" if line.strip() == "..." else re.escape(line.rstrip()) + r"\n"
                      for line in shown.splitlines())
    return re.fullmatch(pattern, "".join(line.rstrip() + "\n" for line in output.splitlines()))


class Examples(Case):
    def workplace(self):
        """Looks like the built repository, but examples may write into it."""
        place = self.folder()
        for name in "testdata", "tests", "docs", "include":
            (place / name).symlink_to(ROOT / name)
        for name in "tools", "examples":
            (place / name).mkdir()
        for name in "tsdl", "tools/run":
            (place / name).symlink_to(TSDL)
        for source in ROOT.glob("examples/*"):
            if source.suffix and source.suffix != ".o":
                (place / "examples" / source.name).symlink_to(source)
            if source.suffix == ".c":
                wrapper = place / "examples" / source.stem
                wrapper.write_text('#!/bin/sh\nexec $TSDL_EMULATOR '
                                   f'"{BUILD_DIR}/examples/{source.stem}" "$@"\n')
                wrapper.chmod(0o755)
        return place

    def test_console_blocks(self):
        count = 0
        for page in PAGES:
            place = self.workplace()
            environment = {**os.environ, "PATH": f"{place}:{os.environ['PATH']}", "TZ": "UTC",
                           "LC_ALL": "C.UTF-8"}
            for command, shown in EXAMPLE.findall("".join(BLOCK.findall(page.read_text()))):
                count += 1
                with self.subTest(page=page.name, command=command):
                    done = subprocess.run(
                        ["bash", "-c", command.replace("\n> ", "\n")], cwd=place, env=environment,
                        stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                        errors="replace", timeout=120)
                    if done.returncode == 127 and not os.environ.get("CI"):
                        self.skipTest(done.stdout)
                    self.assertNotRegex(done.stdout, "Sanitizer|runtime error:")
                    if done.returncode != 0:
                        self.assertRegex(shown, "error|warning", done.stdout)
                    if not matches(shown, done.stdout):
                        self.assertEqual(shown, done.stdout[:4000])
        self.assertGreater(count, 0)

    def test_the_matcher_can_fail(self):
        self.assertTrue(matches("a\n...\nd\n", "a\nb\nc\nd\n"))
        self.assertFalse(matches("a\n...\nd\n", "a\nb\nc\n"))
        self.assertFalse(matches("", "a\n"))


class Links(Case):
    @staticmethod
    def prose(page):
        return re.sub(r"(?ms)^```.*?^```$", "", page.read_text())

    def anchors(self, page):
        return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-")
                for title in re.findall(r"(?m)^#+ (.*)", self.prose(page))}

    def test_links_lead_to_files_and_headings(self):
        for page in PAGES:
            for name, anchor in re.findall(r"\]\((?!https:)([^)#\s]*)#?([^)\s]*)\)",
                                           self.prose(page)):
                with self.subTest(page=page.name, link=f"{name}#{anchor}"):
                    target = page.parent / name if name else page
                    self.assertTrue(target.exists())
                    if anchor:
                        self.assertIn(anchor, self.anchors(target))

    def test_the_readme_lists_every_page(self):
        listed = (ROOT / "README.md").read_text().partition("## Manual")[2]
        self.assertEqual(set(re.findall(r"\(docs/(.*?)\)", listed)),
                         {page.name for page in ROOT.glob("docs/*.md")})


class Options(Case):
    def options(self):
        """The long options of each command."""
        commands = re.findall(r"^  (\w+) ", self.tsdl("--help").out, re.M)
        self.assertIn("print", commands)
        return {command: set(re.findall(r"^ +(?:-\S+, )?(--[a-z-]+)",
                                        self.tsdl(command, "--help").out, re.M))
                for command in commands}

    def complete(self, *words):
        script = ('source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _tsdl 2>/dev/null; '
                  'printf "%s\\n" "${COMPREPLY[@]}"')
        done = run("bash", "-c", script, ROOT / "tools/completion.bash", TSDL, *words, cwd=ROOT)
        return set(done.stdout.decode().split())

    def test_man_page_has_every_option_and_no_other(self):
        page = (ROOT / "docs/tsdl.1").read_text().replace("\\-", "-")
        options = self.options()
        for command in options:
            self.assertIn(f".SS {command}\n", page)
        known = {option for group in options.values() for option in group}
        self.assertEqual(set(re.findall(r"--[a-z][a-z-]+", page)), known | {"--version"})

    def test_manual_has_every_option(self):
        named = set(re.findall(r"--[a-z][a-z-]+", "".join(page.read_text() for page in PAGES)))
        for command, options in self.options().items():
            self.assertEqual(options - named - {"--help", "--format", "--output"}, set(), command)

    def test_library_page_has_every_header_and_only_real_names(self):
        page = (ROOT / "docs/libtsdl.3").read_text()
        headers = {path.name: path.read_text() for path in ROOT.glob("include/tsdl/*.h")}
        self.assertEqual(set(re.findall(r"tsdl/(\w+\.h)", page)), set(headers))
        names = re.compile(r"(?i)tsdl_\w+")
        self.assertLessEqual(set(names.findall(page)),
                             set(names.findall("".join(headers.values()))))

    def test_completion_offers_every_option(self):
        options = self.options()
        self.assertLessEqual(set(options), self.complete(""))
        for command, wanted in options.items():
            with self.subTest(command):
                self.assertEqual(self.complete(command, "--"), wanted)

    def test_completion_offers_formats_that_work_and_checks(self):
        for command in "print", "stats", "info", "lint", "metadata":
            formats = self.complete(command, "-f", "")
            self.assertGreater(len(formats), 1)
            for name in formats:
                self.tsdl(command, "-f", name, ROOT / "testdata/barectf")
        self.assertEqual(self.complete("print", "--format", "=", "js"), {"jsonl"})
        self.assertIn("unknown-type", self.complete("lint", "--explain", "unk"))


if __name__ == "__main__":
    unittest.main()
