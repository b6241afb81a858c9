#include "tests/support/random_fortran.h"

#include "models/base/random.h"
#include "models/base/text.h"
#include "tests/support/fortran_patterns.h"

#include <inttypes.h>
#include <string.h>

enum { DEEPEST = 3, MOST_SCOPES = 2, LETTERS = 128, SPARE_SLOT = 15 };

/* A pattern may put any array of a family for one of its letters. */
static const struct {
    const char *family, *type;
    int rank;
} families[] = {
    {"xyz", "real(8)", 1}, {"ab", "real(8)", 2}, {"cd", "complex(8)", 1}, {"e", "integer", 1}, {"p", "type(point)", 1}};

typedef struct {
    const StoragePattern *storage;
    const char *words[LETTERS]; /* for its storage's patterns */
    const char *reference, *whole, *shape, *bounds;
    bool is_used;
} FortranArray;

typedef struct {
    Arena *arena;
    Random random;
    Text body;
    FortranArray arrays[LETTERS];
    const char *name;
    int n, m, serial;
} FortranWriter;

typedef struct {
    int depth, scopes;
} Nesting;

static int draw(FortranWriter *writer, int low, int high) { return (int)random_between(&writer->random, low, high); }

/* Whether an item replaces the one drawn from those before it, which weigh `weights` together. */
static bool is_drawn(FortranWriter *writer, int weight, int *weights) {
    *weights += weight;
    return draw(writer, 1, *weights) <= weight;
}

static const char *fill_in(Arena *arena, const char *pattern, const char *const *words) {
    Text text = {.arena = arena};
    for (const char *c = pattern; c && *c; c++)
        if (*c == '$')
            text_printf(&text, "%s", words[(unsigned char)*++c]);
        else
            text_append(&text, c, 1);
    return text_string(&text);
}

/* Arrays */

static const StoragePattern *draw_storage(FortranWriter *writer, bool may_alias) {
    const StoragePattern *drawn = NULL;
    int weights = 0;
    for (const StoragePattern *storage = fortran_storages; storage < fortran_storages + fortran_storage_count;
         storage++)
        if ((may_alias || !storage->may_alias) && is_drawn(writer, storage->weight, &weights))
            drawn = storage;
    return drawn;
}

static void append_word(Arena *arena, const char **list, const char *word) {
    *list = *list ? arena_printf(arena, "%s, %s", *list, word) : word;
}

/* Every subscript of a vector lies in 1 to 2n + 16, and of a matrix in 1 to n + 9. */
static void draw_bounds(FortranWriter *writer, FortranArray *array, int rank) {
    static const int lowers[] = {1, 1, 0, -1, -3, -7};
    Arena *arena = writer->arena;
    for (int k = 0; k < rank; k++) {
        int lower = lowers[draw(writer, 0, COUNT_OF(lowers) - 1)], times = 3 - rank, plus = rank == 1 ? 24 : 17 + k;
        int extent = times * writer->n + plus;
        const char *bounds = arena_printf(arena, "%d:%d*n + %d", lower, times, plus + lower - 1);
        append_word(arena, &array->words['E'], bounds);
        append_word(arena, &array->words['F'], arena_printf(arena, "%d:%d", lower, lower + extent - 1));
        append_word(arena, &array->words['D'], ":");
        append_word(arena, &array->words['S'], arena_printf(arena, "%d:", lower));
        append_word(arena, &array->words['Z'], k + 1 < rank ? bounds : arena_printf(arena, "%d:*", lower));
        append_word(arena, &array->shape, arena_printf(arena, "size(%s,%d)=%d", array->reference, k + 1, extent));
        append_word(arena, &array->bounds, arena_printf(arena, "lbound(%s,%d)=%d", array->reference, k + 1, lower));
    }
}

/* Only one may have aliases, so that no statement needs a temporary for their sake. */
static void draw_arrays(FortranWriter *writer) {
    Arena *arena = writer->arena;
    bool may_alias = true;
    for (size_t f = 0; f < COUNT_OF(families); f++)
        for (const char *letter = families[f].family; *letter; letter++) {
            FortranArray *array = &writer->arrays[(unsigned char)*letter];
            array->storage = draw_storage(writer, may_alias);
            may_alias &= !array->storage->may_alias;
            array->words['N'] = arena_strndup(arena, letter, 1);
            array->words['T'] = families[f].type;
            array->words['U'] = writer->name;
            array->reference =
                fill_in(arena, array->storage->reference ? array->storage->reference : "$N", array->words);
            draw_bounds(writer, array, families[f].rank);
            array->whole = array->storage->has_no_shape ? fill_in(arena, "$N($E)", array->words) : array->reference;
        }
}

/* Statements */

static const Pattern *draw_pattern(FortranWriter *writer, const PatternTable *table, int room) {
    const Pattern *drawn = NULL;
    int weights = 0;
    for (const Pattern *pattern = table->items; pattern < table->items + table->count; pattern++)
        if (pattern->inner_loops <= room && is_drawn(writer, pattern->weight, &weights))
            drawn = pattern;
    return drawn;
}

