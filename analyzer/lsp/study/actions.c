/* Code actions: a finding's rewrite, comments that replace assumptions, and a comment that silences a finding. */
#include "analyzer/frontend/flang/statements.h"
#include "analyzer/lsp/study/scene.h"
#include "analyzer/patch/confirm.h"
#include "analyzer/report/json_value.h"
#include "models/base/quantity.h"
#include "models/base/terms.h"

#include <inttypes.h>
#include <string.h>

static json_t *new_edit(const EditorScene *scene, Range range, const char *text) {
    return json_pack("{s:o, s:o}", "range", mark_new_range(scene_range(scene, range)), "newText", json_from_text(text));
}

/* It is offered wherever the cursor touches `range`, which is of the source. Returns the action, borrowed; there is
 * none without `edits`. */
static json_t *add_action(const EditorScene *scene, json_t *actions, Range range, const char *title, json_t *edits) {
    if (!edits)
        return NULL;
    json_t *action = json_pack("{s:o, s:o, s:s, s:o}", "range", mark_new_range(scene_range(scene, range)), "title",
                               json_from_text(title), "kind", "quickfix", "edits", edits);
    json_array_append_new(actions, action);
    return action;
}

/* The whole lines of the loop at `loc`, or else just its line. */
static Range lines_at(const SourceText *source, SourceLoc loc) {
    const LoopSyntax *loop = source_loop_at(source, loc);
    int last = loop ? source_loc(source, loop->whole.end).line : loc.line;
    return (Range){source_line(source, loc.line).start, source_line(source, last).end};
}

/* Comments */

static const char *line_ending(const SourceText *source) {
    const char *end = source->text + strcspn(source->text, "\r\n");
    return text_starts_with(end, "\r\n") ? "\r\n" : *end == '\r' ? "\r" : "\n";
}

static const char *comment_text(const EditorScene *scene, const char *words) {
    return arena_printf(scene->arena, "%s rafter: %s", language_terms(scene->source->language)->comment, words);
}

static const char *comment_title(const EditorScene *scene, const char *words) {
    return arena_printf(scene->arena, "Add `%s`, to edit", comment_text(scene, words));
}

/* Fortran's comments end their lines, so there is none for a statement that follows another on its line. In fixed form,
 * a `!` in the margin could mark a continuation. */
static json_t *fortran_comment_before(const EditorScene *scene, size_t offset, const char *words) {
    const SourceText *source = scene->source;
    const FortranStatementList *statements = &source->fortran->statements;
    VEC_EACH (statement, *statements) {
        if (statement->whole.end <= offset)
            continue;
        size_t line = source_line(source, source_loc(source, statement->whole.start).line).start;
        int indent = (int)strspn(source->text + line, " \t");
        if (statement != statements->items && statement[-1].whole.end > line)
            return NULL;
        indent = source->fortran->form.is_fixed && indent < FIXED_MARGIN ? 0 : indent;
        return json_pack("[o]", new_edit(scene, (Range){line, line},
                                         arena_printf(scene->arena, "%.*s%s%s", indent, source->text + line,
                                                      comment_text(scene, words), line_ending(source))));
    }
    return NULL;
}

/* The edits that put a comment before what starts at `offset`: on a line of its own if that starts its line. NULL if
 * there is no place for it. */
static json_t *comment_before(const EditorScene *scene, size_t offset, const char *words) {
    const SourceText *source = scene->source;
    if (source->fortran)
        return fortran_comment_before(scene, offset, words);
    size_t line = source_line(source, source_loc(source, offset).line).start;
    int indent = (int)strspn(source->text + line, " \t");
    if (line + (size_t)indent < offset)
        return json_pack(
            "[o]", new_edit(scene, (Range){offset, offset}, arena_printf(scene->arena, "/* rafter: %s */ ", words)));
    const char *text = arena_printf(scene->arena, "%.*s%s%s", indent, source->text + line, comment_text(scene, words),
                                    line_ending(source));
    return json_pack("[o]", new_edit(scene, (Range){line, line}, text));
}

/* The start of the statement that a comment about `loc` goes before. Only a loop's own place is sure to be one. */
static size_t statement_at(const SourceText *source, SourceLoc loc) {
    if (source_loop_at(source, loc))
        return source_offset(source, loc);
    size_t line = source_line(source, loc.line).start;
    return line + strspn(source->text + line, " \t");
}

