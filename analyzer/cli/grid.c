#include "analyzer/cli/grid.h"

#include "analyzer/built/built.h"
#include "analyzer/setting.h"
#include "hwdb/hwdb.h"
#include "models/rewrite/steps.h"
#include "models/target/target.h"

#include <inttypes.h>

enum { MOST_COMPILATIONS = 128 };

typedef struct {
    const int64_t *point;
    const Frontend *frontend;
} GridFrontend;

/* One --variant, or the command line itself. */
typedef struct {
    const char *label;
    PipelineRequest request;
    StringList targets, with;
    const Frontend *frontend;   /* with each size at its first value */
    VEC(GridFrontend) reloaded; /* for other values of the swept constants */
} GridEntry;

typedef struct {
    Arena *arena;
    VariantGrid *grid;
    Error *err;
    Progress *progress;
    VEC(GridEntry) entries;
    SettingList sizes; /* for each axis, a setting of that name */
    bool *in_steps;    /* for each axis, whether any step uses its name */
    size_t combinations, compilations;
    Map builds; /* by front end and target */
    bool several_functions, several_targets;
} GridBuilder;

static bool uses_name(Arena *arena, const char *steps, const char *name) {
    return !text_equal(steps_substitute(arena, steps, name, 1), steps);
}

static bool read_entries(GridBuilder *builder, const Options *options) {
    Arena *arena = builder->arena;
    for (size_t k = 0; k < options->variants.count || k == 0; k++) {
        VariantRequest variant = {NULL, *options};
        if (options->variants.count &&
            !variant_parse(arena, options->variants.items[k], options, &variant, builder->err))
            return false;
        GridEntry entry = {variant.label, request_from_options(arena, &variant.options), .targets = {0}};
        VEC_EACH (spec, variant.options.targets) {
            StringList names = hwdb_matching(arena, *spec);
            VEC_EACH (name, names)
                strings_add_once(arena, &entry.targets, *name);
        }
        if (!request_has_files(options, &entry.request, builder->err))
            return false;
        VEC_EACH (other, builder->entries)
            if (text_equal(other->label, entry.label))
                return error_set(builder->err, NO_LOC, "two variants are labelled `%.200s`", entry.label);
        VEC_PUSH(arena, entry.with, "");
        VEC_EACH (steps, variant.options.with)
            strings_add_once(arena, &entry.with, *steps);
        if (!entry.targets.count)
            VEC_PUSH(arena, entry.targets, NULL);
        VEC_PUSH(arena, builder->entries, entry);
    }
    return true;
}

static bool refuse_size(GridBuilder *builder, const char *what, int most) {
    error_set(builder->err, NO_LOC, "this comparison is too large to run: it has more than %d %s", most, what);
    return error_remedy(builder->err, "sweep fewer values, or let `rafter tune` search tile sizes for you");
}

static bool read_axes(GridBuilder *builder, const Options *options) {
    Arena *arena = builder->arena;
    SweepAxisList *axes = &builder->grid->axes;
    builder->in_steps = ARENA_ARRAY(arena, bool, options->sweeps.count);
    builder->combinations = 1;
    VEC_EACH (text, options->sweeps) {
        if (!sweep_parse(arena, *text, axes, builder->err))
            return false;
        const SweepAxis *axis = &VEC_LAST(*axes);
        const char *setting = arena_printf(arena, "%s=%" PRId64, axis->name, axis->values.items[0]);
        if (!settings_parse(arena, setting, (Setting){.from = FROM_FLAG}, &builder->sizes, builder->err))
            return false;
        VEC_EACH (entry, builder->entries)
            VEC_EACH (steps, entry->with)
                builder->in_steps[axes->count - 1] |= uses_name(arena, *steps, axis->name);
        builder->combinations *= axis->values.count;
        if (builder->combinations > SWEEP_MAX_VARIANTS)
            return refuse_size(builder, "variants", SWEEP_MAX_VARIANTS);
    }
    return true;
}

