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


if __name__ == "__main__":
    unittest.main()
