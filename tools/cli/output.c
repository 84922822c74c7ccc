/* Where results go. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#ifdef HAVE_ZLIB
#include <zlib.h>
#endif

#include "tools/cli/cli.h"

#define RECORD_SEPARATOR 0x1E /* starts each fragment of CTF 2 metadata */

/* For the signal handler. */
static const char *_Atomic doomed_path;
static const guint *_Atomic doomed_file_count;

static void remove_numbered_files(const char *path, guint count)
{
	int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	for (guint i = 0; folder >= 0 && i < count; i++) {
		char name[16] = "", *start = name + sizeof name - 1;

		for (guint rest = i; rest || !*start; rest /= 10)
			*--start = (char)('0' + rest % 10);
		unlinkat(folder, start, 0);
	}
	rmdir(path);
}

static void remove_and_die(int number)
{
	const char *path = doomed_path;
	const guint *file_count = doomed_file_count;

	if (path && file_count)
		remove_numbered_files(path, *file_count);
	else if (path)
		unlink(path);
	raise(number);
}

void remove_if_interrupted(const char *path, const guint *file_count)
{
	static const int numbers[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM };
	struct sigaction action = { .sa_handler = remove_and_die, .sa_flags = SA_RESETHAND }, old;

	doomed_file_count = file_count;
	doomed_path = path;
	for (size_t i = 0; path && i < G_N_ELEMENTS(numbers); i++)
		if (sigaction(numbers[i], NULL, &old) == 0 && old.sa_handler == SIG_DFL)
			sigaction(numbers[i], &action, NULL);
}

