/* destination.h: whether the element that an accumulator ends up in can take its place in the text. The nest shows
 * only the values that are stored, so the variable's other uses are judged here, and only known forms pass. */
#pragma once

#include "analyzer/patch/block.h"
#include "models/rewrite/rewrite.h"

/* `loops` are a band's statements, the outermost first. */
bool destination_can_stand_in(Arena *arena, const Block *loops, const Expansion *expansion);
