#include "analyzer/report/html/remarks.h"

#include "analyzer/report/comparison.h"
#include "analyzer/report/picture/canvas.h"
#include "analyzer/report/wording.h"

#include <inttypes.h>

enum { MOST_SIZES_NAMED = 6 };

/* The functions that the top of the page speaks for: a program's entry, or all. */
static bool speaks_for(const Scene *scene, const SceneEntry *entry) {
    return !entry->loop && !entry->row && (!scene->is_program || entry->function == scene->report->entry);
}

static const char *assumed_sizes(Arena *arena, const Scene *scene) {
    StringList names = {0}, settings = {0};
    bool assumes = false;
    VEC_EACH (entry, scene->entries) {
        if (!speaks_for(scene, entry))
            continue;
        assumes |= function_assumes_sizes(entry->function);
        VEC_EACH (size, entry->function->free_sizes) {
            if (settings.count < MOST_SIZES_NAMED && !strings_contain(&names, size->name))
                VEC_PUSH(arena, settings, arena_printf(arena, "%s=%" PRId64, size->name, size->value));
            strings_add_once(arena, &names, size->name);
        }
    }
    if (!names.count)
        return assumes ? "Sizes or trip counts are assumed. The working of each loop marked ~ says which." : NULL;
    const char *more =
        names.count > settings.count ? arena_printf(arena, ", and %zu more", names.count - settings.count) : "";
    return arena_printf(arena, "Sizes are assumed. Give the real ones in place of these: `%s`%s.",
                        wording_set(arena, &settings), more);
}

static void write_remark(Text *out, bool is_notice, const char *remark) {
    if (remark)
        text_printf(out, "<p%s>%s</p>\n", is_notice ? " class=\"notice\"" : "", markup_escape(out->arena, remark));
}

const char *html_remarks(Arena *arena, const Scene *scene) {
    Text out = {.arena = arena};
    for (size_t k = 0; scene->is_program && k < scene->report->entry->cost.notes.count; k++) {
        const Note *note = &scene->report->entry->cost.notes.items[k];
        if (note->code == NOTE_DOES_NOT_FIT)
            write_remark(&out, true, wording_note(arena, note, scene->report->entry->loc.file));
    }
    write_remark(&out, true, assumed_sizes(arena, scene));
    if (scene->comparison) {
        write_remark(&out, true, comparison_unlike_conditions(arena, scene->comparison));
        VEC_EACH (conclusion, scene->comparison->conclusions)
            write_remark(&out, false, *conclusion);
    }
    StringList caveats = {0};
    VEC_EACH (entry, scene->entries)
        if (wording_target_caveat(entry->function->target))
            strings_add_once(arena, &caveats, wording_target_caveat(entry->function->target));
    VEC_EACH (caveat, caveats)
        write_remark(&out, false, *caveat);
    if (scene->view->per)
        write_remark(
            &out, false,
            arena_printf(arena, "In the table of loops, work, traffic and time are per %s.", scene->view->per));
    return text_string(&out);
}
