#include "model/rewriter.h"

#include <stdlib.h>
#include <string.h>
#include <tsdl/type.h>

#include "base/arithmetic.h"

#define MARKER_START '\x01'
#define MARKER_END '\x02'

enum {
	LONGEST_NAME = 100,
	WORK_PER_TYPE = 64,
	LONGEST_REPEATED_TEXT = 4096,
};

struct piece {
	const char *text;
	const char *marker;
	const tsdl_type *type; /* the first that had this text */
	size_t use_count;
	uint64_t size; /* with the pieces in it that are no aliases */
	bool has_underscore;
	const char *name;    /* if it is an alias */
	bool is_declaration; /* its text gives it that name */
};

struct origin {
	size_t begin, end;
	tsdl_span span;
};

void rewriter_init(struct rewriter *rewriter, const tsdl_metadata *metadata, const char *language,
		   tsdl_diagnostics *refusals)
{
	*rewriter = (struct rewriter){
		.metadata = metadata,
		.language = language,
		.refusals = refusals,
		.pieces = g_ptr_array_new(),
		.pieces_by_text = g_hash_table_new(g_str_hash, g_str_equal),
		.texts = g_hash_table_new(NULL, NULL),
		.root_texts = g_hash_table_new(NULL, NULL),
		.names = g_hash_table_new(g_str_hash, g_str_equal),
		.targets = g_ptr_array_new(),
		.origins = g_array_new(FALSE, FALSE, sizeof(struct origin)),
		.work_left = 4 * LIMIT_METADATA_BYTES,
	};
}

void rewriter_clear(struct rewriter *rewriter)
{
	g_ptr_array_unref(rewriter->pieces);
	g_ptr_array_unref(rewriter->targets);
	g_array_unref(rewriter->origins);
	g_hash_table_unref(rewriter->pieces_by_text);
	g_hash_table_unref(rewriter->texts);
	g_hash_table_unref(rewriter->root_texts);
	g_hash_table_unref(rewriter->names);
	arena_clear(&rewriter->arena);
}

void rewriter_refuse(struct rewriter *rewriter, tsdl_span span, const char *format, ...)
{
	const GPtrArray *items = rewriter->refusals->items;
	const tsdl_diagnostic *last = items->len ? items->pdata[items->len - 1] : NULL;
	va_list arguments;

	if (!rewriter->work_left || (last && last->span.begin == span.begin))
		return;
	va_start(arguments, format);
	g_autofree char *what = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	diagnostics_report(rewriter->refusals, CHECK_NOT_CONVERTIBLE,
			   (struct source_text *)&rewriter->metadata->source, span,
			   "%s cannot express %s", rewriter->language, what);
}

bool rewriter_spend(struct rewriter *rewriter, uint64_t amount, tsdl_span span)
{
	amount += WORK_PER_TYPE;
	if (amount >= rewriter->work_left)
		rewriter_refuse(rewriter, span, "this within the limit on the size of metadata");
	rewriter->work_left -= MIN(amount, rewriter->work_left);
	return rewriter->work_left > 0;
}

const tsdl_type *rewriter_enter(struct rewriter *rewriter, const tsdl_stream_class *stream_class,
				const tsdl_event_class *event_class, tsdl_scope scope)
{
	g_hash_table_remove_all(rewriter->root_texts);
	rewriter->stream_class = stream_class;
	trail_start(&rewriter->trail, rewriter->metadata, stream_class, event_class, scope);
	return rewriter->trail.roots[scope];
}

GHashTable *rewriter_memory(struct rewriter *rewriter, const tsdl_type *type)
{
	return type_is_closed(type) && !(type->content & HOLDS_ROLE) ? rewriter->texts
								     : rewriter->root_texts;
}

static struct piece *piece_at(const struct rewriter *rewriter, const char *marker)
{
	return rewriter->pieces->pdata[strtoul(marker + 1, NULL, 10)];
}

