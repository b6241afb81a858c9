/* charts.h: the charts that a scene gives. */
#pragma once

#include "analyzer/report/picture/canvas.h"
#include "analyzer/report/picture/scene.h"

typedef struct {
    const char *kind; /* `roofline`, `energy`, `lines`, `heat-map` or `curve` */
    const char *description;
    Canvas canvas;
    bool zooms; /* its canvas has the group `plot` */
} Chart;
typedef VEC(Chart) ChartList;

/* Each appends the charts of its kind that the scene has figures for. */
void chart_roofline(Arena *arena, const Scene *scene, ChartList *charts);
void chart_energy(Arena *arena, const Scene *scene, ChartList *charts); /* only if the view asks for it */
void chart_sweep_lines(Arena *arena, const Scene *scene, ChartList *charts);
void chart_heat_maps(Arena *arena, const Scene *scene, ChartList *charts);
void chart_traffic_curves(Arena *arena, const Scene *scene, ChartList *charts);
