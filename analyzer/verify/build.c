/* build.c: the counting program and the optimised one. */
#include "analyzer/verify/harness.h"

#include "analyzer/frontend/clang/clang.h"
#include "analyzer/verify/instrument.h"
#include "models/base/text.h"

#include <string.h>

extern const unsigned char recorder_c[], protocol_h[]; /* the files in runtime/ */

enum { BUILD_SECONDS = 300, MOST_MISSING_NAMES = 5 };

static const char *write_text(Arena *arena, const Harness *harness, const char *name, const unsigned char *text,
                              Error *err) {
    const char *path = path_join(arena, harness->folder, name);
    return file_write(arena, path, (Bytes){(const char *)text, strlen((const char *)text)}, err) ? path : NULL;
}

static bool explain_failure(Arena *arena, const Harness *harness, const ProcessResult *result, Error *err) {
    static const char marker[] = "undefined reference to `";
    SourceLoc loc = harness->request->function->nest->loc;
    StringList missing = {0};
    for (const char *at = strstr(result->out.bytes, marker); at; at = strstr(at + 1, marker)) {
        const char *start = at + strlen(marker),
                   *name = arena_printf(arena, "`%.*s`", (int)strcspn(start, "'\n"), start);
        if (!strings_contain(&missing, name) && missing.count < MOST_MISSING_NAMES)
            VEC_PUSH(arena, missing, name);
    }
    if (missing.count) {
        error_set(err, loc, "the code cannot be run without %s", strings_join(arena, &missing, ", "));
        return error_remedy(err, "also name the files that define what is missing, or a library with `--link=-lNAME`");
    }
    error_set(err, loc, "the code could not be built for this machine: Clang %s\n%.700s",
              process_describe_end(arena, result), result->out.bytes);
    return error_remedy(
        err, "`rafter verify` needs a linker, and code that this machine can run: leave out flags that cross-compile");
}

static bool may_go_on(double seconds, void *held) {
    (void)seconds;
    return !interrupt_is_pending(held);
}

static const char *link_program(Arena *arena, const Harness *harness, const char *bitcode, const StringList *flags,
                                Error *err) {
    const char *recorder = write_text(arena, harness, "recorder.c", recorder_c, err);
    if (!recorder || !write_text(arena, harness, "protocol.h", protocol_h, err))
        return NULL;
    const char *program = arena_printf(arena, "%s.program", bitcode);
    ProcessRequest request = {
        .merge_err = true, .most_seconds = BUILD_SECONDS, .tick = may_go_on, .context = (void *)&harness->held};
    const char *words[] = {clang_program(), "--no-default-config", "-w", bitcode, recorder, "-o", program};
    strings_append(arena, &request.words, words, COUNT_OF(words));
    strings_append(arena, &request.words, flags->items, flags->count);
    const StringList *link_flags = &harness->request->options->link_flags;
    strings_append(arena, &request.words, link_flags->items, link_flags->count);
    VEC_PUSH(arena, request.words, "-lm");
    VEC_EACH (unit, harness->request->frontend->units)
        if ((*unit)->compilation.driver->runtime)
            VEC_PUSH(arena, request.words, (*unit)->compilation.driver->runtime);
    VEC_PUSH(arena, request.environment, "LC_ALL=C");
    VEC_PUSH(arena, request.environment, arena_printf(arena, "TMPDIR=%s", harness->folder));
    ProcessResult result;
    if (!process_run(arena, &request, &result, err))
        return NULL;
    return (result.end == PROCESS_EXITED && !result.status) || explain_failure(arena, harness, &result, err) ? program
                                                                                                             : NULL;
}

/* The function's own unit first. With `flags`, each is compiled anew. */
static Bytes *bitcode_of_units(Arena *arena, const Harness *harness, const StringList *flags, Error *err) {
    const Frontend *frontend = harness->request->frontend;
    Bytes *units = ARENA_ARRAY(arena, Bytes, frontend->units.count);
    size_t next = 1;
    VEC_EACH (unit, frontend->units) {
        const Compilation *compilation = &(*unit)->compilation;
        Compiled result = {.bitcode = {(*unit)->bitcode, (*unit)->bitcode_length}};
        if (flags && !compilation->driver->compile(arena, compilation, flags, &result)) {
            *err = result.error;
            return NULL;
        }
        units[*unit == harness->request->function->unit ? 0 : next++] = result.bitcode;
    }
    return units;
}

static const char *write_module(Arena *arena, const Harness *harness, const Bytes *units, bool counting, Error *err) {
    const SourceFunction *function = harness->request->function;
    const char *path = path_join(arena, harness->folder, counting ? "counting.bc" : "optimised.bc");
    Module m;
    bool ok = module_link(arena, &m, units, harness->request->frontend->units.count, function->symbol, err);
    if (ok) {
        module_define_counters(&m, counter_count(&harness->rows, function->nest));
        module_add_hooks(&m, &harness->inputs.globals, harness->from_main);
        ok = (!counting || instrument_module(&m, function->nest, &harness->rows, err)) && module_write(&m, path, err);
    }
    module_dispose(&m);
    return ok ? path : NULL;
}

const char *harness_build_counting(Arena *arena, const Harness *harness, Error *err) {
    const Bytes *units = bitcode_of_units(arena, harness, NULL, err);
    const char *bitcode = units ? write_module(arena, harness, units, true, err) : NULL;
    /* Simulating the caches is the bottleneck, so optimising would not shorten the run. */
    StringList flags = {0};
    VEC_PUSH(arena, flags, harness->from_main ? "-O1" : "-O0");
    return bitcode ? link_program(arena, harness, bitcode, &flags, err) : NULL;
}

static void note_reordering(Node *node, void *may_reorder) {
    *(bool *)may_reorder |= node->kind == NODE_LOOP && node->loop.reorder;
}

const char *harness_build_optimised(Arena *arena, const Harness *harness, Error *err) {
    static const char *const optimising[] = {"-O3", "-march=native", "-fno-math-errno"};
    static const char *const reordering[] = {"-fassociative-math", "-fno-signed-zeros", "-fno-trapping-math"};
    bool may_reorder = false;
    nodes_walk(&harness->request->function->nest->body, note_reordering, &may_reorder);
    StringList flags = {0};
    strings_append(arena, &flags, optimising, COUNT_OF(optimising));
    strings_append(arena, &flags, reordering, may_reorder ? COUNT_OF(reordering) : 0);
    VEC_PUSH(arena, flags, "-fopenmp-simd");
    const Bytes *units = bitcode_of_units(arena, harness, &flags, err);
    const char *bitcode = units ? write_module(arena, harness, units, false, err) : NULL;
    flags.count = COUNT_OF(optimising);
    return bitcode ? link_program(arena, harness, bitcode, &flags, err) : NULL;
}