/* `point` may be NULL for each axis's first value. */
static int64_t value_at(const GridBuilder *builder, const int64_t *point, size_t axis) {
    return point && point[axis] >= 0 ? point[axis] : builder->sizes.items[axis].size;
}

/* A name that steps use need not be in the source at all. */
static const Frontend *load(GridBuilder *builder, FrontendRequest request, const int64_t *point) {
    SettingList settings = {0};
    VEC_EACH (setting, request.settings)
        VEC_PUSH(builder->arena, settings, *setting);
    for (size_t axis = 0; axis < builder->sizes.count; axis++)
        if (!builder->in_steps[axis]) {
            VEC_PUSH(builder->arena, settings, builder->sizes.items[axis]);
            VEC_LAST(settings).size = value_at(builder, point, axis);
        }
    request.settings = settings;
    const Frontend *frontend = frontend_load(builder->arena, &request);
    if (!frontend->errors.count)
        return frontend;
    builder->grid->failed_frontend = frontend;
    return NULL;
}

/* A size need not be in every variant, but must be in one. Loading them all together finds those that are in none. */
static bool check_names(GridBuilder *builder) {
    Arena *arena = builder->arena;
    FrontendRequest all = builder->entries.items[0].request.source;
    all.files = (InputFileList){0};
    all.functions = all.instantiate = (StringList){0};
    all.settings = (SettingList){0};
    StringList paths = {0};
    bool every_function = false;
    VEC_EACH (entry, builder->entries) {
        const FrontendRequest *own = &entry->request.source;
        every_function |= !own->functions.count;
        VEC_EACH (file, own->files)
            if (!strings_contain(&paths, file->path)) {
                VEC_PUSH(arena, paths, file->path);
                VEC_PUSH(arena, all.files, *file);
            }
        VEC_EACH (name, own->functions)
            strings_add_once(arena, &all.functions, *name);
        VEC_EACH (name, own->instantiate)
            strings_add_once(arena, &all.instantiate, *name);
        VEC_EACH (setting, own->settings)
            VEC_PUSH(arena, all.settings, *setting);
    }
    all.functions.count = every_function ? 0 : all.functions.count;
    return load(builder, all, NULL);
}

static bool load_entries(GridBuilder *builder) {
    if (builder->entries.count > 1 && !check_names(builder))
        return false;
    VEC_EACH (entry, builder->entries) {
        entry->request.source.allow_unmatched = builder->entries.count > 1;
        entry->frontend = load(builder, entry->request.source, NULL);
        if (!entry->frontend)
            return false;
        if (!entry->frontend->functions.count) {
            error_set(builder->err, NO_LOC, "there is no function with a loop to compare%s%.200s",
                      entry->label ? " in the variant " : "", entry->label ? entry->label : "");
            return error_remedy(builder->err, "name one with --function");
        }
        const GridEntry *first = builder->entries.items;
        builder->several_functions |=
            entry->frontend->functions.count > 1 ||
            !text_equal(entry->frontend->functions.items[0].symbol, first->frontend->functions.items[0].symbol);
        builder->several_targets |=
            entry->targets.count > 1 || !text_equal(entry->targets.items[0], first->targets.items[0]);
    }
    return true;
}

static bool same_constants(const GridBuilder *builder, const GridEntry *entry, const int64_t *a, const int64_t *b) {
    for (size_t axis = 0; axis < builder->sizes.count; axis++)
        if (strings_contain(&entry->frontend->constants, builder->sizes.items[axis].name) &&
            value_at(builder, a, axis) != value_at(builder, b, axis))
            return false;
    return true;
}

