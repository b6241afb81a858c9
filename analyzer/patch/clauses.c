#include "analyzer/patch/clauses.h"

#include "models/base/text.h"

#include <assert.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef enum {
    BINDS_NOTHING, /* not known as a loop's pragma */
    BINDS_HINT,    /* it changes no result, whatever the loop holds */
    BINDS_LANES,   /* it promises that the iterations are independent */
    BINDS_THREADS, /* it shares them out */
} LoopBinding;

/* These lists have a space before and after each word. */
static const char constructs[] = " parallel for simd loop taskloop distribute teams target kernels ";
static const char harmless_clauses[] =
    " private firstprivate shared default reduction schedule num_threads proc_bind if "
    "simdlen aligned nontemporal order num_teams thread_limit independent gang "
    "worker vector seq ";
/* With these, it matters how often the construct starts. */
static const char device_words[] = " target kernels map device is_device_ptr defaultmap copy copyin copyout create "
                                   "present deviceptr ";

/* The words of a line after `#pragma`; none for any other line. */
static WordList pragma_words(Arena *arena, const char *line) {
    WordList words = words_of_code(arena, *line == '#' ? line + 1 : "");
    return word_is(&words, 0, "pragma") ? (WordList){words.items + 1, words.count - 1, 0} : (WordList){0};
}

static LoopBinding binding_of(const WordList *words) {
    if (word_is_among(words, 0, " omp acc "))
        return words_have_one_of(words, " for loop taskloop distribute ") ? BINDS_THREADS
               : words_have_one_of(words, " simd ")                       ? BINDS_LANES
                                                                          : BINDS_NOTHING;
    if (words_have_one_of(words, " ivdep simd ") || words_have(words, 0, words->count, "assume_safety"))
        return BINDS_LANES;
    return words_have_one_of(words, " unroll nounroll vector novector loop ") ? BINDS_HINT : BINDS_NOTHING;
}

bool clauses_bind_statement(Arena *arena, const char *text) {
    WordList words = words_of_code(arena, text);
    return word_is_among(&words, 0, " omp acc ") || binding_of(&words) != BINDS_NOTHING;
}

/* The place of the first word in the clause's brackets; 0 if there is no such clause. */
static size_t clause_at(const WordList *words, const char *name) {
    for (size_t at = 0; at + 2 < words->count; at = words_skip(words, at))
        if (word_is(words, at, name) && word_is(words, at + 1, "("))
            return at + 2;
    return 0;
}

/* The number at `at`, if it is all that is left in its brackets; else 0. */
static int64_t last_number(const WordList *words, size_t at) {
    return at < words->count && word_is(words, at + 1, ")") ? strtoll(words->items[at].text, NULL, 0) : 0;
}

/* The place of a `schedule`'s chunk size, or 0. */
static size_t chunk_at(const WordList *words) {
    size_t first = clause_at(words, "schedule");
    for (size_t at = first; first && at + 1 < words_skip(words, first - 1); at++)
        if (word_is(words, at, ","))
            return at + 1;
    return 0;
}

/* How many nested loops the pragma is for; INT64_MAX if that is not a plain number. */
static int64_t reach_of(const WordList *words) {
    size_t at = clause_at(words, "collapse") ? clause_at(words, "collapse") : clause_at(words, "ordered");
    if (words_have_one_of(words, " tile interchange ") || (at && last_number(words, at) <= 0))
        return INT64_MAX;
    return at ? last_number(words, at) : 1;
}

static bool follows_keyword(const WordList *code) {
    size_t at = code->count - 1;
    for (int depth = word_is(code, at, ")"); depth > 0 && at > 0;) {
        at--;
        depth += word_is(code, at, ")") - word_is(code, at, "(");
    }
    return word_is(code, at, "(") ? word_is_among(code, at - 1, " if for while switch constexpr ")
                                  : word_is_among(code, at, " ; { } : else do ");
}

