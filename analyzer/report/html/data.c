#include "analyzer/report/html/data.h"

#include "analyzer/report/json_value.h"
#include "analyzer/report/wording.h"
#include "analyzer/report/working.h"
#include "models/report/per.h"

/* A sweep's variants all have the same loops; past this many, only the original's and the winner's are listed. */
enum { MOST_VARIANTS_WITH_LOOPS = 12 };

typedef struct {
    Arena *arena;
    const Scene *scene;
    const SourceSet *sources;
    VEC(const SourceText *) files;
    StringList level_names; /* over all the targets */
} HtmlPage;

/* Main memory has one column, whatever each target calls it. */
static const char *level_key(const HtmlPage *page, const Cost *cost, size_t level) {
    return page->scene->target_count > 1 && level + 1 == cost->traffic.levels.count
               ? "Memory"
               : cost->traffic.levels.items[level].name;
}

static void find_levels(HtmlPage *page) {
    for (int last = 0; last < 2; last++)
        VEC_EACH (entry, page->scene->entries)
            for (size_t k = 0; !entry->loop && k < entry->cost->traffic.levels.count; k++)
                if ((k + 1 == entry->cost->traffic.levels.count) == last &&
                    !strings_contain(&page->level_names, level_key(page, entry->cost, k)))
                    VEC_PUSH(page->arena, page->level_names, level_key(page, entry->cost, k));
}

/* Each column is stated once. A row is a list of cells, each its text and what it sorts by; the first row that is
 * written also gives the headings. */
typedef struct {
    json_t *headings, *cells;
} HtmlRow;

static void add_cell(HtmlRow *row, const char *heading, const char *text, json_t *key) {
    if (json_array_size(row->headings) == json_array_size(row->cells))
        json_array_append_new(row->headings, json_from_text(heading));
    json_array_append_new(row->cells, json_pack("[oo]", json_from_text(text), key));
}

static void add_text(HtmlRow *row, const char *heading, const char *text) {
    add_cell(row, heading, text, json_from_text(text));
}

static void add_number(HtmlRow *row, const char *heading, Quantity text, double value) {
    add_cell(row, heading, text.text, json_from_number(value));
}

static void add_cells(const HtmlPage *page, HtmlRow *row, const SceneEntry *entry) {
    Arena *arena = page->arena;
    const Cost *cost = entry->cost;
    const LoopReport *loop = entry->loop;
    add_text(row, entry->variant ? "Variant" : "Loop", entry->name);
    PerFigures per = per_figures_or_totals(cost, per_count(page->scene->view->per, entry->function, loop));
    add_number(row, "Expected", quantity_seconds(per.expected_seconds), per.expected_seconds);
    if (entry->variant) {
        double speedup = loop ? NAN : entry->variant->speedup;
        add_cell(row, "Speed-up", isnan(speedup) ? "" : arena_printf(arena, "%s\u00d7", quantity_plain(speedup).text),
                 json_from_number(speedup));
    }
    const char *verdict = entry->function->legal == LEGAL_NO ? "not legal" : wording_verdict(arena, cost);
    add_text(row, "Verdict", arena_printf(arena, "%s%s", verdict, wording_certainty_sign(cost->certainty)));
    add_number(row, arena_printf(arena, "%s/B", page->scene->work_unit),
               wording_intensity(cost, cost->traffic.intensity), cost->traffic.intensity);
    add_number(row, arena_printf(arena, "%ss", page->scene->work_unit), wording_count(per.work), per.work);
    add_number(row, "Footprint", quantity_bytes(cost->traffic.footprint_bytes), cost->traffic.footprint_bytes);
    VEC_EACH (level_name, page->level_names) {
        double bytes = NAN;
        for (size_t k = 0; k < cost->traffic.levels.count; k++)
            if (text_equal(level_key(page, cost, k), *level_name))
                bytes = per_bytes(&per, round(level_bytes(&cost->traffic.levels.items[k])));
        add_number(row, *level_name, isnan(bytes) ? (Quantity){""} : quantity_bytes(bytes), bytes);
    }
}

