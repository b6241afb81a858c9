/* The charts of a sweep: lines along one axis, and heat maps over two. */
#include "analyzer/report/picture/charts.h"

#include "analyzer/report/wording.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { PLOT_HEIGHT = 300, MOST_LINES = 2 * PALETTE_SIZE, MOST_MAPS = 4 };

/* The variants that differ only along the chart's axes. */
typedef struct {
    const char *name;
    VEC(const SceneEntry *) members;
} SeriesFamily;
typedef VEC(SeriesFamily) FamilyList;

static double seconds_of(const SceneEntry *entry) { return entry->cost->expected.seconds; }
static double rate_of(const SceneEntry *entry) { return cost_expected_rate(entry->cost); }

static FamilyList find_families(Arena *arena, const Scene *scene, size_t across, size_t up) {
    const SweepAxisList *axes = &scene->comparison->axes;
    FamilyList families = {0};
    VEC_EACH (entry, scene->entries) {
        const Variant *variant = entry->variant;
        if (entry->loop || variant->point[across] < 0 || variant->point[up] < 0 || !(seconds_of(entry) > 0))
            continue;
        Text name = {.arena = arena};
        text_printf(&name, "%s", variant->series);
        for (size_t k = 0; k < axes->count; k++)
            if (k != across && k != up && variant->point[k] >= 0)
                text_printf(&name, ", %s=%" PRId64, axes->items[k].name, variant->point[k]);
        size_t at = 0;
        while (at < families.count && !text_equal(families.items[at].name, text_string(&name)))
            at++;
        if (at == families.count)
            VEC_PUSH(arena, families, (SeriesFamily){.name = text_string(&name)});
        VEC_PUSH(arena, families.items[at].members, entry);
    }
    return families;
}

static void open_entry(Canvas *canvas, const Scene *scene, const SceneEntry *entry) {
    canvas_open_group(canvas, (size_t)(entry - scene->entries.items),
                      scene_describe(canvas->arena, entry, scene_main_level(scene, entry->cost)));
}

static int by_point(const void *a, const void *b, void *axis) {
    int64_t first = (*(const SceneEntry *const *)a)->variant->point[*(size_t *)axis];
    int64_t second = (*(const SceneEntry *const *)b)->variant->point[*(size_t *)axis];
    return (first > second) - (first < second);
}

typedef double SweepQuantity(const SceneEntry *entry);

static void draw_family(Canvas *canvas, const Scene *scene, SeriesFamily *family, size_t axis, SweepQuantity *measure,
                        int style) {
    size_t count = family->members.count;
    qsort_r(family->members.items, count, sizeof *family->members.items, by_point, &axis);
    Spot *spots = ARENA_ARRAY(canvas->arena, Spot, count);
    for (size_t k = 0; k < count; k++)
        spots[k] = canvas_spot(canvas, (double)family->members.items[k]->variant->point[axis],
                               measure(family->members.items[k]));
    bool is_first_round = style < PALETTE_SIZE;
    canvas_path(canvas, spots, count, (Pen){style, 1.6, is_first_round ? NULL : "6 3", 0});
    for (size_t k = 0; k < count; k++) {
        open_entry(canvas, scene, family->members.items[k]);
        canvas_symbol(canvas, spots[k], style, style, 3.5, is_first_round);
        canvas_close_group(canvas);
    }
    bool illegal = family->members.items[0]->function->legal == LEGAL_NO;
    const char *name = arena_printf(canvas->arena, "%s%s", family->name, illegal ? " (not legal)" : "");
    canvas_symbol(canvas, canvas_legend(canvas, name), style, style, 4.5, is_first_round);
}

