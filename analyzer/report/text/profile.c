/* A program in one screen: its costliest nests, why each is slow, the remedies, and the sizes to give. */
#include "analyzer/report/text/page.h"

#include "analyzer/report/wording.h"
#include "analyzer/system/file.h"

#include <inttypes.h>
#include <string.h>

enum { LEAST_ROWS = 3, MOST_ROWS = 10, MOST_EXPLAINED = 4, MOST_MESSAGES = 4, MOST_OMISSIONS = 2 };
enum { MOST_UNREACHED = 4, LONGEST_NAME = 36, LONGEST_ARRAY = 24, LONGEST_SIZES = 80 };
static const double least_row_share = 0.01, least_explained_share = 0.05;

/* Files are told by their names alone, since their folders would fill the line. */
static const char *short_place(const Page *page, SourceLoc loc) {
    return wording_place(page->arena, (SourceLoc){loc.file ? path_name(loc.file) : NULL, loc.line, 0}, NULL);
}

static void write_title(const Page *page, const Report *report) {
    const FunctionReport *entry = report->entry;
    Arena *arena = page->arena;
    StringList given = {0};
    VEC_EACH (size, entry->sizes)
        if (size->value.from != FROM_ASSUMED && size->value.from != FROM_SOURCE)
            VEC_PUSH(arena, given, arena_printf(arena, "%s=%" PRId64, size->name, size->value.value));
    text_printf(page->out, "%s",
                page_title(page, entry, terminal_shorten(arena, strings_join(arena, &given, ", "), LONGEST_SIZES)));
    page_print(page, PAGE_INDENT, "on %s: %s", entry->target->name, wording_conditions(arena, entry));
    text_printf(page->out, "%s\n%s", page_rewrite(page, entry), page_misfits(page, entry));
    const Cost *cost = &entry->cost;
    VEC_EACH (note, cost->notes)
        if (note->code == NOTE_NOT_EXTRACTED)
            text_printf(page->out, "%s", page_note(page, note, NULL));
    const char *unit = wording_work_unit(cost);
    bool is_assumed = function_assumes_sizes(entry) && report->profile.items[0].certainty != CERTAINTY_DERIVED;
    page_print(page, PAGE_INDENT, "Expect %s%s, for %s and %s at %s.", quantity_seconds(cost->expected.seconds).text,
               is_assumed ? " at assumed sizes" : "", quantity_si(cost_work(cost), unit).text,
               quantity_bytes(level_bytes(&VEC_LAST(cost->traffic.levels))).text, VEC_LAST(cost->traffic.levels).name);
}

static const char *holder_of(const Page *page, const ProfileRow *row) {
    if (!row->hottest)
        return "outside any loop";
    const Cost *cost = &row->hottest->cost;
    const char *holder = wording_holder(page->arena, cost);
    const ArrayCost *array =
        cost_holder(cost).kind == LIMIT_LEVEL ? cost_heaviest_array(cost, cost_holding_level(cost)) : NULL;
    return array ? arena_printf(page->arena, "%s (%s)", holder,
                                terminal_shorten_start(page->arena, array->name, LONGEST_ARRAY))
                 : holder;
}

static const char *remark(const Page *page, const char *lead, Ink ink, const char *text) {
    return page_paragraph(page, 4 * PAGE_INDENT, page_ink(page, ink, lead), text);
}

/* Advice that promises no gain is much the same for every nest, so it is given once. */
static void explain_row(const Page *page, Table *table, const ProfileRow *row, const ProfileRow *first) {
    const Finding *finding = row->finding;
    bool is_said = false;
    for (const ProfileRow *earlier = first; finding && earlier < row; earlier++)
        is_said |= earlier->finding == finding ||
                   (earlier->finding && !(finding->gain > 0) && text_equal(earlier->finding->rule, finding->rule));
    if (row->hottest && row->hottest->cost.roof.bound != BOUND_NONE)
        table_line(table, remark(page, "why: ", INK_FAINT, wording_cause(page->arena, &row->hottest->cost)));
    if (finding && finding->help && !is_said)
        table_line(table, remark(page, finding->gain > 0 ? "remedy: " : "note: ", INK_CYAN, finding->help));
}

static void write_rows(const Page *page, const Profile *profile) {
    Table table = page_table(page, PAGE_INDENT);
    static const char *const headings[] = {"share", "expected", "function", "nest", "held by"};
    for (size_t k = 0; k < COUNT_OF(headings); k++)
        table_column(&table, headings[k], k < 2 ? ALIGN_RIGHT : ALIGN_LEFT);
    size_t shown = 0;
    double rest = 0;
    VEC_EACH (row, *profile) {
        if (shown == MOST_ROWS || (shown >= LEAST_ROWS && row->time_share < least_row_share)) {
            rest += row->time_share;
            continue;
        }
        table_cell(&table, INK_BOLD, "%s", wording_percent(row->time_share).text);
        table_cell(&table, INK_PLAIN, "%s", quantity_seconds(row->expected_seconds).text);
        table_cell(&table, INK_BOLD, "%s", terminal_shorten(page->arena, row->function, LONGEST_NAME));
        table_cell(&table, INK_PLAIN, "%s", short_place(page, row->loc));
        table_cell(&table, page_bound_ink(row->hottest ? cost_holding_bound(&row->hottest->cost) : BOUND_NONE), "%s%s",
                   holder_of(page, row), wording_certainty_sign(row->certainty));
        if (shown++ < MOST_EXPLAINED && row->time_share >= least_explained_share)
            explain_row(page, &table, row, profile->items);
    }
    text_printf(page->out, "\n");
    table_write(page->out, &table);
    if (shown < profile->count)
        page_print(page, PAGE_INDENT, "and %zu more, with %s of the time", profile->count - shown,
                   wording_percent(rest).text);
}

