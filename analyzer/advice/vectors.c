/* The rule not-vectorized: a loop that the build leaves scalar, though nothing in its meaning stands in the way. */
#include "analyzer/advice/diagnosis.h"
#include "models/base/text.h"

#include <math.h>

static const struct {
    const char *reason, *action;
} refusals[REFUSAL_COUNT] = {
    [REFUSAL_UNSTATED] = {"the compiler gives no reason", "ask for it with `#pragma omp simd` and -fopenmp-simd"},
    [REFUSAL_LEVEL] = {"its flags turn the vectoriser off", "build with -O3"},
    [REFUSAL_CHEAP_ONLY] = {"at -O2, GCC takes only loops that need no remainder and no check for overlap",
                            "build with -O3, or add -fvect-cost-model=dynamic"},
    [REFUSAL_BOUND] = {"a store might change its bound, so the compiler cannot count its iterations",
                       "copy the bound and the pointers into local variables before the loop"},
    [REFUSAL_POINTER] = {"a store of a byte might change the pointer that it goes through",
                         "copy the pointer into a local variable before the loop"},
    [REFUSAL_ALIASING] = {"the compiler cannot rule out that its arrays overlap",
                          "declare the pointers `restrict`, and copy those in structures into local variables"},
    [REFUSAL_DEPENDENCE] = {"the compiler cannot rule out that an iteration needs an earlier one's result",
                            "say that it does not, with `#pragma omp simd` and -fopenmp-simd"},
    [REFUSAL_REDUCTION] = {"the compiler may not reorder its floating-point operations",
                           "allow it, with `#pragma omp simd reduction(...)` or -ffast-math"},
    [REFUSAL_CALL] = {"it calls a function that the compiler cannot do on vectors",
                      "make the function's body visible to the compiler, as `static inline`"},
    [REFUSAL_WRAPPING] = {"the compiler cannot tell how its addresses advance, as with an index that may wrap around",
                          "index with a signed type or `size_t`"},
    [REFUSAL_CONTROL] =
        {"the compiler cannot turn its branches into choices",
         "compute both sides and always store, or add -fno-trapping-math and build for a processor with masks"},
    [REFUSAL_ACCESS] = {"the compiler has no vector instructions for the way that it accesses memory",
                        "make the inner loop go through neighbouring elements"},
    [REFUSAL_COST] = {"the compiler judges that it would not pay",
                      "ask for it with `#pragma omp simd` and -fopenmp-simd"},
};

/* Where Fortran's remedy is another. */
static const char *const fortran_actions[REFUSAL_COUNT] = {
    [REFUSAL_UNSTATED] = "ask for it with `!$omp simd` and -fopenmp-simd",
    [REFUSAL_ALIASING] = "pass the arrays to a procedure whose dummy arguments are neither `pointer` nor `target`",
    [REFUSAL_DEPENDENCE] = "say that it does not, with `!$omp simd` and -fopenmp-simd",
    [REFUSAL_REDUCTION] = "allow it, with `!$omp simd reduction(...)` or -ffast-math",
    [REFUSAL_CALL] = "put the procedure in the same file, where the compiler can inline it",
    [REFUSAL_WRAPPING] = "declare the arrays `contiguous`, or give them explicit shapes",
    [REFUSAL_COST] = "ask for it with `!$omp simd` and -fopenmp-simd",
};

/* The flags under which a compiler does the library's functions that a loop calls with instructions; or NULL. */
static const char *flags_for_calls(const BuiltLoop *built) {
    const char *flags = NULL;
    VEC_EACH (call, built->calls)
        if (text_starts_with(*call, "fmin") || text_starts_with(*call, "fmax"))
            flags = "-fno-math-errno -ffinite-math-only -fno-signed-zeros";
        else if (text_starts_with(*call, "sqrt"))
            flags = flags ? flags : "-fno-math-errno";
        else
            return NULL;
    return flags;
}

/* The build as it would be if it vectorised `loop` as a good compiler does. With `is_certain` it is known to do so. */
static const Build *relenting(const Trial *trial, const Node *loop, bool is_certain) {
    const Build *build = trial->options.build;
    const BuiltLoop *built = build_loop(build, loop);
    Build *changed = arena_copy(trial->arena, build, sizeof *build);
    changed->refusal = REFUSAL_UNSTATED;
    changed->fuses = built ? built->fuses : build->fuses;
    changed->loops = (__typeof__(changed->loops)){0};
    VEC_EACH (other, build->loops)
        if (other != built)
            VEC_PUSH(trial->arena, changed->loops, *other);
    if (built && is_certain)
        VEC_PUSH(trial->arena, changed->loops,
                 (BuiltLoop){built->loc, .reorder = built->reorder, .vector_bits = build->vector_bits,
                             .fuses = built->fuses});
    return changed;
}

/* What in a loop's source bears on a compiler's reasons. */
typedef struct {
    bool branches, jumps, scatters, calls, rounds, may_alias;
    bool reloads; /* it stores bytes through a pointer that lies in a structure */
} LoopTraits;

