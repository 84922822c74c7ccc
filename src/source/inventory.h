/*
 * The files and folders that the providers of one reader have found on disk, so that each is read
 * once by however many paths it is reached. Written out, it is the reader's extent.
 */
#ifndef SOURCE_INVENTORY_H
#define SOURCE_INVENTORY_H

#include "source/provider.h"

struct inventory {
	GHashTable *folders;  /* by identity on disk */
	GHashTable *files;    /* by that and their name: links under other names are other files */
	GHashTable *inodes;   /* the followed files, by identity on disk alone */
	GHashTable *metadata; /* the paths of metadata files, by identity on disk */
	GHashTable *moved_traces; /* by the identity of a metadata file whose folder has gone */
	GHashTable *extent;       /* by path: what alone may be read; or NULL */
};

struct inventory *inventory_new(void);
void inventory_free(struct inventory *inventory);

void inventory_add(struct inventory *inventory, struct source_file *file);
struct source_file *inventory_find(const struct inventory *inventory, const char *path,
				   const struct stat *status);
/* The followed file that was last seen in this place on the disk, under whatever name. */
struct source_file *inventory_find_inode(const struct inventory *inventory,
					 const struct stat *status);
void inventory_add_metadata(struct inventory *inventory, const char *path,
			    const struct stat *status);
tsdl_trace *inventory_moved_trace(struct inventory *inventory, const struct stat *status);
/* Whether `path` leads to a metadata file or to a file that is not stray. */
bool inventory_has_input(const struct inventory *inventory, const char *path);
/* Whether `path` lies below a folder that was searched. */
bool inventory_surrounds(const struct inventory *inventory, const char *path);

/* extent.c */

char *inventory_write_extent(const struct inventory *inventory);
bool inventory_limit_to(struct inventory *inventory, const char *extent, bool follows,
			tsdl_error **error);
/* Whether the file is within the extent, if there is one. It lowers `*size` to what it was. */
bool inventory_admits(struct inventory *inventory, const char *path, uint64_t *size);
/* Reports the files of the extent that were not found as they were. */
void inventory_check_extent(struct intake *intake);

#endif
