/* tallier.c: linked into a program that `rafter record` runs. It uses only the C library. */
#include "protocol.h"
#include "tallies.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { VISIT_BITS = 22, PREDICTOR_BITS = 22, LONGEST_PATH = 4096 };

// NOLINTBEGIN(cppcoreguidelines-avoid-non-const-global-variables): the state of the program that is run
extern uint64_t rafter_counters[];
extern const uint64_t rafter_counter_count;
extern void *const rafter_functions[]; /* ends with a null */

void rafter_callee(uint64_t *tallies, void *callee);
void rafter_gather(uint64_t *tallies, const void *address);
void rafter_predict(uint64_t *tallies, uint64_t outcome);

/* When each gather last met each line. A collision makes a line look new. */
static struct {
    uint32_t tag, time;
} visits[1 << VISIT_BITS];
static uint8_t predictor[1 << PREDICTOR_BITS]; /* 0 for a history that is new; else 1 to 4, of which 3 and 4 say yes */
static char path[LONGEST_PATH];
static pid_t owner;
// NOLINTEND(cppcoreguidelines-avoid-non-const-global-variables)

void rafter_callee(uint64_t *tallies, void *callee) {
    for (int k = 0; k < MOST_CALLEES; k++, tallies += CALLEE_TALLIES) {
        if (!tallies[CALLEE_ADDRESS]) {
            tallies[CALLEE_ADDRESS] = (uintptr_t)callee;
            for (uint64_t f = 0; rafter_functions[f]; f++)
                tallies[CALLEE_INDEX] = rafter_functions[f] == callee ? f + 1 : tallies[CALLEE_INDEX];
        }
        if (tallies[CALLEE_ADDRESS] == (uintptr_t)callee) {
            tallies[CALLEE_CALLS]++;
            return;
        }
    }
}

void rafter_gather(uint64_t *tallies, const void *address) {
    uint64_t line = (uintptr_t)address / GATHER_LINE_BYTES, last = tallies[GATHER_LAST_LINE];
    if (line == last || tallies[GATHER_CLOCK] >= (1 << (REUSE_OCTAVES - 1)))
        return;
    tallies[GATHER_LAST_LINE] = line;
    uint32_t now = (uint32_t)++tallies[GATHER_CLOCK];
    uint64_t hash = (line ^ (uint64_t)(tallies - rafter_counters) << 40) * 0x9e3779b97f4a7c15U;
    size_t slot = hash >> (64 - VISIT_BITS);
    uint32_t tag = (uint32_t)(hash >> 10), then = visits[slot].tag == tag ? visits[slot].time : 0;
    visits[slot].tag = tag;
    visits[slot].time = now;
    tallies[GATHER_LINES] += !then;
    uint32_t time = line == last + 1 || line + 1 == last ? 1 : then && then < now ? now - then : 0;
    if (time) {
        int octave = 31 - __builtin_clz(time);
        tallies[GATHER_BINS + REUSE_BINS_PER_OCTAVE * octave + (time * REUSE_BINS_PER_OCTAVE >> octave) -
                REUSE_BINS_PER_OCTAVE]++;
    }
}

/* A history that is new counts as foreseen, so that a short run does not pay for learning what a long one would know.
 */
void rafter_predict(uint64_t *tallies, uint64_t outcome) {
    if (tallies[OUTCOME_TESTED] > PREDICTED_TESTS)
        return;
    uint64_t history = tallies[OUTCOME_HISTORY], branch = (uint64_t)(tallies - rafter_counters) * 0x9e3779b97f4a7c15U;
    uint8_t *state = &predictor[branch >> (64 - PREDICTOR_BITS) ^ history];
    tallies[OUTCOME_MISSED] += *state && (*state > 2) != outcome;
    *state = (uint8_t)(!*state ? 2 + (int)outcome : outcome ? *state + (*state < 4) : *state - (*state > 1));
    tallies[OUTCOME_HISTORY] = (history << 1 | outcome) & ((1 << PREDICTOR_HISTORY_BITS) - 1);
}

__attribute__((constructor(101))) static void begin(void) {
    const char *folder = getenv(RUN_FOLDER_VARIABLE);
    snprintf(path, sizeof path, "%s/" TALLIES_FILE, folder ? folder : ".");
    owner = getpid();
}

__attribute__((destructor(101))) static void finish(void) {
    FILE *file = getpid() == owner ? fopen(path, "wb") : NULL;
    if (!file)
        return;
    fwrite(rafter_counters, sizeof *rafter_counters, rafter_counter_count, file);
    fclose(file);
}

/* The program is compiled without OpenMP, so it has one thread. */
__attribute__((weak)) int omp_get_max_threads(void);
__attribute__((weak)) int omp_get_num_threads(void);
__attribute__((weak)) int omp_get_thread_num(void);
__attribute__((weak)) double omp_get_wtime(void);

int omp_get_max_threads(void) { return 1; }
int omp_get_num_threads(void) { return 1; }
int omp_get_thread_num(void) { return 0; }
double omp_get_wtime(void) { return (double)clock() / CLOCKS_PER_SEC; }
