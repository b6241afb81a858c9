#include "analyzer/report/html/html.h"

#include "analyzer/report/html/assets.h"
#include "analyzer/report/html/data.h"
#include "analyzer/report/html/remarks.h"
#include "analyzer/report/json_value.h"
#include "analyzer/report/picture/charts.h"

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
        text_printf(&text, "<figure class=\"card %s\"", chart->kind);
        if (chart->zooms) {
            Text axes = {.arena = arena};
            json_write_compact(&axes, html_axes(&chart->canvas));
            text_printf(&text, " data-axes=\"%s\"", markup_escape(arena, text_string(&axes)));
        }
        text_printf(&text, ">\n");
        canvas_write(&text, &chart->canvas, chart->description, 0);
        text_printf(&text, "</figure>\n");
    }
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

/* The modules become one, each after those that it imports, and without its lines of `import`. */
static const char *script_of(Arena *arena) {
    const unsigned char *const modules[] = {page_js,  zoom_js,   chart_js,   roofline_js,
                                            table_js, source_js, details_js, report_js};
    Text script = {.arena = arena};
    for (size_t k = 0; k < COUNT_OF(modules); k++)
        for (const char *line = (const char *)modules[k]; *line;) {
            size_t length = strcspn(line, "\n");
            length += line[length] != '\0';
            if (!text_starts_with(line, "import "))
                text_append(&script, line, length);
            line += length;
        }
    return text_string(&script);
}

/* The template is filled in one pass, so a slot's name in the user's text stays text. */
void html_write(Text *out, const Scene *scene, const SourceSet *sources) {
    Arena *arena = out->arena;
    const char *const slots[][2] = {
        {"{{title}}", markup_escape(arena, scene->title)},
        {"{{layout}}", scene->comparison   ? "comparison"
                       : scene->is_program ? "analysis program"
                                           : "analysis"},
        {"{{remarks}}", html_remarks(arena, scene)},
        {"{{charts}}", charts_of(arena, scene)},
        {"{{data}}", data_of(arena, scene, sources)},
        {"{{style}}", (const char *)report_css},
        {"{{script}}", script_of(arena)},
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
