/* Tells what kind of metadata some bytes are, and hands them to their front end. */
#include "metadata/open.h"

#include <string.h>

#include "base/error.h"

#include "ctf2/compile.h"
#include "metadata/envelope.h"
#include "model/rewriter.h"
#include "model/salvage.h"
#include "tsdl/compile.h"

#define ORDER_MARK "\xEF\xBB\xBF"
#define SIGNATURE "/* CTF 1.8"

enum {
	RECORD_SEPARATOR = 0x1E,
	SNIFFED_BYTES = 256
};

static tsdl_diagnostic *report_file(tsdl_metadata *metadata, enum check check, const char *message)
{
	return diagnostics_add(metadata->diagnostics,
			       diagnostic_new(check, metadata->source.name, "%s", message));
}

static bool is_binary(const char *text, size_t length)
{
	size_t count = 0;

	length = MIN(length, SNIFFED_BYTES);
	while (length && !text[length - 1])
		length--;
	for (size_t i = 0; i < length; i++)
		count += g_ascii_iscntrl(text[i]) && !g_ascii_isspace(text[i]) &&
			 text[i] != RECORD_SEPARATOR;
	return count > 1 && count > length / 16;
}

bool starts_like_archive(const char *start, size_t size)
{
	static const struct {
		size_t offset, size;
		const char *bytes;
	} signatures[] = {
		{ 0, 4, "PK\3\4" },
		{ 0, 3, "\x1F\x8B\x08" },
		{ 0, 5, "\xFD\x37zXZ" },
		{ 0, 4, "\x28\xB5\x2F\xFD" },
		{ 4, 6, "1AY&SY" },
		/* With their NULs, since a text may hold the word. */
		{ 257, 6, "ustar" },
		{ 257, 8, "ustar  " },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(signatures); i++)
		if (size >= signatures[i].offset + signatures[i].size &&
		    !memcmp(start + signatures[i].offset, signatures[i].bytes, signatures[i].size))
			return true;
	return false;
}

/* Why this cannot be metadata, or NULL. */
static const char *recognise_other(const struct source_text *source)
{
	const char *text = source->text;

	if (source->length < 4)
		return NULL;
	if (starts_like_archive(text, source->length))
		return ARCHIVE_ADVICE;
	if (!memcmp(text, "\xFF\xFE\0\0", 4) || !memcmp(text, "\0\0\xFE\xFF", 4))
		return "the text is saved as UTF-32; save it as UTF-8";
	if (!memcmp(text, "\xFF\xFE", 2) || !memcmp(text, "\xFE\xFF", 2) ||
	    (text[0] && !text[1] && text[2] && !text[3]) ||
	    (!text[0] && text[1] && !text[2] && text[3]))
		return "the text is saved as UTF-16; save it as UTF-8";
	if (!memcmp(text, "\xC1\x1F\xFC\xC1", 4) || !memcmp(text, "\xC1\xFC\x1F\xC1", 4))
		return "this is a data stream; the metadata is the file named 'metadata' beside it";
	if (g_str_has_prefix(text, "version https://git-lfs."))
		return "this is a Git LFS pointer; fetch the file itself with 'git lfs pull'";
	return is_binary(text, source->length) ? "this is neither text nor metadata packets" : NULL;
}

static void check_signature(tsdl_metadata *metadata, uint32_t start)
{
	const char *text = metadata->source.text + start;
	tsdl_span span = { start, start };

	if (g_str_has_prefix(text, SIGNATURE) && !g_ascii_isdigit(text[strlen(SIGNATURE)]))
		return;
	if (g_str_has_prefix(text, "/* CTF ") && g_ascii_isdigit(text[strlen("/* CTF ")])) {
		span.begin += strlen("/* CTF ");
		span.end = span.begin + strspn(metadata->source.text + span.begin, "0123456789.");
		diagnostic_set_fix(model_report(metadata, CHECK_VERSION, span,
						"the signature must give the version 1.8"),
				   "1.8");
		return;
	}
	diagnostic_set_fix(model_report(metadata, CHECK_MISSING_SIGNATURE, span,
					"the very first line must be '" SIGNATURE " */'"),
			   SIGNATURE " */\n");
}

