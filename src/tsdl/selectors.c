/* Which values of a tag choose which option of a variant. */
#include "tsdl/links.h"

static GHashTable *labels_of(struct compiler *compiler, const tsdl_type *tag)
{
	GHashTable *labels = g_hash_table_lookup(compiler->labels, tag->mappings);

	if (!labels || g_hash_table_size(labels) != tag->mapping_count) {
		labels = g_hash_table_new(g_str_hash, g_str_equal);
		for (size_t i = 0; i < tag->mapping_count; i++)
			g_hash_table_insert(labels, (void *)tag->mappings[i].label,
					    (void *)&tag->mappings[i]);
		g_hash_table_insert(compiler->labels, (void *)tag->mappings, labels);
	}
	return labels;
}

static const tsdl_mapping *find_label(GHashTable *labels, GHashTable *options, const char *name)
{
	const tsdl_mapping *mapping = g_hash_table_lookup(labels, name);

	if (!mapping && *name == '_' && !g_hash_table_contains(options, name + 1))
		mapping = g_hash_table_lookup(labels, name + 1);
	return mapping;
}

static void report_option(struct compiler *compiler, const tsdl_member *option,
			  const tsdl_type *tag, GHashTable *options, const char *tag_name)
{
	struct guess guess = { .written = option->declared_name };

	for (size_t i = 0; i < tag->mapping_count && compiler->guessing_left > UINT16_MAX; i++)
		weigh_candidate(compiler, &guess,
				g_hash_table_contains(options, tag->mappings[i].label)
					? ""
					: tag->mappings[i].label);
	suggest(report(compiler, OPTION_WITHOUT_LABEL, option->span,
		       "the option '%s' is never chosen, as the tag '%.200s' has no such label",
		       option->declared_name, tag_name),
		guess.best);
}

static void report_unchosen(struct compiler *compiler, const tsdl_type *variant,
			    const tsdl_type *tag, GHashTable *options, bool has_choice)
{
	struct link *link = link_of(variant->reference);
	const char *name = variant->reference->text;

	compiler->unreported_faults += !has_choice;
	if (!has_choice && !link->is_reported) {
		add_note(compiler,
			 report(compiler, INVALID_VARIANT, variant->reference->span,
				"no label of the tag '%s' is the name of an option", name),
			 tag->mapping_count ? tag->mappings[0].span : tag->span,
			 "its labels start here");
		link->is_reported = true;
	}
	if (!has_choice || link->has_idle_option)
		return;
	for (size_t i = 0; i < variant->member_count; i++)
		if (!variant->members[i].range_count) {
			report_option(compiler, &variant->members[i], tag, options, name);
			link->has_idle_option = true;
		}
}

void select_options(struct compiler *compiler, tsdl_type *variant, const tsdl_type *tag)
{
	GHashTable *labels = labels_of(compiler, tag);
	g_autoptr(GHashTable) options = g_hash_table_new(g_str_hash, g_str_equal);
	bool has_choice = false;

	for (size_t i = 0; i < variant->member_count; i++)
		g_hash_table_add(options, (void *)variant->members[i].declared_name);
	variant->has_signed_ranges = tag->kind == TSDL_KIND_SIGNED;
	for (size_t i = 0; i < variant->member_count; i++) {
		tsdl_member *option = &variant->members[i];
		const tsdl_mapping *mapping = find_label(labels, options, option->declared_name);

		if (mapping && !spend(compiler, mapping->range_count - 1, variant->span))
			return;
		if (mapping && strcmp(mapping->label, option->declared_name) != 0)
			unportable(compiler, option->span,
				   "an option with an underscore that its label lacks");
		option->ranges = mapping ? mapping->ranges : NULL;
		option->range_count = mapping ? mapping->range_count : 0;
		has_choice |= mapping != NULL;
	}
	if (variant->member_count)
		report_unchosen(compiler, variant, tag, options, has_choice);
}
