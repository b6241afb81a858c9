/* svg.h: the roofline as a picture of its own, with the energy roofline under it if the view asks for that. */
#pragma once

#include "analyzer/report/picture/scene.h"
#include "models/base/text.h"

void svg_write(Text *out, const Scene *scene);