static void check_envelope(tsdl_metadata *metadata, const struct envelope *envelope)
{
	bool is_tsdl = metadata->format == TSDL_FORMAT_CTF1;
	/* LTTng marks the packets around CTF 2 with either version. */
	bool is_right_version = (envelope->major == 1 && envelope->minor == 8) ||
				(envelope->major == 2 && envelope->minor == 0 && !is_tsdl);

	if (envelope->has_version && !is_right_version)
		diagnostics_add(metadata->diagnostics,
				diagnostic_new(CHECK_METADATA_PACKET, envelope->name,
					       "the packet header gives the version %u.%u, not %s",
					       envelope->major, envelope->minor,
					       is_tsdl ? "1.8" : "2.0"));
	if (is_tsdl && tsdl_metadata_is_usable(metadata) &&
	    metadata->byte_order != envelope->byte_order)
		model_report(
			metadata, CHECK_METADATA_PACKET,
			((tsdl_span){ metadata->span.begin,
				      metadata->span.begin + strlen("trace") }),
			"the trace's byte_order is not that of the metadata packets, which are %s",
			envelope->byte_order == TSDL_BIG_ENDIAN ? "big-endian" : "little-endian");
}

static void compile_text(tsdl_metadata *metadata)
{
	const struct source_text *source = &metadata->source;
	const char *other = recognise_other(source);
	uint32_t start = g_str_has_prefix(source->text, ORDER_MARK) ? strlen(ORDER_MARK) : 0;
	uint32_t first = start;

	while (first < source->length &&
	       (!source->text[first] || g_ascii_isspace(source->text[first])))
		first++;
	if (other || first == source->length) {
		report_file(metadata, CHECK_UNREADABLE_METADATA,
			    other ? other : "the metadata is empty");
		return;
	}
	if (start)
		report_file(
			metadata, CHECK_BYTE_ORDER_MARK,
			"the text starts with a UTF-8 byte order mark, which other readers refuse");
	if (source->text[first] == RECORD_SEPARATOR || strchr("[{", source->text[first])) {
		compile_ctf2(metadata);
		return;
	}
	if (!metadata->is_packetized)
		check_signature(metadata, start);
	compile_tsdl(metadata);
}

/* Both formats let an event header do without an id, which suits a single class only. */
static void check_event_ids(tsdl_metadata *metadata)
{
	g_autoptr(GHashTable) streams_with_event = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) checked = g_hash_table_new(NULL, NULL);

	for (unsigned i = 0; i < metadata->event_classes->len; i++) {
		const tsdl_event_class *event_class = metadata->event_classes->pdata[i];
		const tsdl_stream_class *stream_class = event_class->stream_class;
		const tsdl_type *header = stream_class->event_header;
		const char *name = event_class->identity.name;

		if (g_hash_table_add(streams_with_event, (void *)stream_class) ||
		    !g_hash_table_add(checked, header ? (void *)header : (void *)stream_class) ||
		    (roles_within(header) & TSDL_ROLE_EVENT_CLASS_ID))
			continue;
		model_report(metadata, CHECK_MISSING_EVENT_ID,
			     span_first_word(&metadata->source, event_class->span),
			     "%s%.200s%s is the second event of its stream, whose event header has "
			     "no id to tell them apart",
			     name ? "'" : "", name ? name : "this", name ? "'" : "");
	}
}

/* A model that takes over the envelope's text and diagnostics. */
static tsdl_metadata *model_from(const struct envelope *envelope)
{
	tsdl_metadata *metadata = model_new(envelope->name, "", 0);
	uint32_t length = envelope->text->len;
	char *text = g_realloc(g_byte_array_free(envelope->text, FALSE), length + TEXT_PADDING);

	memset(text + length, 0, TEXT_PADDING);
	g_free(metadata->source.text);
	metadata->source.text = text;
	metadata->source.length = length;
	tsdl_diagnostics_free(metadata->diagnostics);
	metadata->diagnostics = envelope->diagnostics;
	return metadata;
}