bool is_same_file(const char *path, const char *other)
{
	struct stat first, second;

	return path && other && stat(path, &first) == 0 && stat(other, &second) == 0 &&
	       first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

#ifdef HAVE_ZLIB
static int errno_of_zlib(int code)
{
	return code == Z_OK ? 0 : code == Z_ERRNO ? errno : ENOMEM;
}

/* A file that grows under its own name can be read up to the last write. */
static void write_compressed(struct output *output, const void *bytes, size_t size)
{
	int code = Z_OK;

	if (gzfwrite(bytes, 1, size, output->compressed) != size)
		gzerror(output->compressed, &code);
	else if (!output->temporary_path)
		code = gzflush(output->compressed, Z_SYNC_FLUSH);
	output->errno_value = errno_of_zlib(code);
}
#endif

/* Returns an errno value. */
static int close_file(struct output *output)
{
#ifdef HAVE_ZLIB
	if (output->compressed)
		return errno_of_zlib(gzclose(g_steal_pointer(&output->compressed)));
#endif
	return close(output->descriptor) == 0 ? 0 : errno;
}

bool output_write(struct output *output, const void *bytes, size_t size)
{
#ifdef HAVE_ZLIB
	if (output->compressed) {
		if (size && !output->errno_value)
			write_compressed(output, bytes, size);
		return !output->errno_value;
	}
#endif
	for (const char *next = bytes; size && !output->errno_value;) {
		ssize_t written = write(output->descriptor, next, size);

		if (written >= 0) {
			next += written;
			size -= written;
		} else if (errno == EAGAIN) {
			poll(&(struct pollfd){ .fd = output->descriptor, .events = POLLOUT }, 1,
			     -1);
		} else if (errno != EINTR) {
			output->errno_value = errno;
		}
	}
	return !output->errno_value;
}

/* Returns where it stopped: at `end`, or where only more bytes can tell what to show. */
static const char *escape_controls(GString *shown, const char *at, const char *end, bool is_last)
{
	while (at < end) {
		gunichar character = *at ? g_utf8_get_char_validated(at, end - at) : 0;
		bool ends_line = *at == '\n' || (*at == '\r' && at + 1 < end && at[1] == '\n');

		if (!is_last &&
		    ((character == (gunichar)-2 && end - at < 4) || (*at == '\r' && at + 1 == end)))
			break;
		if (character > 0x10FFFF) {
			g_string_append_printf(shown, "\\x%02x", (unsigned char)*at++);
			continue;
		}
		if (!g_unichar_iscntrl(character) || ends_line || *at == '\t' ||
		    *at == RECORD_SEPARATOR)
			g_string_append_unichar(shown, character);
		else
			g_string_append_printf(shown, "\\u%04x", character);
		at = g_utf8_next_char(at);
	}
	return at;
}

static void write_escaped(struct output *output, const char *bytes, size_t size, bool is_last)
{
	g_autoptr(GString) text = g_string_new_len(output->held, (gssize)output->held_size);
	g_autoptr(GString) shown = g_string_new(NULL);

	g_string_append_len(text, bytes, (gssize)size);

	const char *end = text->str + text->len;
	const char *rest = escape_controls(shown, text->str, end, is_last);

	output->held_size = end - rest;
	memcpy(output->held, rest, output->held_size);
	output_write(output, shown->str, shown->len);
}

static int write_to_output(void *data, const void *bytes, size_t size)
{
	struct output *output = data;

	if (output->escapes_controls)
		write_escaped(output, bytes, size, false);
	else
		output_write(output, bytes, size);
	return output->errno_value;
}

static void open_file(struct output *output, const char *path, bool in_place)
{
	struct stat status;
	bool exists = stat(path, &status) == 0;

	/* A device or a pipe cannot be replaced, and a link is followed to the file that can. */
	if (in_place || (exists && !S_ISREG(status.st_mode))) {
		output->path = g_strdup(path);
		output->descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
		return;
	}
	char *target = realpath(path, NULL);
	output->path = g_strdup(target ? target : path);
	free(target);

	g_autofree char *folder = g_path_get_dirname(output->path);
	output->temporary_path = g_build_filename(folder, ".tsdl-XXXXXX", NULL);
	output->descriptor = g_mkstemp_full(output->temporary_path, O_WRONLY | O_CLOEXEC,
					    exists ? (int)(status.st_mode & 0777) : 0666);
	if (output->descriptor >= 0)
		remove_if_interrupted(output->temporary_path, NULL);
}

static bool open_output(struct output *output, const char *path, bool in_place)
{
	*output =
		(struct output){ .sink = { write_to_output, output }, .descriptor = STDOUT_FILENO };

	bool is_compressed = path && g_str_has_suffix(path, ".gz");

#ifndef HAVE_ZLIB
	if (is_compressed) {
		fprintf(stderr,
			"%s: error: cannot compress: tsdl was built without zlib [write-failed]\n",
			path);
		return false;
	}
#endif
	if (path && strcmp(path, "-") != 0 && !is_same_file(path, "/dev/stdout"))
		open_file(output, path, in_place);
	if (output->descriptor >= 0) {
		output->escapes_controls = isatty(output->descriptor);
#ifdef HAVE_ZLIB
		if (is_compressed && output->path)
			output->compressed = gzdopen(output->descriptor, "wb");
		if (is_compressed && output->path && !output->compressed)
			output->errno_value = ENOMEM;
#endif
		return true;
	}
	output->errno_value = errno;
	g_clear_pointer(&output->temporary_path, g_free);
	output_close(output, false);
	return false;
}

bool output_open(struct output *output, const char *path)
{
	return open_output(output, path, false);
}

bool output_open_in_place(struct output *output, const char *path)
{
	return open_output(output, path, true);
}

enum status print_text(const char *text)
{
	struct output output;

	output_open(&output, NULL);
	output_write(&output, text, strlen(text));
	return output_close(&output, true);
}

enum status output_close(struct output *output, bool keep)
{
	if (output->held_size)
		write_escaped(output, "", 0, true);

	int closing = output->path && output->descriptor >= 0 ? close_file(output) : 0;

	if (!output->errno_value)
		output->errno_value = closing;
	if (output->temporary_path) {
		if (keep && !output->errno_value &&
		    rename(output->temporary_path, output->path) != 0)
			output->errno_value = errno;
		if (!keep || output->errno_value)
			unlink(output->temporary_path);
		remove_if_interrupted(NULL, NULL);
	}
	/* A reader that closes its pipe has had all that it wanted. */
	bool failed = output->errno_value && output->errno_value != EPIPE;

	if (failed)
		fprintf(stderr, "%s: error: cannot write: %s [write-failed]\n",
			output->path ? output->path : "standard output",
			g_strerror(output->errno_value));
	g_clear_pointer(&output->path, g_free);
	g_clear_pointer(&output->temporary_path, g_free);
	return failed ? STATUS_FAILED : STATUS_OK;
}
