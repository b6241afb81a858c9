/* Directives on `do` loops that move. Two kinds keep their meaning: one that shares the band's outermost loop among
 * threads, if that loop or its tiles stay outermost, and one for the lanes of an innermost loop that stays so. Fortran
 * makes the variables of all loops in a parallel region private, so new ones need no clause. */
#include "analyzer/frontend/driver/arguments.h"
#include "analyzer/patch/do_band.h"
#include "analyzer/patch/words.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* The front end gives directives C's words. These lists have a space before and after each. */
static const char loop_words[] = " for simd loop taskloop distribute tile unroll ";
static const char harmless_words[] = " parallel for simd private firstprivate shared default reduction schedule "
                                     "num_threads proc_bind if simdlen aligned ( , ";

/* How many nested loops it is for; INT64_MAX if that is not a plain number. */
static int64_t reach_of(const WordList *words) {
    int64_t reach = words_have_one_of(words, " tile ") ? INT64_MAX : 1;
    for (size_t at = 0; at + 3 < words->count; at = words_skip(words, at))
        if (word_is_among(words, at, " collapse ordered ") && word_is(words, at + 1, "(")) {
            int64_t count = word_is(words, at + 3, ")") ? strtoll(words->items[at + 2].text, NULL, 10) : 0;
            reach = count < 1 ? INT64_MAX : count > reach ? count : reach;
        }
    return reach;
}

static const char *obstacle_around(const DoBand *band, const Directive *directive, size_t start) {
    WordList words = words_of_code(band->arena, directive->text);
    int64_t depth = 0;
    VEC_EACH (loop, band->tree->source->loops)
        depth += loop->whole.start >= directive->subject.start && loop->whole.start < start &&
                 range_holds(loop->whole, start);
    if (word_is(&words, 0, "acc") && !words_have_one_of(&words, " data host_data "))
        return "leaves it to OpenACC which variables its threads share";
    if (depth && words_have_one_of(&words, " simd ") && band->reshape->after.count > band->loops.count)
        return "would let its lanes share the variable of a new loop";
    return depth && depth < reach_of(&words) ? "ties the loops to their places" : NULL;
}

static const char *obstacle_in_clauses(const DoBand *band, const WordList *words, bool is_tiled) {
    for (size_t at = 1; at < words->count; at = words_skip(words, at)) {
        if (!word_is_among(words, at, harmless_words))
            return arena_printf(band->arena, "ties the loops to their places, by `%s`", words->items[at].text);
        if (is_tiled && word_is(words, at, "schedule") && !word_is(words, at + 3, ")"))
            return "has a chunk size, which would count tiles";
    }
    return NULL;
}

static bool has_nowait(const DoBand *band, const Directive *directive) {
    VEC_EACH (other, band->tree->source->directives)
        if (other->is_pragma && range_holds(directive->block, other->whole.start) && strcasestr(other->text, "nowait"))
            return true;
    return false;
}

static bool stays_innermost(const DoBand *band, size_t depth) {
    return depth + 1 == band->loops.count && do_band_depth(band, &VEC_LAST(band->reshape->after)) == depth;
}

static const char *obstacle_on(const DoBand *band, const Directive *directive, size_t depth, bool is_distributed) {
    WordList words = words_of_code(band->arena, directive->text);
    const ReshapedLoop *first = band->reshape->after.items;
    if (!word_is(&words, 0, "omp") || !words_have_one_of(&words, " for "))
        return word_is(&words, 0, "acc") || !words_have_one_of(&words, " simd ivdep ") || !stays_innermost(band, depth)
                   ? "would be for a loop in another place"
                   : obstacle_in_clauses(band, &words, false);
    if (depth || do_band_depth(band, first) || is_distributed)
        return "is kept only on an outermost loop that stays so, with no code between the loops";
    if (first->tile && words_have_one_of(&words, " simd "))
        return "would put whole tiles in the lanes of a vector";
    if (first->tile && !words_have_one_of(&words, " parallel ") && has_nowait(band, directive))
        return "would give its threads other iterations, and a `nowait` in this procedure may rely on them";
    return obstacle_in_clauses(band, &words, first->tile);
}

