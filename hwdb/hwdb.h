/* hwdb.h: the machines that Rafter knows: those built in, those in the user's directory, and this one.
 *
 * Everything returned lives in the arena. These functions may be called from several threads at once. */
#pragma once

#include "models/base/error.h"
#include "models/target/target.h"

/* `spec` is the path of a target file (it holds a `/` or ends in .yaml or .yml), `host`, or a name. A file NAME.yaml
 * in the user's directory wins over the built-in NAME. `host` is the probe's result, or before there is one an estimate
 * with Target.estimated set; NULL means `host`. Returns NULL, with `err` set, for an unknown name or a bad file. */
const Target *hwdb_load(Arena *arena, const char *spec, Error *err);

/* Whether `spec` is a path, which a settings file would give relative to itself. */
bool hwdb_is_path(const char *spec);

/* Reads a target from text. `file` is for messages, and is what a relative `extends` starts from. */
const Target *hwdb_parse(Arena *arena, const char *file, const char *text, size_t length, Error *err);

/* Every name that hwdb_load takes, sorted, `host` among them. Parses nothing. */
StringList hwdb_names(Arena *arena);

/* The names that `spec` stands for, `host` apart: `all`, a kind such as `gpu`, or a pattern such as `epyc-*`. Only
 * `spec` itself if it is a path, a target's own name, or matches none. */
StringList hwdb_matching(Arena *arena, const char *spec);

/* Where a probe of this machine belongs: host.yaml in the user's directory, or a name of its own if that file is of
 * another machine that shares the home. NULL if there is no home. */
const char *hwdb_host_file(Arena *arena);
