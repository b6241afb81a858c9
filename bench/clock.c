/* Holds `seconds` and `expected_seconds` against the clock, on the sample kernels.
 *
 *     build/bench/clock [TARGET [COMPILER [FUNCTION]]]
 *
 * TARGET (host by default) should be a probe of this machine. Each kernel is compiled with -O3 -march=native and called
 * again and again on one core; its fastest call is set against the analysis with --warm. The kernels take turns, in
 * several rounds, so that a noisy spell does not fall on one of them. Exits with 1 if a kernel beats its bound by more
 * than 10%, or fewer than 80% are within a factor of 1.5 of their expected time. */
#include "analyzer/system/process.h"
#include "models/base/quantity.h"
#include "models/base/text.h"

#include <jansson.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ROUNDS = 3 };

/* In `arguments`, D(count) and F(count) make an array of doubles or floats, and the sizes go by their names. */
typedef struct {
    const char *file, *function, *sizes, *arguments;
} Kernel;

static const Kernel kernels[] = {
    {"stream.c", "triad", "n=12000000", "n, one, D(n), D(n), D(n)"},
    {"stream.c", "dot", "n=20000000", "n, F(n), F(n)"},
    {"stream.c", "scale_strided", "n=3000000,stride=8", "n, stride, one, D(n * stride)"},
    {"stream.c", "repeat_axpy", "n=1000,repeats=5000", "n, repeats, one, D(n), D(n)"},
    {"stream.c", "repeat_axpy", "n=12000,repeats=500", "n, repeats, one, D(n), D(n)"},
    {"stream.c", "forward_then_back", "n=8000000", "n, D(n)"},
    {"stream.c", "drift", "n=1500000", "n, one, D(n * 24)"},
    {"dense.c", "matvec", "n=5000", "n, F(n * n), F(n), F(n)"},
    {"dense.c", "matvec_by_columns", "n=3000", "n, D(n * n), D(n), D(n)"},
    {"dense.c", "matmul_ijk", "n=400", "n, D(n * n), D(n * n), D(n * n)"},
    {"dense.c", "matmul_ijk", "n=256", "n, D(n * n), D(n * n), D(n * n)"},
    {"dense.c", "matmul_ikj", "n=600", "n, D(n * n), D(n * n), D(n * n)"},
    {"dense.c", "matmul_tiled", "n=600,ti=40,tk=40,tj=120", "n, ti, tk, tj, D(n * n), D(n * n), D(n * n)"},
    {"dense.c", "matmul_two_levels", "n=576,outer=192,inner=48", "n, outer, inner, F(n * n), F(n * n), F(n * n)"},
    {"dense.c", "transpose", "n=3000", "n, D(n * n), D(n * n)"},
    {"dense.c", "transpose_tiled", "n=3000,tile=32", "n, tile, D(n * n), D(n * n)"},
    {"dense.c", "factor_in_place", "n=600", "n, D(n * n)"},
    {"stencil.c", "five_point", "rows=4000,cols=4000", "rows, cols, D(rows * cols), D(rows * cols)"},
    {"stencil.c", "seven_point", "n=250", "n, D(n * n * n), D(n * n * n)"},
    {"stencil.c", "seven_point_blocked", "n=250,block=16", "n, block, D(n * n * n), D(n * n * n)"},
    {"stencil.c", "diffuse_swapping", "n=700,steps=40", "n, steps, F(n * n), F(n * n)"},
    {"stencil.c", "red_black", "n=3500", "n, D(n * n), D(n * n)"},
    {"stencil.c", "periodic", "n=3000", "n, D(n * n), D(n * n)"},
    {"stencil.c", "refine", "n=1800", "n, D(n * n), D(4 * n * n)"},
    {"stencil.c", "star", "n=150,radius=2", "n, radius, one, D(n * n * n), D(n * n * n)"},
    {"stencil.c", "box", "n=100,radius=1", "n, radius, one, D(n * n * n), D(n * n * n)"},
    {"ml.c", "gelu", "n=2000000", "n, F(n), F(n)"},
    {"ml.c", "linear", "batch=16,inputs=1000,outputs=1000",
     "batch, inputs, outputs, F(inputs * outputs), F(batch * inputs), F(batch * outputs)"},
    {"ml.c", "linear_int8", "inputs=4000,outputs=4000",
     "inputs, outputs, one, F(inputs * outputs / 4), F(inputs), F(outputs)"},
    {"ml.c", "scale_shift_relu", "n=16000000", "n, one, one, F(n), F(n), F(n), F(n)"},
    {"ml.c", "scale_shift_relu_fused", "n=20000000", "n, one, one, F(n), F(n)"},
    {"ml.c", "convolve", "channels=32,filters=32,size=56",
     "channels, filters, size, F(channels * size * size), F(filters * channels * 9), F(filters * size * size)"},
    {"ml.c", "attention", "n=700,d=64", "n, d, F(n * d), F(n * d), F(n * d), F(n * n), F(n * d)"},
    {"ml.c", "attention_blocked", "n=768,d=64,block=64",
     "n, d, block, F(n * d), F(n * d), F(n * d), F(block), F(n), F(n), F(n * d)"},
    {"signal.c", "fir", "n=400000,taps=64", "n, taps, F(taps), F(n), F(n)"},
    {"signal.c", "mix", "n=8000000", "n, F(2 * n), F(2 * n), F(2 * n)"},
    {"signal.c", "butterflies", "n=1048576", "n, F(n)"},
    {"signal.c", "gravity", "n=2000", "n, D(n), D(n), D(n), D(n), D(n)"},
    {"habits.c", "axpy_bumping", "n=30000000", "n, one, F(n), F(n)"},
    {"habits.c", "column_sums", "rows=5000,cols=5000", "rows, cols, D(rows * cols), D(cols)"},
    {"habits.c", "packed_triangle", "n=5000", "n, D(n * (n + 1) / 2), D(n), D(n)"},
};

