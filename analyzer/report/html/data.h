/* data.h: all that the page's script shows, already in words. report.js declares the same shape as its types. */
#pragma once

#include "analyzer/report/html/html.h"

#include <jansson.h>

/* A new reference. */
json_t *html_data(Arena *arena, const Scene *scene, const SourceSet *sources);
