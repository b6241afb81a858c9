/* fortran_edits.c: edits.h and markers.h in Fortran's syntax. A marker is a call on a line of its own, after which
 * `#line` restores the numbering. ir/flang_code.c turns the calls into those that markers.h lists. */
#include "analyzer/frontend/edits.h"

#include "analyzer/frontend/flang/flang.h"
#include "analyzer/frontend/markers.h"
#include "models/base/text.h"

#include <inttypes.h>
#include <string.h>

static void insert(Arena *arena, const SourceText *source, size_t at, const char *text, SourceEditList *edits) {
    VEC_PUSH(arena, *edits, (SourceEdit){source, {at, at}, text, .in_directive = true});
}

/* The old value stays, since it may run over several lines. */
void fortran_edit_constant(Arena *arena, const SourceText *source, const ConstantSyntax *constant, int64_t value,
                           SourceEditList *edits) {
    insert(arena, source, constant->value.start,
           arena_printf(arena, "(%" PRId64 "%s+0*(", value, value > INT32_MAX ? "_8" : ""), edits);
    insert(arena, source, constant->value.end, "))", edits);
}

static bool is_sentinel(const SourceText *source, Range range) {
    return range.end == range.start + 2 && source->text[range.start + 1] == '$';
}

bool fortran_has_conditional_lines(const SourceSet *sources) {
    VEC_EACH (source, sources->files)
        VEC_EACH (range, (*source)->ignored)
            if (is_sentinel(*source, *range))
                return true;
    return false;
}

/* An edit may push code past the last column, so files that have any are read at full width, without what lay there. */
static bool clear_ignored(Arena *arena, const SourceSet *sources, bool is_wanted, SourceEditList *edits) {
    VEC_EACH (edit, *edits)
        is_wanted = is_wanted || sources_find(sources, edit->source->path) == edit->source;
    for (size_t k = 0; is_wanted && k < sources->files.count; k++) {
        const SourceText *source = sources->files.items[k];
        insert(arena, source, 0, "", edits);
        VEC_EACH (range, source->ignored)
            VEC_PUSH(arena, *edits,
                     (SourceEdit){source, *range, is_sentinel(source, *range) ? "  " : "", .in_directive = true});
    }
    return is_wanted;
}

void fortran_edit_columns(Arena *arena, const SourceSet *sources, SourceEditList *edits, Compilation *compilation) {
    VEC_EACH (module, compilation->modules)
        clear_ignored(arena, &(*module)->sources, false, edits);
    if (clear_ignored(arena, sources, fortran_has_conditional_lines(sources), edits))
        flang_read_all_columns(arena, compilation);
}

/* Markers */

typedef struct {
    Text text;
    int line;
} MarkerText;

/* Each statement has the directive's line. */
__attribute__((format(printf, 2, 3))) static void print_statement(MarkerText *marker, const char *format, ...) {
    va_list args;
    va_start(args, format);
    text_printf(&marker->text, "#line %d\n      %s\n", marker->line, arena_vprintf(marker->text.arena, format, args));
    va_end(args);
}

/* Edits at one place go in the order of their texts. The intrinsics are declared, in case the code uses their names. */
static MarkerText open_marker(Arena *arena, int line, size_t order) {
    MarkerText marker = {{.arena = arena}, line};
    text_printf(&marker.text, "\n! %09zu\n", order);
    print_statement(&marker, "block; intrinsic loc, sizeof, merge");
    return marker;
}

static void close_marker(MarkerText *marker, const SourceText *source, size_t at, SourceEditList *edits) {
    print_statement(marker, "end block");
    text_printf(&marker->text, "#line %d\n", source_reported_loc(source, at).line);
    insert(marker->text.arena, source, at, text_string(&marker->text), edits);
}

/* The counter of each `do` loop in a parallel region is private, whether a clause says so or not. */
static void list_counters(Arena *arena, const SourceText *source, const Directive *directive, Pragma *pragma) {
    VEC_EACH (loop, source->loops) {
        bool is_listed = !loop->variable || !range_holds(directive->subject, loop->whole.start);
        VEC_EACH (copy, pragma->copies)
            is_listed = is_listed || language_same_name(LANGUAGE_FORTRAN, copy->name, loop->variable);
        if (!is_listed)
            VEC_PUSH(arena, pragma->copies, (ThreadCopy){loop->variable, COPY_PRIVATE});
    }
}

static void print_begin(MarkerText *marker, const Pragma *pragma) {
    bool is_region = pragma->construct & CONSTRUCT_REGION;
    if (pragma->role)
        print_statement(marker, "call rafter_device_begin(%%val(%d))", pragma->role);
    VEC_EACH (data, pragma->data)
        print_statement(marker, "call rafter_device_map(%%val(%u), %%val(loc(%s)), %%val(sizeof(%s)))",
                        data->how & ~(unsigned)MAP_WHOLE, data->first, data->first);
    if (pragma->role >= PRAGMA_ENTERS)
        print_statement(marker, "call rafter_device_end()");
    if (!pragma->construct)
        return;
    print_statement(
        marker, "call rafter_omp_begin(%%val(%u), %%val(0_8+(%s)), %%val(merge(1, 0, %s)), %%val(%s), %%val(0_8+(%s)))",
        pragma->construct, is_region && pragma->num_threads ? pragma->num_threads : "0",
        is_region && pragma->condition ? pragma->condition : ".true.", pragma->collapse ? pragma->collapse : "1",
        pragma->chunk ? pragma->chunk : "0");
    VEC_EACH (copy, pragma->copies)
        print_statement(marker, "call rafter_omp_copy(%%val(%d), %%val(sizeof(%s)), %%val(0_8), %%val(loc(%s)))",
                        copy->kind, copy->name, copy->name);
}

static void print_end(MarkerText *marker, const Pragma *pragma) {
    for (size_t k = 0; k < pragma->copies.count && pragma->construct; k++)
        if (pragma->copies.items[k].kind <= COPY_FIRST)
            print_statement(marker, "call rafter_omp_%s(%%val(%zu), %%val(loc(%s)))",
                            pragma->copies.items[k].kind == COPY_PRIVATE ? "restore" : "first", k,
                            pragma->copies.items[k].name);
    if (pragma->construct)
        print_statement(marker, "call rafter_omp_end(%%val(%u))", pragma->construct);
    if (pragma->role)
        print_statement(marker, "call rafter_device_end()");
}

/* Where one construct ends and the next begins, the ends come first, the innermost of them leading. */
void fortran_mark(Arena *arena, const SourceText *source, const Directive *directive, SourceEditList *edits) {
    enum { MIDDLE = 500000000 };
    Pragma pragma = pragma_read(arena, directive->text);
    size_t serial = (size_t)(directive - source->directives.items);
    int line = source_reported_loc(source, directive->whole.start).line;
    if (pragma.construct & CONSTRUCT_REGION)
        list_counters(arena, source, directive, &pragma);
    MarkerText begin = open_marker(arena, line, MIDDLE + serial);
    print_begin(&begin, &pragma);
    close_marker(&begin, source, source_line(source, source_loc(source, directive->whole.start).line).start, edits);
    if (pragma.role >= PRAGMA_ENTERS)
        return;
    size_t last = (size_t)source_loc(source, directive->subject.end).line;
    MarkerText end = open_marker(arena, source_reported_loc(source, directive->subject.end).line, MIDDLE - 1 - serial);
    print_end(&end, &pragma);
    close_marker(&end, source, last < source->line_starts.count ? source->line_starts.items[last] : source->length,
                 edits);
}
