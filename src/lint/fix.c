/* Applies safe fixes in rounds, and keeps only those that the compiler confirms. */
#include "lint/fix.h"

#include <string.h>

#include "base/bounds.h"
#include "metadata/open.h"

enum {
	/* Each round compiles the whole text, so a longer one must list more findings to fix. */
	BYTES_PER_FINDING = 64
};

/* The fixes of one stage for one text. */
struct round {
	const tsdl_metadata *metadata;
	enum fix_stage stage;
	const GArray *edits;
	bool *is_chosen;        /* by fix */
	struct fixed_text best; /* with all the chosen fixes; empty while there is none */
	unsigned *trials_left;
};

void fixed_text_clear(struct fixed_text *fixed)
{
	tsdl_metadata_unref(fixed->metadata);
	if (fixed->kept)
		g_array_unref(fixed->kept);
	*fixed = (struct fixed_text){ 0 };
}

static GArray *runs_new(void)
{
	return g_array_new(FALSE, FALSE, sizeof(struct kept_run));
}

static void add_run(GArray *runs, uint32_t old_offset, uint32_t new_offset, uint32_t length)
{
	struct kept_run run = { old_offset, new_offset, length };

	if (length)
		g_array_append_val(runs, run);
}

/* What is kept through two changes in a row. */
static GArray *compose_runs(const GArray *first, const GArray *second)
{
	GArray *runs = runs_new();

	for (unsigned i = 0, j = 0; i < first->len && j < second->len;) {
		const struct kept_run *a = &g_array_index(first, struct kept_run, i);
		const struct kept_run *b = &g_array_index(second, struct kept_run, j);
		uint32_t begin = MAX(a->new_offset, b->old_offset);
		uint32_t end = MIN(a->new_offset + a->length, b->old_offset + b->length);

		if (begin < end)
			add_run(runs, a->old_offset + (begin - a->new_offset),
				b->new_offset + (begin - b->old_offset), end - begin);
		if (end == a->new_offset + a->length)
			i++;
		else
			j++;
	}
	return runs;
}

static void count_errors(const tsdl_metadata *metadata, ptrdiff_t weight, ptrdiff_t *counts)
{
	for (size_t i = 0; i < tsdl_diagnostics_count(metadata->diagnostics); i++) {
		const tsdl_diagnostic *each = tsdl_diagnostics_at(metadata->diagnostics, i);

		if (each->severity == TSDL_SEVERITY_ERROR)
			counts[each->check] += weight;
	}
}

/* A full list has dropped some errors, which may show once others are fixed. */
static bool causes_errors(const struct round *round, const tsdl_metadata *result)
{
	ptrdiff_t growth[CHECK_COUNT] = { 0 };

	if (round->metadata->diagnostics->overflow)
		return tsdl_metadata_is_usable(round->metadata) && !tsdl_metadata_is_usable(result);
	count_errors(round->metadata, -1, growth);
	count_errors(result, 1, growth);
	for (int check = 0; check < CHECK_COUNT; check++)
		if (growth[check] > 0 && (round->stage == FIX_POLISH || check == CHECK_SYNTAX))
			return true;
	return false;
}

/* Where an edit stands in the new text, and what must not be found there. */
struct cure {
	enum check check;
	uint32_t begin, end;
	/*
	 * The entry that an added ';' ends must be sound: "fields struct {" lacks something else.
	 */
	bool ends_entry;
};

static void add_cure(GArray *cures, const struct edit *edit, const GString *text)
{
	struct cure cure = { edit->check, (uint32_t)(text->len - strlen(edit->text)),
			     (uint32_t)text->len, strcmp(edit->text, ";") == 0 };

	while (cure.ends_entry && cure.begin && !strchr(";{}", text->str[cure.begin - 1]))
		cure.begin--;
	g_array_append_val(cures, cure);
}

static bool has_failed(const struct cure *cure, const tsdl_diagnostic *finding)
{
	if (finding->check == cure->check)
		return true;
	return cure->ends_entry && finding->span.begin < cure->end &&
	       check_info(finding->check)->class == CHECK_FATAL;
}

