/* Why a value cannot be encoded, and where it lies. */
#include "encode/walk.h"
#include "layout/path.h"

void encode_failure_clear(struct encode_failure *failure)
{
	g_free(failure->path);
	g_free(failure->reason);
	*failure = (struct encode_failure){ 0 };
}

enum encode_result encoder_fail(struct encoder *encoder, char *path, char *reason)
{
	encode_failure_clear(&encoder->failure);
	encoder->failure = (struct encode_failure){ .path = path, .reason = reason };
	return ENCODE_BAD_VALUE;
}

bool walk_fail(struct walk *walk, char *reason)
{
	struct path_step steps[G_N_ELEMENTS(walk->steps)];
	const struct value *value = &walk->values->roots[walk->scope];
	const void *source = value->source;

	for (int i = 0; i < walk->depth; i++) {
		const struct walk_step *step = &walk->steps[i];

		steps[i] = (struct path_step){ step->type->kind, step->index };
		if (step->value->kind == VALUE_ELEMENTS)
			continue;
		value = &step->value->children[step->value->kind == VALUE_CHOICE ? 0 : step->index];
		source = value->source ? value->source : source;
	}
	encoder_fail(walk->encoder,
		     path_spell(walk->depth ? walk->steps[0].type : NULL, walk->scope, steps,
				walk->depth),
		     reason);
	walk->encoder->failure.source = source;
	return false;
}

bool walk_fail_missing(struct walk *walk, const tsdl_type *type)
{
	return walk_fail(walk, g_strdup_printf("this field is missing; it takes %s",
					       type_description(type)));
}