static const char *draw_counter(FortranWriter *writer, Nesting at) {
    return at.depth ? arena_printf(writer->arena, "i%d", draw(writer, 0, at.depth - 1)) : "m";
}

static void draw_words(FortranWriter *writer, Nesting at, bool is_loop, const char **words) {
    static const char *const sections[][2] = {
        {"1:n", "n"},    {"$l:$h", "$h - $l + 1"}, {"$v:$v + 4", "5"}, {"1:$v", "$v"}, {"1:n:$k", "(n + $k - 1)/$k"},
        {"n:1:-1", "n"}, {"$v:1:-2", "($v + 1)/2"}};
    Arena *arena = writer->arena;
    words['v'] = is_loop ? arena_printf(arena, "i%d", at.depth) : draw_counter(writer, at);
    words['w'] = draw_counter(writer, at);
    const char *outer = draw_counter(writer, at);
    const char *lowers[] = {"1", "1", "1", "2", at.depth ? outer : "1"};
    const char *uppers[] = {"n", "n", "m", "n - 1", arena_printf(arena, "%s + 1", outer)};
    words['l'] = lowers[draw(writer, 0, COUNT_OF(lowers) - 1)];
    words['h'] = uppers[draw(writer, 0, COUNT_OF(uppers) - 1)];
    words['k'] = arena_printf(arena, "%d", draw(writer, 2, 5));
    words['u'] = arena_printf(arena, "%d", writer->serial++);
    words['i'] = fill_in(arena, draw_pattern(writer, &fortran_subscripts, 0)->text, words);
    words['j'] = fill_in(arena, draw_pattern(writer, &fortran_subscripts, 0)->text, words);
    const char *const *section = sections[draw(writer, 0, COUNT_OF(sections) - 1)];
    words['s'] = fill_in(arena, section[0], words);
    words['n'] = fill_in(arena, section[1], words);
}

static void draw_names(FortranWriter *writer, FortranArray **arrays) {
    for (size_t f = 0; f < COUNT_OF(families); f++) {
        const unsigned char *family = (const unsigned char *)families[f].family;
        int count = (int)strlen(families[f].family), turn = draw(writer, 0, count - 1);
        for (int k = 0; k < count; k++)
            arrays[family[k]] = &writer->arrays[family[(k + turn) % count]];
    }
}

static void write_block(FortranWriter *writer, Nesting at);

static void write_pattern(FortranWriter *writer, Nesting at, const PatternTable *table) {
    bool is_loop = table == &fortran_loops;
    const Pattern *pattern = draw_pattern(writer, table, DEEPEST - at.depth - is_loop);
    const char *words[LETTERS] = {0};
    FortranArray *arrays[LETTERS] = {0};
    draw_words(writer, at, is_loop, words);
    draw_names(writer, arrays);
    for (const char *c = pattern->text; *c; c++) {
        if (*c != '$') {
            text_append(&writer->body, c, 1);
            continue;
        }
        bool is_whole = *++c == '*';
        c += is_whole;
        FortranArray *array = arrays[(unsigned char)*c];
        if (array) {
            array->is_used = true;
            text_printf(&writer->body, "%s", is_whole ? array->whole : array->reference);
        } else if (words[(unsigned char)*c]) {
            text_printf(&writer->body, "%s", words[(unsigned char)*c]);
        } else {
            write_block(writer, (Nesting){at.depth + is_loop, at.scopes + !is_loop});
        }
    }
}

static void write_block(FortranWriter *writer, Nesting at) {
    static const int loops_in_100[DEEPEST + 1] = {30, 45, 20, 0};
    for (int items = draw(writer, 0, 4) ? 1 : 2; items > 0; items--) {
        int choice = draw(writer, 0, 99);
        write_pattern(writer, at,
                      choice < loops_in_100[at.depth]                       ? &fortran_loops
                      : choice >= 86 && at.depth && at.scopes < MOST_SCOPES ? &fortran_scopes
                                                                            : &fortran_statements);
        text_printf(&writer->body, "%s", items > 1 ? "\n" : "");
    }
}

/* Programs */

/* The pieces that its arrays add. */
typedef struct {
    Text in_module, in_routine, start, in_caller, before_call, arguments, sizes;
} ArrayTexts;

static void add_lines(Text *text, const char *pattern, const FortranArray *array) {
    if (pattern)
        text_printf(text, "%s\n", fill_in(text->arena, pattern, array->words));
}

