/* The energy roofline: work for each joule against intensity. */
#include "analyzer/report/picture/charts.h"

#include "analyzer/report/wording.h"
#include "models/cost/energy.h"

#include <math.h>

enum { PLOT_HEIGHT = 280, CURVE_POINTS = 60, MOST_LABELS = 10 };

static EnergyRoof roof_of(const SceneMachine *machine) {
    return energy_roof(machine->target, machine->example, machine->highest_peak, VEC_LAST(machine->slopes).rate);
}

static void draw_roof(Canvas *canvas, const SceneMachine *machine, int tone) {
    EnergyRoof roof = roof_of(machine);
    Spot spots[CURVE_POINTS];
    size_t count = 0;
    for (int k = 0; k < CURVE_POINTS; k++) {
        double intensity = canvas->x.low * pow(canvas->x.high / canvas->x.low, k / (CURVE_POINTS - 1.0));
        if (!(energy_roof_at(&roof, intensity) >= canvas->y.low))
            continue;
        spots[count++] = canvas_spot(canvas, intensity, energy_roof_at(&roof, intensity));
        if (count > 1)
            canvas_reserve_line(canvas, spots[count - 2], spots[count - 1]);
    }
    if (!count)
        return;
    canvas_path(canvas, spots, count, (Pen){tone, 2, NULL, 0});
    canvas_symbol(canvas, canvas_legend(canvas, arena_printf(canvas->arena, "%s: %s", machine->name, roof.basis)), tone,
                  tone, 4.5, true);
}

static bool has_energy(const Mark *mark) {
    return mark->cost->energy.ops_per_joule > 0 && mark->cost->traffic.intensity > 0;
}

static Spot spot_of(const Canvas *canvas, const Mark *mark) {
    return canvas_spot(canvas, mark->cost->traffic.intensity, mark->cost->energy.ops_per_joule);
}

void chart_energy(Arena *arena, const Scene *scene, ChartList *charts) {
    if (!scene->view->energy)
        return;
    Axis x = {.title = arena_printf(arena, "Intensity at main memory (%s/B)", scene->work_unit)};
    Axis y = {.title = arena_printf(arena, "Efficiency (%s/J)", scene->work_unit), .ticks = TICKS_SI};
    VEC_EACH (mark, scene->marks) {
        axis_include(&x, mark->cost->traffic.intensity);
        axis_include(&x, 10 * mark->cost->roof.ridge);
        axis_include(&x, mark->cost->roof.ridge / 10);
        axis_include(&y, mark->cost->energy.ops_per_joule);
    }
    axis_pad(&x, 2, 2);
    VEC_EACH (machine, scene->machines) {
        EnergyRoof roof = roof_of(machine);
        axis_include(&y, energy_roof_at(&roof, x.high));
    }
    bool known = y.high > 0;
    y.low = fmin(y.low, y.high / 10);
    axis_pad(&y, 2, 2);
    Canvas canvas = canvas_new(arena, "Energy", PLOT_HEIGHT);
    canvas_axes(&canvas, x, y);
    for (size_t k = 0; k < scene->machines.count; k++)
        draw_roof(&canvas, &scene->machines.items[k], (int)k);
    VEC_EACH (mark, scene->marks)
        if (has_energy(mark)) {
            canvas_open_group(&canvas, mark->entry,
                              arena_printf(arena, "%s: %s, %s", mark->label,
                                           quantity_si(mark->cost->energy.joules, "J").text, mark->cost->energy.basis));
            canvas_symbol(&canvas, spot_of(&canvas, mark), (int)mark->machine, (int)mark->machine, 4.5, true);
            canvas_close_group(&canvas);
            canvas_reserve_disc(&canvas, spot_of(&canvas, mark), 6);
        }
    for (size_t k = 0; k < scene->marks.count && k < MOST_LABELS; k++)
        if (has_energy(&scene->marks.items[k]))
            canvas_label_spot(&canvas, spot_of(&canvas, &scene->marks.items[k]), TONE_INK, scene->marks.items[k].label);
    if (!known)
        canvas_legend(&canvas, "the target gives neither its power nor its energy per operation and per byte");
    VEC_PUSH(arena, *charts,
             (Chart){"energy", arena_printf(arena, "Energy roofline of %s", scene->title), canvas, false});
}
