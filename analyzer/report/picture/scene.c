#include "analyzer/report/picture/scene.h"

#include "analyzer/report/wording.h"
#include "analyzer/system/file.h"
#include "models/base/map.h"
#include "models/base/text.h"

#include <stdlib.h>

/* Beyond this many nests, the places where they were as written would only clutter the picture. */
enum { MOST_WITH_ORIGINS = 6, MOST_NAMED_IN_TITLE = 3 };

size_t scene_main_level(const Scene *scene, const Cost *cost) {
    const LevelCost *levels = cost->traffic.levels.items;
    size_t level = scene->comparison ? cost->traffic.levels.count - 1 : cost_deciding_level(cost);
    while (level > 0 && !(levels[level].intensity > 0 && isfinite(levels[level].intensity)))
        level--;
    return level;
}

const char *scene_intensity(Arena *arena, const Cost *cost, size_t level) {
    const LevelCost *at = &cost->traffic.levels.items[level];
    return arena_printf(arena, "%s %s/B at %s", wording_intensity(cost, at->intensity).text, wording_work_unit(cost),
                        at->name);
}

const char *scene_describe(Arena *arena, const SceneEntry *entry, size_t level) {
    const Cost *cost = entry->cost;
    const char *time = entry->row ? arena_printf(arena, "%s (%s)", quantity_seconds(entry->row->expected_seconds).text,
                                                 wording_percent(entry->row->time_share).text)
                                  : arena_strdup(arena, quantity_seconds(cost->expected.seconds).text);
    return arena_printf(arena, "%s: %s, %s, %s", entry->label, scene_intensity(arena, cost, level),
                        wording_headline(arena, cost), time);
}

static bool has_place(const Cost *cost) { return cost_expected_rate(cost) > 0 && isfinite(cost_expected_rate(cost)); }

static void add_mark(Arena *arena, Scene *scene, const Cost *origin, double weight) {
    SceneEntry *entry = &VEC_LAST(scene->entries);
    entry->shown_by = scene->entries.count - 1;
    VEC_PUSH(arena, scene->marks,
             (Mark){entry->shown_by, 0, entry->cost, entry->label, origin && has_place(origin) ? origin : NULL,
                    entry->function->legal == LEGAL_NO, weight});
}

static bool calls_nests(const LoopReport *loop) {
    VEC_EACH (inner, loop->loops)
        if ((*inner)->call != loop->call || calls_nests(*inner))
            return true;
    return false;
}

/* The whole nest stands for its row, if it has its hottest loop's verdict. One whose figures include other nests does
 * so only where that loop, having no arithmetic, would leave the row's own without a point. */
static const LoopReport *loop_of_row(const ProfileRow *row) {
    if (!limit_equal(cost_holder(&row->nest->cost), cost_holder(&row->hottest->cost)))
        return row->hottest;
    return !calls_nests(row->nest) || (row->flops > 0 && !has_place(&row->hottest->cost)) ? row->nest : row->hottest;
}

/* `marks` gets the entry that marks each nest, by its place and by the names of the functions that lead to it. */
static void add_profile(Arena *arena, Scene *scene, Map *marks) {
    const FunctionReport *function = scene->report->entry;
    VEC_EACH (row, scene->report->profile) {
        const LoopReport *loop = row->nest ? loop_of_row(row) : NULL;
        const char *label = loop ? arena_printf(arena, "%s:%d", row->function, row->loc.line)
                                 : arena_printf(arena, "%s, outside loops", row->function);
        VEC_PUSH(
            arena, scene->entries,
            (SceneEntry){function, loop, NULL, loop ? &loop->cost : &function->cost, label, label, 0, SCENE_NONE, row});
        if (loop && has_place(&loop->cost) && (row->flops > 0 || !calls_nests(loop)))
            add_mark(arena, scene, loop->as_written, row->time_share);
        else
            scene->unplaced += loop != NULL;
        const size_t *mark = arena_copy(arena, &VEC_LAST(scene->entries).shown_by, sizeof *mark);
        map_put_string(arena, marks, loc_key(arena, row->loc), mark);
        map_put_string(arena, marks, function->name, mark);
        for (const Call *call = loop ? loop->call : NULL; call; call = call->caller)
            map_put_string(arena, marks, call->function, mark);
    }
}

/* A loop that is all of its parent shares the parent's mark, as do all the loops of a variant. In a program, only a
 * function that leads to no row has marks of its own, and they weigh nothing. */
