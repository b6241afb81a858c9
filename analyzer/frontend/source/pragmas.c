#include "analyzer/frontend/source/pragmas.h"

#include "models/base/text.h"

#include <ctype.h>
#include <string.h>

/* A word, and the text in the parentheses after it, or NULL. */
typedef struct {
    const char *word, *argument;
} Clause;
typedef VEC(Clause) ClauseList;

/* The first of `stops` outside all brackets, or the end. A `::` is no colon. */
static const char *find_outside(const char *at, const char *stops) {
    for (int depth = 0; *at; at++) {
        if (text_starts_with(at, "::"))
            at++;
        else if (!depth && strchr(stops, *at))
            break;
        else
            depth += (strchr("([{", *at) != NULL) - (strchr(")]}", *at) != NULL);
    }
    return at;
}

static const char *trimmed(Arena *arena, const char *start, const char *end) {
    while (start < end && isspace((unsigned char)*start))
        start++;
    while (start < end && isspace((unsigned char)end[-1]))
        end--;
    return arena_strndup(arena, start, (size_t)(end - start));
}

static StringList split_list(Arena *arena, const char *at) {
    StringList items = {0};
    while (at && *at) {
        const char *end = find_outside(at, ",");
        VEC_PUSH(arena, items, trimmed(arena, at, end));
        at = end + (*end != '\0');
    }
    return items;
}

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
        Clause clause = {arena_strndup(arena, text, length), NULL};
        text += length + strspn(text + length, " \t");
        if (*text == '(') {
            const char *end = find_outside(text + 1, ")");
            clause.argument = trimmed(arena, text + 1, end);
            text = end;
        }
        VEC_PUSH(arena, clauses, clause);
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

static bool is_among(const char *word, const char *words) {
    size_t length = strlen(word);
    for (const char *at = words; length && (at = strstr(at, word)); at += length)
        if ((at == words || at[-1] == ' ') && (!at[length] || at[length] == ' '))
            return true;
    return false;
}

/* Data on a device */

/* `a[i][lower:length]` starts at `a[i][lower]`. With no length, a section runs to the end of its dimension. */
static DataClause read_section(Arena *arena, const char *item, unsigned how) {
    Text first = {.arena = arena}, length = {.arena = arena};
    for (const char *at = item; *at;) {
        const char *end = *at == '[' ? find_outside(at + 1, "]") : at, *colon = find_outside(at + 1, ":]");
        if (*at != '[' || colon >= end || !*end) {
            text_append(&first, at, (size_t)(end - at) + (*end != '\0'));
        } else {
            const char *lower = trimmed(arena, at + 1, colon), *count = trimmed(arena, colon + 1, end);
            const char *array = text_string(&first);
            lower = *lower ? lower : "0";
            count = *count ? count : arena_printf(arena, "sizeof(%s) / sizeof(%s[0]) - (%s)", array, array, lower);
            text_printf(&length, "%s(long)(%s)", length.length ? " * " : "", count);
            text_printf(&first, "[%s]", lower);
        }
        at = end + (*end != '\0');
    }
    return (DataClause){text_string(&first), length.length ? text_string(&length) : NULL,
                        how | (length.length ? 0 : MAP_WHOLE)};
}

/* The names of data clauses, and of the modifiers before a colon. */
static const struct {
    const char *words;
    unsigned how;
} data_words[] = {
    {"tofrom copy pcopy present_or_copy", MAP_TO | MAP_FROM},
    {"to copyin pcopyin present_or_copyin", MAP_TO},
    {"from copyout pcopyout present_or_copyout self host", MAP_FROM},
    {"always", MAP_ALWAYS},
    {"map alloc release delete create pcreate present_or_create present no_create deviceptr is_device_ptr "
     "has_device_addr",
     0},
};

static bool read_data_word(const char *word, unsigned *how) {
    for (size_t k = 0; k < COUNT_OF(data_words); k++)
        if (is_among(word, data_words[k].words)) {
            *how |= data_words[k].how;
            return true;
        }
    return false;
}

