#include "decode/search.h"

/* With neither a magic number nor a usual size, each byte up to this distance is tried. */
enum {
	FARTHEST_GUESS = 1 << 20,
	LONGEST_ZERO_START = 256 /* a packet has its size, which is not 0, within these bytes */
};

static uint64_t next_by_magic(const struct packet_search *search, const struct engine *engine,
			      const struct byte_source *source, bool *is_candidate)
{
	size_t span = engine->magic_offset + MAGIC_SIZE, left = window_left(source, search->offset);

	if (left < span)
		return search->offset + left;
	const uint8_t *first = window_at(source, search->offset) + engine->magic_offset;
	size_t starts = MIN(left - span + 1, search->end - search->offset);
	const uint8_t *found = memmem(first, starts + MAGIC_SIZE - 1, engine->magic, MAGIC_SIZE);

	*is_candidate = found;
	return search->offset + (found ? (size_t)(found - first) : starts);
}

/* The first offset that may be where a packet of unknown size at `start` ends. */
static uint64_t next_guess(const struct packet_search *search, const struct byte_source *source,
			   uint64_t start)
{
	const uint8_t *bytes = window_at(source, search->offset);
	size_t zeros = 0, left = window_left(source, search->offset);

	if (search->offset - start > FARTHEST_GUESS)
		return UINT64_MAX;
	while (zeros < left && !bytes[zeros])
		zeros++;

	uint64_t guess = search->offset + (MAX(zeros, LONGEST_ZERO_START) - LONGEST_ZERO_START);

	return guess - start > FARTHEST_GUESS ? UINT64_MAX : guess;
}

static uint64_t next_by_size(const struct packet_search *search, const struct byte_source *source,
			     bool *is_candidate)
{
	uint64_t distance = search->offset - search->start, next = search->end;

	if (search->end == UINT64_MAX && search->usual_size)
		next = search->offset +
		       (search->usual_size - distance % search->usual_size) % search->usual_size;
	else if (search->end == UINT64_MAX && search->guesses_size)
		next = next_guess(search, source, search->start);
	if (search->has_suspect) {
		uint64_t true_end = search->suspect_size
					    ? search->suspect + search->suspect_size
					    : next_guess(search, source, search->suspect);

		next = true_end >= search->offset ? MIN(next, true_end) : next;
	}
	*is_candidate = next < MIN(window_end(source), search->end);
	return MIN(next, window_end(source));
}

static bool has_likely_size(const struct packet_search *search, uint64_t size)
{
	uint64_t distance = search->offset - search->start;

	if (search->has_suspect && size == search->offset - search->suspect)
		return true;
	return search->usual_size ? size == search->usual_size && distance % size == 0
				  : size == distance;
}

static bool is_plausible(const struct packet_search *search, const tsdl_packet *probe)
{
	if (!probe->engine->has_magic && !has_likely_size(search, probe->size / 8))
		return false;
	if (search->end == UINT64_MAX)
		return true;
	return !packet_has_foreign_uuid(probe) &&
	       (!probe->has_full_begin || probe->tally.begin >= search->earliest_begin);
}

static void pass_bytes(struct packet_search *search, const struct byte_source *source, uint64_t to)
{
	if (search->is_all_zeros)
		search->is_all_zeros =
			bytes_are_zero(window_at(source, search->offset), to - search->offset);
	search->offset = to;
}

enum search_result packet_search_run(struct packet_search *search, tsdl_packet *probe,
				     struct byte_source *source)
{
	const struct engine *engine = probe->engine;

	while (search->offset < search->end) {
		uint64_t span = engine->has_magic ? engine->magic_offset + MAGIC_SIZE : 1;
		enum fill fill = window_require(source, search->offset, span);
		bool is_candidate = false;

		if (fill == FILL_LATER || fill == FILL_FAILED)
			return fill == FILL_LATER ? SEARCH_LATER : SEARCH_FAILED;
		if (!window_left(source, search->offset))
			return SEARCH_ENDED;
		uint64_t next = engine->has_magic
					? next_by_magic(search, engine, source, &is_candidate)
					: next_by_size(search, source, &is_candidate);

		pass_bytes(search, source, MIN(next, search->end));
		if (!is_candidate)
			continue;
		enum packet_verdict verdict = packet_read(probe, source, search->offset, 0);

		if (verdict == PACKET_LATER || verdict == PACKET_UNREADABLE)
			return verdict == PACKET_LATER ? SEARCH_LATER : SEARCH_FAILED;
		if (verdict == PACKET_SOUND && is_plausible(search, probe))
			return SEARCH_FOUND;
		pass_bytes(search, source, search->offset + 1);
	}
	return SEARCH_REACHED;
}
