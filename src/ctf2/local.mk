libinternal_la_SOURCES += \
	src/ctf2/compile.c \
	src/ctf2/compile.h \
	src/ctf2/compiler.h \
	src/ctf2/conventions.c \
	src/ctf2/field_classes.c \
	src/ctf2/fragments.c \
	src/ctf2/json.c \
	src/ctf2/json.h \
	src/ctf2/locations.c \
	src/ctf2/object.c \
	src/ctf2/proposal.c \
	src/ctf2/proposal_binding.c \
	src/ctf2/proposal_tags.c \
	src/ctf2/proposal_types.c \
	src/ctf2/ranges.c \
	src/ctf2/uses.c \
	src/ctf2/values.c \
	src/ctf2/vocabulary.c \
	src/ctf2/vocabulary.h \
	src/ctf2/write.c \
	src/ctf2/write.h \
	src/ctf2/write_field_classes.c \
	src/metadata/write.c \
	src/metadata/write.h \
	src/metadata/omissions.c \
	src/metadata/write_check.c \
	src/metadata/write_layout.c \
	src/tsdl/write.c \
	src/tsdl/write.h \
	src/tsdl/write_types.c

tsdl_SOURCES += \
	tools/cli/metadata.c

tests_unit_run_SOURCES += \
	tests/unit/metadata_api.c

TESTS += \
	tests/command/test_conversion.py \
	tests/command/test_ctf2.py \
	tests/command/test_ctf2_proposal.py

EXTRA_DIST += \
	docs/ctf2.md \
	docs/metadata.md \
	examples/metadata.c \
	tests/command/ctf2_builders.py \
	tests/command/test_conversion.py \
	tests/command/test_ctf2.py \
	tests/command/test_ctf2_proposal.py \
	tools/check-conversion
