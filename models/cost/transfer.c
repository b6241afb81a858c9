/* A level's bandwidth is measured with the data passing through all the levels above it, so on a CPU each byte costs
 * the bandwidth of the level that serves it. Misses that are not part of a stream cost their latency too, of which a
 * core overlaps only so many, and pages that the TLB has lost cost a walk. A device hides all but the bandwidths.
 *
 * The constants are typical of recent out-of-order cores; they were fitted on a Zen 3. bench/clock.c and
 * bench/ranking.c show how well they suit another. */
#include "models/cost/transfer.h"

#include "models/cost/simd.h"
#include "models/cost/walk.h"

/* Misses in flight when there is one every few iterations, and when every iteration has one. */
static const double sparse_misses = 13, dense_misses = 36;
/* Stores leave the core in order, so fewer of them overlap. Loads overlap as far as the inner loop runs, and this many
 * more across its ends. */
static const double jumping_stores = 21, across_loop_ends = 19;
/* A short run is cheaper if it resumes its row after no more than this many others: its page and its next line are
 * still at hand. */
static const double most_resumed_rows = 400;
/* A prefetcher foresees half the misses of a stream this long. */
static const double training_lines = 8.5;
static const double page_bytes = 4096, tlb_entries = 2048, page_walk_cycles = 14;
/* The share of the other levels' time that the slowest level does not hide. */
static const double exposed_share = 0.6;

static Pattern pattern_of(double read_bytes, double write_bytes) {
    double ratio = write_bytes / read_bytes;
    return ratio < 0.1 ? PATTERN_LOAD : ratio < 0.4 ? PATTERN_TRIAD : ratio < 0.75 ? PATTERN_COPY : PATTERN_UPDATE;
}

/* What `channel` serves itself, as opposed to passing it on from below. */
static Flow served_by(const Study *study, const Site *site, size_t channel) {
    const Machine *machine = &study->machine;
    const Flow *flows = study_flows(study, site);
    if (channel >= machine->cache_count || machine->is_device)
        return flows[channel];
    const Flow *below =
        &flows[channel + 1 < machine->cache_count ? channel + 1 : machine->home[site->node->access.array->index]];
    return (Flow){fmax(flows[channel].read_bytes - below->read_bytes, 0),
                  .write_bytes = fmax(flows[channel].write_bytes - below->write_bytes, 0)};
}

static bool is_access_of(const Scope *scope, const Site *site) {
    return site_is_access(site) && body_holds(scope, site);
}

/* The cache whose misses `channel` serves. */
static const CacheModel *cache_above(const Study *study, size_t channel) {
    size_t level = (channel < study->machine.cache_count ? channel : study->machine.cache_count) - 1;
    return &study->plan.models.items[study->plan.levels[level].whole];
}

/* Lines that conflict wait for the ways of one set, so no more of them than that are on their way at once, in or
 * out. */
static double unforeseen_seconds(const Study *study, const Site *site, size_t channel, double in_flight) {
    const Level *level = study->machine.channels.items[channel].level;
    if (!level || channel == 0 || simd_is_free(study, site->scope))
        return 0;
    const CacheModel *cache = cache_above(study, channel);
    const Flow *flow = &study_flows(study, site)[channel];
    double line_bytes = (double)cache->line_bytes, lines = served_by(study, site, channel).read_bytes / line_bytes;
    double unforeseen = 1 / (1 + pow(walk_run_bytes(site, line_bytes) / line_bytes / training_lines, 1.4));
    if (walk_jumps(site, line_bytes))
        in_flight = fmin(in_flight, site->node->access.write ? jumping_stores
                                                             : across_loop_ends + scope_trips(scope_host(site->scope)));
    else if (walk_page_misses(site, page_bytes, most_resumed_rows) > 0.5 * flow->read_bytes / line_bytes)
        in_flight = fmin(in_flight, sparse_misses); /* nothing is left of the last visit to its row */
    if (cache->ways && flow->conflict_bytes > 0.5 * flow_bytes(flow)) {
        in_flight = fmin(in_flight, cache->ways);
        lines += served_by(study, site, channel).write_bytes / line_bytes;
    }
    return fmax(lines * unforeseen * level->latency_seconds.value / in_flight, 0) / site->scope->threads;
}

