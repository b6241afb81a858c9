/* The union of grids whose strides divide one another. The largest stride cuts the array into rows; the grids' ends
 * cut the rows into bands, in each of which all rows are alike; one row of each band is a smaller union. */
#include "models/reuse/geometry/grid.h"

enum {
    MAX_STRIDES = 16,
    MAX_PHASES = 64,
    PROBES = 16,
    MANY_GRIDS = 32,
    GRIDS_REMEMBERED = 16,
    MOST_PROBED = 48,
    FEW_RUNS = 2048,
    FEW_ODD_RUNS = 128,
    SHORT_SORT = 24
};

/* What one grid has in each of the rows from `first_row` up to `end_row`, counted from the row's start. */
struct GridBand {
    int64_t first_row, end_row;
    Grid grid;
};

typedef struct {
    double lines;
    int64_t first, last; /* bytes */
} Coverage;

/* Where a row starts, as far as that is known: modulo `alignment`. */
typedef struct {
    int64_t start, alignment;
} RowOrigin;

void grid_repeat_loosely(Grid *grid, int64_t stride, int64_t count, int64_t line_bytes) {
    int64_t step = stride, span = stride * (count - 1);
    while (grid->rank) {
        grid->rank--;
        step = int_gcd(step, grid->stride[grid->rank]);
        span += grid->stride[grid->rank] * (grid->count[grid->rank] - 1);
        if ((!grid->rank || step >= grid->stride[grid->rank - 1]) &&
            grid_repeat(grid, step, span / step + 1, line_bytes))
            return;
    }
}

/* Adds the part of the grid that lies in `bytes`, a row, as a band of these rows. */
static void add_band(GridUnion *u, Grid grid, Interval bytes, int64_t first_row, int64_t end_row) {
    Interval extent = {grid.base, grid.base + grid_extent(&grid, grid.rank) - 1}, kept = interval_meet(extent, bytes);
    u->work++;
    if (kept.low > kept.high)
        return;
    if (!grid.rank || interval_length(kept) == interval_length(extent)) {
        grid.run = grid.rank ? grid.run : interval_length(kept);
        grid.base = kept.low - bytes.low;
        VEC_PUSH(u->arena, u->bands, (GridBand){first_row, end_row, grid});
        return;
    }
    int top = grid.rank - 1;
    int64_t base = grid.base, stride = grid.stride[top], count = grid.count[top];
    int64_t first = int_max(0, -floor_quotient(base - bytes.low, stride));
    int64_t last = int_min(count - 1, floor_quotient(bytes.high + 1 - grid_extent(&grid, top) - base, stride));
    if (first <= last) {
        Grid whole = grid;
        whole.base += first * stride - bytes.low;
        whole.count[top] = last - first + 1;
        whole.rank -= first == last;
        VEC_PUSH(u->arena, u->bands, (GridBand){first_row, end_row, whole});
    }
    grid.rank--;
    grid.base = base + (first - 1) * stride;
    if (first > 0)
        add_band(u, grid, bytes, first_row, end_row);
    grid.base = base + (last + 1) * stride;
    if (last + 1 < count && last + 1 >= first)
        add_band(u, grid, bytes, first_row, end_row);
}

static Interval row_bytes(int64_t row, int64_t pitch) { return (Interval){row * pitch, row * pitch + pitch - 1}; }

static void cut_into_bands(GridUnion *u, Grid grid, int64_t pitch) {
    int64_t row = floor_quotient(grid.base, pitch);
    if (grid.rank && grid.stride[grid.rank - 1] == pitch) {
        int64_t rows = grid.count[--grid.rank];
        add_band(u, grid, row_bytes(row, pitch), row, row + rows);
        add_band(u, grid, row_bytes(row + 1, pitch), row + 1, row + 1 + rows);
        return;
    }
    int64_t last = floor_quotient(grid.base + grid_extent(&grid, grid.rank) - 1, pitch);
    add_band(u, grid, row_bytes(row, pitch), row, row + 1);
    if (last > row + 1)
        add_band(u, grid, row_bytes(row + 1, pitch), row + 1, last);
    if (last > row)
        add_band(u, grid, row_bytes(last, pitch), last, last + 1);
}

/* Shell's sort, with Ciura's gaps. The keys are few and mostly in order, where this is several times faster than
 * qsort. */
