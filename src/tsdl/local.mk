libinternal_la_SOURCES += \
	src/tsdl/arrays.c \
	src/tsdl/attributes.c \
	src/tsdl/bitfields.c \
	src/tsdl/blocks.c \
	src/tsdl/classes.c \
	src/tsdl/clocks.c \
	src/tsdl/comments.c \
	src/tsdl/compile.c \
	src/tsdl/compile.h \
	src/tsdl/compiler.c \
	src/tsdl/compiler.h \
	src/tsdl/compounds.c \
	src/tsdl/declarations.c \
	src/tsdl/draft.c \
	src/tsdl/enumerations.c \
	src/tsdl/link_errors.c \
	src/tsdl/links.c \
	src/tsdl/links.h \
	src/tsdl/names.c \
	src/tsdl/rebind.c \
	src/tsdl/resolve.c \
	src/tsdl/roles.c \
	src/tsdl/scalars.c \
	src/tsdl/scopes.c \
	src/tsdl/selectors.c \
	src/tsdl/spelling.c \
	src/tsdl/values.c
