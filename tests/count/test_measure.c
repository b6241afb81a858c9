/* What measure_nest makes of code that is not plain affine loops, against the walker or a closed form. */
#include "models/base/random.h"
#include "models/count/measure.h"
#include "models/lower/assume.h"
#include "models/reuse/simulator.h"
#include "tests/support/source.h"
#include "tests/support/test.h"
#include "tests/support/walker.h"

#include <string.h>

static const CacheModel caches[] = {{.bytes = 8 << 10, .line_bytes = 64},
                                    {.bytes = INT64_C(1) << 40, .line_bytes = 64}};

typedef struct {
    Arena arena;
    const Nest *nest;
    Bindings bindings;
    const Measure *measure;
    Walked walked;
    Count flops[CASE_COUNT], register_reads, register_writes, walked_flops;
    double moved[CASE_COUNT], walked_moved, walked_footprint;
} Study;

static void add_node(Node *node, void *context) {
    Study *s = context;
    const NodeMeasure *measure = &s->measure->nodes[node->id];
    int64_t flops = node->kind == NODE_OPERATION ? operation_flops(&node->operation) : 0;
    for (Case which = 0; which < CASE_COUNT; which++) {
        s->flops[which] += measure->runs[which] * flops;
        if (node->kind == NODE_ACCESS)
            s->moved[which] += measure->exchanges[which]->fill_bytes + measure->exchanges[which]->write_back_bytes;
    }
    s->register_reads += measure->register_read_bytes;
    s->register_writes += measure->register_write_bytes;
    if (!s->walked.runs)
        return;
    const Exchange *walked = &s->walked.exchanges[node->id * COUNT_OF(caches)];
    s->walked_flops += (Count)s->walked.runs[node->id] * flops;
    s->walked_moved += walked[0].fill_bytes + walked[0].write_back_bytes;
    s->walked_footprint += walked[1].fill_bytes;
}

/* The function's first size is `n`. It is walked too if `data_range` is not 0. */
static void study(Study *s, const char *source, int64_t n, const Setting *more, int64_t data_range) {
    *s = (Study){0};
    s->nest = test_nest(&s->arena, source, NULL);
    SettingList settings = {0};
    VEC_PUSH(&s->arena, settings, (Setting){SETTING_SIZE, .name = "n", .size = n});
    if (more)
        VEC_PUSH(&s->arena, settings, *more);
    s->bindings = bindings_resolve(&s->arena, s->nest, &settings, 1 << 20);
    MeasureRequest request = {{caches, .cache_count = COUNT_OF(caches)}, .footprint_line_bytes = 64};
    s->measure = measure_nest(&s->arena, s->nest, &s->bindings, &request);
    Error err = {0};
    assert_true(!data_range || walk_nest(&s->arena, s->nest, &s->bindings,
                                         &(WalkRequest){request.reuse, UINT64_MAX, data_range}, &s->walked, &err));
    nodes_walk(&s->nest->body, add_node, s);
}

static const Note *note_with(const Study *s, NoteKind kind, const char *words) {
    VEC_EACH (scoped, s->measure->notes)
        if (scoped->note.kind == kind && strstr(scoped->note.message, words))
            return &scoped->note;
    return NULL;
}

#define KERNEL(body) "void f(int n, double *a, double *b, int *index) {\n" body "\n}"

TEST(what_is_not_affine_as_written_is_still_derived) {
    static const struct {
        const char *source;
        int64_t n;
    } kernels[] = {
        {KERNEL("for (int k = 0; k < n * n; k++) a[k % n * n + k / n] += b[k];"), 150},
        {KERNEL("for (int i = 0; i < n; i++) a[i] += b[(i + n - 3) % n] * b[i & 255];"), 20000},
        {KERNEL("for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) if ((i + j) % 3) a[i * n + j] += b[j / 2];"),
         170},
        {KERNEL("for (int h = n / 2; h > 0; h /= 2) for (int i = 0; i < h; i++) a[i] += a[i + h];"), 30000},
        {KERNEL("for (int i = 0; i < n; i++) for (int j = 0; j <= i; j++) a[i * (i + 1) / 2 + j] *= b[j];"), 333},
        {KERNEL("int at = 0; for (int i = 0; i < n; i++) for (int j = i; j < n; j++) b[j] += a[at++];"), 301},
        {KERNEL("for (int s = 1; s < 20; s++) for (int i = 0; i < n; i += s) a[i] += 1;"), 5000},
    };
    for (size_t k = 0; k < COUNT_OF(kernels); k++) {
        Study s;
        study(&s, kernels[k].source, kernels[k].n, NULL, 1);
        if (s.measure->notes.count)
            fail_msg("%s: %s", kernels[k].source, s.measure->notes.items->note.message);
        assert_near(s.flops[CASE_ESTIMATE], s.walked_flops, 0);
        assert_near(s.measure->footprint.bytes, s.walked_footprint, 0.01);
        assert_near(s.moved[CASE_ESTIMATE], s.walked_moved, 0.05);
        arena_release(&s.arena);
    }
}

