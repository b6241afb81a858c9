#include "analyzer/report/wording.h"

#include "models/base/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* Differences and errors smaller than these are not worth the reader's attention. */
static const double notable_ratio = 1.1, notable_error = 0.02, notable_share = 0.05;

const char *certainty_name(Certainty certainty) {
    return (const char *[]){"derived", "assumed", "incomplete"}[certainty];
}
const char *bound_name(Bound bound) { return (const char *[]){NULL, "memory", "cache", "compute"}[bound]; }
const char *origin_name(Origin origin) {
    return (const char *[]){"flag", "comment", "config", "record", "source", "assumed"}[origin];
}
const char *note_kind_name(NoteKind kind) { return (const char *[]){"remark", "assumed", "omitted"}[kind]; }
const char *legality_name(Legality legal) { return (const char *[]){"true", "false", NULL}[legal]; }
const char *severity_name(Severity severity) { return (const char *[]){"note", "warning", "error"}[severity]; }

const char *wording_work_unit(const Cost *cost) { return cost_has_integer_work(cost) ? "op" : "FLOP"; }

Quantity wording_cores(int cores) {
    Quantity out;
    snprintf(out.text, sizeof out.text, "%d core%s", cores, cores == 1 ? "" : "s");
    return out;
}

Quantity wording_percent(double share) {
    Quantity out = {"?"};
    if (share > 0 && share < 0.001)
        return (Quantity){"<0.1%"};
    if (!isnan(share))
        snprintf(out.text, sizeof out.text, "%.*f%%", share > 0 && share < 0.00995, 100 * share);
    return out;
}

Quantity wording_count(double count) { return count < 1 ? quantity_plain(count) : quantity_si(count, ""); }

Quantity wording_intensity(const Cost *cost, double intensity) {
    if (cost_work(cost) == 0)
        return (Quantity){"-"};
    return isfinite(intensity) ? quantity_plain(intensity) : (Quantity){"inf"};
}

const char *wording_place(Arena *arena, SourceLoc loc, const char *current_file) {
    if (!loc.line)
        return loc.file && !text_equal(loc.file, current_file) ? loc.file : "";
    if (!loc.file || text_equal(loc.file, current_file))
        return arena_printf(arena, "line %d", loc.line);
    return arena_printf(arena, "%s:%d", loc.file, loc.line);
}

const char *wording_loop(const LoopReport *loop) {
    if (loop->label)
        return loop->label;
    return loop->variable ? loop->variable : "loop";
}

const char *wording_sizes(Arena *arena, const FunctionReport *function) {
    StringList known = {0}, assumed = {0};
    VEC_EACH (size, function->sizes) {
        StringList *list = size->value.from == FROM_ASSUMED ? &assumed : &known;
        VEC_PUSH(arena, *list, arena_printf(arena, "%s=%" PRId64, size->name, size->value.value));
    }
    const char *given = strings_join(arena, &known, ", ");
    if (!assumed.count)
        return given;
    return arena_printf(arena, "%s%sassuming %s", given, known.count ? "; " : "", strings_join(arena, &assumed, ", "));
}

StringList wording_known_sizes(Arena *arena, const char *sizes) {
    StringList known = {0};
    char *rest = text_starts_with(sizes, "assuming ") ? NULL : arena_strndup(arena, sizes, strcspn(sizes, ";"));
    while (rest && *rest) {
        const char *size = strsep(&rest, ",");
        VEC_PUSH(arena, known, size + strspn(size, " "));
    }
    return known;
}

const char *wording_set(Arena *arena, const StringList *settings) {
    const char *list = strings_join(arena, settings, ","), *quote = text_shell_quote(list);
    return arena_printf(arena, "--set %s%s%s", quote, list, quote);
}

const char *wording_build(Arena *arena, const Build *build) {
    return build->unread ? arena_printf(arena, "%s (by its flags alone, as %s)", build->text, build->unread)
                         : build->text;
}

const char *wording_conditions(Arena *arena, const FunctionReport *function) {
    return wording_loop_conditions(arena, function, NULL);
}