bool clauses_check_outside(const Surroundings *around, size_t start, SourceLoc loc, Error *err) {
    Arena *arena = around->arena;
    const SourceText *source = around->source;
    const char *before = source_copy(arena, source, (Range){around->function.start, start});
    WordList code = words_of_code(arena, before), all = words_read(arena, before, (Range){0, strlen(before)});
    if (code.count && !follows_keyword(&code))
        return patch_refuse(err, loc, "a macro or `_Pragma` stands before the loop, and would not move with it");
    for (size_t end = all.count; end > 0 && all.items[end - 1].kind >= WORD_COMMENT; end--) {
        const char *line = all.items[end - 1].text;
        WordList words = pragma_words(arena, line);
        if (binding_of(&words) > BINDS_HINT)
            return patch_refuse(err, loc, "`%s` is not compiled here, and would not move with its loop", line);
    }
    VEC_EACH (directive, source->directives) {
        if (!directive->is_pragma || directive->whole.start >= start || !range_holds(directive->subject, start))
            continue;
        int64_t depth = 0;
        VEC_EACH (loop, source->loops)
            depth += loop->whole.start >= directive->subject.start && loop->whole.start < start &&
                     range_holds(loop->whole, start);
        WordList words = words_of_code(arena, directive->text);
        if (depth > 0 && depth < reach_of(&words))
            return patch_refuse(err, loc, "`#pragma %s` ties the loops to their places", directive->text);
    }
    return true;
}

/* What becomes of one pragma. */
typedef struct {
    bool moves_out, moves_in; /* of another loop, or into one */
    bool is_copied;           /* to the head or the tail */
    const ReshapedLoop *holder;
} PragmaFate;

static size_t depth_before(const Reshape *reshape, const ReshapedLoop *loop) {
    size_t depth = 0;
    while (reshape->before.items[depth].id != (loop->tile ? loop->split_id : loop->id))
        depth++;
    return depth;
}

static PragmaFate fate_of(const Reshape *reshape, size_t depth, LoopBinding binding, const DistributedCode *pieces) {
    PragmaFate fate = {.is_copied = (pieces->head || pieces->tail) && depth + 1 < reshape->before.count};
    VEC_EACH (loop, reshape->after) {
        size_t was = depth_before(reshape, loop);
        if (!fate.holder && was == depth && (!loop->tile || binding == BINDS_THREADS))
            fate.holder = loop;
        fate.moves_out |= fate.holder && was < depth;
        fate.moves_in |= !fate.holder && was > depth;
    }
    assert(fate.holder);
    return fate;
}

static const char *first_named(const WordList *words, size_t from, size_t to, const StringList *names) {
    VEC_EACH (name, *names)
        if (words_have(words, from, to, *name))
            return *name;
    return NULL;
}

/* Why an OpenMP or OpenACC pragma's clauses would not mean the same; NULL if they would. `varying` is what the loops
 * change. */
static const char *clause_obstacle(Arena *arena, const WordList *words, PragmaFate fate, const StringList *varying) {
    bool moves = fate.moves_in || fate.moves_out;
    bool is_device =
        words_have_one_of(words, device_words) || (word_is(words, 0, "acc") && words_have_one_of(words, " parallel "));
    if (is_device && (moves || fate.is_copied))
        return "maps data to a device, and would do so at other times";
    for (size_t at = 1; at < words->count; at = words_skip(words, at)) {
        if (word_is_among(words, at, " ( , ") || word_is_among(words, at, constructs))
            continue;
        if (!word_is_among(words, at, harmless_clauses) && !word_is_among(words, at, device_words))
            return arena_printf(arena, "ties the loops to their places, by `%s`", words->items[at].text);
        size_t end = word_is(words, at + 1, "(") ? words_skip(words, at + 1) : at;
        const char *name =
            word_is_among(words, at, " private reduction ") ? NULL : first_named(words, at, end, varying);
        if (name && (moves || fate.is_copied))
            return arena_printf(arena, "uses `%s`, which changes in the loops", name);
    }
    size_t sharing = clause_at(words, "default");
    if (sharing && !word_is(words, sharing, "shared") && moves)
        return "lists the variables from outside its loop, and they would be others";
    if (fate.holder->tile && chunk_at(words) && last_number(words, chunk_at(words)) <= 0)
        return "has a chunk size that is no plain number, and would count tiles";
    return NULL;
}

/* Why threads would not have the same variables to themselves; NULL if they would. */
static const char *sharing_obstacle(const Surroundings *around, const WordList *words, bool holds_more,
                                    const DistributedCode *pieces) {
    Arena *arena = around->arena;
    Usage body = words_usage(arena, block_text(arena, &pieces->body));
    VEC_EACH (name, body.outer)
        if (holds_more && !words_have(words, 0, words->count, *name))
            return arena_printf(arena, "would let its threads share `%s`", *name);
    if (words_mention(arena, block_text(arena, &pieces->body), "omp_get_thread_num"))
        return "would give its threads other iterations, and they ask for their numbers";
    bool is_team = words_have_one_of(words, " parallel ");
    if (pieces->arrays.count && (!is_team || clause_at(words, "default")))
        return "would not share the temporary array among its threads";
    if (!is_team && strstr(source_copy(arena, around->source, around->function), "nowait"))
        return "would give its threads other iterations, and a `nowait` in this function may rely on them";
    return NULL;
}

