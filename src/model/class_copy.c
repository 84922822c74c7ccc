/* Copying an event class, with all that it points to, into another arena. */
#include "model/generation.h"

struct copier {
	struct arena *arena;
	GHashTable *copies; /* by original, since types are shared */
};

static const tsdl_type *copy_type(struct copier *copier, const tsdl_type *type);
static void copy_member(struct copier *copier, tsdl_member *member);

static void *copy_items(struct copier *copier, const void *items, size_t count, size_t size)
{
	return items && count ? arena_copy(copier->arena, items, count * size) : NULL;
}

static const char *copy_text(struct copier *copier, const char *text)
{
	return text ? arena_strdup(copier->arena, text) : NULL;
}

static const tsdl_attribute *copy_attributes(struct copier *copier, const tsdl_attribute *originals,
					     size_t count)
{
	tsdl_attribute *copies = copy_items(copier, originals, count, sizeof *copies);

	for (size_t i = 0; copies && i < count; i++) {
		copies[i].name = copy_text(copier, copies[i].name);
		copies[i].text = copy_text(copier, copies[i].text);
		copies[i].children =
			copy_attributes(copier, copies[i].children, copies[i].child_count);
	}
	return copies;
}

static void copy_identity(struct copier *copier, struct identity *identity)
{
	identity->namespace = copy_text(copier, identity->namespace);
	identity->name = copy_text(copier, identity->name);
	identity->uid = copy_text(copier, identity->uid);
}

static const tsdl_clock *copy_clock(struct copier *copier, const tsdl_clock *clock)
{
	tsdl_clock *copy = copy_items(copier, clock, 1, sizeof *copy);

	if (!copy)
		return NULL;
	copy->id = copy_text(copier, clock->id);
	copy->description = copy_text(copier, clock->description);
	copy->attributes = copy_attributes(copier, clock->attributes, 1);
	copy_identity(copier, &copy->identity);
	copy_identity(copier, &copy->origin);
	return copy;
}

/* One that the class does not hold itself lies in an earlier scope, and gets a copy of its own. */
static const tsdl_member *find_copied_member(struct copier *copier, const tsdl_member *member)
{
	tsdl_member *copy = member ? g_hash_table_lookup(copier->copies, member) : NULL;

	if (!copy && (copy = copy_items(copier, member, 1, sizeof *copy)))
		copy_member(copier, copy);
	return copy;
}

static const tsdl_reference *copy_reference(struct copier *copier, const tsdl_reference *reference)
{
	tsdl_reference *copy = copy_items(copier, reference, 1, sizeof *copy);

	if (!copy)
		return NULL;
	const char **path = copy_items(copier, copy->path, copy->path_length, sizeof *path);

	for (size_t i = 0; path && i < copy->path_length; i++)
		path[i] = copy_text(copier, path[i]);
	copy->path = path;
	copy->text = copy_text(copier, copy->text);
	copy->target = copy_type(copier, copy->target);
	copy->member = find_copied_member(copier, copy->member);
	return copy;
}

static const tsdl_mapping *copy_mappings(struct copier *copier, const tsdl_type *type)
{
	tsdl_mapping *copies =
		copy_items(copier, type->mappings, type->mapping_count, sizeof *copies);

	for (size_t i = 0; copies && i < type->mapping_count; i++) {
		copies[i].comment = copy_text(copier, copies[i].comment);
		copies[i].label = copy_text(copier, copies[i].label);
		copies[i].ranges = copy_items(copier, copies[i].ranges, copies[i].range_count,
					      sizeof(tsdl_range));
	}
	return copies;
}

static const struct declaration *copy_declaration(struct copier *copier,
						  const struct declaration *declaration)
{
	struct declaration *copy = copy_items(copier, declaration, 1, sizeof *copy);

	if (copy) {
		copy->name = copy_text(copier, copy->name);
		copy->type = copy_type(copier, copy->type);
	}
	return copy;
}

static void copy_member(struct copier *copier, tsdl_member *member)
{
	member->declared_name = copy_text(copier, member->declared_name);
	member->name = copy_text(copier, member->name);
	member->comment = copy_text(copier, member->comment);
	member->named_type = copy_declaration(copier, member->named_type);
	member->type = copy_type(copier, member->type);
	member->bitfield_unit = copy_type(copier, member->bitfield_unit);
	member->ranges =
		copy_items(copier, member->ranges, member->range_count, sizeof(tsdl_range));
	member->attributes = copy_attributes(copier, member->attributes, 1);
}

static const tsdl_type *copy_type(struct copier *copier, const tsdl_type *type)
{
	tsdl_type *copy = type ? g_hash_table_lookup(copier->copies, type) : NULL;

	if (copy || !type)
		return copy;
	copy = type_copy(copier->arena, type);
	g_hash_table_insert(copier->copies, (void *)type, copy);
	copy->name = copy_text(copier, type->name);
	copy->attributes = copy_attributes(copier, type->attributes, 1);
	copy->clock = copy_clock(copier, type->clock);
	copy->mappings = copy_mappings(copier, type);
	copy->named_container = copy_declaration(copier, type->named_container);
	copy->length_entry = copy_attributes(copier, type->length_entry, 1);
	copy->media_type = copy_text(copier, type->media_type);
	copy->element = copy_type(copier, type->element);
	for (size_t i = 0; i < copy->member_count; i++) {
		g_hash_table_insert(copier->copies, &type->members[i], &copy->members[i]);
		copy_member(copier, &copy->members[i]);
	}
	copy->reference = copy_reference(copier, type->reference);
	copy->ranges = copy_items(copier, type->ranges, type->range_count, sizeof(tsdl_range));
	copy->by_value.ranges = copy_items(copier, type->by_value.ranges, type->by_value.count,
					   sizeof(struct indexed_range));
	copy->members_by_name =
		copy_items(copier, type->members_by_name, type->member_count, sizeof(uint32_t));
	copy->members_by_displayed_name = copy_items(copier, type->members_by_displayed_name,
						     type->member_count, sizeof(uint32_t));
	return copy;
}

tsdl_event_class *event_class_copy(struct arena *arena, GHashTable *copies,
				   const tsdl_event_class *event_class)
{
	struct copier copier = { arena, copies };
	tsdl_event_class *copy = arena_copy(arena, event_class, sizeof *copy);

	copy_identity(&copier, &copy->identity);
	copy->context = copy_type(&copier, copy->context);
	copy->payload = copy_type(&copier, copy->payload);
	copy->log_level_name = copy_text(&copier, copy->log_level_name);
	copy->comment = copy_text(&copier, copy->comment);
	copy->emf_uri = copy_text(&copier, copy->emf_uri);
	copy->attributes = copy_attributes(&copier, copy->attributes, 1);
	return copy;
}
