/* The roofline in characters. Both axes are logarithmic, and are kept here in decades. */
#include "analyzer/report/text/page.h"

#include "analyzer/report/wording.h"

#include <math.h>
#include <string.h>

enum {
    COLUMNS_PER_DECADE = 12,
    ROWS_PER_DECADE = 3,
    MOST_DECADES = 5,
    MOST_COLUMNS = MOST_DECADES * COLUMNS_PER_DECADE + 1,
    MOST_ROWS = 13,
    MOST_LETTERS = 8,
    AXIS_WIDTH = 7,
};

typedef struct {
    const FunctionReport *function;
    const LoopReport *loop;
} PlotPoint;
typedef VEC(PlotPoint) PointList;

typedef struct {
    const Cost *roof;
    double left;
    int top; /* the first row, counted in rows from 1 operation a second */
    int columns, rows;
    char cells[MOST_ROWS][MOST_COLUMNS];
} Plot;

static double memory_bandwidth(const Cost *cost) {
    return cost->traffic.levels.count ? VEC_LAST(cost->traffic.levels).bandwidth : NAN;
}

static double ridge_of(const Cost *cost) { return roofline_ridge(cost->roof.peak, memory_bandwidth(cost)); }

/* A nest that never reaches main memory lies at the right edge. */
static double intensity_of(const Cost *cost) {
    return cost->traffic.intensity > 0 ? cost->traffic.intensity : INFINITY;
}

static bool has_place(const Cost *cost) {
    return cost_work(cost) > 0 && cost->roof.attainable_flops > 0 && isfinite(cost->roof.attainable_flops) &&
           cost->roof.peak > 0 && memory_bandwidth(cost) > 0 && isfinite(ridge_of(cost));
}

static bool same_roof(const Cost *a, const Cost *b) {
    return a->roof.precision == b->roof.precision && a->roof.threads == b->roof.threads && a->roof.unit == b->roof.unit;
}

/* One picture has one roof: the one with the most nests under it. */
static PointList choose_points(Arena *arena, const FunctionReport *const *functions, size_t count, size_t *left_out) {
    VEC(PointList) groups = {0};
    size_t total = 0, largest = 0;
    for (size_t k = 0; k < count; k++)
        VEC_EACH (loop, functions[k]->loops) {
            if (!has_place(&(*loop)->cost))
                continue;
            size_t at = 0;
            while (at < groups.count && !same_roof(&groups.items[at].items[0].loop->cost, &(*loop)->cost))
                at++;
            if (at == groups.count)
                VEC_PUSH(arena, groups, (PointList){0});
            VEC_PUSH(arena, groups.items[at], (PlotPoint){functions[k], *loop});
            largest = groups.items[at].count > groups.items[largest].count ? at : largest;
            total++;
        }
    PointList chosen = groups.count ? groups.items[largest] : (PointList){0};
    *left_out = total - chosen.count;
    return chosen;
}

static int clamp(double value, int count) { return (int)fmin(count - 1, fmax(0, round(value))); }
static int column_of(const Plot *plot, double intensity) {
    return clamp((log10(intensity) - plot->left) * COLUMNS_PER_DECADE, plot->columns);
}
static double height_of(const Plot *plot, double rate) { return plot->top - log10(rate) * ROWS_PER_DECADE; }
static int row_of(const Plot *plot, double rate) { return clamp(height_of(plot, rate), plot->rows); }

static double roof_at(const Cost *roof, double intensity) {
    return roofline_rate(roof->roof.peak, memory_bandwidth(roof), intensity);
}

