#include "analyzer/record/record.h"

#include "analyzer/record/readings.h"
#include "analyzer/record/runtime/tallies.h"
#include "analyzer/verify/runner.h"
#include "models/base/quantity.h"

extern const unsigned char tallier_c[], tallies_h[], protocol_h[]; /* embedded */

static const char *write_module(Arena *arena, const Runner *runner, RunCounters *counters, Error *err) {
    const Frontend *frontend = runner->frontend;
    VEC(Bytes) units = {0};
    VEC_EACH (unit, frontend->units)
        VEC_PUSH(arena, units, (Bytes){(*unit)->bitcode, (*unit)->bitcode_length});
    const char *path = path_join(arena, runner->folder, "recording.bc");
    Module m;
    bool ok = module_link(arena, &m, units.items, units.count, NULL, err);
    LLVMValueRef start = ok ? LLVMGetNamedFunction(m.module, "main") : NULL;
    if (ok && (!start || LLVMIsDeclaration(start))) {
        error_set(err, NO_LOC, "`rafter record` runs a whole program, and these files have no `main`");
        ok = error_remedy(err, "also name the file that has it; `rafter verify` runs one function on its own");
    }
    ok = ok && counters_insert(&m, frontend, counters, err) && module_write(&m, path, err);
    module_dispose(&m);
    return ok ? path : NULL;
}

static const char *build_program(Arena *arena, const Runner *runner, RunCounters *counters, Error *err) {
    const char *bitcode = write_module(arena, runner, counters, err);
    const char *runtime = bitcode ? runner_write(arena, runner, "tallier.c", tallier_c, err) : NULL;
    if (!runtime || !runner_write(arena, runner, "tallies.h", tallies_h, err) ||
        !runner_write(arena, runner, "protocol.h", protocol_h, err))
        return NULL;
    StringList flags = {0};
    VEC_PUSH(arena, flags, "-O1");
    return runner_link(arena, runner, bitcode, runtime, &flags, err);
}

static bool explain_end(Arena *arena, const Runner *runner, const ProcessResult *result, Error *err) {
    if (result->end == PROCESS_EXITED && !result->status) {
        error_set(err, NO_LOC, "the program ended without leaving its counts");
        return error_remedy(err, "end it by returning from `main` or with `exit`, not with `_exit` or `exec`");
    }
    error_set(err, NO_LOC, "the program %s%s", process_describe_end(arena, result), runner_last_words(arena, result));
    if (result->end == PROCESS_TIMED_OUT)
        return error_remedy(err, "record a smaller problem, or raise `--time-limit`");
    return error_remedy(
        err,
        "check that it runs on its own, and pass its arguments with `--argument`; if it needs more than "
        "%s, raise `--memory-limit`",
        quantity_bytes(runner->most_memory_bytes).text);
}

static bool run_program(Arena *arena, const Runner *runner, const char *program, RunCounters *counters, Error *err) {
    ProcessRequest request = runner_request(arena, runner, program);
    ProcessResult result;
    if (!process_run(arena, &request, &result, err))
        return false;
    size_t length = counters->count * sizeof *counters->values;
    Bytes content;
    if (result.end != PROCESS_EXITED || result.status ||
        !file_read(arena, path_join(arena, runner->folder, TALLIES_FILE), length, &content, &(Error){0}) ||
        content.length != length)
        return explain_end(arena, runner, &result, err);
    counters->values = arena_copy(arena, content.bytes, length);
    return true;
}

/* The nests again, with the calls that they left open followed to where the run went. */
static const Frontend *with_callees(Arena *arena, const Frontend *frontend, const SettingList *callees) {
    FrontendRequest request = frontend->request;
    request.settings = (SettingList){0};
    VEC_EACH (callee, *callees)
        VEC_PUSH(arena, request.settings, *callee);
    VEC_EACH (setting, frontend->request.settings)
        VEC_PUSH(arena, request.settings, *setting);
    const Frontend *followed = callees->count ? frontend_load(arena, &request) : frontend;
    return followed->errors.count ? frontend : followed;
}

bool record_program(Arena *arena, const Frontend *frontend, const VerifyOptions *options, Progress *progress,
                    SettingList *settings, Error *err) {
    Runner runner = {frontend, .options = options};
    RunCounters counters = {0};
    progress_set(progress, 0, "building");
    const char *program = runner_open(arena, &runner, err) ? build_program(arena, &runner, &counters, err) : NULL;
    progress_set(progress, 0.5, "running");
    bool ok = program && run_program(arena, &runner, program, &counters, err);
    progress_clear(progress);
    runner_close(&runner);
    if (!ok)
        return false;
    *settings = readings_of_calls(arena, frontend, &counters);
    readings_add(arena, with_callees(arena, frontend, settings), &counters, settings);
    return true;
}
