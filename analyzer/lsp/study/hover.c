/* A loop's figures in one line, and with their working. */
#include "analyzer/lsp/study/scene.h"
#include "analyzer/report/json_value.h"
#include "analyzer/report/wording.h"
#include "analyzer/report/working.h"

#include <ctype.h>
#include <string.h>

#define DOT " \u00b7 "

/* A loop that is nearer its roof than this factor has that left to the hover. */
static const double notable_headroom = 1.5;
enum { MOST_NOTES = 8, WORKING_INDENT = 4, WORKING_COLUMNS = 90 };

/* `0.25 FLOP/B · DRAM-bound · 3% of peak`. A loop with no arithmetic has its bytes in place of an intensity. */
static const char *label_of(Arena *arena, const Cost *cost) {
    Text label = {.arena = arena};
    bool has_work = cost_work(cost) > 0;
    if (has_work)
        text_printf(&label, "%s %s/B" DOT, wording_intensity(cost, cost->traffic.intensity).text,
                    wording_work_unit(cost));
    else if (cost->roof.bound != BOUND_NONE)
        text_printf(&label, "moves %s" DOT,
                    quantity_bytes(level_bytes(&cost->traffic.levels.items[cost_holding_level(cost)])).text);
    text_printf(&label, "%s", wording_headline(arena, cost));
    if (has_work && cost->roof.bound != BOUND_NONE && cost->roof.peak_share > 0)
        text_printf(
            &label, DOT "%s of peak",
            wording_percent(cost_is_under_roof(cost) ? cost_expected_peak_share(cost) : cost->roof.peak_share).text);
    if (cost->certainty != CERTAINTY_DERIVED)
        text_printf(&label, DOT "%s", certainty_name(cost->certainty));
    if (cost_is_under_roof(cost) && cost->expected.headroom >= notable_headroom)
        text_printf(&label, DOT "roof %sx as high", quantity_plain(cost->expected.headroom).text);
    return text_string(&label);
}

static const char *conditions_of(Arena *arena, const FunctionReport *function) {
    const char *sizes = wording_sizes(arena, function);
    return arena_printf(arena, "On %s: %s%s%s.", function->target->name, wording_conditions(arena, function),
                        *sizes ? "; " : "", sizes);
}

json_t *hints_of(const EditorScene *scene) {
    Arena *arena = scene->arena;
    json_t *hints = json_array();
    VEC_EACH (spot, scene->spots) {
        if (!spot->is_nest)
            continue;
        StringList sentences = wording_summary(arena, &spot->loop->cost);
        VEC_PUSH(arena, sentences, conditions_of(arena, spot->function));
        json_array_append_new(hints,
                              json_pack("{s:o, s:o, s:o, s:b}", "range", mark_new_range(spot->header), "label",
                                        json_from_text(label_of(arena, &spot->loop->cost)), "tooltip",
                                        json_from_text(strings_join(arena, &sentences, " ")), "paddingLeft", true));
    }
    return hints;
}

/* Hovers */

typedef struct {
    Text text;
    bool markdown;
} Card;

/* Our sentences quote the user's code, which must not become a link, an image or HTML. What stands between two lone
 * backticks is code to Markdown too, and is safe as it is. */
static void add_escaped(Text *out, const char *text) {
    for (const char *at = text; *at; at++) {
        const char *close = *at == '`' && (at == text || at[-1] != '`') ? strchr(at + 1, '`') : NULL;
        if (close && close > at + 1 && close[1] != '`') {
            text_append(out, at, (size_t)(close - at) + 1);
            at = close;
            continue;
        }
        bool opens = strchr("<~&", *at) && !isdigit((unsigned char)at[1]) && at[1] != ' ';
        text_printf(out, "%s%c", opens || strchr("\\`*[", *at) ? "\\" : "", *at);
    }
}

static void add_paragraph(Card *card, const char *emphasis, const char *text) {
    const char *line = terminal_safe(card->text.arena, text);
    if (!card->markdown) {
        text_printf(&card->text, "%s\n\n", line);
        return;
    }
    text_printf(&card->text, "%s", emphasis);
    add_escaped(&card->text, line);
    text_printf(&card->text, "%s\n\n", emphasis);
}

