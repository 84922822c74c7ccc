#include "reader/reporter.h"

#include <inttypes.h>

#include "base/arithmetic.h"

enum {
	SHOWN_FOR_A_FILE = 10,
	SHOWN_IN_ALL = 50
};

void reporter_init(struct reporter *reporter)
{
	*reporter = (struct reporter){
		.shown_by_file = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
		.repeats = g_new0(struct repeats, CHECK_COUNT),
	};
}

void reporter_clear(struct reporter *reporter)
{
	for (int check = 0; check < CHECK_COUNT; check++)
		diagnostic_free(reporter->repeats[check].first_hidden);
	g_free(reporter->repeats);
	g_hash_table_unref(reporter->shown_by_file);
	diagnostic_free(reporter->first_error);
}

void reporter_flush_output(const struct reporter *reporter)
{
	if (reporter->flush)
		reporter->flush(reporter->flush_data);
}

static bool may_show(struct reporter *reporter, const tsdl_diagnostic *diagnostic)
{
	if (reporter->repeats[diagnostic->check].shown >= SHOWN_IN_ALL)
		return false;
	char *key = g_strdup_printf("%d %s", diagnostic->check,
				    diagnostic->file ? diagnostic->file : "");
	unsigned shown = GPOINTER_TO_UINT(g_hash_table_lookup(reporter->shown_by_file, key));

	g_hash_table_insert(reporter->shown_by_file, key,
			    GUINT_TO_POINTER(MIN(shown + 1, SHOWN_FOR_A_FILE)));
	return shown < SHOWN_FOR_A_FILE;
}

void reporter_add(struct reporter *reporter, const tsdl_diagnostic *diagnostic, uint64_t lost)
{
	struct repeats *repeats = &reporter->repeats[diagnostic->check];

	++*(diagnostic->severity == TSDL_SEVERITY_ERROR ? &reporter->error_count
							: &reporter->warning_count);
	if (diagnostic->severity == TSDL_SEVERITY_ERROR && !reporter->first_error)
		reporter->first_error = diagnostic_copy(diagnostic);
	if (!reporter->observe)
		return;
	if (may_show(reporter, diagnostic)) {
		repeats->shown++;
		reporter_flush_output(reporter);
		reporter->observe(reporter->data, diagnostic);
		return;
	}
	if (!repeats->hidden++)
		repeats->first_hidden = diagnostic_copy(diagnostic);
	repeats->spans_files |= g_strcmp0(repeats->first_hidden->file, diagnostic->file) != 0;
	repeats->hidden_losses = saturating_add(repeats->hidden_losses, lost);
}

static void tell_of_repeats(const struct reporter *reporter, const struct repeats *repeats)
{
	const tsdl_diagnostic *first = repeats->first_hidden;
	g_autofree char *losses = NULL;

	if (repeats->hidden_losses)
		losses = g_strdup_printf(", for another %" PRIu64 " %s", repeats->hidden_losses,
					 first->check == CHECK_LOST_PACKETS ? "packets" : "events");

	g_autoptr(tsdl_diagnostic) summary = diagnostic_new(
		first->check, first->file, "%" PRIu64 " more like that%s%s", repeats->hidden,
		repeats->spans_files ? ", here and in other files" : "", losses ? losses : "");

	summary->severity = first->severity;
	reporter_flush_output(reporter);
	reporter->observe(reporter->data, repeats->hidden == 1 ? first : summary);
}

bool reporter_finish(struct reporter *reporter, tsdl_error **error)
{
	for (int check = 0; check < CHECK_COUNT; check++) {
		struct repeats *repeats = &reporter->repeats[check];

		if (repeats->hidden && reporter->observe)
			tell_of_repeats(reporter, repeats);
		diagnostic_free(repeats->first_hidden);
		*repeats = (struct repeats){ .shown = repeats->shown };
	}
	return !reporter->first_error || error_take(error, diagnostic_copy(reporter->first_error));
}

static void clear_message(void *data)
{
	diagnostic_free(((struct held_message *)data)->diagnostic);
}

GArray *held_messages_new(void)
{
	GArray *messages = g_array_new(FALSE, FALSE, sizeof(struct held_message));

	g_array_set_clear_func(messages, clear_message);
	return messages;
}

struct held_message *held_messages_add(GArray *messages, const tsdl_step *step)
{
	struct held_message message = { .diagnostic = diagnostic_copy(step->diagnostic) };

	if (step->loss) {
		message.loss = *step->loss;
		message.stream = tsdl_packet_stream(step->packet);
	}
	g_array_append_val(messages, message);
	return &g_array_index(messages, struct held_message, messages->len - 1);
}

void held_messages_report(GArray *messages, struct reporter *reporter)
{
	for (guint i = 0; i < messages->len; i++) {
		const struct held_message *message =
			&g_array_index(messages, struct held_message, i);

		reporter_add(reporter, message->diagnostic, message->loss.count);
	}
	g_array_set_size(messages, 0);
}
