#include "analyzer/record/readings.h"

#include "analyzer/record/runtime/tallies.h"
#include "models/base/text.h"
#include "models/sizes/gathers.h"
#include "models/sizes/recorded.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    Arena *arena;
    const Frontend *frontend;
    const RunCounters *counters;
    SettingList places; /* those that are about a place, each with its column */
    Map seen;
} Readings;

/* A file goes by its name alone unless another has that too, so that the record holds when the project moves. */
static const char *short_path(const Readings *r, const char *path) {
    const SourceText *own = sources_find(&r->frontend->sources, path);
    VEC_EACH (source, r->frontend->sources.files)
        if (*source != own && text_equal(path_name((*source)->path), path_name(path)))
            return path_relative(r->arena, ".", path);
    return path_name(path);
}

static void add_place(Readings *r, SettingKind kind, SourceLoc loc, double value, const char *name) {
    Setting setting = {kind, FROM_RECORD, .name = name, .place = loc, .value = value};
    setting.place.file = short_path(r, loc.file);
    const char *key = arena_printf(r->arena, "%d %s:%d:%d", kind, setting.place.file, loc.line, loc.column);
    if (!map_get_string(&r->seen, key))
        VEC_PUSH(r->arena, r->places, setting);
    map_put_string(r->arena, &r->seen, key, key);
}

static int by_line(const Setting *a, const Setting *b) {
    int files = strcmp(a->place.file, b->place.file);
    return a->kind != b->kind ? (int)a->kind - (int)b->kind : files ? files : a->place.line - b->place.line;
}

static int by_place(const void *left, const void *right) {
    const Setting *a = left, *b = right;
    return by_line(a, b) ? by_line(a, b) : a->place.column - b->place.column;
}

/* In the order of the source. A line keeps its columns only if their values differ. NaN means that it never ran. */
static void append_places(Readings *r, SettingList *settings) {
    Setting *items = r->places.items;
    if (r->places.count)
        qsort(items, r->places.count, sizeof *items, by_place);
    for (size_t first = 0, end = 1; first < r->places.count; first = end++) {
        bool differ = false;
        for (; end < r->places.count && !by_line(&items[first], &items[end]); end++)
            differ =
                differ || items[end].value != items[first].value || !text_equal(items[end].name, items[first].name);
        items[first].place.column = differ ? items[first].place.column : 0;
        for (size_t k = first; k < (differ ? end : first + 1); k++)
            if (!isnan(items[k].value))
                VEC_PUSH(r->arena, *settings, items[k]);
    }
}

/* The name where it is known and no overload has it too; else the symbol. */
static const char *callee_name(const Frontend *frontend, const char *symbol) {
    const char *name = symbol;
    VEC_EACH (function, frontend->functions)
        name = text_equal(function->symbol, symbol) ? function->nest->name : name;
    VEC_EACH (function, frontend->functions)
        if (text_equal(function->nest->name, name) && !text_equal(function->symbol, symbol))
            return symbol;
    return name;
}

SettingList readings_of_calls(Arena *arena, const Frontend *frontend, const RunCounters *counters) {
    Readings r = {arena, frontend, .counters = counters};
    VEC_EACH (loc, counters->calls) {
        const uint64_t *first = counters_at(arena, counters, COUNT_CALL, *loc), *most = first;
        for (size_t k = 1; k < MOST_CALLEES; k++)
            most = first[k * CALLEE_TALLIES + CALLEE_CALLS] > most[CALLEE_CALLS] ? first + k * CALLEE_TALLIES : most;
        if (most[CALLEE_INDEX] && most[CALLEE_INDEX] <= counters->functions.count)
            add_place(&r, SETTING_CALLS, *loc, 0,
                      callee_name(frontend, counters->functions.items[most[CALLEE_INDEX] - 1]));
    }
    SettingList settings = {0};
    append_places(&r, &settings);
    return settings;
}

/* From the witnesses nearest the top that ran, as deeper ones may have other callers too; -1 if none did. */
static int64_t witnessed_value(const Readings *r, const Nest *nest, size_t size) {
    int64_t value = -1;
    int depth = INT_MAX;
    VEC_EACH (witness, nest->witnesses) {
        const uint64_t *tally = witness->size == size ? counters_of_witness(r->arena, r->counters, witness) : NULL;
        int64_t seen = tally && *tally <= INT64_MAX ? (int64_t)*tally - 1 : -1;
        if (seen >= 0 && (witness->call_depth < depth || (witness->call_depth == depth && seen > value))) {
            value = seen;
            depth = witness->call_depth;
        }
    }
    return value;
}

typedef struct {
    const Readings *readings;
    const Nest *nest;
    const Expr *cap;
    int64_t trips;
    bool is_known, is_met;
} BoundCheck;

static bool value_in_run(const Expr *leaf, int64_t *value, void *context) {
    const BoundCheck *check = context;
    if (leaf->kind != EXPR_SIZE)
        return false;
    *value = leaf == check->cap ? check->trips : witnessed_value(check->readings, check->nest, (size_t)leaf->value);
    return *value >= 0;
}

