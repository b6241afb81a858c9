#include "analyzer/advice/diagnosis.h"

const char *diagnosis_gain(Arena *arena, double gain) {
    return arena_printf(arena, "%.*fx as fast", gain < 9.95 ? 1 : 0, gain);
}

const char *diagnosis_help(const Trial *trial, const char *action, const Remedy *remedy) {
    Arena *arena = trial->arena;
    const char *gain = diagnosis_gain(arena, remedy->gain);
    if (!remedy->steps.count)
        return arena_printf(arena, "%s: about %s", action, gain);
    return arena_printf(arena, "%s (--with '%s'): about %s", action, steps_print(arena, remedy->steps), gain);
}

SourceSpan diagnosis_span(const Node *node) {
    if (node->kind == NODE_ACCESS && node->access.span.start.line)
        return node->access.span;
    return (SourceSpan){node->loc, node->loc};
}