static void add_lines(Arena *arena, const Scene *scene, size_t axis, SweepQuantity *measure, Axis y,
                      ChartList *charts) {
    const SweepAxis *swept = &scene->comparison->axes.items[axis];
    FamilyList families = find_families(arena, scene, axis, axis);
    size_t shown = families.count < MOST_LINES ? families.count : MOST_LINES;
    Axis x = {.title = swept->name, .ticks = TICKS_COUNTS};
    for (size_t k = 0; k < shown; k++)
        VEC_EACH (member, families.items[k].members) {
            axis_include(&x, (double)(*member)->variant->point[axis]);
            axis_include(&y, measure(*member));
        }
    if (!(y.high > 0))
        return;
    const SceneEntry *original = NULL;
    VEC_EACH (entry, scene->entries)
        if (!entry->loop && entry->variant->is_baseline && entry->variant->point[axis] < 0)
            original = entry;
    if (original)
        axis_include(&y, measure(original));
    axis_pad(&x, 1.1, 1.1);
    axis_pad(&y, 1.3, 1.3);
    const char *title = arena_printf(arena, "%s against %s", y.title, swept->name);
    Canvas canvas = canvas_new(arena, title, PLOT_HEIGHT);
    canvas_axes(&canvas, x, y);
    if (original) {
        Spot from = canvas_spot(&canvas, x.high, measure(original)), to = {canvas.left, from.y};
        canvas_line(&canvas, from, to, (Pen){TONE_MUTED, 1, "4 3", 0});
        canvas_label_line(&canvas, from, to, TONE_MUTED, original->label);
    }
    for (size_t k = 0; k < shown; k++)
        draw_family(&canvas, scene, &families.items[k], axis, measure, (int)k);
    if (shown < families.count)
        canvas_legend(&canvas, arena_printf(arena, "and %zu slower ones, in the table", families.count - shown));
    VEC_PUSH(arena, *charts, (Chart){"lines", title, canvas, false});
}

/* The first two axes that are, or are not, sizes of the problem; SCENE_NONE where there are fewer. */
static void find_axes(const Scene *scene, bool is_size, size_t found[2]) {
    found[0] = found[1] = SCENE_NONE;
    for (size_t k = 0, count = 0; scene->comparison && k < scene->comparison->axes.count && count < 2; k++)
        if (scene->comparison->axes.items[k].is_size == is_size && scene->comparison->axes.items[k].values.count > 1)
            found[count++] = k;
}

void chart_sweep_lines(Arena *arena, const Scene *scene, ChartList *charts) {
    size_t sizes[2], steps[2];
    find_axes(scene, true, sizes);
    find_axes(scene, false, steps);
    Axis time = {.title = "Expected time", .ticks = TICKS_SECONDS};
    if (sizes[0] != SCENE_NONE) {
        Axis rate = {.title = arena_printf(arena, "Expected %s/s", scene->work_unit), .ticks = TICKS_SI};
        add_lines(arena, scene, sizes[0], rate_of, rate, charts);
        add_lines(arena, scene, sizes[0], seconds_of, time, charts);
    } else if (steps[0] != SCENE_NONE && steps[1] == SCENE_NONE)
        add_lines(arena, scene, steps[0], seconds_of, time, charts);
}

/* From pale yellow for the fastest to dark blue. Lightness alone carries the order, so any eye can read it. */
static const char *heat_colour(Arena *arena, double share) {
    static const double stops[][3] = {{255, 247, 188}, {134, 205, 170}, {44, 127, 184}, {20, 36, 100}};
    size_t last = COUNT_OF(stops) - 1;
    double position = fmin(fmax(share, 0), 0.999) * (double)last;
    const double *low = stops[(size_t)position], *high = stops[(size_t)position + 1];
    long colour = 0;
    for (size_t k = 0; k < 3; k++)
        colour = colour << 8 | lround(low[k] + (high[k] - low[k]) * (position - floor(position)));
    return arena_printf(arena, "#%06lx", colour);
}

static size_t index_on(const SweepAxis *axis, int64_t value) {
    size_t below = 0;
    VEC_EACH (other, axis->values)
        below += *other < value;
    return below;
}

static void draw_cell(Canvas *canvas, Spot corner, Spot size, double share, const SceneEntry *entry) {
    Arena *arena = canvas->arena;
    text_printf(
        &canvas->shapes, "<rect class=\"cell\" x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\" fill=\"%s\"/>\n",
        corner.x + 0.5, corner.y + 0.5, fmax(size.x - 1, 0.5), fmax(size.y - 1, 0.5), heat_colour(arena, share));
    const char *time =
        entry->function->legal == LEGAL_NO ? "illegal" : arena_strdup(arena, quantity_seconds(seconds_of(entry)).text);
    bool fits = canvas_text_width(time) + 6 < size.x && size.y > CANVAS_FONT + 3, wins = entry->variant->is_winner;
    if (fits || wins)
        text_printf(&canvas->labels, "<text x=\"%.1f\" y=\"%.1f\" text-anchor=\"middle\" fill=\"%s\"%s>%s</text>\n",
                    corner.x + size.x / 2, corner.y + size.y / 2 + 4, share > 0.58 ? "#ffffff" : "#000000",
                    wins ? " font-weight=\"bold\" text-decoration=\"underline\"" : "", fits ? time : "*");
}

