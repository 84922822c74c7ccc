#include "source/inventory.h"

#include <unistd.h>

#include "source/index.h"
#include "source/walk.h"

static GHashTable *new_table(GDestroyNotify free_value)
{
	return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_value);
}

struct named_identity {
	dev_t device;
	ino_t inode;
	const char *name; /* the end of a path, which a file keeps even after it has moved */
};

static struct named_identity named_identity(const char *path, const struct stat *status)
{
	const char *slash = strrchr(path, '/');

	return (struct named_identity){ status->st_dev, status->st_ino, slash ? slash + 1 : path };
}

static guint hash_identity(const void *data)
{
	const struct named_identity *identity = data;

	return (guint)identity->inode ^ g_str_hash(identity->name) * 31;
}

static gboolean identities_are_equal(const void *a, const void *b)
{
	const struct named_identity *first = a, *second = b;

	return first->device == second->device && first->inode == second->inode &&
	       strcmp(first->name, second->name) == 0;
}

struct inventory *inventory_new(void)
{
	struct inventory *inventory = g_new(struct inventory, 1);

	*inventory = (struct inventory){
		.folders = new_table(NULL),
		.files = g_hash_table_new_full(hash_identity, identities_are_equal, g_free, NULL),
		.inodes = new_table(NULL),
		.metadata = new_table(g_free),
		.moved_traces = new_table(NULL),
	};
	return inventory;
}

void inventory_free(struct inventory *inventory)
{
	g_hash_table_unref(inventory->folders);
	g_hash_table_unref(inventory->files);
	g_hash_table_unref(inventory->inodes);
	g_hash_table_unref(inventory->metadata);
	g_hash_table_unref(inventory->moved_traces);
	g_clear_pointer(&inventory->extent, g_hash_table_unref);
	g_free(inventory);
}

void inventory_add(struct inventory *inventory, struct source_file *file)
{
	struct stat status = { .st_dev = file->device, .st_ino = file->inode };
	struct named_identity identity =
		named_identity(file->feed ? file->name : file->path, &status);

	g_hash_table_insert(inventory->files, g_memdup2(&identity, sizeof identity), file);
	if (file->growth)
		g_hash_table_insert(inventory->inodes, identity_on_disk(&status), file);
}

struct source_file *inventory_find(const struct inventory *inventory, const char *path,
				   const struct stat *status)
{
	struct named_identity identity = named_identity(path, status);

	return g_hash_table_lookup(inventory->files, &identity);
}

struct source_file *inventory_find_inode(const struct inventory *inventory,
					 const struct stat *status)
{
	g_autofree char *identity = identity_on_disk(status);

	return g_hash_table_lookup(inventory->inodes, identity);
}

void inventory_add_metadata(struct inventory *inventory, const char *path,
			    const struct stat *status)
{
	struct stat input;

	if (strcmp(path, "-") == 0 && fstat(STDIN_FILENO, &input) == 0)
		status = &input;
	if (S_ISREG(status->st_mode))
		g_hash_table_insert(inventory->metadata, identity_on_disk(status), g_strdup(path));
}

tsdl_trace *inventory_moved_trace(struct inventory *inventory, const struct stat *status)
{
	g_autofree char *identity = identity_on_disk(status);
	tsdl_trace *trace = g_hash_table_lookup(inventory->moved_traces, identity);

	g_hash_table_remove(inventory->moved_traces, identity);
	return trace;
}

static gboolean is_input(G_GNUC_UNUSED void *key, void *value, void *status)
{
	const struct source_file *file = value;
	const struct stat *wanted = status;
	g_autofree char *index_path = packet_index_path(file->path);
	struct stat index;

	if (file->is_stray)
		return false;
	return source_file_is(file, wanted) ||
	       (stat(index_path, &index) == 0 && index.st_dev == wanted->st_dev &&
		index.st_ino == wanted->st_ino);
}

bool inventory_has_input(const struct inventory *inventory, const char *path)
{
	struct stat status;

	if (stat(path, &status) != 0)
		return false;
	g_autofree char *identity = identity_on_disk(&status);

	return g_hash_table_contains(inventory->metadata, identity) ||
	       g_hash_table_find(inventory->files, is_input, &status);
}

bool inventory_surrounds(const struct inventory *inventory, const char *path)
{
	g_autofree char *folder = realpath(path, NULL);

	/* The search does not enter hidden folders. */
	for (char *slash; folder && (slash = strrchr(folder, '/')) && slash[1] != '.';) {
		struct stat status;

		*slash = '\0';
		if (stat(folder, &status) != 0)
			return false;
		g_autofree char *identity = identity_on_disk(&status);

		if (g_hash_table_contains(inventory->folders, identity))
			return true;
	}
	return false;
}
