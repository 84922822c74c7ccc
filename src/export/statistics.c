/* A table of statistics as aligned text, CSV or JSON. */
#include <inttypes.h>
#include <math.h>

#include "analysis/statistics/table.h"
#include "base/digits.h"
#include "base/null_handle.h"
#include "base/real_digits.h"
#include "export/csv/quoting.h"
#include "export/escape.h"
#include "strings/quote.h"

enum {
	OUTPUT_CAPACITY = 1 << 16,
	SECOND = 1000000000,
	BAR_WIDTH = 40,
	/* A wider one, as of C++ names, goes last so that the numbers stay in sight. */
	WIDEST_COLUMN = 80
};

static const struct heading *heading_at(const tsdl_statistics *table, size_t column)
{
	return &g_array_index(table->headings, struct heading, column);
}

/* Needs REAL_ROOM. */
static char *put_number(char *out, const tsdl_cell *cell)
{
	if (cell->kind == TSDL_CELL_REAL)
		return put_shortest_double(out, cell->as.real);
	return cell->kind == TSDL_CELL_NEGATIVE ? put_signed(out, cell->as.sint)
						: put_unsigned(out, cell->as.uint);
}

static void put_exact_number(struct buffer *out, const tsdl_cell *cell)
{
	if (cell->kind == TSDL_CELL_DIGITS)
		buffer_puts(out, cell->as.text.bytes);
	else
		out->next = put_number(buffer_reserve(out, REAL_ROOM), cell);
}

static void put_csv(struct buffer *out, const tsdl_statistics *table)
{
	size_t width = table->headings->len;

	if (!width)
		return;
	for (size_t i = 0; i < width + table->cells->len; i++) {
		tsdl_cell cell = i < width ? name_cell(heading_at(table, i)->name)
					   : g_array_index(table->cells, tsdl_cell, i - width);

		if (cell.kind == TSDL_CELL_TEXT)
			put_csv_text(out, cell.as.text.bytes, cell.as.text.length, false);
		else if (cell.kind != TSDL_CELL_NULL)
			put_exact_number(out, &cell);
		buffer_puts(out, i % width == width - 1 ? "\r\n" : ",");
	}
}

static void put_json_cell(struct buffer *out, const tsdl_cell *cell)
{
	bool is_quoted = cell->kind == TSDL_CELL_REAL && !isfinite(cell->as.real);

	if (cell->kind == TSDL_CELL_NULL) {
		buffer_puts(out, "null");
	} else if (cell->kind == TSDL_CELL_TEXT) {
		put_json_string(out, cell->as.text.bytes, cell->as.text.length);
	} else {
		buffer_puts(out, is_quoted ? "\"" : "");
		put_exact_number(out, cell);
		buffer_puts(out, is_quoted ? "\"" : "");
	}
}

static void put_json(struct buffer *out, const tsdl_statistics *table)
{
	size_t width = table->headings->len;

	buffer_putc(out, '[');
	for (size_t i = 0; i < table->cells->len; i++) {
		buffer_puts(out, i % width ? "," : i ? "},\n{" : "\n{");
		put_json_name(out, heading_at(table, i % width)->name);
		buffer_putc(out, ':');
		put_json_cell(out, &g_array_index(table->cells, tsdl_cell, i));
	}
	buffer_puts(out, table->cells->len ? "}\n]\n" : "]\n");
}

static void append_rounded(GString *out, double value, const char *format, const char *unit)
{
	char text[G_ASCII_DTOSTR_BUF_SIZE];

	g_string_append(out, g_ascii_formatd(text, sizeof text, format, value));
	g_string_append(out, unit);
}

/* Three digits, in a unit that keeps them before the point or just after it. */
static void append_duration(GString *out, double duration)
{
	static const char *const units[] = { " ns", " µs", " ms", " s" };
	size_t unit = 0;

	for (; duration >= 999.5 && unit + 1 < G_N_ELEMENTS(units); unit++)
		duration /= 1000;
	append_rounded(out, duration,
		       !unit || duration >= 99.95 ? "%.0f"
		       : duration >= 9.995        ? "%.1f"
						  : "%.2f",
		       units[unit]);
}

static void append_readable(GString *out, const tsdl_cell *cell, enum unit unit)
{
	bool is_negative = cell->kind == TSDL_CELL_NEGATIVE;
	uint64_t magnitude = is_negative ? -cell->as.uint : cell->as.uint;
	char text[REAL_ROOM];

	if (cell->kind == TSDL_CELL_NULL)
		g_string_append_c(out, '-');
	else if (unit == UNIT_DURATION)
		append_duration(out, cell_to_double(cell));
	else if (unit == UNIT_SHARE)
		append_rounded(out, 100 * cell->as.real, "%.1f", "%");
	else if (cell_has_text(cell))
		append_printable(out, cell->as.text.bytes, cell->as.text.length);
	else if (unit == UNIT_TIME) /* as --begin takes it */
		g_string_append_printf(out, "%s%" PRIu64 ".%09" PRIu64, is_negative ? "-" : "",
				       magnitude / SECOND, magnitude % SECOND);
	else
		g_string_append_len(out, text, put_number(text, cell) - text);
}

