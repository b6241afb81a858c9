#include "analyzer/lsp/study/study.h"

#include "analyzer/advice/advice.h"
#include "analyzer/lsp/study/load.h"
#include "analyzer/lsp/study/scene.h"
#include "analyzer/report/json_value.h"
#include "hwdb/hwdb.h"

#include <string.h>

typedef struct {
    Arena *arena;
    const ServerOptions *options;
    const Document *open, *document;
    bool markdown;
    json_t *result;
    const EditorScene *scene;
} DocumentStudy;

static void add_input(const DocumentStudy *study, const char *path) {
    path = path && *path ? path_absolute(study->arena, path) : NULL;
    if (path && !text_equal(path, study->document->path))
        json_array_append_new(json_object_get(study->result, "inputs"), json_from_text(path));
}

/* Wherever a configuration or a compilation database would be found if someone made one. */
static void add_settings_files(const DocumentStudy *study) {
    static const char *const names[] = {".rafter.yaml", ".rafter.yml", "compile_commands.json",
                                        "build/compile_commands.json"};
    Arena *arena = study->arena;
    const char *folder = study->document->path;
    do {
        folder = path_folder(arena, folder);
        for (size_t k = 0; k < COUNT_OF(names); k++)
            add_input(study, path_join(arena, folder, names[k]));
    } while (strlen(folder) > 1);
}

static void add_marks(DocumentStudy *study, const Frontend *frontend, const Report *report, const Error *rule_error) {
    EditorScene scene =
        scene_new(study->arena, study->document, frontend, arena_copy(study->arena, report, sizeof *report));
    json_put(study->result, "diagnostics", diagnostics_of(&scene, rule_error));
    json_put(study->result, "hints", hints_of(&scene));
    json_put(study->result, "hovers", hovers_of(&scene, study->markdown));
    study->scene = arena_copy(study->arena, &scene, sizeof scene);
}

typedef struct {
    const EditorScene *scene;
    bool is_found;
} OwnLoopSearch;

static void find_own_loop(Node *node, void *context) {
    OwnLoopSearch *search = context;
    search->is_found = search->is_found || (node->kind == NODE_LOOP && scene_holds(search->scene, node->loc));
}

/* The front end, less the functions of other files that do not lead into the document. */
static const Frontend *own_part(const DocumentStudy *study, const Frontend *whole) {
    EditorScene scene = scene_new(study->arena, study->document, whole, &(Report){0});
    Frontend *part = arena_copy(study->arena, whole, sizeof *whole);
    part->functions = (__typeof__(part->functions)){0};
    VEC_EACH (function, whole->functions) {
        OwnLoopSearch search = {&scene, scene_holds(&scene, function->nest->loc)};
        if (!search.is_found)
            nodes_walk(&function->nest->body, find_own_loop, &search);
        if (search.is_found)
            VEC_PUSH(study->arena, part->functions, *function);
    }
    return part;
}

static const Frontend *load(const DocumentStudy *study, Error *err) {
    const Document *document = study->document;
    BuildDatabase build;
    bool is_open = build_open(study->arena, study->options->build, document->path, document->memo, &build, err);
    json_put(study->result, "memo", build.memo);
    add_input(study, build.path);
    if (!is_open)
        return NULL;
    const Frontend *frontend =
        load_document(&(Loading){study->arena, study->open, document, &build, study->options->request.source});
    VEC_EACH (source, frontend->sources.files)
        add_input(study, (*source)->path);
    const Error *failure = load_failure(frontend);
    if (failure)
        *err = *failure;
    return failure ? NULL : own_part(study, frontend);
}

static bool analyze(DocumentStudy *study, Error *err) {
    Arena *arena = study->arena;
    const Config *config = config_find(arena, study->document->path, err);
    if (!config)
        return false;
    if (config_excludes(config, study->document->path)) {
        add_marks(study, ARENA_NEW(arena, Frontend), &(Report){0}, &(Error){0});
        return true;
    }
    PipelineRequest request = study->options->request;
    VEC_PUSH(arena, request.source.files, (InputFile){.path = study->document->path});
    Report report = {.target = pipeline_target(arena, &request, err)};
    if (!report.target)
        return false;
    add_input(study, report.target->estimated ? hwdb_host_file(arena) : report.target->file);
    const Frontend *frontend = load(study, err);
    if (!frontend || !pipeline_analyze(arena, &request, frontend, &report, err))
        return false;
    Error rule_error = {0};
    advice_find(arena, frontend, &request.analysis, &study->options->rules, 0, &report, &rule_error);
    add_marks(study, frontend, &report, &rule_error);
    return true;
}

Studied study_document(Arena *arena, const ServerOptions *options, const Document *open, const Document *document,
                       bool markdown) {
    DocumentStudy study = {arena, options, open, document, markdown, .result = json_pack("{s:[]}", "inputs")};
    add_settings_files(&study);
    Error err = {0};
    if (!analyze(&study, &err)) {
        add_input(&study, err.file);
        json_put(study.result, "failure", study_failure(document, &err));
    }
    return (Studied){study.result, study.scene};
}

json_t *study_actions(const Studied *studied) { return studied->scene ? actions_of(studied->scene) : json_array(); }
