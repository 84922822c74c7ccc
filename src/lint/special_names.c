/* Fields of TSDL's headers and packet contexts that just miss a special name. */
#include <string.h>

#include "lint/linter.h"
#include "model/rewriter.h"
#include "strings/guess.h"

enum {
	LONGEST_NAME = 32,
	/* Shorter names, such as "id" and "uuid", are one letter away from too many others. */
	SHORTEST_WITH_SLIPS = 5,
};

static const struct special {
	const char *name;
	tsdl_scope scope;
	tsdl_role role;
	const char *purpose;
	const char *synonyms; /* in lower case, without underscores, between spaces */
} specials[] = {
	{ "magic", TSDL_SCOPE_PACKET_HEADER, TSDL_ROLE_MAGIC, "the magic number 0xC1FC1FC1",
	  " magicnumber magicnum magicno magicnr magicword magicvalue ctfmagic packetmagic " },
	{ "uuid", TSDL_SCOPE_PACKET_HEADER, TSDL_ROLE_UUID, "the trace's UUID",
	  " traceuuid guid uid " },
	{ "stream_id", TSDL_SCOPE_PACKET_HEADER, TSDL_ROLE_STREAM_CLASS_ID,
	  "the id of the stream block", " streamclassid streamtypeid " },
	{ "stream_instance_id", TSDL_SCOPE_PACKET_HEADER, TSDL_ROLE_STREAM_ID,
	  "the number of the stream's instance", " streaminstance instanceid " },
	{ "timestamp_begin", TSDL_SCOPE_PACKET_CONTEXT, TSDL_ROLE_TIME, "the packet's first time",
	  " timestampstart begintimestamp starttimestamp tsbegin tsstart timebegin timestart "
	  "begintime starttime " },
	{ "timestamp_end", TSDL_SCOPE_PACKET_CONTEXT, TSDL_ROLE_END_TIME, "the packet's last time",
	  " timestampstop endtimestamp tsend timeend endtime " },
	{ "content_size", TSDL_SCOPE_PACKET_CONTEXT, TSDL_ROLE_CONTENT_SIZE,
	  "the content's size in bits",
	  " contentlen contentlength contentsz contentbits contentsizebits packetcontentsize " },
	{ "packet_size", TSDL_SCOPE_PACKET_CONTEXT, TSDL_ROLE_PACKET_SIZE,
	  "the packet's size in bits",
	  " packetlen packetlength packetsz packetbits packetsizebits packettotalsize pktsize "
	  "pktlen pktlength " },
	{ "events_discarded", TSDL_SCOPE_PACKET_CONTEXT, TSDL_ROLE_DISCARDED_EVENTS,
	  "the running count of lost events",
	  " discardedevents eventsdropped droppedevents eventslost lostevents " },
	{ "packet_seq_num", TSDL_SCOPE_PACKET_CONTEXT, TSDL_ROLE_SEQUENCE_NUMBER,
	  "the packet's number",
	  " packetseq packetseqno packetseqnumber packetsequence packetsequencenumber pktseqnum "
	  "seqnum " },
	{ "id", TSDL_SCOPE_EVENT_HEADER, TSDL_ROLE_EVENT_CLASS_ID, "the event's id",
	  " eventid evtid evid eventtype eventtypeid eventclassid typeid " },
	{ "timestamp", TSDL_SCOPE_EVENT_HEADER, TSDL_ROLE_TIME, "the event's time",
	  " time ts tstamp eventtime eventtimestamp " },
};

struct search {
	struct linter *linter;
	tsdl_scope scope;
	GHashTable *visited;  /* types */
	GHashTable *reported; /* offsets, as each copy of a type has the same spans */
};

/* Lower case without underscores. Returns false if it is too long to be a near miss. */
static bool simplify(const char *name, char out[LONGEST_NAME + 1])
{
	size_t length = 0;

	if (strnlen(name, LONGEST_NAME + 1) > LONGEST_NAME)
		return false;
	for (; *name; name++)
		if (*name != '_')
			out[length++] = g_ascii_tolower(*name);
	out[length] = '\0';
	return true;
}