static bool refuse_directive(const DoBand *band, const Directive *directive, const char *obstacle) {
    const SourceText *source = band->tree->source;
    const char *text = source_copy(band->arena, source, directive->whole);
    return patch_refuse(band->err, source_loc(source, directive->whole.start), "`%.*s` %s", (int)strcspn(text, "\r\n"),
                        text, obstacle);
}

/* Whether the lines have a directive: any at all, or with `is_foreign`, one that is not OpenMP's or OpenACC's. */
static bool has_directive(Arena *arena, const StringList *lines, bool is_foreign) {
    VEC_EACH (line, *lines) {
        const char *rest, *sentinel = do_line_sentinel(arena, *line, &rest);
        if (sentinel && (!is_foreign || (*sentinel && !argument_matches(sentinel, "omp acc"))))
            return true;
    }
    return false;
}

/* A directive that is not for one of the loops would end up elsewhere, unless it is outside them all or inside. */
static bool check_lines(const DoBand *band, size_t depth, bool is_bound, bool is_distributed) {
    const DoItem *loop = band->loops.items[depth];
    bool is_stray = has_directive(band->arena, &loop->above, true) && !stays_innermost(band, depth);
    is_stray |= depth && !is_bound && has_directive(band->arena, &loop->above, false) &&
                !has_directive(band->arena, &loop->above, true);
    if (depth + 1 < band->loops.count) {
        is_stray |= has_directive(band->arena, &loop->before_end, false);
        VEC_EACH (item, loop->body)
            is_stray |= *item != band->loops.items[depth + 1] && has_directive(band->arena, &(*item)->above, false);
    }
    is_stray |= is_distributed && !depth && has_directive(band->arena, &loop->above, true);
    return !is_stray || patch_refuse(band->err, do_item_loc(band, loop),
                                     "a directive at this loop is not known to keep its meaning when the loops move");
}

static bool check_loop(const DoBand *band, size_t depth, bool is_distributed) {
    const DoItem *loop = band->loops.items[depth];
    size_t start = loop->statement->whole.start;
    bool is_bound = false;
    VEC_EACH (directive, band->tree->source->directives) {
        if (!directive->is_pragma || directive->whole.start >= start || !range_holds(directive->subject, start))
            continue;
        WordList words = words_of_code(band->arena, directive->text);
        bool is_own = directive->subject.start == start && (words_have_one_of(&words, loop_words) || words.count == 1);
        /* An earlier step may have handed it to the loop over tiles, or left it out of a copy. */
        if (is_own && !has_directive(band->arena, &loop->above, false))
            continue;
        const char *obstacle = is_own  ? obstacle_on(band, directive, depth, is_distributed)
                               : depth ? NULL
                                       : obstacle_around(band, directive, start);
        if (obstacle)
            return refuse_directive(band, directive, obstacle);
        is_bound |= is_own;
    }
    return check_lines(band, depth, is_bound, is_distributed);
}

bool do_check_directives(const DoBand *band, bool is_distributed) {
    for (size_t depth = 0; depth < band->loops.count; depth++)
        if (!check_loop(band, depth, is_distributed))
            return false;
    return !band->reshape->loses_parallelism ||
           patch_refuse(band->err, band->reshape->before.items[0].loc,
                        "a parallel loop would move to where its iterations depend on one another");
}

bool do_keeps_directives(const DoBand *band) {
    const DoItem *loop = band->loops.items[0];
    VEC_EACH (directive, band->tree->source->directives)
        if (directive->is_pragma && directive->subject.start == loop->statement->whole.start) {
            WordList words = words_of_code(band->arena, directive->text);
            if (word_is(&words, 0, "omp") && words_have_one_of(&words, " for "))
                return false;
            if (words_have_one_of(&words, " simd "))
                return true;
        }
    return has_directive(band->arena, &loop->above, true);
}