static void read_data_clause(Arena *arena, const Clause *clause, unsigned how, Pragma *pragma) {
    if (!pragma->is_openmp && pragma->role == PRAGMA_UPDATES && text_equal(clause->word, "device"))
        how |= MAP_TO;
    else if (!read_data_word(clause->word, &how))
        return;
    const char *colon = find_outside(clause->argument, ":");
    ClauseList modifiers = read_clauses(arena, *colon ? trimmed(arena, clause->argument, colon) : "");
    bool has_type = false;
    VEC_EACH (modifier, modifiers) {
        read_data_word(modifier->word, &how);
        has_type |= is_among(modifier->word, "to from tofrom alloc release delete");
        how |= text_equal(modifier->word, "delete") ? MAP_FINAL : 0;
        if (is_among(modifier->word, "mapper iterator"))
            pragma->unknown = modifier->word;
    }
    if (text_equal(clause->word, "map") && !has_type)
        how |= pragma->role == PRAGMA_ENTERS ? MAP_TO : pragma->role == PRAGMA_EXITS ? MAP_FROM : MAP_TO | MAP_FROM;
    StringList items = pragma->unknown ? (StringList){0} : split_list(arena, *colon ? colon + 1 : clause->argument);
    VEC_EACH (item, items)
        VEC_PUSH(arena, pragma->data, read_section(arena, *item, how));
}

/* `name` is the word that follows `target` or `acc`; `otherwise` is the role if it is about no data. */
static void read_device(Arena *arena, const ClauseList *clauses, const char *name, DeviceRole otherwise,
                        Pragma *pragma) {
    pragma->role = text_equal(name, "data")     ? PRAGMA_HOLDS
                   : text_equal(name, "enter")  ? PRAGMA_ENTERS
                   : text_equal(name, "exit")   ? PRAGMA_EXITS
                   : text_equal(name, "update") ? PRAGMA_UPDATES
                                                : otherwise;
    VEC_EACH (clause, *clauses)
        if (pragma->role && clause->argument)
            read_data_clause(arena, clause, find(clauses, "finalize") ? MAP_FINAL : 0, pragma);
}

/* OpenACC */

static Pragma read_openacc(Arena *arena, const ClauseList *clauses) {
    Pragma pragma = {.assumed = "OpenACC counts only where it offloads to a GPU target, so the code is taken as if the "
                                "directive were not there"};
    const char *name = clauses->count > 1 ? clauses->items[1].word : "";
    DeviceRole role = is_among(name, "parallel serial") ? PRAGMA_RUNS
                      : text_equal(name, "kernels")     ? PRAGMA_RUNS_FREELY
                                                        : PRAGMA_ON_HOST;
    read_device(arena, clauses, name, role, &pragma);
    pragma.spreads = find(clauses, "loop") && !find(clauses, "seq") && !text_equal(name, "serial");
    pragma.collapse = argument_of(clauses, "collapse");
    pragma.is_offloading = (pragma.role || is_among(name, "loop routine wait host_data")) && !find(clauses, "if");
    return pragma;
}

/* OpenMP */

/* Names of directives and clauses. `simd`, `collapse`, `sizes`, `if`, `num_threads` and the copies are read below. */
static const struct {
    const char *words;
    unsigned construct;
    const char *assumed;
} openmp_words[] = {
    {"parallel", CONSTRUCT_REGION, NULL},
    {"for loop", CONSTRUCT_LOOP | CONSTRUCT_ONCE, NULL},
    {"single master masked", CONSTRUCT_ONCE, NULL},
    {"critical atomic", CONSTRUCT_EXCLUSIVE, NULL},
    {"reduction", CONSTRUCT_MERGES, NULL},
    {"simd collapse tile sizes if num_threads private firstprivate lastprivate copyprivate", 0, NULL},
    /* No effect on the figures: */
    {"barrier flush taskwait taskyield taskgroup nothing scope section ordered threads unroll full partial shared "
     "default schedule nowait order proc_bind linear aligned safelen simdlen nontemporal allocate hint read write "
     "update capture compare weak fail seq_cst acq_rel acquire release relaxed cancellation point",
     0, NULL},
    {"sections", CONSTRUCT_ONCE, "its sections are taken to run one after another, on one thread"},
    {"task untied mergeable final priority depend affinity detach in_reduction task_reduction", 0,
     "each task is taken to run at once, on the thread that makes it"},
    {"taskloop", CONSTRUCT_LOOP, "the team is taken to share its iterations evenly"},
    {"grainsize num_tasks nogroup", 0, "the team is taken to share its iterations evenly"},
    {"target data enter exit map to from device is_device_ptr has_device_addr use_device_ptr use_device_addr "
     "defaultmap",
     0,
     "the code is taken to run on the chosen target with its data in place; copies to and from a device are left out"},
    {"teams", CONSTRUCT_REGION, "the teams are taken as one team of threads"},
    {"distribute", CONSTRUCT_LOOP | CONSTRUCT_ONCE, "the teams are taken as one team of threads"},
    {"num_teams thread_limit dist_schedule bind", 0, "the teams are taken as one team of threads"},
    {"filter", 0, "the first thread is taken to run it"},
    {"cancel", 0, "nothing is taken to be cancelled"},
    {"scan inclusive exclusive", 0, "the scan is counted as one thread does it; threads need a second pass"},
    {"threadprivate copyin", 0, "all threads are taken to use one copy of its variables"},
};

