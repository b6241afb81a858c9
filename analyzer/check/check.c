#include "analyzer/check/check.h"

#include "analyzer/advice/advice.h"
#include "analyzer/advice/program.h"
#include "analyzer/frontend/drivers.h"
#include "analyzer/frontend/entry.h"
#include "analyzer/frontend/names.h"
#include "analyzer/frontend/support.h"
#include "analyzer/project/inputs.h"
#include "analyzer/report/json_value.h"
#include "analyzer/system/isolate.h"
#include "analyzer/system/json_file.h"
#include "models/base/text.h"

#include <inttypes.h>
#include <string.h>

enum { DEFAULT_SECONDS = 300, MOST_NAMES = 12, MOST_PROGRAM_FILES = 64, MOST_FILE_BYTES = 16 << 20 };

static const char results_ending[] = ".rafter.json";

/* Documents arrive in any order and are added in that of the files, so that the results repeat. */
typedef struct {
    Arena *arena;
    const CheckRequest *request;
    const Target *target;
    const char *target_file; /* or NULL */
    double seconds;          /* for each part */
    Results *results;
    size_t count, added;
    json_t **documents;
    bool is_attempt, has_failed; /* an attempt that fails leaves no error */
} CheckBatch;

const char *check_named_target(Arena *arena, const PipelineRequest *request) {
    const char *target = request->target;
    VEC_EACH (file, request->source.files) {
        Error err;
        const Config *config = target ? NULL : config_find(arena, file->path, &err);
        target = config ? config->target : target;
    }
    return text_equal(target, "host") ? NULL : target;
}

/* A program's entry stands for the functions that it covers, so they are analysed only if the results are to hold them.
 * Returns the part of the front end that the report is on; NULL, with `err` set, if there is none. */
static const Frontend *analyze_needed(Arena *arena, const PipelineRequest *request, const Frontend *whole,
                                      bool keeps_all, Report *report, Error *err) {
    const Frontend *part = keeps_all || request->source.functions.count
                               ? whole
                               : entry_part(arena, whole, entry_standings(arena, whole), ~(1U << STANDING_COVERED));
    if (!pipeline_analyze(arena, request, part, report, err))
        return NULL;
    if (part->functions.count == whole->functions.count || program_is_ranked(arena, part, report))
        return part;
    *report = (Report){.target = report->target};
    return pipeline_analyze(arena, request, whole, report, err) ? whole : NULL;
}

/* As the flags spell them, which may be short forms. */
static StringList taken_sizes(Arena *arena, const Frontend *frontend) {
    StringList names = {0};
    VEC_EACH (function, frontend->functions)
        VEC_EACH (setting, function->settings)
            if (setting->kind == SETTING_SIZE && setting->from == FROM_FLAG && setting_applies(setting, function->nest))
                strings_add_once(arena, &names, setting->name);
    return names;
}

static void check_part(Arena *arena, size_t index, Text *out, void *context) {
    const CheckBatch *batch = context;
    PipelineRequest request = batch->request->pipeline;
    if (batch->count > 1) {
        request.source.files = (InputFileList){.items = request.source.files.items + index, .count = 1};
        request.source.project.most_files = 0; /* it is still searched for Fortran's modules */
        request.source.threads = 1;
        request.progress = NULL;
    }
    request.source.allow_unmatched = request.source.allow_unmatched || batch->count > 1;
    /* Baselines, ignore comments and `exclude:` go by a finding's own file, so it must not move to the call. */
    request.source.owns_all_headers = true;
    /* Clang is stopped before the process that waits for it. */
    request.source.timeout_seconds = batch->seconds / 2 / (batch->is_attempt ? (double)request.source.files.count : 1);
    const Frontend *frontend = frontend_load(arena, &request.source);
    Report report = {.target = batch->target};
    Error err = {0};
    bool in_full = batch->results->functions != NULL;
    const Frontend *part =
        analyze_needed(arena, &request, frontend, in_full || batch->request->keeps_nests, &report, &err);
    if (part)
        advice_find(arena, part, &request.analysis, &batch->request->rules, request.source.threads, &report, &err);
    json_t *document = document_from_run(arena, frontend, &report, in_full, &err);
    StringList sizes = taken_sizes(arena, frontend);
    json_put_texts(document, "taken_sizes", &sizes);
    json_put_text(json_object_get(document, "target"), "file", batch->target_file);
    json_write_compact(out, document);
}

