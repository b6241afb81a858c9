#include "analyzer/report/picture/canvas.h"

#include "analyzer/system/terminal.h"
#include "analyzer/system/utf8.h"

#include <math.h>

enum { LEFT_MARGIN = 68, RIGHT_MARGIN = 16, TOP_MARGIN = 34, AXIS_ROOM = 48, LEGEND_ROW = 19, SAMPLE_WIDTH = 24 };

/* Okabe and Ito's palette, which stays distinct under colour blindness, darkened where it must carry text. */
static const char *colour_of(int tone) {
    static const char *const palette[PALETTE_SIZE] = {"#0072b2", "#00825f", "#a86f00", "#c94f00",
                                                      "#b0538a", "#2a86bb", "#555555"};
    static const char *const neutrals[] = {"#1a1a1a", "#666666", "#e4e4e4", "#ffffff"};
    return tone >= 0 ? palette[tone % PALETTE_SIZE] : neutrals[-1 - tone];
}

static const char *class_of(int tone) {
    static const char *const palette[PALETTE_SIZE] = {"c0", "c1", "c2", "c3", "c4", "c5", "c6"};
    static const char *const neutrals[] = {"ink", "muted", "grid", "paper"};
    return tone >= 0 ? palette[tone % PALETTE_SIZE] : neutrals[-1 - tone];
}

const char *canvas_fill(Arena *arena, int tone) {
    return arena_printf(arena, " fill=\"%s\" class=\"fill-%s\"", colour_of(tone), class_of(tone));
}

const char *markup_escape(Arena *arena, const char *text) {
    Text escaped = {.arena = arena};
    while (*text) {
        const char *start = text;
        uint32_t code = utf8_next(&text);
        if (code == '<' || code == '>' || code == '&' || code == '"' || code == '\'')
            text_printf(&escaped, "&#%u;", code);
        else if ((code < ' ' && code != '\n' && code != '\t') || (code >= UTF8_REPLACEMENT && code <= 0xFFFF))
            text_printf(&escaped, "\uFFFD"); /* XML allows none of these */
        else
            text_append(&escaped, start, (size_t)(text - start));
    }
    return text_string(&escaped);
}

Canvas canvas_new(Arena *arena, const char *title, double plot_height) {
    enum { LONGEST_TITLE = 88 };
    Canvas canvas = {.arena = arena,
                     .shapes.arena = arena,
                     .labels.arena = arena,
                     .left = LEFT_MARGIN,
                     .right = CANVAS_WIDTH - RIGHT_MARGIN,
                     .top = TOP_MARGIN,
                     .bottom = TOP_MARGIN + plot_height,
                     .height = TOP_MARGIN + plot_height + AXIS_ROOM,
                     .legend_x = INFINITY};
    text_printf(&canvas.labels, "<text x=\"%d\" y=\"21\" font-size=\"14\" font-weight=\"bold\"%s>%s</text>\n",
                LEFT_MARGIN, canvas_fill(arena, TONE_INK),
                markup_escape(arena, terminal_shorten(arena, title, LONGEST_TITLE)));
    return canvas;
}

void canvas_write(Text *out, const Canvas *canvas, const char *description, double y) {
    double height = canvas->height;
    text_printf(out,
                "<svg y=\"%.0f\" width=\"%d\" height=\"%.0f\" viewBox=\"0 0 %d %.0f\" role=\"group\" aria-label=\"%s\" "
                "font-family=\"Helvetica, Arial, 'Liberation Sans', sans-serif\" font-size=\"%d\">\n"
                "<rect width=\"%d\" height=\"%.0f\"%s/>\n%s<g pointer-events=\"none\">\n%s</g>\n</svg>\n",
                y, CANVAS_WIDTH, height, CANVAS_WIDTH, height, markup_escape(out->arena, description), CANVAS_FONT,
                CANVAS_WIDTH, height, canvas_fill(out->arena, TONE_PAPER), text_string(&canvas->shapes),
                text_string(&canvas->labels));
}

void canvas_path(Canvas *canvas, const Spot *spots, size_t count, Pen pen) {
    Text *out = &canvas->shapes;
    text_printf(out, "<path d=\"");
    for (size_t k = 0; k < count; k++)
        text_printf(out, "%c%.1f %.1f", k ? 'L' : 'M', spots[k].x, spots[k].y);
    text_printf(out, "\" fill=\"none\" stroke=\"%s\" class=\"stroke-%s\"", colour_of(pen.tone), class_of(pen.tone));
    if (pen.width > 0)
        text_printf(out, " stroke-width=\"%g\"", pen.width);
    if (pen.dashes)
        text_printf(out, " stroke-dasharray=\"%s\"", pen.dashes);
    if (pen.opacity > 0)
        text_printf(out, " stroke-opacity=\"%g\"", pen.opacity);
    text_printf(out, "/>\n");
}

void canvas_line(Canvas *canvas, Spot from, Spot to, Pen pen) { canvas_path(canvas, (Spot[]){from, to}, 2, pen); }

