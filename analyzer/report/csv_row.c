#include "analyzer/report/csv_row.h"

#include "analyzer/system/utf8.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

static void start_cell(CsvRow *row) {
    if (row->cells++)
        text_append(row->out, ",", 1);
}

/* CSV is often printed, and a control character could steer the terminal. A quoted cell may hold tabs and line ends. */
static const char *without_controls(Arena *arena, const char *text) {
    Text clean = {.arena = arena};
    while (*text) {
        const char *start = text;
        uint32_t code = utf8_next(&text);
        if ((code < ' ' && code != '\t' && code != '\n') || (code >= 0x7F && code < 0xA0) || code == UTF8_REPLACEMENT)
            text_printf(&clean, "\uFFFD");
        else
            text_append(&clean, start, (size_t)(text - start));
    }
    return text_string(&clean);
}

/* Semicolons and tabs are quoted too, since some spreadsheets split at those. */
void csv_text(CsvRow *row, const char *text) {
    start_cell(row);
    if (!text || !*text)
        return;
    text = without_controls(row->out->arena, text);
    char first = text[strspn(text, " ")];
    const char *quote = strpbrk(text, ",;\t\"\r\n") ? "\"" : "";
    text_printf(row->out, "%s%s", quote, first && strchr("=+-@\t\r\n", first) ? "'" : "");
    for (; *text; text++)
        text_append(row->out, *text == '"' ? "\"\"" : text, *text == '"' ? 2 : 1);
    text_printf(row->out, "%s", quote);
}

void csv_number(CsvRow *row, long double number) {
    start_cell(row);
    if (isfinite(number))
        text_printf(row->out, number == floorl(number) && fabsl(number) <= UINT64_MAX ? "%.0Lf" : "%.10Lg", number);
}

void csv_end(CsvRow *row) {
    text_append(row->out, "\n", 1);
    row->cells = 0;
}

void csv_text_column(CsvSheet *sheet, const char *heading, const char *text) {
    csv_text(&sheet->row, sheet->headings ? heading : text);
}

void csv_number_column(CsvSheet *sheet, const char *heading, long double number) {
    if (sheet->headings)
        csv_text(&sheet->row, heading);
    else
        csv_number(&sheet->row, number);
}
