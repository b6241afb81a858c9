/* rafter record: runs a program once, and writes what `--sizes` reads. */
#include "analyzer/record/record.h"

#include "analyzer/cli/request.h"
#include "analyzer/config/record_file.h"

/* A run takes its other sizes from the program's own input. */
static bool check_sizes(const Options *options, const Frontend *frontend, Error *err) {
    VEC_EACH (setting, options->analysis.settings)
        if (!strings_contain(&frontend->constants, setting->name)) {
            error_set(err, NO_LOC, "`%s` is not a macro or a constant, so `--set` cannot change it in a run",
                      setting->name);
            return error_remedy(err, "pass the program what it reads it from, with `--argument`");
        }
    return true;
}

/* Sizes are found by their instructions' numbers, which the front end's edits to Flang's code change. */
static bool check_language(const Frontend *frontend, Error *err) {
    VEC_EACH (unit, frontend->units)
        if ((*unit)->fortran) {
            error_set(err, (SourceLoc){.file = (*unit)->path}, "`rafter record` does not run Fortran");
            return error_remedy(err, "give the sizes with `--set`; `rafter verify` measures a procedure's sizes, trip "
                                     "counts and branches");
        }
    return true;
}

static int run_record(Arena *arena, const Options *options, Error *err) {
    PipelineRequest pipeline = request_from_options(arena, options);
    if (!request_has_files(options, &pipeline, err))
        return STATUS_BAD_INPUT;
    pipeline.source.lists_witnesses = true;
    const Frontend *frontend = frontend_load(arena, &pipeline.source);
    if (frontend->errors.count)
        return request_print_errors(arena, options, frontend);
    if (!request_can_run(options, frontend, err) || !check_language(frontend, err) ||
        !check_sizes(options, frontend, err))
        return STATUS_BAD_INPUT;
    command_print_note(options, "compiling and running the program on this machine");
    SettingList settings = {0};
    if (!record_program(arena, frontend, &options->verify, progress_start(arena, "recording"), &settings, err))
        return STATUS_BAD_INPUT;
    Text out = {.arena = arena};
    record_file_write(&out, &settings, &options->verify.program_arguments);
    return command_write(arena, options, &out, err);
}

const Command record_command = {
    .id = COMMAND_RECORD,
    .name = "record",
    .usage = "FILE... -o sizes.yaml [OPTIONS] [-- COMPILER FLAGS]",
    .summary = "run a small problem once, for --sizes",
    .details = "Compiles the program with counters and RUNS it, with your rights, so use it only on code that you "
               "trust. Stores its sizes, mean trip counts, branch shares, gather patterns and callees. `--sizes` then "
               "takes those on any target, and scales the counts to the sizes that `--set` gives.",
    .examples = "rafter record -p build --argument=-n --argument=20 -o sizes.yaml\n"
                "rafter -p build --sizes sizes.yaml --set n=200\n",
    .formats = FORMAT_BIT(FORMAT_YAML),
    .run = run_record,
};
