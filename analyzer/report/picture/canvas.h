/* canvas.h: one chart in SVG: its axes, shapes, and labels that keep clear of each other.
 *
 * Colours are attributes, which any program that reads SVG understands. They come with a class, through which the HTML
 * report's style sheet gives them a dark theme. For its zoom, whatever keeps its size says in `data-at` where it is
 * pinned, and the groups `plot` and `ticks` hold what moves. */
#pragma once

#include "models/base/text.h"

enum { CANVAS_WIDTH = 760, CANVAS_FONT = 12, PALETTE_SIZE = 7 };

typedef struct {
    double x, y;
} Spot;

/* From 0 up, a colour of the palette, each with its own shape. */
typedef enum { TONE_INK = -1, TONE_MUTED = -2, TONE_GRID = -3, TONE_PAPER = -4 } Tone;

typedef struct {
    int tone;
    double width;       /* 0 stands for 1 */
    const char *dashes; /* or NULL */
    double opacity;     /* 0 stands for 1 */
} Pen;

typedef enum { TICKS_PLAIN, TICKS_SI, TICKS_BYTES, TICKS_SECONDS, TICKS_COUNTS } TickStyle;

/* A logarithmic axis. */
typedef struct {
    double low, high;
    const char *title;
    TickStyle ticks;
} Axis;

typedef struct {
    double at; /* across or down the canvas */
    const char *label;
} Tick;
typedef VEC(Tick) TickList;

/* A rectangle turned by an angle. */
typedef struct {
    Spot centre, direction;
    double half_length, half_height;
    bool is_line;
} LabelObstacle;

typedef struct {
    Arena *arena;
    Text shapes, labels; /* the labels lie on top */
    Axis x, y;
    double left, right, top, bottom; /* of the plotting area */
    double height;                   /* of all that has been drawn */
    double legend_x;
    VEC(LabelObstacle) obstacles;
} Canvas;

Canvas canvas_new(Arena *arena, const char *title, double plot_height);
/* Appends the canvas as one <svg> element, `y` from the top of its parent. */
void canvas_write(Text *out, const Canvas *canvas, const char *description, double y);

/* Stretches `axis` to hold `value`, if that is positive and finite. A zeroed Axis holds nothing. */
void axis_include(Axis *axis, double value);
/* Adds these factors of margin, and makes sure that there is a range. */
void axis_pad(Axis *axis, double below, double above);
/* Draws the frame, grid, ticks and titles. */
void canvas_axes(Canvas *canvas, Axis x, Axis y);
/* Ticks for any enlargement of one of its axes, the roundest first. */
TickList canvas_fine_ticks(const Canvas *canvas, bool upright);
/* Where values lie; those outside the axes lie on the frame. */
Spot canvas_spot(const Canvas *canvas, double x, double y);

void canvas_line(Canvas *canvas, Spot from, Spot to, Pen pen);
void canvas_path(Canvas *canvas, const Spot *spots, size_t count, Pen pen);
/* It stops short of the symbols at its ends. */
void canvas_arrow(Canvas *canvas, Spot from, Spot to, Pen pen);
enum { SHAPE_STAR = -1 };
void canvas_symbol(Canvas *canvas, Spot at, int shape, int tone, double radius, bool filled);
/* Keeps labels off a line or a symbol. */
void canvas_reserve_line(Canvas *canvas, Spot from, Spot to);
void canvas_reserve_disc(Canvas *canvas, Spot at, double radius);

/* Starts a group that stands for row `entry` of the report, with a tooltip; the caller closes it. */
void canvas_open_group(Canvas *canvas, size_t entry, const char *tooltip);
void canvas_close_group(Canvas *canvas);
/* Starts a group of shapes that keep their size about `at`. */
void canvas_open_pinned(Canvas *canvas, Spot at);
/* These two enclose the shapes and the labels in a group each, with these attributes. */
void canvas_open_layers(Canvas *canvas, const char *attributes);
void canvas_close_layers(Canvas *canvas);

/* `anchor` is "start", "middle" or "end". `at` is on the text's middle line. */
void canvas_text(Canvas *canvas, Spot at, double degrees, const char *anchor, int tone, const char *text);
/* These find a free place beside a symbol or along a line. If there is none they draw nothing, and return false. */
bool canvas_label_spot(Canvas *canvas, Spot at, int tone, const char *text);
bool canvas_label_line(Canvas *canvas, Spot from, Spot to, int tone, const char *text);

/* Adds `text` to the legend under the chart, and returns the place for its sample. */
Spot canvas_legend(Canvas *canvas, const char *text);

/* ` fill="..." class="..."`, for a shape of the caller's own. */
const char *canvas_fill(Arena *arena, int tone);
/* Users' text, fit for XML and HTML, in an element or an attribute. */
const char *markup_escape(Arena *arena, const char *text);
/* An upper estimate, in pixels. */
double canvas_text_width(const char *text);