const char *wording_loop_conditions(Arena *arena, const FunctionReport *function, const LoopReport *loop) {
    Text text = {.arena = arena};
    const Target *target = function->target;
    int threads = loop ? loop->cost.roof.threads : function->cost.roof.threads;
    bool varies = false;
    VEC_EACH (nest, function->loops)
        varies |= !loop && (*nest)->cost.roof.threads < threads;
    if (target->kind == DEVICE_GPU || target->kind == DEVICE_ACCELERATOR)
        text_printf(&text, "whole device");
    else
        text_printf(&text, "%s%s", varies ? "up to " : "", wording_cores(threads).text);
    if (function->ranks > 1)
        text_printf(&text, " for each of %d ranks", function->ranks);
    if (function->numa != NUMA_LOCAL)
        text_printf(&text, ", %s memory", numa_name(function->numa));
    text_printf(&text, ", %s", function->schedule == SCHEDULE_BEST ? "best schedule" : "loops as written");
    if (function->build)
        text_printf(&text, ", built with %s", function->build->text);
    else if (target->kind == DEVICE_CPU && function->schedule != SCHEDULE_BEST)
        text_printf(&text, ", well compiled");
    text_printf(&text, ", %s roofs", target->estimated ? "estimated" : roofs_name(function->nominal_roofs));
    if (function->warm)
        text_printf(&text, ", warm caches");
    return text_string(&text);
}

/* Where work was left out, or guessed to be none, an empty count does not show that there is none. */
static bool may_hide_work(const Cost *cost) {
    VEC_EACH (note, cost->notes)
        if (note->code == NOTE_CALL_ASSUMED)
            return true;
    return cost->certainty == CERTAINTY_INCOMPLETE;
}

const char *wording_verdict(Arena *arena, const Cost *cost) {
    if (cost->roof.bound != BOUND_NONE)
        return arena_printf(arena, "%s-bound", cost_limit_name(cost));
    if (cost->roof.has_unsupported)
        return arena_printf(arena, "%s unsupported", cost_unsupported_name(cost));
    return cost_is_idle(cost) && !may_hide_work(cost) ? "no work" : "no verdict";
}

const char *wording_holder(Arena *arena, const Cost *cost) {
    if (cost->roof.bound == BOUND_NONE)
        return wording_verdict(arena, cost);
    return cost_is_under_roof(cost) ? cost_held_by_name(cost) : cost_limit_name(cost);
}

const char *wording_headline(Arena *arena, const Cost *cost) {
    if (cost->roof.bound == BOUND_NONE)
        return wording_verdict(arena, cost);
    return arena_printf(arena, cost_holder(cost).kind == LIMIT_CEILING ? "under the %s ceiling" : "%s-bound",
                        wording_holder(arena, cost));
}

/* "1.25 GFLOP/s, 3% of the fp64 vector peak" */
static const char *rate_words(Arena *arena, const Cost *cost, double rate, double peak_share) {
    Quantity speed = quantity_si(rate, arena_printf(arena, "%s/s", wording_work_unit(cost)));
    if (!(cost->roof.peak > 0) || !cost->roof.has_arithmetic)
        return arena_strdup(arena, speed.text);
    return arena_printf(arena, "%s, %s of the %s %s peak", speed.text, wording_percent(peak_share).text,
                        precision_name(cost->roof.precision), cost_unit_name(cost));
}

static const char *expected_words(Arena *arena, const Cost *cost) {
    if (cost_expected_peak_share(cost) > 1)
        return rate_words(arena, cost, cost_executed_rate(cost), cost_executed_peak_share(cost));
    return rate_words(arena, cost, cost_expected_rate(cost), cost_expected_peak_share(cost));
}

static const char *roof_words(Arena *arena, const Cost *cost) {
    return arena_printf(arena, "%s limits it to %s",
                        cost->roof.bound == BOUND_COMPUTE ? "arithmetic" : cost_limit_name(cost),
                        rate_words(arena, cost, cost->roof.attainable_flops, cost->roof.peak_share));
}

const char *wording_cause(Arena *arena, const Cost *cost) {
    Limit holder = cost_holder(cost);
    const Ceiling *ceiling = holder.kind == LIMIT_CEILING ? cost_holding_ceiling(cost) : NULL;
    if (ceiling)
        return arena_printf(arena, "%s; %sx under its roof", ceiling->reason,
                            quantity_plain(cost->expected.headroom).text);
    if (holder.kind != LIMIT_LEVEL)
        return arena_printf(arena, "its arithmetic, at %s", expected_words(arena, cost));
    const LevelCost *level = &cost->traffic.levels.items[holder.level];
    if (cost_work(cost) == 0)
        return arena_printf(arena, "it waits on %s, and does no arithmetic", level->name);
    return arena_printf(arena, "it waits on %s, with %s %s/B there: %s", level->name,
                        quantity_plain(level->intensity).text, wording_work_unit(cost), expected_words(arena, cost));
}

static VerdictWords under_roof_words(Arena *arena, const Cost *cost, const char *lead) {
    const Ceiling *ceiling = cost_holding_ceiling(cost);
    if (!ceiling)
        return (VerdictWords){
            lead, arena_printf(arena, " %s holds it to %s.",
                               cost->expected.held_by.kind == LIMIT_LEVEL ? cost_held_by_name(cost) : "arithmetic",
                               expected_words(arena, cost))};
    lead = arena_printf(arena, "Held by the %s ceiling:", ceiling_name(ceiling->kind));
    if (cost_work(cost) == 0)
        return (VerdictWords){lead, arena_printf(arena, " %s.", ceiling->reason)};
    return (VerdictWords){lead, arena_printf(arena, " %s. Expect %s.", ceiling->reason, expected_words(arena, cost))};
}

