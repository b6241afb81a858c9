/* Holds the ranking of tilings against the clock, on the machine that it runs on.
 *
 *     build/bench/ranking [--target FILE.yaml] [--compiler CC] [--rounds N] [--size N]... [--verbose] [KERNEL...]
 *
 * Each variant is made by Rafter's own patch, compiled with -O3 -march=native, and timed in turn with the others; the
 * least of its times counts. Run `rafter targets probe` first. Exits with 1 unless the median rank correlation is at
 * least 0.7, and the first choice is within 15% of the fastest in all sweeps but one. */
#include "analyzer/frontend/frontend.h"
#include "analyzer/patch/patch.h"
#include "analyzer/system/process.h"
#include "hwdb/hwdb.h"
#include "models/analysis.h"
#include "models/base/text.h"

#include <dlfcn.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

typedef struct {
    const char *function, *file;
    int dimensions; /* of each array */
    int sizes[2];
    const char *steps[32];
} Subject;

static const Subject subjects[] = {
    {"matmul_ikj",
     "dense.c",
     2,
     {512, 600},
     {"",
      "order j,k",
      "order k,i",
      "order j,k,i",
      "tile i=4,k=4,j=4",
      "tile i=8,k=8,j=8",
      "tile i=16,k=16,j=16",
      "tile i=24,k=24,j=24",
      "tile i=32,k=32,j=32",
      "tile i=48,k=48,j=48",
      "tile i=64,k=64,j=64",
      "tile i=96,k=96,j=96",
      "tile i=128,k=128,j=128",
      "tile i=256,k=256,j=256",
      "tile i=8,k=16,j=128",
      "tile i=128,k=16,j=8",
      "tile i=64,k=8,j=256",
      "tile i=16,k=128,j=16",
      "tile i=32,k=4,j=64",
      "tile i,k=4",
      "tile i,k=32",
      "tile i,j=32",
      "order j,k; tile i=32,j=32,k=32",
      "tile i=128/16,k=128/16,j=128/64"}},
    {"transpose",
     "dense.c",
     2,
     {2048, 3000},
     {"",
      "order j,i",
      "tile i=2,j=2",
      "tile i=4,j=4",
      "tile i=8,j=8",
      "tile i=12,j=12",
      "tile i=16,j=16",
      "tile i=32,j=32",
      "tile i=64,j=64",
      "tile i=128,j=128",
      "tile i=256,j=256",
      "tile i=512,j=512",
      "tile i=8,j=64",
      "tile i=64,j=8",
      "tile i=256,j=4",
      "tile i=4,j=256",
      "tile i=128,j=16",
      "tile i,j=8",
      "tile i,j=32",
      "order j,i; tile j=8,i=8",
      "order j,i; tile j=32,i=32",
      "order j,i; tile j=128,i=128",
      "order j,i; tile j=64,i=8",
      "tile i=64/8,j=64/8"}},
    {"seven_point",
     "stencil.c",
     3,
     {256, 300},
     {"",
      "order y,z",
      "order x,y",
      "tile z,y=2",
      "tile z,y=4",
      "tile z,y=8",
      "tile z,y=16",
      "tile z,y=32",
      "tile z,y=64",
      "tile z,y=128",
      "tile z,x=8",
      "tile z,x=32",
      "tile z,x=128",
      "tile z,y=16,x=16",
      "tile z,y=32,x=64",
      "tile z,y=8,x=128",
      "tile z=4,y=4,x=4",
      "tile z=8,y=8,x=8",
      "tile z=16,y=16,x=16",
      "tile z=32,y=32,x=32",
      "tile z=64,y=64,x=64",
      "tile z=4,y=4",
      "tile z=16,y=16",
      "tile z=2,y=32,x=128"}},
};

typedef struct {
    Arena *arena;
    const Target *target;
    const char *compiler, *folder;
    int rounds;
    VEC(int) sizes; /* in place of each kernel's own */
    bool verbose;
    Error err;
} Bench;

typedef struct {
    const char *text;
    StepList steps;
    void *code;
    double expected, measured;
    const char *held_by;
} Entry;
typedef VEC(Entry) EntryList;

