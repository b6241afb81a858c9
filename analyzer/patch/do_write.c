/* Writes a tree of `do` loops, within the columns that its source form has. */
#include "analyzer/patch/do_tree.h"

#include <ctype.h>
#include <string.h>

enum { FREE_WIDTH = 132, LEAST_ROOM = 24 };

static bool is_fixed(const DoTree *tree) { return tree->source->fortran->form.is_fixed; }

static size_t width_of(const DoTree *tree) {
    int columns = tree->source->fortran->form.columns;
    return !is_fixed(tree) ? FREE_WIDTH : columns && columns < FIXED_COLUMNS ? (size_t)columns : FIXED_COLUMNS;
}

/* In fixed form, a tab stands for the whole margin. */
static size_t columns_of(const DoTree *tree, const char *line) {
    size_t tab = strcspn(line, "\t");
    return strlen(line) + (is_fixed(tree) && line[tab] && tab < FIXED_MARGIN ? FIXED_MARGIN - 1 - tab : 0);
}

static const char *line_ending(const DoTree *tree) { return strstr(tree->source->text, "\r\n") ? "\r\n" : "\n"; }

const char *do_keyword(const DoTree *tree, const char *word) {
    char *spelled = arena_strdup(tree->arena, word);
    for (char *c = spelled; *c && tree->is_upper_case; c++)
        *c = (char)toupper((unsigned char)*c);
    return spelled;
}

const char *do_control_text(const DoTree *tree, const DoControl *control) {
    const char *last = strings_join(tree->arena, &control->lasts, ", ");
    if (control->lasts.count > 1)
        last = arena_printf(tree->arena, "%s(%s)",
                            do_keyword(tree, control->step && *control->step == '-' ? "max" : "min"), last);
    return arena_printf(tree->arena, "%s = %s, %s%s%s", control->variable, control->first, last,
                        control->step ? ", " : "", control->step ? control->step : "");
}

/* How much of `text` goes on a line with `room` columns: up to a blank, a comma or a bracket, if there is one. */
static size_t first_part(const char *text, size_t room) {
    for (const char *const *stops = (const char *const[]){" ", ",()", NULL}; *stops; stops++)
        for (size_t end = room; end > room / 2; end--)
            if (strchr(*stops, text[end - 1]))
                return end;
    return room;
}

const char *do_statement_write(const DoTree *tree, const char *indent, const char *text) {
    Text out = {.arena = tree->arena};
    size_t width = width_of(tree) - (is_fixed(tree) ? 0 : strlen("&"));
    if (columns_of(tree, indent) + LEAST_ROOM > width)
        indent = "      ";
    const char *margin = indent;
    int inset = (int)columns_of(tree, indent) + 2 - (is_fixed(tree) ? FIXED_MARGIN : 0);
    while (columns_of(tree, margin) + strlen(text) > width_of(tree)) {
        size_t part = first_part(text, width - columns_of(tree, margin));
        bool is_at_blank = text[part - 1] == ' ';
        text_printf(&out, "%s%.*s%s%s", margin, (int)part - (is_fixed(tree) && is_at_blank), text,
                    is_fixed(tree) ? "" : "&", line_ending(tree));
        text += part;
        margin = is_fixed(tree) ? arena_printf(tree->arena, "     &%*s", inset, "")
                                : arena_printf(tree->arena, "%s  %s", indent, is_at_blank ? "" : "&");
    }
    text_printf(&out, "%s%s%s", margin, text, line_ending(tree));
    return text_string(&out);
}

static const char *levels(const DoTree *tree, int count) {
    Text text = {.arena = tree->arena};
    for (int k = 0; k < count; k++)
        text_printf(&text, "%s", tree->step);
    return text_string(&text);
}

/* Directives of fixed form, and its comments, start in the first column. */
static const char *shifted(const DoTree *tree, const char *line, const char *by) {
    size_t margin = strspn(line, " 0123456789");
    if (!line[strspn(line, " \t")] || *line == '#' || (!is_fixed(tree) && *line == '!'))
        return line;
    if (!is_fixed(tree))
        return arena_printf(tree->arena, "%s%s", by, line);
    if (margin < FIXED_MARGIN && line[margin] == '\t')
        margin += 1 + (isdigit((unsigned char)line[margin + 1]) != 0);
    else if (margin >= FIXED_MARGIN - 1 && strlen(line) >= FIXED_MARGIN)
        margin = FIXED_MARGIN;
    else
        return line;
    return arena_printf(tree->arena, "%.*s%s%s", (int)margin, line, by, line + margin);
}

/* They stay where they are if one would pass the last column, or a text may run on from one to the next. */
static void write_lines(const DoTree *tree, Text *out, const StringList *lines, int deeper) {
    const char *by = levels(tree, deeper);
    VEC_EACH (line, *lines) {
        const char *moved = shifted(tree, *line, by);
        if (moved != *line && (columns_of(tree, moved) > width_of(tree) || (lines->count > 1 && strpbrk(*line, "'\""))))
            by = "";
    }
    VEC_EACH (line, *lines)
        text_printf(out, "%s%s", shifted(tree, *line, by), line_ending(tree));
}

/* A comment that has no room after its statement goes on a line before it. */
static void write_fresh(const DoTree *tree, Text *out, const char *indent, const char *text, const char *comment) {
    if (comment && columns_of(tree, indent) + strlen(text) + strlen(comment) <= width_of(tree))
        text = arena_printf(tree->arena, "%s%s", text, comment);
    else if (comment)
        text_printf(out, "%s%s%s", is_fixed(tree) ? "" : indent, comment + 1, line_ending(tree));
    text_printf(out, "%s", do_statement_write(tree, indent, text));
}

static void write_item(const DoTree *tree, Text *out, const DoItem *item, int depth) {
    Arena *arena = tree->arena;
    const char *indent = arena_printf(arena, "%s%s", tree->indent, levels(tree, depth));
    const char *name = item->name ? item->name : "";
    int deeper = depth - item->depth;
    write_lines(tree, out, &item->above, deeper);
    if (!item->is_fresh)
        write_lines(tree, out, &item->lines, deeper);
    else if (!item->is_loop)
        write_fresh(tree, out, indent, item->text, item->comment);
    else
        write_fresh(tree, out, indent,
                    arena_printf(arena, "%s%s%s %s", name, *name ? ": " : "", do_keyword(tree, "do"), item->text),
                    item->comment);
    if (!item->is_loop)
        return;
    VEC_EACH (inner, item->body)
        write_item(tree, out, *inner, depth + 1);
    write_lines(tree, out, &item->before_end, deeper);
    if (item->is_fresh)
        write_fresh(tree, out, indent,
                    arena_printf(arena, "%s%s%s", do_keyword(tree, tree->joins_end_do ? "enddo" : "end do"),
                                 *name ? " " : "", name),
                    item->end_comment);
    else
        write_lines(tree, out, &item->end_lines, deeper);
    write_lines(tree, out, &item->below, deeper);
}

const char *do_tree_write(const DoTree *tree) {
    Text out = {.arena = tree->arena};
    VEC_EACH (item, tree->block)
        write_item(tree, &out, *item, 0);
    if (tree->outer_label)
        text_printf(&out, "%5d %s%s", tree->outer_label, do_keyword(tree, "continue"), line_ending(tree));
    return text_string(&out);
}
