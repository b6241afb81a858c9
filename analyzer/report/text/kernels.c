/* What a profiler would say about each launch, and about the copies. */
#include "analyzer/report/text/page.h"

#include "analyzer/report/wording.h"
#include "models/kernel/shape.h"

#include <inttypes.h>

enum { MOST_LAUNCHES = 4 };

static const char *extents(Arena *arena, const int64_t *axes) {
    Text text = {.arena = arena};
    for (int axis = 0; axis < (axes[2] != 1 ? 3 : axes[1] != 1 ? 2 : 1); axis++)
        text_printf(&text, "%s%" PRId64, axis ? "x" : "", axes[axis]);
    return text_string(&text);
}

static void write_counters(const Page *page, const KernelCost *gpu) {
    Arena *arena = page->arena;
    StringList parts = {0};
    if (gpu->sectors_per_request > 0)
        VEC_PUSH(
            arena, parts,
            arena_printf(arena, "%s sectors for each global request", quantity_plain(gpu->sectors_per_request).text));
    if (gpu->shared_load_wavefronts + gpu->shared_store_wavefronts > 0)
        VEC_PUSH(arena, parts,
                 arena_printf(arena, "%s wavefronts of shared loads and %s of stores",
                              wording_count(gpu->shared_load_wavefronts).text,
                              wording_count(gpu->shared_store_wavefronts).text));
    if (gpu->active_lane_share < 1)
        VEC_PUSH(arena, parts, arena_printf(arena, "%s of lanes active", wording_percent(gpu->active_lane_share).text));
    if (parts.count)
        page_print(page, 2 * PAGE_INDENT, "warps      %s", strings_join(arena, &parts, ", "));
}

static void write_kernel(const Page *page, const LoopReport *loop) {
    Arena *arena = page->arena;
    const KernelShape *shape = loop->cost.gpu->shape;
    page_heading(page, arena_printf(arena, "%s, line %d", loop->label, loop->span.start.line));
    page_print(page, 2 * PAGE_INDENT, "launch     %s blocks of %s threads, in %s waves", extents(arena, shape->grid),
               extents(arena, shape->block), quantity_plain(shape->waves).text);
    page_print(page, 2 * PAGE_INDENT, "thread     %s%" PRId64 " registers%s%s",
               shape->estimates_registers ? "about " : "", shape->registers,
               shape->spilled_registers ? arena_printf(arena, ", %" PRId64 " more spilled", shape->spilled_registers)
                                        : "",
               shape->local_bytes
                   ? arena_printf(arena, ", %s of local memory", quantity_bytes((double)shape->local_bytes).text)
                   : "");
    if (shape->shared_bytes)
        page_print(page, 2 * PAGE_INDENT, "block      %s of shared memory",
                   quantity_bytes((double)shape->shared_bytes).text);
    page_print(page, 2 * PAGE_INDENT, "occupancy  %s: %" PRId64 " block%s on a multiprocessor, limited by %s",
               wording_percent(shape->occupancy).text, shape->resident_blocks, shape->resident_blocks == 1 ? "" : "s",
               occupancy_limit_name(shape->limit));
    write_counters(page, loop->cost.gpu);
}

/* Returns the number of launches so far, shown or not. */
static size_t write_kernels(const Page *page, const LoopReportList *loops, size_t count) {
    VEC_EACH (loop, *loops) {
        if ((*loop)->cost.gpu && (*loop)->runs > 0 && (++count <= MOST_LAUNCHES || page->view->explain))
            write_kernel(page, *loop);
        count = write_kernels(page, &(*loop)->loops, count);
    }
    return count;
}

void kernels_write(const Page *page, const FunctionReport *function) {
    size_t count = write_kernels(page, &function->loops, 0);
    if (count > MOST_LAUNCHES && !page->view->explain)
        page_print(page, PAGE_INDENT, "and %zu more launches, which --explain lists", count - MOST_LAUNCHES);
    const LinkCost *link = &function->cost.link;
    if (!(link->copies > 0))
        return;
    page_heading(page, "Between host and device");
    page_print(page, 2 * PAGE_INDENT, "%s in %s cop%s, %s", quantity_bytes(link->bytes).text,
               wording_count((double)link->copies).text, link->copies == 1 ? "y" : "ies",
               quantity_seconds(link->seconds).text);
}
