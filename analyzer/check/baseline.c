#include "analyzer/check/baseline.h"

#include "analyzer/report/json.h"
#include "analyzer/report/wording.h"
#include "analyzer/system/json_file.h"
#include "models/base/quantity.h"

#include <math.h>
#include <string.h>

/* A few lines more or less in a small loop are no reason to stop a build. */
enum { LEAST_GROWTH_BYTES = 256 };

/* The file */

static json_t *kept_fields(Arena *arena, json_t *object, const char *folder, const char *const *keys, size_t count) {
    const char *file = json_string_value(json_object_get(object, "file"));
    json_t *kept = json_object();
    json_put_text(kept, "file", file ? path_relative(arena, folder, file) : NULL);
    for (size_t k = 0; k < count; k++)
        json_object_set(kept, keys[k], json_object_get(object, keys[k]));
    json_decref(object);
    return kept;
}

bool baseline_write(Arena *arena, const char *path, const Results *results, Error *err) {
    static const char *const finding_keys[] = {"function", "rule", "subject", "code"};
    static const char *const nest_keys[] = {"function",      "code",       "arrays",       "sizes",
                                            "sizes_assumed", "iterations", "traffic_bytes"};
    const char *folder = path_folder(arena, path);
    const char *target_file = json_string_value(json_object_get(results->target, "file"));
    json_t *root = json_object();
    json_put_number(root, "schema", JSON_SCHEMA);
    release_put(root, &results->release);
    json_t *target = json_add_object(root, "target");
    json_put_text(target, "name", results_target_name(results));
    json_put_text(target, "file", target_file ? path_relative(arena, folder, target_file) : NULL);
    json_t *findings = json_add_array(root, "findings"), *nests = json_add_array(root, "nests");
    VEC_EACH (diagnostic, results->diagnostics) {
        if (diagnostic->finding.severity == SEVERITY_NOTE || text_equal(diagnostic->finding.rule, BASELINE_GROWTH_RULE))
            continue;
        json_t *object = json_finding(&diagnostic->finding);
        json_put_text(object, "code", diagnostic->code);
        json_array_append_new(findings, kept_fields(arena, object, folder, finding_keys, COUNT_OF(finding_keys)));
    }
    VEC_EACH (nest, results->nests)
        json_array_append_new(nests, kept_fields(arena, document_nest(nest), folder, nest_keys, COUNT_OF(nest_keys)));
    Text out = {.arena = arena};
    json_write(&out, root);
    return file_write(arena, path, (Bytes){text_string(&out), out.length}, err);
}

static bool read_root(Arena *arena, const json_t *root, Baseline *baseline, Error *err) {
    const json_t *target = json_object_get(root, "target"), *item;
    const json_t *findings = json_object_get(root, "findings"), *nests = json_object_get(root, "nests");
    const char *name = json_string_value(json_object_get(target, "name"));
    const char *file = json_string_value(json_object_get(target, "file"));
    if (json_integer_value(json_object_get(root, "schema")) != JSON_SCHEMA || !name || !json_is_array(findings) ||
        !json_is_array(nests) || json_object_get(root, "directory")) {
        error_set(err, (SourceLoc){.file = baseline->path}, "this is not a baseline");
        return error_remedy(err, "write one with --write-baseline");
    }
    const char *folder = path_absolute(arena, path_folder(arena, baseline->path));
    baseline->target_name = arena_strdup(arena, name);
    baseline->target = file ? arena_strdup(arena, path_join(arena, folder, file)) : baseline->target_name;
    size_t index;
    json_array_foreach (findings, index, item)
        VEC_PUSH(arena, baseline->diagnostics, results_read_diagnostic(arena, item, folder));
    json_array_foreach (nests, index, item)
        VEC_PUSH(arena, baseline->nests, results_read_nest(arena, item, folder));
    return release_read(arena, root, baseline->path, &baseline->release, err);
}

const Baseline *baseline_read(Arena *arena, const char *path, Error *err) {
    Baseline *baseline = ARENA_NEW(arena, Baseline);
    baseline->path = path;
    json_t *root = json_file_read(path, err);
    if (!root)
        error_remedy(err, "write it with --write-baseline");
    bool ok = root && read_root(arena, root, baseline, err);
    json_decref(root);
    return ok ? baseline : NULL;
}

/* Pairing what is there now with what was */

typedef enum { PART_RULE, PART_FILE, PART_FUNCTION, PART_CODE, PART_DETAIL, PART_COUNT } BaselinePart;

typedef struct Item Item;
struct Item {
    const char *parts[PART_COUNT];
    void *thing;
    Item *partner, *next_alike;
};
typedef VEC(Item) ItemList;

/* What must agree, surest first: the same code in the same function; the same code after a move or a renaming; edited
 * code on the same arrays; and whatever is left in a function, in order. */
