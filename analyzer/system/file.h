/* file.h: reading and writing whole files, and taking paths apart. */
#pragma once

#include "models/base/arena.h"
#include "models/base/error.h"
#include "models/base/vec.h"

/* May hold any bytes. Those that this module or process.h returns are followed by a zero. */
typedef struct {
    const char *bytes;
    size_t length;
} Bytes;

/* Reads a file or a pipe. False, with `err` set, if it cannot be read or holds more than `most_bytes`. For a missing
 * file the remedy names the nearest ones in its folder. */
bool file_read(Arena *arena, const char *path, size_t most_bytes, Bytes *content, Error *err);

/* Writes `content` to `path`, or to standard output if that is NULL or "-". An ordinary file is replaced in one step,
 * keeping its permissions and any links that name it, so a failed or interrupted write leaves it as it was. Devices,
 * pipes and /dev/stdout are written in place. A reader that has gone away is no error. */
bool file_write(Arena *arena, const char *path, Bytes content, Error *err);

/* Finds out, before long work, whether file_write is bound to fail. Changes nothing. */
bool file_check_writable(Arena *arena, const char *path, Error *err);

/* Writes all of `content`. False, with errno set, if it cannot. */
bool file_write_descriptor(int descriptor, Bytes content);

bool file_exists(const char *path);
bool file_is_folder(const char *path);
/* It exists, and is no folder, device or pipe. */
bool file_is_ordinary(const char *path);
/* Whether both exist and are the same file, under whatever names. */
bool file_same(const char *a, const char *b);

/* The sorted paths of its first 5,000 entries that are not hidden; none if it cannot be read. */
StringList folder_list(Arena *arena, const char *folder, bool with_folders);
/* Makes `path` and the folders above it, where they are missing. */
bool folder_make(Arena *arena, const char *path, Error *err);
/* A new, private folder under $TMPDIR. NULL, with `err` set, if none can be made. */
const char *folder_make_scratch(Arena *arena, Error *err);
/* Removes a folder from folder_make_scratch with all that it holds. Links are not followed. */
void folder_remove_scratch(const char *path);

const char *path_name(const char *path);                 /* after the last slash */
const char *path_folder(Arena *arena, const char *path); /* before it; "." if there is none */
/* `name` itself if it is absolute, or `folder` is NULL or ".". */
const char *path_join(Arena *arena, const char *folder, const char *name);
/* From the root, with links resolved if the file exists. */
const char *path_absolute(Arena *arena, const char *path);
/* The way from `folder` to `path`, with `..` where needed. */
const char *path_relative(Arena *arena, const char *folder, const char *path);
