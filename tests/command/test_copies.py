"""Which folders are one trace, which packets are copies, and what is said of what is skipped."""
import os
import unittest
import zipfile

from packets import BARE, FULL, LATE_EVENT, Layout, ReadingCase

OTHER = Layout(trace=b"another trace id")
LTTNG = 'env { tracer_name = "lttng-ust"; };'


class Copies(ReadingCase):
    def snapshots(self, *streams, layout=FULL):
        return self.tree({f"{i}/{name}": content for i, stream in enumerate(streams)
                          for name, content in [("metadata", layout.metadata), ("chan", stream)]})

    def test_packets_that_differ_anywhere_are_no_copies(self):
        numbers = range(1, 2000, 2)
        for changed in 1, 1001, 1999:
            body = b"".join(FULL.event(n + 5000 * (n == changed), n) for n in numbers)
            done = self.read(self.snapshots(FULL.packet(numbers), FULL.packet(numbers, body=body)))
            self.assertEqual(sorted(done.numbers),
                             sorted([*numbers, *(n + 5000 * (n == changed) for n in numbers)]))
            self.assertEqual(done.checks, ["warning doubtful-copy"])

    def test_a_packet_that_is_sent_twice(self):
        untimed = Layout(timestamp_begin=None, timestamp_end=None)
        for layout in FULL, untimed, Layout(packet_seq_num=None):
            packet = layout.packet([5], packet_seq_num=1, timestamp_end=9)
            self.expect_of_both(layout, packet * 2, [5, 5], "warning doubtful-copy")
        self.expect_of_both(FULL, FULL.stream([5, 5], each=1), [5, 5])
        self.expect_of_both(untimed, untimed.packet([5]) * 2, [5, 5])

    def test_a_final_zero_is_no_cut(self):
        first, second = (FULL.packet([1, 3], body=FULL.event(1) + FULL.event(n, 3, id=1))
                         for n in (0, 7))
        self.expect(self.snapshots(first, second), [1, 1, 0, 7], "warning doubtful-copy")

    def test_a_copy_with_a_damaged_header_is_dropped(self):
        packets = FULL.packets(range(101, 119))
        for change in [{"packet_seq_num": 18}, {"packet_seq_num": 0x8002}, {"timestamp_begin": 2},
                       {"timestamp_begin": 108}, {"timestamp_begin": 2**40},
                       {"events_discarded": 64}]:
            damaged = FULL.packet([107, 108, 109], 128, **{"packet_seq_num": 2, **change})
            for streams in [(packets[:3], [damaged, *packets[3:]]),
                            ([*packets[:2], damaged, packets[3]], packets[1:])]:
                with self.subTest(change):
                    self.expect(self.snapshots(*map(b"".join, streams)), range(101, 119),
                                "warning doubtful-copy")

    def test_a_copy_that_may_be_of_another_stream_is_kept_with_a_warning(self):
        for change in {"stream_instance_id": 4}, {"cpu_id": 4}:
            self.expect(self.snapshots(FULL.packet([1, 2]), FULL.packet([1, 2], **change)),
                        [1, 1, 2, 2], "warning doubtful-copy")

    def test_damage_behind_a_dropped_copy_is_still_reported(self):
        first, second, third = FULL.packets(range(1, 10))
        done = self.read(self.snapshots(first, first + b"junk" + second[4:] + third), status=1)
        self.assertEqual(done.numbers, [1, 2, 3, 7, 8, 9])
        self.assertIn("error bad-magic", done.checks)

    def test_streams_without_an_id_go_by_their_name(self):
        layout = Layout(stream_instance_id=None)
        packets = layout.packets(range(1, 13))
        root = self.snapshots(b"".join(packets[:3]), b"".join(packets[1:]), layout=layout)
        self.expect(root, range(1, 13))

    def test_one_different_packet_does_not_tear_the_snapshots_apart(self):
        packets = FULL.packets(range(1, 13))
        other = FULL.packet([4, 6], 128, body=FULL.event(51, 4) + FULL.event(53, 6),
                            packet_seq_num=1)
        root = self.snapshots(b"".join(packets[:3]), b"".join([packets[0], other, *packets[2:]]))
        self.expect(root, [1, 2, 3, 4, 51, 5, 6, 53, *range(7, 13)])


