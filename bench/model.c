/* Times the model alone (binding, counts, footprints, and reuse at every level), and measures its memory.
 *
 *     build/bench/model [--target=NAME] [--only=PREFIX] [FILE...] [-- COMPILER FLAGS]
 *
 * With no files it takes examples/. Each function whose name starts with PREFIX is measured at its own sizes, then with
 * every large size at 1000 and at 1,000,000. Times are the least CPU time of a few runs. Memory is the pages that a
 * fresh process touches in one. */
#include "analyzer/frontend/frontend.h"
#include "analyzer/report/table.h"
#include "hwdb/hwdb.h"
#include "models/analysis.h"
#include "models/base/quantity.h"
#include "models/cost/caches.h"
#include "models/cost/driver/cost.h"

#include <glob.h>
#include <malloc.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* A size below LEAST_LARGE_SIZE is taken for a tile, a radius or the like, and is left alone. */
enum { RUNS = 3, LEAST_LARGE_SIZE = 100, SCALES = 3 };
static const int64_t scales[SCALES] = {0, 1000, 1000000};

typedef struct {
    double seconds, bytes;
    bool omitted; /* the sizes are past the model's limits, so it did less than the whole job */
} Usage;

typedef struct {
    const char *name;
    Usage usage[SCALES];
} Row;

typedef VEC(Row) Rows;

static double cpu_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static double touched_bytes(void) {
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return (double)usage.ru_minflt * (double)sysconf(_SC_PAGESIZE);
}

static void run_model(const Nest *nest, const Bindings *bindings, const MeasureRequest *request, Usage *usage) {
    mallopt(M_TRIM_THRESHOLD, 1 << 30); /* so that no page is counted twice */
    *usage = (Usage){.seconds = INFINITY};
    for (int run = 0; run < RUNS; run++) {
        Arena arena = {0};
        double bytes = touched_bytes(), start = cpu_seconds();
        const Measure *measure = measure_nest(&arena, nest, bindings, request);
        usage->seconds = fmin(usage->seconds, cpu_seconds() - start);
        usage->bytes = fmax(usage->bytes, touched_bytes() - bytes);
        VEC_EACH (note, measure->notes)
            usage->omitted |= note->note.kind == NOTE_OMITTED;
        arena_release(&arena);
    }
}

static Usage usage_in_child(const Nest *nest, const Bindings *bindings, const MeasureRequest *request) {
    Usage usage = {NAN, NAN, true};
    Usage *shared = mmap(NULL, sizeof usage, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED)
        return usage;
    pid_t child = fork();
    if (child == 0) {
        run_model(nest, bindings, request, shared);
        _exit(0);
    }
    int status;
    if (child > 0 && waitpid(child, &status, 0) == child && status == 0)
        usage = *shared;
    munmap(shared, sizeof usage);
    return usage;
}

static Row measure_function(Arena *arena, const SourceFunction *function, const Target *target) {
    const Nest *nest = function->nest;
    AnalysisOptions options = {.settings = function->settings};
    Machine machine = cost_machine(arena, nest, target, &options);
    CachePlan plan = caches_plan(arena, &machine, 1, false);
    MeasureRequest request = {.reuse = {.caches = plan.models.items, .cache_count = plan.models.count},
                              .footprint_line_bytes = caches_footprint_line_bytes(target)};
    Bindings own = analysis_bindings(arena, nest, target, &options);
    Row row = {.name = nest->name};
    for (int scale = 0; scale < SCALES; scale++) {
        Bindings bindings = own;
        for (size_t k = 0; scales[scale] && k < nest->sizes.count; k++)
            if (nest->sizes.items[k].kind != SIZE_ROW_PITCH && own.sizes[k].value >= LEAST_LARGE_SIZE)
                bindings = bindings_with(arena, nest, &bindings, k, scales[scale]);
        row.usage[scale] = usage_in_child(nest, &bindings, &request);
    }
    return row;
}

