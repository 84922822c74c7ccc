#include "codec/codec.h"

#include <inttypes.h>
#include <string.h>

#include "codec/checksum.h"
#include "codec/compression.h"

enum {
	ENCRYPTION_AES = 1,
	STEP_BYTES = 64 << 10,
	/* Larger content is measured before it is kept, so that a bomb takes little memory. */
	UNMEASURED_BYTES = 16 << 20,
};

struct output {
	uint8_t *bytes;
	size_t capacity; /* without the padding */
	size_t keep;     /* bytes beyond these are only counted */
	uint64_t size;
	uint64_t limit;
};

static char *out_of_memory(uint64_t size)
{
	return g_strdup_printf("not enough memory to unpack %" PRIu64 " bytes", size);
}

static char *beyond_limit(uint64_t limit)
{
	bool in_mebibytes = limit && limit % (1 << 20) == 0;

	return g_strdup_printf("the packet unpacks to more than the limit of %" PRIu64 " %s",
			       in_mebibytes ? limit >> 20 : limit, in_mebibytes ? "MiB" : "bytes");
}

static bool reserve(struct output *output, uint64_t capacity)
{
	uint8_t *bytes = capacity <= G_MAXSSIZE - CODEC_PADDING
				 ? g_try_realloc(output->bytes, (size_t)capacity + CODEC_PADDING)
				 : NULL;

	if (bytes) {
		output->bytes = bytes;
		output->capacity = (size_t)capacity;
	}
	return bytes != NULL;
}

static bool append(struct output *output, const uint8_t *bytes, size_t size)
{
	uint64_t end = output->size + size;

	if (size && end <= output->keep) {
		if (end > output->capacity && !reserve(output, MIN(2 * end, output->keep)))
			return false;
		memcpy(output->bytes + output->size, bytes, size);
	}
	output->size = end;
	return true;
}

/* Decompresses one stream from the start of `*input`, and moves that past it. */
static enum progress expand_stream(const struct compression *method, const uint8_t **input,
				   const uint8_t *end, uint8_t *scratch, struct output *output)
{
	void *state = method->open();
	enum progress progress = state ? PROGRESS_MORE : PROGRESS_NO_MEMORY;

	while (progress == PROGRESS_MORE && output->size <= output->limit) {
		size_t offered = MIN((size_t)(end - *input), (size_t)STEP_BYTES);
		struct transfer transfer = { *input, offered, scratch, STEP_BYTES };

		progress = method->step(state, &transfer);
		*input += offered - transfer.input_size;
		if (!append(output, scratch, STEP_BYTES - transfer.output_size))
			progress = PROGRESS_NO_MEMORY;
		if (transfer.input_size == offered && transfer.output_size == STEP_BYTES)
			break;
	}
	if (state)
		method->close(state);
	return progress;
}

/* Streams may follow each other, as they do in .gz files, and zeros may pad them. */
static enum progress expand(const struct compression *method, const uint8_t *input, size_t size,
			    struct output *output)
{
	g_autofree uint8_t *scratch = g_malloc(STEP_BYTES);
	const uint8_t *end = input + size;
	enum progress progress = PROGRESS_END;

	while (input < end && progress == PROGRESS_END) {
		progress = expand_stream(method, &input, end, scratch, output);
		while (input < end && *input == 0)
			input++;
	}
	return progress;
}

static char *explain(const struct compression *method, enum progress progress, uint64_t recovered)
{
	if (progress == PROGRESS_END)
		return NULL;
	if (progress == PROGRESS_NO_MEMORY)
		return g_strdup_printf("the %s data needs more memory than is available or allowed",
				       method->name);
	return g_strdup_printf("the %s data is %s after %" PRIu64 " unpacked bytes", method->name,
			       progress == PROGRESS_MORE ? "cut short" : "corrupt", recovered);
}

/* Appends to `output`. Leaves it without bytes if nothing can be recovered. */
static char *decompress(const struct compression *method, const uint8_t *input, size_t size,
			struct output *output)
{
	uint64_t start = output->size;

	output->keep = (size_t)start + UNMEASURED_BYTES;

	enum progress progress = expand(method, input, size, output);
	uint64_t total = output->size;

	if (total > output->limit || (total > output->keep && !reserve(output, total))) {
		g_clear_pointer(&output->bytes, g_free);
		return total > output->limit ? beyond_limit(output->limit) : out_of_memory(total);
	}
	if (total > output->keep) {
		output->keep = (size_t)total;
		output->size = start;
		progress = expand(method, input, size, output);
	}
	if (progress == PROGRESS_NO_MEMORY)
		g_clear_pointer(&output->bytes, g_free);
	return explain(method, progress, output->size - start);
}

static char *check_support(const struct packet_schemes *schemes, const tsdl_decryptor *decryptor)
{
	const struct compression *method = compression_find(schemes->compression);

	if (schemes->encryption > ENCRYPTION_AES)
		return g_strdup_printf("unknown encryption scheme %" PRIu64 " (1 is AES)",
				       schemes->encryption);
	if (schemes->compression && !method)
		return g_strdup_printf("unknown compression scheme %" PRIu64
				       " (1 is bzip2, 2 is gzip, 3 is xz)",
				       schemes->compression);
	if (schemes->encryption && !(decryptor && decryptor->decrypt))
		return g_strdup("the packet is encrypted with AES, for which CTF states no mode or "
				"key; reading it needs a decryption callback (tsdl_decryptor)");
	if (method && !method->open)
		return g_strdup_printf(
			"the packet is compressed with %s, but this libtsdl was built without %s",
			method->name, method->library);
	return NULL;
}

/* Sets `*plain` to a decrypted copy of the `*size` bytes after the header. */
static char *decrypt(const tsdl_decryptor *decryptor, const uint8_t *packet, size_t header_size,
		     uint8_t **plain, size_t *size)
{
	size_t stored = *size;

	*plain = g_try_malloc(MAX(stored, 1));
	if (!*plain)
		return out_of_memory(stored);
	memcpy(*plain, packet + header_size, stored);
	if (!decryptor->decrypt(decryptor->data, packet, header_size, *plain, size))
		return g_strdup("the decryption callback refused the packet");
	if (*size > stored)
		return g_strdup("the decryption callback made the content longer");
	return NULL;
}

char *codec_unpack(const struct packet_schemes *schemes, const tsdl_decryptor *decryptor,
		   const uint8_t *packet, size_t header_size, size_t stored_size, uint64_t limit,
		   struct unpacked *out)
{
	const struct compression *method = compression_find(schemes->compression);
	const uint8_t *content = packet + header_size;
	size_t size = stored_size > header_size ? stored_size - header_size : 0;
	g_autofree uint8_t *plain = NULL;
	char *reason = checksum_verify(schemes, content, size);

	*out = (struct unpacked){ 0 };
	if (!reason)
		reason = check_support(schemes, decryptor);
	if (!reason && schemes->encryption) {
		reason = decrypt(decryptor, packet, header_size, &plain, &size);
		content = plain;
	}
	if (reason)
		return reason;

	size_t known_size = header_size + (method ? 0 : size);
	struct output output = { .keep = known_size, .limit = limit };

	if (known_size > limit)
		return beyond_limit(limit);
	if (!reserve(&output, known_size))
		return out_of_memory(known_size);
	append(&output, packet, header_size);
	if (method)
		reason = decompress(method, content, size, &output);
	else
		append(&output, content, size);
	if (output.bytes) {
		memset(output.bytes + output.size, 0, CODEC_PADDING);
		*out = (struct unpacked){ output.bytes, (size_t)output.size };
	}
	return reason;
}
