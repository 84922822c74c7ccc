/*
 * Arrow's structures in Python's capsules. A destructor written in Python would destroy the
 * exception during which a consumer drops the capsule, so it is here.
 */
#include <glib.h>
#include <string.h>
#include <tsdl/arrow.h>

/* Of Python's stable ABI. They are NULL unless the process has an interpreter. */
#define FROM_PYTHON extern __attribute__((weak, visibility("default")))
FROM_PYTHON void *PyCapsule_New(void *pointer, const char *name, void (*destroy)(void *capsule));
FROM_PYTHON void *PyCapsule_GetPointer(void *capsule, const char *name);
FROM_PYTHON const char *PyCapsule_GetName(void *capsule);

static void *content_of(void *capsule)
{
	return PyCapsule_GetPointer(capsule, PyCapsule_GetName(capsule));
}

static void destroy_schema(void *capsule)
{
	g_autofree struct ArrowSchema *schema = content_of(capsule);

	if (schema->release)
		schema->release(schema);
}

static void destroy_array(void *capsule)
{
	g_autofree struct ArrowArray *array = content_of(capsule);

	if (array->release)
		array->release(array);
}

static void destroy_stream(void *capsule)
{
	g_autofree struct ArrowArrayStream *stream = content_of(capsule);

	if (stream->release)
		stream->release(stream);
}

static const struct capsule_kind {
	const char *name;
	size_t size;
	void (*destroy)(void *capsule);
} kinds[] = {
	{ "arrow_schema", sizeof(struct ArrowSchema), destroy_schema },
	{ "arrow_array", sizeof(struct ArrowArray), destroy_array },
	{ "arrow_array_stream", sizeof(struct ArrowArrayStream), destroy_stream },
};

static void *move_into_capsule(const struct capsule_kind *kind, void *structure)
{
	void *content = g_memdup2(structure, kind->size);
	void *capsule = PyCapsule_New(content, kind->name, kind->destroy);

	if (capsule)
		memset(structure, 0, kind->size);
	else
		g_free(content);
	return capsule;
}

void *tsdl_arrow_into_capsule(const char *name, void *structure)
{
	for (size_t i = 0; PyCapsule_New && structure && i < G_N_ELEMENTS(kinds); i++)
		if (g_strcmp0(name, kinds[i].name) == 0)
			return move_into_capsule(&kinds[i], structure);
	return NULL;
}
