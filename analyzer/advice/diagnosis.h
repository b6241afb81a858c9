/* diagnosis.h: what each rule finds in one trial, before it is decided what is worth saying. */
#pragma once

#include "analyzer/advice/rules.h"
#include "analyzer/advice/trial.h"
#include "models/base/terms.h"

typedef struct {
    Rule rule;
    SourceSpan span;     /* zeroed for the whole nest */
    const char *subject; /* the access or array that it is about, or NULL */
    const char *message; /* NULL if the rule found nothing; without the target's name */
    const char *help;
    Remedy remedy; /* its nest may be NULL though it has a gain */
    NoteList notes;
    size_t level;         /* of memory, if the remedy works by relieving one; else 0 */
    bool changes_results; /* the remedy does, so it is worth considering only for a loop known to matter */
    bool hangs_on_sizes;  /* other sizes could well end it, however large the data, so assumed ones show nothing */
    bool is_minor;        /* true, but with no remedy that is worth a warning by default */
} Diagnosis;

/* An inner loop that jumps through memory, and the interchange or layout that mends it. */
Diagnosis diagnose_stride(const Trial *trial);
/* Set conflicts, and the padding that ends them. */
Diagnosis diagnose_conflict(const Trial *trial);
/* What `tune`'s search finds: reuse that a cache loses, or a ceiling that another order lifts. `cost` is the nest's,
 * with its footprint. Nothing is searched if the remedy `in_hand`, which may be none, leaves nothing to win. */
Diagnosis diagnose_order(const Trial *trial, const Cost *cost, const Remedy *in_hand);
/* What is left to say of a nest that waits on main memory and that no rewrite helps. With less headroom than
 * `near_roof` under that roof, it counts as waiting whatever holds it. */
Diagnosis diagnose_memory_bound(const Trial *trial, const Cost *cost, double near_roof);
/* The trial's loops are neighbours: whether to fuse them all. */
Diagnosis diagnose_fusion(const Trial *trial, LoopReport *const *loops, size_t count);
/* A chain or a divide that holds the nest under its roof. */
Diagnosis diagnose_ceiling(const Trial *trial);
/* A hot loop that the build leaves scalar, where vectors would pay. */
Diagnosis diagnose_vectors(const Trial *trial);
/* The longest of the waits that a team's threads cause each other. */
Diagnosis diagnose_threads(const Trial *trial);
/* Arithmetic in double on data that is all float. */
Diagnosis diagnose_double(const Trial *trial);

/* The trial is one launch. Requests to global memory that touch too many sectors. */
Diagnosis diagnose_uncoalesced(const Trial *trial);
/* Requests to shared memory that take too many turns. */
Diagnosis diagnose_bank_conflict(const Trial *trial);
/* Too few resident warps, where more would help. */
Diagnosis diagnose_occupancy(const Trial *trial);
/* The trial is a whole function: copies that take longer than its kernels. */
Diagnosis diagnose_transfer(const Trial *trial, bool is_program);

/* What holds the nest, with no remedy yet. It has no message if `ceiling` is NULL. */
Diagnosis diagnosis_of_ceiling(const Trial *trial, const Ceiling *ceiling);

/* A note on the struct whose padding is a good part of what main memory moves, if there is one. */
NoteList diagnosis_padding_notes(const Trial *trial);

/* "3.2x as fast" */
const char *diagnosis_gain(Arena *arena, double gain);
/* `action`, then the remedy's steps if it has any, and its gain. */
const char *diagnosis_help(const Trial *trial, const char *action, const Remedy *remedy);
SourceSpan diagnosis_span(const Node *node);
/* Whether a variable that is no reduction goes from one iteration to the next, as in a filter's delay line. `omp simd`
 * would promise that there is none. */
bool diagnosis_hands_values_on(const Trial *trial, const Node *loop);

/* The words of the language that the trial's function is in. */
static inline const LanguageTerms *diagnosis_terms(const Trial *trial) {
    return language_terms(trial->function->language);
}
