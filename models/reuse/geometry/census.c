/* The lines of a grid that fall in one set of a cache. A cache has few ways, so they are found one by one until there
 * are enough, which also removes the repeats between grids. */
#include "models/reuse/geometry/grid.h"

/* Stepping to the next row costs a cycle or two, and solving for the next hit some hundreds. Rows of rows are tried
 * only up to MAX_OUTER_ROWS: a grid that has missed the set for that long is locked out of it. */
enum { SCANNED_ROWS = 96, MAX_OUTER_ROWS = 2048 };

/* The least x >= 0 for which step * x mod modulus lies in [low, high], or -1. If no multiple of the step lies there,
 * the number of wraps solves the same problem modulo the step, as in Euclid's algorithm. */
static int64_t first_in_range(int64_t step, int64_t modulus, int64_t low, int64_t high) {
    if (!step)
        return low ? -1 : 0;
    int64_t x = (low + step - 1) / step;
    if (x * step <= high)
        return x;
    int64_t wraps = first_in_range(modulus % step, step, x * step - high, x * step - low);
    return wraps < 0 ? -1 : (low + modulus * wraps + step - 1) / step;
}

typedef struct {
    SetCensus *census;
    const Grid *grid;
    size_t array;
    int64_t way_bytes;
    int solved; /* the dimension with the most rows */
    int outer_rows_left;
} GridCensus;

static bool is_complete(const SetCensus *census) { return census->count >= census->enough; }

/* How far a run's last byte lies past the start of the set's line, in its way. */
static int64_t phase_of(const GridCensus *c, int64_t start) {
    int64_t offset = start + c->grid->run - 1 - c->census->set * c->census->line_bytes;
    return offset - floor_quotient(offset, c->way_bytes) * c->way_bytes;
}

static void count_run(const GridCensus *c, int64_t start, int64_t phase) {
    SetCensus *census = c->census;
    int64_t line_start = start + c->grid->run - 1 - phase;
    for (; line_start + census->line_bytes > start && !is_complete(census); line_start -= c->way_bytes) {
        SetMember member = {c->array, floor_quotient(line_start, census->line_bytes)};
        int64_t at = 0;
        while (at < census->count &&
               (census->members[at].number != member.number || census->members[at].array != member.array))
            at++;
        if (at == census->count)
            census->members[census->count++] = member;
        census->work++;
    }
}

/* Steps `*phase` on by up to `most` rows, until it is below `reach`, and returns by how many. A mask in place of the
 * comparison takes a third of the time. */
static int64_t scan_rows(int64_t *phase, int64_t step, int64_t way, int64_t reach, int64_t most) {
    int64_t rows = 0, at = *phase, mask = way - 1;
    if (way & mask)
        for (; rows < most && at >= reach; rows++)
            at += step - (at + step >= way ? way : 0);
    else
        for (; rows < most && (at & mask) >= reach; rows++)
            at += step;
    *phase = way & mask ? at : at & mask;
    return rows;
}

static void count_rows(const GridCensus *c, int64_t start) {
    int64_t stride = c->grid->stride[c->solved], rows = c->grid->count[c->solved], way = c->way_bytes;
    int64_t step = stride - quotient(stride, way) * way, phase = phase_of(c, start);
    int64_t reach = c->grid->run + c->census->line_bytes - 1; /* a run meets the set if its phase is below this */
    for (int64_t row = 0; row < rows && !is_complete(c->census); row++) {
        int64_t scanned = scan_rows(&phase, step, way, reach, int_min(rows - row, SCANNED_ROWS));
        row += scanned;
        c->census->work += 1 + scanned / 8;
        if (row < rows && phase >= reach) {
            int64_t skipped = first_in_range(step, way, way - phase, way - phase + reach - 1);
            c->census->work += 8;
            if (skipped < 0)
                return;
            row += skipped;
            phase = (phase + skipped * step) % way;
        }
        if (row >= rows)
            return;
        count_run(c, start + row * stride, phase);
        phase += step - (phase + step >= way ? way : 0);
    }
}

static void count_dimension(GridCensus *c, int dimension, int64_t start) {
    if (dimension == c->solved)
        dimension--;
    if (dimension < 0) {
        c->outer_rows_left--;
        count_rows(c, start);
        return;
    }
    for (int64_t row = 0; row < c->grid->count[dimension] && c->outer_rows_left > 0 && !is_complete(c->census); row++)
        count_dimension(c, dimension - 1, start + row * c->grid->stride[dimension]);
}

void grid_census(const Grid *grid, size_t array, SetCensus *census) {
    GridCensus c = {census, grid, array, census->sets * census->line_bytes, 0, MAX_OUTER_ROWS};
    census->work++;
    if (!grid->rank) {
        count_run(&c, grid->base, phase_of(&c, grid->base));
        return;
    }
    for (int k = 1; k < grid->rank; k++)
        c.solved = grid->count[k] > grid->count[c.solved] ? k : c.solved;
    count_dimension(&c, grid->rank - 1, grid->base);
}
