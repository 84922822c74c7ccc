libinternal_la_SOURCES += \
	src/filter/bind.c \
	src/filter/check.c \
	src/filter/decision.c \
	src/filter/decision.h \
	src/filter/evaluate.c \
	src/filter/filter.c \
	src/filter/filter.h \
	src/filter/names.c \
	src/filter/names.h \
	src/filter/scalar.c \
	src/filter/scalar.h \
	src/filter/term.h
