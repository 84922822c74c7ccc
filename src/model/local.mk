libinternal_la_SOURCES += \
	src/model/model.c \
	src/model/model.h \
	src/model/range_index.c \
	src/model/range_index.h \
	src/model/type.c \
	src/model/type.h