static const unsigned rounds[] = {
    1 << PART_FILE | 1 << PART_FUNCTION | 1 << PART_CODE | 1 << PART_DETAIL,
    1 << PART_FILE | 1 << PART_FUNCTION | 1 << PART_DETAIL,
    1 << PART_FUNCTION | 1 << PART_CODE,
    1 << PART_FILE | 1 << PART_CODE,
    1 << PART_FILE | 1 << PART_FUNCTION,
};

static const char *key_of(Arena *arena, const Item *item, unsigned parts) {
    Text key = {.arena = arena};
    for (BaselinePart part = 0; part < PART_COUNT; part++)
        if (part == PART_RULE || parts & 1U << part)
            text_printf(&key, "%s\n", item->parts[part] ? item->parts[part] : "");
    return text_string(&key);
}

static void pair_up(Arena *arena, const ItemList *before, const ItemList *now) {
    for (size_t round = 0; round < COUNT_OF(rounds); round++) {
        Map waiting = {0};
        for (size_t k = before->count; k-- > 0;)
            if (!before->items[k].partner) {
                const char *key = key_of(arena, &before->items[k], rounds[round]);
                before->items[k].next_alike = map_get_string(&waiting, key);
                map_put_string(arena, &waiting, key, &before->items[k]);
            }
        VEC_EACH (item, *now) {
            const char *key = item->partner ? NULL : key_of(arena, item, rounds[round]);
            Item *first = key ? map_get_string(&waiting, key) : NULL;
            if (first) {
                item->partner = first;
                first->partner = item;
                map_put_string(arena, &waiting, key, first->next_alike);
            }
        }
    }
}

static const char *full_path(Arena *arena, const char *file) { return file ? path_absolute(arena, file) : NULL; }

static ItemList finding_items(Arena *arena, const DiagnosticList *diagnostics, bool with_notes) {
    ItemList items = {0};
    VEC_EACH (diagnostic, *diagnostics) {
        const Finding *finding = &diagnostic->finding;
        if (with_notes || finding->severity != SEVERITY_NOTE)
            VEC_PUSH(arena, items,
                     (Item){.parts = {finding->rule, full_path(arena, finding->span.start.file), finding->function,
                                      diagnostic->code, finding->subject},
                            .thing = diagnostic});
    }
    return items;
}

static ItemList nest_items(Arena *arena, const NestResultList *nests) {
    ItemList items = {0};
    VEC_EACH (nest, *nests)
        VEC_PUSH(arena, items,
                 (Item){.parts = {NULL, full_path(arena, nest->loc.file), nest->function, nest->code, nest->arrays},
                        .thing = nest});
    return items;
}

/* Judging */

typedef struct {
    Arena *arena;
    const Baseline *baseline;
    Results *results;
    Map remodelled; /* by nest_key: the nests that are as they were, while the model is another */
    NestResultList remodelled_nests;
} Gate;

static const char *nest_key(Arena *arena, const char *file, const char *function, const char *code) {
    return key_of(arena, &(Item){.parts = {NULL, full_path(arena, file), function, code}}, ~0U);
}

static bool keeps_sizes(Arena *arena, const NestResult *before, const NestResult *now) {
    StringList earlier = wording_known_sizes(arena, before->sizes), known = wording_known_sizes(arena, now->sizes);
    VEC_EACH (size, earlier)
        if (!strings_contain(&known, *size))
            return false;
    return true;
}

/* Assumed sizes are the model's choice, and so are the further ones that it finds by following more calls: a change in
 * them is none of the user's. */
static bool is_unchanged(Arena *arena, const NestResult *before, const NestResult *now) {
    return *now->code && text_equal(before->code, now->code) &&
           (before->sizes_assumed || keeps_sizes(arena, before, now));
}

static void mark_remodelled(Gate *gate, const NestResult *nest) {
    Arena *arena = gate->arena;
    map_put_string(arena, &gate->remodelled, nest_key(arena, nest->loc.file, nest->function, nest->code), nest);
    VEC_PUSH(arena, gate->remodelled_nests, *nest);
}

/* A program's finding may be about an inner loop, and go by the entry's name. */
static bool lies_in_remodelled(const Gate *gate, const Finding *finding) {
    VEC_EACH (nest, gate->remodelled_nests)
        if (finding->time_share > 0 && text_equal(nest->loc.file, finding->span.start.file) &&
            nest->loc.line <= finding->span.start.line && finding->span.start.line <= nest->last_line)
            return true;
    return false;
}