static void *compile(Bench *bench, const Frontend *frontend, const Subject *subject, const Entry *entry, size_t index) {
    Arena *arena = bench->arena;
    const SourceFunction *function = frontend->functions.items;
    AnalysisOptions options = {.settings = function->settings};
    Bindings bindings = analysis_bindings(arena, function->nest, bench->target, &options);
    const Rewrite *rewrite =
        rewrite_nest(arena, function->nest, entry->steps, &(RewriteOptions){.bindings = &bindings}, &bench->err);
    PatchEditList edits = {0};
    if (!rewrite || !patch_edits(arena, &frontend->sources, function->nest, rewrite, &edits, &bench->err))
        return NULL;
    const char *text = patch_apply(arena, sources_find(&frontend->sources, function->nest->loc.file), &edits);
    const char *library = arena_printf(arena, "%s/%s%zu.so", bench->folder, subject->function, index);
    /* The file's other functions are not needed, and are dropped unseen if they are static. */
    const char *source = arena_printf(
        arena, "#include <math.h>\n#define void static inline void\n%s\n#undef void\n__typeof__(%s) *kernel = %s;\n",
        text, subject->function, subject->function);
    const char *words[] = {bench->compiler, "-O3", "-march=native", "-shared", "-fPIC", "-xc", "-", "-o", library};
    ProcessRequest request = {.words = {words, COUNT_OF(words), COUNT_OF(words)}, .input = {source, strlen(source)}};
    ProcessResult result;
    if (!process_run(arena, &request, &result, &bench->err))
        return NULL;
    void *handle = result.status == 0 ? dlopen(library, RTLD_NOW) : NULL;
    if (handle)
        return *(void **)dlsym(handle, "kernel");
    error_set(&bench->err, NO_LOC, "`%s` did not compile: %s", entry->text, result.err.bytes);
    return NULL;
}

static double thread_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* The kernels take a size and two or three arrays; the calling conventions ignore a spare argument. */
static void measure(const Bench *bench, const Subject *subject, int size, EntryList *entries) {
    size_t count = (size_t)pow(size, subject->dimensions);
    double *arrays[3];
    for (size_t k = 0; k < COUNT_OF(arrays); k++) {
        arrays[k] = aligned_alloc(4096, (count * sizeof(double) / 4096 + 1) * 4096);
        if (!arrays[k])
            abort();
        for (size_t at = 0; at < count; at++)
            arrays[k][at] = 1;
    }
    for (int round = 0; round < bench->rounds; round++)
        VEC_EACH (entry, *entries) {
            void (*kernel)(int, double *, double *, double *);
            memcpy(&kernel, &entry->code, sizeof kernel);
            double start = thread_seconds();
            kernel(size, arrays[0], arrays[1], arrays[2]);
            double seconds = thread_seconds() - start;
            entry->measured = round ? fmin(entry->measured, seconds) : seconds;
        }
    for (size_t k = 0; k < COUNT_OF(arrays); k++)
        free(arrays[k]);
}

/* Ties share their mean rank. */
static double rank_of(const EntryList *entries, const Entry *entry, bool measured) {
    double rank = 0, own = measured ? entry->measured : entry->expected;
    VEC_EACH (other, *entries) {
        double theirs = measured ? other->measured : other->expected;
        rank += theirs < own ? 1 : theirs == own ? 0.5 : 0;
    }
    return rank - (double)entries->count / 2;
}

static double spearman(const EntryList *entries) {
    double both = 0, expected = 0, measured = 0;
    VEC_EACH (entry, *entries) {
        double x = rank_of(entries, entry, false), y = rank_of(entries, entry, true);
        both += x * y;
        expected += x * x;
        measured += y * y;
    }
    return both / sqrt(expected * measured);
}

typedef struct {
    double correlation, loss; /* loss: the first choice's time over the fastest's */
} Score;
typedef VEC(Score) ScoreList;

static Score report(const Bench *bench, const Subject *subject, int size, const EntryList *entries) {
    const Entry *choice = entries->items, *fastest = entries->items;
    VEC_EACH (entry, *entries) {
        choice = entry->expected < choice->expected ? entry : choice;
        fastest = entry->measured < fastest->measured ? entry : fastest;
        if (bench->verbose)
            printf("    %-36s expected %7.1f ms, measured %7.1f ms  %s\n", entry->text, 1e3 * entry->expected,
                   1e3 * entry->measured, entry->held_by);
    }
    Score score = {spearman(entries), choice->measured / fastest->measured};
    printf("%-12s n=%-5d %zu variants  correlation %5.2f  first choice %+4.0f%%  (`%s`; fastest `%s`)\n",
           subject->function, size, entries->count, score.correlation, 100 * (score.loss - 1), choice->text,
           fastest->text);
    fflush(stdout);
    return score;
}