static int by_value(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void write_spread(Text *out, const char *what, double *values, size_t count) {
    qsort(values, count, sizeof *values, by_value);
    if (count)
        text_printf(out, "%s: median %.2f, most %.2f\n", what, values[count / 2], values[count - 1]);
}

static void write_rows(Text *out, const Rows *rows) {
    static const char *const headings[] = {"function", "own sizes", "memory", "1e3", "memory", "1e6", "memory"};
    Table table = {.arena = out->arena, .terminal = &(Terminal){0}};
    for (size_t k = 0; k < COUNT_OF(headings); k++)
        table_column(&table, headings[k], k ? ALIGN_RIGHT : ALIGN_LEFT);
    VEC(double) milliseconds = {0}, time_ratios = {0}, memory_ratios = {0};
    VEC_EACH (row, *rows) {
        table_cell(&table, INK_PLAIN, "%s", row->name);
        for (const Usage *usage = row->usage; usage < row->usage + SCALES; usage++) {
            table_cell(&table, INK_PLAIN, "%s%s", quantity_seconds(usage->seconds).text, usage->omitted ? "*" : "");
            table_cell(&table, INK_PLAIN, "%s", quantity_bytes(usage->bytes).text);
        }
        VEC_PUSH(out->arena, milliseconds, 1e3 * row->usage[0].seconds);
        if (row->usage[2].omitted)
            continue;
        VEC_PUSH(out->arena, time_ratios, row->usage[2].seconds / row->usage[1].seconds);
        VEC_PUSH(out->arena, memory_ratios, row->usage[2].bytes / row->usage[1].bytes);
    }
    table_write(out, &table);
    text_printf(out, "\n* something was left out, as when an address passes 2^61; not in the ratios\n");
    write_spread(out, "ms at its own sizes", milliseconds.items, milliseconds.count);
    write_spread(out, "time at 1e6 over time at 1e3", time_ratios.items, time_ratios.count);
    write_spread(out, "memory at 1e6 over memory at 1e3", memory_ratios.items, memory_ratios.count);
}

static bool measure_files(Text *out, const StringList *files, StringList flags, const char *target_name,
                          const char *prefix) {
    Arena *arena = out->arena;
    Error err = {0};
    const Target *target = hwdb_load(arena, target_name, &err);
    Rows rows = {0};
    for (size_t k = 0; k < files->count && !error_is_set(&err); k++) {
        FrontendRequest request = {.flags = flags};
        VEC_PUSH(arena, request.files, (InputFile){.path = files->items[k]});
        const Frontend *frontend = frontend_load(arena, &request);
        if (frontend->errors.count)
            err = frontend->errors.items[0].error;
        VEC_EACH (function, frontend->functions) {
            if (!text_starts_with(function->nest->name, prefix))
                continue;
            Row row = measure_function(arena, function, target);
            VEC_PUSH(arena, rows, row);
        }
    }
    if (error_is_set(&err))
        fprintf(stderr, "%s:%d: %s\n", err.file, err.line, err.message);
    else
        write_rows(out, &rows);
    return !error_is_set(&err);
}

int main(int argc, char **argv) {
    Arena arena = {0};
    StringList files = {0}, flags = {0}, *list = &files;
    const char *target = "epyc-7763", *prefix = "";
    for (int at = 1; at < argc; at++) {
        if (list == &files && text_equal(argv[at], "--"))
            list = &flags;
        else if (list == &files && text_starts_with(argv[at], "--target="))
            target = strchr(argv[at], '=') + 1;
        else if (list == &files && text_starts_with(argv[at], "--only="))
            prefix = strchr(argv[at], '=') + 1;
        else
            VEC_PUSH(&arena, *list, argv[at]);
    }
    glob_t examples = {0};
    if (!files.count && glob(RAFTER_EXAMPLES "/*.{c,cpp}", GLOB_BRACE, NULL, &examples) == 0)
        files = (StringList){.items = (const char **)examples.gl_pathv, .count = examples.gl_pathc};
    Text out = {.arena = &arena};
    bool ok = measure_files(&out, &files, flags, target, prefix);
    fputs(text_string(&out), stdout);
    globfree(&examples);
    arena_release(&arena);
    return !ok;
}