static void sort_keys(int64_t *keys, size_t count) {
    static const size_t gaps[] = {1750, 701, 301, 132, 57, 23, 10, 4, 1};
    for (size_t g = count <= SHORT_SORT ? COUNT_OF(gaps) - 1 : 0; g < COUNT_OF(gaps); g++) {
        for (size_t gap = gaps[g], next = gap; next < count; next++) {
            int64_t key = keys[next];
            size_t at = next;
            for (; at >= gap && keys[at - gap] > key; at -= gap)
                keys[at] = keys[at - gap];
            keys[at] = key;
        }
    }
}

/* Starts and ends can be sorted apart: there is a gap wherever the next start lies past the end before it. */
static Coverage unite_runs(GridUnion *u, size_t first, RowOrigin origin) {
    size_t count = u->stack.count - first, mark = u->cuts.count;
    const Grid *run = &u->stack.items[first];
    if (count == 1)
        return (Coverage){run_lines(origin.start + run->base, run->run, origin.alignment, 1.0 / (double)u->line_bytes),
                          run->base, run->base + run->run - 1};
    for (size_t g = first; g < u->stack.count; g++)
        VEC_PUSH(u->arena, u->cuts, u->stack.items[g].base);
    for (size_t g = first; g < u->stack.count; g++)
        VEC_PUSH(u->arena, u->cuts, u->stack.items[g].base + u->stack.items[g].run);
    int64_t *starts = u->cuts.items + mark, *ends = starts + count;
    sort_keys(starts, count);
    sort_keys(ends, count);
    u->work += count > SHORT_SORT ? 2 * (int64_t)count : 0;
    Coverage coverage = {0, starts[0], ends[count - 1] - 1};
    for (size_t from = 0, to = 0; to < count; to++) {
        if (to + 1 < count && starts[to + 1] < ends[to] + u->line_bytes)
            continue;
        coverage.lines += run_lines(origin.start + starts[from], ends[to] - starts[from], origin.alignment,
                                    1.0 / (double)u->line_bytes);
        from = to + 1;
    }
    u->cuts.count = mark;
    return coverage;
}

/* The probability that a row's last byte and a later row's first are in one line. */
static double shared_line(const GridUnion *u, RowOrigin origin, int64_t last, int64_t first) {
    if (first - last >= u->line_bytes)
        return 0;
    return 2 - run_lines(origin.start + last, first - last + 1, origin.alignment, 1.0 / (double)u->line_bytes);
}

static Coverage unite(GridUnion *u, size_t first, RowOrigin origin);

/* The lines of `rows` rows that each hold the grids on the stack from `first` on. */
static Coverage unite_rows(GridUnion *u, size_t first, RowOrigin origin, int64_t pitch, int64_t rows) {
    int64_t alignment = rows > 1 ? alignment_after(origin.alignment, pitch) : origin.alignment;
    int64_t period = quotient(origin.alignment, alignment);
    if (!u->exact_phases || int_min(period, rows) > MAX_PHASES) {
        origin.alignment = alignment;
        period = 1;
    }
    Coverage all = {0};
    for (int64_t phase = 0; phase < int_min(period, rows); phase++, origin.start += pitch) {
        Coverage row = unite(u, first, origin);
        int64_t alike = quotient(rows - phase + period - 1, period);
        int64_t followed = quotient(rows - phase + period - 2, period);
        all.lines += (double)alike * row.lines - (double)followed * shared_line(u, origin, row.last, pitch + row.first);
        all.first = row.first;
        all.last = (rows - 1) * pitch + row.last;
    }
    return all;
}

/* Neighbouring slabs come in order, so a run can mostly join the one before it, if that is at `first` or later. */
static inline void push_joined(GridUnion *u, size_t first, const Grid *grid) {
    Grid *top = &VEC_LAST(u->stack);
    if (u->stack.count > first && !grid->rank && !top->rank && grid->base < top->base + top->run + u->line_bytes &&
        top->base < grid->base + grid->run + u->line_bytes) {
        int64_t end = int_max(top->base + top->run, grid->base + grid->run);
        top->base = int_min(top->base, grid->base);
        top->run = end - top->base;
    } else {
        VEC_PUSH(u->arena, u->stack, *grid);
    }
}