/* The ridge and the points are in view; whatever lies further out than fits is drawn at the edge. */
static void frame(Plot *plot, const PointList *points) {
    double ridge = log10(ridge_of(plot->roof));
    double left = ridge - 1, right = ridge + 0.8, lowest = plot->roof->roof.peak / 10;
    VEC_EACH (point, *points) {
        const Cost *cost = &point->loop->cost;
        left = fmin(left, log10(intensity_of(cost)) - 0.3);
        right = fmax(right,
                     log10(fmax(cost->traffic.intensity, points->count == 1 ? cost->traffic.best_intensity : 0)) + 0.2);
        lowest = fmin(lowest, fmin(cost->roof.attainable_flops, points->count == 1 ? cost_expected_rate(cost) : NAN));
    }
    plot->left = floor(fmax(left, ridge - MOST_DECADES + 1.5) * 2) / 2;
    plot->columns = clamp((right - plot->left) * COLUMNS_PER_DECADE, MOST_COLUMNS) + 1;
    plot->top = (int)round(log10(plot->roof->roof.peak) * ROWS_PER_DECADE);
    plot->rows = clamp(height_of(plot, fmin(lowest, roof_at(plot->roof, pow(10, plot->left)))), MOST_ROWS) + 1;
}

/* A slope is smoother for using characters that sit at four heights. */
static void draw_roof(Plot *plot) {
    memset(plot->cells, ' ', sizeof plot->cells);
    for (int column = 0; column < plot->columns; column++) {
        double rate = roof_at(plot->roof, pow(10, plot->left + (double)column / COLUMNS_PER_DECADE));
        double height = height_of(plot, rate) + 0.5, top = height_of(plot, plot->roof->roof.peak) + 0.5;
        if (height < plot->rows)
            plot->cells[clamp(floor(height), plot->rows)][column] =
                rate == plot->roof->roof.peak || height < fmax(top, 0.25) ? '-'
                                                                          : "'-._"[(int)(4 * (height - floor(height)))];
    }
}

static void mark(Plot *plot, double intensity, double rate, char symbol) {
    char *cell = &plot->cells[row_of(plot, rate)][column_of(plot, intensity)];
    *cell = strchr(" '-._ox", *cell) ? symbol : '#';
}

static const char *mark_one(const Page *page, Plot *plot, const Cost *cost) {
    bool better = cost->traffic.best_intensity > 0 &&
                  column_of(plot, cost->traffic.best_intensity) > column_of(plot, intensity_of(cost));
    double expected = cost_expected_rate(cost);
    bool slower = expected > 0 && row_of(plot, expected) > row_of(plot, cost->roof.attainable_flops);
    if (better)
        mark(plot, cost->traffic.best_intensity, roof_at(cost, cost->traffic.best_intensity), 'o');
    if (slower)
        mark(plot, intensity_of(cost), expected, 'x');
    mark(plot, intensity_of(cost), cost->roof.attainable_flops, '*');
    return arena_printf(page->arena, "* its bound%s%s%s%s", cost->roof.bound == BOUND_CACHE ? ", set by " : "",
                        cost->roof.bound == BOUND_CACHE ? cost_limit_name(cost) : "", slower ? "   x expected" : "",
                        better ? "   o at best" : "");
}

/* Returns the legend. */
static const char *mark_points(const Page *page, Plot *plot, const PointList *points) {
    if (points->count == 1)
        return mark_one(page, plot, &points->items[0].loop->cost);
    Text legend = {.arena = page->arena};
    bool lettered = points->count <= MOST_LETTERS,
         one_function = points->items[0].function == VEC_LAST(*points).function;
    for (size_t k = 0; k < points->count; k++) {
        const PlotPoint *point = &points->items[k];
        char symbol = lettered ? (char)('A' + k) : '*';
        mark(plot, intensity_of(&point->loop->cost), point->loop->cost.roof.attainable_flops, symbol);
        if (lettered)
            text_printf(&legend, "%c %s%s%d   ", symbol, one_function ? "line" : point->function->name,
                        one_function ? " " : ":", point->loop->span.start.line);
    }
    text_printf(&legend, "%s", lettered ? "" : "* a nest   ");
    if (memchr(plot->cells, '#', sizeof plot->cells))
        text_printf(&legend, "# several   ");
    return arena_strndup(page->arena, text_string(&legend), legend.length - 3);
}