static void draw_heat_axes(Canvas *canvas, const SweepAxis *across, const SweepAxis *up, Spot cell) {
    Arena *arena = canvas->arena;
    VEC_EACH (value, across->values)
        if (index_on(across, *value) % (size_t)ceil(44 / cell.x) == 0)
            canvas_text(canvas,
                        (Spot){canvas->left + ((double)index_on(across, *value) + 0.5) * cell.x, canvas->bottom + 14},
                        0, "middle", TONE_MUTED, arena_printf(arena, "%" PRId64, *value));
    VEC_EACH (value, up->values)
        if (index_on(up, *value) % (size_t)ceil(15 / cell.y) == 0)
            canvas_text(canvas,
                        (Spot){canvas->left - 6, canvas->bottom - ((double)index_on(up, *value) + 0.5) * cell.y}, 0,
                        "end", TONE_MUTED, arena_printf(arena, "%" PRId64, *value));
    canvas_text(canvas, (Spot){(canvas->left + canvas->right) / 2, canvas->bottom + 33}, 0, "middle", TONE_INK,
                across->name);
    canvas_text(canvas, (Spot){16, (canvas->top + canvas->bottom) / 2}, -90, "middle", TONE_INK, up->name);
}

static void add_heat_map(Arena *arena, const Scene *scene, const SeriesFamily *family, const size_t axes[2],
                         ChartList *charts) {
    const SweepAxis *across = &scene->comparison->axes.items[axes[0]], *up = &scene->comparison->axes.items[axes[1]];
    const char *title = arena_printf(arena, "Expected time of %s", family->name);
    Canvas canvas = canvas_new(arena, title, PLOT_HEIGHT + 100);
    Spot cell = {(canvas.right - canvas.left) / (double)across->values.count,
                 (canvas.bottom - canvas.top) / (double)up->values.count};
    Axis times = {0};
    VEC_EACH (member, family->members)
        axis_include(&times, seconds_of(*member));
    double range = fmax(times.high / times.low, 1.05);
    VEC_EACH (member, family->members) {
        const int64_t *point = (*member)->variant->point;
        Spot corner = {canvas.left + (double)index_on(across, point[axes[0]]) * cell.x,
                       canvas.bottom - (double)(index_on(up, point[axes[1]]) + 1) * cell.y};
        open_entry(&canvas, scene, *member);
        draw_cell(&canvas, corner, cell, log(seconds_of(*member) / times.low) / log(range), *member);
        canvas_close_group(&canvas);
    }
    draw_heat_axes(&canvas, across, up, cell);
    for (int step = 0; step <= 4; step++) {
        Spot at = canvas_legend(&canvas, quantity_seconds(times.low * pow(range, step / 4.0)).text);
        text_printf(&canvas.shapes,
                    "<rect x=\"%.1f\" y=\"%.1f\" width=\"16\" height=\"12\" fill=\"%s\" stroke=\"#888888\"/>\n",
                    at.x - 8, at.y - 6, heat_colour(arena, step / 4.0));
    }
    VEC_PUSH(arena, *charts, (Chart){"heat-map", title, canvas, false});
}

void chart_heat_maps(Arena *arena, const Scene *scene, ChartList *charts) {
    size_t axes[2];
    find_axes(scene, false, axes);
    if (axes[1] == SCENE_NONE)
        find_axes(scene, true, axes);
    if (axes[1] == SCENE_NONE)
        return;
    FamilyList families = find_families(arena, scene, axes[0], axes[1]);
    for (size_t k = 0; k < families.count && k < MOST_MAPS; k++)
        add_heat_map(arena, scene, &families.items[k], axes, charts);
}