/* Takes `bytes`. */
static tsdl_metadata *compile_bytes(GByteArray *bytes, const char *name, size_t quota,
				    const tsdl_metadata_options *options, tsdl_error **error)
{
	struct envelope envelope = { .name = name,
				     .decryptor = options->decryptor,
				     .diagnostics = diagnostics_new(),
				     .text = bytes };
	bool is_packetized = starts_with_metadata_packet(bytes->data, bytes->len);

	envelope.diagnostics->quota = quota;
	if (is_packetized)
		unpack_metadata(&envelope);

	g_autoptr(tsdl_metadata) metadata = model_from(&envelope);

	metadata->is_packetized = is_packetized;
	if (tsdl_metadata_is_usable(metadata)) {
		compile_text(metadata);
		if (is_packetized)
			check_envelope(metadata, &envelope);
	}
	/* An error may have cost a header its id. */
	if (tsdl_metadata_is_usable(metadata))
		check_event_ids(metadata);
	name_events_in_findings(metadata, metadata->diagnostics);
	diagnostics_sort(metadata->diagnostics);
	if (tsdl_metadata_is_usable(metadata) || options->keep_invalid)
		return g_steal_pointer(&metadata);
	error_from_list(error, metadata->diagnostics);
	return NULL;
}

tsdl_metadata *tsdl_metadata_parse(const void *bytes, size_t size, const char *name,
				   const tsdl_metadata_options *options, tsdl_error **error)
{
	tsdl_metadata_options own = { 0 };

	name = name ? name : "<metadata>";
	if (!options_import(&own, sizeof own, options, error) ||
	    !metadata_size_is_allowed(size, name, error))
		return NULL;
	return compile_bytes(g_byte_array_new_take(g_memdup2(bytes, size), size), name,
			     LIMIT_DIAGNOSTICS, &own, error);
}

tsdl_metadata *metadata_compile_listing(const char *text, size_t size, const char *name,
					size_t quota)
{
	if (!metadata_size_is_allowed(size, name, NULL))
		return NULL;
	return compile_bytes(g_byte_array_new_take(g_memdup2(text, size), size), name, quota,
			     &(tsdl_metadata_options){ .keep_invalid = true }, NULL);
}

tsdl_metadata *tsdl_metadata_open(const char *path, const tsdl_metadata_options *options,
				  tsdl_error **error)
{
	tsdl_metadata_options own = { 0 };
	g_autofree char *name = NULL;

	if (!options_import(&own, sizeof own, options, error))
		return NULL;

	GByteArray *bytes = metadata_read_file(path, &name, error);

	return bytes ? compile_bytes(bytes, name, LIMIT_DIAGNOSTICS, &own, error) : NULL;
}

tsdl_metadata *tsdl_metadata_salvage(const tsdl_metadata *invalid)
{
	if (!invalid)
		return NULL;
	const struct source_text *source = &invalid->source;

	if (tsdl_metadata_is_usable(invalid))
		return tsdl_metadata_ref(invalid);
	/* No front end has seen it: it is no text, or a part of it is lost. */
	if (!invalid->major)
		return NULL;

	g_autoptr(tsdl_metadata) metadata = model_new(source->name, source->text, source->length);

	metadata->is_salvaging = true;
	metadata->is_packetized = invalid->is_packetized;
	for (size_t i = 0; i < tsdl_diagnostics_count(invalid->diagnostics); i++) {
		const tsdl_diagnostic *finding = tsdl_diagnostics_at(invalid->diagnostics, i);

		if (finding->check == CHECK_METADATA_PACKET)
			diagnostics_add(metadata->diagnostics, diagnostic_copy(finding));
	}
	compile_text(metadata);
	if (!set_faulty_classes_aside(metadata))
		return NULL;
	check_event_ids(metadata);
	name_events_in_findings(metadata, metadata->diagnostics);
	diagnostics_sort(metadata->diagnostics);
	return g_steal_pointer(&metadata);
}

tsdl_metadata *metadata_salvaged(tsdl_metadata *compiled)
{
	tsdl_metadata *salvaged = compiled ? tsdl_metadata_salvage(compiled) : NULL;

	if (!salvaged)
		return compiled;
	tsdl_metadata_unref(compiled);
	return salvaged;
}