static void check_bound(Node *node, void *context) {
    BoundCheck *check = context, longer = *check;
    if (node->kind != NODE_LOOP || !expr_mentions(node->loop.upper, check->cap))
        return;
    int64_t capped = 0, further = 0;
    longer.trips++;
    check->is_met = (check->is_met || !check->is_known) &&
                    expr_evaluate(node->loop.upper, value_in_run, check, &capped) &&
                    expr_evaluate(node->loop.upper, value_in_run, &longer, &further) && capped == further;
    check->is_known = true;
}

/* Whether a loop that may end early could not have gone on for more than `trips`, at the sizes of the run. */
static bool meets_bound(const Readings *r, const Nest *nest, size_t cap, double trips) {
    BoundCheck check = {r, nest, expr_size(expr_pool_new(r->arena, nest->pool), cap), .trips = (int64_t)trips};
    nodes_walk(&nest->body, check_bound, &check);
    return check.is_met;
}

static uint64_t runs_of(const uint64_t *tallies) {
    return tallies && tallies[LOOP_HEADS] > tallies[LOOP_REPEATS] ? tallies[LOOP_HEADS] - tallies[LOOP_REPEATS] : 0;
}

/* A loop that could end early and never did has no count of its own. */
static double mean_trips(const Readings *r, const Nest *nest, size_t index) {
    const Size *size = &nest->sizes.items[index];
    const uint64_t *tallies = counters_at(r->arena, r->counters, COUNT_LOOP, size->loc);
    uint64_t entries = runs_of(tallies);
    if (!entries)
        return NAN;
    double trips = (double)tallies[LOOP_ITERATIONS] / (double)entries;
    return size->kind == SIZE_TRIP_CAP && (tallies[LOOP_BOUNDED] == entries || meets_bound(r, nest, index, trips))
               ? NAN
               : trips;
}

static void read_branch(Readings *r, SourceLoc loc) {
    enum { FEWEST_MISSES = 100 };
    static const double least_missed = 0.005;
    const uint64_t *tallies = counters_at(r->arena, r->counters, COUNT_COMPARISON, loc);
    tallies = tallies ? tallies : counters_at(r->arena, r->counters, COUNT_TEST, loc);
    double held = NAN, missed = NAN;
    if (tallies && tallies[OUTCOME_TESTED]) {
        double tested = (double)tallies[OUTCOME_TESTED];
        held = fmin(1, (double)tallies[OUTCOME_HELD] / tested);
        if (tallies[OUTCOME_MISSED] >= FEWEST_MISSES)
            missed = (double)tallies[OUTCOME_MISSED] / fmin(tested, PREDICTED_TESTS);
    }
    add_place(r, SETTING_TAKEN, loc, held, NULL);
    add_place(r, SETTING_MISSED, loc, missed >= least_missed ? fmin(missed, 1) : NAN, NULL);
}

/* Uniform draws from a window of W lines have a median reuse time of W ln 2. The window is the one that gives the
 * median that was seen, so the few streams of a mesh's neighbours count as ordered, however far apart they lie. */
static double window_elements(const uint64_t *tallies, const Access *access) {
    enum { ORDERED_LINES = 32, RANDOM_PART = 4 };
    if (!tallies || !tallies[GATHER_CLOCK])
        return NAN;
    int bin = 0;
    for (uint64_t below = 0; GATHER_BINS + bin < GATHER_TALLIES; bin++) {
        below += tallies[GATHER_BINS + bin];
        if (2 * below >= tallies[GATHER_CLOCK])
            break;
    }
    double lines =
        ldexp(1 + (bin % REUSE_BINS_PER_OCTAVE + 0.5) / REUSE_BINS_PER_OCTAVE, bin / REUSE_BINS_PER_OCTAVE) / M_LN2;
    if (lines * RANDOM_PART >= (double)tallies[GATHER_LINES])
        return INFINITY;
    return lines <= ORDERED_LINES ? 0 : ceil(lines / 2 * GATHER_LINE_BYTES / (double)gather_element_bytes(access));
}

static void read_places(Readings *r, const Nest *nest) {
    VEC_EACH (size, nest->sizes)
        if ((size->kind == SIZE_TRIPS || size->kind == SIZE_TRIP_CAP) && size->loc.file)
            add_place(r, SETTING_TRIPS, size->loc, mean_trips(r, nest, (size_t)(size - nest->sizes.items)), NULL);
    VEC_EACH (branch, nest->branches)
        if (branch->loc.file)
            read_branch(r, branch->loc);
    NodeList gathers = gathers_of(r->arena, nest);
    VEC_EACH (gather, gathers) {
        double window =
            window_elements(counters_at(r->arena, r->counters, COUNT_GATHER, (*gather)->loc), &(*gather)->access);
        if (!isnan(window))
            add_place(r, SETTING_GATHER, (*gather)->loc, window, NULL);
    }
}

