/* syntax.h: what only the source text shows: spans, comments, pragmas and the definitions of constants. */
#pragma once

#include "models/base/error.h"
#include "models/base/language.h"
#include "models/base/map.h"
#include "models/base/vec.h"

/* Bytes of a file's text, from `start` to just before `end`. What a macro wrote has the range of the macro's use. */
typedef struct {
    size_t start, end;
} Range;

typedef struct {
    Range whole; /* from the keyword to the end of the body, its `;` or `}` included */
    Range body;
    /* The body itself declares something that acts on the rest of it: a type, a `using`, or a variable that may run
     * code at its end. */
    bool needs_its_scope;
    /* The parts of `for (init; condition; step)`, without their `;`. One that is left out is empty. They are set only
     * if `is_plain_for`: a `for` with three parts whose keyword and punctuation no macro wrote. In Fortran that is
     * `do init, condition, step`, so the second part is the last value. */
    bool is_plain_for;
    Range init, condition, step;
    const char *variable; /* that `init` declares or assigns; NULL unless there is just one */
    Range type;           /* of `variable`, if `init` declares it; else empty */
    Range first_value;    /* what `init` gives it */
} LoopSyntax;

/* `a[i][j]`, `*p`, `s->x`, or a call that returns a reference, such as `grid(i, j)`. */
typedef struct {
    Range whole;
    size_t point;     /* where the debug information places the load or store */
    bool is_assigned; /* `point` is the operator that assigns to it or increments it */
    bool is_pointer;  /* its value is a pointer */
} AccessSyntax;

/* A function's definition. */
typedef struct {
    const char *name; /* unqualified */
    Range whole;
    size_t name_at;
    bool is_template; /* or a member of one */
    bool has_loop;
    bool has_call; /* of something outside the system headers */
} FunctionSyntax;

typedef enum { CONSTANT_MACRO, CONSTANT_ENUMERATOR, CONSTANT_VARIABLE } ConstantKind;

/* An integer that is fixed when the file is compiled. */
typedef struct {
    ConstantKind kind;
    const char *name;
    bool is_local;
    bool is_mutable; /* a local that is not `const`, but that nothing changes */
    Range value;     /* its initialiser or replacement; for an enumerator with none, empty and just after the name */
    int value_bits;  /* that its type has for a positive value; 63 if it has no type */
} ConstantSyntax;

/* A `rafter:` comment or a pragma, in code that is compiled. */
typedef struct {
    bool is_pragma;
    const char *text; /* after `rafter:` or `pragma` */
    Range whole;
    Range subject; /* the statement or function that follows it or, for a trailing comment, starts its line; or empty */
    Range block;   /* the innermost braces around it; empty at file level */
    const char *callee; /* the first prototype in `subject`, or function without a body that it calls, or NULL */
    /* Of a pragma: */
    bool is_buried; /* it is in the midst of what a macro writes, so `subject` is only the code around it */
    bool is_marked; /* the unit's IR has it: see markers.h */
} Directive;

/* From physical line `from` on, a #line has the compiler count from `line` of `file`. */
typedef struct {
    int from, line;
    const char *file;
} Renumbering;

/* A parameter written as an array, whose first extent the IR does not keep. */
typedef struct {
    const char *name;
    size_t name_at;
    int64_t bytes;
} ArrayParameter;

typedef struct FortranText FortranText; /* see flang/statements.h */

/* Accesses are in the order of their points, loops and functions in that of their starts, the outer first. The lists
 * are empty if the language's driver has no index. */
typedef struct {
    const char *path;
    const char *text; /* as it was analysed, terminated; any encoding */
    size_t length;
    bool had_byte_order_mark; /* which `text` leaves out */
    Language language;
    VEC(size_t) line_starts;
    VEC(LoopSyntax) loops;
    VEC(AccessSyntax) accesses;
    VEC(FunctionSyntax) functions;
    VEC(ConstantSyntax) constants;
    VEC(Directive) directives;
    VEC(Range) openmp_lines; /* of Fortran: the comments that are code under OpenMP */
    VEC(Renumbering) renumberings;
    VEC(ArrayParameter) array_parameters;
    VEC(Range) ignored;         /* in Fortran: what lies past the last column, and the `!$` of lines that are code */
    const FortranText *fortran; /* its statements; NULL in any other language */
} SourceText;

typedef struct {
    VEC(SourceText *) files;
    StringList system_headers;
    Map by_path;
} SourceSet;

/* Under any spelling of its path. NULL for a system header, and for a NULL path. */
const SourceText *sources_find(const SourceSet *sources, const char *path);
/* If the set has that file already, it only learns another spelling. */
void sources_add(Arena *arena, SourceSet *sources, SourceText *source);

/* Without a leading `./`, as places are reported. */
const char *source_plain_path(const char *path);

/* Borrows `path` and `text`. */
SourceText *source_new(Arena *arena, const char *path, const char *text, size_t length);

/* Places outside the text are moved to the nearest inside it. */
size_t source_offset(const SourceText *source, SourceLoc loc);
SourceLoc source_loc(const SourceText *source, size_t offset);
/* The place that the compiler reports, which a #line may have changed. */
SourceLoc source_reported_loc(const SourceText *source, size_t offset);
bool source_is_renumbered(const SourceText *source, size_t offset);
SourceSpan source_span(const SourceText *source, Range range);
/* Without its line ending; empty if there is no such line. */
Range source_line(const SourceText *source, int line);
const char *source_copy(Arena *arena, const SourceText *source, Range range);

/* The index of the first access whose point is no less than `point`. */
size_t source_first_access(const SourceText *source, size_t point);

/* The loop that starts at a loop node's place, and the innermost function around an offset. NULL if there is none. */
const LoopSyntax *source_loop_at(const SourceText *source, SourceLoc loc);
const FunctionSyntax *source_function_around(const SourceText *source, size_t offset);

static inline bool range_is_empty(Range range) { return range.start >= range.end; }
static inline bool range_holds(Range range, size_t offset) { return range.start <= offset && offset < range.end; }
