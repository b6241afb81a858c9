#include "models/search/tiling.h"

#include "models/base/integer.h"
#include "models/rewrite/rewrite.h"

#include <math.h>
#include <string.h>

enum { POINTS = TILING_LEVELS, SMALLEST_TILE = 2, SHORTEST_TILED_LOOP = 8 };

Tiling tiling_plain(int first) {
    Tiling tiling = {.first = first};
    for (int level = 0; level <= POINTS; level++)
        for (int k = 0; k < KERNEL_MAX_LOOPS; k++)
            tiling.order[level][k] = k;
    return tiling;
}

int tiling_loops(const Kernel *kernel, const Tiling *tiling, TiledLoop loops[TILING_ALL_LOOPS]) {
    double extent[KERNEL_MAX_LOOPS];
    memcpy(extent, kernel->trips, sizeof extent);
    int count = 0;
    for (int level = 0; level <= POINTS; level++)
        for (int at = tiling->first; at < kernel->count; at++) {
            int k = tiling->order[level][at];
            double step = level == POINTS ? 1 : (double)tiling->tile[level][k];
            if (level < POINTS && (step == 0 || step >= extent[k]))
                continue;
            loops[count++] = (TiledLoop){k, level, extent[k], step};
            extent[k] = step;
        }
    return count;
}

void tiling_move(int *order, int from, int to) {
    int loop = order[from], direction = to > from ? 1 : -1;
    for (int at = from; at != to; at += direction)
        order[at] = order[at + direction];
    order[to] = loop;
}

/* What a level has to split. */
static int64_t extent_at(const Kernel *kernel, const Tiling *tiling, int level, int k) {
    int64_t extent = (int64_t)kernel->trips[k];
    for (int outer = 0; outer < level; outer++)
        if (tiling->tile[outer][k])
            extent = int_min(extent, tiling->tile[outer][k]);
    return extent;
}

/* Sizes go 2, 4, 8, 12, 16, 24, 32, 48 and so on. This is the one `rungs` further up or down from `size`. */
static int64_t ladder(int64_t size, int rungs) {
    int64_t sizes[64] = {2, 4, 8};
    int count = 3;
    for (int64_t power = 8; power < 1 << 24; power *= 2) {
        sizes[count++] = power + power / 2;
        sizes[count++] = 2 * power;
    }
    int at = 0;
    while (at < count && sizes[at] < size)
        at++;
    at += rungs - (rungs > 0 && at < count && sizes[at] > size);
    return sizes[int_min(int_max(at, 0), count - 1)];
}

/* False if that changes nothing. */
static bool set_tile(const Kernel *kernel, Tiling *tiling, int level, int k, int64_t size) {
    int64_t extent = extent_at(kernel, tiling, level, k), was = tiling->tile[level][k];
    if (extent < SHORTEST_TILED_LOOP || k >= kernel->movable)
        return false;
    tiling->tile[level][k] = size >= extent || size < SMALLEST_TILE ? 0 : size;
    return tiling->tile[level][k] != (was >= extent ? 0 : was);
}

static bool resize(const Kernel *kernel, Tiling *tiling, int level, int k, int rungs) {
    int64_t extent = extent_at(kernel, tiling, level, k), size = tiling->tile[level][k];
    return set_tile(kernel, tiling, level, k, ladder(size ? int_min(size, extent) : extent, rungs));
}

typedef struct {
    Arena *arena;
    const Kernel *kernel;
    const Tiling *from;
    TilingList *found;
} Neighbourhood;

static void keep(const Neighbourhood *near, const Tiling *tiling) {
    TiledLoop loops[TILING_ALL_LOOPS];
    if (tiling->first + tiling_loops(near->kernel, tiling, loops) <= TILING_MAX_LOOPS)
        VEC_PUSH(near->arena, *near->found, *tiling);
}

static void vary_size(const Neighbourhood *near, int level, int k) {
    const Kernel *kernel = near->kernel;
    static const int rungs[] = {-2, 2, -1, 1, -4};
    for (size_t at = 0; at < COUNT_OF(rungs); at++) {
        Tiling tiling = *near->from;
        if (resize(kernel, &tiling, level, k, rungs[at]))
            keep(near, &tiling);
    }
    Tiling tiling = *near->from;
    if (set_tile(kernel, &tiling, level, k, 0))
        keep(near, &tiling);
    static const int trades[][2] = {{2, -2}, {1, -3}};
    for (int other = tiling.first; other < kernel->count; other++)
        for (size_t at = 0; at < COUNT_OF(trades) && other != k; at++) {
            tiling = *near->from;
            if (resize(kernel, &tiling, level, k, trades[at][0]) &&
                resize(kernel, &tiling, level, other, trades[at][1]))
                keep(near, &tiling);
        }
}

/* Sizes off the ladder: a sixth more or less, and the one that makes as many tiles, all alike. Large ones stay whole
 * vectors. */
static void vary_size_finely(const Neighbourhood *near, int level, int k) {
    int64_t size = near->from->tile[level][k], extent = extent_at(near->kernel, near->from, level, k);
    if (size == 0 || size >= extent)
        return;
    int64_t sizes[] = {int_ceil_div(extent, int_ceil_div(extent, size)), size + int_ceil_div(size, 6), size * 5 / 6};
    int64_t unit = size >= 32 ? 8 : 1;
    for (size_t at = 0; at < COUNT_OF(sizes); at++) {
        Tiling tiling = *near->from;
        if (set_tile(near->kernel, &tiling, level, k, int_ceil_div(sizes[at], unit) * unit))
            keep(near, &tiling);
    }
}

