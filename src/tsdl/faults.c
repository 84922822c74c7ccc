/* What an error in an entry of the root costs, when metadata is salvaged. See model/salvage.h. */
#include "tsdl/compiler.h"

static void *last_of(const GPtrArray *list)
{
	return list->pdata[list->len - 1];
}

static void give_up(struct compiler *compiler, const struct root_entry *entry)
{
	for (struct type_name *name = entry->names; name != entry->older_names; name = name->next)
		name->type = compiler->broken;
	if (entry->block == KEYWORD_EVENT)
		((struct event_block *)last_of(compiler->events))->event_class->is_faulty = true;
	else if (entry->block == KEYWORD_STREAM)
		((struct stream_block *)last_of(compiler->streams))->stream_class->is_faulty = true;
	else if (entry->block == KEYWORD_TRACE)
		compiler->metadata->is_beyond_salvage = true;
}

/* Whether it looks like the rest of the entry before it, which a '}' too many has ended early. */
static bool is_spilt(const struct compiler *compiler, const struct entry *entry)
{
	const char *text = compiler->metadata->source.text;
	int depth = 0;

	for (uint32_t i = entry->span.begin;
	     entry->kind == ENTRY_LOST && i < entry->span.end && depth >= 0; i++)
		depth += (text[i] == '{') - (text[i] == '}');
	return depth < 0 || entry->kind == ENTRY_VALUE || entry->kind == ENTRY_TYPE;
}

/* The rest would be misread without a block that the lost text may have been. */
static bool may_hide_vital_block(struct compiler *compiler)
{
	return compiler->stream_keyword->is_suspect ||
	       syntax_intern(&compiler->tree, "trace")->is_suspect ||
	       syntax_intern(&compiler->tree, "clock")->is_suspect;
}

void confine_faults(struct compiler *compiler, const struct entry *entry, struct root_entry added)
{
	tsdl_metadata *metadata = compiler->metadata;
	bool adds_anything = added.block || added.names != added.older_names;

	if (added.block || (adds_anything && !entry->is_faulty))
		compiler->latest = added;
	if (!entry->is_faulty)
		return;
	if (adds_anything) {
		give_up(compiler, &added);
		return;
	}
	metadata->has_lost_text = true;
	metadata->is_beyond_salvage |= may_hide_vital_block(compiler);
	if (is_spilt(compiler, entry)) {
		give_up(compiler, &compiler->latest);
		/* Types may have used that clock already. */
		metadata->is_beyond_salvage |= compiler->latest.block == KEYWORD_CLOCK;
		compiler->latest = (struct root_entry){ 0 };
	}
}