/* A constant is compiled in, so each of its values needs the front end again. */
static const Frontend *frontend_at(GridBuilder *builder, GridEntry *entry, const int64_t *point) {
    if (same_constants(builder, entry, point, NULL))
        return entry->frontend;
    VEC_EACH (known, entry->reloaded)
        if (same_constants(builder, entry, point, known->point))
            return known->frontend;
    progress_step(builder->progress, builder->compilations, "compiling");
    const Frontend *frontend = load(builder, entry->request.source, point);
    VEC_PUSH(builder->arena, entry->reloaded, (GridFrontend){point, frontend});
    if (frontend && frontend->functions.count != entry->frontend->functions.count) {
        error_set(builder->err, NO_LOC, "the swept constants change which functions have loops");
        error_remedy(builder->err, "name the functions with --function");
        return NULL;
    }
    return frontend;
}

static bool check_compilations(GridBuilder *builder) {
    VEC_EACH (entry, builder->entries) {
        size_t needed = 1;
        for (size_t axis = 0; axis < builder->sizes.count; axis++)
            if (strings_contain(&entry->frontend->constants, builder->sizes.items[axis].name))
                needed *= builder->grid->axes.items[axis].values.count;
        builder->compilations += needed - 1;
    }
    return builder->compilations < MOST_COMPILATIONS ||
           refuse_size(builder, "values of macros and constants, and each needs the compiler", MOST_COMPILATIONS);
}

/* What tells one line of the comparison from the others, sweeps apart. */
static const char *series_name(const GridBuilder *builder, const GridEntry *entry, const GridPoint *point,
                               const char *steps) {
    Arena *arena = builder->arena;
    const Nest *nest = point->function->nest;
    bool is_labelled = entry->label && (*steps || entry->with.count == 1), has_namesake = false;
    VEC_EACH (other, point->frontend->functions)
        has_namesake |= other != point->function && text_equal(other->nest->name, nest->name);
    StringList parts = {0};
    if (is_labelled)
        VEC_PUSH(arena, parts, entry->label);
    if (is_labelled ? entry->frontend->functions.count > 1 : builder->several_functions)
        VEC_PUSH(arena, parts,
                 has_namesake ? arena_printf(arena, "%s (%s:%d)", nest->name, nest->loc.file, nest->loc.line)
                              : nest->name);
    if (*steps && (!is_labelled || entry->with.count > 2))
        VEC_PUSH(arena, parts, steps);
    if (is_labelled ? entry->targets.count > 1 : builder->several_targets)
        VEC_PUSH(arena, parts, point->target->name);
    if (!is_labelled && !*steps && (entry->label || !parts.count))
        VEC_PUSH(arena, parts, "original");
    return strings_join(arena, &parts, ", ");
}

static bool same_options(const AnalysisOptions *a, const AnalysisOptions *b) {
    bool same = a->threads == b->threads && a->ranks == b->ranks && a->schedule == b->schedule && a->numa == b->numa &&
                a->nominal_roofs == b->nominal_roofs && a->warm == b->warm && a->clock_hz == b->clock_hz &&
                a->settings.count == b->settings.count;
    for (size_t k = 0; same && k < a->settings.count; k++) {
        const Setting *left = &a->settings.items[k], *right = &b->settings.items[k];
        same = left->size == right->size && left->value == right->value && text_equal(left->name, right->name) &&
               text_equal(left->formulas, right->formulas);
    }
    return same;
}

static bool same_analysis(const GridPoint *a, const GridPoint *b) {
    bool same = same_options(&a->options, &b->options) && text_equal(a->with, b->with) &&
                text_equal(a->function->symbol, b->function->symbol) &&
                text_equal(a->function->unit->path, b->function->unit->path) &&
                text_equal(a->target->name, b->target->name) && a->flags->count == b->flags->count;
    for (size_t k = 0; same && k < a->flags->count; k++)
        same = text_equal(a->flags->items[k], b->flags->items[k]);
    return same;
}

/* Variants that differ only in their steps share an original, whatever their labels. */
static bool is_new(const GridBuilder *builder, const GridEntry *entry, const GridPoint *point) {
    bool is_shared = !*point->with && entry->with.count > 1;
    VEC_EACH (known, builder->grid->points)
        if (same_analysis(known, point) && (is_shared || text_equal(known->variant.series, point->variant.series)))
            return false;
    return true;
}