/* The kernel is called through a volatile pointer, so that it is compiled as it stands, for any sizes. */
static const char driver[] = "#include \"%s/%s\"\n"
                             "#include <stdio.h>\n#include <stdlib.h>\n#include <time.h>\n"
                             "static void *arrays[16];\n"
                             "static int used;\n"
                             "#define FILLED(T, name) static void *name(long count) { \\\n"
                             "    T **array = (T **)&arrays[used++]; \\\n"
                             "    if (*array) return *array; \\\n"
                             "    *array = aligned_alloc(64, (count * sizeof(T) + 63) / 64 * 64); \\\n"
                             "    for (long i = 0; i < count; i++) (*array)[i] = (T)(0.25 + i %% 7 / 16.0); \\\n"
                             "    return *array; }\n"
                             "FILLED(double, D) FILLED(float, F)\n"
                             "static double now(void) {\n"
                             "    struct timespec t;\n"
                             "    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &t);\n"
                             "    return t.tv_sec + 1e-9 * t.tv_nsec;\n"
                             "}\n"
                             "int main(void) {\n"
                             "    __typeof__(%s) *volatile kernel = %s;\n"
                             "    long one = 1, %s;\n"
                             "    double best = 1e9, begin = 0;\n"
                             "    for (int call = 0; call < 3 || now() - begin < 0.12; call++) {\n"
                             "        double start = now();\n"
                             "        used = 0;\n"
                             "        kernel(%s);\n"
                             "        double took = now() - start;\n"
                             "        if (call == 0) begin = now(); else if (took < best) best = took;\n"
                             "    }\n"
                             "    printf(\"%%.9f\\n\", best);\n"
                             "}\n";

typedef struct {
    const Kernel *kernel;
    const char *program, *held_by;
    double bound, expected, measured;
} Row;

/* What the program printed; NULL, after a message, if it failed. `words` ends with NULL. */
static const char *run(Arena *arena, const char *input, const char *const *words) {
    ProcessRequest request = {.input = {input, strlen(input)}, .most_seconds = 120};
    for (; *words; words++)
        VEC_PUSH(arena, request.words, *words);
    ProcessResult result;
    Error err = {0};
    bool started = process_run(arena, &request, &result, &err);
    if (started && result.status == 0)
        return result.out.bytes;
    fprintf(stderr, "%s failed: %s\n", request.words.items[0], started ? result.err.bytes : err.message);
    return NULL;
}