class Identity(ReadingCase):
    def chunks(self, offsets, environment):
        packets = FULL.packets(range(1, 10))
        return self.tree({
            f"{i}/{name}": content for i, offset in enumerate(offsets) for name, content in [
                ("metadata", Layout(clock=f"absolute = true; offset = {offset};").metadata +
                 environment), ("chan", b"".join(packets[i:i + 2]))]})

    def test_an_offset_that_was_measured_again_makes_no_second_trace(self):
        self.expect(self.chunks([500, 530], LTTNG), range(1, 10))
        done = self.expect(self.chunks([500, 500 + 10**12], LTTNG), range(1, 10),
                           "warning clock-changed")
        self.assertIn(f"--clock-offset-ns {10**12}", done.err)

    def test_devices_with_one_uuid_stay_apart(self):
        self.expect(self.chunks([500, 530], ""), [*range(1, 7), *range(4, 10)])

    def test_clocks_with_one_uuid_are_comparable_whatever_their_names(self):
        clock = 'uuid = "00000000-0000-0000-0000-000000000001";'
        a, b = Layout(clock=clock), Layout(clock=clock, trace=OTHER.uuid)
        self.expect(self.tree({"a/metadata": a.metadata, "a/s": a.packet([1]), "b/s": b.packet([2]),
                               "b/metadata": b.metadata.replace("main", "other")}), [1, 2])

    def test_classes_outlive_the_metadata_that_brought_them(self):
        files, text = {}, FULL.metadata
        for id in range(3, 30):
            text += LATE_EVENT.replace("late", f"late{id}").replace("3;", f"{id};").replace(
                "u32 n;",
                "u32 n; enum : u8 { off, on } tag; variant <tag> { u8 off; u8 on[2]; } v;")
            files[f"{id:02}/metadata"] = text
            files[f"{id:02}/chan"] = FULL.packet([id], body=FULL.event(id, id=id) + b"\1\2\3",
                                                 packet_seq_num=id)
        done = self.expect(self.tree(files), range(3, 30))
        self.assertEqual([event["name"] for event in done.events],
                         [f"late{id}" for id in range(3, 30)])
        self.assertEqual(len({str(event["payload"]["v"]) for event in done.events}), 1)


class Skipped(ReadingCase):
    def session(self, layout=FULL, **more):
        stream = layout.packet([1]) if layout.fields else layout.body([1])
        return self.tree({"a/metadata": layout.metadata, "a/chan": stream, **more})

    def test_a_chunk_without_metadata(self):
        done = self.expect(self.session(**{"b/x": FULL.packet([2]), "b/y": FULL.packet([3])}), [1],
                           "error no-trace")
        self.assertRegex(done.err, "/b: .*'metadata'")
        root = self.session(**{"b/chan": FULL.packet([2], packet_seq_num=1)})
        self.expect(["--metadata", root / "a/metadata", root], [1, 2])
        self.expect(self.session(BARE, **{"b/chan": BARE.body([2]), "b/notes": "text"}), [1],
                    "warning stray-file")

    def test_links_that_lead_nowhere(self):
        for target in "gone", "b":
            root = self.session()
            (root / "b").symlink_to(target)
            self.assertIn("/b: ", self.expect(root, [1], "warning stray-file").err)
            self.assertIn("/b: ", self.tsdl("lint", root).err)

    def test_folders_that_cannot_be_entered(self):
        user = {"user": 65534} if os.getuid() == 0 else {}
        for mode in 0, 0o444, 0o111:
            root = self.session(**{"b/c/metadata": FULL.metadata})
            root.chmod(0o755)
            (root / "b").chmod(mode)
            self.addCleanup((root / "b").chmod, 0o755)
            try:
                self.assertIn("/b", self.expect(root, [1], "error read-failed", **user).err)
            except PermissionError:
                self.skipTest("another user cannot run the command")

    def test_lint_and_the_reader_find_the_same_nested_traces(self):
        root = self.session(**{"a/old/metadata": OTHER.metadata, "a/old/chan": OTHER.packet([2])})
        self.expect(root, [1, 2])
        self.expect(root / "a/metadata", [1])
        (root / "a/old/metadata").write_text("")
        self.expect(root, [1], "error unreadable-metadata")
        self.assertIn("a/old/metadata", self.tsdl("lint", root, status=1).err)

    def test_an_archive_is_named_as_one(self):
        root = self.session()
        with zipfile.ZipFile(root / "trace.zip", "w") as archive:
            archive.write(root / "a/metadata")
        for options in [], ["--metadata", root / "a/metadata"]:
            self.assertIn("unpack", self.expect([*options, root / "trace.zip"], [],
                                                "error no-trace").err)


