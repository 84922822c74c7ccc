/*
 * An event header has one form for each option of the variant that holds its id or time, such as
 * LTTng's compact and extended ones, or else a single form. An event takes the shortest form that
 * holds its id and the time since the event before it.
 */
#include "base/arithmetic.h"
#include "generate/c_types.h"
#include "generate/stream.h"

struct form {
	size_t option;
	uint64_t size;
	const struct field *id; /* the last one, which readers go by; or NULL */
	unsigned time_bits;
	const char *tag; /* the value of the variant's tag */
	bool checks_time;
};

static struct form *form_at(const struct tracer_stream *stream, size_t index)
{
	return &g_array_index(stream->forms, struct form, index);
}

static uint64_t id_at(const struct tracer_stream *stream, size_t index)
{
	return g_array_index(stream->events, struct event_plan, index).class->id;
}

static bool is_in_form(const struct tracer_stream *stream, const struct field *field, size_t option)
{
	const struct field *variant = stream->header.header_form;

	for (; variant && field->parent; field = field->parent)
		if (field->parent == variant)
			return field == &variant->members[option];
	return true;
}

static bool tag_is_id(const struct tracer_stream *stream, const struct form *form)
{
	return stream->header.header_form && form->id == stream->header.form_selector;
}

static bool tag_chooses(const struct tracer_stream *stream, uint64_t tag, size_t option)
{
	const tsdl_type *variant = stream->header.header_form->type;
	const tsdl_type *selector = stream->header.form_selector->type;

	return (selector->kind == TSDL_KIND_SIGNED || tag <= low_mask(selector->bits)) &&
	       type_choose(variant, tag) == option;
}

static bool holds_id(const struct tracer_stream *stream, const struct form *form, uint64_t id)
{
	if (!form->id)
		return !id ||
		       (stream->generator->metadata->picks_only_class && stream->events->len == 1);
	if (tag_is_id(stream, form))
		return tag_chooses(stream, id, form->option);
	return !form->id->type->bits || id <= low_mask(form->id->type->bits);
}

static void add_form(struct tracer_stream *stream, size_t option)
{
	const struct field *variant = stream->header.header_form;
	const GPtrArray *automatic = stream->header.automatic;
	struct form form = { .option = option, .tag = "event_id" };

	for (guint i = 0; i < automatic->len; i++) {
		const struct field *field = automatic->pdata[i];

		if (!is_in_form(stream, field, option))
			continue;
		if (field->type->roles & TSDL_ROLE_EVENT_CLASS_ID)
			form.id = field;
		if (field->type->roles & TSDL_ROLE_TIME)
			form.time_bits = MAX(form.time_bits, field->type->bits);
	}
	if (variant) {
		const tsdl_member *member = &variant->type->members[option];

		form.size = member->type->is_static ? member->type->size : SATURATED;
		if (!member->range_count)
			return;
		if (!tag_is_id(stream, &form)) {
			if (!tag_chooses(stream, member->ranges[0].lower, option))
				return;
			form.tag = c_integer(stream->generator, member->ranges[0].lower,
					     variant->type->has_signed_ranges);
		}
	}
	stream->has_times |= form.time_bits > 0;
	g_array_append_val(stream->forms, form);
}

static int compare_forms(const void *a, const void *b)
{
	const struct form *first = a, *second = b;

	return (first->size > second->size) - (first->size < second->size);
}

static bool holds_ids_of(const struct tracer_stream *stream, const struct form *form,
			 const struct form *other)
{
	for (guint i = 0; i < stream->events->len; i++)
		if ((!other || holds_id(stream, other, id_at(stream, i))) &&
		    !holds_id(stream, form, id_at(stream, i)))
			return false;
	return true;
}

/* Whether a longer form, or a new packet, can state a time that this form cannot. */
static bool has_way_out(const struct tracer_stream *stream, size_t index)
{
	const struct form *form = form_at(stream, index);

	if (!stream->has_times || form->time_bits >= 64)
		return false;
	if (stream_has_packets(stream) && stream->begin_bits == 64)
		return true;
	for (size_t i = index + 1; i < stream->forms->len; i++)
		if (form_at(stream, i)->time_bits > form->time_bits &&
		    holds_ids_of(stream, form_at(stream, i), form))
			return true;
	return false;
}

static void check_id(struct tracer_stream *stream, const tsdl_event_class *class)
{
	bool has_field = false;

	for (guint i = 0; i < stream->forms->len; i++) {
		if (holds_id(stream, form_at(stream, i), class->id))
			return;
		has_field |= form_at(stream, i)->id != NULL;
	}
	generator_refuse(stream->generator, class->span,
			 "the id %" PRIu64 ": the event header has %s", class->id,
			 has_field ? "no room for it" : "no field named 'id'");
}

