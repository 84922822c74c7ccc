import os
import resource
import signal
import subprocess
import threading
import unittest

import table_samples as samples
from exports import compare_csv, csv_rows, parse
from harness import TESTDATA, TSDL, VARIANT, Case
from table_samples import event, metadata


def limit_file_size():
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))


class Csv(Case):
    def csv(self, *arguments, **options):
        return self.tsdl("print", "-f", "csv", *arguments, **options)

    def named(self, names):
        return self.trace(metadata([(name, "u16 n;") for name in names]),
                          stream=b"".join(event(n, n, "H", n) for n in range(len(names))))

    def test_every_type(self):
        self.assertEqual(self.csv(samples.every_type(self)).out.split("\r\n"), [
            "ts,name,trace,stream,payload.small,payload.big,payload.single,payload.real,"
            "payload.text,payload.level.value,payload.level.labels,payload.point.x,"
            "payload.point.inner.y,payload.point.nothing,payload.count,payload.bytes,payload.pairs,"
            "payload.tag.value,payload.tag.labels,payload.choice.number,payload.choice.word,"
            "payload.wide,payload.huge",
            '10,all,.,stream,255,-9223372036854775808,1.5,0.1,café,5,LOW|ODD,-3,700,{},2,"[1,2]",'
            '"[{""key"":""a"",""on"":{""value"":1,""labels"":[""YES""]}},'
            '{""key"":""b\\"""",""on"":{""value"":0,""labels"":[""NO""]}}]",0,number,-7,,'
            f"{-2**90},{2**128 - 1}",
            "20,all,.,stream,0,9223372036854775807,Infinity,-2.5,a\ufffdb\ufffd,7,,1,2,{},0,[],[],"
            '1,word,,"",5,0', ""])

    def test_same_values_as_json_lines(self):
        for trace in (TESTDATA / "lttng", TESTDATA / "barectf", TESTDATA / "barectf-packed",
                      samples.namesakes(self), samples.ctf2_types(self),
                      samples.nested_doubling(self, 3), samples.nested_doubling(self, 14)):
            with self.subTest(trace):
                lines = self.tsdl("print", "-f", "jsonl", trace).stdout.splitlines()
                self.assertTrue(lines)
                compare_csv([parse(line) for line in lines], self.csv(trace).stdout)

    def test_dots_in_names_are_escaped(self):
        row = next(csv_rows(self.csv(samples.ctf2_types(self)).stdout))
        self.assertEqual((row["payload.a\\.b"], row["payload.a.b"]), ("0", "7"))

    def test_huge_type_is_one_column(self):
        header = self.csv(samples.nested_doubling(self, 14)).out.splitlines()[0]
        self.assertTrue(header.endswith(",payload.tag.labels,payload.tree"), header)

    def test_text_stays_text(self):
        cells = {"=1+1": "'=1+1", "+1": "'+1", "-1": "'-1", "@a": "'@a", " =1": "' =1",
                 "\t=1": '"\'\t=1"', "\r=1": '"\'\r=1"', "'=1": "''=1", "＝1": "'＝1",
                 "a;=1": '"a;=1"', 'a",=1': '"a"",=1"', "a\n=1": '"a\n=1"', "'a": "'a",
                 "a=1": "a=1"}
        self.assertEqual(self.csv(samples.texts(self, *cells)).out.split("\r\n")[1:-1],
                         ["1,say,.,stream," + cell for cell in cells.values()])

    def test_names_and_labels_stay_text(self):
        trace = self.trace(metadata([("=name", 'enum : i8 { "@label" = -1 } e;')]),
                           **{"+stream": event(0, 1, "b", -1)})
        self.assertEqual(self.csv(trace).out.splitlines()[1], "1,'=name,.,'+stream,-1,'@label")

    def test_selection_decides_the_columns(self):
        lines = self.csv(TESTDATA / "lttng", "--event", "*:alloc", "--limit", "2").out.splitlines()
        self.assertEqual(len(lines), 3)
        self.assertEqual([name for name in lines[0].split(",") if name.startswith("payload")],
                         ["payload.size", "payload.address"])

    def test_no_events_give_a_header(self):
        trace = self.trace(metadata([("e", "u8 n;")]), stream=b"")
        self.assertEqual(self.csv(trace).out, "ts,name,trace,stream,payload.n\r\n")

    def test_a_file_for_each_name(self):
        folder = self.folder() / "new"
        self.csv(TESTDATA / "lttng", "-o", f"{folder}/")
        self.assertEqual(len(os.listdir(folder)), 6)
        for file in folder.iterdir():
            name = file.stem.replace("_", ":", 1)
            self.assertEqual(file.read_bytes(),
                             self.csv(TESTDATA / "lttng", "--event", name).stdout)

    def test_file_names_are_safe_and_distinct(self):
        files = {"a:b": "a_b~3.csv", "a_b": "a_b~2.csv", "A_B": "A_B.csv", "../up": "_._up.csv",
                 "/": "_.csv", "-rf": "_rf.csv", "x" * 300: "x" * 200 + ".csv",
                 "x" * 301: "x" * 200 + "~2.csv"}
        folder = self.folder()
        self.csv(self.named(list(files)), "-o", folder)
        self.assertEqual({next(csv_rows(file.read_bytes()))["name"].lstrip("'"): file.name
                          for file in folder.iterdir()}, files)

    def test_more_names_than_descriptors(self):
        folder = self.folder()
        self.csv(self.named([f"e{n}" for n in range(2000)]), "-o", folder,
                 preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (32, 32)))
        self.assertEqual(len(os.listdir(folder)), 2000)
        self.assertEqual((folder / "e1999.csv").read_text().splitlines()[1],
                         "1999,e1999,.,stream,1999")

    def test_files_written_in_turns(self):
        text = "x" * 1000
        trace = self.trace(metadata([("a", "string s;"), ("b", "string s;")]),
                           stream=b"".join(event(n % 2, n, "z", text) for n in range(2000)))
        folder = self.folder()
        self.csv(trace, "-o", folder)
        self.assertEqual([row["ts"] for row in csv_rows((folder / "b.csv").read_bytes())],
                         [str(n) for n in range(1, 2000, 2)])

    def test_following_a_trace_whose_metadata_grows(self):
        classes = [("old", "u8 n;"), ("fits", "u8 n;"), ("wider", "u8 other;")]
        trace = self.trace(metadata(classes[:1]), stream=event(0, 1, "B", 7))
        with subprocess.Popen([TSDL, "print", "-f", "csv", "--follow", trace], text=True,
                              stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
            def grow(count):
                with open(trace / "metadata", "a") as text, open(trace / "stream", "ab") as stream:
                    text.write(metadata(classes[:count]).splitlines(True)[-1])
                    text.flush()
                    stream.write(event(count - 1, count, "B", 8))

            watchdog = threading.Timer(60, process.kill)
            watchdog.start()
            self.addCleanup(watchdog.cancel)
            process.stdout.readline()
            self.assertEqual(process.stdout.readline(), "1,old,.,stream,7\n")
            grow(2)
            self.assertEqual(process.stdout.readline(), "2,fits,.,stream,8\n")
            grow(3)
            self.assertIn("gives 'wider' fields that the CSV header has no", process.stderr.read())
            self.assertEqual(process.wait(), 1)

    def test_damage_keeps_the_output(self):
        for target, file in (("out.csv", "out.csv"), ("", "tick.csv")):
            folder = self.folder()
            done = self.csv(samples.cut(self), "-o", folder / target, status=1)
            self.assertEqual(done.err.count("error:"), 1, done.err)
            self.assertEqual(len((folder / file).read_text().splitlines()), 3)

    @unittest.skipIf(VARIANT == "coverage", "the limit would cut gcov's own files")
    def test_failed_write_leaves_old_files(self):
        for target in ("demo_alloc.csv", ""):
            folder = self.folder()
            (folder / "demo_alloc.csv").write_text("old")
            done = self.csv(TESTDATA / "lttng", "-o", folder / target, status=1,
                            preexec_fn=limit_file_size)
            self.assertRegex(done.err, r"\A\S+\.csv: error: cannot write: .*\n\Z")
            self.assertEqual({file.name: file.read_text() for file in folder.iterdir()},
                             {"demo_alloc.csv": "old"})

    def test_folder_that_cannot_be_made(self):
        file = self.folder() / "file"
        file.touch()
        self.assertIn("cannot write", self.csv(TESTDATA / "lttng", "-o", f"{file}/", status=1).err)

    @unittest.skipUnless(os.path.exists("/dev/full"), "/dev/full is absent")
    def test_full_disk(self):
        self.assertIn("No space left",
                      self.csv(TESTDATA / "lttng", "-o", "/dev/full", status=1).err)


if __name__ == "__main__":
    unittest.main()
