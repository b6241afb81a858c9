/* data.h: all that the page's script shows, already in words. page.js declares the same shape as its types. */
#pragma once

#include "analyzer/report/html/html.h"
#include "analyzer/report/picture/canvas.h"

#include <jansson.h>

/* Both return a new reference. */
json_t *html_data(Arena *arena, const Scene *scene, const SourceSet *sources);
/* The frame of a chart and the ticks for its zoom, as zoom.js declares them. */
json_t *html_axes(const Canvas *canvas);
