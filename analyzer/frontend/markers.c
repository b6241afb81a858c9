#include "analyzer/frontend/markers.h"

#include "models/base/text.h"

/* Copying an object with a constructor may take any work, so it counts as large. */
static const char definitions[] =
    "\n#define RAFTER_MARKER static __inline__ __attribute__((nodebug, nothrow))\n"
    "RAFTER_MARKER void rafter_omp_begin(int rafter_a, long rafter_b, int rafter_c, int rafter_d, long rafter_e) {}\n"
    "RAFTER_MARKER void rafter_omp_copy(int rafter_a, long rafter_b, long rafter_c, long rafter_d) {}\n"
    "RAFTER_MARKER long rafter_omp_original(int rafter_a, long rafter_b) { return rafter_b; }\n"
    "RAFTER_MARKER void rafter_omp_end(int rafter_a) {}\n"
    "RAFTER_MARKER void rafter_device_begin(int rafter_a) {}\n"
    "RAFTER_MARKER void rafter_device_map(int rafter_a, long rafter_b, long rafter_c) {}\n"
    "RAFTER_MARKER void rafter_device_end(void) {}\n"
    "#define RAFTER_ADDRESS(x) (long)__builtin_choose_expr(RAFTER_IS(x, 5), x, 0)\n"
    "#define RAFTER_BYTES(x) (%s ? sizeof(x) : 1L << 30)\n"
    "#define RAFTER_IS(x, kind) (__builtin_classify_type(x) == (kind))\n"
    "#define RAFTER_IS_ARRAY(x) (%s)\n"
    "#define RAFTER_IS_WHOLE(x) (RAFTER_IS(x, 12) || RAFTER_IS(x, 13) || RAFTER_IS_ARRAY(x))\n"
    "#define RAFTER_IS_WORD(x) ((RAFTER_IS(x, 1) || RAFTER_IS(x, 3) || RAFTER_IS(x, 4) || RAFTER_IS(x, 5)) && "
    "!RAFTER_IS_ARRAY(x))\n"
    "#define RAFTER_IF(is, x) __builtin_choose_expr(is(x), x, *(long *)0)\n"
    "#define RAFTER_PLACE(x) (long)__builtin_addressof(RAFTER_IF(RAFTER_IS_WHOLE, x))\n"
    "#define RAFTER_VALUE(x) (long)__builtin_choose_expr(RAFTER_IS_WORD(x), x, 0)\n"
    "#define RAFTER_RESTORE(k, x) __builtin_choose_expr(RAFTER_IS_WORD(x), (void)(RAFTER_IF(RAFTER_IS_WORD, x) = "
    "(__typeof__(RAFTER_IF(RAFTER_IS_WORD, x)))rafter_omp_original(k, 0)), (void)0)\n";

bool marker_fits(Arena *arena, const Directive *directive, OpenMP openmp) {
    if (!directive->is_pragma || directive->is_buried || range_is_empty(directive->block))
        return false;
    Pragma pragma = pragma_read(arena, directive->text);
    if (pragma.is_openmp && !openmp_has_threads(openmp))
        return false;
    return pragma.role >= PRAGMA_ENTERS || (!range_is_empty(directive->subject) && (pragma.construct || pragma.role));
}

static void print_copies(Text *text, const Pragma *pragma) {
    VEC_EACH (copy, pragma->copies)
        text_printf(text, ", rafter_omp_copy(%d, RAFTER_BYTES(%s), RAFTER_VALUE(%s), RAFTER_PLACE(%s))", copy->kind,
                    copy->name, copy->name, copy->name);
}

/* A `private` integer or pointer gets its value back, and what the statement left in it is not read. A `firstprivate`
 * may be constant, so it is only looked at. */
static void print_originals(Text *text, const Pragma *pragma) {
    for (size_t k = 0; k < pragma->copies.count; k++) {
        const ThreadCopy *copy = &pragma->copies.items[k];
        if (copy->kind == COPY_PRIVATE)
            text_printf(text, ", RAFTER_RESTORE(%zu, %s)", k, copy->name);
        else if (copy->kind == COPY_FIRST)
            text_printf(text, ", rafter_omp_original(%zu, RAFTER_VALUE(%s))", k, copy->name);
    }
}

