#include "counter.h"

#include <omp.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LINE = 64, CACHES = 2, MOST_LINES = 128, SLOTS = 1 << 20, ELEMENTS = 1 << 16, SIZE_STEP = 1024, THREADS = 8 };

typedef struct {
    uintptr_t lines[MOST_LINES]; /* newest first; twice the line's number, plus 1 if it is dirty */
    long held, fills, writebacks;
} Cache;

/* It stands in the line before its block. */
typedef struct Block {
    struct Block *next_free;
    size_t steps;
} Block;

static const long capacities[CACHES] = {32, MOST_LINES};
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Alignas(LINE) char heap[1 << 29];
static struct {
    uintptr_t line;
    long run;
} seen[SLOTS];
static long run;
static struct {
    Cache caches[CACHES];
    long flops, int_ops, lines, threaded;
    size_t heap_used;
    Block *freed[THREADS];
} now;

void counter_work(int flops, int int_ops) {
    __atomic_fetch_add(flops ? &now.flops : &now.int_ops, flops + int_ops, __ATOMIC_RELAXED);
}

static void see(uintptr_t line) {
    size_t slot = line % SLOTS;
    while (seen[slot].run == run && seen[slot].line != line) slot = (slot + 40503) % SLOTS;
    if (seen[slot].run != run && ++now.lines == SLOTS) abort();
    seen[slot].run = run, seen[slot].line = line;
}

/* A line is written back once for each time that it becomes dirty. */
static void use(Cache *cache, long capacity, uintptr_t line, int is_write) {
    long at = 0;
    while (at < cache->held && cache->lines[at] / 2 != line) at++;
    uintptr_t entry = at < cache->held ? cache->lines[at] : 2 * line;
    if (at == cache->held) {
        cache->fills++;
        cache->held += cache->held < capacity;
        at = cache->held - 1;
    }
    cache->writebacks += is_write && entry % 2 == 0;
    memmove(cache->lines + 1, cache->lines, at * sizeof entry);
    cache->lines[0] = entry | is_write;
}

void *counter_touch(const void *address, int is_write) {
    uintptr_t line = (uintptr_t)address / LINE;
    pthread_mutex_lock(&lock);
    see(line);
    now.threaded = now.threaded || omp_in_parallel();
    for (int k = 0; k < CACHES && !now.threaded; k++) use(&now.caches[k], capacities[k], line, is_write);
    pthread_mutex_unlock(&lock);
    return (void *)address;
}

void counter_copy(void *to, const void *from, size_t bytes) {
    for (size_t at = 0; at < bytes; at += 8) counter_touch((char *)from + at, 0), counter_touch((char *)to + at, 1);
    memmove(to, from, bytes);
}

void counter_fill(void *to, int byte, size_t bytes) {
    for (size_t at = 0; at < bytes; at += 8) counter_touch((char *)to + at, 1);
    memset(to, byte, bytes);
}

void *counter_malloc(size_t bytes) {
    size_t steps = bytes / SIZE_STEP + 1;
    Block **link = &now.freed[omp_get_thread_num()];
    while (*link && (*link)->steps != steps) link = &(*link)->next_free;
    Block *block = *link;
    if (block) {
        *link = block->next_free;
    } else {
        size_t size = steps * SIZE_STEP + LINE, end = __atomic_add_fetch(&now.heap_used, size, __ATOMIC_RELAXED);
        if (end > sizeof heap) abort();
        block = (Block *)(heap + end - size);
        block->steps = steps;
    }
    return (char *)block + LINE;
}

void counter_free(void *address) {
    Block *block = (Block *)((char *)address - LINE), **freed = &now.freed[omp_get_thread_num()];
    block->next_free = *freed;
    *freed = block;
}

void counter_run(long (*program)(int, int, double *, double *, double *, int *), int n, int m) {
    static _Alignas(LINE) double reals[3][ELEMENTS];
    static _Alignas(LINE) int integers[ELEMENTS];
    memset(reals, 0, sizeof reals), memset(integers, 0, sizeof integers), memset(&now, 0, sizeof now);
    run++;
    program(n, m, reals[0], reals[1], reals[2], integers);
    printf("{\"flops\": %ld, \"int_ops\": %ld, \"footprint_bytes\": %ld, \"caches\": [", now.flops, now.int_ops,
           LINE * now.lines);
    /* What a cache sees of several threads depends on their timing, so that gets no figure. */
    for (int k = 0; k < CACHES && !now.threaded; k++)
        printf("%s{\"read_bytes\": %ld, \"write_bytes\": %ld}", k ? ", " : "", LINE * now.caches[k].fills,
               LINE * now.caches[k].writebacks);
    printf("]},\n");
}
