#include "analyzer/report/html/cells.h"

#include "analyzer/report/json_value.h"
#include "analyzer/report/wording.h"
#include "models/report/per.h"

/* Main memory has one column, whatever each target calls it. */
static const char *level_key(const Scene *scene, const Cost *cost, size_t level) {
    return scene->target_count > 1 && level + 1 == cost->traffic.levels.count ? "Memory"
                                                                              : cost->traffic.levels.items[level].name;
}

StringList html_level_names(Arena *arena, const Scene *scene) {
    StringList names = {0};
    for (int last = 0; last < 2; last++)
        VEC_EACH (entry, scene->entries)
            for (size_t k = 0; !entry->loop && k < entry->cost->traffic.levels.count; k++)
                if ((k + 1 == entry->cost->traffic.levels.count) == last)
                    strings_add_once(arena, &names, level_key(scene, entry->cost, k));
    return names;
}

/* Each column is stated once: the first row that is written also gives the headings. */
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

static const char *remedy_in_brief(Arena *arena, const Finding *finding) {
    const char *remedy = !finding ? NULL : finding->with ? finding->with : finding->help;
    if (!remedy)
        return "";
    return !(finding->gain > 0) ? remedy
                                : arena_printf(arena, "%s\u00d7: %s", quantity_plain(finding->gain).text, remedy);
}

static void add_profile_cells(Arena *arena, HtmlRow *row, const SceneEntry *entry) {
    const ProfileRow *nest = entry->row;
    add_text(row, "Nest", entry->label);
    add_number(row, "Share", wording_percent(nest->time_share), nest->time_share);
    add_number(row, "Self", quantity_seconds(nest->expected_seconds), nest->expected_seconds);
    add_text(row, "Held by",
             arena_printf(arena, "%s%s", nest->hottest ? wording_holder(arena, &nest->hottest->cost) : "",
                          wording_certainty_sign(nest->certainty)));
    add_text(row, "Remedy", remedy_in_brief(arena, nest->finding));
    add_text(row, "Called from", strings_join(arena, &nest->callers, ", "));
}

static void add_loop_cells(Arena *arena, const Scene *scene, const StringList *level_names, HtmlRow *row,
                           const SceneEntry *entry) {
    const Cost *cost = entry->cost;
    const LoopReport *loop = entry->loop;
    add_cell(row, entry->variant ? "Variant" : "Loop", entry->name, json_from_text(entry->label));
    PerFigures per = per_figures_or_totals(cost, per_count(scene->view->per, entry->function, loop));
    add_number(row, "Expected", quantity_seconds(per.expected_seconds), per.expected_seconds);
    if (entry->variant) {
        double speedup = loop ? NAN : entry->variant->speedup;
        add_cell(row, "Speed-up", isnan(speedup) ? "" : arena_printf(arena, "%s\u00d7", quantity_plain(speedup).text),
                 json_from_number(speedup));
    }
    const char *verdict = entry->function->legal == LEGAL_NO ? "not legal" : wording_headline(arena, cost);
    add_text(row, "Verdict", arena_printf(arena, "%s%s", verdict, wording_certainty_sign(cost->certainty)));
    add_number(row, arena_printf(arena, "%s %s/B", VEC_LAST(*level_names), scene->work_unit),
               wording_intensity(cost, cost->traffic.intensity), cost->traffic.intensity);
    add_number(row, arena_printf(arena, "%ss", scene->work_unit), wording_count(per.work), per.work);
    add_number(row, "Footprint", quantity_bytes(cost->traffic.footprint_bytes), cost->traffic.footprint_bytes);
    VEC_EACH (level_name, *level_names) {
        double bytes = NAN;
        for (size_t k = 0; k < cost->traffic.levels.count; k++)
            if (text_equal(level_key(scene, cost, k), *level_name))
                bytes = per_bytes(&per, round(level_bytes(&cost->traffic.levels.items[k])));
        add_number(row, *level_name, isnan(bytes) ? (Quantity){""} : quantity_bytes(bytes), bytes);
    }
}

json_t *html_cells(Arena *arena, const Scene *scene, const StringList *level_names, const SceneEntry *entry,
                   json_t *headings) {
    HtmlRow row = {headings, json_array()};
    if (entry->row)
        add_profile_cells(arena, &row, entry);
    else
        add_loop_cells(arena, scene, level_names, &row, entry);
    return row.cells;
}