/* Gives the point the values of one combination, on those axes that its function or its steps use. */
static const Build *const *builds_at(GridBuilder *builder, const Frontend *frontend, const Target *target) {
    const Build *const *builds = (const Build *const *)map_get_pair(&builder->builds, frontend, target);
    builds = builds ? builds : builds_read(builder->arena, frontend, target, builder->err);
    map_put_pair(builder->arena, &builder->builds, frontend, target, (const void *)builds);
    return builds;
}

static bool add_point(GridBuilder *builder, GridEntry *entry, GridPoint point, size_t combination) {
    Arena *arena = builder->arena;
    const char *steps = point.with;
    size_t function = (size_t)(point.function - entry->frontend->functions.items);
    int64_t *values = ARENA_ARRAY(arena, int64_t, builder->sizes.count);
    SettingList settings = {0};
    point.variant.series = point.variant.label = series_name(builder, entry, &point, steps);
    for (size_t axis = builder->sizes.count; axis-- > 0;) {
        const SweepAxis *swept = &builder->grid->axes.items[axis];
        Setting size = builder->sizes.items[axis];
        size.size = swept->values.items[combination % swept->values.count];
        combination /= swept->values.count;
        bool is_size = setting_applies(&size, point.function->nest);
        values[axis] = is_size || uses_name(arena, steps, swept->name) ? size.size : -1;
        point.with = steps_substitute(arena, point.with, swept->name, size.size);
        point.variant.label = steps_substitute(arena, point.variant.label, swept->name, size.size);
        if (is_size)
            VEC_PUSH(arena, settings, size);
    }
    point.variant.point = values;
    point.frontend = frontend_at(builder, entry, values);
    if (!point.frontend)
        return false;
    point.function = &point.frontend->functions.items[function];
    point.options = pipeline_options(&entry->request.analysis, point.function);
    const Build *const *builds = builds_at(builder, point.frontend, point.target);
    if (!builds)
        return false;
    point.options.build = builds[function];
    VEC_EACH (setting, point.options.settings) {
        bool is_swept = false;
        VEC_EACH (size, builder->sizes)
            is_swept |= language_same_name(point.function->nest->language, size->name, setting->name) &&
                        setting_applies(size, point.function->nest);
        if (!is_swept || setting->from == FROM_RECORD)
            VEC_PUSH(arena, settings, *setting);
    }
    point.options.settings = settings;
    point.flags = &entry->request.source.flags;
    if (!is_new(builder, entry, &point))
        return true;
    if (!steps_parse(arena, point.with, &point.steps, builder->err))
        return false;
    VEC_PUSH(arena, builder->grid->points, point);
    return builder->grid->points.count <= SWEEP_MAX_VARIANTS || refuse_size(builder, "variants", SWEEP_MAX_VARIANTS);
}

static bool add_points(GridBuilder *builder, GridEntry *entry) {
    VEC_EACH (name, entry->targets) {
        entry->request.target = *name;
        const Target *target = pipeline_target(builder->arena, &entry->request, builder->err);
        if (!target)
            return false;
        VEC_EACH (function, entry->frontend->functions)
            VEC_EACH (steps, entry->with)
                for (size_t combination = 0; combination < builder->combinations; combination++)
                    if (!add_point(builder, entry, (GridPoint){entry->frontend, function, target, .with = *steps},
                                   combination))
                        return false;
    }
    return true;
}

bool grid_build(Arena *arena, const Options *options, Progress *progress, VariantGrid *grid, Error *err) {
    GridBuilder builder = {.arena = arena, .grid = grid, .err = err, .progress = progress};
    if (!read_entries(&builder, options) || !read_axes(&builder, options) || !load_entries(&builder) ||
        !check_compilations(&builder))
        return false;
    VEC_EACH (entry, builder.entries)
        if (!add_points(&builder, entry))
            return false;
    return true;
}