/* "timestamp2" is a second time, and no slip. */
static bool is_near(const char *name, const struct special *special)
{
	char written[LONGEST_NAME + 1], wanted[LONGEST_NAME + 1], word[LONGEST_NAME + 3];

	if (!simplify(name, written) || !simplify(special->name, wanted) ||
	    strpbrk(written, "0123456789"))
		return false;
	g_snprintf(word, sizeof word, " %s ", written);
	return strcmp(written, wanted) == 0 || strstr(special->synonyms, word) ||
	       (strlen(wanted) >= SHORTEST_WITH_SLIPS && slip_distance(written, wanted) <= 1);
}

static bool could_serve(const tsdl_type *type, tsdl_role role)
{
	if (role == TSDL_ROLE_UUID)
		return type->element && type->is_static && type->length == UUID_SIZE &&
		       type->element->bits == 8;
	if (role == TSDL_ROLE_MAGIC)
		return type->kind == TSDL_KIND_UNSIGNED && type->bits == 32;
	return kind_is_integer(type->kind) && type->bits <= 64;
}

static const struct special *find_meant(const struct search *search, const tsdl_type *holder,
					const tsdl_member *member, unsigned served)
{
	for (const struct special *each = specials; each < specials + G_N_ELEMENTS(specials);
	     each++)
		if (each->scope == search->scope && !(served & each->role) &&
		    could_serve(member->type, each->role) && is_near(member->name, each) &&
		    !type_find_displayed(holder, each->name))
			return each;
	return NULL;
}

static unsigned roles_of_members(const tsdl_type *type)
{
	unsigned roles = 0;

	for (size_t i = 0; i < type->member_count; i++)
		roles |= type->members[i].type->roles;
	return roles;
}

/* In a compact or extended header, each option has a time, and the id's field may come again. */
static unsigned roles_for_each_option(const tsdl_type *variant)
{
	const tsdl_member *tag = variant->reference ? variant->reference->member : NULL;
	unsigned roles = 0;

	for (size_t i = 0; i < variant->member_count; i++)
		roles |= roles_of_members(variant->members[i].type) & TSDL_ROLE_TIME;
	return tag && strcmp(tag->name, "id") == 0 ? roles | TSDL_ROLE_EVENT_CLASS_ID : roles;
}

/* `served` holds the roles that other fields have already. */
static void search_members(struct search *search, const tsdl_type *type, unsigned served)
{
	if (!type->member_count || !g_hash_table_add(search->visited, (void *)type))
		return;

	served = type->kind == TSDL_KIND_VARIANT ? served & ~roles_for_each_option(type)
						 : served | roles_of_members(type);
	for (size_t i = 0; i < type->member_count; i++) {
		const tsdl_member *member = &type->members[i];
		const struct special *meant = type->kind == TSDL_KIND_STRUCT && !member->type->roles
						      ? find_meant(search, type, member, served)
						      : NULL;

		/* In a packet's scopes, only the root's own members are special. */
		if (search->scope == TSDL_SCOPE_EVENT_HEADER)
			search_members(search, member->type, served);
		if (!meant)
			continue;
		served |= meant->role;
		if (g_hash_table_add(search->reported, GUINT_TO_POINTER(member->span.begin)))
			diagnostic_set_fix(
				lint_report(
					search->linter, MISSPELT_SPECIAL_FIELD, member->span,
					"'%s' is an ordinary field; if it holds %s, name it '%s'",
					member->declared_name, meant->purpose, meant->name),
				meant->name);
	}
}

static void search_root(struct search *search, const tsdl_type *root, tsdl_scope scope)
{
	if (!root || g_hash_table_contains(search->visited, root))
		return;
	search->scope = scope;
	search_members(search, root, roles_within(root));
}

void lint_special_names(struct linter *linter)
{
	const tsdl_metadata *metadata = linter->metadata;
	g_autoptr(GHashTable) visited = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) reported = g_hash_table_new(NULL, NULL);
	struct search search = { .linter = linter, .visited = visited, .reported = reported };

	search_root(&search, metadata->packet_header, TSDL_SCOPE_PACKET_HEADER);
	for (unsigned i = 0; i < metadata->stream_classes->len; i++) {
		const tsdl_stream_class *stream_class = metadata->stream_classes->pdata[i];

		search_root(&search, stream_class->packet_context, TSDL_SCOPE_PACKET_CONTEXT);
		search_root(&search, stream_class->event_header, TSDL_SCOPE_EVENT_HEADER);
	}
}
