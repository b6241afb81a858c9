/* Targets as JSON and CSV, in base units. */
#include "analyzer/report/target_report.h"

#include "analyzer/report/csv_row.h"
#include "analyzer/report/json.h"
#include "analyzer/report/json_value.h"
#include "hwdb/export.h"

static const char *base_unit(Dimension dimension) {
    static const char *const units[DIMENSION_COUNT] = {
        [DIMENSION_BYTES] = "B",       [DIMENSION_BITS] = "bit",
        [DIMENSION_BANDWIDTH] = "B/s", [DIMENSION_OPERATION_RATE] = "op/s",
        [DIMENSION_FREQUENCY] = "Hz",  [DIMENSION_SECONDS] = "s",
        [DIMENSION_CYCLES] = "cycles", [DIMENSION_WATTS] = "W",
        [DIMENSION_JOULES] = "J",      [DIMENSION_JOULES_PER_BYTE] = "J/B",
    };
    return units[dimension];
}

static void put_rate(json_t *object, const char *key, const Rate *rate, bool nominal) {
    Figure roof = rate_roof(rate, nominal);
    json_put_number(object, key, roof.value);
    json_put_text(object, "basis", figure_known(roof) ? basis_name(roof.basis) : NULL);
    json_put_number(object, "nominal", rate->nominal.value);
    json_put_number(object, "measured", rate->measured.value);
    json_put_number(object, "one_core", rate->one_core.value);
}

static json_t *json_peaks(const Target *target, bool nominal) {
    json_t *peaks = json_array();
    for (Precision precision = 0; precision < PRECISION_COUNT; precision++)
        for (Unit unit = 0; unit < UNIT_COUNT; unit++) {
            const Rate *rate = &target->arithmetic[unit][precision].peak;
            if (!figure_known(rate_roof(rate, nominal)))
                continue;
            json_t *peak = json_object();
            json_put_text(peak, "precision", precision_name(precision));
            json_put_text(peak, "unit", unit_name(unit));
            json_put(peak, "emulated", json_boolean(target->emulated[precision]));
            put_rate(peak, "peak", rate, nominal);
            json_put_number(peak, "ridge", target_ridge(target, unit, precision, nominal));
            json_put_number(peak, "nominal_ridge", target_ridge(target, unit, precision, true));
            json_array_append_new(peaks, peak);
        }
    return peaks;
}

static json_t *json_level(const Level *level, bool nominal) {
    json_t *object = json_object();
    json_put_text(object, "name", level->name);
    json_put_text(object, "kind", level_kind_name(level->kind));
    json_put_number(object, "bytes", level->bytes.value);
    json_put_number(object, "shared_by", level->shared_by.value);
    json_put_number(object, "line_bytes", level->line_bytes.value);
    json_put_number(object, "ways", level->ways.value);
    json_put(object, "hashed", json_boolean(level->hashed));
    json_put(object, "victim", json_boolean(level->victim));
    json_put(object, "write_through", json_boolean(level->write_through));
    json_put(object, "write_allocate", json_boolean(!level->no_write_allocate));
    put_rate(object, "bandwidth", &level->bandwidth, nominal);
    return object;
}

static json_t *json_region(const Region *region, bool nominal) {
    json_t *object = json_object();
    json_put_text(object, "name", region->name);
    json_put_number(object, "bytes", region->bytes.value);
    json_put(object, "read_only", json_boolean(region->read_only));
    json_put(object, "uncached", json_boolean(region->uncached));
    put_rate(object, "bandwidth", &region->bandwidth, nominal);
    return object;
}

static json_t *json_summary(const char *name, const Target *target, bool nominal) {
    json_t *object = json_object(), *levels = json_array(), *regions = json_array();
    json_put_text(object, "name", name);
    json_put_text(object, "description", target->description);
    json_put_text(object, "kind", device_kind_name(target->kind));
    json_put_text(object, "file", target->file);
    json_put(object, "estimated", json_boolean(target->estimated));
    json_put_number(object, "cores", target->cores.value);
    json_put_number(object, "clock_hz", target->clock_hz.value);
    json_put(object, "peaks", json_peaks(target, nominal));
    VEC_EACH (level, target->levels)
        json_array_append_new(levels, json_level(level, nominal));
    json_put(object, "levels", levels);
    VEC_EACH (region, target->regions)
        json_array_append_new(regions, json_region(region, nominal));
    json_put(object, "regions", regions);
    return object;
}

static void write_document(Text *out, const char *key, json_t *value) {
    json_t *root = json_object();
    json_put_number(root, "schema", JSON_SCHEMA);
    json_put(root, key, value);
    json_write(out, root);
}

void target_list_json(Text *out, const TargetListing *targets, bool nominal) {
    json_t *list = json_array();
    VEC_EACH (listed, *targets)
        json_array_append_new(list, json_summary(listed->name, listed->target, nominal));
    write_document(out, "targets", list);
}

void target_show_json(Text *out, const Target *target, bool nominal) {
    json_t *object = json_summary(target->name, target, nominal);
    json_t *figures = json_array(), *sources = json_object();
    FigureList list = export_figures_and_defaults(out->arena, target);
    VEC_EACH (named, list) {
        json_t *figure = json_object();
        json_put_text(figure, "path", named->path);
        json_put_number(figure, "value", named->figure.value);
        json_put_text(figure, "unit", base_unit(named->dimension));
        json_put_text(figure, "basis", basis_name(named->figure.basis));
        json_put_text(figure, "source", named->figure.source);
        json_put(figure, "default", json_boolean(named->is_default));
        json_array_append_new(figures, figure);
    }
    VEC_EACH (source, target->sources)
        json_put_text(sources, source->key, source->reference);
    json_put(object, "figures", figures);
    json_put_texts(object, "notes", &target->notes);
    json_put(object, "sources", sources);
    write_document(out, "target", object);
}

static void write_headings(CsvRow *row, const char *const *headings, size_t count) {
    for (size_t k = 0; k < count; k++)
        csv_text(row, headings[k]);
    csv_end(row);
}

void target_list_csv(Text *out, const TargetListing *targets, bool nominal) {
    static const char *const headings[] = {"name", "kind", "cores", "fp64", "fp32", "bandwidth", "description"};
    CsvRow row = {.out = out};
    write_headings(&row, headings, COUNT_OF(headings));
    VEC_EACH (listed, *targets) {
        const Target *target = listed->target;
        csv_text(&row, listed->name);
        csv_text(&row, device_kind_name(target->kind));
        csv_number(&row, target->cores.value);
        csv_number(&row, target_best_peak(target, PRECISION_FP64, nominal).value);
        csv_number(&row, target_best_peak(target, PRECISION_FP32, nominal).value);
        csv_number(&row, rate_roof(&target_main_memory(target)->bandwidth, nominal).value);
        csv_text(&row, target->description);
        csv_end(&row);
    }
}

void target_show_csv(Text *out, const Target *target) {
    static const char *const headings[] = {"figure", "value", "unit", "basis", "source"};
    CsvRow row = {.out = out};
    write_headings(&row, headings, COUNT_OF(headings));
    FigureList figures = export_figures_and_defaults(out->arena, target);
    VEC_EACH (named, figures) {
        csv_text(&row, named->path);
        csv_number(&row, named->figure.value);
        csv_text(&row, base_unit(named->dimension));
        csv_text(&row, basis_name(named->figure.basis));
        csv_text(&row, named->figure.source);
        csv_end(&row);
    }
}
