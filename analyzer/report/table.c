#include "analyzer/report/table.h"

#include "models/base/integer.h"

enum { GAP = 2 };

void table_column(Table *table, const char *heading, Alignment alignment) {
    Arena *arena = table->arena;
    heading = heading ? terminal_paint(arena, table->terminal, INK_FAINT, terminal_safe(arena, heading)) : "";
    VEC_PUSH(arena, table->columns, (TableColumn){heading, alignment});
}

void table_cell(Table *table, Ink ink, const char *format, ...) {
    va_list args;
    va_start(args, format);
    const char *text = terminal_safe(table->arena, arena_vprintf(table->arena, format, args));
    va_end(args);
    VEC_PUSH(table->arena, table->cells, terminal_paint(table->arena, table->terminal, ink, text));
}

void table_line(Table *table, const char *text) {
    VEC_PUSH(table->arena, table->lines, (TableLine){table->cells.count, text});
}

/* Padding is written only before more text, so that no line ends in spaces. */
static void write_row(Text *out, const Table *table, const int *widths, const char *const *cells) {
    int owed = table->indent;
    size_t start = out->length;
    for (size_t k = 0; k < table->columns.count; k++) {
        if (!widths[k])
            continue;
        int slack = widths[k] - terminal_width(cells[k]);
        int before = table->columns.items[k].alignment == ALIGN_RIGHT ? slack : 0;
        owed += before;
        if (*cells[k]) {
            text_printf(out, "%*s%s", owed, "", cells[k]);
            owed = 0;
        }
        owed += slack - before + GAP;
    }
    if (out->length > start)
        text_append(out, "\n", 1);
}

void table_write(Text *out, const Table *table) {
    size_t count = table->columns.count;
    if (!count)
        return;
    int *widths = ARENA_ARRAY(table->arena, int, count);
    const char **headings = ARENA_ARRAY(table->arena, const char *, count);
    for (size_t k = 0; k < table->cells.count; k++)
        widths[k % count] = (int)int_max(widths[k % count], terminal_width(table->cells.items[k]));
    for (size_t k = 0; k < count; k++) {
        headings[k] = table->columns.items[k].heading;
        widths[k] = widths[k] ? (int)int_max(widths[k], terminal_width(headings[k])) : 0;
    }
    write_row(out, table, widths, headings);
    for (size_t k = 0, line = 0; k <= table->cells.count; k += count) {
        for (; line < table->lines.count && table->lines.items[line].before_cell <= k; line++)
            if (table->lines.items[line].text)
                text_printf(out, "%s", table->lines.items[line].text);
            else
                write_row(out, table, widths, headings);
        if (k + count <= table->cells.count)
            write_row(out, table, widths, table->cells.items + k);
    }
}
