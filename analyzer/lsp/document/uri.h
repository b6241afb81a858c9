/* uri.h: between `file:` URIs and paths. */
#pragma once

#include "models/base/arena.h"

/* The absolute path, percent escapes decoded. NULL for another scheme or host, and for a path with a zero byte. */
const char *uri_to_path(Arena *arena, const char *uri);

/* `path` is absolute. */
const char *uri_from_path(Arena *arena, const char *path);