static void add_loops(Arena *arena, Scene *scene, const Map *marks, size_t parent_index, const LoopReportList *loops) {
    const SceneEntry parent = scene->entries.items[parent_index];
    VEC_EACH (each, *loops) {
        const LoopReport *loop = *each;
        if (loop->cost.gpu && loop->runs == 0) /* a host often chooses one kernel among many */
            continue;
        const char *name = arena_printf(arena, "%s, line %d", wording_loop(loop), loop->span.start.line);
        if (loop->call && (!parent.loop || parent.loop->call != loop->call))
            name = arena_printf(arena, "%s in %s", name, loop->call->function);
        const char *label = arena_printf(arena, "%s:%d", loop->call ? loop->call->function : parent.function->name,
                                         loop->span.start.line);
        VEC_PUSH(arena, scene->entries,
                 (SceneEntry){parent.function, loop, parent.variant, &loop->cost, name, label, parent.depth + 1,
                              SCENE_NONE, NULL});
        size_t index = scene->entries.count - 1;
        bool is_all = loops->count == 1 && cost_work(&loop->cost) >= 0.99 * cost_work(parent.cost);
        if (scene->is_program && (loop->call || map_get_string(marks, parent.function->name))) {
            const size_t *own = map_get_string(marks, loc_key(arena, loop->span.start));
            bool continues = parent.loop && parent.loop->call == loop->call;
            VEC_LAST(scene->entries).shown_by = own ? *own : continues ? parent.shown_by : SCENE_NONE;
        } else if (parent.variant || (parent.loop && is_all))
            VEC_LAST(scene->entries).shown_by = parent.shown_by;
        else if (has_place(&loop->cost))
            add_mark(arena, scene, loop->as_written,
                     scene->is_program ? 0 : loop->cost.expected.seconds / (parent.depth + 1));
        else
            scene->unplaced += !parent.loop;
        if (is_all && !parent.loop && !parent.variant)
            scene->entries.items[parent_index].shown_by = VEC_LAST(scene->entries).shown_by;
        add_loops(arena, scene, marks, index, &loop->loops);
    }
}

static int by_weight(const void *a, const void *b) {
    const Mark *first = a, *second = b;
    if (first->weight != second->weight)
        return first->weight < second->weight ? 1 : -1;
    return first->entry < second->entry ? -1 : 1;
}

/* Functions on one target can keep their arrays in different regions of memory. */
static bool same_levels(const Cost *a, const Cost *b) {
    bool same = a->traffic.levels.count == b->traffic.levels.count;
    for (size_t k = 0; same && k < a->traffic.levels.count; k++)
        same = text_equal(a->traffic.levels.items[k].name, b->traffic.levels.items[k].name);
    return same;
}

static size_t find_machine(Arena *arena, Scene *scene, const Target *target, const Cost *cost) {
    size_t target_index = scene->target_count;
    for (size_t k = 0; k < scene->machines.count; k++) {
        const SceneMachine *machine = &scene->machines.items[k];
        if (!text_equal(machine->target->name, target->name))
            continue;
        if ((machine->threads > 1) == (cost->roof.threads > 1) && same_levels(machine->example, cost))
            return k;
        target_index = machine->target_index;
    }
    scene->target_count += target_index == scene->target_count;
    SceneMachine machine = {target, target_index, cost->roof.threads, target->name, cost, {0}, {0}, 0};
    VEC_EACH (level, cost->traffic.levels)
        VEC_PUSH(arena, machine.slopes, (Roof){level->name, NAN, 0});
    VEC_PUSH(arena, scene->machines, machine);
    return scene->machines.count - 1;
}

/* Where nests under one roof have different figures for it, the highest is the roof. */
static void raise_roofs(Arena *arena, SceneMachine *machine, const Cost *cost) {
    machine->threads = cost->roof.threads > machine->threads ? cost->roof.threads : machine->threads;
    for (size_t k = 0; k < cost->traffic.levels.count; k++) {
        Roof *slope = &machine->slopes.items[k];
        slope->rate = fmax(slope->rate, cost->traffic.levels.items[k].bandwidth);
        slope->marks += limit_is_level(cost->roof.limit, k);
    }
    if (!cost->roof.has_arithmetic || !(cost->roof.peak > 0) || !isfinite(cost->roof.peak))
        return;
    machine->highest_peak = fmax(machine->highest_peak, cost->roof.peak);
    const char *name = arena_printf(arena, "%s %s", precision_name(cost->roof.precision), cost_unit_name(cost));
    VEC_EACH (peak, machine->peaks)
        if (text_equal(peak->name, name)) {
            peak->rate = fmax(peak->rate, cost->roof.peak);
            peak->marks++;
            return;
        }
    VEC_PUSH(arena, machine->peaks, (Roof){name, cost->roof.peak, 1});
}

static const char *list_briefly(Arena *arena, const StringList *names, const char *plural) {
    return names->count > MOST_NAMED_IN_TITLE ? arena_printf(arena, "%zu %s", names->count, plural)
                                              : strings_join(arena, names, ", ");
}

static void add_once(Arena *arena, StringList *names, const char *name) {
    if (name && !strings_contain(names, name))
        VEC_PUSH(arena, *names, name);
}

