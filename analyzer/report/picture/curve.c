/* Traffic against the size of a cache, with the least that any order of the operations could reach. */
#include "analyzer/report/picture/charts.h"

#include "analyzer/report/wording.h"

enum { PLOT_HEIGHT = 300 };

typedef VEC(const SceneEntry *) SceneEntryList;

/* The original and the winners first, since there is room for only a few. */
static SceneEntryList choose_entries(Arena *arena, const Scene *scene) {
    SceneEntryList chosen = {0};
    for (int pass = 0; pass < 2; pass++)
        VEC_EACH (entry, scene->entries) {
            const Variant *variant = entry->variant;
            bool is_special = variant && (variant->is_baseline || variant->is_winner);
            if (!entry->loop && entry->function->curve.count && is_special == (pass == 0) &&
                chosen.count < PALETTE_SIZE)
                VEC_PUSH(arena, chosen, entry);
        }
    return chosen;
}

static void draw_curve(Canvas *canvas, const FunctionReport *function, bool least, Pen pen) {
    VEC(Spot) spots = {0};
    VEC_EACH (point, function->curve) {
        double bytes = least ? point->least_bytes : point->traffic_bytes;
        if (!(bytes > 0))
            continue;
        Spot at = canvas_spot(canvas, point->cache_bytes, bytes);
        if (spots.count)
            canvas_reserve_line(canvas, VEC_LAST(spots), at);
        VEC_PUSH(canvas->arena, spots, at);
    }
    if (spots.count)
        canvas_path(canvas, spots.items, spots.count, pen);
    for (size_t k = (size_t)(pen.tone & 1); !least && k < spots.count; k += 1 + spots.count / 12)
        canvas_symbol(canvas, spots.items[k], pen.tone, pen.tone, 3, true);
}

static void draw_caches(Canvas *canvas, const FunctionReport *function) {
    VEC_EACH (bound, function->io_bounds) {
        if (bound->cache_bytes < canvas->x.low || bound->cache_bytes > canvas->x.high)
            continue;
        double x = canvas_spot(canvas, bound->cache_bytes, 1).x;
        canvas_line(canvas, (Spot){x, canvas->top}, (Spot){x, canvas->bottom}, (Pen){TONE_MUTED, 1, "1 3", 0});
        canvas_label_spot(canvas, (Spot){x - 6, canvas->top + 8}, TONE_MUTED, bound->cache);
    }
}

void chart_traffic_curves(Arena *arena, const Scene *scene, ChartList *charts) {
    SceneEntryList entries = choose_entries(arena, scene);
    if (!entries.count)
        return;
    Axis x = {.title = "Size of a fully associative cache", .ticks = TICKS_BYTES};
    Axis y = {.title = "Traffic below it", .ticks = TICKS_BYTES};
    VEC_EACH (entry, entries)
        VEC_EACH (point, (*entry)->function->curve) {
            axis_include(&x, point->cache_bytes);
            axis_include(&y, point->traffic_bytes);
            axis_include(&y, point->least_bytes);
        }
    axis_pad(&x, 1.2, 1.2);
    axis_pad(&y, 1.5, 2.5);
    const char *title = "Traffic against cache size";
    Canvas canvas = canvas_new(arena, title, PLOT_HEIGHT);
    canvas_axes(&canvas, x, y);
    for (size_t k = 0; k < entries.count; k++) {
        draw_curve(&canvas, entries.items[k]->function, true, (Pen){(int)k, 1, "4 3", 0});
        draw_curve(&canvas, entries.items[k]->function, false, (Pen){(int)k, 1.8, NULL, 0});
        canvas_symbol(&canvas, canvas_legend(&canvas, entries.items[k]->label), (int)k, (int)k, 4.5, true);
    }
    Spot at = canvas_legend(&canvas, "the least possible");
    canvas_line(&canvas, (Spot){at.x - 9, at.y}, (Spot){at.x + 9, at.y}, (Pen){TONE_INK, 1, "4 3", 0});
    draw_caches(&canvas, entries.items[0]->function);
    VEC_PUSH(arena, *charts, (Chart){"curve", title, canvas, false});
}
