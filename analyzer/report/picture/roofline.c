/* The roofline. On one target each level of memory has a colour and a shape, and a nest has a point at each. With
 * several targets the colour tells the target, and only the levels that matter are drawn. */
#include "analyzer/report/picture/charts.h"

#include "analyzer/report/wording.h"

#include <math.h>

enum { PLOT_HEIGHT = 400, FEW_MARKS = 8, MOST_LABELS = 14, MOST_CEILINGS = 4, MEMORY_STYLE = 3 };
/* The axes reach at most this factor beyond the ridges. An outlier is drawn on the frame, and leaves the rest room. */
static const double furthest_alone = 1e6, furthest_in_crowd = 30;

typedef struct {
    Spot from, to;
    Pen pen;
    const char *text;
} Caption;

typedef struct {
    Arena *arena;
    const Scene *scene;
    Canvas canvas;
    const char *rate_unit;
    bool by_target, crowded, sized_by_time;
    RoofList ceilings;
    VEC(Caption) captions; /* of lines; placed last, and moved to the legend if there is no room */
    size_t on_frame;
    bool has_bounds, has_ranges, has_arrows, has_illegal;
} Drawing;

/* The palette's index for level `level` of `count`: main memory is always a red circle. */
static int level_style(size_t level, size_t count) {
    return level + 1 == count ? MEMORY_STYLE : (int)level + (level >= MEMORY_STYLE);
}

static bool is_drawable(double value) { return value > 0 && isfinite(value); }

static bool shows_level(const Drawing *drawing, const Cost *cost, size_t level) {
    return !drawing->by_target || level == scene_main_level(drawing->scene, cost) ||
           limit_is_level(cost->roof.limit, level);
}

/* In a crowd, a roof that few marks have to do with is left out. */
static bool matters(const Drawing *drawing, const Roof *roof) {
    return roof->marks > (drawing->crowded && !drawing->by_target ? drawing->scene->marks.count / 20 : 0);
}

static bool shows_slope(const Drawing *drawing, size_t machine, size_t level) {
    const RoofList *slopes = &drawing->scene->machines.items[machine].slopes;
    return is_drawable(slopes->items[level].rate) &&
           (level + 1 == slopes->count || (!drawing->by_target && machine == 0) ||
            matters(drawing, &slopes->items[level]));
}

static int tone_of(const Drawing *drawing, const SceneMachine *machine, size_t level) {
    return drawing->by_target ? (int)machine->target_index : level_style(level, machine->slopes.count);
}

static Spot main_spot(const Drawing *drawing, const Cost *cost) {
    double intensity = cost->traffic.levels.items[scene_main_level(drawing->scene, cost)].intensity;
    return canvas_spot(&drawing->canvas, is_drawable(intensity) ? intensity : INFINITY, cost_expected_rate(cost));
}

/* All the ceilings of a lone nest; otherwise those that hold the heaviest ones. */
static void choose_ceilings(Drawing *drawing) {
    const Scene *scene = drawing->scene;
    for (size_t k = 0; k < scene->marks.count && !drawing->crowded && !drawing->by_target; k++)
        VEC_EACH (ceiling, scene->marks.items[k].cost->expected.ceilings) {
            bool wanted = (ceiling->holds || scene->marks.count == 1) && is_drawable(ceiling->rate) &&
                          ceiling->rate < 0.9 * scene->marks.items[k].cost->roof.peak;
            VEC_EACH (other, drawing->ceilings)
                wanted &= fabs(log(other->rate / ceiling->rate)) > 0.25;
            if (wanted && drawing->ceilings.count < MOST_CEILINGS)
                VEC_PUSH(drawing->arena, drawing->ceilings, (Roof){ceiling_name(ceiling->kind), ceiling->rate, 1});
        }
}

