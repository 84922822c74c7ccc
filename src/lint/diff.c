/*
 * A unified diff of a fixed text. The fixes say what was kept, so there is nothing to search for.
 */
#include <string.h>

#include "lint/fix.h"

enum {
	CONTEXT_LINES = 3
};

/* Lines are those of patch(1): only LF ends one. */
struct lines {
	const char *text;
	GArray *starts; /* and last the length of the text */
	unsigned count;
};

/* The lines [begin, end) of each text replace each other. */
struct change {
	unsigned old_begin, old_end, new_begin, new_end;
};

static struct lines split_lines(const struct source_text *source)
{
	GArray *starts = g_array_new(FALSE, FALSE, sizeof(uint32_t));

	for (uint32_t offset = 0; offset <= source->length; offset++)
		if (!offset || offset == source->length || source->text[offset - 1] == '\n')
			g_array_append_val(starts, offset);
	return (struct lines){ source->text, starts, starts->len - 1 };
}

static uint32_t start_of(const struct lines *lines, unsigned line)
{
	return g_array_index(lines->starts, uint32_t, line);
}

static void add_change(GArray *changes, struct change change)
{
	if (change.old_begin < change.old_end || change.new_begin < change.new_end)
		g_array_append_val(changes, change);
}

/* An old line is unchanged if one run keeps all of it, and it is a whole line of the new text. */
static GArray *find_changes(const struct lines *old, const struct lines *new, const GArray *kept)
{
	GArray *changes = g_array_new(FALSE, FALSE, sizeof(struct change));
	struct change open = { 0 };
	unsigned line = 0, partner = 0;

	for (unsigned i = 0; i < kept->len; i++) {
		const struct kept_run *run = &g_array_index(kept, struct kept_run, i);

		for (;
		     line < old->count && start_of(old, line + 1) <= run->old_offset + run->length;
		     line++) {
			if (start_of(old, line) < run->old_offset)
				continue;

			uint32_t begin = run->new_offset + (start_of(old, line) - run->old_offset);
			uint32_t end = begin + (start_of(old, line + 1) - start_of(old, line));

			while (start_of(new, partner) < begin)
				partner++;
			if (start_of(new, partner) != begin || start_of(new, partner + 1) != end)
				continue;
			open.old_end = line;
			open.new_end = partner;
			add_change(changes, open);
			open = (struct change){ .old_begin = line + 1, .new_begin = partner + 1 };
		}
	}
	open.old_end = old->count;
	open.new_end = new->count;
	add_change(changes, open);
	return changes;
}

static void append_lines(GString *out, char mark, const struct lines *lines, unsigned begin,
			 unsigned end)
{
	for (unsigned line = begin; line < end; line++) {
		g_string_append_c(out, mark);
		g_string_append_len(out, lines->text + start_of(lines, line),
				    start_of(lines, line + 1) - start_of(lines, line));
		if (out->str[out->len - 1] != '\n')
			g_string_append(out, "\n\\ No newline at end of file\n");
	}
}

static void append_hunk(GString *out, const struct lines *old, const struct lines *new,
			const struct change *first, const struct change *last)
{
	unsigned before = MIN(first->old_begin, CONTEXT_LINES);
	unsigned after = MIN(old->count - last->old_end, CONTEXT_LINES);
	unsigned shown = first->old_begin - before;

	g_string_append_printf(out, "@@ -%u,%u +%u,%u @@\n", shown + 1,
			       before + last->old_end - first->old_begin + after,
			       first->new_begin - before + 1,
			       before + last->new_end - first->new_begin + after);
	for (const struct change *change = first; change <= last; change++) {
		append_lines(out, ' ', old, shown, change->old_begin);
		append_lines(out, '-', old, change->old_begin, change->old_end);
		append_lines(out, '+', new, change->new_begin, change->new_end);
		shown = change->old_end;
	}
	append_lines(out, ' ', old, shown, shown + after);
}

/* patch(1) and git read an unusual name as a C string. */
static void append_names(GString *out, const char *name)
{
	g_autofree char *escaped = g_strescape(name, NULL);
	const char *quote = strcmp(escaped, name) != 0 || strchr(name, ' ') ? "\"" : "";

	g_string_append_printf(out, "--- %s%s%s\n+++ %s%s%s\n", quote, escaped, quote, quote,
			       escaped, quote);
}

void append_diff(GString *out, const struct source_text *old, const struct fixed_text *fixed)
{
	struct lines old_lines = split_lines(old),
		     new_lines = split_lines(&fixed->metadata->source);
	g_autoptr(GArray) found = find_changes(&old_lines, &new_lines, fixed->kept);
	const struct change *changes = (const struct change *)(void *)found->data;

	append_names(out, old->name);
	for (unsigned first = 0, last = 0; first < found->len; first = ++last) {
		while (last + 1 < found->len &&
		       changes[last + 1].old_begin - changes[last].old_end <= 2 * CONTEXT_LINES)
			last++;
		append_hunk(out, &old_lines, &new_lines, &changes[first], &changes[last]);
	}
	g_array_unref(old_lines.starts);
	g_array_unref(new_lines.starts);
}