static bool check_line(const Surroundings *around, const char *line, size_t depth, const Reshape *reshape,
                       const DistributedCode *pieces, Error *err) {
    Arena *arena = around->arena;
    WordList words = pragma_words(arena, line);
    LoopBinding binding = binding_of(&words);
    PragmaFate fate = fate_of(reshape, depth, binding, pieces);
    const char *obstacle = NULL;
    if (binding == BINDS_NOTHING)
        obstacle = words_have_one_of(&words, device_words) ? "maps data to a device, and would move with the loop"
                                                           : "ties the loops to their places";
    else if (word_is_among(&words, 0, " omp acc "))
        obstacle = clause_obstacle(arena, &words, fate, &pieces->varying);
    if (!obstacle && binding > BINDS_HINT && fate.moves_out && !fate.holder->is_concurrent)
        obstacle = "would move out of a loop, and was not in effect in the proof";
    if (!obstacle && binding == BINDS_THREADS)
        obstacle = sharing_obstacle(around, &words, depth > 0, pieces);
    return !obstacle || patch_refuse(err, reshape->before.items[depth].loc, "`%s` %s", line, obstacle);
}

/* A parallel loop's own variable is private by rule. Once another loop has its place, only a declaration makes it so.
 */
bool clauses_check(const Surroundings *around, const Block *loops, const Reshape *reshape,
                   const DistributedCode *pieces, Error *err) {
    bool has_threads = false, all_declared = true;
    SourceLoc loc = reshape->before.items[0].loc;
    for (size_t depth = 0; depth < loops->count; depth++) {
        all_declared &= words_usage(around->arena, loops->items[depth]->opening).declared.count > 0;
        VEC_EACH (line, loops->items[depth]->above) {
            WordList words = pragma_words(around->arena, *line);
            has_threads |= binding_of(&words) == BINDS_THREADS;
            if (**line == '#' && !check_line(around, *line, depth, reshape, pieces, err))
                return false;
        }
    }
    if (reshape->loses_parallelism)
        return patch_refuse(err, loc, "a parallel loop would move to where its iterations depend on one another");
    return !has_threads || all_declared ||
           patch_refuse(err, loc, "under OpenMP, each loop must declare its variable in its `for`");
}

void clauses_hand_over(Arena *arena, Statement *point, Statement *tiles, int64_t tile) {
    StringList kept = {0};
    VEC_EACH (item, point->above) {
        const char *line = *item;
        WordList words = pragma_words(arena, line);
        StringList *list = binding_of(&words) == BINDS_THREADS ? &tiles->above : &kept;
        size_t chunk = list == &kept ? 0 : chunk_at(&words);
        if (chunk && chunk < words.count) {
            Range range = words.items[chunk].range; /* from after the `#` */
            line = arena_printf(arena, "%.*s%" PRId64 "%s", (int)range.start + 1, line,
                                (last_number(&words, chunk) - 1) / tile + 1, line + range.end + 1);
        }
        VEC_PUSH(arena, *list, line);
    }
    point->above = kept;
}

static bool has_only(const WordList *words, const char *some, const char *others) {
    for (size_t at = 1; at < words->count; at = words_skip(words, at))
        if (!word_is_among(words, at, " ( , ") && !word_is_among(words, at, some) && !word_is_among(words, at, others))
            return false;
    return true;
}

bool clauses_are_plain(Arena *arena, const char *line) {
    WordList words = pragma_words(arena, line);
    return binding_of(&words) != BINDS_NOTHING &&
           (!word_is_among(&words, 0, " omp acc ") ||
            (word_is(&words, 0, "omp") && has_only(&words, " parallel for simd ", harmless_clauses) &&
             !clause_at(&words, "default")));
}

bool clauses_are_hint(Arena *arena, const char *line) {
    WordList words = pragma_words(arena, line);
    return binding_of(&words) == BINDS_HINT;
}

bool clauses_are_plain_team(Arena *arena, const char *line, const StringList *needed) {
    WordList words = pragma_words(arena, line);
    for (size_t at = 0; at < words.count; at = words_skip(&words, at))
        VEC_EACH (name, *needed)
            if (word_is(&words, at, "private") && words_have(&words, at + 1, words_skip(&words, at + 1), *name))
                return false;
    return word_is(&words, 0, "omp") && word_is(&words, 1, "parallel") &&
           has_only(&words, " parallel for ", " private shared schedule ");
}