static bool prepare(Arena *arena, const char *target, const char *compiler, Row *row) {
    const Kernel *kernel = row->kernel;
    const char *source = arena_printf(arena, driver, RAFTER_EXAMPLES, kernel->file, kernel->function, kernel->function,
                                      kernel->sizes, kernel->arguments);
    const char *compile[] = {compiler, "-O3", "-march=native", "-xc", "-", "-o", row->program, "-lm", NULL};
    const char *analyze[] = {RAFTER_BINARY, path_join(arena, RAFTER_EXAMPLES, kernel->file),
                             "--function",  kernel->function,
                             "--set",       kernel->sizes,
                             "--target",    target,
                             "--warm",      "--format",
                             "json",        "--compiler",
                             compiler,      "--",
                             "-O3",         "-march=native",
                             NULL};
    const char *text = run(arena, source, compile) ? run(arena, "", analyze) : NULL;
    json_t *report = text ? json_loads(text, JSON_DECODE_INT_AS_REAL, NULL) : NULL;
    const char *held_by = NULL;
    bool found = report && json_unpack(report, "{s:[{s:F, s:F, s:s}]}", "functions", "seconds", &row->bound,
                                       "expected_seconds", &row->expected, "held_by", &held_by) == 0;
    row->held_by = found ? arena_strdup(arena, held_by) : NULL;
    json_decref(report);
    return found;
}

static bool print_rows(const Row *rows, size_t count) {
    size_t close = 0, too_fast = 0;
    double fastest = INFINITY;
    printf("%-24s %-34s %9s %9s %9s %6s  %s\n", "kernel", "sizes", "bound", "expected", "measured", "ratio", "held by");
    for (const Row *row = rows; row < rows + count; row++) {
        double ratio = row->measured / row->expected;
        bool is_close = ratio <= 1.5 && ratio >= 1 / 1.5, is_too_fast = row->measured * 1.1 < row->bound;
        close += is_close;
        too_fast += is_too_fast;
        fastest = fmin(fastest, row->measured / row->bound);
        printf("%-24s %-34s %9s %9s %9s %6.2f  %s%s%s\n", row->kernel->function, row->kernel->sizes,
               quantity_seconds(row->bound).text, quantity_seconds(row->expected).text,
               quantity_seconds(row->measured).text, ratio, row->held_by, is_close ? "" : "  (off)",
               is_too_fast ? "  (beats the bound)" : "");
    }
    printf("%zu of %zu within a factor of 1.5 of the expected time; %zu beat the bound by over 10%%; the closest takes "
           "%.2f times its bound\n",
           close, count, too_fast, fastest);
    return count > 0 && too_fast == 0 && close * 5 >= count * 4;
}

static bool compare(Arena *arena, const char *folder, const char *target, const char *compiler, const char *only) {
    VEC(Row) rows = {0};
    for (size_t k = 0; k < COUNT_OF(kernels); k++) {
        if (only && !text_equal(only, kernels[k].function))
            continue;
        Row row = {&kernels[k], arena_printf(arena, "%s/%zu", folder, k), .measured = INFINITY};
        if (!prepare(arena, target, compiler, &row))
            return false;
        VEC_PUSH(arena, rows, row);
    }
    for (int round = 0; round < ROUNDS; round++)
        VEC_EACH (row, rows) {
            const char *printed = run(arena, "", (const char *[]){row->program, NULL});
            if (!printed)
                return false;
            row->measured = fmin(row->measured, strtod(printed, NULL));
        }
    return print_rows(rows.items, rows.count);
}

int main(int argc, char **argv) {
    Arena arena = {0};
    Error err = {0};
    const char *folder = folder_make_scratch(&arena, &err);
    bool met = folder && compare(&arena, folder, argc > 1 ? argv[1] : "host", argc > 2 ? argv[2] : "cc",
                                 argc > 3 ? argv[3] : NULL);
    if (folder)
        folder_remove_scratch(folder);
    else
        fprintf(stderr, "%s\n", err.message);
    arena_release(&arena);
    return !met;
}