TEST(a_long_loop_that_is_not_affine_is_sampled_and_says_so) {
    Study s;
    study(&s, KERNEL("for (long i = 0; i < n; i++) for (long j = 0; j < i * i; j++) a[i] += b[j];"), 100000, NULL, 0);
    assert_near(s.flops[CASE_ESTIMATE], 1e15 / 3, 0.001);
    assert_non_null(note_with(&s, NOTE_ASSUMED, "not linear"));
    arena_release(&s.arena);
}

TEST(a_loop_that_is_too_costly_to_unroll_is_sampled_instead) {
    Study s;
    study(&s,
          KERNEL("for (int k = 1; k <= n; k++) {"
                 " for (int i = 0, at = k; i < 100; i++) { if (at % 2) b[0] += 1; if (at / 2 == 0) break; at /= 2; }"
                 " for (int j = 0; j < 1000; j++) a[j] += 1; }"),
          65536, NULL, 0);
    assert_near(s.flops[CASE_ESTIMATE], 65536 * (1000 + 8), 0.01);
    assert_null(note_with(&s, NOTE_OMITTED, "limit of work"));
    arena_release(&s.arena);
}

TEST(a_guard_with_several_periods_is_counted_exactly) {
    Study s;
    study(&s,
          KERNEL("for (int i = 0; i < n; i++) for (int j = 0; j < n; j++)"
                 " if ((i + j) % 13 == 0 || (i + j) % 7 == 0 || (i + j) % 11 == 0) a[i * n + j] += 1;"),
          300, NULL, 1);
    assert_near(s.flops[CASE_ESTIMATE], s.walked_flops, 0);
    assert_near(s.moved[CASE_ESTIMATE], s.walked_moved, 0.1);
    assert_non_null(note_with(&s, NOTE_ASSUMED, "repeats"));
    arena_release(&s.arena);
}

TEST(registers_keep_repeated_and_unchanging_addresses) {
    Study s;
    study(&s, KERNEL("for (int i = 0; i < n; i++) for (int j = 0; j < i; j++) a[i] += b[j] * b[j];"), 100, NULL, 0);
    assert_near(s.register_reads, 8 * (4950 + 99), 0); /* the first run of the inner loop is empty */
    assert_near(s.register_writes, 8 * 99, 0);
    arena_release(&s.arena);
}

TEST(a_branch_on_data_spans_never_to_always) {
    Study s;
    study(&s, KERNEL("for (int i = 0; i < n; i++) { if (b[i] < 0) continue; a[i] += 1; }"), 80000, NULL, 0);
    assert_near(s.flops[CASE_LEAST], 0, 0);
    assert_near(s.flops[CASE_ESTIMATE], 40000, 0);
    assert_near(s.flops[CASE_MOST], 80000, 0);
    assert_contains(note_with(&s, NOTE_ASSUMED, "50%")->remedy, "--taken 2=");
    arena_release(&s.arena);
}

TEST(a_rare_access_touches_few_lines) {
    Study s;
    study(&s, KERNEL("for (int i = 0; i < n; i++) if (b[i] < 0) a[i] += 1;"), 80000,
          &(Setting){SETTING_TAKEN, .place = {.line = 2}, .value = 0.05}, 1);
    assert_int_equal(s.measure->notes.count, 0);
    assert_near(s.moved[CASE_ESTIMATE], s.walked_moved, 0.03);
    arena_release(&s.arena);
}

TEST(a_gather_spans_one_pass_to_a_miss_on_every_access) {
    Study s;
    const int64_t n = 4000;
    study(&s, KERNEL("for (int i = 0; i < n; i++) a[i] = b[index[i]];"), n, NULL, n);
    assert_near(s.moved[CASE_LEAST], (16 + 4 + 8) * n, 0.01);
    assert_near(s.moved[CASE_MOST], (16 + 4 + 64) * n, 0.01);
    assert_near(s.moved[CASE_ESTIMATE], s.walked_moved, 0.05);
    arena_release(&s.arena);
}

/* Two sweeps, each of which draws 4 elements from the window around every element. */
static double simulated_window_bytes(Arena *arena, int64_t n, int64_t window) {
    enum { INDEX, TABLE, SUMS, DRAWS = 4 };
    Simulator *simulator = simulator_new(arena, caches, 1, 1);
    Random random = {1};
    for (int64_t k = 0; k < 2 * n * DRAWS; k++) {
        int64_t i = k / DRAWS % n, at = (i + n + random_between(&random, -window, window)) % n;
        simulator_access(simulator, &(SimulatedAccess){0, INDEX, k % (n * DRAWS) * 4, .bytes = 4});
        simulator_access(simulator, &(SimulatedAccess){0, TABLE, at * 8, .bytes = 8});
        simulator_access(simulator, &(SimulatedAccess){0, SUMS, i * 8, .bytes = 8, .write = true});
    }
    return simulator_exchanges(simulator)->fill_bytes + simulator_exchanges(simulator)->write_back_bytes;
}