static void write_row(const Page *page, const Plot *plot, int row, const char *caption) {
    int level = plot->top - row, length = plot->columns;
    bool ticked = level % ROWS_PER_DECADE == 0;
    const char *tick = "";
    if (ticked) {
        int power = level / ROWS_PER_DECADE, prefix = clamp(floor(power / 3.0), 7);
        tick = arena_printf(page->arena, "%g %c", pow(10, power - 3 * prefix), " kMGTPE"[prefix]);
    }
    text_printf(page->out, "%*s %c", PAGE_INDENT + AXIS_WIDTH, tick, ticked ? '+' : '|');
    while (length && plot->cells[row][length - 1] == ' ')
        length--;
    for (int column = 0; column < length; column++) {
        char cell[] = {plot->cells[row][column], '\0'};
        text_printf(page->out, "%s", page_ink(page, strchr(" '-._", *cell) ? INK_PLAIN : INK_MAGENTA, cell));
    }
    if (caption)
        text_printf(page->out, "%*s%s", plot->columns - length + 2, "", page_ink(page, INK_FAINT, caption));
    text_printf(page->out, "\n");
}

static void write_axis(const Page *page, const Plot *plot, const char *unit) {
    Text rule = {.arena = page->arena}, labels = {.arena = page->arena};
    for (int column = 0; column < plot->columns; column++) {
        int position = (int)round(plot->left * COLUMNS_PER_DECADE) + column;
        bool ticked = position % COLUMNS_PER_DECADE == 0;
        text_append(&rule, ticked ? "+" : "-", 1);
        if (ticked)
            text_printf(&labels, "%*s%g", column - (int)labels.length, "",
                        pow(10, (double)position / COLUMNS_PER_DECADE));
    }
    text_printf(page->out, "%*s +%s  %s/B at %s\n", PAGE_INDENT + AXIS_WIDTH, "", text_string(&rule), unit,
                page_ink(page, INK_PLAIN, VEC_LAST(plot->roof->traffic.levels).name));
    text_printf(page->out, "%*s%s\n", PAGE_INDENT + AXIS_WIDTH + 2, "", text_string(&labels));
}

void plot_write(const Page *page, const FunctionReport *const *functions, size_t count) {
    Arena *arena = page->arena;
    size_t left_out = 0;
    PointList points = choose_points(arena, functions, count, &left_out);
    if (!points.count)
        return;
    const Cost *roof = &points.items[0].loop->cost;
    Plot plot = {.roof = roof};
    frame(&plot, &points);
    draw_roof(&plot);
    const char *legend = mark_points(page, &plot, &points), *unit = wording_work_unit(roof);
    const char *rate = arena_printf(arena, "%s/s", unit);
    const char *captions[] = {
        arena_printf(arena, "%s %s", precision_name(roof->roof.precision), quantity_si(roof->roof.peak, rate).text),
        arena_printf(arena, "%s %s", VEC_LAST(roof->traffic.levels).name,
                     quantity_si(memory_bandwidth(roof), "B/s").text),
    };
    text_printf(page->out, "\n%*s\n", PAGE_INDENT + AXIS_WIDTH, rate);
    for (int row = 0; row < plot.rows; row++)
        write_row(page, &plot, row, row < (int)COUNT_OF(captions) ? captions[row] : NULL);
    write_axis(page, &plot, unit);
    page_print(page, PAGE_INDENT + AXIS_WIDTH + 2, "%s%s", legend,
               left_out ? arena_printf(arena, "   (%zu more under other roofs)", left_out) : "");
    bool at_edge = false;
    VEC_EACH (point, points)
        at_edge |= log10(intensity_of(&point->loop->cost)) > plot.left + (double)plot.columns / COLUMNS_PER_DECADE;
    if (at_edge)
        page_print(page, PAGE_INDENT + AXIS_WIDTH + 2, "at the right edge: little or no traffic at %s",
                   VEC_LAST(roof->traffic.levels).name);
}
