#include "analyzer/verify/runner.h"

#include "analyzer/frontend/clang/clang.h"
#include "analyzer/verify/runtime/protocol.h"
#include "models/base/text.h"

#include <math.h>
#include <string.h>

enum { BUILD_SECONDS = 300, MOST_MISSING_NAMES = 5, MOST_OUTPUT_BYTES = 64 << 20 };
static const double usual_seconds = 120, usual_memory_bytes = 4.0 * (1 << 30);

bool runner_open(Arena *arena, Runner *runner, Error *err) {
    const VerifyOptions *options = runner->options;
    runner->most_seconds = options->most_seconds > 0 ? options->most_seconds : usual_seconds;
    runner->most_memory_bytes =
        options->most_memory_bytes > 0 ? fmin(options->most_memory_bytes, 0x1p60) : usual_memory_bytes;
    runner->held = interrupts_hold();
    runner->folder = folder_make_scratch(arena, err);
    return runner->folder;
}

void runner_close(const Runner *runner) {
    if (runner->folder)
        folder_remove_scratch(runner->folder);
    interrupts_release(&runner->held);
}

const char *runner_write(Arena *arena, const Runner *runner, const char *name, const unsigned char *text, Error *err) {
    const char *path = path_join(arena, runner->folder, name);
    return file_write(arena, path, (Bytes){(const char *)text, strlen((const char *)text)}, err) ? path : NULL;
}

static bool explain_failure(Arena *arena, const Runner *runner, const ProcessResult *result, Error *err) {
    static const char marker[] = "undefined reference to `";
    SourceLoc loc = runner->loc;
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
        err, "running it needs a linker, and code that this machine can run: leave out flags that cross-compile");
}

static bool may_go_on(double seconds, void *held) {
    (void)seconds;
    return !interrupt_is_pending(held);
}

const char *runner_link(Arena *arena, const Runner *runner, const char *bitcode, const char *runtime,
                        const StringList *flags, Error *err) {
    const char *program = arena_printf(arena, "%s.program", bitcode);
    ProcessRequest request = {
        .merge_err = true, .most_seconds = BUILD_SECONDS, .tick = may_go_on, .context = (void *)&runner->held};
    const char *words[] = {clang_program(), "--no-default-config", "-w", bitcode, runtime, "-o", program};
    strings_append(arena, &request.words, words, COUNT_OF(words));
    strings_append(arena, &request.words, flags->items, flags->count);
    const StringList *link_flags = &runner->options->link_flags;
    strings_append(arena, &request.words, link_flags->items, link_flags->count);
    VEC_PUSH(arena, request.words, "-lm");
    VEC_EACH (unit, runner->frontend->units)
        if ((*unit)->compilation.driver->runtime)
            VEC_PUSH(arena, request.words, (*unit)->compilation.driver->runtime);
    VEC_PUSH(arena, request.environment, "LC_ALL=C");
    VEC_PUSH(arena, request.environment, arena_printf(arena, "TMPDIR=%s", runner->folder));
    ProcessResult result;
    if (!process_run(arena, &request, &result, err))
        return NULL;
    return (result.end == PROCESS_EXITED && !result.status) || explain_failure(arena, runner, &result, err) ? program
                                                                                                            : NULL;
}

ProcessRequest runner_request(Arena *arena, const Runner *runner, const char *program) {
    ProcessRequest request = {.most_seconds = runner->most_seconds,
                              .most_output_bytes = MOST_OUTPUT_BYTES,
                              .tick = may_go_on,
                              .context = (void *)&runner->held};
    /* A limit that is set from outside may come after a quick program has allocated. */
    const char *words[] = {"/bin/sh", "-c", "ulimit -v \"$0\" 2>/dev/null; exec \"$@\"",
                           arena_printf(arena, "%.0f", runner->most_memory_bytes / 1024), program};
    const StringList *arguments = &runner->options->program_arguments;
    strings_append(arena, &request.words, words, COUNT_OF(words));
    strings_append(arena, &request.words, arguments->items, arguments->count);
    VEC_PUSH(arena, request.environment,
             arena_printf(arena, RUN_FOLDER_VARIABLE "=%s", path_absolute(arena, runner->folder)));
    return request;
}

const char *runner_last_words(Arena *arena, const ProcessResult *result) {
    enum { MOST_BYTES = 300 };
    size_t end = result->err.length;
    while (end && result->err.bytes[end - 1] == '\n')
        end--;
    size_t start = end;
    while (start && end - start < MOST_BYTES && result->err.bytes[start - 1] != '\n')
        start--;
    return end ? arena_printf(arena, "; its last message was \"%.*s\"", (int)(end - start), result->err.bytes + start)
               : "";
}
