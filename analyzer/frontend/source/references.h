/* references.h: the text of the accesses in a Fortran statement, all of which Flang places at the statement's start. */
#pragma once

#include "analyzer/frontend/source/syntax.h"
#include "models/nest/nest.h"

/* For the `count` neighbouring nodes of one statement. An access's text is the name of the variable that it starts
 * from, and becomes the whole reference where it is clear which one that is. */
void references_match(Arena *arena, const SourceText *source, Node *const *nodes, size_t count);