static bool continues_histogram(const tsdl_statistics *table, size_t row)
{
	for (size_t i = 0; row && i < table->key_count; i++)
		if (cells_compare(tsdl_statistics_cell(table, row - 1, i),
				  tsdl_statistics_cell(table, row, i)))
			return false;
	return row && table->is_histogram;
}

/* Line 0 has the headings. Returns how wide the text is on a terminal. */
static size_t spell_cell(GString *text, const tsdl_statistics *table, size_t line, size_t column)
{
	const struct heading *heading = heading_at(table, column);
	size_t width = 0;

	g_string_truncate(text, 0);
	if (!line)
		append_printable(text, heading->name,
				 strlen(heading->name) -
					 (heading->unit == UNIT_DURATION ? strlen("_ns") : 0));
	else if (column >= table->key_count || !continues_histogram(table, line - 1))
		append_readable(text, tsdl_statistics_cell(table, line - 1, column), heading->unit);
	for (const char *at = text->str; *at; at = g_utf8_next_char(at)) {
		gunichar character = g_utf8_get_char(at);

		width += g_unichar_iszerowidth(character) ? 0 : g_unichar_iswide(character) ? 2 : 1;
	}
	return width;
}

/* The fullest bin of each histogram gets the whole width. `*most` is its count. */
static size_t bar_length(const tsdl_statistics *table, size_t row, uint64_t *most)
{
	size_t column = table->headings->len - 2, rows = tsdl_statistics_row_count(table);
	uint64_t count = tsdl_statistics_cell(table, row, column)->as.uint;

	if (!continues_histogram(table, row)) {
		*most = count;
		for (size_t next = row + 1; next < rows && continues_histogram(table, next); next++)
			*most = MAX(*most, tsdl_statistics_cell(table, next, column)->as.uint);
	}
	return count ? MAX((size_t)((double)count / (double)*most * BAR_WIDTH + 0.5), 1) : 0;
}

static void append_repeated(GString *out, char character, size_t count)
{
	while (count--)
		g_string_append_c(out, character);
}

struct column_look {
	size_t width;
	bool has_text; /* then it is aligned on the left */
};

struct text_line {
	GString *text;
	size_t blanks; /* that are due before the next text */
};

/* `width` is that of `cell` on a terminal. */
static void append_cell(struct text_line *line, const GString *cell, size_t width,
			struct column_look look)
{
	size_t room = MIN(look.width, WIDEST_COLUMN), rest = room - MIN(width, room);

	line->blanks += look.has_text ? 0 : rest;
	if (cell->len) {
		append_repeated(line->text, ' ', line->blanks);
		g_string_append(line->text, cell->str);
		line->blanks = 0;
	}
	line->blanks += 2 + (look.has_text ? rest : 0);
}

static void put_text(struct buffer *out, const tsdl_statistics *table)
{
	size_t columns = table->headings->len, rows = tsdl_statistics_row_count(table);
	g_autofree struct column_look *looks = g_new0(struct column_look, columns);
	g_autoptr(GString) cell = g_string_new(NULL);
	g_autoptr(GString) whole = g_string_new(NULL);
	uint64_t most = 0;

	for (size_t line = 0; line <= rows; line++) {
		for (size_t i = 0; i < columns; i++) {
			size_t width = spell_cell(cell, table, line, i);

			looks[i].width = MAX(looks[i].width, width);
			looks[i].has_text |=
				line &&
				tsdl_statistics_cell(table, line - 1, i)->kind == TSDL_CELL_TEXT;
		}
	}
	for (size_t line = 0; line <= rows; line++) {
		struct text_line made = { g_string_truncate(whole, 0), 0 };

		for (size_t i = 0; i < columns; i++)
			if (looks[i].width <= WIDEST_COLUMN)
				append_cell(&made, cell, spell_cell(cell, table, line, i),
					    looks[i]);
		if (table->is_histogram) {
			append_repeated(g_string_truncate(cell, 0), '#',
					line ? bar_length(table, line - 1, &most) : 0);
			append_cell(&made, cell, cell->len,
				    (struct column_look){ BAR_WIDTH, true });
		}
		for (size_t i = 0; i < columns; i++)
			if (looks[i].width > WIDEST_COLUMN)
				append_cell(&made, cell, spell_cell(cell, table, line, i),
					    looks[i]);
		buffer_put(out, whole->str, whole->len);
		buffer_putc(out, '\n');
	}
}

bool tsdl_statistics_write(const tsdl_statistics *statistics, tsdl_statistics_format format,
			   const tsdl_sink *sink, tsdl_error **error)
{
	if (!statistics)
		return error_null(error);
	static void (*const writers[])(struct buffer *, const tsdl_statistics *) = {
		[TSDL_STATISTICS_TEXT] = put_text,
		[TSDL_STATISTICS_CSV] = put_csv,
		[TSDL_STATISTICS_JSON] = put_json,
	};
	struct buffer out;

	if ((size_t)format >= G_N_ELEMENTS(writers))
		return error_set(error, CHECK_BAD_ARGUMENT, NULL, "there is no such format");
	buffer_init(&out, sink, OUTPUT_CAPACITY);
	writers[format](&out, statistics);

	bool is_written = buffer_finish(&out, error);

	buffer_clear(&out);
	return is_written;
}