static LoopTraits traits_of(const Trial *trial, const Scope *loop) {
    LoopTraits traits = {0};
    SITES_EACH (site, trial->outline, loop) {
        traits.branches |= site->runs < site->scope->iterations || site_is_class(site, OP_COMPARE);
        traits.calls |= site_is_class(site, OP_SPECIAL);
        traits.rounds |= site_is_class(site, OP_CONVERT);
        if (!site_is_access(site))
            continue;
        const Access *access = &site->node->access;
        traits.scatters |= access->write && site->gathers;
        traits.jumps |= site->gathers || !(fabs(site->stride_bytes[site->scope->depth]) <= (double)access->bytes);
        traits.reloads |= access->write && access->bytes == 1 && access->array->kind == ARRAY_INDIRECT &&
                          (!access->text || text_starts_with(access->text, access->array->name));
        traits.may_alias |= !access->array->is_restrict;
    }
    return traits;
}

/* A reason that the source does not bear out was given for some other version of the loop. */
static VectorRefusal borne_out(VectorRefusal refusal, LoopTraits traits, const BuiltLoop *built) {
    bool is_false = (refusal == REFUSAL_CONTROL && !traits.branches) || (refusal == REFUSAL_ACCESS && !traits.jumps) ||
                    (refusal == REFUSAL_ALIASING && !traits.may_alias) ||
                    (refusal == REFUSAL_CALL && !traits.calls && !traits.rounds && !(built && built->calls.count));
    if (traits.reloads && !traits.jumps && (is_false || refusal == REFUSAL_UNSTATED || refusal == REFUSAL_WRAPPING))
        return REFUSAL_POINTER;
    return is_false ? REFUSAL_UNSTATED : refusal == REFUSAL_WRAPPING && traits.jumps ? REFUSAL_ACCESS : refusal;
}

static const char *action_for(Language language, VectorRefusal refusal, LoopTraits traits) {
    if (refusal == REFUSAL_CALL && traits.calls)
        return "let it use the library's vector versions, with -ffast-math (Clang also needs -fveclib=libmvec)";
    if (refusal == REFUSAL_CALL && traits.rounds)
        return "build with -fno-trapping-math, for a processor that rounds vectors (-march=native)";
    return language == LANGUAGE_FORTRAN && fortran_actions[refusal] ? fortran_actions[refusal]
                                                                    : refusals[refusal].action;
}

/* The gain counts only if the loop then runs on vectors: its own dependences may still forbid that. */
static Remedy vectorised(const Trial *trial, const Scope *loop, bool is_certain) {
    Trial changed = *trial;
    changed.options.build = relenting(trial, loop->node, is_certain);
    Remedy remedy = trial_changed(&changed, trial->nest);
    changed.base = remedy.report;
    return remedy.report && trial_cost(&changed, loop)->expected.vector_bits > 0 ? (Remedy){.gain = remedy.gain}
                                                                                 : (Remedy){0};
}

static Diagnosis diagnose_loop(const Trial *trial, const Scope *scope) {
    const Node *loop = scope->node;
    const Build *build = trial->options.build;
    const BuiltLoop *built = build_loop(build, loop);
    LoopTraits traits = traits_of(trial, scope);
    VectorRefusal refusal = borne_out(built ? built->refusal : build->refusal, traits, built);
    bool goes_by_flags = (build->unread || loop->loop.origin == LOOP_LIBRARY) && refusal != REFUSAL_UNSTATED;
    bool is_partial = built && built->node_count != build_node_count(loop); /* it is only around the trial's loops */
    if (is_partial || traits.scatters || scope->carries == CARRIES_SEQUENCE ||
        (built ? built->vector_bits > 0 || built->is_accepted : !goes_by_flags))
        return (Diagnosis){0};
    const char *flags = built ? flags_for_calls(built) : NULL;
    /* Their remedy is `omp simd`, which must not be put on a loop that carries something. */
    if (!flags && (refusal == REFUSAL_DEPENDENCE || refusal == REFUSAL_UNSTATED || refusal == REFUSAL_COST) &&
        (diagnosis_hands_values_on(trial, loop) || (scope->children.count && scope->carries != CARRIES_NOTHING)))
        return (Diagnosis){0};
    Remedy remedy = vectorised(trial, scope, flags);
    const char *reason = flags ? refusals[REFUSAL_CALL].reason : refusals[refusal].reason;
    const char *action = flags ? arena_printf(trial->arena, "build with %s%s", build->refusal ? "-O3 " : "", flags)
                               : action_for(trial->function->language, refusal, traits);
    return (Diagnosis){
        .rule = RULE_NOT_VECTORIZED,
        .span = diagnosis_span(loop),
        .message = arena_printf(trial->arena, "%s does not vectorise this loop: %s", build->text, reason),
        .help = diagnosis_help(trial, action, &remedy),
        .remedy = remedy,
        .is_minor = remedy.gain < worthwhile_gain,
    };
}

Diagnosis diagnose_vectors(const Trial *trial) {
    Diagnosis best = {0};
    if (!trial->options.build || trial->options.build->is_unoptimised)
        return best;
    ScopeList hot = trial_hot_loops(trial);
    VEC_EACH (loop, hot) {
        Diagnosis found = diagnose_loop(trial, *loop);
        if (found.remedy.gain > fmax(best.remedy.gain, slight_gain))
            best = found;
    }
    return best;
}