static bool run_subject(Bench *bench, const Subject *subject, ScoreList *scores) {
    Arena *arena = bench->arena;
    FrontendRequest request = {0};
    VEC_PUSH(arena, request.files, (InputFile){.path = path_join(arena, RAFTER_EXAMPLES, subject->file)});
    VEC_PUSH(arena, request.functions, subject->function);
    const Frontend *frontend = frontend_load(arena, &request);
    if (frontend->errors.count) {
        bench->err = frontend->errors.items[0].error;
        return false;
    }
    EntryList entries = {0};
    for (size_t k = 0; subject->steps[k]; k++) {
        Entry entry = {.text = subject->steps[k]};
        if (!steps_parse(arena, entry.text, &entry.steps, &bench->err))
            return false;
        entry.code = compile(bench, frontend, subject, &entry, k);
        if (!entry.code)
            return false;
        VEC_PUSH(arena, entries, entry);
    }
    for (size_t k = 0; k < (bench->sizes.count ? bench->sizes.count : COUNT_OF(subject->sizes)) && entries.count; k++) {
        int size = bench->sizes.count ? bench->sizes.items[k] : subject->sizes[k];
        AnalysisOptions options = {0};
        VEC_PUSH(arena, options.settings, (Setting){.name = "n", .size = size});
        VEC_EACH (entry, entries) {
            const FunctionReport *predicted = analyze_with(arena, frontend->functions.items[0].nest, entry->steps,
                                                           bench->target, &options, &bench->err);
            entry->expected = predicted->cost.expected.seconds;
            entry->held_by = cost_held_by_name(&predicted->cost);
        }
        measure(bench, subject, size, &entries);
        VEC_PUSH(arena, *scores, report(bench, subject, size, &entries));
    }
    return true;
}

static int lower_correlation_first(const void *a, const void *b) {
    const Score *left = a, *right = b;
    return (left->correlation > right->correlation) - (left->correlation < right->correlation);
}

static bool summarize(ScoreList *scores) {
    qsort(scores->items, scores->count, sizeof(Score), lower_correlation_first);
    double median =
        (scores->items[scores->count / 2].correlation + scores->items[(scores->count - 1) / 2].correlation) / 2;
    size_t close = 0;
    VEC_EACH (score, *scores)
        close += score->loss <= 1.15;
    printf("median correlation %.2f; first choice within 15%% in %zu of %zu sweeps\n", median, close, scores->count);
    return median >= 0.7 && close + 1 >= scores->count;
}

int main(int argc, char **argv) {
    Arena arena = {0};
    Bench bench = {.arena = &arena, .compiler = "cc", .rounds = 7};
    const char *target = "host";
    StringList wanted = {0};
    for (int at = 1; at < argc; at++) {
        if (text_equal(argv[at], "--target") && at + 1 < argc)
            target = argv[++at];
        else if (text_equal(argv[at], "--compiler") && at + 1 < argc)
            bench.compiler = argv[++at];
        else if (text_equal(argv[at], "--rounds") && at + 1 < argc)
            bench.rounds = (int)strtol(argv[++at], NULL, 10);
        else if (text_equal(argv[at], "--size") && at + 1 < argc)
            VEC_PUSH(&arena, bench.sizes, (int)strtol(argv[++at], NULL, 10));
        else if (text_equal(argv[at], "--verbose"))
            bench.verbose = true;
        else
            VEC_PUSH(&arena, wanted, argv[at]);
    }
    bench.target = hwdb_load(&arena, target, &bench.err);
    bench.folder = bench.target ? folder_make_scratch(&arena, &bench.err) : NULL;
    ScoreList scores = {0};
    bool ran = bench.folder;
    for (size_t k = 0; k < COUNT_OF(subjects) && ran; k++)
        if (!wanted.count || strings_contain(&wanted, subjects[k].function))
            ran = run_subject(&bench, &subjects[k], &scores);
    if (bench.folder)
        folder_remove_scratch(bench.folder);
    if (!ran || !scores.count)
        fprintf(stderr, "ranking: %s\n",
                ran ? "the kernels are matmul_ikj, transpose and seven_point" : bench.err.message);
    int status = !ran || !scores.count ? 2 : !summarize(&scores);
    arena_release(&arena);
    return status;
}
