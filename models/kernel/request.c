#include "models/kernel/request.h"

#include "models/base/integer.h"

enum {
    MOST_BANKS = 64,
    USUAL_LINE_BYTES = 128,
    LINES_PER_CYCLE = 4, /* the tags that L1 looks up at once (Nsight Compute's profiling guide) */
};

/* The distinct offsets of some lanes, in order. */
typedef struct {
    int64_t offsets[WARP_MOST_LANES], bytes;
    int count;
    int most_repeats;
} Addresses;

static Addresses addresses_of(const int64_t *offsets, int64_t bytes, LaneSet lanes) {
    Addresses found;
    int count = 0;
    for (; lanes; lanes &= lanes - 1) {
        int64_t offset = offsets[__builtin_ctzll(lanes)];
        int at = count++;
        for (; at > 0 && found.offsets[at - 1] > offset; at--)
            found.offsets[at] = found.offsets[at - 1];
        found.offsets[at] = offset;
    }
    found.bytes = bytes;
    found.count = found.most_repeats = 0;
    for (int k = 0, repeats = 0; k < count; k++) {
        repeats = found.count && found.offsets[found.count - 1] == found.offsets[k] ? repeats + 1 : 1;
        found.most_repeats = repeats > found.most_repeats ? repeats : found.most_repeats;
        if (repeats == 1)
            found.offsets[found.count++] = found.offsets[k];
    }
    return found;
}

/* The aligned units that the addresses reach. With `banks` over 1, the most of them that fall in one bank. */
static double units_reached(const Addresses *addresses, int64_t unit_bytes, int64_t banks) {
    int64_t in_bank[MOST_BANKS] = {0}, most = 0, next = INT64_MIN;
    for (int k = 0; k < addresses->count; k++) {
        int64_t last = int_floor_div(addresses->offsets[k] + addresses->bytes - 1, unit_bytes);
        for (next = int_max(next, int_floor_div(addresses->offsets[k], unit_bytes)); next <= last; next++)
            most = int_max(most, ++in_bank[banks > 1 ? int_floor_mod(next, banks) : 0]);
    }
    return (double)most;
}

static bool pairs_agree(const int64_t *offsets, LaneSet active, int apart) {
    for (LaneSet rest = active; rest; rest &= rest - 1) {
        int lane = __builtin_ctzll(rest);
        if (active >> (lane ^ apart) & 1 && offsets[lane] != offsets[lane ^ apart])
            return false;
    }
    return true;
}

/* The banks serve as many lanes at once as fill them: a whole warp's words, half a warp's 8 bytes, a quarter's 16. It
 * is twice as many if they load in pairs from one address. Lanes that want the same word share a turn; different words
 * of one bank take a turn each. (The CUDA programming guide, and NVIDIA's forum on wide accesses.) */
static double bank_turns(const Target *target, const Access *access, int64_t bytes, const int64_t *offsets,
                         LaneSet active, double *least) {
    int64_t banks = int_min((int64_t)GPU_FIGURE(target, banks), MOST_BANKS);
    int64_t word = (int64_t)GPU_FIGURE(target, bank_bytes), lanes = int_max(banks * word / int_max(bytes, word), 1);
    if (bytes > word && !access->write && (pairs_agree(offsets, active, 1) || pairs_agree(offsets, active, 2)))
        lanes *= 2;
    double turns = *least = 0;
    for (int64_t first = 0; first < WARP_MOST_LANES; first += lanes) {
        LaneSet part = active & (lanes < WARP_MOST_LANES ? ((LaneSet)1 << lanes) - 1 : ~(LaneSet)0) << first;
        if (!part)
            continue;
        Addresses addresses = addresses_of(offsets, bytes, part);
        turns += units_reached(&addresses, word, banks);
        ++*least;
    }
    return turns;
}

int64_t request_sector_bytes(const Target *target) {
    const Level *first = target->levels.items;
    return (int64_t)figure_or(first->sector_bytes, figure_or(first->line_bytes, USUAL_LINE_BYTES));
}

/* L1's data lies in the banks that shared memory uses. */
static void cost_cached(const Target *target, const Addresses *addresses, RequestCost *cost, RequestCost *ideal) {
    int64_t sector = request_sector_bytes(target);
    int64_t line = (int64_t)figure_or(target->levels.items[0].line_bytes, USUAL_LINE_BYTES);
    double sector_cycles = (double)sector / GPU_FIGURE(target, per_cycle.l1_bytes);
    cost->sectors = units_reached(addresses, sector, 1);
    ideal->sectors = fmin((double)int_ceil_div(addresses->count * addresses->bytes, sector), cost->sectors);
    cost->lines = units_reached(addresses, line, 1);
    ideal->lines = ceil(ideal->sectors * (double)sector / (double)line);
    cost->turns = fmax(fmax(cost->turns, cost->sectors * sector_cycles), ceil(cost->lines / LINES_PER_CYCLE));
    ideal->turns = fmax(ideal->turns, ideal->sectors * sector_cycles);
}

RequestCost request_cost(const Target *target, const Access *access, int64_t bytes, const int64_t *offsets,
                         LaneSet active, RequestCost *ideal) {
    MemorySpace space = access->array->space;
    int64_t interleaved[WARP_MOST_LANES];
    if (space == SPACE_LOCAL) { /* the lanes' copies of each element lie side by side */
        int64_t unit = int_max(bytes, (int64_t)GPU_FIGURE(target, bank_bytes));
        int64_t lanes = (int64_t)CORE_FIGURE(target, warp_lanes);
        for (int lane = 0; lane < WARP_MOST_LANES; lane++)
            interleaved[lane] = active >> lane & 1 ? (offsets[lane] / unit * lanes + lane) * unit : 0;
        offsets = interleaved;
        bytes = unit;
    }
    Addresses addresses = addresses_of(offsets, bytes, active);
    RequestCost cost = {.turns = addresses.count, .same_address = access->is_atomic ? addresses.most_repeats : 0};
    *ideal = (RequestCost){.turns = 1, .same_address = access->is_atomic};
    if (space != SPACE_CONSTANT)
        cost.turns = bank_turns(target, access, bytes, offsets, active, &ideal->turns);
    if (space == SPACE_GLOBAL || space == SPACE_LOCAL)
        cost_cached(target, &addresses, &cost, ideal);
    return cost;
}
