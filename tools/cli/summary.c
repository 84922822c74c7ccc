#include "tools/cli/summary.h"

#include <inttypes.h>

static int compare_names(const void *a, const void *b)
{
	return g_strcmp0(((const struct name_count *)a)->name,
			 ((const struct name_count *)b)->name);
}

static int compare_counts(const void *a, const void *b)
{
	uint64_t first = ((const struct name_count *)a)->count,
		 second = ((const struct name_count *)b)->count;

	return (first < second) - (first > second);
}

GArray *count_names(const tsdl_reader *reader, const tsdl_summary *found)
{
	GArray *names = g_array_new(FALSE, FALSE, sizeof(struct name_count));
	guint kept = 0;

	for (size_t i = 0; i < tsdl_reader_event_class_count(reader); i++) {
		const tsdl_event_class *event_class = tsdl_reader_event_class(reader, i);
		struct name_count entry = { tsdl_event_class_name(event_class),
					    tsdl_summary_event_count(found, event_class) };

		if (entry.count)
			g_array_append_val(names, entry);
	}
	g_array_sort(names, compare_names);
	for (guint i = 0; i < names->len; i++) {
		struct name_count *all = (struct name_count *)names->data;

		if (kept && compare_names(&all[kept - 1], &all[i]) == 0)
			all[kept - 1].count += all[i].count;
		else
			all[kept++] = all[i];
	}
	g_array_set_size(names, kept);
	g_array_sort(names, compare_counts);
	return names;
}

char *format_uuid(const tsdl_metadata *metadata)
{
	const uint8_t *uuid = tsdl_metadata_uuid(metadata);

	if (!uuid)
		return NULL;
	GString *text = g_string_new(NULL);

	for (int i = 0; i < 16; i++)
		g_string_append_printf(text, "%s%02x", i >= 4 && i <= 10 && i % 2 == 0 ? "-" : "",
				       uuid[i]);
	return g_string_free(text, FALSE);
}

char *format_integer(const tsdl_attribute *entry)
{
	uint64_t natural;
	int64_t integer;

	if (tsdl_attribute_uint(entry, &natural))
		return g_strdup_printf("%" PRIu64, natural);
	return tsdl_attribute_int(entry, &integer) ? g_strdup_printf("%" PRId64, integer) : NULL;
}
