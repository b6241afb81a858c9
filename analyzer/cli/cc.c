/* rafter cc: runs the compiler, and then warns. Nothing that the analysis does can change the build. */
#include "analyzer/cli/check.h"

#include "analyzer/frontend/driver/arguments.h"
#include "analyzer/frontend/drivers.h"
#include "analyzer/frontend/modules.h"
#include "analyzer/project/build_command.h"
#include "analyzer/project/database.h"
#include "analyzer/system/isolate.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>

enum { STATUS_NOT_FOUND = 127, STATUS_SIGNALLED = 128, DEFAULT_SECONDS = 60 };

/* A build's configuration tests judge the compiler by what it prints. */
static bool is_wanted(Arena *arena, const char *path) {
    if (text_starts_with(path_name(path), "conftest.") ||
        strstr(path_absolute(arena, path), "/CMakeFiles/CMakeScratch/") ||
        strstr(path_absolute(arena, path), "/CMakeFiles/CMakeTmp/") || !file_is_ordinary(path))
        return false;
    Error err;
    const Config *config = config_find(arena, path, &err);
    return !config || !config_excludes(config, path);
}

/* As a note, since tools that read a build's log take the word "error" for a failure. */
static void mention(const Options *options, const Error *err) {
    Arena arena = {0};
    const char *place = !err->file[0] ? ""
                        : err->line   ? arena_printf(&arena, "%s:%d: ", err->file, err->line)
                                      : arena_printf(&arena, "%s: ", err->file);
    command_print_note(options, "not fully analysed: %s%s%s%s", place, err->message, err->remedy[0] ? "; " : "",
                       err->remedy);
    arena_release(&arena);
}

static void save(Arena *arena, const Options *options, const char *source, const Results *results) {
    Text out = {.arena = arena};
    Error err;
    check_write_results(&out, FORMAT_JSON, results, NULL);
    if (!folder_make(arena, options->results, &err) ||
        !file_write(arena, check_results_path(arena, options->results, source), (Bytes){out.bytes, out.length}, &err))
        mention(options, &err);
}

/* Standard output is the compiler's, so the results go to standard error unless -o names a file. */
static void show(Arena *arena, const Options *options, const Results *results) {
    bool to_file = options->output && !text_equal(options->output, "-");
    Terminal terminal = terminal_for(to_file ? -1 : fileno(stderr), options->color);
    Text out = {.arena = arena};
    Error err;
    Results shown = check_shown_results(arena, options, results);
    check_write_results(&out, options->format, &shown, &terminal);
    if (!to_file)
        fputs(text_string(&out), stderr);
    else if (command_write(arena, options, &out, &err) != STATUS_DONE)
        mention(options, &err);
    VEC_EACH (problem, results->errors)
        mention(options, &problem->error);
}

/* That of the build which is running, as it lies in or above the working directory; or NULL. */
static const Database *own_database(Arena *arena) {
    const char *path = database_find(arena, "./file"), *here = arena_printf(arena, "%s/", path_absolute(arena, "."));
    bool is_above = path && text_starts_with(here, arena_printf(arena, "%s/", path_folder(arena, path)));
    return is_above ? database_load(arena, path, &(Error){0}) : NULL;
}

static InputFileList database_files(void *database) { return ((const Database *)database)->files; }

/* The database has the sources of a Fortran file's modules, with their own flags; and for Ninja's preprocessed copy,
 * the file as it is written. */
static ProjectFiles fortran_project(Arena *arena, const BuildCommand *command, InputFile *file) {
    const char *language = flags_language(&command->flags, NULL);
    const Driver *driver = language ? driver_for_language(language) : driver_for_file(file->path, file->compiler);
    const Database *database = driver && driver->family == LANGUAGE_FORTRAN ? own_database(arena) : NULL;
    bool is_copy = database && modules_is_preprocessed_copy(file->path);
    const InputFile *original = is_copy ? database_file_making(arena, database, file->path) : NULL;
    if (is_copy && !original && command->output)
        original = database_file_making(arena, database, command->output);
    if (original)
        *file = (InputFile){original->path, file->compiler, original->directory, original->build_flags};
    return (ProjectFiles){database ? database_files : NULL, .context = (void *)database};
}