static ArrayTexts array_texts(const FortranWriter *writer) {
    Text none = {.arena = writer->arena};
    ArrayTexts texts = {none, none, none, none, none, none, none};
    int slot = 0;
    for (const FortranArray *array = writer->arrays; array < writer->arrays + LETTERS; array++) {
        const StoragePattern *storage = array->storage;
        if (!array->is_used)
            continue;
        add_lines(&texts.in_module, storage->in_module, array);
        add_lines(&texts.in_routine, storage->in_routine, array);
        add_lines(&texts.start, storage->start, array);
        text_printf(&texts.start, "{call place(%d, %s)}\n", ++slot, array->whole);
        add_lines(&texts.in_caller, storage->in_caller, array);
        add_lines(&texts.before_call, storage->before_call, array);
        if (storage->is_argument)
            text_printf(&texts.arguments, ", %s", array->words['N']);
        if (storage->needs_shape)
            text_printf(&texts.sizes, ", %s", array->shape);
        if (storage->needs_bounds) {
            text_printf(&texts.sizes, ", %s", array->bounds);
            text_printf(&texts.start, "j = size(%s, 1)\n", array->reference); /* only an array that is met has sizes */
        }
    }
    return texts;
}

/* Its module, with the marks of fortran_patterns.h. Adds the subroutine that runs it to `callers`. */
static const char *marked_program(Arena *arena, uint64_t seed, Text *callers) {
    FortranWriter *writer = ARENA_NEW(arena, FortranWriter);
    writer->arena = writer->body.arena = arena;
    writer->random.state = random_next(&(Random){seed});
    writer->name = arena_printf(arena, "f%" PRIu64, seed);
    writer->n = draw(writer, 26, 60);
    writer->m = draw(writer, 5, 24);
    draw_arrays(writer);
    write_pattern(writer, (Nesting){0}, &fortran_loops);
    text_printf(&writer->body, "\n");
    write_block(writer, (Nesting){0});
    writer->arrays['x'].is_used = true;
    ArrayTexts texts = array_texts(writer);
    const char *name = writer->name, *arguments = text_string(&texts.arguments);
    text_printf(callers,
                "subroutine run_%s\nuse with_%s\n%s%scall place(%d, spare)\ncall %s(%d, %d%s)\nend subroutine\n", name,
                name, text_string(&texts.in_caller), text_string(&texts.before_call), SPARE_SLOT, name, writer->n,
                writer->m, arguments);
    return arena_printf(arena,
                        "module with_%s\nuse helpers\n%scontains\n! rafter: n=%d, m=%d%s\nsubroutine %s(n, m%s)\n"
                        "real(8) :: s\n%s%ss = n\n%s\n[%s(1)] = s\nend subroutine\nend module\n",
                        name, text_string(&texts.in_module), writer->n, writer->m, text_string(&texts.sizes), name,
                        arguments, text_string(&texts.in_routine), text_string(&texts.start),
                        text_string(&writer->body), writer->arrays['x'].reference);
}

/* Spelling */

static bool starts_loop(const char *line) {
    const char *label = strstr(line, ": do ");
    return text_equal(line, "do") || text_starts_with(line, "do ") || label;
}

static void spell_line(Text *text, const char *line, int number, bool counts) {
    Text statement = {.arena = text->arena};
    for (const char *c = line; *c; c++) {
        const char *end = *c == '{' ? strchr(c, '}') : *c == '[' ? strchr(c, ']') : NULL;
        if (!end) {
            text_append(&statement, c, 1);
            continue;
        }
        bool has_flops = *c == '[' && c[2] == '|';
        const char *inside = c + strlen(has_flops ? "[2|" : "[");
        if (counts && *c == '[')
            text_printf(text, "call touch(%.*s, %c); ", (int)(end - inside), inside, has_flops ? c[1] : '0');
        if (counts || *c == '[')
            text_append(&statement, inside, (size_t)(end - inside));
        c = end;
    }
    text_printf(text, "%s", text_string(&statement));
    if (counts && starts_loop(line))
        text_printf(text, "; call trip(%d)", number);
    text_printf(text, "\n");
}

static const char *spell(Arena *arena, const char *marked, bool counts) {
    Text text = {.arena = arena};
    int number = 0;
    for (const char *line = marked, *end; (end = strchr(line, '\n')); line = end + 1)
        spell_line(&text, arena_strndup(arena, line, (size_t)(end - line)), ++number, counts);
    return text_string(&text);
}

const char *random_fortran_program(Arena *arena, uint64_t seed) {
    return spell(arena, marked_program(arena, seed, &(Text){.arena = arena}), false);
}

const char *random_fortran_file(Arena *arena, Seeds seeds, bool counts) {
    Text marked = {.arena = arena}, callers = marked, calls = marked;
    text_printf(&marked,
                "include 'tests/inputs/generated/points.f90'\n{include 'tests/inputs/generated/counter.f90'}\n%s",
                fortran_helpers);
    for (uint64_t seed = seeds.first; seed < seeds.first + seeds.count; seed++) {
        text_printf(&marked, "%s", marked_program(arena, seed, &callers));
        text_printf(&calls, "call run_f%" PRIu64 "\ncall report\n", seed);
    }
    const char *programs = spell(arena, text_string(&marked), counts);
    return !counts ? programs
                   : arena_printf(arena,
                                  "%s%sinterface\nsubroutine report() bind(c, name='fortran_report')\nend subroutine\n"
                                  "end interface\n%send\n",
                                  programs, text_string(&callers), text_string(&calls));
}