void profile_write_communication(const Page *page, const FunctionReport *function) {
    size_t count = function->communication.count;
    if (!count)
        return;
    const Communication *rows = function->communication.items;
    page_heading(page, "Communication, which the times leave out");
    Table table = page_table(page, 2 * PAGE_INDENT);
    for (int k = 0; k < 4; k++)
        table_column(&table, NULL, k < 2 ? ALIGN_RIGHT : ALIGN_LEFT);
    size_t shown = page->view->explain || count < MOST_MESSAGES ? count : MOST_MESSAGES;
    for (const Communication *row = rows; row < rows + shown; row++) {
        table_cell(&table, INK_PLAIN, "%s", quantity_bytes(row->bytes).text);
        table_cell(&table, INK_PLAIN, "%s call%s", wording_count((double)row->calls).text, row->calls == 1 ? "" : "s");
        table_cell(&table, INK_PLAIN, "%s", row->routine);
        table_cell(&table, INK_FAINT, "%s", short_place(page, row->loc));
    }
    table_write(page->out, &table);
    if (shown < count)
        page_print(page, 2 * PAGE_INDENT, "and %zu more, which --explain lists", count - shown);
}

/* The flag stands on a line of its own and is not wrapped, so that it can be pasted. */
static void write_sizes(const Page *page, const FunctionReport *entry) {
    Arena *arena = page->arena;
    if (!entry->free_sizes.count)
        return;
    StringList settings = {0};
    VEC_EACH (size, entry->free_sizes)
        VEC_PUSH(arena, settings, arena_printf(arena, "%s=%" PRId64, size->name, size->value));
    page_heading(page, "Sizes to give, most influential first");
    text_printf(page->out, "%*s%s\n", 2 * PAGE_INDENT, "", page_ink(page, INK_PLAIN, wording_set(arena, &settings)));
}

static void write_doubts(const Page *page, const FunctionReport *entry) {
    size_t counts[NOTE_OMITTED + 1] = {0};
    Text text = {.arena = page->arena};
    VEC_EACH (note, entry->cost.notes) {
        if (note->code == NOTE_DOES_NOT_FIT || note->code == NOTE_NOT_EXTRACTED ||
            counts[note->kind]++ >= MOST_OMISSIONS || note->kind != NOTE_OMITTED)
            continue;
        Note brief = *note;
        brief.loc.file = note->loc.file ? path_name(note->loc.file) : NULL;
        brief.remedy = NULL;
        text_printf(&text, "%s", page_note(page, &brief, NULL));
    }
    text_printf(page->out, "\n%s", text_string(&text));
    StringList parts = {0};
    if (counts[NOTE_ASSUMED])
        VEC_PUSH(page->arena, parts,
                 arena_printf(page->arena, "~ rests on an assumption (%zu in all).", counts[NOTE_ASSUMED]));
    if (counts[NOTE_OMITTED])
        VEC_PUSH(page->arena, parts,
                 arena_printf(page->arena, "? leaves something out (%zu in all).", counts[NOTE_OMITTED]));
    if (parts.count)
        page_print(page, PAGE_INDENT, "%s", strings_join(page->arena, &parts, " "));
}

static void write_unreached(const Page *page, const Report *report) {
    StringList names = {0};
    VEC_EACH (name, report->unreached)
        if (names.count < MOST_UNREACHED)
            VEC_PUSH(page->arena, names, terminal_shorten(page->arena, *name, LONGEST_NAME));
    if (!names.count)
        return;
    size_t more = report->unreached.count - names.count;
    page_print(page, PAGE_INDENT, "Not reached from `%s`: `%s`%s.", report->entry->name,
               strings_join(page->arena, &names, "`, `"), more ? arena_printf(page->arena, " and %zu more", more) : "");
}

void profile_write(const Page *page, const Report *report) {
    write_title(page, report);
    write_rows(page, &report->profile);
    profile_write_communication(page, report->entry);
    write_sizes(page, report->entry);
}

void profile_write_closing(const Page *page, const Report *report) {
    write_doubts(page, report->entry);
    write_unreached(page, report);
    page_print(page, PAGE_INDENT, "--full adds every function, with its loops and notes; --function NAME shows one.");
}