static void take_part(size_t index, Bytes out, const char *failure, void *context) {
    CheckBatch *batch = context;
    const PipelineRequest *request = &batch->request->pipeline;
    const char *path = request->source.files.items[index].path;
    Error err;
    batch->documents[index] = failure ? NULL : json_loadb(out.bytes, out.length, 0, NULL);
    batch->has_failed = !batch->documents[index];
    if (batch->has_failed && batch->is_attempt)
        return;
    if (batch->has_failed) {
        bool is_group = batch->count < request->source.files.count;
        error_set(&err, (SourceLoc){.file = path}, "the analysis%s %s", is_group ? " of this and the other files" : "",
                  failure ? failure : "gave no result");
        error_remedy(&err, "allow more time with --timeout, or leave the file out with `exclude:` in .rafter.yaml");
        batch->documents[index] = document_from_failure(batch->arena, path, &err);
    }
    for (; batch->added < batch->count && batch->documents[batch->added]; batch->added++) {
        if (!results_add(batch->arena, batch->results, batch->documents[batch->added], path, &err))
            VEC_PUSH(batch->arena, batch->results->errors, (SourceError){.error = err, .is_fatal = true});
        json_decref(batch->documents[batch->added]);
    }
    if (batch->count > 1)
        progress_step(request->progress, batch->count, path);
}

static void refuse_name(Arena *arena, Results *results, const char *kind, const char *name, const StringList *names) {
    SourceError problem = {0};
    error_set(&problem.error, NO_LOC, "no file has a %s named `%s`", kind, name);
    if (names->count)
        error_remedy(&problem.error, "the nearest are %s", strings_nearest(arena, names, name, MOST_NAMES));
    else
        error_remedy(&problem.error, "check its spelling");
    VEC_PUSH(arena, results->errors, problem);
}

/* No one file could tell that a name is wrong. Where any file is Fortran, a name may be in either case. */
static void check_names(Arena *arena, const FrontendRequest *request, Results *results) {
    Language language = LANGUAGE_C;
    VEC_EACH (file, request->files) {
        const Driver *driver = driver_for_file(file->path, file->compiler);
        language = driver && driver->family != LANGUAGE_C ? driver->family : language;
    }
    VEC_EACH (wanted, request->functions) {
        bool found = false;
        VEC_EACH (name, results->function_names)
            found = found || function_name_matches(LANGUAGE_C, *name, *wanted) ||
                    function_name_matches(language, *name, *wanted);
        if (!found)
            refuse_name(arena, results, "function", *wanted, &results->function_names);
    }
    VEC_EACH (setting, request->settings) {
        bool found = setting->kind != SETTING_SIZE || setting->from == FROM_RECORD;
        VEC_EACH (name, results->size_names)
            found = found || language_same_name(language, *name, setting->name);
        if (!found)
            refuse_name(arena, results, "size", setting->name, &results->size_names);
    }
}

/* The lines that are outside every #if. */
static const char *unconditional_text(Arena *arena, const char *text) {
    Text kept = {.arena = arena};
    int depth = 0;
    for (size_t length; *text; text += length) {
        length = strcspn(text, "\n");
        length += text[length] == '\n';
        const char *start = text + strspn(text, " \t");
        const char *directive = *start == '#' ? start + 1 + strspn(start + 1, " \t") : "";
        depth += text_starts_with(directive, "if") - text_starts_with(directive, "endif");
        if (depth <= 0)
            text_append(&kept, text, length);
    }
    return text_string(&kept);
}

/* The text decides, so that no file is compiled twice. If it misleads, the files are merely analysed together.
 * A `main` under an #if, beside one that is not, is a file's own test. */
