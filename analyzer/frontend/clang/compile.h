/* compile.h: runs Clang, and the indexer, on one file. These are a Driver's `compile` and `index`. */
#pragma once

#include "analyzer/frontend/driver/driver.h"

bool clang_compile(Arena *arena, const Compilation *compilation, const StringList *optimisation, Compiled *result);
bool clang_compile_indexes(Arena *arena);
bool clang_index(Arena *arena, const Compilation *compilation, SourceSet *sources, Error *err);