VerdictWords wording_verdict_words(Arena *arena, const Cost *cost) {
    if (cost->roof.bound == BOUND_NONE && cost_is_idle(cost) && may_hide_work(cost))
        return (VerdictWords){"No verdict:", " all its work is in what could not be counted."};
    if (cost->roof.bound == BOUND_NONE && cost_is_idle(cost))
        return (VerdictWords){"No work:", " at these sizes it does no arithmetic and moves no data."};
    if (cost->roof.bound == BOUND_NONE)
        return (VerdictWords){
            "No verdict:", arena_printf(arena, " the target gives no rate for %s.",
                                        cost->roof.has_unsupported ? cost_unsupported_name(cost) : "what this does")};
    const char *lead =
        (const char *[]){NULL, "Memory-bound:", "Cache-bound:", "Compute-bound:"}[cost_holding_bound(cost)];
    if (cost_is_under_roof(cost) && (cost_work(cost) > 0 || cost_holding_ceiling(cost)))
        return under_roof_words(arena, cost, lead);
    if (cost_work(cost) == 0)
        return (VerdictWords){
            lead, arena_printf(arena, " %s no arithmetic, and %s sets its time.",
                               cost->certainty == CERTAINTY_INCOMPLETE ? "what was counted does" : "it does",
                               wording_holder(arena, cost))};
    return (VerdictWords){lead, arena_printf(arena, " %s.", roof_words(arena, cost))};
}

static void add_roof(Arena *arena, const Cost *cost, StringList *sentences) {
    if (cost_is_under_roof(cost) && cost_work(cost) > 0)
        VEC_PUSH(arena, *sentences,
                 arena_printf(arena, "Its roof is %sx as high: %s.", quantity_plain(cost->expected.headroom).text,
                              roof_words(arena, cost)));
}

static void add_traffic(Arena *arena, const Cost *cost, StringList *sentences) {
    if (!cost->traffic.levels.count)
        return;
    size_t k = cost_holding_level(cost);
    const LevelCost *level = &cost->traffic.levels.items[k];
    if (!(level_bytes(level) > 0))
        return;
    Text text = {.arena = arena};
    text_printf(&text, "%s moves %s", level->name, quantity_bytes(level_bytes(level)).text);
    if (cost->traffic.error >= notable_error)
        text_printf(&text, " (+-%s)", wording_percent(fmin(cost->traffic.error, 1)).text);
    const ArrayCost *array = cost_heaviest_array(cost, k);
    if (array)
        text_printf(&text, ", %s of it for `%s`", wording_percent(array_share_at(cost, array, k)).text, array->name);
    if (level_conflict_share(level) > notable_share)
        text_printf(&text, "; %s is due to set conflicts", wording_percent(level_conflict_share(level)).text);
    VEC_PUSH(arena, *sentences, arena_printf(arena, "%s.", text_string(&text)));
}

static void add_intensity(Arena *arena, const Cost *cost, StringList *sentences) {
    if (cost_work(cost) == 0 || !isfinite(cost->traffic.intensity))
        return;
    Text text = {.arena = arena};
    text_printf(&text, "Intensity is %s %s/B", quantity_plain(cost->traffic.intensity).text, wording_work_unit(cost));
    if (cost->traffic.intensity_range[1] > cost->traffic.intensity_range[0] * (1 + notable_error))
        text_printf(&text, " (%s to %s)", quantity_plain(cost->traffic.intensity_range[0]).text,
                    quantity_plain(cost->traffic.intensity_range[1]).text);
    if (cost->traffic.best_intensity > cost->traffic.intensity * notable_ratio)
        text_printf(&text, ", and %s at best", quantity_plain(cost->traffic.best_intensity).text);
    else if (isfinite(cost->traffic.best_intensity))
        text_printf(&text, ", against %s at best", quantity_plain(cost->traffic.best_intensity).text);
    if (isfinite(cost->roof.ridge))
        text_printf(&text, "; the ridge is at %s", quantity_plain(cost->roof.ridge).text);
    VEC_PUSH(arena, *sentences, arena_printf(arena, "%s.", text_string(&text)));
}