/* Declarations say nothing of who runs what. `declare variant` swaps one function for another, so it is not here. */
static const char openmp_declarations[] = "simd target reduction mapper";

static void read_word(const char *word, Pragma *pragma) {
    for (size_t k = 0; k < COUNT_OF(openmp_words); k++)
        if (is_among(word, openmp_words[k].words)) {
            pragma->construct |= openmp_words[k].construct;
            pragma->assumed = pragma->assumed ? pragma->assumed : openmp_words[k].assumed;
            return;
        }
    pragma->unknown = pragma->unknown ? pragma->unknown : word;
}

static void read_copies(Arena *arena, const char *list, CopyKind kind, Pragma *pragma) {
    const char *colon = find_outside(list, ":");
    StringList names = split_list(arena, *colon ? colon + 1 : list);
    VEC_EACH (name, names) {
        if (strchr(*name, '['))
            pragma->assumed = "filling and combining the threads' copies of the array is left out";
        else
            VEC_PUSH(arena, pragma->copies, (ThreadCopy){*name, kind});
    }
}

/* `if (simd: c)` is for that part of a combined directive alone. */
static void read_condition(Arena *arena, const char *argument, Pragma *pragma) {
    const char *colon = find_outside(argument, ":?");
    if (*colon != ':')
        pragma->condition = argument;
    else if (text_equal(trimmed(arena, argument, colon), "parallel"))
        pragma->condition = colon + 1;
}

static void read_argument(Arena *arena, const Clause *clause, Pragma *pragma) {
    const char *word = clause->word, *argument = clause->argument;
    if (text_equal(word, "collapse"))
        pragma->collapse = argument;
    else if (text_equal(word, "sizes"))
        pragma->tile_sizes = split_list(arena, argument);
    else if (text_equal(word, "num_threads"))
        pragma->num_threads = trimmed(arena, argument, find_outside(argument, ","));
    else if (text_equal(word, "if"))
        read_condition(arena, argument, pragma);
    else if (text_equal(word, "private"))
        read_copies(arena, argument, COPY_PRIVATE, pragma);
    else if (text_equal(word, "firstprivate"))
        read_copies(arena, argument, COPY_FIRST, pragma);
    else if (is_among(word, "lastprivate copyprivate"))
        read_copies(arena, argument, COPY_LAST, pragma);
    else if (text_equal(word, "reduction"))
        read_copies(arena, argument, COPY_REDUCED, pragma);
    else if (text_equal(word, "linear"))
        pragma->assumed = "its `linear` variables are taken to change only as the body changes them";
    else if (text_equal(word, "default") && text_ends_with(argument, "private"))
        pragma->assumed = "all threads are taken to use one copy of its variables";
}

/* `schedule(runtime)` and `schedule(auto)` are taken as static. */
static void read_sharing(Arena *arena, const ClauseList *clauses, Pragma *pragma) {
    const char *schedule = argument_of(clauses, "schedule");
    pragma->construct |= find(clauses, "nowait") ? CONSTRUCT_NOWAIT : 0;
    if (!schedule)
        return;
    const char *colon = find_outside(schedule, ":?");
    StringList parts = split_list(arena, *colon == ':' ? colon + 1 : schedule);
    pragma->chunk = parts.count > 1 ? parts.items[1] : NULL;
    pragma->construct |= parts.count && text_equal(parts.items[0], "dynamic") ? CONSTRUCT_DYNAMIC : 0;
    pragma->construct |= parts.count && text_equal(parts.items[0], "guided") ? CONSTRUCT_GUIDED : 0;
}

/* A plain atomic load or store needs no lock. */
static unsigned exclusion_of(const ClauseList *clauses, const Clause *name) {
    if (text_equal(name->word, "atomic"))
        return find(clauses, "read") || find(clauses, "write") ? 0 : CONSTRUCT_ATOMIC;
    bool is_ordered = text_equal(name->word, "ordered") && !find(clauses, "depend") && !find(clauses, "simd");
    return is_ordered || text_equal(name->word, "critical") ? CONSTRUCT_LOCKS : 0;
}

