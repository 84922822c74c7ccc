/* What the commands share. They use the public API only. */
#ifndef CLI_CLI_H
#define CLI_CLI_H

#include <glib.h>
#include <tsdl/tsdl.h>

enum status {
	STATUS_OK,
	STATUS_FAILED, /* bad input or failed I/O */
	STATUS_USAGE,
};

/* Each gets its own name as argv[0]. */
enum status command_count(int argc, char **argv);
enum status command_generate(int argc, char **argv);
enum status command_cut(int argc, char **argv);
enum status command_info(int argc, char **argv);
enum status command_inspect(int argc, char **argv);
enum status command_lint(int argc, char **argv);
enum status command_metadata(int argc, char **argv);
enum status command_print(int argc, char **argv);
enum status command_stats(int argc, char **argv);
enum status command_write(int argc, char **argv);

/* An entry that puts those after it under a heading of --help. */
#define OPTION_HEADING(text)                                                                       \
	{                                                                                          \
		.long_name = "", .description = (text)                                             \
	}

/*
 * Parses the options in `entries` and in `more` (which may be NULL), and leaves the operands in
 * argv[1...]. Handles --help. Returns false after a usage message.
 */
bool parse_options(int *argc, char ***argv, const char *operands, const char *summary,
		   const GOptionEntry *entries, const GOptionEntry *more);
/* Frees the values that parsing stored in the entries' variables. */
void free_options(const GOptionEntry *entries);
enum status usage_error(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Whether the descriptor is a terminal that wants colour. */
bool wants_color(int descriptor);
/* To standard error. */
void report_diagnostic(const tsdl_diagnostic *diagnostic);
/* Reports all that the error says, and frees it. */
enum status report_error(tsdl_error *error);
/* The same, but STATUS_USAGE if the library has refused an option or an operand. */
enum status report_error_or_misuse(tsdl_error *error);

/*
 * Standard output, or a file that gets its name only once it is complete. A file whose name ends in
 * .gz is compressed.
 */
struct output {
	tsdl_sink sink;
	int descriptor;
	int errno_value; /* of the first write that failed */
	char *path;
	char *temporary_path;
	struct gzFile_s *compressed; /* or NULL */
	/* On a terminal the sink escapes control characters, unless the caller clears this. */
	bool escapes_controls;
	char held[4]; /* the start of a character that the next write completes */
	size_t held_size;
};

/* `path` is NULL or "-" for standard output. Returns false after a message. */
bool output_open(struct output *output, const char *path);
/* The same, but a file is written under its own name, so that it can be read as it grows. */
bool output_open_in_place(struct output *output, const char *path);
/* Unbuffered unless it is compressed, and never escaped. Returns false once a write has failed. */
bool output_write(struct output *output, const void *bytes, size_t size);
/* Publishes the file if `keep` is set and all writes succeeded. Reports a failed write. */
enum status output_close(struct output *output, bool keep);
/* To standard output. */
enum status print_text(const char *text);

/*
 * Has a fatal signal remove `path`: a file, or a folder of `*file_count` files named 0, 1 and so
 * on. NULL ends that.
 */
void remove_if_interrupted(const char *path, const guint *file_count);
bool is_same_file(const char *path, const char *other);

#endif