static void add_time(Arena *arena, const Cost *cost, StringList *sentences) {
    if (!(cost->roof.seconds > 0))
        return;
    Text text = {.arena = arena};
    text_printf(&text, "It takes at least %s", quantity_seconds(cost->roof.seconds).text);
    if (cost->expected.seconds > 0)
        text_printf(&text, "; expect %s", quantity_seconds(cost->expected.seconds).text);
    if (cost->expected.cycles > 0)
        text_printf(&text, " (%s)",
                    quantity_si(cost->expected.cycles, cost->expected.cycles < 999.5 ? "cycles" : " cycles").text);
    VEC_PUSH(arena, *sentences, arena_printf(arena, "%s.", text_string(&text)));
}

static void add_formula(Arena *arena, StringList *parts, const char *name, Formula formula, const char *unit) {
    if (formula.text && !formula.is_number)
        VEC_PUSH(arena, *parts,
                 arena_printf(arena, "%s %s %s%s", name, formula.leading_order ? "~" : "=", formula.text, unit));
}

StringList wording_formulas(Arena *arena, const Cost *cost) {
    StringList parts = {0};
    add_formula(arena, &parts, "FLOPs", cost->formulas.flops, "");
    add_formula(arena, &parts, "footprint", cost->formulas.footprint, " B");
    add_formula(arena, &parts, "best intensity", cost->formulas.best_intensity, "");
    return parts;
}

static void add_formulas(Arena *arena, const Cost *cost, StringList *sentences) {
    enum { LONGEST_SUMMARY = 160 };
    StringList parts = wording_formulas(arena, cost);
    while (parts.count && strlen(strings_join(arena, &parts, "; ")) > LONGEST_SUMMARY)
        parts.count--;
    if (parts.count)
        VEC_PUSH(arena, *sentences, arena_printf(arena, "%s.", strings_join(arena, &parts, "; ")));
}

StringList wording_summary(Arena *arena, const Cost *cost) {
    StringList sentences = {0};
    VerdictWords verdict = wording_verdict_words(arena, cost);
    VEC_PUSH(arena, sentences, arena_printf(arena, "%s%s", verdict.lead, verdict.rest));
    add_roof(arena, cost, &sentences);
    add_traffic(arena, cost, &sentences);
    add_intensity(arena, cost, &sentences);
    add_time(arena, cost, &sentences);
    if (cost->roof.stationary)
        VEC_PUSH(arena, sentences, arena_printf(arena, "Dataflow: %s.", cost->roof.stationary));
    if (!isnan(cost_cores_to_saturate(cost)))
        VEC_PUSH(arena, sentences,
                 arena_printf(arena, "%.0f cores would use up the bandwidth of %s.", cost_cores_to_saturate(cost),
                              cost_limit_name(cost)));
    add_formulas(arena, cost, &sentences);
    return sentences;
}

const char *wording_note_lead(NoteKind kind) { return (const char *[]){"note: ", "assumed: ", "left out: "}[kind]; }

const char *wording_certainty_sign(Certainty certainty) { return (const char *[]){"", " ~", " ?"}[certainty]; }

const char *wording_note(Arena *arena, const Note *note, const char *current_file) {
    const char *place = wording_place(arena, note->loc, current_file);
    return arena_printf(arena, "%s%s%s%s%s", place, *place ? ": " : "", note->message, note->remedy ? "; " : "",
                        note->remedy ? note->remedy : "");
}

StringList wording_rewrite(Arena *arena, const FunctionReport *function) {
    StringList sentences = {0};
    const char *file = function->loc.file;
    const char *legality = (const char *[]){"legal", "NOT LEGAL", "not proved legal"}[function->legal];
    if (function->with && *function->with)
        VEC_PUSH(arena, sentences, arena_printf(arena, "With `%s`: %s.", function->with, legality));
    if (function->obstacle.message)
        VEC_PUSH(arena, sentences, wording_note(arena, &function->obstacle, file));
    VEC_EACH (note, function->with_notes)
        VEC_PUSH(arena, sentences,
                 arena_printf(arena, "%s%s", wording_note_lead(note->kind), wording_note(arena, note, file)));
    if (function->scheduled_with && *function->scheduled_with)
        VEC_PUSH(arena, sentences, arena_printf(arena, "Scheduled as `%s`.", function->scheduled_with));
    return sentences;
}

const char *wording_reuse_carrier(Arena *arena, const ReuseWorking *step, const char *current_file) {
    if (!step->loop.line)
        return "between nests";
    const char *place = wording_place(arena, step->loop, current_file);
    return arena_printf(arena, "%s %s (%s)", step->same_iteration ? "within" : "across",
                        step->variable ? step->variable : "the loop", place);
}

const char *wording_target_caveat(const Target *target) {
    if (target->estimated)
        return "This machine's speeds are estimates. `rafter targets probe` measures them; --target names another.";
    return NULL;
}
