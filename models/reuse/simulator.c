#include "models/reuse/simulator.h"

#include "models/base/integer.h"
#include "models/base/map.h"
#include "models/base/vec.h"

#include <string.h>

/* A line in a cache. Links are indices into the cache's slots, where 0 stands for none. */
typedef struct {
    int64_t number;
    uint64_t present, dirty; /* one bit for each sector */
    uint32_t array, newer, older, next_in_bucket;
} CacheSlot;

typedef struct {
    uint32_t newest, oldest;
    int64_t held;
} RecencyList;

typedef struct {
    CacheShape shape;
    int line_shift, sector_shift;
    VEC(CacheSlot) slots;
    RecencyList *sets;
    uint32_t *buckets;
    size_t bucket_count;
} Lru;

typedef struct {
    CacheModel model;
    Lru lines, write_buffer;
} SimulatedCache;

struct Simulator {
    Arena *arena;
    SimulatedCache *caches;
    size_t cache_count, owner_count;
    Exchange *exchanges;
};

static Lru lru_new(Arena *arena, CacheShape shape) {
    Lru lru = {.shape = shape,
               .line_shift = __builtin_ctzll(shape.line_bytes),
               .sector_shift = __builtin_ctzll(shape.sector_bytes),
               .sets = ARENA_ARRAY(arena, RecencyList, shape.sets),
               .bucket_count = 64};
    lru.buckets = ARENA_ARRAY(arena, uint32_t, lru.bucket_count);
    VEC_PUSH(arena, lru.slots, (CacheSlot){0});
    return lru;
}

static uint64_t hash_line(uint32_t array, int64_t number) { return hash_mix(hash_mix(0, number), array); }

static uint32_t *bucket_of(const Lru *lru, uint32_t array, int64_t number) {
    return &lru->buckets[hash_line(array, number) & (lru->bucket_count - 1)];
}

static RecencyList *set_of(const Lru *lru, uint32_t array, int64_t number) {
    if (lru->shape.sets == 1)
        return lru->sets;
    if (lru->shape.hashed)
        return &lru->sets[(hash_line(array, number) >> 16) % (uint64_t)lru->shape.sets];
    return &lru->sets[int_floor_mod(number, lru->shape.sets)];
}

static uint32_t find(const Lru *lru, uint32_t array, int64_t number) {
    uint32_t index = *bucket_of(lru, array, number);
    while (index && (lru->slots.items[index].number != number || lru->slots.items[index].array != array))
        index = lru->slots.items[index].next_in_bucket;
    return index;
}

static void enter_bucket(Lru *lru, uint32_t index) {
    CacheSlot *slot = &lru->slots.items[index];
    uint32_t *bucket = bucket_of(lru, slot->array, slot->number);
    slot->next_in_bucket = *bucket;
    *bucket = index;
}

static void leave_bucket(Lru *lru, uint32_t index) {
    const CacheSlot *slot = &lru->slots.items[index];
    uint32_t *link = bucket_of(lru, slot->array, slot->number);
    while (*link != index)
        link = &lru->slots.items[*link].next_in_bucket;
    *link = slot->next_in_bucket;
}

static void leave_list(CacheSlot *slots, RecencyList *set, uint32_t index) {
    const CacheSlot *slot = &slots[index];
    *(slot->newer ? &slots[slot->newer].older : &set->newest) = slot->older;
    *(slot->older ? &slots[slot->older].newer : &set->oldest) = slot->newer;
}

static void enter_list(CacheSlot *slots, RecencyList *set, uint32_t index) {
    slots[index].newer = 0;
    slots[index].older = set->newest;
    *(set->newest ? &slots[set->newest].newer : &set->oldest) = index;
    set->newest = index;
}

/* A slot that is in no list and no bucket: a new one while the set has room, and after that its oldest. */
static uint32_t vacate(Arena *arena, Lru *lru, RecencyList *set) {
    if (set->held == lru->shape.ways) {
        uint32_t victim = set->oldest;
        leave_list(lru->slots.items, set, victim);
        leave_bucket(lru, victim);
        return victim;
    }
    if (2 * lru->slots.count > lru->bucket_count) {
        lru->bucket_count *= 4;
        lru->buckets = ARENA_ARRAY(arena, uint32_t, lru->bucket_count);
        for (uint32_t index = 1; index < lru->slots.count; index++)
            enter_bucket(lru, index);
    }
    set->held++;
    VEC_PUSH(arena, lru->slots, (CacheSlot){0});
    return (uint32_t)lru->slots.count - 1;
}

