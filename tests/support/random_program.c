#include "tests/support/random_program.h"

#include "models/base/random.h"
#include "models/base/text.h"
#include "tests/support/program_patterns.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { DEEPEST = 3, MOST_SCOPES = 2, PROGRAMS_IN_FILE = 100 };

typedef struct {
    Text text;
    ProgramSpelling spelling;
    int serial;
} Writer;

/* A place in the program. It has its own random numbers, so that a block can be written twice. */
typedef struct {
    Random random;
    int depth, scopes;
    bool is_parallel;
} Context;

static int draw(Context *at, int low, int high) { return (int)random_between(&at->random, low, high); }

static const Pattern *draw_pattern(Context *at, const PatternTable *table, int room) {
    const Pattern *drawn = NULL;
    int weights = 0;
    for (const Pattern *pattern = table->items; pattern < table->items + table->count; pattern++) {
        if (pattern->inner_loops > room || (pattern->is_serial && at->is_parallel))
            continue;
        weights += pattern->weight;
        if (draw(at, 1, weights) <= pattern->weight)
            drawn = pattern;
    }
    return drawn;
}

static const char *draw_counter(Arena *arena, Context *at) {
    return at->depth ? arena_printf(arena, "i%d", draw(at, 0, at->depth - 1)) : "m";
}

static void write_block(Writer *writer, Context at);

static void write_pattern(Writer *writer, Context at, const PatternTable *table) {
    Arena *arena = writer->text.arena;
    bool is_loop = table == &loop_patterns || table == &team_patterns;
    const Pattern *pattern = draw_pattern(&at, table, DEEPEST - at.depth - is_loop);
    const char *text = pattern->text;
    if (writer->spelling == SPELLING_SPLIT && pattern->split && at.depth == 0)
        text = pattern->split;
    if (writer->spelling == SPELLING_INLINED && pattern->inlined)
        text = pattern->inlined;

    const char *words[128] = {0};
    words['v'] = is_loop ? arena_printf(arena, "i%d", at.depth) : draw_counter(arena, &at);
    words['w'] = draw_counter(arena, &at);
    const char *outer = draw_counter(arena, &at);
    const char *lowers[] = {"0", "0", "0", "1", at.depth ? outer : "0"};
    const char *uppers[] = {"n", "n", "m", "n - 1", arena_printf(arena, "%s + 1", outer)};
    words['l'] = lowers[draw(&at, 0, COUNT_OF(lowers) - 1)];
    words['h'] = uppers[draw(&at, 0, COUNT_OF(uppers) - 1)];
    words['k'] = arena_printf(arena, "%d", draw(&at, 2, 5));
    words['u'] = table == &subscript_patterns ? "" : arena_printf(arena, "%d", writer->serial++);
    for (const char *c = text; *c; c++) {
        if (*c != '$') {
            text_append(&writer->text, c, 1);
            continue;
        }
        unsigned char letter = (unsigned char)*++c;
        Context inner = at;
        inner.random.state = random_next(&(Random){at.random.state + letter});
        if (words[letter]) {
            text_printf(&writer->text, "%s", words[letter]);
        } else if (letter >= 'x') {
            write_pattern(writer, inner, &subscript_patterns);
        } else {
            inner.depth += is_loop;
            inner.scopes += !is_loop;
            inner.is_parallel |= table == &team_patterns;
            write_block(writer, inner);
        }
    }
}

static const PatternTable *draw_table(Context *at) {
    static const int loops_in_100[DEEPEST + 1] = {88, 55, 25, 0};
    int choice = draw(at, 0, 99);
    if (choice < loops_in_100[at->depth])
        return !at->is_parallel && choice < 12 - 10 * at->depth ? &team_patterns : &loop_patterns;
    if (choice >= 86 && at->scopes < MOST_SCOPES)
        return &scope_patterns;
    return at->depth ? &statement_patterns : &loop_patterns;
}

static void write_block(Writer *writer, Context at) {
    for (int items = draw(&at, 0, 4) ? 1 : 2; items > 0; items--) {
        text_printf(&writer->text, "\n%*s", 4 * (at.depth + at.scopes + 1), "");
        Context item = at;
        item.random.state = random_next(&at.random);
        const PatternTable *table = draw_table(&item);
        write_pattern(writer, item, table);
    }
}

/* Copies `c` without its counting, up to a comma or a bracket that it did not open, and returns that place. */
static const char *write_uncounted(Text *text, const char *c, bool as_pointers) {
    for (int open = 0; *c && (open || (*c != ')' && *c != ','));) {
        if (text_starts_with(c, "FLOPS(") || text_starts_with(c, "INT_OPS(") || text_starts_with(c, "STORES(") ||
            text_starts_with(c, "M_IS_DATA(") || text_starts_with(c, "ALIGNED ")) {
            c = strchr(c, ' ') + 1;
        } else if (text_starts_with(c, "READ(") || text_starts_with(c, "WRITE(")) {
            text_printf(text, "%s", as_pointers ? "(*(" : "");
            c = write_uncounted(text, strchr(c, '(') + 1, as_pointers);
            text_printf(text, "%s", as_pointers ? " + (" : "[");
            c = write_uncounted(text, c + strlen(", "), as_pointers) + 1;
            text_printf(text, "%s", as_pointers ? ")))" : "]");
        } else {
            open += (*c == '(' || *c == '{') - (*c == ')' || *c == '}');
            text_append(text, c++, 1);
        }
    }
    return c;
}

RandomProgram random_program(Arena *arena, uint64_t seed, ProgramSpelling spelling) {
    Context top = {.random = {random_next(&(Random){seed})}};
    RandomProgram program = {.name = arena_printf(arena, "f%" PRIu64, seed)};
    program.n = draw(&top, 26, 60);
    program.m = draw(&top, 5, 24);
    Writer writer = {.text = {.arena = arena}, .spelling = spelling};
    text_printf(&writer.text,
                "long %s(int n, int m, double *a, double *b, double *c, int *d) {\n    double s = n; long total = 0;",
                program.name);
    write_block(&writer, top);
    text_printf(&writer.text, "\n    WRITE(c, 0) = s; return total;\n}\n");

    Text text = {.arena = arena};
    text_printf(&text, "// rafter: n=%d, m=%d\n", program.n, program.m);
    if (spelling == SPELLING_COUNTED)
        text_printf(&text, "%s", text_string(&writer.text));
    else
        write_uncounted(&text, text_string(&writer.text), spelling == SPELLING_POINTERS);
    program.text = text_string(&text);
    return program;
}

const char *random_programs(Arena *arena, Seeds seeds, ProgramSpelling spelling) {
    Text text = {.arena = arena};
    text_printf(&text, PROGRAM_PRELUDE);
    for (uint64_t k = 0; k < seeds.count; k++)
        text_printf(&text, "%s", random_program(arena, seeds.first + k, spelling).text);
    return text_string(&text);
}

static uint64_t setting(const char *name, uint64_t otherwise) {
    const char *text = getenv(name);
    return text ? strtoull(text, NULL, 10) : otherwise;
}

Seeds seeds_of_test(uint64_t count) { return (Seeds){setting("RAFTER_SEED", 1), setting("RAFTER_PROGRAMS", count)}; }

Seeds seeds_take(Seeds *rest) {
    Seeds taken = {rest->first, rest->count < PROGRAMS_IN_FILE ? rest->count : PROGRAMS_IN_FILE};
    *rest = (Seeds){rest->first + taken.count, rest->count - taken.count};
    return taken;
}