static bool seems_one_program(Arena *arena, const FrontendRequest *source) {
    if (source->files.count < 2 || source->files.count > MOST_PROGRAM_FILES)
        return false;
    Map wanted = {0};
    map_put_string(arena, &wanted, "main", "main");
    size_t mains = 0, sure_mains = 0;
    VEC_EACH (file, source->files) {
        Arena scratch = {0};
        Bytes text;
        if (file_is_ordinary(file->path) && file_read(&scratch, file->path, MOST_FILE_BYTES, &text, &(Error){0}) &&
            support_seems_to_define(text.bytes, &wanted)) {
            mains++;
            sure_mains += support_seems_to_define(unconditional_text(&scratch, text.bytes), &wanted);
        } else {
            mains += modules_file_defines(&scratch, source, file, &wanted);
        }
        arena_release(&scratch);
    }
    return mains == 1 || sure_mains == 1 || (mains == 0 && source->entry);
}

/* `batch` has its request, target and results. Returns whether its last part gave a document. */
static bool run_batch(CheckBatch batch, bool one_by_one) {
    Arena *arena = batch.arena;
    const FrontendRequest *source = &batch.request->pipeline.source;
    double seconds = batch.request->most_seconds > 0 ? batch.request->most_seconds : DEFAULT_SECONDS;
    batch.seconds = one_by_one ? seconds : seconds * (double)source->files.count;
    batch.count = one_by_one ? source->files.count : 1;
    batch.is_attempt = !one_by_one && batch.request->one_by_one;
    batch.documents = ARENA_ARRAY(arena, json_t *, batch.count);
    isolate_run(&(IsolatedJobs){.count = batch.count,
                                .at_once = source->threads,
                                .most_seconds = batch.seconds,
                                .run = check_part,
                                .take = take_part,
                                .context = &batch});
    progress_clear(batch.request->pipeline.progress);
    if (batch.count > 1 && !source->allow_unmatched && !batch.results->errors.count)
        check_names(arena, source, batch.results);
    return !batch.has_failed;
}

/* If a program crashes the analysis or takes too long, each file still gets its own. */
void check_run(Arena *arena, const CheckRequest *request, const Target *target, Results *results) {
    const char *named = check_named_target(arena, &request->pipeline);
    CheckBatch batch = {
        .arena = arena,
        .request = request,
        .target = target,
        .target_file = named && strpbrk(named, "./") && file_is_ordinary(named) ? path_absolute(arena, named) : NULL,
        .results = results};
    bool is_program = request->may_be_program && seems_one_program(arena, &request->pipeline.source);
    if (!is_program || !run_batch(batch, false))
        run_batch(batch, request->one_by_one);
    results_sort(results);
}

const char *check_results_path(Arena *arena, const char *folder, const char *source_path) {
    uint64_t hash = 0;
    for (const char *at = path_absolute(arena, source_path); *at; at++)
        hash = hash_mix(hash, (unsigned char)*at);
    return path_join(arena, folder,
                     arena_printf(arena, "%.100s-%016" PRIx64 "%s", path_name(source_path), hash, results_ending));
}

static bool is_results_file(const char *name) { return text_ends_with(name, results_ending); }

static void apply_rules(Arena *arena, const RuleOptions *rules, Results *results) {
    DiagnosticList kept = {0};
    VEC_EACH (diagnostic, results->diagnostics) {
        Finding *finding = &diagnostic->finding;
        Rule rule;
        Error err;
        if (rule_from_name(arena, finding->rule, NO_LOC, &rule, &err) && rules->rules[rule] == RULE_OFF)
            continue;
        if (finding->severity != SEVERITY_NOTE)
            finding->severity = rules->werror && !finding->assumed_sizes.count ? SEVERITY_ERROR : SEVERITY_WARNING;
        VEC_PUSH(arena, kept, *diagnostic);
    }
    results->diagnostics = kept;
}

bool check_merge(Arena *arena, const StringList *paths, const RuleOptions *rules, Results *results, Error *err) {
    VEC_EACH (path, *paths) {
        StringList files = {.items = path, .count = 1};
        if (file_is_folder(*path))
            files = inputs_walk(arena, *path, is_results_file);
        if (!files.count) {
            error_set(err, (SourceLoc){.file = *path}, "there is no *%s file in this folder", results_ending);
            return error_remedy(err, "build with `rafter cc --results FOLDER -- COMPILER` first");
        }
        VEC_EACH (file, files) {
            json_t *document = json_file_read(*file, err);
            bool ok = document && results_add(arena, results, document, *file, err);
            json_decref(document);
            if (!ok)
                return false;
        }
    }
    apply_rules(arena, rules, results);
    results_sort(results);
    return true;
}