static bool has_any_failed(const GArray *cures, const tsdl_diagnostics *findings)
{
	size_t count = tsdl_diagnostics_count(findings), first = 0;

	/* Both are in the order of the text, but an entry may reach back over other cures. */
	for (unsigned i = 0; i < cures->len; i++) {
		const struct cure *cure = &g_array_index(cures, struct cure, i);

		while (first && tsdl_diagnostics_at(findings, first - 1)->span.begin >= cure->begin)
			first--;
		for (;
		     first < count && tsdl_diagnostics_at(findings, first)->span.begin <= cure->end;
		     first++)
			if (tsdl_diagnostics_at(findings, first)->span.begin >= cure->begin &&
			    has_failed(cure, tsdl_diagnostics_at(findings, first)))
				return true;
	}
	return false;
}

/* Makes the chosen fixes the round's best, unless a finding stays or an error is caused. */
static bool try_chosen(struct round *round)
{
	const struct source_text *source = &round->metadata->source;
	g_autoptr(GString) text = g_string_sized_new(source->length);
	g_autoptr(GArray) cures = g_array_new(FALSE, FALSE, sizeof(struct cure));
	struct fixed_text trial = { .kept = runs_new() };
	uint32_t copied = 0;

	for (unsigned i = 0; i < round->edits->len; i++) {
		const struct edit *edit = &g_array_index(round->edits, struct edit, i);

		if (!round->is_chosen[edit->fix])
			continue;
		add_run(trial.kept, copied, (uint32_t)text->len, edit->span.begin - copied);
		g_string_append_len(text, source->text + copied, edit->span.begin - copied);
		add_cure(cures, edit, g_string_append(text, edit->text));
		copied = edit->span.end;
		trial.count += edit->check != FOLLOWS_RENAME;
	}
	add_run(trial.kept, copied, (uint32_t)text->len, source->length - copied);
	g_string_append_len(text, source->text + copied, source->length - copied);
	trial.metadata =
		metadata_compile_listing(text->str, text->len, source->name,
					 MAX(LIMIT_DIAGNOSTICS, text->len / BYTES_PER_FINDING));
	if (!trial.metadata || causes_errors(round, trial.metadata) ||
	    has_any_failed(cures, trial.metadata->diagnostics)) {
		fixed_text_clear(&trial);
		return false;
	}
	fixed_text_clear(&round->best);
	round->best = trial;
	return true;
}

/* Chooses the fixes of a range if they are all sound, and otherwise looks at each half. */
static void choose(struct round *round, unsigned first, unsigned count)
{
	if (!count || !*round->trials_left)
		return;
	--*round->trials_left;
	memset(round->is_chosen + first, true, count * sizeof(bool));
	if (try_chosen(round))
		return;
	memset(round->is_chosen + first, false, count * sizeof(bool));
	if (count > 1) {
		choose(round, first, count / 2);
		choose(round, first + count / 2, count - count / 2);
	}
}

/* Returns whether it changed the text. */
static bool fix_stage(struct fixed_text *fixed, const tsdl_diagnostics *findings,
		      enum fix_stage stage, unsigned *trials_left)
{
	unsigned fix_count;
	g_autoptr(GArray) edits = safe_edits(fixed->metadata, findings, stage, &fix_count);
	g_autofree bool *is_chosen = g_new0(bool, fix_count + 1);
	struct round round = { fixed->metadata, stage, edits, is_chosen, { 0 }, trials_left };

	choose(&round, 0, fix_count);

	bool is_changed = round.best.count > 0;

	if (is_changed) {
		struct fixed_text both = { g_steal_pointer(&round.best.metadata),
					   compose_runs(fixed->kept, round.best.kept),
					   fixed->count + round.best.count };

		fixed_text_clear(fixed);
		*fixed = both;
	}
	fixed_text_clear(&round.best);
	return is_changed;
}

struct fixed_text fix_text(const tsdl_metadata *metadata, const tsdl_lint_options *options)
{
	struct fixed_text fixed = { tsdl_metadata_ref(metadata), runs_new(), 0 };
	unsigned trials_left = LIMIT_FIX_TRIALS;

	add_run(fixed.kept, 0, 0, metadata->source.length);
	for (bool is_changed = true; is_changed;) {
		g_autoptr(tsdl_diagnostics) findings =
			tsdl_lint_metadata(fixed.metadata, options, NULL);

		is_changed = fix_stage(&fixed, findings, FIX_REPAIRS, &trials_left) ||
			     fix_stage(&fixed, findings, FIX_POLISH, &trials_left);
	}
	return fixed;
}
