"""The traces of real producers, against their programs' values and against babeltrace2."""
import unittest

from harness import TESTDATA, Case, needs_babeltrace2, run

SAMPLES = {"lttng": 280, "barectf": 49, "barectf-packed": 100}


def payloads(events, name):
    return [event["payload"] for event in events if event["name"] == name]


class Samples(Case):
    def test_count_without_messages(self):
        for name, count in SAMPLES.items():
            with self.subTest(name):
                done = self.tsdl("count", TESTDATA / name)
                self.assertEqual((done.out, done.err), (f"{count}\n", ""))

    def test_metadata_gets_no_warning(self):
        for name in SAMPLES:
            with self.subTest(name):
                done = self.tsdl("lint", "--werror", TESTDATA / name)
                self.assertNotIn("warning:", done.out + done.err)

    @needs_babeltrace2
    def test_text_equals_babeltrace2(self):
        for name in SAMPLES:
            for flags in [], ["--clock-cycles"], ["--clock-seconds", "--no-delta"]:
                with self.subTest(name, flags=flags):
                    wanted = run("babeltrace2", *flags, TESTDATA / name, check=True).stdout
                    done = self.tsdl("print", *flags, TESTDATA / name)
                    self.assertEqual(done.stdout.splitlines(), wanted.splitlines())

    def test_lttng_holds_what_the_server_sent(self):
        events = self.events(TESTDATA / "lttng")
        times = [event["ts"] for event in events]
        self.assertEqual(times, sorted(times))
        self.assertEqual({(event["stream"], event["common"]["procname"]) for event in events},
                         {("chan_0", "worker-0"), ("chan_1", "worker-1")})
        found = {"value": 200, "labels": ["OK"]}
        missing = {"value": 404, "labels": ["CLIENT_ERROR", "NOT_FOUND"]}
        self.assertCountEqual(payloads(events, "demo:request_end"), [
            {"request": n, "status": missing, "bytes": 0} if n % 5 == 3 else
            {"request": n, "status": found, "bytes": 512 + 97 * n} for n in range(100)])
        self.assertCountEqual(payloads(events, "demo:packet"), [
            {"port": 8080, "peer": [192, 0, 2, 7], "_data_length": n % 8,
             "data": list(b"GET /\r\n"[:n % 8])} for n in range(1, 100, 7)])
        self.assertIn({"request": 2, "path": "/café/menu"}, payloads(events, "demo:request_begin"))

    def test_barectf_holds_what_the_firmware_sent(self):
        events = self.events(TESTDATA / "barectf")
        self.assertEqual(events[0]["ts"], 1700000000_001000000)
        self.assertEqual(events[0]["payload"], {"version": "1.4.2", "reset_cause": 0x80000004})
        motors = payloads(events, "motor")
        self.assertEqual([(motor["speed"], motor["current"]) for motor in motors],
                         [(-120 * cycle, cycle / 4) for cycle in range(12)])

    def test_packed_fields_and_wrapping_clock_follow_the_seed(self):
        random, now = 0x9e3779b97f4a7c15, 1700000000_130000000
        events = self.events(TESTDATA / "barectf-packed")
        self.assertEqual(len(events), 100)
        for event in events:
            random ^= random << 13 & 2**64 - 1
            random ^= random >> 7
            random ^= random << 17 & 2**64 - 1
            now += 1000 + (random >> 44) % 200000
            a, b, c = (random >> shift & 0xfff for shift in (8, 20, 32))
            self.assertEqual(event["ts"], now)
            self.assertEqual(event["payload"], [
                *[{"port": a & 7, "pin": b & 31, "level": c & 1}] * 3,
                *[{"x": a // 2 - 1024, "y": b // 2 - 1024, "z": c // 2 - 1024,
                   "temperature": 100 * a - 200000}] * 3,
                *[{"kind": {"value": a & 3, "labels": [["DATA", "REMOTE", "ERROR"][min(a & 3, 2)]]},
                   "identifier": random >> 35, "data": random >> 3}] * 2,
                {"channel": a & 7, "samples": [a, b, c, a ^ b]},
                {"priority": a & 31, "name": ["idle", "radio", "sensor_poll", "watchdog"][b & 3]},
            ][random % 10])


if __name__ == "__main__":
    unittest.main()
