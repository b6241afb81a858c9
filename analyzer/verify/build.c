/* build.c: the counting program and the optimised one. */
#include "analyzer/verify/harness.h"

#include "analyzer/verify/flang_module.h"
#include "analyzer/verify/instrument.h"
#include "models/base/text.h"

extern const unsigned char recorder_c[], protocol_h[]; /* the files in runtime/ */

static const char *link_program(Arena *arena, const Harness *harness, const char *bitcode, StringList flags,
                                bool counting, Error *err) {
    if (harness->has_fortran)
        flang_module_link_flags(arena, counting, &flags);
    const char *recorder = runner_write(arena, &harness->runner, "recorder.c", recorder_c, err);
    if (!recorder || !runner_write(arena, &harness->runner, "protocol.h", protocol_h, err))
        return NULL;
    return runner_link(arena, &harness->runner, bitcode, recorder, &flags, err);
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
    const char *path = path_join(arena, harness->runner.folder, counting ? "counting.bc" : "optimised.bc");
    Module m;
    bool ok = module_link(arena, &m, units, harness->request->frontend->units.count, function->symbol, err);
    if (ok && harness->has_fortran)
        flang_module_prepare(&m);
    if (ok && harness->has_fortran && counting)
        flang_module_bypass_temporaries(&m, function->nest);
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
    return bitcode ? link_program(arena, harness, bitcode, flags, true, err) : NULL;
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
    return bitcode ? link_program(arena, harness, bitcode, flags, false, err) : NULL;
}