static void include_cost(const Drawing *drawing, const Cost *cost, Axis *x, Axis *y) {
    for (size_t k = 0; k < cost->traffic.levels.count; k++)
        if (drawing->crowded ? k == scene_main_level(drawing->scene, cost) : shows_level(drawing, cost, k))
            axis_include(x, cost->traffic.levels.items[k].intensity);
    for (size_t k = 0; k < COUNT_OF(cost->traffic.intensity_range) && !drawing->crowded; k++)
        axis_include(x, cost->traffic.intensity_range[k]);
    axis_include(y, cost_expected_rate(cost));
}

static void draw_axes(Drawing *drawing) {
    const Scene *scene = drawing->scene;
    Axis x = {.title = arena_printf(drawing->arena, "Intensity (%s/B)", scene->work_unit)};
    Axis y = {.title = arena_printf(drawing->arena, "Performance (%s)", drawing->rate_unit), .ticks = TICKS_SI};
    VEC_EACH (machine, scene->machines) {
        axis_include(&y, machine->highest_peak);
        axis_include(&y, machine->highest_peak / 10);
        axis_include(&x, 3 * roofline_ridge(machine->highest_peak, VEC_LAST(machine->slopes).rate));
        VEC_EACH (slope, machine->slopes)
            axis_include(&x, roofline_ridge(machine->highest_peak, slope->rate) / (drawing->by_target ? 1 : 5));
    }
    const Axis corners_x = x, corners_y = y;
    VEC_EACH (mark, scene->marks) {
        include_cost(drawing, mark->cost, &x, &y);
        if (mark->origin)
            include_cost(drawing, mark->origin, &x, &y);
    }
    double furthest = drawing->crowded && !scene->comparison ? furthest_in_crowd : furthest_alone;
    if (corners_x.high > 0) {
        x.low = fmax(x.low, corners_x.low / furthest);
        x.high = fmin(x.high, corners_x.high * furthest);
        y.low = fmax(y.low, corners_y.low / furthest / 10);
    }
    VEC_EACH (point, scene->view->measured) {
        axis_include(&x, measured_intensity(point));
        axis_include(&y, measured_rate(point));
    }
    axis_pad(&x, 2, 2.5);
    axis_pad(&y, 2.5, pow(fmax(y.high / y.low, 1), 0.06) * 1.2);
    canvas_axes(&drawing->canvas, x, y);
}

static void draw_roof_line(Drawing *drawing, Spot from, Spot to, Pen pen, const char *caption) {
    canvas_line(&drawing->canvas, from, to, pen);
    canvas_reserve_line(&drawing->canvas, from, to);
    VEC_PUSH(drawing->arena, drawing->captions, (Caption){from, to, pen, caption});
}

static double fastest_slope(const Drawing *drawing, size_t machine) {
    const RoofList *slopes = &drawing->scene->machines.items[machine].slopes;
    double fastest = 0;
    for (size_t k = 0; k < slopes->count; k++)
        fastest = shows_slope(drawing, machine, k) ? fmax(fastest, slopes->items[k].rate) : fastest;
    return fastest > 0 ? fastest : INFINITY;
}

static void draw_flat(Drawing *drawing, size_t machine, const Roof *roof, Pen pen, const char *suffix) {
    const Canvas *canvas = &drawing->canvas;
    draw_roof_line(
        drawing, canvas_spot(canvas, INFINITY, roof->rate),
        canvas_spot(canvas, roofline_ridge(roof->rate, fastest_slope(drawing, machine)), roof->rate), pen,
        arena_printf(drawing->arena, "%s %s%s", roof->name, quantity_si(roof->rate, drawing->rate_unit).text, suffix));
}

