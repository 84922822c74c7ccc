EXTRA_DIST += \
	tools/bench \
	tools/benchmark/__init__.py \
	tools/benchmark/generate.c \
	tools/benchmark/measure.py \
	tools/benchmark/read_fields.c \
	tools/benchmark/rows.py \
	tools/benchmark/traces.py \
	tools/benchmark/workload.c \
	tools/benchmark/workload_tp.h \
	tools/build \
	tools/run \
	tools/setup \
	tools/sysroot \
	tools/test \
	tools/variant
