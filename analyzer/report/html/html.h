/* html.h: one self-contained page: the charts, linked to the source, a table of loops, and each loop's working. */
#pragma once

#include "analyzer/frontend/source/syntax.h"
#include "analyzer/report/picture/scene.h"
#include "models/base/text.h"

/* `sources` holds the text to annotate; it may be NULL. */
void html_write(Text *out, const Scene *scene, const SourceSet *sources);
