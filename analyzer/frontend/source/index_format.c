#include "analyzer/frontend/source/index_format.h"

#include <string.h>

/* One description of the layout serves both directions: with `out` set it writes, and otherwise it reads. */
typedef struct {
    Text *out;
    Arena *arena;
    const char *next, *end;
    bool failed;
} Wire;

static const char *take(Wire *wire, size_t bytes) {
    wire->failed = wire->failed || bytes > (size_t)(wire->end - wire->next);
    if (wire->failed)
        return NULL;
    wire->next += bytes;
    return wire->next - bytes;
}

static void pass_bytes(Wire *wire, void *data, size_t bytes) {
    if (!bytes)
        return;
    if (wire->out) {
        text_append(wire->out, data, bytes);
        return;
    }
    const char *taken = take(wire, bytes);
    if (taken)
        memcpy(data, taken, bytes);
}

/* A count of things that each take a byte at least. */
static size_t pass_count(Wire *wire, size_t count) {
    pass_bytes(wire, &count, sizeof count);
    wire->failed = wire->failed || (!wire->out && count > (size_t)(wire->end - wire->next));
    return wire->failed ? 0 : count;
}

/* `*text` has `length` bytes, or is NULL. It is terminated when read. Returns its length. */
static size_t pass_text(Wire *wire, const char **text, size_t length) {
    size_t bytes = pass_count(wire, *text ? length + 1 : 0);
    if (!wire->out)
        *text = bytes ? take(wire, bytes) : NULL;
    else if (bytes) {
        text_append(wire->out, *text, length);
        text_append(wire->out, "", 1);
    }
    return bytes ? bytes - 1 : 0;
}

static void pass_string(Wire *wire, const char **text) {
    pass_text(wire, text, wire->out && *text ? strlen(*text) : 0);
}

/* The pointers in the items are meaningless once read, until pass_string replaces them. */
static void *pass_items(Wire *wire, void *items, size_t *count, size_t *capacity, size_t item_bytes) {
    *count = pass_count(wire, *count);
    if (!wire->out) {
        items = arena_alloc(wire->arena, *count, item_bytes);
        *capacity = *count;
    }
    pass_bytes(wire, items, *count * item_bytes);
    return items;
}
#define PASS_VEC(wire, vec)                                                                                            \
    ((vec).items = pass_items(wire, (vec).items, &(vec).count, &(vec).capacity, sizeof *(vec).items))

static void pass_source(Wire *wire, SourceText *source) {
    pass_string(wire, &source->path);
    source->length = pass_text(wire, &source->text, source->length);
    PASS_VEC(wire, source->line_starts);
    PASS_VEC(wire, source->accesses);
    PASS_VEC(wire, source->loops);
    VEC_EACH (loop, source->loops)
        pass_string(wire, &loop->variable);
    PASS_VEC(wire, source->functions);
    VEC_EACH (function, source->functions)
        pass_string(wire, &function->name);
    PASS_VEC(wire, source->constants);
    VEC_EACH (constant, source->constants)
        pass_string(wire, &constant->name);
    PASS_VEC(wire, source->directives);
    VEC_EACH (directive, source->directives) {
        pass_string(wire, &directive->text);
        pass_string(wire, &directive->callee);
    }
    PASS_VEC(wire, source->renumberings);
    VEC_EACH (change, source->renumberings)
        pass_string(wire, &change->file);
    PASS_VEC(wire, source->array_parameters);
    VEC_EACH (parameter, source->array_parameters)
        pass_string(wire, &parameter->name);
}

static void pass_header(Wire *wire, StringList *system_headers) {
    static const size_t layout[] = {sizeof(AccessSyntax),   sizeof(LoopSyntax), sizeof(FunctionSyntax),
                                    sizeof(ConstantSyntax), sizeof(Directive),  sizeof(Renumbering),
                                    sizeof(ArrayParameter)};
    size_t passed[COUNT_OF(layout)];
    memcpy(passed, layout, sizeof layout);
    pass_bytes(wire, passed, sizeof passed);
    wire->failed = wire->failed || memcmp(passed, layout, sizeof layout) != 0;
    PASS_VEC(wire, *system_headers);
    VEC_EACH (path, *system_headers)
        pass_string(wire, path);
}

void index_encode(const SourceSet *sources, Text *out) {
    Wire wire = {.out = out};
    StringList system_headers = sources->system_headers;
    pass_header(&wire, &system_headers);
    pass_count(&wire, sources->files.count);
    VEC_EACH (source, sources->files)
        pass_source(&wire, *source);
}

bool index_decode(Arena *arena, const char *bytes, size_t length, SourceSet *sources) {
    Wire wire = {.arena = arena, .next = bytes, .end = bytes + length};
    SourceSet read = {0};
    pass_header(&wire, &read.system_headers);
    for (size_t left = pass_count(&wire, 0); left > 0; left--) {
        SourceText *source = ARENA_NEW(arena, SourceText);
        pass_source(&wire, source);
        if (wire.failed)
            return false;
        sources_add(arena, &read, source);
    }
    if (!wire.failed)
        *sources = read;
    return !wire.failed;
}
