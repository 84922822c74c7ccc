#include "tests/reference/ways.h"

#include <glib.h>
#include <inttypes.h>
#include <string.h>

enum {
	MOST_PATHS = 200, /* of one event */
	MOST_MARKED_EVENTS = 3000
};

/* A row of a batch, as a member of its group. */
struct member {
	size_t group, rank;
	const tsdl_column *columns;
	size_t column_count;
};

struct walk {
	tsdl_batch *batch;
	const struct member *member;
	const tsdl_event *event;
	GString *path;
	unsigned paths_left;
};

static uint64_t bits_of(const tsdl_field *field)
{
	double real = tsdl_field_double(field);
	uint64_t bits =
		field->kind == TSDL_KIND_BOOLEAN ? tsdl_field_bool(field) : tsdl_field_uint(field);

	if (field->kind == TSDL_KIND_FLOAT)
		memcpy(&bits, &real, sizeof bits);
	return bits;
}

static bool texts_agree(tsdl_text text, const tsdl_field *field)
{
	size_t length;
	const void *bytes = field->kind == TSDL_KIND_BLOB
				    ? (const void *)tsdl_field_bytes(field, &length)
				    : tsdl_field_string(field, &length);

	return text.length == length && memcmp(text.bytes, bytes, length) == 0;
}

static bool elements_agree(const tsdl_column *column, size_t rank, const tsdl_field *array)
{
	size_t at = column->offsets[rank];

	if (column->offsets[rank + 1] - at != tsdl_field_length(array))
		return false;
	for (tsdl_field element = tsdl_field_child(array, 0); element.type;
	     tsdl_field_next(array, &element))
		if (column->as.uint[at++] != bits_of(&element))
			return false;
	return true;
}

static bool cursors_agree(const tsdl_field *one, const tsdl_field *other)
{
	size_t size, other_size;
	const uint8_t *bytes = tsdl_field_bytes(one, &size);
	const uint8_t *other_bytes = tsdl_field_bytes(other, &other_size);

	return one->kind == other->kind && one->position == other->position &&
	       tsdl_field_length(one) == tsdl_field_length(other) && size == other_size &&
	       memcmp(bytes, other_bytes, size) == 0;
}

static bool column_agrees(const tsdl_column *column, size_t rank, const tsdl_field *field)
{
	if (!column || (column->is_present && !column->is_present[rank]))
		return false;
	if (column->offsets)
		return elements_agree(column, rank, field);
	if (column->kind != field->kind)
		return false;
	if (field->kind >= TSDL_KIND_UNSIGNED && field->kind <= TSDL_KIND_BIT_MAP)
		return column->as.uint[rank] == bits_of(field);
	if (field->kind == TSDL_KIND_STRING || field->kind == TSDL_KIND_BLOB)
		return texts_agree(column->as.text[rank], field);
	return cursors_agree(&column->as.field[rank], field);
}

/* False if the child has no path. */
static bool append_step(GString *path, const tsdl_field *parent, const tsdl_field *child)
{
	if (parent->kind == TSDL_KIND_ARRAY)
		g_string_append_printf(path, "[%" PRIu64 "]", child->index);
	else if (child->name)
		g_string_append_c(path, '.');
	for (const char *next = child->name; next && *next; next++)
		g_string_append_len(g_string_append(path, strchr(".\\", *next) ? "\\" : ""), next,
				    1);
	return parent->kind != TSDL_KIND_VARIANT || child->name;
}

/* Every field that cursors reach is also reached by its path. On failure, `path` says which. */
static bool paths_agree(struct walk *walk, const tsdl_field *field, bool has_own_path)
{
	const char *path = walk->path->str;
	size_t length = walk->path->len;
	tsdl_field named = tsdl_event_field(walk->event, path);

	if (has_own_path &&
	    (!cursors_agree(&named, field) ||
	     !column_agrees(tsdl_batch_column(walk->batch, walk->member->group, path),
			    walk->member->rank, field)))
		return false;
	for (tsdl_field child = tsdl_field_child(field, 0); child.type && walk->paths_left;
	     tsdl_field_next(field, &child)) {
		walk->paths_left--;
		/* A name with a bracket may hide an element. */
		if (child.name && strchr(child.name, '['))
			walk->paths_left = 0;
		else if (append_step(walk->path, field, &child) &&
			 !paths_agree(walk, &child, field->kind != TSDL_KIND_OPTIONAL))
			return false;
		g_string_truncate(walk->path, length);
	}
	return true;
}

