/* Launches, occupancy and copies, on nests that are built by hand. */
#include "analyzer/report/json.h"
#include "analyzer/report/text/text.h"
#include "analyzer/setting.h"
#include "hwdb/hwdb.h"
#include "models/analysis.h"
#include "models/kernel/shape.h"
#include "models/rewrite/steps.h"
#include "tests/support/run.h"

#include <string.h>

static const SourceLoc place = {"k.cu", 1, 1};

typedef struct {
    Arena *arena;
    Nest *nest;
    Launch *launch;
    NodeList *body; /* under `if (i < n)` */
    const Expr *n, *thread;
    Error err;
} Kernel;

static Node *add(Kernel *k, NodeList *body, NodeKind kind) {
    Node *node = nest_new_node(k->arena, k->nest, kind, place);
    VEC_PUSH(k->arena, *body, node);
    return node;
}

static Array *array(Kernel *k, MemorySpace space, int64_t bytes) {
    Array *made = nest_add_array(k->arena, k->nest, "a", space == SPACE_GLOBAL ? ARRAY_ARGUMENT : ARRAY_LOCAL);
    made->space = space;
    made->bytes = bytes ? expr_constant(k->nest->pool, bytes) : NULL;
    return made;
}

static Node *touch(Kernel *k, NodeList *body, const Array *in, const Expr *index, const Node *stored) {
    const Expr *offset = expr_scale(k->nest->pool, index, 4);
    Node *node = add(k, body, NODE_ACCESS);
    node->access = (Access){in, offset, offset, 4, 1, .element = PRECISION_FP32, .write = stored != NULL};
    node->operands[0] = stored;
    return node;
}

/* if (i < n) a[i] *= 2; */
static Kernel scale(Arena *arena) {
    Kernel k = {arena, nest_new(arena, "scale", place), .launch = ARENA_NEW(arena, Launch)};
    ExprPool *pool = k.nest->pool;
    const Expr *parts[LAUNCH_PART_COUNT];
    k.n = nest_add_size(arena, k.nest, (Size){.name = "n", .loc = place, .bits = 32, .used = true});
    for (int part = 0; part < LAUNCH_PART_COUNT; part++)
        parts[part] = nest_add_size(
            arena, k.nest, (Size){SIZE_LAUNCH, launch_part_name(part), .loc = place, .bits = 32, .used = true});
    *k.launch = (Launch){.name = "scale", .shared_bytes = parts[LAUNCH_SHARED]};
    Node *launch = launch_new(arena, k.nest, k.launch, parts, place);
    VEC_PUSH(arena, k.nest->body, launch);
    LaunchLoops loops = launch_loops(launch);
    k.thread = loops.block[0]->loop.iterator;
    const Expr *i = expr_add(pool, expr_mul(pool, loops.grid[0]->loop.iterator, parts[LAUNCH_BLOCK]), k.thread);
    Node *guard = add(&k, loops.body, NODE_GUARD);
    guard->guard.condition = expr_less(pool, i, k.n);
    k.body = &guard->guard.body;
    const Array *a = array(&k, SPACE_GLOBAL, 0);
    Node *load = touch(&k, k.body, a, i, NULL), *product = add(&k, k.body, NODE_OPERATION);
    product->operation = (Operation){.op_class = OP_MUL, .precision = PRECISION_FP32, .lanes = 1};
    product->operands[0] = load;
    touch(&k, k.body, a, i, product);
    return k;
}

/* `said` has words such as `n=4096` and `--grid=n/32`. */
static const FunctionReport *analyse(Kernel *k, const char *target, const char *said) {
    AnalysisOptions options = {0};
    for (char *rest = arena_strdup(k->arena, said), *word; (word = strsep(&rest, " ")) && *word;) {
        if (*word != '-') {
            assert_true(settings_parse(k->arena, word, (Setting){0}, &options.settings, &k->err));
            continue;
        }
        LaunchKey key = launch_key(strsep(&word, "="));
        if (!launch_setting_parse(k->arena, key, word, (Setting){0}, &options.settings, &k->err))
            return NULL;
    }
    return analyze_with(k->arena, k->nest, (StepList){0}, hwdb_load(k->arena, target, &k->err), &options, &k->err);
}

static const KernelShape *shape(Kernel *k, const char *target, const char *said) {
    const FunctionReport *report = analyse(k, target, said);
    if (!report)
        fail_msg("%s: %s", said, k->err.message);
    return report ? report->cost.gpu->shape : NULL;
}

static bool assumes(const FunctionReport *report, const char *size) {
    VEC_EACH (note, report->cost.notes)
        if (note->code == NOTE_SIZE_ASSUMED && (!size || text_equal(note->subject, size)))
            return true;
    return false;
}