/* The union of the grids on the stack from `first` on. */
static Coverage unite(GridUnion *u, size_t first, RowOrigin origin) {
    size_t end = u->stack.count, first_band = u->bands.count, first_cut = u->cuts.count;
    int64_t pitch = 0;
    for (const Grid *grid = u->stack.items + first; grid < u->stack.items + end; grid++)
        pitch = int_max(pitch, grid->rank ? grid->stride[grid->rank - 1] : 0);
    u->work += 2 * (int64_t)(end - first);
    if (!pitch)
        return unite_runs(u, first, origin);
    for (size_t g = first; g < end; g++)
        cut_into_bands(u, u->stack.items[g], pitch);
    for (size_t b = first_band; b < u->bands.count; b++) {
        VEC_PUSH(u->arena, u->cuts, u->bands.items[b].first_row);
        VEC_PUSH(u->arena, u->cuts, u->bands.items[b].end_row);
    }
    sort_keys(u->cuts.items + first_cut, u->cuts.count - first_cut);
    Coverage all = {0};
    for (size_t cut = first_cut; cut + 1 < u->cuts.count; cut++) {
        int64_t row = u->cuts.items[cut], rows = u->cuts.items[cut + 1] - row, offset = row * pitch;
        if (!rows)
            continue;
        for (size_t b = first_band; b < u->bands.count; b++)
            if (u->bands.items[b].first_row <= row && row < u->bands.items[b].end_row)
                push_joined(u, end, &u->bands.items[b].grid);
        u->work += (int64_t)(u->bands.count - first_band) / 4;
        if (u->stack.count == end)
            continue;
        Coverage band = unite_rows(u, end, (RowOrigin){origin.start + offset, origin.alignment}, pitch, rows);
        u->stack.count = end;
        if (all.lines > 0)
            all.lines -= shared_line(u, origin, all.last, offset + band.first);
        else
            all.first = offset + band.first;
        all.lines += band.lines;
        all.last = offset + band.last;
    }
    u->bands.count = first_band;
    u->cuts.count = first_cut;
    return all;
}

typedef struct {
    int64_t stride[MAX_STRIDES];
    double weight[MAX_STRIDES];
    int count;
} StrideVotes;

static int find_stride(const StrideVotes *votes, int64_t stride) {
    int at = 0;
    while (at < votes->count && votes->stride[at] != stride)
        at++;
    return at;
}

/* Strides that divide one another, taken in order of the total weight of their grids. Going by the heaviest single
 * grid would let a diagonal beat the many thin slabs of a triangle. */
static StrideVotes choose_strides(const Grid *grids, size_t count, int64_t line_bytes) {
    StrideVotes votes = {.count = 0}, chosen = {.count = 0};
    for (const Grid *grid = grids; grid < grids + count; grid++) {
        for (int k = 0; k < grid->rank; k++) {
            int at = find_stride(&votes, grid->stride[k]);
            if (at == MAX_STRIDES)
                continue;
            votes.count += at == votes.count;
            votes.stride[at] = grid->stride[k];
            votes.weight[at] += grid_runs(grid) * (double)(grid->run + line_bytes);
        }
    }
    for (int round = 0; round < votes.count; round++) {
        int best = 0;
        for (int at = 1; at < votes.count; at++)
            best = votes.weight[at] > votes.weight[best] ? at : best;
        votes.weight[best] = -1;
        int64_t stride = votes.stride[best];
        bool divides = true;
        for (int at = 0; at < chosen.count; at++)
            divides &= int_max(stride, chosen.stride[at]) % int_min(stride, chosen.stride[at]) == 0;
        if (divides)
            chosen.stride[chosen.count++] = stride;
    }
    return chosen;
}

static bool holds_line(const Grid *grid, int64_t last_byte, int64_t line_bytes) {
    int64_t offset = last_byte - grid->base;
    if (offset < 0)
        return false;
    for (int k = grid->rank - 1; k >= 0; k--)
        offset -= int_min(quotient(offset, grid->stride[k]), grid->count[k] - 1) * grid->stride[k];
    return offset < grid->run + line_bytes - 1;
}

static bool overlap(const Grid *a, const Grid *b, int64_t line_bytes) {
    return a->base < b->base + grid_extent(b, b->rank) + line_bytes &&
           b->base < a->base + grid_extent(a, a->rank) + line_bytes;
}

/* The share of the grid's lines that none of the `others` holds, from one probe in each of its equal parts. Even
 * steps could keep time with the others' stride, and all meet them or all miss. */
static double fresh_share(GridUnion *u, const Grid *grid, const Grid *others, size_t other_count) {
    int64_t fresh[PROBES];
    int count = PROBES;
    for (int probe = 0; probe < PROBES; probe++) {
        int64_t run = (int64_t)(grid_runs(grid) * (probe + (probe * 5 % PROBES + 0.5) / PROBES) / PROBES);
        int64_t byte = grid->base + (int64_t)((double)grid->run * (probe * 7 % PROBES + 0.5) / PROBES);
        for (int k = 0; k < grid->rank; k++) {
            byte += run % grid->count[k] * grid->stride[k];
            run /= grid->count[k];
        }
        fresh[probe] = byte | (u->line_bytes - 1);
    }
    u->work += PROBES;
    for (const Grid *other = others; count && other < others + other_count; other++) {
        u->work++;
        if (!overlap(grid, other, u->line_bytes))
            continue;
        u->work += count / 2;
        for (int probe = count - 1; probe >= 0; probe--)
            if (holds_line(other, fresh[probe], u->line_bytes))
                fresh[probe] = fresh[--count];
    }
    return (double)count / PROBES;
}