static char *compare_fields(tsdl_batch *batch, const struct member *member, const tsdl_event *event)
{
	g_autoptr(GString) path = g_string_new(NULL);
	size_t count;
	const tsdl_value *values = tsdl_event_values(event, &count);
	/* Each path loads a whole column, so only the first and some later rows try them all. */
	struct walk walk = { batch, member, event, path,
			     member->rank & (member->rank - 1) ? 0 : MOST_PATHS };

	if (count != member->column_count)
		return g_strdup("the number of columns");
	for (size_t i = 0; i < count; i++) {
		tsdl_field field = tsdl_event_field(event, values[i].path);

		if (field.type != values[i].type ||
		    strcmp(member->columns[i].path, values[i].path) != 0 ||
		    !column_agrees(&member->columns[i], member->rank, &field))
			return g_strdup(values[i].path);
	}
	for (tsdl_scope scope = 0; scope <= TSDL_SCOPE_PAYLOAD && walk.paths_left; scope++) {
		tsdl_field root = tsdl_event_scope(event, scope);

		g_string_assign(path, tsdl_scope_name(scope));
		if (root.type && !paths_agree(&walk, &root, true))
			return g_strdup_printf("the path %s", path->str);
	}
	return NULL;
}

static char *compare_row(tsdl_batch *batch, size_t row, const struct member *member,
			 const tsdl_event *event)
{
	const tsdl_event *shown = tsdl_batch_event(batch, row);
	int64_t time;

	if (!event || !member->columns)
		return g_strdup("its existence");
	if (tsdl_event_class_index(tsdl_batch_group_class(batch, member->group)) !=
	    tsdl_event_class_index(tsdl_event_get_class(event)))
		return g_strdup("the class");
	if (tsdl_batch_times(batch)[row] != (tsdl_event_time(event, &time) ? time : TSDL_NO_TIME))
		return g_strdup("the time");
	if (tsdl_event_position(shown) != tsdl_event_position(event) ||
	    strcmp(tsdl_packet_file(tsdl_event_packet(shown)),
		   tsdl_packet_file(tsdl_event_packet(event))) != 0)
		return g_strdup("the place");
	return compare_fields(batch, member, event);
}

static struct member *list_members(tsdl_batch *batch)
{
	struct member *members = g_new0(struct member, tsdl_batch_row_count(batch));

	for (size_t group = 0; group < tsdl_batch_group_count(batch); group++) {
		size_t count, column_count;
		const uint32_t *rows = tsdl_batch_group_rows(batch, group, &count);
		const tsdl_column *columns = tsdl_batch_columns(batch, group, &column_count);

		for (size_t i = 0; i < count; i++)
			members[rows[i]] = (struct member){ group, i, columns, column_count };
	}
	return members;
}

char *compare_batches(tsdl_reader *by_event, tsdl_reader *by_batch, uint64_t *events)
{
	*events = 0;
	for (tsdl_batch *batch; (batch = tsdl_reader_next_batch(by_batch, NULL));) {
		g_autofree struct member *members = list_members(batch);

		for (size_t row = 0; row < tsdl_batch_row_count(batch); row++, ++*events) {
			g_autofree char *what = compare_row(batch, row, &members[row],
							    tsdl_reader_next(by_event, NULL));

			if (what)
				return g_strdup_printf("row %" PRIu64 " differs in %s", *events,
						       what);
		}
	}
	return tsdl_reader_next(by_event, NULL) ? g_strdup("the batches end early") : NULL;
}

static bool losses_agree(const tsdl_summary *summary, size_t index, const tsdl_step *step)
{
	const tsdl_stream *stream;
	const tsdl_loss *loss = tsdl_summary_loss(summary, index, &stream);

	return loss && loss->count == step->loss->count && loss->begin == step->loss->begin &&
	       tsdl_stream_index(stream) == tsdl_stream_index(tsdl_packet_stream(step->packet));
}