static void draw_machine(Drawing *drawing, const SceneMachine *machine) {
    const Scene *scene = drawing->scene;
    size_t index = (size_t)(machine - scene->machines.items);
    const Canvas *canvas = &drawing->canvas;
    bool is_second_view = false, has_other_views = false;
    VEC_EACH (other, scene->machines) {
        has_other_views |= other != machine && other->target_index == machine->target_index;
        is_second_view |= other < machine && other->target_index == machine->target_index;
    }
    const char *suffix =
        has_other_views ? arena_printf(drawing->arena, ", %s", wording_cores(machine->threads).text) : "";
    Pen pen = {drawing->by_target ? (int)machine->target_index : TONE_INK, 2, is_second_view ? "9 4" : NULL, 0};
    VEC_EACH (peak, machine->peaks)
        if (peak->rate == machine->highest_peak || matters(drawing, peak))
            draw_flat(drawing, index, peak, pen, suffix);
    for (size_t k = machine->slopes.count; k-- > 0;) {
        const Roof *slope = &machine->slopes.items[k];
        double top = machine->highest_peak > 0 ? machine->highest_peak : canvas->y.high;
        double start = fmax(canvas->x.low, canvas->y.low / slope->rate), end = fmin(canvas->x.high, top / slope->rate);
        if (!shows_slope(drawing, index, k) || start >= end)
            continue;
        pen.tone = tone_of(drawing, machine, k);
        pen.width = k + 1 == machine->slopes.count ? 2 : 1.4;
        draw_roof_line(
            drawing, canvas_spot(canvas, start, start * slope->rate), canvas_spot(canvas, end, end * slope->rate), pen,
            arena_printf(drawing->arena, "%s %s%s", slope->name, quantity_si(slope->rate, "B/s").text, suffix));
    }
}

static void draw_ridge(Drawing *drawing, const SceneMachine *machine) {
    Canvas *canvas = &drawing->canvas;
    double ridge = roofline_ridge(machine->highest_peak, VEC_LAST(machine->slopes).rate);
    if (!is_drawable(ridge))
        return;
    int tone = drawing->by_target ? (int)machine->target_index : TONE_MUTED;
    Spot top = canvas_spot(canvas, ridge, machine->highest_peak), foot = {top.x, canvas->bottom};
    Pen pen = {tone, 1, "1 3", 0};
    canvas_line(canvas, top, foot, pen);
    canvas_reserve_line(canvas, top, foot);
    VEC_PUSH(drawing->arena, drawing->captions,
             (Caption){{top.x, foot.y - 3},
                       {top.x + 45, foot.y - 3},
                       pen,
                       arena_printf(drawing->arena, "ridge %s", quantity_plain(ridge).text)});
}

static void draw_tee(Canvas *canvas, Spot from, Spot end, Pen pen) {
    Spot half = from.x == end.x ? (Spot){4, 0} : (Spot){0, 4};
    canvas_line(canvas, from, end, pen);
    canvas_open_pinned(canvas, end);
    canvas_line(canvas, (Spot){end.x - half.x, end.y - half.y}, (Spot){end.x + half.x, end.y + half.y}, pen);
    canvas_close_group(canvas);
}

/* The range that assumptions span at main memory, and the way up to the roofline's bound. */
static void draw_whiskers(Drawing *drawing, const Cost *cost, int tone) {
    Canvas *canvas = &drawing->canvas;
    double rate = cost_expected_rate(cost);
    Spot at = main_spot(drawing, cost), memory = canvas_spot(canvas, cost->traffic.intensity, rate);
    for (size_t k = 0; k < COUNT_OF(cost->traffic.intensity_range); k++) {
        Spot end = canvas_spot(canvas, cost->traffic.intensity_range[k], rate);
        if (is_drawable(cost->traffic.intensity_range[k]) && fabs(end.x - memory.x) > 4) {
            draw_tee(canvas, memory, end, (Pen){tone, 1.4, NULL, 0});
            if (!drawing->crowded)
                canvas_reserve_line(canvas, memory, end);
            drawing->has_ranges = true;
        }
    }
    Spot bound = {at.x, canvas_spot(canvas, 1, cost->roof.attainable_flops).y};
    if (!drawing->crowded && is_drawable(cost->roof.attainable_flops) && bound.y < at.y - 8) {
        draw_tee(canvas, at, bound, (Pen){.tone = TONE_MUTED});
        canvas_reserve_line(canvas, at, bound);
        drawing->has_bounds = true;
    }
}