/* Makes an error of what the baseline lacks, unless its writer could not have found it. */
static void judge_new(const Gate *gate, Diagnostic *diagnostic) {
    Finding *finding = &diagnostic->finding;
    const char *key = nest_key(gate->arena, finding->span.start.file, finding->function, diagnostic->code);
    const char *excuse = NULL, *remedy = NULL;
    if (!strings_contain(&gate->baseline->release.rules, finding->rule)) {
        excuse = "this does not fail the gate: the baseline was written by a release without this rule";
        remedy = "adopt the rule with --write-baseline";
    } else if (map_get_string(&gate->remodelled, key) || lies_in_remodelled(gate, finding)) {
        excuse = "this does not fail the gate: the loop's text is the same, and the baseline's figures are another "
                 "release's";
        remedy = "renew them with --write-baseline";
    }
    diagnostic->state = excuse ? BASELINE_NONE : BASELINE_NEW;
    finding->severity = excuse ? SEVERITY_WARNING : SEVERITY_ERROR;
    if (excuse)
        VEC_PUSH(gate->arena, finding->notes, note_new(NOTE_EVIDENCE, finding->span.start, excuse, remedy));
}

/* Assumed sizes follow the code, so when they have changed only the traffic of one iteration can be compared. */
static void judge_nest(const Gate *gate, const NestResult *before, const NestResult *now, double tolerance) {
    Arena *arena = gate->arena;
    Results *results = gate->results;
    bool sizes_differ = !text_equal(before->sizes, now->sizes);
    bool per_iteration = sizes_differ && (before->sizes_assumed || now->sizes_assumed) && before->iterations > 0;
    double scale = per_iteration ? now->iterations / before->iterations : 1;
    const LevelTraffic *worst = NULL;
    double worst_before = 0;
    VEC_EACH (level, now->traffic)
        VEC_EACH (old, before->traffic) {
            double was = old->bytes * scale;
            if (text_equal(level->level, old->level) && level->bytes > was * (1 + tolerance) + LEAST_GROWTH_BYTES &&
                (!worst || level->bytes * worst_before >= worst->bytes * was)) {
                worst = level;
                worst_before = was;
            }
        }
    if (!worst)
        return;
    Finding finding = {
        .rule = BASELINE_GROWTH_RULE,
        .span = {.start = now->loc},
        .function = now->function,
        .message =
            arena_printf(arena, "this loop's %s traffic in `%s` grew from %s to %s on %s, past the tolerance of %g%%",
                         worst->level, now->function, quantity_bytes(worst_before).text,
                         quantity_bytes(worst->bytes).text, results_target_name(results), 100 * tolerance),
        .help = "if that is meant, accept it with --write-baseline",
        .gain = NAN,
        .subject = "",
    };
    if (sizes_differ)
        VEC_PUSH(arena, finding.notes,
                 note_new(NOTE_EVIDENCE, now->loc,
                          arena_printf(arena, "the sizes were %s, and are now %s%s", before->sizes, now->sizes,
                                       per_iteration ? "; the earlier figure is scaled to as many iterations" : ""),
                          NULL));
    VEC_PUSH(arena, results->diagnostics, (Diagnostic){finding, now->quote, now->code, .state = BASELINE_NEW});
    judge_new(gate, &VEC_LAST(results->diagnostics));
}

bool baseline_apply(Arena *arena, const Baseline *baseline, double tolerance, Results *results, Error *err) {
    const char *target = results_target_name(results);
    if (target && !text_equal(target, baseline->target_name)) {
        error_set(err, (SourceLoc){.file = baseline->path}, "this baseline is for `%s`, not for `%s`",
                  baseline->target_name, target);
        return error_remedy(err, "check for that target, or write a baseline for this one with --write-baseline");
    }
    ItemList before = nest_items(arena, &baseline->nests), nests = nest_items(arena, &results->nests);
    pair_up(arena, &before, &nests);
    Gate gate = {arena, baseline, .results = results};
    VEC_EACH (item, nests) {
        const NestResult *nest = item->thing;
        if (!release_same_model(&baseline->release, &results->release) && item->partner &&
            is_unchanged(arena, item->partner->thing, nest))
            mark_remodelled(&gate, nest);
    }
    ItemList accepted = finding_items(arena, &baseline->diagnostics, true);
    ItemList findings = finding_items(arena, &results->diagnostics, false);
    pair_up(arena, &accepted, &findings);
    VEC_EACH (item, findings) {
        Diagnostic *diagnostic = item->thing;
        diagnostic->state = BASELINE_KNOWN;
        diagnostic->finding.severity = SEVERITY_WARNING;
        if (!item->partner)
            judge_new(&gate, diagnostic);
    }
    Map reported = {0};
    VEC_EACH (item, nests) {
        const NestResult *nest = item->thing;
        const char *place = arena_printf(arena, "%s:%d:%d", item->parts[PART_FILE], nest->loc.line, nest->loc.column);
        size_t count = results->diagnostics.count;
        if (item->partner && !map_get_string(&reported, place))
            judge_nest(&gate, item->partner->thing, nest, tolerance);
        if (results->diagnostics.count > count)
            map_put_string(arena, &reported, place, place);
    }
    results_sort(results);
    return true;
}
