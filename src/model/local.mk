libinternal_la_SOURCES += \
	src/model/attribute_accessors.c \
	src/model/class_accessors.c \
	src/model/class_copy.c \
	src/model/generation.c \
	src/model/generation.h \
	src/model/mending.c \
	src/model/mending.h \
	src/model/metadata_accessors.c \
	src/model/model.c \
	src/model/model.h \
	src/model/range_index.c \
	src/model/range_index.h \
	src/model/rewriter.c \
	src/model/rewriter.h \
	src/model/salvage.c \
	src/model/salvage.h \
	src/model/trail.c \
	src/model/trail.h \
	src/model/type.c \
	src/model/type.h \
	src/model/type_accessors.c \
	src/model/uuid.c \
	src/model/uuid.h

pkginclude_HEADERS += \
	include/tsdl/attribute.h \
	include/tsdl/classes.h \
	include/tsdl/type.h