static void count_uses(const struct rewriter *rewriter, const char *text)
{
	for (; (text = strchr(text, MARKER_START)); text++)
		piece_at(rewriter, text)->use_count++;
}

static struct piece *add_piece(struct rewriter *rewriter, const tsdl_type *type,
			       const GString *text)
{
	struct piece *piece = arena_new(&rewriter->arena, struct piece, 1);
	char marker[16];

	g_snprintf(marker, sizeof marker, "%c%u%c", MARKER_START, rewriter->pieces->len,
		   MARKER_END);
	piece->text = arena_strndup(&rewriter->arena, text->str, text->len);
	piece->marker = arena_strdup(&rewriter->arena, marker);
	piece->type = type;
	g_ptr_array_add(rewriter->pieces, piece);
	return piece;
}

const char *rewriter_share(struct rewriter *rewriter, const tsdl_type *type, const GString *text)
{
	struct piece *piece = g_hash_table_lookup(rewriter->pieces_by_text, text->str);

	if (!rewriter_spend(rewriter, text->len, type->span))
		return "";
	if (!piece) {
		piece = add_piece(rewriter, type, text);
		g_hash_table_insert(rewriter->pieces_by_text, (void *)piece->text, piece);
	}
	return piece->marker;
}

const char *rewriter_text(const struct rewriter *rewriter, const char *marker)
{
	return *marker == MARKER_START ? piece_at(rewriter, marker)->text : marker;
}

const char *rewriter_declare(struct rewriter *rewriter, const tsdl_type *type, const char *name,
			     const GString *declaration)
{
	if (!rewriter_spend(rewriter, declaration->len, type->span))
		return "";
	struct piece *piece = add_piece(rewriter, type, declaration);

	piece->name = name;
	piece->is_declaration = true;
	g_hash_table_insert(rewriter->names, (void *)name,
			    arena_new(&rewriter->arena, unsigned, 1));
	return piece->marker;
}

const char *rewriter_new_name(struct rewriter *rewriter, const char *hint, const char *suffix)
{
	g_autoptr(GString) stem = g_string_new(g_ascii_isalpha(*hint) ? "" : "x");
	size_t length = strlen(hint) - (g_str_has_suffix(hint, suffix) ? strlen(suffix) : 0);

	for (size_t i = 0; i < length && stem->len < LONGEST_NAME; i++)
		g_string_append_c(stem, g_ascii_isalnum(hint[i]) ? hint[i] : '_');
	g_autofree char *plain = g_strconcat(stem->str, suffix, NULL);
	g_autofree char *name = g_strdup(plain);
	/* Each name counts the others that were derived from it. */
	unsigned *count = g_hash_table_lookup(rewriter->names, plain);

	while (g_hash_table_contains(rewriter->names, name)) {
		g_free(name);
		name = g_strdup_printf("%s_%u%s", stem->str, ++*count + 1, suffix);
	}
	char *kept = arena_strdup(&rewriter->arena, name);

	g_hash_table_insert(rewriter->names, kept, arena_new(&rewriter->arena, unsigned, 1));
	return kept;
}

static const char *name_alias(struct rewriter *rewriter, const tsdl_type *type)
{
	const char *stem = tsdl_kind_name(type->kind);

	if (type->roles & (TSDL_ROLE_TIME | TSDL_ROLE_END_TIME))
		return rewriter_new_name(rewriter, "timestamp", "_t");
	if (type->name)
		return rewriter_new_name(rewriter, type->name, "_t");
	if (kind_is_integer(type->kind))
		stem = type->is_enumeration             ? "enum"
		       : type->kind == TSDL_KIND_SIGNED ? "int"
							: "uint";
	g_autofree char *hint =
		type->bits ? g_strdup_printf("%s%u", stem, type->bits) : g_strdup(stem);

	return rewriter_new_name(rewriter, hint, "_t");
}

static void append_name(const struct alias_syntax *syntax, const struct piece *piece, GString *out)
{
	g_string_append_printf(out, "%s%s%s", syntax->quote, piece->name, syntax->quote);
}

