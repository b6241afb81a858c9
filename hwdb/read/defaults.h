/* defaults.h: the typical figures of each kind of machine, from hwdb/defaults.yaml. */
#pragma once

#include "models/target/target.h"

/* The text of that file, which the build embeds. */
extern const unsigned char defaults_yaml[];
extern const size_t defaults_yaml_length;

/* Sets `target->defaults`, by its kind and by whether its core is in order. */
void defaults_attach(Arena *arena, Target *target);
