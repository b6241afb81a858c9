/* remarks.h: what the page says at its top, before any figure. */
#pragma once

#include "analyzer/report/picture/scene.h"

/* Paragraphs of HTML. Those that qualify every figure on the page have the class `notice`. */
const char *html_remarks(Arena *arena, const Scene *scene);
