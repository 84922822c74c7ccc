/* Names such as $tid in filters and columns, and the stages that they call for. */
#include "reader/reader.h"
#include "reader/stages.h"

static void meet_needs(tsdl_reader *reader, enum need needs)
{
	if (needs & NEEDS_THREADS)
		tsdl_reader_track_threads(reader);
}

void reader_provide_names(tsdl_reader *reader, const char *const *names)
{
	for (; names && *names; names++)
		if (computed_name_find(*names))
			meet_needs(reader, computed_name_find(*names)->needs);
}

bool tsdl_reader_select_where(tsdl_reader *reader, const char *expression, tsdl_error **error)
{
	struct catalog *catalog = &reader->catalog;
	struct selection *selection = &reader->selection;
	struct filter_tree *tree = filter_parse(expression, error);
	g_autoptr(tsdl_diagnostics) found = diagnostics_new();

	if (!tree)
		return false;
	filter_check(tree, catalog->event_classes, reader_annotator(reader), catalog->is_following,
		     found);
	if (found->fatal_count) {
		filter_tree_free(tree);
		return error_from_list(error, found);
	}
	for (guint i = 0; i < found->items->len; i++)
		catalog_report(catalog, diagnostic_copy(found->items->pdata[i]));
	if (!selection->filter)
		selection->filter = filter_new(reader_annotator(reader));
	filter_add(selection->filter, tree);
	meet_needs(reader, selection->filter->needs);
	reader_change_selection(reader);
	return true;
}
