/* scripts/layers finds each kind of fault in a small tree. */
#include "tests/support/run.h"

#include <stdlib.h>

static Run check(Scratch *scratch) {
    char *script = realpath("scripts/layers", NULL);
    assert_non_null(script);
    Run run = scratch_run(scratch, (const char *[]){script, scratch->folder, NULL});
    free(script);
    return run;
}

SCRATCH_TEST(finds_upward_includes_circles_and_twin_types) {
    scratch_write(scratch, "models/base/low.h", "typedef struct {\n    int x;\n} Low;\n");
    scratch_write(scratch, "hwdb/top.h", "#include \"models/base/low.h\"\n#include \"hwdb/part/part.h\"\n");
    scratch_write(scratch, "analyzer/cli/main.c", "typedef void Handler(int x);\n");
    Run run = check(scratch);
    assert_status(run, 0);

    scratch_write(scratch, "models/expr/up.c", "#include \"models/cost/cost.h\"\n");
    scratch_write(scratch, "hwdb/part/part.h",
                  "#include \"hwdb/top.h\"\ntypedef int Low;\ntypedef int (*Handler)(void);\n");
    scratch_write(scratch, "models/stray/stray.c", "#include \"models/base/low.h\"\n");
    run = check(scratch);
    assert_status(run, 1);
    assert_contains(run.err, "models/expr/up.c:1: models/expr may not include models/cost/cost.h");
    assert_contains(run.err, "in a circle");
    assert_contains(run.err, "the type Low is defined");
    assert_contains(run.err, "the type Handler is defined");
    assert_contains(run.err, "models/stray/stray.c:1: this file is in no layer");
}

int main(void) {
    const struct CMUnitTest tests[] = {scratch_unit_test(finds_upward_includes_circles_and_twin_types)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
