/* The logarithmic axes of canvas.h. */
#include "analyzer/report/picture/canvas.h"

#include "models/base/quantity.h"

#include <math.h>
#include <string.h>

enum { MOST_TICKS = 11 };

typedef VEC(double) TickValues;

void axis_include(Axis *axis, double value) {
    if (!(value > 0) || !isfinite(value))
        return;
    axis->low = axis->low > 0 ? fmin(axis->low, value) : value;
    axis->high = fmax(axis->high, value);
}

void axis_pad(Axis *axis, double below, double above) {
    const double least_range = 2.5;
    if (!(axis->low > 0))
        axis->low = axis->high = 1;
    double more = sqrt(fmax(1, least_range * axis->low / (axis->high * below * above)));
    axis->low /= below * more;
    axis->high *= above * more;
}

static double share_of(const Axis *axis, double value) {
    return fmin(1, fmax(0, log(value / axis->low) / log(axis->high / axis->low)));
}

Spot canvas_spot(const Canvas *canvas, double x, double y) {
    return (Spot){canvas->left + share_of(&canvas->x, x) * (canvas->right - canvas->left),
                  canvas->bottom - share_of(&canvas->y, y) * (canvas->bottom - canvas->top)};
}

/* Powers of ten, or of two for sizes. A long axis skips some; a short one adds 2 and 5. */
static TickValues ticks_of(Arena *arena, const Axis *axis) {
    double base = axis->ticks == TICKS_BYTES || axis->ticks == TICKS_COUNTS ? 2 : 10;
    double from = log(axis->low) / log(base), to = log(axis->high) / log(base);
    int step = (int)fmax(1, ceil((to - from) / MOST_TICKS));
    static const double multiples[] = {1, 2, 5};
    size_t kinds = base == 10 && to - from < 3 ? COUNT_OF(multiples) : 1;
    TickValues ticks = {0};
    for (int power = (int)floor(from / step) * step; power <= to; power += step)
        for (size_t k = 0; k < kinds; k++) {
            double value = multiples[k] * pow(base, power);
            if (value >= axis->low && value <= axis->high)
                VEC_PUSH(arena, ticks, value);
        }
    return ticks;
}

/* "1.00 G" reads better on an axis as "1 G". */
static const char *without_zeros(Arena *arena, Quantity quantity) {
    const char *point = strchr(quantity.text, '.');
    size_t zeros = point ? strspn(point + 1, "0") : 0;
    if (!point || (point[1 + zeros] != ' ' && point[1 + zeros] != '\0'))
        return arena_strdup(arena, quantity.text);
    return arena_printf(arena, "%.*s%s", (int)(point - quantity.text), quantity.text, point + 1 + zeros);
}

static const char *tick_label(Arena *arena, TickStyle style, double value) {
    if (style == TICKS_BYTES)
        return without_zeros(arena, quantity_bytes(value));
    if (style == TICKS_SECONDS)
        return without_zeros(arena, quantity_si(value, "s"));
    if (style == TICKS_COUNTS && value >= 1 << 20)
        return arena_printf(arena, "2^%.0f", log2(value));
    return style == TICKS_SI ? without_zeros(arena, quantity_si(value, "")) : arena_printf(arena, "%g", value);
}

TickList canvas_fine_ticks(const Canvas *canvas, bool upright) {
    static const double multiples[] = {1, 2, 5, 3, 7, 1.5, 4, 6, 8, 9, 1.2, 2.5, 1.8, 3.5};
    const Axis *axis = upright ? &canvas->y : &canvas->x;
    TickList ticks = {0};
    for (size_t k = 0; k < COUNT_OF(multiples); k++)
        for (int power = (int)floor(log10(axis->low)); power <= log10(axis->high); power++) {
            double value = multiples[k] * pow(10, power);
            Spot at = canvas_spot(canvas, value, value);
            if (value >= axis->low && value <= axis->high)
                VEC_PUSH(canvas->arena, ticks,
                         (Tick){upright ? at.y : at.x, tick_label(canvas->arena, axis->ticks, value)});
        }
    return ticks;
}

void canvas_axes(Canvas *canvas, Axis x, Axis y) {
    canvas->x = x;
    canvas->y = y;
    TickValues across = ticks_of(canvas->arena, &x), up = ticks_of(canvas->arena, &y);
    canvas_open_layers(canvas, "class=\"ticks\"");
    VEC_EACH (tick, across) {
        double at = canvas_spot(canvas, *tick, y.low).x;
        const char *label = tick_label(canvas->arena, x.ticks, *tick);
        canvas_line(canvas, (Spot){at, canvas->top}, (Spot){at, canvas->bottom + 4}, (Pen){.tone = TONE_GRID});
        if (at + canvas_text_width(label) / 2 < CANVAS_WIDTH)
            canvas_text(canvas, (Spot){at, canvas->bottom + 14}, 0, "middle", TONE_MUTED, label);
    }
    VEC_EACH (tick, up) {
        double at = canvas_spot(canvas, x.low, *tick).y;
        canvas_line(canvas, (Spot){canvas->left - 4, at}, (Spot){canvas->right, at}, (Pen){.tone = TONE_GRID});
        canvas_text(canvas, (Spot){canvas->left - 6, at}, 0, "end", TONE_MUTED,
                    tick_label(canvas->arena, y.ticks, *tick));
    }
    canvas_close_layers(canvas);
    Spot frame[] = {{canvas->left, canvas->top}, {canvas->left, canvas->bottom}, {canvas->right, canvas->bottom}};
    canvas_path(canvas, frame, COUNT_OF(frame), (Pen){.tone = TONE_MUTED});
    canvas_text(canvas, (Spot){(canvas->left + canvas->right) / 2, canvas->bottom + 33}, 0, "middle", TONE_INK,
                x.title);
    canvas_text(canvas, (Spot){10, (canvas->top + canvas->bottom) / 2}, -90, "middle", TONE_INK, y.title);
}