static void print_construct(Text *text, const Pragma *pragma, size_t serial) {
    bool is_region = pragma->construct & CONSTRUCT_REGION;
    text_printf(text, " for (rafter_omp_begin(%u, (%s), (%s) ? 1 : 0, (%s), (%s))", pragma->construct,
                is_region && pragma->num_threads ? pragma->num_threads : "0",
                is_region && pragma->condition ? pragma->condition : "1", pragma->collapse ? pragma->collapse : "1",
                pragma->chunk ? pragma->chunk : "0");
    print_copies(text, pragma);
    text_printf(text, ";;) if (0) { rafter_end_%zu: (void)0", serial);
    print_originals(text, pragma);
    text_printf(text, "; rafter_omp_end(%u); break; } else for (;; ({ goto rafter_end_%zu; })) ", pragma->construct,
                serial);
}

static void print_device(Text *text, const Pragma *pragma, size_t serial) {
    bool has_statement = pragma->role < PRAGMA_ENTERS;
    text_printf(text, " %srafter_device_begin(%d)", has_statement ? "for (" : "", pragma->role);
    VEC_EACH (data, pragma->data)
        if (data->length)
            text_printf(text, ", rafter_device_map(%u, (long)&%s, %s * (long)sizeof(%s))", data->how, data->first,
                        data->length, data->first);
        else
            text_printf(text, ", rafter_device_map(%u, RAFTER_ADDRESS(%s), sizeof(%s))", data->how, data->first,
                        data->first);
    if (has_statement)
        text_printf(
            text,
            ";;) if (0) { rafter_left_%zu: rafter_device_end(); break; } else for (;; ({ goto rafter_left_%zu; })) ",
            serial, serial);
    else
        text_printf(text, ", rafter_device_end(); ");
}

/* All of it goes before the statement, whose end a macro may hide. Neither `for` ever repeats, and OpenMP allows no
 * `break` or `continue` out of a construct. The serial number keeps the order of the pragmas of one macro. */
static void mark(Arena *arena, const SourceText *source, const Directive *directive, SourceEditList *edits) {
    size_t serial = edits->count;
    Pragma pragma = pragma_read(arena, directive->text);
    Text text = {.arena = arena};
    size_t start = directive->whole.start;
    bool is_line = source->text[start] == '#';
    if (!is_line)
        text_printf(&text, " /*%09zu*/", serial);
    if (pragma.role)
        print_device(&text, &pragma, serial);
    if (pragma.construct)
        print_construct(&text, &pragma, serial);
    VEC_PUSH(arena, *edits,
             (SourceEdit){source, is_line ? directive->whole : (Range){start, start}, text_string(&text), is_line});
}

void markers_add(Arena *arena, const SourceSet *sources, const SourceText *main, const Compilation *compilation,
                 SourceEditList *edits) {
    size_t before = edits->count;
    bool is_fortran = compilation->driver->family == LANGUAGE_FORTRAN;
    VEC_EACH (source, sources->files)
        VEC_EACH (directive, (*source)->directives)
            if (marker_fits(arena, directive, compilation->openmp))
                (is_fortran ? fortran_mark : mark)(arena, *source, directive, edits);
    bool is_cxx = compilation->driver->has_templates;
    const char *is_plain = is_cxx ? "__is_trivially_copyable(__typeof__(x))" : "1";
    const char *is_array =
        is_cxx ? "__is_array(__typeof__(x))"
               : "RAFTER_IS(x, 5) && !__builtin_types_compatible_p(__typeof__(x), __typeof__(1 ? (x) : (x)))";
    if (edits->count > before && !is_fortran)
        VEC_PUSH(arena, *edits, (SourceEdit){main, .text = arena_printf(arena, definitions, is_plain, is_array)});
}