static void expand(const struct rewriter *rewriter, const struct alias_syntax *syntax,
		   const char *text, size_t level, GString *out);

static void expand_piece(const struct rewriter *rewriter, const struct alias_syntax *syntax,
			 const struct piece *piece, size_t level, GString *out)
{
	struct origin origin = { .begin = out->len, .span = piece->type->span };

	expand(rewriter, syntax, piece->text, level, out);
	origin.end = out->len;
	g_array_append_val(rewriter->origins, origin);
}

tsdl_span rewriter_origin(const struct rewriter *rewriter, size_t offset)
{
	for (guint i = 0; i < rewriter->origins->len; i++) {
		const struct origin *origin = &g_array_index(rewriter->origins, struct origin, i);

		if (origin->begin <= offset && offset < origin->end)
			return origin->span;
	}
	return rewriter->metadata->span;
}

/* Lines of an inner piece are indented like the line that holds its marker. */
static void expand(const struct rewriter *rewriter, const struct alias_syntax *syntax,
		   const char *text, size_t level, GString *out)
{
	size_t line_level = level;

	for (; *text && out->len <= LIMIT_METADATA_BYTES; text++) {
		if (*text == MARKER_START) {
			const struct piece *piece = piece_at(rewriter, text);

			if (piece->name)
				append_name(syntax, piece, out);
			else
				expand_piece(rewriter, syntax, piece, line_level, out);
			text = strchr(text, MARKER_END);
			continue;
		}
		g_string_append_c(out, *text);
		if (*text != '\n')
			continue;
		for (size_t i = 0; i < level; i++)
			g_string_append_c(out, '\t');
		line_level = level + strspn(text + 1, "\t");
	}
}

static bool needs_alias(const struct rewriter *rewriter, const struct alias_syntax *syntax,
			struct piece *piece)
{
	piece->size = strlen(piece->text);
	piece->has_underscore = kind_is_compound(piece->type->kind) && strstr(piece->text, " _");
	for (const char *at = piece->text; (at = strchr(at, MARKER_START)); at++) {
		const struct piece *child = piece_at(rewriter, at);

		if (!child->name) {
			piece->size = saturating_add(piece->size, child->size);
			piece->has_underscore |= child->has_underscore;
		}
	}
	return piece->use_count > 1 && !(syntax->avoids_underscores && piece->has_underscore &&
					 piece->size <= LONGEST_REPEATED_TEXT);
}

void rewriter_finish(struct rewriter *rewriter, const struct alias_syntax *syntax,
		     const GString *head, const GString *body, GString *out)
{
	count_uses(rewriter, body->str);
	for (guint i = rewriter->pieces->len; i--;) {
		const struct piece *piece = rewriter->pieces->pdata[i];

		if (piece->use_count)
			count_uses(rewriter, piece->text);
	}
	g_string_append(out, head->str);
	for (guint i = 0; i < rewriter->pieces->len; i++) {
		struct piece *piece = rewriter->pieces->pdata[i];

		if (piece->is_declaration && piece->use_count)
			expand_piece(rewriter, syntax, piece, 0, out);
		if (piece->is_declaration || !needs_alias(rewriter, syntax, piece))
			continue;
		piece->name = name_alias(rewriter, piece->type);
		g_string_append(out, syntax->before);
		if (syntax->is_name_first) {
			append_name(syntax, piece, out);
			g_string_append(out, syntax->between);
		}
		expand_piece(rewriter, syntax, piece, strlen(syntax->indentation), out);
		if (!syntax->is_name_first) {
			g_string_append(out, syntax->between);
			append_name(syntax, piece, out);
		}
		g_string_append(out, syntax->after);
	}
	expand(rewriter, syntax, body->str, 0, out);
	if (out->len > LIMIT_METADATA_BYTES)
		rewriter_refuse(rewriter, rewriter->metadata->span,
				"this within the limit on the size of metadata");
}