SCRATCH_TEST(a_launch_is_the_users_or_the_sources_or_assumed) {
    Kernel k = scale(&scratch->arena);
    const FunctionReport *report = analyse(&k, "a100-sxm", "n=1000 --grid=(n+blockDim.x-1)/blockDim.x block=128");
    assert_int_equal(report->cost.gpu->shape->grid[0], 8);
    assert_true(report->cost.work.flops == 1000 && report->sizes.count == 1 && !assumes(report, NULL));
    assert_true(report->loops.items[0]->iterations == 1024 && !report->loops.items[0]->loops.count);

    report = analyse(&k, "a100-sxm", "n=1000");
    assert_memory_equal(report->cost.gpu->shape->grid, ((int64_t[]){4, 1, 1}), sizeof(int64_t[3]));
    assert_memory_equal(report->cost.gpu->shape->block, ((int64_t[]){256, 1, 1}), sizeof(int64_t[3]));
    assert_true(assumes(report, "gridDim.x") && assumes(report, "blockDim.x") && !assumes(report, "gridDim.y"));

    report = analyse(&k, "a100-sxm", "--grid=10 --block=96");
    assert_true(report->sizes.items[0].value.value == 960 && assumes(report, "n"));
    report = analyse(&k, "a100-sxm", "--grid=n/256");
    assert_true(4 * report->cost.work.flops > 40 << 20 &&
                report->cost.work.flops == report->sizes.items[0].value.value);

    k.launch->defaults[LAUNCH_BLOCK] = expr_constant(k.nest->pool, 64);
    assert_int_equal(shape(&k, "a100-sxm", "n=1000")->grid[0], 16);
    assert_int_equal(shape(&k, "a100-sxm", "n=1000 --block=32")->grid[0], 32);

    touch(&k, k.body, array(&k, SPACE_SHARED, 0), k.thread, NULL);
    report = analyse(&k, "a100-sxm", "n=1000");
    assert_true(report->cost.gpu->shape->shared_bytes == 256 && assumes(report, "shared_bytes"));
}

/* Worked by hand from the limits. */
SCRATCH_TEST(an_assumed_grid_can_run) {
    scratch_write(scratch, "k.cu", "__global__ void k(float *a) { a[blockIdx.y] += 1; }\n");
    Run run = RAFTER(scratch, "k.cu", "--target", "a100-sxm", "--format", "json");
    assert_status(run, 0);
    assert_true(run_number(&run, "functions.0.gpu.grid.1") <= 65535);
}

SCRATCH_TEST(occupancy_is_that_of_the_tightest_limit) {
    static const struct {
        const char *target, *said;
        double occupancy;
        OccupancyLimit limit;
    } cases[] = {
        {"a100-sxm", "--block=256 --registers=32", 1, OCCUPANCY_THREADS},
        {"a100-sxm", "--block=256 --registers=33", 0.75, OCCUPANCY_REGISTERS}, /* 1280 a warp: 4 x 12 warps */
        {"a100-sxm", "--block=32", 0.5, OCCUPANCY_BLOCKS},
        {"a100-sxm", "--block=256 --shared=61440", 0.25, OCCUPANCY_SHARED},
        {"rtx-3080", "--block=32,32", 2. / 3, OCCUPANCY_THREADS},
        {"rtx-2080-ti", "--block=128 --registers=128", 0.5, OCCUPANCY_REGISTERS},
        {"mi300x", "--block=256 --shared=16Ki", 0.5, OCCUPANCY_SHARED},
        {"tests/inputs/released/cab6ad3/h100-sxm.yaml", "--block=1024", 1, OCCUPANCY_THREADS},
    };
    Kernel k = scale(&scratch->arena);
    for (size_t c = 0; c < COUNT_OF(cases); c++) {
        const KernelShape *found = shape(&k, cases[c].target, cases[c].said);
        assert_near(found->occupancy, cases[c].occupancy, 1e-12);
        assert_int_equal(found->limit, cases[c].limit);
    }
    assert_near(shape(&k, "a100-sxm", "--grid=1296 --block=256")->waves, 1.5, 1e-12);
}

SCRATCH_TEST(what_cannot_run_is_refused_with_a_remedy) {
    static const char *const cases[][3] = {
        {"a100-sxm", "--block=64,32", "2048 threads"},     {"a100-sxm", "--block=0", "no threads"},
        {"a100-sxm", "n=100 --grid=n/256", "no blocks"},   {"a100-sxm", "--grid=1,70000", "along y or z"},
        {"a100-sxm", "--shared=200Ki", "204800 bytes"},    {"a100-sxm", "--block=1024 --registers=65", "allows 64"},
        {"a100-sxm", "--registers=0", "0 registers"},      {"a100-sxm", "--grid=m/2", "named `m`"},
        {"a100-sxm", "--grid=1/0", "divides by zero"},     {"a100-sxm", "--grid=(n", "is not a value"},
        {"a100-sxm", "--block=1,2,3,4", "is not a value"}, {"epyc-7763", "", "is no GPU"},
    };
    Kernel k = scale(&scratch->arena);
    for (size_t c = 0; c < COUNT_OF(cases); c++) {
        assert_null(analyse(&k, cases[c][0], cases[c][1]));
        assert_contains(k.err.message, cases[c][2]);
        assert_true(*k.err.remedy);
    }
    StepList steps = {0};
    assert_true(steps_parse(k.arena, "tile i=4", &steps, &k.err));
    assert_null(
        analyze_with(k.arena, k.nest, steps, hwdb_load(k.arena, "a100-sxm", &k.err), &(AnalysisOptions){0}, &k.err));
    assert_contains(k.err.message, "only as written");
}