class Outputs(ReadingCase):
    def test_no_output_replaces_an_input(self):
        files = {f"{i}/{name}": content for i in "ab" for name, content in [
            ("metadata", FULL.metadata.encode()), ("chan", FULL.packet([1])), ("empty", b""),
            ("index/chan.idx", b"stale")]}
        root = self.tree(files)
        for name in files:
            self.tsdl("print", root, "-o", root / name, status=2)
            for path in root / name[0], root / name[0] / "metadata":
                self.tsdl("metadata", path, "-o", root / name, status=2)
        for name, arguments in [("a/chan", ["print", "--metadata", root / "a/metadata", "-"]),
                                ("a/metadata", ["print", "--metadata", "-", root / "b/chan"]),
                                ("a/metadata", ["metadata", "-f", "ctf2", "-"])]:
            with open(root / name, "rb") as file:
                self.tsdl(*arguments, "-o", root / name, status=2, stdin=None,
                          preexec_fn=lambda: os.dup2(file.fileno(), 0))
        self.assertEqual({name: (root / name).read_bytes() for name in files}, files)
        for _ in range(2):
            self.tsdl("print", root, "-o", root / "a/events.txt")


class Zones(ReadingCase):
    def times(self, *seconds):
        return self.trace(FULL.metadata, s=FULL.packet(
            [n * 10**9 for n in seconds],
            body=b"".join(FULL.event(i, n * 10**9) for i, n in enumerate(seconds))))

    def test_a_printed_time_selects_its_event(self):
        for zone, second in [("CET-1CEST", 1711200000), ("CET-1CEST", 1730300000),
                             ("right/UTC", 1700000000), ("right/UTC", 1483228826),
                             ("EST5EDT,M3.2.0,M11.1.0", 1730611800), ("Europe/Moscow", 1414276200),
                             ("EST5EDT,M3.2.0,M11.1.0", 1730615400), ("Europe/Moscow", 1414272600)]:
            trace = self.times(second - 1, second, second + 1)
            for style in ["--clock-date"], [], ["--clock-gmt"]:
                with self.subTest(zone=zone, second=second, style=style):
                    lines = self.tsdl("print", *style, trace, env={"TZ": zone}).out.splitlines()
                    text = lines[1][1:lines[1].index("]")]
                    if not style or "--clock-date" in style or text > lines[0][1:]:
                        self.expect([*style, "-b", text, "-e", text, trace], [1], env={"TZ": zone})

    def test_a_time_that_comes_twice_in_the_trace_is_called_ambiguous(self):
        done = self.read("-b", "01:30", self.times(1730611000, 1730611800, 1730615400),
                         env={"TZ": "EST5EDT,M3.2.0,M11.1.0"})
        self.assertEqual(done.numbers, [1, 2])
        self.assertIn("ambiguous", done.err)

    def test_a_time_that_the_clocks_skip_means_the_jump(self):
        self.expect(["-b", "02:30", self.times(1710053999, 1710054000)], [1],
                    env={"TZ": "EST5EDT,M3.2.0,M11.1.0"})


if __name__ == "__main__":
    unittest.main()