char *compare_summary(tsdl_reader *by_step, tsdl_reader *summarized)
{
	tsdl_summary *summary;
	tsdl_totals own = { .first = INT64_MAX, .last = INT64_MIN };
	uint64_t messages = 0;
	bool agrees = true;
	int64_t time;

	tsdl_reader_summarize(summarized, &summary, NULL);
	for (const tsdl_step *step; (step = tsdl_reader_step(by_step))->kind != TSDL_STEP_END;) {
		own.events += step->kind == TSDL_STEP_EVENT;
		own.packets += step->kind == TSDL_STEP_PACKET;
		messages += step->diagnostic != NULL;
		if (step->loss && own.losses++ < 10000)
			agrees &= losses_agree(summary, own.losses - 1, step);
		if (step->kind == TSDL_STEP_EVENT && tsdl_event_time(step->event, &time)) {
			own.has_times = true;
			own.first = MIN(own.first, time);
			own.last = MAX(own.last, time);
		}
	}
	const tsdl_totals *all = tsdl_summary_totals(summary, NULL);

	agrees &=
		all->events == own.events && all->packets == own.packets &&
		all->losses == own.losses && all->has_times == own.has_times &&
		(!own.has_times || (all->first == own.first && all->last == own.last)) &&
		tsdl_summary_error_count(summary) + tsdl_summary_warning_count(summary) == messages;
	tsdl_summary_free(summary);
	return agrees ? NULL : g_strdup("the summary differs from the steps");
}

struct bookmark {
	tsdl_position *position;
	guint next; /* the index of the event after it */
	tsdl_event *copy;
};

static void hash_field(GChecksum *sum, const tsdl_field *field, unsigned *budget)
{
	uint64_t bits = bits_of(field);
	const char *text = tsdl_field_c_string(field);

	g_checksum_update(sum, (const guchar *)&bits, sizeof bits);
	g_checksum_update(sum, (const guchar *)text, (gssize)strlen(text));
	for (tsdl_field child = tsdl_field_child(field, 0); child.type && *budget;
	     tsdl_field_next(field, &child)) {
		--*budget;
		hash_field(sum, &child, budget);
	}
}

static char *describe(const tsdl_event *event)
{
	g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_MD5);
	int64_t time = 0;

	if (!event)
		return g_strdup("the end");
	for (tsdl_scope scope = 0; scope <= TSDL_SCOPE_PAYLOAD; scope++) {
		tsdl_field root = tsdl_event_scope(event, scope);

		hash_field(sum, &root, &(unsigned){ MOST_PATHS });
	}
	const tsdl_packet *packet = tsdl_event_packet(event);

	tsdl_event_time(event, &time);
	return g_strdup_printf("%s, packet %" PRIu64 ", bit %" PRIu64 ", at %" PRId64 ": %s",
			       tsdl_packet_file(packet), tsdl_packet_number(packet),
			       tsdl_event_position(event), time, g_checksum_get_string(sum));
}

static char *compare_with(const GPtrArray *events, guint index, const tsdl_event *event,
			  const char *way)
{
	g_autofree char *found = describe(event);

	if (strcmp(found, events->pdata[index]) == 0)
		return NULL;
	return g_strdup_printf("%s gives %s for %s", way, found, (char *)events->pdata[index]);
}

static char *return_to(tsdl_reader *reader, const struct bookmark *bookmark,
		       const GPtrArray *events)
{
	char *difference = compare_with(events, bookmark->next, bookmark->copy, "a copy");

	tsdl_reader_seek_position(reader, bookmark->position, NULL);

	/* A position that is saved at once is the same one. */
	tsdl_position *again = tsdl_reader_tell(reader, NULL);

	tsdl_reader_seek_position(reader, again, NULL);
	tsdl_position_free(again);
	for (guint i = bookmark->next; !difference && i < MIN(events->len, bookmark->next + 20);
	     i++)
		difference = compare_with(events, i, tsdl_reader_next(reader, NULL), "a position");
	return difference;
}

char *compare_positions(tsdl_reader *reader)
{
	g_autoptr(GPtrArray) events = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GArray) bookmarks = g_array_new(FALSE, FALSE, sizeof(struct bookmark));
	const tsdl_event *event;
	char *difference = NULL;

	do {
		bool is_marked = events->len < 10 || events->len % 7 == 0;
		struct bookmark bookmark = { is_marked ? tsdl_reader_tell(reader, NULL) : NULL,
					     events->len, NULL };

		event = tsdl_reader_next(reader, NULL);
		g_ptr_array_add(events, describe(event));
		if (is_marked) {
			bookmark.copy = tsdl_event_copy(event);
			g_array_append_val(bookmarks, bookmark);
		}
	} while (event && events->len < MOST_MARKED_EVENTS);
	for (guint i = bookmarks->len; i--;) {
		struct bookmark *bookmark = &g_array_index(bookmarks, struct bookmark, i);

		if (!difference)
			difference = return_to(reader, bookmark, events);
		tsdl_position_free(bookmark->position);
		tsdl_event_free(bookmark->copy);
	}
	return difference;
}
