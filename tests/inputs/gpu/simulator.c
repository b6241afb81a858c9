#include "simulator.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CORES = 7, RESIDENT_THREADS = 512, RESIDENT_BLOCKS = 4, L1_BYTES = 16 << 10, L2_BYTES = 256 << 10 };
enum {
    WARP = 32,
    SECTOR = 32,
    IN_LINE = 4,
    BANKS = 32,
    WORD = 4,
    ARRAY_BYTES = 4 << 20,
    SECTORS = 5 * ARRAY_BYTES / SECTOR
};

Triple threadIdx, blockIdx, blockDim, gridDim;
long simulated_flops;

static _Alignas(128) char global[SECTORS * SECTOR];
extern char __start_block_memory[] __attribute__((weak)), __stop_block_memory[] __attribute__((weak));

/* Entry 0 heads a ring in order of use, and line l is entry l + 1. `valid` has a bit for each byte. */
typedef struct {
    struct {
        uint32_t newer, older, valid[IN_LINE];
        uint8_t is_held, dirty; /* a bit for each sector */
    } *entries;
    long room, fills, write_backs;
} Cache;

typedef struct {
    uint32_t offset;
    uint16_t warp; /* in the wave */
    uint8_t lane, core;
} Lane;

/* A loop, whose parts are iterations; an iteration, whose parts are places; or an access, which has lanes. */
typedef struct Moment {
    uintptr_t order;
    struct Moment *parent, *first, *next, *current;
    Lane *lanes;
    size_t count;
    int bytes;
    Touch touch;
    bool is_shared;
} Moment;

static struct {
    Cache l1[CORES], l2;
    Moment *now;
    Lane lane;
    long requests, sectors, l2_reads, l2_writes, footprint, wavefronts[3];
    bool *is_touched;
} state;

static void *zeroed(size_t count, size_t size) {
    void *memory = calloc(count, size);
    if (!memory)
        abort();
    return memory;
}

static void cache_remove(Cache *cache, uint32_t entry) {
    cache->entries[cache->entries[entry].newer].older = cache->entries[entry].older;
    cache->entries[cache->entries[entry].older].newer = cache->entries[entry].newer;
}

static void cache_evict(Cache *cache) {
    uint32_t oldest = cache->entries[0].newer;
    cache_remove(cache, oldest);
    cache->write_backs += __builtin_popcount(cache->entries[oldest].dirty);
    memset(&cache->entries[oldest], 0, sizeof *cache->entries);
    cache->room++;
}

/* Whether the sector had to be filled. */
static bool cache_use(Cache *cache, uint32_t sector, uint32_t bytes, Touch touch) {
    uint32_t entry = sector / IN_LINE + 1, *valid = &cache->entries[entry].valid[sector % IN_LINE];
    if (cache->entries[entry].is_held)
        cache_remove(cache, entry);
    else if (--cache->room < 0)
        cache_evict(cache);
    cache->entries[entry].newer = 0;
    cache->entries[entry].older = cache->entries[0].older;
    cache->entries[cache->entries[0].older].newer = entry;
    cache->entries[0].older = entry;
    bool fills = touch != TOUCH_STORE && (bytes & ~*valid);
    *valid |= fills ? UINT32_MAX : bytes;
    cache->entries[entry].is_held = true;
    cache->entries[entry].dirty |= (touch != TOUCH_LOAD) << sector % IN_LINE;
    cache->fills += fills;
    return fills;
}

static void global_request(const Moment *access, const Lane *lanes, size_t count) {
    uint32_t sectors[WARP], bytes[WARP] = {0};
    size_t different = 0;
    for (size_t k = 0; k < count; k++) {
        size_t at = 0;
        sectors[different] = lanes[k].offset / SECTOR;
        while (sectors[at] != sectors[different])
            at++;
        different += at == different;
        bytes[at] |= ((1U << access->bytes) - 1) << lanes[k].offset % SECTOR;
    }
    state.requests++;
    state.sectors += (long)different;
    for (size_t k = 0; k < different; k++) {
        state.footprint += !state.is_touched[sectors[k]];
        state.is_touched[sectors[k]] = true;
        if (access->touch != TOUCH_LOAD) {
            state.l2_writes++;
            cache_use(&state.l2, sectors[k], bytes[k], access->touch);
        } else if (cache_use(&state.l1[lanes->core], sectors[k], bytes[k], TOUCH_LOAD)) {
            state.l2_reads++;
            cache_use(&state.l2, sectors[k], UINT32_MAX, TOUCH_LOAD);
        }
    }
}

/* Accesses of 8 and 16 bytes go by half and quarter warps. */
static void shared_request(const Moment *access, const Lane *lanes, size_t count) {
    int together = WARP * WORD / access->bytes;
    for (size_t first = 0, k = 0; first < count; first = k) {
        int words[BANKS] = {0}, most = 0;
        for (; k < count && lanes[k].lane / together == lanes[first].lane / together; k++) {
            size_t same = first;
            while (lanes[same].offset != lanes[k].offset)
                same++;
            if (same == k && ++words[lanes[k].offset / WORD % BANKS] > most)
                most++;
        }
        state.wavefronts[access->touch] += most;
    }
}