/* A `reduction` lets threads keep sums of their own, but only `simd` lets one thread reorder its sum. */
static Pragma read_openmp(Arena *arena, const ClauseList *clauses) {
    Pragma pragma = {.is_openmp = true};
    const Clause *name = clauses->items + 1, *end = clauses->items + clauses->count;
    const Clause *declare = find(clauses, "declare");
    if (declare && declare + 1 < end)
        return (Pragma){.is_openmp = true,
                        .unknown = is_among(declare[1].word, openmp_declarations) ? NULL : declare[1].word};
    if (name == end || is_among(name->word, "requires assume assumes error"))
        return pragma;
    for (const Clause *clause = name; clause < end; clause++) {
        read_word(clause->word, &pragma);
        if (clause->argument)
            read_argument(arena, clause, &pragma);
    }
    if (is_among(name->word, "cancel cancellation") || pragma.construct == CONSTRUCT_MERGES)
        pragma.construct = 0; /* the first two name the construct that they are in */
    pragma.construct |= exclusion_of(clauses, name);
    if (pragma.construct & CONSTRUCT_LOOP)
        read_sharing(arena, clauses, &pragma);
    pragma.spreads = pragma.parallel = pragma.construct & CONSTRUCT_LOOP;
    if (text_equal(name->word, "target"))
        read_device(arena, clauses, name + 1 < end ? name[1].word : "", PRAGMA_RUNS, &pragma);
    pragma.is_offloading = is_among(name->word, "target teams distribute") && !find(clauses, "if");
    pragma.simd = find(clauses, "simd") && !text_equal(name->word, "ordered");
    pragma.reorder = pragma.simd && find(clauses, "reduction");
    return pragma;
}

/* The compilers' own */

/* Pragmas by their first word, or by their first two. They have no effect on the figures, or Clang has applied it, or
 * it is read below. */
static const struct {
    const char *owner, *words;
} known_pragmas[] = {
    {NULL, "once pack message warning region endregion mark comment push_macro pop_macro weak redefine_extname ident "
           "scop endscop unroll nounroll ivdep vector novector loop_count inline noinline forceinline STDC "
           "float_control fenv_access fp_contract ms_struct options align unused intrinsic function deprecated "
           "detect_mismatch hdrstop section code_seg data_seg bss_seg const_seg diag_suppress diag_default "
           "diag_warning nv_diag_suppress nv_diag_default nv_diagnostic MUST_ITERATE UNROLL OPENCL"},
    {"GCC", "diagnostic warning error poison system_header dependency visibility unroll nounroll ivdep novector target "
            "optimize push_options pop_options reset_options"},
    {"clang", "diagnostic system_header loop fp attribute optimize section assume_nonnull deprecated final "
              "restrict_expansion module max_tokens_here max_tokens_total unsafe_buffer_usage"},
};

static bool is_known(const ClauseList *clauses) {
    for (size_t k = 0; k < COUNT_OF(known_pragmas); k++) {
        const char *owner = known_pragmas[k].owner;
        if (owner ? clauses->count > 1 && text_equal(clauses->items[0].word, owner) &&
                        is_among(clauses->items[1].word, known_pragmas[k].words)
                  : is_among(clauses->items[0].word, known_pragmas[k].words))
            return true;
    }
    return false;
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
    if (!clauses.count)
        return (Pragma){0};
    const char *first = clauses.items[0].word;
    if (text_equal(first, "omp"))
        return read_openmp(arena, &clauses);
    if (text_equal(first, "acc"))
        return read_openacc(arena, &clauses);
    if (!is_known(&clauses))
        return (Pragma){.unknown = clauses.items[clauses.count > 1 && is_among(first, "GCC clang")].word};
    if (text_equal(first, "clang"))
        return read_clang(&clauses);
    bool is_fast = strstr(text, "Ofast") || strstr(text, "fast-math") || strstr(text, "associative-math");
    bool is_negated = strstr(text, "no-fast-math") || strstr(text, "no-associative-math");
    return (Pragma){
        .simd = find(&clauses, "ivdep"),
        .reorders_onwards = find(&clauses, "optimize") && is_fast && !is_negated,
        .ends_reordering = is_negated || find(&clauses, "pop_options") || find(&clauses, "reset_options"),
    };
}