static void vary_order(const Neighbourhood *near, int level) {
    int first = near->from->first, last = near->kernel->movable - 1;
    for (int at = first; at <= last; at++) {
        if (level < POINTS && !near->from->tile[level][near->from->order[level][at]])
            continue;
        int places[] = {first, last, at + 1};
        for (size_t place = 0; place < COUNT_OF(places); place++) {
            if (places[place] == at || (place == 2 && at + 1 >= last))
                continue;
            Tiling tiling = *near->from;
            tiling_move(tiling.order[level], at, places[place]);
            keep(near, &tiling);
        }
    }
}

void tiling_neighbours(Arena *arena, const Kernel *kernel, const Tiling *tiling, int first_level, unsigned variations,
                       TilingList *neighbours) {
    Neighbourhood near = {arena, kernel, tiling, neighbours};
    for (int level = first_level; level < TILING_LEVELS; level++) {
        for (int k = tiling->first; k < kernel->count; k++) {
            if (variations & VARY_TILES)
                vary_size(&near, level, k);
            if (variations & VARY_FINELY)
                vary_size_finely(&near, level, k);
        }
        if (variations & VARY_TILE_ORDER)
            vary_order(&near, level);
    }
    if (variations & VARY_ORDER)
        vary_order(&near, POINTS);
}

/* Rows that are a multiple of four lines apart use a quarter of the sets, or fewer. */
static bool is_prone_to_conflicts(const AccessGroup *group, double line_bytes) {
    return group->array->name && group->row_bytes > 0 && group->element_bytes > 0 &&
           fmod(group->row_bytes, 4 * line_bytes) == 0;
}

bool tiling_can_pad(const Kernel *kernel, double line_bytes) {
    VEC_EACH (group, kernel->groups)
        if (is_prone_to_conflicts(group, line_bytes))
            return true;
    return false;
}

static Step pad_step(Arena *arena, const Kernel *kernel, int lines, double line_bytes) {
    Step step = {.kind = STEP_PAD};
    VEC_EACH (group, kernel->groups) {
        if (!lines || !is_prone_to_conflicts(group, line_bytes))
            continue;
        StepItem item = rewrite_array_item(group->array);
        item.numbers[item.number_count++] = (int64_t)ceil(lines * line_bytes / group->element_bytes);
        step_add(arena, &step, item);
    }
    return step;
}

/* It has no items if no loop moves. */
static Step order_step(Arena *arena, const Kernel *kernel, const Tiling *tiling) {
    const int *order = tiling->order[POINTS];
    int first = tiling->first, end = first;
    for (int at = first; at < kernel->count; at++)
        end = order[at] == at ? end : kernel->movable;
    Step step = {.kind = STEP_ORDER};
    for (int at = first; at < end; at++)
        VEC_PUSH(arena, step.items, kernel->items[order[at]]);
    return step;
}

static bool same_loops(const TiledLoop *a, const TiledLoop *b, int count) {
    for (int at = 0; at < count; at++)
        if (a[at].loop != b[at].loop)
            return false;
    return true;
}

/* One step for `levels` runs of `count` tile loops each, which go outside `outermost`. */
static Step tile_step(Arena *arena, const Kernel *kernel, int outermost, const TiledLoop *loops, int count,
                      int levels) {
    Step step = {.kind = STEP_TILE};
    bool splits_outermost = false;
    for (int at = 0; at < count; at++)
        splits_outermost |= loops[at].loop == outermost;
    if (!splits_outermost)
        VEC_PUSH(arena, step.items, kernel->items[outermost]);
    for (int at = 0; at < count; at++) {
        StepItem item = kernel->items[loops[at].loop];
        for (int level = 0; level < levels; level++)
            item.numbers[item.number_count++] = (int64_t)loops[level * count + at].step;
        VEC_PUSH(arena, step.items, item);
    }
    return step;
}

/* An imperfect nest is tiled before it is reordered, and first along the loops that hold all of its code: then what
 * must be distributed is distributed within a tile, where its data is still in the cache. */
StepList tiling_steps(Arena *arena, const Kernel *kernel, const Tiling *tiling, double line_bytes) {
    int shared = tiling->first;
    while (shared < kernel->count && !kernel->has_more[shared])
        shared++;
    bool is_perfect = shared == kernel->count, is_distributed = is_perfect;
    StepList steps = {0};
    if (is_perfect)
        steps = steps_append(arena, steps, order_step(arena, kernel, tiling));
    int outermost = is_perfect ? tiling->order[POINTS][tiling->first] : tiling->first;

    TiledLoop loops[TILING_ALL_LOOPS];
    int tile_count = tiling_loops(kernel, tiling, loops) - (kernel->count - tiling->first);
    for (int at = 0; at < tile_count;) {
        is_distributed |= loops[at].loop > shared;
        int count = 1, levels = 1;
        while (at + count < tile_count && loops[at + count].level == loops[at].level &&
               (is_distributed || loops[at + count].loop <= shared))
            count++;
        while (at + (levels + 1) * count <= tile_count && same_loops(&loops[at], &loops[at + levels * count], count))
            levels++;
        steps = steps_append(arena, steps, tile_step(arena, kernel, outermost, &loops[at], count, levels));
        at += levels * count;
    }
    if (!is_perfect)
        steps = steps_append(arena, steps, order_step(arena, kernel, tiling));
    return steps_append(arena, steps, pad_step(arena, kernel, tiling->padding_lines, line_bytes));
}
