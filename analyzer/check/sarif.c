#include "analyzer/check/formats.h"

#include "analyzer/advice/rules.h"
#include "analyzer/check/line_hash.h"
#include "analyzer/frontend/driver/arguments.h"
#include "analyzer/report/json_value.h"
#include "analyzer/report/wording.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

static const char root_name[] = "SRCROOT";

static const RuleInfo growth_rule = {BASELINE_GROWTH_RULE, "A loop moves more data than the baseline records.",
                                     "Undo the change, or accept it by writing the baseline again."};

static const char *uri_of(Arena *arena, const char *path) {
    Text uri = {.arena = arena};
    text_printf(&uri, "%s", path[0] == '/' ? "file://" : "");
    for (; *path; path++)
        text_printf(&uri, isalnum((unsigned char)*path) || strchr("/._-~", *path) ? "%c" : "%%%02X",
                    (unsigned char)*path);
    return text_string(&uri);
}

static void put_plain(json_t *object, const char *key, const char *text) {
    json_put_text(json_add_object(object, key), "text", text);
}

/* In a message, square brackets would make a link of `a[i](x)`, and braces a placeholder. */
static void put_message(Arena *arena, json_t *object, const char *text) {
    Text escaped = {.arena = arena};
    for (const char *at = text; *at; at++) {
        if (*at == '{' || *at == '}')
            text_append(&escaped, at, 1);
        else if (*at == ']' && at[1] == '(')
            text_append(&escaped, "\\", 1);
        text_append(&escaped, at, 1);
    }
    put_plain(object, "message", text_string(&escaped));
}

static json_t *location_of(Arena *arena, SourceLoc loc, Quote quote) {
    json_t *location = json_object(), *physical = json_add_object(location, "physicalLocation");
    json_t *artifact = json_add_object(physical, "artifactLocation");
    const char *path = flags_resolve_path(arena, ".", loc.file);
    json_put_text(artifact, "uri", uri_of(arena, path));
    if (path[0] != '/')
        json_put_text(artifact, "uriBaseId", root_name);
    json_t *region = json_add_object(physical, "region");
    json_put_number(region, "startLine", loc.line ? loc.line : 1);
    if (quote.text || loc.column)
        json_put_number(region, "startColumn", quote.text ? quote.from + 1 : loc.column);
    if (quote.text && quote.to > quote.from)
        json_put_number(region, "endColumn", quote.to + 1);
    return location;
}

static void put_rule(json_t *rules, const RuleInfo *info) {
    json_t *rule = json_append_object(rules);
    json_put_text(rule, "id", info->name);
    put_plain(rule, "shortDescription", info->summary);
    put_plain(rule, "help", info->remedy);
    json_array_append_new(json_add_array(json_add_object(rule, "properties"), "tags"), json_string("performance"));
}

/* The same for the same finding when lines move. */
static const char *fingerprint_of(Arena *arena, const Finding *finding, Map *occurrences) {
    const char *key = arena_printf(
        arena, "%s\n%s\n%s\n%s", finding->rule, finding->span.start.file ? path_name(finding->span.start.file) : "",
        finding->function ? finding->function : "", finding->subject ? finding->subject : "");
    size_t occurrence = (size_t)map_get_string(occurrences, key) + 1;
    map_put_string(arena, occurrences, key, (void *)occurrence);
    uint64_t hash = 0;
    for (; *key; key++)
        hash = hash_mix(hash, (unsigned char)*key);
    return arena_printf(arena, "%016" PRIx64 ":%zu", hash, occurrence);
}

static void put_result(Arena *arena, json_t *list, const Diagnostic *diagnostic, Map *occurrences, Map *files) {
    const Finding *finding = &diagnostic->finding;
    json_t *result = json_append_object(list);
    json_put_text(result, "ruleId", finding->rule);
    json_put_text(result, "level", severity_name(finding->severity));
    put_message(arena, result,
                finding->help ? arena_printf(arena, "%s; %s", finding->message, finding->help) : finding->message);
    if (finding->span.start.file) {
        json_t *location = location_of(arena, finding->span.start, diagnostic->quote);
        if (finding->function)
            json_put_text(json_append_object(json_add_array(location, "logicalLocations")), "fullyQualifiedName",
                          finding->function);
        json_array_append_new(json_add_array(result, "locations"), location);
    }
    json_t *related = json_add_array(result, "relatedLocations");
    VEC_EACH (note, finding->notes) {
        json_t *location = note->loc.file ? location_of(arena, note->loc, (Quote){0}) : json_object();
        json_put_number(location, "id", json_array_size(related));
        put_message(arena, location, note->message);
        json_array_append_new(related, location);
    }
    json_t *fingerprints = json_add_object(result, "partialFingerprints");
    const char *own = fingerprint_of(arena, finding, occurrences), *line = line_hash(arena, files, finding->span.start);
    json_put_text(fingerprints, "rafter/v1", own);
    json_put_text(fingerprints, "primaryLocationLineHash", line ? line : own);
    if (diagnostic->state != BASELINE_NONE)
        json_put_text(result, "baselineState", diagnostic->state == BASELINE_NEW ? "new" : "unchanged");
    json_t *properties = json_add_object(result, "properties");
    json_put_text(properties, "with", finding->with);
    json_put_number(properties, "gain", finding->gain);
}

static void put_invocation(Arena *arena, json_t *run, const Results *results) {
    json_t *invocation = json_append_object(json_add_array(run, "invocations"));
    json_put(invocation, "executionSuccessful", json_boolean(!results->errors.count));
    json_t *notifications = json_add_array(invocation, "toolExecutionNotifications");
    VEC_EACH (problem, results->errors) {
        const Error *err = &problem->error;
        json_t *notification = json_append_object(notifications);
        json_put_text(notification, "level", "error");
        put_message(arena, notification, err->message);
        if (err->file[0])
            json_array_append_new(json_add_array(notification, "locations"),
                                  location_of(arena, (SourceLoc){err->file, err->line, err->column}, (Quote){0}));
    }
}

void sarif_write(Text *out, const Results *results) {
    Arena *arena = out->arena;
    json_t *root = json_object();
    json_put_text(root, "$schema",
                  "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json");
    json_put_text(root, "version", "2.1.0");
    json_t *run = json_append_object(json_add_array(root, "runs"));
    json_t *driver = json_add_object(json_add_object(run, "tool"), "driver");
    json_put_text(driver, "name", "Rafter");
    json_put_text(driver, "version", RAFTER_VERSION);
    json_t *rules = json_add_array(driver, "rules");
    for (Rule rule = 0; rule < RULE_COUNT; rule++)
        put_rule(rules, rule_info(rule));
    put_rule(rules, &growth_rule);
    const char *here = path_absolute(arena, ".");
    json_put_text(json_add_object(json_add_object(run, "originalUriBaseIds"), root_name), "uri",
                  arena_printf(arena, "%s%s", uri_of(arena, here), here[1] ? "/" : ""));
    json_put_text(run, "columnKind", "unicodeCodePoints");
    put_invocation(arena, run, results);
    json_t *list = json_add_array(run, "results");
    Map occurrences = {0}, files = {0};
    VEC_EACH (diagnostic, results->diagnostics)
        put_result(arena, list, diagnostic, &occurrences, &files);
    json_put_text(json_add_object(run, "properties"), "target", results_target_name(results));
    json_write(out, root);
}
