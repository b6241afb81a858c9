#include "analyzer/cli/request.h"

#include "analyzer/report/wording.h"

#include <stdio.h>
#include <string.h>

static InputFileList build_files(void *options) { return ((const Options *)options)->build_files; }

PipelineRequest request_from_options(Arena *arena, const Options *options) {
    enum { MOST_SUPPORTING_FILES = 64 };
    PipelineRequest request = {
        .source = {.files = options->files,
                   .project = {options->build ? build_files : NULL, (void *)options, MOST_SUPPORTING_FILES},
                   .flags = options->compiler_flags,
                   .settings = options->analysis.settings,
                   .functions = options->functions,
                   .entry = options->entry,
                   .compiler = options->compiler,
                   .instantiate = options->instantiate,
                   .threads = options->jobs},
        .target = options->targets.count ? options->targets.items[0] : NULL,
        .analysis = options->analysis,
        .with = options->with.count ? strings_join(arena, &options->with, "; ") : NULL,
    };
    request.source.steps = request.with;
    return request;
}

View request_view(const Options *options) {
    return (View){.terminal = command_terminal(options),
                  .explain = options->explain,
                  .in_full = options->functions.count > 0 || options->curve,
                  .per = options->per,
                  .energy = options->energy};
}

bool request_import(Arena *arena, const Options *options, View *view, Error *err) {
    if (options->imports.count && options->format == FORMAT_CSV) {
        error_set(err, NO_LOC, "the CSV format has no place for imported points");
        return error_remedy(err, "use --import with `--format svg`, html, text or json");
    }
    VEC_EACH (path, options->imports)
        if (!measured_read(arena, *path, &view->measured, err))
            return false;
    return true;
}

bool request_has_files(const Options *options, const PipelineRequest *request, Error *err) {
    if (request->source.files.count)
        return true;
    error_set(err, NO_LOC, "no source file was named");
    return error_remedy(err, "write `rafter %s %s`", options->command->name, options->command->usage);
}

Status request_print_errors(Arena *arena, const Options *options, const Frontend *frontend) {
    VEC_EACH (note, frontend->notes)
        command_print_note(options, "%s", wording_note(arena, note, NULL));
    VEC_EACH (problem, frontend->errors) {
        command_print_error(options, &problem->error);
        char *rest = problem->details ? arena_strdup(arena, problem->details) : NULL;
        while (rest && *rest)
            fprintf(stderr, "  %s\n", terminal_safe(arena, strsep(&rest, "\n")));
    }
    return frontend->errors.count ? STATUS_BAD_INPUT : STATUS_DONE;
}

bool request_can_run(const Options *options, const Frontend *frontend, Error *err) {
    VEC_EACH (unit, frontend->units)
        if ((*unit)->compilation.driver->is_device) {
            error_set(err, (SourceLoc){.file = (*unit)->path}, "`rafter %s` cannot run code for a GPU",
                      options->command->name);
            return error_remedy(err, "measure it with the GPU's profiler");
        }
    return true;
}
