/* cells.h: the rows of the page's table. A row is a list of cells, each its text and what it sorts by. */
#pragma once

#include "analyzer/report/picture/scene.h"

#include <jansson.h>

/* The columns of traffic, over all the targets; main memory is last. */
StringList html_level_names(Arena *arena, const Scene *scene);

/* A new reference. Rows of a profile have their own columns. An empty `headings` is filled with theirs. */
json_t *html_cells(Arena *arena, const Scene *scene, const StringList *level_names, const SceneEntry *entry,
                   json_t *headings);