static void analyze_file(Arena *arena, const Options *options, const BuildCommand *command, const char *path) {
    InputFile file = {path, command->compiler, NULL, command->flags};
    ProjectFiles project = fortran_project(arena, command, &file);
    if (!is_wanted(arena, file.path))
        return;
    CheckRequest request = check_request_from_options(arena, options);
    FrontendRequest *source = &request.pipeline.source;
    *source = (FrontendRequest){.project = project,
                                .settings = source->settings,
                                .compiler = source->compiler,
                                .trusts_compilers = true,
                                .allow_unmatched = true};
    VEC_PUSH(arena, source->files, file);
    request.rules.werror = false;
    request.most_seconds = request.most_seconds > 0 ? request.most_seconds : DEFAULT_SECONDS;
    Results results = {.functions = options->results || options->format == FORMAT_JSON ? json_array() : NULL};
    SourceError problem = {.is_fatal = true};
    const Target *target = pipeline_target(arena, &request.pipeline, &problem.error);
    if (target)
        check_run(arena, &request, target, &results);
    else {
        VEC_PUSH(arena, results.files, file.path);
        VEC_PUSH(arena, results.errors, problem);
    }
    if (options->results)
        save(arena, options, file.path, &results);
    show(arena, options, &results);
    results_release(&results);
}

static bool is_for_gpu(Arena *arena, const Options *options, InputFile file) {
    PipelineRequest request = check_request_from_options(arena, options).pipeline;
    request.source.files = (InputFileList){&file, 1, 1};
    const Target *target = pipeline_target(arena, &request, &(Error){0});
    return target && target->kind == DEVICE_GPU;
}

static void analyze_sources(Arena *arena, size_t index, Text *out, void *context) {
    (void)index, (void)out;
    const Options *options = context;
    StringList words = build_command_expand(arena, &options->compiler_flags);
    BuildCommand command = build_command_read(arena, &words, NULL);
    VEC_EACH (path, command.skipped)
        if (strings_contain(&command.kernels, *path) && is_for_gpu(arena, options, (InputFile){.path = *path}))
            VEC_PUSH(arena, command.sources, *path);
        else if (command.makes_code && is_wanted(arena, *path))
            command_print_note(options, "skipped, as not C, C++ or Fortran: %s", *path);
    VEC_EACH (path, command.sources)
        if (command.makes_code && is_wanted(arena, *path))
            analyze_file(arena, options, &command, *path);
}

static void note_failure(size_t index, Bytes out, const char *failure, void *context) {
    (void)index, (void)out;
    if (failure)
        command_print_note(context, "the analysis %s", failure);
}

static int run_cc(Arena *arena, const Options *options, Error *err) {
    if (!options->compiler_flags.count) {
        error_set(err, NO_LOC, "no compiler was named");
        error_remedy(err, "write `rafter cc gcc -c file.c`, or build with `CC=\"rafter cc gcc\"`");
        return STATUS_BAD_INPUT;
    }
    ProcessResult compiled;
    if (!process_run(arena, &(ProcessRequest){.words = options->compiler_flags, .share_streams = true}, &compiled, err))
        return STATUS_NOT_FOUND;
    if (compiled.end == PROCESS_SIGNALLED && compiled.status == STATUS_SIGNALLED + SIGINT)
        raise(SIGINT); /* so that make stops */
    if (compiled.status == 0)
        isolate_run(
            &(IsolatedJobs){.count = 1, .run = analyze_sources, .take = note_failure, .context = (void *)options});
    return compiled.status;
}

const Command cc_command = {
    .id = COMMAND_CC,
    .name = "cc",
    .usage = "[OPTIONS --] COMPILER ARGUMENTS...",
    .summary = "compile as usual, and warn",
    .details = "A compiler launcher. It runs the command as it is and, if that succeeds, prints the "
               "warnings of `rafter check` for the files that it compiled. The output files and the exit status are "
               "the compiler's own, whatever happens to the analysis.",
    .examples = "rafter cc gcc -O2 -c solver.c\n"
                "rafter cc --target epyc-7763 --results build/rafter -- gcc -O2 -c solver.c\n"
                "make CC=\"rafter cc gcc\" FC=\"rafter cc gfortran\"\n"
                "cmake -B build -DCMAKE_C_COMPILER_LAUNCHER=\"rafter;cc\"\n",
    .formats = FORMAT_BIT(FORMAT_JSON) | FORMAT_BIT(FORMAT_SARIF),
    .wraps_compiler = true,
    .run = run_cc,
};
