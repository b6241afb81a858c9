#include "tests/support/analysed.h"

#include "hwdb/hwdb.h"
#include "models/base/text.h"
#include "tests/support/test.h"

#include <string.h>

const Target *test_target(Arena *arena, const char *target) {
    Error err = {0};
    const char *text = arena_printf(arena, "schema: 1\nname: test\n%s", target);
    const Target *loaded =
        strchr(target, ':') ? hwdb_parse(arena, "test.yaml", text, strlen(text), &err) : hwdb_load(arena, target, &err);
    if (!loaded)
        fail_msg("line %d: %s", err.line, err.message);
    return loaded;
}

const FunctionReport *test_analysed(Arena *arena, TestSource source, const char *target, AnalysisOptions options) {
    const SourceFunction *function = &test_frontend(arena, source)->functions.items[0];
    options.settings = function->settings;
    return analyze_nest(arena, function->nest, test_target(arena, target), &options);
}

double test_level_bytes(const Cost *cost, const char *level) {
    VEC_EACH (known, cost->traffic.levels)
        if (text_equal(known->name, level))
            return known->read_bytes + known->write_bytes;
    fail_msg("there is no level %s", level);
    return 0;
}

const char *test_notes(Arena *arena, const Cost *cost) {
    Text text = {.arena = arena};
    VEC_EACH (note, cost->notes)
        text_printf(&text, "%s\n", note->message);
    return text_string(&text);
}