/* The walks of an access that goes through whole pages in order are part of the measured bandwidth. */
static double page_walk_seconds(const Study *study, const Site *site) {
    const Machine *machine = &study->machine;
    if (machine->target->kind != DEVICE_CPU || !machine->cache_count || site->scope->tuned ||
        !(flow_bytes(&study_flows(study, site)[1]) > 0) ||
        walk_run_bytes(site, (double)cache_above(study, 1)->line_bytes) >= page_bytes)
        return 0;
    double misses = fmin(walk_page_misses(site, page_bytes, tlb_entries),
                         study_flows(study, site)[1].read_bytes / (double)cache_above(study, 1)->line_bytes);
    return fmax(misses * page_walk_cycles / machine->clock_hz, 0) / site->scope->threads;
}

static double streamed_seconds(const Study *study, const Scope *scope, size_t channel) {
    double read_bytes = 0, write_bytes = 0;
    SITES_EACH (site, study->outline, scope) {
        Flow served = is_access_of(scope, site) ? served_by(study, site, channel) : (Flow){0};
        read_bytes += served.read_bytes;
        write_bytes += served.write_bytes;
    }
    Pattern pattern = pattern_of(read_bytes, write_bytes);
    return fmax(
        (read_bytes + write_bytes) / machine_pattern_bandwidth(&study->machine, channel, scope->threads, pattern), 0);
}

static double misses_in_flight(const Study *study, const Scope *scope) {
    if (study->machine.target->core.in_order || !study->machine.cache_count)
        return 1;
    SITES_EACH (site, study->outline, scope)
        if (is_access_of(scope, site) && walk_jumps(site, (double)cache_above(study, 1)->line_bytes))
            return dense_misses;
    return sparse_misses;
}

/* The access that waits longest. */
typedef struct {
    const Site *site;
    double seconds;
} Culprit;

static double blame(Culprit *culprit, const Site *site, double seconds) {
    if (seconds > culprit->seconds)
        *culprit = (Culprit){site, seconds};
    return seconds;
}

static const char *strided_reason(const Study *study, const Site *site) {
    const Scope *host = scope_host(site->scope);
    if (site->gathers & scope_bit(host))
        return arena_printf(study->arena, "data decides where `%s` is, so its misses cannot be prefetched",
                            site_name(site));
    return arena_printf(study->arena, "`%s` jumps about in memory, so its misses are not prefetched", site_name(site));
}

TransferTime transfer_time(const Study *study, const Scope *scope) {
    const Machine *machine = &study->machine;
    TransferTime time = {.first_seconds = streamed_seconds(study, scope, 0)};
    Culprit culprit = {0};
    double in_flight = misses_in_flight(study, scope), slowest = time.first_seconds;
    double longest = 0, sum = 0, waits = 0;
    for (size_t channel = 1; channel < machine->channels.count; channel++) {
        double streamed = streamed_seconds(study, scope, channel), waited = 0;
        const Region *region = machine->channels.items[channel].region;
        if (region && region->uncached) { /* the core's own loads and stores reach it, as they do the first level */
            time.first_seconds += streamed;
            continue;
        }
        SITES_EACH (site, study->outline, scope)
            if (is_access_of(scope, site) && machine->cache_count)
                waited += blame(&culprit, site, unforeseen_seconds(study, site, channel, in_flight));
        /* A cache streams in the shadow of its latency. Main memory also loses its open pages to scattered misses. */
        waited = channel < machine->cache_count ? fmax(waited - streamed, 0) : waited;
        if (streamed + waited > slowest) {
            slowest = streamed + waited;
            time.channel = channel;
        }
        longest = fmax(longest, streamed);
        sum += streamed;
        waits += waited;
    }
    SITES_EACH (site, study->outline, scope)
        if (is_access_of(scope, site))
            waits += blame(&culprit, site, page_walk_seconds(study, site));
    double streams = longest + (machine->is_device ? 0 : exposed_share * (sum - longest));
    time.seconds = streams + waits;
    if (culprit.site && time.seconds > 1.5 * fmax(streams, time.first_seconds))
        time.strided = (Hold){time.seconds, strided_reason(study, culprit.site), culprit.site->node->loc};
    return time;
}
