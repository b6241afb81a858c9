/* counter.h: counts what a generated program really does. Any thread may call these. */
#include <stddef.h>

void counter_work(int flops, int int_ops);
/* Sends an access within one line through exact LRU caches of 2 and 8 KiB, and returns `address`. */
void *counter_touch(const void *address, int is_write);
void counter_copy(void *to, const void *from, size_t bytes);
void counter_fill(void *to, int byte, size_t bytes);

/* Blocks start on a line. As in common allocators, a thread gets back the block of that size that it freed last. */
void *counter_malloc(size_t bytes);
void counter_free(void *block);

/* Runs it from cold caches, and prints the counts as a JSON object and a comma. */
void counter_run(long (*program)(int, int, double *, double *, double *, int *), int n, int m);
