#include "analyzer/frontend/source/pragmas.h"

#include "models/base/text.h"

#include <string.h>

/* A word, and the text without spaces in the parentheses after it, or NULL. */
typedef struct {
    const char *word, *argument;
} Clause;
typedef VEC(Clause) ClauseList;

static const char *read_argument(Arena *arena, const char *at) {
    at += strspn(at, " ");
    if (*at != '(')
        return NULL;
    Text text = {.arena = arena};
    int depth = 1;
    for (at++; *at; at++) {
        depth += (*at == '(') - (*at == ')');
        if (!depth)
            break;
        if (*at != ' ')
            text_append(&text, at, 1);
    }
    return text_string(&text);
}

/* Every word counts, wherever it stands, because a macro's pragma comes wrapped in quotes and parentheses. Only the
 * variables that a clause lists are passed over. */
static ClauseList read_clauses(Arena *arena, const char *text) {
    ClauseList clauses = {0};
    while (*text) {
        size_t length = 0;
        while (is_word_character(text[length]))
            length++;
        if (!length) {
            text++;
            continue;
        }
        Clause clause = {arena_strndup(arena, text, length), read_argument(arena, text + length)};
        VEC_PUSH(arena, clauses, clause);
        text += length;
        if (clause.argument && (text_ends_with(clause.word, "private") || text_equal(clause.word, "shared")))
            text += strcspn(text, ")");
    }
    return clauses;
}

static const Clause *find(const ClauseList *clauses, const char *word) {
    VEC_EACH (clause, *clauses)
        if (text_equal(clause->word, word))
            return clause;
    return NULL;
}

static const char *argument_of(const ClauseList *clauses, const char *word) {
    const Clause *clause = find(clauses, word);
    return clause ? clause->argument : NULL;
}

/* A `reduction` lets threads keep sums of their own, but only `simd` lets one thread reorder its sum. */
static Pragma read_openmp(Arena *arena, const ClauseList *clauses) {
    Pragma pragma = {.is_openmp = true, .simd = find(clauses, "simd"), .collapse = argument_of(clauses, "collapse")};
    bool is_shared =
        find(clauses, "for") || find(clauses, "loop") || find(clauses, "taskloop") || find(clauses, "distribute");
    bool is_serial =
        text_equal(argument_of(clauses, "num_threads"), "1") || text_equal(argument_of(clauses, "if"), "0");
    pragma.parallel = is_shared && !is_serial;
    pragma.reorder = pragma.simd && find(clauses, "reduction");
    if (find(clauses, "declare") || (find(clauses, "ordered") && !is_shared))
        return (Pragma){0};
    const char *sizes = find(clauses, "tile") ? argument_of(clauses, "sizes") : NULL;
    for (; sizes && *sizes; sizes += strspn(sizes, ",")) {
        VEC_PUSH(arena, pragma.tile_sizes, arena_strndup(arena, sizes, strcspn(sizes, ",")));
        sizes += strcspn(sizes, ",");
    }
    return pragma;
}

/* Asking Clang to vectorise a loop also allows it to reorder the loop's sums. */
static Pragma read_clang(const ClauseList *clauses) {
    const char *vectorize = argument_of(clauses, "vectorize"), *width = argument_of(clauses, "vectorize_width");
    const char *reassociate = argument_of(clauses, "reassociate");
    return (Pragma){
        .simd = text_equal(vectorize, "assume_safety"),
        .reorder = vectorize ? !text_equal(vectorize, "disable") : width && !text_equal(width, "1"),
        .reorders_onwards = text_equal(reassociate, "on"),
        .ends_reordering = text_equal(reassociate, "off"),
    };
}

Pragma pragma_read(Arena *arena, const char *text) {
    ClauseList clauses = read_clauses(arena, text);
    if (find(&clauses, "omp"))
        return read_openmp(arena, &clauses);
    if (find(&clauses, "clang"))
        return read_clang(&clauses);
    bool is_fast = strstr(text, "Ofast") || strstr(text, "fast-math") || strstr(text, "associative-math");
    bool is_negated = strstr(text, "no-fast-math") || strstr(text, "no-associative-math");
    return (Pragma){
        .simd = find(&clauses, "ivdep"),
        .reorders_onwards = find(&clauses, "optimize") && is_fast && !is_negated,
        .ends_reordering = is_negated || find(&clauses, "pop_options") || find(&clauses, "reset_options"),
    };
}
