/* What a profiler would say about each launch, and about the copies. */
#include "analyzer/report/text/page.h"

#include "analyzer/report/launch_facts.h"
#include "analyzer/report/wording.h"

enum { MOST_LAUNCHES = 4 };

static void write_kernel(const Page *page, const LoopReport *loop) {
    page_heading(page, arena_printf(page->arena, "%s, line %d", loop->label, loop->span.start.line));
    LaunchFacts facts = launch_facts(page->arena, loop->cost.gpu);
    VEC_EACH (fact, facts)
        page_print(page, 2 * PAGE_INDENT, "%-10s %s", fact->topic, fact->text);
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
