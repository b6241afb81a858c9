#include "models/base/parallel.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

enum { STACK_BYTES = 32 << 20 };

typedef struct {
    ParallelJob *job;
    void *context;
    size_t count;
    atomic_size_t next;
} Queue;

typedef struct {
    Queue *queue;
    Arena arena;
    pthread_t thread;
} JobThread;

static void *drain(void *argument) {
    JobThread *worker = argument;
    Queue *queue = worker->queue;
    for (size_t index = queue->next++; index < queue->count; index = queue->next++)
        queue->job(&worker->arena, index, queue->context);
    return NULL;
}

size_t parallel_cores(void) {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (size_t)CPU_COUNT(&cores) : 1;
}

void parallel_for(Arena *arena, size_t count, int threads, ParallelJob *job, void *context) {
    Queue queue = {.job = job, .context = context, .count = count};
    size_t wanted = threads > 0 ? (size_t)threads : parallel_cores();
    if (wanted > count)
        wanted = count;
    if (!wanted)
        return;
    JobThread *workers = ARENA_ARRAY(arena, JobThread, wanted);
    for (size_t k = 0; k < wanted; k++)
        workers[k].queue = &queue;

    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    size_t started = 1; /* this thread is the first worker, so the jobs get done even if no other starts */
    while (started < wanted && pthread_create(&workers[started].thread, &attributes, drain, &workers[started]) == 0)
        started++;
    pthread_attr_destroy(&attributes);

    drain(&workers[0]);
    for (size_t k = 1; k < started; k++)
        pthread_join(workers[k].thread, NULL);
    for (size_t k = 0; k < started; k++)
        arena_adopt(arena, &workers[k].arena);
}
