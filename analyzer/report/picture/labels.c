/* The labels of canvas.h. Each takes the first free place from a list of candidates, so the important ones should come
 * first. A label never covers another or a symbol, and crosses a line only if no place is free of them. */
#include "analyzer/report/picture/canvas.h"

#include "analyzer/system/terminal.h"
#include "analyzer/system/utf8.h"

#include <math.h>
#include <string.h>

enum { LONGEST_LABEL = 44 };
static const double label_half_height = 0.6 * CANVAS_FONT;

/* The font is the viewer's choice, so these widths are a little above Helvetica's. */
double canvas_text_width(const char *text) {
    double ems = 0;
    while (*text) {
        uint32_t code = utf8_next(&text);
        if (code > 0x7F || strchr("mwMW%@", (int)code))
            ems += 1;
        else if (strchr(" iljftr.,:;/()[]'|!I-", (int)code))
            ems += 0.3;
        else
            ems += code >= 'A' && code <= 'Z' ? 0.72 : 0.565;
    }
    return ems * CANVAS_FONT;
}

static double dot(Spot a, Spot b) { return a.x * b.x + a.y * b.y; }
static Spot normal_of(Spot direction) { return (Spot){-direction.y, direction.x}; }
static Spot moved(Spot from, Spot direction, double distance) {
    return (Spot){from.x + distance * direction.x, from.y + distance * direction.y};
}

/* Half the length of the box's projection onto `direction`. */
static double reach(const LabelObstacle *box, Spot direction) {
    return box->half_length * fabs(dot(box->direction, direction)) +
           box->half_height * fabs(dot(normal_of(box->direction), direction));
}

/* The separating axis test: two rectangles are apart if their projections onto one of their sides are. */
static bool overlap(const LabelObstacle *a, const LabelObstacle *b) {
    Spot between = {b->centre.x - a->centre.x, b->centre.y - a->centre.y};
    Spot sides[] = {a->direction, normal_of(a->direction), b->direction, normal_of(b->direction)};
    for (size_t k = 0; k < COUNT_OF(sides); k++)
        if (fabs(dot(between, sides[k])) >= reach(a, sides[k]) + reach(b, sides[k]))
            return false;
    return true;
}

static bool is_free(const Canvas *canvas, const LabelObstacle *box, bool may_cross_lines) {
    double across = reach(box, (Spot){1, 0}), up = reach(box, (Spot){0, 1});
    if (box->centre.x - across < canvas->left + 2 || box->centre.x + across > canvas->right ||
        box->centre.y - up < canvas->top - 4 || box->centre.y + up > canvas->bottom - 1)
        return false;
    VEC_EACH (other, canvas->obstacles)
        if (!(other->is_line && may_cross_lines) && overlap(box, other))
            return false;
    return true;
}

static LabelObstacle along(Spot from, Spot to) {
    double length = fmax(hypot(to.x - from.x, to.y - from.y), 1e-9);
    Spot direction = length > 1e-9 ? (Spot){(to.x - from.x) / length, (to.y - from.y) / length} : (Spot){1, 0};
    return (LabelObstacle){moved(from, direction, length / 2), direction, length / 2, 1, true};
}

void canvas_reserve_line(Canvas *canvas, Spot from, Spot to) {
    VEC_PUSH(canvas->arena, canvas->obstacles, along(from, to));
}

void canvas_reserve_disc(Canvas *canvas, Spot at, double radius) {
    VEC_PUSH(canvas->arena, canvas->obstacles, (LabelObstacle){at, {1, 0}, radius, radius, false});
}

/* A label that crosses a line gets a box of the background colour under it. */
static bool try_label(Canvas *canvas, LabelObstacle box, Spot pin, bool may_cross_lines, int tone, const char *text) {
    if (!is_free(canvas, &box, may_cross_lines))
        return false;
    text_printf(&canvas->labels, "<g data-at=\"%.1f %.1f\">\n", pin.x, pin.y);
    double degrees = atan(box.direction.y / box.direction.x) * 180 / M_PI;
    if (may_cross_lines)
        text_printf(&canvas->labels,
                    "<rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\" transform=\"rotate(%.1f %.1f %.1f)\" "
                    "fill-opacity=\"0.85\"%s/>\n",
                    box.centre.x - box.half_length, box.centre.y - box.half_height, 2 * box.half_length,
                    2 * box.half_height, degrees, box.centre.x, box.centre.y, canvas_fill(canvas->arena, TONE_PAPER));
    canvas_text(canvas, box.centre, degrees, "middle", tone, text);
    text_printf(&canvas->labels, "</g>\n");
    VEC_PUSH(canvas->arena, canvas->obstacles, box);
    return true;
}

bool canvas_label_spot(Canvas *canvas, Spot at, int tone, const char *text) {
    static const Spot ways[] = {{1, 0}, {0.8, 0.8}, {0, 1}, {0.8, -0.8}, {0, -1}, {-1, 0}, {-0.8, 0.8}, {-0.8, -0.8}};
    static const struct {
        double distance;
        bool may_cross_lines;
    } rings[] = {{9, false}, {22, false}, {38, false}, {9, true}, {22, true}, {58, false}, {38, true}, {58, true}};
    text = terminal_shorten(canvas->arena, text, LONGEST_LABEL);
    double half_length = canvas_text_width(text) / 2;
    for (size_t ring = 0; ring < COUNT_OF(rings); ring++)
        for (const Spot *way = ways; way < ways + COUNT_OF(ways); way++) {
            Spot edge = moved(at, *way, rings[ring].distance);
            Spot centre = {edge.x + round(way->x) * half_length,
                           edge.y + (way->x == 0 ? way->y : way->y / 2) * label_half_height};
            LabelObstacle box = {centre, {1, 0}, half_length, label_half_height, false};
            bool is_far = rings[ring].distance > rings[0].distance;
            LabelObstacle leader = along(moved(at, *way, 14), edge);
            if ((is_far && !is_free(canvas, &leader, true)) ||
                !try_label(canvas, box, at, rings[ring].may_cross_lines, tone, text))
                continue;
            if (is_far) {
                canvas_line(canvas, moved(at, *way, 6), edge, (Pen){.tone = TONE_MUTED, .width = 0.6});
                canvas_reserve_line(canvas, at, edge);
            }
            return true;
        }
    return false;
}

bool canvas_label_line(Canvas *canvas, Spot from, Spot to, int tone, const char *text) {
    enum { STEP = 10 };
    LabelObstacle line = along(from, to);
    if (fabs(line.direction.x) < 0.01)
        return false;
    text = terminal_shorten(canvas->arena, text, LONGEST_LABEL);
    double half_length = canvas_text_width(text) / 2;
    Spot upwards = normal_of(line.direction);
    upwards = upwards.y < 0 ? upwards : (Spot){-upwards.x, -upwards.y};
    for (int pass = 0; pass < 4; pass++)
        for (int offset = 4; offset + half_length < 2 * line.half_length; offset += STEP) {
            Spot foot = moved(from, line.direction, offset + half_length);
            Spot centre = moved(foot, upwards, (pass % 2 ? -1 : 1) * (label_half_height + 1.5));
            LabelObstacle box = {centre, line.direction, half_length, label_half_height, false};
            if (try_label(canvas, box, foot, pass >= 2, tone, text))
                return true;
        }
    return false;
}
