/* details.h: what the page says of the selected entry: its remedy, its verdict and its working. */
#pragma once

#include "analyzer/report/picture/scene.h"

#include <jansson.h>

/* Adds "conditions" and "sections" to `object`. */
void html_put_details(Arena *arena, json_t *object, const Scene *scene, const SceneEntry *entry);
