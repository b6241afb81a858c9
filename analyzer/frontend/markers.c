#include "analyzer/frontend/markers.h"

#include "models/base/text.h"

/* Copying an object with a constructor may take any work, so it counts as large. */
static const char definitions[] =
    "\n#define RAFTER_MARKER static __inline__ __attribute__((nodebug)) void\n"
    "RAFTER_MARKER rafter_omp_begin(int rafter_a, long rafter_b, int rafter_c, int rafter_d) {}\n"
    "RAFTER_MARKER rafter_omp_copy(int rafter_a, long rafter_b, long rafter_c) {}\n"
    "RAFTER_MARKER rafter_omp_end(int rafter_a) {}\n"
    "#define RAFTER_BYTES(x) (%s ? sizeof(x) : 1L << 30)\n"
    "#define RAFTER_VALUE(x) (long)__builtin_choose_expr(__builtin_classify_type(x) == 1 || "
    "__builtin_classify_type(x) == 5, x, 0)\n";

bool marker_fits(Arena *arena, const Directive *directive) {
    return directive->is_pragma && !directive->is_buried && !range_is_empty(directive->block) &&
           !range_is_empty(directive->subject) && pragma_read(arena, directive->text).construct;
}

static void print_copies(Text *text, const Pragma *pragma, bool at_end) {
    VEC_EACH (copy, pragma->copies)
        if (!at_end || copy->kind == COPY_FIRST)
            text_printf(text, ", rafter_omp_copy(%d, RAFTER_BYTES(%s), RAFTER_VALUE(%s))", copy->kind, copy->name,
                        copy->name);
}

/* All of it goes before the statement, whose end a macro may hide. Neither `for` ever repeats, and OpenMP allows no
 * `break` or `continue` out of a construct. The serial number keeps the order of the pragmas of one macro. */
static SourceEdit mark(Arena *arena, const SourceText *source, const Directive *directive, size_t serial) {
    Pragma pragma = pragma_read(arena, directive->text);
    bool is_region = pragma.construct & CONSTRUCT_REGION;
    Text text = {.arena = arena};
    text_printf(&text, " /*%09zu*/ for (rafter_omp_begin(%u, (%s), (%s) ? 1 : 0, (%s))", serial, pragma.construct,
                is_region && pragma.num_threads ? pragma.num_threads : "0",
                is_region && pragma.condition ? pragma.condition : "1", pragma.collapse ? pragma.collapse : "1");
    print_copies(&text, &pragma, false);
    text_printf(&text, ";;) if (0) { rafter_end_%zu: (void)0", serial);
    print_copies(&text, &pragma, true);
    text_printf(&text, "; rafter_omp_end(%u); break; } else for (;; ({ goto rafter_end_%zu; })) ", pragma.construct,
                serial);
    size_t start = directive->whole.start;
    if (source->text[start] == '#')
        return (SourceEdit){source, directive->whole, text_string(&text), .in_directive = true};
    return (SourceEdit){source, {start, start}, .text = text_string(&text)};
}

void markers_add(Arena *arena, const SourceSet *sources, const SourceText *main, bool has_classes,
                 SourceEditList *edits) {
    size_t before = edits->count;
    VEC_EACH (source, sources->files)
        VEC_EACH (directive, (*source)->directives)
            if (marker_fits(arena, directive)) {
                SourceEdit edit = mark(arena, *source, directive, edits->count);
                VEC_PUSH(arena, *edits, edit);
            }
    const char *is_plain = has_classes ? "__is_trivially_copyable(__typeof__(x))" : "1";
    if (edits->count > before)
        VEC_PUSH(arena, *edits, (SourceEdit){main, .text = arena_printf(arena, definitions, is_plain)});
}