static bool route_finished(struct rewriter *rewriter, const tsdl_type *type,
			   const tsdl_reference *reference, size_t element, GArray *steps);

/* Where every option leads to a target, none is named. */
static bool route_options(struct rewriter *rewriter, const tsdl_type *choice,
			  const tsdl_reference *reference, size_t element, GArray *steps)
{
	guint start = steps->len;
	size_t found_count = 0, first = 0;

	for (size_t i = 0; i < type_child_count(choice); i++) {
		guint kept = steps->len;
		bool is_found =
			route_finished(rewriter, type_child(choice, i), reference, element, steps);

		if (is_found && !found_count++)
			first = i;
		else
			g_array_set_size(steps, kept);
	}
	if (choice->kind == TSDL_KIND_VARIANT && found_count &&
	    (found_count == 1 || found_count < choice->member_count)) {
		struct trail_step option = { choice, first };

		g_array_insert_val(steps, start, option);
	}
	return found_count > 0;
}

static bool route_finished(struct rewriter *rewriter, const tsdl_type *type,
			   const tsdl_reference *reference, size_t element, GArray *steps)
{
	if (!rewriter_spend(rewriter, 0, reference->span))
		return false;
	if (kind_is_choice(type->kind))
		return route_options(rewriter, type, reference, element, steps);
	if (element == reference->path_length)
		return kind_is_number(type->kind);
	const tsdl_member *member = type_find_declared(type, reference->path[element]);

	if (!member)
		return false;
	struct trail_step step = { type, (size_t)(member - type->members) };

	g_array_append_val(steps, step);
	return route_finished(rewriter, member->type, reference, element + 1, steps);
}

bool rewriter_route(struct rewriter *rewriter, const tsdl_reference *reference, GArray *steps)
{
	const struct trail *trail = &rewriter->trail;
	struct route route = trail_follow(trail, reference, rewriter->targets);

	for (int i = MAX(route.start, 0); !route.fault && i < route.fork; i++)
		if (trail->steps[i].type->member_count)
			g_array_append_val(steps, trail->steps[i]);
	if (!route.fault && route_finished(rewriter,
					   route.fork < 0 ? trail->roots[reference->origin]
							  : trail->steps[route.fork].type,
					   reference, route.fork_element, steps))
		return true;
	rewriter_refuse(rewriter, reference->span, "'%s', which leads to no number",
			reference->text);
	return false;
}

uint64_t alignment_for_gap(const tsdl_type *structure, size_t index)
{
	const tsdl_member *member = &structure->members[index];

	if (!index || !member->gap || !member->has_offset || !kind_is_number(member->type->kind))
		return 0;
	uint64_t end = member[-1].offset + member[-1].type->size;

	for (uint64_t alignment = member->type->alignment; alignment <= structure->alignment;
	     alignment *= 2)
		if (align_up(end, alignment) == member->offset)
			return alignment;
	return 0;
}

bool clock_split_offset(const tsdl_clock *clock, int64_t *seconds, uint64_t *cycles)
{
	uint64_t whole = clock->offset_cycles / clock->frequency;

	*cycles = clock->offset_cycles % clock->frequency;
	if (!clock->offset_cycles_is_negative)
		return !__builtin_add_overflow(clock->offset_seconds, whole, seconds);
	if (*cycles) {
		*cycles = clock->frequency - *cycles;
		whole++;
	}
	return !__builtin_sub_overflow(clock->offset_seconds, whole, seconds);
}

static unsigned collect_roles(const tsdl_type *type, GHashTable *seen)
{
	unsigned roles = type->roles;

	if ((type->content & HOLDS_ROLE) && g_hash_table_add(seen, (void *)type))
		for (size_t i = 0; i < type_child_count(type); i++)
			roles |= collect_roles(type_child(type, i), seen);
	return roles;
}

unsigned roles_within(const tsdl_type *type)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);

	return type ? collect_roles(type, seen) : 0;
}
