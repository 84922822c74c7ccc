/* Cuts a JSON metadata text into its fragments, and tells the dialects apart. */
#include "ctf2/compile.h"

#include "ctf2/compiler.h"
#include "model/salvage.h"

/* Real metadata needs less than one step for each of its bytes. */
enum {
	WORK_PER_USE = 4,
	WORK_PER_BYTE = 4
};

/* Skips white space, record separators, and the NULs that pad a file. */
static uint32_t skip_filler(const struct source_text *source, uint32_t offset, bool *is_separated)
{
	*is_separated = false;
	for (offset = json_skip_space(source, offset); offset < source->length;
	     offset = json_skip_space(source, offset + 1)) {
		if (source->text[offset] == RECORD_SEPARATOR)
			*is_separated = true;
		else if (source->text[offset])
			break;
	}
	return offset;
}

static uint32_t next_separator(const struct source_text *source, uint32_t offset)
{
	const char *found =
		memchr(source->text + offset, RECORD_SEPARATOR, source->length - offset);

	return found ? (uint32_t)(found - source->text) : source->length;
}

/* `start` has the properties before the syntax error. LTTng sorts them, which puts "type" last. */
static void name_broken_event(const struct ctf2 *ctf2, const json_value *start, guint first_finding)
{
	const GPtrArray *findings = ctf2->metadata->diagnostics->items;
	const char *type = tsdl_attribute_string(attribute_find(start, "type"));
	const char *name = tsdl_attribute_string(attribute_find(start, "name"));

	if (type ? strcmp(type, "event-record-class") != 0
		 : !attribute_find(start, "data-stream-class-id"))
		return;
	for (guint i = first_finding; i < findings->len; i++)
		name_event_in_finding(findings->pdata[i], name, false);
}

static void compile_sequence(struct ctf2 *ctf2, uint32_t offset)
{
	const struct source_text *source = &ctf2->metadata->source;
	bool is_separated;
	json_value fragment;
	struct model_counts before = take_tally(ctf2);

	while ((offset = skip_filler(source, offset, &is_separated)) < source->length) {
		tsdl_span start = { offset, offset + 1 };

		ctf2->fragment_count++;
		if (!is_separated && source->text[offset] != '{') {
			report(ctf2, JSON_SYNTAX, start,
			       "the fragment has ended, yet text follows it");
			/* A '}' too many may have cut the fragment before it short. */
			confine_fragment(ctf2, &before, NULL);
			ctf2->metadata->is_beyond_salvage |= !ctf2->metadata->stream_classes->len;
			offset = next_separator(source, offset);
			continue;
		}
		guint first_finding = ctf2->metadata->diagnostics->items->len;

		before = take_tally(ctf2);
		if (json_parse(ctf2->metadata, &ctf2->scratch, &offset, &fragment)) {
			if (!is_separated)
				diagnostic_set_fix(report(ctf2, LAX_JSON, start,
							  "each fragment must follow a record "
							  "separator, the byte 0x1E"),
						   "\x1E{");
			compile_fragment(ctf2, &fragment);
			confine_fragment(ctf2, &before, &fragment);
		} else {
			ctf2->has_lost_fragment = true;
			name_broken_event(ctf2, &fragment, first_finding);
			confine_fragment(ctf2, &before, NULL);
			offset = next_separator(source, offset);
		}
		arena_clear(&ctf2->scratch);
		ctf2->scratch = (struct arena){ 0 };
	}
}

static void compile_fragment_array(struct ctf2 *ctf2, uint32_t offset)
{
	const struct source_text *source = &ctf2->metadata->source;
	json_value fragments;
	bool is_separated;

	if (!json_parse(ctf2->metadata, &ctf2->scratch, &offset, &fragments))
		return;
	offset = skip_filler(source, offset, &is_separated);
	if (offset < source->length)
		report(ctf2, JSON_SYNTAX, ((tsdl_span){ offset, offset + 1 }),
		       "the array of fragments has ended, yet text follows it");

	const json_value *first = tsdl_attribute_at(&fragments, 0);

	if (g_strcmp0(tsdl_attribute_string(first), "CTF 2") == 0)
		compile_proposal(ctf2, &fragments);
	else if (attribute_find(first, "type"))
		report(ctf2, CTF2_DRAFT, first_character(fragments.span),
		       "one array of fragments comes from a draft of CTF 2; in the final version "
		       "each fragment stands alone, after the byte 0x1E");
	else
		report(ctf2, FRAGMENT_ORDER, first_character(first ? first->span : fragments.span),
		       "a JSON array is metadata only in the 2016 proposal for CTF 2, where it "
		       "starts with \"CTF 2\"");
}

void compile_ctf2(tsdl_metadata *metadata)
{
	const struct source_text *source = &metadata->source;
	uint32_t start =
		json_skip_space(source, g_str_has_prefix(source->text, "\xEF\xBB\xBF") ? 3 : 0);
	g_autoptr(GHashTable) aliases = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GHashTable) clocks = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GHashTable) visits = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	g_autoptr(GHashTable) bound = g_hash_table_new(NULL, NULL);
	g_autoptr(GPtrArray) targets = g_ptr_array_new();
	struct ctf2 ctf2 = {
		.metadata = metadata,
		.arena = &metadata->arena,
		.is_proposal = source->text[start] == '[',
		.dialect = source->text[start] == '[' ? &proposal_dialect : &ctf2_dialect,
		.broken = type_new_broken(&metadata->arena, TSDL_KIND_STRUCT),
		.aliases = aliases,
		.clocks = clocks,
		.visits = visits,
		.bound = bound,
		.targets = targets,
		.work_left =
			WORK_PER_USE * LIMIT_EXPANSION + (uint64_t)WORK_PER_BYTE * source->length,
	};

	metadata->format = ctf2.is_proposal ? TSDL_FORMAT_CTF2_PROPOSAL : TSDL_FORMAT_CTF2;
	metadata->major = 2;
	if (ctf2.is_proposal)
		compile_fragment_array(&ctf2, start);
	else
		compile_sequence(&ctf2, start);
	if (!metadata->stream_classes->len && tsdl_metadata_is_usable(metadata))
		report(&ctf2, FRAGMENT_ORDER, ((tsdl_span){ source->length, source->length }),
		       "the metadata ends without a data stream class");
	metadata->is_beyond_salvage |= ctf2.is_exhausted;
	arena_clear(&ctf2.scratch);
	diagnostics_sort(metadata->diagnostics);
}
