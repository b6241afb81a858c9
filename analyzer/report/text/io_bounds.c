/* The I/O lower bounds, and the curve of traffic against cache size. */
#include "analyzer/report/text/page.h"
#include "models/base/quantity.h"

#include <math.h>

enum { BAR_WIDTH = 24 };

static Table figures_table(const Page *page, const char *const *headings, size_t count) {
    Table table = page_table(page, 2 * PAGE_INDENT);
    for (size_t k = 0; k < count; k++)
        table_column(&table, headings[k], k + 1 < count ? ALIGN_RIGHT : ALIGN_LEFT);
    return table;
}

static void write_io_bounds(const Page *page, const FunctionReport *function) {
    static const char *const headings[] = {"below", "size", "traffic", "least", "ratio", "bound"};
    page_heading(page, "The least traffic that any order of the operations could reach");
    Table table = figures_table(page, headings, COUNT_OF(headings));
    VEC_EACH (bound, function->io_bounds) {
        table_cell(&table, INK_PLAIN, "%s", bound->cache);
        table_cell(&table, INK_PLAIN, "%s", quantity_bytes(bound->cache_bytes).text);
        table_cell(&table, INK_PLAIN, "%s", quantity_bytes(bound->traffic_bytes).text);
        table_cell(&table, INK_PLAIN, "%s", quantity_bytes(bound->least_bytes).text);
        table_cell(&table, INK_PLAIN, "%s%s", isnan(bound->excess) ? "" : quantity_plain(bound->excess).text,
                   isnan(bound->excess) ? "" : "x");
        table_cell(&table, INK_FAINT, "%s", bound->from_contraction ? "Hong-Kung" : "footprint");
    }
    table_write(page->out, &table);
}

/* On a logarithmic scale from `least` to `most`, and never empty. */
static const char *bar(Arena *arena, double bytes, double least, double most) {
    double share = bytes > least && most > least ? log(bytes / least) / log(most / least) : 0;
    Text text = {.arena = arena};
    for (long k = lround(share * (BAR_WIDTH - 1)); k >= 0; k--)
        text_append(&text, "#", 1);
    return text_string(&text);
}

static void write_curve(const Page *page, const FunctionReport *function) {
    static const char *const headings[] = {"cache", "traffic", "least", "intensity", "traffic, log scale"};
    double least = INFINITY, most = 0;
    VEC_EACH (point, function->curve) {
        least = point->least_bytes > 0 ? fmin(least, point->least_bytes) : least;
        most = fmax(most, point->traffic_bytes);
    }
    page_heading(page, "Traffic against the size of a fully associative cache");
    Table table = figures_table(page, headings, COUNT_OF(headings));
    VEC_EACH (point, function->curve) {
        table_cell(&table, INK_PLAIN, "%s", quantity_bytes(point->cache_bytes).text);
        table_cell(&table, INK_PLAIN, "%s", quantity_bytes(point->traffic_bytes).text);
        table_cell(&table, INK_PLAIN, "%s", quantity_bytes(point->least_bytes).text);
        table_cell(&table, INK_PLAIN, "%s", point->intensity > 0 ? quantity_plain(point->intensity).text : "");
        table_cell(&table, INK_FAINT, "%s", bar(page->arena, point->traffic_bytes, least, most));
    }
    table_write(page->out, &table);
}

void io_bounds_write(const Page *page, const FunctionReport *function) {
    if (function->io_bounds.count && (page->view->explain || function->curve.count))
        write_io_bounds(page, function);
    if (function->curve.count)
        write_curve(page, function);
}
