"""Metadata as files really hold it: saved by editors, in packets, cut and damaged."""
import bz2
import gzip
import hashlib
import lzma
import struct
import unittest
import zlib

from tsdl_text import TextCase, event, metadata

TEXT = event("u8 a; string b;", 'env { place = "Z\u00fcrich"; }; // \u65e5\u672c\n')
DATA = b"\x07hi\0"
PAYLOADS = [{"a": 7, "b": "hi"}]


def packet(content, order="<", padding=0, schemes=(0, 0, 0), checksum=0, version=b"\x01\x08",
           sizes=None):
    size = 35 + len(version) + len(content)
    return (struct.pack(order + "I16sIII3B", 0x75D11D57, b"U" * 16, checksum,
                        *(sizes or (8 * size, 8 * (size + padding))), *schemes) +
            version + content + bytes(padding))


def packets(text, size=50, **options):
    data = text.encode()
    return [packet(data[i:i + size], **options) for i in range(0, len(data), size)]


class Envelope(TextCase):
    def assert_reads(self, stored, checks):
        self.assertEqual(self.checks(stored), checks)
        self.assertEqual(self.payloads(stored, DATA), PAYLOADS)

    def test_as_editors_save_it(self):
        for text in (TEXT, TEXT.replace("\n", "\r\n"), TEXT.replace("\n", "\r"), TEXT.rstrip(),
                     TEXT + "\0" * 100, TEXT + "\0\n", TEXT + "// end", TEXT.replace("= ", "=\t")):
            self.assert_reads(text, [])
        self.assert_reads(TEXT.encode("latin-1", "replace"), [])
        self.assert_reads("\ufeff" + TEXT, ["byte-order-mark"])
        self.assert_reads("\n" + TEXT, ["missing-signature"])

    def test_what_is_no_metadata_is_named(self):
        for stored, words in ((TEXT.encode("utf-16"), "UTF-16"),
                              (TEXT.encode("utf-16-be"), "UTF-16"),
                              (TEXT.encode("utf-32"), "UTF-32"), (b"", "empty"),
                              (bytes(99), "empty"),
                              (b"\xc1\x1f\xfc\xc1" + bytes(60), "data stream"),
                              (bytes(range(1, 256)), "neither text")):
            self.assertIn(words, self.only(stored)["message"])

    def test_packets(self):
        self.assert_reads(b"".join(packets(TEXT, size=1)), [])
        self.assert_reads(b"".join(packets(TEXT, padding=9)) + packet(b"") + bytes(64), [])
        self.assert_reads(b"".join(packets(TEXT.replace("= le", "= be"), order=">")), [])
        self.assert_reads(b"".join(packets(TEXT, order=">")), ["metadata-packet"])
        self.assert_reads(b"".join(packets(TEXT, version=b"")), ["metadata-packet"])
        self.assert_reads(b"".join(packets(TEXT, version=b"\x01\x07")), ["metadata-packet"])

    def test_ctf2_in_packets(self):
        text = '\x1e{"type": "preamble", "version": 2}\n\x1e{"type": "data-stream-class"}\n'
        for version in (b"\x02\0\0\0\0" + struct.pack("<I", 352), b"\x02\0", b"\x01\x08"):
            self.assertEqual(self.findings(b"".join(packets(text, size=9, version=version))), [])

    def test_schemes(self):
        content = TEXT.encode()
        for scheme, compress in enumerate((bz2.compress, gzip.compress, lzma.compress), 1):
            self.assert_reads(packet(compress(content), schemes=(scheme, 0, 0), padding=3), [])
        long = (TEXT[:-9] + " " * 5000).encode()
        self.assert_reads(packet(long[:9]) + packet(gzip.compress(long[9:]), schemes=(2, 0, 0)) +
                          packet(TEXT[-9:].encode()), [])
        for scheme, digest in enumerate((hashlib.md5(content).digest(),
                                         hashlib.sha1(content).digest(),
                                         struct.pack(">I", zlib.crc32(content))), 1):
            checksum = int.from_bytes(digest[:4], "big")
            self.assert_reads(packet(content, schemes=(0, 0, scheme), checksum=checksum), [])
            self.assertEqual(self.checks(packet(content, schemes=(0, 0, scheme),
                                                checksum=checksum ^ 1)),
                             ["unreadable-metadata"])

    def test_a_cut_file_keeps_its_whole_declarations(self):
        tail = packet(b'event { name = "lost"; id = 1; };', padding=20)
        whole = b"".join(packets(TEXT))
        for size in (2, 20, 37, 48, 55, 62):
            with self.subTest(size):
                self.assertEqual(self.checks(whole + tail[:size])[0], "metadata-packet")
                self.assertEqual(self.payloads(whole + tail[:size], DATA), PAYLOADS)
        self.assert_reads(TEXT + "event { name = lost; fields := str", ["unfinished-declaration"])

    def test_a_cut_stream_block_is_not_guessed(self):
        path = self.trace(TEXT + "stream { event.header := struct { u8 id;", stream=DATA)
        self.assertEqual(self.tsdl("print", path, status=1).out, "")

    def test_a_damaged_header_loses_no_text(self):
        parts = packets(TEXT, padding=5)
        content = TEXT.encode()[50:100]
        for damaged in (packet(content, padding=5, sizes=(0, 0)),
                        packet(content, padding=5, sizes=(87 * 8, 1 << 30)),
                        b"\0\0" + parts[1][2:], parts[1][:4] + b"V" + parts[1][5:]):
            stored = b"".join([parts[0], damaged, *parts[2:]])
            self.assert_reads(stored, ["metadata-packet"])
            self.assertEqual(self.only(stored)["packet"], 1)

    def test_lost_text_is_not_spliced(self):
        parts = packets(metadata("/*" + "x" * 200 + "*/"))
        parts[-2] = b"?" * len(parts[-2])
        self.assertEqual(self.checks(b"".join(parts)), ["unreadable-metadata"])


if __name__ == "__main__":
    unittest.main()
