"""The example programs, one for each level of the API."""
import unittest

from harness import TESTDATA, Case, run, test_program


class Examples(Case):
    def example(self, name, *arguments, status=0, **options):
        done = run(*test_program(f"examples/{name}"), *arguments, **options)
        self.assertEqual(done.returncode, status, done.stderr)
        self.assertNotRegex(done.stderr, b"Sanitizer|runtime error:")
        return (done.stderr if status else done.stdout).decode()

    def test_metadata(self):
        output = self.example("metadata", TESTDATA / "barectf")
        for name in "boot", "reset_cause", "motor", "speed":
            self.assertIn(name, output)
        self.assertIn("error:", self.example("metadata", TESTDATA / "absent", status=1))

    def test_decoder(self):
        metadata, stream = TESTDATA / "barectf/metadata", (TESTDATA / "barectf/stream").read_bytes()
        lines = self.example("decoder", metadata, stdin=stream).splitlines()
        self.assertEqual(len(lines), 49)
        self.assertRegex(lines[-1], "^motor .*payload.speed=-1320 payload.current=2.75$")
        self.assertRegex(self.example("decoder", metadata, stdin=stream[:150], status=1),
                         "^uart: .*error:")

    def test_reader(self):
        total = sum(512 + 97 * request for request in range(100) if request % 5 != 3)
        arguments = TESTDATA / "lttng", "demo:request_end"
        self.assertEqual(self.example("reader", *arguments, "payload.bytes"), f"{total}\n")
        self.assertEqual(self.example("batch_sum", *arguments, "payload.bytes"), f"{total}\n")
        self.assertIn("error:", self.example("reader", *arguments, "payload.absent", status=1))


if __name__ == "__main__":
    unittest.main()