static void draw_lesser_points(Drawing *drawing, const Mark *mark) {
    Canvas *canvas = &drawing->canvas;
    const Cost *cost = mark->cost;
    const SceneMachine *machine = &drawing->scene->machines.items[mark->machine];
    text_printf(&canvas->shapes, "<g class=\"lesser\"%s>\n", drawing->crowded ? " opacity=\"0.3\"" : "");
    for (int pass = drawing->crowded; pass < 2; pass++)
        for (size_t k = 0; k < cost->traffic.levels.count; k++) {
            if (k == scene_main_level(drawing->scene, cost) || !shows_level(drawing, cost, k) ||
                !is_drawable(cost->traffic.levels.items[k].intensity))
                continue;
            Spot at = canvas_spot(canvas, cost->traffic.levels.items[k].intensity, cost_expected_rate(cost));
            if (at.x == canvas->left || at.x == canvas->right)
                continue;
            if (pass == 0) {
                canvas_line(canvas, at, main_spot(drawing, cost), (Pen){TONE_MUTED, 0.7, NULL, 0.6});
                canvas_reserve_disc(canvas, at, 5);
                continue;
            }
            const char *tooltip = scene_describe(drawing->arena, &drawing->scene->entries.items[mark->entry], k);
            text_printf(&canvas->shapes, "<g><title>%s</title>\n", markup_escape(drawing->arena, tooltip));
            canvas_symbol(canvas, at, level_style(k, cost->traffic.levels.count), tone_of(drawing, machine, k),
                          drawing->crowded ? 2.5 : 4, false);
            canvas_close_group(canvas);
        }
    if (drawing->crowded)
        draw_whiskers(drawing, cost, tone_of(drawing, machine, cost->traffic.levels.count - 1));
    canvas_close_group(canvas);
}

/* Where points are sized by time, the area above the least is in proportion to it. */
static double radius_of(const Drawing *drawing, const Mark *mark) {
    const double least = 2.8, most = 10, heaviest = drawing->scene->marks.items[0].weight;
    if (!drawing->sized_by_time)
        return drawing->crowded ? 3.5 : 5;
    return sqrt(least * least + (most * most - least * least) * mark->weight / heaviest);
}

static void draw_main_point(Drawing *drawing, const Mark *mark) {
    const Cost *cost = mark->cost;
    const SceneMachine *machine = &drawing->scene->machines.items[mark->machine];
    size_t level = scene_main_level(drawing->scene, cost);
    double radius = radius_of(drawing, mark);
    if (!drawing->crowded)
        draw_whiskers(drawing, cost, tone_of(drawing, machine, cost->traffic.levels.count - 1));
    canvas_symbol(&drawing->canvas, main_spot(drawing, cost), level_style(level, cost->traffic.levels.count),
                  mark->is_illegal ? TONE_MUTED : tone_of(drawing, machine, level), radius, true);
    canvas_reserve_disc(&drawing->canvas, main_spot(drawing, cost), radius + 1);
    Spot at = main_spot(drawing, cost);
    drawing->on_frame +=
        at.x == drawing->canvas.left || at.x == drawing->canvas.right || at.y == drawing->canvas.bottom;
    drawing->has_illegal |= mark->is_illegal;
}

static void draw_arrow(Drawing *drawing, const Mark *mark) {
    Canvas *canvas = &drawing->canvas;
    Spot from = main_spot(drawing, mark->origin), to = main_spot(drawing, mark->cost);
    bool faint = drawing->crowded && mark->weight == 0;
    canvas_arrow(canvas, from, to,
                 (Pen){TONE_INK, faint ? 0.5 : 1.2, mark->is_illegal ? "3 3" : NULL, faint ? 0.25 : 0});
    if (!faint)
        canvas_reserve_line(canvas, from, to);
    if (!drawing->scene->comparison) {
        canvas_symbol(canvas, from, MEMORY_STYLE, TONE_MUTED, 4, false);
        canvas_reserve_disc(canvas, from, 5);
    }
    drawing->has_arrows = true;
}

