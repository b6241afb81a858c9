#include "analyzer/report/picture/svg.h"

#include "analyzer/report/picture/charts.h"

void svg_write(Text *out, const Scene *scene) {
    ChartList charts = {0};
    chart_roofline(out->arena, scene, &charts);
    chart_energy(out->arena, scene, &charts);
    Text body = {.arena = out->arena};
    double height = 0;
    VEC_EACH (chart, charts) {
        canvas_write(&body, &chart->canvas, chart->description, height);
        height += chart->canvas.height;
    }
    text_printf(out,
                "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%.0f\" viewBox=\"0 0 %d %.0f\">\n"
                "<title>%s</title>\n%s</svg>\n",
                CANVAS_WIDTH, height, CANVAS_WIDTH, height, markup_escape(out->arena, scene->title),
                text_string(&body));
}
