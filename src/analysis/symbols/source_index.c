#include "analysis/symbols/source_index.h"

#include <dwarf.h>

#include "analysis/symbols/ranges.h"

enum {
	DEEPEST_SCOPE = 256
};

struct unit {
	Dwarf_Die die;
	struct ranges functions; /* without entries until it is needed */
	/* The linker leaves what it discards at address 0, where firmware has other code. */
	uint64_t discarded_end;
};

struct unit_range {
	struct range range;
	struct unit *unit;
};

struct function_range {
	struct range range;
	Dwarf_Die die;
};

struct source_index {
	GPtrArray *units;
	struct ranges unit_ranges; /* .debug_aranges would do, but clang writes none */
	bool is_damaged;
};

static void free_unit(void *data)
{
	ranges_clear(&((struct unit *)data)->functions);
	g_free(data);
}

/* Goes through the ranges of a DIE. */
struct range_walk {
	Dwarf_Die *die;
	ptrdiff_t offset;
	Dwarf_Addr base;
	struct range range;
};

static bool next_range(struct range_walk *walk)
{
	walk->offset = dwarf_ranges(walk->die, walk->offset, &walk->base, &walk->range.begin,
				    &walk->range.end);
	return walk->offset > 0;
}

struct source_index *source_index_new(Dwarf *dwarf)
{
	struct source_index *index = g_new0(struct source_index, 1);
	Dwarf_CU *last = NULL;
	Dwarf_Die die;
	int result;

	index->units = g_ptr_array_new_with_free_func(free_unit);
	ranges_init(&index->unit_ranges, sizeof(struct unit_range));
	/* Asking for a skeleton's split unit would make libdw open the file that it names. */
	while ((result = dwarf_get_units(dwarf, last, &last, NULL, NULL, &die, NULL)) == 0) {
		struct unit *unit = g_new0(struct unit, 1);

		unit->die = die;
		g_ptr_array_add(index->units, unit);
		index->is_damaged |= !die.addr || dwarf_tag(&die) == DW_TAG_invalid;
		for (struct range_walk walk = { .die = &die }; die.addr && next_range(&walk);) {
			struct unit_range entry = { walk.range, unit };

			if (walk.range.begin)
				g_array_append_val(index->unit_ranges.entries, entry);
		}
	}
	index->is_damaged |= result < 0;
	ranges_seal(&index->unit_ranges);
	return index;
}

void source_index_free(struct source_index *index)
{
	if (!index)
		return;
	ranges_clear(&index->unit_ranges);
	g_ptr_array_unref(index->units);
	g_free(index);
}

bool source_index_is_damaged(const struct source_index *index)
{
	return index->is_damaged;
}

static void add_function(struct unit *unit, Dwarf_Die *die)
{
	for (struct range_walk walk = { .die = die }; next_range(&walk);) {
		struct function_range entry = { walk.range, *die };

		if (walk.range.begin)
			g_array_append_val(unit->functions.entries, entry);
		else
			unit->discarded_end = MAX(unit->discarded_end, walk.range.end);
	}
}

/*
 * Functions may be anywhere: in namespaces, in classes, and as lambdas in other functions. `*last`
 * keeps wrong sibling links from leading through the same DIEs again.
 */
static bool add_functions(struct unit *unit, Dwarf_Die *parent, unsigned depth, Dwarf_Off *last)
{
	Dwarf_Die die;
	int result = depth < DEEPEST_SCOPE ? dwarf_child(parent, &die) : 1;

	for (; result == 0; result = dwarf_siblingof(&die, &die)) {
		if (dwarf_dieoffset(&die) <= *last)
			return false;
		*last = dwarf_dieoffset(&die);
		if (dwarf_tag(&die) == DW_TAG_subprogram)
			add_function(unit, &die);
		if (!add_functions(unit, &die, depth + 1, last))
			return false;
	}
	return result > 0;
}

static const char *text_attribute(Dwarf_Die *die, unsigned name)
{
	Dwarf_Attribute attribute;

	return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

static void describe_function(struct function_range *function, struct source_place *place)
{
	struct range_walk first = { .die = &function->die };

	place->function = dwarf_diename(&function->die);
	place->linkage_name = text_attribute(&function->die, DW_AT_linkage_name);
	if (!place->linkage_name)
		place->linkage_name = text_attribute(&function->die, DW_AT_MIPS_linkage_name);
	if (dwarf_entrypc(&function->die, &place->entry) != 0)
		place->entry = next_range(&first) ? first.range.begin : function->range.begin;
	place->is_apart = !range_holds(function->range, place->entry);
}

/* Moves `die` to the outermost inlined call that holds the address, if there is one. */
static bool find_inlined_call(Dwarf_Die *die, uint64_t address)
{
	for (int result = dwarf_child(die, die); result == 0;) {
		if (dwarf_haspc(die, address) <= 0)
			result = dwarf_siblingof(die, die);
		else if (dwarf_tag(die) == DW_TAG_inlined_subroutine)
			return true;
		else
			result = dwarf_child(die, die);
	}
	return false;
}

static bool describe_call(struct unit *unit, Dwarf_Die *call, struct source_place *place)
{
	Dwarf_Attribute attribute;
	Dwarf_Word file, line;
	Dwarf_Files *files;

	if (dwarf_formudata(dwarf_attr(call, DW_AT_call_file, &attribute), &file) != 0 ||
	    dwarf_formudata(dwarf_attr(call, DW_AT_call_line, &attribute), &line) != 0 ||
	    dwarf_getsrcfiles(&unit->die, &files, NULL) != 0)
		return false;
	place->file = dwarf_filesrc(files, (size_t)file, NULL, NULL);
	place->line = (unsigned)line;
	return true;
}

static void describe_line(struct unit *unit, uint64_t address, struct source_place *place)
{
	Dwarf_Line *row = dwarf_getsrc_die(&unit->die, address);
	int line;

	if (!row || address < unit->discarded_end || dwarf_lineno(row, &line) != 0)
		return;
	place->file = dwarf_linesrc(row, NULL, NULL);
	place->line = (unsigned)line;
}

struct source_place source_index_find(struct source_index *index, uint64_t address)
{
	const struct unit_range *found = ranges_find(&index->unit_ranges, address);
	struct source_place place = { 0 };
	Dwarf_Off last = 0;

	if (!found)
		return place;
	struct unit *unit = found->unit;

	if (!unit->functions.entries) {
		ranges_init(&unit->functions, sizeof(struct function_range));
		if (!add_functions(unit, &unit->die, 0, &last)) {
			index->is_damaged = true;
			g_array_set_size(unit->functions.entries, 0);
			unit->discarded_end = UINT64_MAX;
		}
		ranges_seal(&unit->functions);
	}
	struct function_range *function = ranges_find(&unit->functions, address);
	Dwarf_Die call = function ? function->die : unit->die;

	if (function)
		describe_function(function, &place);
	if (!function || !find_inlined_call(&call, address) || !describe_call(unit, &call, &place))
		describe_line(unit, address, &place);
	return place;
}
