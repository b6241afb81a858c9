/* drivers.h: the source languages. Each look-up returns NULL if there is no such driver. */
#pragma once

#include "analyzer/frontend/driver/driver.h"

/* By a file's name, and that of its build's compiler, which may be NULL. */
const Driver *driver_for_file(const char *path, const char *compiler);
/* By what `-x` says. */
const Driver *driver_for_language(const char *language);
const Driver *driver_for_editor(const char *editor_id);

/* Whether it is a file in one of the languages that is included; and one that is compiled for a processor, as
 * folders and builds are searched for. */
bool driver_is_header(const char *path);
bool driver_is_source(const char *path);
/* Whether it is one that is compiled for a GPU. */
bool driver_is_for_device(const char *path);

/* Sets `err` to say that no driver takes the file, and returns false. */
bool driver_refuse(Arena *arena, const char *path, Error *err);
