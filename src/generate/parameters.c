/* Decides which fields the caller passes, and which the tracer fills in. */
#include "generate/c_types.h"
#include "generate/fields.h"
#include "generate/names.h"

void parameters_init(struct parameters *parameters, GHashTable *outer_names)
{
	*parameters = (struct parameters){
		.names = namespace_new(),
		.outer_names = outer_names,
		.declarations = g_ptr_array_new(),
		.arguments = g_string_new(NULL),
		.comments = g_string_new(NULL),
		.maybe_unused = g_ptr_array_new(),
		.automatic = g_ptr_array_new(),
	};
}

void parameters_clear(struct parameters *parameters)
{
	g_hash_table_unref(parameters->names);
	g_ptr_array_unref(parameters->declarations);
	g_string_free(parameters->arguments, TRUE);
	g_string_free(parameters->comments, TRUE);
	g_ptr_array_unref(parameters->maybe_unused);
	g_ptr_array_unref(parameters->automatic);
}

static bool lies_in_form(const struct field *field)
{
	while (field && field->type->kind != TSDL_KIND_VARIANT)
		field = field->parent;
	return field != NULL;
}

static void add_parameter(struct generator *generator, struct parameters *parameters,
			  struct field *field, const tsdl_member *member, const char *hint)
{
	const char *name =
		name_parameter(generator, parameters->names, parameters->outer_names, member->name);
	const char *declaration = c_declare(
		generator, member, name,
		generator_text(generator, "%s_%.100s", hint, member->name ? member->name : name),
		true);

	if (!declaration)
		return;
	field->value = name;
	field->is_pointer = true;
	g_ptr_array_add(parameters->declarations, (void *)declaration);
	g_string_append_printf(parameters->arguments, ", %s", name);
	if (member->comment)
		g_string_append(parameters->comments,
				generator_text(generator, "\n%s: %s", name, member->comment));
	if (lies_in_form(field->parent))
		g_ptr_array_add(parameters->maybe_unused, (void *)name);
}

/*
 * Finds the variant of a compact header, such as LTTng's, and its tag among a structure's fields.
 */
static void find_form(struct parameters *parameters, struct field *structure)
{
	const tsdl_type *type = structure->type;

	for (size_t i = 0; i < type->member_count && !parameters->header_form; i++) {
		const tsdl_type *variant = type->members[i].type;
		const tsdl_reference *tag = variant->reference;

		if (variant->kind != TSDL_KIND_VARIANT || !(variant->content & HOLDS_ROLE) ||
		    tag->path_length != 1 ||
		    (tag->is_absolute ? structure->parent || tag->origin != structure->scope
				      : tag->up))
			continue;
		const tsdl_member *selector = type_find_declared(type, tag->path[0]);

		if (selector && kind_is_integer(selector->type->kind) &&
		    !(selector->type->roles & ~(unsigned)TSDL_ROLE_EVENT_CLASS_ID)) {
			parameters->header_form = &structure->members[i];
			parameters->form_selector = &structure->members[selector - type->members];
		}
	}
}

static void spread(struct generator *generator, struct parameters *parameters, struct field *parent,
		   const char *hint)
{
	const tsdl_type *type = parent->type;

	if (!generator_spend(generator, type->member_count * sizeof *parent, parent->span))
		return;
	parent->is_spread = true;
	parent->members = arena_new(&generator->arena, struct field, type->member_count + 1);
	if (parent->scope == TSDL_SCOPE_EVENT_HEADER && type->kind == TSDL_KIND_STRUCT)
		find_form(parameters, parent);
	for (size_t i = 0; i < type->member_count; i++) {
		const tsdl_member *member = &type->members[i];
		struct field *field = &parent->members[i];
		bool has_role = parent->scope <= TSDL_SCOPE_EVENT_HEADER &&
				(member->type->content & HOLDS_ROLE);

		*field = (struct field){ .type = member->type,
					 .span = member->span,
					 .scope = parent->scope,
					 .parent = parent };
		if (field == parameters->form_selector ||
		    (has_role && (member->type->roles & ~(unsigned)TSDL_ROLE_STREAM_ID))) {
			field->is_automatic = true;
			g_ptr_array_add(parameters->automatic, field);
		} else if (!has_role || member->type->roles) {
			add_parameter(generator, parameters, field, member, hint);
		} else if (member->type->kind == TSDL_KIND_STRUCT ||
			   field == parameters->header_form) {
			spread(generator, parameters, field, hint);
		} else {
			generator_refuse(
				generator, member->span,
				"special fields in here: they may lie in structures, and in "
				"one variant of the event header that stands beside its tag");
		}
	}
}

struct field *parameters_add_root(struct generator *generator, struct parameters *parameters,
				  const tsdl_type *root, tsdl_scope scope, const char *hint)
{
	if (!root)
		return NULL;
	struct field *field = arena_new(&generator->arena, struct field, 1);

	*field = (struct field){ .type = root, .span = root->span, .scope = scope };
	spread(generator, parameters, field, hint);
	return field;
}
