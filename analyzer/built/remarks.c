#include "analyzer/built/remarks.h"

#include "analyzer/system/file.h"
#include "models/base/text.h"

#include <stdlib.h>
#include <string.h>

static const char *const successes[] = {"remark: vectorized loop", "optimized: loop vectorized"};

/* The first that a message contains counts. GCC tries one width after another, and its closing reason is only that of
 * the last, so its internal ones are read. */
static const struct {
    const char *words;
    VectorRefusal refusal;
} reasons[] = {
    /* Clang */
    {"could not determine number of loop iterations", REFUSAL_BOUND},
    {"cannot identify array bounds", REFUSAL_ALIASING},
    {"cannot prove it is safe to reorder memory", REFUSAL_ALIASING},
    {"cannot check memory dependencies at runtime", REFUSAL_ALIASING},
    {"unsafe dependent memory operations", REFUSAL_DEPENDENCE},
    {"could not be identified as reduction", REFUSAL_DEPENDENCE},
    {"cannot prove it is safe to reorder floating-point", REFUSAL_REDUCTION},
    {"call cannot be vectorized", REFUSAL_CALL},
    {"call instruction cannot be vectorized", REFUSAL_CALL},
    {"control flow", REFUSAL_CONTROL},
    {"switch statement", REFUSAL_CONTROL},
    {"loop invariant address", REFUSAL_ALIASING},
    {"vectorization is not beneficial", REFUSAL_COST},
    {"remark: loop not vectorized", REFUSAL_UNSTATED},
    /* GCC */
    {"number of iterations cannot be computed", REFUSAL_BOUND},
    {"statement clobbers memory", REFUSAL_CALL},
    {"function is not vectorizable", REFUSAL_CALL},
    {"evolution of base is not affine", REFUSAL_WRAPPING},
    {"evolution of offset is not affine", REFUSAL_WRAPPING},
    {"possible dependence between data-refs", REFUSAL_DEPENDENCE},
    {"unsupported use in stmt", REFUSAL_DEPENDENCE},
    {"possible alias involving", REFUSAL_ALIASING},
    {"run-time tests exceeds", REFUSAL_ALIASING},
    {"versioning not supported", REFUSAL_ALIASING},
    {"would need to be peeled", REFUSAL_CHEAP_ONLY},
    {"would need a runtime alias check", REFUSAL_CHEAP_ONLY},
    {"not suitable for", REFUSAL_ACCESS},
    {"complicated access pattern", REFUSAL_ACCESS},
    {"not vectorized: data ref analysis failed", REFUSAL_ACCESS},
    {"vectorization not profitable", REFUSAL_COST},
    {"Loop costings", REFUSAL_COST},
    {"couldn't vectorize loop", REFUSAL_UNSTATED},
};

/* `line` starts with `FILE:LINE:COLUMN: `, and is cut there. Returns the rest, or NULL. */
static const char *split_place(char *line, SourceLoc *loc) {
    for (char *colon = strchr(line, ':'); colon; colon = strchr(colon + 1, ':')) {
        char *second = NULL, *third = NULL;
        loc->line = (int)strtol(colon + 1, &second, 10);
        loc->column = *second == ':' ? (int)strtol(second + 1, &third, 10) : 0;
        if (loc->line > 0 && third && text_starts_with(third, ": ")) {
            *colon = '\0';
            loc->file = path_name(line);
            return third;
        }
    }
    return NULL;
}

static bool classify(const char *message, VectorRemark *remark) {
    for (size_t k = 0; k < COUNT_OF(successes); k++)
        remark->is_vectorised |= strstr(message, successes[k]) != NULL;
    for (size_t k = 0; k < COUNT_OF(reasons) && !remark->is_vectorised; k++)
        if (strstr(message, reasons[k].words)) {
            remark->refusal = reasons[k].refusal;
            return true;
        }
    remark->is_interchanged = strstr(message, "optimized: loops interchanged");
    return remark->is_vectorised || remark->is_interchanged;
}

/* For a text on its standard input, Clang puts each remark at its function, or nowhere, and gives the loop's place in a
 * note. */
static void take_true_place(Arena *arena, const char *message, SourceLoc *loc) {
    static const char words[] = "note: could not determine the original source location for ";
    const char *note = strstr(message, words);
    if (note)
        split_place(arena_printf(arena, "%s: ", note + strlen(words)), loc);
}

VectorRemarks remarks_read(Arena *arena, const char *messages) {
    VectorRemarks remarks = {0};
    bool follows_remark = false;
    for (char *rest = arena_strdup(arena, messages); rest;) {
        VectorRemark remark = {0};
        char *line = strsep(&rest, "\n");
        bool is_placeless = text_starts_with(line, "remark: ") || text_starts_with(line, "note: ");
        const char *message = is_placeless ? line : split_place(line, &remark.loc);
        if (message && follows_remark && remark.loc.line == VEC_LAST(remarks).loc.line)
            take_true_place(arena, message, &VEC_LAST(remarks).loc);
        follows_remark = message && classify(message, &remark);
        if (follows_remark)
            VEC_PUSH(arena, remarks, remark);
    }
    return remarks;
}