/* The lesser points of all marks go under the main ones, and the heaviest mark on top. */
static void draw_marks(Drawing *drawing) {
    const Scene *scene = drawing->scene;
    VEC_EACH (mark, scene->marks)
        if (mark->origin) {
            text_printf(&drawing->canvas.shapes, "<g data-leads-to=\"%zu\">\n", mark->entry);
            draw_arrow(drawing, mark);
            canvas_close_group(&drawing->canvas);
        }
    for (int pass = 0; pass < 2; pass++)
        for (size_t k = scene->marks.count; k-- > 0;) {
            const Mark *mark = &scene->marks.items[k];
            canvas_open_group(&drawing->canvas, mark->entry,
                              scene_describe(drawing->arena, &scene->entries.items[mark->entry],
                                             scene_main_level(scene, mark->cost)));
            (pass ? draw_main_point : draw_lesser_points)(drawing, mark);
            canvas_close_group(&drawing->canvas);
        }
}

static Spot measured_spot(const Drawing *drawing, const Measured *point) {
    return canvas_spot(&drawing->canvas, measured_intensity(point), measured_rate(point));
}

static void draw_measured(Drawing *drawing) {
    Canvas *canvas = &drawing->canvas;
    VEC_EACH (point, drawing->scene->view->measured) {
        text_printf(&canvas->shapes, "<g class=\"measured\"><title>%s: measured at %s, %s %s/B</title>\n",
                    markup_escape(drawing->arena, point->name),
                    quantity_si(measured_rate(point), drawing->rate_unit).text,
                    quantity_plain(measured_intensity(point)).text, drawing->scene->work_unit);
        canvas_symbol(canvas, measured_spot(drawing, point), SHAPE_STAR, TONE_INK, 4.5, true);
        canvas_close_group(canvas);
        canvas_reserve_disc(canvas, measured_spot(drawing, point), 6);
    }
}

static void draw_labels(Drawing *drawing) {
    const Scene *scene = drawing->scene;
    Canvas *canvas = &drawing->canvas;
    VEC_EACH (caption, drawing->captions)
        if (canvas_label_line(canvas, caption->from, caption->to, caption->pen.tone, caption->text))
            caption->text = NULL;
    for (size_t k = 0; k < scene->view->measured.count && k < MOST_LABELS; k++)
        canvas_label_spot(canvas, measured_spot(drawing, &scene->view->measured.items[k]), TONE_INK,
                          scene->view->measured.items[k].name);
    canvas_open_layers(canvas, "class=\"names\"");
    StringList done = {0};
    for (size_t k = 0; k < scene->marks.count && done.count < MOST_LABELS; k++) {
        const Mark *mark = &scene->marks.items[k];
        if (strings_contain(&done, mark->label) || (drawing->crowded && scene->comparison && mark->weight == 0))
            continue;
        VEC_PUSH(drawing->arena, done, mark->label);
        canvas_label_spot(canvas, main_spot(drawing, mark->cost), TONE_INK, mark->label);
        if (mark->origin && !scene->comparison)
            canvas_label_spot(canvas, main_spot(drawing, mark->origin), TONE_MUTED, "as written");
    }
    canvas_close_layers(canvas);
}