static const char *title_of(Arena *arena, const Scene *scene) {
    StringList functions = {0}, files = {0}, targets = {0}; /* a file comes after the headers that it includes */
    VEC_EACH (entry, scene->entries)
        if (!entry->loop) {
            add_once(arena, &functions, entry->function->name);
            add_once(arena, &files, entry->function->loc.file ? path_name(entry->function->loc.file) : NULL);
            add_once(arena, &targets, entry->function->target->name);
        }
    if (!functions.count)
        return "No loops";
    const char *subject = list_briefly(arena, &functions, "functions");
    if (functions.count > MOST_NAMED_IN_TITLE && files.count)
        subject =
            arena_printf(arena, "%s in %s%s", subject, VEC_LAST(files), files.count > 1 ? " and other files" : "");
    if (scene->is_program) {
        const FunctionReport *entry = scene->report->entry;
        subject =
            entry->loc.file ? arena_printf(arena, "%s in %s", entry->name, path_name(entry->loc.file)) : entry->name;
    }
    const char *sizes = wording_sizes(arena, scene->entries.items[0].function);
    bool one_problem = scene->comparison ? scene->comparison->problem_count == 1 : functions.count == 1;
    if (one_problem && *sizes && terminal_width(sizes) < 40)
        subject = arena_printf(arena, "%s (%s)", subject, sizes);
    return arena_printf(arena, "%s on %s", subject,
                        scene->machines.count == 1 ? scene->machines.items[0].name
                                                   : list_briefly(arena, &targets, "targets"));
}

static const Scene *finish(Arena *arena, Scene *scene) {
    if (scene->marks.count)
        qsort(scene->marks.items, scene->marks.count, sizeof(Mark), by_weight);
    size_t integer_marks = 0;
    VEC_EACH (mark, scene->marks) {
        mark->machine = find_machine(arena, scene, scene->entries.items[mark->entry].function->target, mark->cost);
        raise_roofs(arena, &scene->machines.items[mark->machine], mark->cost);
        integer_marks += cost_has_integer_work(mark->cost);
        if (!scene->comparison && scene->marks.count > MOST_WITH_ORIGINS)
            mark->origin = NULL;
    }
    VEC_EACH (machine, scene->machines)
        if (machine->target->kind == DEVICE_CPU)
            machine->name = arena_printf(arena, "%s, %s", machine->target->name, wording_cores(machine->threads).text);
    scene->mixes_units = integer_marks && 2 * integer_marks < scene->marks.count;
    scene->work_unit = integer_marks && !scene->mixes_units ? "op" : "FLOP";
    scene->title = title_of(arena, scene);
    return scene;
}

const Scene *scene_of_report(Arena *arena, const Report *report, const View *view) {
    Scene *scene = ARENA_NEW(arena, Scene);
    *scene = (Scene){
        .view = view, .report = report, .is_program = view->profile != PROFILE_HIDDEN && report->profile.count > 1};
    Map marks = {0};
    if (scene->is_program)
        add_profile(arena, scene, &marks);
    VEC_EACH (each, report->functions) {
        const FunctionReport *function = *each;
        VEC_PUSH(
            arena, scene->entries,
            (SceneEntry){function, NULL, NULL, &function->cost, function->name, function->name, 0, SCENE_NONE, NULL});
        if (!function->loops.count && has_place(&function->cost))
            add_mark(arena, scene, NULL, scene->is_program ? 0 : function->cost.expected.seconds);
        add_loops(arena, scene, &marks, scene->entries.count - 1, &function->loops);
    }
    return finish(arena, scene);
}

/* Where a variant's arrow starts: at the original on the same target. NULL for the original itself. */
static const Cost *origin_of(const Comparison *comparison, const Variant *variant) {
    const Variant *baseline = NULL, *origin = NULL;
    VEC_EACH (other, comparison->variants)
        if (other->is_baseline && other->problem == variant->problem)
            baseline = other;
    VEC_EACH (other, comparison->variants)
        if (baseline && other->problem == variant->problem && other->report->target == variant->report->target &&
            text_equal(other->report->name, baseline->report->name) &&
            text_equal(other->report->with, baseline->report->with) && (!origin || other->is_baseline))
            origin = other;
    return origin && origin != variant ? &origin->report->cost : NULL;
}

const Scene *scene_of_comparison(Arena *arena, const Comparison *comparison, const View *view) {
    Scene *scene = ARENA_NEW(arena, Scene);
    *scene = (Scene){.view = view, .comparison = comparison};
    VEC_EACH (variant, comparison->variants) {
        const FunctionReport *function = variant->report;
        Text label = {.arena = arena};
        text_printf(&label, "%s", variant->label);
        for (size_t k = 0; k < comparison->axes.count; k++)
            if (comparison->axes.items[k].is_size && variant->point[k] >= 0)
                text_printf(&label, ", %s=%lld", comparison->axes.items[k].name, (long long)variant->point[k]);
        VEC_PUSH(arena, scene->entries,
                 (SceneEntry){function, NULL, variant, &function->cost, text_string(&label), text_string(&label), 0,
                              SCENE_NONE, NULL});
        if (has_place(&function->cost))
            add_mark(arena, scene, origin_of(comparison, variant), variant->is_winner + 2 * variant->is_baseline);
        else
            scene->unplaced++;
        add_loops(arena, scene, NULL, scene->entries.count - 1, &function->loops);
    }
    return finish(arena, scene);
}
