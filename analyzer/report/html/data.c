#include "analyzer/report/html/data.h"

#include "analyzer/report/html/cells.h"
#include "analyzer/report/html/details.h"
#include "analyzer/report/json_value.h"
#include "analyzer/report/wording.h"

/* A sweep's variants all have the same loops; past this many, only the original's and the winner's are listed. */
enum { MOST_VARIANTS_WITH_LOOPS = 12 };

typedef struct {
    Arena *arena;
    const Scene *scene;
    const SourceSet *sources;
    VEC(const SourceText *) files;
    StringList level_names; /* over all the targets */
} HtmlPage;

static json_t *file_index(HtmlPage *page, const char *path) {
    const SourceText *source = page->sources ? sources_find(page->sources, path) : NULL;
    if (!source)
        return json_null();
    size_t index = 0;
    while (index < page->files.count && page->files.items[index] != source)
        index++;
    if (index == page->files.count)
        VEC_PUSH(page->arena, page->files, source);
    return json_from_number(index);
}

static bool is_listed(const Scene *scene, const SceneEntry *entry) {
    return !entry->loop || !entry->variant || entry->variant->is_baseline || entry->variant->is_winner ||
           scene->comparison->variants.count <= MOST_VARIANTS_WITH_LOOPS;
}

static void put_entry(HtmlPage *page, json_t *object, const SceneEntry *entry, json_t *headings) {
    const Cost *cost = entry->cost;
    const LoopReport *shown = entry->row ? entry->row->nest : entry->loop;
    SourceLoc start = shown ? shown->span.start : entry->function->loc;
    json_put_number(object, "id", entry - page->scene->entries.items);
    json_put_number(object, "mark", entry->shown_by == SCENE_NONE ? NAN : (double)entry->shown_by);
    json_put_number(object, "depth", entry->depth);
    json_put_text(object, "label", entry->label);
    json_put_text(object, "bound", bound_name(cost_holding_bound(cost)));
    json_put(object, "file", file_index(page, start.file));
    json_put_number(object, "line", start.line);
    json_put_number(object, "endLine", shown && shown->span.end.line ? shown->span.end.line : start.line);
    json_put(object, "inProfile", json_boolean(entry->row));
    json_put(object, "inlined", json_boolean(entry->loop && entry->loop->call));
    const char *verdict = wording_headline(page->arena, cost);
    if (entry->row)
        verdict = arena_printf(page->arena, "%s \u00b7 %s", wording_percent(entry->row->time_share).text, verdict);
    else if (cost_work(cost) > 0)
        verdict = arena_printf(page->arena, "%s \u00b7 %s",
                               scene_intensity(page->arena, cost, scene_main_level(page->scene, cost)), verdict);
    json_put_text(object, "brief", verdict);
    json_put(object, "cells", html_cells(page->arena, page->scene, &page->level_names, entry, headings));
    html_put_details(page->arena, object, page->scene, entry);
}

static void put_files(const HtmlPage *page, json_t *root) {
    json_t *files = json_add_array(root, "files");
    VEC_EACH (each, page->files) {
        const SourceText *source = *each;
        json_t *file = json_append_object(files);
        json_put_text(file, "path", source->path);
        json_t *lines = json_add_array(file, "lines");
        for (size_t line = 1; line <= source->line_starts.count && source->line_starts.items[line - 1] < source->length;
             line++)
            json_array_append_new(lines,
                                  json_from_text(source_copy(page->arena, source, source_line(source, (int)line))));
    }
}

json_t *html_data(Arena *arena, const Scene *scene, const SourceSet *sources) {
    HtmlPage page = {.arena = arena, .scene = scene, .sources = sources, .level_names = html_level_names(arena, scene)};
    json_t *root = json_object();
    json_t *headings = json_add_array(root, "headings"), *entries = json_add_array(root, "entries");
    json_t *profile_headings = json_add_array(root, "profileHeadings");
    VEC_EACH (entry, scene->entries)
        if (is_listed(scene, entry))
            put_entry(&page, json_append_object(entries), entry, entry->row ? profile_headings : headings);
    put_files(&page, root);
    json_put_number(root, "first",
                    scene->marks.count && !scene->comparison && !scene->is_program ? scene->marks.items[0].entry : 0);
    return root;
}

json_t *html_axes(const Canvas *canvas) {
    json_t *axes = json_pack("{sf sf sf sf}", "left", canvas->left, "top", canvas->top, "right", canvas->right,
                             "bottom", canvas->bottom);
    for (int upright = 0; upright < 2; upright++) {
        json_t *list = json_add_array(axes, upright ? "up" : "across");
        TickList ticks = canvas_fine_ticks(canvas, upright);
        VEC_EACH (tick, ticks)
            json_array_append_new(list, json_pack("[oo]", json_from_number(tick->at), json_from_text(tick->label)));
    }
    return axes;
}
