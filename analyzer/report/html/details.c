#include "analyzer/report/html/details.h"

#include "analyzer/report/json_value.h"
#include "analyzer/report/wording.h"
#include "analyzer/report/working.h"

/* Sizes that take more columns than this come after the working, not before it. */
enum { LONGEST_OPENING_SIZES = 60 };

static void add_section(json_t *sections, const Section *section) {
    const Table *table = &section->table;
    if (!table->cells.count && !section->paragraphs.count)
        return;
    json_t *object = json_append_object(sections);
    json_put_text(object, "title", section->title);
    json_put_texts(object, "paragraphs", &section->paragraphs);
    json_t *columns = json_add_array(object, "columns"), *rows = json_add_array(object, "rows");
    VEC_EACH (column, table->columns)
        json_array_append_new(columns,
                              json_pack("[ob]", json_from_text(column->heading), column->alignment == ALIGN_RIGHT));
    for (size_t k = 0; k < table->cells.count; k += table->columns.count)
        json_array_append_new(rows, json_from_texts(table->cells.items + k, table->columns.count));
}

static void add_remedy(Arena *arena, json_t *sections, const Finding *finding) {
    Section remedy = {.title = arena_printf(arena, "%s (%s)", finding->gain > 0 ? "Remedy" : "Advice", finding->rule)};
    if (finding->help)
        VEC_PUSH(arena, remedy.paragraphs, finding->help);
    VEC_PUSH(arena, remedy.paragraphs, finding->message);
    VEC_EACH (note, finding->notes)
        VEC_PUSH(arena, remedy.paragraphs,
                 arena_printf(arena, "%s%s", wording_note_lead(note->kind),
                              wording_note(arena, note, finding->span.start.file)));
    add_section(sections, &remedy);
}

static void add_profile_row(Arena *arena, json_t *sections, const SceneEntry *entry) {
    const ProfileRow *row = entry->row;
    Section share = {0};
    VEC_PUSH(arena, share.paragraphs,
             arena_printf(arena, "%s of the time of `%s`: %s and %s%s.", wording_percent(row->time_share).text,
                          entry->function->name, quantity_seconds(row->expected_seconds).text,
                          quantity_si((double)row->flops, "FLOP").text,
                          row->nest ? " over all its calls, without the nests that it calls" : ""));
    if (row->callers.count)
        VEC_PUSH(arena, share.paragraphs,
                 arena_printf(arena, "Called from `%s`.", strings_join(arena, &row->callers, "`, `")));
    if (row->hottest && row->hottest->cost.roof.bound != BOUND_NONE)
        VEC_PUSH(arena, share.paragraphs, arena_printf(arena, "Why: %s.", wording_cause(arena, &row->hottest->cost)));
    add_section(sections, &share);
    if (row->finding)
        add_remedy(arena, sections, row->finding);
}

/* A row's working is that of one loop in one call, so its figures are not the row's. */
static const char *summary_title(Arena *arena, const SceneEntry *entry) {
    if (!entry->row)
        return NULL;
    if (!entry->loop)
        return arena_printf(arena, "All of %s", entry->function->name);
    return arena_printf(arena, "All within %s (line %d)%s", wording_loop(entry->loop), entry->loop->span.start.line,
                        entry->loop->call ? ", in its costliest call" : "");
}

void html_put_details(Arena *arena, json_t *object, const Scene *scene, const SceneEntry *entry) {
    const FunctionReport *function = entry->function;
    const char *sizes = wording_sizes(arena, function);
    bool sizes_first = terminal_width(sizes) <= LONGEST_OPENING_SIZES;
    json_put_text(object, "conditions",
                  arena_printf(arena, "%s%son %s: %s", sizes_first ? sizes : "", sizes_first && *sizes ? "; " : "",
                               function->target->name, wording_loop_conditions(arena, function, entry->loop)));
    Section summary = {.title = summary_title(arena, entry), .paragraphs = wording_summary(arena, entry->cost)};
    Section rewrite = {.title = "Rewrite", .paragraphs = wording_rewrite(arena, function)};
    Section notes = {.title = "Assumptions and remarks"}, regimes = {.title = "At other sizes"};
    Section size_list = {.title = "Sizes"};
    if (!sizes_first)
        VEC_PUSH(arena, size_list.paragraphs, sizes);
    VEC_EACH (note, entry->cost->notes)
        VEC_PUSH(
            arena, notes.paragraphs,
            arena_printf(arena, "%s%s", wording_note_lead(note->kind), wording_note(arena, note, function->loc.file)));
    for (size_t k = 0; !entry->loop && k < function->regimes.count; k++)
        VEC_PUSH(arena, regimes.paragraphs, function->regimes.items[k].message);

    json_t *sections = json_add_array(object, "sections");
    if (entry->row)
        add_profile_row(arena, sections, entry);
    else if (scene->is_program && entry->loop && entry->shown_by != SCENE_NONE) {
        const ProfileRow *row = scene->entries.items[entry->shown_by].row;
        if (row && row->finding && row->finding->loop == entry->loop)
            add_remedy(arena, sections, row->finding);
    }
    add_section(sections, &summary);
    add_section(sections, &rewrite);
    Terminal plain = {0};
    SectionList working = working_sections(arena, &plain, function, entry->loop);
    VEC_EACH (section, working)
        if (section->lists_sizes)
            size_list = *section;
        else
            add_section(sections, section);
    add_section(sections, &regimes);
    add_section(sections, &notes);
    add_section(sections, &size_list);
}