static void offer_frequency(const EditorScene *scene, json_t *actions, SourceLoc loc, const char *words, Map *offered) {
    const char *key = arena_printf(scene->arena, "%d %.5s", loc.line, words);
    if (!scene_holds(scene, loc) || map_get_string(offered, key))
        return;
    map_put_string(scene->arena, offered, key, key);
    add_action(scene, actions, source_line(scene->source, loc.line), comment_title(scene, words),
               comment_before(scene, statement_at(scene->source, loc), words));
}

static void offer_frequencies(const EditorScene *scene, json_t *actions, const FunctionReport *function, Map *offered) {
    const Nest *nest = function->nest;
    for (size_t k = 0; k < nest->sizes.count; k++) {
        const Size *size = &nest->sizes.items[k];
        SizeValue value = function->bindings.sizes[k];
        if (size->kind == SIZE_TRIPS && size->used && value.from == FROM_ASSUMED)
            offer_frequency(scene, actions, size->loc, arena_printf(scene->arena, "trips=%" PRId64, value.value),
                            offered);
    }
    for (size_t k = 0; k < nest->branches.count; k++)
        if (function->bindings.branches[k].from == FROM_ASSUMED)
            offer_frequency(scene, actions, nest->branches.items[k].loc,
                            arena_printf(scene->arena, "taken=%g", function->bindings.branches[k].taken), offered);
}

/* `n=4096, m=4096`. A size that has the name of one of the comment's own words is given with its function. */
static const char *assumed_sizes(Arena *arena, const FunctionReport *function, const FunctionSyntax *syntax) {
    StringList sizes = {0};
    for (size_t k = 0; k < function->nest->sizes.count; k++) {
        const Size *size = &function->nest->sizes.items[k];
        SizeValue value = function->bindings.sizes[k];
        bool is_word = text_equal(size->name, "trips") || text_equal(size->name, "taken");
        if (size->kind == SIZE_VARIABLE && size->used && value.from == FROM_ASSUMED)
            VEC_PUSH(arena, sizes,
                     arena_printf(arena, "%s%s%s=%" PRId64, is_word ? syntax->name : "", is_word ? ":" : "", size->name,
                                  value.value));
    }
    return strings_join(arena, &sizes, ", ");
}

static void offer_sizes(const EditorScene *scene, json_t *actions, const FunctionReport *function, Map *offered) {
    const FunctionSyntax *syntax = scene_function_syntax(scene, function);
    const char *sizes = syntax ? assumed_sizes(scene->arena, function, syntax) : "";
    const char *key = arena_printf(scene->arena, "%p", (void *)syntax);
    if (!syntax || !*sizes || map_get_string(offered, key))
        return;
    map_put_string(scene->arena, offered, key, key);
    add_action(scene, actions, syntax->whole, comment_title(scene, sizes),
               comment_before(scene, syntax->whole.start, sizes));
}

/* Findings */

static void attach(const EditorScene *scene, json_t *action, const Finding *finding) {
    if (action)
        json_put(action, "diagnostics", json_pack("[o*]", diagnostic_of_finding(scene, finding)));
}

static void offer_ignore(const EditorScene *scene, json_t *actions, const Finding *finding) {
    SourceLoc loc = finding->loop->span.start;
    json_t *edits =
        comment_before(scene, statement_at(scene->source, loc), arena_printf(scene->arena, "ignore %s", finding->rule));
    const char *title =
        arena_printf(scene->arena, "Ignore %s in this %s", finding->rule, finding->loop->cost.gpu ? "kernel" : "loop");
    attach(scene, add_action(scene, actions, lines_at(scene->source, loc), title, edits), finding);
}

/* The function whose text has the loop. A finding may come from a caller's copy, but what is legal for one call need
 * not be for the others. NULL if there is none, or a template gives several. */
static const FunctionReport *author_of(const EditorScene *scene, const Finding *finding) {
    const FunctionSyntax *around =
        source_function_around(scene->source, source_offset(scene->source, finding->loop->span.start));
    const FunctionReport *author = NULL;
    VEC_EACH (function, scene->report->functions)
        if (around && scene_function_syntax(scene, *function) == around) {
            if (author)
                return NULL;
            author = (*function)->as_written ? (*function)->as_written : *function;
        }
    return author;
}

