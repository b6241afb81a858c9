/* A job that crashes, exits or hangs costs only its own result. */
#include "analyzer/system/child.h"
#include "analyzer/system/isolate.h"
#include "tests/support/test.h"

#include <poll.h>
#include <signal.h>
#include <unistd.h>

enum { JOB_LARGE, JOB_KILLED, JOB_EXITS, JOB_EMPTY, JOB_HANGS, JOB_COUNT };
enum { LARGE_BYTES = 1 << 20 }; /* more than a pipe holds */

typedef struct {
    Arena arena;
    size_t first;
    const char *outcomes[JOB_COUNT];
} Outcomes;

static void run_job(Arena *arena, size_t index, Text *out, void *context) {
    (void)arena;
    index += ((const Outcomes *)context)->first;
    if (index == JOB_LARGE)
        text_printf(out, "%*s", LARGE_BYTES, "");
    if (index == JOB_KILLED)
        raise(SIGKILL);
    if (index == JOB_EXITS)
        _exit(3);
    if (index == JOB_HANGS)
        pause();
}

static void take_job(size_t index, Bytes out, const char *failure, void *context) {
    Outcomes *all = context;
    all->outcomes[all->first + index] =
        failure ? arena_strdup(&all->arena, failure) : arena_printf(&all->arena, "%zu bytes", out.length);
}

TEST(each_job_has_its_own_outcome) {
    Outcomes all = {0};
    isolate_run(&(IsolatedJobs){.count = JOB_HANGS, .at_once = 2, .run = run_job, .take = take_job, .context = &all});
    all.first = JOB_HANGS;
    isolate_run(&(IsolatedJobs){.count = 1, .most_seconds = 1, .run = run_job, .take = take_job, .context = &all});
    assert_string_equal(all.outcomes[JOB_LARGE], "1048576 bytes");
    assert_true(text_starts_with(all.outcomes[JOB_KILLED], "was ended by a signal"));
    assert_string_equal(all.outcomes[JOB_EXITS], "exited with status 3");
    assert_string_equal(all.outcomes[JOB_EMPTY], "0 bytes");
    assert_true(text_starts_with(all.outcomes[JOB_HANGS], "did not finish within 1"));
    arena_release(&all.arena);
}

static void fork_and_hang(Arena *arena, Text *result, const void *descriptor) {
    (void)arena, (void)result;
    if (fork() == 0 && write(*(const int *)descriptor, "", 1) != 1)
        _exit(1);
    pause();
}

/* The pipe ends only when the child and the grandchild, which both hold it, are gone. */
TEST(cancelling_a_detached_child_ends_its_own_children) {
    int ends[2];
    char byte;
    Child child;
    Error err;
    assert_int_equal(pipe(ends), 0);
    assert_true(child_start(&child, &(ChildTask){fork_and_hang, &ends[1], .is_detached = true}, &err));
    close(ends[1]);
    assert_int_equal(read(ends[0], &byte, 1), 1);
    child_cancel(&child);
    assert_false(child_is_busy(&child));
    assert_int_equal(poll(&(struct pollfd){.fd = ends[0], .events = POLLIN}, 1, 60000), 1);
    assert_int_equal(read(ends[0], &byte, 1), 0);
    close(ends[0]);
}

static void say_first(Arena *arena, Text *result, const void *descriptor) {
    (void)arena, (void)descriptor;
    text_printf(result, "first");
}

static void wait_and_say_second(Arena *arena, Text *result, const void *descriptor) {
    (void)arena;
    char byte;
    if (read(*(const int *)descriptor, &byte, 1) == 1)
        text_printf(result, "second");
}

static const char *next_result(Arena *arena, Child *child) {
    Bytes result;
    assert_int_equal(poll(&(struct pollfd){.fd = child->descriptor, .events = POLLIN}, 1, 60000), 1);
    assert_true(child_finish(arena, child, &result, &(Error){0}));
    return result.bytes;
}

TEST(a_result_does_not_wait_for_its_sequel) {
    int ends[2];
    Arena arena = {0};
    Child child;
    assert_int_equal(pipe(ends), 0);
    assert_true(child_start(&child, &(ChildTask){say_first, &ends[0], .sequel = wait_and_say_second}, &(Error){0}));
    assert_string_equal(next_result(&arena, &child), "first");
    assert_true(child_is_busy(&child));
    assert_int_equal(write(ends[1], "", 1), 1);
    assert_string_equal(next_result(&arena, &child), "second");
    assert_false(child_is_busy(&child));
    close(ends[0]);
    close(ends[1]);
    arena_release(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_job_has_its_own_outcome),
                                       cmocka_unit_test(cancelling_a_detached_child_ends_its_own_children),
                                       cmocka_unit_test(a_result_does_not_wait_for_its_sequel)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