static void add_section(json_t *sections, const Section *section) {
    const Table *table = &section->table;
    if (!table->cells.count && !section->paragraphs.count)
        return;
    json_t *object = json_append_object(sections);
    json_put_text(object, "title", section->title);
    json_put_texts(object, "paragraphs", &section->paragraphs);
    json_t *columns = json_add_array(object, "columns"), *rows = json_add_array(object, "rows");
    VEC_EACH (column, table->columns)
        json_array_append_new(columns,
                              json_pack("[ob]", json_from_text(column->heading), column->alignment == ALIGN_RIGHT));
    for (size_t k = 0; k < table->cells.count; k += table->columns.count)
        json_array_append_new(rows, json_from_texts(table->cells.items + k, table->columns.count));
}

static void put_details(const HtmlPage *page, json_t *object, const SceneEntry *entry) {
    Arena *arena = page->arena;
    const FunctionReport *function = entry->function;
    const char *sizes = wording_sizes(arena, function);
    json_put_text(object, "conditions",
                  arena_printf(arena, "%s%son %s: %s", sizes, *sizes ? "; " : "", function->target->name,
                               wording_loop_conditions(arena, function, entry->loop)));
    Section summary = {.paragraphs = wording_summary(arena, entry->cost)};
    Section rewrite = {.title = "Rewrite", .paragraphs = wording_rewrite(arena, function)};
    Section notes = {.title = "Assumptions and remarks"}, regimes = {.title = "At other sizes"};
    VEC_EACH (note, entry->cost->notes)
        VEC_PUSH(
            arena, notes.paragraphs,
            arena_printf(arena, "%s%s", wording_note_lead(note->kind), wording_note(arena, note, function->loc.file)));
    for (size_t k = 0; !entry->loop && k < function->regimes.count; k++)
        VEC_PUSH(arena, regimes.paragraphs, function->regimes.items[k].message);

    json_t *sections = json_add_array(object, "sections");
    add_section(sections, &summary);
    add_section(sections, &rewrite);
    Terminal plain = {0};
    SectionList working = working_sections(arena, &plain, function, entry->loop);
    VEC_EACH (section, working)
        add_section(sections, section);
    add_section(sections, &regimes);
    add_section(sections, &notes);
}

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
    SourceLoc start = entry->loop ? entry->loop->span.start : entry->function->loc;
    json_put_number(object, "id", entry - page->scene->entries.items);
    json_put_number(object, "mark", entry->shown_by == SCENE_NONE ? NAN : (double)entry->shown_by);
    json_put_number(object, "depth", entry->depth);
    json_put_text(object, "label", entry->label);
    json_put_text(object, "bound", bound_name(cost->roof.bound));
    json_put(object, "file", file_index(page, start.file));
    json_put_number(object, "line", start.line);
    json_put_number(object, "endLine",
                    entry->loop && entry->loop->span.end.line ? entry->loop->span.end.line : start.line);
    json_put(object, "inlined", json_boolean(entry->loop && entry->loop->call));
    const char *verdict = wording_verdict(page->arena, cost);
    if (cost_work(cost) > 0)
        verdict = arena_printf(page->arena, "%s %s/B \u00b7 %s", wording_intensity(cost, cost->traffic.intensity).text,
                               wording_work_unit(cost), verdict);
    json_put_text(object, "brief", verdict);
    add_cells(page, &(HtmlRow){headings, json_add_array(object, "cells")}, entry);
    put_details(page, object, entry);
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
    HtmlPage page = {.arena = arena, .scene = scene, .sources = sources};
    find_levels(&page);
    json_t *root = json_object();
    json_t *headings = json_add_array(root, "headings"), *entries = json_add_array(root, "entries");
    VEC_EACH (entry, scene->entries)
        if (is_listed(scene, entry))
            put_entry(&page, json_append_object(entries), entry, headings);
    put_files(&page, root);
    json_put_number(root, "first", scene->marks.count && !scene->comparison ? scene->marks.items[0].entry : 0);
    return root;
}
