check_PROGRAMS += examples/arrow_sum examples/decoder examples/metadata examples/reader
examples_arrow_sum_LDADD = libtsdl.la
examples_arrow_sum_LDFLAGS = -static
examples_decoder_LDADD = libtsdl.la
examples_metadata_LDADD = libtsdl.la
examples_reader_LDADD = libtsdl.la
check_PROGRAMS += examples/writer
examples_writer_LDADD = libtsdl.la
