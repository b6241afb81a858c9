/* `rafter targets`, and where targets are found. */
#include "analyzer/system/file.h"
#include "models/base/text.h"
#include "tests/support/run.h"

#include <string.h>

#define MINE ".home/config/rafter/targets/"

static Run show(Scratch *scratch, const char *name) {
    Run run = RAFTER(scratch, "targets", "show", name, "--format", "json");
    assert_status(run, 0);
    return run;
}

static bool lists(const Run *run, const char *name) {
    size_t index;
    json_t *target;
    json_array_foreach (json_at(run->json, "targets"), index, target)
        if (text_equal(json_string_value(json_at(target, "name")), name))
            return true;
    return false;
}

SCRATCH_TEST(lists_every_name_and_survives_a_bad_file) {
    scratch_write(scratch, MINE "lab.yml", "extends: a64fx\n");
    Run run = RAFTER(scratch, "targets", "list", "--format", "json");
    assert_status(run, 0);
    assert_near(run_number(&run, "schema"), 1, 0);
    assert_true(lists(&run, "host") && lists(&run, "tpu-v4") && lists(&run, "lab"));
    scratch_write(scratch, MINE "broken.yaml", "core: 4\n");
    run = RAFTER(scratch, "targets", "list", "--format", "json");
    assert_status(run, 2);
    assert_contains(run.err, "broken.yaml:1:7: error");
    assert_true(lists(&run, "lab"));
}

SCRATCH_TEST(shows_ridges_and_provenance) {
    Run run = RAFTER(scratch, "targets", "show", "opteron-2214", "--explain");
    assert_status(run, 0);
    assert_contains(run.out, "1.17");
    assert_contains(run.out, "Williams, Waterman and Patterson");
    run = show(scratch, "toy.yaml");
    assert_near(run_number(&run, "target.peaks.0.ridge"), 2, 1e-12);
    assert_true(json_is_null(json_at(run.json, "target.clock_hz")));
}

SCRATCH_TEST(unknown_and_malformed_targets_are_bad_input) {
    scratch_write(scratch, "bad.yaml", "compute: {fp64: 1 GFLOPS}\nmemroy: []\n");
    scratch_write(scratch, "loop.yaml", "extends: loop.yaml\n");
    scratch_write(scratch, "orphan.yaml", "name: x\nextends: gone.yaml\n");
    static const char *const cases[][3] = {
        {"h100", "unknown target `h100`", "nearest are `h100-sxm`"},
        {"bad.yaml", "bad.yaml:2:1: error", "nearest are `memory`"},
        {"gone.yaml", "gone.yaml: error: cannot read", "check its path"},
        {"loop.yaml", "loop.yaml:1:10: error", "circle"},
        {"orphan.yaml", "orphan.yaml:2:10: error", "gone.yaml"},
        {"examples/", "cannot read", "directory"},
        {"/dev/zero", "larger than the limit", "help:"},
    };
    for (size_t k = 0; k < COUNT_OF(cases); k++) {
        Run run = RAFTER(scratch, "targets", "show", cases[k][0]);
        assert_status(run, 2);
        assert_contains(run.err, cases[k][1]);
        assert_contains(run.err, cases[k][2]);
    }
}

SCRATCH_TEST(a_users_file_hides_and_extends_a_built_in_one) {
    scratch_write(scratch, MINE "h100-sxm.yaml", "extends: h100-sxm\ncores: 114\n");
    Run run = show(scratch, "h100-sxm");
    assert_near(run_number(&run, "target.cores"), 114, 0);
    run = show(scratch, "h200-sxm");
    assert_near(run_number(&run, "target.cores"), 132, 0);
}

SCRATCH_TEST(extends_finds_a_path_from_its_own_file) {
    scratch_write(scratch, "lab/node.yaml", "extends: ../toy.yaml\ncores: 4\n");
    Run run = show(scratch, "lab/node.yaml");
    assert_near(run_number(&run, "target.peaks.0.peak"), 160e9, 1e-12);
}

SCRATCH_TEST(estimates_the_host_from_its_topology) {
    VEC_PUSH(&scratch->arena, scratch->environment,
             "HWLOC_SYNTHETIC=package:2 [numa] l3:2(size=33554432) l2:4(size=1048576) l1d:1(size=49152) core:1 pu:2");
    Run run = show(scratch, "host");
    assert_true(json_is_true(json_at(run.json, "target.estimated")));
    assert_near(run_number(&run, "target.cores"), 16, 0);
    assert_near(run_number(&run, "target.levels.0.bytes"), 49152, 0);
    assert_near(run_number(&run, "target.levels.2.shared_by"), 4, 0);
    run = RAFTER(scratch, "targets", "show", "host");
    assert_contains(run.out, "2 NUMA domains");
    assert_contains(run.out, "`rafter targets probe`");

    VEC_LAST(scratch->environment) = "HWLOC_SYNTHETIC=pu:3";
    run = show(scratch, "host");
    assert_near(run_number(&run, "target.cores"), 3, 0);
    assert_contains(run_string(&run, "target.notes.0"), "no caches");
}

SCRATCH_TEST(a_probe_becomes_the_host_and_spares_other_machines) {
#if !defined __x86_64__ && !defined __aarch64__
    skip();
#endif
    const char *other = "extends: a64fx\nmachine: another one\n";
    scratch_write(scratch, MINE "host.yaml", other);
    Run run = show(scratch, "host");
    assert_true(json_is_true(json_at(run.json, "target.estimated")));

    Run probe = RAFTER(scratch, "targets", "probe", "--seconds", "0.01", "--format", "json");
    assert_status(probe, 0);
    assert_string_equal(scratch_read(scratch, MINE "host.yaml"), other);
    run = show(scratch, "host");
    assert_true(json_is_false(json_at(run.json, "target.estimated")));
    const char *basis = run_string(&run, "target.peaks.1.basis"); /* so brief a probe may not settle */
    assert_true(text_equal(basis, "measured") || text_equal(basis, "unverified"));
    assert_near(run_number(&run, "target.levels.-1.bandwidth"), run_number(&probe, "target.levels.-1.bandwidth"), 1e-9);
}

SCRATCH_TEST(a_probe_with_nowhere_to_go_stops_at_once) {
    scratch_write(scratch, ".home/config/rafter", "a file in the way");
    Run run = RAFTER(scratch, "targets", "probe");
    assert_status(run, 2);
    assert_contains(run.err, "XDG_CONFIG_HOME");
}

/* To bring it up to date: rafter targets schema -o hwdb/target.schema.json */
SCRATCH_TEST(the_schema_file_is_in_step_with_the_loader) {
    Run run = RAFTER(scratch, "targets", "schema");
    assert_status(run, 0);
    assert_non_null(json_at(run.json, "definitions.level.properties.ways"));
    Bytes kept;
    Error err;
    assert_true(file_read(&scratch->arena, "hwdb/target.schema.json", 1 << 20, &kept, &err));
    assert_true(strcmp(run.out, kept.bytes) == 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_unit_test(lists_every_name_and_survives_a_bad_file),
        scratch_unit_test(shows_ridges_and_provenance),
        scratch_unit_test(unknown_and_malformed_targets_are_bad_input),
        scratch_unit_test(a_users_file_hides_and_extends_a_built_in_one),
        scratch_unit_test(extends_finds_a_path_from_its_own_file),
        scratch_unit_test(estimates_the_host_from_its_topology),
        scratch_unit_test(a_probe_becomes_the_host_and_spares_other_machines),
        scratch_unit_test(a_probe_with_nowhere_to_go_stops_at_once),
        scratch_unit_test(the_schema_file_is_in_step_with_the_loader),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