static bool is_within(const Grid *inner, const Grid *outer) {
    if (inner->base < outer->base)
        return false;
    if (!outer->rank)
        return inner->base + grid_extent(inner, inner->rank) <= outer->base + outer->run;
    bool within = inner->rank == outer->rank && inner->base + inner->run <= outer->base + outer->run;
    for (int k = 0; within && k < inner->rank; k++)
        within = inner->stride[k] == outer->stride[k] && inner->count[k] <= outer->count[k];
    return within;
}

/* A long window sweeps the same array again and again. Drops the grids that lie within the longest run, or within one
 * of the last few that were kept, and returns how many are left. */
static size_t drop_repeats(GridUnion *u, Grid *grids, size_t count) {
    size_t longest = 0, kept = 1;
    for (size_t g = 1; g < count; g++)
        longest = !grids[g].rank && (grids[longest].rank || grids[g].run > grids[longest].run) ? g : longest;
    Grid first = grids[longest];
    grids[longest] = grids[0];
    grids[0] = first;
    for (size_t g = 1; g < count; g++) {
        bool within = is_within(&grids[g], &first);
        size_t back = 1;
        for (; !within && back < kept && back <= GRIDS_REMEMBERED; back++)
            within = is_within(&grids[g], &grids[kept - back]);
        u->work += 1 + (int64_t)back / 4;
        if (!within)
            grids[kept++] = grids[g];
    }
    return kept;
}

/* Pushes the grid as grids of this rank. */
static void push_parts(GridUnion *u, Grid grid, int rank) {
    if (grid.rank == rank) {
        VEC_PUSH(u->arena, u->stack, grid);
        return;
    }
    int top = --grid.rank;
    for (int64_t row = 0; row < grid.count[top]; row++, grid.base += grid.stride[top])
        push_parts(u, grid, rank);
}

static bool has_only(const Grid *grid, const StrideVotes *strides) {
    for (int k = 0; k < grid->rank; k++)
        if (find_stride(strides, grid->stride[k]) == strides->count)
            return false;
    return true;
}

/* A grid whose strides were not chosen, such as a diagonal, is probed. An exact count takes it run by run instead, if
 * they are few, and all grids so if they are few in all. */
double grid_union_lines(GridUnion *u, Grid *grids, size_t count) {
    if (count > MANY_GRIDS)
        count = drop_repeats(u, grids, count);
    StrideVotes strides = choose_strides(grids, count, u->line_bytes);
    double runs = 0, odd_runs = 0;
    for (size_t g = 0; u->exact_phases && g < count; g++) {
        runs += grid_runs(&grids[g]);
        odd_runs += has_only(&grids[g], &strides) ? 0 : grid_runs(&grids[g]);
    }
    bool all_by_runs = odd_runs > 0 && runs <= FEW_RUNS, odd_by_runs = odd_runs > 0 && odd_runs <= FEW_ODD_RUNS;
    u->work += 3 * (int64_t)count;
    u->stack.count = 0;
    size_t taken = 0;
    for (size_t g = 0; g < count; g++) {
        Grid grid = grids[g];
        bool whole = !all_by_runs && has_only(&grid, &strides);
        if (!whole && !all_by_runs && !odd_by_runs)
            continue;
        grids[g] = grids[taken];
        grids[taken++] = grid;
        push_parts(u, grid, whole ? grid.rank : 0);
    }
    double lines = taken ? unite(u, 0, (RowOrigin){0, u->line_bytes}).lines : 0;
    u->probed_lines = 0;
    size_t spacing = 1 + (count - taken) / MOST_PROBED; /* of many, each one probed stands for its neighbours */
    double share = 0;
    for (size_t g = taken; g < count; g++) {
        if ((g - taken) % spacing == 0)
            share = fresh_share(u, &grids[g + (count - g > spacing ? spacing / 2 : 0)], grids, g);
        double own = grid_lines(&grids[g], u->line_bytes, 1.0 / (double)u->line_bytes);
        lines += own * share;
        u->probed_lines += own;
    }
    return lines;
}