void plan_event_header(struct tracer_stream *stream)
{
	struct generator *generator = stream->generator;

	for (tsdl_scope scope = TSDL_SCOPE_EVENT_HEADER; scope <= TSDL_SCOPE_COMMON_CONTEXT;
	     scope++)
		stream->context.roots[scope] = parameters_add_root(
			generator, &stream->header,
			model_root(generator->metadata, stream->class, NULL, scope), scope,
			scope == TSDL_SCOPE_EVENT_HEADER ? "header" : "context");

	const struct field *variant = stream->header.header_form;
	const GPtrArray *automatic = stream->header.automatic;
	uint64_t count = variant ? variant->type->member_count : 1;
	uint64_t work = saturating_multiply(count * count, stream->events->len + automatic->len);

	stream->forms = g_array_new(FALSE, FALSE, sizeof(struct form));
	if (!generator_spend(generator, work, stream->class->span))
		return;
	for (guint i = 0; i < automatic->len; i++)
		check_clock(stream, automatic->pdata[i]);
	for (size_t i = 0; i < count; i++)
		add_form(stream, i);
	g_array_sort(stream->forms, compare_forms);
	for (guint i = 0; i < stream->forms->len; i++) {
		form_at(stream, i)->checks_time = has_way_out(stream, i);
		if (form_at(stream, i)->checks_time)
			stream->context.tracked_clock = stream->class->clock;
	}
	for (guint i = 0; i < stream->events->len; i++)
		check_id(stream, g_array_index(stream->events, struct event_plan, i).class);
}

/* NULL if the form holds every id of the stream. */
static const char *id_condition(const struct tracer_stream *stream, const struct form *form)
{
	g_autoptr(GArray) ranges = g_array_new(FALSE, FALSE, sizeof(tsdl_range));
	tsdl_range whole = { 0, form->id ? low_mask(form->id->type->bits) : 0 };
	uint64_t largest = 0;

	if (holds_ids_of(stream, form, NULL))
		return NULL;
	for (guint i = 0; i < stream->events->len; i++)
		largest = MAX(largest, id_at(stream, i));
	if (!tag_is_id(stream, form)) {
		g_array_append_val(ranges, whole);
	} else {
		const tsdl_member *option =
			&stream->header.header_form->type->members[form->option];

		for (size_t i = 0; i < option->range_count; i++) {
			tsdl_range range = { option->ranges[i].lower,
					     MIN(option->ranges[i].upper, whole.upper) };

			if (range.lower <= range.upper)
				g_array_append_val(ranges, range);
		}
		for (guint i = 0; i < stream->events->len; i++)
			for (guint k = 0; k < ranges->len; k++)
				if (id_at(stream, i) >=
					    g_array_index(ranges, tsdl_range, k).lower &&
				    id_at(stream, i) <=
					    g_array_index(ranges, tsdl_range, k).upper &&
				    !holds_id(stream, form, id_at(stream, i)))
					generator_refuse(stream->generator, option->span,
							 "an event header whose options overlap");
	}
	return range_condition(stream->generator, "event_id", largest > UINT32_MAX ? 64 : 32, false,
			       (const tsdl_range *)(const void *)ranges->data, ranges->len);
}

/* NULL if the form always applies. */
static const char *form_condition(const struct tracer_stream *stream, const struct form *form)
{
	struct generator *generator = stream->generator;
	const char *id = id_condition(stream, form);

	if (!form->checks_time)
		return id;
	const char *time = generator_text(generator, "(stream->now - stream->last) >> %u == 0",
					  form->time_bits);

	return id ? generator_text(generator, "(%s) && %s", id, time) : time;
}

static void write_form(struct tracer_stream *stream, struct body *body, const struct form *form)
{
	for (guint i = 0; i < stream->header.automatic->len; i++) {
		struct field *field = stream->header.automatic->pdata[i];

		field->value = field == stream->header.form_selector ? form->tag
			       : field->type->roles & TSDL_ROLE_TIME ? "stream->now"
								     : "event_id";
	}
	if (stream->header.header_form)
		stream->header.header_form->chosen = form->option;
	write_field(body, &stream->context, stream->context.roots[TSDL_SCOPE_EVENT_HEADER]);
}

void write_event_header(struct tracer_stream *stream, struct body *body)
{
	struct position start = body->position, end = start;
	const char *condition = NULL;

	for (guint i = 0; i < stream->forms->len && (!i || condition); i++) {
		condition = form_condition(stream, form_at(stream, i));
		if (!i && !condition) {
			write_form(stream, body, form_at(stream, i));
			return;
		}
		if (condition)
			body_line(body, "%sif (%s) {", i ? "} else " : "", condition);
		else
			body_line(body, "} else {");
		body->depth++;
		body_move(body, start);
		write_form(stream, body, form_at(stream, i));
		body_end_run(body);
		body->depth--;
		end = i ? position_join(end, body->position) : body->position;
	}
	if (condition) {
		body_line(body, "} else {");
		body_line(body, "\t%s", body->failure);
	}
	if (stream->forms->len)
		body_line(body, "}");
	body_move(body, end);
}
