#include "analysis/callbacks.h"

#include "analysis/spelling.h"
#include "analysis/threads.h"
#include "base/slots.h"

struct callback {
	const void *owner; /* its process, or else its trace */
	uint64_t address;
};

static guint hash_callback(const void *data)
{
	const struct callback *callback = data;

	return (guint)hash_pair(callback->owner, callback->address, 32);
}

static gboolean callbacks_are_equal(const void *a, const void *b)
{
	const struct callback *one = a, *other = b;

	return one->owner == other->owner && one->address == other->address;
}

struct callback_clues find_callback_clues(const tsdl_event_class *event_class)
{
	const char *name = class_name(event_class);
	struct clue address = clue_in_payload(event_class, "callback");
	struct clue symbol = clue_in_payload(event_class, "symbol");

	if (!address.type || address.type->kind == TSDL_KIND_STRING)
		return (struct callback_clues){ 0 };
	if (g_str_has_suffix(name, ":callback_start"))
		return (struct callback_clues){ .address = address };
	if (g_str_has_suffix(name, "_callback_register") && symbol.type &&
	    symbol.type->kind == TSDL_KIND_STRING)
		return (struct callback_clues){ address, symbol };
	return (struct callback_clues){ 0 };
}

void callbacks_init(struct callbacks *callbacks)
{
	callbacks->known = g_hash_table_new_full(hash_callback, callbacks_are_equal, g_free, NULL);
	callbacks->symbols = g_string_chunk_new(1 << 12);
}

void callbacks_clear(struct callbacks *callbacks)
{
	g_hash_table_unref(callbacks->known);
	g_string_chunk_free(callbacks->symbols);
}

static struct callback read_callback(const struct callback_clues *clues, tsdl_batch *batch,
				     size_t index)
{
	const void *process = computed_process(&batch->computed[index]);

	return (struct callback){ process ? process
					  : tsdl_stream_trace(row_stream(batch->rows[index].row)),
				  clue_number(&clues->address, batch, index, 0) };
}

void callbacks_register(struct callbacks *callbacks, const struct callback_clues *clues,
			tsdl_batch *batch, size_t index)
{
	struct callback callback = read_callback(clues, batch, index);
	tsdl_text text = clue_text(&clues->symbol, batch, index);
	g_autofree char *symbol = g_strndup(text.bytes, text.length);

	g_hash_table_insert(callbacks->known, g_memdup2(&callback, sizeof callback),
			    text.length ? g_string_chunk_insert_const(callbacks->symbols, symbol)
					: NULL);
}

const char *callbacks_find(const struct callbacks *callbacks, const struct callback_clues *clues,
			   tsdl_batch *batch, size_t index)
{
	struct callback callback = read_callback(clues, batch, index);

	return g_hash_table_lookup(callbacks->known, &callback);
}