static void add_notes(Card *card, const Cost *cost, const char *file) {
    Arena *arena = card->text.arena;
    for (size_t k = 0; k < cost->notes.count && k < MOST_NOTES; k++) {
        const Note *note = &cost->notes.items[k];
        add_paragraph(card, "",
                      arena_printf(arena, "%s%s", wording_note_lead(note->kind), wording_note(arena, note, file)));
    }
    if (cost->notes.count > MOST_NOTES)
        add_paragraph(
            card, "",
            arena_printf(arena, "`rafter analyze --explain` lists %zu more.", cost->notes.count - MOST_NOTES));
}

/* Whatever holds the user's names is indented too far to end the block of code. */
static void add_working(Card *card, const FunctionReport *function, const LoopReport *loop) {
    Text *out = &card->text;
    Arena *arena = out->arena;
    Terminal plain = {0};
    SectionList sections = working_sections(arena, &plain, function, loop);
    text_printf(out, "%s", card->markdown ? "```text\n" : "");
    VEC_EACH (section, sections) {
        text_printf(out, "%s%s\n", section == sections.items ? "" : "\n", terminal_safe(arena, section->title));
        section->table.indent = WORKING_INDENT;
        table_write(out, &section->table);
        VEC_EACH (paragraph, section->paragraphs)
            text_printf(out, "%*s%s\n", WORKING_INDENT, "",
                        terminal_wrap(arena, terminal_safe(arena, *paragraph), WORKING_INDENT, WORKING_INDENT + 2,
                                      WORKING_COLUMNS));
    }
    text_printf(out, "%s", card->markdown ? "```" : "");
}

static const char *title_of(Arena *arena, const FunctionReport *function, const LoopReport *loop) {
    if (!loop)
        return arena_printf(arena, "`%s`", function->name);
    if (loop->cost.gpu)
        return function->cost.gpu ? arena_printf(arena, "Kernel `%s`", function->name)
                                  : arena_printf(arena, "Launch of `%s` in `%s`", loop->label, function->name);
    const char *name = loop->label || loop->variable ? arena_printf(arena, "Loop `%s`", wording_loop(loop)) : "Loop";
    return arena_printf(arena, "%s %s `%s`", name, loop->call ? "as called from" : "in", function->name);
}

/* `loop` is NULL for the whole function. */
static json_t *new_hover(Arena *arena, Range range, const FunctionReport *function, const LoopReport *loop,
                         bool markdown) {
    Card card = {{.arena = arena}, markdown};
    const Cost *cost = loop ? &loop->cost : &function->cost;
    const char *caveat = wording_target_caveat(function->target);
    StringList sentences = wording_summary(arena, cost);
    add_paragraph(&card, "**",
                  arena_printf(arena, "%s" DOT "%s", title_of(arena, function, loop), label_of(arena, cost)));
    add_paragraph(&card, "", strings_join(arena, &sentences, " "));
    add_paragraph(
        &card, "",
        arena_printf(arena, "%s%s%s", conditions_of(arena, function), caveat ? " " : "", caveat ? caveat : ""));
    add_notes(&card, cost, function->loc.file);
    add_working(&card, function, loop);
    return json_pack("{s:o, s:{s:s, s:o}}", "range", mark_new_range(range), "contents", "kind",
                     markdown ? "markdown" : "plaintext", "value", json_from_text(text_string(&card.text)));
}

/* Only a loop's header and a function's name where it is defined have one, which leaves the rest to clangd. */
json_t *hovers_of(const EditorScene *scene, bool markdown) {
    Arena *arena = scene->arena;
    json_t *hovers = json_array();
    VEC_EACH (item, scene->report->functions) {
        const FunctionSyntax *syntax = scene_function_syntax(scene, *item);
        if (!syntax)
            continue;
        Range name = scene_place(scene, source_loc(scene->source, syntax->name_at));
        json_array_append_new(hovers, new_hover(arena, name, *item, NULL, markdown));
    }
    VEC_EACH (spot, scene->spots)
        json_array_append_new(hovers, new_hover(arena, spot->header, spot->function, spot->loop, markdown));
    return hovers;
}