SCRATCH_TEST(a_local_array_is_in_registers_if_its_loops_unroll) {
    Kernel k = scale(&scratch->arena);
    ExprPool *pool = k.nest->pool;
    Loop *loop = &add(&k, k.body, NODE_LOOP)->loop;
    *loop = (Loop){expr_fresh(pool, EXPR_ITERATOR, true), expr_constant(pool, 0), .upper = expr_constant(pool, 100)};
    touch(&k, &loop->body, array(&k, SPACE_LOCAL, 400), loop->iterator, NULL);
    const KernelShape *found = shape(&k, "a100-sxm", "n=1000");
    assert_in_range(found->registers, 100, 128);
    assert_int_equal(found->local_bytes, 0);

    k.launch->most_threads = 1024; /* which leaves each 64 */
    found = shape(&k, "a100-sxm", "n=1000");
    assert_true(found->registers == 64 && found->spilled_registers >= 36);

    loop->upper = k.n;
    found = shape(&k, "a100-sxm", "n=100");
    assert_true(found->registers <= 32 && found->local_bytes == 400);
}

SCRATCH_TEST(copies_add_their_time_and_reports_show_the_launch) {
    Kernel k = scale(&scratch->arena);
    double alone = analyse(&k, "a100-sxm", "n=1e8")->cost.expected.seconds;
    Node *copy = add(&k, &k.nest->body, NODE_NOTE);
    copy->note = note_new(NOTE_COPY_TO_HOST, place, "copy", NULL);
    copy->message_bytes = expr_scale(k.nest->pool, k.n, 4);
    const FunctionReport *report = analyse(&k, "a100-sxm", "n=1e8");
    assert_near(report->cost.expected.seconds - alone, 4e8 / 25e9 + 10e-6, 1e-9);
    assert_string_equal(cost_held_by_name(&report->cost), "transfer");

    json_t *json = json_function(report, &(View){0});
    assert_near(json_number_value(json_object_get(json, "transfer_bytes")), 4e8, 0);
    assert_near(json_number_value(json_object_get(json_object_get(json, "gpu"), "occupancy")), 1, 0);
    json_decref(json);
    Text text = {.arena = k.arena};
    text_write_function(&text, report, &(View){0});
    assert_contains(text_string(&text), "390625 blocks of 256 threads");
}

SCRATCH_TEST(a_launch_is_read_from_flags_comments_and_the_configuration) {
    static const char *const cases[][4] = {
        /* comment, .rafter.yaml, flags, what is said */
        {"n=4", "{}", "--grid n/2", "no GPU kernel for `--grid`"},
        {"grid=(n+31)/32,4 n=4", "{}", "", "no GPU kernel for `--grid` in `f`"},
        {"block=32,n/", "{}", "", "`32,n/` is not a value for `block`"},
        {"n=4", "launch: {f: {block: [1, 2, 3, 4]}}", "", "`1,2,3,4` is not a value for `block`"},
        {"block=8,n=4", "launch: {block: [32, 8]}", "", "block=8"},
    };
    for (size_t c = 0; c < COUNT_OF(cases); c++) {
        Run run = scratch_shell(scratch,
                                "echo '// rafter: %s' >f.c; echo '%s' >.rafter.yaml; "
                                "echo 'void f(int n, int block, float *a) { while (n--) a[n * block]++; }' >>f.c; "
                                "rafter f.c --target a100-sxm --schedule written %s 2>&1",
                                cases[c][0], cases[c][1], cases[c][2]);
        assert_contains(run.out, cases[c][3]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_unit_test(a_launch_is_read_from_flags_comments_and_the_configuration),
        scratch_unit_test(a_launch_is_the_users_or_the_sources_or_assumed),
        scratch_unit_test(an_assumed_grid_can_run),
        scratch_unit_test(occupancy_is_that_of_the_tightest_limit),
        scratch_unit_test(what_cannot_run_is_refused_with_a_remedy),
        scratch_unit_test(a_local_array_is_in_registers_if_its_loops_unroll),
        scratch_unit_test(copies_add_their_time_and_reports_show_the_launch),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
