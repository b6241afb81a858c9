#include "models/reuse/sampling/window.h"

/* The grids of one site. */
struct WindowPiece {
    size_t array, first_grid, end_grid;
    size_t previous; /* 1 + the index of the same array's piece before it, or 0 */
};

/* An array has at least the lines of its largest grid, and at most those of all its grids, or of the whole array. */
struct WindowArray {
    size_t array, last_piece;
    LineBounds lines;
};

Window window_new(Arena *arena, const SiteTable *table, int64_t line_bytes, const double *array_lines) {
    return (Window){.table = table,
                    .array_lines = array_lines,
                    .cover = {.arena = arena, .line_bytes = line_bytes},
                    .grid_union = {.arena = arena, .line_bytes = line_bytes},
                    .slot_of_array = ARENA_ARRAY(arena, size_t, table->array_count)};
}

Interval window_sites(const IterationPoint *from, const IterationPoint *to) {
    int level = points_agree(from, to);
    const SiteBlock *first = from->site->block[level], *last = to->site->block[level];
    return (Interval){(int64_t)first->first_site, (int64_t)last->end_site - 1};
}

static WindowArray *array_in(Window *window, size_t array) {
    size_t slot = window->slot_of_array[array];
    if (slot >= window->arrays.count || window->arrays.items[slot].array != array) {
        slot = window->slot_of_array[array] = window->arrays.count;
        VEC_PUSH(window->cover.arena, window->arrays, (WindowArray){.array = array});
    }
    return &window->arrays.items[slot];
}

static void set_bounds(Window *window, WindowArray *array, LineBounds lines) {
    window->lines.least += lines.least - array->lines.least;
    window->lines.most += lines.most - array->lines.most;
    array->lines = lines;
}

bool window_open(Window *window, const IterationPoint *from, const IterationPoint *to, int slabs, double enough) {
    Cover *cover = &window->cover;
    cover->grids.count = window->arrays.count = window->pieces.count = 0;
    cover->quality = COVER_EXACT;
    cover->slabs = slabs;
    window->lines = (LineBounds){0, 0};
    window->probed_lines = window->porous_lines = window->astray_lines = 0;
    double lines_per_byte = 1.0 / (double)cover->line_bytes;
    Interval sites = window_sites(from, to);
    cover->work += interval_length(sites) / 4;
    window->table->budget->left -= interval_length(sites) / 4;
    for (int64_t index = sites.low; index <= sites.high; index++) {
        const AccessSite *site = &window->table->sites.items[index];
        size_t first_grid = cover->grids.count;
        double all_lines = window->array_lines[site->array];
        WindowArray *array = array_in(window, site->array);
        if (array->lines.least >= all_lines && array->last_piece)
            continue;
        int64_t filled_holes = cover->filled_holes;
        cover_window(cover, site, from, to);
        if (cover->grids.count == first_grid)
            continue;
        if (site->is_approximate && cover->quality == COVER_EXACT)
            cover->quality = COVER_STAIRS;
        VEC_PUSH(cover->arena, window->pieces,
                 (WindowPiece){site->array, first_grid, cover->grids.count, array->last_piece});
        array->last_piece = window->pieces.count;
        LineBounds bounds = array->lines;
        for (size_t g = first_grid; g < cover->grids.count; g++) {
            double lines = grid_lines(&cover->grids.items[g], cover->line_bytes, lines_per_byte);
            bounds.least = lines > bounds.least ? lines : bounds.least;
            bounds.most += lines;
            window->porous_lines += cover->filled_holes > filled_holes ? lines : 0;
            window->astray_lines +=
                site->is_approximate && cover->grids.items[g].run <= 2 * cover->line_bytes ? lines : 0;
        }
        bounds.most = bounds.most > all_lines && bounds.least <= all_lines ? all_lines : bounds.most;
        set_bounds(window, array, bounds);
        if (window->lines.least > enough)
            return false;
    }
    return true;
}

static void count_array(Window *window, WindowArray *array) {
    window->gathered.count = 0;
    if (!array->last_piece)
        return;
    for (size_t link = array->last_piece; link; link = window->pieces.items[link - 1].previous) {
        const WindowPiece *piece = &window->pieces.items[link - 1];
        for (size_t g = piece->first_grid; g < piece->end_grid; g++)
            VEC_PUSH(window->cover.arena, window->gathered, window->cover.grids.items[g]);
    }
    int64_t work = window->grid_union.work;
    double lines = grid_union_lines(&window->grid_union, window->gathered.items, window->gathered.count);
    window->table->budget->left -= window->grid_union.work - work;
    set_bounds(window, array, (LineBounds){lines, lines});
    window->probed_lines += window->grid_union.probed_lines;
}

bool window_tighten(Window *window) {
    WindowArray *widest = NULL;
    double width = 0;
    VEC_EACH (array, window->arrays) {
        if (array->lines.most - array->lines.least > width) {
            widest = array;
            width = array->lines.most - array->lines.least;
        }
    }
    if (widest)
        count_array(window, widest);
    return widest;
}

void window_count_exactly(Window *window) {
    window->grid_union.exact_phases = true;
    window->probed_lines = 0; /* every array is counted anew */
    VEC_EACH (array, window->arrays) {
        count_array(window, array);
    }
    window->grid_union.exact_phases = false;
}

void window_census(const Window *window, SetCensus *census) {
    VEC_EACH (piece, window->pieces) {
        for (size_t g = piece->first_grid; g < piece->end_grid && census->count < census->enough; g++)
            grid_census(&window->cover.grids.items[g], piece->array, census);
    }
}