static Setting *find_own(SettingList *own, const Setting *like) {
    VEC_EACH (setting, *own)
        if (setting->kind == like->kind && text_equal(setting->name, like->name) &&
            (like->name || !by_place(setting, like)))
            return setting;
    return NULL;
}

typedef struct {
    const Readings *readings;
    int64_t *values; /* by size: 1 more than its value; 0 if no loop shows it */
} LoopLengths;

static void note_empty(const Expr *size, void *values) {
    int64_t *value = (int64_t *)values + size->value;
    *value = *value ? *value : 1;
}

static void note_length(Node *node, void *context) {
    const LoopLengths *lengths = context;
    const Readings *r = lengths->readings;
    const uint64_t *tallies =
        node->kind == NODE_LOOP ? counters_at(r->arena, r->counters, COUNT_LOOP, node->loc) : NULL;
    if (!runs_of(tallies))
        return;
    const Expr *upper = node->loop.upper;
    if (!tallies[LOOP_ITERATIONS])
        expr_each(upper, EXPR_SIZE, note_empty, lengths->values);
    else if (expr_is(node->loop.lower, 0) && upper->kind == EXPR_SIZE && lengths->values[upper->value] <= 1)
        lengths->values[upper->value] = 1 + llround((double)tallies[LOOP_ITERATIONS] / (double)runs_of(tallies));
}

/* A size with no witness, as in the deeper calls of a recursion, is the mean length of a loop that counts up to it; or
 * 0 if it bounds a loop that was always empty. */
static void read_sizes(const Readings *r, const Nest *nest, SettingList *own) {
    LoopLengths lengths = {r, ARENA_ARRAY(r->arena, int64_t, nest->sizes.count)};
    nodes_walk(&nest->body, note_length, &lengths);
    for (size_t k = 0; k < nest->sizes.count; k++) {
        const Size *size = &nest->sizes.items[k];
        Setting setting = {SETTING_SIZE, FROM_RECORD, nest->name, size->name, .size = witnessed_value(r, nest, k)};
        if (setting.size < 0 && size->kind == SIZE_VARIABLE && !size->has_default && !size->fallback)
            setting.size = lengths.values[k] - 1;
        if (!size->used || setting.size < 0)
            continue;
        Setting *known = find_own(own, &setting);
        if (!known)
            VEC_PUSH(r->arena, *own, setting);
        else if (setting.size > known->size)
            known->size = setting.size;
        setting.kind = SETTING_BASIS;
        if (recorded_default(size) == setting.size && !find_own(own, &setting))
            VEC_PUSH(r->arena, *own, setting);
    }
}

static void read_bases(const Readings *r, const Nest *nest, const SettingList *places, SettingList *own) {
    Arena scratch = {0};
    SettingList all = {0};
    VEC_EACH (setting, *places)
        VEC_PUSH(&scratch, all, *setting);
    VEC_EACH (setting, *own)
        if (setting->kind == SETTING_SIZE)
            VEC_PUSH(&scratch, all, *setting);
    Bindings bindings = bindings_given(&scratch, nest, &all);
    const CountBasis *bases = recorded_bases(&scratch, nest, &bindings);
    for (size_t k = 0; k < nest->sizes.count; k++)
        VEC_EACH (trips, *places) {
            Setting basis = {SETTING_BASIS,
                             FROM_RECORD,
                             nest->name,
                             NULL,
                             trips->place,
                             bases[k].around,
                             .size = (int64_t)fmin(bases[k].room, 0x1p62)};
            if (basis.size && trips->kind == SETTING_TRIPS &&
                setting_is_place(trips->place, nest->sizes.items[k].loc) && !find_own(own, &basis))
                VEC_PUSH(r->arena, *own, basis);
        }
    arena_release(&scratch);
}

/* Overloads, and static functions of one name, share their entries. */
static void read_function(const Readings *r, const char *name, const SettingList *places, SettingList *settings) {
    SettingList own = {0};
    VEC_EACH (function, r->frontend->functions)
        if (text_equal(function->nest->name, name))
            read_sizes(r, function->nest, &own);
    VEC_EACH (function, r->frontend->functions)
        if (text_equal(function->nest->name, name))
            read_bases(r, function->nest, places, &own);
    VEC_EACH (setting, own)
        VEC_PUSH(r->arena, *settings, *setting);
}

void readings_add(Arena *arena, const Frontend *frontend, const RunCounters *counters, SettingList *settings) {
    Readings r = {arena, frontend, .counters = counters};
    StringList names = {0};
    VEC_EACH (function, frontend->functions)
        if (function->is_entry)
            VEC_PUSH(arena, names, function->nest->name);
    VEC_EACH (function, frontend->functions) {
        read_places(&r, function->nest);
        strings_add_once(arena, &names, function->nest->name);
    }
    SettingList places = {0};
    append_places(&r, &places);
    VEC_EACH (setting, places)
        VEC_PUSH(arena, *settings, *setting);
    VEC_EACH (name, names)
        read_function(&r, *name, &places, settings);
}