/* Issues a moment's requests in order, and frees it. */
static void play(Moment *moment) {
    for (size_t first = 0, k = 0; first < moment->count; first = k) {
        while (k < moment->count && moment->lanes[k].warp == moment->lanes[first].warp)
            k++;
        if (k - first > WARP)
            abort();
        (moment->is_shared ? shared_request : global_request)(moment, moment->lanes + first, k - first);
    }
    for (Moment *part = moment->first, *next; part; part = next) {
        next = part->next;
        play(part);
    }
    free(moment->lanes);
    free(moment);
}

static Moment *part_of(Moment *whole, uintptr_t order) {
    Moment **link = whole->current && whole->current->order < order ? &whole->current->next : &whole->first;
    while (*link && (*link)->order < order)
        link = &(*link)->next;
    if (!*link || (*link)->order != order) {
        Moment *part = zeroed(1, sizeof *part);
        *part = (Moment){.order = order, .parent = whole, .next = *link};
        *link = part;
    }
    return whole->current = *link;
}

void simulate_enter_loop(const void *place) { state.now = part_of(part_of(state.now, 4 * (uintptr_t)place), 0); }
void simulate_iteration(void) { state.now = part_of(state.now->parent, state.now->order + 1); }
void simulate_leave_loop(void) { state.now = state.now->parent->parent; }

void simulate_touch(const void *place, const void *address, int bytes, Touch touch) {
    uintptr_t at = (uintptr_t)address, shared = (uintptr_t)__start_block_memory;
    bool is_shared = at >= shared && at < (uintptr_t)__stop_block_memory;
    if (!is_shared && at - (uintptr_t)global >= sizeof global)
        return;
    Moment *access = part_of(state.now, 4 * (uintptr_t)place + touch);
    access->bytes = bytes;
    access->touch = touch;
    access->is_shared = is_shared;
    if (!(access->count & (access->count - 1)))
        access->lanes = realloc(access->lanes, (2 * access->count + 1) * sizeof(Lane));
    if (!access->lanes)
        abort();
    state.lane.offset = (uint32_t)(at - (is_shared ? shared : (uintptr_t)global));
    access->lanes[access->count++] = state.lane;
}

static Triple position(unsigned number, Triple extents) {
    return (Triple){number % extents.x, number / extents.x % extents.y, number / extents.x / extents.y};
}

static void run_waves(Kernel *kernel, int n, int m) {
    unsigned threads = blockDim.x * blockDim.y * blockDim.z, blocks = gridDim.x * gridDim.y * gridDim.z;
    unsigned warps = (threads + WARP - 1) / WARP, resident = RESIDENT_THREADS / WARP / warps;
    unsigned wave = CORES * (resident < RESIDENT_BLOCKS ? resident : RESIDENT_BLOCKS);
    char *a = global + ARRAY_BYTES / 8, *b = a + ARRAY_BYTES, *c = b + ARRAY_BYTES, *d = c + ARRAY_BYTES;
    for (unsigned first = 0; first < blocks; first += wave) {
        state.now = zeroed(1, sizeof(Moment));
        for (unsigned block = 0; block < wave && first + block < blocks; block++)
            for (unsigned thread = 0; thread < threads; thread++) {
                blockIdx = position(first + block, gridDim);
                threadIdx = position(thread, blockDim);
                state.lane = (Lane){0, block * warps + thread / WARP, thread % WARP, block % CORES};
                kernel(n, m, a, b, c, d, d + ARRAY_BYTES);
            }
        play(state.now);
    }
}

static Cache cache_of(long bytes) {
    return (Cache){.entries = zeroed(SECTORS / IN_LINE + 1, sizeof *state.l2.entries),
                   .room = bytes / SECTOR / IN_LINE};
}

void simulate_launch(Kernel *kernel, Triple grid, Triple block, int n, int m) {
    memset(&state, 0, sizeof state);
    simulated_flops = 0;
    gridDim = grid;
    blockDim = block;
    state.is_touched = zeroed(SECTORS, sizeof(bool));
    state.l2 = cache_of(L2_BYTES);
    for (int core = 0; core < CORES; core++)
        state.l1[core] = cache_of(L1_BYTES);
    run_waves(kernel, n, m);
    while (state.l2.entries[0].newer)
        cache_evict(&state.l2);
    printf("{\"flops\": %ld, \"footprint_bytes\": %ld, \"requests\": %ld, \"sectors_per_request\": %f, "
           "\"shared_load_wavefronts\": %ld, \"shared_store_wavefronts\": %ld, \"caches\": ["
           "{\"read_bytes\": %ld, \"write_bytes\": %ld}, {\"read_bytes\": %ld, \"write_bytes\": %ld}]},\n",
           simulated_flops, SECTOR * state.footprint, state.requests,
           state.requests ? (double)state.sectors / (double)state.requests : 0, state.wavefronts[TOUCH_LOAD],
           state.wavefronts[TOUCH_STORE], SECTOR * state.l2_reads, SECTOR * state.l2_writes, SECTOR * state.l2.fills,
           SECTOR * state.l2.write_backs);
    for (int core = 0; core < CORES; core++)
        free(state.l1[core].entries);
    free(state.l2.entries);
    free(state.is_touched);
}