static void draw_key(Drawing *drawing) {
    const Scene *scene = drawing->scene;
    Canvas *canvas = &drawing->canvas;
    if (drawing->by_target)
        VEC_EACH (machine, scene->machines)
            canvas_symbol(canvas, canvas_legend(canvas, machine->name), MEMORY_STYLE, (int)machine->target_index, 4.5,
                          true);
    else if (scene->machines.count) {
        const RoofList *slopes = &scene->machines.items[0].slopes;
        for (size_t k = 0; k < slopes->count; k++) {
            int style = level_style(k, slopes->count);
            canvas_symbol(canvas, canvas_legend(canvas, slopes->items[k].name), style, style, 4.5, true);
        }
    }
    VEC_EACH (caption, drawing->captions)
        if (caption->text) {
            Spot at = canvas_legend(canvas, caption->text);
            canvas_line(canvas, (Spot){at.x - 9, at.y}, (Spot){at.x + 9, at.y}, caption->pen);
        }
    if (drawing->has_bounds) {
        Spot at = canvas_legend(canvas, "from expected up to bound");
        draw_tee(canvas, (Spot){at.x, at.y + 6}, (Spot){at.x, at.y - 6}, (Pen){.tone = TONE_MUTED});
    }
    if (drawing->has_ranges) {
        Spot at = canvas_legend(canvas, "range of assumptions");
        for (int side = -1; side <= 1; side += 2)
            draw_tee(canvas, at, (Spot){at.x + 8 * side, at.y},
                     (Pen){drawing->by_target ? TONE_INK : MEMORY_STYLE, 1.4, NULL, 0});
    }
    if (drawing->has_arrows) {
        Spot at = canvas_legend(canvas, "from the original");
        canvas_arrow(canvas, (Spot){at.x - 16, at.y}, (Spot){at.x + 16, at.y}, (Pen){TONE_INK, 1.2, NULL, 0});
    }
    if (drawing->sized_by_time)
        canvas_symbol(canvas, canvas_legend(canvas, "larger: more time"), MEMORY_STYLE, TONE_MUTED, 7, false);
    if (drawing->has_illegal)
        canvas_symbol(canvas, canvas_legend(canvas, "not legal"), MEMORY_STYLE, TONE_MUTED, 4.5, true);
    if (scene->view->measured.count)
        canvas_symbol(canvas, canvas_legend(canvas, "measured"), SHAPE_STAR, TONE_INK, 4.5, true);
    if (drawing->on_frame)
        canvas_legend(canvas, arena_printf(drawing->arena, "on the frame: %zu beyond the axes", drawing->on_frame));
    if (scene->mixes_units)
        canvas_legend(canvas, "integer operations count as FLOPs");
    if (scene->unplaced)
        canvas_legend(canvas,
                      arena_printf(drawing->arena, "not shown: %zu with no arithmetic or no rate", scene->unplaced));
    VEC_EACH (machine, scene->machines)
        if (machine->target->estimated && machine == scene->machines.items)
            canvas_legend(canvas, "the roofs are estimates");
}

void chart_roofline(Arena *arena, const Scene *scene, ChartList *charts) {
    Drawing drawing = {.arena = arena,
                       .scene = scene,
                       .canvas = canvas_new(arena, scene->title, PLOT_HEIGHT),
                       .rate_unit = arena_printf(arena, "%s/s", scene->work_unit),
                       .by_target = scene->target_count > 1,
                       .crowded = scene->marks.count > FEW_MARKS};
    drawing.sized_by_time = !scene->comparison && (drawing.crowded || scene->is_program) && scene->marks.count &&
                            scene->marks.items[0].weight > 0;
    choose_ceilings(&drawing);
    draw_axes(&drawing);
    canvas_open_layers(&drawing.canvas, "class=\"plot\"");
    VEC_EACH (machine, scene->machines) {
        draw_machine(&drawing, machine);
        draw_ridge(&drawing, machine);
    }
    VEC_EACH (ceiling, drawing.ceilings)
        draw_flat(&drawing, 0, ceiling, (Pen){TONE_MUTED, 1, "4 3", 0}, "");
    draw_marks(&drawing);
    draw_measured(&drawing);
    draw_labels(&drawing);
    canvas_close_layers(&drawing.canvas);
    draw_key(&drawing);
    VEC_PUSH(arena, *charts,
             (Chart){"roofline", arena_printf(arena, "Roofline of %s", scene->title), drawing.canvas, true});
}
