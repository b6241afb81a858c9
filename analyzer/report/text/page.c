#include "analyzer/report/text/page.h"

#include "analyzer/report/wording.h"

const char *page_ink(const Page *page, Ink ink, const char *text) {
    return terminal_paint(page->arena, &page->view->terminal, ink, terminal_safe(page->arena, text));
}

Ink page_bound_ink(Bound bound) { return (Ink[]){INK_FAINT, INK_RED, INK_YELLOW, INK_GREEN}[bound]; }

const char *page_paragraph(const Page *page, int indent, const char *lead, const char *text) {
    return arena_printf(page->arena, "%*s%s%s\n", indent, "", lead,
                        terminal_wrap(page->arena, terminal_safe(page->arena, text), indent + terminal_width(lead),
                                      indent + PAGE_INDENT, page->view->terminal.columns));
}

void page_print(const Page *page, int indent, const char *format, ...) {
    va_list args;
    va_start(args, format);
    text_printf(page->out, "%s", page_paragraph(page, indent, "", arena_vprintf(page->arena, format, args)));
    va_end(args);
}

void page_heading(const Page *page, const char *title) {
    text_printf(page->out, "\n%*s%s\n", PAGE_INDENT, "", page_ink(page, INK_BOLD, title));
}

Table page_table(const Page *page, int indent) {
    return (Table){.arena = page->arena, .terminal = &page->view->terminal, .indent = indent};
}

const char *page_note(const Page *page, const Note *note, const char *current_file) {
    Ink ink = (Ink[]){INK_CYAN, INK_YELLOW, INK_MAGENTA}[note->kind];
    return page_paragraph(page, PAGE_INDENT, page_ink(page, ink, wording_note_lead(note->kind)),
                          wording_note(page->arena, note, current_file));
}

const char *page_title(const Page *page, const FunctionReport *function, const char *sizes) {
    const char *lead =
        arena_printf(page->arena, "%s  %s%s", page_ink(page, INK_BOLD, function->name),
                     page_ink(page, INK_FAINT, wording_place(page->arena, function->loc, NULL)), *sizes ? "  " : "");
    return page_paragraph(page, 0, lead, sizes);
}

const char *page_rewrite(const Page *page, const FunctionReport *function) {
    Text text = {.arena = page->arena};
    StringList sentences = wording_rewrite(page->arena, function);
    VEC_EACH (sentence, sentences)
        text_printf(&text, "%s", page_paragraph(page, PAGE_INDENT, "", *sentence));
    return text_string(&text);
}

const char *page_misfits(const Page *page, const FunctionReport *function) {
    Text text = {.arena = page->arena};
    VEC_EACH (note, function->cost.notes)
        if (note->code == NOTE_DOES_NOT_FIT)
            text_printf(&text, "%s",
                        page_paragraph(page, PAGE_INDENT, page_ink(page, INK_RED, "Cannot run as it is: "),
                                       wording_note(page->arena, note, function->loc.file)));
    return text_string(&text);
}
