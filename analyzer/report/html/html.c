#include "analyzer/report/html/html.h"

#include "analyzer/report/html/assets.h"
#include "analyzer/report/html/data.h"
#include "analyzer/report/json_value.h"
#include "analyzer/report/picture/charts.h"
#include "analyzer/report/wording.h"

#include <string.h>

static const char *charts_of(Arena *arena, const Scene *scene) {
    ChartList charts = {0};
    chart_roofline(arena, scene, &charts);
    chart_heat_maps(arena, scene, &charts);
    chart_sweep_lines(arena, scene, &charts);
    chart_traffic_curves(arena, scene, &charts);
    chart_energy(arena, scene, &charts);
    Text text = {.arena = arena};
    VEC_EACH (chart, charts) {
        text_printf(&text, "<figure class=\"card %s\">\n", chart->kind);
        canvas_write(&text, &chart->canvas, chart->description, 0);
        text_printf(&text, "</figure>\n");
    }
    return text_string(&text);
}

static const char *remarks_of(Arena *arena, const Scene *scene) {
    StringList remarks = {0};
    for (size_t k = 0; scene->comparison && k < scene->comparison->conclusions.count; k++)
        VEC_PUSH(arena, remarks, scene->comparison->conclusions.items[k]);
    VEC_EACH (entry, scene->entries) {
        const char *caveat = wording_target_caveat(entry->function->target);
        if (caveat && !strings_contain(&remarks, caveat))
            VEC_PUSH(arena, remarks, caveat);
    }
    if (scene->view->per)
        VEC_PUSH(arena, remarks,
                 arena_printf(arena, "In the table, work, traffic and time are per %s.", scene->view->per));
    Text text = {.arena = arena};
    VEC_EACH (remark, remarks)
        text_printf(&text, "<p>%s</p>\n", markup_escape(arena, *remark));
    return text_string(&text);
}

/* JSON holds `<` only inside strings, where it can be escaped; then nothing in it can end its element. */
static const char *data_of(Arena *arena, const Scene *scene, const SourceSet *sources) {
    Text json = {.arena = arena}, safe = {.arena = arena};
    json_write_compact(&json, html_data(arena, scene, sources));
    for (const char *rest = text_string(&json); *rest;) {
        size_t length = strcspn(rest, "<");
        text_append(&safe, rest, length);
        text_printf(&safe, "%s", rest[length] ? "\\u003c" : "");
        rest += length + (rest[length] != '\0');
    }
    return text_string(&safe);
}

/* The template is filled in one pass, so a slot's name in the user's text stays text. */
void html_write(Text *out, const Scene *scene, const SourceSet *sources) {
    Arena *arena = out->arena;
    const char *const slots[][2] = {
        {"{{title}}", markup_escape(arena, scene->title)},
        {"{{layout}}", scene->comparison ? "comparison" : "analysis"},
        {"{{remarks}}", remarks_of(arena, scene)},
        {"{{charts}}", charts_of(arena, scene)},
        {"{{data}}", data_of(arena, scene, sources)},
        {"{{style}}", (const char *)report_css},
        {"{{script}}", (const char *)report_js},
    };
    for (const char *rest = (const char *)page_html; *rest;) {
        size_t slot = 0;
        while (slot < COUNT_OF(slots) && !text_starts_with(rest, slots[slot][0]))
            slot++;
        if (slot == COUNT_OF(slots)) {
            text_append(out, rest++, 1);
            continue;
        }
        text_append(out, slots[slot][1], strlen(slots[slot][1]));
        rest += strlen(slots[slot][0]);
    }
}