TEST(a_gather_within_a_window_moves_what_a_simulation_does) {
    const int64_t n = 40000, fitting = caches[0].bytes / 16;
    const int64_t windows[] = {0, fitting / 8, fitting / 2, fitting, 2 * fitting, 8 * fitting};
    for (size_t k = 0; k < COUNT_OF(windows); k++) {
        Study s;
        study(&s,
              KERNEL("for (int t = 0; t < 2; t++) for (int i = 0; i < n; i++) for (int j = 0; j < 4; j++)"
                     "a[i] += b[index[4 * i + j]];"),
              n, &(Setting){SETTING_GATHER, .place.line = 2, .value = (double)windows[k]}, 0);
        double simulated = simulated_window_bytes(&s.arena, n, windows[k]);
        print_message("window %d: %g against %g\n", (int)windows[k], s.moved[CASE_ESTIMATE], simulated);
        assert_near(s.moved[CASE_ESTIMATE], simulated, 0.08);
        assert_near(s.moved[CASE_MOST], s.moved[CASE_LEAST], 0);
        arena_release(&s.arena);
    }
}

TEST(a_small_table_stays_in_the_cache) {
    Study s;
    study(&s, "double table[256]; void f(int n, int *index) { for (int i = 0; i < n; i++) table[index[i]] += 1; }",
          100000, NULL, 256);
    assert_near(s.measure->footprint.bytes, s.walked_footprint, 0.001);
    assert_near(s.moved[CASE_ESTIMATE], s.walked_moved, 0.03);
    arena_release(&s.arena);
}

TEST(an_index_of_one_byte_reaches_256_elements) {
    Study s;
    study(&s, "void f(int n, unsigned char *p, float *h) { for (int i = 0; i < n; i++) h[p[i]] += 1; }", 100000, NULL,
          256);
    assert_near(s.moved[CASE_ESTIMATE], s.walked_moved, 0.03);
    arena_release(&s.arena);
}

TEST(sampling_follows_a_steep_start) {
    Study s;
    study(&s, KERNEL("for (int i = 2; i < n; i++) for (int j = 2 * i; j < n; j += i) a[j] += 1;"), 20000, NULL, 1);
    assert_near(s.flops[CASE_ESTIMATE], s.walked_flops, 0.01);
    assert_near(s.moved[CASE_ESTIMATE], s.walked_moved, 0.5);
    arena_release(&s.arena);
}

TEST(a_mean_trip_count_may_have_a_fraction) {
    Study s;
    study(&s, KERNEL("for (int i = 0; i < n; i++)\n for (int k = index[i]; k < index[i + 1]; k++) a[i] += b[k];"), 1000,
          &(Setting){SETTING_TRIPS, .place = {.line = 3}, .value = 2.5}, 0);
    assert_near(s.flops[CASE_ESTIMATE], 2500, 1e-9);
    arena_release(&s.arena);
}

TEST(a_subscript_is_reported_only_if_it_does_pass_its_dimension) {
    static const char source[] =
        "double g[100]; void f(int n) { for (int i = 0; i < n; i++) for (int j = 0; j <= i; j++) g[i - j] += 1; }";
    for (int64_t n = 100; n <= 101; n++) {
        Study s;
        study(&s, source, n, NULL, 0);
        assert_int_equal(s.measure->notes.count, n - 100);
        arena_release(&s.arena);
    }
}

TEST(addresses_past_the_limit_are_left_out_but_still_counted) {
    Study s;
    study(&s,
          KERNEL("for (long i = 0; i < n; i++) for (long j = 0; j < n; j++) for (long k = 0; k < n; k++)"
                 " a[(i * n + j) * n + k] += 1;"),
          100000000, NULL, 0);
    assert_near(s.flops[CASE_ESTIMATE], 1e24L, 1e-18);
    assert_non_null(note_with(&s, NOTE_OMITTED, "2^61"));
    arena_release(&s.arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_is_not_affine_as_written_is_still_derived),
        cmocka_unit_test(a_long_loop_that_is_not_affine_is_sampled_and_says_so),
        cmocka_unit_test(a_loop_that_is_too_costly_to_unroll_is_sampled_instead),
        cmocka_unit_test(a_guard_with_several_periods_is_counted_exactly),
        cmocka_unit_test(registers_keep_repeated_and_unchanging_addresses),
        cmocka_unit_test(a_branch_on_data_spans_never_to_always),
        cmocka_unit_test(a_rare_access_touches_few_lines),
        cmocka_unit_test(a_gather_spans_one_pass_to_a_miss_on_every_access),
        cmocka_unit_test(a_gather_within_a_window_moves_what_a_simulation_does),
        cmocka_unit_test(a_small_table_stays_in_the_cache),
        cmocka_unit_test(an_index_of_one_byte_reaches_256_elements),
        cmocka_unit_test(sampling_follows_a_steep_start),
        cmocka_unit_test(a_mean_trip_count_may_have_a_fraction),
        cmocka_unit_test(a_subscript_is_reported_only_if_it_does_pass_its_dimension),
        cmocka_unit_test(addresses_past_the_limit_are_left_out_but_still_counted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
