#include "analyzer/patch/usage.h"

#include "models/base/text.h"

/* A variable that has a value from here until the word at `until`. */
typedef struct {
    const char *name;
    size_t until;
    bool is_declared;
} KnownVariable;

typedef struct {
    Arena *arena;
    WordList words;
    bool *is_declarator;
    VEC(KnownVariable) known;
    Usage usage;
} UsageScan;

static void mark_declarators(UsageScan *scan, size_t first, size_t end) {
    scan->is_declarator[first] = true;
    for (size_t at = first; at < end; at = words_skip(&scan->words, at)) {
        size_t name = at + 1;
        while (word_is_among(&scan->words, name, " * & const restrict "))
            name++;
        if (word_is(&scan->words, at, ",") && name < end)
            scan->is_declarator[name] = true;
    }
}

static bool is_known(const UsageScan *scan, size_t at, bool as_declared) {
    VEC_EACH (known, scan->known)
        if (at < known->until && (known->is_declared || !as_declared) && word_is(&scan->words, at, known->name))
            return true;
    return false;
}

/* Whether the variable at `at`, or a member of it, may be changed there. */
static bool is_changed(const WordList *words, size_t at) {
    size_t after = at + 1;
    while (word_is(words, after, "."))
        after += 2;
    if (word_is_among(words, after, " [ -> ( "))
        return false;
    bool is_cast = word_is(words, at - 2, ")") && word_is(words, at - 3, "*");
    return word_is_among(words, after, " ++ -- ") || word_is_among(words, at - 1, " ++ -- ") ||
           (word_is(words, at - 1, "&") && (is_cast || word_is_among(words, at - 2, " ( , = ? : { return "))) ||
           (!word_is(words, at - 1, "*") && word_is_among(words, after, " = += -= *= /= %= &= |= ^= <<= >>= "));
}

/* The words from `from` to `to` are one declaration or expression. What it declares lasts until `scope`, and what it
 * is sure to assign until `until`. */
static void scan_simple(UsageScan *scan, size_t from, size_t to, size_t scope, size_t until) {
    const WordList *words = &scan->words;
    Usage *usage = &scan->usage;
    if (words_declarator(words, from))
        mark_declarators(scan, words_declarator(words, from), to);
    bool is_sure = true;
    for (size_t at = from; at < to; at++) {
        is_sure &= !word_is_among(words, at, " ? && || : { ");
        if (!word_is_variable(words, at))
            continue;
        const char *name = words->items[at].text;
        if (scan->is_declarator[at]) {
            strings_add_once(scan->arena,
                             strings_contain(&usage->declared, name) ? &usage->redeclared : &usage->declared, name);
            strings_add_once(scan->arena, &usage->changed, name);
            VEC_PUSH(scan->arena, scan->known, (KnownVariable){name, scope, true});
            continue;
        }
        if (is_changed(words, at)) {
            strings_add_once(scan->arena, &usage->changed, name);
            if (!is_known(scan, at, true))
                strings_add_once(scan->arena, &usage->outer, name);
        }
        if (is_changed(words, at) && word_is(words, at + 1, "=") &&
            !words_have(words, at + 1, words_end_of_expression(words, at, to), name))
            VEC_PUSH(scan->arena, scan->known, (KnownVariable){name, is_sure ? until : at, false});
        else if (!is_known(scan, at, false))
            strings_add_once(scan->arena, &usage->needed, name);
    }
}

static void forget_values(UsageScan *scan) {
    VEC_EACH (known, scan->known)
        known->until = known->is_declared ? known->until : 0;
}

static size_t scan_statement(UsageScan *scan, size_t at, size_t until);

/* A statement that may not run gives no value to what follows it. */
static size_t scan_branch(UsageScan *scan, size_t at) {
    return scan_statement(scan, at, words_end_of_statement(&scan->words, at));
}

static size_t scan_control(UsageScan *scan, size_t at, size_t until) {
    const WordList *words = &scan->words;
    size_t open = at + 1 + word_is(words, at + 1, "constexpr"), end = words_end_of_statement(words, at);
    if (open >= words->count)
        return words->count;
    size_t body = words_skip(words, open);
    for (size_t from = open + 1, to = from; from < body; from = ++to) {
        while (to + 1 < body && !word_is(words, to, ";"))
            to = words_skip(words, to);
        scan_simple(scan, from, to < body ? to : body, end, from == open + 1 ? until : to);
    }
    body = scan_branch(scan, body);
    return word_is(words, body, "else") && body < end ? scan_branch(scan, body + 1) : body;
}

static size_t scan_statement(UsageScan *scan, size_t at, size_t until) {
    const WordList *words = &scan->words;
    if (at >= words->count)
        return words->count;
    if (word_is_among(words, at, " if for while switch "))
        return scan_control(scan, at, until);
    if (word_is_among(words, at, " else do "))
        return scan_branch(scan, at + 1);
    if (word_is_among(words, at, " } case default ") || word_is(words, at + 1, ":"))
        forget_values(scan);
    if (word_is(words, at, "}"))
        return at + 1;
    size_t end = words_end_of_statement(words, at);
    if (!word_is(words, at, "{"))
        scan_simple(scan, at, end, until, until);
    else
        for (at++; at + 1 < end;)
            at = scan_statement(scan, at, end);
    return end;
}

Usage words_usage(Arena *arena, const char *text) {
    UsageScan scan = {.arena = arena, .words = words_of_code(arena, text)};
    scan.is_declarator = ARENA_ARRAY(arena, bool, scan.words.count);
    for (size_t at = 0; at < scan.words.count;)
        at = scan_statement(&scan, at, scan.words.count);
    return scan.usage;
}