static const SourceFunction *source_of(const EditorScene *scene, const FunctionReport *author) {
    for (size_t k = 0; k < scene->report->functions.count; k++)
        if (scene->report->functions.items[k] == author || scene->report->functions.items[k]->as_written == author)
            return &scene->frontend->functions.items[k];
    return NULL;
}

static const char *rewrite_title(Arena *arena, const Finding *finding, const Rewrite *rewrite, bool for_all_sizes) {
    StringList caveats = {0};
    if (!for_all_sizes)
        VEC_PUSH(arena, caveats, "proved for these sizes only");
    else if (rewrite->assumes_positive_sizes)
        VEC_PUSH(arena, caveats, "shifts and strides must be positive");
    if (rewrite->reorders_reduction)
        VEC_PUSH(arena, caveats, "changes the rounding");
    if (rewrite->assumes_no_overlap)
        VEC_PUSH(arena, caveats, "the arrays must not overlap");
    return arena_printf(arena, "Rewrite as `%s`, about %sx faster%s%s%s", finding->with,
                        quantity_plain(finding->gain).text, caveats.count ? " (" : "",
                        strings_join(arena, &caveats, "; "), caveats.count ? ")" : "");
}

static void offer_rewrite(const EditorScene *scene, json_t *actions, const Finding *finding) {
    Arena *arena = scene->arena;
    const FunctionReport *author = finding->steps.count ? author_of(scene, finding) : NULL;
    StepList steps = finding->steps;
    if (!author || author->steps.count || !rewrite_transfer(arena, finding->nest, author->nest, &steps))
        return;
    Error err = {0};
    const Rewrite *rewrite =
        rewrite_nest(arena, author->nest, steps, &(RewriteOptions){.bindings = &author->bindings}, &err);
    PatchEditList patch = {0};
    if (!rewrite || !patch_edits(arena, &scene->frontend->sources, author->nest, rewrite, &patch, &err) || !patch.count)
        return;
    VEC_EACH (edit, patch)
        if (edit->source != scene->source)
            return;
    const SourceFunction *function = source_of(scene, author);
    if (!function ||
        !patch_confirm(arena, scene->frontend, function, rewrite, &author->bindings, &patch, &(PatchedSource){0}, &err))
        return;
    const Rewrite *unsized = rewrite_nest(arena, author->nest, steps, &(RewriteOptions){0}, &err);
    bool for_all_sizes = unsized && unsized->legal == LEGAL_YES;
    rewrite = for_all_sizes ? unsized : rewrite;
    json_t *edits = json_array();
    VEC_EACH (edit, patch)
        json_array_append_new(edits, new_edit(scene, edit->range, edit->text));
    attach(scene,
           add_action(scene, actions, lines_at(scene->source, finding->loop->span.start),
                      rewrite_title(arena, finding, rewrite, for_all_sizes), edits),
           finding);
}

/* Edits are offered only against exactly the text that the editor has. */
static bool is_same_text(const EditorScene *scene) {
    Bytes text = scene->document->lines.text;
    Range whole = scene_range(scene, (Range){0, scene->source->length});
    return whole.end == text.length && whole.end - whole.start == scene->source->length &&
           memcmp(text.bytes + whole.start, scene->source->text, scene->source->length) == 0;
}

json_t *actions_of(const EditorScene *scene) {
    json_t *actions = json_array();
    if (!scene->source || !is_same_text(scene))
        return actions;
    VEC_EACH (finding, scene->report->findings)
        if (finding->loop && scene_holds(scene, finding->loop->span.start))
            offer_rewrite(scene, actions, finding);
    Map offered = {0};
    VEC_EACH (function, scene->report->functions) {
        offer_sizes(scene, actions, *function, &offered);
        offer_frequencies(scene, actions, *function, &offered);
    }
    VEC_EACH (finding, scene->report->findings)
        if (finding->loop && scene_holds(scene, finding->loop->span.start))
            offer_ignore(scene, actions, finding);
    return actions;
}