void canvas_arrow(Canvas *canvas, Spot from, Spot to, Pen pen) {
    const double clearance = 7, head = 7, spread = 3.5;
    double length = hypot(to.x - from.x, to.y - from.y);
    if (length < 2 * clearance + head / 2)
        return;
    Spot along = {(to.x - from.x) / length, (to.y - from.y) / length};
    Spot tip = {to.x - clearance * along.x, to.y - clearance * along.y};
    Spot base = {tip.x - head * along.x, tip.y - head * along.y};
    canvas_line(canvas, (Spot){from.x + clearance * along.x, from.y + clearance * along.y}, tip, pen);
    pen.dashes = NULL;
    Spot barbs[] = {{base.x - spread * along.y, base.y + spread * along.x},
                    tip,
                    {base.x + spread * along.y, base.y - spread * along.x}};
    canvas_open_pinned(canvas, tip);
    canvas_path(canvas, barbs, COUNT_OF(barbs), pen);
    canvas_close_group(canvas);
}

void canvas_symbol(Canvas *canvas, Spot at, int shape, int tone, double radius, bool filled) {
    static const struct {
        int corners;
        double turn, reach, dent; /* every second corner is drawn in by `dent` */
    } outlines[] = {{10, 0, 1.5, 0.45}, {4, 0.5, 1.25, 1}, {3, 0, 1.35, 1}, {4, 0, 1.3, 1},
                    {0, 0, 1, 1},       {3, 0.5, 1.35, 1}, {5, 0, 1.15, 1}, {8, 0, 1.45, 0.45}};
    size_t kind = shape == SHAPE_STAR ? 0 : 1 + (size_t)shape % PALETTE_SIZE;
    Text *out = &canvas->shapes;
    int corners = outlines[kind].corners, fill = filled ? tone : TONE_PAPER;
    if (!corners)
        text_printf(out, "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"%.3g\"", at.x, at.y, radius);
    for (int k = 0; k < corners; k++) {
        double angle = 2 * M_PI * (k + outlines[kind].turn) / corners;
        double reach = radius * outlines[kind].reach * (k % 2 ? outlines[kind].dent : 1);
        text_printf(out, "%s%.1f %.1f%s", k ? "L" : "<path d=\"M", at.x + reach * sin(angle), at.y - reach * cos(angle),
                    k + 1 == corners ? "Z\"" : "");
    }
    text_printf(out, " fill=\"%s\" stroke=\"%s\" class=\"symbol fill-%s stroke-%s\" data-at=\"%.2f %.2f\"/>\n",
                colour_of(fill), colour_of(tone), class_of(fill), class_of(tone), at.x, at.y);
}

void canvas_open_group(Canvas *canvas, size_t entry, const char *tooltip) {
    text_printf(&canvas->shapes, "<g data-entry=\"%zu\"><title>%s</title>\n", entry,
                markup_escape(canvas->arena, tooltip));
}

void canvas_close_group(Canvas *canvas) { text_printf(&canvas->shapes, "</g>\n"); }

void canvas_open_pinned(Canvas *canvas, Spot at) {
    text_printf(&canvas->shapes, "<g data-at=\"%.2f %.2f\">\n", at.x, at.y);
}

void canvas_open_layers(Canvas *canvas, const char *attributes) {
    text_printf(&canvas->shapes, "<g %s>\n", attributes);
    text_printf(&canvas->labels, "<g %s>\n", attributes);
}

void canvas_close_layers(Canvas *canvas) {
    text_printf(&canvas->shapes, "</g>\n");
    text_printf(&canvas->labels, "</g>\n");
}

void canvas_text(Canvas *canvas, Spot at, double degrees, const char *anchor, int tone, const char *text) {
    const double middle_to_baseline = 0.35 * CANVAS_FONT;
    Text *out = &canvas->labels;
    text_printf(out, "<text x=\"%.1f\" y=\"%.1f\" text-anchor=\"%s\"", at.x, at.y + middle_to_baseline, anchor);
    if (degrees != 0)
        text_printf(out, " transform=\"rotate(%.1f %.1f %.1f)\"", degrees, at.x, at.y);
    text_printf(out, "%s>%s</text>\n", canvas_fill(canvas->arena, tone), markup_escape(canvas->arena, text));
}

Spot canvas_legend(Canvas *canvas, const char *text) {
    enum { LONGEST_ENTRY = 90, GAP = 12 };
    text = terminal_shorten(canvas->arena, text, LONGEST_ENTRY);
    double width = SAMPLE_WIDTH + canvas_text_width(text);
    if (canvas->legend_x + width > canvas->right) {
        canvas->legend_x = LEFT_MARGIN;
        canvas->height += LEGEND_ROW;
    }
    Spot sample = {canvas->legend_x + SAMPLE_WIDTH / 2.0 - 3, canvas->height - LEGEND_ROW / 2.0 - 4};
    canvas_text(canvas, (Spot){canvas->legend_x + SAMPLE_WIDTH, sample.y}, 0, "start", TONE_INK, text);
    canvas->legend_x += width + GAP;
    return sample;
}
