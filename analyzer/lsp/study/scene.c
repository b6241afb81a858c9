#include "analyzer/lsp/study/scene.h"

#include "analyzer/frontend/names.h"
#include "models/base/text.h"
#include "models/report/figures.h"

#include <ctype.h>
#include <string.h>

static const char byte_order_mark[] = "\xef\xbb\xbf";

bool scene_holds(const EditorScene *scene, SourceLoc loc) {
    return scene->source && loc.line && sources_find(&scene->frontend->sources, loc.file) == scene->source;
}

const Call *scene_call_site(const EditorScene *scene, const Call *call) {
    while (call && !scene_holds(scene, call->site))
        call = call->caller;
    return call;
}

static size_t document_offset(const EditorScene *scene, size_t offset) {
    Bytes text = scene->document->lines.text;
    if (text_starts_with(text.bytes, byte_order_mark) && !text_starts_with(scene->source->text, byte_order_mark))
        offset += strlen(byte_order_mark);
    return offset < text.length ? offset : text.length;
}

Range scene_range(const EditorScene *scene, Range range) {
    return (Range){document_offset(scene, range.start), document_offset(scene, range.end)};
}

static bool is_in_name(char byte) { return isalnum((unsigned char)byte) || byte == '_' || byte == ':' || byte & 0x80; }

Range scene_place(const EditorScene *scene, SourceLoc loc) {
    const SourceText *source = scene->source;
    const LoopSyntax *loop = source_loop_at(source, loc);
    size_t start = source_offset(source, loc);
    Range range = {start, start}, line = source_line(source, loc.line);
    if (loop && loop->body.start > start)
        range.end = loop->body.start;
    else
        while (loc.column && range.end < line.end && is_in_name(source->text[range.end]))
            range.end++;
    if (range_is_empty(range) && !range_is_empty(line))
        range = (Range){loc.column && start < line.end ? start : line.start, line.end};
    while (range.start < range.end && isspace((unsigned char)source->text[range.start]))
        range.start++;
    while (range.start < range.end && isspace((unsigned char)source->text[range.end - 1]))
        range.end--;
    return scene_range(scene, range);
}

const FunctionSyntax *scene_function_syntax(const EditorScene *scene, const FunctionReport *function) {
    if (scene_holds(scene, function->loc))
        VEC_EACH (syntax, scene->source->functions)
            if (source_loc(scene->source, syntax->name_at).line == function->loc.line &&
                text_equal(function_name_bare(scene->arena, function->name),
                           function_name_bare(scene->arena, syntax->name)))
                return syntax;
    return NULL;
}

/* Spots */

typedef struct {
    EditorScene *scene;
    const FunctionReport *function;
    Map by_place; /* to an index of the spots */
} SceneSurvey;

/* A function's loop is in its callers' reports too. As for findings, the instance to show is one whose sizes are known,
 * then the function's own, then the costliest. */
static bool is_better(const EditorSpot *spot, const EditorSpot *known) {
    if (function_assumes_sizes(spot->function) != function_assumes_sizes(known->function))
        return function_assumes_sizes(known->function);
    if (!spot->loop->call != !known->loop->call)
        return !spot->loop->call;
    return spot->loop->cost.expected.seconds > known->loop->cost.expected.seconds;
}

static void add_spot(SceneSurvey *survey, EditorSpot spot) {
    EditorScene *scene = survey->scene;
    const char *place = arena_printf(scene->arena, "%zu", spot.header.start);
    const size_t *index = map_get_string(&survey->by_place, place);
    if (!index) {
        map_put_string(scene->arena, &survey->by_place, place,
                       arena_copy(scene->arena, &scene->spots.count, sizeof(size_t)));
        VEC_PUSH(scene->arena, scene->spots, spot);
    } else if (is_better(&spot, &scene->spots.items[*index]))
        scene->spots.items[*index] = spot;
}

/* A nest is a function's outermost loop, or one of several that have loops of their own, as in a time step. Loops that
 * share the place of the one around them, as those of a macro do, are spoken for by it. */
static void survey_loops(SceneSurvey *survey, const LoopReportList *loops, const EditorSpot *outer) {
    const EditorScene *scene = survey->scene;
    VEC_EACH (item, *loops) {
        const LoopReport *loop = *item;
        bool is_here = scene_holds(scene, loop->span.start);
        const Call *call = is_here ? NULL : scene_call_site(scene, loop->call);
        if (!is_here && !call) {
            survey_loops(survey, &loop->loops, outer);
            continue;
        }
        EditorSpot spot = {survey->function, loop, scene_place(scene, is_here ? loop->span.start : call->site),
                           !outer || (is_here && outer->loop->call != loop->call) ||
                               (loops->count > 1 && loop->loops.count)};
        if (!outer || outer->header.start != spot.header.start)
            add_spot(survey, spot);
        survey_loops(survey, &loop->loops, &spot);
    }
}

EditorScene scene_new(Arena *arena, const Document *document, const Frontend *frontend, const Report *report) {
    EditorScene scene = {arena, document, frontend, report, .source = sources_find(&frontend->sources, document->path)};
    SceneSurvey survey = {.scene = &scene};
    VEC_EACH (function, report->functions) {
        survey.function = *function;
        survey_loops(&survey, &survey.function->loops, NULL);
    }
    return scene;
}