/* Makes the line the newest of its set, allocating it with no sector present if it is not held. */
static CacheSlot *use(Arena *arena, Lru *lru, uint32_t array, int64_t number) {
    RecencyList *set = set_of(lru, array, number);
    uint32_t index = find(lru, array, number);
    if (index) {
        leave_list(lru->slots.items, set, index);
    } else {
        index = vacate(arena, lru, set);
        lru->slots.items[index] = (CacheSlot){.number = number, .array = array};
        enter_bucket(lru, index);
    }
    enter_list(lru->slots.items, set, index);
    return &lru->slots.items[index];
}

/* Sets these sectors' flags, and returns the bytes of those that were clear. */
static double mark(const Lru *lru, uint64_t *flags, uint64_t sectors) {
    uint64_t fresh = sectors & ~*flags;
    *flags |= sectors;
    return fresh ? (double)(__builtin_popcountll(fresh) * lru->shape.sector_bytes) : 0;
}

static void access_line(Arena *arena, SimulatedCache *cache, const SimulatedAccess *access, int64_t number,
                        uint64_t sectors, Exchange *exchange) {
    Lru *lines = &cache->lines;
    uint32_t array = (uint32_t)access->array;
    CacheSlot *slot = NULL;
    if (!access->write || (!access->non_temporal && !cache->model.no_write_allocate)) {
        slot = use(arena, lines, array, number);
        exchange->fill_bytes += mark(lines, &slot->present, sectors);
    } else if (!access->non_temporal) {
        slot = &lines->slots.items[find(lines, array, number)];
    }
    if (!access->write)
        return;
    if (!slot || (slot->present & sectors) != sectors || cache->model.write_through)
        slot = use(arena, &cache->write_buffer, array, number);
    exchange->write_back_bytes += mark(lines, &slot->dirty, sectors);
}

Simulator *simulator_new(Arena *arena, const CacheModel *caches, size_t cache_count, size_t owner_count) {
    Simulator *simulator = ARENA_NEW(arena, Simulator);
    *simulator = (Simulator){.arena = arena,
                             .caches = ARENA_ARRAY(arena, SimulatedCache, cache_count),
                             .cache_count = cache_count,
                             .owner_count = owner_count,
                             .exchanges = ARENA_ARRAY(arena, Exchange, owner_count * cache_count)};
    for (size_t c = 0; c < cache_count; c++)
        simulator->caches[c] = (SimulatedCache){caches[c], lru_new(arena, cache_shape(&caches[c])),
                                                lru_new(arena, cache_write_buffer_shape(&caches[c]))};
    return simulator;
}

void simulator_access(Simulator *simulator, const SimulatedAccess *access) {
    int64_t last = access->address + access->bytes - 1;
    for (size_t c = 0; c < simulator->cache_count; c++) {
        SimulatedCache *cache = &simulator->caches[c];
        const Lru *lines = &cache->lines;
        int64_t offset_mask = lines->shape.line_bytes - 1;
        for (int64_t at = access->address; at <= last; at = (at | offset_mask) + 1) {
            int first_sector = (int)((at & offset_mask) >> lines->sector_shift);
            int last_sector = (int)((int_min(last, at | offset_mask) & offset_mask) >> lines->sector_shift);
            uint64_t sectors = UINT64_MAX >> (63 - last_sector + first_sector) << first_sector;
            access_line(simulator->arena, cache, access, at >> lines->line_shift, sectors,
                        &simulator->exchanges[access->owner * simulator->cache_count + c]);
        }
    }
}

void simulator_restart(Simulator *simulator) {
    memset(simulator->exchanges, 0, simulator->owner_count * simulator->cache_count * sizeof(Exchange));
    for (size_t c = 0; c < simulator->cache_count; c++)
        VEC_EACH (slot, simulator->caches[c].write_buffer.slots) {
            slot->dirty = 0;
        }
}

const Exchange *simulator_exchanges(const Simulator *simulator) { return simulator->exchanges; }
